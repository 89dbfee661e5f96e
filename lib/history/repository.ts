// The one way to read this machine's sessions. It enforces `exclude`, the user's marks and `archive.keepDays`.
import { getRetentionCutoff } from '../config/config.ts';
import type { AppContext } from '../context/app-context.ts';
import { type ClientRecord, listClientRecords } from '../context/client-records.ts';
import type { ProjectContext } from '../context/project-context.ts';
import type { Digest } from '../digest/digest.ts';
import { logDebug } from '../fs/debug-log.ts';
import { logError } from '../fs/log.ts';
import { MB } from '../fs/read.ts';
import { getFuelCutReason, isSessionIgnored } from '../fuel-cut/marks.ts';
import { isSameProject } from '../projects/known-projects.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compareEntries, getEntryFields, getGroupKey, type SessionIndexEntry } from './index-file.ts';
import {
  createProjectSlugMatcher,
  createSlugMatcher,
  type SessionLocation,
  type SessionProject,
  SessionProjectResolver,
} from './project-resolver.ts';
import type { ProgressCallback, Session, SessionMetadata } from './session.ts';
import { getTranscriptDirectoryName, listIndexNames, SessionIndex } from './session-index.ts';
import {
  checkExcluded,
  hasOnlyGrown,
  type IndexedSession,
  loadMetadata,
  loadRecord,
  needsExcludeCheck,
} from './session-loader.ts';
import { SESSION_RECORD_FILE } from './session-record.ts';

/** With `exclude`, a transcript must be read completely. A hook leaves a larger one to the background job. */
const MAX_HOOK_READ_BYTES = 12 * MB;

interface SessionRepositoryOptions {
  dryRun?: boolean;
  /** How many of each directory's newest transcripts to check for changes. Without it, all of them. */
  newestCount?: number;
  /** The clients whose transcripts may have changed, if the caller has read them already. */
  clientRecords?: Pick<ClientRecord, 'session' | 'transcript'>[];
  /** The current location, if the caller has resolved it already. */
  location?: ProjectContext;
  /** Called for each unreadable directory or transcript. The others are still returned. */
  onUnreadable?(error: unknown): void;
}

/** `stale` uses the digest from before the transcript grew. Without one, or with `exclude`, it is `skip`. */
type UnreadAction = 'read' | 'stale' | 'skip' | 'stop';

export interface SessionQuery {
  matchesIndex?(indexName: string): boolean;
  matchesProject?(project: SessionProject): boolean;
  matchesId?(id: string): boolean;
  kind?: SessionMetadata['kind'];
  /** Returns only the newest session of each kind in each directory. */
  isLatestOnly?: boolean;
  /** Returns only sessions whose metadata has this field. Where it can, it does not parse the other entries. */
  requiredField?: keyof SessionMetadata;
  /** The caller uses no title, branch or digest, so a session that has only grown keeps its earlier ones. */
  ignoresDigest?: boolean;
  /** For a caller with a deadline: decides about each transcript that would have to be read. */
  onUnread?(sizeBytes: number): UnreadAction;
  progress?: ProgressCallback;
}

interface QueuedSession extends IndexedSession {
  /** The index's older entries. Each is queued when its predecessor is dequeued. */
  successors?: Iterator<SessionIndexEntry, undefined>;
  /** What this query has loaded for the entry already. */
  loaded?: 'metadata' | 'record';
  digest?: Digest;
}

export class SessionRepository {
  readonly app: AppContext;
  readonly projects: SessionProjectResolver;
  readonly dryRun: boolean;

  private readonly options: SessionRepositoryOptions;
  private readonly indexes = new Map<string, Promise<SessionIndex | undefined>>();
  private directoryListing?: Promise<[string[], NonNullable<SessionRepositoryOptions['clientRecords']>]>;

  constructor(app: AppContext, options: SessionRepositoryOptions = {}) {
    this.app = app;
    this.options = options;
    this.dryRun = options.dryRun ?? false;
    this.projects = new SessionProjectResolver(app, options.location);
  }

