// Detects writes to the files that configure Claude's rules and permissions.
import { basename, join, relative, resolve } from 'node:path';
import { CONFIG_DIR, expandShellPath, isSubpath, normalizeSeparators } from '../fs/paths.ts';
import { matchAny } from '../utils/text.ts';
import { matchesCommand, normalizeCommand, READ_ONLY_PROGRAMS } from './command-patterns.ts';
import { getProgramName, type ShellCommand } from './shell/command.ts';

export interface PathContext {
  /** Base directory of relative paths. */
  cwd: string;
  /** The sync master, whose files are applied on every machine. */
  masterDirectory?: string;
}

const RULE_FILE_PATTERN = matchAny(
  [
    /\/(?:CLAUDE(?:\.local)?\.md|CLAUDE\.?\*[\w.]*|AGENTS\.md|\.mcp\.json|\.claude\.json)$/,
    /\/managed-settings(?:\.json$|\.d\/)/,
    /\/\.claude(?:$|\/(?:\*|settings[\w.*]*$|(?:rules|hooks|agents|commands|skills|plugins|output-styles|baton)(?:\/|$)))/,
  ],
  'i',
);
/** Claude's own plans, memory and scratch files. */
const WORKING_FILE_PATTERN = /^[\\/](?:plans|projects|todos|tasks|jobs|worktrees)[\\/]/;

/** Resolves a shell word to an absolute path, expanding the home and config directory variables. */
export function resolveShellPath(word: string, cwd: string): string {
  return resolve(cwd, expandShellPath(word));
}

export function isRuleFile(word: string, { cwd, masterDirectory }: PathContext): boolean {
  const path = resolveShellPath(word, cwd);
  if (RULE_FILE_PATTERN.test(normalizeSeparators(path))) return true;
  // The master has the layout of a config directory, and may hold unrelated files too.
  const masterName = masterDirectory && isSubpath(masterDirectory, path) && relative(masterDirectory, path);
  if (masterName && RULE_FILE_PATTERN.test(`/.claude/${normalizeSeparators(masterName)}`)) return true;
  return isSubpath(CONFIG_DIR, path) && !WORKING_FILE_PATTERN.test(path.slice(CONFIG_DIR.length));
}

/** Programs that are read-only unless a pattern matches. */
const CONDITIONAL_WRITERS = new Map([
  ['sed', ['sed -i|-i*|--in-place']],
  ['awk', ['awk -i']],
  ['yq', ['yq -i|--inplace']],
  ['find', ['find -delete']],
  ['prettier', ['prettier -w|--write']],
  ['git', ['git checkout|restore|rm|mv|apply|clean|clone']],
]);
const COPY_PROGRAM_PATTERN = /^(?:cp|install|rsync|scp|copy|copy-item|cpi)$/;

function isReadOnlyInvocation(program: string, args: readonly string[]): boolean {
  if (READ_ONLY_PROGRAMS.has(program) || /^(?:get|format|convert\w+)-|::(?:read|exists)/.test(program)) return true;
  if (program.includes('lint')) return !args.includes('--fix');
  const conditions = CONDITIONAL_WRITERS.get(program);
  return conditions?.every((pattern) => !matchesCommand(pattern, normalizeCommand(program, args))) ?? false;
}

/** Returns the words that may be paths of files that the command modifies. */
export function getWrittenPaths({ words: [first, ...args], input = '', upstream }: ShellCommand): string[] {
  const program = getProgramName(first);
  if (isReadOnlyInvocation(program, args)) return [];
  const patched = /^(?:git|patch)$/.test(program) ? (input.match(/(?<=^\+{3} )\S+/gm) ?? []) : [];
  // In PowerShell, a cmdlet also takes its paths from the pipeline.
  const piped = /^(?:remove|move|rename|clear)-/.test(program) ? (upstream?.words.slice(1) ?? []) : [];

  // A word with whitespace is a path only if it starts like one; otherwise it is prose that mentions a file.
  const words = [...args, ...patched, ...piped]
    .filter((arg, index) => !/^--(?:exclude|ignore)/.test(arg.includes('=') ? arg : (args[index - 1] ?? '')))
    .map((arg) => arg.replace(/^(?:--?[\w-]+[=:]|of=)/, ''))
    .filter((arg) => arg && !arg.startsWith('-') && (!/\s/.test(arg) || /^\S*[\\/][^\n]*$/.test(arg)));
  const target = words.at(-1);
  const hasNamedTarget = args.some((arg) => /^-(?:t$|-target|dest)/i.test(arg));
  if (!COPY_PROGRAM_PATTERN.test(program) || !target || hasNamedTarget) return words;
  // A file copied into a directory keeps its base name.
  const isDirectory = !/\w\.\w+$/.test(target);
  return [target, ...(isDirectory ? words.slice(0, -1).map((source) => join(target, basename(source))) : [])];
}
