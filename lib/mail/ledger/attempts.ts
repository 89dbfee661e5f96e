// This machine's attempts to get a message or a notification into a conversation:
//   mail/attempts/<id>.<subject>.<number>
// Concurrent sessions compute the same number, so only one of them records the attempt.
//
// Hook output can be lost: another hook can block the prompt, and Claude Code can time out on Baton's. An attempt
// therefore succeeds only when its text is found in the transcript of the session that it was offered to.
import * as z from 'zod/mini';
import type { TranscriptEvent } from '../../claude-code/transcript/events.ts';
import { discardError } from '../../fs/debug-log.ts';
import { defineJsonFile } from '../../fs/json-file.ts';
import { getBatonPath, joinPath } from '../../fs/paths.ts';
import { readDirectory } from '../../fs/read.ts';
import { removeFile } from '../../fs/write.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { optionalNumber, optionalString } from '../../utils/schemas.ts';
import type { MailContext } from '../context.ts';
import { createSignature } from './ledger.ts';
import type { Thread } from './lifecycle.ts';
import { getIdFromFileName } from './mailbox.ts';

const ATTEMPTS_DIRECTORY = getBatonPath('mail', 'attempts');
const CLOCK_TOLERANCE_MS = 1000;

export interface DeliveryAttempt {
  at: number;
  session?: string;
  pid?: number;
  /** Absent if the session was only woken. Otherwise the text was printed, and `line` identifies it in `transcript`. */
  offer?: { line: string; transcript?: string };
}

/** Keyed by `<id>.<subject>`. Each list is oldest first. */
export type AttemptsBySubject = Map<string, DeliveryAttempt[]>;

const attemptFile = defineJsonFile<DeliveryAttempt, [name: string]>({
  path: (name) => joinPath(ATTEMPTS_DIRECTORY, name),
  version: 1,
  schema: () =>
    z.object({
      at: z.number(),
      session: optionalString,
      pid: optionalNumber,
      offer: z.optional(z.object({ line: z.string(), transcript: optionalString })),
    }),
  durability: 'cache',
});

/** A notification is identified by `eventName`. The message itself gets a new subject each time it is requeued. */
export function getAttemptSubject({ message, history }: Thread, eventName?: string): string {
  const requeueCount = history.filter(({ kind }) => kind === 'released' || kind === 'returned').length;
  return `${message.id}.${eventName ?? `message.${requeueCount}`}`;
}

async function listAttemptFiles(ids: Set<string>): Promise<string[]> {
  if (ids.size === 0) return [];
  return (await readDirectory(ATTEMPTS_DIRECTORY)).filter((name) => ids.has(getIdFromFileName(name)));
}

export async function readAttempts(ids: Set<string>): Promise<AttemptsBySubject> {
  const attemptsBySubject: AttemptsBySubject = new Map();
  await mapConcurrent(await listAttemptFiles(ids), async (name) => {
    const [, subject, number] = /^(.+)\.(\d{1,4})$/.exec(name) ?? [];
    if (!subject) return;
    const attempt = (await attemptFile.read(name)) ?? { at: 0 };
    const attempts = attemptsBySubject.get(subject) ?? [];
    attempts[Number(number)] = attempt;
    attemptsBySubject.set(subject, attempts);
  });
  return attemptsBySubject;
}

/** Returns `false` if another session has recorded an attempt since `attempts` were read. */
export function tryRecordAttempt(
  context: MailContext,
  { subject, attempts }: { subject: string; attempts: DeliveryAttempt[] },
  offer?: DeliveryAttempt['offer'],
): Promise<boolean> {
  const { at, session, pid } = createSignature(context);
  return attemptFile.create({ at, session, pid, offer }, `${subject}.${attempts.length}`);
}

export async function deleteAttempts(subjects: string[]): Promise<void> {
  for (const name of await listAttemptFiles(new Set(subjects.map(getIdFromFileName)))) {
    const isMatch = subjects.some((subject) => name.startsWith(`${subject}.`));
    if (isMatch) await removeFile(joinPath(ATTEMPTS_DIRECTORY, name));
  }
}

export type ReceiptFinder = (attempts?: DeliveryAttempt[]) => Promise<DeliveryAttempt | undefined>;

/**
 * Returns a function that finds the attempt whose text arrived. It caches transcripts across calls.
 * `turnEndedSession` is the session whose turn has just ended, which is the only receipt if it keeps no transcript.
 */
export function createReceiptFinder(turnEndedSession?: string): ReceiptFinder {
  const transcriptCache = new Map<string, Promise<TranscriptEvent[]>>();

  const hasArrived = async ({ at, session, offer }: DeliveryAttempt): Promise<boolean> => {
    if (!offer) return false;
    const since = at - CLOCK_TOLERANCE_MS;
    const { createCoverageCheck, readRecentEvents } = await import('../../claude-code/recent-events.ts');
    const cacheKey = `${session} ${Math.floor(since / CLOCK_TOLERANCE_MS)}`;
    const reading =
      transcriptCache.get(cacheKey) ??
      readRecentEvents({ session, transcript: offer.transcript }, createCoverageCheck(since));
    transcriptCache.set(cacheKey, reading);
    const events = await reading.catch(discardError('read transcript for mail receipt'));
    if (!events) return false;
    if (events.length === 0) return session === turnEndedSession;
    return events.some(
      (event) => event.kind === 'context' && (event.at ?? at) >= since && event.text.split('\n').includes(offer.line),
    );
  };

  return async (attempts = []) => {
    for (const attempt of attempts.toReversed()) {
      if (attempt && (await hasArrived(attempt))) return attempt;
    }
    return undefined;
  };
}
