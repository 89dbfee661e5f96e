// Computes and describes what resuming another machine's session would do. It writes nothing.

import { basename, dirname, join, resolve } from 'node:path';
import type { ProjectContext } from '../context/project-context.ts';
import { abbreviateHome, isSubpath, joinPath } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import type { Session } from '../history/session.ts';
import { SHARING_MESSAGES } from '../messages/sharing.ts';
import { formatMachineLabel, getTranscriptsDirectory, MANIFEST_FILE_NAME } from '../sharing/layout.ts';
import { getSharedMaster } from '../sharing/master.ts';
import { createGitRunner, decodeGitText, queryGit, withScratchGit } from '../sharing/transcripts/scratch-git.ts';
import { type TranscriptManifest, TranscriptStore } from '../sharing/transcripts/store.ts';
import { compact } from '../utils/collections.ts';
import { formatRelativeTime } from '../utils/dates.ts';
import { UserError } from '../utils/errors.ts';
import { formatList, pluralize } from '../utils/text.ts';
import type { ForkDestination } from './fork-session.ts';
import { type ChangePlan, findBranchCheckout, type IncomingChanges, planChanges } from './plan-changes.ts';

export interface ResumePlan {
  session: Session;
  manifest: TranscriptManifest;
  store: TranscriptStore;
  destination: ForkDestination;
  /** The list names a later turn than the copy that has arrived. */
  isOutdated: boolean;
  changes?: {
    incoming: IncomingChanges;
    /** The checkout that `plan` was made for. */
    checkout: string;
    plan: ChangePlan;
    /** Set if `plan` has a conflict: the worktree to create instead. */
    worktree?: { path: string; branch: string };
  };
  /** Why the other machine's changes are not applied. */
  skipReason?: string;
}

export async function planResume(
  location: ProjectContext,
  session: Session,
  withChanges: boolean,
): Promise<ResumePlan> {
  const store = await findTranscriptStore(location, session);
  const manifest = await store.readManifest();
  if (manifest?.sessionId !== session.id) throw store.createIncompleteCopyError(MANIFEST_FILE_NAME);
  const [corruptName] = await store.findCorruptChunks(manifest);
  if (corruptName) throw store.createIncompleteCopyError(corruptName);

  const { snapshot, snapshotError, endedAt, paths } = manifest;
  const createDestination = (checkout: string): ForkDestination => {
    const subdirectory = resolve(checkout, manifest.subdirectory);
    const directory = isSubpath(checkout, subdirectory) ? subdirectory : checkout;
    return { project: location.project.path, checkout, directory };
  };
  const isOutdated = !session.fingerprint.startsWith(`${manifest.fingerprint} `) && endedAt < session.endedAt;
  const plan = { session, manifest, store, isOutdated, destination: createDestination(location.checkout) };
  if (!withChanges) return { ...plan, skipReason: '--no-changes was given' };
  if (!snapshot) return { ...plan, skipReason: snapshotError ?? 'no git checkout was captured with this session' };
  if (!location.repository) return { ...plan, skipReason: `${location.checkout} is not a git repository` };

  // A branch can be checked out in only one worktree.
  const checkout =
    (snapshot.branch && (await findBranchCheckout(location.checkout, snapshot.branch))) || location.checkout;
  const machineDirectoryName = basename(dirname(dirname(store.directory)));
  const incoming = { snapshot, store, endedAt, source: `${machineDirectoryName} ${paths.checkout}` };
  const changePlan = await withScratchGit(checkout, (scratch) => planChanges(scratch, incoming));
  const worktree = changePlan.conflict ? await chooseWorktree(location, session, snapshot.branch) : undefined;
  const changes = { incoming, checkout, plan: changePlan, worktree };
  return { ...plan, changes, destination: createDestination(worktree?.path ?? checkout) };
}

