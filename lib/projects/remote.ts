// A repository's remote, in a format that is the same on every machine.
import { HOME, joinPath, toPortablePath } from '../fs/paths.ts';
import { readTextOrEmpty } from '../fs/read.ts';
import { lazy } from '../utils/collections.ts';
import { type GitConfigEntry, readGlobalGitConfig } from './git-config.ts';

/** Conventional names for the repository that a project was created from, which other projects share. */
const SOURCE_REMOTE_NAMES = ['upstream', 'template'];
/** Azure DevOps and Bitbucket Server start the path with one of these for only one of SSH and HTTPS. */
const PROTOCOL_SEGMENTS = ['v3', 'scm'];

const URL_PATTERN = /^[^/]*\/\/(?:.*@)?([^/]+?)(?::\d*)?\/([^?#]+)/;
const SCP_PATTERN = /^(?:.*@)?([^/:]+):(.+)/;

export interface RemoteIdentity {
  /** The normalized URL as the repository's config has it. */
  remote?: string;
  /** The same after `url.*.insteadOf` and SSH host aliases, if that differs. Other machines may use either. */
  resolvedRemote?: string;
}

export async function identifyRemote(repositoryConfig: GitConfigEntry[]): Promise<RemoteIdentity> {
  const url = findOwnRemoteUrl(repositoryConfig);
  if (!url) return {};
  const rewrittenUrl = applyUrlRewrites(url, [...repositoryConfig, ...(await readGlobalGitConfig())]);
  const usesSsh = /^(?:git\+)?ssh:\/\//.test(rewrittenUrl) || !rewrittenUrl.includes('://');
  const resolved = normalizeRemoteUrl(rewrittenUrl, usesSsh ? await loadSshHostResolver() : undefined);
  const remote = normalizeRemoteUrl(url) ?? resolved;
  return { remote, resolvedRemote: resolved === remote ? undefined : resolved };
}

/** Returns the URL of `origin`, or else of the first remote that is the project's own. */
function findOwnRemoteUrl(config: GitConfigEntry[]): string | undefined {
  const remotes = config.filter(({ section, name }) => section === 'remote' && name === 'url');
  const own =
    remotes.find(({ subsection }) => subsection === 'origin') ??
    remotes.find(({ subsection = '' }) => !SOURCE_REMOTE_NAMES.includes(subsection));
  return own?.value;
}

/** As in git, the longest matching prefix wins. */
function applyUrlRewrites(url: string, config: GitConfigEntry[]): string {
  const [rule] = config
    .filter(({ section, name, value }) => section === 'url' && name === 'insteadof' && url.startsWith(value))
    .sort((a, b) => b.value.length - a.value.length);
  return rule ? rule.subsection + url.slice(rule.value.length) : url;
}

const loadSshHostResolver = lazy(async () => {
  const text = await readTextOrEmpty(joinPath(HOME, '.ssh', 'config'));
  return text ? (await import('./ssh-config.ts')).createSshHostResolver(text) : undefined;
});

/** Returns `github.com/me/app` for both `git@github.com:Me/App.git` and `https://token@github.com/me/app/`. */
export function normalizeRemoteUrl(url: string, resolveHost: (host: string) => string = String): string | undefined {
  const address = url.normalize().replace(/^file:\/\//i, '');
  if (/^(?:[/\\]|[A-Za-z]:[/\\])/.test(address)) {
    // A clone of a working directory is as often a new project as a second copy. Only `x.git` is a push target.
    return /^(.*[^/\\])\.git[/\\]?$/.exec(toPortablePath(address))?.[1];
  }
  const [, host, path] = (address.includes('://') ? URL_PATTERN : SCP_PATTERN).exec(address) ?? [];
  if (!host || !path) return undefined;
  const segments = path
    .split('/')
    .filter((segment, index) => segment && segment !== '_git' && !(index === 0 && PROTOCOL_SEGMENTS.includes(segment)));
  return [resolveHost(host).replace(/^(?:ssh|www)\./i, ''), ...segments]
    .join('/')
    .toLowerCase()
    .replace(/\/?\.git$/, '');
}
