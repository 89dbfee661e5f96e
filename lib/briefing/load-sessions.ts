// Loads just enough of a project's sessions, local and shared, for one SessionStart.
import { getRemainingMs, RESERVE_MS } from '../claude-code/deadline.ts';
import { getSessionIdFromPath } from '../claude-code/transcript/files.ts';
import { loadSuperprojectContext, type ProjectContext } from '../context/project-context.ts';
import type { SessionStartContext } from '../context/session-start-context.ts';
import { createSlugMatcher } from '../history/project-resolver.ts';
import { createProjectFilter, type SessionQuery, SessionRepository } from '../history/repository.ts';
import { compareByEndTimeDescending, mergeSharedSessions, type Session } from '../history/session.ts';
import { getTranscriptDirectoryName } from '../history/session-index.ts';
import { BRIEFING_MESSAGES } from '../messages/briefing.ts';
import type { LocalizedText } from '../messages/language.ts';
import type { OutputSection } from '../output/section.ts';
import { compact, memoize } from '../utils/collections.ts';
import { getErrorMessage, UserError } from '../utils/errors.ts';
import { MAX_EARLIER_SESSIONS } from './format-session.ts';
import { getProximityRank, hasHealthyWork, isWorthListing, PROXIMITY } from './select-sessions.ts';

/** How many of each directory's newest transcripts are checked for changes. */
const SCANNED_TRANSCRIPT_COUNT = 20;
/** How many quick questions and broken sessions are passed over in search of real work. */
const MAX_SKIPPED_SESSIONS = 30;
/** Once the primary session is found, a longer transcript is not read: its last digest, if any, is used. */
const MAX_SECONDARY_READ_BYTES = 128 * 1024;

export interface ProjectSessions extends Pick<OutputSection, 'notices' | 'afterPrint'> {
  /** The start's own location, or its superproject's if it is a submodule without sessions. */
  location: ProjectContext;
  /** Newest first. */
  recent: Session[];
  /** Sessions of any age that state or reverse a constraint. */
  withConstraints: Session[];
  /** The session that this client had until `/clear`. */
  clearedId?: string;
  /** The session on another machine that `baton resume` would continue. */
  resumableId?: string;
}

/** Memoized, because the history section and the notes section both need the result. */
export const loadProjectSessions: (start: SessionStartContext) => Promise<ProjectSessions> = memoize(async (start) => {
  const own = await loadRecentSessions(start.location, start);
  const superproject = own.recent.some(isWorthListing) ? undefined : await loadSuperprojectContext(start.location);
  if (!superproject) return own;
  return { ...(await loadRecentSessions(superproject, start)), withConstraints: own.withConstraints };
});

async function loadRecentSessions(location: ProjectContext, start: SessionStartContext): Promise<ProjectSessions> {
  const { app, source, dryRun, clientRecord, clientRecords } = start;
  let unreadableNotice: LocalizedText | undefined;
  const repository = new SessionRepository(app, {
    location,
    dryRun,
    clientRecords,
    newestCount: SCANNED_TRANSCRIPT_COUNT,
    onUnreadable(error) {
      unreadableNotice = BRIEFING_MESSAGES.skipped('a session', getErrorMessage(error));
    },
  });
  // After `/clear`, this client's stored record still names its previous session.
  const clearedId =
    source === 'clear' ? clientRecords.find(({ pid }) => pid === clientRecord?.pid)?.session : undefined;
  const [local, shared] = await Promise.all([
    listLocalSessions(repository, location, start, clearedId),
    app.config.sync.share
      ? import('../sharing/recent-sessions.ts').then(({ readRecentPeerSessions }) => readRecentPeerSessions(location))
      : undefined,
  ]);
  await repository.save();

  const sharedSessions = shared?.sessions ?? [];
  return {
    location,
    clearedId,
    resumableId: shared?.resumable?.id,
    afterPrint: shared?.afterPrint,
    recent: mergeSharedSessions(local.recent, sharedSessions),
    withConstraints: mergeSharedSessions(local.withConstraints, sharedSessions),
    notices: compact(unreadableNotice, ...(shared?.notices ?? [])),
  };
}

async function listLocalSessions(
  repository: SessionRepository,
  location: ProjectContext,
  { app, client, clientRecords, transcript }: SessionStartContext,
  clearedId?: string,
): Promise<Pick<ProjectSessions, 'recent' | 'withConstraints'>> {
  const ownIds = [client.session, transcript && getSessionIdFromPath(transcript)];
  const clientTranscripts = compact(transcript, ...clientRecords.map((record) => record.transcript));
  const clientIndexNames = clientTranscripts.map(getTranscriptDirectoryName);
  const { matchesIndex, matchesProject } = await createProjectFilter(app, location);
  const projectQuery = {
    matchesProject,
    matchesIndex: (name: string) => matchesIndex(name) || clientIndexNames.includes(name),
  };
  const found = new Map<string, Session>();
  let hasTimedOut = false;

  function hasWorkWithin(minProximity: number): boolean {
    const isNear = (session: Session): boolean => getProximityRank(session, location) >= minProximity;
    return [...found.values()].some((session) => hasHealthyWork(session) && isNear(session));
  }

  function onUnread(sizeBytes: number): 'read' | 'stale' | 'stop' {
    hasTimedOut = getRemainingMs(RESERVE_MS.readTranscripts) < 0;
    if (hasTimedOut) return 'stop';
    return sizeBytes > MAX_SECONDARY_READ_BYTES && hasWorkWithin(PROXIMITY.sameDirectory) ? 'stale' : 'read';
  }

  /** Adds sessions to `found` until enough have real work. Returns true if the query has no more results. */
  async function collect(query: SessionQuery): Promise<boolean> {
    const matchesId = (id: string): boolean => !ownIds.includes(id);
    const counts = { work: 0, skipped: 0 };
    for await (const session of repository.iterate({
      ...projectQuery,
      kind: 'person',
      matchesId,
      onUnread,
      ...query,
    })) {
      found.set(session.id, session);
      counts[hasHealthyWork(session) ? 'work' : 'skipped']++;
      if (counts.work > MAX_EARLIER_SESSIONS || counts.skipped >= MAX_SKIPPED_SESSIONS) return false;
    }
    return true;
  }

  if (clearedId && !ownIds.includes(clearedId)) await collect({ kind: undefined, matchesId: (id) => id === clearedId });
  const isExhausted = await collect({});
  // Other worktrees may have been so busy that this one's last session is further back.
  for (const minProximity of isExhausted ? [] : [PROXIMITY.sameDirectory, PROXIMITY.sameCheckout]) {
    if (hasWorkWithin(minProximity)) break;
    const hasMoved = location.project.formerPaths.length > 0;
    await collect({
      matchesIndex: hasMoved
        ? projectQuery.matchesIndex
        : createSlugMatcher([location.checkout, location.directory], true),
      matchesProject: (project) =>
        matchesProject(project) && getProximityRank({ ...project, isLocal: true }, location) >= minProximity,
    });
  }
  if (found.size === 0 && !hasTimedOut) await collect({ kind: 'script' });
  const recent = [...found.values()].sort(compareByEndTimeDescending);
  if (hasTimedOut && recent.every(({ fuelCutReason }) => fuelCutReason)) {
    repository.reportUnreadable(new UserError('TIMEOUT', "its transcript was not read before the hook's deadline"));
  }

  const withConstraints: Session[] = [];
  const constraintsQuery: SessionQuery = { ...projectQuery, requiredField: 'constraints', onUnread: () => 'skip' };
  for await (const session of repository.iterate(constraintsQuery)) withConstraints.push(session);
  return { recent, withConstraints };
}
