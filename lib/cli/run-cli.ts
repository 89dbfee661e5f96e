import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { enableBlockingIo } from '../fs/disk.ts';
import { sanitizeText } from '../output/sanitize.ts';
import { getErrorCode, getErrorMessage } from '../utils/errors.ts';
import { exitProcess } from '../utils/exit.ts';
import { flushStdout, printError, printLine } from './output.ts';

export type CommandLoaders = Record<string, () => Promise<Command>>;

/** These must respond even when a directory blocks. */
const COMMANDS_WITH_DEADLINE = ['preview', 'doctor'];

/** Parses the arguments, runs the command, prints its error and exits. */
export async function runCli(loaders: CommandLoaders): Promise<void> {
  const program = createCommand(
    'baton',
    'Hands work to the next session, the other windows and the other machines.',
    'preview',
  );
  program.version(manifest.version);
  const name = process.argv[2] ?? '';
  if (!COMMANDS_WITH_DEADLINE.includes(name)) enableBlockingIo();
  try {
    for (const [key, load] of Object.entries(loaders)) {
      if (key === name || !Object.hasOwn(loaders, name)) program.addCommand(await load());
    }
    await program.parseAsync();
  } catch (error) {
    // Commander has printed its help, or what is wrong with the arguments.
    const isPrinted = error instanceof CommanderError;
    if (!isPrinted) printError(`baton: ${sanitizeText(describeError(error))}`);
    process.exitCode = isPrinted ? error.exitCode : 1;
  }
  await flushStdout();
  exitProcess(Number(process.exitCode ?? 0));
}

function describeError(error: unknown): string {
  // A recursive mkdir reports a read-only file system as ENOENT.
  const isReadOnly =
    getErrorCode(error) === 'EROFS' || (error as NodeJS.ErrnoException | undefined)?.syscall === 'mkdir';
  if (!isReadOnly || !process.env.CLAUDE_CODE_SUBPROCESS_ENV_SCRUB) return getErrorMessage(error);
  return (
    `${getErrorMessage(error)}. With CLAUDE_CODE_SUBPROCESS_ENV_SCRUB, Claude Code makes its config directory read-only ` +
    'for commands. Ask the user to run this command in a terminal, or to start claude without that variable.'
  );
}

/** Creates a command whose help has an example. */
export function createCommand(name: string, description: string, example: string): Command {
  return new Command(name)
    .description(description)
    .exitOverride()
    .configureOutput({ writeOut: (text) => printLine(text.replace(/\n$/, '')) })
    .showHelpAfterError('(add --help for the usage and an example)')
    .addHelpText('after', `\nExample:\n  baton ${example}`);
}

/** Creates a command that has `--json`. */
export function createJsonCommand(name: string, description: string, example: string): Command {
  return createCommand(name, description, example).option('--json', 'print JSON');
}
