// The managed entries that this machine should have. Install writes them, and doctor compares with them.
import { findPluginSwitches } from '../claude-code/hook-switches.ts';
import type { InstallManifest } from '../claude-code/install-manifest.ts';
import {
  listManagedHooks,
  type ManagedEntryOptions,
  NO_DIRECTORIES,
  type SandboxDirectories,
} from '../claude-code/managed-entries.ts';
import { readSettingsSources } from '../claude-code/managed-settings.ts';
import { type Config, getSharedMailDirectory } from '../config/config.ts';
import { getBatonPath, HOME, SEARCH_INDEX_DIR } from '../fs/paths.ts';
import { getNotesSandboxRules } from '../notes/layouts.ts';
import { compact } from '../utils/collections.ts';
import type { JsonObject } from '../utils/json.ts';
import { PLATFORM } from '../utils/platform.ts';
import { toConfigPath } from './choices.ts';
import { SYSTEM } from './system.ts';

/** Whether the last install included mail. The manifest decides if `settings` has no managed hook. */
export function wasMailInstalled(settings: JsonObject, manifest?: InstallManifest): boolean {
  const hooks = listManagedHooks(settings);
  return hooks.length > 0 ? hooks.some(({ hasMail }) => hasMail) : (manifest?.hasMail ?? true);
}

/** The sandbox ignores a rule for a missing directory, so install creates these. */
export function listOwnSandboxDirectories(hasMail: boolean): string[] {
  return [SEARCH_INDEX_DIR, ...(hasMail ? ['notes', 'mail', 'board'] : ['notes']).map((name) => getBatonPath(name))];
}

export async function getExpectedEntries(config: Config, hasMail: boolean): Promise<ManagedEntryOptions> {
  const isPluginBlocked =
    PLATFORM.hookShell === 'cmd' && findPluginSwitches(await readSettingsSources(HOME)).length > 0;
  return {
    shell: isPluginBlocked ? 'none' : PLATFORM.hookShell,
    hasMail,
    protectsShareKey: config.sync.share,
    guardsBatchFile: await SYSTEM.needsBatchFileGuard(),
    sandbox: SYSTEM.hasSandbox ? await getSandboxDirectories(config, hasMail) : NO_DIRECTORIES,
  };
}

async function getSandboxDirectories(config: Config, hasMail: boolean): Promise<SandboxDirectories> {
  const notes = await getNotesSandboxRules(config);
  const toList = (...paths: (string | false | undefined)[]): string[] => [
    ...new Set(compact(...paths).map(toConfigPath)),
  ];
  return {
    allow: toList(
      hasMail && getBatonPath('mail'),
      hasMail && getSharedMailDirectory(config),
      SEARCH_INDEX_DIR,
      ...notes.allow,
    ),
    // `board` holds the user's answers to permission prompts.
    deny: toList(hasMail && getBatonPath('board'), ...notes.deny),
  };
}
