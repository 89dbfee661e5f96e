// Records which versions of files a checkout received from `baton resume`. They are sent with its next snapshot, so
// that the machine they came from can tell its own earlier changes from work that exists nowhere else.
import * as z from 'zod/mini';
import { defineJsonFile, type VersionedJsonFile } from '../../fs/json-file.ts';
import { getBatonPath } from '../../fs/paths.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { stringArray } from '../../utils/schemas.ts';

interface CheckoutLineage {
  /** The machine and checkout that the last changes came from, and when that session ended. */
  source: string;
  endedAt: number;
  /** Commit ids and `formatFileVersion` values, newest first. */
  versions: string[];
}

/** Without this file a later resume only becomes more cautious: it offers a worktree. */
export const LINEAGE_FILE: VersionedJsonFile<CheckoutLineage, [checkout: string]> = defineJsonFile({
  path: (checkout: string) => getBatonPath('resumed', `${hashToFileName(checkout)}.json`),
  version: 1,
  durability: 'cache',
  schema: () => z.object({ source: z.string(), endedAt: z.number(), versions: stringArray }),
});

/** `entry` is a tree entry's mode and object id, or `undefined` for a deleted file. */
export function formatFileVersion(gitPath: string, entry: string | undefined): string {
  return `${entry ?? 'deleted'}\t${gitPath}`;
}
