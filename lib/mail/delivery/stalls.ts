// Whenever the receiver stops working on an open message, the reason is recorded for its sender.
import { getClientSession } from '../../claude-code/client-session.ts';
import type { HookInput } from '../../claude-code/hook-input.ts';
import { readRecentEvents } from '../../claude-code/recent-events.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import type { TranscriptEvent } from '../../claude-code/transcript/events.ts';
import { discardError } from '../../fs/debug-log.ts';
import { detectReplyFailure } from '../../fuel-cut/reply-failures.ts';
import { MAIL_MESSAGES } from '../../messages/mail.ts';
import { redactSecrets } from '../../secrets/secrets.ts';
import { isGuardEnabled } from '../../tool-guard/guard-state.ts';
import { MINUTE } from '../../utils/dates.ts';
import { truncateEnd, truncateStart } from '../../utils/text.ts';
import type { MailContext } from '../context.ts';
import { type ActiveMail, loadActiveThreads } from '../ledger/active-threads.ts';
import { appendEventIfValid, readThread, type ThreadEventInput } from '../ledger/ledger.ts';
import {
  isAssigned,
  isAwaitingCancelReport,
  isTurnEndEvent,
  listOpenQuestions,
  type Thread,
} from '../ledger/lifecycle.ts';
import type { StallReason } from '../ledger/records.ts';
import { requeueMessage } from '../ledger/requeue.ts';
import { loadHookMailContext } from '../load-context.ts';

const MAX_REPLY_CHARS = 3000;
const MAX_CALL_CHARS = 600;
const STOP_REASON =
  'The person stopped this work on the Baton board, so this call did not run. Do not go on until they say so.';

/** What happens after this time belongs to the next turn. */
const hookStartTime = Date.now() - process.uptime() * 1000;

export interface TurnEnd {
  stall: StallReason;
  finalReply?: string;
  at?: number;
}

function getAssignedThreads({ client }: MailContext, mail: ActiveMail): Thread[] {
  return mail.threads
    .filter(({ side, thread }) => side === 'receiver' && thread.assignee?.session === client.session)
    .map(({ thread }) => thread);
}

/** Returns the messages that the session's current turn is about, without those that it left open earlier. */
function getCurrentThreads(context: MailContext, mail: ActiveMail): Thread[] {
  const isCurrent = ({ history, message }: Thread): boolean => {
    const lastEvent = history.findLast((event) => event.kind !== 'stalled' || isTurnEndEvent(event));
    return !lastEvent || !isTurnEndEvent(lastEvent) || context.guardState?.about.includes(message.id) === true;
  };
  return getAssignedThreads(context, mail).filter(
    (thread) => isAwaitingCancelReport(thread) || (isAssigned(thread) && isCurrent(thread)),
  );
}

function readOwnEvents({ client, clientRecord }: MailContext): Promise<TranscriptEvent[]> {
  return readRecentEvents(clientRecord ?? client).catch(discardError('read recent events', []));
}

/** No hook reports an interruption. It shows as the last event of the transcript. */
async function findInterruption(context: MailContext): Promise<TurnEnd | undefined> {
  const events = (await readOwnEvents(context)).filter(({ kind }) =>
    ['prompt', 'wake', 'context', 'reply', 'call', 'interruption'].includes(kind),
  );
  const lastEvent = events.at(-1);
  if (lastEvent?.kind !== 'interruption') return undefined;
  const turn = events.slice(events.findLastIndex(({ kind }) => kind === 'prompt' || kind === 'wake') + 1);
  return { stall: 'interrupted', at: lastEvent.at, finalReply: turn.findLast((event) => event.kind === 'reply')?.text };
}

/** Without `reportedEnd`, looks for an interruption. */
export async function reportTurnEnd(context: MailContext, mail: ActiveMail, reportedEnd?: TurnEnd): Promise<void> {
  const threads = getCurrentThreads(context, mail).filter((thread) => !isWaitingForAnswer(thread));
  const turnEnd = threads.length > 0 && (reportedEnd ?? (await findInterruption(context)));
  if (!turnEnd) return;
  const { stall, finalReply, at = hookStartTime } = turnEnd;
  // With the guard off, the turn was the user's own and its reply is not about the mail.
  const text = context.guardState && finalReply ? await prepareFinalReply(context, finalReply) : undefined;
  for (const thread of threads) {
    const lastEvent = thread.history.at(-1);
    const isReported = lastEvent?.stall === stall && (lastEvent.text === text || lastEvent.at > at);
    if (isReported || hasLaterDelivery(mail, thread, at)) continue;
    await recordStall(context, thread, { stall, text });
  }
}

/** A turn that ends after `ask` is no stall. After Claude's own answer the work goes on, though the question is open. */
function isWaitingForAnswer(thread: Thread): boolean {
  const lastExchange = thread.history.findLast(({ kind }) => kind === 'asked' || kind === 'answered');
  return lastExchange?.kind === 'asked' && listOpenQuestions(thread).length > 0;
}

