// Loads the threads in a mailbox and applies the transitions that are due, since there is no daemon to apply them.
import { findClientRecord, hasCrashed } from '../../context/client-records.ts';
import {
  getSessionStatus,
  isRunningStatus,
  readClientSnapshot,
  type SessionStatus,
} from '../../context/session-status.ts';
import { discardError } from '../../fs/debug-log.ts';
import { readFile } from '../../fs/read.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { compact } from '../../utils/collections.ts';
import { DAY, MINUTE } from '../../utils/dates.ts';
import { ignoreErrorCodes } from '../../utils/errors.ts';
import { getSideAddress, isLocalAddress, isOnSide, listWatchedMailboxes, type MailContext } from '../context.ts';
import {
  type AttemptsBySubject,
  createReceiptFinder,
  deleteAttempts,
  getAttemptSubject,
  type ReceiptFinder,
  readAttempts,
} from './attempts.ts';
import { appendEventIfValid, getIdTimestamp, getThreadPath, readThread } from './ledger.ts';
import {
  findLastEvent,
  findSideAuthor,
  getNotifiedSide,
  isActive,
  isAssigned,
  isAwaitingCancelReport,
  shouldNotify,
  type Thread,
} from './lifecycle.ts';
import {
  closeMailboxEntry,
  type MailboxEntry,
  removeMailboxMarker,
  SIDE_MARKERS,
  writeMailboxMarker,
} from './mailbox.ts';
import { type MailSide, SIDES, type ThreadEvent } from './records.ts';

/** A marker without a record is removed after this time. Until then a sync tool may still deliver the record. */
const ORPHAN_MARKER_TTL_MS = 30 * DAY;
const PLAIN_MESSAGE_TTL_MS = 10 * MINUTE;
/** A recursive `mkdir` reports a read-only file system as ENOENT. */
const READ_ONLY_ERROR_CODES = ['EROFS', 'EACCES', 'EPERM', 'ENOENT'];

type RecordAuthor = Pick<ThreadEvent, 'session' | 'pid' | 'at'>;

export interface ActiveThread {
  thread: Thread;
  side: MailSide;
  entry: MailboxEntry;
  /** The names of the events that this side has not been notified of. */
  pendingNotifications: string[];
}

export interface ActiveMail {
  threads: ActiveThread[];
  attempts: AttemptsBySubject;
  /** Returns the status of the session that sent, was assigned or was offered one of `threads`. */
  getAuthorStatus(author: RecordAuthor): SessionStatus;
}

interface LoadThreadsOptions {
  /** The entries of the watched mailboxes, if the caller has just listed them. */
  entries?: MailboxEntry[];
  filter?: (entry: MailboxEntry) => boolean;
  /** Applies no transition and removes no marker. */
  readOnly?: boolean;
  /** The caller's own turn has just ended. */
  hasTurnEnded?: boolean;
}

export async function loadActiveThreads(context: MailContext, options: LoadThreadsOptions = {}): Promise<ActiveMail> {
  const { filter = () => true, readOnly, hasTurnEnded } = options;
  const entries = (options.entries ?? (await listWatchedMailboxes(context))).filter(filter);
  const [attempts, threadsByEntry] = await Promise.all([
    readAttempts(new Set(entries.map(({ id }) => id))),
    mapConcurrent(entries, (entry) => readEntry(context, entry, readOnly)),
  ]);
  const threads = compact(...threadsByEntry);
  const authors = threads.flatMap(({ thread, side }) => compact(findSideAuthor(thread, side), thread.assignee));
  const getAuthorStatus = await createStatusLookup(context, [...authors, ...[...attempts.values()].flat()]);
  const mail = { threads, attempts, getAuthorStatus };
  if (readOnly) return mail;

  const findReceipt = createReceiptFinder(hasTurnEnded ? context.client.session : undefined);
  // A sandboxed command can still read. The next hook applies the transitions.
  const updatedThreads = await mapConcurrent(threads, async (active) =>
    active.thread.isComplete
      ? ((await updateThread(context, mail, active, findReceipt).catch(ignoreErrorCodes(...READ_ONLY_ERROR_CODES))) ??
        active)
      : active,
  );
  return { ...mail, threads: updatedThreads };
}

async function readEntry(context: MailContext, entry: MailboxEntry, readOnly = false): Promise<ActiveThread | false> {
  const thread = await readThread(context.ledgerDirectory, entry.id);
  const side = thread && SIDES.find((side) => getSideAddress(thread.message, side).key === entry.mailboxKey);
  if (!thread || !side) {
    if (!readOnly) await removeExpiredMarkers(context, entry).catch(discardError('remove orphan markers'));
    return false;
  }
  const pendingNotifications = entry.eventNames.filter((eventName) => thread.events.has(eventName));
  return isOnSide(context, thread, side) && { thread, side, entry, pendingNotifications };
}

