// Decides when to wake a session, and when to wake it again because what it was offered never arrived.
import { HOOK_DEADLINE_MS } from '../../claude-code/deadline.ts';
import { isInTurn, readLiveSession } from '../../claude-code/live-sessions.ts';
import { WAKE_TEXT } from '../../claude-code/prompts.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import { logDebug } from '../../fs/debug-log.ts';
import { hasPendingIo } from '../../fs/disk.ts';
import { sleep, waitUntil, withTimeout } from '../../utils/async.ts';
import { UserError } from '../../utils/errors.ts';
import type { MailContext } from '../context.ts';
import { type ActiveMail, loadActiveThreads } from '../ledger/active-threads.ts';
import { tryRecordAttempt } from '../ledger/attempts.ts';
import { findLastEvent } from '../ledger/lifecycle.ts';
import { MAX_HOPS } from '../ledger/protocol.ts';
import {
  type DueItem,
  dismissNotification,
  findConcurrentAttempt,
  getHopCount,
  isShownByBoard,
  listDueItems,
  MAX_ITEMS_PER_PROMPT,
} from './due.ts';
import { recordLaunchOptions } from './inbound-policy.ts';
import { reportTurnEnd, reportUnreachable, type TurnEnd } from './stalls.ts';

/** How long this session's own attempt may take to appear in its transcript. */
const RECEIPT_TIMEOUT_MS = 2500;
const LEDGER_TIMEOUT_MS = 3 * HOOK_DEADLINE_MS;
export const LAUNCH_OPTIONS_WAKE_TIMEOUT_MS = 10_000;
/** A busy session waits this long, so that an idle one at the same address takes the message. */
const BUSY_DELAY_MS = 150;
/** After this many wake-ups, an item waits for a user prompt. */
const MAX_WAKES = 4;

/** A background hook may wait long for a file, but not for a directory that blocks. */
export function withLedgerTimeout<T>(work: Promise<T>): Promise<T> {
  return withTimeout(LEDGER_TIMEOUT_MS, work, () => {
    throw new UserError('TIMEOUT', `Reading the mail ledger timed out after ${LEDGER_TIMEOUT_MS} ms`);
  });
}

function isLastAttemptOwn({ client }: MailContext, { attempts }: DueItem): boolean {
  return attempts.length > 0 && attempts.at(-1)?.session === client.session;
}

function getLastAttemptKey({ subject, attempts }: DueItem): string {
  return `${subject}.${attempts.length}`;
}

/**
 * Waits until this session's attempts have arrived, then reports the end of its turn to the senders.
 * Returns the mail, and the keys of the attempts that it waited for.
 */
export async function waitForReceipts(
  context: MailContext,
  turnEnd?: TurnEnd,
): Promise<{ mail: ActiveMail; timedOutAttempts: string[] }> {
  let mail = await withLedgerTimeout(loadActiveThreads(context));
  const listOwnAttempts = (): string[] =>
    listDueItems(context, mail)
      .filter((item) => isLastAttemptOwn(context, item))
      .map(getLastAttemptKey);
  const initialAttempts = listOwnAttempts();
  const isWaiting = (): boolean => listOwnAttempts().some((key) => initialAttempts.includes(key));
  if (isWaiting()) {
    await waitUntil(RECEIPT_TIMEOUT_MS, async () => {
      mail = await withLedgerTimeout(loadActiveThreads(context));
      return isWaiting() ? undefined : true;
    });
  }
  if (isWaiting() && turnEnd) mail = await withLedgerTimeout(loadActiveThreads(context, { hasTurnEnded: true }));
  await reportTurnEnd(context, mail, turnEnd);
  return { mail, timedOutAttempts: initialAttempts };
}

export async function wakeIfDue(context: MailContext, turnEnd?: TurnEnd): Promise<HookReply | undefined> {
  const { mail, timedOutAttempts } = await waitForReceipts(context, turnEnd);
  const dueItems: DueItem[] = [];
  for (const item of listDueItems(context, mail)) {
    if (isShownByBoard(context, item)) await dismissNotification(context, item);
    else if (!findConcurrentAttempt(context, mail, item) && !isWokenByClient(item)) dueItems.push(item);
  }
  if (dueItems.length === 0) return undefined;

  // A busy session takes its wake-up after the running tool, and is checked again when its turn ends.
  const isBusy = isInTurn(await readLiveSession(context.client.pid));
  const isInFlight = (item: DueItem): boolean =>
    isLastAttemptOwn(context, item) && (isBusy || !timedOutAttempts.includes(getLastAttemptKey(item)));
  const waitingItems = dueItems.filter((item) => !isInFlight(item));
  for (const item of waitingItems) {
    const isUnreachable = !item.notification && !hasWakesRemaining(context, item) && getHopCount(item) <= MAX_HOPS;
    if (isUnreachable) await reportUnreachable(context, item.thread);
  }

  const batch = waitingItems.filter((item) => hasWakesRemaining(context, item)).slice(0, MAX_ITEMS_PER_PROMPT);
  if (batch.length === 0) return undefined;
  await recordLaunchOptions(context, LAUNCH_OPTIONS_WAKE_TIMEOUT_MS);
  // With a blocked read the hook cannot exit with status 2, and would waste an attempt.
  if (hasPendingIo()) return undefined;
  if (isBusy) await sleep(BUSY_DELAY_MS);
  const recorded = await Promise.all(batch.map((item) => tryRecordAttempt(context, item)));
  const isWakePending = dueItems.some((item) => isInFlight(item) && !item.attempts.at(-1)?.offer);
  const shouldWake = recorded.includes(true) && !isWakePending;
  logDebug('mail', 'wake decided', { shouldWake, isWakePending, itemCount: batch.length });
  return shouldWake ? { wake: WAKE_TEXT } : undefined;
}

/** An item over the hop limit gets one wake-up, which only tells the user so. */
function hasWakesRemaining({ client }: MailContext, item: DueItem): boolean {
  const wakeCount = item.attempts.filter(({ offer, session }) => !offer && session === client.session).length;
  return wakeCount < (getHopCount(item) > MAX_HOPS ? 1 : MAX_WAKES);
}

/** Claude Code itself wakes the receiver of a native message, but only once. */
function isWokenByClient({ thread, notification, attempts }: DueItem): boolean {
  const isNative = !notification && findLastEvent(thread, 'dispatched')?.nativeId !== undefined;
  return isNative && attempts.length === 0 && !findLastEvent(thread, 'released', 'returned');
}
