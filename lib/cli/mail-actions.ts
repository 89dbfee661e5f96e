// The commands that append one event to a message, and then print its state.
import type { Command } from 'commander';
import * as actions from '../mail/actions.ts';
import { readAttachment } from '../mail/attachment.ts';
import type { MailContext } from '../mail/context.ts';
import { buildSentQuoteBlocks, formatThreadHeadline } from '../mail/format/message.ts';
import { describeLineChanges, describeTextChanges, formatEventRemark } from '../mail/format/send-result.ts';
import type { Thread } from '../mail/ledger/lifecycle.ts';
import { validateLine } from '../mail/ledger/protocol.ts';
import { createMessageView } from '../mail/listing.ts';
import { loadCommandMailContext, loadIncludedMailContext } from '../mail/load-context.ts';
import { createLabelBlocks, renderBlocks } from '../output/budget.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { createGradeOption, FILE_OPTION, type MailOptions, QUOTE_OPTION } from './mail-options.ts';
import { printResult } from './output.ts';
import { createJsonCommand } from './run-cli.ts';

type MailAction = (context: MailContext, thread: Thread, input: actions.ActionInput) => Promise<Thread>;

/** `usage` is the name, `<id>`, and the name of a one-line text if the command takes one. */
function createActionCommand(usage: string, description: string, example: string, action: MailAction): Command {
  const [name = '', ...operands] = usage.split(' ');
  const command = createJsonCommand(name, description, example);
  return command.arguments(operands.join(' ')).action(async () => {
    const [id = '', text = ''] = command.args;
    const options: MailOptions = command.opts();
    const line = operands[1] ? validateLine(text, `${operands[1]} argument`) : '';
    const context = await loadIncludedMailContext();
    const attachment = options.file ? await readAttachment(context, options.file) : undefined;
    const thread = await actions.loadVisibleThread(context, id);
    await printState(context, await action(context, thread, { ...options, text: line, attachment }), options, [
      ...describeLineChanges('your text', options.reject ?? text),
      ...describeTextChanges(attachment?.file ?? '', attachment?.body),
    ]);
  });
}

/** `changes` lists how the command's text will arrive changed. */
async function printState(
  context: MailContext,
  thread: Thread,
  options: MailOptions,
  changes: string[],
): Promise<void> {
  const event = thread.history.at(-1);
  const remark = formatEventRemark(context, thread);
  const view = await createMessageView(context, thread);
  const lines = compact(`${view.id} is ${view.state}: ${formatThreadHeadline(thread)}`, remark, ...changes);
  const quoteBlocks = options.quote && event ? buildSentQuoteBlocks(event) : [];
  printResult(options, { ...view, remark, changes }, () => renderBlocks([...createLabelBlocks(lines), ...quoteBlocks]));
}

export function createActionCommands(): Command[] {
  return [
    createActionCommand(
      'accept <id>',
      'Accept a message, before starting its work',
      'mail accept ID --grade HO',
      actions.acceptMessage,
    ).addOption(createGradeOption('raise its grade')),
    createActionCommand(
      'decline <id> <why>',
      'Decline a message',
      'mail decline ID "That branch was deleted"',
      actions.declineMessage,
    ),
    createActionCommand(
      'object <id> <why>',
      'Dispute a message, with a reason',
      'mail object ID "The tests fail"',
      actions.objectToMessage,
    ),
    createActionCommand(
      'confirm <id>',
      'Confirm a message after an objection',
      'mail confirm ID --quote "do it anyway"',
      actions.confirmMessage,
    ).option(...QUOTE_OPTION),
    createActionCommand(
      'ask <id> <question>',
      'Ask the user a question about a message',
      'mail ask ID "Which branch?"',
      actions.askQuestion,
    ),
    createActionCommand(
      'answer <id> <text>',
      "Answer the receiver's question, or resume a receiver that stopped",
      'mail answer ID "main" --quote "use main"',
      actions.answerQuestion,
    ).option(...QUOTE_OPTION),
    createActionCommand('cancel <id>', 'Withdraw a message', 'mail cancel ID', actions.cancelMessage),
    createActionCommand(
      'done <id> <summary>',
      'Report that the work is done',
      'mail done ID "Committed"',
      actions.completeMessage,
    )
      .option(...FILE_OPTION)
      .option(...QUOTE_OPTION),
    createActionCommand(
      'verify <id>',
      'Close a message after checking its change',
      'mail verify ID',
      actions.verifyMessage,
    ).option('--reject <why>', 'send it back instead'),
  ];
}

export function createReleaseCommand(): Command {
  return createJsonCommand('release', 'Deliver a held message; only the user at a terminal can', 'release ID')
    .arguments('<id>')
    .action(async (id: string, options: MailOptions) => {
      // The user may run it in any directory, also in an excluded one.
      const context = await loadCommandMailContext();
      if (!context.isUser) {
        throw new UserError(
          'FORBIDDEN',
          'Only the user can release a message. Run this in a terminal outside Claude Code.',
        );
      }
      const { recordUserDecision } = await import('../mail/user-actions.ts');
      await printState(context, await recordUserDecision(context.location, { id, kind: 'release' }), options, []);
    });
}
