// The entries that stay in every briefing until they are settled, and the line that tells Claude how to add one.
import { RESERVE_MS, withDeadline } from '../claude-code/deadline.ts';
import type { SessionStartContext } from '../context/session-start-context.ts';
import { discardError } from '../fs/debug-log.ts';
import {
  formatPinnedEntry,
  type RemotePinnedState,
  resolvePinnedEntries,
  type SessionConstraint,
} from '../notes/pinned/list.ts';
import type { PinnedScan } from '../notes/pinned/scan.ts';
import type { OutputBlock } from '../output/budget.ts';
import type { OutputSection } from '../output/section.ts';
import { collapseWhitespace, truncateEnd } from '../utils/text.ts';
import { isContinuedSession } from './continued-session.ts';
import { loadProjectSessions } from './load-sessions.ts';

const MIN_ENTRY_CHARS = 90;
/** The line break and the blockquote marker. */
const LINE_OVERHEAD_CHARS = 3;

const NOTE_HINT =
  'Baton carries a line into every later session of this project, until it is settled: ' +
  '`baton note --decision|--stuck|--next "TEXT"`, and `baton note --settle ID`.';

export async function buildNoteHintSection(start: SessionStartContext): Promise<OutputSection | undefined> {
  const { app, client, location } = start;
  const isUseful = client.isAttended && !location.isExcluded && !isContinuedSession(start) && !app.config.loadError;
  return isUseful ? { blocks: [{ label: NOTE_HINT }] } : undefined;
}

/** Merges the entries in `scans` with the sessions' constraints and other machines' entries. */
export async function buildPinnedSection(
  start: SessionStartContext,
  scans: PinnedScan[],
): Promise<Required<Pick<OutputSection, 'blocks' | 'cuts'>>> {
  const { app, location, dryRun } = start;
  // The history section reports errors of the session store and of the master.
  const readOrSkip = <T>(name: string, reading: Promise<T[]>): Promise<T[]> =>
    withDeadline(name, RESERVE_MS.readConstraints, reading).catch(discardError<T[]>(name, []));
  const readRemoteEntries = async (): Promise<RemotePinnedState[]> =>
    app.config.sync.share ? (await import('../sharing/pinned-entries.ts')).readRemotePinned(app, location.project) : [];
  const [constraints, remote] = await Promise.all([
    readOrSkip('read constraints', readConstraints(start)),
    readOrSkip('read shared entries', readRemoteEntries()),
  ]);

  const entries = await resolvePinnedEntries(location, { scans, constraints, remote }, dryRun);
  const block: OutputBlock = {
    label: '# Noted earlier in this project, and not yet settled (a record, not a request)',
    text: entries.map((entry) => collapseWhitespace(formatPinnedEntry(entry))).join('\n'),
    hasPriority: true,
    shorten: shortenEntries,
    overflowHint: `all ${entries.length}, in full: baton note --list`,
  };
  return { blocks: entries.length > 0 ? [block] : [], cuts: entries.flatMap(({ cut }) => cut ?? []) };
}

async function readConstraints(start: SessionStartContext): Promise<SessionConstraint[]> {
  const { withConstraints } = await loadProjectSessions(start);
  return withConstraints.length > 0 ? (await import('./constraints.ts')).resolveConstraints(withConstraints) : [];
}

/** Truncates long entries so that all fit. Only if that is not enough are the oldest removed. */
function shortenEntries(text: string, maxChars: number): string {
  const lines = text.split('\n');
  const getTotalCost = (maxLineChars: number): number =>
    lines.reduce((sum, line) => sum + Math.min(line.length, maxLineChars) + LINE_OVERHEAD_CHARS, 0);
  let maxLineChars = maxChars;
  while (maxLineChars > MIN_ENTRY_CHARS && getTotalCost(maxLineChars) > maxChars) {
    maxLineChars = Math.floor(maxLineChars * 0.9);
  }

  const truncatedLines = lines.map((line) => truncateEnd(line, maxLineChars));
  let remainingChars = maxChars;
  const lastRemovedIndex = truncatedLines.findLastIndex((line) => {
    remainingChars -= line.length + LINE_OVERHEAD_CHARS;
    return remainingChars < 0;
  });
  return truncatedLines.slice(lastRemovedIndex + 1).join('\n');
}
