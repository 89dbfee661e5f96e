// A start that has no cached comparison: compare in full, pull, and report.
import { getRemainingMs, RESERVE_MS } from '../claude-code/deadline.ts';
import { INSTALL_MANIFEST_PATH } from '../claude-code/install-manifest.ts';
import { LAUNCH_ONLY_KEYS } from '../claude-code/settings-structure.ts';
import type { Config } from '../config/config.ts';
import { isGlob } from '../config/globs.ts';
import type { SessionStartContext } from '../context/session-start-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { tryWithLock } from '../fs/lock.ts';
import { formatNames, SYNC_MESSAGES } from '../messages/sync.ts';
import { createLabelBlocks } from '../output/budget.ts';
import type { OutputSection } from '../output/section.ts';
import { compact } from '../utils/collections.ts';
import { formatList } from '../utils/text.ts';
import { type ComparisonInputs, clearCachedComparison, writeCachedComparison } from './comparison-cache.ts';
import { MCP_DOCUMENT_NAME } from './documents.ts';
import { getJournalDirectory, getJournalPath } from './journal.ts';
import { SHOWN_NOTICES_PATH, toAppliedChange } from './notices.ts';
import { createSyncPlan, filterChanges, getNames, type SyncChange, type SyncOptions, type SyncPlan } from './plan.ts';
import { applyMasterChanges, hasPendingChanges } from './pull.ts';
import { selectAutomaticChanges, updateAutoPushMarker } from './push-policy.ts';
import { formatAppliedChanges, formatSuggestion, loadPendingNotices, suggestForObstacles } from './report.ts';
import { loadSyncScope } from './scope.ts';
import { SYNC_STATE_PATH } from './state.ts';
import { SYNC_LOCK_NAME } from './writes.ts';

const LOCK_TIMEOUT_MS = 300;

export async function compareAtStart(start: SessionStartContext): Promise<SyncPlan> {
  return createSyncPlan(await loadSyncScope(start.app.config), getSyncOptions(start));
}

