// Shortens a note by its structure: first its summary, decisions, open tasks and next steps, then its other headings,
// then its newest detail. The kept lines stay in their original order.
import { getPlainText, type OutlineLine, parseOutline } from '../utils/markdown.ts';
import { truncateEnd, truncateStart } from '../utils/text.ts';
import { parseEntry } from './entries.ts';
import { isDecisionStatement, isKeyTitle } from './keywords.ts';

const INTRODUCTION_LINE_COUNT = 3;
const MAX_BARE_LABEL_CHARS = 20;

const OPEN_TASK = /^\s*(?:[-*+]+|\d+[.)]) +(?:\[ \]|TODO|DOING|LATER|NOW) /;
const ITEM_OR_ROW = /^\s*(?:(?:[-*+]|\d+[.)])\s|\|)/;

/** Returns the lines of each key part, the most important part first. */
function findKeyParts(lines: OutlineLine[]): OutlineLine[][] {
  const prose = lines.filter(({ isCode }) => !isCode);
  const title = findTitle(prose);
  const sections = [...findKeySections(prose, title)];
  const inSections = new Set(sections.flatMap(([, section]) => section));
  const otherLines = prose.filter((line) => !line.level && !inSections.has(line));
  return [
    ...orderFirstThenNewest(sections.flatMap(([{ level }, section]) => (level ? [section] : []))),
    ...orderFirstThenNewest(sections.flatMap(([{ level }, section]) => (level ? [] : [section]))),
    otherLines.filter(({ text }) => OPEN_TASK.test(text)),
    otherLines.filter(({ text }) => parseEntry(text) || isDecisionStatement(text)).reverse(),
    getIntroduction(prose, title),
  ].filter((part) => part.length > 0);
}

/** Keyed by the heading or label, such as `Next steps:`, that opens each section. A label is also its first line. */
function findKeySections(lines: OutlineLine[], title?: OutlineLine): Map<OutlineLine, OutlineLine[]> {
  const sections = new Map<OutlineLine, OutlineLine[]>();
  const sectionByLine = new Map<OutlineLine | undefined, OutlineLine[]>();
  // A list that follows a label belongs to it, although it is not indented under it.
  let label: OutlineLine | undefined;
  for (const line of lines) {
    if (line.level || (line.parent === label?.parent && !ITEM_OR_ROW.test(line.text))) label = undefined;
    if (opensKeySection(line)) {
      sections.set(line, []);
      if (!line.level && !ITEM_OR_ROW.test(line.text)) label = line;
    }
    // In a note titled "Summary", subsections do not inherit from the title.
    const above = line.level && line.parent === title ? undefined : (label ?? line.parent);
    const section = sections.get(line) ?? sectionByLine.get(above);
    if (section) sectionByLine.set(line, section);
    if (!line.level) section?.push(line);
  }
  return sections;
}

function opensKeySection(line: OutlineLine): boolean {
  const plainText = getPlainText(line);
  if (line.level) return isKeyTitle(plainText);
  const label = /^([^:：]{1,32})[:：]/.exec(plainText)?.[1];
  return isKeyTitle(label ?? (plainText.length <= MAX_BARE_LABEL_CHARS ? plainText : ''));
}

/** Returns the heading that encloses the whole note, if there is one. */
function findTitle(lines: OutlineLine[]): OutlineLine | undefined {
  const [first, ...others] = lines.filter(({ level, parent }) => level > 0 && !parent);
  return others.length === 0 && first === lines[0] ? first : undefined;
}

/** The text before the first section counts as a summary. */
function getIntroduction(lines: OutlineLine[], title?: OutlineLine): OutlineLine[] {
  const end = lines.findIndex((line) => line.level > 0 && line !== title);
  return lines.slice(title ? 1 : 0, Math.max(0, end)).slice(0, INTRODUCTION_LINE_COUNT);
}

/** Returns the first item, which is often the note's summary, then the others newest first. */
function orderFirstThenNewest<T>(items: T[]): T[] {
  return [...items.slice(0, 1), ...items.slice(1).reverse()];
}

/** For its quote mark, its line ending and a gap marker. */
const LINE_OVERHEAD = 5;
const GAP_MARKER = ' …';
const LINE_CHARS = { min: 70, max: 400 };
/** The share of the budget that key parts leave for the other headings, once each has its first line. */
const HEADING_SHARE = 0.2;

