// Which messages and notifications are due for this session. Waking and delivery share this decision.
import { isRunningStatus } from '../../context/session-status.ts';
import { isLocalAddress, type MailContext } from '../context.ts';
import type { ActiveMail, ActiveThread } from '../ledger/active-threads.ts';
import { type DeliveryAttempt, getAttemptSubject } from '../ledger/attempts.ts';
import { findSideAuthor, shouldNotify, type Thread } from '../ledger/lifecycle.ts';
import { removeMailboxMarker } from '../ledger/mailbox.ts';
import type { ThreadEvent } from '../ledger/records.ts';

/** More items would leave each too small a share of the context budget. The rest is delivered when the turn ends. */
export const MAX_ITEMS_PER_PROMPT = 6;
/** How long another session's attempt blocks this session's. */
const ATTEMPT_LEASE_MS = 30_000;

/** A message, or a notification of one of its events, that has not reached a conversation yet. */
export interface DueItem {
  thread: Thread;
  eventName?: string;
  notification?: ThreadEvent;
  subject: string;
  attempts: DeliveryAttempt[];
}

export function createDueItem(mail: ActiveMail, thread: Thread, eventName?: string): DueItem {
  const subject = getAttemptSubject(thread, eventName);
  const notification = eventName ? thread.events.get(eventName) : undefined;
  return { thread, eventName, notification, subject, attempts: mail.attempts.get(subject) ?? [] };
}

/** Returns notifications first, then messages, each oldest first. */
export function listDueItems(context: MailContext, mail: ActiveMail): DueItem[] {
  const threads = mail.threads.filter(({ thread }) => thread.isComplete && !thread.message.isPlain);
  const notifications = threads
    .filter((active) => isNotifiedSession(context, mail, active))
    .flatMap(({ thread, side, pendingNotifications }) =>
      pendingNotifications
        .filter((eventName) => shouldNotify(side, thread, eventName))
        .map((eventName) => createDueItem(mail, thread, eventName)),
    );
  const messages = threads
    .filter(({ thread, side }) => side === 'receiver' && thread.state === 'queued')
    .map(({ thread }) => createDueItem(mail, thread));
  return [...notifications, ...messages];
}

/** A notification goes to the session that sent or was assigned the message, and to another only after that has ended. */
function isNotifiedSession({ client }: MailContext, mail: ActiveMail, { thread, side }: ActiveThread): boolean {
  const author = findSideAuthor(thread, side);
  return (
    author?.pid === undefined || author.session === client.session || !isRunningStatus(mail.getAuthorStatus(author))
  );
}

/** Returns the last attempt if another running session has just made it and may still succeed. */
export function findConcurrentAttempt(
  { client }: MailContext,
  mail: ActiveMail,
  item: DueItem,
): DeliveryAttempt | undefined {
  const attempt = item.attempts.at(-1);
  if (!attempt || attempt.session === client.session) return undefined;
  const isRecent = Math.abs(Date.now() - attempt.at) < ATTEMPT_LEASE_MS;
  return isRecent && isRunningStatus(mail.getAuthorStatus(attempt)) ? attempt : undefined;
}

export function getHopCount({ thread, notification }: DueItem): number {
  return (notification ?? thread.message).hops;
}

/** In a terminal, the board shows every local permission prompt above the input. Other hosts do not run the board. */
export function isShownByBoard(context: MailContext, { thread, notification }: DueItem): boolean {
  const hasBoard = process.env.CLAUDE_CODE_ENTRYPOINT === 'cli';
  return hasBoard && notification?.stall === 'prompt' && isLocalAddress(context, thread.message.to);
}

/** Removes a notification for the sender without delivering it to Claude. */
export async function dismissNotification(context: MailContext, { thread, eventName }: DueItem): Promise<void> {
  const { id, from } = thread.message;
  if (eventName) await removeMailboxMarker(context.ledgerDirectory, from.key, id, eventName);
}
