// Work that ended in a worktree and is not yet in the checkout that the message was addressed to.
//   mail/unmerged/<hash of the worktree's path>   the id of the last message that was worked on there
// The record outlives the message, and is removed when the work is merged, deleted or dismissed.
import { loadProjectContext, type ProjectContext } from '../../context/project-context.ts';
import { discardError } from '../../fs/debug-log.ts';
import { getBatonPath, joinPath } from '../../fs/paths.ts';
import { pathExists, readDirectory, readTextOrEmpty } from '../../fs/read.ts';
import { removeFile, writeFileAtomic } from '../../fs/write.ts';
import { locateProject } from '../../projects/project.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { compact } from '../../utils/collections.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { getLedgerDirectory } from '../context.ts';
import { readThread } from '../ledger/ledger.ts';
import type { BranchState } from './merge.ts';

export const UNMERGED_DIRECTORY: string = getBatonPath('mail', 'unmerged');

export interface UnmergedWork extends BranchState {
  id: string;
  intent: string;
  targetPath: string;
  checkout: string;
}

function getRecordPath(checkout: string): string {
  return joinPath(UNMERGED_DIRECTORY, hashToFileName(checkout));
}

/** The work is listed once an event of message `id` names `checkout`. */
export function writeUnmergedRecord(checkout: string, id: string): Promise<void> {
  return writeFileAtomic(getRecordPath(checkout), id);
}

/** Stops listing the work. Its worktree and its branch stay. */
export async function removeUnmergedRecord(checkout: string): Promise<void> {
  await removeFile(getRecordPath(checkout));
}

/** Returns the last worktree of the same project, other than `checkout`, that `session` has entered after `since`. */
export async function findEnteredWorktree(
  session: { session?: string; transcript?: string },
  checkout: string,
  since: number,
): Promise<string | undefined> {
  const { readRecentEvents } = await import('../../claude-code/recent-events.ts');
  const events = await readRecentEvents(session).catch(discardError('read recent events', []));
  // A move has no timestamp of its own.
  const laterEvents = events.slice(events.findLastIndex(({ at }) => at !== undefined && at < since) + 1);
  for (const { folder } of laterEvents.filter((event) => event.kind === 'move').reverse()) {
    const worktree = await findOtherWorktree(folder, checkout);
    if (worktree) return worktree;
  }
  return undefined;
}

/** Returns the worktree that contains `directory`, if it is not `checkout` but belongs to the same project. */
export async function findOtherWorktree(directory: string, checkout: string): Promise<string | undefined> {
  const [other, own] = await Promise.all([locateProject(directory), locateProject(checkout)]);
  return other.checkout !== checkout && other.project.path === own.project.path ? other.checkout : undefined;
}

/** Checks each record against git, and removes those whose work has been merged or deleted since. */
export async function listUnmergedWork({ app }: ProjectContext): Promise<UnmergedWork[]> {
  const items = await mapConcurrent(await readDirectory(UNMERGED_DIRECTORY), async (name) => {
    const id = await readTextOrEmpty(joinPath(UNMERGED_DIRECTORY, name));
    const thread = await readThread(getLedgerDirectory(app.config), id);
    const { checkout, unmergedBranch } =
      thread?.history.findLast((event) => event.checkout && hashToFileName(event.checkout) === name) ?? {};
    if (!thread || !checkout) return undefined;
    const { intent, to } = thread.message;
    if (!(await pathExists(to.path)) || (await loadProjectContext(to.path)).isExcluded) return undefined;
    const { readBranchState } = await import('./merge.ts');
    const state = await readBranchState(to.path, checkout, unmergedBranch);
    const isObsolete = state ? state.isMerged : !(await pathExists(checkout));
    if (isObsolete) await removeUnmergedRecord(checkout).catch(discardError('remove unmerged record'));
    return state && !isObsolete && { id, intent, targetPath: to.path, checkout, ...state };
  });
  return compact(...items);
}
