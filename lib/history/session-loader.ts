// Fills in unread index entries: from the session's record if its transcript is unchanged, else from the transcript.
import type { TranscriptEvent } from '../claude-code/transcript/events.ts';
import { getSessionIdFromPath, readLastEntryTime } from '../claude-code/transcript/files.ts';
import type { AppContext } from '../context/app-context.ts';
import { DIGEST_VERSION, type Digest } from '../digest/digest.ts';
import { logDebug } from '../fs/debug-log.ts';
import { logError } from '../fs/log.ts';
import { MB, statIfExists } from '../fs/read.ts';
import { memoize } from '../utils/collections.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { createUnreadEntry, getEntryFields, isSameTranscript, type SessionIndexEntry } from './index-file.ts';
import type { SessionLocation, SessionProjectResolver } from './project-resolver.ts';
import type { SessionMetadata } from './session.ts';
import { getTranscriptDirectoryName, type SessionIndex } from './session-index.ts';
import { hasFinalDigest, SESSION_RECORD_FILE, type SessionRecord } from './session-record.ts';

const OVERLAP_BYTES = MB / 16;
const MAX_GROWTH_BYTES = MB / 4;
const EMPTY_METADATA: SessionMetadata = { kind: 'empty', isRealWork: false, interruptions: 0 };

export interface IndexedSession {
  index: SessionIndex;
  entry: SessionIndexEntry;
}

export interface SessionLoaderContext {
  app: AppContext;
  projects: SessionProjectResolver;
  dryRun: boolean;
}

/** Loads what is cheap: the record if it is current, else where the session was opened and when it ended. */
export async function loadMetadata(
  context: SessionLoaderContext,
  session: IndexedSession,
): Promise<SessionRecord | undefined> {
  const { index, entry } = session;
  const record = await SESSION_RECORD_FILE.read(index.name, entry.id);
  const isCurrent = record && (entry.fate || (record.digest && isSameTranscript(record, entry)));
  if (isCurrent) return applyRecord(context, session, record);
  if (entry.fate) return undefined;
  const path = index.getLivePath(entry.id);
  const { readFirstField } = await import('../claude-code/transcript/reader.ts');
  const [folder, lastEntryTime] = await Promise.all([readFirstField(path, 'cwd'), readLastEntryTime(path)]);
  index.update(entry, {
    folder,
    time: Math.min(entry.time, lastEntryTime),
    project: record?.project ?? entry.project,
    copy: record?.copy,
    summary: folder === undefined ? EMPTY_METADATA : undefined,
  });
  return undefined;
}

/**
 * Whether a session that was healthy at its last digest is still healthy, and in the same directory. It reads only what
 * was appended, and enough before that for the fuel cut to see a failure that began earlier.
 */
export async function hasOnlyGrown({ index, entry }: IndexedSession): Promise<boolean> {
  const record = await SESSION_RECORD_FILE.read(index.name, entry.id);
  if (entry.fate || !record?.digest?.isRealWork || record.digest.sign) return false;
  if (entry.size <= record.size || entry.size > record.size + MAX_GROWTH_BYTES) return false;
  const { readEvents } = await import('../claude-code/transcript/reader.ts');
  const detector = new (await import('../fuel-cut/session-failures.ts')).SessionFailureDetector();
  let hasMoved = false;
  const add = (event: TranscriptEvent): void => {
    detector.add(event);
    hasMoved ||= event.kind === 'move';
  };
  await readEvents(index.getLivePath(entry.id), { add }, { start: Math.max(0, record.size - OVERLAP_BYTES) });
  return !hasMoved && detector.interruptions === 0 && !detector.getReason();
}

const getPatternKey = memoize((pattern: string) => hashToFileName(pattern).slice(-10));

/** `exclude` fails closed: a session is withheld until all of it has been checked against every pattern. */
export function needsExcludeCheck({ config }: AppContext, { checkedPatterns }: SessionIndexEntry): boolean {
  return config.exclude.some((pattern) => !checkedPatterns?.includes(getPatternKey(pattern)));
}

