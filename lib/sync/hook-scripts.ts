// Finds the scripts in Claude Code's config directory that a synced hook or status line runs.
import { posix } from 'node:path';
import { toBashPath } from '../claude-code/bash-path.ts';
import { readJsonFile } from '../claude-code/settings.ts';
import { discardError } from '../fs/debug-log.ts';
import { CONFIG_DIR, expandShellPath, joinPath, toPosixPath } from '../fs/paths.ts';
import { readTextOrEmpty } from '../fs/read.ts';
import { mapConcurrent } from '../utils/async.ts';
import { getArrayAtPath, isObject, type Json, type JsonObject } from '../utils/json.ts';
import { SETTINGS } from './documents.ts';
import type { Leaves } from './leaves.ts';

/** A script has no extension or one of these. Logs and data files that a command names are not synced. */
const SCRIPT_NAME_PATTERN = /(?:^|\/)[^./]+$|\.(?:sh|bash|zsh|fish|py|[cm]?[jt]s|rb|pl|php|lua|ps1|cmd|bat|jq|awk)$/i;
const SHELL_WORD_PATTERN = /(?:"[^"]*"|'[^']*'|[^\s;&|<>()"'])+/g;
const REDIRECTION_PATTERN = />+\s*(?:"[^"]*"|'[^']*'|[^\s;&|<>()"'])+/g;

/** Script names, relative to the config directory, by the side whose settings run them. */
interface HookScripts {
  local: string[];
  master: string[];
}

export async function findHookScripts(
  masterDirectory: string,
  getSyncedLeaves: (settings: JsonObject) => Leaves,
): Promise<HookScripts> {
  const findInDirectory = async (directory: string): Promise<string[]> => {
    // The comparison reports unreadable settings.
    const settings = await readJsonFile(joinPath(directory, SETTINGS.name)).catch(discardError('find hook scripts'));
    const leaves = [...getSyncedLeaves(settings?.value ?? {}).values()];
    return [...new Set(leaves.flatMap(({ value }) => getScriptNames(SETTINGS.toLocal(value))))];
  };
  const [local, master] = await Promise.all([findInDirectory(CONFIG_DIR), findInDirectory(masterDirectory)]);
  const isScript = await mapConcurrent(local, isScriptFile);
  return { local: local.filter((_, index) => isScript[index]), master };
}

/** A file without an extension may as well hold a token that the command reads, so it needs a shebang. */
async function isScriptFile(name: string): Promise<boolean> {
  return posix.extname(name) !== '' || (await readTextOrEmpty(joinPath(CONFIG_DIR, name))).startsWith('#!');
}

/** `value` is a hook group, a status line, or any other setting. */
function getScriptNames(value: Json): string[] {
  if (!isObject(value)) return [];
  const words = typeof value.command === 'string' ? splitCommand(value.command) : [];
  const paths = [value.command, ...getArrayAtPath(value, ['args'])].filter((path) => typeof path === 'string');
  const names = (value.args ? paths : words).flatMap((word) => toConfigRelativePath(word) ?? []);
  const nestedNames = getArrayAtPath(value, ['hooks']).flatMap(getScriptNames);
  return [...names.filter((name) => SCRIPT_NAME_PATTERN.test(name)), ...nestedNames];
}

/** A quoted word with white space is either a path or a nested command, as for `sh -c`. Returns both readings. */
export function splitCommand(command: string): string[] {
  const quotedWords = command.replace(REDIRECTION_PATTERN, ' ').match(SHELL_WORD_PATTERN) ?? [];
  const words = quotedWords.map((word) => word.replace(/["']/g, ''));
  return words.flatMap((word) => (/\s/.test(word) ? [word, ...splitCommand(word)] : word));
}

function toConfigRelativePath(word: string): string | undefined {
  const path = posix.normalize(toBashPath(expandShellPath(word)));
  const prefix = `${toBashPath(toPosixPath(CONFIG_DIR))}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length).normalize() : undefined;
}
