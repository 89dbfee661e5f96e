// One invalid value makes Claude Code ignore all of settings.json, with the deny rules and Baton's hooks.
// So a value whose type Baton does not know is written only once `claude doctor` has passed it.
import * as z from 'zod/mini';
import { findClient, validateSettingsWithClient } from '../claude-code/client.ts';
import { isPreference } from '../claude-code/settings-schema.ts';
import type { LocalizedText } from '../messages/language.ts';
import { SYNC_REASONS } from '../messages/sync.ts';
import { MCP_DOCUMENT_NAME, SETTINGS } from './documents.ts';
import { applyEdits, type Leaf } from './leaves.ts';
import { filterChanges, getDocumentChanges, getIncomingValue, type SyncChange, type SyncPlan } from './plan.ts';

interface ValidatedPlan {
  /** With the incoming changes that did not pass turned into waiting ones. */
  plan: SyncPlan;
  objections: string[];
}

/** The common settings, in the forms that Claude Code is known to accept. Any subset of them is valid too. */
function createKnownSettingsSchema(): z.ZodMiniType {
  const text = z.string().check(z.minLength(1));
  const texts = z.array(text);
  const command = { type: z.literal('command'), command: text };
  const hook = z.strictObject({
    ...command,
    args: z.optional(z.array(z.string())),
    timeout: z.optional(z.number().check(z.gt(0))),
    async: z.optional(z.boolean()),
    statusMessage: z.optional(text),
  });
  const permissions = z.strictObject({
    allow: texts,
    deny: texts,
    ask: texts,
    additionalDirectories: texts,
    defaultMode: z.enum(['default', 'plan', 'acceptEdits', 'bypassPermissions', 'dontAsk']),
  });
  const settings = z.strictObject({
    env: z.record(text, z.string()),
    permissions: z.partial(permissions),
    hooks: z.record(text, z.array(z.strictObject({ matcher: z.optional(z.string()), hooks: z.array(hook) }))),
    statusLine: z.strictObject({ ...command, padding: z.optional(z.number()) }),
    enabledPlugins: z.record(text, z.boolean()),
    apiKeyHelper: text,
    plansDirectory: text,
    cleanupPeriodDays: z.int().check(z.gte(1)),
    disableAllHooks: z.boolean(),
  });
  return z.partial(settings);
}

/** Returns a test for whether replacing the leaf `from` by `to` is certain to keep valid settings valid. */
export function createEditValidator(): (from: Leaf | undefined, to: Leaf | undefined) => boolean {
  const schema = createKnownSettingsSchema();
  return (from, to) => {
    const leaf = (to ?? from) as Leaf;
    // Removing a member of an unknown object could leave it without a required one.
    if (leaf.path.length === 1 && (!to || isPreference(leaf.path[0] ?? '', to.value))) return true;
    return schema.safeParse(applyEdits(SETTINGS, {}, [{ to: leaf }])).success;
  };
}

/** With `timeoutMs`, the client is asked only once. */
export async function validateIncomingChanges(plan: SyncPlan, timeoutMs?: number): Promise<ValidatedPlan> {
  const incoming = filterChanges(plan, 'incoming');
  const pair = plan.snapshot.documents.find(({ document }) => document === SETTINGS);
  const settingsChanges = pair ? getDocumentChanges(pair, incoming) : [];
  const unverified: SyncChange[] = settingsChanges.filter(({ reason }) => reason);
  const hold = (held: SyncChange[], reason: LocalizedText, objections: string[] = []): ValidatedPlan => {
    const toWaiting = (change: SyncChange): SyncChange => ({ ...change, status: 'waiting', reason });
    const changes = plan.changes.map((change) => (held.includes(change) ? toWaiting(change) : change));
    return { plan: { ...plan, changes }, objections };
  };

  if (!findClient()) {
    const isValidEdit = createEditValidator();
    const unknown = settingsChanges.filter(({ reason, local, master }) => reason && !isValidEdit(local, master));
    const mcpChanges = incoming.filter((change) => change.pair.master.name === MCP_DOCUMENT_NAME);
    return hold([...unknown, ...mcpChanges], SYNC_REASONS.needsClient);
  }
  if (!pair || unverified.length === 0) return { plan, objections: [] };

  const query = (changes: SyncChange[]): ReturnType<typeof validateSettingsWithClient> =>
    validateSettingsWithClient(getIncomingValue(pair, changes), timeoutMs);
  const answer = await query(settingsChanges);
  if (answer.length === 0) return { plan, objections: [] };

  // One invalid key need not block the others, if they pass without it.
  const objections = Array.isArray(answer) ? answer : [];
  const getTopLevelKey = (text: string): string | undefined => text.split(/[.:]/)[0];
  const named = unverified.filter(({ name }) => objections.map(getTopLevelKey).includes(getTopLevelKey(name)));
  const shouldRetry = timeoutMs === undefined && named.length > 0 && named.length < unverified.length;
  const othersPass = shouldRetry && (await query(settingsChanges.filter((one) => !named.includes(one)))).length === 0;
  return hold(othersPass ? named : unverified, SYNC_REASONS.rejectedByClient, objections);
}
