// The sending side of Claude Code's SendMessage, which writes to the same ledger as `baton mail send`.
import { getRemainingMs, RESERVE_MS } from '../../claude-code/deadline.ts';
import type { HookInput } from '../../claude-code/hook-input.ts';
import { listLiveSessions } from '../../claude-code/live-sessions.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import { discardError } from '../../fs/debug-log.ts';
import { formatByteSize } from '../../fs/read.ts';
import { MAIL_MESSAGES } from '../../messages/mail.ts';
import { createLabelBlocks, renderWithinBudget } from '../../output/budget.ts';
import { formatSystemMessage } from '../../output/section.ts';
import { redactSecrets } from '../../secrets/secrets.ts';
import { compact } from '../../utils/collections.ts';
import { UserError } from '../../utils/errors.ts';
import { truncateEnd } from '../../utils/text.ts';
import { findAddress, resolveAddress } from '../addresses.ts';
import { readAttachment } from '../attachment.ts';
import { getAvailability } from '../availability.ts';
import { formatAddress, type MailContext } from '../context.ts';
import { applyReceiverSettings } from '../delivery/inbound-policy.ts';
import { buildSentQuoteBlocks } from '../format/message.ts';
import { describeTextChanges, formatSendStatus } from '../format/send-result.ts';
import { appendEventIfValid, readThread, writeMessage } from '../ledger/ledger.ts';
import { findLastEvent } from '../ledger/lifecycle.ts';
import { closeMailboxEntry } from '../ledger/mailbox.ts';
import {
  formatHeadline,
  formatNativeText,
  formatPlainNativeText,
  isNativeTextMatch,
  MAX_FILE_BYTES,
  type MailHeadline,
  parseHeadline,
  parseNativeTextId,
} from '../ledger/protocol.ts';
import type { MailAddress, QuoteEvidence } from '../ledger/records.ts';
import { loadHookMailContext } from '../load-context.ts';
import { addToMailboxes, createMessage } from '../send.ts';
import { verifyUserQuote } from '../user-quote.ts';

const MAX_PLAIN_INTENT_CHARS = 200;
const QUOTE_LINE_PATTERN = /^[ \t]*(?:quote|인용|원문|引用)[ \t]*[:：][ \t]*["“「]?(.*?)["”」]?[ \t]*$/gim;
const QUOTED_TEXT_PATTERN = /["“「]([^"”」\n]+)["”」]/g;

interface SendMessageCall {
  recipient: string;
  text: string;
  cwd?: string;
}

/** The text to send in place of the call's own, and what the sender is told about it. */
interface RewrittenMessage {
  text: string;
  notes: string[];
}

/** Records the message but writes no mailbox marker yet, because the user may still deny the call. */
export async function recordNativeSend(input: HookInput): Promise<HookReply | undefined> {
  const { to: recipient, message: text } = input.tool_input ?? {};
  if (typeof recipient !== 'string' || typeof text !== 'string' || !text.trim()) return undefined;
  const context = await loadHookMailContext(input);
  if (!context || context.location.isExcluded) return undefined;
  const call = { recipient, text, cwd: input.cwd };
  const headline = parseHeadline(text);
  try {
    const rewritten = await (headline
      ? recordProtocolMessage(context, call, headline)
      : recordPlainMessage(context, call));
    if (!rewritten) return undefined;
    const updatedInput = { ...input.tool_input, message: rewritten.text };
    return { updatedInput, context: renderWithinBudget([createLabelBlocks(rewritten.notes)]) };
  } catch (error) {
    if (error instanceof UserError && headline) return { deny: error.message };
    throw error;
  }
}

/** Only a message to another project's session is recorded, and not one to a teammate or a subagent. */
async function recordPlainMessage(context: MailContext, call: SendMessageCall): Promise<RewrittenMessage | undefined> {
  const to = await findSessionAddress(context, call.recipient);
  if (!to || to.key === context.ownAddress.key) return undefined;
  // Redact before truncating, so that no part of a secret remains.
  const redacted = redactSecrets(call.text).trim();
  const intent = truncateEnd(redacted.split('\n', 1)[0] ?? '', MAX_PLAIN_INTENT_CHARS);
  const body = redacted === intent ? undefined : truncateEnd(redacted, MAX_FILE_BYTES / 4);
  const input = { to, grade: 'TASK', intent, body, isPlain: true } as const;
  const message = await createMessage(context, input, { demotion: 'it is a plain SendMessage' });
  await writeMessage(context.ledgerDirectory, message);
  return { text: formatPlainNativeText(message.id, call.text), notes: [] };
}

async function recordProtocolMessage(
  context: MailContext,
  { recipient, text, cwd }: SendMessageCall,
  headline: MailHeadline,
): Promise<RewrittenMessage> {
  const furtherLines = text.trimStart().split(/\r?\n/).slice(1).join('\n').replace(/^\n+/, '').trimEnd();
  const to =
    (await findSessionAddress(context, recipient)) ??
    (await resolveAddress(context, removeAgentTag(recipient)).catch(discardError('resolve SendMessage recipient')));
  if (!to || to.key === context.ownAddress.key) {
    // A teammate or a remote session has no ledger in which to verify the origin.
    return {
      text: `${formatHeadline({ ...headline, origin: 'lc' })}\n${furtherLines}`.trim(),
      notes: [
        `Baton knows no other project behind "${recipient}", so this message is not in the ledger, and goes as origin:lc.`,
      ],
    };
  }
  if (Buffer.byteLength(furtherLines) > MAX_FILE_BYTES) {
    throw new UserError('LIMIT_EXCEEDED', `The message is over the limit of ${formatByteSize(MAX_FILE_BYTES)}.`);
  }
  const { grade, intent, file } = headline;
  const attachedText = await readAttachedText(context, headline, cwd);
  const input = { to, grade, intent, file, body: compact(furtherLines, attachedText).join('\n\n') || undefined };
  const evidence = await verifyNativeQuote(context, to, headline, text);
  const { message } = await writeMessage(context.ledgerDirectory, await createMessage(context, input, evidence));
  return {
    text: formatNativeText(message, furtherLines),
    notes: [...describeTextChanges('the message', text), ...describeTextChanges(file ?? '', attachedText)],
  };
}

/** ListAgents shows a tag in brackets after a session's name. */
function removeAgentTag(recipient: string): string {
  return recipient.replace(/ \[[^\]]*\]$/, '');
}

