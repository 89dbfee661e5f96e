// Extracts the command or script that a wrapper such as `sudo`, `npx` or `bash -c` runs.
import { DATA_ARGUMENT_PROGRAMS, READ_ONLY_PROGRAMS } from './command-patterns.ts';
import { getProgramName, type ShellCommand } from './shell/command.ts';

export type ScriptLanguage = 'bash' | 'powershell' | 'code';

type WrappedInvocation =
  | { kind: 'command'; words: string[] }
  /** `text` is `undefined` if the script's source is unavailable, as in `curl … | sh`. */
  | { kind: 'script'; language: ScriptLanguage; text: string | undefined; isRemote?: boolean };

/**
 * Each wrapper's invocation prefixes, with `_` for a positional argument, and its options that take a value.
 * The words after a prefix are the wrapped command.
 */
const WRAPPERS: [prefixes: string, optionsWithValue?: string][] = [
  ['sudo|doas|gsudo', '-u -g -h -p -C -D -R -T --user --group --chdir'],
  ['env|cross-env|dotenv|env-cmd|dotenvx run', '-u -C -e -f -c -v --unset --chdir --env-file'],
  ['exec|command|builtin|nohup|setsid|time|caffeinate|unbuffer|stdbuf|winpty|xvfb-run|call|wsl|xcrun', '-a -d -u'],
  ['nice|ionice', '-n -c'],
  ['timeout _|gtimeout _|flock _|chroot _', '-s -k -w --signal'],
  ['xargs', '-n -I -P -L -d -E -s -a'],
  ['npx|bunx|pnpx|uvx|pipx run|corepack', '-p --package --from --with --spec'],
  ['npm exec|npm x|pnpm exec|pnpm dlx|yarn exec|yarn dlx|bun x|lerna exec', '-w -C -F --workspace --filter --dir'],
  ['uv run|poetry run|pipenv run|pdm run|rye run|pixi run|conda run|bundle exec', '-n -p --with --group --project'],
  ['aws-vault exec _|direnv exec _|chamber exec _|envchain _|asdf exec|rbenv exec|pyenv exec|volta run|railway run'],
  ['docker exec _|docker run _|docker compose exec _|docker compose run _', '-e -u -v -w -p -f --name --env-file'],
];

const SHELL_PATTERN = /^(?:(?:ba|z|da|k|fi)?sh|source|\.)$/;
const POWERSHELL_PATTERN = /^(?:pwsh|powershell|cmd)$/;
const INTERPRETER_PATTERN = /^(?:python|py|node|tsx|ts-node|ruby|perl|php)$/;
/** For these programs, each argument that contains a space is a script. */
const SCRIPT_RUNNER_PATTERN =
  /^(?:su|runuser|script|expect|trap|concurrently|parallel|nix-shell|nodemon|hyperfine|tmux|npx)$/;
const SSH_OPTIONS = '-b -c -D -E -e -F -i -J -L -l -m -o -p -R -S -W';
/** Maximum number of candidate commands per wrapper. */
const MAX_CANDIDATES = 3;

/** Returns the candidate indexes of the command after `prefix`. An unknown option may or may not take a value. */
function findCommandIndexes(prefix: string, optionsWithValue: string, words: readonly string[]): number[] {
  const [program, ...expected] = prefix.split(' ');
  const indexes: number[] = [];
  if (program !== getProgramName(words[0])) return indexes;
  for (let index = 1; index < words.length && indexes.length < MAX_CANDIDATES; index++) {
    const word = words[index] ?? '';
    const mayBeValue = /^-[^=]*[^=-]$/.test(words[index - 1] ?? '');
    if (optionsWithValue.split(' ').includes(word)) index++;
    else if (/^-|^\w+=/.test(word)) continue;
    else if (expected[0] === '_' || expected[0] === word) expected.shift();
    else {
      if (expected.length === 0) indexes.push(index);
      const name = getProgramName(word);
      if (!mayBeValue || READ_ONLY_PROGRAMS.has(name) || DATA_ARGUMENT_PROGRAMS.has(name)) break;
    }
  }
  return indexes;
}

/** Returns the command's standard input, if it is statically known. */
function getStdinText({ input, upstream }: ShellCommand): string | undefined {
  if (input !== undefined || !upstream) return input;
  const [program, ...args] = upstream.words;
  return /^(?:echo|printf|write-output)$/i.test(program ?? '') ? args.join(' ') : upstream.input;
}

function getArgumentsAfter(flag: RegExp, args: readonly string[]): string[] | undefined {
  const index = args.findIndex((arg) => flag.test(arg));
  return index < 0 ? undefined : args.slice(index + 1);
}

const toCommand = (words: string[]): WrappedInvocation => ({ kind: 'command', words });
const toScript = (language: ScriptLanguage, text?: string): WrappedInvocation => ({ kind: 'script', language, text });

