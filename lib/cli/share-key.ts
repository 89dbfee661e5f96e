import type { Command } from 'commander';
import { isInsideClaudeCode } from '../claude-code/client-session.ts';
import { getMasterDirectory } from '../config/config.ts';
import { type AppContext, getAppContext } from '../context/app-context.ts';
import { UserError } from '../utils/errors.ts';
import { IS_TERMINAL, printError, printLine } from './output.ts';
import { createCommand } from './run-cli.ts';

export function createSyncKeyCommand(): Command {
  return createCommand('key', 'Print the key of the encrypted master, for the next machine', 'sync key')
    .option('--new', 'replace a lost or leaked key; every other machine then needs the new one')
    .action(async (options) => {
      // An IDE's terminals have `CLAUDECODE` too, so it counts only if the output is captured.
      if (isInsideClaudeCode() || (process.env.CLAUDECODE && !IS_TERMINAL)) {
        const message = 'baton sync key does not run inside Claude Code, where Claude would see the key';
        throw new UserError('FORBIDDEN', `${message}. Run it in a terminal.`);
      }
      await (options.new ? replaceKey : printKey)(await getAppContext());
    });
}

/** Only the key goes to stdout, so that it can be piped to a password manager. */
async function printKey(app: AppContext): Promise<void> {
  const { getSharedMaster, SHARE_KEY_FILE } = await import('../sharing/master.ts');
  const key = await SHARE_KEY_FILE.read();
  if (!key || (await getSharedMaster(app))?.keyProblem) {
    const state = key ? "this machine's key is not the master's" : 'this machine has none';
    throw new UserError('NOT_CONFIGURED', `Cannot print the key: ${state}. Run: baton install --share-transcripts`);
  }
  printLine(key.secretKey);
}

async function replaceKey(app: AppContext): Promise<void> {
  const masterDirectory = getMasterDirectory(app.config);
  if (!masterDirectory) {
    throw new UserError('NOT_CONFIGURED', 'Cannot replace the key: sync.dir is not set. Run: baton install --sync DIR');
  }
  const { replaceShareKey } = await import('../sharing/share-key.ts');
  const { updateSharedFiles } = await import('../sharing/update.ts');
  printLine((await replaceShareKey(masterDirectory)).secretKey);
  await updateSharedFiles(app);
  printError('On each other machine, run baton install --share-transcripts and enter this key.');
}
