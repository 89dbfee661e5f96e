// The sessions of one of Claude Code's transcript directories, whose name the index has. Opening it compares the
// stored index with that directory by file name, size and time; no transcript is read here.
import { basename, dirname } from 'node:path';
import { ARCHIVE_DIR, listTranscriptIds, TRANSCRIPTS_DIR } from '../claude-code/transcript/files.ts';
import { statEach } from '../fs/disk.ts';
import { readDirectoryFingerprint } from '../fs/fingerprint.ts';
import { joinPath } from '../fs/paths.ts';
import { readDirectory } from '../fs/read.ts';
import {
  createUnreadEntry,
  INDEX_SUFFIX,
  isReadGroupKey,
  isSameTranscript,
  readIndexFile,
  type SessionIndexEntry,
  type SessionIndexFile,
  writeIndexFile,
} from './index-file.ts';
import { SESSIONS_DIR } from './session-record.ts';

/** Minimum number of changed entries for a partial scan to rewrite the index. Fewer are cheaper to recompute. */
const MIN_CHANGES_TO_SAVE = 10;

/** A `stat` of thousands of files takes longer than a SessionStart, and an old one grows only if it is resumed. */
interface PartialScanOptions {
  /** How many of the newest transcripts to stat, besides those that are not indexed yet. */
  newestCount: number;
  /** The sessions that a client has, or recently had, open. */
  recentIds: string[];
}

interface SessionIndexOptions {
  /** Without it, every transcript is checked. */
  partialScan?: PartialScanOptions;
  dryRun?: boolean;
}

export async function listIndexNames(): Promise<string[]> {
  const [live, stored] = await Promise.all([readDirectory(TRANSCRIPTS_DIR), readDirectory(SESSIONS_DIR)]);
  const storedNames = stored.map((name) => basename(name, INDEX_SUFFIX));
  return [...new Set([...live, ...storedNames])].filter((name) => !name.startsWith('.'));
}

export function getTranscriptDirectoryName(transcript: string): string {
  return basename(dirname(transcript));
}

export class SessionIndex {
  readonly name: string;
  /** The entries parsed so far: all of them, unless the scan was partial. They override the file's. */
  readonly entries = new Map<string, SessionIndexEntry>();

  private readonly options: SessionIndexOptions;
  /** Set while it has entries that are not in `entries`. */
  private file?: SessionIndexFile;
  private fingerprint = '';
  private changeCount = 0;

  private constructor(name: string, options: SessionIndexOptions) {
    this.name = name;
    this.options = options;
  }

  static async open(name: string, options: SessionIndexOptions = {}): Promise<SessionIndex> {
    const index = new SessionIndex(name, options);
    const directory = joinPath(TRANSCRIPTS_DIR, name);
    [index.file, index.fingerprint] = await Promise.all([readIndexFile(name), readDirectoryFingerprint(directory)]);
    await index.scan();
    return index;
  }

  get groupKeys(): string[] | undefined {
    return this.file?.groupKeys;
  }

  /** Whether every stored entry is known to have its metadata. */
  get isFullyRead(): boolean {
    return this.groupKeys?.every(isReadGroupKey) ?? false;
  }

  getLivePath(id: string): string {
    return joinPath(TRANSCRIPTS_DIR, this.name, `${id}.jsonl`);
  }

  /** Returns the path of Claude Code's transcript, or else of the archived copy, or `undefined` if neither exists. */
  getTranscriptPath({ id, fate, copy }: SessionIndexEntry): string | undefined {
    return fate ? copy && joinPath(ARCHIVE_DIR, copy, `${id}.jsonl.gz`) : this.getLivePath(id);
  }

  /** Yields the stored entries that are not in `entries`, newest first. */
  *iterateUnloaded(requiredText?: string): Generator<SessionIndexEntry, undefined> {
    if (!this.file) return;
    const loadedIds = new Set(this.entries.keys());
    for (const entry of this.file.iterateEntries(requiredText)) if (!loadedIds.has(entry.id)) yield entry;
  }

