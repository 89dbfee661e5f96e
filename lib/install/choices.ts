// Applies the user's install choices to config.json.
import { DEFAULT_CLEANUP_DAYS } from '../claude-code/transcript/retention.ts';
import { DEFAULT_NOTES_DIR } from '../config/schema.ts';
import { expandPath, HOME, toPortablePath } from '../fs/paths.ts';
import { pathExists, statIfExists } from '../fs/read.ts';
import { FULL_SYNC_INCLUDE } from '../sync/setup.ts';
import { UserError } from '../utils/errors.ts';
import { getArrayAtPath, getAtPath, isObject, type JsonObject, setAtPath } from '../utils/json.ts';

/** An absent field keeps the choice of the previous install. */
export interface InstallChoices {
  /** Notes directories to add. An empty array means that the user chose none. */
  notes?: string[];
  sync?: string;
  /** Whether to sync the whole setup and push automatically. A new `sync` does by default. */
  fullSync?: boolean;
  share?: boolean;
  shareTranscripts?: boolean;
  inbound?: string;
  mail?: boolean;
}

const NOTES_DIRS_KEY = ['notes', 'dirs'];
const KEEP_DAYS_KEY = ['archive', 'keepDays'];

/** Resolves `path`, in the form that means the same under another home directory. */
export function toConfigPath(path: string): string {
  return toPortablePath(expandPath(path, process.cwd()));
}

export async function applyChoices(
  stored: JsonObject,
  choices: InstallChoices,
  isFirstInstall: boolean,
): Promise<JsonObject> {
  // An unset shell variable yields an empty argument, which would resolve to the working directory.
  if (choices.sync === '' || choices.notes?.includes('')) {
    throw new UserError('INVALID_ARGUMENT', '--notes and --sync take a directory, and one was empty');
  }
  const config = choices.notes ? await addNotesDirectories(stored, choices.notes, isFirstInstall) : stored;
  return applySharingChoices(applySyncChoices(config, choices), choices);
}

function applySyncChoices(stored: JsonObject, { sync, fullSync }: InstallChoices): JsonObject {
  let options = isObject(stored.sync) ? stored.sync : {};
  if (sync) {
    const dir = toConfigPath(sync);
    if (!options.dir) options = { dir, include: FULL_SYNC_INCLUDE, autoPush: true, ...options };
    options = { ...options, dir };
  }
  if (fullSync) {
    if (!options.dir)
      throw new UserError('NOT_CONFIGURED', '--full-sync needs a master. Run: baton install --sync DIR');
    options = { ...options, include: [...new Set([...getArrayAtPath(options, ['include']), ...FULL_SYNC_INCLUDE])] };
  }
  // A stored `false` records that the user has declined the offer.
  if (fullSync !== undefined) options = { ...options, autoPush: fullSync };
  return sync || fullSync !== undefined ? { ...stored, sync: options } : stored;
}

function applySharingChoices(stored: JsonObject, { share, shareTranscripts }: InstallChoices): JsonObject {
  const flag = shareTranscripts ? '--share-transcripts' : '--share';
  if (shareTranscripts && share === false) {
    throw new UserError('INVALID_ARGUMENT', '--share-transcripts implies --share; remove it or --no-share');
  }
  if ((share || shareTranscripts) && !getAtPath(stored, ['sync', 'dir'])) {
    const message = `${flag} needs a directory that your machines have in common`;
    throw new UserError('NOT_CONFIGURED', `${message}. Run: baton install --sync DIR ${flag}`);
  }
  let config = stored;
  if (shareTranscripts || share !== undefined) config = setAtPath(config, ['sync', 'share'], share ?? true);
  if (shareTranscripts) return setAtPath(config, ['sync', 'shareTranscripts'], true);
  const stopsTranscripts = share === false || shareTranscripts === false;
  return stopsTranscripts ? setAtPath(config, ['sync', 'shareTranscripts'], undefined) : config;
}

async function addNotesDirectories(stored: JsonObject, chosen: string[], isFirstInstall: boolean): Promise<JsonObject> {
  // `baton note` may have written to the default directory, and those entries must stay in effect.
  const usesDefault = !isFirstInstall && getAtPath(stored, NOTES_DIRS_KEY) === undefined;
  const keepsDefault = usesDefault && (await pathExists(expandPath(DEFAULT_NOTES_DIR, HOME)));
  const entries = [...getArrayAtPath(stored, NOTES_DIRS_KEY)];
  for (const directory of [...chosen.map(toConfigPath), ...(keepsDefault ? [DEFAULT_NOTES_DIR] : [])]) {
    const stats = await statIfExists(expandPath(directory, HOME));
    if (stats && !stats.isDirectory()) {
      throw new UserError('INVALID_ARGUMENT', `--notes takes a directory, and ${directory} is a file`);
    }
    const isListed = entries.some((entry) => entry === directory || getAtPath(entry, ['dir']) === directory);
    if (!isListed) entries.push(directory);
  }
  return setAtPath(stored, NOTES_DIRS_KEY, entries);
}

/** A user who shortened Claude Code's `cleanupPeriodDays` does not expect Baton to keep transcripts forever. */
export function inheritCleanupPeriod(stored: JsonObject, { cleanupPeriodDays: days }: JsonObject): JsonObject {
  const isShortened = typeof days === 'number' && days < DEFAULT_CLEANUP_DAYS;
  const isUnset = getAtPath(stored, KEEP_DAYS_KEY) === undefined;
  return isShortened && isUnset ? setAtPath(stored, KEEP_DAYS_KEY, days) : stored;
}
