// Claude Code's `Read(...)` deny and ask rules. `mail diff` needs no prompt, so it must not show what they protect.
import { listManagedSettingsPaths } from '../../claude-code/managed-settings.ts';
import { getProjectSettingsPaths, readJsonFile, SETTINGS_PATH } from '../../claude-code/settings.ts';
import { createGlobMatcher } from '../../config/globs.ts';
import { discardError } from '../../fs/debug-log.ts';
import { HOME, isSubpath, toPosixPath } from '../../fs/paths.ts';
import { getArrayAtPath } from '../../utils/json.ts';

/** Returns a matcher for absolute paths. A relative rule of any of `checkouts` is applied to each of them. */
export async function createReadDenyMatcher(checkouts: string[]): Promise<(path: string) => boolean> {
  const paths = [SETTINGS_PATH, ...(await listManagedSettingsPaths()), ...checkouts.flatMap(getProjectSettingsPaths)];
  const files = await Promise.all(paths.map((path) => readJsonFile(path).catch(discardError('read permission rules'))));
  const patterns = files
    .flatMap((file) => ['deny', 'ask'].flatMap((list) => getArrayAtPath(file?.value, ['permissions', list])))
    .flatMap((rule) => (rule === 'Read' ? '**' : (/^Read\((.+)\)$/.exec(String(rule))?.[1] ?? [])));

  // The syntax is that of gitignore, with `//` for the file system root and `~/` for the home directory.
  const selectGlobs = (prefix: RegExp): string[] =>
    patterns
      .filter((pattern) => prefix.test(pattern))
      .flatMap((pattern) => {
        const glob = pattern.replace(prefix, '').replace(/\/$/, '');
        return [glob, `${glob}/**`];
      });
  const [matchesAbsolute, matchesHome, matchesProject] = await Promise.all([
    createGlobMatcher(selectGlobs(/^\/\//)),
    createGlobMatcher(selectGlobs(/^~\//)),
    createGlobMatcher(selectGlobs(/^(?!\/\/|~\/)(?:\.?\/)?/).map((glob) => `**/${glob}`)),
  ]);
  return (path) => {
    const getRelativePath = (root: string): string => toPosixPath(path.slice(root.length + 1));
    return (
      matchesAbsolute(toPosixPath(path).replace(/^\/|^(\w):/, '$1')) ||
      (isSubpath(HOME, path) && matchesHome(getRelativePath(HOME))) ||
      checkouts.some((root) => isSubpath(root, path) && matchesProject(getRelativePath(root)))
    );
  };
}
