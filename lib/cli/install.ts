import { type Command, Option } from 'commander';
import { isUserAtTerminal } from '../claude-code/client-session.ts';
import { readSettings } from '../claude-code/settings.ts';
import { type Config, getMasterDirectory } from '../config/config.ts';
import { reloadAppContext } from '../context/app-context.ts';
import type { InstallChoices } from '../install/choices.ts';
import {
  type ConflictingHook,
  disableHooks,
  findConflictingHooks,
  formatConflictingHook,
} from '../install/conflicting-hooks.ts';
import { applyInstall, planInstall } from '../install/install.ts';
import { openSharedMaster, SHARE_KEY_FILE } from '../sharing/master.ts';
import { type PreparedShareKey, prepareShareKey } from '../sharing/share-key.ts';
import { updateSharedFiles } from '../sharing/update.ts';
import { pluralize } from '../utils/text.ts';
import {
  createFullSyncOffer,
  formatDryRun,
  formatInstallResult,
  SHARING_DESCRIPTION,
  TRANSCRIPT_SHARING_DESCRIPTION,
  verifyInstall,
} from './install-report.ts';
import { colors, printLine } from './output.ts';
import { createCommand } from './run-cli.ts';
import { setUpSync } from './sync-setup.ts';

interface InstallOptions extends InstallChoices {
  yes?: boolean;
  dryRun?: boolean;
  disableConflictingHooks?: boolean;
}

/** Absent with `--yes`, and without a terminal. */
type InstallPrompts = typeof import('./install-questions.ts') | undefined;

const INBOUND_ACCEPT_WARNING =
  'With --inbound accept, any session or script of yours can instruct a window that bypasses permissions,\n' +
  'unseen: text that misleads one window can then run commands in another.';
const KEY_CREATED_NOTICE = 'A key was created. For your next machine, print it in a terminal: baton sync key';

export function createInstallCommand(): Command {
  const collect = (directory: string, directories: string[] = []): string[] => [...directories, directory];
  return createCommand('install', "Add Baton to Claude Code's settings, or upgrade it", 'install --notes ~/vault')
    .option('--yes', 'ask nothing')
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--notes <dir>', 'a directory of daily notes, or a vault; may be repeated', collect)
    .option('--sync <dir>', 'the directory that your machines have in common, for the master')
    .option('--full-sync', 'sync the whole setup and push automatically, as a new --sync does')
    .option('--share', 'let your other machines know what was done here, through that directory')
    .option('--no-share', "stop sharing, and remove this machine's sessions from that directory")
    .option('--share-transcripts', 'also share transcripts and uncommitted changes, encrypted, for baton resume')
    .option('--no-share-transcripts', 'stop that, and remove them from that directory')
    .addOption(new Option('--inbound <policy>', 'set crossSessionInbound').choices(['accept', 'hold', 'refuse']))
    .option('--mail', 'turn mail between windows back on')
    .option('--no-mail', 'leave mail out, in later upgrades too')
    .option('--disable-conflicting-hooks', 'disable your own hooks that print the notes or overwrite settings.json')
    .action(runInstall);
}

async function runInstall(options: InstallOptions): Promise<void> {
  if (options.inbound === 'accept') printLine(colors.yellow(INBOUND_ACCEPT_WARNING));
  // Planned before any question, so that invalid settings are reported first.
  let plan = await planInstall(options);
  const prompts = !options.yes && (await isUserAtTerminal()) ? await import('./install-questions.ts') : undefined;
  const choices = (await prompts?.askChoices(options, plan)) ?? options;
  if (prompts) plan = await planInstall(choices);
  if (options.dryRun) {
    printLine(formatDryRun(plan));
    if (choices.sync || choices.fullSync) await setUpSync(plan.config, { dryRun: true });
    await resolveConflictingHooks(plan.config, false);
    return printLine('Dry run: nothing was changed.');
  }

  const shareKey = await resolveShareKey(plan.config, choices, prompts);
  printLine(formatInstallResult(plan, await applyInstall(plan)));
  if (shareKey) await SHARE_KEY_FILE.write(shareKey.key);
  const hasChanges = plan.edits.length + plan.runtime.outdated.length > 0;
  if (choices.inbound && hasChanges) {
    printLine(`crossSessionInbound is "${choices.inbound}". Windows that are open may need a restart.`);
  }
  if (choices.sync || choices.fullSync) {
    if (hasChanges) printLine(`\n${colors.bold('Sync, which changes your own files as shown here:')}`);
    await setUpSync(plan.config, { confirm: prompts?.confirmFollowUp });
  }
  const offer = plan.runtime.outdated.length > 0 && (await createFullSyncOffer(plan));
  if (offer) printLine(`${offer}\nTo turn that on, run: baton install --full-sync`);
  // Joining a master may have changed the config, and may have added hooks.
  const app = await reloadAppContext();
  if (hasChanges || options.disableConflictingHooks) {
    await resolveConflictingHooks(app.config, options.disableConflictingHooks, prompts);
  }
  if ((options.share || options.shareTranscripts) && hasChanges) printLine(SHARING_DESCRIPTION);
  if (options.shareTranscripts && hasChanges) printLine(TRANSCRIPT_SHARING_DESCRIPTION);
  if (shareKey?.isNew) printLine(colors.bold(KEY_CREATED_NOTICE));
  await updateSharedFiles(app);
  if (options.share === false) printLine("Sharing is off, and none of this machine's sessions is left in the master.");
  else if (options.shareTranscripts === false) printLine("None of this machine's transcripts is left in the master.");
  await verifyInstall(plan.isFirstInstall, hasChanges && choices.notes !== undefined);
}

/** Returns the key to store, if the install needs one. Throws for a wrong key, before anything is written. */
async function resolveShareKey(
  config: Config,
  choices: InstallChoices,
  prompts: InstallPrompts,
): Promise<PreparedShareKey | undefined> {
  const masterDirectory = getMasterDirectory(config);
  if (!masterDirectory || !config.sync.share) return undefined;
  const master = await openSharedMaster(masterDirectory);
  const isRequired = master.keyProblem !== undefined;
  if (!isRequired && !choices.shareTranscripts) return undefined;
  const providedKey = process.env.BATON_SHARE_KEY || (isRequired ? await prompts?.askShareKey() : undefined);
  // A missing key must not block a plain upgrade. Doctor and the briefing report it.
  const isRequested = choices.share || choices.shareTranscripts;
  return providedKey || isRequested ? prepareShareKey(master, providedKey) : undefined;
}

/** Reports each conflicting hook, and disables it if `disableAll` is set or the user agrees. */
async function resolveConflictingHooks(config: Config, disableAll = false, prompts?: InstallPrompts): Promise<void> {
  const conflicts = await findConflictingHooks(config, (await readSettings()).value);
  const selected: ConflictingHook[] = [];
  for (const conflict of conflicts) {
    printLine(colors.yellow(`${formatConflictingHook(conflict)}.`));
    if (disableAll || (await prompts?.confirmFollowUp('Disable that hook?'))) selected.push(conflict);
  }
  if (selected.length > 0) {
    await disableHooks(selected);
    printLine(`Disabled ${pluralize(selected.length, 'hook')}. The scripts stay, and uninstall restores the hooks.`);
  } else if (conflicts.length > 0 && !prompts) {
    printLine('To disable such hooks, run: baton install --disable-conflicting-hooks');
  }
}
