// What one side is told of the other side's event: a line for the user, and the details for Claude.
import { type LocalizedText, mapLanguages } from '../../messages/language.ts';
import { MAIL_MESSAGES, MAIL_OUTCOMES, STALL_CAUSES, STALL_PROGRESS } from '../../messages/mail.ts';
import type { OutputBlock } from '../../output/budget.ts';
import { compact } from '../../utils/collections.ts';
import { quoteShellArgument } from '../../utils/shell-quote.ts';
import { truncateEnd } from '../../utils/text.ts';
import { formatAddress, isLocalAddress, type MailContext } from '../context.ts';
import { readThread } from '../ledger/ledger.ts';
import {
  findLastEvent,
  getNotifiedSide,
  isTurnEndEvent,
  listOpenQuestions,
  requiresUserConfirmation,
  type Thread,
} from '../ledger/lifecycle.ts';
import type { ThreadEvent } from '../ledger/records.ts';
import { APPROVAL_NOTE, buildEventBlocks, formatDoneCommand, formatThreadHeadline } from './message.ts';

const MAX_INTENT_CHARS = 60;

export function formatNotificationLine(context: MailContext, thread: Thread, event: ThreadEvent): LocalizedText {
  const heading = formatHeading(context, thread, event);
  return mapLanguages((language) => (event.text ? `${heading[language]} (${event.text})` : heading[language]));
}

export async function buildNotificationBlocks(
  context: MailContext,
  thread: Thread,
  event: ThreadEvent,
): Promise<OutputBlock[]> {
  const nextSteps = compact(formatUnmergedNote(context, thread, event), formatNextStep(thread, event));
  return [
    { label: `# ${formatHeading(context, thread, event).en}` },
    { label: formatThreadHeadline(thread) },
    ...buildEventBlocks(thread, event),
    ...(event.side === 'receiver' ? await buildGroupBlocks(context, thread) : []),
    ...nextSteps.map((label) => ({ label })),
  ];
}

function formatHeading(context: MailContext, thread: Thread, event: ThreadEvent): LocalizedText {
  const { id, from, to } = thread.message;
  const intent = truncateEnd(thread.message.intent, MAX_INTENT_CHARS);
  const outcome = getOutcome(context, thread, event);
  return getNotifiedSide(event) === 'receiver'
    ? MAIL_MESSAGES.receivedOutcome(id, formatAddress(context, from), intent, outcome)
    : MAIL_MESSAGES.sentOutcome(id, formatAddress(context, to), intent, outcome);
}

function getOutcome(context: MailContext, thread: Thread, event: ThreadEvent): LocalizedText {
  switch (event.kind) {
    case 'held':
      return MAIL_OUTCOMES.held(event.id);
    case 'stalled':
      return getStallOutcome(context, thread, event);
    case 'objected':
      return requiresUserConfirmation(thread) && thread.origin === 'lc'
        ? MAIL_OUTCOMES.deadlocked
        : MAIL_OUTCOMES.objected;
    case 'done':
      return event.unmergedBranch ? MAIL_OUTCOMES.unmerged(event.unmergedBranch) : MAIL_OUTCOMES.done;
    case 'dispatched':
    case 'released':
    case 'delivered':
    case 'accepted':
    case 'returned':
    case 'verified':
      throw new TypeError(`An event of kind ${event.kind} has no notification`);
    default:
      return MAIL_OUTCOMES[event.kind];
  }
}

function getStallOutcome(
  context: MailContext,
  thread: Thread,
  { stall = 'prompt', isCrash }: ThreadEvent,
): LocalizedText {
  const { state, grade, message } = thread;
  const remoteMachine = isLocalAddress(context, message.to) ? undefined : message.to.machine;
  if (stall === 'prompt') return MAIL_OUTCOMES.prompt(remoteMachine);
  if (stall === 'closed') return MAIL_OUTCOMES.requeued(isCrash === true);
  if (stall === 'unreachable') return MAIL_OUTCOMES.unreachable;
  const notStarted = grade === 'ASK' ? 'unanswered' : 'unaccepted';
  const progress = STALL_PROGRESS[state === 'accepted' || state === 'cancelled' ? state : notStarted];
  return MAIL_OUTCOMES.stalled(progress, STALL_CAUSES[stall]);
}

