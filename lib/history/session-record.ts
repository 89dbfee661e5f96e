// sessions/<transcript directory>/<id>.json: a session's digest, with what it needs to outlast the transcript.
import * as z from 'zod/mini';
import { DIGEST_VERSION, type Digest, digestSchema } from '../digest/digest.ts';
import { defineJsonFile } from '../fs/json-file.ts';
import { getBatonPath, joinPath } from '../fs/paths.ts';
import { optionalNumber, optionalString, stringArray } from '../utils/schemas.ts';

export const SESSIONS_DIR: string = getBatonPath('sessions');

const createRecordSchema = () =>
  z.object({
    machine: z.string(),
    /** The directory where the session ended. */
    folder: z.string(),
    /** Its project at that time. The current one is resolved when the record is read. */
    project: z.object({ path: z.string(), ids: stringArray }),
    /** The transcript's size and modification time when it was digested. */
    size: z.number(),
    changedAt: z.number(),
    /** The archive directory that holds its copy. */
    copy: optionalString,
    /** Why the transcript was removed: by Claude Code's retention, or by the user. */
    fate: z.optional(z.literal(['cleaned', 'deleted'])),
    digestVersion: optionalNumber,
    /** Rebuilt from the archive if it is missing or invalid. */
    digest: z.catch(z.optional(digestSchema), undefined),
  });

export type SessionRecord = z.infer<ReturnType<typeof createRecordSchema>>;

export function getSessionRecordPath(indexName: string, id: string): string {
  return joinPath(SESSIONS_DIR, indexName, `${id}.json`);
}

export const SESSION_RECORD_FILE = defineJsonFile({
  path: getSessionRecordPath,
  version: 1,
  schema: createRecordSchema,
  durability: 'rebuildable',
});

/** Whether digesting the same transcript again would give the same result. */
export function hasFinalDigest(record: SessionRecord): record is SessionRecord & { digest: Digest } {
  return record.digest?.isWhole === true && record.digestVersion === DIGEST_VERSION;
}
