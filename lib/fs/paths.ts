import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { lazy } from '../utils/collections.ts';
import { PLATFORM } from '../utils/platform.ts';

export const HOME: string = process.env[PLATFORM.homeVariable] || homedir();

/** The ways in which a `/`-separated path can start with the home directory, in any shell. */
export const HOME_PREFIX_PATTERN: RegExp = /^(?:~|\$\{?(?:env:)?(?:HOME|USERPROFILE)\b}?|%USERPROFILE%)(?=\/|$)/i;

/** Claude Code's config directory. */
export const CONFIG_DIR: string = resolve(process.env.CLAUDE_CONFIG_DIR || join(HOME, '.claude'));

const BATON_DIR = joinPath(CONFIG_DIR, 'baton');

/** The search index. It contains text of sessions, so forgetting a session must also reach it. */
export const SEARCH_INDEX_DIR: string = getBatonPath('cache', 'search');

/** Returns `HOME` with symlinks resolved, for comparison with project paths, which are always resolved. */
export const getRealHome = lazy(() => (existsSync(HOME) ? realpathSync.native(HOME) : HOME));

/** Joins a normalized `directory` and plain names. `path.join` would cost a large search 1.9 empty Node scripts. */
export function joinPath(directory: string, ...names: string[]): string {
  return names.reduce((path, name) => (path.endsWith(sep) ? path + name : path + sep + name), directory);
}

export function getBatonPath(...names: string[]): string {
  return joinPath(BATON_DIR, ...names);
}

/** Resolves a path that the user wrote: `~` is the home directory, and a relative path starts at `baseDirectory`. */
export function expandPath(path: string, baseDirectory: string): string {
  if (['~', '~/', '~\\'].includes(path.slice(0, 2))) return join(HOME, path.slice(1));
  return resolve(baseDirectory, convertGitBashPath(path));
}

/** Expands a leading home or config directory variable in a word of any shell. The result has `/` separators. */
export function expandShellPath(word: string): string {
  const configVariable = /^(?:\$(?:env:)?CLAUDE_CONFIG_DIR|\$\{CLAUDE_CONFIG_DIR[^}]*}|%CLAUDE_CONFIG_DIR%)/i;
  return normalizeSeparators(word)
    .replace(HOME_PREFIX_PATTERN, () => toPosixPath(HOME))
    .replace(configVariable, () => toPosixPath(CONFIG_DIR));
}

/** On Windows, converts Git Bash's `/c/work` to `c:/work`. */
export function convertGitBashPath(path: string): string {
  return PLATFORM.name === 'windows' ? path.replace(/^\/([a-z])(?:\/|$)/i, '$1:/') : path;
}

/** Whether `path` is `directory` or lies below it. Both must be absolute and free of `..`. */
export function isSubpath(directory: string, path: string): boolean {
  const [outer, inner] = PLATFORM.ignoresCase ? [directory.toLowerCase(), path.toLowerCase()] : [directory, path];
  return inner === outer || inner.startsWith(outer.endsWith(sep) ? outer : outer + sep);
}

/** Replaces the home directory with `~`, for display. */
export function abbreviateHome(path: string): string {
  return isSubpath(HOME, path) && path.length > HOME.length ? `~${path.slice(HOME.length)}` : path;
}

/** Converts a path of this system to `/` separators. On POSIX, a backslash is part of a name and stays. */
export function toPosixPath(path: string): string {
  return path.replaceAll(sep, '/');
}

/** Converts a path or pattern that may have been written on any system to `/` separators. */
export function normalizeSeparators(path: string): string {
  return path.replaceAll('\\', '/');
}

/** Returns `path` in the form in which other machines can use it: `~/…`, with `/` separators. */
export function toPortablePath(path: string): string {
  return toPosixPath(abbreviateHome(path));
}

/** Returns the form in which names are compared: NFC, in lower case. */
export function normalizeName(name: string): string {
  return name.normalize().toLowerCase();
}
