import { loadProjectContext } from '../context/project-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { registerProject } from '../projects/resolve-project.ts';
import { DAY } from '../utils/dates.ts';
import { UserError } from '../utils/errors.ts';
import { isLocalAddress, type MailContext } from './context.ts';
import { applyReceiverSettings, isBypassingPermissions } from './delivery/inbound-policy.ts';
import { createMessageId, createSignature, writeMessage } from './ledger/ledger.ts';
import type { Thread } from './ledger/lifecycle.ts';
import { publishAddress, SIDE_MARKERS, writeMailboxMarker } from './ledger/mailbox.ts';
import { validateLine } from './ledger/protocol.ts';
import type { MailMessage, QuoteEvidence } from './ledger/records.ts';

type MessageInput = Pick<MailMessage, 'to' | 'grade' | 'intent' | 'file' | 'body' | 'isPlain'>;

/** Validates `input` and builds a message from it. The origin follows from `evidence` alone. */
export async function createMessage(
  context: MailContext,
  input: MessageInput,
  evidence: QuoteEvidence,
): Promise<MailMessage> {
  if (input.grade === 'HO' && !input.body) {
    throw new UserError('INVALID_ARGUMENT', 'An HO needs an instruction file: add --file FILE, or --file - for stdin.');
  }
  const signature = createSignature(context);
  return {
    id: createMessageId(signature.at),
    ...signature,
    expiresAt: signature.at + context.app.config.mail.expiresInDays * DAY,
    from: context.ownAddress,
    ...input,
    intent: validateLine(input.intent, 'intent'),
    origin: evidence.prompt === undefined ? 'lc' : 'user',
    ...evidence,
    bypasses: await isBypassingPermissions(context),
  };
}

export async function sendMessage(context: MailContext, message: MailMessage): Promise<Thread> {
  // Write the markers first, so that a sender that is killed in between leaves no message outside every mailbox.
  await addToMailboxes(context, message);
  return applyReceiverSettings(context, await writeMessage(context.ledgerDirectory, message));
}

/** Writes the message's marker into both mailboxes, which wakes the receiver. */
export async function addToMailboxes(context: MailContext, { id, from, to }: MailMessage): Promise<void> {
  const { ledgerDirectory } = context;
  await publishAddress(ledgerDirectory, from);
  if (isLocalAddress(context, to)) {
    await publishAddress(ledgerDirectory, to);
    // The mail then follows a directory that is moved before a session has run in it. The sandbox denies this write.
    await loadProjectContext(to.path).then(registerProject).catch(discardError('register receiver project'));
  }
  await Promise.all([
    writeMailboxMarker(ledgerDirectory, from.key, id, SIDE_MARKERS.sender),
    writeMailboxMarker(ledgerDirectory, to.key, id, SIDE_MARKERS.receiver),
  ]);
}
