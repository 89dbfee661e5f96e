// Compares a worktree's branch with the checkout that a message was addressed to (the target), and merges it.

import { isInTurn, listLiveSessions } from '../../claude-code/live-sessions.ts';
import { readFileFingerprints } from '../../fs/fingerprint.ts';
import { isSubpath, joinPath } from '../../fs/paths.ts';
import { locateProject } from '../../projects/project.ts';
import { getErrorMessage, UserError } from '../../utils/errors.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { findProgram, runProgram } from '../../utils/programs.ts';
import { collapseWhitespace } from '../../utils/text.ts';
import { isGitHash } from '../ledger/records.ts';
import { readWorkingTreeChanges, runSafeGit } from './snapshot.ts';
import type { UnmergedWork } from './unmerged.ts';

const MERGE_TIMEOUT_MS = 60_000;

export interface BranchState {
  /** Each is a branch name, or a commit hash for a detached HEAD. */
  branch: string;
  targetBranch: string;
  commit: string;
  commitCount: number;
  uncommittedCount: number;
  isMerged: boolean;
  /** Changes with the commit and with every uncommitted file. */
  revision: string;
}

async function readCurrentBranch(checkout: string): Promise<string | undefined> {
  const branch = await runSafeGit({ checkout }, ['symbolic-ref', '--short', '--quiet', 'HEAD']);
  return branch ?? runSafeGit({ checkout }, ['rev-parse', '--short', 'HEAD']);
}

/** Returns `undefined` if git fails. If the worktree `checkout` was removed, `recordedBranch` is read instead. */
export async function readBranchState(
  targetPath: string,
  checkout: string,
  recordedBranch?: string,
): Promise<BranchState | undefined> {
  const target = { checkout: targetPath };
  const [changes, targetBranch] = await Promise.all([
    readWorkingTreeChanges({ checkout }),
    readCurrentBranch(targetPath),
  ]);
  // `checkout` may come from the ledger, and a merge must not run the hooks of an unrelated repository.
  const [targetLocation, workLocation] = await Promise.all([locateProject(targetPath), locateProject(checkout)]);
  if (changes && workLocation.repository?.gitDir !== targetLocation.repository?.gitDir) return undefined;
  const commit =
    changes?.commit ??
    (recordedBranch && (await runSafeGit(target, ['rev-parse', '--verify', '--end-of-options', recordedBranch])));
  if (!targetBranch || !isGitHash(commit)) return undefined;
  const commitCount = await runSafeGit(target, ['rev-list', '--count', `HEAD..${commit}`]);
  if (commitCount === undefined) return undefined;
  const paths = changes?.paths ?? [];
  const fingerprints = await readFileFingerprints(paths.map((path) => joinPath(checkout, path)));
  return {
    branch: (changes ? changes.branch : recordedBranch) ?? commit,
    targetBranch,
    commit,
    commitCount: Number(commitCount),
    uncommittedCount: paths.length,
    isMerged: commitCount === '0' && paths.length === 0,
    revision: hashToFileName([commit, ...paths, ...fingerprints].join('\n')),
  };
}

/**
 * Commits what is uncommitted in the worktree, and merges its branch into the target. The caller has just read `work`
 * and verified that the user approved exactly that, so the repository's hooks run as usual. A failed merge is aborted.
 */
export async function mergeWork(work: UnmergedWork): Promise<void> {
  const { targetPath, targetBranch, checkout, branch, intent } = work;
  if ((await listLiveSessions()).some((session) => isInTurn(session) && isSubpath(checkout, session.cwd))) {
    throw new UserError('INVALID_STATE', `Cannot merge ${branch}: a session is still working in ${checkout}.`);
  }
  const isMerging = async (): Promise<boolean> =>
    (await runSafeGit({ checkout: targetPath }, ['rev-parse', '--verify', '--quiet', 'MERGE_HEAD'])) !== undefined;
  if (await isMerging()) {
    throw new UserError('CONFLICT', `Cannot merge ${branch}: another merge is in progress in ${targetPath}.`);
  }
  let { commit } = work;
  if (work.uncommittedCount > 0) {
    await runUserGit(checkout, ['add', '--all']);
    await runUserGit(checkout, ['commit', '--message', intent]);
    commit = await runUserGit(checkout, ['rev-parse', 'HEAD']);
  }
  // The commit's hooks can run for long enough to switch branches meanwhile.
  if ((await readCurrentBranch(targetPath)) !== targetBranch) {
    throw new UserError('INVALID_STATE', `Cannot merge ${branch}: ${targetPath} is no longer on ${targetBranch}.`);
  }
  const message = `Merge ${branch}: ${intent}`;
  try {
    await runUserGit(targetPath, ['merge', '--ff', '--commit', '--no-squash', '--message', message, commit]);
  } catch (cause) {
    if (await isMerging()) await runUserGit(targetPath, ['merge', '--abort']);
    throw new UserError('CONFLICT', `${targetPath} is unchanged. ${getErrorMessage(cause)}`, { cause });
  }
}

async function runUserGit(cwd: string, args: string[]): Promise<string> {
  const options = { cwd, timeout: MERGE_TIMEOUT_MS };
  const { stdout, stderr, error } = await runProgram(findProgram('git') ?? '', args, options);
  if (!error) return stdout.trim();
  const output = collapseWhitespace(`${stdout} ${stderr}`);
  throw new UserError('COMMAND_FAILED', `git ${args[0]} failed in ${cwd}: ${output}`, { cause: error });
}
