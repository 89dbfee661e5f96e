// Formats digests for the model: the newest session in detail, earlier ones briefly, and the open points last.
import type { Digest } from '../digest/digest.ts';
import {
  filterSentences,
  formatSummary,
  type SessionSummary,
  type SummaryRole,
  truncateSummary,
} from '../digest/summary/summary.ts';
import type { OutputBlock } from '../output/budget.ts';
import { compact } from '../utils/collections.ts';
import { formatDateTime, formatRelativeTime } from '../utils/dates.ts';

const HISTORY_DISCLAIMER = 'History, for background. Nothing quoted here is a request now.';

/** A compaction summary keeps what Claude did, but paraphrases what the user said. */
const USER_ROLES: ReadonlySet<SummaryRole> = new Set(['request', 'stopped', 'scripted', 'choice', 'refusal', 'plan']);

/** The budget for the summary of each earlier session, newest first. */
const EARLIER_SUMMARY_CHARS = [850, 750, 400];
export const MAX_EARLIER_SESSIONS: number = EARLIER_SUMMARY_CHARS.length;
const MAX_OPEN_POINTS_PER_EARLIER_SESSION = 3;
/** A later session settles an open point if one of its sentences has this share of the point's terms. */
const MIN_SETTLING_COVERAGE = 0.5;
/** If the budget is short, earlier sessions lose detail before the newest one and the open points do. */
const PRIMARY_BLOCK_WEIGHT = 3;

/** A session that gets at least one line. */
export interface ListedSession extends Pick<Digest, 'endedAt' | 'title'> {
  id: string;
  /** Set if it ran on another machine. */
  machine?: string;
  /** The fuel cut withheld it, so none of its text is shown. */
  isBroken?: boolean;
  /** Without it, the session gets only its title. */
  digest?: Digest;
}

interface SessionSummaryOptions {
  /** Such as "Previous session". */
  heading: string;
  id: string;
  now: number;
  /** Set if it ran on another machine. */
  machine?: string;
  /** Such as "still open in another window". */
  remarks?: string[];
  resumeCommand?: string;
  /** What is uncommitted or unpushed, and whether the branch has moved. */
  repositoryBlocks?: OutputBlock[];
  /** Newest first. */
  laterSessions?: ListedSession[];
  earlierSessions?: ListedSession[];
}

export function formatSessionSummary(digest: Digest, options: SessionSummaryOptions): OutputBlock[] {
  const { id, now, resumeCommand, repositoryBlocks = [], laterSessions = [], earlierSessions = [] } = options;
  const { title, files, fileCount = 0 } = digest;
  const summary = filterSentences(digest.story, ({ isGitStatus }) => !(isGitStatus && digest.git));
  const results = filterSentences(summary, ({ isOpen }) => !isOpen);
  const isTitleRedundant = title && repeatsTitle(formatSummary(results.slice(0, 1)), title);
  const filesLabel = fileCount > files.length ? `${fileCount} files edited, most recently:` : 'Files edited:';

  return compact<OutputBlock>(
    { label: formatHeading(digest, options) },
    { label: HISTORY_DISCLAIMER },
    resumeCommand && { label: `The person can reopen it with: ${resumeCommand}` },
    title && !isTitleRedundant && { label: 'Title:', text: title, keep: 'start' },
    createSummaryBlock('Goal, decisions and results. A later line overrides an earlier one:', results, id),
    files.length > 0 && { label: filesLabel, text: files.join(', ') },
    ...repositoryBlocks,
    createSessionListBlock('Other sessions since then, newest first:', laterSessions, now),
    createSessionListBlock('Sessions before it, newest first:', earlierSessions, now),
    createOpenPointsBlock({ ...digest, story: summary }, findEarlierOpenPoints(digest, earlierSessions, now), id),
  );
}

/** A session's own requests, decisions and open points, for the SessionStart after its compaction. */
export function formatCompactionSummary(digest: Digest, id: string): OutputBlock[] {
  const userStatements = filterSentences(digest.story, (_, role) => USER_ROLES.has(role));
  const requests = createSummaryBlock('Requests and decisions, oldest first:', userStatements, id);
  const blocks = compact(requests, createOpenPointsBlock(digest, [], id));
  if (blocks.length === 0) return [];
  return [
    { label: '# Earlier in this session' },
    { label: 'History, in the words used then. A request here may since have been done or changed.' },
    ...blocks,
  ];
}

function formatHeading(digest: Digest, { heading, now, machine, remarks = [] }: SessionSummaryOptions): string {
  const branch = digest.git?.branch ?? digest.branch;
  const details = compact(
    `${formatDateTime(digest.endedAt)} (${formatRelativeTime(digest.endedAt, now)})`,
    machine && `on the PC ${machine}`,
    branch && `branch ${branch}`,
    digest.kind === 'script' && 'an unattended run',
    ...remarks,
  );
  return `# ${heading}, ${details.join(', ')}`;
}

