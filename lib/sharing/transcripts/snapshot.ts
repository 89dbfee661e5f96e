// Stores a checkout's unpushed commits and uncommitted changes as git packs. Packs of the last snapshot are reused.

import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { discardError } from '../../fs/debug-log.ts';
import { formatByteSize, MB } from '../../fs/read.ts';
import { compact } from '../../utils/collections.ts';
import { ignoreErrorCodes, UserError } from '../../utils/errors.ts';
import { hashBytes } from '../encryption.ts';
import { LINEAGE_FILE } from './lineage.ts';
import {
  decodeGitText,
  type GitRunner,
  isAncestor,
  joinRecords,
  MAX_GIT_OUTPUT_BYTES,
  queryGit,
  type ScratchGit,
  splitRecords,
  withScratchGit,
} from './scratch-git.ts';
import type { CheckoutSnapshot, StoredPack, TranscriptStore } from './store.ts';

const MAX_FILE_BYTES = 20 * MB;
const MAX_FILE_COUNT = 5000;
const MAX_OMITTED_NAMES = 100;
/** A file of this size gets a pack of its own, so that it is not uploaded again when other files change. */
const SEPARATE_PACK_BYTES = 64 * 1024;

export interface SnapshotTarget {
  store: TranscriptStore;
  /** The packs that are already in the store. */
  previousPacks: StoredPack[];
  /** Whether a path must not leave this machine. */
  isWithheld(absolutePath: string): boolean;
}

export function createSnapshot(checkout: string, target: SnapshotTarget): Promise<CheckoutSnapshot> {
  return withScratchGit(checkout, async (scratch) => {
    const omittedFiles: string[] = [];
    const state = await captureWorkingTree(scratch, (files) => {
      const allowed = files.filter(({ absolutePath }) => !target.isWithheld(absolutePath));
      omittedFiles.push(...allowed.filter(isOmitted).map(({ gitPath }) => decodeGitText(gitPath)));
      return checkLimits(allowed.filter((file) => !isOmitted(file)));
    });
    const commitPacks = state.head ? await packCommits(scratch, state.head, target) : [];
    const treePacks = await packTree(scratch.git, state.head, state.tree, target);
    return {
      ...state,
      omittedFiles: omittedFiles.slice(0, MAX_OMITTED_NAMES),
      packs: [...commitPacks, ...treePacks],
      baseVersions: (await LINEAGE_FILE.read(checkout))?.versions ?? [],
    };
  });
}

export interface WorkingTreeState {
  /** Absent if HEAD is detached. */
  branch?: string;
  /** Absent before the first commit. */
  head?: string;
  /** The tree of HEAD with the selected changes applied. */
  tree: string;
}

/** A file that differs from HEAD, or is new and not ignored. */
interface WorkingTreeChange {
  /** As git prints it: see `GitRunner`. */
  gitPath: string;
  absolutePath: string;
  isTracked: boolean;
  size: number;
}

