// Checks that Claude Code can run Baton at all.
import { basename } from 'node:path';
import { readClientVersion, TESTED_CLIENT_VERSION } from '../../claude-code/client.ts';
import {
  findDisablingVariables,
  findHookSwitches,
  findPluginSwitches,
  type HookSwitch,
} from '../../claude-code/hook-switches.ts';
import { installManifestFile } from '../../claude-code/install-manifest.ts';
import { addManagedEntries, listManagedHooks, readInstalledHooks } from '../../claude-code/managed-entries.ts';
import { readSettingsSources } from '../../claude-code/managed-settings.ts';
import { readSettings, SETTINGS_PATH } from '../../claude-code/settings.ts';
import type { ProjectContext } from '../../context/project-context.ts';
import { discardError } from '../../fs/debug-log.ts';
import { LOG_PATH } from '../../fs/log.ts';
import { readText } from '../../fs/read.ts';
import { compact } from '../../utils/collections.ts';
import { DAY } from '../../utils/dates.ts';
import { getErrorMessage } from '../../utils/errors.ts';
import { isJsonEqual, type JsonObject } from '../../utils/json.ts';
import { PLATFORM } from '../../utils/platform.ts';
import { quoteShellArgument } from '../../utils/shell-quote.ts';
import { formatList, isOlderVersion, pluralize } from '../../utils/text.ts';
import { explainMissingHooks, findConflictingHooks, formatConflictingHook } from '../conflicting-hooks.ts';
import { getExpectedEntries, wasMailInstalled } from '../expected-settings.ts';
import { dryRunHooks } from '../hook-dry-run.ts';
import { planRuntimeChanges } from '../runtime-files.ts';
import { readValidSettings } from '../settings-edit.ts';
import {
  type CheckResult,
  createFailure,
  createPass,
  createWarning,
  EDIT_CONFIG_COMMAND,
  formatEditCommand,
  passIfEmpty,
} from './finding.ts';

/** The oldest client that has run the briefing and the commands. */
const MIN_CLIENT_VERSION = '2.1.139';
/** An older client loads no mod, and does not tell hooks whether the session is interactive. */
const MIN_MOD_CLIENT_VERSION = '2.1.286';

const SLOW_HOOK_MS = 500;
const INSTALL_COMMAND = 'baton install';
const INSTALL_CLIENT_COMMAND = 'npm install -g @anthropic-ai/claude-code';

export async function checkClient(): Promise<CheckResult[]> {
  const version = await readClientVersion();
  if (!version) return [createWarning('claude is not on PATH, so its own checks are skipped', INSTALL_CLIENT_COMMAND)];
  if (isOlderVersion(version, MIN_CLIENT_VERSION)) {
    return [createFailure(`${version} can't run Baton, which needs ${MIN_CLIENT_VERSION} or later`, 'claude update')];
  }
  if (isOlderVersion(version, MIN_MOD_CLIENT_VERSION)) {
    const text = `${version} is briefed, but mail, the board and recall on prompts need ${MIN_MOD_CLIENT_VERSION} or later`;
    return [createWarning(text, 'claude update')];
  }
  if (isOlderVersion(version, TESTED_CLIENT_VERSION)) {
    const text = `${version} is older than ${TESTED_CLIENT_VERSION}, which Baton is tested with`;
    return [createWarning(text, 'claude update')];
  }
  return [createPass(version)];
}

/** Returns `undefined` for an unreadable file, which `checkSettingsFile` reports. */
async function tryReadSettings(): Promise<JsonObject | undefined> {
  return (await readSettings().catch(discardError('read settings')))?.value;
}

export async function checkRuntime({ app: { config } }: ProjectContext): Promise<CheckResult[]> {
  const hasMail = wasMailInstalled((await tryReadSettings()) ?? {}, await installManifestFile.read());
  const { outdated } = await planRuntimeChanges(await getExpectedEntries(config, hasMail));
  if (outdated.length === 0) return [createPass('all its files are installed')];
  const names = outdated.map(({ path }) => basename(path));
  return [createWarning(`missing, or from another version: ${formatList(names, 3)}`, INSTALL_COMMAND)];
}

export async function checkConfig({ app: { config }, isExcluded }: ProjectContext): Promise<CheckResult[]> {
  if (config.loadError) return [createFailure(config.loadError, EDIT_CONFIG_COMMAND)];
  return [createPass(isExcluded ? 'valid; this project is excluded' : 'valid')];
}

