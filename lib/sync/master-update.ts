// The only code that writes the master. Besides pushes, it restores this machine's overwritten pushes and records
// what this machine has observed, which every pull does too.
import { dirname } from 'node:path';
import { isSubpath, joinPath } from '../fs/paths.ts';
import { readDirectory, resolveRealPath } from '../fs/read.ts';
import { removeFile, resolveLinkTarget, TEMPORARY_SUFFIX, writeFileAtomic } from '../fs/write.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { type FileVersion, getFileFingerprint, isBlank } from './file-version.ts';
import {
  type FileHistory,
  getJournalDirectory,
  isCovered,
  type JournalEntry,
  journalFile,
  mergeVectors,
  pruneJournalContents,
  writeJournalContents,
} from './journal.ts';
import { hasAcknowledgementTimedOut, isAcknowledged, type JournalSet, type MasterFile } from './master-file.ts';
import { addAppliedChanges } from './notices.ts';
import type { SyncPlan } from './plan.ts';
import { findSecretInFile } from './risk.ts';
import { pruneBaseTexts, type SyncState, writeSyncState } from './state.ts';
import { applyWrites, planFileWrite } from './writes.ts';

/** The new content of each pushed file, by name. `undefined` deletes the file. */
export type PushedVersions = Map<string, FileVersion | undefined>;

interface MasterUpdate {
  histories: FileHistory[];
  /** The files whose plain version changes. */
  rewrites: { file: MasterFile; version?: FileVersion; isRepair: boolean }[];
}

export function hasMasterUpdate(plan: SyncPlan): boolean {
  const { histories } = planMasterUpdate(plan, new Map());
  return JSON.stringify(histories) !== JSON.stringify(plan.snapshot.state.journal.files);
}

export function isJournalPublished({ snapshot }: SyncPlan, histories = snapshot.state.journal.files): boolean {
  const published = snapshot.publishedJournal && [...snapshot.publishedJournal.files.values()];
  return JSON.stringify(published) === JSON.stringify(histories);
}

/**
 * Writes `pushed` to the master, and stores `state` with the new journal. `plan.changes` must hold only what still
 * differs. The caller holds the sync lock.
 *
 * A push takes effect when the state is stored. If the process is killed after that, the next run finds a journal
 * entry that the plain file lacks, and completes the push as it would restore an overwritten one.
 */
export async function updateMaster(plan: SyncPlan, state: SyncState, pushed: PushedVersions): Promise<SyncState> {
  const { masterDirectory } = plan.scope;
  const { machineId } = state.journal;
  const { histories, rewrites } = planMasterUpdate(plan, pushed);
  const repairs = rewrites.filter(({ isRepair }) => isRepair);
  const restored = repairs.map(({ file }) => ({ name: file.name, outcome: 'restored', isFile: true }) as const);
  const nextState: SyncState = {
    ...state,
    news: addAppliedChanges(state.news, restored, Date.now()),
    journal: { ...state.journal, files: histories },
  };
  const publishJournal = async (): Promise<void> => {
    if (!isJournalPublished(plan, histories)) await journalFile.write({ files: histories }, masterDirectory, machineId);
  };

  const { getPath } = plan.snapshot.masterListing;
  const contentDirectory = joinPath(getJournalDirectory(masterDirectory), machineId);
  const directories = rewrites.map(({ file }) => dirname(getPath(file.name)));
  await assertInsideMaster(masterDirectory, new Set([...directories, contentDirectory]));
  if (rewrites.length === 0) {
    await writeSyncState(nextState, plan.versions);
    await publishJournal();
  } else {
    // A symlink in the master is replaced, not followed.
    const writes = rewrites.map(({ file: { name, content }, version }) =>
      planFileWrite({ name, path: getPath(name), before: content }, version, writeFileAtomic),
    );
    const errors = await applyWrites('push', writes, async () => {
      await writeJournalContents(masterDirectory, machineId, getJournalContents(rewrites));
      // Until a plain file is written, this machine has not observed its own entry in it.
      const { own } = plan.snapshot.journals;
      const files = histories.map((history) => ({ ...history, observed: own.files.get(history.name)?.observed ?? {} }));
      await writeSyncState({ ...state, journal: { ...state.journal, files } }, plan.versions);
      await publishJournal();
    });
    if (errors.size > 0) throw [...errors.values()][0];
    await writeSyncState(nextState, plan.versions);
  }
  await pruneJournalContents(masterDirectory, machineId, histories);
  await pruneBaseTexts(nextState);
  await removeTemporaryFiles(plan);
  return nextState;
}

