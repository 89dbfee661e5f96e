import { devNull } from 'node:os';
import { discardError } from '../../fs/debug-log.ts';
import { joinPath } from '../../fs/paths.ts';
import { MB, pathExists, statIfExists } from '../../fs/read.ts';
import { withTempDirectory } from '../../fs/temp-directory.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { appendToGroup } from '../../utils/collections.ts';
import { getCommandOutput } from '../../utils/programs.ts';
import { isGitHash, type ThreadEvent } from '../ledger/records.ts';

const GIT_TIMEOUT_MS = 20_000;
/** Changed files beyond these limits are named but not stored, because each stored file becomes a git object. */
const MAX_FILE_BYTES = 2 * MB;
const MAX_SNAPSHOT_BYTES = 32 * MB;
const MAX_SNAPSHOT_FILES = 2000;
const MAX_OMITTED_PATHS = 20;
/** Git omits the patch of a larger file, so that one file cannot exceed the output limit for all of them. */
const PATCH_SIZE_OPTION = ['-c', 'core.bigFileThreshold=16m'];
/** The tree with no files, by hash length: SHA-1 and SHA-256. */
const EMPTY_TREES: Record<number, string> = {
  40: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  64: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};
const SAFE_OPTIONS = [
  ['--no-optional-locks', '--literal-pathspecs'],
  ['-c', 'core.fsmonitor=false', '-c', `core.hooksPath=${devNull}`, '-c', 'core.quotePath=false'],
  // A partial clone fetches missing objects on demand, through a configurable transport.
  ['-c', 'protocol.allow=never'],
].flat();
const STATUS_ARGUMENTS = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '-uall'];
const DIFF_ARGUMENTS = ['diff-tree', '-r', '--no-renames', '--no-ext-diff', '--no-textconv', '--numstat', '-z'];

export interface GitLocation {
  checkout: string;
  env?: NodeJS.ProcessEnv;
}

/** `tree` equals `commit` if nothing is uncommitted, and is absent if the working directory could not be read. */
export type WorkingTreeSnapshot = Pick<ThreadEvent, 'checkout' | 'commit' | 'tree' | 'omittedPaths'>;

export interface ChangedFile {
  path: string;
  /** Both are absent for a binary file. */
  added?: number;
  deleted?: number;
  isCommitted: boolean;
  /** The two tree-ish objects that were compared. The files of one comparison share this array. */
  range: [string, string];
}

/** Returns git's output, or `undefined` if it fails. */
export function runSafeGit(git: GitLocation, args: string[], input?: string): Promise<string | undefined> {
  const env = { ...process.env, GIT_NO_LAZY_FETCH: '1', ...git.env };
  return getCommandOutput('git', [...SAFE_OPTIONS, ...args], {
    cwd: git.checkout,
    env,
    input,
    timeout: GIT_TIMEOUT_MS,
  });
}

interface WorkingTreeChanges {
  commit?: string;
  branch?: string;
  paths: string[];
  /** Options that disable every configured filter, for commands that read the working directory. */
  filterOptions: string[];
}

