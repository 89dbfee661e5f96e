// Resolves what the master holds for one file.
//
// A sync tool resolves two concurrent pushes by keeping one file, so the plain file may lack a pushed change. This
// module finds which journal entries the plain file includes, and replays the others onto it. The rest of sync
// compares with the result, and never sees an overwritten push as a deletion.
import { logDebug } from '../fs/debug-log.ts';
import type { FileContent } from '../fs/read.ts';
import { DAY } from '../utils/dates.ts';
import { type FileVersion, parseFileFingerprint } from './file-version.ts';
import { isCovered, type Journal, type JournalEntry, mergeVectors, type VersionVector } from './journal.ts';

/** A machine that has not observed an entry after this long is no longer waited for. */
const ACKNOWLEDGEMENT_TIMEOUT_MS = 30 * DAY;

/** How the contents of one kind of file are compared and merged. `undefined` stands for a missing file. */
export interface ContentFormat {
  /** Splits a content into the units by which its distance from another is measured. */
  getUnits(version: FileVersion): string[];
  /** Applies the changes from `before` to `after`. Omits `version` if a conflict leaves no usable result. */
  merge(
    before: FileVersion | undefined,
    current: FileVersion,
    after: FileVersion,
  ): Promise<{ version?: FileVersion; hasConflict: boolean }>;
}

export interface JournalSet {
  own: Journal;
  others: Journal[];
  readContent(machineId: string, fingerprint: string): Promise<FileVersion | undefined>;
}

interface PlainFile {
  name: string;
  content?: FileContent;
  plainVersion?: FileVersion;
}

export interface MasterFile extends PlainFile {
  /** The plain file with the pushes that it lacks. */
  version?: FileVersion;
  /** The entries that `plainVersion` includes, and those that `version` includes. */
  plainIncludes: VersionVector;
  includes: VersionVector;
  /** A machine recorded the plain file as it is. Otherwise it is a hand edit, or a push whose journal is missing. */
  isRecorded: boolean;
  /** Set if a push of this machine conflicts with the plain file. `base` is what that push started from, if known. */
  rejectedPush?: { base?: FileVersion };
  /** `version` includes the changes in a conflict copy. */
  hasRecoveredCopy?: boolean;
}

interface AuthoredEntry extends JournalEntry {
  author: string;
}

/** `undefined` for a missing file, in either position. */
type EntryContents = [before: FileVersion | undefined, after: FileVersion | undefined];

/** Without a `format`, the plain file is corrupt: nothing is replayed, and a push that replaces it supersedes all. */
export async function resolveMasterFile(
  plain: PlainFile,
  journals: JournalSet,
  format: ContentFormat | undefined,
): Promise<MasterFile> {
  const { name, plainVersion } = plain;
  const entries = [journals.own, ...journals.others]
    .flatMap(({ machineId, files }) => files.get(name)?.entries.map((entry) => ({ ...entry, author: machineId })))
    .filter((entry) => entry !== undefined)
    .sort((a, b) => a.time - b.time);
  const file: MasterFile = { ...plain, version: plainVersion, plainIncludes: {}, includes: {}, isRecorded: false };
  if (!format) return { ...file, includes: mergeVectors(...entries.map(getVector)) };

  const matches = entries.filter(({ after }) => getHash(after) === (plainVersion?.hash ?? ''));
  file.plainIncludes = mergeVectors(...matches.map(getVector));
  file.isRecorded = matches.length > 0;
  for (const entry of entries.toReversed()) {
    if (includesEntry(file.plainIncludes, entry)) continue;
    if (!(await isSuperseded(entry, matches, plain, journals, format))) continue;
    file.plainIncludes = mergeVectors(file.plainIncludes, getVector(entry));
    file.isRecorded = false;
  }

  file.plainIncludes = addDuplicates(file.plainIncludes, entries);
  file.includes = file.plainIncludes;
  for (const entry of entries) {
    if (!includesEntry(file.includes, entry)) await replayEntry(file, entry, journals, format);
  }
  return file;
}

/** Whether all of `journals` have observed the entry in the plain file `name`, or are no longer waited for. */
export function isAcknowledged(journals: readonly Journal[], name: string, author: string, time: number): boolean {
  const hasObserved = ({ machineId, files }: Journal): boolean =>
    machineId === author || isCovered(files.get(name)?.observed, author, time);
  return hasAcknowledgementTimedOut(time) || journals.every(hasObserved);
}

export function hasAcknowledgementTimedOut(time: number): boolean {
  return Date.now() - time > ACKNOWLEDGEMENT_TIMEOUT_MS;
}

/**
 * Whether the plain file, which no journal derives from `entry`, is an edit made on top of it all the same.
 * The alternative is a concurrent push whose journal is late, or one by a Baton that keeps no journal.
 * In doubt the answer is no: replaying the entry can at worst restore a line or report a conflict.
 */
