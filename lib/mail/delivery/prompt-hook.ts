// UserPromptSubmit. Mail is delivered with a prompt, because only this event has the session's permission mode.
import { getRemainingMs, RESERVE_MS, withDeadline } from '../../claude-code/deadline.ts';
import type { HookInput } from '../../claude-code/hook-input.ts';
import { type ClassifiedPrompt, classifyPrompt } from '../../claude-code/prompts.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import { createClientRecord, writeClientRecord } from '../../context/client-records.ts';
import { writeModeHint } from '../../context/shell-hints.ts';
import { logDebug } from '../../fs/debug-log.ts';
import { logError } from '../../fs/log.ts';
import type { LocalizedText } from '../../messages/language.ts';
import { MAIL_MESSAGES } from '../../messages/mail.ts';
import { type OutputBlock, renderWithinBudget } from '../../output/budget.ts';
import { sanitizeLine } from '../../output/sanitize.ts';
import { formatSystemMessage } from '../../output/section.ts';
import { enableGuard } from '../../tool-guard/guard-state.ts';
import { getErrorMessage } from '../../utils/errors.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { pluralize } from '../../utils/text.ts';
import type { MailContext } from '../context.ts';
import { AUTHORITY_NOTE, buildDeliveryBlocks, describeIncoming } from '../format/message.ts';
import { buildNotificationBlocks, formatNotificationLine } from '../format/notification.ts';
import { loadActiveThreads } from '../ledger/active-threads.ts';
import { tryRecordAttempt } from '../ledger/attempts.ts';
import { readThread } from '../ledger/ledger.ts';
import { getThreadStatus } from '../ledger/lifecycle.ts';
import { listUnseenIds, markSeen, markUnseen } from '../ledger/mailbox.ts';
import { MAX_HOPS } from '../ledger/protocol.ts';
import { loadHookMailContext } from '../load-context.ts';
import { readStopRequest, removeStopRequest } from '../stop-request.ts';
import {
  type DueItem,
  dismissNotification,
  findConcurrentAttempt,
  getHopCount,
  isShownByBoard,
  listDueItems,
  MAX_ITEMS_PER_PROMPT,
} from './due.ts';
import { applyInboundPolicy, recordLaunchOptions } from './inbound-policy.ts';
import { recordWatchedMailboxes } from './watch.ts';

/** A prompt's transcript entry may be this much older than its hook. */
const PROMPT_LEAD_MS = 2000;

/** Collects what one prompt delivers. */
export class PromptDelivery {
  /** For Claude, one section per item. */
  readonly sections: OutputBlock[][] = [];
  /** For the user, one line per item. */
  readonly notices: LocalizedText[] = [];
  readonly ids: string[] = [];
  hops = 0;
  /** The prompt is another session's message, even if Baton adds nothing to it. */
  isFromPeer = false;
  /** The prompt itself must not reach the model. */
  shouldBlockPrompt = false;

  constructor(
    readonly context: MailContext,
    readonly prompt: ClassifiedPrompt,
  ) {}

  /** Adds `item` and returns `true`, unless another session has just offered it or the hop limit is reached. */
  async offer(item: DueItem): Promise<boolean> {
    const { context, prompt } = this;
    const { thread, notification } = item;
    const { id, from } = thread.message;
    const notice = notification
      ? formatNotificationLine(context, thread, notification)
      : MAIL_MESSAGES.received(describeIncoming(context, thread));
    // Sessions that answer each other's every message would never stop.
    if (prompt.kind !== 'user' && getHopCount(item) > MAX_HOPS) {
      this.notices.push(MAIL_MESSAGES.hopLimit(MAX_HOPS, notice));
      return false;
    }
    const blocks = notification
      ? await buildNotificationBlocks(context, thread, notification)
      : buildDeliveryBlocks(context, thread);
    const offer = { line: sanitizeLine(blocks[0]?.label ?? ''), transcript: context.clientRecord?.transcript };
    if (!(await tryRecordAttempt(context, item, offer))) return false;
    logDebug('mail', 'offered', { subject: item.subject, attempt: item.attempts.length });
    this.add(blocks, notice, getHopCount(item));
    this.ids.push(id);
    if (prompt.kind !== 'user' && notification?.side === 'receiver') await markUnseen(from, id);
    return true;
  }

  add(blocks: OutputBlock[], notice: LocalizedText, hops: number): void {
    this.sections.push(blocks);
    this.notices.push(notice);
    this.hops = Math.max(this.hops, hops);
  }
}

export async function deliverAtPrompt(input: HookInput): Promise<HookReply | undefined> {
  const loadedContext = input.prompt === undefined ? undefined : await loadHookMailContext(input);
  if (!loadedContext) return undefined;
  const context = await recordPrompt(loadedContext, input);
  const prompt = classifySessionPrompt(context, input.prompt ?? '');
  const delivery = new PromptDelivery(context, prompt);
  if (context.location.isExcluded) return void (await updateGuardState(delivery));

  await withDeadline(context.ledgerDirectory, RESERVE_MS.collectMail, collectMail(delivery)).catch((error) => {
    logError('mail', error);
    delivery.notices.push(MAIL_MESSAGES.skipped(getErrorMessage(error)));
  });
  // After a timeout `collectMail` may still add to `delivery`. What it adds now is offered again later.
  const sections = [...delivery.sections];
  await updateGuardState(delivery);

  const { notices, shouldBlockPrompt } = delivery;
  const message = formatSystemMessage(notices);
  if (sections.length > 0) return { message, context: renderWithinBudget([...sections, [{ label: AUTHORITY_NOTE }]]) };
  if (prompt.kind !== 'wake-up' && !shouldBlockPrompt) return { message };
  return { block: notices.length > 0 ? message : formatSystemMessage([MAIL_MESSAGES.alreadyHandled]) };
}