  update(entry: SessionIndexEntry, fields: Partial<SessionIndexEntry> = {}): void {
    Object.assign(entry, fields);
    this.entries.set(entry.id, entry);
    this.changeCount++;
  }

  remove(id: string): void {
    this.loadAll();
    if (this.entries.delete(id)) this.changeCount++;
  }

  async save(minChanges = this.options.partialScan ? MIN_CHANGES_TO_SAVE : 1): Promise<void> {
    if (this.options.dryRun || this.changeCount < minChanges) return;
    this.loadAll();
    this.changeCount = 0;
    await writeIndexFile(this.name, this.fingerprint, [...this.entries.values()]);
  }

  private loadAll(): void {
    for (const entry of this.iterateUnloaded()) this.entries.set(entry.id, entry);
    this.file = undefined;
  }

  private async scan(): Promise<void> {
    const { file } = this;
    const { partialScan } = this.options;
    const isDirectoryUnchanged = this.fingerprint !== '' && this.fingerprint === file?.fingerprint;
    if (file && partialScan && isDirectoryUnchanged) return this.scanNewest(partialScan, []);

    const liveIds = new Set(await listTranscriptIds(this.name));
    if (file && partialScan) {
      const addedIds = new Set(liveIds);
      const isNoneRemoved = file.listLiveIds().every((id) => addedIds.delete(id));
      if (isNoneRemoved) return this.scanNewest(partialScan, addedIds);
    }
    this.loadAll();
    await this.resetChangedEntries([...liveIds]);
    await this.updateRemovedEntries(liveIds);
    // Storing the new fingerprint spares the next run this full scan.
    if (!isDirectoryUnchanged && (file || this.entries.size > 0)) this.changeCount += MIN_CHANGES_TO_SAVE;
  }

  private scanNewest({ newestCount, recentIds }: PartialScanOptions, addedIds: Iterable<string>): Promise<void> {
    for (const entry of this.iterateUnloaded()) if (this.entries.set(entry.id, entry).size >= newestCount) break;
    const newestIds = [...this.entries.values()].flatMap(({ id, fate }) => (fate ? [] : id));
    return this.resetChangedEntries([...new Set([...newestIds, ...recentIds, ...addedIds])]);
  }

  /** Replaces the entry of each new or changed transcript with an unread one. */
  private async resetChangedEntries(ids: string[]): Promise<void> {
    const paths = ids.map((id) => this.getLivePath(id));
    const unreadEntries = await statEach(paths, (stats) =>
      stats?.isFile() ? createUnreadEntry('', stats) : undefined,
    );
    for (const [position, id] of ids.entries()) {
      const [stored, unread] = [this.entries.get(id), unreadEntries[position]];
      if (!unread || (stored && !stored.fate && isSameTranscript(stored, unread))) continue;
      this.update(unread, { id, copy: stored?.copy, project: stored?.project });
    }
  }

  private async updateRemovedEntries(liveIds: Set<string>): Promise<void> {
    const fileNames = await readDirectory(joinPath(SESSIONS_DIR, this.name));
    const recordIds = new Set(fileNames.flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? []));
    const removed = [...this.entries.values()].filter(({ id }) => !liveIds.has(id));
    const newlyRemoved = removed.filter(({ id, fate }) => !fate && recordIds.has(id));
    const unindexedIds = [...recordIds].filter((id) => !liveIds.has(id) && !this.entries.has(id));
    for (const { id, fate } of removed) if (!fate || !recordIds.has(id)) this.remove(id);
    if (newlyRemoved.length + unindexedIds.length === 0) return;

    const { classifyRemovedTranscripts } = await import('./removed-transcripts.ts');
    const { dryRun = false } = this.options;
    for (const entry of await classifyRemovedTranscripts(this.name, { newlyRemoved, unindexedIds }, dryRun)) {
      this.update(entry);
    }
  }
}
