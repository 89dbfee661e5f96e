// Expands a script to the commands that it runs, and classifies each.
import { join } from 'node:path';
import { readFile, statIfExists } from '../fs/read.ts';
import { getAtPath, isObject, tryParseJson } from '../utils/json.ts';
import {
  classifyCommandWords,
  classifyKnownCommand,
  findNestedCommand,
  isReadOnlyCommand,
} from './classify-command.ts';
import { classifyHttpRequest } from './classify-name.ts';
import { findFirstRisk, type RiskCategory } from './risk-category.ts';
import { getWrittenPaths, isRuleFile, type PathContext, resolveShellPath } from './rule-files.ts';
import { parseBash } from './shell/bash.ts';
import { getProgramName, type ShellCommand } from './shell/command.ts';
import { parsePowerShell } from './shell/powershell.ts';
import { type ScriptLanguage, unwrapCommand } from './wrappers.ts';

/** Fits a mail report of the maximum size in a here-document. */
const MAX_SCRIPT_CHARS = 150_000;
const MAX_WORDS = 1000;
const MAX_DEPTH = 12;
/** Total over all nesting levels. */
const MAX_COMMANDS = 2000;

const CHANGE_DIRECTORY_PATTERN = /^(?:cd|pushd|chdir|sl|set-location|push-location)$/;
/** `eval "$(pyenv init -)"` and similar commands only set variables. */
const SHELL_INIT_PATTERN = /^[$<]\(.*\b(?:init|env|shellenv|hook|activate|export|completion|ssh-agent)\b.*\)$/;

export interface ScriptContext extends PathContext {
  depth: number;
  /** Shared by all nesting levels. */
  counts: { commands: number };
  /** Over ssh, any command that is not read-only changes a live system. */
  isRemote?: boolean;
  /** The text was found by a heuristic or in a project file, so unparsable parts are skipped. */
  isLenient?: boolean;
}

function getUncheckedRisk({ isLenient }: ScriptContext): RiskCategory | undefined {
  return isLenient ? undefined : 'isUnchecked';
}

export async function classifyScript(
  text: string | undefined,
  language: ScriptLanguage,
  parentContext: ScriptContext,
): Promise<RiskCategory | undefined> {
  if (text === undefined || text.length > MAX_SCRIPT_CHARS) return getUncheckedRisk(parentContext);
  // Copied, because `cd` mutates `cwd`.
  const context = { ...parentContext, depth: parentContext.depth + 1 };
  if (language === 'code') {
    const classifyLine = (line: string) => classifyScript(line, 'bash', { ...context, isLenient: true });
    return classifyInlineCode(text, context) ?? findFirstRisk(extractCommandLines(text), classifyLine);
  }
  const commands = language === 'bash' ? parseBash(text) : parsePowerShell(text);
  return commands ? findFirstRisk(commands, (command) => classifyCommand(command, context)) : getUncheckedRisk(context);
}