function formatNextStep(thread: Thread, event: ThreadEvent): string | undefined {
  const { id } = thread.message;
  const answerCommand = `baton mail answer ${id} "text" --quote "their words"`;
  const resume = `Go on with the work accordingly. When it is finished: ${formatDoneCommand(thread)}. ${APPROVAL_NOTE}`;
  switch (event.kind) {
    case 'stalled':
      if (!isTurnEndEvent(event) || thread.state === 'cancelled') return undefined;
      return `Tell the person. Their reply resumes it: ${answerCommand}. Without --quote, an answer counts as your own. To end it: baton mail cancel ${id}`;
    case 'asked':
      return `Put it to the person and end the turn; only their answer closes it, here or on /board. If they answer here: ${answerCommand}`;
    case 'answered': {
      const openQuestions = listOpenQuestions(thread).map(({ text }) => `"${text}"`);
      if (openQuestions.length === 0) return resume;
      return [
        `The person has not answered ${openQuestions.join(' or ')}.`,
        'That stays open on their board, and whatever depends on their decision has to wait for it.',
        `When all is finished: ${formatDoneCommand(thread)}`,
      ].join(' ');
    }
    case 'objected': {
      const cancelCommand = `baton mail cancel ${id}`;
      if (!requiresUserConfirmation(thread))
        return `If it still stands: baton mail confirm ${id}. If not: ${cancelCommand}`;
      return `The person decides, here or on /board. Ask them and end the turn. If they insist: baton mail confirm ${id} --quote "their new words". If not: ${cancelCommand}`;
    }
    case 'done': {
      const verifyCommand = `baton mail verify ${id}, with --reject "why" if it is wrong`;
      if (thread.grade === 'ASK') return `To close it: ${verifyCommand}.`;
      return `The report is a claim. Check it with baton mail diff ${id}, then: ${verifyCommand}.`;
    }
    case 'confirmed':
    case 'rejected':
      return resume;
    default:
      return undefined;
  }
}

export function formatUnmergedNote(context: MailContext, { message }: Thread, event: ThreadEvent): string | undefined {
  const { unmergedBranch, checkout, commit, tree } = event;
  if (!unmergedBranch) return undefined;
  const { to } = message;
  const status = `The work is in the worktree ${checkout}, and ${formatAddress(context, to)} itself does not have it until it is merged.`;
  if (!isLocalAddress(context, to)) return `${status} The person can merge it on /board on ${to.machine}.`;
  if (tree !== commit || unmergedBranch.startsWith('-')) {
    return `${status} Part of it is not committed. Tell the person that /board commits and merges it.`;
  }
  const mergeCommand = `git -C ${quoteShellArgument(to.path)} merge --no-edit ${quoteShellArgument(unmergedBranch)}`;
  return `${status} Offer the person the merge: it is on /board, or if they say yes here: ${mergeCommand}`;
}

/** Lists the state of every message of a `send` that went to several projects. */
export async function buildGroupBlocks(context: MailContext, { message }: Thread): Promise<OutputBlock[]> {
  if (!message.group) return [];
  const threads = await Promise.all(message.group.map((id) => readThread(context.ledgerDirectory, id)));
  const lines = compact(...threads)
    .filter((thread) => !context.app.isExcluded(thread.message.to.path))
    .map((thread) => {
      const { id, to } = thread.message;
      const reply = findLastEvent(thread, 'done', 'declined', 'objected', 'asked')?.text;
      return `${formatAddress(context, to)} (${id}) ${thread.state}${reply ? `: ${reply}` : ''}`;
    });
  const label = `It went to ${lines.length} projects, which stand so:`;
  return [
    { label, text: lines.join('\n'), keep: 'start', overflowHint: `all of them are in: baton mail read ${message.id}` },
  ];
}
