// One session's directory in the master:
//
//   <machine directory>/transcripts/<session id>/
//     manifest.age    the session's files and git packs, each as a list of chunks
//     <random>.age    one chunk. Chunks are immutable, so a turn uploads only the bytes that it appended
import { randomBytes } from 'node:crypto';
import * as z from 'zod/mini';
import { discardError } from '../../fs/debug-log.ts';
import { joinPath } from '../../fs/paths.ts';
import { MB, readFile, statIfExists } from '../../fs/read.ts';
import { writeFileAtomic } from '../../fs/write.ts';
import { UserError } from '../../utils/errors.ts';
import { isObject, tryParseJson } from '../../utils/json.ts';
import { optionalString, stringArray } from '../../utils/schemas.ts';
import { decryptBytes, encryptBytes, hashBytes } from '../encryption.ts';
import { MANIFEST_FILE_NAME } from '../layout.ts';

export const MAX_CHUNK_BYTES: number = MB;
/** The name of the session's own transcript in `files`. */
export const MAIN_FILE_NAME = 'transcript.jsonl';
export const PLAN_FILE_NAME = 'plan.md';
/** The prefix of tool results and subagent transcripts in `files`. */
export const SESSION_FILE_PREFIX = 'session/';

const MANIFEST_VERSION = 1;
const MAX_MANIFEST_BYTES = 32 * MB;

const objectId = z.string().check(z.regex(/^[\da-f]{40,64}$/));
const chunkSchema = z.object({
  name: z.string().check(z.regex(/^[\da-f]+\.age$/)),
  /** `size` and `hash` are those of the plaintext. */
  size: z.int().check(z.lte(MAX_CHUNK_BYTES)),
  hash: z.string(),
  storedSize: z.int(),
});
const fileSchema = z.object({ name: z.string(), fingerprint: z.string(), chunks: z.array(chunkSchema) });
/** `id` is the last commit of a `commits` pack, and a hash of the object ids of a `files` pack. */
const packSchema = z.object({ kind: z.literal(['commits', 'files']), id: z.string(), chunks: z.array(chunkSchema) });

const snapshotSchema = z.object({
  branch: optionalString,
  head: z.optional(objectId),
  tree: objectId,
  /** Changed files that are not in `tree`: too large, or a nested repository. */
  omittedFiles: stringArray,
  packs: z.array(packSchema),
  /** The earlier versions that these changes were built on: see lineage.ts. */
  baseVersions: stringArray,
});

const manifestSchema = z.object({
  sessionId: z.string(),
  fingerprint: z.string(),
  endedAt: z.number(),
  /** Absolute paths on the source machine, in its own notation. */
  paths: z.object({
    home: z.string(),
    configDirectory: z.string(),
    transcriptDirectory: z.string(),
    project: z.string(),
    checkout: z.string(),
  }),
  /** The session's working directory, relative to the checkout. */
  subdirectory: z.string(),
  planName: z.optional(z.string().check(z.regex(/^[\p{L}\p{N}_-]+$/u))),
  files: z.array(fileSchema),
  excludeHash: z.string(),
  snapshot: z.optional(snapshotSchema),
  /** Why the checkout has no snapshot. */
  snapshotError: optionalString,
});

export type StoredChunk = z.infer<typeof chunkSchema>;
export type StoredFile = z.infer<typeof fileSchema>;
export type StoredPack = z.infer<typeof packSchema>;
export type CheckoutSnapshot = z.infer<typeof snapshotSchema>;
export type TranscriptManifest = z.infer<typeof manifestSchema>;

export class TranscriptStore {
  readonly directory: string;
  private readonly secretKey: string;

  constructor(directory: string, secretKey: string) {
    this.directory = directory;
    this.secretKey = secretKey;
  }

  /** Returns `undefined` if the manifest is missing, incomplete or encrypted with another key. */
  async readManifest(): Promise<TranscriptManifest | undefined> {
    const stored = tryParseJson((await this.readDecrypted(MANIFEST_FILE_NAME, MAX_MANIFEST_BYTES))?.toString() ?? '');
    if (isObject(stored) && Number(stored.version) > MANIFEST_VERSION) {
      throw new UserError(
        'UNSUPPORTED_VERSION',
        `Cannot read ${this.directory}: a newer Baton wrote format version ${stored.version}, expected ` +
          `${MANIFEST_VERSION}. Upgrade Baton on this machine.`,
      );
    }
    return manifestSchema.safeParse(stored).data;
  }

  async writeManifest(manifest: TranscriptManifest): Promise<void> {
    const json = JSON.stringify({ version: MANIFEST_VERSION, ...manifest });
    await this.writeEncrypted(MANIFEST_FILE_NAME, Buffer.from(json));
  }

  /** Returns the names of the chunks that are missing or have the wrong size. */
  async findCorruptChunks(manifest: TranscriptManifest): Promise<string[]> {
    const names: string[] = [];
    for (const { name, storedSize } of listManifestChunks(manifest)) {
      if ((await statIfExists(joinPath(this.directory, name)))?.size !== storedSize) names.push(name);
    }
    return names;
  }

  /** Yields the verified plaintext of each chunk. */
  async *readChunks(chunks: StoredChunk[]): AsyncGenerator<Buffer> {
    for (const { name, hash } of chunks) {
      const bytes = await this.readDecrypted(name, MAX_CHUNK_BYTES);
      if (!bytes || hashBytes(bytes) !== hash) throw this.createIncompleteCopyError(name);
      yield bytes;
    }
  }

  async writeChunks(bytes: Buffer): Promise<StoredChunk[]> {
    const chunks: StoredChunk[] = [];
    for (let offset = 0; offset < bytes.length; offset += MAX_CHUNK_BYTES) {
      const plaintext = bytes.subarray(offset, offset + MAX_CHUNK_BYTES);
      // A name derived from the content would let an observer confirm a guess of it.
      const name = `${randomBytes(8).toString('hex')}.age`;
      const storedSize = await this.writeEncrypted(name, plaintext);
      chunks.push({ name, size: plaintext.length, hash: hashBytes(plaintext), storedSize });
    }
    return chunks;
  }

  createIncompleteCopyError(name: string): UserError {
    return new UserError(
      'INVALID_FILE',
      `Cannot resume: the session has not arrived completely (${joinPath(this.directory, name)} is missing or corrupt). ` +
        'Nothing was changed. Wait for your sync tool, then run baton resume again.',
    );
  }

  private async readDecrypted(name: string, maxBytes: number): Promise<Buffer | undefined> {
    // Incompressible data grows slightly when it is stored.
    const file = await readFile(joinPath(this.directory, name), maxBytes + MB);
    return file && decryptBytes(this.secretKey, file.bytes, maxBytes).catch(discardError('decrypt transcript'));
  }

  private async writeEncrypted(name: string, plaintext: Buffer): Promise<number> {
    const ciphertext = await encryptBytes(this.secretKey, plaintext);
    await writeFileAtomic(joinPath(this.directory, name), ciphertext);
    return ciphertext.length;
  }
}

export function listManifestChunks({ files, snapshot }: TranscriptManifest): StoredChunk[] {
  return [...files, ...(snapshot?.packs ?? [])].flatMap(({ chunks }) => chunks);
}