/** Returns `undefined` outside a repository, and if its status cannot be read safely. */
export async function readWorkingTreeChanges(git: GitLocation): Promise<WorkingTreeChanges | undefined> {
  if (!(await pathExists(joinPath(git.checkout, '.git')))) return undefined;
  const configKeys = (await runSafeGit(git, ['config', '--list', '--name-only', '-z']))?.split('\0');
  const filters = new Set(configKeys?.flatMap((key) => /^(filter\..*)\.\w+$/s.exec(key)?.[1] ?? []));
  // `-c` splits at the first `=`, so such a filter cannot be disabled.
  if (!configKeys || [...filters].some((filter) => filter.includes('='))) return undefined;
  const filterOptions = [...filters].flatMap((filter) =>
    ['clean=', 'process=', 'required=false'].flatMap((setting) => ['-c', `${filter}.${setting}`]),
  );

  // Looking into a submodule's working directory would run that repository's filters.
  const status = await runSafeGit(git, [...filterOptions, ...STATUS_ARGUMENTS, '--ignore-submodules=dirty']);
  if (status === undefined) return undefined;
  const entries = status.split('\0');
  const findHeader = (pattern: RegExp): string | undefined =>
    entries.map((entry) => pattern.exec(entry)?.[1]).find(Boolean);
  return {
    commit: findHeader(/^# branch\.oid ([\da-f]+)$/),
    branch: findHeader(/^# branch\.head (?!\(detached\))(.+)/),
    // An untracked path that ends with a slash is another repository, such as a worktree.
    paths: entries.flatMap((entry) => /^(?:\?|1(?: \S+){7}|u(?: \S+){9}) (.*[^/])$/s.exec(entry)?.[1] ?? []),
    filterOptions,
  };
}

/** Stores the uncommitted files as unreferenced objects, as `git stash create` does. Git prunes them after two weeks. */
export async function createSnapshot(git: GitLocation): Promise<WorkingTreeSnapshot | undefined> {
  const { checkout } = git;
  const changes = await readWorkingTreeChanges(git);
  if (!changes) return undefined;
  const { commit, paths, filterOptions } = changes;
  if (commit && paths.length === 0) return { checkout, commit, tree: commit };

  const storedPaths = await selectStorablePaths(checkout, paths);
  const omittedPaths = paths.filter((path) => !storedPaths.has(path)).slice(0, MAX_OMITTED_PATHS);
  const tree = await withTempDirectory(async (directory) => {
    const gitWithIndex = { checkout, env: { ...git.env, GIT_INDEX_FILE: joinPath(directory, 'index') } };
    const update = [...filterOptions, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    const isIndexed =
      (await runSafeGit(gitWithIndex, ['read-tree', commit ?? '--empty'])) !== undefined &&
      (await runSafeGit(gitWithIndex, update, [...storedPaths, ''].join('\0'))) !== undefined;
    return isIndexed ? runSafeGit(gitWithIndex, [...filterOptions, 'write-tree']) : undefined;
  }).catch(discardError('snapshot working directory'));
  return { checkout, commit, tree, omittedPaths: omittedPaths.length > 0 ? omittedPaths : undefined };
}

async function selectStorablePaths(checkout: string, paths: string[]): Promise<Set<string>> {
  const files = await mapConcurrent(paths.slice(0, MAX_SNAPSHOT_FILES), async (path) => {
    const stats = await statIfExists(joinPath(checkout, path)).catch(discardError('stat changed file'));
    return { path, size: stats?.size ?? 0 };
  });
  const selected = new Set<string>();
  let totalBytes = 0;
  for (const { path, size } of files.sort((a, b) => a.size - b.size)) {
    totalBytes += size;
    if (size <= MAX_FILE_BYTES && totalBytes <= MAX_SNAPSHOT_BYTES) selected.add(path);
  }
  // In git's order, a deleted file precedes the files of a directory that has replaced it.
  return new Set(paths.filter((path) => selected.has(path)));
}

interface SnapshotComparison {
  files: ChangedFile[];
  /** Set if a snapshot's tree is missing, so that uncommitted changes are absent or include earlier ones. */
  isApproximate: boolean;
}

/** Lists what was committed between two snapshots, and what changed in the working directory beyond that. */
export async function compareSnapshots(
  git: GitLocation,
  start: WorkingTreeSnapshot,
  end: WorkingTreeSnapshot,
): Promise<SnapshotComparison | undefined> {
  const emptyTree = EMPTY_TREES[(end.commit ?? end.tree ?? '').length];
  const [startCommit = emptyTree, endCommit = emptyTree] = [start.commit, end.commit];
  if (!isGitHash(startCommit) || !isGitHash(endCommit)) return undefined;
  // A new worktree may branch from another commit, and has none of the first checkout's uncommitted files.
  const hasMoved = start.checkout !== undefined && start.checkout !== end.checkout;
  const baseCommit = (hasMoved && (await runSafeGit(git, ['merge-base', startCommit, endCommit]))) || startCommit;

  const [committed, sinceStart] = await Promise.all([
    listChangedFiles(git, baseCommit, endCommit, true),
    listChangedFiles(git, hasMoved ? baseCommit : start.tree, end.tree, false),
  ]);
  if (!committed) return undefined;
  if (sinceStart && committed.length === 0) return { files: sinceStart, isApproximate: false };
  const sinceCommit = (await listChangedFiles(git, endCommit, end.tree, false)) ?? [];
  if (!sinceStart) return { files: [...committed, ...sinceCommit], isApproximate: true };
  // A file that was uncommitted before the start and has not changed since is not listed.
  const committedPaths = new Set(committed.map(({ path }) => path));
  const uncommitted = [
    ...sinceCommit.filter(({ path }) => committedPaths.has(path)),
    ...sinceStart.filter(({ path }) => !committedPaths.has(path)),
  ];
  return { files: [...committed, ...uncommitted], isApproximate: false };
}

async function listChangedFiles(
  git: GitLocation,
  from: string | undefined,
  to: string | undefined,
  isCommitted: boolean,
): Promise<ChangedFile[] | undefined> {
  if (!isGitHash(from) || !isGitHash(to)) return undefined;
  if (from === to) return [];
  const range: ChangedFile['range'] = [from, to];
  const output = await runSafeGit(git, [...DIFF_ARGUMENTS, ...range]);
  return output === undefined ? undefined : parseNumstat(output).map((file) => ({ ...file, isCommitted, range }));
}

function parseNumstat(output: string): Pick<ChangedFile, 'path' | 'added' | 'deleted'>[] {
  const parseCount = (count = '-'): number | undefined => (count === '-' ? undefined : Number(count));
  return output.split('\0').flatMap((line) => {
    const [, added, deleted, path] = /^(\S+)\t(\S+)\t(.+)$/s.exec(line) ?? [];
    return path ? { path, added: parseCount(added), deleted: parseCount(deleted) } : [];
  });
}

/** Returns the unredacted patch of each of `paths`, and of the files in a directory that has replaced one of them. */
export async function readPatchesByPath(
  git: GitLocation,
  range: ChangedFile['range'],
  paths: string[],
): Promise<Map<string, string | undefined>> {
  const args = [...PATCH_SIZE_OPTION, ...DIFF_ARGUMENTS, '--patch', ...range, '--', ...paths];
  const output = (await runSafeGit(git, args)) ?? '';
  // A patch's header may quote its path, so the paths are taken from the list that precedes the patches.
  const listEnd = output.indexOf('\0\0');
  const patchesByHeader = new Map<string, string[]>();
  // A file whose type has changed has two patches with the same header.
  for (const patch of output.slice(listEnd + 2).split(/\n(?=diff --git )/)) {
    appendToGroup(patchesByHeader, patch.slice(0, patch.indexOf('\n')), patch);
  }
  const patches = [...patchesByHeader.values()];
  const files = parseNumstat(output.slice(0, listEnd));
  if (files.length !== patches.length) return new Map();
  return new Map(files.map(({ path }, index) => [path, patches[index]?.join('\n')]));
}
