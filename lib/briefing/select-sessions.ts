// Decides which of a project's sessions a briefing covers, and in how much detail.
import type { ProjectContext } from '../context/project-context.ts';
import { logDebug } from '../fs/debug-log.ts';
import { isSubpath } from '../fs/paths.ts';
import type { Session } from '../history/session.ts';
import { MAX_EARLIER_SESSIONS } from './format-session.ts';

const MAX_LATER_SESSIONS = 5;

export const PROXIMITY = { sameDirectory: 2, sameCheckout: 1, sameProject: 0 } as const;

type BriefingLocation = Pick<ProjectContext, 'directory' | 'checkout'>;

export interface SessionSelection {
  /** The previous session, if the fuel cut withholds it. The briefing only says where it is. */
  broken?: Session;
  /** The session that is briefed in detail. */
  primary?: Session;
  /** The sessions after `primary`, newest first. */
  later: Session[];
  /** The sessions with real work before `primary`, newest first. */
  earlier: Session[];
}

/** A session on another machine ranks as this directory's own: the user is likely to continue it here. */
export function getProximityRank(
  session: Pick<Session, 'directory' | 'checkout' | 'isLocal'>,
  { directory, checkout }: BriefingLocation,
): number {
  if (!session.isLocal) return PROXIMITY.sameDirectory;
  if (session.checkout !== checkout) return PROXIMITY.sameProject;
  const isAtCheckoutRoot = directory === checkout || !isSubpath(checkout, directory);
  return isAtCheckoutRoot || isSubpath(directory, session.directory) ? PROXIMITY.sameDirectory : PROXIMITY.sameCheckout;
}

export function hasHealthyWork({ isRealWork, fuelCutReason }: Session): boolean {
  return isRealWork && !fuelCutReason;
}

/** False for a session that only greets. */
export function isWorthListing({ isRealWork, title, fuelCutReason }: Session): boolean {
  return isRealWork || title !== undefined || fuelCutReason !== undefined;
}

/**
 * `allSessions` is newest first. The primary session is the newest of the best rank: real work comes before a quick
 * question, then the session that this client has just cleared, then the nearest one.
 */
export function selectSessions(
  allSessions: Session[],
  location: BriefingLocation,
  clearedId?: string,
): SessionSelection {
  const listable = allSessions.filter(isWorthListing);
  const cleared = listable.find(({ id }) => id === clearedId);
  // A `claude -p` run never displaces the user's own sessions, but is better than nothing.
  const interactive = listable.filter((session) => session.kind === 'person' || session === cleared);
  const sessions = interactive.length > 0 ? interactive : listable;

  const getRank = (session: Session): number =>
    Number(session.isRealWork) * 10 + (session === cleared ? 5 : getProximityRank(session, location));
  const previous = cleared ?? sessions[0];
  const broken = previous?.fuelCutReason ? previous : undefined;
  const [primary] = sessions.filter(({ fuelCutReason }) => !fuelCutReason).sort((a, b) => getRank(b) - getRank(a));
  const others = sessions.filter((session) => session !== broken);
  const primaryIndex = primary ? others.indexOf(primary) : 0;
  const before = primary ? others.slice(primaryIndex + 1).filter(({ fuelCutReason }) => !fuelCutReason) : [];
  const selection = {
    broken,
    primary,
    later: others.slice(0, Math.min(primaryIndex, MAX_LATER_SESSIONS)),
    earlier: (before.some(hasHealthyWork) ? before.filter(hasHealthyWork) : before).slice(0, MAX_EARLIER_SESSIONS),
  };
  for (const session of allSessions) {
    const { id, kind, isRealWork } = session;
    const outcome = describeOutcome(session, selection);
    logDebug('briefing', 'session', { id, kind, isRealWork, rank: getRank(session), outcome });
  }
  return selection;
}

function describeOutcome(session: Session, { primary, later, earlier }: SessionSelection): string {
  if (session.fuelCutReason) return 'cut';
  if (session === primary) return 'chosen: best rank';
  if (later.includes(session)) return 'listed: newer, but of lower rank';
  if (earlier.includes(session)) return 'summarised: earlier work';
  return isWorthListing(session)
    ? 'skipped: a script, an old quick question, or over the limit'
    : 'skipped: no request';
}
