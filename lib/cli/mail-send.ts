import type { Command } from 'commander';
import { loadVisibleThread } from '../mail/actions.ts';
import { listProjectAddresses, resolveAddresses } from '../mail/addresses.ts';
import { readAttachment } from '../mail/attachment.ts';
import { getAvailability } from '../mail/availability.ts';
import { listUnmergedWork } from '../mail/changes/unmerged.ts';
import type { MailContext } from '../mail/context.ts';
import { findUserEvidence } from '../mail/evidence.ts';
import { buildSentQuoteBlocks, formatThreadHeadline } from '../mail/format/message.ts';
import { describeIntentChanges, describeTextChanges, formatSendStatus } from '../mail/format/send-result.ts';
import { NO_QUOTE_REASON, validateLine } from '../mail/ledger/protocol.ts';
import type { MailAddress, MailMessage } from '../mail/ledger/records.ts';
import { createMessageView } from '../mail/listing.ts';
import { loadIncludedMailContext } from '../mail/load-context.ts';
import { createMessage, sendMessage } from '../mail/send.ts';
import { assertUserRequestedStart, formatStartResult, startReceiverSession } from '../mail/start-session.ts';
import { createLabelBlocks, renderBlocks } from '../output/budget.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { getErrorMessage, UserError } from '../utils/errors.ts';
import { createGradeOption, FILE_OPTION, type MailOptions, QUOTE_OPTION } from './mail-options.ts';
import { printResult } from './output.ts';
import { createJsonCommand } from './run-cli.ts';

/** Each verification may wait for the transcript, so they run concurrently. */
const VERIFY_CONCURRENCY = 8;

/** The output for one message: `view` with `--json`, and `lines` without. */
interface SendResult {
  view: object;
  lines: string[];
}

export function createSendCommands(): Command[] {
  return [
    createJsonCommand(
      'send',
      "Instruct or ask other projects' sessions",
      'mail send api "Commit the fix" --quote "commit it"',
    )
      .usage('[options] <to>[,<to>…]|--all <intent>')
      .arguments('<to> [intent]')
      .option('--all', 'every other project on this machine, in place of <to>')
      .addOption(createGradeOption('ASK: a question; TASK (default): small and reversible; HO: needs --file'))
      .option(...QUOTE_OPTION)
      .option(...FILE_OPTION)
      .option('--start', 'start a background session if none is open there; needs --quote')
      .action(runSend),
    createJsonCommand('start', 'Start a background session for a queued message', 'mail start ID --quote "start it"')
      .arguments('<id>')
      .option(...QUOTE_OPTION)
      .action(runStart),
  ];
}

async function runSend(firstArgument: string, secondArgument: string | undefined, options: MailOptions): Promise<void> {
  if (Boolean(options.all) === (secondArgument !== undefined)) {
    throw new UserError(
      'INVALID_ARGUMENT',
      'Expected a project and an intent, or --all and an intent: baton mail send api "Commit the fix"',
    );
  }
  const intent = secondArgument ?? firstArgument;
  validateLine(intent, 'intent');
  const context = await loadIncludedMailContext();
  const addresses = await (options.all ? listProjectAddresses(context) : resolveAddresses(context, firstArgument));
  if (addresses.length === 0) {
    throw new UserError(
      'NOT_FOUND',
      'No other project is known on this machine. Give the path of one in place of --all.',
    );
  }
  const attachment = options.file ? await readAttachment(context, options.file) : undefined;
  const buildMessage = async (to: MailAddress): Promise<MailMessage> => {
    const evidence = await findUserEvidence(context, intent, options.quote, { to });
    if (options.start) assertUserRequestedStart(evidence);
    if (evidence.prompt === undefined) evidence.demotion ??= NO_QUOTE_REASON;
    return createMessage(context, { to, grade: options.grade ?? 'TASK', intent, ...attachment }, evidence);
  };
  // Every message is validated before any is sent.
  const messages = await mapConcurrent(addresses, buildMessage, VERIFY_CONCURRENCY);
  const group = messages.length > 1 ? messages.map(({ id }) => id) : undefined;
  const results: SendResult[] = [];
  for (const message of messages) results.push(await sendAndDescribe(context, { ...message, group }, options));

  // The user at a terminal has just typed the evidence, and needs no echo of it.
  const quotedMessages = context.isUser ? [] : messages;
  const changes = [
    ...describeIntentChanges(intent),
    ...describeTextChanges(attachment?.file ?? '', attachment?.body),
    ...new Set(quotedMessages.flatMap(({ prompt }) => describeTextChanges("the person's words", prompt))),
  ];
  const views = results.map(({ view }) => ({ ...view, changes }));
  printResult(options, group || options.all ? views : views[0], () =>
    compact(
      formatLines(results.flatMap(({ lines }) => lines)),
      ...new Set(quotedMessages.map((message) => renderBlocks(buildSentQuoteBlocks(message)))),
      formatLines(compact(...changes, group && `All their answers in one view: baton mail read ${group[0]}`)),
    ).join('\n'),
  );
}

async function sendAndDescribe(context: MailContext, message: MailMessage, options: MailOptions): Promise<SendResult> {
  // Read this first, because a session that the message wakes is busy a moment later.
  const availability = await getAvailability(context, message.to);
  const thread = await sendMessage(context, message);
  const status = formatSendStatus(context, thread, availability);
  if (thread.state === 'refused') process.exitCode = 1;

  let started: string[] | undefined;
  if (options.start && (availability === 'closed' || availability === 'remote')) {
    try {
      started = formatStartResult(context, thread, await startReceiverSession(context, thread));
    } catch (error) {
      process.exitCode = 1;
      started = [status, getErrorMessage(error)];
    }
  }
  // A new session does not see the work that an earlier one left in a worktree.
  const unmergedWork = availability === 'closed' ? await listUnmergedWork(context.location) : [];
  const reminders = unmergedWork
    .filter(({ targetPath }) => targetPath === message.to.path)
    .map(
      ({ id, checkout }) =>
        `The work of ${id} is not merged there. The person can merge it on /board; mail to ${checkout} continues it.`,
    );
  const { question, since, usedFor, demotion } = thread.message;
  const windowOpen = availability === 'remote' ? null : availability !== 'closed';
  return {
    view: { ...(await createMessageView(context, thread)), question, since, usedFor, windowOpen, started },
    lines: compact(
      formatThreadHeadline(thread),
      ...(started ?? [status]),
      ...reminders,
      demotion && `It is origin:lc: ${demotion}.`,
    ),
  };
}

async function runStart(id: string, options: MailOptions): Promise<void> {
  const context = await loadIncludedMailContext();
  const thread = await loadVisibleThread(context, id);
  const { to, at } = thread.message;
  const claim = { to, after: { at, description: 'the message was sent' } };
  assertUserRequestedStart(await findUserEvidence(context, 'start', options.quote, claim));
  const facts = formatStartResult(context, thread, await startReceiverSession(context, thread));
  printResult(options, { id, facts }, () => formatLines(facts));
}

function formatLines(lines: string[]): string {
  return renderBlocks(createLabelBlocks(lines));
}
