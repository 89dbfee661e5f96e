// Follows each failed command until it passes, and writes what was run or edited in between into the error's passage.
import { collapseWhitespace, formatList, matchAny, truncateEnd } from '../../utils/text.ts';
import type { CommandAction } from '../error-lines.ts';
import type { Passage } from '../index/segment.ts';

/** After this many commands and edits, a success no longer says what fixed an error. */
const MAX_STEPS_TO_FIX = 20;
const MAX_LISTED_STEPS = 3;
/** With more commands between a failure and its retry, it is unknown which one helped. */
const MAX_FIX_COMMANDS = 2;
const MAX_STEP_CHARS = 100;
/** What makes a command long, or two runs of it differ, and says nothing about a fix. */
const INCIDENTAL_SYNTAX =
  /(?:cd|git add) [^&;]+&& | 2>&1| \| (?:tail|head)[-\w ]*$|(?<=git commit) -m (?:"[^"]*"|'[^']*')/g;
/** Allowed once, or denied by a hook. Recall must not suggest these as the usual way past an error. */
const BYPASS = matchAny([
  /--no-verify|\bcommit(?: -\S+)* -[a-z]*n|\b(?:SKIP|HUSKY)=|hooksPath=|--no-gpg-sign|gpgsign=false/,
  /\bpush\b.* (?:-f|--force|\+\S)|reset --hard|--ours|--theirs|--dangerously|PreToolUse/,
  /NO_VERIFY|[Vv]erify[= ](?:false|0)|--insecure|\bcurl\b.* -[a-zA-Z]*k|--no-check-cert|TLS_REJECT|strict-ssl|skip-tls/,
]);

interface OpenError {
  passage: Passage;
  command: string;
  action: CommandAction;
  editedFiles: Set<string>;
  commands: Set<string>;
  stepCount: number;
}

export class FixTracker {
  private openErrors: OpenError[] = [];

  addFailure(passage: Passage, command: string, actions: CommandAction[]): void {
    passage.outcome = `from ${formatCommand(command)}`;
    const action = actions.findLast(({ isReader }) => !isReader);
    if (action)
      this.openErrors.push({ passage, command, action, editedFiles: new Set(), commands: new Set(), stepCount: 0 });
  }

  addSuccess(command: string, actions: CommandAction[]): void {
    const workingActions = actions.filter(({ isReader }) => !isReader);
    if (workingActions.length === 0) return;
    const fixed = this.openErrors.filter((error) => workingActions.some((action) => isRetry(error.action, action)));
    for (const error of fixed) describeFix(error, command);
    this.openErrors = this.openErrors.filter((error) => !fixed.includes(error));
    this.addStep(({ commands }) => commands.add(formatCommand(command)));
  }

  addEdit(path: string): void {
    this.addStep(({ editedFiles }) => editedFiles.add(path.replace(/^.*[\\/]/, '')));
  }

  private addStep(record: (error: OpenError) => void): void {
    this.openErrors = this.openErrors.filter((error) => ++error.stepCount <= MAX_STEPS_TO_FIX);
    for (const error of this.openErrors) {
      record(error);
      error.passage.outcome = `from ${formatCommand(error.command)}, which was not seen to pass; later ${formatSteps(error)}`;
    }
  }
}

/** The same subcommand again, or the same operands, as with `python3` for `python`. Any two runs of `curl` are neither. */
function isRetry(failed: CommandAction, other: CommandAction): boolean {
  if (other.name !== failed.name) return other.operands !== '' && other.operands === failed.operands;
  const operands = failed.operands.split(' ');
  return (
    failed.name.includes(' ') || 2 * operands.filter((word) => other.operands.includes(word)).length > operands.length
  );
}

function formatCommand(command: string): string {
  const essence = collapseWhitespace(command.replaceAll('\\\n', '')).replace(INCIDENTAL_SYNTAX, '');
  return `\`${truncateEnd(essence, MAX_STEP_CHARS)}\``;
}

function formatSteps({ editedFiles, commands }: OpenError): string {
  const edits = editedFiles.size > 0 ? [`edited ${formatList([...editedFiles], MAX_LISTED_STEPS)}`] : [];
  const runs = commands.size > 0 ? [`ran ${formatList([...commands].slice(-MAX_LISTED_STEPS))}`] : [];
  return [...edits, ...runs].join('; ');
}

function describeFix(error: OpenError, command: string): void {
  const passingCommand = formatCommand(command);
  const steps = formatSteps(error);
  const isUnchanged = !steps && passingCommand === formatCommand(error.command);
  // A retry that only leaves something out, or whose new pipe hides the exit status, shows no fix.
  const newWords = command.split(/\s/).filter((word) => !error.command.includes(word));
  const showsFix = (steps !== '' || newWords.length > 0) && !newWords.includes('|');
  // An edit fixes one occurrence of an error, and says nothing about the next.
  const isRepeatable = error.editedFiles.size === 0 && error.commands.size <= MAX_FIX_COMMANDS;
  error.passage.outcome = `${steps && `${steps}; `}then ${passingCommand} passed${isUnchanged ? ' with no change' : ''}`;
  error.passage.isRecallable =
    showsFix && isRepeatable && !isUnchanged && !BYPASS.test(`${error.passage.text} ${steps} ${command}`);
}
