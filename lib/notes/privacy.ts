// Removes what the user marked as private from a note. Every rule matches normalised text.
import { findInNormalizedText, normalizeText, replaceRanges, type TextRange } from '../secrets/normalize.ts';
import {
  getFrontMatter,
  getPlainText,
  isTagLine,
  type OutlineLine,
  parseOutline,
  selectSubtrees,
} from '../utils/markdown.ts';

const WORDS =
  'private confidential secret noai no-ai 비공개 비밀 기밀 사적 프라이빗 非公開 秘密 機密 内緒 プライベート';
const PRIVATE_WORD = `(?:${WORDS.replaceAll(' ', '|')})`;
/** The other words are often a comment's content, or a placeholder as in `--token <secret>`. */
const UNAMBIGUOUS_WORD = '(?:private|비공개|非公開)';
/** Every mark contains one of these. Most notes contain none, and need no other pattern to be compiled. */
const MARK_HINT = new RegExp(`${PRIVATE_WORD}|noexport|crypt`, 'i');

/** `[a](#private)` and `this.#private` are not tags, and `#private-api` is a different tag. */
const PRIVATE_TAG = `(?:(?<![\\w.&/]|\\]\\()#|#(?![ -~]))(?:[^\\s#/]{1,40}/){0,3}${PRIVATE_WORD}(?![\\w-])`;
/** Logseq's tag `[[private]]`; the callout `[!private]`; and `[private]`, unless it is the text of a link. */
const BRACKETED = `\\[\\[${PRIVATE_WORD}[\\]/|]|(?<!\\w)[[【]!?${PRIVATE_WORD}(?:】|\\](?!\\([!-~]*\\)))`;
const ORG_TAG = `^(?:\\*+\\s|#\\+).*:(?:${PRIVATE_WORD}|noexport|crypt):`;
const FLAG = `(?:is[_-]?)?${PRIVATE_WORD}["']?`;
const NOT_FALSE = `(?![\\s"']*(?:false|no|off|0|nil|null|~)?["']?\\s*(?:$|[\\])#]))`;
/** `private:: yes`, `:PRIVATE: t`, and any other value that is not false. */
const PROPERTY = `(?:^[\\s-]*|[[(])${FLAG}::${NOT_FALSE}|^\\s*(?::|#\\+)${FLAG}:${NOT_FALSE}`;
const LIST_KEY = '(?:(?:file)?tags?|visibility|privacy|access|status|type|categor(?:y|ies)|태그|タグ)';
const LIST_VALUE = `(?<![\\w-])${PRIVATE_WORD}(?![\\w-])`;
const LIST_PROPERTY = `^[\\s-]*(?:${LIST_KEY}::|(?:#\\+)?(?:file)?tags:).*${LIST_VALUE}`;
const LINE_MARK = new RegExp([PRIVATE_TAG, BRACKETED, ORG_TAG, PROPERTY, LIST_PROPERTY].join('|'), 'i');

const ORG_COMMENT = /^(?:\s*#\s|\*+\s+(?:[A-Z]+\s+)?COMMENT\b)/;
const UNCLOSED_FRONT_MATTER = /^\s*---\s*\n(?:.+\n?){1,50}/;

/** `note` has `\n` line endings. Returns `''` if all of it is private. */
export function removePrivateText(note: string, isOrg = false): string {
  const normalized = normalizeText(note);
  const hasHint = MARK_HINT.test(normalized);
  // Front matter that was never closed still shows the user's intent.
  const header = hasHint && (getFrontMatter(normalized) || UNCLOSED_FRONT_MATTER.exec(normalized)?.[0]);
  if (header && isPrivateFrontMatter(header)) return '';

  const frontMatter = getFrontMatter(note);
  const body = removePrivateSpans(note.slice(frontMatter.length));
  const publicBody = hasHint || isOrg ? removeMarkedLines(body, isOrg) : body;
  return publicBody === undefined ? '' : frontMatter + publicBody;
}

/** `stem` is a `/`-separated path without extension, such as `Private/plans` or `2027-01-02 private`. */
export function isPrivatePath(stem: string): boolean {
  if (/^[\d/._ -]*$/.test(stem)) return false;
  const normalized = normalizeText(stem);
  return MARK_HINT.test(normalized) && normalized.split('/').some(isPrivateName);
}

/** Whether a heading or a file name is only "Private", ignoring digits and punctuation. */
function isPrivateName(name: string): boolean {
  const filler = '[^a-z가-힣ぁ-ヿ一-鿿]*';
  return new RegExp(`^${filler}${PRIVATE_WORD}(?: ?(?:notes?|메모|メモ))?${filler}$`, 'i').test(name);
}

/** Matches by line and does not parse YAML, so that front matter with a syntax error still hides the note. */
function isPrivateFrontMatter(frontMatter: string): boolean {
  const flag = new RegExp(`^\\s*["']?${FLAG}\\s*[:=]${NOT_FALSE}`, 'i');
  const list = new RegExp(`^["']?${LIST_KEY}["']?\\s*[:=][^]*${LIST_VALUE}`, 'i');
  const entries = frontMatter.split(/\n(?![\s\]-])/);
  return frontMatter.split('\n').some((line) => flag.test(line)) || entries.some((entry) => list.test(entry));
}