function planMasterUpdate({ snapshot, changes }: SyncPlan, pushed: PushedVersions): MasterUpdate {
  const { journals } = snapshot;
  const { machineId } = journals.own;
  const histories = new Map(journals.own.files);
  const rewrites: MasterUpdate['rewrites'] = [];
  const changedFileNames = new Set(changes.filter(({ kind }) => kind === 'file').map(({ name }) => name));

  for (const pair of [...snapshot.files, ...snapshot.documents]) {
    const file = pair.master;
    const { name } = file;
    const isPushed = pushed.has(name);
    if (!isPushed && 'corruption' in pair) continue;
    const { entries, observed } = histories.get(name) ?? { entries: [], observed: {} };
    const version = isPushed ? pushed.get(name) : file.version;
    const isPlainCurrent = getFileFingerprint(version) === getFileFingerprint(file.plainVersion);

    let plainIncludes = isPlainCurrent ? file.includes : file.plainIncludes;
    const newEntries: JournalEntry[] = [];
    if (isPushed || needsCheckpoint(file, machineId, changedFileNames.has(name))) {
      const includes = mergeVectors(file.includes, { [machineId]: entries.at(-1)?.time ?? 0 });
      const time = Math.max(Date.now(), ...Object.values(includes).map((includedTime) => includedTime + 1));
      const isRepair = !isPushed && !isPlainCurrent;
      const [before, after] = [getFileFingerprint(file.version), getFileFingerprint(version)];
      newEntries.push({ time, before, after, includes, isRepair: isRepair || undefined });
      if (isPushed || isRepair) rewrites.push({ file, version, isRepair });
      plainIncludes = { ...includes, [machineId]: time };
    }
    if (Object.keys(plainIncludes).length === 0) continue;
    const remainingEntries = [...settleEntries(entries, file, journals), ...newEntries];
    histories.set(name, { name, observed: mergeVectors(observed, plainIncludes), entries: remainingEntries });
  }
  return { histories: [...histories.values()], rewrites };
}

/** `differsLocally` is true for a whole file whose local version is not the master's. */
function needsCheckpoint(file: MasterFile, machineId: string, differsLocally: boolean): boolean {
  // A checkpoint covers this machine's earlier entries. A rejected one stays pending until the user has resolved it.
  if (file.rejectedPush) return !differsLocally;
  const lacksOwnPush = !isCovered(file.plainIncludes, machineId, file.includes[machineId] ?? 0);
  if (lacksOwnPush || file.hasRecoveredCopy) return true;
  // The remaining case is a hand edit, recorded so that every machine agrees on what it includes.
  if (file.isRecorded || file.version !== file.plainVersion || Object.keys(file.includes).length === 0) return false;
  // Recording a deletion or an emptied file would make it apply unasked.
  const isEmpty = !file.version || isBlank(file.version) || file.version.text?.trim() === '{}';
  return !isEmpty || (!file.version && !differsLocally && !file.name.endsWith('.json'));
}

/** Drops the entries that every machine has observed, except the last, which identifies the plain file. */
function settleEntries(entries: JournalEntry[], file: MasterFile, { own, others }: JournalSet): JournalEntry[] {
  const isSettled = ({ time, isSettled }: JournalEntry): boolean => {
    // While no other journal exists, a machine may be joining, or may run a Baton that keeps none.
    const isKnownEverywhere =
      others.length > 0 ? isAcknowledged(others, file.name, own.machineId, time) : hasAcknowledgementTimedOut(time);
    return isSettled || (isKnownEverywhere && isCovered(file.plainIncludes, own.machineId, time));
  };
  const lastIndex = entries.findLastIndex(isSettled);
  const lastSettled = entries[lastIndex];
  return lastSettled ? [{ ...lastSettled, isSettled: true }, ...entries.slice(lastIndex + 1)] : entries;
}

/** A push that removes a secret from the master must not leave a copy of it. */
function getJournalContents(rewrites: MasterUpdate['rewrites']): FileVersion[] {
  return rewrites
    .filter(({ isRepair }) => !isRepair)
    .flatMap(({ file, version }) => compact(file.version, version).filter((one) => !findSecretInFile(file.name, one)));
}

async function assertInsideMaster(masterDirectory: string, paths: Set<string>): Promise<void> {
  const realMasterDirectory = await resolveRealPath(masterDirectory);
  for (const path of paths) {
    if (isSubpath(realMasterDirectory, await resolveLinkTarget(path))) continue;
    throw new UserError('FORBIDDEN', `Cannot write ${path}: a symlink leads out of the master. Replace it by a copy.`);
  }
}

/** Deletes what a killed push left in the master. */
async function removeTemporaryFiles({ scope, snapshot }: SyncPlan): Promise<void> {
  const journalDirectory = getJournalDirectory(scope.masterDirectory);
  const unlistedPaths = await mapConcurrent([journalDirectory, dirname(journalDirectory)], async (directory) => {
    const names = (await readDirectory(directory)).filter((name) => name.endsWith(TEMPORARY_SUFFIX));
    return names.map((name) => joinPath(directory, name));
  });
  await mapConcurrent([...snapshot.masterListing.temporaryPaths, ...unlistedPaths.flat()], removeFile);
}
