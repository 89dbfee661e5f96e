// Decides, file by file, what a checkout holds after another machine's changes are applied. It does no I/O.
import { formatFileVersion } from '../sharing/transcripts/lineage.ts';

/** Maps a git path to its mode and object id. */
export type TreeEntries = ReadonlyMap<string, string>;

interface TreeMergeInput {
  /** This checkout's HEAD, index and working tree. */
  localHead: TreeEntries;
  localIndex: TreeEntries;
  localFiles: TreeEntries;
  /** The other machine's HEAD and working tree. */
  remoteHead: TreeEntries;
  remoteFiles: TreeEntries;
  /** The commit that will be checked out: the other machine's HEAD, or a local commit that descends from it. */
  newHead: TreeEntries;
  /** Versions of files that the incoming changes were built on, and so may replace. */
  baseVersions: ReadonlySet<string>;
}

interface TreeMergeResult {
  /** The new entry of each file to write, or `undefined` for a file to delete. */
  writes: Map<string, string | undefined>;
  /** Files in `writes` whose uncommitted content is an earlier version of the incoming changes. */
  replaced: string[];
  /** Files with content that exists only here and would be lost. If there is any, nothing may be applied. */
  conflicts: string[];
}

export function mergeTrees(input: TreeMergeInput): TreeMergeResult {
  const { localHead, localIndex, localFiles, remoteHead, remoteFiles, newHead, baseVersions } = input;
  const result: TreeMergeResult = { writes: new Map(), replaced: [], conflicts: [] };
  const trees = [localHead, localIndex, localFiles, remoteHead, remoteFiles, newHead];
  for (const path of new Set(trees.flatMap((tree) => [...tree.keys()]))) {
    const getEntry = (tree: TreeEntries): string | undefined => tree.get(path);
    const isBaseVersion = (entry: string | undefined): boolean => baseVersions.has(formatFileVersion(path, entry));
    const [committed, staged, current, next] = [localHead, localIndex, localFiles, newHead].map(getEntry);

    const isEditedRemotely = remoteFiles.get(path) !== remoteHead.get(path);
    const expected = isEditedRemotely ? remoteFiles.get(path) : next;
    const revertsLocalCommit = next !== expected && next !== remoteHead.get(path) && !isBaseVersion(next);
    const isUncommitted = current !== committed;
    const isLocalOnlyEdit = isUncommitted && expected === committed && !isEditedRemotely && !isBaseVersion(current);
    const isWritten = current !== expected && !isLocalOnlyEdit;
    const losesFile = isWritten && isUncommitted && !isBaseVersion(current);
    // The index entry is reset for a file that is written or that differs between the two commits.
    const isOnlyStaged = ![committed, current, next, expected].includes(staged) && !isBaseVersion(staged);
    const losesStaged = isOnlyStaged && (isWritten || next !== committed);

    if (revertsLocalCommit || losesFile || losesStaged) result.conflicts.push(path);
    else if (isWritten) {
      result.writes.set(path, expected);
      if (isUncommitted) result.replaced.push(path);
    }
  }
  return result;
}

/** Returns the paths whose entries differ. */
export function diffTrees(before: TreeEntries, after: TreeEntries): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}
