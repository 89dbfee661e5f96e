import { expandPath, getBatonPath, HOME } from '../fs/paths.ts';
import { MB, readText } from '../fs/read.ts';
import { DAY } from '../utils/dates.ts';
import { getErrorMessage, UserError } from '../utils/errors.ts';
import { getAtPath, type JsonObject, parseJsonObject } from '../utils/json.ts';
import { formatSchemaIssue } from '../utils/schemas.ts';
import { formatList } from '../utils/text.ts';
import { FAIL_CLOSED_CONFIG, replaceInvalidKeys } from './fallbacks.ts';
import { type ConfigFile, getConfigSchema } from './schema.ts';

export interface Config extends ConfigFile {
  /** False while `notes.dirs` is the default, whose directory need not exist. */
  hasExplicitNotesDirs: boolean;
  /** One line that says what is invalid in the file. The other fields then hold safe fallbacks. */
  loadError?: string;
}

export const CONFIG_PATH: string = getBatonPath('config.json');

let current: Promise<Config> | undefined;

/** Returns the user's config, read once per run. */
export function getConfig(): Promise<Config> {
  return current ?? reloadConfig();
}

export function reloadConfig(): Promise<Config> {
  current = loadConfig();
  return current;
}

/** Never rejects: for an invalid file it returns a safe config with a `loadError`. */
export async function loadConfig(path = CONFIG_PATH): Promise<Config> {
  try {
    const text = (await readText(path, MB)) ?? '{}';
    // JSON.parse would silently keep only the second list.
    if (text.split(/"exclude"\s*:/).length > 2) {
      throw new UserError('INVALID_FILE', `${path} has "exclude" twice; join the lists`);
    }
    return parseConfig(await parseJsonObject(text, path));
  } catch (error) {
    const loadError = `${getErrorMessage(error)}. Nothing is recalled or synced until it is fixed.`;
    return { ...parseConfig(FAIL_CLOSED_CONFIG), loadError };
  }
}

export function parseConfig(json: JsonObject): Config {
  const { data, error } = getConfigSchema().safeParse(json);
  if (data) return { ...data, hasExplicitNotesDirs: getAtPath(json, ['notes', 'dirs']) !== undefined };
  const config = parseConfig(replaceInvalidKeys(json, error.issues));
  const effect = config.exclude.includes('**') ? ' Every project is excluded until it is fixed.' : '';
  return { ...config, loadError: `${CONFIG_PATH}: ${formatList(error.issues.map(formatSchemaIssue), 3)}.${effect}` };
}

/** Returns `mail.dir` as an absolute path, or `undefined` if it is not set. */
export function getSharedMailDirectory({ mail }: Config): string | undefined {
  return mail.dir ? expandPath(mail.dir, HOME) : undefined;
}

/** Returns `sync.dir` as an absolute path, or `undefined` if it is not set. */
export function getMasterDirectory({ sync }: Config): string | undefined {
  return sync.dir ? expandPath(sync.dir, HOME) : undefined;
}

/** Returns the time before which `archive.keepDays` keeps no session. */
export function getRetentionCutoff({ archive }: Config): number {
  return archive.keepDays === null ? 0 : Date.now() - archive.keepDays * DAY;
}