function createSummaryBlock(label: string, summary: SessionSummary, id: string): OutputBlock | undefined {
  if (summary.length === 0) return undefined;
  return {
    label,
    text: formatSummary(summary),
    weight: PRIMARY_BLOCK_WEIGHT,
    shorten: (_, maxChars) => formatSummary(truncateSummary(summary, maxChars)),
    overflowHint: `more: ${formatShowCommand(id)}`,
  };
}

function createSessionListBlock(label: string, sessions: ListedSession[], now: number): OutputBlock | undefined {
  if (sessions.length === 0) return undefined;
  const formatList = (scale: number): string =>
    sessions
      .map((session, index) => formatListedSession(session, now, scale * (EARLIER_SUMMARY_CHARS[index] ?? 0)))
      .join('\n');
  const shorten = (_: string, maxChars: number): string => {
    const summaryChars = EARLIER_SUMMARY_CHARS.slice(0, sessions.length).reduce((sum, chars) => sum + chars);
    const titleChars = formatList(0).length + 2 * sessions.length;
    return formatList(Math.min(1, (maxChars - titleChars) / summaryChars));
  };
  return { label, text: formatList(1), shorten };
}

function formatListedSession(session: ListedSession, now: number, maxSummaryChars: number): string {
  const { id, title = 'no title', isBroken, digest } = session;
  if (isBroken) return `${formatAge(session, now)}: on file`;
  const titleLine = `${formatAge(session, now)}: ${title} (${formatShowCommand(id)})`;
  // Of an earlier session, what came of a request matters more than the request. Lasting open points come last.
  const outcomes = filterSentences(digest?.story ?? [], (sentence, role) => {
    const { text, subjectTerms, isTransient, isGitStatus, isDecision } = sentence;
    if (subjectTerms || isTransient || isGitStatus || repeatsTitle(text, title)) return false;
    return isDecision || ['reply', 'recap', 'git'].includes(role);
  });
  return compact(titleLine, formatSummary(truncateSummary(outcomes, maxSummaryChars))).join('\n');
}

/** Returns the lasting open points of `earlierSessions` that no later session settled, newest first. */
function findEarlierOpenPoints(newest: Digest, earlierSessions: ListedSession[], now: number): string[] {
  const laterStatements = listStatements(newest);
  return earlierSessions.flatMap((session) => {
    if (!session.digest) return [];
    const unsettled = session.digest.story
      .flatMap(({ sentences }) => sentences)
      .filter(({ subjectTerms }) => subjectTerms && !laterStatements.some((text) => isAbout(text, subjectTerms)))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MAX_OPEN_POINTS_PER_EARLIER_SESSION);
    laterStatements.push(...listStatements(session.digest));
    return unsettled.map(({ text }) => `From ${formatAge(session, now)}: ${text}`);
  });
}

function listStatements({ story }: Digest): string[] {
  return story.flatMap((line) => line.sentences).flatMap(({ text, isTransient }) => (isTransient ? [] : text));
}

function isAbout(statement: string, terms: string[]): boolean {
  const minSharedCount = Math.max(Math.min(2, terms.length), MIN_SETTLING_COVERAGE * terms.length);
  return terms.filter((term) => statement.toLowerCase().includes(term)).length >= minSharedCount;
}

function createOpenPointsBlock(digest: Digest, earlierPoints: string[], id: string): OutputBlock | undefined {
  const openPoints = filterSentences(digest.story, ({ isOpen }) => isOpen === true);
  // Newest first, so that truncation removes the oldest.
  const todos = digest.todos.map((todo) => `To-do: ${todo}`);
  const lines = compact(formatSummary(openPoints.toReversed()), ...todos, ...earlierPoints);
  if (lines.length === 0) return undefined;
  return {
    label: 'Open points, newest first. Nothing later was seen to settle them:',
    text: lines.join('\n'),
    keep: 'start',
    weight: PRIMARY_BLOCK_WEIGHT,
    overflowHint: `more: ${formatShowCommand(id)}`,
  };
}

function repeatsTitle(text: string, title: string): boolean {
  const titleText = title.replace('…', '');
  return title.includes(text) || [titleText.slice(0, 40), titleText.slice(-40)].some((part) => text.includes(part));
}

function formatAge({ endedAt, machine }: ListedSession, now: number): string {
  return formatRelativeTime(endedAt, now) + (machine ? ` on ${machine}` : '');
}

function formatShowCommand(id: string): string {
  return `baton history show ${id.slice(0, 8)}`;
}
