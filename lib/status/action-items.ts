// Action items as the `baton board` process holds them: with the functions that load details and execute choices.
import { getErrorCode, type UserErrorCode } from '../utils/errors.ts';
import { sha256 } from '../utils/hash.ts';
import type { ActionItem, BoardChoice, DisplayText, TextBlock } from './view/model.ts';

export interface ExecutableChoice extends BoardChoice {
  /** `text` is the user's input, for a choice that takes any. Returns the outcome to display. */
  execute(text: string): Promise<DisplayText>;
}

export interface ExecutableItem extends ActionItem {
  choices: ExecutableChoice[];
  loadDetails?(): Promise<TextBlock[]>;
}

/** Characters that a terminal interprets, or draws as nothing or as an ordinary space. */
const INVISIBLE_PATTERN = /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const EMOJI_JOINER_PATTERN = /(?<=\p{Extended_Pictographic})[\uFE0F\u200D]+/gu;

/** `version` identifies any state that the item's choices depend on and that its content does not show. */
export function createItem(item: Omit<ExecutableItem, 'revision'>, version: string | number = ''): ExecutableItem {
  const { title, warning, blocks, options, choices } = item;
  return { ...item, revision: sha256(JSON.stringify([version, title, warning, blocks, options, choices])) };
}

/** Returns a `.catch` handler that resolves to `outcome` for an error with `code`, and rethrows any other error. */
export function translateError(code: UserErrorCode, outcome: DisplayText): (error: unknown) => DisplayText {
  return (error) => {
    if (getErrorCode(error) !== code) throw error;
    return outcome;
  };
}

/** For text that only a human reads. Wide spaces and emoji sequences are ordinary there, and need no escaping. */
export function normalizeProse(text: string): string {
  return text.replace(/[\u00A0\u3000]/g, ' ').replace(EMOJI_JOINER_PATTERN, '');
}

/** Makes every character visible, as in `‹U+001B›`. Nothing is redacted, because what is hidden could be what matters. */
export function escapeText(text: string): string {
  return text.replaceAll('\t', '⇥   ').replace(INVISIBLE_PATTERN, (character) => {
    const codePoint = character.codePointAt(0) ?? 0;
    return `‹U+${codePoint.toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}

/** Returns a copy of `value` without functions and with every string escaped. Only a block's `text` keeps newlines. */
export function escapeForDisplay<T extends object>(value: T): T {
  const escapeString = (key: string, field: unknown): unknown => {
    if (typeof field !== 'string') return field;
    return key === 'text' ? escapeText(field) : escapeText(normalizeProse(field)).replaceAll('\n', '⏎');
  };
  return JSON.parse(JSON.stringify(value, escapeString));
}
