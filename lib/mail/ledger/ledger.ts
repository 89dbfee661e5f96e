// The ledger: ledger/<id>/message.md, and one file per event beside it. Each side numbers its own events.
import { discardError, logDebug } from '../../fs/debug-log.ts';
import { joinPath } from '../../fs/paths.ts';
import { MB, readDirectory, readText } from '../../fs/read.ts';
import { createFileExclusive } from '../../fs/write.ts';
import { UserError } from '../../utils/errors.ts';
import { getSideAddress, type MailContext } from '../context.ts';
import { buildThread, getNotifiedSide, hasTakenEffect, type Thread, validateTransition } from './lifecycle.ts';
import { writeMailboxMarker } from './mailbox.ts';
import { flattenLines, formatHeadline } from './protocol.ts';
import {
  eventSchema,
  formatRecord,
  type MailMessage,
  type MailSide,
  messageSchema,
  parseRecord,
  type ThreadEvent,
} from './records.ts';

const EVENT_FILE_PATTERN = /^((receiver|sender)-(\d+))\.md$/;

type EventSignature = Pick<ThreadEvent, 'at' | 'session' | 'pid' | 'hops'>;

export interface ThreadEventInput
  extends Omit<ThreadEvent, 'id' | 'order' | keyof EventSignature>,
    Partial<EventSignature> {
  /** The other side already knows of the event. Not stored. */
  skipNotification?: boolean;
}

/** Returns twelve characters that sort by time. */
export function createMessageId(now: number): string {
  const random = Math.floor(Math.random() * 36 ** 4);
  return getIdPrefix(now) + random.toString(36).padStart(4, '0');
}

/** Clamps `time`, so that the result always has eight characters and compares with ids as a string. */
export function getIdPrefix(time: number): string {
  return Math.min(Math.max(0, Math.floor(time)), 36 ** 8 - 1)
    .toString(36)
    .padStart(8, '0');
}

export function getIdTimestamp(id: string): number {
  return Number.parseInt(id.slice(0, 8), 36);
}

export function getThreadPath(ledgerDirectory: string, id: string, fileName = ''): string {
  return joinPath(ledgerDirectory, 'ledger', id, fileName);
}

export function createSignature({ client, clientRecord, guardState }: MailContext): EventSignature {
  const hops = (guardState?.hops ?? 0) + 1;
  return { at: Date.now(), session: client.session, pid: clientRecord?.pid ?? client.pid, hops };
}

/** Returns the thread as it was stored, with secrets redacted. */
export async function writeMessage(ledgerDirectory: string, message: MailMessage): Promise<Thread> {
  const path = getThreadPath(ledgerDirectory, message.id, 'message.md');
  const isCreated = await createFileExclusive(path, formatRecord(formatHeadline(message), message));
  const thread = isCreated ? await readThread(ledgerDirectory, message.id) : undefined;
  if (!thread) throw new UserError('CONFLICT', `Cannot record the message in ${path}. Send it again.`);
  return thread;
}

/** Returns `undefined` until message.md exists and is complete. */
export async function readThread(ledgerDirectory: string, id: string): Promise<Thread | undefined> {
  if (!/^[\da-z]{12}$/.test(id)) return undefined;
  const readRecordText = async (fileName: string): Promise<string> =>
    (await readText(getThreadPath(ledgerDirectory, id, fileName), MB).catch(discardError('read mail record'))) ?? '';
  const fileNames = await readDirectory(getThreadPath(ledgerDirectory, id)).catch(discardError('list thread', []));
  const message = parseRecord(await readRecordText('message.md'), messageSchema);
  if (message?.id !== id) return undefined;

  const events = new Map<string, ThreadEvent>();
  const highestNumber = { receiver: 0, sender: 0 };
  for (const fileName of fileNames) {
    const [, eventName, side, number] = EVENT_FILE_PATTERN.exec(fileName) ?? [];
    if (!eventName) continue;
    highestNumber[side as MailSide] = Math.max(highestNumber[side as MailSide], Number(number));
    const event = parseRecord(await readRecordText(fileName), eventSchema);
    if (event?.id === id && event.side === side) events.set(eventName, event);
  }
  return buildThread(message, events, Date.now(), events.size === highestNumber.receiver + highestNumber.sender);
}

/**
 * Appends an event and returns the new thread, or returns the reason why the event is invalid. Concurrent sessions of
 * one side compute the same file name, so one creates it and the other validates again against the new state.
 */
async function tryAppendEvent(context: MailContext, thread: Thread, input: ThreadEventInput): Promise<Thread | string> {
  const { ledgerDirectory } = context;
  const { id } = thread.message;
  if (!thread.isComplete) return 'one of its files is corrupt, not synced yet, or from a newer Baton';
  const invalidReason = validateTransition(thread, input);
  if (invalidReason) return invalidReason;

  const knownEvents = [...thread.events.values()];
  const eventName = `${input.side}-${knownEvents.filter(({ side }) => side === input.side).length + 1}`;
  const order = Math.max(0, ...knownEvents.map((event) => event.order)) + 1;
  const { skipNotification, ...fields } = input;
  const event: ThreadEvent = { id, ...createSignature(context), ...fields, order };
  const notifiedSide = skipNotification ? undefined : getNotifiedSide(event);
  // Write the marker first. After a crash an orphan marker is ignored, but an event without one notifies nobody.
  if (notifiedSide) {
    await writeMailboxMarker(ledgerDirectory, getSideAddress(thread.message, notifiedSide).key, id, eventName);
  }
  const firstLine = event.text ? `${event.kind}: ${flattenLines(event.text)}` : event.kind;
  const path = getThreadPath(ledgerDirectory, id, `${eventName}.md`);
  const isCreated = await createFileExclusive(path, formatRecord(firstLine, event));

  const latest = await readThread(ledgerDirectory, id);
  if (!latest) return 'its record can no longer be read';
  if (isCreated) return hasTakenEffect(latest, eventName) ? latest : `it is ${latest.state}`;
  // A decision based on the old state, such as that the assignee is dead, may not hold for the new one.
  const hasChanged = latest.state !== thread.state || latest.assignee?.order !== thread.assignee?.order;
  if (hasChanged && input.kind !== 'accepted') {
    return validateTransition(latest, input) ?? 'it changed just now; try again';
  }
  if (latest.events.size <= thread.events.size) return 'its record is incomplete';
  return tryAppendEvent(context, latest, input);
}

/** Throws if the event is invalid in the thread's current state. */
export async function appendEvent(context: MailContext, thread: Thread, input: ThreadEventInput): Promise<Thread> {
  const result = await tryAppendEvent(context, thread, input);
  if (typeof result !== 'string') return result;
  throw new UserError('INVALID_STATE', `Message ${thread.message.id} can't be ${input.kind}: ${result}.`);
}

/** For events that another session may append concurrently. Returns the current thread in either case. */
export async function appendEventIfValid(
  context: MailContext,
  thread: Thread,
  input: ThreadEventInput,
): Promise<Thread> {
  const { id } = thread.message;
  const result = await tryAppendEvent(context, thread, input);
  if (typeof result !== 'string') return result;
  logDebug('mail', 'event skipped', { id, kind: input.kind, state: thread.state });
  return (await readThread(context.ledgerDirectory, id)) ?? thread;
}
