// Renders the text for the model: every block sanitised and quoted, and the total within a character budget.
import { logDebug } from '../fs/debug-log.ts';
import { truncateEnd, truncateStart } from '../utils/text.ts';
import { removeBlockquote, sanitizeLine, toBlockquote } from './sanitize.ts';

/** One line that Baton wrote, and the untrusted text that it introduces. */
export interface OutputBlock {
  label: string;
  text?: string;
  /** The part of `text` that is kept if it does not fit. The default is its end, the newest part. */
  keep?: 'start' | 'end' | 'all or nothing';
  /** Replaces `keep`: shortens `text` by its structure. Each line costs 2 more characters, for its quote mark. */
  shorten?: (text: string, maxLength: number) => string;
  /** `text` is allocated space before any other block of any section, from up to half of the budget. */
  hasPriority?: boolean;
  /** The block's relative share when the blocks of one section compete for space. Positive; the default is 1. */
  weight?: number;
  /** Where the complete text is. Shown only if `text` does not fit. */
  overflowHint?: string;
}

interface BudgetRequest {
  length: number;
  weight?: number;
  /** The part of `length` that is already granted. */
  reserved?: number;
}

/** From 10,001 characters, Claude Code silently replaces a hook's context with a short preview. */
const CLIENT_MAX_CHARS = 10_000;
const SECTION_SEPARATOR = '\n\n';
/** A shorter excerpt is omitted. */
const MIN_EXCERPT_CHARS = 20;

export function createLabelBlocks(labels: readonly string[]): OutputBlock[] {
  return labels.map((label) => ({ label }));
}

export function renderWithinBudget(sections: readonly OutputBlock[][], maxChars: number = CLIENT_MAX_CHARS): string {
  const sanitized = sections.filter((blocks) => blocks.length > 0).map((blocks) => blocks.map(sanitizeBlock));
  const budget = Math.min(maxChars, CLIENT_MAX_CHARS) - SECTION_SEPARATOR.length * (sanitized.length - 1);
  const priorityRequests = sanitized.map((blocks) => ({ length: getPriorityLength(blocks) }));
  const reserved = allocateBudget(priorityRequests, budget / 2);
  const requests = sanitized.map((blocks, index) => ({ length: joinBlocks(blocks).length, reserved: reserved[index] }));
  const shares = allocateBudget(requests, budget);
  const texts = sanitized.map((blocks, index) => fitSection(blocks, shares[index] ?? 0));
  return texts.filter(Boolean).join(SECTION_SEPARATOR);
}

/** Renders with no budget, for a command's output. */
export function renderBlocks(blocks: OutputBlock[]): string {
  return joinBlocks(blocks.map(sanitizeBlock));
}

/** Weighted max-min fairness: small requests are granted in full, and the large ones share the remainder. */
export function allocateBudget(requests: readonly BudgetRequest[], total: number): number[] {
  const shares = requests.map(({ reserved = 0 }) => reserved);
  const pending = requests
    .map(({ length, weight = 1, reserved = 0 }, index) => ({ index, weight, reserved, unmet: length - reserved }))
    .sort((a, b) => a.unmet / a.weight - b.unmet / b.weight);
  let remaining = Math.max(0, total - shares.reduce((sum, share) => sum + share, 0));
  let remainingWeight = pending.reduce((sum, { weight }) => sum + weight, 0);
  for (const { index, weight, reserved, unmet } of pending) {
    const granted = Math.min(unmet, Math.floor((remaining * weight) / remainingWeight));
    shares[index] = reserved + granted;
    remaining -= granted;
    remainingWeight -= weight;
  }
  return shares;
}

/** The length of a section's priority blocks, plus all its labels, which are allocated before any text. */
function getPriorityLength(blocks: OutputBlock[]): number {
  if (!blocks.some(({ hasPriority }) => hasPriority)) return 0;
  return joinBlocks(blocks.map((block) => (block.hasPriority ? block : { label: block.label }))).length;
}

function sanitizeBlock(block: OutputBlock): OutputBlock {
  const { label, text, overflowHint } = block;
  return {
    ...block,
    label: sanitizeLine(label),
    text: text && toBlockquote(text),
    overflowHint: overflowHint && sanitizeLine(overflowHint),
  };
}

function joinBlocks(blocks: OutputBlock[]): string {
  return blocks.map(({ label, text }) => (text ? `${label}\n${text}` : label)).join('\n');
}

/** Labels are allocated first, because they hold the paths. If they alone do not fit, the last blocks are dropped. */
function fitSection(blocks: OutputBlock[], maxLength: number): string {
  const textBudget = maxLength - blocks.reduce((sum, { label }) => sum + label.length + 1, -1);
  if (textBudget < 0) {
    logDebug('budget', 'label cut', { blockCount: blocks.length, maxLength });
    if (blocks.length > 1) return fitSection(blocks.slice(0, -1), maxLength);
    return truncateEnd(blocks[0]?.label ?? '', maxLength);
  }
  const getLength = ({ text }: OutputBlock): number => (text ? text.length + 1 : 0);
  const priorityRequests = blocks.map((block) => ({ length: block.hasPriority ? getLength(block) : 0 }));
  const reserved = allocateBudget(priorityRequests, textBudget);
  const shares = allocateBudget(
    blocks.map((block, index) => ({ length: getLength(block), weight: block.weight, reserved: reserved[index] })),
    textBudget,
  );
  return joinBlocks(blocks.map((block, index) => ({ ...block, text: fitText(block, (shares[index] ?? 0) - 1) })));
}

function fitText(block: OutputBlock, maxLength: number): string {
  const { text = '', keep = 'end', shorten, overflowHint = 'shortened' } = block;
  if (!text || text.length <= maxLength) return text;
  logDebug('budget', 'text shortened', { length: text.length, maxLength });

  const hint = `(${overflowHint})`;
  const excerptLength = maxLength - hint.length - 1;
  if (keep === 'all or nothing' || excerptLength < MIN_EXCERPT_CHARS) return hint.length <= maxLength ? hint : '';
  if (shorten || keep === 'start') {
    const shortened = shorten ? toBlockquote(shorten(removeBlockquote(text), excerptLength)) : text;
    return `${truncateEnd(shortened, excerptLength).replace(/\n>?…$/, '…')}\n${hint}`;
  }
  const tail = truncateStart(text, excerptLength - 2);
  const nextLineStart = tail.indexOf('\n') + 1;
  // Start at a line boundary, unless that discards more than a quarter of the excerpt.
  const startsAtLine = nextLineStart > 0 && nextLineStart < excerptLength / 4;
  return `${hint}\n${startsAtLine ? tail.slice(nextLineStart) : `> ${tail}`}`;
}
