// Formats tables that fit the terminal and stay aligned with double-width characters.
import { sanitizeText } from '../output/sanitize.ts';
import { getTextWidth, padToWidth, wrapLine } from '../status/view/width.ts';
import { memoize } from '../utils/collections.ts';
import { collapseWhitespace } from '../utils/text.ts';
import { colors, getTerminalWidth } from './output.ts';

const GAP = '  ';

export interface TableColumn<Row> {
  title: string;
  getCell(row: Row): string;
  /** In a narrow terminal the column shrinks, down to this width. */
  minWidth?: number;
  /** `getCell` returns one sanitised line, so a long table is not scanned for secrets again. */
  isSanitized?: boolean;
  getColor?(row: Row): ((text: string) => string) | false;
}

export function formatTable<Row>(rows: readonly Row[], columns: TableColumn<Row>[]): string {
  // Most cells of a long table repeat, and redaction is the main cost.
  const sanitizeCell = memoize((text: string) => collapseWhitespace(sanitizeText(text)).normalize());
  const cellsByColumn = columns.map(({ getCell, isSanitized }) =>
    rows.map(isSanitized ? getCell : (row) => sanitizeCell(getCell(row))),
  );
  const maxWidth = getTerminalWidth();
  // Without a terminal nothing is clipped, so the last column's width is not needed.
  const widths = (maxWidth ? columns : columns.slice(0, -1)).map(({ title }, index) =>
    [...new Set(cellsByColumn[index])].reduce((max, text) => Math.max(max, getTextWidth(text)), title.length),
  );
  if (maxWidth) shrinkColumns(widths, columns, maxWidth);

  let header = '';
  let lines = rows.map(() => '');
  for (const [index, { title, getColor }] of columns.entries()) {
    const [width, cells = []] = [widths[index], cellsByColumn[index]];
    const pad = width === undefined ? String : memoize((text: string) => padToWidth(text, width) + GAP);
    header += pad(title);
    lines = lines.map((line, rowIndex) => {
      const cell = pad(cells[rowIndex] ?? '');
      const color = getColor?.(rows[rowIndex] as Row);
      return line + (color ? cell.replace(/^.*\S/, color) : cell);
    });
  }
  return [colors.dim(header.trimEnd()), ...lines.map((line) => line.trimEnd())].join('\n');
}

/** Repeatedly shrinks the column that is furthest above its `minWidth`, until the table fits in `maxWidth`. */
function shrinkColumns<Row>(widths: number[], columns: TableColumn<Row>[], maxWidth: number): void {
  let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - maxWidth;
  for (; excess > 0; excess--) {
    const slack = widths.map((width, index) => width - (columns[index]?.minWidth ?? width));
    const index = slack.indexOf(Math.max(...slack));
    if (Number(slack[index]) <= 0) return;
    widths[index] = Number(widths[index]) - 1;
  }
}

/** Wraps `text` to the terminal's width, and prefixes each line with `indent`. */
export function wrapToTerminal(text: string, indent: string): string {
  const maxWidth = Math.max(20, (getTerminalWidth() ?? Number.POSITIVE_INFINITY) - indent.length);
  return wrapLine(text, maxWidth)
    .map((row) => indent + row.trim())
    .join('\n');
}
