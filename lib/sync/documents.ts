// The JSON files that are synced key by key: Claude Code's settings, and the portable part of Baton's config.
// mcp-document.ts defines a third.
import {
  readJsonFile,
  readSettings,
  replaceJsonFile,
  SETTINGS_FILE_NAME,
  serializeJsonFile,
  type UserJsonFile,
} from '../claude-code/settings.ts';
import { validateSettings } from '../claude-code/settings-schema.ts';
import { isAtomicObject, isMergeableList } from '../claude-code/settings-structure.ts';
import { CONFIG_PATH } from '../config/config.ts';
import { getConfigSchema } from '../config/schema.ts';
import { HOME } from '../fs/paths.ts';
import type { LocalizedText } from '../messages/language.ts';
import { UserError } from '../utils/errors.ts';
import { isObject, type Json, type JsonObject } from '../utils/json.ts';
import { formatSchemaIssue } from '../utils/schemas.ts';
import { formatList } from '../utils/text.ts';
import { createHomePathMapper } from './home-paths.ts';

export interface JsonDocument {
  /** Its path relative to the master. */
  name: string;
  /** Precedes its keys in messages, in `sync.keep` and in `sync.enforce`. */
  prefix: string[];
  /** Whether the entries of the list at `path` are synced one by one. */
  isMergeableList(path: string[]): boolean;
  /** Whether the object at `path` is synced as one value. */
  isAtomicObject(path: string[]): boolean;
  toPortable(value: Json): Json;
  toLocal(value: Json): Json;
  /** Throws for a value that its reader would reject. `source` and `text` locate the error. */
  validate(value: JsonObject, source: string, text?: string): Promise<void>;
  readLocal(masterValue: JsonObject): Promise<UserJsonFile>;
  /** Replaces what `readLocal` returned by `value`. `bytes`, if given, is the exact serialisation to write. */
  writeLocal(file: UserJsonFile, value: JsonObject, bytes?: Buffer): Promise<void>;
  /** What the user must know about the local document, as it was last read or written. */
  getWarnings?(): LocalizedText[];
}

export const homePaths = createHomePathMapper(HOME);

async function writeJsonFile(file: UserJsonFile, value: JsonObject, bytes?: Buffer): Promise<void> {
  await replaceJsonFile(file, bytes ?? (await serializeJsonFile(file, value)));
}

export const SETTINGS: JsonDocument = {
  name: SETTINGS_FILE_NAME,
  prefix: [],
  isMergeableList,
  isAtomicObject,
  toPortable: homePaths.toPortable,
  toLocal: homePaths.toLocal,
  async validate(value, source, text) {
    await validateSettings(value, source, text);
    const hooks = isObject(value.hooks) ? value.hooks : {};
    const invalidEvent = Object.keys(hooks).find((event) => !Array.isArray(hooks[event]));
    if (invalidEvent) throw new UserError('INVALID_FILE', `${source}: hooks.${invalidEvent} must be a list`);
  },
  readLocal: () => readSettings(),
  writeLocal: writeJsonFile,
};

export const BATON_CONFIG: JsonDocument = {
  name: 'baton/config.json',
  prefix: ['baton'],
  isMergeableList: () => true,
  isAtomicObject: () => false,
  toPortable: homePaths.abbreviate,
  toLocal: (value) => value,
  async validate(value, source) {
    const issues = getConfigSchema().safeParse(value).error?.issues.map(formatSchemaIssue);
    if (issues) throw new UserError('INVALID_FILE', `${source} is not a valid config: ${formatList(issues, 3)}`);
  },
  async readLocal() {
    const file = await readJsonFile(CONFIG_PATH);
    await BATON_CONFIG.validate(file.value, file.path);
    return file;
  },
  writeLocal: writeJsonFile,
};

export const MCP_DOCUMENT_NAME = 'baton/mcp.json';
/** The entry of `sync.include` that selects that document, and the prefix of its keys. */
export const MCP_SERVERS_ENTRY = 'mcpServers';