async function classifyCommand(command: ShellCommand, context: ScriptContext): Promise<RiskCategory | undefined> {
  const { words, writes } = command;
  const [first, ...args] = words;
  const program = getProgramName(first);
  const includesRuleFile = (files: string[]): boolean => files.some((file) => isRuleFile(file, context));
  if (++context.counts.commands > MAX_COMMANDS || context.depth > MAX_DEPTH) return getUncheckedRisk(context);
  if (includesRuleFile(writes)) return 'changesRules';
  if (first === undefined || SHELL_INIT_PATTERN.test(first)) return undefined;
  if (words.length > MAX_WORDS) return getUncheckedRisk(context);
  if (CHANGE_DIRECTORY_PATTERN.test(program)) {
    context.cwd = resolveShellPath(args.findLast((arg) => !arg.startsWith('-')) ?? '~', context.cwd);
    return undefined;
  }

  const nestedContext = { ...context, depth: context.depth + 1 };
  const invocations = unwrapCommand(command);
  if (invocations) {
    const editsInPlace = /^(?:perl|ruby)$/.test(program) && args.some((arg) => /^-\w{0,3}i/.test(arg));
    if (editsInPlace && includesRuleFile(args)) return 'changesRules';
    return findFirstRisk(invocations, (invocation) => {
      if (invocation.kind === 'command') return classifyCommand({ ...command, words: invocation.words }, nestedContext);
      const isRemote = context.isRemote || invocation.isRemote;
      return classifyScript(invocation.text, invocation.language, { ...context, isRemote });
    });
  }

  const risk = classifyKnownCommand(program, args);
  if (risk) return risk === 'safe' ? undefined : risk;
  if (includesRuleFile(getWrittenPaths(command))) return 'changesRules';
  // The program name comes from a variable or a command substitution.
  if (/^[$`<]/.test(first) && !/[\\/][\w.-]+$/.test(first)) return getUncheckedRisk(context);
  if (context.isRemote) return isReadOnlyCommand(program, args) ? undefined : 'deploys';

  const nestedWords = findNestedCommand(program, args);
  const lenientContext = { ...nestedContext, isLenient: true };
  return (
    (nestedWords && (await classifyCommand({ ...command, words: nestedWords }, lenientContext))) ??
    classifyCommandWords(command) ??
    findFirstRisk(await readInvokedScripts(words, context.cwd), ({ text, language }) =>
      classifyScript(text, language, lenientContext),
    )
  );
}

/** A longer script is classified by its name alone. */
const MAX_SCRIPT_BYTES = 64 * 1024;

interface ProjectScript {
  language: ScriptLanguage;
  text: string;
}

async function readSmallFile(path: string): Promise<string> {
  const stats = await statIfExists(path);
  const file = stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? await readFile(path) : undefined;
  // Only ASCII words matter here, so a legacy code page can be decoded as UTF-8.
  return new TextDecoder().decode(file?.bytes).replaceAll('\r\n', '\n');
}

async function readPackageScripts(args: readonly string[], cwd: string): Promise<ProjectScript[]> {
  const name = args.find((arg) => !/^(?:-|run$|run-script$)/.test(arg));
  const manifest = name ? tryParseJson(await readSmallFile(join(cwd, 'package.json'))) : undefined;
  if (!isObject(manifest)) return [];
  return [`pre${name}`, `${name}`, `post${name}`].flatMap((key) => {
    const text = getAtPath(manifest, ['scripts', key]);
    return typeof text === 'string' ? { language: 'bash' as const, text } : [];
  });
}

/** Reads the project scripts behind `npm run NAME` and `./NAME.sh`, whose names alone may look harmless. */
async function readInvokedScripts([first = '', ...args]: readonly string[], cwd: string): Promise<ProjectScript[]> {
  if (/^(?:npm|pnpm|yarn|bun)$/.test(getProgramName(first))) return readPackageScripts(args, cwd);
  const isShellScript = /\.(?:sh|bash|ps1)$/i.test(first);
  if (!isShellScript && !/\/[\w-]+$/.test(first)) return [];
  const text = await readSmallFile(resolveShellPath(first, cwd));
  if (!isShellScript && !/^#!.*\b(?:ba|z)?sh\b/.test(text)) return [];
  return [{ language: /\.ps1$/i.test(first) ? 'powershell' : 'bash', text }];
}

const STRING_LITERAL_PATTERN = /(["'`])((?:(?!\1)[^\\\n]|\\.){0,300})\1/g;
const FILE_WRITE_PATTERN =
  /write|dump\(|append(?:File|_)|unlink|remove\(|rename|\brm|copy|move\(|["'](?:[wax]|r\+|>>?)b?["']/i;
const HTTP_WRITE_PATTERN = /\b(?:post|put|patch|delete)\b/i;
const PAYMENT_CALL_PATTERN = /\bstripe\.[\w.]{1,40}\.(?:create|confirm|capture|pay)\(/i;
const SUBPROCESS_CALL_PATTERN = /\b(?:system|popen|exec\w{0,8}|spawn\w{0,4}|run|call|check_\w{4,6})\(([^)]{0,500})/gi;

function extractStringLiterals(code: string): string[] {
  return [...code.matchAll(STRING_LITERAL_PATTERN)].map((match) => match[2] ?? '');
}

/** Classifies Python, JavaScript or similar code from its string literals, without parsing it. */
function classifyInlineCode(code: string, context: PathContext): RiskCategory | undefined {
  const words = [...new Set(extractStringLiterals(code))].filter((text) => /^\S+$/.test(text));
  // Writing to stdout or stderr changes no file.
  const writesFile = FILE_WRITE_PATTERN.test(code.replace(/\bstd(?:out|err)\.write/g, ''));
  if (writesFile && words.some((word) => isRuleFile(word, context))) return 'changesRules';
  if (PAYMENT_CALL_PATTERN.test(code)) return 'pays';
  const isWriteRequest = HTTP_WRITE_PATTERN.test(code);
  const urls = words.filter((word) => /^https?:/.test(word));
  return urls.map((url) => classifyHttpRequest(url, isWriteRequest)).find(Boolean);
}

/** Returns the command lines that `code` spawns: `git push` for `subprocess.run(["git", "push"])`. */
function extractCommandLines(code: string): string[] {
  return [...code.matchAll(SUBPROCESS_CALL_PATTERN)].map((match) => extractStringLiterals(match[1] ?? '').join(' '));
}
