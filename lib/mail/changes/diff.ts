// What a message changed in the receiver's repository, as a summary and a patch.

import { basename, resolve } from 'node:path';
import { findClientRecord, getClientCheckout } from '../../context/client-records.ts';
import { loadProjectContext, type ProjectContext } from '../../context/project-context.ts';
import { joinPath, toPosixPath } from '../../fs/paths.ts';
import { pathExists } from '../../fs/read.ts';
import { withTempDirectory } from '../../fs/temp-directory.ts';
import { writeFileInPlace } from '../../fs/write.ts';
import { allocateBudget } from '../../output/budget.ts';
import { resolveMovedPath } from '../../projects/moves.ts';
import { findSecrets } from '../../secrets/secrets.ts';
import { UserError } from '../../utils/errors.ts';
import { truncateEnd } from '../../utils/text.ts';
import { isLocalAddress } from '../context.ts';
import { isActive, type Thread } from '../ledger/lifecycle.ts';
import { createReadDenyMatcher } from './read-rules.ts';
import { findStartEvent, listCommits, type StartingPoint } from './record-changes.ts';
import {
  type ChangedFile,
  compareSnapshots,
  createSnapshot,
  type GitLocation,
  readPatchesByPath,
  runSafeGit,
  type WorkingTreeSnapshot,
} from './snapshot.ts';
import type { UnmergedWork } from './unmerged.ts';

/** Claude Code truncates a command's output at 30,000 characters. */
const MAX_PATCH_CHARS = 20_000;
const MAX_PATCH_FILES = 40;
/** A hunk from the middle of such a file has nothing that marks it as a secret. */
const CREDENTIAL_FILE_PATTERN =
  /^\.env(?!.*\.(?:example|sample|template)$)(?:\..+)?$|\.(?:env|pem|key|p8|ppk)$|^id_(?:rsa|dsa|ecdsa|ed25519)$|^\.(?:netrc|pgpass)$/i;

export interface ThreadDiff {
  files: Omit<ChangedFile, 'range'>[];
  commits: { hash: string; subject: string }[];
  /** Redacted, and at most `MAX_PATCH_CHARS` long plus one header per file. */
  patch: string;
  isTruncated: boolean;
  /** A snapshot is missing, so uncommitted changes may be absent, or unrelated ones included. */
  isApproximate?: boolean;
  omittedPaths?: string[];
  unavailable?: 'other-machine' | 'no-repository' | 'not-started';
}

const EMPTY_DIFF: ThreadDiff = { files: [], commits: [], patch: '', isTruncated: false };

/** With `paths`, the patch covers only those files and directories. An unfinished message is compared as it is now. */
export async function readThreadDiff(
  location: ProjectContext,
  thread: Thread,
  paths: string[] = [],
): Promise<ThreadDiff> {
  const { app } = location;
  const { id, to, at } = thread.message;
  if (!isLocalAddress(location, to)) return { ...EMPTY_DIFF, unavailable: 'other-machine' };
  const start = findStartEvent(thread);
  const report = isActive(thread) ? undefined : thread.history.findLast((event) => event !== start && event.diffStat);
  const receiver = await loadProjectContext(resolveMovedPath(app.registry, to.path, at));
  const workDirectory = report?.checkout ?? (await findAssigneeCheckout(thread));
  const work = workDirectory && (await pathExists(workDirectory)) ? await loadProjectContext(workDirectory) : receiver;
  if (receiver.isExcluded || work.isExcluded) {
    throw new UserError('EXCLUDED', `Cannot show the changes of ${id}: config.json excludes its project.`);
  }
  if (!receiver.repository) return { ...EMPTY_DIFF, unavailable: 'no-repository' };
  if (!start) return { ...EMPTY_DIFF, unavailable: 'not-started' };

  // The ledger must not be able to point this command at an unrelated repository.
  const { checkout } = work.project.path === receiver.project.path ? work : receiver;
  const diff = await readDiff(location, { checkout, otherCheckout: receiver.checkout, start, end: report, paths });
  // A message that was closed without a report has no end point, so later changes are included.
  return report || isActive(thread) ? diff : { ...diff, isApproximate: true };
}

/** Returns everything that `mergeWork` would merge: the whole branch, and the worktree as it is now. */
export async function readUnmergedDiff(location: ProjectContext, work: UnmergedWork): Promise<ThreadDiff> {
  const { targetPath, checkout, commit } = work;
  const base = await runSafeGit({ checkout: targetPath }, ['merge-base', 'HEAD', commit]);
  const start = { commit: base, tree: base, at: 0 };
  if (work.uncommittedCount > 0) return readDiff(location, { checkout, otherCheckout: targetPath, start });
  // The worktree may have been removed.
  return readDiff(location, { checkout: targetPath, otherCheckout: checkout, start, end: { commit, tree: commit } });
}

async function findAssigneeCheckout({ assignee }: Thread): Promise<string | undefined> {
  const record = await findClientRecord({ session: assignee?.session, isAttended: true });
  return record ? getClientCheckout(record) : assignee?.checkout;
}

