// The receiving side of Claude Code's SendMessage, and its delivery notices. Both arrive as prompts.
import type { ClassifiedPrompt } from '../../claude-code/prompts.ts';
import { MAIL_MESSAGES } from '../../messages/mail.ts';
import { createLabelBlocks } from '../../output/budget.ts';
import { getOwnKeys } from '../context.ts';
import { createDueItem, findConcurrentAttempt } from '../delivery/due.ts';
import type { PromptDelivery } from '../delivery/prompt-hook.ts';
import { formatNotificationLine } from '../format/notification.ts';
import { loadActiveThreads } from '../ledger/active-threads.ts';
import { appendEventIfValid, readThread } from '../ledger/ledger.ts';
import { findLastEvent } from '../ledger/lifecycle.ts';
import { SIDE_MARKERS, writeMailboxMarker } from '../ledger/mailbox.ts';
import { formatHeadline, isNativeTextMatch, parseHeadline, parseNativeTextId } from '../ledger/protocol.ts';
import type { MailMessage } from '../ledger/records.ts';

const UNVERIFIED_ORIGIN_NOTE =
  "The ledger can't vouch for this message, so it counts as origin:lc: the sender's own judgement, not the person's word.";

export async function receiveNativeMessage(delivery: PromptDelivery, text: string): Promise<void> {
  const { context } = delivery;
  delivery.isFromPeer = true;
  delivery.hops = (context.guardState?.hops ?? 0) + 1;
  const message = (await readThread(context.ledgerDirectory, parseNativeTextId(text) ?? ''))?.message;
  if (message && getOwnKeys(context).includes(message.to.key) && isNativeTextMatch(text, message)) {
    return offerRecordedMessage(delivery, message);
  }
  const headline = parseHeadline(text);
  if (!headline) return;
  const demoted = formatHeadline({ ...headline, origin: 'lc' });
  delivery.add(createLabelBlocks([UNVERIFIED_ORIGIN_NOTE, demoted]), MAIL_MESSAGES.unverifiedOrigin(demoted), 0);
}

async function offerRecordedMessage(delivery: PromptDelivery, { id, to, isPlain }: MailMessage): Promise<void> {
  const { context } = delivery;
  // The message can arrive before the sender's PostToolUse hook has written this marker.
  await writeMailboxMarker(context.ledgerDirectory, to.key, id, SIDE_MARKERS.receiver);
  const mail = await loadActiveThreads(context, { filter: (entry) => entry.id === id });
  let thread = mail.threads[0]?.thread;
  // Claude Code delivers a message that it held only after the user has released it.
  if (thread?.state === 'held' && findLastEvent(thread, 'held')?.side === 'sender') {
    thread = await appendEventIfValid(context, thread, { side: 'receiver', kind: 'released', skipNotification: true });
  }
  const item = thread?.state === 'queued' && createDueItem(mail, thread);
  const isOffered = item && !findConcurrentAttempt(context, mail, item)?.offer && (await delivery.offer(item));
  // Otherwise the ledger has delivered it already, it was cancelled in transit, or the hop limit is reached.
  delivery.shouldBlockPrompt = !isOffered && !isPlain;
  delivery.isFromPeer = !delivery.shouldBlockPrompt;
}

/** A hold that expires in Claude Code continues in the ledger. */
export async function recordDeliveryNotice(
  { context, notices }: PromptDelivery,
  { nativeIds, outcome }: Extract<ClassifiedPrompt, { kind: 'delivery-notice' }>,
): Promise<void> {
  if (!outcome) return;
  const { threads } = await loadActiveThreads(context, {
    filter: ({ sideMarker }) => sideMarker === SIDE_MARKERS.sender,
  });
  for (const { thread } of threads) {
    if (!nativeIds.includes(findLastEvent(thread, 'dispatched')?.nativeId ?? '')) continue;
    const input = { side: 'sender', kind: outcome, text: "by Claude Code's own rule", skipNotification: true } as const;
    const updated = await appendEventIfValid(context, thread, input);
    const event = findLastEvent(updated, outcome);
    if (event) notices.push(formatNotificationLine(context, updated, event));
  }
}
