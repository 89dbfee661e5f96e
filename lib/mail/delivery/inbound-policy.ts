// Whether a message may reach Claude. Every route to a message's text goes through this file.
import { getDefaultVerdict, type InboundVerdict, isBypassMode, readInboundPolicy } from '../../claude-code/inbound.ts';
import { type LaunchOptions, readLaunchOptions } from '../../claude-code/launch-flags.ts';
import { updateClientRecord } from '../../context/client-records.ts';
import { logDebug } from '../../fs/debug-log.ts';
import { memoize } from '../../utils/collections.ts';
import { getOwnKeys, isLocalAddress, isOnSide, type MailContext } from '../context.ts';
import { appendEventIfValid } from '../ledger/ledger.ts';
import { findLastEvent, isPending, type Thread } from '../ledger/lifecycle.ts';
import type { MailAddress, MailMessage } from '../ledger/records.ts';

const LAUNCH_OPTIONS_TIMEOUT_MS = 3000;

interface PolicyDecision {
  verdict: InboundVerdict;
  reason?: string;
}

const launchOptionsCache = new WeakMap<MailContext, Promise<LaunchOptions | undefined>>();
const getPolicyCache = memoize((_context: MailContext) => new Map<string, Promise<InboundVerdict | undefined>>());

/** Returns the flags of the caller's Claude Code process, or `undefined` if they cannot be read. */
export function getLaunchOptions(
  context: MailContext,
  timeoutMs: number = LAUNCH_OPTIONS_TIMEOUT_MS,
): Promise<LaunchOptions | undefined> {
  const { client, clientRecord, location } = context;
  const recorded = client.session ? clientRecord?.launch : {};
  const options =
    launchOptionsCache.get(context) ??
    (recorded ? Promise.resolve(recorded) : readLaunchOptions(client, location.directory, timeoutMs));
  launchOptionsCache.set(context, options);
  return options;
}

/** For hooks: stores the flags in the client record, since a sandboxed command cannot read them. Returns success. */
export async function recordLaunchOptions(context: MailContext, timeoutMs: number): Promise<boolean> {
  const launch = await getLaunchOptions(context, Math.max(1, Math.round(timeoutMs)));
  if (launch && context.clientRecord && !context.clientRecord.launch) {
    context.clientRecord.launch = launch;
    await updateClientRecord(context.client, (record) => ({ ...record, launch }));
  }
  return launch !== undefined;
}

export async function isBypassingPermissions(context: MailContext): Promise<boolean> {
  const { client, permissionMode } = context;
  if (!client.session) return false;
  const dependsOnFlags = permissionMode === undefined || permissionMode === 'plan';
  return isBypassMode(permissionMode, dependsOnFlags ? await getLaunchOptions(context) : undefined);
}

/** Returns the configured policy of `address`. For another address than the caller's, only settings files count. */
export function getAddressPolicy(context: MailContext, address: MailAddress): Promise<InboundVerdict | undefined> {
  const cache = getPolicyCache(context);
  const policy = cache.get(address.key) ?? readAddressPolicy(context, address);
  cache.set(address.key, policy);
  return policy;
}

async function readAddressPolicy(context: MailContext, address: MailAddress): Promise<InboundVerdict | undefined> {
  const { project, checkout, directory } = context.location;
  if (getOwnKeys(context).includes(address.key)) {
    return readInboundPolicy([project.path, checkout, directory], await getLaunchOptions(context));
  }
  return readInboundPolicy(isLocalAddress(context, address) ? [address.path] : []);
}

function createConfiguredDecision(verdict: InboundVerdict): PolicyDecision {
  return { verdict, reason: `crossSessionInbound is "${verdict}" there` };
}

/** The fields of a message that the inbound policy depends on. */
export type PolicySubject = Pick<MailMessage, 'to' | 'bypasses'>;

async function decideInbound(context: MailContext, message: PolicySubject): Promise<PolicyDecision> {
  const launch = await getLaunchOptions(context);
  if (!launch) return { verdict: 'hold', reason: "that window's own flags could not be read" };
  const policy = await getAddressPolicy(context, message.to);
  if (policy) return createConfiguredDecision(policy);
  // Only a session's flags determine whether its plan mode counts as bypassing.
  const isModeUnknown = launch.hasHiddenFlags
    ? context.permissionMode === 'plan'
    : context.permissionMode === undefined && launch.bypassing === 'allowed';
  if (isModeUnknown) return { verdict: 'hold', reason: "that window's permission mode is not known" };
  const verdict = getDefaultVerdict(message.bypasses, await isBypassingPermissions(context));
  return { verdict, reason: 'exactly one of the two windows bypasses permissions' };
}

/** Returns whether the receiver may see the message, or the policy's input if the thread's history does not decide. */
export function getVisibility(thread: Thread): boolean | PolicySubject {
  const { to, bypasses, isPlain } = thread.message;
  const decision = findLastEvent(thread, 'held', 'refused', 'released');
  if (decision) return decision.kind === 'released';
  const wasReceived = findLastEvent(thread, 'delivered', 'accepted', 'objected', 'done') !== undefined;
  // Claude Code applies its policy to a plain message itself, and does not always report the result.
  if (isPlain) return wasReceived;
  return (wasReceived && !isPending(thread)) || { to, bypasses };
}

export async function resolveVisibility(context: MailContext, visibility: boolean | PolicySubject): Promise<boolean> {
  if (context.isUser) return true;
  return typeof visibility === 'boolean' ? visibility : (await decideInbound(context, visibility)).verdict === 'accept';
}

export async function canViewMessage(context: MailContext, thread: Thread): Promise<boolean> {
  const { session } = context.client;
  const isAssignee = thread.assignee !== undefined && thread.assignee.session === session;
  const visibility = getVisibility(thread);
  if (isOnSide(context, thread, 'sender') || (isAssignee && visibility !== false)) return true;
  return resolveVisibility(context, visibility);
}

/** Holds or refuses a queued message if Claude Code would do so in the caller's session. */
export async function applyInboundPolicy(context: MailContext, thread: Thread): Promise<Thread> {
  if (findLastEvent(thread, 'released')) return thread;
  return recordDecision(context, thread, await decideInbound(context, thread.message));
}

/** Holds or refuses a new message if the receiver's settings files say so. The sender cannot read its flags. */
export async function applyReceiverSettings(context: MailContext, thread: Thread): Promise<Thread> {
  const { to } = thread.message;
  const policy = isLocalAddress(context, to) ? await getAddressPolicy(context, to) : undefined;
  return recordDecision(context, thread, createConfiguredDecision(policy ?? 'accept'), { skipNotification: true });
}

async function recordDecision(
  context: MailContext,
  thread: Thread,
  { verdict, reason }: PolicyDecision,
  { skipNotification = false } = {},
): Promise<Thread> {
  logDebug('mail', 'inbound policy applied', { id: thread.message.id, verdict, reason });
  if (verdict === 'accept' || thread.state !== 'queued') return thread;
  const kind = verdict === 'hold' ? 'held' : 'refused';
  return appendEventIfValid(context, thread, { side: 'receiver', kind, text: reason, skipNotification });
}
