import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeDirectory } from './write.ts';

/** Calls `use` with a new private directory, and then removes it. */
export async function withTempDirectory<T>(use: (directory: string) => Promise<T>): Promise<T> {
  const directory = mkdtempSync(join(tmpdir(), 'baton-'));
  try {
    return await use(directory);
  } finally {
    await removeDirectory(directory);
  }
}
