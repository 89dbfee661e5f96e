// The action items of open messages, which the board calls orders.
import type { ProjectContext } from '../context/project-context.ts';
import { abbreviateHome } from '../fs/paths.ts';
import {
  findFinalReply,
  findLastEvent,
  formatOpenQuestions,
  getRevision,
  type Thread,
  type ThreadStatus,
} from '../mail/ledger/lifecycle.ts';
import type { UserDecision } from '../mail/user-actions.ts';
import { CHOICE_LABELS, ORDER_MESSAGES, ORDER_TITLES, OUTCOME_MESSAGES } from '../messages/board-items.ts';
import { compact } from '../utils/collections.ts';
import { collapseWhitespace } from '../utils/text.ts';
import {
  createItem,
  type ExecutableChoice,
  type ExecutableItem,
  normalizeProse,
  translateError,
} from './action-items.ts';
import type { Checkout, CheckoutOrder } from './checkouts.ts';
import { isOverdue } from './project-row.ts';
import type { DisplayText } from './view/model.ts';

interface OrderChoice extends Pick<ExecutableChoice, 'input' | 'isRefusal'> {
  /** Absent for `start` and `stop`, which act on a session and append no event. */
  decision?: UserDecision['kind'];
  outcome: DisplayText;
}

const ORDER_CHOICES = {
  start: { outcome: OUTCOME_MESSAGES.alreadyOpen },
  stop: { outcome: OUTCOME_MESSAGES.stopping, isRefusal: true },
  release: { decision: 'release', outcome: OUTCOME_MESSAGES.released },
  refuse: { decision: 'refuse', outcome: OUTCOME_MESSAGES.refused, isRefusal: true },
  answer: { decision: 'answer', outcome: OUTCOME_MESSAGES.sent, input: 'field' },
  proceed: { decision: 'confirm', outcome: OUTCOME_MESSAGES.sent },
  withdraw: { decision: 'cancel', outcome: OUTCOME_MESSAGES.cancelled, isRefusal: true },
  cancel: { decision: 'cancel', outcome: OUTCOME_MESSAGES.cancelled, isRefusal: true },
  verify: { decision: 'verify', outcome: OUTCOME_MESSAGES.verified },
  sendBack: { decision: 'reject', outcome: OUTCOME_MESSAGES.sent, input: 'field', isRefusal: true },
} satisfies Record<string, OrderChoice>;

type OrderChoiceId = keyof typeof ORDER_CHOICES;
type ChoicesByStatus = Partial<Record<ThreadStatus, OrderChoiceId[]>>;

const RECEIVER_CHOICES: ChoicesByStatus = { held: ['release', 'refuse'], working: ['stop'] };
/** In any other status, the sender can only cancel. */
const SENDER_CHOICES: ChoicesByStatus = {
  question: ['answer', 'cancel'],
  stopped: ['answer', 'cancel'],
  objection: ['proceed', 'withdraw'],
  done: ['verify', 'sendBack'],
  failed: [],
};

export function createOrderItem(location: ProjectContext, order: CheckoutOrder, checkout: Checkout): ExecutableItem {
  const { thread, status, needsUser, isReceiverLocal } = order;
  const { id, from, to, at, intent } = thread.message;
  const isReceived = isReceiverLocal && to.path === checkout.path;
  const { name, machine } = isReceived ? from : to;
  const partyName = from.machine === to.machine ? name : `${name}@${machine}`;
  const party = isReceived ? ORDER_MESSAGES.from(partyName) : ORDER_MESSAGES.to(partyName);
  const title = status === 'queued' && needsUser ? ORDER_MESSAGES.noSession : ORDER_TITLES[status];
  const hasChanges = status === 'done' && isReceiverLocal && thread.grade !== 'ASK';
  const item = {
    id,
    title: isOverdue(thread) && status !== 'failed' ? ORDER_MESSAGES.overdue(title) : title,
    order: { party, sentAt: at, intent: collapseWhitespace(intent) },
    blocks: listOrderTexts(order).map((text) => ({ text: normalizeProse(text.trimEnd()) })),
    choices: listChoiceIds(order, checkout).map((choiceId) => createChoice(location, thread, checkout, choiceId)),
    detailsLabel: hasChanges ? CHOICE_LABELS.showChanges : undefined,
    loadDetails: async () => (await import('./change-items.ts')).readChangeBlocks(location, thread),
    needsUser,
    isOwnOrder: from.path === location.checkout,
  };
  return createItem(item, getRevision(thread));
}

/** Returns the texts that the user needs in order to decide. */
function listOrderTexts({ thread, status, isReceiverLocal }: CheckoutOrder): string[] {
  switch (status) {
    case 'held':
      return compact(isReceiverLocal && thread.message.body);
    case 'question':
      return compact(formatOpenQuestions(thread));
    case 'stopped':
      return compact(findFinalReply(thread));
    case 'objection':
    case 'done': {
      const event = findLastEvent(thread, 'objected', 'done');
      return compact(event?.text, event?.body);
    }
    default:
      return [];
  }
}

/** Each side's events can be written only on that side's machine. */
function listChoiceIds(order: CheckoutOrder, { window }: Checkout): OrderChoiceId[] {
  const { status, isSenderLocal, isReceiverLocal } = order;
  const canStart = window === 'closed' && ['queued', 'ended', 'killed'].includes(status);
  return compact<OrderChoiceId>(
    isReceiverLocal && canStart && 'start',
    ...((isReceiverLocal && RECEIVER_CHOICES[status]) || []),
    ...(isSenderLocal ? (SENDER_CHOICES[status] ?? ['cancel']) : []),
  );
}

function createChoice(
  location: ProjectContext,
  thread: Thread,
  checkout: Checkout,
  choiceId: OrderChoiceId,
): ExecutableChoice {
  const { id } = thread.message;
  const { decision, outcome, ...properties }: OrderChoice = ORDER_CHOICES[choiceId];
  const execute = async (text: string): Promise<DisplayText> => {
    const { recordUserDecision, startAsUser, stopAsUser } = await import('../mail/user-actions.ts');
    if (choiceId === 'start') {
      return startAsUser(location, id).then(
        (session) => (session ? OUTCOME_MESSAGES.started(session.jobId) : outcome),
        translateError('NOT_CONFIGURED', OUTCOME_MESSAGES.untrusted(abbreviateHome(checkout.path))),
      );
    }
    if (decision) await recordUserDecision(location, { id, kind: decision, text, revision: getRevision(thread) });
    else await stopAsUser(location, id);
    return outcome;
  };
  return { id: choiceId, label: CHOICE_LABELS[choiceId], ...properties, execute };
}
