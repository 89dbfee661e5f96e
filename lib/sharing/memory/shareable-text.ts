// Separates the part of a memory file that may be shared from the part that stays on this machine.
import { removePrivateText } from '../../notes/privacy.ts';
import { redactSecrets } from '../../secrets/secrets.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { type MemoryHistory, type MemoryVersion, mergeKeepingBoth } from './versions.ts';

/** The versions of a file that have been shared, and its lines that never may be. */
export interface KnownLines {
  previous: MemoryHistory;
  incoming: MemoryVersion[];
  /** Line hashes. `createShareableTextFilter` adds to them. */
  withheldLines: Set<string>;
}

/** Returns the part of a file's text that may leave this machine, or `null` if that is nothing. */
type ShareableTextFilter = (text: string) => string | null;

/** With `withholdsNewLines`, first adds the lines of `localText` that no machine has shared to `withheldLines`. */
export function createShareableTextFilter(
  localText: string,
  { previous, incoming, withheldLines }: KnownLines,
  withholdsNewLines: boolean,
): ShareableTextFilter {
  const getPublicLines = (text: string): string[] => redactSecrets(removePrivateText(text)).trimEnd().split('\n');
  const sharedLines = new Set([...previous, ...incoming].flatMap(({ text }) => text?.split('\n') ?? []));
  const isNew = (line: string): boolean => line.trim() !== '' && !sharedLines.has(line);
  for (const line of withholdsNewLines ? getPublicLines(localText).filter(isNew) : []) {
    withheldLines.add(hashToFileName(line.trim()));
  }
  const isWithheld = (line: string): boolean => isNew(line) && withheldLines.has(hashToFileName(line.trim()));
  return (text) => {
    const shareable = getPublicLines(text).filter((line) => !isWithheld(line));
    return shareable.some((line) => line.trim()) ? `${shareable.join('\n').trimEnd()}\n` : null;
  };
}

/** Returns `merged` with the parts of `local` that stay here, or `undefined` if that would expose or hide a line. */
export function restorePrivateText(
  local: string,
  merged: string | null,
  getShareable: ShareableTextFilter,
): string | undefined {
  if (merged === null) return undefined;
  const shared = getShareable(local) ?? '';
  const sortLines = (text: string | null): string => (text?.match(/^.*\S.*$/gm) ?? []).sort().join('\n');
  const candidates = [mergeKeepingBoth(shared, local, merged), mergeKeepingBoth(shared, merged, local)];
  return candidates.find((candidate) => sortLines(getShareable(candidate)) === sortLines(merged));
}
