// Parses Markdown into redacted plain sentences, each with its position in the document's structure.
import { redactSecrets } from '../../secrets/secrets.ts';
import { findCodeBlocks } from '../../utils/markdown.ts';
import { collapseWhitespace, normalizeLineEndings, truncateEnd, truncateStart } from '../../utils/text.ts';

/** Of a longer text, only the start and the end are kept. */
const MAX_TEXT_CHARS = 10_000;
/** Text this far beyond a cut is redacted too, so that a secret that spans the cut is still recognised. */
const REDACTION_MARGIN_CHARS = 8000;
const MAX_LINE_CHARS = 2000;
const MAX_INLINED_COMMAND_CHARS = 100;

/** A line break that a terminal inserted in the middle of a sentence. */
const HARD_WRAP = /\n(?<=[^\n]{60}[a-z,] ?\n) {0,8}(?=[a-z]+ )/g;
const HEADING = /^#{1,6} |^\*\*[^*]{1,60}\*\*[:：]?$/;
const LIST_MARKER = /^(?:[-*+•・]|\d{1,2}[.)]) +(?:\[[ x]\] )?/;
const RULE_OR_BOX = /^(?:[│├└┌]|[-=_*─]{3,}$)/;
const TABLE_SEPARATOR = /^\|[-:| ]+$/;
const LINK = /\[([^[\]]{1,200})\]\([^()\s]{1,500}\)/g;
const DECORATION = /^> ?|[✅✓✔✨]\uFE0F? ?|[\uD83C-\uD83E][\uDC00-\uDFFF]\uFE0F? ?|\\$|\[Image #\d+\] ?|^…+/g;
const SENTENCE_END =
  /([.!?](?<!\b(?:e\.g|i\.e|vs|etc|incl|\d|\.)\.|\.\.)["')]?(?:\*\*)?|\d\.(?= [A-Z][a-z])) |([。！？](?:\*\*)?)(?![」）*]) ?/g;
const BOLD_SENTENCE = /^\*\*[^*]+\*\*[.。]?$/;

export interface ParsedSentence {
  text: string;
  form: 'heading' | 'prose' | 'item' | 'nested item' | 'table row' | 'code';
  /** The heading, or the lead-in line of its list or table. */
  parentText: string;
  /** Its index among the sentences under `parentText`. */
  indexInParent: number;
  /** It starts a paragraph, list item or table row. */
  startsBlock: boolean;
  isBold?: boolean;
}

/** Limits a text of any length, and composes its characters, as the keyword patterns expect. */
export function limitText(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text.normalize();
  const halfLength = MAX_TEXT_CHARS / 2;
  const start = truncateEnd(redactSecrets(text.slice(0, halfLength + REDACTION_MARGIN_CHARS)), halfLength);
  const end = truncateStart(redactSecrets(text.slice(-halfLength - REDACTION_MARGIN_CHARS)), halfLength - 1);
  return `${start}\n${end}`.normalize();
}

/** Counts a Korean or Japanese character as 2.5 Latin letters. */
export function hasMinLength(text: string, minLetters: number): boolean {
  if (text.length >= minLetters) return true;
  const wideCharacterCount = text.length - text.replace(/[\u3040-\uD7A3]+/g, '').length;
  return text.length + 1.5 * wideCharacterCount >= minLetters;
}

/** Truncates at a space if there is one near `maxChars`. */
export function truncateAtWord(text: string, maxChars: number): string {
  const truncated = truncateEnd(text, maxChars);
  const lastSpaceIndex = truncated.lastIndexOf(' ');
  return truncated !== text && lastSpaceIndex > maxChars * 0.75 ? `${truncated.slice(0, lastSpaceIndex)}…` : truncated;
}

/** Returns `text` as one redacted line of at most `maxChars`. */
export function toShortLine(text: string, maxChars: number): string {
  return truncateAtWord(collapseWhitespace(redactSecrets(text.slice(0, maxChars + REDACTION_MARGIN_CHARS))), maxChars);
}

export function endsWithColon(text: string): boolean {
  return /[:：]$/.test(text);
}

/** Redacts first, because a secret's name and its value may end up in different sentences. */
export function parseSentences(markdown: string): ParsedSentence[] {
  const lines = normalizeLineEndings(redactSecrets(markdown)).replace(HARD_WRAP, ' ').split('\n');
  const codeBlocksByStart = new Map(findCodeBlocks(lines).map((block) => [block.start, block]));
  const sentences: ParsedSentence[] = [];
  let heading = '';
  let leadIn = '';
  let tableHeader: string[] = [];

  for (let index = 0; index < lines.length; index++) {
    const codeBlock = codeBlocksByStart.get(index);
    if (codeBlock) {
      appendCode(sentences, lines.slice(index + 1, codeBlock.end + Number(!codeBlock.isClosed)));
      index = codeBlock.end;
      continue;
    }
    const rawLine = lines[index] ?? '';
    const line = cleanLine(rawLine);
    if (!line || RULE_OR_BOX.test(line) || TABLE_SEPARATOR.test(line)) continue;
    if (line.startsWith('|') && TABLE_SEPARATOR.test(lines[index + 1]?.trim() ?? '')) {
      tableHeader = splitTableRow(line);
      continue;
    }

    const form = getForm(rawLine, line);
    const texts = form === 'table row' ? [formatTableRow(line, tableHeader)] : splitLine(line);
    const parentText = form === 'heading' ? '' : form === 'prose' ? heading : leadIn || heading;
    for (const [indexInBlock, text] of texts.entries()) {
      const previous = sentences.at(-1);
      sentences.push({
        text: text.replaceAll('**', ''),
        form,
        parentText,
        indexInParent: previous?.parentText === parentText ? previous.indexInParent + 1 : 0,
        startsBlock: indexInBlock === 0,
        isBold: BOLD_SENTENCE.test(text),
      });
    }
    const lastText = sentences.at(-1)?.text ?? '';
    if (form === 'heading') heading = lastText;
    if (form === 'heading' || form === 'prose') leadIn = endsWithColon(lastText) ? lastText : '';
  }
  return sentences;
}

function cleanLine(line: string): string {
  return collapseWhitespace(truncateEnd(line, MAX_LINE_CHARS));
}

function removeDecoration(text: string): string {
  return collapseWhitespace(text.replace(LINK, '$1').replace(DECORATION, ''));
}

function getForm(rawLine: string, line: string): ParsedSentence['form'] {
  if (line.startsWith('|')) return 'table row';
  // A bold line with a label and a value, or a whole bold sentence, is a statement.
  if (HEADING.test(line) && !/^\*\*.*(?:[:：] ?[^*\s]|[.。!！]\*\*)/.test(line)) return 'heading';
  if (!LIST_MARKER.test(line)) return 'prose';
  return /^\s\s/.test(rawLine) ? 'nested item' : 'item';
}

function splitLine(line: string): string[] {
  const text = removeDecoration(line.replace(/^#+ /, '')).replace(LIST_MARKER, '');
  return text.replace(SENTENCE_END, '$1$2\n').split('\n').filter(Boolean);
}

function splitTableRow(line: string): string[] {
  // A check mark alone is the cell's value, not decoration.
  return line
    .replace(/^\||\|$/g, '')
    .split('|')
    .map((cell) => removeDecoration(cell.replace(/^\s*[✅✓✔]\uFE0F?\s*$/, 'OK')));
}

/** Formats a row as "first cell: other cells". A number, or one of several values, needs its column's label. */
function formatTableRow(line: string, header: string[]): string {
  const row = splitTableRow(line);
  const firstColumn = /^\d*$/.test(row[0] ?? '') ? 1 : 0;
  const cells = row.map((cell, column) => {
    const needsLabel = row.length - firstColumn > 2 || /^\W*\d[^ ]* ?\S{0,3}$/.test(cell);
    return cell && column > firstColumn && header[column] && needsLabel ? `${header[column]} ${cell}` : cell;
  });
  const [label = '', ...values] = cells.slice(firstColumn).filter(Boolean);
  return values.length > 0 ? `${label}: ${values.join(', ')}` : label;
}

/** A single short command completes the lead-in before it: "Run it with: `make test`". */
function appendCode(sentences: ParsedSentence[], codeLines: string[]): void {
  const texts = codeLines.map(cleanLine).filter(Boolean);
  const [command = ''] = texts;
  const previous = sentences.at(-1);
  if (previous && endsWithColon(previous.text) && texts.length === 1 && command.length <= MAX_INLINED_COMMAND_CHARS) {
    previous.text += ` \`${command}\``;
    return;
  }
  for (const text of texts) {
    sentences.push({ text, form: 'code', parentText: '', indexInParent: 0, startsBlock: false });
  }
}
