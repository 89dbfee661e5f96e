// Reads a session into parts. A long transcript is cut between turns, so that only its last part is read when it grows.
import type { TranscriptEvent } from '../../claude-code/transcript/events.ts';
import { isArchived } from '../../claude-code/transcript/files.ts';
import { readEvents } from '../../claude-code/transcript/reader.ts';
import { listSubagentTranscripts, readSubagentEvents } from '../../claude-code/transcript/subagents.ts';
import { listDigestPassages } from '../../digest/passages.ts';
import { readFileFingerprints } from '../../fs/fingerprint.ts';
import { MB } from '../../fs/read.ts';
import { isComplaint } from '../../fuel-cut/complaints.ts';
import type { Session } from '../../history/session.ts';
import type { DocumentPart, PartManifest, Passage } from '../index/segment.ts';
import {
  createPassages,
  createPromptPassages,
  createReplyPassages,
  createTitlePassages,
  withholdPassages,
} from '../passages.ts';
import { createVersionedKey, getDocumentId, type StoredParts } from './collection.ts';
import { PassageCollector } from './transcript-passages.ts';

/** A part ends at the first turn after this many bytes of transcript. */
const PART_BYTES = MB / 2;
/** Of a session with more text, only the newest parts are indexed. */
const MAX_SESSION_CHARS = 16 * MB;
const IGNORED_EVENTS: ReadonlySet<TranscriptEvent['kind']> = new Set(['call', 'result', 'context']);

type TranscriptCursor = NonNullable<PartManifest['cursor']>;

interface TranscriptParts {
  /** The passages of each part from the cursor on. */
  parts: Passage[][];
  /** Where the last part starts. */
  cursor: TranscriptCursor;
  hasPrivateText: boolean;
  /** False if the transcript has changed before the cursor, or a turn before it was undone. */
  isContinuation: boolean;
}

export async function readSessionParts(session: Session, key: string, stored: StoredParts): Promise<DocumentPart[]> {
  const parts = session.transcript
    ? await readTranscriptParts(session.transcript, key, stored)
    : [{ key, passages: await readDigestPassages(session) }];
  if (!session.fuelCutReason) return parts;
  return parts.map((part) => ({ ...part, passages: withholdPassages(part.passages) }));
}

/** Of another machine's session there is only the digest. */
async function readDigestPassages(session: Session): Promise<Passage[]> {
  const digest = await session.readDigest();
  if (!digest) throw new Error(`the digest of session ${session.id} from ${session.machine} has not arrived`);
  return listDigestPassages(digest).flatMap(({ kind, text }) => {
    if (kind === 'prompt') return createPromptPassages(text);
    if (kind === 'reply') return createReplyPassages(text);
    if (kind === 'title') return createTitlePassages(text);
    return kind === 'file' ? createPassages(kind, text) : createPassages('decision', text, true);
  });
}

export async function readTranscriptParts(path: string, key: string, stored: StoredParts): Promise<DocumentPart[]> {
  const previous = isArchived(path) ? undefined : stored.findManifest(key);
  const reusableKeys = previous?.partKeys.slice(0, previous.cursor?.partCount ?? 0) ?? [];
  const canResume = reusableKeys.length > 0 && reusableKeys.every(stored.has);
  const resumed = canResume ? await splitTranscript(path, previous?.cursor) : undefined;
  const { parts, cursor, hasPrivateText } = resumed?.isContinuation ? resumed : await splitTranscript(path);

  const lastPassages = parts.pop() ?? [];
  const newParts = parts.map((passages, index) => ({ key: `${key} ${index}`, passages }));
  const partKeys = [...(resumed?.isContinuation ? reusableKeys : []), ...newParts.map((part) => part.key)];
  cursor.partCount = partKeys.length;

  for (const subagentPath of await listSubagentTranscripts(path)) {
    const [fingerprint] = await readFileFingerprints([subagentPath]);
    const partKey = createVersionedKey(getDocumentId(key), `${hasPrivateText} ${fingerprint}`);
    partKeys.push(partKey);
    if (stored.has(partKey)) continue;
    newParts.push({ key: partKey, passages: await readSubagentPassages(subagentPath, hasPrivateText) });
  }
  // A read from the cursor would not know what was marked private before it, and so not remove its repetitions.
  const manifest = partKeys.length > 0 ? { partKeys, cursor: hasPrivateText ? undefined : cursor } : undefined;
  return [...newParts, { key, passages: lastPassages, manifest }];
}

async function splitTranscript(path: string, from?: TranscriptCursor): Promise<TranscriptParts> {
  let collector = new PassageCollector();
  const parts = [collector.passages];
  const cursor: TranscriptCursor = { offset: 0, partCount: 0, ...from };
  let firstEvent: { offset: number; time?: number } | undefined;
  let charCount = 0;

  function add(event: TranscriptEvent, offset = 0): void {
    firstEvent ??= { offset, time: event.at };
    if (offset - cursor.offset > PART_BYTES && canStartPart(event)) {
      charCount += countChars(collector.passages);
      while (charCount > MAX_SESSION_CHARS) charCount -= countChars(parts.shift() ?? []);
      collector = new PassageCollector();
      parts.push(collector.passages);
      Object.assign(cursor, { offset, time: event.at });
    }
    collector.add(event);
  }

  const sink = { add, includesToolOutput: true, filter: ({ kind }: TranscriptEvent) => !IGNORED_EVENTS.has(kind) };
  const result = await readEvents(path, sink, { start: from?.offset });
  const opening = from ? undefined : parts[0]?.[0];
  if (opening && opening.kind !== 'question') opening.role = 'topic';
  const isContinuation =
    !result.hasDetachedTurn && firstEvent?.offset === from?.offset && firstEvent?.time === from?.time;
  return { parts, cursor, hasPrivateText: result.hasPrivateText, isContinuation };
}

/** A complaint retracts the replies before it, so it stays in their part. */
function canStartPart(event: TranscriptEvent): boolean {
  return event.kind === 'wake' || (event.kind === 'prompt' && !event.isMidTurn && !isComplaint(event.text));
}

function countChars(passages: Passage[]): number {
  return passages.reduce((sum, { text }) => sum + text.length, 0);
}

/**
 * Returns the files that a subagent edited, and its report. The report is left out if it could repeat private text,
 * which only the session's own transcript identifies. That transcript usually has the report too.
 */
async function readSubagentPassages(path: string, hasPrivateText: boolean): Promise<Passage[]> {
  const collector = new PassageCollector();
  let report: TranscriptEvent | undefined;
  await readSubagentEvents(path, {
    filter: ({ kind }) => kind === 'edit' || kind === 'reply',
    add(event) {
      if (event.kind === 'edit') collector.add(event);
      else if (event.kind === 'reply') report = { kind: 'report', text: event.text };
    },
  });
  if (report && !hasPrivateText) collector.add(report);
  return collector.passages;
}
