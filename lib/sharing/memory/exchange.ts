// Merges the other machines' auto memory into this machine's, and publishes the result.

import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { assertUnchanged } from '../../claude-code/settings.ts';
import type { AppContext } from '../../context/app-context.ts';
import { logDebug } from '../../fs/debug-log.ts';
import { defineJsonFile } from '../../fs/json-file.ts';
import { tryWithLock } from '../../fs/lock.ts';
import { logError } from '../../fs/log.ts';
import { getBatonPath, normalizeName } from '../../fs/paths.ts';
import { MB, readDirectory, readFile, readTextOrEmpty } from '../../fs/read.ts';
import { removeFile, writeFileAtomic, writeUserFileAtomic } from '../../fs/write.ts';
import { isPrivatePath } from '../../notes/privacy.ts';
import type { Project } from '../../projects/project.ts';
import { appendToGroup } from '../../utils/collections.ts';
import { MINUTE } from '../../utils/dates.ts';
import { decodeText, encodeDocument } from '../../utils/encoding.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { stringArray } from '../../utils/schemas.ts';
import { detectLineEnding, normalizeLineEndings } from '../../utils/text.ts';
import { createRandomId, getProjectFileName } from '../layout.ts';
import type { MachineDirectory } from '../machine-directory.ts';
import { listAuthenticatedPeers, type SharedMaster } from '../master.ts';
import { writeIfChanged } from '../own-directory.ts';
import { defineSharedFormat } from '../shared-files.ts';
import { getArrivalCachePath, readArrivalFingerprint } from './arrivals.ts';
import { findMemoryDirectory } from './directory.ts';
import { createShareableTextFilter, type KnownLines, restorePrivateText } from './shareable-text.ts';
import { type MemoryHistory, type MemoryVersion, pruneHistory, receiveVersion, recordLocalEdit } from './versions.ts';
import { findWithheldPeriod } from './withheld.ts';

