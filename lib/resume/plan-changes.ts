// Computes what applying a snapshot to a checkout would do. The repository is only read.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathExists } from '../fs/read.ts';
import { formatFileVersion, LINEAGE_FILE } from '../sharing/transcripts/lineage.ts';
import {
  createGitRunner,
  decodeGitText,
  type GitRunner,
  getGitPaths,
  isAncestor,
  queryGit,
  type ScratchGit,
  splitRecords,
} from '../sharing/transcripts/scratch-git.ts';
import { captureWorkingTree, type WorkingTreeState } from '../sharing/transcripts/snapshot.ts';
import type { CheckoutSnapshot, TranscriptStore } from '../sharing/transcripts/store.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { PLATFORM } from '../utils/platform.ts';
import { formatList } from '../utils/text.ts';
import { diffTrees, mergeTrees, type TreeEntries } from './merge-trees.ts';

/** Files that exist while a merge, rebase, cherry-pick or revert waits for the user. */
const OPERATION_FILES = ['MERGE_HEAD', 'rebase-merge', 'rebase-apply', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export interface IncomingChanges {
  snapshot: CheckoutSnapshot;
  store: TranscriptStore;
  /** Identifies the machine and checkout that it was captured in. */
  source: string;
  endedAt: number;
}

export interface ChangePlan {
  local: WorkingTreeState;
  /** The commit that the snapshot's branch points at here, now and afterwards. */
  branchTip?: string;
  newHead?: string;
  newCommitCount: number;
  /** The other machine has amended or rebased commits that it received from here. */
  rewritesBranch: boolean;
  /** The uncommitted files on the other machine. */
  incomingFiles: string[];
  writes: Map<string, string | undefined>;
  /** The new index entry of each file that is written or that differs between the two commits. */
  indexUpdates: Map<string, string | undefined>;
  replaced: string[];
  /** The versions that the checkout holds from the snapshot afterwards. */
  receivedVersions: string[];
  /** Why the changes cannot be applied to this checkout. */
  conflict?: string;
}

export async function planChanges(scratch: ScratchGit, incoming: IncomingChanges): Promise<ChangePlan> {
  const { git, checkout } = scratch;
  const { snapshot } = incoming;
  await importSnapshot(git, incoming);
  // What this checkout received earlier from the same source is an earlier version too.
  const lineage = await LINEAGE_FILE.read(checkout);
  const received = lineage?.source === incoming.source && lineage.endedAt <= incoming.endedAt ? lineage.versions : [];
  const baseVersions = new Set([...snapshot.baseVersions, ...received]);
  const localIndex = parseEntries(await git(['ls-files', '-z', '--stage']));
  const [remoteHead, remoteFiles] = [await readTree(git, snapshot.head), await readTree(git, snapshot.tree)];

  const branchTip = await queryGit(git, ['rev-parse', '--quiet', '--verify', getBranchRef(snapshot)]);
  const { newHead, hasDiverged = false } = await chooseNewHead(git, branchTip, snapshot.head);
  const rewritesBranch = hasDiverged && baseVersions.has(branchTip ?? '');
  const newHeadFiles = await readTree(git, newHead);
  // Other untracked files are not read: they stay as they are, and `findObstacles` sees that none is in the way.
  const basePaths = new Set([...baseVersions].map((version) => version.slice(version.indexOf('\t') + 1)));
  const isRelevant = (path: string): boolean => remoteFiles.has(path) || newHeadFiles.has(path) || basePaths.has(path);
  const local = await captureWorkingTree(scratch, (files) =>
    files.filter(({ gitPath, isTracked }) => isTracked || localIndex.has(gitPath) || isRelevant(gitPath)),
  );
  const [localHead, localFiles] = [await readTree(git, local.head), await readTree(git, local.tree)];

  const trees = { localHead, localIndex, localFiles, remoteHead, remoteFiles, newHead: newHeadFiles };
  const { writes, replaced, conflicts } = mergeTrees({ ...trees, baseVersions });
  conflicts.push(...(await findObstacles(scratch, localFiles, writes)));
  const operationPaths = await getGitPaths(checkout, ...OPERATION_FILES);
  const [conflict] = compact(
    (await Promise.all(operationPaths.map(pathExists))).includes(true) && 'a merge or rebase is in progress here',
    hasDiverged && !rewritesBranch && `${snapshot.branch ?? 'HEAD'} has different commits here`,
    conflicts.length > 0 && `they would overwrite ${formatList([...new Set(conflicts)].map(decodeGitText))}`,
  );

  const incomingFiles = diffTrees(remoteHead, remoteFiles);
  const fileVersions = incomingFiles.map((path) => formatFileVersion(path, remoteFiles.get(path)));
  const indexPaths = [...writes.keys(), ...diffTrees(localHead, newHeadFiles)];
  const knownCommits = compact(branchTip, local.head);
  const commitCount = newHead && (await git(['rev-list', '--count', newHead, '--not', ...knownCommits]));
  return {
    local,
    branchTip,
    newHead,
    newCommitCount: Number(commitCount ?? 0),
    rewritesBranch,
    incomingFiles,
    writes,
    indexUpdates: new Map(indexPaths.map((path) => [path, newHeadFiles.get(path)])),
    replaced,
    receivedVersions: compact(snapshot.head, ...fileVersions),
    conflict,
  };
}

export function getBranchRef({ branch }: Pick<CheckoutSnapshot, 'branch'>): string {
  return branch ? `refs/heads/${branch}` : 'HEAD';
}

/** Adds the snapshot's objects to the object directory of `git`, and checks that they can be checked out. */
export async function importSnapshot(git: GitRunner, { snapshot, store }: IncomingChanges): Promise<void> {
  for (const { chunks } of snapshot.packs) {
    const pack = await buffer(store.readChunks(chunks));
    if (pack.length > 0) await git(['unpack-objects', '-q'], pack.toString('latin1'));
  }
  const roots = compact(snapshot.head, snapshot.tree);
  await git(['rev-list', '--quiet', '--objects', ...roots, '--not', '--all']).catch((cause) => {
    throw new UserError(
      'NOT_FOUND',
      `Cannot apply the changes: they build on commit ${snapshot.head?.slice(0, 8)}, whose history this clone lacks. ` +
        'Run git fetch and then baton resume again, or add --no-changes.',
      { cause },
    );
  });
  // Git's own path check rejects `..`, `.git` and the names that NTFS and HFS+ take for it.
  for (const root of roots) await git(['read-tree', '--dry-run', root]);
  if (snapshot.branch) await git(['check-ref-format', getBranchRef(snapshot)]);
}

async function chooseNewHead(
  git: GitRunner,
  tip: string | undefined,
  head: string | undefined,
): Promise<{ newHead?: string; hasDiverged?: boolean }> {
  if (!tip || !head) return { newHead: tip ?? head };
  if (await isAncestor(git, tip, head)) return { newHead: head };
  return (await isAncestor(git, head, tip)) ? { newHead: tip } : { newHead: head, hasDiverged: true };
}

async function readTree(git: GitRunner, treeish: string | undefined): Promise<TreeEntries> {
  return parseEntries(treeish ? await git(['ls-tree', '-r', '-z', treeish]) : '');
}

/** Parses the output of `ls-tree` and of `ls-files --stage`. */
function parseEntries(output: string): TreeEntries {
  const records = output.matchAll(/(\d+) (?:[a-z]+ )?([\da-f]{40,})(?: \d)?\t([^\0]+)\0/g);
  return new Map(Array.from(records, ([, mode, id, path = '']) => [path, `${mode} ${id}`]));
}

/** Returns the new files whose path, or a parent of it, is taken by something that the changes do not delete. */
async function findObstacles(
  { git, checkout }: ScratchGit,
  localFiles: TreeEntries,
  writes: ChangePlan['writes'],
): Promise<string[]> {
  const foldCase = (path: string): string => (PLATFORM.ignoresCase ? path.toLowerCase() : path);
  const deleted = new Set([...writes].flatMap(([path, entry]) => (entry ? [] : foldCase(path))));
  const isObstructed = async (path: string): Promise<boolean> => {
    const segments = path.split('/');
    for (let depth = 1; depth <= segments.length; depth++) {
      const prefix = segments.slice(0, depth).join('/');
      const stats = lstatSync(join(checkout, decodeGitText(prefix)), { throwIfNoEntry: false });
      if (!stats?.isDirectory()) return stats !== undefined && !deleted.has(foldCase(prefix));
    }
    // A file replaces a directory. With no exclude option, git lists ignored files too.
    const pathspec = `:(literal)${decodeGitText(path)}`;
    const contents = splitRecords(await git(['ls-files', '-z', '--cached', '--others', '--', pathspec]));
    return contents.some((file) => !deleted.has(foldCase(file)));
  };
  const obstacles: string[] = [];
  for (const [path, entry] of writes) {
    if (entry && !localFiles.has(path) && (await isObstructed(path))) obstacles.push(path);
  }
  return obstacles;
}

/** Returns the worktree of this repository that has `branch` checked out. */
export async function findBranchCheckout(checkout: string, branch: string): Promise<string | undefined> {
  const output = await createGitRunner(checkout)(['for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`]);
  return decodeGitText(output).split('\n')[0] || undefined;
}
