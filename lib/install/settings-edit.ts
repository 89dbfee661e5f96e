// Validates settings.json before an edit, and computes what it would be without Baton.

import { accessSync, constants, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { validateSettingsWithClient } from '../claude-code/client.ts';
import type { InstallManifest } from '../claude-code/install-manifest.ts';
import { listHooks, removeManagedEntries } from '../claude-code/managed-entries.ts';
import { readSettings, serializeJsonFile, type UserJsonFile } from '../claude-code/settings.ts';
import { validateSettings } from '../claude-code/settings-schema.ts';
import { resolveLinkTarget } from '../fs/write.ts';
import { getErrorCode, UserError } from '../utils/errors.ts';
import { sha256 } from '../utils/hash.ts';
import { getArrayAtPath, getAtPath, isJsonEqual, type Json, setAtPath, tryParseJson } from '../utils/json.ts';
import { PLATFORM } from '../utils/platform.ts';
import { formatList } from '../utils/text.ts';

/** Throws for settings with an invalid value: Claude Code then ignores the whole file, Baton's entries included. */
export async function readValidSettings(): Promise<UserJsonFile> {
  const settings = await readSettings();
  await validateSettings(settings.value, settings.path, settings.text);
  const errors = settings.content ? await validateSettingsWithClient(settings.value) : [];
  if (!Array.isArray(errors) || errors.length === 0) return settings;
  const message = `Claude Code ignores ${settings.path} until this is fixed: ${formatList(errors, 3)}`;
  throw new UserError('INVALID_FILE', message);
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    // root may write any file, but the mode still shows the intent. Windows ignores the mode of a directory.
    return PLATFORM.hasExecutableBit && (statSync(path).mode & 0o222) === 0;
  } catch (error) {
    return getErrorCode(error) !== 'ENOENT';
  }
}

/** Throws if `path` cannot be replaced, as when it links into the store of Nix or of a dotfiles manager. */
export async function assertWritable(path: string, suggestion: string): Promise<void> {
  const target = await resolveLinkTarget(path);
  const readOnlyPath = [target, dirname(target)].find(isReadOnly);
  if (!readOnlyPath) return;
  const prefix = readOnlyPath === path ? '' : `Cannot change ${path}: `;
  throw new UserError('FORBIDDEN', `${prefix}${readOnlyPath} is read-only. Nothing was written. ${suggestion}`);
}

/** Returns the bytes of settings.json with everything that install did undone, or `undefined` for no file. */
export async function getSettingsWithoutBaton(
  settings: UserJsonFile,
  manifest?: InstallManifest,
): Promise<Buffer | undefined> {
  if (!settings.content) return undefined;
  if (manifest?.installed === sha256(settings.content.bytes)) {
    return manifest.original === undefined ? undefined : Buffer.from(manifest.original, 'base64');
  }
  let value = removeManagedEntries(settings.value, manifest?.folders);
  if (manifest?.inbound && value.crossSessionInbound === manifest.inbound.set) {
    value = setAtPath(value, ['crossSessionInbound'], tryParseJson(manifest.inbound.before ?? '') as Json | undefined);
  }
  for (const { event, group } of manifest?.disabledHooks ?? []) {
    const disabled = { event, matcher: getAtPath(group, ['matcher']), hook: getArrayAtPath(group, ['hooks'])[0] };
    if (listHooks(value).some((present) => isDeepStrictEqual(present, disabled))) continue;
    value = setAtPath(value, ['hooks', event], [...getArrayAtPath(value, ['hooks', event]), group]);
  }
  return isJsonEqual(value, settings.value) ? settings.content.bytes : serializeJsonFile(settings, value);
}
