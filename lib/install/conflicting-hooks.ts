// Finds user-defined hooks that do Baton's work a second time or undo its install. Scripts are only read, never run,
// so a result is a guess: it is reported, and a hook is disabled only at the user's request.

import { join } from 'node:path';
import { parseLauncherArgs } from '../claude-code/hook-command.ts';
import { installManifestFile } from '../claude-code/install-manifest.ts';
import { listHooks, removeHooks } from '../claude-code/managed-entries.ts';
import { readSettings, replaceJsonFile, SETTINGS_FILE_NAME, serializeJsonFile } from '../claude-code/settings.ts';
import { type Config, getMasterDirectory } from '../config/config.ts';
import { createBackup } from '../fs/backups.ts';
import { discardError } from '../fs/debug-log.ts';
import { abbreviateHome, CONFIG_DIR, expandPath, expandShellPath, HOME } from '../fs/paths.ts';
import { readFile, readText } from '../fs/read.ts';
import { INSTALL_MESSAGES } from '../messages/install.ts';
import type { LocalizedText } from '../messages/language.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { splitCommand } from '../sync/hook-scripts.ts';
import { sha256 } from '../utils/hash.ts';
import { getArrayAtPath, getAtPath, isJsonEqual, type Json, type JsonObject, setAtPath } from '../utils/json.ts';
import { escapeRegExp, truncateEnd } from '../utils/text.ts';
import { assertWritable, getSettingsWithoutBaton } from './settings-edit.ts';

export interface ConflictingHook {
  kind: 'prints-notes' | 'overwrites-settings';
  event: string;
  hook: Json;
  /** The command line, sanitised and truncated for display. */
  label: string;
}

const MAX_SCRIPT_BYTES = 256 * 1024;
const MAX_LABEL_LENGTH = 100;

/** A copy in sh, cmd, PowerShell, JavaScript or Python. The group is its first operand. */
const COPY_PATTERN =
  /(?<![\w-])(?:cp|mv|rsync|x?copy|robocopy|copy2|copy-item|copyFile(?:Sync)?|cpSync)[ (]+(?:-\S+ +)*((?:"[^"\n]*"|[^\s,"])+)/gi;
