// The digest: what Baton stores and shares about one session. Field names are part of the stored format.
import * as z from 'zod/mini';
import { optionalBoolean, optionalNumber, optionalString, stringArray } from '../utils/schemas.ts';
import { summarySchema } from './summary/summary.ts';

/**
 * Increment it when the same transcript would produce a different digest: the background job then rebuilds stored
 * digests. New fields must be optional, because machines on different versions read each other's digests.
 */
export const DIGEST_VERSION = 3;

export const constraintSchema = z.object({
  /** One sentence of a prompt. */
  text: z.string(),
  /** When the user stated it, in epoch milliseconds. */
  at: z.number(),
  /** The sentence permits something, so it ends any earlier constraint on the same subject. */
  isReversal: optionalBoolean,
});

const createGitStateSchema = () =>
  z.object({
    /** Absent if HEAD is detached. */
    branch: optionalString,
    /** Absent before the first commit. */
    head: optionalString,
    uncommittedCount: z.number(),
    /** The first few, relative to the checkout. */
    uncommittedFiles: stringArray,
    /** Commits of HEAD that are on no remote branch. Absent if the repository has no remote. */
    unpushedCount: optionalNumber,
    capturedAt: z.number(),
  });

export const digestSchema = z.lazy(() =>
  z.object({
    /** `empty` includes subagent transcripts, whose entries are all skipped. */
    kind: z.literal(['person', 'script', 'empty']),
    /** False for a quick question or a greeting. */
    isRealWork: z.boolean(),
    /** The directory in which the session started. */
    cwd: z.string(),
    /** `cwd`, then each directory that the session moved to. It ended in the last one. */
    folders: stringArray,
    /** Every other directory that the session or a subagent accessed. `exclude` is checked against all of them. */
    visited: stringArray,
    /** Absent if the session contains no request, such as one that only greets. */
    title: optionalString,
    branch: optionalString,
    /** The hash of the last commit that the session made. */
    commit: optionalString,
    /** The state of the checkout when the session ended. Only the background job sets it. */
    git: z.optional(createGitStateSchema()),
    endedAt: z.number(),
    briefedAt: optionalNumber,
    /** The summary. */
    story: summarySchema,
    /** Standing rules that the user stated or reversed, oldest first. */
    constraints: z.optional(z.array(constraintSchema)),
    todos: stringArray,
    /** The most recently edited files, relative to the session's directory if they are inside it. */
    files: stringArray,
    /** The number of edited files, including those that `files` omits. */
    fileCount: optionalNumber,
    /** The detected failure, as text for the user. */
    sign: optionalString,
    interruptions: z.number(),
    /** False if the middle of the transcript was skipped. */
    isWhole: z.boolean(),
  }),
);

/** All of its text is redacted and truncated. */
export type Digest = z.infer<typeof digestSchema>;
export type DigestConstraint = z.infer<typeof constraintSchema>;
export type GitState = z.infer<ReturnType<typeof createGitStateSchema>>;
