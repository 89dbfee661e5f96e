// What SessionStart reports: the headlines of incoming mail, and the outcome of sent mail. A wake-up delivers the rest.
import type { SessionStartContext } from '../../context/session-start-context.ts';
import { isRunningStatus } from '../../context/session-status.ts';
import type { LocalizedText } from '../../messages/language.ts';
import { MAIL_MESSAGES, SENT_STATUSES, type SentMailStatus } from '../../messages/mail.ts';
import { createLabelBlocks } from '../../output/budget.ts';
import type { OutputSection } from '../../output/section.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { compact } from '../../utils/collections.ts';
import { pluralize, truncateEnd } from '../../utils/text.ts';
import { formatAddress, isLocalAddress, type MailContext } from '../context.ts';
import { describeIncoming } from '../format/message.ts';
import { type ActiveMail, loadActiveThreads } from '../ledger/active-threads.ts';
import { readThread } from '../ledger/ledger.ts';
import { findLastEvent, getThreadStatus, isAssigned, listOpenQuestions, type Thread } from '../ledger/lifecycle.ts';
import { type MailboxEntry, markSeen, SIDE_MARKERS } from '../ledger/mailbox.ts';
import type { MailSide } from '../ledger/records.ts';
import { canViewMessage, getLaunchOptions } from './inbound-policy.ts';

const MAX_INCOMING_LINES = 5;
const MAX_SENT_LINES = 10;
const MAX_UNSEEN_READ = 100;
const MAX_INTENT_CHARS = 80;
const MAX_RESULT_CHARS = 160;

export async function buildMailSummary(
  context: MailContext,
  start: SessionStartContext,
  entries: MailboxEntry[],
  unseenIds: string[],
): Promise<OutputSection> {
  const { dryRun, source } = start;
  const { isAttended } = context.client;
  const hasIncoming = entries.some(({ sideMarker }) => sideMarker !== SIDE_MARKERS.sender);
  const [mail] = await Promise.all([
    loadActiveThreads(context, { readOnly: dryRun || !isAttended, entries }),
    // A SessionStart runs no other program. Where reading the session's flags needs one, Claude gets only a count.
    hasIncoming && getLaunchOptions(context, 0),
  ]);
  const incoming = await summarizeIncoming(context, mail, dryRun);
  if (!isAttended) return incoming;

  const sent = await summarizeSent(context, mail, unseenIds);
  // A compaction and a background session start without the user.
  const isUserPresent = source !== 'compact' && !process.env.CLAUDE_JOB_DIR;
  return {
    blocks: [...(incoming.blocks ?? []), ...(sent.blocks ?? [])],
    notices: [...(incoming.notices ?? []), ...(sent.notices ?? [])],
    afterPrint: isUserPresent && !dryRun ? () => markSeen(context.ownAddress, unseenIds) : undefined,
  };
}

function getSideThreads(mail: ActiveMail, side: MailSide): Thread[] {
  return mail.threads
    .filter((active) => active.side === side && !active.thread.message.isPlain)
    .map(({ thread }) => thread);
}

async function summarizeIncoming(context: MailContext, mail: ActiveMail, dryRun: boolean): Promise<OutputSection> {
  const { session, isAttended } = context.client;
  const isAvailable = ({ assignee }: Thread): boolean =>
    !assignee || assignee.session === session || !isRunningStatus(mail.getAuthorStatus(assignee));
  const threads = getSideThreads(mail, 'receiver').filter(({ isComplete }) => isComplete);
  const held = threads.filter(({ state }) => state === 'held');
  const waiting = threads.filter((thread) => (thread.state === 'queued' || isAssigned(thread)) && isAvailable(thread));
  if (!isAttended) {
    const count = waiting.length + held.length;
    const label = count > 0 && `# Mail: ${pluralize(count, 'message')} here, left for a person's session`;
    return { blocks: createLabelBlocks(compact(label)) };
  }

  // The others are held or delivered once the permission mode is known.
  const isVisible = await mapConcurrent(waiting, (thread) => canViewMessage(context, thread));
  const visible = waiting.filter((_, index) => isVisible[index]);
  const undecidedCount = waiting.length - visible.length;
  const formatLine = (thread: Thread): string => {
    const { id, from, headline } = describeIncoming(context, thread);
    return `${id} from ${from}${thread.state === 'accepted' ? ' (accepted)' : ''}: ${headline}`;
  };
  const labels = compact(
    visible.length > 0 &&
      `# Mail: ${pluralize(visible.length, 'pending message')}, first lines only; the rest comes by itself`,
    ...visible.slice(0, MAX_INCOMING_LINES).map(formatLine),
    formatOverflow(visible, MAX_INCOMING_LINES, 'baton mail list')?.en,
    undecidedCount > 0 && `# Mail: ${pluralize(undecidedCount, 'message')}, yet to be let in or held`,
    held.length > 0 && `# Mail: ${pluralize(held.length, 'held message')}, which only the person can release`,
  );
  // Claude can run `baton preview`, so a dry run omits what only the user may read.
  const [shownWaiting, shownHeld] = dryRun ? [visible, []] : [waiting, held];
  const notices = compact(
    ...shownWaiting
      .slice(0, MAX_INCOMING_LINES)
      .map((thread) => MAIL_MESSAGES.received(describeIncoming(context, thread))),
    formatOverflow(shownWaiting, MAX_INCOMING_LINES, 'baton mail list'),
    ...shownHeld.slice(0, MAX_INCOMING_LINES).map((thread) => MAIL_MESSAGES.held(describeIncoming(context, thread))),
  );
  return { blocks: createLabelBlocks(labels), notices };
}