const WRAP_WIDTH = { min: 55, max: 125 };
/** A blank line, an item, a row, a time of day, or a label such as `Next:`. */
const BLOCK_START = /^\s*(?:$|[-*+] |\d+[.)] |[|>]|\[?\d\d?:\d\d|(?:\*\*)?[^\sa-z][^:：.,]{0,30}[:：])/;

export function shortenNote(note: string, maxLength: number, isOrg = false): string {
  const lines = parseOutline(unwrapParagraphs(parseOutline(note, isOrg)), isOrg).filter(({ text }) => text.trim());
  const parts = findKeyParts(lines);
  const lineChars = Math.min(LINE_CHARS.max, Math.max(LINE_CHARS.min, maxLength / (parts.length + 1) - 50));
  const selection = new LineSelection(maxLength);

  for (const line of parts.flatMap(getOpeningLines)) selection.add(line, lineChars);
  const interleaved = interleave(parts);
  for (const line of interleaved) if (selection.remaining > maxLength * HEADING_SHARE) selection.add(line, lineChars);
  const headings = lines.filter(({ level }) => level > 0).reverse();
  for (const heading of headings.sort((a, b) => a.level - b.level)) selection.add(heading, LINE_CHARS.min);
  for (const line of parts.flat()) selection.add(line, LINE_CHARS.max);
  const firstRejected = lines.findLast((line) => !selection.add(line, line.text.length));
  if (firstRejected) selection.addEnd(firstRejected);
  return selection.render(lines);
}

/** Joins hard-wrapped lines, so that no excerpt starts in the middle of a sentence. */
function unwrapParagraphs(lines: OutlineLine[]): string {
  const pieces = lines.map(({ text, level, isCode }, index) => {
    const above = lines[index - 1];
    const isAtWrapWidth =
      above && !above.level && above.text.length >= WRAP_WIDTH.min && above.text.length <= WRAP_WIDTH.max;
    const isContinuation = isAtWrapWidth && !level && !isCode && !above.isCode && !BLOCK_START.test(text);
    return isContinuation ? ` ${text.trimStart()}` : `\n${text}`;
  });
  return pieces.join('').slice(1);
}

/** Returns the first line, and the second if the first only introduces it. */
function getOpeningLines(part: OutlineLine[]): OutlineLine[] {
  return part.slice(0, /[:：]\**$/.test(part[0]?.text ?? '') ? 2 : 1);
}

/** Returns the first item of each list, then the second of each, and so on. */
function interleave<T>(lists: T[][]): T[] {
  const indexed = lists.flatMap((list) => list.map((item, index) => ({ item, index })));
  return indexed.sort((a, b) => a.index - b.index).map(({ item }) => item);
}

/** The lines selected so far, each with its possibly truncated text. */
class LineSelection {
  remaining: number;
  private readonly textByLine = new Map<OutlineLine, string>();

  constructor(maxLength: number) {
    this.remaining = maxLength;
  }

  /** Selects the start of `line` and its ancestors, if all of them fit. */
  add(line: OutlineLine, maxChars: number): boolean {
    return this.remaining > 0 && this.select(line, truncateEnd(line.text, Math.floor(maxChars)));
  }

  /** Uses the remaining budget for the end of a long line. */
  addEnd(line: OutlineLine): void {
    const maxLength = this.remaining - 2 * LINE_CHARS.min;
    if (maxLength <= LINE_CHARS.min || this.textByLine.has(line)) return;
    this.select(line, truncateStart(line.text, maxLength));
  }

  private select(line: OutlineLine, text: string): boolean {
    const before = this.textByLine.get(line);
    if (before !== undefined && before.length >= text.length) return true;
    const added = new Map([[line, text]]);
    for (let above = line.parent; above && !this.textByLine.has(above); above = above.parent) {
      added.set(above, truncateEnd(above.text, LINE_CHARS.min));
    }
    let cost = before === undefined ? 0 : -before.length - LINE_OVERHEAD;
    for (const selectedText of added.values()) cost += selectedText.length + LINE_OVERHEAD;
    if (cost > this.remaining) return false;
    this.remaining -= cost;
    for (const [key, selectedText] of added) this.textByLine.set(key, selectedText);
    return true;
  }

  render(lines: OutlineLine[]): string {
    const kept = lines.flatMap((line, index) => {
      const text = this.textByLine.get(line);
      const next = lines[index + 1];
      if (text === undefined) return [];
      return next && !this.textByLine.has(next) && !text.endsWith('…') ? text + GAP_MARKER : text;
    });
    return kept.join('\n');
  }
}
