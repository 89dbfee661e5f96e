// The rows of `baton status`: one per checkout, and one per project that only another machine has.
import type { ProjectContext } from '../context/project-context.ts';
import { getLastActivity } from '../digest/summary/summary.ts';
import { discardError } from '../fs/debug-log.ts';
import { listSessions } from '../history/list-sessions.ts';
import type { ProgressCallback, Session } from '../history/session.ts';
import { readWorkingTreeStatuses, type WorkingTreeStatus } from '../projects/git.ts';
import { mapConcurrent, withTimeout } from '../utils/async.ts';
import { DAY } from '../utils/dates.ts';
import { collapseWhitespace, truncateEnd } from '../utils/text.ts';
import { type Checkout, listUnregisteredCheckouts } from './checkouts.ts';
import { createCheckoutRow, createRemoteRow, type ProjectRow } from './project-row.ts';

const MAX_SUMMARY_CHARS = 160;

export interface OverviewEntry {
  row: ProjectRow;
  checkout?: Checkout;
  /** The session that `row.lastDid` summarises. */
  session?: Session;
}

interface OverviewOptions {
  progress?: ProgressCallback;
  /** If git takes longer, the rows have no branch. */
  gitTimeoutMs?: number;
}

/** Adds history and git state to `listed`. Returns the entries sorted by `compareUrgency`. */
export async function readOverview(
  { app }: ProjectContext,
  listed: Checkout[],
  { progress, gitTimeoutMs = DAY }: OverviewOptions = {},
): Promise<OverviewEntry[]> {
  // Started first, so that git runs while the sessions are read.
  const listedStatuses = readGitStatuses(listed);
  const sessions = await listSessions(app, { isLatestOnly: true, progress });
  const unregistered = await listUnregisteredCheckouts(sessions, listed);
  const pendingStatuses = Promise.all([listedStatuses, readGitStatuses(unregistered)]);

  const checkouts = [...listed, ...unregistered];
  const sessionByPath = selectLatestSessions(sessions, checkouts);
  const entries: OverviewEntry[] = checkouts.map((checkout) => ({
    row: createCheckoutRow(checkout),
    checkout,
    session: sessionByPath.get(checkout.path),
  }));
  for (const { path } of checkouts) sessionByPath.delete(path);
  for (const session of sessionByPath.values()) {
    if (!session.isLocal) entries.push({ row: createRemoteRow(session), session });
  }
  const activities = await mapConcurrent(entries, async ({ session }) => session && readActivity(session));
  const batches = await withTimeout(gitTimeoutMs, pendingStatuses, () => undefined);
  const statuses = new Map(batches?.flatMap((batch) => [...batch]));
  for (const [index, { row }] of entries.entries()) Object.assign(row, activities[index], statuses.get(row.path));
  return entries.sort(compareUrgency);
}

/** Returns sorted entries without history and git state. */
export function createBasicOverview(checkouts: Checkout[]): OverviewEntry[] {
  return checkouts.map((checkout) => ({ row: createCheckoutRow(checkout), checkout })).sort(compareUrgency);
}

/** Orders by open dialog, then by need for the user, then by open session, then by last activity. */
function compareUrgency({ row: a }: OverviewEntry, { row: b }: OverviewEntry): number {
  const getRank = ({ window, needsPerson }: ProjectRow): number =>
    Number(window === 'waiting for approval') * 4 + Number(needsPerson) * 2 + Number(window !== 'closed');
  const getTime = ({ lastActivity }: ProjectRow): number => Date.parse(lastActivity ?? '') || 0;
  return getRank(b) - getRank(a) || getTime(b) - getTime(a);
}

function readGitStatuses(checkouts: Checkout[]): Promise<Map<string, WorkingTreeStatus>> {
  return readWorkingTreeStatuses(checkouts.filter(({ hasGit }) => hasGit).map(({ path }) => path));
}

/**
 * Selects one session per checkout path: a busy one, else the user's newest, else a script's newest.
 * A session that ran in none of `checkouts` is keyed by its project's path.
 */
function selectLatestSessions(newestFirst: Session[], checkouts: Checkout[]): Map<string, Session> {
  const paths = new Set(checkouts.map(({ path }) => path));
  const busySessions = checkouts.flatMap(({ liveSessions }) => liveSessions.filter(({ status }) => status !== 'idle'));
  const busyIds = new Set(busySessions.map(({ sessionId }) => sessionId));
  const getRank = ({ id, kind }: Session): number => (busyIds.has(id) ? 2 : Number(kind === 'person'));
  const sessionByPath = new Map<string, Session>();
  for (const session of newestFirst) {
    const path = session.isLocal && paths.has(session.checkout) ? session.checkout : session.project.path;
    const newer = sessionByPath.get(path);
    if (!newer || getRank(session) > getRank(newer)) sessionByPath.set(path, session);
  }
  return sessionByPath;
}

async function readActivity(session: Session): Promise<Partial<ProjectRow>> {
  const lastActivity = new Date(session.endedAt).toISOString();
  const lastMachine = session.isLocal ? undefined : session.machine;
  if (session.fuelCutReason) {
    return { lastActivity, lastMachine, lastDid: `(session ${session.id.slice(0, 8)} is on file)` };
  }
  const digest = await session.readDigest().catch(discardError('read digest'));
  const summary = digest && getLastActivity(digest);
  return { lastActivity, lastMachine, lastDid: summary && truncateEnd(collapseWhitespace(summary), MAX_SUMMARY_CHARS) };
}
