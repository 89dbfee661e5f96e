// Executes a resume, up to and including the launch of Claude Code.
import { spawn } from 'node:child_process';
import { withLock } from '../fs/lock.ts';
import { createDirectory } from '../fs/write.ts';
import { compact } from '../utils/collections.ts';
import { formatList } from '../utils/text.ts';
import { applyChanges, applyInNewWorktree } from './apply-changes.ts';
import { withStagedFork } from './fork-session.ts';
import type { ResumePlan } from './plan.ts';

const LOCK_TIMEOUT_MS = 30_000;

/** The transcript is verified before any file of the project changes, and becomes visible only after they all have. */
export function executeResumePlan(
  plan: ResumePlan,
  machineName: string,
): Promise<{ sessionId: string; backupRef?: string }> {
  const { changes, destination } = plan;
  return withLock('resume', LOCK_TIMEOUT_MS, 'another baton resume is running', () =>
    withStagedFork(plan, destination, async ({ sessionId, commit }) => {
      let backupRef: string | undefined;
      if (changes?.worktree) await applyInNewWorktree(changes.checkout, changes.incoming, changes.worktree);
      else if (changes) backupRef = await applyChanges(changes.checkout, changes.incoming, changes.plan);
      await createDirectory(destination.directory);
      await commit(formatMoveNotice(plan, machineName));
      return { sessionId, backupRef };
    }),
  );
}

/** The transcript's paths are already mapped, so without this Claude would not know that the machine has changed. */
function formatMoveNotice({ session, destination, changes }: ResumePlan, machineName: string): string {
  const omittedFiles = changes?.incoming.snapshot.omittedFiles ?? [];
  return compact(
    `This session has moved from the machine ${session.machine} to the machine ${machineName}.`,
    `The working directory is now ${destination.directory}, and the paths above were rewritten to this machine's.`,
    changes
      ? 'Unpushed commits and uncommitted changes came along, unstaged.'
      : `Unpushed commits and uncommitted changes stayed on ${session.machine}, so files may differ from what is above.`,
    changes?.worktree && `They are in a new git worktree, on the branch ${changes.worktree.branch}.`,
    omittedFiles.length > 0 && `These did not: ${formatList(omittedFiles)}.`,
    'Files that git ignores, such as .env and installed dependencies, and running processes did not move.',
  ).join(' ');
}

/** Runs Claude Code on this terminal, and resolves to its exit status. */
export function launchClient(program: string, args: string[], cwd: string): Promise<number> {
  const { BATON_SHARE_KEY, ...env } = process.env;
  const child = spawn(program, args, { cwd, env: { ...env, PWD: cwd }, stdio: 'inherit' });
  // The terminal sends Ctrl+C to Claude Code too, which decides whether to exit.
  process.on('SIGINT', () => undefined);
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('exit', (status) => resolve(status ?? 1));
  });
}
