// The output of `baton install`.
import { basename, resolve } from 'node:path';
import { PLUGIN_DIR } from '../claude-code/managed-entries.ts';
import { CONFIG_PATH } from '../config/config.ts';
import { discardError } from '../fs/debug-log.ts';
import { abbreviateHome, getBatonPath } from '../fs/paths.ts';
import { checkHookSwitches } from '../install/doctor/setup-checks.ts';
import { dryRunHooks } from '../install/hook-dry-run.ts';
import type { InstallPlan } from '../install/install.ts';
import { SYSTEM } from '../install/system.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { previewFullSync } from '../sync/setup.ts';
import { compact } from '../utils/collections.ts';
import { decodeText } from '../utils/encoding.ts';
import { getAtPath } from '../utils/json.ts';
import { PLATFORM } from '../utils/platform.ts';
import { getPathDirectories } from '../utils/programs.ts';
import { formatList, pluralize } from '../utils/text.ts';
import { renderDiff } from './diff.ts';
import { colors, joinLines, printLine } from './output.ts';
import { formatBriefing } from './preview.ts';

const MAX_OFFERED_NAMES = 30;

export const SHARING_DESCRIPTION: string =
  'A digest of each session goes to the master: its title, project and branch, the names of the files that it ' +
  "changed, and about a page of what you and Claude said. So do Claude's auto memory and your open decisions. " +
  'Private text, and passwords and keys that Baton recognises, are removed first. Excluded projects and sessions ' +
  'run with BATON=off never go. Unless you share transcripts too, this is not encrypted: whoever can read ' +
  'the master, such as a cloud service, can read it.';

export const TRANSCRIPT_SHARING_DESCRIPTION: string =
  'Complete transcripts, uncommitted changes and unpushed commits go to the master too, so that baton resume ' +
  'can continue a session on another machine. Everything shared is then encrypted with a key that only your ' +
  'machines have. Files that git ignores never go.';

const GETTING_STARTED = `There is nothing to recall in this directory yet. Notes are optional.
From now on, each session starts knowing where the last one in its project left off. To see it:
  1. Start claude in a project, do some work with it, and say "remember that we decided on X".
  2. Leave with /exit, start claude there again, and ask "where were we?".
If something seems wrong, run: baton doctor`;

export function formatDryRun({ edits, runtime: { outdated } }: InstallPlan): string {
  return joinLines(
    ...edits.map(({ file, bytes }) =>
      renderDiff(file.path, file.content ? file.text : '', decodeText(bytes, file.path)),
    ),
    outdated.length > 0 && `${pluralize(outdated.length, 'file')} of the program and its plugin would be written.`,
  );
}

export function formatInstallResult(plan: InstallPlan, backupDirectory?: string): string {
  const backupLine = backupDirectory && `Earlier files are backed up in ${abbreviateHome(backupDirectory)}`;
  if (!plan.isFirstInstall) {
    const { outdated } = plan.runtime;
    const changes = compact(
      outdated.length > 0 && `${pluralize(outdated.length, 'file')} of the program`,
      ...plan.edits.map(({ file }) => basename(file.path)),
    );
    if (changes.length === 0) return 'Already installed and up to date.';
    // On Windows the hooks are part of the plugin, which an open session does not reload.
    const needsReload = PLATFORM.hookShell === 'cmd' && outdated.some(({ path }) => path.startsWith(PLUGIN_DIR));
    const reloadLine = needsReload && 'Restart the sessions that are open.';
    return joinLines(`Updated ${changes.join(', ')}.`, backupLine, reloadLine);
  }
  const { keepDays } = plan.config.archive;
  const retention = keepDays === null ? 'indefinitely' : `for ${pluralize(keepDays, 'day')}`;
  return joinLines(
    `Installed in ${abbreviateHome(getBatonPath())}${plan.hasMail ? '' : ', without mail (--mail turns it on)'}.`,
    `Outside it, only settings.json and the plugin ${abbreviateHome(PLUGIN_DIR)} changed. \`baton uninstall\` undoes both.`,
    backupLine,
    `Transcripts of your sessions are kept ${retention} in ${abbreviateHome(getBatonPath('archive'))}. ` +
      `To change that, set archive.keepDays in ${abbreviateHome(CONFIG_PATH)}.`,
  );
}

/** Returns the offer for an install that synced before `sync.autoPush` existed, or `undefined` for any other. */
export async function createFullSyncOffer({ config, storedConfig }: InstallPlan): Promise<string | undefined> {
  if (!config.sync.dir || getAtPath(storedConfig, ['sync', 'autoPush']) !== undefined) return undefined;
  // An unreadable master postpones the offer.
  const names = await previewFullSync({ config }).catch(discardError('preview full sync'));
  if (!names) return undefined;
  return joinLines(
    'Baton can now sync your whole setup (rules, commands, agents, skills, MCP servers and more), and push your changes',
    sanitizeLine(`automatically. It would now send: ${formatList(names, MAX_OFFERED_NAMES) || 'nothing'}`),
  );
}

/** Runs each hook once and prints any failure. For a first install or new notes, it also prints the briefing. */
export async function verifyInstall(isFirstInstall: boolean, hasNewNotes: boolean): Promise<void> {
  const runs = await dryRunHooks();
  const switches = (await checkHookSwitches()).filter(({ level }) => level === 'fault');
  const errors = [
    ...runs.flatMap(({ entry, error }) => (error ? [`The ${entry} hook failed: ${error}`] : [])),
    ...switches.map(({ text }) => `No session will run Baton here: ${text}.`),
  ];
  for (const error of errors) printLine(colors.red(sanitizeLine(error)));
  if (errors.length > 0) process.exitCode = 1;
  if (!isFirstInstall && !hasNewNotes) return;

  const isOnPath = getPathDirectories().some((directory) => resolve(directory) === getBatonPath('bin'));
  if (isFirstInstall && !isOnPath) printLine(`\n${SYSTEM.pathInstructions}`);
  const briefing = runs.find(({ entry }) => entry === 'session-start');
  // The briefing puts all recalled text in block quotes.
  const hasRecalledText = /^>/m.test(briefing?.context ?? '');
  if (briefing && (hasRecalledText || briefing.message)) {
    printLine(`\n${colors.bold('A session that starts in this directory:')}\n${formatBriefing(briefing)}`);
  }
  if (isFirstInstall && !hasRecalledText && errors.length === 0) printLine(`\n${GETTING_STARTED}`);
}
