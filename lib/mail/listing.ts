// Messages as `mail list` and `--json` report them.
import * as z from 'zod/mini';
import manifest from '../../package.json' with { type: 'json' };
import { defineJsonFile } from '../fs/json-file.ts';
import { getBatonPath, joinPath } from '../fs/paths.ts';
import { pathExists, readDirectory } from '../fs/read.ts';
import { sanitizeText } from '../output/sanitize.ts';
import { mapConcurrent } from '../utils/async.ts';
import { appendToGroup } from '../utils/collections.ts';
import { DAY } from '../utils/dates.ts';
import { formatAddress, getOwnKeys, type MailContext } from './context.ts';
import { canViewMessage, getVisibility, type PolicySubject, resolveVisibility } from './delivery/inbound-policy.ts';
import { formatRevertCommand } from './format/message.ts';
import { loadActiveThreads } from './ledger/active-threads.ts';
import { getIdPrefix, getThreadPath, readThread } from './ledger/ledger.ts';
import { findLastEvent, formatOpenQuestions, type Thread, type ThreadState } from './ledger/lifecycle.ts';
import { getIdPeriod, listClosedIds } from './ledger/mailbox.ts';
import type { MailGrade, MailOrigin } from './ledger/protocol.ts';
import type { MailSide } from './ledger/records.ts';

const RECENT_CLOSED_COUNT = 10;
/** For more messages than this, listing the whole ledger is faster than a `stat` for each. */
const MAX_STAT_COUNT = 500;
/** After this time without an event, no other machine's concurrent event is expected to arrive. */
const SYNC_HORIZON_MS = 14 * DAY;

/** Every string is sanitised. Doing that once, before caching, saves half the time of a long list. */
export interface MessageView {
  id: string;
  grade: MailGrade;
  origin: MailOrigin;
  intent: string;
  state: ThreadState;
  from: string;
  to: string;
  at: string;
  file?: string;
  /** The user's verified input, or why there is none. */
  prompt?: string;
  demotion?: string;
  /** The ids of all messages that one `send` created for several projects. */
  group?: string[];
  /** The receiver's unanswered questions for the user, one per line. */
  openQuestion?: string;
  summary?: string;
  commit?: string;
  commits?: { hash: string; subject: string }[];
  revert?: string;
  diffStat?: string;
  /** The worktree branch that had the work when it was reported. */
  unmergedBranch?: string;
}

interface ClosedRow {
  view: MessageView;
  visibility: boolean | PolicySubject;
  /** Set while the thread can still get an event. Files are only ever added, so the row is valid while this matches. */
  fileCount?: number;
}

/** One file per mailbox, side and period. It replaces reading about five ledger files per message. */
const closedRowsFile = defineJsonFile({
  path: (key: string, side: MailSide, period: string) => getBatonPath('cache', 'mail', `${key}.${side}.${period}.json`),
  version: 1,
  // Validating every field of 10,000 rows would take longer than the rest of the command.
  schema: () =>
    z.object({
      // A newer Baton may redact more.
      release: z.literal(manifest.version),
      rows: z.custom<ClosedRow[]>((rows) => Array.isArray(rows) && rows.every((row) => row?.view?.id)),
    }),
  durability: 'cache',
});

function buildView(context: MailContext, thread: Thread): MessageView {
  const { message, grade, origin, state } = thread;
  const { id, intent, file, prompt, demotion, group } = message;
  const report = findLastEvent(thread, 'done', 'done-after-cancel');
  const [from, to] = [formatAddress(context, message.from), formatAddress(context, message.to)];
  const at = new Date(message.at).toISOString();
  const content = {
    intent,
    from,
    to,
    file,
    prompt,
    demotion,
    group,
    openQuestion: formatOpenQuestions(thread),
    summary: report?.text,
    commit: report?.commit,
    commits: report?.commits,
    revert: report && formatRevertCommand(report),
    diffStat: report?.diffStat,
    unmergedBranch: report?.unmergedBranch,
  };
  const sanitized = JSON.stringify(content, (_, value) => (typeof value === 'string' ? sanitizeText(value) : value));
  return { id, grade, origin, state, at, ...JSON.parse(sanitized) };
}