interface DiffRequest {
  /** The checkout in which git runs. */
  checkout: string;
  /** The `Read` rules of this checkout apply too. */
  otherCheckout: string;
  start: StartingPoint;
  /** By default, the present state of `checkout`. */
  end?: WorkingTreeSnapshot;
  paths?: string[];
}

async function readDiff(location: ProjectContext, request: DiffRequest): Promise<ThreadDiff> {
  const { checkout } = request;
  if (request.end) return buildDiff(location, { checkout }, request);
  // Git writes the snapshot to a temporary directory, because a sandboxed caller cannot write to the repository.
  return withTempDirectory(async (directory) => {
    const objectDirectory = await runSafeGit({ checkout }, ['rev-parse', '--git-path', 'objects']);
    await writeFileInPlace(joinPath(directory, 'info', 'alternates'), `${resolve(checkout, objectDirectory ?? '')}\n`);
    const git = { checkout, env: { GIT_OBJECT_DIRECTORY: directory } };
    return buildDiff(location, git, { ...request, end: await createSnapshot(git) });
  });
}

async function buildDiff(location: ProjectContext, git: GitLocation, request: DiffRequest): Promise<ThreadDiff> {
  const { checkout, otherCheckout, start, end, paths = [] } = request;
  const [comparison, commits = []] = end
    ? await Promise.all([compareSnapshots(git, start, end), listCommits(git, start, end)])
    : [];
  if (!comparison) return { ...EMPTY_DIFF, unavailable: 'no-repository' };

  const prefixes = paths.map((path) => `${toPosixPath(path).replace(/^\.\/|\/$/g, '')}/`.normalize());
  const selectedFiles = comparison.files.filter(
    ({ path }) => paths.length === 0 || prefixes.some((prefix) => `${path}/`.normalize().startsWith(prefix)),
  );
  const isReadDenied = await createReadDenyMatcher([location.checkout, checkout, otherCheckout]);
  const isWithheld = (path: string): boolean =>
    CREDENTIAL_FILE_PATTERN.test(basename(path)) || isReadDenied(path) || location.app.isExcluded(path);
  const shownFiles = selectedFiles.slice(0, MAX_PATCH_FILES);
  const readableFiles = shownFiles.filter(
    ({ path }) => !isWithheld(resolve(checkout, path)) && !isWithheld(resolve(otherCheckout, path)),
  );
  const texts = await readPatches(git, readableFiles);
  const patches = shownFiles.map((file) => ({
    header: `=== ${file.path} (${file.isCommitted ? 'committed' : 'not committed'})`,
    text: texts.get(file) ?? '(withheld: a credential file, or denied by a rule)',
  }));

  // Short patches are shown whole, and the long ones share the rest, so that a lock file cannot displace the source.
  const maxLengths = allocateBudget(
    patches.map(({ text }) => ({ length: text.length })),
    MAX_PATCH_CHARS,
  );
  const fitted = patches.map(({ header, text }, index) => `${header}\n${truncateEnd(text, maxLengths[index] ?? 0)}`);
  const isTruncated =
    selectedFiles.length > MAX_PATCH_FILES || patches.some(({ text }, index) => text.length !== maxLengths[index]);
  return {
    files: comparison.files.map(({ range, ...file }) => file),
    commits: commits.map(({ hash, subject }) => ({ hash, subject })),
    patch: fitted.join('\n'),
    isTruncated,
    isApproximate: comparison.isApproximate || undefined,
    omittedPaths: end?.omittedPaths,
  };
}

/** Runs git once for each compared range, because spawning it takes longer than a file's diff. */
async function readPatches(git: GitLocation, files: ChangedFile[]): Promise<Map<ChangedFile, string>> {
  const texts = new Map<ChangedFile, string>();
  for (const range of new Set(files.map((file) => file.range))) {
    const group = files.filter((file) => file.range === range);
    const paths = group.map(({ path }) => path);
    const patches = await readPatchesByPath(git, range, paths);
    for (const file of group) texts.set(file, formatPatch(file, patches.get(file.path)));
  }
  return texts;
}

function formatPatch({ added }: ChangedFile, patch: string | undefined): string {
  if (added === undefined) return '(binary)';
  if (patch === undefined) return '(git could not compare it)';
  // The margin lets a secret that spans the final cut be found whole.
  const body = patch.slice(0, 2 * MAX_PATCH_CHARS).replace(/^(?:diff --git .*\n|index .*\n)/gm, '');
  return redactPatch(body.replace(/^--- .*\n\+\+\+ .*\n(?=@@)/m, ''));
}

/** Searches the lines without their `+` and `-` prefixes, which would hide a secret that starts a line. */
function redactPatch(patch: string): string {
  const secrets = findSecrets(patch.replace(/^[+-]/gm, ' '));
  return secrets.reduceRight((text, { start, end }) => `${text.slice(0, start)}[redacted]${text.slice(end)}`, patch);
}