/** Throws if this machine cannot decrypt the master, since its list of sessions is then incomplete. */
export async function assertKeyUsable({ app }: ProjectContext): Promise<void> {
  const problem = (await getSharedMaster(app))?.keyProblem;
  if (!problem) return;
  const { en } = SHARING_MESSAGES[problem === 'wrong' ? 'wrongKey' : 'missingKey'];
  throw new UserError('NOT_CONFIGURED', `Cannot resume another machine's session, because ${en}`);
}

async function findTranscriptStore({ app }: ProjectContext, { id, machine }: Session): Promise<TranscriptStore> {
  for (const { path, encryption } of (await getSharedMaster(app))?.peers ?? []) {
    const directory = joinPath(getTranscriptsDirectory(path), id);
    const secretKey = encryption?.secretKey;
    if (secretKey && (await pathExists(directory))) return new TranscriptStore(directory, secretKey);
  }
  throw new UserError(
    'NOT_FOUND',
    `Cannot resume session ${id}: its transcript is not in the master. It has not arrived yet, it is past the 14 days ` +
      `that are kept, or ${machine} needs: baton install --share-transcripts. For other sessions: baton history list`,
  );
}

/** Returns an unused directory beside the project, and an unused branch. */
async function chooseWorktree(
  { project, checkout }: ProjectContext,
  { machine }: Session,
  sourceBranch = 'resumed',
): Promise<{ path: string; branch: string }> {
  const git = createGitRunner(checkout);
  for (let attempt = 1; ; attempt++) {
    const suffix = `-from-${formatMachineLabel(machine)}${attempt > 1 ? `-${attempt}` : ''}`;
    const path = join(dirname(project.path), basename(project.path) + suffix);
    const branch = sourceBranch + suffix;
    const existingTip = await queryGit(git, ['rev-parse', '--quiet', '--verify', `refs/heads/${branch}`]);
    if (!existingTip && !(await pathExists(path))) return { path, branch };
  }
}

/** Returns one line for each step, and for each thing that is not transferred. */
export function describeResumePlan(plan: ResumePlan): string[] {
  const { manifest, session, destination, isOutdated } = plan;
  const omittedFiles = plan.changes?.incoming.snapshot.omittedFiles ?? [];
  return compact(
    ...describeChanges(plan),
    omittedFiles.length > 0 && `Left on ${session.machine} (too large, or a repository): ${formatList(omittedFiles)}`,
    `Copy the conversation to a new session, and start Claude Code in ${abbreviateHome(destination.directory)}`,
    isOutdated && `Its last turns have not arrived: this copy ends ${formatRelativeTime(manifest.endedAt, Date.now())}`,
  );
}

function describeChanges({ changes, skipReason, session }: ResumePlan): string[] {
  if (!changes) return [`No files are changed: ${skipReason}`];
  const { plan, worktree, checkout, incoming } = changes;
  const { branch } = incoming.snapshot;
  const files = plan.incomingFiles.filter((path) => worktree || plan.writes.has(path)).map(decodeGitText);
  const applyFiles = files.length > 0 && `Apply ${pluralize(files.length, 'uncommitted file')}: ${formatList(files)}`;
  if (worktree) {
    return compact(
      `Leave ${abbreviateHome(checkout)} as it is. The changes cannot be applied there: ${plan.conflict}`,
      `Create the worktree ${abbreviateHome(worktree.path)}, on the new branch ${worktree.branch}`,
      applyFiles,
    );
  }
  const target = branch ?? 'a detached HEAD';
  const steps = compact(
    branch !== plan.local.branch && `Switch from ${plan.local.branch ?? 'a detached HEAD'} to ${target}`,
    plan.rewritesBranch && `Reset ${target} to its rewritten history on ${session.machine} (a backup is kept)`,
    plan.newCommitCount > 0 && `Add ${pluralize(plan.newCommitCount, 'commit')} to ${target}`,
    applyFiles,
    plan.replaced.length > 0 &&
      `Replace the earlier version of ${formatList(plan.replaced.map(decodeGitText))} (a backup is kept)`,
  );
  return steps.length > 0 ? steps : ['No files are changed: this checkout already has everything'];
}
