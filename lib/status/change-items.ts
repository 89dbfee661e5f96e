// The changes of a finished message, and the action item of work that is left on an unmerged branch.
import type { ProjectContext } from '../context/project-context.ts';
import { readThreadDiff, readUnmergedDiff, type ThreadDiff } from '../mail/changes/diff.ts';
import { mergeWork } from '../mail/changes/merge.ts';
import { removeUnmergedRecord, type UnmergedWork } from '../mail/changes/unmerged.ts';
import type { Thread } from '../mail/ledger/lifecycle.ts';
import { CHOICE_LABELS, ORDER_MESSAGES, OUTCOME_MESSAGES } from '../messages/board-items.ts';
import { compact } from '../utils/collections.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { createItem, type ExecutableItem, normalizeProse, translateError } from './action-items.ts';
import type { DisplayText, TextBlock } from './view/model.ts';

export async function readChangeBlocks(location: ProjectContext, thread: Thread): Promise<TextBlock[]> {
  return createDiffBlocks(await readThreadDiff(location, thread));
}

/** The content of `baton mail diff`: a summary, then the patch. */
function createDiffBlocks(diff: ThreadDiff): TextBlock[] {
  const { files, commits, patch, isTruncated, isApproximate, omittedPaths, unavailable } = diff;
  if (unavailable) return [{ label: ORDER_MESSAGES.changesUnavailable }];
  if (files.length === 0 && !omittedPaths && !isApproximate) return [{ label: ORDER_MESSAGES.noChanges }];
  const listFiles = (label: DisplayText, isCommitted: boolean): TextBlock | false => {
    const matches = files.filter((file) => file.isCommitted === isCommitted);
    const text = matches
      .map(({ path, added, deleted }) => (added === undefined ? path : `${path}  +${added} -${deleted}`))
      .join('\n');
    return matches.length > 0 && { label, text };
  };
  return compact<TextBlock>(
    commits.length > 0 && { label: ORDER_MESSAGES.commits, text: commits.map(({ subject }) => subject).join('\n') },
    listFiles(ORDER_MESSAGES.committedFiles, true),
    listFiles(ORDER_MESSAGES.uncommittedFiles, false),
    omittedPaths && { label: ORDER_MESSAGES.omittedFiles, text: omittedPaths.join('\n') },
    isApproximate && { label: ORDER_MESSAGES.changesApproximate },
    patch && { label: ORDER_MESSAGES.patch, text: patch.trimEnd(), isDiff: true },
    isTruncated && { label: ORDER_MESSAGES.patchTruncated },
  );
}

export function createUnmergedItem(location: ProjectContext, work: UnmergedWork): ExecutableItem {
  const { id, intent, checkout, branch, commitCount, uncommittedCount } = work;
  const merge = (): Promise<DisplayText> =>
    mergeWork(work).then(
      () => OUTCOME_MESSAGES.merged,
      translateError('CONFLICT', OUTCOME_MESSAGES.mergeConflict(branch)),
    );
  const dismiss = (): Promise<DisplayText> =>
    removeUnmergedRecord(checkout).then(() => OUTCOME_MESSAGES.dismissed(branch));
  const item = {
    // A restarted message can leave work in several worktrees.
    id: `${id}.${hashToFileName(checkout)}`,
    title: ORDER_MESSAGES.unmerged(branch, work.targetBranch, commitCount, uncommittedCount),
    blocks: [{ text: normalizeProse(intent) }],
    choices: [
      { id: 'merge', label: uncommittedCount > 0 ? CHOICE_LABELS.commitAndMerge : CHOICE_LABELS.merge, execute: merge },
      { id: 'dismiss', label: CHOICE_LABELS.dismiss, isRefusal: true, execute: dismiss },
    ],
    detailsLabel: CHOICE_LABELS.showChanges,
    loadDetails: () => readUnmergedDiff(location, work).then(createDiffBlocks),
    needsUser: true,
  };
  return createItem(item, work.revision);
}
