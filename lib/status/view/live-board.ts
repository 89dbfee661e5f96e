// The board's interaction state. Every action takes two steps: a digit selects it, and a control that has no hotkey
// confirms it. Typed text can contain digits and end with Enter, so neither may be enough to execute an action.
import { BOARD_MESSAGES } from '../../messages/board.ts';
import { localize } from '../../messages/language.ts';
import { type BoardHost, BoardStore } from './board-store.ts';
import { BoardLayout, type BoardLine } from './layout.ts';
import type { ActionItem, BoardChoice, DisplayText } from './model.ts';

/** Minimum time that an item is displayed before it accepts a choice. */
export const MIN_DISPLAY_MS = 600;
const NOTICE_BASE_MS = 4000;
const NOTICE_MS_PER_CHARACTER = 100;
const MAX_STATUS_NAMES = 3;

/** Hotkeys are digits, which Korean and Japanese input methods pass through. */
const DETAILS_KEY = '9';
const NEXT_KEY = '0';

interface PendingAction {
  item: ActionItem;
  choice: BoardChoice;
  stage: 'typing' | 'confirming';
  text?: string;
}

export class LiveBoard {
  /** The item that the hotkeys apply to, as of the last `render`. */
  selected?: ActionItem;
  /** Text that was typed but not sent, by item ID. */
  private readonly drafts = new Map<string, string>();
  private readonly store: BoardStore;
  private pending?: PendingAction;
  /** Whether the user moved the selection to its item, or acted on it. */
  private isPinned = false;
  private displayedAt = 0;
  private checkedOptions = new Set<string>();
  /** Items whose action is being executed. */
  private readonly busyIds = new Set<string>();
  /** `isHint`: displayed inside the selected item rather than above the board. */
  private notice?: { text: DisplayText; isHint: boolean };

  /** `command` is what the user types to open the board. */
  constructor(
    private readonly host: BoardHost,
    readonly command = '/board',
  ) {
    this.store = new BoardStore(host);
  }

  get stage(): 'choosing' | PendingAction['stage'] {
    return this.pending?.stage ?? 'choosing';
  }

  /** The initial content of the text field. */
  get fieldText(): string | undefined {
    return this.pending?.text;
  }

  localize(text: DisplayText): string {
    return localize(text, this.store.board.language);
  }

  /** Reads the board, and polls from then on. */
  refresh(): Promise<unknown> {
    return this.store.refresh();
  }

  /** An open board also reads history and git state. */
  async setOpen(isOpen: boolean): Promise<void> {
    Object.assign(this.store.query, { isOpen, expandedId: undefined });
    this.selected = undefined;
    this.pending = undefined;
    await this.store.refresh();
  }

  /** Returns the line under the prompt, or `undefined` if nothing needs the user. */
  getStatusLine(): string | undefined {
    const { rows, error } = this.store.board;
    if (error) return this.localize(error);
    const names = rows.filter(({ items }) => items.some(({ needsUser }) => needsUser)).map(({ name }) => name);
    if (names.length === 0) return undefined;
    const list = names.slice(0, MAX_STATUS_NAMES).join(', ') + (names.length > MAX_STATUS_NAMES ? ', …' : '');
    return `${this.localize(BOARD_MESSAGES.projectsNeedUser(names.length, list))} · ${this.command}`;
  }

  /** While the board is closed, renders the first item that blocks an order of this project. */
  renderBanner(width: number): BoardLine[] {
    const { board, query } = this.store;
    const row = board.rows.find(({ items }) => items.some(blocksOwnOrder));
    const item = row?.items.find(blocksOwnOrder);
    if (query.isOpen || !row || !item) return [];
    const layout = new BoardLayout(width, board.language);
    const footer = layout.renderParagraph(BOARD_MESSAGES.answerOnBoard(this.command), 'bold', '  → ');
    return [...layout.renderPreview(item, row.name), ...footer];
  }

  /** Renders the board, and records which revision of the selected item the user sees. */
  render(width: number): BoardLine[] {
    const { board, isLoaded } = this.store;
    const layout = new BoardLayout(width, board.language);
    if (!isLoaded) return layout.renderParagraph('…', 'dim');
    this.updateSelection();
    const { selected: item, pending, notice } = this;
    const confirmation =
      pending?.stage === 'confirming' ? { label: pending.choice.label, text: pending.text } : undefined;
    const selection = item && { item, confirmation, hint: notice?.isHint ? notice.text : undefined };
    const header = layout.renderParagraph(notice?.isHint ? undefined : notice?.text, 'bold');
    return [...header, ...layout.renderBoard(board, selection)];
  }

  getHotkeys(): { key: string; label: string }[] {
    if (!this.selected || this.pending) return [];
    const { options = [], choices, detailsLabel, details } = this.selected;
    const labels = [
      ...options.map((option) => `[${this.checkedOptions.has(option) ? 'x' : ' '}] ${option}`),
      ...choices.map(({ label }) => label),
    ];
    const hotkeys = labels.map((label, index) => ({ key: String(index + 1), label }));
    if (detailsLabel) hotkeys.push({ key: DETAILS_KEY, label: details ? BOARD_MESSAGES.hideDetails : detailsLabel });
    if (this.getSelectableItems().length > 1) hotkeys.push({ key: NEXT_KEY, label: BOARD_MESSAGES.next });
    return hotkeys.map(({ key, label }) => ({ key, label: this.localize(label) }));
  }

