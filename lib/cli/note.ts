import { type Command, Option } from 'commander';
import { loadCommandProjectContext } from '../context/client-location.ts';
import { assertIncluded, type ProjectContext } from '../context/project-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { PINNED_KINDS, type PinnedKind } from '../notes/entries.ts';
import { sanitizeLine, sanitizeText } from '../output/sanitize.ts';
import { registerProject } from '../projects/resolve-project.ts';
import { UserError } from '../utils/errors.ts';
import { joinLines, type OutputOptions, printResult } from './output.ts';
import { createJsonCommand } from './run-cli.ts';

interface NoteFlags extends OutputOptions, Partial<Record<PinnedKind, boolean>> {
  list?: boolean;
  settle?: string[];
}

const MODES = {
  '--decision': 'pin a decision: it is in every briefing of this project until it is settled',
  '--stuck': 'pin what blocks the work',
  '--next': 'pin what comes next',
  '--list': "list this project's open entries, from notes, sessions and other machines",
  '--settle <id...>': 'settle those entries, on every machine',
};

export function createNoteCommand(): Command {
  const example = 'note --decision "Refunds go through the queue"';
  const command = createJsonCommand('note', "Add a line to today's note", example);
  const options = Object.entries(MODES).map(([flags, description]) => new Option(flags, description));
  for (const option of options) {
    command.addOption(option.conflicts(options.filter((other) => other !== option).map((other) => other.name())));
  }
  return command.argument('[text...]').action(runNoteCommand);
}

async function runNoteCommand(words: string[], flags: NoteFlags): Promise<void> {
  const location = await loadCommandProjectContext();
  assertIncluded(location);
  if (flags.list && words.length > 0) throw new UserError('INVALID_ARGUMENT', '--list takes no text');
  if (!flags.list && !flags.settle) return addEntry(location, words.join(' '), flags);

  const { runListCommand, runSettleCommand } = await import('./note-pinned.ts');
  if (flags.settle) return runSettleCommand(location, [...words, ...flags.settle], flags);
  return runListCommand(location, flags);
}

async function addEntry(location: ProjectContext, text: string, flags: NoteFlags): Promise<void> {
  const { appendNote } = await import('../notes/append.ts');
  const kind = PINNED_KINDS.find((candidate) => flags[candidate]);
  const added = await appendNote(location, text, kind);
  // If the project is excluded later, the registry is what attributes the line to it.
  await registerProject(location).catch(discardError('register project'));
  if (kind) await (await import('../sharing/request-update.ts')).requestSharingUpdate();
  printResult(flags, added, () =>
    joinLines(
      `Added to ${sanitizeLine(abbreviateHome(added.path))}`,
      sanitizeText(added.line),
      ...added.remarks.map(sanitizeLine),
      added.id && `It is in every briefing until you check its box, or run: baton note --settle ${added.id}`,
    ),
  );
}