/** Leaves the scratch index equal to the returned tree. `selectFiles` returns the changes to include. */
export async function captureWorkingTree(
  { checkout, git }: ScratchGit,
  selectFiles: (files: WorkingTreeChange[]) => WorkingTreeChange[],
): Promise<WorkingTreeState> {
  const [head, headRef] = await Promise.all([
    queryGit(git, ['rev-parse', '--quiet', '--verify', 'HEAD']),
    queryGit(git, ['symbolic-ref', '--quiet', 'HEAD']),
  ]);
  // Starting from HEAD rather than the user's index leaves out a file that was staged and then ignored.
  await git(head ? ['read-tree', '--reset', head] : ['read-tree', '--empty']);
  const records = splitRecords(await git(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard']));
  const files = records.map((record): WorkingTreeChange => {
    const gitPath = record.slice(2);
    const absolutePath = join(checkout, decodeGitText(gitPath));
    return { gitPath, absolutePath, isTracked: record[0] !== '?', size: getFileSize(absolutePath) };
  });
  // Tracked files come first, so that a deleted file is removed before a directory takes its name.
  const selected = selectFiles(files).sort((a, b) => Number(b.isTracked) - Number(a.isTracked));
  const paths = joinRecords(selected.map(({ gitPath }) => gitPath));
  await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths);
  const tree = (await git(['write-tree'])).trim();
  return { branch: headRef?.replace(/^refs\/heads\//, ''), head, tree };
}

function getFileSize(path: string): number {
  try {
    return lstatSync(path).size;
  } catch {
    // It was deleted, or a file has replaced its parent directory.
    return 0;
  }
}

/** Git lists a nested repository with a trailing slash. */
function isOmitted({ gitPath, size }: WorkingTreeChange): boolean {
  return size > MAX_FILE_BYTES || gitPath.endsWith('/');
}

function checkLimits(files: WorkingTreeChange[]): WorkingTreeChange[] {
  const totalBytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length <= MAX_FILE_COUNT && totalBytes <= MAX_GIT_OUTPUT_BYTES) return files;
  throw new UserError(
    'LIMIT_EXCEEDED',
    `${files.length} changed files of ${Math.ceil(totalBytes / MB)} MB exceed the limit of ${MAX_FILE_COUNT} files ` +
      `and ${formatByteSize(MAX_GIT_OUTPUT_BYTES)}. Add generated files to .gitignore there`,
  );
}

/** Returns a chain of packs with the commits that no remote has. Each pack adds to those before it. */
async function packCommits({ git, checkout }: ScratchGit, head: string, target: SnapshotTarget): Promise<StoredPack[]> {
  const log = await git(['log', '-z', '-m', '--format=', '--name-only', '--no-renames', head, '--not', '--remotes']);
  if ([...new Set(splitRecords(log))].some((path) => target.isWithheld(join(checkout, decodeGitText(path))))) {
    throw new UserError('EXCLUDED', 'an unpushed commit changes an excluded directory');
  }

  const previous = target.previousPacks.filter(({ kind }) => kind === 'commits');
  const previousHead = previous.at(-1)?.id;
  if (previousHead === head) return previous;
  // After a rebase, git may have pruned the previous head.
  const isExtension = previousHead && (await isAncestor(git, previousHead, head).catch(discardError('find commit')));
  const remoteTips = await git(['for-each-ref', '--format=^%(objectname)', 'refs/remotes']);
  const revisions = `${head}\n${isExtension ? `^${previousHead}\n` : ''}${remoteTips}`;
  // A history that is too large is left out. The changes still apply on a machine that has those commits.
  const ignoreTooLarge = ignoreErrorCodes('LIMIT_EXCEEDED');
  const pack = await git(['pack-objects', '--revs', '--stdout', '-q'], revisions).catch(ignoreTooLarge);
  const chunks = await target.store.writeChunks(Buffer.from(pack ?? '', 'latin1'));
  return [...(isExtension ? previous : []), { kind: 'commits', id: head, chunks }];
}

/** Returns packs with the objects that `tree` has and `head` lacks. */
async function packTree(
  git: GitRunner,
  head: string | undefined,
  tree: string,
  { store, previousPacks }: SnapshotTarget,
): Promise<StoredPack[]> {
  const revisions = compact(tree, head && `^${head}^{tree}`);
  const newObjects = await git(['rev-list', '--objects', '--no-object-names', ...revisions]);
  const descriptions = await git(['cat-file', '--batch-check'], newObjects);
  const objects = [...descriptions.matchAll(/^(\w+) (blob|tree) (\d+)$/gm)].map(([, id = '', type, size]) => ({
    id,
    isSeparate: type === 'blob' && Number(size) >= SEPARATE_PACK_BYTES,
  }));

  const createPack = async (objectIds: string[]): Promise<StoredPack> => {
    const objectList = `${objectIds.join('\n')}\n`;
    const id = hashBytes(Buffer.from(objectList));
    const previous = previousPacks.find((pack) => pack.id === id);
    if (previous) return previous;
    const pack = await git(['pack-objects', '--stdout', '-q'], objectList);
    return { kind: 'files', id, chunks: await store.writeChunks(Buffer.from(pack, 'latin1')) };
  };
  const packs: StoredPack[] = [];
  for (const { id } of objects.filter(({ isSeparate }) => isSeparate)) packs.push(await createPack([id]));
  const remainingIds = objects.flatMap(({ id, isSeparate }) => (isSeparate ? [] : id));
  if (remainingIds.length > 0) packs.push(await createPack(remainingIds));
  return packs;
}