async function summarizeSent(context: MailContext, mail: ActiveMail, unseenIds: string[]): Promise<OutputSection> {
  const active = getSideThreads(mail, 'sender');
  const closedIds = unseenIds.filter((id) => !active.some(({ message }) => message.id === id));
  const closed = await mapConcurrent(closedIds.sort().slice(-MAX_UNSEEN_READ), (id) =>
    readThread(context.ledgerDirectory, id),
  );
  const statusOrder = Object.keys(SENT_STATUSES);
  // The user knows of a message that was verified or cancelled in their presence.
  const items = compact(...active, ...closed)
    .filter((thread) => getThreadStatus(thread) !== 'closed' || unseenIds.includes(thread.message.id))
    .map((thread) => ({ thread, status: getSentStatus(context, mail, thread) }))
    .sort((a, b) => statusOrder.indexOf(a.status) - statusOrder.indexOf(b.status));
  if (items.length === 0) return {};

  const lines = items.slice(0, MAX_SENT_LINES).map(({ thread, status }) => {
    const { id, to, intent } = thread.message;
    const result = findResultText(thread, status);
    const summary =
      truncateEnd(intent, MAX_INTENT_CHARS) + (result ? ` → ${truncateEnd(result, MAX_RESULT_CHARS)}` : '');
    const branch = findLastEvent(thread, 'done', 'done-after-cancel')?.unmergedBranch;
    const name = formatAddress(context, to);
    const notice = MAIL_MESSAGES.sentStatus({ to: name, status, summary, branch });
    const label = `${id} to ${name} is ${thread.state}${status === thread.state ? '' : ` (${status})`}: ${summary}`;
    return { notice, label };
  });
  const overflow = formatOverflow(items, MAX_SENT_LINES, 'baton mail list --sent');
  return {
    blocks: createLabelBlocks(
      compact('# Mail that this project sent', ...lines.map(({ label }) => label), overflow?.en),
    ),
    notices: compact(MAIL_MESSAGES.sentHeading, ...lines.map(({ notice }) => notice), overflow),
  };
}

function getSentStatus(context: MailContext, mail: ActiveMail, thread: Thread): SentMailStatus {
  const { state, assignee, message, history } = thread;
  const status = getThreadStatus(thread);
  if (status === 'closed' || status === 'failed') return state as SentMailStatus;
  if (status !== 'working' || !assignee) return status;
  const isAtPrompt = isLocalAddress(context, message.to)
    ? mail.getAuthorStatus(assignee) === 'waiting'
    : history.at(-1)?.stall === 'prompt';
  return isAtPrompt ? 'prompt' : status;
}

function findResultText(thread: Thread, status: SentMailStatus): string | undefined {
  if (status === 'question') return listOpenQuestions(thread).at(-1)?.text;
  if (status === 'working' || status === 'queued') return undefined;
  const lastEvent = thread.history.findLast(({ side }) => side === 'receiver');
  return status === 'prompt' && lastEvent?.stall !== 'prompt' ? undefined : lastEvent?.text;
}

function formatOverflow(items: unknown[], maxCount: number, command: string): LocalizedText | undefined {
  return items.length > maxCount ? MAIL_MESSAGES.moreMessages(items.length - maxCount, command) : undefined;
}
