// Compares the git state that sessions recorded with this repository. It reads git's files, and runs no process.
import { resolve } from 'node:path';
import type { ProjectContext } from '../context/project-context.ts';
import type { Digest, GitState } from '../digest/digest.ts';
import { discardError } from '../fs/debug-log.ts';
import { joinPath } from '../fs/paths.ts';
import { readTextOrEmpty } from '../fs/read.ts';
import type { Session } from '../history/session.ts';
import type { MissingWork } from '../messages/briefing.ts';
import type { OutputBlock } from '../output/budget.ts';
import { readRef, readRefTarget } from '../projects/git-refs.ts';
import { compact } from '../utils/collections.ts';
import { pluralize } from '../utils/text.ts';

const SHORT_HASH_LENGTH = 8;

interface DigestedSession {
  session: Session;
  digest?: Digest;
}

/** Where the commit that a session ended on is, relative to the same branch in this repository. */
type BranchComparison = 'unknown' | 'unmoved' | 'moved' | 'no local branch' | 'missing commit' | 'missing branch';

interface RepositoryComparison {
  state: BranchComparison;
  branch?: string;
  /** The commit that the session ended on. */
  head?: string;
  /** The commit that the branch is on now. */
  tip?: string;
  /** `origin` has the commit now, whatever the session recorded. */
  isPushed?: boolean;
}

interface RepositoryStatus {
  blocks: OutputBlock[];
  /** Set if the primary session left work on another machine that is not here. */
  missingWork?: MissingWork;
}

/** Describes the primary session's checkout, and any other checkout or machine where earlier sessions left work. */
export async function buildRepositoryStatus(
  primary: Required<DigestedSession>,
  earlier: DigestedSession[],
  location: ProjectContext,
): Promise<RepositoryStatus> {
  const { session, digest } = primary;
  const [comparison, currentBranch, earlierBlocks] = await Promise.all([
    compareWithRepository(session, digest, location),
    location.repository && readCurrentBranch(location.checkout),
    describeOtherCheckouts(session, earlier, location),
  ]);
  const isOnOtherBranch = comparison.branch && currentBranch && currentBranch !== comparison.branch;
  const remarks = compact(
    describeBranchState(comparison, session.isLocal),
    isOnOtherBranch && `this checkout is on branch ${currentBranch}`,
  );
  return {
    blocks: compact(
      digest.git && createGitBlock(`Git${formatWhere(session, location)} when it ended`, digest.git, comparison),
      remarks.length > 0 && { label: `Git now: ${remarks.join('; ')}` },
      ...earlierBlocks,
    ),
    missingWork: session.isLocal ? undefined : findMissingWork(session.machine, digest.git, comparison),
  };
}

async function describeOtherCheckouts(
  primary: Session,
  earlier: DigestedSession[],
  location: ProjectContext,
): Promise<OutputBlock[]> {
  const getCheckoutKey = ({ machine, checkout }: Session): string => `${machine} ${checkout}`;
  const describedKeys = new Set([getCheckoutKey(primary)]);
  const blocks: OutputBlock[] = [];
  for (const { session, digest } of earlier) {
    if (describedKeys.has(getCheckoutKey(session))) continue;
    describedKeys.add(getCheckoutKey(session));
    if (!digest?.git) continue;
    const comparison = await compareWithRepository(session, digest, location);
    const { uncommittedCount, unpushedCount, branch = 'HEAD' } = digest.git;
    const hasPendingWork = uncommittedCount > 0 || (Boolean(unpushedCount) && !comparison.isPushed);
    if (!hasPendingWork || comparison.state === 'moved') continue;
    const title = `Git${formatWhere(session, location)} after an earlier session, branch ${branch}`;
    blocks.push(createGitBlock(title, digest.git, comparison));
  }
  return blocks;
}