/** Removes each marked line with its descendants. Returns `undefined` if a mark applies to the whole note. */
function removeMarkedLines(body: string, isOrg: boolean): string | undefined {
  // The outline is that of the original text: a full-width `＃` must not become a heading that ends a private section.
  const lines = parseOutline(body, isOrg);
  const originals = lines.map(({ text }) => text);
  // Japanese has no spaces, so a full-width `＃` starts a tag anywhere.
  for (const line of lines) line.text = normalizeText(line.text.replaceAll('＃', ' #'));

  const marked = new Set<OutlineLine>();
  for (const [index, line] of lines.entries()) {
    if (isOrg && ORG_COMMENT.test(line.text)) marked.add(line);
    if (marked.has(line) || !isMarked(line)) continue;
    const target = isTagLine(line) ? findTaggedLine(lines, index) : line;
    if (!target) return undefined;
    marked.add(target);
    for (const calloutLine of getCalloutBody(lines, index)) marked.add(calloutLine);
  }
  const hidden = selectSubtrees(lines, (line) => marked.has(line));
  return lines.flatMap((line, index) => (hidden.has(line) ? [] : [originals[index]])).join('\n');
}

function isMarked(line: OutlineLine): boolean {
  if (line.isCode || !MARK_HINT.test(line.text)) return false;
  return LINE_MARK.test(line.text.replace(/`[^`]+`/g, '')) || isPrivateName(getPlainText(line));
}

/** A line of tags applies to its list item, or to the heading directly above. Otherwise it applies to the note. */
function findTaggedLine(lines: OutlineLine[], index: number): OutlineLine | undefined {
  const { parent } = lines[index] as OutlineLine;
  if (!parent?.level) return parent;
  const isMetadata = (line: OutlineLine): boolean =>
    /^\s*(?:$|:\w+:|[=-]{3}|[A-Z]+: )/.test(line.text) || isTagLine(line);
  let above = index - 1;
  while (lines[above] !== parent && isMetadata(lines[above] as OutlineLine)) above--;
  return lines[above] === parent ? parent : undefined;
}

/** Returns the lines that follow one like `> [!private]`, up to the next blank line. */
function getCalloutBody(lines: OutlineLine[], index: number): OutlineLine[] {
  if (!/^\s*>.*\[!/.test(lines[index]?.text ?? '')) return [];
  let end = index + 1;
  while (lines[end]?.text.trim()) end++;
  return lines.slice(index + 1, end);
}

// Spans are matched in one pass with code, not with `findCodeBlocks`: a fence inside a comment must not open a block.
const SPAN_OPENING = [
  '^[ \\t>-]*(?<fence>`{3,20}(?=[^`\\n]*$)|~{3,20})',
  '(?<!`)(?<backticks>`{1,3})(?!`)[^\\n]{1,1000}?\\k<backticks>',
  `<(?<element>${PRIVATE_WORD})(?:\\s[^<>\\n]{0,200}|/)?>`,
  `(?:<!--|%%) *(?:begin |start )?(?<pair>${UNAMBIGUOUS_WORD})(?:[ :_-]+(?:start|begin))? *(?:-->|%%)`,
  `#\\+begin_(?<block>comment|${PRIVATE_WORD})`,
  '^\\[(?://|comment)\\]: *(?:#|<>).*',
  '%%|<!--',
].join('|');

interface PrivateSpan extends TextRange {
  /** The span only marks its line, like `%% private %%` or `<private/>`. */
  isLineMark: boolean;
}

/** Returns the end of the next match of `pattern`, a regular expression's source. */
type PatternFinder = (pattern: string, from: number) => number | undefined;

/**
 * Removes comments and `<private>` elements. One that is never closed hides the rest of the note, as in Obsidian.
 * In a code block only elements count.
 */
export function removePrivateSpans(text: string): string {
  const spans = findInNormalizedText(text, findPrivateSpans);
  return replaceRanges(text, spans, ({ isLineMark }) => (isLineMark ? ' #private ' : ''));
}

function findPrivateSpans(text: string): PrivateSpan[] {
  if (!/%%|<|#\+|\]:/.test(text)) return [];
  const opening = new RegExp(SPAN_OPENING, 'gim');
  const find = createFinder(text);
  const spans: PrivateSpan[] = [];
  let codeEnd = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const { fence, backticks, element } = match.groups ?? {};
    const isInCode = match.index < codeEnd;
    if (fence && !isInCode) codeEnd = find(`^[ \\t>-]*${fence}`, opening.lastIndex) ?? 0;
    if (fence || backticks || (isInCode && !element)) continue;

    const closedAt = findSpanEnd(match, opening.lastIndex, find);
    if (!closedAt && element && !new RegExp(UNAMBIGUOUS_WORD, 'i').test(element)) continue;
    // macOS writes `<private>` into logs, so in a code block an unclosed element ends with the block.
    const unclosedEnd = isInCode ? Math.max(opening.lastIndex, text.lastIndexOf('\n', codeEnd - 1)) : text.length;
    const end = closedAt ?? unclosedEnd;
    spans.push({ start: match.index, end, isLineMark: isLineMark(text.slice(match.index, end)) });
    opening.lastIndex = end;
  }
  return spans;
}

function findSpanEnd(match: RegExpExecArray, from: number, find: PatternFinder): number | undefined {
  const [opening] = match;
  const { element, pair, block } = match.groups ?? {};
  if (element) return opening.endsWith('/>') ? from : findElementEnd(element, from, find);
  if (pair) return find(`(?:<!--|%%) *(?:(?:/|end[ :_-]*)${pair}|${pair}[ :_-]+end) *(?:-->|%%)`, from) ?? from;
  if (block) return find(`#\\+end_${block}`, from);
  if (opening.startsWith('[')) return from;
  return find(opening === '%%' ? '%%' : '-->', from);
}

/** Elements can be nested, so each further opening tag needs one more closing tag. */
function findElementEnd(name: string, from: number, find: PatternFinder): number | undefined {
  let end = find(`</${name}\\s*>`, from);
  for (let nested: number | undefined = from; end; end = find(`</${name}\\s*>`, end)) {
    nested = find(`<${name}[\\s>]`, nested);
    if (!nested || nested > end) break;
  }
  return end;
}

function isLineMark(span: string): boolean {
  if (span.length >= 80 || span.includes('\n') || !MARK_HINT.test(span)) return false;
  return new RegExp(`^[ <!%-]*${UNAMBIGUOUS_WORD}[ />%-]*$`, 'i').test(span) || LINE_MARK.test(span);
}

/** The finder caches failed searches, so that many unclosed marks do not each scan the rest of `text`. */
function createFinder(text: string): PatternFinder {
  const absentFrom = new Map<string, number>();
  return (source, from) => {
    if (from >= (absentFrom.get(source) ?? Number.POSITIVE_INFINITY)) return undefined;
    const pattern = new RegExp(source, 'gim');
    pattern.lastIndex = from;
    if (pattern.test(text)) return pattern.lastIndex;
    absentFrom.set(source, from);
    return undefined;
  };
}
