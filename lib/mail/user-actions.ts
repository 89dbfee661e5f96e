// The user's actions on a message, from any directory and for both sides. The caller has verified that it is the user.
import type { BackgroundSession } from '../claude-code/background-session.ts';
import type { ProjectContext } from '../context/project-context.ts';
import { UserError } from '../utils/errors.ts';
import { loadVisibleThread } from './actions.ts';
import { getSideAddress, isLocalAddress, type MailContext } from './context.ts';
import { appendEvent, type ThreadEventInput } from './ledger/ledger.ts';
import {
  findFinalReply,
  findLastEvent,
  formatOpenQuestions,
  getRevision,
  isActive,
  isAssigned,
  listOpenQuestions,
  type Thread,
} from './ledger/lifecycle.ts';
import { validateLine } from './ledger/protocol.ts';
import { createUserContext, loadAddressContext } from './local-mail.ts';
import { startReceiverSession } from './start-session.ts';
import { writeStopRequest } from './stop-request.ts';

/** The event that each decision appends. `text` is the user's input. */
const DECISION_EVENTS = {
  release: () => ({ side: 'receiver', kind: 'released' }),
  refuse: () => ({ side: 'receiver', kind: 'refused', text: 'the person refused it' }),
  cancel: () => ({ side: 'sender', kind: 'cancelled' }),
  verify: () => ({ side: 'sender', kind: 'verified' }),
  reject: (_, text) => ({ side: 'sender', kind: 'rejected', prompt: validateLine(text, 'reason') }),
  confirm: (thread) => ({
    side: 'sender',
    kind: 'confirmed',
    prompt: 'Go ahead despite this objection. (chosen on the board)',
    question: findLastEvent(thread, 'objected')?.text,
  }),
  answer: (thread, text) => ({
    side: 'sender',
    kind: 'answered',
    prompt: validateLine(text, 'answer'),
    question: formatOpenQuestions(thread) ?? findFinalReply(thread),
    replyTo: listOpenQuestions(thread).at(-1)?.order ?? 0,
  }),
} satisfies Record<string, (thread: Thread, text: string) => ThreadEventInput>;

export interface UserDecision {
  id: string;
  kind: keyof typeof DECISION_EVENTS;
  text?: string;
  /** The value of `getRevision` when the message was displayed. The decision is refused if it has changed. */
  revision?: number;
}

export async function recordUserDecision(location: ProjectContext, decision: UserDecision): Promise<Thread> {
  const { id, kind, text = '', revision } = decision;
  const context = createUserContext(location);
  const thread = await loadVisibleThread(context, id);
  if (revision !== undefined && revision !== getRevision(thread)) {
    throw new UserError('CONCURRENT_MODIFICATION', `Message ${id} changed after it was displayed. Read it again.`);
  }
  const event = DECISION_EVENTS[kind](thread, text);
  // Each side's files are written only by that side's machine.
  const address = getSideAddress(thread.message, event.side);
  if (!isLocalAddress(context, address)) {
    throw new UserError('FORBIDDEN', `Message ${id} can be ${event.kind} only on ${address.machine}.`);
  }
  const updated = await appendEvent(context, thread, event);
  // Loading a finished thread at its own address closes its mailbox entry. For a released one, it would remove the
  // marker before the receiver's watcher has seen it.
  return isActive(updated) ? updated : loadVisibleThread(await loadAddressContext(address), id);
}

/** Stops the assignee at its next tool call. The message stays open: an answer resumes it. */
export async function stopAsUser(location: ProjectContext, id: string): Promise<void> {
  const thread = await loadReceiverThread(createUserContext(location), id);
  const { message, assignee, state } = thread;
  if (!isLocalAddress(location, message.to)) {
    throw new UserError('FORBIDDEN', `Message ${id} can be stopped only on ${message.to.machine}.`);
  }
  if (!assignee?.session || !isAssigned(thread)) {
    throw new UserError('INVALID_STATE', `Cannot stop message ${id}: it is ${state}, and no session works on it.`);
  }
  await writeStopRequest(assignee.session, id);
}

/** Returns `undefined` if a session already receives the message. */
export async function startAsUser(location: ProjectContext, id: string): Promise<BackgroundSession | undefined> {
  const context = createUserContext(location);
  return startReceiverSession(context, await loadReceiverThread(context, id));
}

/** Loads the thread at the receiver's address, which requeues it if its assignee has died. */
async function loadReceiverThread(context: MailContext, id: string): Promise<Thread> {
  const thread = await loadVisibleThread(context, id);
  const { to } = thread.message;
  return isLocalAddress(context, to) ? loadVisibleThread(await loadAddressContext(to), id) : thread;
}