const MAX_FILE_BYTES = 256 * 1024;
const MAX_FILE_COUNT = 1000;
const LOCK_TIMEOUT_MS = 300;
/** Claude Code's background agent may write memory this long after a session's last entry. */
const LATE_WRITE_MS = 2 * MINUTE;
/** A Markdown file directly in the directory, with a name that is valid on Windows too. */
const FILE_NAME_PATTERN = /^(?!\.|(?:con|prn|aux|nul|com\d|lpt\d)\.)[^\\/:*?"<>|\p{Cc}]{1,120}\.md$/iu;

/** The current version of each file, by name. */
type MemoryFiles = Record<string, MemoryVersion>;

const createVersionSchema = (): z.ZodMiniType<MemoryVersion> =>
  z.object({
    text: z.nullable(z.string().check(z.maxLength(MAX_FILE_BYTES))),
    clock: z.record(z.string(), z.number()),
  });

const MEMORY_FORMAT = defineSharedFormat(16 * MB, () =>
  z.object({ files: z.record(z.string(), createVersionSchema()) }),
);

interface MemoryState {
  /** New whenever the history starts again, so that new edits are not taken for old ones. */
  epoch: string;
  files: Record<string, MemoryHistory>;
  /** By normalised file name, the hashes of the lines that are attributed to a session that may not be shared. */
  withheldLines: Record<string, string[]>;
  /** The last activity of such a session that `withheldLines` accounts for. */
  withheldUntil: number;
}

const MEMORY_STATE_FILE = defineJsonFile({
  path: (directory: string) => getBatonPath('memory', `${hashToFileName(directory)}.json`),
  version: 1,
  durability: 'durable',
  schema: (): z.ZodMiniType<MemoryState> =>
    z.object({
      epoch: z.string(),
      files: z.record(z.string(), z.array(createVersionSchema())),
      withheldLines: z._default(z.record(z.string(), stringArray), () => ({})),
      withheldUntil: z._default(z.number(), 0),
    }),
});

const logMemoryError = (error: unknown): undefined => void logError('auto memory', error);

export async function publishAutoMemory(
  app: AppContext,
  master: SharedMaster,
  own: MachineDirectory,
  projects: Project[],
): Promise<void> {
  const filesByProjectId = new Map<string, MemoryFiles>();
  for (const project of projects) {
    // Two clones of one repository have the same id, so the second merges in the memory of the first.
    const clones = project.ids.map((id) => filesByProjectId.get(id) ?? {});
    const files = await mergeProjectMemory(app, master, project, clones).catch(logMemoryError);
    for (const id of project.ids) {
      if (files && (Object.keys(files).length > 0 || !filesByProjectId.has(id))) filesByProjectId.set(id, files);
    }
  }
  for (const [id, files] of filesByProjectId) {
    const content = Object.keys(files).length > 0 ? { files } : undefined;
    await writeIfChanged(own, getProjectFileName(id, 'memory'), MEMORY_FORMAT, content);
  }
}

/** Returns the current version of each file, or `undefined` if another process is merging. */
export async function mergeProjectMemory(
  app: AppContext,
  master: SharedMaster,
  project: Project,
  clones: MemoryFiles[] = [],
): Promise<MemoryFiles | undefined> {
  const directory = await findMemoryDirectory(app, project);
  if (!directory) return {};
  const fingerprint = await readArrivalFingerprint(master, project);
  const sources = [...clones];
  for (const peer of listAuthenticatedPeers(master)) {
    for (const id of project.ids) {
      const { content } = await peer.read(getProjectFileName(id, 'memory'), MEMORY_FORMAT);
      if (content) sources.push(content.files);
    }
  }
  const incoming = new Map<string, MemoryVersion[]>();
  const incomingFiles = sources.flatMap((files) => Object.entries(files));
  for (const [name, version] of incomingFiles) appendToGroup(incoming, normalizeName(name), version);
  const checkedAt = Date.now();
  const previousWithheldUntil = (await MEMORY_STATE_FILE.read(directory))?.withheldUntil ?? 0;
  const period = await findWithheldPeriod(app, project, previousWithheldUntil);
  const mayBeWithheld = (modifiedAt: number): boolean =>
    modifiedAt >= (period?.start ?? Number.POSITIVE_INFINITY) || modifiedAt <= previousWithheldUntil + LATE_WRITE_MS;
  if (!period && incoming.size === 0 && !(await readDirectory(directory)).some(isSharedName)) return {};

  return tryWithLock(`memory-${hashToFileName(directory)}`, LOCK_TIMEOUT_MS, async () => {
    const stored = await MEMORY_STATE_FILE.read(directory);
    const names = (await readDirectory(directory)).filter(isSharedName);
    // If every file is missing, as after `claude purge`, that is not passed on as a deletion.
    const isWiped = names.length === 0 && Object.values(stored?.files ?? {}).some(([current]) => current?.text);
    const state: MemoryState = {
      ...(stored && !isWiped ? structuredClone(stored) : { epoch: createRandomId(), files: {} }),
      withheldLines: { ...stored?.withheldLines },
      withheldUntil: Math.max(stored?.withheldUntil ?? 0, period?.end ?? 0),
    };
    const replica = hashToFileName(`${basename(master.identity?.folder ?? '')} ${state.epoch}`).slice(-8);

    // Names that differ only in case or Unicode form are one file on macOS and Windows. The first name is kept.
    const variants = [...Object.keys(state.files), ...names, ...incomingFiles.map(([name]) => name)].reverse();
    const namesByKey = new Map(variants.filter(isSharedName).map((name) => [normalizeName(name), name]));
    for (const [key, name] of [...namesByKey].slice(0, MAX_FILE_COUNT)) {
      const nameOnDisk = names.includes(name) ? name : (names.find((other) => normalizeName(other) === key) ?? name);
      const withheldLines = new Set(state.withheldLines[key]);
      const versions = { previous: state.files[name] ?? [], incoming: incoming.get(key) ?? [] };
      const merge = { ...versions, replica, withheldLines, mayBeWithheld, checkedAt };
      const history = await mergeFile(join(directory, nameOnDisk), merge).catch(logMemoryError);
      if (history?.length) state.files[name] = history;
      if (withheldLines.size > 0) state.withheldLines[key] = [...withheldLines];
    }
    if (JSON.stringify(state) !== JSON.stringify(stored)) await MEMORY_STATE_FILE.write(state, directory);
    const cachePath = getArrivalCachePath(project);
    if (fingerprint !== (await readTextOrEmpty(cachePath))) await writeFileAtomic(cachePath, fingerprint);
    return Object.fromEntries(Object.entries(state.files).map(([name, [current]]) => [name, current as MemoryVersion]));
  });
}

function isSharedName(name: string): boolean {
  return FILE_NAME_PATTERN.test(name) && !isPrivatePath(name.slice(0, -'.md'.length));
}

interface FileMerge extends KnownLines {
  replica: string;
  /** Whether a session that may not be shared could have made an edit. It covers the sessions up to `checkedAt`. */
  mayBeWithheld(modifiedAt: number): boolean;
  checkedAt: number;
}

/** Records a local edit, applies `incoming` to the file at `path`, and returns the new history. */
async function mergeFile(path: string, merge: FileMerge): Promise<MemoryHistory> {
  const { previous, incoming, replica, withheldLines, checkedAt } = merge;
  const file = await readFile(path, MAX_FILE_BYTES);
  const original = file ? decodeText(file.bytes, path) : '';
  // A crash can leave a file empty or full of NULs. That is neither an edit nor a deletion.
  if (file && (!original.trim() || original.includes('\0'))) return previous;
  // A topic file that was never shared stays whole, since its name describes it. MEMORY.md is the index of all.
  const isWithheldTopic = previous.length === 0 && withheldLines.size > 0 && basename(path) !== 'MEMORY.md';
  const modifiedAt = Math.floor(file?.stats.mtimeMs ?? 0);
  const withholdsNewLines = isWithheldTopic || merge.mayBeWithheld(modifiedAt);
  // The session that has just written the file has not been checked, so the file is left for the next update.
  if (!withholdsNewLines && modifiedAt > checkedAt && modifiedAt <= Date.now()) return previous;

  const localText = normalizeLineEndings(original);
  const getShareable = createShareableTextFilter(localText, merge, withholdsNewLines);
  const sharedText = getShareable(localText);
  const local = recordLocalEdit(previous, sharedText, replica);
  const merged = incoming.reduce(receiveVersion, local);
  const mergedText = merged[0]?.text ?? null;
  if (mergedText === sharedText) return pruneHistory(merged, incoming);

  const hasPrivateText = localText.trimEnd() !== (sharedText ?? '').trimEnd();
  const newText = hasPrivateText ? restorePrivateText(localText, mergedText, getShareable) : mergedText;
  if (newText === undefined) {
    logDebug('sharing', 'auto memory file not updated', { reason: 'it would change which text is private' });
    return pruneHistory(local, incoming);
  }
  // If Claude has written the file meanwhile, the next update repeats the merge.
  const check = (): Promise<void> => assertUnchanged(path, file);
  if (newText === null) await check().then(() => removeFile(path));
  else {
    const text = newText.replaceAll('\n', detectLineEnding(original));
    await writeUserFileAtomic(path, file ? encodeDocument(file.bytes, text) : Buffer.from(text), { check });
  }
  return pruneHistory(merged, incoming);
}
