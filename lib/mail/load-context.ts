// Finds the session that a hook or a command runs under, and that session's current checkout.
import { getClientSession, isUserAtTerminal } from '../claude-code/client-session.ts';
import type { HookInput } from '../claude-code/hook-input.ts';
import { loadClientProjectContext } from '../context/client-location.ts';
import {
  type ClientRecord,
  findClientRecord,
  getClientCheckout,
  relocateClientRecord,
  updateClientRecord,
} from '../context/client-records.ts';
import { assertIncluded } from '../context/project-context.ts';
import { readLastPrompt } from '../context/shell-hints.ts';
import { discardError } from '../fs/debug-log.ts';
import { registerProject } from '../projects/resolve-project.ts';
import { readGuardState } from '../tool-guard/guard-state.ts';
import { createMailContext, type MailContext } from './context.ts';
import { publishAddress } from './ledger/mailbox.ts';

/** Returns `undefined` if there is no input, because the directory and the permission mode are then unknown. */
export async function loadHookMailContext(input: HookInput): Promise<MailContext | undefined> {
  return input.cwd ? loadMailContext(input.cwd, input) : undefined;
}

export async function loadCommandMailContext(): Promise<MailContext> {
  return { ...(await loadMailContext(process.cwd())), isUser: await isUserAtTerminal() };
}

/** Like `loadCommandMailContext`, but throws in an excluded project. */
export async function loadIncludedMailContext(): Promise<MailContext> {
  const context = await loadCommandMailContext();
  assertIncluded(context.location);
  return context;
}

async function loadMailContext(cwd: string, hookInput?: HookInput): Promise<MailContext> {
  const client = getClientSession(hookInput);
  const [storedRecord, lastPrompt, guardState] = await Promise.all([
    findClientRecord(client),
    readLastPrompt(client.session),
    readGuardState(client, 0),
  ]);
  const transcript = hookInput?.transcript_path ?? storedRecord?.transcript;
  const openedIn = (hookInput && process.env.CLAUDE_PROJECT_DIR) || undefined;
  const location = await loadClientProjectContext(client, storedRecord, { cwd, openedIn, transcript });
  const hasMoved = storedRecord && getClientCheckout(storedRecord) !== location.checkout;
  const refreshRecord = (record: ClientRecord): ClientRecord => ({
    ...(hasMoved ? relocateClientRecord(location, record) : record),
    transcript,
  });
  const context = createMailContext(location, client, storedRecord && refreshRecord(storedRecord));

  // Only hooks store a move, because a command may run inside the sandbox.
  if (hookInput && hasMoved) await updateClientRecord(client, refreshRecord);
  if (hookInput && hasMoved && !location.isExcluded) {
    await registerProject(location).catch(discardError('register project'));
    await publishAddress(context.ledgerDirectory, context.ownAddress).catch(discardError('publish mail address'));
  }
  const delegatedAddress = context.clientRecord?.left?.includes(location.project.path)
    ? await (await import('./availability.ts')).findDelegatedAddress(context)
    : undefined;
  return { ...context, delegatedAddress, permissionMode: hookInput?.permission_mode ?? lastPrompt?.mode, guardState };
}
