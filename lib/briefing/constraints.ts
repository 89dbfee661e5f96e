// Resolves the constraints of a project's sessions to those that are still in force.
import type { ProjectContext } from '../context/project-context.ts';
import { countSharedTerms, getTerms } from '../digest/summary/terms.ts';
import { listSessions } from '../history/list-sessions.ts';
import type { Session } from '../history/session.ts';
import type { SessionConstraint } from '../notes/pinned/list.ts';
import { formatLocalDate } from '../utils/dates.ts';

/** A permission reverses a rule if each has this share of the other's terms. */
const MIN_REVERSAL_OVERLAP = 0.5;
/** A newer rule replaces an older one at this share: "never use float", then "always use float". */
const MIN_REPLACEMENT_OVERLAP = 0.75;

/** For commands. It reads all of the project's sessions, on this machine and shared. */
export async function listConstraints({ app, project }: ProjectContext): Promise<SessionConstraint[]> {
  return resolveConstraints(await listSessions(app, { project, requiredField: 'constraints' }));
}

/** Returns the rules that no later statement reversed or restated, oldest first. Settled ones are included. */
export function resolveConstraints(sessions: Session[]): SessionConstraint[] {
  const statements = sessions
    .filter(({ fuelCutReason }) => !fuelCutReason)
    .flatMap(({ id, endedAt, constraints = [] }) =>
      constraints.map((constraint) => ({ ...constraint, at: constraint.at || endedAt, sessionId: id })),
    )
    .sort((a, b) => a.at - b.at);

  let rules: (SessionConstraint & { terms: Set<string> })[] = [];
  for (const { text, at, isReversal, sessionId } of statements) {
    const terms = getTerms(text);
    const minOverlap = isReversal ? MIN_REVERSAL_OVERLAP : MIN_REPLACEMENT_OVERLAP;
    rules = rules.filter(
      (rule) => countSharedTerms(rule.terms, terms) < minOverlap * Math.max(rule.terms.size, terms.size),
    );
    if (!isReversal) rules.push({ text, day: formatLocalDate(at), at, sessionId, terms });
  }
  return rules.map(({ text, day, at, sessionId }) => ({ text, day, at, sessionId }));
}