/** A shell or an interpreter runs the text after a flag, or else a file, or else its standard input. */
function unwrapInterpreter(
  command: ShellCommand,
  language: ScriptLanguage,
  inline: string | undefined,
): WrappedInvocation[] {
  if (inline !== undefined) return [toScript(language, inline)];
  const args = command.words.slice(1);
  const takesValue = (option = ''): boolean => /^(?:-\w*o|-W|-r|--require|--import|-ex\w*|-ep)$/i.test(option);
  const start = args.findIndex((arg, index) => arg === '-' || (!/^[-+]/.test(arg) && !takesValue(args[index - 1])));
  const readsInput = /^(?:-|\/dev\/stdin)$/.test(args[start] ?? '-') || (language === 'bash' && args.includes('-s'));
  if (!readsInput) return [toCommand(args.slice(start))];
  const [upstreamProgram, file] = command.upstream?.words ?? [];
  if (upstreamProgram === 'cat' && file) return [toCommand([file])];
  return command.input !== undefined || command.upstream ? [toScript(language, getStdinText(command))] : [];
}

function unwrapSsh(command: ShellCommand): WrappedInvocation[] {
  const [start] = findCommandIndexes('ssh _', SSH_OPTIONS, command.words);
  const text = start ? command.words.slice(start).join(' ') : '';
  const scripts = [text, getStdinText(command) ?? ''].filter(Boolean);
  return scripts.map((script) => ({ kind: 'script', language: 'bash', text: script, isRemote: true }));
}

/** Returns the invocations that `command` wraps, or `undefined` if it is not a wrapper. */
export function unwrapCommand(command: ShellCommand): WrappedInvocation[] | undefined {
  const { words, upstream } = command;
  const [program, args] = [getProgramName(words[0]), words.slice(1)];

  if (SHELL_PATTERN.test(program)) {
    return args[0] === '-n' ? [] : unwrapInterpreter(command, 'bash', getArgumentsAfter(/^-[a-z]*c$/, args)?.[0]);
  }
  if (POWERSHELL_PATTERN.test(program)) {
    if (getArgumentsAfter(/^-(?:e|ec|enc\w*)$/i, args)) return [toScript('powershell')];
    const inline =
      getArgumentsAfter(/^(?:-c|-command|\/\/?[ck])$/i, args) ?? (args[0]?.includes(' ') ? args : undefined);
    return unwrapInterpreter(command, 'powershell', inline?.join(' '));
  }
  if (INTERPRETER_PATTERN.test(program) || (/^(?:bun|deno)$/.test(program) && /^(?:-e|eval)$/.test(args[0] ?? ''))) {
    if (args.some((arg) => /^--(?:test|check)$/.test(arg))) return [];
    const codeOption = program === 'php' ? /^-r$/ : /^(?:-[cp]|-\w{0,4}e|--eval|--print|eval)$/;
    const optionIndex = args.slice(0, 3).findIndex((arg) => codeOption.test(arg));
    return unwrapInterpreter(command, 'code', optionIndex < 0 ? undefined : args[optionIndex + 1]);
  }
  if (program === 'ssh') return unwrapSsh(command);
  if (program === 'eval') return [toScript('bash', args.join(' '))];
  if (program === 'watch') return [toScript('bash', args.filter((arg) => !/^-|^[\d.]+$/.test(arg)).join(' '))];
  if (/^(?:iex|invoke-expression|start-process|saps|start)$/.test(program)) {
    const text = args.filter((arg) => !/^-(?:command|file\w*|arg\w*|wait|nonew\w*)$/i.test(arg)).join(' ');
    return [toScript('powershell', text || getStdinText(command))];
  }
  if (program === 'command' && /^-v$/i.test(args[0] ?? '')) return [];
  if (program === 'find') {
    const nestedWords = getArgumentsAfter(/^-(?:exec|ok)(?:dir)?$/, args);
    return nestedWords && [toCommand([...nestedWords, ...args.slice(0, -nestedWords.length - 1)])];
  }

  // `xargs` appends the operands of the upstream command.
  const appendedWords =
    program === 'xargs' ? (upstream?.words.slice(1).filter((word) => !word.startsWith('-')) ?? []) : [];
  const indexes = WRAPPERS.flatMap(([prefixes, options = '']) =>
    prefixes.split('|').flatMap((prefix) => findCommandIndexes(prefix, options, words)),
  );
  const scripts = SCRIPT_RUNNER_PATTERN.test(program)
    ? args.filter((arg) => arg.includes(' ')).slice(0, MAX_CANDIDATES)
    : [];
  const invocations = [
    ...indexes.map((start) => toCommand([...words.slice(start), ...appendedWords])),
    ...(program === 'npx' && !args.includes('-c') ? [] : scripts.map((text) => toScript('bash', text))),
  ];
  return invocations.length > 0 && program !== 'tmux' ? invocations : undefined;
}
