// Starts a background session for a message to a project that has no open session.
import type { BackgroundSession } from '../claude-code/background-session.ts';
import { loadProjectContext } from '../context/project-context.ts';
import { UserError } from '../utils/errors.ts';
import { getAvailability } from './availability.ts';
import { formatAddress, type MailContext } from './context.ts';
import type { Thread } from './ledger/lifecycle.ts';
import type { QuoteEvidence } from './ledger/records.ts';

/** Throws unless `evidence` has the user's verified input. */
export function assertUserRequestedStart({ prompt, demotion = 'no quote came with it' }: QuoteEvidence): void {
  if (prompt !== undefined) return;
  throw new UserError(
    'FORBIDDEN',
    `Starting a session spends money unattended, so it takes the person's proved words, and ${demotion}. ` +
      'Nothing was done. Ask them, and pass their words with --quote.',
  );
}

/**
 * Starts a background session for a queued message. The caller has verified that the user asked for it.
 * Returns `undefined` if a session already receives the mail of that address.
 */
export async function startReceiverSession(
  context: MailContext,
  { message, state }: Thread,
): Promise<BackgroundSession | undefined> {
  const { id, from, to } = message;
  const availability = await getAvailability(context, to);
  if (availability === 'remote') {
    const name = formatAddress(context, to);
    throw new UserError('FORBIDDEN', `A session for ${name} can be started only on ${to.machine}.`);
  }
  if (availability !== 'closed') return undefined;
  if (state !== 'queued') {
    throw new UserError('INVALID_STATE', `No session was started for ${id}: it is ${state}, expected queued.`);
  }
  const { startBackgroundSession } = await import('../claude-code/background-session.ts');
  // The message itself is delivered by the hooks, under the same inbound policy as in any other session.
  const prompt = [
    `Baton mail ${id} from ${formatAddress(context, from)}.`,
    'Baton wrote this prompt, not the person.',
    'The message comes with this prompt or wakes this session later. Until it does, there is nothing to do.',
  ].join(' ');
  return startBackgroundSession((await loadProjectContext(to.path)).checkout, prompt);
}

export function formatStartResult(context: MailContext, { message }: Thread, session?: BackgroundSession): string[] {
  const name = formatAddress(context, message.to);
  if (!session) return [`No session was started: a window is open at ${name}.`];
  return [
    `A session was started at ${name} for ${message.id}.`,
    `It runs in the background and never bypasses permissions; its prompts come to /board. To look in: claude attach ${session.jobId}`,
    session.usesWorktree
      ? `Claude Code has it edit files in a new worktree, so ${name} changes only when that branch is merged. Its report offers the merge.`
      : `It edits the files in ${message.to.path} itself.`,
  ];
}