  /**
   * Yields the matching sessions, newest first. An unread entry is queued at the latest time at which it can have
   * ended, and again once it is read, so a transcript is read only if it may be the next result.
   */
  async *iterate(query: SessionQuery = {}): AsyncGenerator<Session> {
    const queue = createQueue(await this.openIndexes(query.matchesIndex), query);
    const total = queue.length;
    const retentionCutoff = getRetentionCutoff(this.app.config);
    const hasExclude = this.app.config.exclude.length > 0;
    // A transcript that was copied to another directory is still one session.
    const yieldedKeys = new Set<string>();

    for (let item = queue.pop(); item; item = queue.pop()) {
      const { index, entry, successors, loaded } = item;
      const isIndexExhausted = query.isLatestOnly && index.groupKeys?.every((key) => yieldedKeys.has(key));
      const successor = isIndexExhausted ? undefined : successors?.next().value;
      if (successor) enqueue(queue, { index, entry: successor, successors });

      const key = query.isLatestOnly ? getGroupKey(entry) : entry.id;
      const isRemoved = entry.fate === 'deleted' || (entry.fate && entry.time < retentionCutoff);
      if (isRemoved || yieldedKeys.has(key) || !matchesEntry(query, entry)) continue;
      if (isSessionIgnored(entry.id, this.app.marks)) continue;
      const hasDirectory = entry.folder !== undefined;
      // A check that fails withholds the session.
      const isExcluded = hasDirectory && hasExclude && (await checkExcluded(this, item).catch(this.reportUnreadable));
      if (isExcluded !== false) continue;
      const project = hasDirectory ? await this.projects.resolve(entry as SessionLocation) : undefined;
      const isOtherProject = project && query.matchesProject?.(project) === false;

      if (project && entry.summary && !needsExcludeCheck(this.app, entry)) {
        if (isOtherProject) continue;
        yieldedKeys.add(key);
        yield this.createSession(item, project);
        continue;
      }
      if (loaded === 'record' || (loaded && !project)) continue;
      // The opening directory decides the project, unless `/cd` has moved the transcript here.
      if (isOtherProject && createSlugMatcher([entry.folder as string], false)(index.name)) continue;
      const stage = project && (loaded || !entry.summary) ? 'record' : 'metadata';
      const action = this.chooseAction(query, stage === 'record' ? entry.size : 0);
      if (action !== 'read') logDebug('history', 'transcript not read', { id: entry.id, action });
      if (action === 'stop') return;
      if (action === 'skip') continue;
      query.progress?.(Math.max(0, total - queue.length), total);
      const isStale = action === 'stale' || (stage === 'record' && (await this.canKeepDigest(query, item)));
      const loading = isStale ? loadStale({ index, entry }) : this.load({ index, entry }, stage);
      const reloaded = await loading.catch(this.reportUnreadable);
      if (reloaded) enqueue(queue, reloaded);
    }
  }

  /** Returns every indexed session that is not forgotten, even if it is excluded or deleted. It exposes no text. */
  async listUnfiltered(): Promise<IndexedSession[]> {
    const indexes = await this.openIndexes();
    const all = indexes.flatMap((index) =>
      [...index.entries.values(), ...index.iterateUnloaded()].map((entry) => ({ index, entry })),
    );
    return all.filter(({ entry }) => this.app.marks(entry.id) !== 'forgotten');
  }

  async openIndexes(matchesName: (name: string) => boolean = () => true): Promise<SessionIndex[]> {
    const { newestCount, dryRun } = this.options;
    this.directoryListing ??= Promise.all([
      listIndexNames(),
      this.options.clientRecords ?? (newestCount ? listClientRecords() : []),
    ]);
    const [names, clientRecords] = await this.directoryListing;
    const indexes = await mapConcurrent(names.filter(matchesName), (name) => {
      const recentIds = clientRecords.flatMap(({ session, transcript }) =>
        !transcript || getTranscriptDirectoryName(transcript) === name ? session : [],
      );
      const options = { dryRun, partialScan: newestCount ? { newestCount, recentIds } : undefined };
      const index = this.indexes.get(name) ?? SessionIndex.open(name, options).catch(this.reportUnreadable);
      this.indexes.set(name, index);
      return index;
    });
    return indexes.filter((index) => index !== undefined);
  }

  /** Stores what this run has read, for the next one. */
  async save(): Promise<void> {
    for (const index of this.indexes.values()) await (await index)?.save();
  }

  readonly reportUnreadable = (error: unknown): undefined => {
    logError('history', error);
    this.options.onUnreadable?.(error);
  };

  private chooseAction({ onUnread }: SessionQuery, sizeBytes: number): UnreadAction {
    if (!onUnread) return 'read';
    const action = onUnread(sizeBytes);
    const cannotCheckExclude = action === 'stale' || (action === 'read' && sizeBytes > MAX_HOOK_READ_BYTES);
    return cannotCheckExclude && this.app.config.exclude.length > 0 ? 'skip' : action;
  }

