// Lays the board out as lines of a given width, for both Claude Code's pane and a terminal.
import { BOARD_MESSAGES, formatAge, STATE_LABELS } from '../../messages/board.ts';
import { type Language, localize } from '../../messages/language.ts';
import type { ActionItem, Board, BoardRow, DisplayText, TextBlock } from './model.ts';
import { clipToWidth, getTextWidth, padToWidth, wrapLine } from './width.ts';

export type TextStyle = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

export interface StyledText {
  text: string;
  style?: TextStyle;
}

export interface BoardLine {
  spans: StyledText[];
  /** Marks the selected item's title, and the empty line at its end that the host replaces with controls. */
  mark?: 'selected' | 'controls';
}

interface BoardSelection {
  item: ActionItem;
  /** Why the last key had no effect. */
  hint?: DisplayText;
  /** The action that awaits confirmation. */
  confirmation?: { label: DisplayText; text?: string };
}

export const INDENT = '    ';
const GAP = '  ';
const BLANK_LINE: BoardLine = { spans: [{ text: ' ' }] };
const AGE_WIDTH = 6;
/** Maximum number of content lines of an item that is not selected. */
const PREVIEW_LINE_COUNT = 8;
/** With fewer columns than this beside a row's heading, its summary moves to a line of its own. */
const MIN_SUMMARY_WIDTH = 50;

const STATE_STYLES: Partial<Record<BoardRow['state'], TextStyle>> = {
  'waiting for approval': 'red',
  retrying: 'yellow',
  working: 'green',
  closed: 'dim',
};
const DIFF_STYLES: Record<string, TextStyle> = { '+': 'green', '-': 'red', '@': 'dim' };

/** Returns the index of the selected item's first line and of its controls, or -1 if nothing is selected. */
export function findSelectionRange(lines: BoardLine[]): { start: number; end: number } {
  return {
    start: lines.findIndex(({ mark }) => mark === 'selected'),
    end: lines.findLastIndex(({ mark }) => mark === 'controls'),
  };
}

export function isSelectionEndVisible(lines: BoardLine[], scrollOffset: number, height: number): boolean {
  const { end } = findSelectionRange(lines);
  return scrollOffset <= end && end < scrollOffset + height;
}

export class BoardLayout {
  constructor(
    private readonly width: number,
    private readonly language: Language,
  ) {}

  renderBoard({ rows, error }: Pick<Board, 'rows' | 'error'>, selection?: BoardSelection): BoardLine[] {
    if (rows.length === 0 && !error) return this.renderParagraph(BOARD_MESSAGES.noProjects);
    const measure = (getCell: (row: BoardRow) => string): number => Math.max(0, ...rows.map(getCell).map(getTextWidth));
    const stateWidth = measure(({ state }) => this.localize(STATE_LABELS[state]));
    const [nameWidth, gitWidth] = [measure(({ name }) => name), measure(({ git }) => git)];
    const flexibleWidth = this.width - stateWidth - AGE_WIDTH - 4 * GAP.length;
    const columns = {
      name: Math.min(nameWidth, Math.floor(flexibleWidth * 0.55)),
      state: stateWidth,
      git: Math.min(gitWidth, Math.floor(flexibleWidth * 0.4)),
    };
    const body = rows.flatMap((row) => [
      ...this.renderHeading(row, columns),
      ...row.items.flatMap((item) =>
        item.id === selection?.item.id ? this.renderSelection(row.name, selection) : this.renderPreview(item),
      ),
      ...(row.items.length > 0 ? [BLANK_LINE] : []),
    ]);
    return [...this.renderParagraph(error, 'red'), ...body];
  }

  /** Wraps `text`. `prefix` precedes the first line, and the other lines are indented by its length. */
  renderParagraph(text: DisplayText | undefined, style?: TextStyle, prefix = ''): BoardLine[] {
    if (!text) return [];
    return wrapLine(this.localize(text), this.width - prefix.length).map((line, index) => ({
      spans: [{ text: (index === 0 ? prefix : ' '.repeat(prefix.length)) + line, style }],
    }));
  }