/** A scheduled prompt looks like a typed one, so it is recognised by the hashes that the Stop hook recorded. */
function classifySessionPrompt({ clientRecord }: MailContext, text: string): ClassifiedPrompt {
  const isScheduled = clientRecord?.scheduled?.length && clientRecord.scheduled.includes(hashToFileName(text));
  return isScheduled ? { kind: 'client' } : classifyPrompt(text);
}

/** Writes the hints that let the shell launcher handle the next prompt without Node. */
async function recordPrompt(context: MailContext, input: HookInput): Promise<MailContext> {
  const { client, location } = context;
  if (!client.session) return context;
  // A session without a record was opened before the install, and so watches no mailbox.
  const needsRecord = !context.clientRecord && !location.isExcluded;
  const newRecord = needsRecord ? createClientRecord(location, client, input.transcript_path) : undefined;
  if (newRecord) newRecord.isDeaf = true;
  await Promise.all([
    newRecord && writeClientRecord(newRecord),
    writeModeHint(client.session, input.permission_mode),
    recordWatchedMailboxes(context, input.cwd),
  ]).catch((error) => logError('mail', error));
  return { ...context, clientRecord: newRecord ?? context.clientRecord };
}

/** Enables the guard for a turn that mail began. A user prompt disables it once the transcript confirms its author. */
async function updateGuardState(delivery: PromptDelivery): Promise<void> {
  const { context, prompt } = delivery;
  const { client, clientRecord, guardState } = context;
  const now = Date.now();
  const hasMail = delivery.sections.length > 0 || delivery.isFromPeer;
  const mailState = hasMail
    ? ({ cause: 'woken', since: now, hops: delivery.hops, about: delivery.ids } as const)
    : undefined;
  if (prompt.kind !== 'user') return mailState && enableGuard(client, mailState);
  const state = guardState ?? (mailState && { ...mailState, since: now - PROMPT_LEAD_MS });
  if (state) await enableGuard(client, { ...state, prompt: { at: now, transcript: clientRecord?.transcript } });
}

async function collectMail(delivery: PromptDelivery): Promise<void> {
  const { context, prompt } = delivery;
  const { client, permissionMode, ownAddress } = context;
  if (permissionMode === 'plan') await recordLaunchOptions(context, getRemainingMs() / 2);
  if (prompt.kind === 'peer') {
    await (await import('../native/receive.ts')).receiveNativeMessage(delivery, prompt.text);
  } else if (prompt.kind === 'delivery-notice') {
    await (await import('../native/receive.ts')).recordDeliveryNotice(delivery, prompt);
  } else if (client.isAttended) {
    await offerDueItems(delivery);
  }
  await clearStopRequest(delivery);
  if (prompt.kind === 'user' && client.isAttended) await markSeen(ownAddress, await listUnseenIds(ownAddress));
}

async function offerDueItems(delivery: PromptDelivery): Promise<void> {
  const { context, prompt } = delivery;
  const mail = await loadActiveThreads(context);
  // Several wake-ups can arrive together, before the transcript shows what the first one delivered.
  const isInFlight = (item: DueItem): boolean =>
    findConcurrentAttempt(context, mail, item)?.offer !== undefined ||
    (prompt.kind === 'wake-up' && item.attempts.at(-1)?.offer !== undefined);
  const items = listDueItems(context, mail).filter((item) => !isInFlight(item));
  for (const [index, item] of items.entries()) {
    const { thread, notification } = item;
    if (delivery.sections.length === MAX_ITEMS_PER_PROMPT) {
      const label = `${pluralize(items.length - index, 'more item')} of mail will come when this turn ends.`;
      delivery.sections.push([{ label }]);
      return;
    }
    if (!notification) {
      await offerMessage(context, item, delivery);
    } else if (notification.stall !== 'prompt') {
      await delivery.offer(item);
    } else {
      // Only the user can answer a permission prompt, so this notification costs no model call.
      if (!isShownByBoard(context, item)) delivery.notices.push(formatNotificationLine(context, thread, notification));
      await dismissNotification(context, item);
    }
  }
}

async function offerMessage(context: MailContext, item: DueItem, delivery: PromptDelivery): Promise<void> {
  // If the session's flags take too long to read here, the Stop hook has the time.
  if (!(await recordLaunchOptions(context, getRemainingMs() / 2)) && item.attempts.length === 0) return;
  const thread = await applyInboundPolicy(context, item.thread);
  if (thread.state === 'queued') await delivery.offer(item);
  if (thread.state === 'held') delivery.notices.push(MAIL_MESSAGES.held(describeIncoming(context, thread)));
  if (thread.state === 'refused') delivery.notices.push(MAIL_MESSAGES.refused(describeIncoming(context, thread)));
}

/** New instructions end a stop request. Mail about another message does so only after the stop has taken effect. */
async function clearStopRequest({ context, prompt, ids, sections }: PromptDelivery): Promise<void> {
  const { session } = context.client;
  const id = await readStopRequest(session);
  if (!id) return;
  const thread = await readThread(context.ledgerDirectory, id);
  const hasStopped = !thread || getThreadStatus(thread) !== 'working';
  const shouldClear = prompt.kind === 'user' || ids.includes(id) || (hasStopped && sections.length > 0);
  if (shouldClear) await removeStopRequest(session);
}
