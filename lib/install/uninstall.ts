import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOOK_DEADLINE_MS } from '../claude-code/deadline.ts';
import { INSTALL_MANIFEST_PATH, installManifestFile } from '../claude-code/install-manifest.ts';
import { PLUGIN_DIR } from '../claude-code/managed-entries.ts';
import { readSettings, replaceJsonFile, SETTINGS_FILE_NAME } from '../claude-code/settings.ts';
import { createBackup } from '../fs/backups.ts';
import { logDiscardedError } from '../fs/debug-log.ts';
import { getBatonPath, isSubpath } from '../fs/paths.ts';
import { readDirectoryEntries } from '../fs/read.ts';
import { removeDirectory, removeFile, resolveLinkTarget } from '../fs/write.ts';
import { withdrawSharedFiles } from '../sharing/own-directory.ts';
import { sleep } from '../utils/async.ts';
import { MAIN_SCRIPT_PATH, waitForBackgroundJob } from './runtime-files.ts';
import { assertWritable, getSettingsWithoutBaton } from './settings-edit.ts';

/** Install or the hooks can recreate these. The rest of Baton's directory is the user's data. */
const PROGRAM_DIRECTORY_NAMES = ['bin', 'board', 'cache', 'locks', 'runtime', 'windows'];
/** Claude Code writes `tsconfig.json` beside a plugin that it loads. */
const PLUGIN_ENTRY_NAMES = ['SKILL.md', '.claude-plugin', 'bin', 'hooks', 'tsconfig.json'];

const MAX_DELETE_ATTEMPTS = 4;

/** Returns the paths of the files that could not be deleted. */
export async function uninstall(purge: boolean): Promise<string[]> {
  const manifest = await installManifestFile.read();
  // This throws if the master is unmounted, and Baton must then still be installed for a retry.
  if (purge) await withdrawSharedFiles();

  const settings = await readSettings();
  const original = await getSettingsWithoutBaton(settings, manifest);
  if (settings.content && !original?.equals(settings.content.bytes)) {
    const suggestion = "Make it writable, or remove Baton's entries from its source. Then uninstall again.";
    await assertWritable(settings.path, suggestion);
    await createBackup('install', new Map([[SETTINGS_FILE_NAME, settings.content]]));
    if (original) await replaceJsonFile(settings, original);
    else await removeFile(await resolveLinkTarget(settings.path));
  }
  for (const name of PLUGIN_ENTRY_NAMES) await removeDirectory(join(PLUGIN_DIR, name));
  for (const directory of [PLUGIN_DIR, dirname(PLUGIN_DIR)]) removeIfEmpty(directory);
  for (const path of [INSTALL_MANIFEST_PATH, getBatonPath('auto-push')]) await removeFile(path);

  // Without this file no hook starts, and the background job stops.
  await removeFile(MAIN_SCRIPT_PATH);
  await waitForBackgroundJob();
  // The background job may have shared a session before it stopped.
  if (purge) await withdrawSharedFiles();
  const directories = purge ? [getBatonPath()] : PROGRAM_DIRECTORY_NAMES.map((name) => getBatonPath(name));
  const remaining = await removeUntilAbsent(directories);
  for (const directory of [getBatonPath('notes'), getBatonPath('mail'), getBatonPath()]) removeIfEmpty(directory);
  return remaining;
}

/** A running hook may write once more, so each attempt is verified after the hook deadline. */
async function removeUntilAbsent(directories: string[]): Promise<string[]> {
  for (let attempt = 1; ; attempt++) {
    const remaining = (await Promise.all(directories.map(removeDeletableFiles))).flat();
    if (attempt === MAX_DELETE_ATTEMPTS) return remaining;
    await sleep(HOOK_DEADLINE_MS);
    if (!directories.some((directory) => existsSync(directory))) return [];
  }
}

/** Returns the remaining files. Windows cannot delete a running executable, such as the Node that runs this. */
async function removeDeletableFiles(directory: string): Promise<string[]> {
  const remaining: string[] = [];
  for (const entry of await readDirectoryEntries(directory)) {
    const path = join(directory, entry.name);
    // cmd.exe reopens the batch file that started this process, and would fail if it were deleted.
    const isRunningBatchFile = path === getBatonPath('bin', 'baton.cmd') && isSubpath(getBatonPath(), process.execPath);
    if (entry.isDirectory()) remaining.push(...(await removeDeletableFiles(path)));
    else if (isRunningBatchFile || path === process.execPath) remaining.push(path);
    else await removeFile(path).catch(() => remaining.push(path));
  }
  removeIfEmpty(directory);
  return remaining;
}

function removeIfEmpty(directory: string): void {
  try {
    rmdirSync(directory);
  } catch (error) {
    logDiscardedError('remove empty directory', error);
  }
}
