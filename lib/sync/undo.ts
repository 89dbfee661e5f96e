// Reverts one pull. Only what that pull changed is restored; later edits are kept.
import { readJsonFile } from '../claude-code/settings.ts';
import { type BackedUpFile, getBackupPath, readBackupManifest } from '../fs/backups.ts';
import { CONFIG_DIR } from '../fs/paths.ts';
import { readFile } from '../fs/read.ts';
import { writeUserFileAtomic } from '../fs/write.ts';
import { UserError } from '../utils/errors.ts';
import { BATON_CONFIG, type JsonDocument, SETTINGS } from './documents.ts';
import { createFileVersion, getFileFingerprint, getFileId, mergeFileVersions } from './file-version.ts';
import { applyEdits, diffLeaves, getLeafFingerprint, getLeaves } from './leaves.ts';
import { listFiles } from './list-files.ts';
import type { SyncScope } from './scope.ts';
import { type PullRecord, readBaseText, readSyncState, updateFingerprints, writeSyncState } from './state.ts';
import { applyWrites, type PlannedWrite, planFileWrite } from './writes.ts';

export interface UndoResult {
  restored: string[];
  /** Files that have been edited in the lines that the pull changed, each with the backup of its earlier version. */
  left: { name: string; backup: string }[];
  /** The number of earlier pulls that can still be undone. */
  earlier: number;
}

/** A write, with the ids of the keys or the file that it restores. */
type RestoreWrite = PlannedWrite & { ids: string[] };

/** The caller holds the sync lock. */
export async function undoLastPull(scope: SyncScope): Promise<UndoResult> {
  const state = await readSyncState(scope.masterDirectory);
  const { getPath } = await listFiles(CONFIG_DIR, scope);
  const pulls = [...state.mends];
  for (let pull = pulls.pop(); pull; pull = pulls.pop()) {
    const backupPath = getBackupPath(pull.backup);
    const writes: RestoreWrite[] = [];
    const left: UndoResult['left'] = [];
    for (const file of (await readBackupManifest(backupPath)) ?? []) {
      const document = [SETTINGS, BATON_CONFIG, ...scope.documents].find(({ name }) => name === file.name);
      const write = document
        ? await planDocumentRestore(document, file, pull)
        : await planFileRestore(getPath(file.name.normalize()), file, pull);
      if (write === 'conflict') left.push({ name: file.name, backup: backupPath });
      else if (write) writes.push(write);
    }
    // A pull that was killed before it wrote, or whose changes have been reverted, is not an undo step.
    if (writes.length + left.length === 0) continue;

    const ids = writes.flatMap((write) => write.ids);
    const undone = { ...Object.fromEntries(ids.map((id) => [id, state.base[id] ?? ''])), ...state.undone };
    // Recorded first, so that a start after a kill does not apply the changes again.
    const errors = await applyWrites('undo', writes, () => writeSyncState({ ...state, undone }));
    if (errors.size > 0) throw [...errors.values()][0];
    // With the earlier base, a later change in the master is merged with what this machine really has.
    const baseBeforePull = pull.base;
    const baseUpdates = ids.map((id): [string, string] => [id, baseBeforePull[id] ?? '']);
    await writeSyncState({ ...state, undone, mends: pulls, base: updateFingerprints(state.base, baseUpdates) });
    return { restored: writes.map(({ name }) => name), left, earlier: pulls.length };
  }
  throw new UserError('INVALID_STATE', 'There is no pull to undo');
}

async function readBackedUpBytes({ copy }: BackedUpFile): Promise<Buffer | undefined> {
  const bytes = copy && (await readFile(copy.path))?.bytes;
  if (copy && !bytes) throw new UserError('NOT_FOUND', `Cannot undo: ${copy.path} is missing from the backup`);
  return bytes;
}

async function planDocumentRestore(
  document: JsonDocument,
  file: BackedUpFile,
  { wrote }: PullRecord,
): Promise<RestoreWrite | undefined> {
  const [current, earlierBytes] = [await document.readLocal({}), await readBackedUpBytes(file)];
  const earlierValue = file.copy && earlierBytes?.toString().trim() ? (await readJsonFile(file.copy.path)).value : {};
  const earlierLeaves = getLeaves(document, earlierValue);
  const allEdits = diffLeaves(getLeaves(document, current.value), earlierLeaves);
  const edits = new Map([...allEdits].filter(([id, { from }]) => getLeafFingerprint(from) === wrote[id]));
  if (edits.size === 0) return undefined;

  const value = applyEdits(document, current.value, [...edits.values()]);
  await document.validate(value, `${current.path}, with the pull undone,`);
  const exactBytes = edits.size === allEdits.size ? earlierBytes : undefined;
  const run = (): Promise<void> => document.writeLocal(current, value, exactBytes);
  return { name: file.name, ids: [...edits.keys()], before: current.content, run };
}

async function planFileRestore(
  path: string,
  file: BackedUpFile,
  { wrote }: PullRecord,
): Promise<RestoreWrite | 'conflict' | undefined> {
  const { name, copy } = file;
  const id = getFileId(name.normalize());
  const writtenFingerprint = wrote[id];
  if (writtenFingerprint === undefined) return undefined;
  const [content, earlierBytes] = [await readFile(path), await readBackedUpBytes(file)];
  const current = content && createFileVersion(content.bytes, (content.stats.mode & 0o100) !== 0);
  const earlier = earlierBytes && createFileVersion(earlierBytes, ((copy?.mode ?? 0) & 0o100) !== 0);
  if (getFileFingerprint(current) === getFileFingerprint(earlier)) return undefined;

  const written = await readBaseText(writtenFingerprint);
  const isUnedited = (current?.hash ?? '') === written.hash;
  const version = isUnedited
    ? earlier
    : current && earlier && (await mergeFileVersions(name, written, current, earlier));
  if (!isUnedited && !version) return 'conflict';
  return { ...planFileWrite({ name, path, before: content }, version, writeUserFileAtomic), ids: [id] };
}
