import { loadReadableThread } from '../mail/actions.ts';
import { readThreadDiff, type ThreadDiff } from '../mail/changes/diff.ts';
import { formatDiffStat } from '../mail/changes/record-changes.ts';
import { formatAddress, isOnSide, type MailContext } from '../mail/context.ts';
import { isActive, type Thread } from '../mail/ledger/lifecycle.ts';
import { loadIncludedMailContext } from '../mail/load-context.ts';
import { type OutputBlock, renderBlocks } from '../output/budget.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { pluralize } from '../utils/text.ts';
import type { MailOptions } from './mail-options.ts';
import { printResult } from './output.ts';

const MAX_DIFF_LINES_LISTED = 50;

export async function runDiff(id: string, paths: string[], options: MailOptions): Promise<void> {
  const context = await loadIncludedMailContext();
  const thread = await loadReadableThread(context, id);
  // This command needs no permission prompt, so a third project's session must not read source code through it.
  if (!context.isUser && !isOnSide(context, thread, 'sender') && !isOnSide(context, thread, 'receiver')) {
    const { from, to } = thread.message;
    throw new UserError('FORBIDDEN', `Cannot show the changes of ${id} here. Run this in ${from.path} or ${to.path}.`);
  }
  const diff = await readThreadDiff(context.location, thread, paths);
  printResult(options, { id, ...diff }, () => renderBlocks(buildDiffBlocks(context, thread, diff)));
}

function buildDiffBlocks(context: MailContext, thread: Thread, diff: ThreadDiff): OutputBlock[] {
  const { id, to } = thread.message;
  const name = formatAddress(context, to);
  const { files, commits, patch, omittedPaths, unavailable } = diff;
  if (unavailable) {
    const reasons = {
      'other-machine': `The patch of ${id} can be read only on ${to.machine}.`,
      'no-repository': `${name} has no git repository with the commits of ${id}, so there is nothing to compare.`,
      'not-started': `${id} is ${thread.state} and has no starting point from \`accept\`, so there is nothing to compare.`,
    };
    const recordedStat = thread.history.findLast(({ diffStat }) => diffStat)?.diffStat;
    return compact<OutputBlock>(
      { label: reasons[unavailable] },
      recordedStat && { label: 'Recorded with its report:', text: recordedStat },
    );
  }
  const fileCount = pluralize(new Set(files.map(({ path }) => path)).size, 'file');
  const commitLines = commits
    .slice(0, MAX_DIFF_LINES_LISTED)
    .map(({ hash, subject }) => `${hash.slice(0, 12)} ${subject}`);
  return compact<OutputBlock>(
    {
      label: `${id} has changed ${fileCount} in ${name}${isActive(thread) ? ' so far' : ''}, with ${pluralize(commits.length, 'commit')}:`,
      text: [...commitLines, formatDiffStat(files, omittedPaths, MAX_DIFF_LINES_LISTED)].join('\n'),
    },
    diff.isApproximate && {
      label: 'A snapshot is missing, so this may lack uncommitted changes, or include unrelated ones.',
    },
    patch && { label: 'Patch:', text: patch },
    diff.isTruncated && { label: `The patch is shortened. For one file or directory: baton mail diff ${id} PATH` },
  );
}