/** Reports the effective settings that disable the hooks or the plugin for a client that starts in this directory. */
export async function checkHookSwitches(): Promise<CheckResult[]> {
  const describe = ({ name, source }: HookSwitch, effect: string): [text: string, fix?: string] =>
    source.scope === 'managed'
      ? [`your organisation turns ${effect}, with ${name} in ${source.path}. Ask its administrator`]
      : [`${name} in ${source.path} turns ${effect}`, formatEditCommand(source.path)];
  const sources = await readSettingsSources(process.cwd());
  const failures = findHookSwitches(sources).map((found) => createFailure(...describe(found, "Baton's hooks off")));
  if (failures.length > 0) return failures;
  const pluginEffect = "Baton's plugin off: the skill, the board and recall on prompts";
  return findPluginSwitches(sources).map((found) => createWarning(...describe(found, pluginEffect)));
}

export async function checkSettingsFile(): Promise<CheckResult[]> {
  try {
    await readValidSettings();
  } catch (error) {
    return [createFailure(getErrorMessage(error), formatEditCommand(SETTINGS_PATH))];
  }
  const variableWarnings = findDisablingVariables(process.env).map((name) =>
    createWarning(
      `${name}=${process.env[name]} in this shell turns Baton's hooks off`,
      PLATFORM.shell === 'powershell' ? `Remove-Item Env:${name}` : `unset ${name}`,
    ),
  );
  return passIfEmpty([...(await checkHookSwitches()), ...variableWarnings], 'valid, and hooks are on');
}

export async function checkManagedEntries({ app: { config } }: ProjectContext): Promise<CheckResult[]> {
  const settings = await tryReadSettings();
  if (!settings) return [];
  const manifest = await installManifestFile.read();
  const hasMail = wasMailInstalled(settings, manifest);
  const expected = addManagedEntries(settings, await getExpectedEntries(config, hasMail), manifest?.folders).value;
  const listNames = (value: JsonObject): string[] =>
    listManagedHooks(value).map(({ event, entry }) => `${entry} (${event})`);
  const names = listNames(settings);
  const missing = listNames(expected).filter((name) => !names.includes(name));
  if (manifest && missing.length > 0 && (await readInstalledHooks()).length === 0)
    return [createFailure((await explainMissingHooks(config)).en)];

  const duplicated = names.filter((name, index) => names.indexOf(name) !== index);
  const otherFiles = (await readSettingsSources(process.cwd())).filter(
    ({ scope, value }) => (scope === 'local' || scope === 'project') && listManagedHooks(value).length > 0,
  );
  const problems = compact(
    missing.length > 0 && createFailure(`missing: ${formatList(missing)}`, INSTALL_COMMAND),
    duplicated.length > 0 && createFailure(`duplicated: ${formatList(duplicated)}`, INSTALL_COMMAND),
    ...otherFiles.map(({ path }) => createFailure(`duplicated in ${path}`, formatEditCommand(path))),
  );
  if (problems.length === 0 && !isJsonEqual(expected, settings)) {
    problems.push(
      isJsonEqual(expected.hooks, settings.hooks)
        ? createWarning("Baton's permission rules or sandbox directories are out of date", INSTALL_COMMAND)
        : createFailure('the hooks differ from those that this version installs', INSTALL_COMMAND),
    );
  }
  for (const conflict of await findConflictingHooks(config, settings)) {
    problems.push(createWarning(formatConflictingHook(conflict), `${INSTALL_COMMAND} --disable-conflicting-hooks`));
  }
  return passIfEmpty(problems, hasMail ? 'complete' : 'complete, without mail');
}

export async function checkHooks(): Promise<CheckResult[]> {
  // This fails only for an unreadable settings.json, which `checkSettingsFile` reports.
  const runs = await dryRunHooks().catch(discardError('run hooks', []));
  return runs.map(({ entry, durationMs, error }) => {
    if (error) return createFailure(`${entry} failed: ${error}`, INSTALL_COMMAND);
    if (durationMs > SLOW_HOOK_MS) return createWarning(`${entry} is slow: ${durationMs} ms`, 'baton preview');
    return createPass(`${entry} ${durationMs} ms`);
  });
}

export async function checkLog(): Promise<CheckResult[]> {
  const timestampLength = new Date().toISOString().length;
  const lines = ((await readText(LOG_PATH)) ?? '').split('\n');
  const recent = lines.filter((line) => Date.parse(line.slice(0, timestampLength)) > Date.now() - DAY);
  if (recent.length === 0) return [createPass('no errors in the last day')];
  const text = `${pluralize(recent.length, 'error')} in the last day, most recently ${recent.at(-1)?.slice(timestampLength + 1)}`;
  return [createWarning(`${text}. Once that is fixed, delete the log`, `rm ${quoteShellArgument(LOG_PATH)}`)];
}
