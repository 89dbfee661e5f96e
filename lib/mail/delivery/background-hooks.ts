// The hooks that run in the background. Each checks the session's mail, and wakes it if something is due.
// They deliver no text, because only the prompt that follows has the permission mode.
import { basename, dirname } from 'node:path';
import { getClientSession, isHookDryRun } from '../../claude-code/client-session.ts';
import type { HookInput } from '../../claude-code/hook-input.ts';
import { hasConversation, listLiveProcesses, readLiveSession } from '../../claude-code/live-sessions.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import { findClientRecord, updateClientRecord } from '../../context/client-records.ts';
import { enableGuard, readGuardState } from '../../tool-guard/guard-state.ts';
import { waitUntil } from '../../utils/async.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { getWatchedKeys, type MailContext } from '../context.ts';
import { readThread } from '../ledger/ledger.ts';
import { parseMarkerName } from '../ledger/mailbox.ts';
import { loadHookMailContext } from '../load-context.ts';
import { removeStopRequest } from '../stop-request.ts';
import { LAUNCH_OPTIONS_WAKE_TIMEOUT_MS, waitForReceipts, wakeIfDue, withLedgerTimeout } from './wake.ts';
import { recordWatchedMailboxes } from './watch.ts';

/** How long a marker may precede its record. A sync tool delivers files in any order. */
const SYNCED_RECORD_TIMEOUT_MS = 60_000;
const LOCAL_RECORD_TIMEOUT_MS = 400;
const CLIENT_RECORD_TIMEOUT_MS = 3000;

/** Claude Code does not wait for these hooks, so they have the time to wait for a sync tool. */
export const BACKGROUND_HOOK_OPTIONS = { deadlineMs: SYNCED_RECORD_TIMEOUT_MS + 2 * LAUNCH_OPTIONS_WAKE_TIMEOUT_MS };

export async function handleFileChanged(input: HookInput): Promise<HookReply | undefined> {
  const context = input.event === 'unlink' ? undefined : await loadInteractiveContext(input);
  if (!context) return undefined;
  await waitForRecord(context, input.file_path ?? '');
  return wakeIfDue(context);
}

/** Opening a session starts its waiting mail, with no prompt. */
export async function handleSessionOpen(input: HookInput): Promise<HookReply | undefined> {
  const client = getClientSession(input);
  if (isHookDryRun() || !client.isAttended || !input.cwd) return undefined;
  // The briefing hook writes the client record, and its output should come first.
  await waitUntil(CLIENT_RECORD_TIMEOUT_MS, () => withLedgerTimeout(findClientRecord(client)));
  const context = await loadInteractiveContext(input);
  if (!context) return undefined;
  if (input.source === 'fork') await inheritGuardState(context);
  return wakeIfDue(context);
}

export async function handleStop(input: HookInput): Promise<HookReply | undefined> {
  const context = await loadInteractiveContext(input);
  if (!context) return undefined;
  const { client, clientRecord } = context;
  const scheduled = input.session_crons?.map(({ prompt }) => hashToFileName(prompt)) ?? [];
  if (String(scheduled) !== String(clientRecord?.scheduled ?? [])) {
    await updateClientRecord(client, (record) => ({ ...record, scheduled }));
  }
  // The turn has ended by itself, so there is nothing left to stop.
  await removeStopRequest(client.session);
  return wakeIfDue(context, { stall: 'turn-ended', finalReply: input.last_assistant_message });
}

/** Does not wake this session, because its next request would most likely fail too. */
export async function handleStopFailure(input: HookInput): Promise<undefined> {
  const context = await loadInteractiveContext(input);
  const finalReply = input.last_assistant_message ?? input.error;
  if (context) await waitForReceipts(context, { stall: 'api-error', finalReply });
}

async function loadInteractiveContext(input: HookInput): Promise<MailContext | undefined> {
  const context = await withLedgerTimeout(loadHookMailContext(input));
  if (!context || !hasConversation(await readLiveSession(context.client.pid))) return undefined;
  const { client, clientRecord, location, guardState } = context;
  // An ended record means that this hook has outlived its session.
  if (clientRecord && !clientRecord.endedAt) await recordWatchedMailboxes(context, input.cwd);
  if (location.isExcluded || !client.isAttended) return undefined;
  // Read the state again with a timeout, so that the transcript can confirm a user prompt.
  return guardState?.prompt ? { ...context, guardState: await readGuardState(client) } : context;
}

/** The ← key continues a conversation under a new session id, even in the middle of a turn. */
async function inheritGuardState({ client }: MailContext): Promise<void> {
  const processes = await listLiveProcesses();
  const jobId = processes.find(({ pid }) => pid === client.pid)?.jobId;
  const parentSession = jobId && processes.find(({ parkedJobId }) => parkedJobId === jobId)?.sessionId;
  const parentState = parentSession && (await readGuardState({ session: parentSession }));
  if (parentState && !(await readGuardState(client))) await enableGuard(client, parentState);
}

async function waitForRecord(context: MailContext, markerPath: string): Promise<void> {
  const marker = parseMarkerName(basename(markerPath));
  if (!marker || !getWatchedKeys(context).includes(basename(dirname(markerPath)))) return;
  const isEventMarker = marker.suffix.includes('-');
  await waitUntil(context.app.config.mail.dir ? SYNCED_RECORD_TIMEOUT_MS : LOCAL_RECORD_TIMEOUT_MS, async () => {
    const thread = await withLedgerTimeout(readThread(context.ledgerDirectory, marker.id));
    return (thread?.isComplete && (!isEventMarker || thread.events.has(marker.suffix))) || undefined;
  });
}
