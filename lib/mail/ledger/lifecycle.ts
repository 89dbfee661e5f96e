// A message's state as a pure function of its events. Machines that have the same files compute the same state.
import { GRADES, type MailGrade, type MailOrigin } from './protocol.ts';
import type { MailMessage, MailSide, ThreadEvent } from './records.ts';

export type ThreadState =
  | 'queued'
  | 'held'
  | 'delivered'
  | 'accepted'
  | 'objected'
  | 'done'
  | 'verified'
  | 'declined'
  | 'cancelled'
  | 'expired'
  | 'refused';

const PENDING_STATES: ThreadState[] = ['queued', 'held', 'delivered'];
const ASSIGNED_STATES: ThreadState[] = ['delivered', 'accepted'];
const ACTIVE_STATES: ThreadState[] = [...PENDING_STATES, 'accepted', 'objected'];

interface TransitionRule {
  by: MailSide | 'either';
  from: ThreadState[];
  /** Absent if the event does not change the state. */
  to?: ThreadState;
}

/** Every kind of event. The kinds are stored, and an earlier Baton rejects one that it does not know. */
const RULES = {
  dispatched: { by: 'sender', from: [...ACTIVE_STATES, 'done'] },
  // The sender writes `held` and `refused` only to record Claude Code's delivery notice for a native message.
  held: { by: 'either', from: ['queued'], to: 'held' },
  refused: { by: 'either', from: ['queued', 'held'], to: 'refused' },
  released: { by: 'receiver', from: ['held', 'queued'], to: 'queued' },
  delivered: { by: 'receiver', from: ['queued'], to: 'delivered' },
  accepted: { by: 'receiver', from: ['queued', 'delivered'], to: 'accepted' },
  returned: { by: 'receiver', from: ASSIGNED_STATES, to: 'queued' },
  stalled: { by: 'receiver', from: ['queued', ...ASSIGNED_STATES, 'cancelled'] },
  asked: { by: 'receiver', from: ASSIGNED_STATES },
  answered: { by: 'sender', from: ['queued', ...ASSIGNED_STATES] },
  objected: { by: 'receiver', from: ['queued', ...ASSIGNED_STATES], to: 'objected' },
  confirmed: { by: 'sender', from: ['objected'], to: 'accepted' },
  declined: { by: 'receiver', from: ACTIVE_STATES, to: 'declined' },
  done: { by: 'receiver', from: ['accepted'], to: 'done' },
  verified: { by: 'sender', from: ['done'], to: 'verified' },
  rejected: { by: 'sender', from: ['done'], to: 'accepted' },
  cancelled: { by: 'sender', from: ACTIVE_STATES, to: 'cancelled' },
  'done-after-cancel': { by: 'receiver', from: ['cancelled'] },
  expired: { by: 'either', from: [...PENDING_STATES, 'expired'], to: 'expired' },
} satisfies Record<string, TransitionRule>;

export type ThreadEventKind = keyof typeof RULES;
export const TRANSITIONS: Record<ThreadEventKind, TransitionRule> = RULES;

export interface Thread {
  message: MailMessage;
  /** Every stored event by name, in order, including those that lost a race and had no effect. */
  events: Map<string, ThreadEvent>;
  /** False while a file is missing or partially synced. No event is appended to such a thread. */
  isComplete: boolean;
  state: ThreadState;
  /** The receiver may have raised it. */
  grade: MailGrade;
  /** Becomes `user` when the user confirms the message. */
  origin: MailOrigin;
  /** The events that took effect. */
  history: ThreadEvent[];
  /** The event that assigned the message to one of the receiver's sessions. */
  assignee?: ThreadEvent;
}