async function compareWithRepository(
  { isLocal }: Session,
  digest: Digest,
  { repository }: ProjectContext,
): Promise<RepositoryComparison> {
  // A digest that an older Baton shared has no `git`, but its `commit` is the tip of its branch.
  const { branch, head } = digest.git ?? (isLocal ? {} : { branch: digest.branch, head: digest.commit });
  if (!repository || !branch) return { state: 'unknown' };
  const { gitDir } = repository;
  const [tip, remoteTip] = await Promise.all([
    readRefTarget(gitDir, `heads/${branch}`),
    readRefTarget(gitDir, `remotes/origin/${branch}`),
  ]);
  const isPushed = head !== undefined && remoteTip?.startsWith(head);
  const comparison = { branch, head, tip, isPushed };
  const hasBranch = Boolean(tip ?? remoteTip);
  if (!head) return { ...comparison, state: isLocal || hasBranch ? 'unknown' : 'missing branch' };
  if (tip?.startsWith(head)) return { ...comparison, state: 'unmoved' };

  // A local session's commit can be missing too: it may have run in another clone.
  const { containsCommit } = await import('./commit-lookup.ts');
  const mayBeOnlyFetched = !isLocal && tip !== undefined && isPushed === true;
  const isPresent = await containsCommit(gitDir, branch, head, mayBeOnlyFetched).catch(discardError('find commit'));
  if (isPresent === undefined) return { ...comparison, state: 'unknown' };
  if (isPresent) return { ...comparison, state: tip ? 'moved' : 'no local branch' };
  return { ...comparison, state: hasBranch ? 'missing commit' : 'missing branch' };
}

function findMissingWork(
  machine: string,
  git: GitState | undefined,
  { state, isPushed }: RepositoryComparison,
): MissingWork | undefined {
  // If the branch has moved past that session, its changes were probably committed since.
  const uncommittedCount = state === 'moved' ? 0 : (git?.uncommittedCount ?? 0);
  if (state !== 'missing commit' && state !== 'missing branch') {
    return uncommittedCount > 0 ? { machine, uncommittedCount } : undefined;
  }
  return { machine, uncommittedCount, commits: git?.unpushedCount && !isPushed ? 'unpushed' : 'unpulled' };
}

function createGitBlock(title: string, git: GitState, { isPushed }: RepositoryComparison): OutputBlock {
  const { head, uncommittedCount, uncommittedFiles } = git;
  const unpushedCount = isPushed ? 0 : git.unpushedCount;
  const details = compact(
    head && `HEAD ${shortenHash(head)}`,
    unpushedCount !== undefined && `${unpushedCount > 0 ? pluralize(unpushedCount, 'commit') : 'nothing'} unpushed`,
    `${uncommittedCount > 0 ? pluralize(uncommittedCount, 'file') : 'nothing'} uncommitted`,
  );
  const ellipsis = uncommittedCount > uncommittedFiles.length && uncommittedFiles.length > 0 ? ', …' : '';
  return { label: `${title}: ${details.join(', ')}`, text: uncommittedFiles.join(', ') + ellipsis, keep: 'start' };
}

function describeBranchState({ state, head = '', tip = '' }: RepositoryComparison, isLocal: boolean): string {
  const here = isLocal ? 'in this clone' : 'on this PC yet';
  const descriptions: Record<BranchComparison, string> = {
    unknown: '',
    unmoved: isLocal ? 'the branch has not moved since' : 'the branch is at the same commit on this PC',
    moved: `the branch has moved since, to ${shortenHash(tip)}, so the above may be outdated`,
    'no local branch': 'there is no local branch of that name',
    'missing commit': `its commit ${shortenHash(head)} is not in that branch ${here}`,
    'missing branch': `that branch is not ${here}`,
  };
  return descriptions[state];
}

function formatWhere({ isLocal, machine, checkout }: Session, location: ProjectContext): string {
  if (!isLocal) return ` on ${machine}`;
  return checkout === location.checkout ? '' : ` in ${checkout}`;
}

function shortenHash(hash: string): string {
  return hash.slice(0, SHORT_HASH_LENGTH);
}

/** Returns `undefined` if HEAD is detached. */
async function readCurrentBranch(checkout: string): Promise<string | undefined> {
  // In a worktree or a submodule, `.git` is a file that points to the directory with its HEAD.
  const dotGitPath = joinPath(checkout, '.git');
  const link = /^gitdir: *(.+)/.exec(await readTextOrEmpty(dotGitPath))?.[1];
  const head = await readRef(link ? resolve(checkout, link.trim()) : dotGitPath, 'HEAD');
  return /^ref: refs\/heads\/(.+)/.exec(head ?? '')?.[1];
}
