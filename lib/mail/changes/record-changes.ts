// Records what changed in the receiver's repository, so that the sender can check that instead of the report.
import { compact } from '../../utils/collections.ts';
import { pluralize } from '../../utils/text.ts';
import type { MailContext } from '../context.ts';
import type { Thread } from '../ledger/lifecycle.ts';
import { isGitHash, type MailMessage, type ThreadEvent } from '../ledger/records.ts';
import { readBranchState } from './merge.ts';
import {
  type ChangedFile,
  compareSnapshots,
  createSnapshot,
  type GitLocation,
  runSafeGit,
  type WorkingTreeSnapshot,
} from './snapshot.ts';
import { findEnteredWorktree, writeUnmergedRecord } from './unmerged.ts';

const MAX_COMMITS = 200;
const MAX_FILES_IN_STAT = 15;

export type StartingPoint = WorkingTreeSnapshot & { at: number };

/** Returns the event that recorded the repository's state when the work began. */
export function findStartEvent({ history }: Thread): ThreadEvent | undefined {
  return history.find(({ kind, commit, tree }) => ['accepted', 'objected'].includes(kind) && isGitHash(commit ?? tree));
}

export async function recordChanges(context: MailContext, thread: Thread): Promise<Partial<ThreadEvent>> {
  const start = findStartEvent(thread);
  if (!start) return {};
  const { client, clientRecord, location } = context;
  // A session may have entered a worktree and left it again.
  const worktree =
    location.checkout === start.checkout &&
    (await findEnteredWorktree(clientRecord ?? client, start.checkout, start.at));
  const git = { checkout: worktree || location.checkout };
  const end = await createSnapshot(git);
  if (!end) return {};
  const [comparison, commits, unmergedBranch] = await Promise.all([
    compareSnapshots(git, start, end),
    listCommits(git, start, end),
    recordUnmergedWork(thread.message, git.checkout),
  ]);
  const diffStat = comparison && formatDiffStat(comparison.files, end.omittedPaths, MAX_FILES_IN_STAT);
  return { ...end, commits, diffStat, unmergedBranch };
}

/** Returns the branch if `checkout` is another worktree of the addressed project and has work that is not merged. */
async function recordUnmergedWork({ id, to }: MailMessage, checkout: string): Promise<string | undefined> {
  const state = checkout !== to.path && (await readBranchState(to.path, checkout));
  if (!state || state.isMerged) return undefined;
  await writeUnmergedRecord(checkout, id);
  return state.branch;
}

/** Omits commits from before `start`, which came with a pull or a branch switch. */
export async function listCommits(
  git: GitLocation,
  start: StartingPoint,
  end: WorkingTreeSnapshot,
): Promise<ThreadEvent['commits']> {
  if (!isGitHash(end.commit) || start.commit === end.commit) return undefined;
  const limits = ['--first-parent', `--max-age=${Math.floor(start.at / 1000)}`, `--max-count=${MAX_COMMITS}`];
  const range = isGitHash(start.commit) ? `${start.commit}..${end.commit}` : end.commit;
  const log = await runSafeGit(git, ['log', '--no-show-signature', '--format=%H%x09%P%x09%s', ...limits, range, '--']);
  if (!log) return undefined;
  return log.split('\n').map((line) => {
    const [hash = '', parents = '', ...subject] = line.split('\t');
    return { hash, subject: subject.join(' '), isMerge: parents.includes(' ') };
  });
}

/** Lists at most `maxFiles` committed files, and as many uncommitted ones. */
export function formatDiffStat(
  files: Omit<ChangedFile, 'range'>[],
  omittedPaths: string[] | undefined,
  maxFiles: number,
): string {
  const formatGroup = (heading: string, isCommitted: boolean): string[] => {
    const group = files.filter((file) => file.isCommitted === isCommitted);
    if (group.length === 0) return [];
    const lines = group
      .slice(0, maxFiles)
      .map(({ path, added, deleted }) => ` ${path} ${added === undefined ? '(binary)' : `+${added} -${deleted}`}`);
    if (group.length > maxFiles) lines.push(` and ${pluralize(group.length - maxFiles, 'more file')}`);
    return [heading, ...lines];
  };
  const lines = compact(
    ...formatGroup('committed:', true),
    ...formatGroup('not committed:', false),
    omittedPaths && `not committed, and too large or too many to compare: ${omittedPaths.join(', ')}`,
  );
  return lines.join('\n') || 'no file changed';
}