async function isSuperseded(
  entry: AuthoredEntry,
  matches: AuthoredEntry[],
  { name, content, plainVersion }: PlainFile,
  journals: JournalSet,
  format: ContentFormat,
): Promise<boolean> {
  // The plain file is a recorded push that `entry` has not seen.
  if (!matches.every((match) => includesEntry(getVector(entry), match))) return false;
  const wasObserved = includesEntry(journals.own.files.get(name)?.observed, entry);
  // An unrecorded deletion needs the user's acceptance, so it is safe to presume one.
  if (!content || !plainVersion) return wasObserved;

  const isKnownEverywhere = entry.isSettled || isAcknowledged(journals.others, name, entry.author, entry.time);
  const isEarlierVersion = matches.length > 0 || getHash(entry.before) === plainVersion.hash;
  // Either the user restored that version, or the newer one is still in transit. Sync tools keep modification times.
  if (isEarlierVersion) return isKnownEverywhere && wasObserved && content.stats.mtimeMs > entry.time;
  if (entry.isSettled || (isKnownEverywhere && journals.others.length > 0)) return true;
  // A checkpoint has no change to look for. A repair leaves the decision to the pushes that it restored.
  if (entry.before === entry.after) return isKnownEverywhere && !entry.isRepair;

  const [before, after] = (await readContents(entry, journals)) ?? [];
  if (!after) return isKnownEverywhere;
  const distanceToBefore = measureDistance(format, before, plainVersion);
  const distanceToAfter = measureDistance(format, after, plainVersion);
  if (distanceToAfter < distanceToBefore) return true;
  return isKnownEverywhere && (!before || distanceToAfter === distanceToBefore);
}

/** Returns the number of units that only one of the versions has. */
export function measureDistance(format: ContentFormat, a: FileVersion | undefined, b: FileVersion): number {
  const [setA, setB] = [new Set(a && format.getUnits(a)), new Set(format.getUnits(b))];
  const sharedCount = [...setA].filter((unit) => setB.has(unit)).length;
  return setA.size + setB.size - 2 * sharedCount;
}

/** Adds the pushes whose plain file arrived first, and was built upon before their journal arrived. */
function addDuplicates(vector: VersionVector, entries: AuthoredEntry[]): VersionVector {
  const lateEntries = entries.filter((entry) => !includesEntry(vector, entry));
  const included = entries.filter((entry) => includesEntry(vector, entry));
  const isDuplicate = (late: AuthoredEntry): boolean => {
    const ancestors = included.filter((entry) => includesEntry(late.includes, entry));
    return included.some(
      (entry) =>
        entry.before === late.after &&
        !ancestors.includes(entry) &&
        ancestors.every((ancestor) => includesEntry(entry.includes, ancestor)),
    );
  };
  return mergeVectors(vector, ...lateEntries.filter(isDuplicate).map(getVector));
}

/** Applies `entry` to `file.version` if possible. An entry that is skipped stays pending in its author's journal. */
async function replayEntry(
  file: MasterFile,
  entry: AuthoredEntry,
  journals: JournalSet,
  format: ContentFormat,
): Promise<void> {
  const isOwn = entry.author === journals.own.machineId;
  // This machine does not make its own pushes wait for contents that another has yet to deliver.
  const dependencies = Object.entries(entry.includes).filter(([machineId]) => !isOwn || machineId === entry.author);
  const isReady = dependencies.every(([machineId, time]) => isCovered(file.includes, machineId, time));
  const contents: EntryContents | false | undefined =
    isReady && (entry.before === entry.after ? [file.version, file.version] : await readContents(entry, journals));

  const result = contents ? await applyChange(contents, file.version, format) : undefined;
  logDebug('sync', 'replay', { author: entry.author, time: entry.time, isApplied: result?.isApplied ?? false });
  if (isOwn && (!result || result.hasConflict)) file.rejectedPush ??= { base: contents ? contents[0] : undefined };
  if (!result?.isApplied) return;
  file.version = result.version;
  file.includes = mergeVectors(file.includes, { [entry.author]: entry.time });
}

async function applyChange(
  [before, after]: EntryContents,
  current: FileVersion | undefined,
  format: ContentFormat,
): Promise<{ version?: FileVersion; isApplied: boolean; hasConflict: boolean }> {
  if (current && after) {
    const merged = await format.merge(before, current, after);
    return { ...merged, isApplied: merged.version !== undefined };
  }
  // An edit wins over a concurrent deletion.
  const version = current?.hash === before?.hash ? after : (current ?? after);
  return { version, isApplied: true, hasConflict: false };
}

/** Returns `undefined` if a content is unavailable. */
async function readContents(entry: AuthoredEntry, journals: JournalSet): Promise<EntryContents | undefined> {
  const before = entry.before ? await journals.readContent(entry.author, entry.before) : undefined;
  const after = entry.after ? await journals.readContent(entry.author, entry.after) : undefined;
  return (entry.before && !before) || (entry.after && !after) ? undefined : [before, after];
}

function getHash(fingerprint: string): string {
  return parseFileFingerprint(fingerprint).hash;
}

function getVector({ includes, author, time }: AuthoredEntry): VersionVector {
  return { ...includes, [author]: time };
}

function includesEntry(vector: VersionVector | undefined, { author, time }: AuthoredEntry): boolean {
  return isCovered(vector, author, time);
}