/** A write whose destination, a path or a variable name, suggests the local file. */
const WRITE_PATTERN =
  /(?:(?<![=-])>|\b(?:writeFile(?:Sync)?\(|Set-Content|Out-File))[^\n,;&|]*(?:settings|local|dest|dst|target)/i;
const LOCAL_CONFIG_PATTERN = /(?:~|HOME|USERPROFILE)\W{1,3}\.claude(?![\w-])|CLAUDE_CONFIG_DIR/;

/** Returns the command line, followed by the scripts that it names, without comment lines. */
async function readHookSource(commandLine: string, words: string[]): Promise<string> {
  const sources = [commandLine];
  for (const path of words.map(expandShellPath)) {
    if (!path.includes('/') || /\.(?:json|md)$/.test(path)) continue;
    const script = await readText(expandPath(path, HOME), MAX_SCRIPT_BYTES).catch(discardError('read hook script'));
    if (script) sources.push(script.replace(/^\s*(?:#|\/\/|\/?\*|rem ).*/gim, ''));
  }
  return sources.join('\n');
}

/** Whether `source` has the last two segments of `directory`, as a path or as arguments such as `'notes', 'daily'`. */
function mentionsDirectory(source: string, directory: string): boolean {
  const segments = abbreviateHome(expandPath(directory, HOME))
    .split(/[\\/]/)
    .filter((segment) => !/^~?$/.test(segment));
  const escaped = segments.slice(-2).map(escapeRegExp);
  const pattern = new RegExp(`[\\\\/'"\`]${escaped.join('[\\\\/\'"`, ]{1,6}')}(?![\\p{L}\\d_-])`.normalize(), 'iu');
  return escaped.length > 0 && pattern.test(source.normalize());
}

function overwritesSettings(source: string): boolean {
  if (!source.includes('settings.json') || !/\.claude|CLAUDE_CONFIG_DIR/.test(source)) return false;
  // A copy from the local config directory is a backup or a push.
  const isLocal = (path: string): boolean => LOCAL_CONFIG_PATTERN.test(path) || path.includes(CONFIG_DIR);
  const copiesToLocal = [...source.matchAll(COPY_PATTERN)].some(([, from = '']) => !isLocal(from));
  return copiesToLocal || WRITE_PATTERN.test(source);
}

/** A hook that is listed under several matchers is reported once, and disabled under all of them. */
function isSameHook(a: ConflictingHook, b: Pick<ConflictingHook, 'event' | 'hook'>): boolean {
  return a.event === b.event && isJsonEqual(a.hook, b.hook);
}

export async function findConflictingHooks(config: Config, settings: JsonObject): Promise<ConflictingHook[]> {
  const notesDirectories = config.notes.dirs.map((entry) => (typeof entry === 'string' ? entry : entry.dir));
  const conflicts: ConflictingHook[] = [];
  for (const { event, hook } of listHooks(settings)) {
    const command = getAtPath(hook, ['command']);
    const isReported = conflicts.some((conflict) => isSameHook(conflict, { event, hook }));
    if (typeof command !== 'string' || parseLauncherArgs(hook) || isReported) continue;
    const args = getArrayAtPath(hook, ['args']).map(String);
    const commandLine = [command, ...args].join(' ');
    const source = await readHookSource(commandLine, args.length > 0 ? [command, ...args] : splitCommand(command));
    const conflict = { event, hook, label: truncateEnd(sanitizeLine(commandLine), MAX_LABEL_LENGTH) };
    if (overwritesSettings(source)) conflicts.push({ ...conflict, kind: 'overwrites-settings' });
    else if (event === 'SessionStart' && notesDirectories.some((directory) => mentionsDirectory(source, directory))) {
      conflicts.push({ ...conflict, kind: 'prints-notes' });
    }
  }
  return conflicts;
}

export function formatConflictingHook({ kind, event, label }: ConflictingHook): string {
  const effect =
    kind === 'prints-notes'
      ? 'read your daily notes, so Claude would get them twice'
      : "overwrite settings.json, which would erase Baton's entries";
  return `Your ${event} hook \`${label}\` appears to ${effect}`;
}

/** Removes `conflicts` from settings.json, and records them in the manifest so that uninstall restores them. */
export async function disableHooks(conflicts: ConflictingHook[]): Promise<void> {
  const settings = await readSettings();
  const manifest = await installManifestFile.read();
  await assertWritable(settings.path, 'Remove the hook from the source of that file.');
  let { value } = settings;
  const disabledHooks = [...(manifest?.disabledHooks ?? [])];
  for (const { event, matcher, hook } of listHooks(settings.value)) {
    if (!conflicts.some((conflict) => isSameHook(conflict, { event, hook }))) continue;
    const groups = removeHooks(getArrayAtPath(value, ['hooks', event]), (other) => isJsonEqual(other, hook));
    value = setAtPath(value, ['hooks', event], groups.length > 0 ? groups : undefined);
    disabledHooks.push({ event, group: matcher === undefined ? { hooks: [hook] } : { matcher, hooks: [hook] } });
  }
  const bytes = await serializeJsonFile(settings, value);
  await createBackup('install', new Map([[SETTINGS_FILE_NAME, settings.content]]));
  if (manifest) {
    const original = (await getSettingsWithoutBaton(settings, manifest))?.toString('base64');
    await installManifestFile.write({ ...manifest, original, installed: sha256(bytes), disabledHooks });
  }
  await replaceJsonFile(settings, bytes);
}

/** Returns the message for a settings.json that has lost Baton's hooks, with the likely cause if one is found. */
export async function explainMissingHooks(config: Config): Promise<LocalizedText> {
  const settings = await readSettings();
  const conflicts = await findConflictingHooks(config, settings.value);
  const overwriter = conflicts.find(({ kind }) => kind === 'overwrites-settings');
  if (overwriter) return INSTALL_MESSAGES.overwrittenByHook(overwriter.label);
  const masterDirectory = getMasterDirectory(config);
  const masterPath = masterDirectory && join(masterDirectory, SETTINGS_FILE_NAME);
  const master = masterPath && (await readFile(masterPath).catch(discardError('read master settings')));
  const isCopy = master && settings.content?.bytes.equals(master.bytes);
  return isCopy ? INSTALL_MESSAGES.overwrittenByCopy(abbreviateHome(masterPath)) : INSTALL_MESSAGES.hooksMissing;
}