/** For a cancelled message, also records how far the work got. */
async function recordStall(context: MailContext, thread: Thread, fields: Partial<ThreadEventInput>): Promise<void> {
  const changes =
    thread.state === 'cancelled' &&
    (await (await import('../changes/record-changes.ts')).recordChanges(context, thread));
  await appendEventIfValid(context, thread, { side: 'receiver', kind: 'stalled', ...fields, ...changes });
}

/** Whether the message or a notification of it reached this session after `turnEndTime`, or has yet to. */
function hasLaterDelivery({ threads, attempts }: ActiveMail, thread: Thread, turnEndTime: number): boolean {
  if (threads.some((active) => active.thread === thread && active.pendingNotifications.length > 0)) return true;
  return [...attempts]
    .flatMap(([subject, list]) => (subject.startsWith(thread.message.id) ? list : []))
    .some(({ at, session }) => at > turnEndTime && session === thread.assignee?.session);
}

/**
 * Returns a pointer in place of a reply that shows a model failure, which quoting would spread, and of one that may
 * repeat the user's `<private>` text, which the hook input does not mark.
 */
async function prepareFinalReply(context: MailContext, reply: string): Promise<string> {
  const events = await readOwnEvents(context);
  const hasPrivateText = events.some((event) => event.kind === 'prompt' && event.text.includes('[private]'));
  if (hasPrivateText || detectReplyFailure(reply)) return `(on file, in session ${context.client.session})`;
  return truncateStart(redactSecrets(reply.trim()), MAX_REPLY_CHARS);
}

/** For a message that several wake-ups have failed to get into the conversation. */
export async function reportUnreachable(context: MailContext, thread: Thread): Promise<void> {
  if (thread.history.at(-1)?.stall !== 'unreachable') await recordStall(context, thread, { stall: 'unreachable' });
}

async function loadGuardedContext(input: HookInput): Promise<MailContext | undefined> {
  const context = (await isGuardEnabled(getClientSession(input))) ? await loadHookMailContext(input) : undefined;
  return context?.location.isExcluded ? undefined : context;
}

/** After `/clear` or `/resume` the process keeps running, and takes its messages over by itself. */
export async function reportSessionEnd(input: HookInput): Promise<undefined> {
  const context = await loadGuardedContext(input);
  if (!context || input.reason === 'clear' || input.reason === 'resume') return;
  for (const thread of getAssignedThreads(context, await loadActiveThreads(context)).filter(isAssigned)) {
    await requeueMessage(context, thread, { record: context.clientRecord, notifySender: true });
  }
}

/** Claude Code sends this notification only for a prompt that has been unanswered for some seconds. */
export async function reportPermissionPrompt(input: HookInput): Promise<undefined> {
  const context = await loadGuardedContext(input);
  if (!context) return;
  const [mail, events] = await Promise.all([loadActiveThreads(context), readOwnEvents(context)]);
  const finishedCallIds = new Set(events.flatMap((event) => (event.kind === 'result' ? event.id : [])));
  const call = events.filter((event) => event.kind === 'call').findLast(({ id }) => !finishedCallIds.has(id));
  const text = call && truncateEnd(redactSecrets(call.label), MAX_CALL_CHARS);
  const threads = getCurrentThreads(context, mail);
  const acceptedThreads = threads.filter(({ assignee }) => assignee?.kind !== 'delivered');
  for (const thread of acceptedThreads.length > 0 ? acceptedThreads : threads) {
    const lastEvent = thread.history.at(-1);
    const isReported = lastEvent?.stall === 'prompt' && lastEvent.text === text && Date.now() - lastEvent.at < MINUTE;
    if (isReported) continue;
    await appendEventIfValid(context, thread, { side: 'receiver', kind: 'stalled', stall: 'prompt', text });
  }
}

/**
 * Denies the call and ends the turn, unless the session no longer works on message `id`.
 * No Stop hook follows, so the stall is recorded here.
 */
export async function stopTurn(input: HookInput, id: string): Promise<HookReply | undefined> {
  const context = await loadHookMailContext(input);
  const thread = context && (await readThread(context.ledgerDirectory, id));
  if (!context || !thread) return undefined;
  const isOpen = isAssigned(thread) || isAwaitingCancelReport(thread);
  if (!isOpen || thread.assignee?.session !== context.client.session) return undefined;
  // The user knows of their own stop. The sender needs a notification only of what a cancelled message left behind.
  if (thread.history.at(-1)?.stall !== 'interrupted') {
    const skipNotification = thread.state !== 'cancelled';
    await recordStall(context, thread, { stall: 'interrupted', skipNotification }).catch(discardError('record stop'));
  }
  return { deny: STOP_REASON, stop: MAIL_MESSAGES.stopped };
}
