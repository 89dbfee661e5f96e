// Brings one session's copy in the master up to date, and writes only the bytes that are new.

import { createReadStream, createWriteStream } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { createGunzip } from 'node:zlib';
import glob from 'fast-glob';
import { getDirectorySlug, isArchived, TRANSCRIPTS_DIR } from '../../claude-code/transcript/files.ts';
import { getStatFingerprint } from '../../fs/fingerprint.ts';
import { CONFIG_DIR, HOME, joinPath, toPosixPath } from '../../fs/paths.ts';
import { MB, type OpenFile, pathExists, readDirectory, withOpenFile } from '../../fs/read.ts';
import { withTempDirectory } from '../../fs/temp-directory.ts';
import { removeFile } from '../../fs/write.ts';
import type { Session } from '../../history/session.ts';
import { compact } from '../../utils/collections.ts';
import { getErrorMessage, ignoreNotFound } from '../../utils/errors.ts';
import { hashBytes } from '../encryption.ts';
import { MANIFEST_FILE_NAME } from '../layout.ts';
import { createSnapshot, type SnapshotTarget } from './snapshot.ts';
import {
  listManifestChunks,
  MAIN_FILE_NAME,
  MAX_CHUNK_BYTES,
  PLAN_FILE_NAME,
  SESSION_FILE_PREFIX,
  type StoredChunk,
  type StoredFile,
  type TranscriptManifest,
  TranscriptStore,
} from './store.ts';

/** Each chunk takes about 3 ms to decrypt whatever its size, so a run of small ones is merged into one. */
const SMALL_CHUNK_BYTES = 128 * 1024;
const MAX_SMALL_CHUNKS = 24;

type SessionWithTranscript = Session & { transcript: string };

interface UploadOptions extends Pick<SnapshotTarget, 'isWithheld'> {
  /** The session's directory in the master. */
  directory: string;
  secretKey: string;
  /** A hash of `exclude`, or empty if it has no pattern. A snapshot that was taken under other patterns is not kept. */
  excludeHash: string;
  /** Whether the checkout is still in the state that this session left it in. Else the last snapshot is kept. */
  capturesCheckout: boolean;
}

/** Returns what the session's directory now holds. */
export async function uploadSession(
  session: SessionWithTranscript,
  { directory, secretKey, excludeHash, capturesCheckout, isWithheld }: UploadOptions,
): Promise<{ storedBytes: number; fileCount: number }> {
  const store = new TranscriptStore(directory, secretKey);
  const previous = await store.readManifest();
  const corruptNames = new Set(previous && (await store.findCorruptChunks(previous)));
  const isIntact = ({ chunks }: { chunks: StoredChunk[] }): boolean =>
    !chunks.some(({ name }) => corruptNames.has(name));
  const previousFiles = new Map(previous?.files.filter(isIntact).map((file) => [file.name, file]));

  const planName = await findPlanName(session.transcript);
  const files: StoredFile[] = [];
  for (const { name, path, maxBytes } of await listSessionFiles(session, planName, excludeHash !== '')) {
    const upload = (file: OpenFile): Promise<StoredFile> =>
      uploadFile(store, file, name, previousFiles.get(name), maxBytes);
    const stored = await withPlainFile(path, upload).catch(name === MAIN_FILE_NAME ? undefined : ignoreNotFound);
    if (stored) files.push(stored);
  }

  const manifest: TranscriptManifest = { ...getManifestFields(session), planName, files, excludeHash };
  const isReusable = previous?.excludeHash === excludeHash && previous.snapshot?.packs.every(isIntact);
  const previousSnapshot = isReusable ? previous.snapshot : undefined;
  if (capturesCheckout && (await pathExists(join(session.checkout, '.git')))) {
    const previousPacks = previousSnapshot?.packs ?? [];
    try {
      manifest.snapshot = await createSnapshot(session.checkout, { store, previousPacks, isWithheld });
    } catch (error) {
      manifest.snapshotError = getErrorMessage(error);
    }
  } else manifest.snapshot = previousSnapshot;

  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(manifest)), previous)) await store.writeManifest(manifest);
  const chunks = listManifestChunks(manifest);
  const expectedNames = new Set([MANIFEST_FILE_NAME, ...chunks.map(({ name }) => name)]);
  for (const name of await readDirectory(store.directory)) {
    if (!expectedNames.has(name)) await removeFile(joinPath(store.directory, name));
  }
  return { storedBytes: chunks.reduce((sum, { storedSize }) => sum + storedSize, 0), fileCount: expectedNames.size };
}