export function buildThread(
  message: MailMessage,
  storedEvents: Map<string, ThreadEvent>,
  now: number,
  isComplete = true,
): Thread {
  // On a tie between two machines the receiver's event comes first, because only its record advances a message.
  const getSideRank = ({ side }: ThreadEvent): number => Number(side === 'sender');
  const events = new Map(
    [...storedEvents].sort(([, a], [, b]) => a.order - b.order || getSideRank(a) - getSideRank(b)),
  );
  const { grade, origin } = message;
  const thread: Thread = { message, events, isComplete, state: 'queued', grade, origin, history: [] };
  for (const event of events.values()) {
    if (validateTransition(thread, event)) continue;
    thread.history.push(event);
    // An expiry that the sender recorded must not override an acceptance that had not been synced to it yet.
    const isSenderExpiry = event.kind === 'expired' && event.side === 'sender';
    if (!isSenderExpiry) thread.state = TRANSITIONS[event.kind].to ?? thread.state;
    thread.grade = event.grade ?? thread.grade;
    if (event.kind === 'confirmed' && event.prompt) thread.origin = 'user';
    if (['delivered', 'accepted', 'objected', 'done'].includes(event.kind)) thread.assignee = event;
    if (event.kind === 'returned') thread.assignee = undefined;
  }
  const isOverdue = now > message.expiresAt || findLastEvent(thread, 'expired') !== undefined;
  const canExpire = isPending(thread) && !message.isPlain && !findLastEvent(thread, 'accepted', 'objected', 'done');
  if (isOverdue && canExpire) thread.state = 'expired';
  return thread;
}

type TransitionInput = Pick<ThreadEvent, 'side' | 'kind' | 'grade' | 'prompt' | 'body'>;

/** Returns the reason why the event is invalid in the current state, or `undefined` if it is valid. */
export function validateTransition(
  thread: Thread,
  { side, kind, grade, prompt, body }: TransitionInput,
): string | undefined {
  const { by, from } = TRANSITIONS[kind];
  if (by !== 'either' && by !== side) return `only its ${by} can do that`;
  if (thread.message.isPlain && !['dispatched', 'delivered'].includes(kind)) {
    return 'it is a plain message, which needs no answer';
  }
  // An ASK can be answered without being accepted.
  const isDirectAnswer = kind === 'done' && thread.grade === 'ASK' && TRANSITIONS.accepted.from.includes(thread.state);
  if (!from.includes(thread.state) && !isDirectAnswer) {
    return `it is ${thread.state}${kind === 'done' && isPending(thread) ? ', and must be accepted first' : ''}`;
  }
  if (grade && GRADES.indexOf(grade) < GRADES.indexOf(thread.grade)) {
    return `its grade is ${thread.grade}, which can only be raised`;
  }
  if (kind === 'done-after-cancel' && !thread.assignee) return 'it was cancelled before it arrived';
  if (kind === 'done' && thread.grade === 'HO' && !body) return 'an HO needs a report file: add --file REPORT';
  if (kind === 'objected' && thread.origin === 'user' && countEvents(thread, 'objected') > 0) {
    return 'the person has confirmed it after an objection. Carry it out, or decline it if measured facts forbid it';
  }
  if (kind === 'confirmed' && !prompt && requiresUserConfirmation(thread)) {
    return 'only the person can confirm it. Ask them, and pass their words with --quote';
  }
  return undefined;
}

export function findLastEvent({ history }: Thread, ...kinds: ThreadEventKind[]): ThreadEvent | undefined {
  return history.findLast(({ kind }) => kinds.includes(kind));
}

/** Returns the record that identifies the session of `side`: the message, or the event that assigned it. */
export function findSideAuthor({ message, assignee }: Thread, side: MailSide): MailMessage | ThreadEvent | undefined {
  return side === 'sender' ? message : assignee;
}

export function hasTakenEffect({ events, history }: Thread, eventName: string): boolean {
  return history.includes(events.get(eventName) as ThreadEvent);
}

function countEvents({ history }: Thread, kind: ThreadEventKind): number {
  return history.filter((event) => event.kind === kind).length;
}

function getEventsAfter({ history }: Thread, event?: ThreadEvent): ThreadEvent[] {
  return history.slice(history.indexOf(event as ThreadEvent) + 1).filter(({ kind }) => kind !== 'dispatched');
}

export function isPending({ state }: Thread): boolean {
  return PENDING_STATES.includes(state);
}

export function isActive({ state, message }: Thread): boolean {
  return ACTIVE_STATES.includes(state) && !message.isPlain;
}

/** Whether one of the receiver's sessions has the message and owes a reply. */
export function isAssigned({ state, message }: Thread): boolean {
  return ASSIGNED_STATES.includes(state) && !message.isPlain;
}

export function isTurnEndEvent({ kind, stall = 'prompt' }: ThreadEvent): boolean {
  return kind === 'stalled' && ['turn-ended', 'interrupted', 'api-error'].includes(stall);
}

/** Whether the message was cancelled after work may have begun, and the receiver has not reported how far it got. */
export function isAwaitingCancelReport(thread: Thread): boolean {
  if (thread.state !== 'cancelled' || thread.assignee?.kind !== 'accepted') return false;
  const laterEvents = getEventsAfter(thread, findLastEvent(thread, 'cancelled'));
  return !laterEvents.some((event) => event.kind === 'done-after-cancel' || isTurnEndEvent(event));
}

