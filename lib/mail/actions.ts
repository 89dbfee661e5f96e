// The operations that a session or a terminal performs on an existing message.
import { disableGuard, enableGuard } from '../tool-guard/guard-state.ts';
import { UserError } from '../utils/errors.ts';
import type { MailAttachment } from './attachment.ts';
import { formatAddress, getSideAddress, isOnSide, type MailContext } from './context.ts';
import { canViewMessage } from './delivery/inbound-policy.ts';
import { findUserEvidence } from './evidence.ts';
import { loadActiveThreads } from './ledger/active-threads.ts';
import { getAttemptSubject, readAttempts } from './ledger/attempts.ts';
import { appendEvent, appendEventIfValid, readThread, type ThreadEventInput } from './ledger/ledger.ts';
import {
  findLastEvent,
  listOpenQuestions,
  requiresUserConfirmation,
  type Thread,
  TRANSITIONS,
} from './ledger/lifecycle.ts';
import { type MailGrade, validateLine } from './ledger/protocol.ts';
import { type MailSide, SIDES, type ThreadEvent } from './ledger/records.ts';

type OwnEventInput = Omit<ThreadEventInput, 'side'>;

/** A command's arguments. `text` is a validated line, or empty if the command takes none. */
export interface ActionInput {
  text: string;
  grade?: MailGrade;
  quote?: string;
  attachment?: MailAttachment;
  reject?: string;
}

/** Returns the up-to-date thread. Throws if it does not exist or the inbound policy hides it from the caller. */
export async function loadVisibleThread(context: MailContext, id: string): Promise<Thread> {
  const { threads } = await loadActiveThreads(context, { filter: (entry) => entry.id === id });
  const thread = threads[0]?.thread ?? (await readThread(context.ledgerDirectory, id));
  if (!thread) {
    throw new UserError(
      'NOT_FOUND',
      `There is no message ${id}, or it is partially synced or from a newer Baton. See: baton mail list`,
    );
  }
  if (await canViewMessage(context, thread)) return thread;
  const remedy = ['held', 'queued'].includes(thread.state)
    ? ` Only the person can let it through: on /board, or in a terminal with baton release ${id}`
    : '';
  const verdict = thread.state === 'refused' ? 'refused' : 'held';
  throw new UserError('FORBIDDEN', `Message ${id} is ${verdict} under crossSessionInbound.${remedy}`);
}

function getOwnSides(context: MailContext, thread: Thread): MailSide[] {
  return SIDES.filter((side) => isOnSide(context, thread, side));
}

async function appendOwnEvent(context: MailContext, thread: Thread, input: OwnEventInput): Promise<Thread> {
  const { id, from, to } = thread.message;
  const ownSides = getOwnSides(context, thread);
  const side = ownSides.find((ownSide) => ownSide === TRANSITIONS[input.kind].by) ?? ownSides[0];
  if (side) return appendEvent(context, thread, { ...input, side });
  const parties = `${formatAddress(context, from)} and ${formatAddress(context, to)}`;
  throw new UserError('FORBIDDEN', `Message ${id} is between ${parties}; this is ${context.ownAddress.path}`);
}

/** Appends the caller's last event for a message, and disables a guard that only accepting it had enabled. */
async function appendFinalEvent(context: MailContext, thread: Thread, input: OwnEventInput): Promise<Thread> {
  const { client, guardState } = context;
  const updated = await appendOwnEvent(context, thread, input);
  const canDisableGuard = guardState?.cause === 'accepted';
  // Loading a finished thread closes its mailbox entry.
  const { threads } = await loadActiveThreads(context, {
    filter: ({ id }) => id === thread.message.id || canDisableGuard,
  });
  const hasAcceptedWork = threads.some(
    ({ thread: { state, assignee } }) => state === 'accepted' && assignee?.session === client.session,
  );
  if (canDisableGuard && !hasAcceptedWork) await disableGuard(client);
  return updated;
}

/**
 * Returns when this session first displayed `event`, or else when it was recorded. A prompt that the user submitted
 * earlier is no reply to it, even if the event was recorded while they were typing.
 */
async function readDisplayTime({ client }: MailContext, thread: Thread, event: ThreadEvent): Promise<number> {
  const [eventName] = [...thread.events].find(([, stored]) => stored === event) ?? [];
  const attempts = (await readAttempts(new Set([event.id]))).get(getAttemptSubject(thread, eventName));
  return attempts?.find((attempt) => attempt?.offer && attempt.session === client.session)?.at ?? event.at;
}

/** Any project may read a message, because `search --all` finds them all, unless one of its sides is excluded. */
export async function loadReadableThread(context: MailContext, id: string): Promise<Thread> {
  const thread = await loadVisibleThread(context, id);
  const hasExcludedSide = SIDES.some((side) => context.app.isExcluded(getSideAddress(thread.message, side).path));
  if (hasExcludedSide && getOwnSides(context, thread).length === 0) {
    throw new UserError('EXCLUDED', `Cannot read message ${id}: it belongs to a project that config.json excludes.`);
  }
  return thread;
}

