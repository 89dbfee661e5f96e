// Detects that a file or a directory is unchanged, without reading it.
import type { Stats } from 'node:fs';
import { statEach } from './disk.ts';
import { statIfExists } from './read.ts';

const TIMESTAMP_RESOLUTION_MS = { coarse: 2000, fine: 20 };

/** A tool can restore a file's size and modification time, but the system sets the change time at every write. */
export function getStatFingerprint(stats?: Stats): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** Returns an empty string for each path that is not a regular file. It blocks only in a command. */
export function readFileFingerprints(paths: readonly string[]): Promise<string[]> {
  return statEach(paths, (stats) => (stats?.isFile() ? getStatFingerprint(stats) : ''));
}

/** Whether a fingerprint taken after `now` is reliable. A second write within one clock tick would not change it. */
export function isTimestampStable(stats: Stats | undefined, now: number): boolean {
  if (!stats) return true;
  return stats.ctimeMs < now - TIMESTAMP_RESOLUTION_MS[stats.ctimeMs % 10 === 0 ? 'coarse' : 'fine'];
}

/** Changes when a file is added to `directory` or removed. Returns an empty string while it is not yet reliable. */
export async function readDirectoryFingerprint(directory: string): Promise<string> {
  const now = Date.now();
  const stats = await statIfExists(directory);
  return isTimestampStable(stats, now) ? getStatFingerprint(stats) || 'none' : '';
}