function withholdContent({ id, grade, origin, state, from, to, at }: MessageView): MessageView {
  return { id, grade, origin, intent: '(withheld)', state, from, to, at };
}

export async function createMessageView(context: MailContext, thread: Thread): Promise<MessageView> {
  const view = buildView(context, thread);
  return (await canViewMessage(context, thread)) ? view : withholdContent(view);
}

/** Returns one side's messages, unsorted: all from `since` on, or else the active ones and the last few closed ones. */
export async function listMessages(context: MailContext, side: MailSide, since?: number): Promise<MessageView[]> {
  const minId = getIdPrefix(since ?? 0);
  const { threads } = await loadActiveThreads(context);
  const activeThreads = threads.filter((active) => active.side === side && active.thread.message.id >= minId);
  const views = await mapConcurrent(activeThreads, ({ thread }) => createMessageView(context, thread));
  const activeIds = new Set(views.map(({ id }) => id));

  for (const key of getOwnKeys(context)) {
    const rows = await readClosedRows(context, key, side, since === undefined ? undefined : minId);
    for (const { view, visibility } of rows) {
      if (activeIds.has(view.id)) continue;
      const isVisible = side === 'sender' || visibility === true || (await resolveVisibility(context, visibility));
      views.push(isVisible ? view : withholdContent(view));
    }
  }
  return views;
}

/** Returns the rows from `minId` on, or else the last few. Reads a thread only if its cached row is missing or stale. */
async function readClosedRows(context: MailContext, key: string, side: MailSide, minId?: string): Promise<ClosedRow[]> {
  const { ledgerDirectory } = context;
  const ids = await listClosedIds(ledgerDirectory, key, side, minId ? { minId } : { maxCount: RECENT_CLOSED_COUNT });
  // The user may have deleted a message from the ledger.
  const storedIds = ids.length > MAX_STAT_COUNT && new Set(await readDirectory(joinPath(ledgerDirectory, 'ledger')));
  const isCurrent = async ({ view, fileCount }: ClosedRow): Promise<boolean> => {
    const path = getThreadPath(ledgerDirectory, view.id);
    return fileCount ? fileCount === (await readDirectory(path)).length : pathExists(path);
  };
  const idsByPeriod = new Map<string, string[]>();
  for (const id of ids) appendToGroup(idsByPeriod, getIdPeriod(id), id);

  const rowsByPeriod = await mapConcurrent([...idsByPeriod], async ([period, periodIds]) => {
    const cachedRows = (await closedRowsFile.read(key, side, period))?.rows ?? [];
    const cachedRowsById = new Map(cachedRows.map((row) => [row.view.id, row]));
    const rows: ClosedRow[] = [];
    for (const id of periodIds) {
      const cached = cachedRowsById.get(id);
      const isValid = cached && (storedIds && !cached.fileCount ? storedIds.has(id) : await isCurrent(cached));
      const row = isValid ? cached : await readClosedRow(context, id);
      if (row) rows.push(row);
    }
    const olderRows = cachedRows.filter(({ view }) => view.id < (minId ?? ids[0] ?? ''));
    const allRows = [...olderRows, ...rows];
    const hasChanged = allRows.length !== cachedRows.length || allRows.some((row, index) => row !== cachedRows[index]);
    if (hasChanged) await closedRowsFile.write({ release: manifest.version, rows: allRows }, key, side, period);
    return rows;
  });
  return rowsByPeriod.flat();
}

async function readClosedRow(context: MailContext, id: string): Promise<ClosedRow | undefined> {
  const thread = await readThread(context.ledgerDirectory, id);
  if (!thread) return undefined;
  const { state, history, events, isComplete } = thread;
  const isTerminal = isComplete && ['verified', 'declined', 'refused'].includes(state);
  const isFinal = isTerminal && (history.at(-1)?.at ?? 0) < Date.now() - SYNC_HORIZON_MS;
  // Counting the events that were read, and not the files, invalidates the row of a partially synced thread.
  const fileCount = isFinal ? undefined : events.size + 1;
  return { view: buildView(context, thread), visibility: getVisibility(thread), fileCount };
}