export async function pullAtStart(start: SessionStartContext, initialPlan: SyncPlan): Promise<OutputSection> {
  const { dryRun, client, app } = start;
  // A change to the config invalidates the cache, so the next start gets here.
  if (!dryRun) await updateAutoPushMarker(app.config.sync).catch(discardError('update auto-push marker'));
  const needsPull = await hasPendingChanges(initialPlan);
  const getTimeoutMs = (): number => Math.max(1, getRemainingMs(RESERVE_MS.validateSettings));
  const pull = () => applyMasterChanges(initialPlan.scope, getSyncOptions(start), getTimeoutMs);
  // Of several sessions that start at once, one pulls and reports it. The others find nothing left to do.
  const result = needsPull && !dryRun ? await tryWithLock(SYNC_LOCK_NAME, LOCK_TIMEOUT_MS, pull) : undefined;

  const { plan = initialPlan, applied = [], state = plan.snapshot.state, appliedAt } = result ?? {};
  const pending = await loadPendingNotices(plan, state, appliedAt);
  const showsPending = client.isAttended && !pending.isEmpty;
  if (!needsPull && !showsPending) await cacheComparison(app.config, plan, !pending.isEmpty);

  const previewedNames = dryRun ? getNames(filterChanges(plan, 'incoming')) : [];
  return {
    notices: compact(
      ...formatAppliedChanges(applied.map(toAppliedChange), false),
      ...(showsPending ? pending.lines : []),
      previewedNames.length > 0 && SYNC_MESSAGES.nextStartApplies(formatNames(previewedNames)),
      ...suggestForObstacles(plan).map(formatSuggestion),
    ),
    blocks: createLabelBlocks(describeForModel(applied)),
    reloadSkills: applied.some(({ name }) => /^(?:skills|commands)\//.test(name)),
    afterPrint: showsPending && !dryRun ? pending.markShown : undefined,
  };
}

/** For the background job: makes the cache agree with `plan`. */
export async function refreshComparisonCache(config: Config, plan: SyncPlan): Promise<void> {
  await clearCachedComparison();
  if (await hasPendingChanges(plan)) return;
  await cacheComparison(config, plan, !(await loadPendingNotices(plan, plan.snapshot.state)).isEmpty);
}

/** Only a launch enforces. `/resume` in a running client is not a launch. */
function getSyncOptions({ source, client, clientRecords }: SessionStartContext): SyncOptions {
  const isAlreadyRunning = source !== 'startup' && clientRecords.some(({ pid }) => pid === client.pid);
  return { enforce: source !== 'clear' && source !== 'compact' && !isAlreadyRunning };
}

/** Facts only, without values. The commands are for the user. */
function describeForModel(applied: SyncChange[]): string[] {
  const labels = getNames(applied).map((name) => {
    if (name === 'model') return 'model (this session still runs the old model)';
    return LAUNCH_ONLY_KEYS.includes(name) ? `${name} (this session keeps the old value)` : name;
  });
  return labels.length > 0 ? [`# Synced from the user's other machines at this start: ${formatList(labels, 12)}`] : [];
}

async function cacheComparison(config: Config, plan: SyncPlan, hasPendingNotices: boolean): Promise<void> {
  const { scope, snapshot } = plan;
  // A launch may yet reset an enforced key, and a file that was unreadable may become readable unchanged.
  const willBeReset = ({ name, master }: SyncChange): boolean => master !== undefined && scope.isEnforced(name);
  const hasUnreadable = snapshot.readErrors.size + snapshot.localListing.brokenLinks.length > 0;
  if (hasUnreadable || filterChanges(plan, 'unpushed', 'secret').some(willBeReset)) return;
  // The background job takes a valid cache to mean that it has nothing to push.
  if (selectAutomaticChanges(plan).length > 0) return;
  const notices = suggestForObstacles(plan).map(formatSuggestion);
  await writeCachedComparison(config, getComparisonInputs(plan), { notices, hasPendingNotices });
}

function getComparisonInputs({ scope, snapshot }: SyncPlan): ComparisonInputs {
  const { localListing: local, masterListing: master, documents, files, journals } = snapshot;
  // Claude Code constantly writes to its config directory and to the file that holds its MCP servers. The former is
  // an input only if a wildcard reads it. The background job watches the latter.
  const topLevelNames = scope.patterns.map((pattern) => pattern.split('/')[0] ?? '');
  const hasWildcard = topLevelNames.some(isGlob);
  const localDocuments = documents
    .filter(({ document }) => document.name !== MCP_DOCUMENT_NAME)
    .map((pair) => pair.local);
  const existingPaths = [
    ...master.directoryPaths,
    ...local.directoryPaths.slice(hasWildcard ? 0 : 1),
    ...localDocuments.filter(({ content }) => content).map(({ path }) => path),
    ...documents.filter((pair) => pair.master.content).map(({ masterPath }) => masterPath),
    ...files.filter((pair) => pair.local).map(({ name }) => local.getPath(name)),
    ...files.filter((pair) => pair.master.content).map(({ name }) => master.getPath(name)),
    ...master.conflictCopies.map(master.getPath),
    ...journals.others.map(({ machineId }) => getJournalPath(scope.masterDirectory, machineId)),
  ];
  const optionalPaths = [
    SYNC_STATE_PATH,
    SHOWN_NOTICES_PATH,
    INSTALL_MANIFEST_PATH,
    getJournalDirectory(scope.masterDirectory),
    ...snapshot.missingContentPaths,
    ...localDocuments.map(({ path }) => path),
    ...documents.map(({ masterPath }) => masterPath),
    ...(hasWildcard ? [] : topLevelNames.map(local.getPath)),
  ];
  return { readAt: snapshot.readAt, existingPaths, optionalPaths };
}
