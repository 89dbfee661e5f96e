import type { Command } from 'commander';
import { getConfig } from '../config/config.ts';
import { reloadAppContext } from '../context/app-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { normalizeSeparators } from '../fs/paths.ts';
import { formatLeafValue } from '../sync/notices.ts';
import { createSyncPlan, filterChanges, getNames, getNextState, isDiscarded, type SyncOptions } from '../sync/plan.ts';
import { applyMasterChanges } from '../sync/pull.ts';
import { pushLocalChanges } from '../sync/push.ts';
import { loadPendingNotices } from '../sync/report.ts';
import { loadSyncScope, type SyncScope } from '../sync/scope.ts';
import { readSyncState, writeSyncState } from '../sync/state.ts';
import { listUnsynced, summarizePlan } from '../sync/status.ts';
import { undoLastPull } from '../sync/undo.ts';
import { withSyncLock } from '../sync/writes.ts';
import { UserError } from '../utils/errors.ts';
import { isJsonEqual } from '../utils/json.ts';
import { formatList } from '../utils/text.ts';
import { type OutputOptions, printResult } from './output.ts';
import { createCommand, createJsonCommand } from './run-cli.ts';
import { createSyncKeyCommand } from './share-key.ts';
import {
  getKeysWithMachinePaths,
  renderPlan,
  renderPull,
  renderPush,
  renderStatus,
  renderUndo,
} from './sync-render.ts';

interface SyncCommandOptions extends OutputOptions {
  discard?: true | string[];
  force?: boolean;
}

type SyncAction = (scope: SyncScope, options: SyncCommandOptions) => Promise<void>;

export function createSyncCommand(): Command {
  const sync = createCommand('sync', 'Sync your Claude Code setup through the master directory', 'sync diff');
  const addSubcommand = (name: string, description: string): Command => {
    const command = createJsonCommand(name, description, `sync ${name}`);
    sync.addCommand(command);
    return command;
  };
  const withScope = (action: SyncAction) => async (options: SyncCommandOptions) =>
    action(await loadSyncScope(await getConfig()), options);

  addSubcommand('status', 'Show what differs from the master, and what is not synced').action(runStatus);
  addSubcommand('diff', 'Show what a pull would change here, and a push in the master').action(withScope(runDiff));
  addSubcommand('pull', "Apply the master's changes now, also those that were undone")
    .option('--discard [names...]', 'drop the local changes to these keys and files, or to all')
    .action(withScope(runPull));
  addSubcommand('push', "Send this machine's changes to the master")
    .option('--force', "push without a pull first; where both sides changed, this machine's version wins")
    .action(withScope(runPush));
  addSubcommand('accept', 'Apply the changes that wait for you').action(withScope(runAccept));
  addSubcommand('undo', 'Revert the last pull; run it again for the one before').action(withScope(runUndo));
  return sync.addCommand(createSyncKeyCommand());
}

async function runStatus(options: OutputOptions): Promise<void> {
  const config = await getConfig();
  if (!config.sync.dir && !config.loadError) {
    return printResult(options, { state: 'off' }, () => 'Sync is off. To set it up, run: baton install --sync DIR');
  }
  const plan = await createSyncPlan(await loadSyncScope(config));
  const [summary, notSynced] = [summarizePlan(plan), await listUnsynced(config, plan)];
  printResult(options, { ...summary, notSynced }, () => renderStatus(plan, summary.state === 'in step', notSynced));
}

async function runDiff(scope: SyncScope, options: OutputOptions): Promise<void> {
  const plan = await createSyncPlan(scope, { redo: true, enforce: true });
  const changes = plan.changes
    .filter((change) => change.kind === 'key')
    .map(({ name, local, master, changedIn, status, reason }) => ({
      key: name,
      here: local && formatLeafValue(local),
      master: master && formatLeafValue(master),
      changedIn,
      waits: status === 'waiting' ? reason?.en : undefined,
    }));
  printResult(options, { ...summarizePlan(plan), changes }, () => renderPlan(plan));
  // `sync accept` applies only what was shown. A sandbox may forbid the write.
  const { waiting } = getNextState(plan);
  if (isJsonEqual(waiting, plan.snapshot.state.waiting)) return;
  const recordShown = async (): Promise<void> =>
    writeSyncState({ ...(await readSyncState(scope.masterDirectory)), waiting });
  await withSyncLock(recordShown).catch(discardError('record shown changes'));
}

function runPull(scope: SyncScope, options: SyncCommandOptions): Promise<void> {
  // A shell completes a directory's name with a trailing separator.
  const toName = (argument: string): string => normalizeSeparators(argument.normalize()).replace(/^\.\/|\/$/g, '');
  const discard = options.discard === true ? [] : options.discard?.map(toName);
  // A user who names what to discard expects everything else to be kept.
  return pullAndPrint(scope, { redo: true, enforce: !discard?.length, discard }, options);
}

function runAccept(scope: SyncScope, options: OutputOptions): Promise<void> {
  return pullAndPrint(scope, { accept: true }, options);
}

async function pullAndPrint(scope: SyncScope, syncOptions: SyncOptions, options: OutputOptions): Promise<void> {
  const result = await withSyncLock(() => applyMasterChanges(scope, syncOptions));
  const { plan, applied, objections } = result;
  const changes = [...applied, ...plan.changes];
  printResult(options, { ...summarizePlan({ ...plan, changes }), objections }, () => renderPull(result));
  await (await loadPendingNotices(plan, result.state, result.appliedAt)).markShownByCommand();
  const hasFailedWrite = filterChanges(plan, 'blocked').some(({ outcome }) => outcome);
  if (objections.length > 0 || hasFailedWrite) process.exitCode = 1;

  const { discard } = syncOptions;
  if (discard?.length && !changes.some((change) => isDiscarded(change, discard))) {
    throw new UserError('NOT_FOUND', `There is nothing to discard in ${formatList(discard)}. See: baton sync diff`);
  }
}

async function runPush(scope: SyncScope, options: SyncCommandOptions): Promise<void> {
  const result = await withSyncLock(() => pushLocalChanges(scope, options));
  const { secrets, conflicts, problems } = summarizePlan(result.plan);
  const [changed, machinePaths] = [getNames(result.sent), getKeysWithMachinePaths(result.sent)];
  printResult(options, { changed, secrets, conflicts, machinePaths, problems }, () => renderPush(result));
  if (filterChanges(result.plan, 'conflict').length > 0) process.exitCode = 1;
  // A new project name or a new `exclude` entry changes what is shared.
  if (scope.options.share) await (await import('../sharing/update.ts')).updateSharedFiles(await reloadAppContext());
}

async function runUndo(scope: SyncScope, options: OutputOptions): Promise<void> {
  const result = await withSyncLock(() => undoLastPull(scope));
  printResult(options, result, () => renderUndo(result));
}
