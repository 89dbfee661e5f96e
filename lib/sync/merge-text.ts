// The line-based three-way merge of a text file. It is a pure function of its arguments.
import { diff3Merge, diffComm } from 'node-diff3';
import { decodeText, encodeDocument } from '../utils/encoding.ts';
import { detectLineEnding } from '../utils/text.ts';

/** The diff takes quadratic time in the number of lines. */
const MAX_LINE_COUNT = 5000;

/** Returns the lines to use for a hunk that both sides changed, or `undefined` if it is a conflict. */
type HunkResolver = (base: string[], local: string[], other: string[]) => string[] | undefined;

/**
 * Returns `local` with the changes from `base` to `other`, in its own encoding and line endings.
 *
 * @param isProse Keep the lines that both sides added at one position. In code their order would matter.
 * @param resolveConflict Called for each hunk that conflicts. Without it, a conflict makes the result `undefined`.
 */
export function mergeText(
  base: Buffer,
  local: Buffer,
  other: Buffer,
  isProse: boolean,
  resolveConflict?: HunkResolver,
): Buffer | undefined {
  const localText = decodeText(local, 'the local file');
  const baseLines = splitLines(decodeText(base, 'the base file'));
  const localLines = splitLines(localText);
  const otherLines = splitLines(decodeText(other, 'the other file'));
  if (Math.max(baseLines.length, localLines.length, otherLines.length) > MAX_LINE_COUNT) return undefined;

  const merge = (normalize: (line: string) => string, fallback?: HunkResolver): string[] | undefined => {
    const regions = diff3Merge(localLines.map(normalize), baseLines.map(normalize), otherLines.map(normalize));
    const hunks = regions.map(({ ok, conflict }) => {
      if (!conflict) return ok;
      const sides = [conflict.o, conflict.a, conflict.b] as const;
      return combineHunks(...sides, isProse) ?? fallback?.(...sides);
    });
    return hunks.every((hunk) => hunk !== undefined) ? hunks.flat() : undefined;
  };
  // An editor that trims trailing white space changes lines that the user never touched.
  const linesByTrimmed = new Map([...otherLines, ...localLines].map((line) => [line.trimEnd(), line]));
  const unifyWhitespace = (line: string): string => linesByTrimmed.get(line.trimEnd()) ?? line.trimEnd();
  const merged = merge(String) ?? merge(isProse ? unifyWhitespace : String, resolveConflict);

  const trailingWhitespace = localText.slice(localText.trimEnd().length);
  return merged && encodeDocument(local, merged.join(detectLineEnding(localText)) + trailingWhitespace);
}

function splitLines(text: string): string[] {
  return text.trim() ? text.trimEnd().split(/\r\n?|\n/) : [];
}

/** The library reports any two adjacent changes as a conflict. These cases can be combined without losing a line. */
function combineHunks(base: string[], local: string[], other: string[], isProse: boolean): string[] | undefined {
  if (extendsChange(local, other, base)) return local;
  if (extendsChange(other, local, base)) return other;
  if (!isProse || base.length > 0) return undefined;
  // A shared blank line does not relate two additions, so only a shared prefix or suffix is kept once.
  const regions = diffComm(other, local);
  const [prefix = [], suffix = []] = [regions[0]?.common, regions.at(-1)?.common];
  const getMiddle = (lines: string[]): string[] => lines.slice(prefix.length, lines.length - suffix.length);
  const separator = prefix.every((line) => !line.trim()) ? prefix : [];
  return [...prefix, ...getMiddle(other), ...separator, ...getMiddle(local), ...suffix];
}

/** Whether `longer` makes the same change to `base` as `shorter`, and adds new lines next to it. */
function extendsChange(longer: string[], shorter: string[], base: string[]): boolean {
  const offset = longer.findIndex((_, start) => shorter.every((line, index) => longer[start + index] === line));
  if (offset < 0 || !shorter.some((line) => line.trim() && !base.includes(line))) return false;
  return longer.toSpliced(offset, shorter.length).every((line) => !line.trim() || !base.includes(line));
}
