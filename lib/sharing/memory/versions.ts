// Merges versions of one auto-memory file. Each has a vector clock, so the order of delivery does not matter.
import { mergeText } from '../../sync/merge-text.ts';

const MAX_VERSIONS = 20;

/** The number of edits by each machine that a version includes. */
type VectorClock = Record<string, number>;

export interface MemoryVersion {
  /** `null` if the file was deleted. */
  text: string | null;
  clock: VectorClock;
}

/** The versions that this machine has had or seen, with the current one first. They are the bases of later merges. */
export type MemoryHistory = MemoryVersion[];

function includesClock(clock: VectorClock, other: VectorClock): boolean {
  return Object.entries(other).every(([replica, count]) => (clock[replica] ?? 0) >= count);
}

export function recordLocalEdit(history: MemoryHistory, text: string | null, replica: string): MemoryHistory {
  const [current = { text: null, clock: {} as VectorClock }] = history;
  if (current.text === text) return history;
  return [{ text, clock: { ...current.clock, [replica]: (current.clock[replica] ?? 0) + 1 } }, ...history];
}

export function receiveVersion(history: MemoryHistory, incoming: MemoryVersion): MemoryHistory {
  const [current] = history;
  if (!current) return [incoming];
  // Every machine orders the two texts alike, so that all of them reach the same result.
  const [first, second] = (current.text ?? '') >= (incoming.text ?? '') ? [current, incoming] : [incoming, current];
  const hasIncoming = includesClock(current.clock, incoming.clock);
  const hasCurrent = includesClock(incoming.clock, current.clock);
  // With equal clocks both are merges of the same edits, and either will do.
  if (hasIncoming && (!hasCurrent || first === current)) return history;
  if (hasCurrent) return [incoming, ...history];

  const base = history.find(({ clock }) => includesClock(current.clock, clock) && includesClock(incoming.clock, clock));
  // An edit wins over a concurrent deletion.
  const text =
    first.text === null || second.text === null
      ? first.text
      : mergeKeepingBoth(base?.text ?? '', first.text, second.text);
  const clock = { ...current.clock };
  for (const [replica, count] of Object.entries(incoming.clock)) clock[replica] = Math.max(count, clock[replica] ?? 0);
  return [{ text, clock }, incoming, ...history];
}

/** Keeps the newest versions, and the last one that each other machine is known to have. */
export function pruneHistory(history: MemoryHistory, peerVersions: MemoryVersion[]): MemoryHistory {
  const bases = peerVersions.map((peer) => history.find(({ clock }) => includesClock(peer.clock, clock)));
  return history.filter((version, index) => index < MAX_VERSIONS || bases.includes(version));
}

/** A three-way merge that never fails: nobody can be asked, so where both sides changed a line, both lines stay. */
export function mergeKeepingBoth(base: string, local: string, other: string): string {
  if (local === other) return local;
  const [baseBytes, localBytes, otherBytes] = [Buffer.from(base), Buffer.from(local), Buffer.from(other)];
  // The fallback is for a file with more lines than `mergeText` accepts.
  const merged =
    mergeText(baseBytes, localBytes, otherBytes, true, keepBothSides)?.toString() ??
    `${keepBothSides(splitLines(base), splitLines(local), splitLines(other)).join('\n')}\n`;

  // With no common base, a line that both sides have is merged in twice.
  const [localCounts, otherCounts, mergedCounts] = [countLines(local), countLines(other), countLines('')];
  const isRepeat = (line: string): boolean => {
    mergedCounts.set(line, (mergedCounts.get(line) ?? 0) + 1);
    const maxCount = Math.max(localCounts.get(line) ?? 0, otherCounts.get(line) ?? 0);
    return /^\s*(?:[-*#] |#+ )/.test(line) && maxCount === 1 && (mergedCounts.get(line) ?? 0) > maxCount;
  };
  return merged
    .split('\n')
    .filter((line) => !isRepeat(line))
    .join('\n');
}

/** A line of the base stays only if neither side removed it. The new lines of `other` go where it removed one. */
function keepBothSides(base: string[], local: string[], other: string[]): string[] {
  const isRemoved = (line: string): boolean => base.includes(line) && !other.includes(line);
  const added = other.filter((line) => !base.includes(line) && !local.includes(line));
  const kept = local.filter((line) => !isRemoved(line));
  return kept.toSpliced(local.some(isRemoved) ? local.findIndex(isRemoved) : kept.length, 0, ...added);
}

function splitLines(text: string): string[] {
  return text.trimEnd().split('\n');
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split('\n')) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}