/** Reads the session lists only if one of `authors` is another session. */
async function createStatusLookup(
  { client, clientRecord, location }: MailContext,
  authors: RecordAuthor[],
): Promise<ActiveMail['getAuthorStatus']> {
  if (authors.every(({ session }) => !session || session === client.session)) return () => 'idle';
  const { records: storedRecords, processes } = await readClientSnapshot(location.project);
  // The caller's own record may not have been written yet.
  const records = compact(clientRecord, ...storedRecords.filter(({ pid }) => pid !== clientRecord?.pid));
  return ({ session, pid, at }) =>
    session && session !== client.session ? getSessionStatus({ records, processes }, { session, pid, at }) : 'idle';
}

/** Records receipts, an assignee's exit and an expiry, and then brings the mailbox markers up to date. */
async function updateThread(
  context: MailContext,
  mail: ActiveMail,
  active: ActiveThread,
  findReceipt: ReceiptFinder,
): Promise<ActiveThread> {
  const { ledgerDirectory } = context;
  const { side, entry } = active;
  let { thread } = active;
  const pendingNotifications: string[] = [];
  for (const eventName of active.pendingNotifications) {
    const attempts = mail.attempts.get(getAttemptSubject(thread, eventName));
    if (shouldNotify(side, thread, eventName) && !(await findReceipt(attempts))) pendingNotifications.push(eventName);
    else await removeMailboxMarker(ledgerDirectory, entry.mailboxKey, entry.id, eventName);
  }
  const receipt = thread.state === 'queued' && (await findReceipt(mail.attempts.get(getAttemptSubject(thread))));
  if (receipt) {
    const { at, session, pid } = receipt;
    thread = await appendEventIfValid(context, thread, { side: 'receiver', kind: 'delivered', at, session, pid });
  }
  // A session of the receiver takes the message over itself, so the sender needs no notification then.
  thread = await requeueIfAbandoned(context, mail, thread, { notifySender: side === 'sender' });
  if (thread.state === 'expired' && !findLastEvent(thread, 'expired')) {
    thread = await appendEventIfValid(context, thread, { side, kind: 'expired' });
  }
  for (const eventName of thread.events.keys()) {
    if (!active.thread.events.has(eventName) && shouldNotify(side, thread, eventName))
      pendingNotifications.push(eventName);
  }

  if (!shouldStayInMailbox(mail, thread, side)) {
    if (pendingNotifications.length === 0) await closeThread(context, { ...active, thread });
  } else if (!entry.sideMarker) {
    // A rejected report reopens a closed message.
    await writeMailboxMarker(ledgerDirectory, entry.mailboxKey, entry.id, SIDE_MARKERS[side]);
  }
  return { ...active, thread, pendingNotifications };
}

/** Queues a message again if it is assigned to a session on this machine that no longer runs. */
export async function requeueIfAbandoned(
  context: MailContext,
  mail: ActiveMail,
  thread: Thread,
  { notifySender }: { notifySender: boolean },
): Promise<Thread> {
  const { message, assignee } = thread;
  if (!assignee || !isAssigned(thread) || !isLocalAddress(context, message.to)) return thread;
  const status = mail.getAuthorStatus(assignee);
  if (isRunningStatus(status)) return thread;
  // The sender has read only its own project's records, which cannot show that the assignee ended normally.
  const record = await findClientRecord({ session: assignee.session, isAttended: true });
  const isCrash = record ? hasCrashed(record) : status === 'crashed';
  return (await import('./requeue.ts')).requeueMessage(context, thread, { record, notifySender, isCrash });
}

function shouldStayInMailbox({ getAuthorStatus }: ActiveMail, thread: Thread, side: MailSide): boolean {
  const { state, message, assignee } = thread;
  if (message.isPlain) return state === 'queued' && Date.now() - message.at < PLAIN_MESSAGE_TTL_MS;
  if (isActive(thread)) return true;
  if (side === 'sender') return state === 'done' && Date.now() < message.expiresAt;
  return isAwaitingCancelReport(thread) && assignee !== undefined && isRunningStatus(getAuthorStatus(assignee));
}

async function closeThread(context: MailContext, { thread, side, entry }: ActiveThread): Promise<void> {
  const subjects = [...thread.events]
    .filter(([, event]) => getNotifiedSide(event) === side)
    .map(([eventName]) => getAttemptSubject(thread, eventName));
  await deleteAttempts(side === 'receiver' ? [...subjects, `${entry.id}.message`] : subjects);
  await closeMailboxEntry(context.ledgerDirectory, entry.mailboxKey, entry.id, side);
  await removeExpiredMarkers(context, entry);
}

async function removeExpiredMarkers({ ledgerDirectory }: MailContext, entry: MailboxEntry): Promise<void> {
  const { mailboxKey, id, sideMarker, eventNames } = entry;
  if (getIdTimestamp(id) > Date.now() - ORPHAN_MARKER_TTL_MS) return;
  // This throws for a record that exists but cannot be read now, whose markers must stay.
  await readFile(getThreadPath(ledgerDirectory, id, 'message.md'));
  for (const suffix of compact(sideMarker, ...eventNames)) {
    await removeMailboxMarker(ledgerDirectory, mailboxKey, id, suffix);
  }
}