  /** With `exclude`, the paths in the appended entries must be checked, which takes a new digest. */
  private async canKeepDigest({ ignoresDigest }: SessionQuery, session: IndexedSession): Promise<boolean> {
    if (!ignoresDigest || this.app.config.exclude.length > 0) return false;
    return (await hasOnlyGrown(session).catch(this.reportUnreadable)) === true;
  }

  private async load(session: IndexedSession, stage: QueuedSession['loaded']): Promise<QueuedSession> {
    const record = await (stage === 'record' ? loadRecord(this, session) : loadMetadata(this, session));
    return { ...session, loaded: stage, digest: record?.digest };
  }

  private createSession({ index, entry, digest }: QueuedSession, resolved: SessionProject): Session {
    const { id } = entry;
    // A spread of these would cost a list of 2,000 sessions 0.15 of an empty script.
    const { kind, isRealWork, title, branch, sign, interruptions, constraints } = entry.summary as SessionMetadata;
    const readDigest = async (): Promise<Digest | undefined> =>
      digest ??
      (await SESSION_RECORD_FILE.read(index.name, id))?.digest ??
      (await loadRecord(this, { index, entry }))?.digest;
    const session = {
      id,
      project: resolved.project,
      checkout: resolved.checkout,
      directory: resolved.directory,
      machine: this.app.machineName,
      isLocal: true,
      endedAt: entry.time,
      fuelCutReason: undefined as string | undefined,
      transcript: index.getTranscriptPath(entry),
      isArchived: entry.copy !== undefined,
      fingerprint: `${entry.size} ${entry.changedAt}`,
      readDigest: () => readDigest().catch(this.reportUnreadable),
      kind,
      isRealWork,
      title,
      branch,
      sign,
      interruptions,
      constraints,
    };
    session.fuelCutReason = getFuelCutReason(session, this.app.marks, this.app.config.fuelCut);
    return session;
  }
}

/** Returns a copy of the entry, so that the index still has it as unread. */
async function loadStale({ index, entry }: IndexedSession): Promise<QueuedSession | undefined> {
  const record = await SESSION_RECORD_FILE.read(index.name, entry.id);
  if (!record?.digest) return undefined;
  return {
    index,
    entry: { ...entry, ...getEntryFields(record), time: entry.time },
    loaded: 'record',
    digest: record.digest,
  };
}

/** Returns the loaded entries and each index's first unloaded one. The newest is last. */
function createQueue(indexes: SessionIndex[], { requiredField, onUnread }: SessionQuery): QueuedSession[] {
  const queue = indexes.flatMap((index): QueuedSession[] => {
    const loaded = [...index.entries.values()].map((entry) => ({ index, entry }));
    // An unread entry lacks the field, so only a caller with a deadline may pass over it.
    const canFilterByText = requiredField && (onUnread || index.isFullyRead);
    const successors = index.iterateUnloaded(canFilterByText ? `"${requiredField}":` : undefined);
    const entry = successors.next().value;
    return entry ? [...loaded, { index, entry, successors }] : loaded;
  });
  return queue.sort((a, b) => compareEntries(b.entry, a.entry));
}

function enqueue(queue: QueuedSession[], item: QueuedSession): void {
  const olderPosition = queue.findLastIndex(({ entry }) => compareEntries(item.entry, entry) < 0);
  queue.splice(olderPosition + 1, 0, item);
}

/** An unread entry matches any `kind` and `requiredField`. */
function matchesEntry({ kind, matchesId, requiredField }: SessionQuery, { id, summary }: SessionIndexEntry): boolean {
  if (matchesId?.(id) === false) return false;
  if (!summary) return true;
  if (requiredField && summary[requiredField] === undefined) return false;
  return kind ? summary.kind === kind : summary.kind !== 'empty';
}

/** Returns the query fields that select a project's sessions, including those of its other clones. */
export async function createProjectFilter(
  { registry }: Pick<AppContext, 'registry'>,
  location: Omit<SessionProject, 'registry'>,
): Promise<Required<Pick<SessionQuery, 'matchesIndex' | 'matchesProject'>>> {
  const gitDir = location.repository?.gitDir;
  return {
    matchesIndex: await createProjectSlugMatcher(location, registry),
    matchesProject: ({ project, repository }) =>
      isSameProject(project, location.project) || (gitDir !== undefined && repository?.gitDir === gitDir),
  };
}
