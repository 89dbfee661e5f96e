// Sync's part of the background job. It never changes this machine's files, since a session may be using them.
import type { Config } from '../config/config.ts';
import { logDebug } from '../fs/debug-log.ts';
import { sleep } from '../utils/async.ts';
import { getErrorCode, getErrorMessage } from '../utils/errors.ts';
import { readCachedComparison } from './comparison-cache.ts';
import { MCP_SERVERS_ENTRY } from './documents.ts';
import { hasMasterUpdate, isJournalPublished } from './master-update.ts';
import { createSyncPlan } from './plan.ts';
import { type PushResult, sendChanges } from './push.ts';
import { selectAutomaticChanges } from './push-policy.ts';
import { loadSyncScope, type SyncScope } from './scope.ts';
import { refreshComparisonCache } from './session-start.ts';
import { hasSynced } from './state.ts';
import { withSyncLock } from './writes.ts';

/** A file that was just written cannot be cached until its timestamps are stable. */
const TIMESTAMP_SETTLE_MS = 30;

/** Pushes local changes if `sync.autoPush` is on, and spares the next start its comparison. */
export async function pushAutomatically({ config }: { config: Config }): Promise<void> {
  if (!config.sync.dir || config.loadError) return;
  // The cache does not cover MCP servers, because Claude Code rewrites their file constantly.
  if (!config.sync.include.includes(MCP_SERVERS_ENTRY) && (await readCachedComparison(config, false))) return;

  const scope = await loadSyncScope(config);
  let plan = await createSyncPlan(scope);
  if (!hasSynced(plan.snapshot.state)) return;
  const hasError = plan.snapshot.state.autoPushError !== undefined;
  if (selectAutomaticChanges(plan).length > 0 || hasError || hasMasterUpdate(plan) || !isJournalPublished(plan)) {
    const { sent } = await sendAutomaticChanges(scope);
    logDebug('sync', 'automatic push', { changeCount: sent.length });
    await sleep(TIMESTAMP_SETTLE_MS);
    plan = await createSyncPlan(scope);
  }
  await refreshComparisonCache(config, plan);
}

export function sendAutomaticChanges(scope: SyncScope): Promise<PushResult> {
  return withSyncLock(async () => {
    const plan = await createSyncPlan(scope);
    const selected = selectAutomaticChanges(plan);
    // Nobody sees this run, so it must not count a waiting change as shown, which `sync accept` would then apply.
    const { waiting, notPassed } = plan.snapshot.state;
    return sendChanges(plan, selected, { waiting, notPassed }).catch((error) => {
      if (getErrorCode(error) !== 'INVALID_FILE') throw error;
      // An invalid setting does not block the files. The next interactive start reports it.
      const fileChanges = selected.filter(({ kind }) => kind === 'file');
      return sendChanges(plan, fileChanges, { waiting, notPassed, autoPushError: getErrorMessage(error) });
    });
  });
}