export async function acceptMessage(context: MailContext, thread: Thread, { grade }: ActionInput): Promise<Thread> {
  const startingPoint = await recordStartingPoint(context);
  const accepted = await appendOwnEvent(context, thread, { kind: 'accepted', grade, ...startingPoint });
  // Reset `since`, so that only a later prompt can disable the guard.
  const { cause = 'accepted', hops = 0, about = [] } = context.guardState ?? {};
  await enableGuard(context.client, { cause, since: Date.now(), hops, about: [...about, thread.message.id] });
  return accepted;
}

export async function declineMessage(context: MailContext, thread: Thread, { text }: ActionInput): Promise<Thread> {
  return appendFinalEvent(context, thread, { kind: 'declined', text, ...(await recordChanges(context, thread)) });
}

/** Records a starting point, because a confirmation assigns the message without another `accept`. */
export async function objectToMessage(context: MailContext, thread: Thread, { text }: ActionInput): Promise<Thread> {
  return appendFinalEvent(context, thread, { kind: 'objected', text, ...(await recordStartingPoint(context)) });
}

export async function askQuestion(context: MailContext, thread: Thread, { text }: ActionInput): Promise<Thread> {
  // A session that asks about a message has received it, even if its transcript does not show that yet.
  const lacksReceipt = thread.state === 'queued' && isOnSide(context, thread, 'receiver');
  const delivered =
    lacksReceipt && (await appendEventIfValid(context, thread, { side: 'receiver', kind: 'delivered' }));
  return appendOwnEvent(context, delivered || thread, { kind: 'asked', text });
}

export async function answerQuestion(context: MailContext, thread: Thread, input: ActionInput): Promise<Thread> {
  const { text, quote } = input;
  // Nothing records which questions the user has read in a terminal, so there an answer closes only the oldest.
  const question = listOpenQuestions(thread).at(context.isUser ? 0 : -1);
  const request = question ?? findLastEvent(thread, 'stalled');
  const at = request ? await readDisplayTime(context, thread, request) : thread.message.at;
  const claim = { to: thread.message.to, after: { at, description: 'the question' } };
  const evidence = await findUserEvidence(context, text, quote, claim);
  if (context.isUser) evidence.question = question?.text;
  return appendOwnEvent(context, thread, { kind: 'answered', text, replyTo: question?.order ?? 0, ...evidence });
}

export async function completeMessage(context: MailContext, thread: Thread, input: ActionInput): Promise<Thread> {
  const { text, quote, attachment } = input;
  const { from, at } = thread.message;
  const [changes, evidence] = await Promise.all([
    recordChanges(context, thread),
    findUserEvidence(context, text, quote, { to: from, after: { at, description: 'the message was sent' } }),
  ]);
  const kind = thread.state === 'cancelled' ? 'done-after-cancel' : 'done';
  return appendFinalEvent(context, thread, { kind, text, ...attachment, ...changes, ...evidence });
}

export async function confirmMessage(context: MailContext, thread: Thread, { quote }: ActionInput): Promise<Thread> {
  const { id, to } = thread.message;
  const objection = thread.state === 'objected' && findLastEvent(thread, 'objected');
  const after = objection && { at: await readDisplayTime(context, thread, objection), description: 'the objection' };
  const evidence = after ? await findUserEvidence(context, quote ?? 'confirm', quote, { to, after }) : {};
  if (evidence.demotion && requiresUserConfirmation(thread)) {
    throw new UserError('FORBIDDEN', `Message ${id} can't be confirmed: ${evidence.demotion}. Ask the person.`);
  }
  return appendOwnEvent(context, thread, { kind: 'confirmed', ...evidence });
}

export function cancelMessage(context: MailContext, thread: Thread): Promise<Thread> {
  return appendFinalEvent(context, thread, { kind: 'cancelled' });
}

export function verifyMessage(context: MailContext, thread: Thread, { reject }: ActionInput): Promise<Thread> {
  if (reject === undefined) return appendFinalEvent(context, thread, { kind: 'verified' });
  return appendOwnEvent(context, thread, { kind: 'rejected', text: validateLine(reject, 'reason') });
}

// Only some actions need git, and loading its code would slow the others down.
async function recordChanges(context: MailContext, thread: Thread): Promise<Partial<ThreadEvent>> {
  return (await import('./changes/record-changes.ts')).recordChanges(context, thread);
}

async function recordStartingPoint({ location }: MailContext): Promise<Partial<ThreadEvent> | undefined> {
  return (await import('./changes/snapshot.ts')).createSnapshot({ checkout: location.checkout });
}
