import { dirname } from 'node:path';
import type { Command } from 'commander';
import { SETTINGS_PATH } from '../claude-code/settings.ts';
import { getConfig, getMasterDirectory } from '../config/config.ts';
import { abbreviateHome, getBatonPath } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { uninstall } from '../install/uninstall.ts';
import { SHARE_KEY_PATH } from '../sharing/master.ts';
import { PLATFORM } from '../utils/platform.ts';
import { quoteShellArgument } from '../utils/shell-quote.ts';
import { printLine } from './output.ts';
import { createCommand } from './run-cli.ts';

export function createUninstallCommand(): Command {
  return createCommand('uninstall', 'Remove Baton from the settings; your data stays', 'uninstall --purge')
    .option('--purge', "also delete Baton's data: the archive, mail, its own notes, backups, config.json and the key")
    .action(runUninstall);
}

async function runUninstall({ purge = false }: { purge?: boolean }): Promise<void> {
  const config = await getConfig();
  const masterDirectory = getMasterDirectory(config);
  const hadKey = await pathExists(SHARE_KEY_PATH);
  const remainingFiles = await uninstall(purge);

  printLine(`Removed Baton from ${abbreviateHome(SETTINGS_PATH)}.`);
  if (!purge) printLine(`Your data stays in ${abbreviateHome(getBatonPath())}.`);
  else if (remainingFiles.length === 0) {
    const subject = hadKey ? "Its data and this machine's copy of the key are" : 'Its data is';
    printLine(`${subject} deleted, and nothing is left on this machine.`);
  }
  if (masterDirectory) {
    const master = `The master in ${abbreviateHome(masterDirectory)}`;
    printLine(`${master} keeps the synced settings and files, and the record of this machine's pushes.`);
    if (config.sync.share && purge) printLine('What this machine shared there is deleted.');
    else if (config.sync.share) {
      printLine('It also keeps the sessions that this machine shared. To delete them, install again with --no-share.');
    }
  }
  if (remainingFiles.length === 0) return;

  const removeCommand = PLATFORM.shell === 'powershell' ? 'Remove-Item -Recurse -Force -LiteralPath' : 'rm -r';
  const directories = purge ? [getBatonPath()] : [...new Set(remainingFiles.map((path) => dirname(path)))];
  printLine('These files are in use, and could not be deleted:');
  for (const path of remainingFiles) printLine(`  ${abbreviateHome(path)}`);
  const commands = directories.map((directory) => `${removeCommand} ${quoteShellArgument(directory)}`);
  printLine(`To finish, run: ${commands.join('; ')}`);
}
