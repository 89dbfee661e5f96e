// Sync's part of `baton install --sync`.
import type { Config } from '../config/config.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { createDirectory } from '../fs/write.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { sendAutomaticChanges } from '../sync/auto-push.ts';
import { createSyncPlan, filterChanges, type SyncOptions } from '../sync/plan.ts';
import { applyMasterChanges, type PullResult } from '../sync/pull.ts';
import { pushLocalChanges } from '../sync/push.ts';
import { canCheckForSecrets, selectAutomaticChanges, updateAutoPushMarker } from '../sync/push-policy.ts';
import { loadPendingNotices } from '../sync/report.ts';
import { loadSyncScope, type SyncScope } from '../sync/scope.ts';
import { adoptIncludeList, needsNewMaster } from '../sync/setup.ts';
import { hasSynced, readSyncState } from '../sync/state.ts';
import { withSyncLock } from '../sync/writes.ts';
import { joinLines, printLine } from './output.ts';
import { renderPlan, renderPull, renderPush, renderSent } from './sync-render.ts';

interface SyncSetupOptions {
  dryRun?: boolean;
  /** Asks whether to apply the changes that wait. Without it, they keep waiting. */
  confirm?(message: string): Promise<boolean>;
}

/** Creates or joins the master. */
export async function setUpSync(config: Config, { dryRun = false, confirm }: SyncSetupOptions): Promise<void> {
  let scope = await loadSyncScope(config);
  if (!dryRun) await updateAutoPushMarker(config.sync);
  if (await needsNewMaster(scope)) return createMaster(scope, dryRun);

  const join = !hasSynced(await readSyncState(scope.masterDirectory));
  const include = join && (await adoptIncludeList(scope, dryRun));
  if (include) {
    printLine(sanitizeLine(`Syncing what the master's sync.include names: ${include.join(', ')}`));
    scope = await loadSyncScope({ ...config, sync: { ...config.sync, include } });
  }
  if (dryRun) return printLine(renderPlan(await createSyncPlan(scope, { join })));

  const { plan } = await synchronize(scope, { join });
  if (filterChanges(plan, 'waiting').length === 0) return;
  const message = 'Apply the changes that wait, as shown above? They can run code on this machine.';
  if (await confirm?.(message)) await synchronize(scope, { accept: true });
}

async function createMaster(scope: SyncScope, dryRun: boolean): Promise<void> {
  const displayPath = sanitizeLine(abbreviateHome(scope.masterDirectory));
  if (dryRun) return printLine(`A master would be created in ${displayPath}, from this machine.`);
  await createDirectory(scope.masterDirectory);
  const result = await withSyncLock(() => pushLocalChanges(scope, { filter: canCheckForSecrets }));
  printLine(joinLines(`Created the master in ${displayPath}.`, renderPush(result)));
  await (await loadPendingNotices(result.plan, result.state)).markShownByCommand();
}

/** Pulls, and then pushes what `sync.autoPush` would. */
async function synchronize(scope: SyncScope, options: SyncOptions): Promise<PullResult> {
  let result = await withSyncLock(() => applyMasterChanges(scope, options));
  let pushedText: string | undefined;
  if (selectAutomaticChanges(result.plan).length > 0) {
    const { plan, state, sent } = await sendAutomaticChanges(scope);
    result = { ...result, plan, state };
    pushedText = sent.length > 0 ? renderSent(sent) : undefined;
  }
  printLine(joinLines(pushedText, renderPull(result)));
  await (await loadPendingNotices(result.plan, result.state, result.appliedAt)).markShownByCommand();
  return result;
}
