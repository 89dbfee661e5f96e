// Applies another machine's changes to a checkout. After a kill at any step, running it again completes the work.
import { LINEAGE_FILE } from '../sharing/transcripts/lineage.ts';
import {
  createGitRunner,
  type GitRunner,
  joinRecords,
  type ScratchGit,
  withScratchGit,
} from '../sharing/transcripts/scratch-git.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { type ChangePlan, getBranchRef, type IncomingChanges, importSnapshot, planChanges } from './plan-changes.ts';

const MAX_LINEAGE_VERSIONS = 10_000;
const REFLOG_MESSAGE = 'baton resume';

/** Git needs an author for the backup commit, and the user may have configured none. */
const BACKUP_AUTHOR = {
  GIT_AUTHOR_NAME: 'Baton',
  GIT_AUTHOR_EMAIL: 'baton@localhost',
  GIT_COMMITTER_NAME: 'Baton',
  GIT_COMMITTER_EMAIL: 'baton@localhost',
};

/**
 * `approved` is the plan that the user saw: if the checkout has changed since, nothing is applied.
 * Returns the ref of a commit with the previous files, if uncommitted content or a commit was replaced.
 */
export function applyChanges(
  checkout: string,
  incoming: IncomingChanges,
  approved?: ChangePlan,
): Promise<string | undefined> {
  const apply = async (scratch: ScratchGit): Promise<string | undefined> => {
    const scratchGit = scratch.git;
    const plan = await planChanges(scratch, incoming);
    const describeState = ({ local, branchTip }: ChangePlan): string => JSON.stringify([local, branchTip]);
    if (plan.conflict || (approved && describeState(approved) !== describeState(plan))) {
      const reason = plan.conflict ?? `${checkout} changed in the meantime`;
      throw new UserError('CONCURRENT_MODIFICATION', `Cannot apply the changes: ${reason}. Run baton resume again.`);
    }
    const git = createGitRunner(checkout, BACKUP_AUTHOR);
    const backupRef = plan.replaced.length > 0 || plan.rewritesBranch ? await createBackup(git, plan) : undefined;

    await updateIndex(scratchGit, plan.writes);
    const newTree = (await scratchGit(['write-tree'])).trim();
    await scratchGit(['read-tree', '--reset', plan.local.tree]);
    await scratchGit(['update-index', '-q', '--refresh']);
    // A two-tree merge refuses to write a file that has changed since it was captured.
    const writeFiles = ['read-tree', '-m', '-u', plan.local.tree, newTree];
    await scratchGit([...writeFiles, '--dry-run']);
    // The user's index comes first: if another git process has locked it, no file has been written yet.
    await updateIndex(git, plan.indexUpdates);
    await scratchGit(writeFiles);
    await moveHead(git, incoming, plan);
    await git(['update-index', '-q', '--refresh']);

    const { source, endedAt, snapshot } = incoming;
    const versions = [...new Set([...plan.receivedVersions, ...snapshot.baseVersions])].slice(0, MAX_LINEAGE_VERSIONS);
    await LINEAGE_FILE.write({ source, endedAt, versions }, checkout);
    return backupRef;
  };
  return withScratchGit(checkout, apply, { storesObjects: true });
}

/** Creates a worktree at `path` on the new branch `branch`, and applies the changes there. */
export async function applyInNewWorktree(
  checkout: string,
  incoming: IncomingChanges,
  { path, branch }: { path: string; branch: string },
): Promise<void> {
  await withScratchGit(checkout, ({ git }) => importSnapshot(git, incoming), { storesObjects: true });
  await createGitRunner(checkout)(['worktree', 'add', '-q', '-b', branch, path, incoming.snapshot.head ?? 'HEAD']);
  await applyChanges(path, { ...incoming, snapshot: { ...incoming.snapshot, branch } });
}

async function createBackup(git: GitRunner, { local, branchTip }: ChangePlan): Promise<string> {
  const parents = [...new Set(compact(local.head, branchTip))].flatMap((head) => ['-p', head]);
  const output = await git(['commit-tree', '--no-gpg-sign', ...parents, '-m', 'Before baton resume', local.tree]);
  const commit = output.trim();
  const ref = `refs/baton/before-resume/${commit.slice(0, 8)}`;
  await git(['update-ref', ref, commit]);
  return ref;
}

async function updateIndex(git: GitRunner, entries: ChangePlan['writes']): Promise<void> {
  const paths = [...entries.keys()];
  const deleted = paths.filter((path) => !entries.get(path));
  const records = paths.flatMap((path) => (entries.get(path) ? `${entries.get(path)}\t${path}` : []));
  await git(['update-index', '--force-remove', '-z', '--stdin'], joinRecords(deleted));
  await git(['update-index', '-z', '--index-info'], joinRecords(records));
}

async function moveHead(git: GitRunner, { snapshot }: IncomingChanges, plan: ChangePlan): Promise<void> {
  const { local, branchTip, newHead } = plan;
  const ref = getBranchRef(snapshot);
  if (newHead && newHead !== branchTip) await git(['update-ref', '--no-deref', '-m', REFLOG_MESSAGE, ref, newHead]);
  const switchesBranch = snapshot.branch && snapshot.branch !== local.branch;
  if (switchesBranch) await git(['symbolic-ref', '-m', REFLOG_MESSAGE, 'HEAD', ref]);
}