/** Checks the paths in an entry that has a directory, and `otherPaths`. An excluded entry keeps no text. */
export async function checkExcluded(
  { projects }: SessionLoaderContext,
  { index, entry }: IndexedSession,
  otherPaths?: string[],
): Promise<boolean> {
  const location = (otherPaths ? { ...entry, visited: otherPaths } : entry) as SessionLocation;
  const path = await projects.findExcludedPath(location);
  if (!path) return false;
  logDebug('history', 'session skipped', { id: entry.id, reason: 'excluded' });
  if (otherPaths) index.update(entry, { visited: [path], summary: undefined });
  // The directory may be a temporary worktree, after whose removal nothing else would name the project.
  if (!entry.project)
    index.update(entry, { project: { path: (await projects.resolve(location)).project.path, ids: [] } });
  return true;
}

/** Copies `record` into its entry. Returns `undefined` if the session is excluded. */
async function applyRecord(
  context: SessionLoaderContext,
  session: IndexedSession,
  record: SessionRecord,
): Promise<SessionRecord | undefined> {
  const { index, entry } = session;
  const { exclude } = context.app.config;
  index.update(entry, getEntryFields(record));
  if (exclude.length === 0) return record;
  const { folders = [], visited = [] } = record.digest ?? {};
  if (await checkExcluded(context, session, [...folders, ...visited])) return undefined;
  const isComplete = hasFinalDigest(record) || index.getTranscriptPath(entry) === undefined;
  if (isComplete) index.update(entry, { checkedPatterns: exclude.map(getPatternKey) });
  return record;
}

/**
 * Digests the transcript, unless the record is final, and stores the record.
 * Returns `undefined` if the session used an excluded path. Only that path is then stored, in the entry.
 * Without `fullScan`, the middle of a long transcript is skipped, provided that nothing is excluded.
 */
export async function loadRecord(
  context: SessionLoaderContext,
  { index, entry }: IndexedSession,
  fullScan = false,
): Promise<SessionRecord | undefined> {
  const stored = await SESSION_RECORD_FILE.read(index.name, entry.id);
  const path = index.getTranscriptPath(entry);
  if (!path || (stored && hasFinalDigest(stored) && isSameTranscript(stored, entry))) {
    return stored && applyRecord(context, { index, entry }, stored);
  }

  const { createDigest } = await import('../digest/create-digest.ts');
  const options = { fullScan: fullScan || context.app.config.exclude.length > 0 };
  const digest = await createDigest(path, entry.changedAt, options);
  if (!digest) return undefined;
  const record = await applyRecord(context, { index, entry }, await createRecord(context, entry, digest, stored));
  if (record && !context.dryRun) {
    await SESSION_RECORD_FILE.write(record, index.name, entry.id).catch((error) => logError('history', error));
  }
  return record;
}

async function createRecord(
  { app, projects }: SessionLoaderContext,
  entry: SessionIndexEntry,
  digest: Digest,
  previous?: SessionRecord,
): Promise<SessionRecord> {
  const folder = digest.folders.at(-1) ?? digest.cwd;
  const git = previous?.digest?.git;
  const hasMoved = previous?.digest !== undefined && previous.folder !== folder;
  const storedProject = hasMoved ? undefined : previous?.project;
  const { path, ids } = (await projects.resolve({ folder, time: digest.endedAt, project: storedProject })).project;
  return {
    machine: app.machineName,
    folder,
    project: { path, ids },
    size: entry.size,
    changedAt: entry.changedAt,
    copy: previous?.copy ?? entry.copy,
    fate: entry.fate,
    digestVersion: DIGEST_VERSION,
    digest: { ...digest, git: git && digest.endedAt <= git.capturedAt ? git : undefined },
  };
}

/** Returns the digest of a transcript as it is now, or `undefined` if it used an excluded path. Stores nothing. */
export async function readCurrentDigest(app: AppContext, transcript: string): Promise<Digest | undefined> {
  const id = getSessionIdFromPath(transcript);
  const indexName = getTranscriptDirectoryName(transcript);
  const [stats, record] = await Promise.all([statIfExists(transcript), SESSION_RECORD_FILE.read(indexName, id)]);
  if (!stats) return undefined;
  const fullScan = app.config.exclude.length > 0;
  const isCurrent = record?.digest && isSameTranscript(record, createUnreadEntry(id, stats));
  const digest =
    isCurrent && (!fullScan || hasFinalDigest(record))
      ? record.digest
      : await (await import('../digest/create-digest.ts')).createDigest(transcript, stats.mtimeMs, { fullScan });
  return digest && ![...digest.folders, ...digest.visited].some(app.isExcluded) ? digest : undefined;
}
