// Runs git's plumbing with a temporary index and object directory, so that the repository itself is only read.

import { execFile } from 'node:child_process';
import { copyFileSync, utimesSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, resolve } from 'node:path';
import { MB, statIfExists } from '../../fs/read.ts';
import { withTempDirectory } from '../../fs/temp-directory.ts';
import { writeFileInPlace } from '../../fs/write.ts';
import { MINUTE } from '../../utils/dates.ts';
import { getErrorCode, UserError } from '../../utils/errors.ts';
import { findProgram } from '../../utils/programs.ts';

export const MAX_GIT_OUTPUT_BYTES: number = 64 * MB;

const GIT_TIMEOUT_MS = 2 * MINUTE;

/** No hook runs, since `core.hooksPath` may point at files that have just arrived. The rest rejects `.git` aliases. */
const GIT_SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.protectNTFS=true',
  'core.protectHFS=true',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/**
 * Runs one git command and returns its output. `input` and the output are latin1 strings, one character per byte, so
 * that pack data and file names in any encoding pass through unchanged.
 */
export type GitRunner = (args: string[], input?: string) => Promise<string>;

export function createGitRunner(checkout: string, environment: NodeJS.ProcessEnv = {}): GitRunner {
  const program = findProgram('git');
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = process.env;
  const options = {
    cwd: checkout,
    env: { ...inherited, GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0', ...environment },
    encoding: 'buffer',
    maxBuffer: MAX_GIT_OUTPUT_BYTES,
    timeout: GIT_TIMEOUT_MS,
    windowsHide: true,
  } as const;
  return (args, input = '') =>
    new Promise((resolveOutput, reject) => {
      if (!program) throw new UserError('NOT_FOUND', 'Cannot transfer uncommitted changes: git is not on PATH');
      const child = execFile(program, [...GIT_SETTINGS, ...args], options, (cause, stdout, stderr) => {
        if (!cause) return resolveOutput(stdout.toString('latin1'));
        const isTooLarge = getErrorCode(cause) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
        const detail = stderr.toString().trim() || (isTooLarge ? 'its output is over 64 MB' : cause.message);
        const code = isTooLarge ? 'LIMIT_EXCEEDED' : 'COMMAND_FAILED';
        reject(new UserError(code, `git ${args[0]} failed in ${checkout}: ${detail}`, { cause }));
      });
      // If git exits before it has read its input, the callback above reports why.
      child.stdin?.on('error', () => undefined).end(input, 'latin1');
    });
}

export interface ScratchGit {
  checkout: string;
  /** Writes to the temporary index and the temporary object directory. */
  git: GitRunner;
}

/** Runs `use` with a copy of the index. With `storesObjects`, new objects go to the repository and outlive the call. */
export async function withScratchGit<T>(
  checkout: string,
  use: (scratch: ScratchGit) => Promise<T>,
  { storesObjects = false } = {},
): Promise<T> {
  const [indexPath = '', objectsPath = ''] = await getGitPaths(checkout, 'index', 'objects');
  return withTempDirectory(async (directory) => {
    const scratchIndex = join(directory, 'index');
    const scratchObjects = join(directory, 'objects');
    await writeFileInPlace(join(scratchObjects, 'info', 'alternates'), `${objectsPath}\n`);
    const indexStats = await statIfExists(indexPath);
    if (indexStats) {
      // The copy has git's stat cache. Git trusts that cache only for files that are older than the index.
      copyFileSync(indexPath, scratchIndex);
      utimesSync(scratchIndex, indexStats.atime, Math.floor(indexStats.mtimeMs / 1000));
    }
    const objectVariables = storesObjects ? {} : { GIT_OBJECT_DIRECTORY: scratchObjects };
    const git = createGitRunner(checkout, { GIT_INDEX_FILE: scratchIndex, ...objectVariables });
    return use({ checkout, git });
  });
}

/** Returns the absolute path of each of `names` in the git directory of `checkout`. */
export async function getGitPaths(checkout: string, ...names: string[]): Promise<string[]> {
  const output = await createGitRunner(checkout)(['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
  const paths = decodeGitText(output).trimEnd().split('\n');
  return paths.map((path) => resolve(checkout, path));
}

/** For a command that answers "no" with exit status 1. Returns `undefined` in that case, and else the output. */
export function queryGit(git: GitRunner, args: string[]): Promise<string | undefined> {
  return git(args).then(
    (output) => decodeGitText(output).trim(),
    (error: Error) => {
      if ((error.cause as { code?: unknown } | undefined)?.code !== 1) throw error;
      return undefined;
    },
  );
}

export async function isAncestor(git: GitRunner, ancestor: string, descendant: string): Promise<boolean> {
  return (await queryGit(git, ['merge-base', '--is-ancestor', ancestor, descendant])) !== undefined;
}

export function decodeGitText(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

export function splitRecords(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

export function joinRecords(records: string[]): string {
  return records.map((record) => `${record}\0`).join('');
}
