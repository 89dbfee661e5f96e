// sessions/<transcript directory>.index: a header line, a line with the ids that have a transcript, and then one entry
// per line, newest first. Entries are parsed on demand: 2,000 at once would add 7 to 14 ms to a SessionStart.
import type { Stats } from 'node:fs';
import * as z from 'zod/mini';
import { discardError } from '../fs/debug-log.ts';
import { logError } from '../fs/log.ts';
import { joinPath } from '../fs/paths.ts';
import { MB, readFile } from '../fs/read.ts';
import { writeFileAtomic } from '../fs/write.ts';
import { tryParseJson } from '../utils/json.ts';
import { stringArray } from '../utils/schemas.ts';
import type { SessionMetadata } from './session.ts';
import { SESSIONS_DIR, type SessionRecord } from './session-record.ts';

export const INDEX_SUFFIX = '.index';

const INDEX_VERSION = 1;
const MAX_INDEX_BYTES = 256 * MB;
const MAX_GROUP_KEYS = 20;
const NEWLINE = 10;

const headerSchema = z.object({
  version: z.literal(INDEX_VERSION),
  stamp: z.string(),
  bytes: z.number(),
  groups: z.optional(stringArray),
});

/** One session in the index. The field names are stored. */
export interface SessionIndexEntry extends Pick<SessionRecord, 'size' | 'changedAt' | 'copy' | 'fate'> {
  id: string;
  /** When it ended. Until the transcript has been read, an upper bound. */
  time: number;
  /** The directory where it ended. Until the transcript has been read, where it was opened, if that is known. */
  folder?: string;
  /** The other directories that it moved to, or the path for which it was excluded. The digest has all its paths. */
  visited?: string[];
  project?: SessionRecord['project'];
  /** Missing until the transcript has been read, and for a session of which no text may be stored. */
  summary?: SessionMetadata;
  /** Hashes of the `exclude` patterns that none of its paths matched. */
  checkedPatterns?: string[];
  /** The digest version with which maintenance last finalized and archived it. */
  swept?: number;
}

export interface SessionIndexFile {
  /** The fingerprint of the transcript directory when the index was written. */
  fingerprint: string;
  /** The distinct group keys of its entries, if they are few. */
  groupKeys?: string[];
  listLiveIds(): string[];
  /** With `requiredText`, parses only the lines that contain it. */
  iterateEntries(requiredText?: string): Generator<SessionIndexEntry>;
}

function getIndexPath(name: string): string {
  return joinPath(SESSIONS_DIR, name + INDEX_SUFFIX);
}

/** Returns `undefined` if the index is missing or corrupt. It is then rebuilt from the records and the transcripts. */
export async function readIndexFile(name: string): Promise<SessionIndexFile | undefined> {
  const file = await readFile(getIndexPath(name), MAX_INDEX_BYTES).catch(discardError('read session index'));
  if (!file) return undefined;
  const { bytes } = file;
  const findNextLine = (offset: number): number => bytes.indexOf(NEWLINE, offset) + 1 || bytes.length;
  const idsOffset = findNextLine(0);
  const header = headerSchema.safeParse(tryParseJson(bytes.toString('utf8', 0, idsOffset))).data;
  if (header?.bytes !== bytes.length - idsOffset) return undefined;

  const entriesOffset = findNextLine(idsOffset);
  return {
    fingerprint: header.stamp,
    groupKeys: header.groups,
    listLiveIds: () => bytes.toString('latin1', idsOffset, entriesOffset).match(/\S+/g) ?? [],
    *iterateEntries(requiredText) {
      for (let offset = entriesOffset; offset < bytes.length; ) {
        const match = requiredText ? bytes.indexOf(requiredText, offset) : offset;
        if (match < 0) return;
        const lineStart = requiredText ? bytes.lastIndexOf(NEWLINE, match) + 1 : offset;
        offset = findNextLine(lineStart);
        // Validating thousands of entries with a schema would cost more than the command that lists them.
        const entry = tryParseJson(bytes.toString('utf8', lineStart, offset)) as Partial<SessionIndexEntry> | undefined;
        if (typeof entry?.id === 'string' && typeof entry.time === 'number') yield entry as SessionIndexEntry;
      }
    },
  };
}

export async function writeIndexFile(name: string, fingerprint: string, unsorted: SessionIndexEntry[]): Promise<void> {
  const entries = unsorted.toSorted(compareEntries);
  const liveIds = entries.flatMap(({ id, fate }) => (fate ? [] : id));
  const body = `${[liveIds.join(' '), ...entries.map((entry) => JSON.stringify(entry))].join('\n')}\n`;
  const groupKeys = new Set(entries.filter(({ summary }) => summary?.kind !== 'empty').map(getGroupKey));
  const groups = groupKeys.size <= MAX_GROUP_KEYS ? [...groupKeys] : undefined;
  const header = JSON.stringify({ version: INDEX_VERSION, stamp: fingerprint, bytes: Buffer.byteLength(body), groups });
  await writeFileAtomic(getIndexPath(name), `${header}\n${body}`).catch((error) => logError('history', error));
}

export function createUnreadEntry(id: string, stats: Stats): SessionIndexEntry {
  const changedAt = Math.round(stats.mtimeMs);
  return { id, time: changedAt, size: stats.size, changedAt };
}

/** Returns the fields that a record contributes to its entry. */
export function getEntryFields(record: SessionRecord): Partial<SessionIndexEntry> {
  const { folder, project, copy, digest } = record;
  if (!digest) return { folder, project, copy };
  const { kind, isRealWork, title, branch, sign, interruptions } = digest;
  const constraints = digest.constraints?.length ? digest.constraints : undefined;
  const visited = digest.folders.filter((directory) => directory !== folder);
  return {
    time: digest.endedAt,
    folder,
    visited: visited.length > 0 ? visited : undefined,
    project,
    copy,
    summary: { kind, isRealWork, title, branch, sign, interruptions, constraints },
  };
}

type TranscriptState = Pick<SessionRecord, 'size' | 'changedAt'>;

export function isSameTranscript(a: TranscriptState, b: TranscriptState): boolean {
  return a.size === b.size && a.changedAt === b.changedAt;
}

/** Sessions of one kind in one directory share a key. An unread entry has a key of its own. */
export function getGroupKey({ id, folder, summary }: SessionIndexEntry): string {
  return summary ? `${summary.kind} ${folder}` : id;
}

export function isReadGroupKey(key: string): boolean {
  return key.includes(' ');
}

/** Sorts newest first. */
export function compareEntries(a: SessionIndexEntry, b: SessionIndexEntry): number {
  return b.time - a.time || (a.id < b.id ? -1 : 1);
}