  /** Handles a hotkey. `isEndVisible`: the selected item's last line is on screen, so none of it is below the fold. */
  async press(key: string, isEndVisible: boolean): Promise<void> {
    const item = this.selected;
    if (!item || !this.getHotkeys().some((hotkey) => hotkey.key === key)) return;
    const { options = [], choices } = item;
    const option = options[Number(key) - 1];
    const choice = choices[Number(key) - 1 - options.length];
    this.notice = undefined;
    if (key === NEXT_KEY) {
      const items = this.getSelectableItems();
      this.select(items[(items.findIndex(({ id }) => id === item.id) + 1) % items.length]);
    } else if (key === DETAILS_KEY) {
      this.store.query.expandedId = item.details ? undefined : item.id;
    } else if (option !== undefined) {
      if (!this.checkedOptions.delete(option)) this.checkedOptions.add(option);
    } else if (choice) {
      this.choose(item, choice, isEndVisible);
    }
    this.isPinned = true;
    this.host.redraw();
    if (key === DETAILS_KEY) await this.store.refresh();
  }

  saveDraft(text: string): void {
    if (this.pending) this.drafts.set(this.pending.item.id, text);
  }

  /** Ends typing, and asks for confirmation unless `text` is blank. */
  submitText(text: string): void {
    if (this.pending?.stage !== 'typing') return;
    this.saveDraft(text);
    this.pending = text.trim() ? { ...this.pending, stage: 'confirming', text } : undefined;
    this.host.redraw();
  }

  /** Discards the pending action. The caller redraws. */
  cancel(): void {
    this.pending = undefined;
  }

  /** Executes the pending action, for the revision that was displayed when the user chose it. */
  async confirm(): Promise<void> {
    if (this.pending?.stage !== 'confirming') return;
    const { item, choice, text } = this.pending;
    const projectName = this.store.board.rows.find(({ items }) => items.some(({ id }) => id === item.id))?.name;
    const prefix = projectName ? `${projectName}: ` : '';
    this.pending = undefined;
    this.busyIds.add(item.id);
    this.showNotice(`${prefix}…`);
    this.host.redraw();
    const action = { itemId: item.id, revision: item.revision, choiceId: choice.id, text };
    const { outcome } = await this.store.refresh(action);
    this.busyIds.delete(item.id);
    // An outcome quotes any text that was not sent. A failed request has no outcome.
    if (outcome) this.drafts.delete(item.id);
    this.showNotice(outcome ? prefix + this.localize(outcome) : '');
    this.host.redraw();
  }

  private choose(item: ActionItem, choice: BoardChoice, isEndVisible: boolean): void {
    const checked = item.options?.filter((option) => this.checkedOptions.has(option)) ?? [];
    // The key may have been meant for the item that was selected a moment ago.
    if (Date.now() - this.displayedAt < MIN_DISPLAY_MS) this.showNotice(BOARD_MESSAGES.pressedTooEarly, true);
    else if (!isEndVisible && !choice.isRefusal) this.showNotice(BOARD_MESSAGES.scrollToEnd, true);
    else if (choice.input === 'field') this.pending = { item, choice, stage: 'typing', text: this.drafts.get(item.id) };
    else if (choice.input !== 'options') this.pending = { item, choice, stage: 'confirming' };
    else if (checked.length === 0) this.showNotice(BOARD_MESSAGES.checkAnOption, true);
    else this.pending = { item, choice, stage: 'confirming', text: checked.join(', ') };
  }

  private getSelectableItems(): ActionItem[] {
    const items = this.store.board.rows.flatMap((row) => row.items);
    return items.filter(
      ({ id, choices, detailsLabel }) => (choices.length > 0 || detailsLabel) && !this.busyIds.has(id),
    );
  }

  /** A new item takes the selection only from one that neither needs the user nor was chosen by the user. */
  private updateSelection(): void {
    const items = this.getSelectableItems();
    const current = items.find(({ id }) => id === this.selected?.id);
    // A new revision replaces the displayed one only after typing ends, so that the field stays open.
    if (current && this.stage === 'typing') return;
    const retained = current?.needsUser || this.isPinned ? current : undefined;
    this.select(
      retained ?? items.find(blocksOwnOrder) ?? items.find(({ needsUser }) => needsUser) ?? current ?? items[0],
    );
  }

  private select(item: ActionItem | undefined): void {
    if (item?.id !== this.selected?.id) {
      this.isPinned = false;
      this.store.query.expandedId = undefined;
    }
    if (item?.id !== this.selected?.id || item?.revision !== this.selected?.revision) {
      if (this.pending) this.showNotice(BOARD_MESSAGES.itemChanged);
      this.pending = undefined;
      this.displayedAt = Date.now();
      this.checkedOptions = new Set();
    }
    this.selected = item;
  }

  /** The notice expires, so that it is not mistaken for the result of a later action. */
  private showNotice(text: DisplayText, isHint = false): void {
    const notice = { text, isHint };
    this.notice = notice;
    this.host.startTimer(NOTICE_BASE_MS + this.localize(text).length * NOTICE_MS_PER_CHARACTER, () => {
      if (this.notice === notice) this.notice = undefined;
      this.host.redraw();
    });
  }
}

function blocksOwnOrder({ needsUser, isOwnOrder }: ActionItem): boolean {
  return needsUser && isOwnOrder === true;
}
