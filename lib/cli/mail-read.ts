// The mail commands that only report.
import type { Command } from 'commander';
import { loadReadableThread } from '../mail/actions.ts';
import { formatAddress, isOnSide } from '../mail/context.ts';
import { buildEventBlocks, buildMessageBlocks } from '../mail/format/message.ts';
import { buildGroupBlocks, formatUnmergedNote } from '../mail/format/notification.ts';
import { getIdTimestamp, getThreadPath } from '../mail/ledger/ledger.ts';
import { createMessageView, listMessages, type MessageView } from '../mail/listing.ts';
import { loadIncludedMailContext } from '../mail/load-context.ts';
import { type OutputBlock, renderBlocks } from '../output/budget.ts';
import { compact } from '../utils/collections.ts';
import { formatDateTime, formatShortAge } from '../utils/dates.ts';
import { compareStrings } from '../utils/text.ts';
import { parseSince } from './arguments.ts';
import type { MailOptions } from './mail-options.ts';
import { colors, printLine, printResult } from './output.ts';
import { createJsonCommand } from './run-cli.ts';
import { formatTable, type TableColumn } from './table.ts';

export function createReportCommands(): Command[] {
  return [
    createJsonCommand('list', 'List open messages, and the last few closed ones', 'mail list --sent --since 1w')
      .option('--sent', 'what this project sent')
      .option('--all', 'include all closed messages')
      .option(
        '--since <when>',
        'all since a date or for a span, such as 2026-03-01 or 2w: sent and received, unless --sent',
        parseSince,
      )
      .action(runList),
    createJsonCommand('read', 'Show one message and all its events', 'mail read ID').arguments('<id>').action(runRead),
    createJsonCommand('diff', 'Show what a message changed, committed or not', 'mail diff ID src/refund.ts')
      .arguments('<id> [paths...]')
      .action(async (id, paths, options) => (await import('./mail-diff.ts')).runDiff(id, paths, options)),
  ];
}

async function runList(options: MailOptions): Promise<void> {
  const context = await loadIncludedMailContext();
  const since = options.since ?? (options.all ? 0 : undefined);
  const showsBothSides = !options.sent && options.since !== undefined;
  const sent = options.sent || showsBothSides ? await listMessages(context, 'sender', since) : [];
  const received = options.sent ? [] : await listMessages(context, 'receiver', since);
  const views = [...sent, ...received].sort((a, b) => compareStrings(a.id, b.id));

  const sentViews = new Set(sent);
  const [toPrefix, fromPrefix] = showsBothSides ? ['to ', 'from '] : ['', ''];
  const formatParty = (view: MessageView): string =>
    sentViews.has(view) ? toPrefix + view.to : fromPrefix + view.from;
  const needsUser = ({ state, openQuestion }: MessageView): boolean =>
    state === 'held' || state === 'objected' || openQuestion !== undefined;
  const formatSummary = ({ grade, origin, intent, summary }: MessageView): string =>
    `[${grade}] ${origin} — ${intent}${summary ? ` → ${summary}` : ''}`.replace(/[\t\n]/g, ' ');
  if (options.json) return printLine(JSON.stringify(views, undefined, 2));
  if (views.length === 0) {
    return printLine(`No mail.${options.sent || showsBothSides ? '' : ' For what this project sent, add --sent.'}`);
  }
  const columns: TableColumn<MessageView>[] = [
    { title: 'ID', getCell: ({ id }) => id, isSanitized: true },
    { title: 'STATE', getCell: ({ state }) => state, getColor: (view) => needsUser(view) && colors.yellow },
    { title: showsBothSides ? 'WHO' : options.sent ? 'TO' : 'FROM', getCell: formatParty, minWidth: 10 },
    { title: 'AGE', getCell: ({ id }) => formatShortAge(getIdTimestamp(id)), isSanitized: true },
    { title: 'MESSAGE', getCell: formatSummary, minWidth: 20, isSanitized: true },
  ];
  printLine(formatTable(views, columns));
}

async function runRead(id: string, options: MailOptions): Promise<void> {
  const context = await loadIncludedMailContext();
  const thread = await loadReadableThread(context, id);
  const { question, since, usedFor, body, to } = thread.message;
  const steps = thread.history.map(({ id, order, session, pid, hops, at, ...fields }) => ({
    ...fields,
    at: new Date(at).toISOString(),
  }));
  const path = getThreadPath(context.ledgerDirectory, id);
  const blocks: OutputBlock[] = [
    ...buildMessageBlocks(context, thread),
    ...thread.history.flatMap((event) => [
      { label: `## ${formatDateTime(event.at)}: ${event.kind}${event.stall ? ` (${event.stall})` : ''}` },
      ...buildEventBlocks(thread, event),
      ...compact(formatUnmergedNote(context, thread, event)).map((label) => ({ label: `At that time: ${label}` })),
    ]),
    ...(isOnSide(context, thread, 'sender') ? await buildGroupBlocks(context, thread) : []),
    { label: `It is to ${formatAddress(context, to)}, and ${thread.state} now. Its record is in ${path}` },
  ];
  const view = { ...(await createMessageView(context, thread)), question, since, usedFor, body, steps, path };
  printResult(options, view, () => renderBlocks(blocks));
}
