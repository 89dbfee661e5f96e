// An install or upgrade is planned completely, without writing anything, and only then applied.
import { chmodSync } from 'node:fs';
import { basename } from 'node:path';
import { type InstallManifest, installManifestFile } from '../claude-code/install-manifest.ts';
import { addManagedEntries } from '../claude-code/managed-entries.ts';
import { readJsonFile, replaceJsonFile, serializeJsonFile, type UserJsonFile } from '../claude-code/settings.ts';
import { CONFIG_PATH, type Config, parseConfig } from '../config/config.ts';
import { pinMachineName } from '../config/machine.ts';
import { createBackup } from '../fs/backups.ts';
import { getBatonPath } from '../fs/paths.ts';
import { statIfExists } from '../fs/read.ts';
import { createDirectory } from '../fs/write.ts';
import { migrateHistory } from '../migrations/history.ts';
import { refreshPinnedIndexes } from '../notes/pinned/scan.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { sha256 } from '../utils/hash.ts';
import { isJsonEqual, type JsonObject } from '../utils/json.ts';
import { applyChoices, type InstallChoices, inheritCleanupPeriod } from './choices.ts';
import { getExpectedEntries, listOwnSandboxDirectories, wasMailInstalled } from './expected-settings.ts';
import { applyRuntimeChanges, planRuntimeChanges, type RuntimeChanges } from './runtime-files.ts';
import { assertWritable, getSettingsWithoutBaton, readValidSettings } from './settings-edit.ts';

interface JsonFileEdit {
  file: UserJsonFile;
  bytes: Buffer;
}

export interface InstallPlan {
  /** The edits to config.json and settings.json. */
  edits: JsonFileEdit[];
  runtime: RuntimeChanges;
  /** The config after the install, with its defaults and as stored. */
  config: Config;
  storedConfig: JsonObject;
  isFirstInstall: boolean;
  hasMail: boolean;
  /** Absent if the stored manifest is still correct. */
  manifest?: InstallManifest;
}

export async function planInstall(choices: InstallChoices): Promise<InstallPlan> {
  const settings = await readValidSettings();
  const previous = await installManifestFile.read();
  const configFile = await readJsonFile(CONFIG_PATH);
  const isFirstInstall = !previous && !(await statIfExists(getBatonPath('runtime')));

  let storedConfig = await applyChoices(configFile.value, choices, isFirstInstall);
  // A new limit would delete what an earlier install has archived. In that case doctor reports the difference.
  if (!previous && !(await statIfExists(getBatonPath('archive')))) {
    storedConfig = inheritCleanupPeriod(storedConfig, settings.value);
  }
  if (!configFile.content && !isJsonEqual(storedConfig, {})) {
    storedConfig = { $schema: './runtime/config.schema.json', ...storedConfig };
  }
  const config = parseConfig(storedConfig);
  if (config.loadError) throw new UserError('INVALID_FILE', config.loadError);

  const hasMail = choices.mail ?? wasMailInstalled(settings.value, previous);
  const entries = await getExpectedEntries(config, hasMail);
  const { value, directories } = addManagedEntries(settings.value, entries, previous?.folders);
  const { inbound } = choices;
  const settingsEdit = await planEdit(settings, inbound ? { ...value, crossSessionInbound: inbound } : value);
  return {
    edits: compact(await planEdit(configFile, storedConfig), settingsEdit),
    runtime: await planRuntimeChanges(entries),
    config,
    storedConfig,
    isFirstInstall,
    hasMail,
    manifest: settingsEdit && {
      original: (await getSettingsWithoutBaton(settings, previous))?.toString('base64'),
      installed: sha256(settingsEdit.bytes),
      inbound: inbound ? createInboundRecord(inbound, settings.value, previous) : previous?.inbound,
      folders: directories,
      hasMail,
      disabledHooks: previous?.disabledHooks,
    },
  };
}

async function planEdit(file: UserJsonFile, value: JsonObject): Promise<JsonFileEdit | undefined> {
  return isJsonEqual(file.value, value) ? undefined : { file, bytes: await serializeJsonFile(file, value) };
}

function createInboundRecord(
  policy: string,
  settings: JsonObject,
  previous?: InstallManifest,
): InstallManifest['inbound'] {
  const current = settings.crossSessionInbound;
  const wasSetByInstall = current !== undefined && previous?.inbound?.set === current;
  return { set: policy, before: wasSetByInstall ? previous.inbound?.before : JSON.stringify(current) };
}

/** Returns the backup directory, if the plan replaces any file. */
export async function applyInstall(plan: InstallPlan): Promise<string | undefined> {
  const { edits, runtime, manifest, hasMail, config } = plan;
  const suggestion = 'Make it writable, or add what `install --dry-run` shows to its source. Then install again.';
  for (const { file } of edits) await assertWritable(file.path, suggestion);

  // The first write, because it throws if a newer Baton wrote machine.json. It also creates Baton's directory.
  await pinMachineName();
  chmodSync(getBatonPath(), 0o700);
  const backups = new Map(edits.flatMap(({ file: { path, content } }) => (content ? [[basename(path), content]] : [])));
  const backupDirectory = backups.size > 0 ? await createBackup('install', backups) : undefined;
  await applyRuntimeChanges(runtime, async () => {
    if (manifest) await installManifestFile.write(manifest);
    for (const { file, bytes } of edits) await replaceJsonFile(file, bytes);
  });
  for (const directory of listOwnSandboxDirectories(hasMail)) await createDirectory(directory);
  await migrateHistory();
  await refreshPinnedIndexes(config);
  return backupDirectory;
}