/** The next turn may have begun. What it wrote has not been checked against `exclude`, so it is left for later. */
async function listSessionFiles(
  { id, transcript, fingerprint }: SessionWithTranscript,
  planName: string | undefined,
  hasExclusions: boolean,
): Promise<{ name: string; path: string; maxBytes?: number }[]> {
  const [checkedBytes, checkedAt = 0] = fingerprint.split(' ').map(Number);
  const cwd = join(dirname(transcript), id);
  const entries = await glob('**', { cwd, dot: true, followSymbolicLinks: false, stats: true });
  const checked = entries.filter(({ stats }) => !hasExclusions || Math.floor(Number(stats?.mtimeMs)) <= checkedAt);
  const toName = (path: string): string =>
    SESSION_FILE_PREFIX + (isArchived(transcript) ? path.replace(/\.gz$/, '') : path);
  const paths = checked.map(({ path }) => path).sort();
  return compact(
    { name: MAIN_FILE_NAME, path: transcript, maxBytes: checkedBytes },
    ...paths.map((path) => ({ name: toName(path), path: join(cwd, path) })),
    planName && { name: PLAN_FILE_NAME, path: join(CONFIG_DIR, 'plans', `${planName}.md`) },
  );
}

function getManifestFields(session: SessionWithTranscript): Omit<TranscriptManifest, 'files' | 'excludeHash'> {
  const { id, fingerprint, endedAt, transcript, project, checkout, directory } = session;
  const transcriptDirectory = isArchived(transcript)
    ? join(TRANSCRIPTS_DIR, getDirectorySlug(directory))
    : dirname(transcript);
  return {
    sessionId: id,
    fingerprint,
    endedAt,
    paths: { home: HOME, configDirectory: CONFIG_DIR, transcriptDirectory, project: project.path, checkout },
    subdirectory: toPosixPath(relative(checkout, directory)),
  };
}

/** Keeps each leading chunk that the file still starts with, and uploads the rest of the file. */
async function uploadFile(
  store: TranscriptStore,
  { stats, readInto }: OpenFile,
  name: string,
  previous: StoredFile | undefined,
  maxBytes = stats.size,
): Promise<StoredFile> {
  const size = Math.min(stats.size, maxBytes);
  const fingerprint = `${getStatFingerprint(stats)} ${size}`;
  if (previous?.fingerprint === fingerprint) return previous;

  const candidates = previous?.chunks ?? [];
  const largeCount = candidates.findLastIndex((chunk) => chunk.size >= SMALL_CHUNK_BYTES) + 1;
  const reusable = candidates.length - largeCount < MAX_SMALL_CHUNKS ? candidates : candidates.slice(0, largeCount);
  const buffer = Buffer.allocUnsafe(Math.min(MAX_CHUNK_BYTES, size));
  const chunks: StoredChunk[] = [];
  let offset = 0;
  for (const chunk of reusable) {
    if (hashBytes(await readInto(buffer.subarray(0, chunk.size), offset)) !== chunk.hash) break;
    chunks.push(chunk);
    offset += chunk.size;
  }
  for (; offset < size; offset += buffer.length) {
    chunks.push(...(await store.writeChunks(await readInto(buffer.subarray(0, size - offset), offset))));
  }
  return { name, fingerprint, chunks };
}

/** Opens `path`, or a decompressed temporary copy if it is in Baton's archive. */
async function withPlainFile<T>(path: string, use: (file: OpenFile) => Promise<T>): Promise<T> {
  if (!isArchived(path) || path.startsWith(TRANSCRIPTS_DIR)) return withOpenFile(path, use);
  return withTempDirectory(async (directory) => {
    const copy = join(directory, basename(path));
    await pipeline(createReadStream(path), createGunzip(), createWriteStream(copy));
    return withOpenFile(copy, use);
  });
}

/** Claude Code names the plan file after the `slug` field, which it adds to every entry once the session has one. */
async function findPlanName(transcript: string): Promise<string | undefined> {
  const tail = await withPlainFile(transcript, ({ stats, readInto }) =>
    readInto(Buffer.allocUnsafe(MB), Math.max(0, stats.size - MB)),
  );
  return [...tail.toString().matchAll(/"slug":"([\p{L}\p{N}_-]+)"/gu)].at(-1)?.[1];
}
