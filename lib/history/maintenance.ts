// The history's share of the background job: archive the session that has just ended, then every session that was
// missed, and then delete what has expired.
import { rmSync } from 'node:fs';
import glob from 'fast-glob';
import { getRetentionCutoff } from '../config/config.ts';
import { type AppContext, reloadAppContext } from '../context/app-context.ts';
import { isClientRunning, listClientRecords } from '../context/client-records.ts';
import { DIGEST_VERSION } from '../digest/digest.ts';
import { tryWithLock } from '../fs/lock.ts';
import { logError } from '../fs/log.ts';
import { getBatonPath } from '../fs/paths.ts';
import { statIfExists } from '../fs/read.ts';
import { removeFile, TEMPORARY_SUFFIX, writeFileInPlace } from '../fs/write.ts';
import { DAY, HOUR } from '../utils/dates.ts';
import { listArchivedSessions } from './archive.ts';
import { recordMaintenanceTime } from './background-job.ts';
import { finalizeSession, refreshSession, registerIndexProjects } from './finalize-session.ts';
import { deleteSessions } from './forget.ts';
import { importArchivedSessions } from './import-archive.ts';
import { compareEntries, type SessionIndexEntry } from './index-file.ts';
import { SessionRepository } from './repository.ts';
import { listIndexNames, SessionIndex } from './session-index.ts';

/** The index is saved this often, so an interrupted run loses no more work than this. */
const SAVE_INTERVAL_MS = 3000;
/** Exists during a run. A killed process cannot log its own death, so the next run does. */
const RUN_MARKER_PATH = getBatonPath('cache', 'sweeping');

/** Not all of `mail/`, whose ledger may hold a hundred thousand directories. */
const TEMP_FILE_PATTERNS = ['', '*/', '{archive,cache,sessions}/*/'].map((parent) => `${parent}.*${TEMPORARY_SUFFIX}`);
const SESSION_FLAG_PATTERN = 'mail/{acting,attempts,woken}/*';
/** How long the mark of a `BATON=off` session outlasts its transcript, which may return from a backup. */
const OFF_MARK_TTL_MS = 90 * DAY;

type ArchiveKeysById = Map<string, string[]>;

const logArchiveError = (error: unknown): undefined => void logError('archive', error);

/** Takes no maintenance lock, since a first maintenance run can take minutes. */
export async function archiveEndedSession(app: AppContext, transcript?: string): Promise<void> {
  if (!transcript) return;
  const session = await refreshSession(app, transcript);
  if (!session) return;
  const archiveKey = session.entry.copy ?? (await listArchivedSessions()).get(session.entry.id)?.[0];
  await finalizeSession(new SessionRepository(app), session, archiveKey);
  await session.index.save(1);
}

/** Does nothing if another process is running it. */
export async function runMaintenance(app: AppContext): Promise<void> {
  await tryWithLock('sweep', 0, async () => {
    if (await statIfExists(RUN_MARKER_PATH))
      logArchiveError('the last maintenance run was killed, or ran out of memory');
    await writeFileInPlace(RUN_MARKER_PATH, '');
    const removeMarker = (): void => rmSync(RUN_MARKER_PATH, { force: true });
    process.on('exit', removeMarker);
    await maintainAllIndexes(new SessionRepository(app)).catch(logArchiveError);
    process.off('exit', removeMarker);
    removeMarker();
  });
}

async function maintainAllIndexes(repository: SessionRepository): Promise<void> {
  await recordMaintenanceTime();
  const openIds = new Set((await listClientRecords()).filter(isClientRunning).map(({ session }) => session));
  const archiveKeysById = await listArchivedSessions();
  const indexedIds = new Set<string>();
  // One index at a time, so that memory is bounded by the largest.
  for (const name of await listIndexNames()) {
    const index = await SessionIndex.open(name).catch(logArchiveError);
    if (!index) continue;
    await finalizeMissedSessions(index, archiveKeysById, openIds).catch(logArchiveError);
    await deleteExpiredSessions(index, archiveKeysById).catch(logArchiveError);
    await registerIndexProjects(repository, index).catch(logArchiveError);
    for (const id of index.entries.keys()) indexedIds.add(id);
  }
  await importArchivedSessions(repository, new Map([...archiveKeysById].filter(([id]) => !indexedIds.has(id))));
  await removeOldFiles([...TEMP_FILE_PATTERNS, SESSION_FLAG_PATTERN], HOUR, (name) => openIds.has(name));
  await removeOldFiles(['marks/*.off'], OFF_MARK_TTL_MS, (name) => indexedIds.has(name.replace(/\.off$/, '')));
}

async function finalizeMissedSessions(
  index: SessionIndex,
  archiveKeysById: ArchiveKeysById,
  openIds: Set<string>,
): Promise<void> {
  const findArchiveKey = ({ id, copy }: SessionIndexEntry): string | undefined =>
    archiveKeysById.get(id)?.find((key) => key === copy) ?? archiveKeysById.get(id)?.[0];
  const isFinalized = (entry: SessionIndexEntry): boolean =>
    entry.swept === DIGEST_VERSION && entry.copy === findArchiveKey(entry);
  const oldestFirst = [...index.entries.values()]
    .filter((entry) => !isFinalized(entry) && !openIds.has(entry.id))
    .sort((a, b) => compareEntries(b, a));
  while (oldestFirst.length > 0) {
    // A first run takes minutes, during which the user may exclude a project.
    const repository = new SessionRepository(await reloadAppContext());
    for (const saveAt = Date.now() + SAVE_INTERVAL_MS; oldestFirst.length > 0 && Date.now() < saveAt; ) {
      const entry = oldestFirst.pop() as SessionIndexEntry;
      await finalizeSession(repository, { index, entry }, findArchiveKey(entry)).catch(logArchiveError);
    }
    await index.save();
  }
}

async function deleteExpiredSessions(index: SessionIndex, archiveKeysById: ArchiveKeysById): Promise<void> {
  // `history forget` may have run meanwhile.
  const { config, marks } = await reloadAppContext();
  const retentionCutoff = getRetentionCutoff(config);
  const isExpired = ({ id, time, fate, copy, summary }: SessionIndexEntry): boolean => {
    if (marks(id) === 'forgotten') return Boolean(fate || copy || summary);
    const isArchived = copy !== undefined || archiveKeysById.has(id);
    if (fate === 'deleted' && !isArchived) return true;
    return !config.loadError && time < retentionCutoff && (isArchived || fate !== undefined);
  };
  await deleteSessions([...index.entries.values()].filter(isExpired).map((entry) => ({ index, entry })));
  await index.save();
}

async function removeOldFiles(patterns: string[], minAgeMs: number, isInUse: (name: string) => boolean): Promise<void> {
  const options = { cwd: getBatonPath(), absolute: true, dot: true, followSymbolicLinks: false, suppressErrors: true };
  for (const { name, path } of await glob(patterns, { ...options, objectMode: true })) {
    if (!isInUse(name) && Number((await statIfExists(path))?.ctimeMs) < Date.now() - minAgeMs) await removeFile(path);
  }
}
