// The file system calls that lib/fs is built on. A hook makes them on Node's thread pool, which lets it meet its
// deadline while a directory blocks. They are counted, because Node cannot exit while one is pending.
import fs, { type Dirent, type MakeDirectoryOptions, type RmOptions, type Stats, type WriteFileOptions } from 'node:fs';

/** Each pending call holds a few kilobytes. */
const STAT_BATCH_SIZE = 512;

let isBlocking = false;
let pendingCount = 0;
let completedCount = 0;
let onIdle: (() => void) | undefined;

/** For a command with no deadline. Using the thread pool costs a large search 1.7 times an empty Node script. */
export function enableBlockingIo(): void {
  isBlocking = true;
}

export function isBlockingIo(): boolean {
  return isBlocking;
}

type NodeFunction = (...args: never[]) => unknown;

function callOnThreadPool<Result>(asyncFunction: NodeFunction, args: unknown[]): Promise<Result> {
  return new Promise((resolve, reject) => {
    const callback = (error: Error | null, result: Result): void => {
      pendingCount--;
      completedCount++;
      // The caller of this call may make another at once.
      if (onIdle && pendingCount === 0) setImmediate(() => pendingCount === 0 && onIdle?.());
      if (error) reject(error);
      else resolve(result);
    };
    Reflect.apply(asyncFunction, fs, [...args, callback]);
    pendingCount++;
  });
}

/** Combines the blocking and the callback form of a `node:fs` function into one that returns a promise. */
function adapt<Args extends unknown[], Result = void>(
  syncFunction: (...args: Args) => unknown,
  asyncFunction: NodeFunction,
): (...args: Args) => Promise<Result> {
  return (...args) =>
    isBlocking
      ? new Promise((resolve) => resolve(syncFunction(...args) as Result))
      : callOnThreadPool(asyncFunction, args);
}

type ReadArguments = [fd: number, buffer: Buffer, offset: number, length: number, position: number | null];

export const disk = {
  chmod: adapt<[path: string, mode: number]>(fs.chmodSync, fs.chmod),
  copyFile: adapt<[source: string, target: string, mode: number]>(fs.copyFileSync, fs.copyFile),
  link: adapt<[source: string, target: string]>(fs.linkSync, fs.link),
  mkdir: adapt<[path: string, options: MakeDirectoryOptions]>(fs.mkdirSync, fs.mkdir),
  open: adapt<[path: string, flags: number], number>(fs.openSync, fs.open),
  read: adapt<ReadArguments, number>(fs.readSync, fs.read),
  readdir: adapt<[path: string], string[]>(fs.readdirSync, fs.readdir),
  readdirWithTypes: adapt<[path: string, options: { withFileTypes: true }], Dirent[]>(fs.readdirSync, fs.readdir),
  readlink: adapt<[path: string], string>(fs.readlinkSync, fs.readlink),
  // Only the native version returns the true letter case of a path on Windows and macOS.
  realpath: adapt<[path: string], string>(fs.realpathSync.native, fs.realpath.native),
  rename: adapt<[source: string, target: string]>(fs.renameSync, fs.rename),
  rm: adapt<[path: string, options: RmOptions]>(fs.rmSync, fs.rm),
  stat: adapt<[path: string], Stats>(fs.statSync, fs.stat),
  unlink: adapt<[path: string]>(fs.unlinkSync, fs.unlink),
  writeFile: adapt<[path: string, data: string | Buffer, options: WriteFileOptions]>(fs.writeFileSync, fs.writeFile),
};

/**
 * Maps each path's stats, or `undefined` if its `stat` fails, through `select`.
 * A directory that blocks would occupy every thread, so use it on one that has just responded.
 */
export async function statEach<T>(paths: readonly string[], select: (stats?: Stats) => T): Promise<T[]> {
  if (isBlocking) return paths.map((path) => select(tryStatSync(path)));
  const statOne = (path: string): Promise<T> => callOnThreadPool<Stats>(fs.stat, [path]).then(select, () => select());
  const results: T[] = [];
  for (let start = 0; start < paths.length; start += STAT_BATCH_SIZE) {
    results.push(...(await Promise.all(paths.slice(start, start + STAT_BATCH_SIZE).map(statOne))));
  }
  return results;
}

function tryStatSync(path: string): Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}

export function hasPendingIo(): boolean {
  return pendingCount > 0;
}

/** Resolves when no call is pending. It supports one caller at a time. */
export async function waitForIoIdle(): Promise<void> {
  if (pendingCount > 0) {
    await new Promise<void>((resolve) => {
      onIdle = resolve;
    });
  }
  onIdle = undefined;
}

/** Resolves when calls have been pending for `timeoutMs` and none has completed. */
export function waitForIoStall(timeoutMs: number): Promise<void> {
  return new Promise((resolve) => {
    let previousCompletedCount = -1;
    setInterval(() => {
      if (pendingCount > 0 && completedCount === previousCompletedCount) resolve();
      previousCompletedCount = pendingCount > 0 ? completedCount : -1;
    }, timeoutMs).unref();
  });
}