async function findSessionAddress(context: MailContext, recipient: string): Promise<MailAddress | undefined> {
  const [session, ...others] = (await listLiveSessions()).filter(
    ({ name, messagingSocketPath }) => name === removeAgentTag(recipient) || `uds:${messagingSocketPath}` === recipient,
  );
  return session && others.length === 0 ? findAddress(context, session.cwd) : undefined;
}

/** Only an HO requires its file. For another grade, the pointer may be a path in the receiver's project. */
async function readAttachedText(
  context: MailContext,
  { grade, file }: MailHeadline,
  cwd?: string,
): Promise<string | undefined> {
  if (grade === 'HO' && !file) {
    throw new UserError('INVALID_ARGUMENT', 'An HO needs an instruction file: name one at the end of the first line.');
  }
  if (!file || file === '-') return undefined;
  const attachment = readAttachment(context, file, cwd);
  return (await (grade === 'HO' ? attachment : attachment.catch(discardError('read attachment'))))?.body;
}

async function verifyNativeQuote(
  context: MailContext,
  to: MailAddress,
  headline: MailHeadline,
  text: string,
): Promise<QuoteEvidence> {
  if (headline.origin === 'lc') return { demotion: 'the sender said so' };
  const candidates = [QUOTE_LINE_PATTERN, QUOTED_TEXT_PATTERN].map((pattern) =>
    [...text.matchAll(pattern)].map(([, quote = '']) => quote),
  );
  const quotes = candidates.find((matches) => matches.length > 0) ?? [headline.intent];
  return verifyUserQuote(context, { to, quotes, timeoutMs: getRemainingMs(RESERVE_MS.findUserQuote) });
}

/** `success` only means that a session took the bytes. Without it, the ledger alone delivers a protocol message. */
export async function dispatchNativeSend(input: HookInput): Promise<HookReply | undefined> {
  const text = String(input.tool_input?.message);
  const id = parseNativeTextId(text);
  const context = id && (await loadHookMailContext(input));
  const recorded = context && (await readThread(context.ledgerDirectory, id));
  if (!recorded || findLastEvent(recorded, 'dispatched')) return undefined;
  const { message } = recorded;
  if (message.from.key !== context.ownAddress.key || !isNativeTextMatch(text, message)) return undefined;

  const { success, msg_id } = input.tool_response ?? {};
  const nativeId = success === true ? String(msg_id) : undefined;
  if (message.isPlain && !nativeId) return undefined;
  const dispatched = await appendEventIfValid(context, recorded, { side: 'sender', kind: 'dispatched', nativeId });
  if (message.isPlain) return void (await closeMailboxEntry(context.ledgerDirectory, message.from.key, id, 'sender'));
  await addToMailboxes(context, message);

  const thread = nativeId ? dispatched : await applyReceiverSettings(context, dispatched);
  const status = nativeId
    ? `Baton recorded it as ${id}. It is ${thread.state}, and news of it comes by itself.`
    : `No such session is live, so Baton took it and it needs no sending again: ${formatSendStatus(context, thread, await getAvailability(context, message.to))}`;
  const origin = message.demotion ? `It is origin:lc: ${message.demotion}.` : 'It is origin:user.';
  return {
    context: renderWithinBudget([[...createLabelBlocks([status, origin]), ...buildSentQuoteBlocks(message)]]),
    message: nativeId
      ? undefined
      : formatSystemMessage([MAIL_MESSAGES.keptInLedger(id, formatAddress(context, message.to))]),
  };
}