/** True for the user's own decision, and when two sessions still disagree after a second objection. */
export function requiresUserConfirmation(thread: Thread): boolean {
  return thread.origin === 'user' || countEvents(thread, 'objected') > 1;
}

function isUserAnswer({ kind, prompt }: ThreadEvent): boolean {
  return kind === 'answered' && prompt !== undefined;
}

/** Returns the receiver's unanswered questions. Only the user's answer closes one, and only one that the user saw. */
export function listOpenQuestions(thread: Thread): ThreadEvent[] {
  if (!isActive(thread)) return [];
  // An answer from an earlier version has no `replyTo`, and covers every question that its writer had read.
  const answeredOrders = thread.history.filter(isUserAnswer).map(({ replyTo, order }) => replyTo ?? order - 1);
  const lastAnsweredOrder = Math.max(0, ...answeredOrders);
  return thread.history.filter(({ kind, order }) => kind === 'asked' && order > lastAnsweredOrder);
}

/** Returns the receiver's unanswered questions, one per line. */
export function formatOpenQuestions(thread: Thread): string | undefined {
  return [...new Set(listOpenQuestions(thread).map(({ text }) => text))].join('\n') || undefined;
}

/** Returns the receiver's last reply if its turn ended with the work open, and that reply was recorded. */
export function findFinalReply(thread: Thread): string | undefined {
  const lastEvent = thread.history.at(-1);
  return lastEvent && isAssigned(thread) && isTurnEndEvent(lastEvent) ? lastEvent.text : undefined;
}

/** Returns a number that changes with the content that the user decides on: a question, objection, report or stop. */
export function getRevision({ history }: Thread): number {
  const changesContent = (event: ThreadEvent): boolean =>
    ['asked', 'objected', 'done'].includes(event.kind) || isTurnEndEvent(event) || isUserAnswer(event);
  return history.filter(changesContent).length;
}

/**
 * The state as the user needs it. `stopped`: the receiver's turn ended with the work open. `ended` and `killed`: its
 * session was closed or died, and the message is queued again.
 */
export type ThreadStatus =
  | 'queued'
  | 'held'
  | 'working'
  | 'question'
  | 'objection'
  | 'stopped'
  | 'ended'
  | 'killed'
  | 'done'
  | 'closed'
  | 'failed';

export function getThreadStatus(thread: Thread): ThreadStatus {
  const { state, history } = thread;
  const lastEvent = history.at(-1);
  if (state === 'held' || state === 'done') return state;
  if (state === 'objected') return 'objection';
  if (state === 'verified' || state === 'cancelled') return 'closed';
  if (!ACTIVE_STATES.includes(state)) return 'failed';
  if (lastEvent?.stall === 'closed') return lastEvent.isCrash ? 'killed' : 'ended';
  if (listOpenQuestions(thread).length > 0) return 'question';
  if (state === 'queued') return 'queued';
  return lastEvent && isTurnEndEvent(lastEvent) ? 'stopped' : 'working';
}

/** Returns the side that is notified of an event of this kind. A receipt notifies neither side. */
export function getNotifiedSide({ kind }: Pick<ThreadEvent, 'kind'>): MailSide | undefined {
  if (['dispatched', 'delivered', 'accepted', 'returned', 'verified'].includes(kind)) return undefined;
  return kind === 'released' || TRANSITIONS[kind].by === 'sender' ? 'receiver' : 'sender';
}

/** Whether `side` must be notified of the event: it took effect, and no later event has made it obsolete. */
export function shouldNotify(side: MailSide, thread: Thread, eventName: string): boolean {
  const event = thread.events.get(eventName);
  if (!event || !hasTakenEffect(thread, eventName) || getNotifiedSide(event) !== side) return false;
  // A session that never had the message needs no notification, and must not learn of a held message through one.
  if (event.kind === 'released' || (side === 'receiver' && !thread.assignee)) return false;
  if (event.kind === 'asked') return listOpenQuestions(thread).includes(event);
  if (event.kind === 'answered') return isActive(thread);
  const laterEvents = getEventsAfter(thread, event);
  if (event.kind === 'stalled') return laterEvents.length === 0;
  return laterEvents.every(({ kind }) => ['stalled', 'asked', 'answered'].includes(kind));
}