  /** Renders an item that is not selected, with its content truncated. */
  renderPreview(item: ActionItem, projectName?: string): BoardLine[] {
    const title = this.formatTitle(item, projectName);
    const [style, prefix] = item.needsUser ? (['yellow', '  ! '] as const) : [undefined, '  · '];
    const heading = [...this.renderParagraph(title, style, prefix), ...this.renderWarning(item)];
    const content = item.blocks.flatMap((block) => this.renderBlock(block));
    const hiddenCount = content.length - PREVIEW_LINE_COUNT;
    if (hiddenCount < 2) return [...heading, ...content];
    const ellipsis = this.renderParagraph(BOARD_MESSAGES.hiddenLines(hiddenCount), 'dim', INDENT);
    return [...heading, ...content.slice(0, PREVIEW_LINE_COUNT), ...ellipsis];
  }

  /** Renders the whole item. The title repeats `projectName`, because the row's heading may be scrolled away. */
  private renderSelection(projectName: string, { item, hint, confirmation }: BoardSelection): BoardLine[] {
    const title = this.renderParagraph(this.formatTitle(item, projectName), item.needsUser ? 'yellow' : 'bold', '  ❯ ');
    const question = confirmation && BOARD_MESSAGES.confirmQuestion(projectName, this.localize(confirmation.label));
    return [
      ...title.map((line): BoardLine => ({ ...line, mark: 'selected' })),
      ...this.renderWarning(item),
      ...this.renderParagraph(hint, 'red', INDENT),
      ...[...item.blocks, ...(item.details ?? [])].flatMap((block) => this.renderBlock(block)),
      ...(question ? [BLANK_LINE, ...this.renderParagraph(question, 'bold', INDENT)] : []),
      ...this.renderBlock({ text: confirmation?.text }),
      { spans: [], mark: 'controls' },
    ];
  }

  private renderHeading(row: BoardRow, columns: Record<'name' | 'state' | 'git', number>): BoardLine[] {
    const isInactive = row.state === 'closed' && row.items.length === 0;
    const age = row.lastActivity ? this.localize(formatAge(row.lastActivity)) : '';
    const spans: StyledText[] = [
      { text: padToWidth(row.name, columns.name) + GAP, style: isInactive ? undefined : 'bold' },
      { text: padToWidth(this.localize(STATE_LABELS[row.state]), columns.state) + GAP, style: STATE_STYLES[row.state] },
      { text: padToWidth(row.git, columns.git) + GAP + padToWidth(age, AGE_WIDTH) + GAP, style: 'dim' },
    ];
    const summary = this.localize(row.summary ?? '');
    const remainingWidth = this.width - getTextWidth(spans.map(({ text }) => text).join(''));
    if (row.state !== 'closed' && getTextWidth(summary) > remainingWidth && remainingWidth < MIN_SUMMARY_WIDTH) {
      return [{ spans }, ...this.renderParagraph(clipToWidth(summary, this.width - INDENT.length), 'dim', INDENT)];
    }
    if (remainingWidth > INDENT.length) spans.push({ text: clipToWidth(summary, remainingWidth), style: 'dim' });
    return [{ spans }];
  }

  private renderWarning({ warning }: ActionItem): BoardLine[] {
    return this.renderParagraph(warning, 'red', `${INDENT}▲ `);
  }

  /** A newline is significant in a command, so a line that was only wrapped gets a dotted bar. */
  private renderBlock({ label, text, isDiff }: TextBlock): BoardLine[] {
    const lines = (text?.split('\n') ?? []).flatMap((line) =>
      wrapLine(line, this.width - INDENT.length - 2).map(
        (segment, index): BoardLine => ({
          spans: [
            { text: `${INDENT}${index === 0 ? '│' : '┆'} `, style: 'dim' },
            { text: segment, style: isDiff ? DIFF_STYLES[line.charAt(0)] : undefined },
          ],
        }),
      ),
    );
    return [...this.renderParagraph(label, text === undefined ? undefined : 'dim', INDENT), ...lines];
  }

  private formatTitle({ title, order }: ActionItem, projectName?: string): string {
    const status = (projectName ? `${projectName}: ` : '') + this.localize(title);
    if (!order) return status;
    return `${status} · ${order.intent} (${this.localize(order.party)}, ${this.localize(formatAge(order.sentAt))})`;
  }

  private localize(text: DisplayText): string {
    return localize(text, this.language);
  }
}
