// Writes another machine's session into Claude Code's directory under a new id, so each transcript keeps one writer.
import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getDirectorySlug, TRANSCRIPTS_DIR } from '../claude-code/transcript/files.ts';
import { CONFIG_DIR, HOME, isSubpath } from '../fs/paths.ts';
import { MB, pathExists } from '../fs/read.ts';
import { createDirectory, removeDirectory, renameWithRetry, writeFileInPlace } from '../fs/write.ts';
import {
  MAIN_FILE_NAME,
  PLAN_FILE_NAME,
  SESSION_FILE_PREFIX,
  type TranscriptManifest,
  type TranscriptStore,
} from '../sharing/transcripts/store.ts';
import { UserError } from '../utils/errors.ts';
import { isObject, type Json, type JsonObject, tryParseJson } from '../utils/json.ts';
import { createPathMapper, type PathMapping } from './map-paths.ts';

const NEWLINE = 10;
/** Logged requests repeat whole messages, and the backups that `file-history` entries name are not shared. */
const DROPPED_ENTRY = /^\{"type":"(?:api-request|file-history)/;

export interface ForkDestination {
  project: string;
  checkout: string;
  /** The directory in which Claude Code will start. */
  directory: string;
}

interface StagedFork {
  sessionId: string;
  /** Ends the transcript with `notice`, which is for Claude, and moves the files to where Claude Code finds them. */
  commit(notice: string): Promise<void>;
}

/** Downloads and verifies the session, and passes it to `use`. Nothing remains unless `use` commits it. */
export async function withStagedFork<T>(
  { manifest, store }: { manifest: TranscriptManifest; store: TranscriptStore },
  destination: ForkDestination,
  use: (fork: StagedFork) => Promise<T>,
): Promise<T> {
  const sessionId = randomUUID();
  const transcriptDirectory = join(TRANSCRIPTS_DIR, getDirectorySlug(destination.directory));
  // The fork gets its own plan file too: on the way back, the original is still there.
  const planName = manifest.planName && `${manifest.planName.replace(/-[\da-f]{8}$/, '')}-${sessionId.slice(0, 8)}`;
  const planPath = join(CONFIG_DIR, 'plans', `${planName}.md`);
  const mapPaths = createPathMapper(
    listPathMappings(manifest, destination, { sessionDirectory: join(transcriptDirectory, sessionId), planPath }),
  );

  let lastEntry: JsonObject = {};
  const rewriteEntry = (original: Json): Json => {
    const entry = mapPaths(original);
    if (!isObject(entry)) return entry;
    if (entry.sessionId) entry.sessionId = sessionId;
    if (planName && entry.slug === manifest.planName) entry.slug = planName;
    if (entry.uuid && entry.isSidechain === false) lastEntry = entry;
    return entry;
  };

  // It is on the transcripts' file system, so the renames are atomic. The caller's lock makes a fixed name safe.
  const stagingDirectory = join(transcriptDirectory, '.baton-resume');
  const getStagedPath = (name: string): string => resolve(stagingDirectory, name);
  const commit = async (notice: string): Promise<void> => {
    const entry = createNoticeEntry(notice, lastEntry, destination.directory);
    await writeFileInPlace(getStagedPath(MAIN_FILE_NAME), `${JSON.stringify(entry)}\n`, { flag: 'a' });
    const moves = [
      [PLAN_FILE_NAME, planPath],
      [SESSION_FILE_PREFIX, join(transcriptDirectory, sessionId)],
      [MAIN_FILE_NAME, join(transcriptDirectory, `${sessionId}.jsonl`)],
    ] as const;
    for (const [name, target] of moves) {
      if (!(await pathExists(getStagedPath(name)))) continue;
      await createDirectory(dirname(target));
      await renameWithRetry(getStagedPath(name), target);
    }
  };

  await removeDirectory(stagingDirectory);
  try {
    for (const { name, chunks } of manifest.files) {
      const path = getStagedPath(name);
      if (!isSubpath(stagingDirectory, path)) {
        const message = `Cannot resume: the file name ${name} leads outside the session's directory`;
        throw new UserError('INVALID_FILE', message);
      }
      const isTranscript = name === MAIN_FILE_NAME || /^session\/subagents\/.*\.jsonl$/.test(name);
      const bytes = store.readChunks(chunks);
      const content = isTranscript ? rewriteLines(bytes, rewriteEntry) : bytes;
      await createDirectory(dirname(path));
      await pipeline(content, createWriteStream(path, { mode: 0o600, highWaterMark: MB / 4 }));
    }
    return await use({ sessionId, commit });
  } finally {
    await removeDirectory(stagingDirectory);
  }
}

function listPathMappings(
  { paths, sessionId, planName }: TranscriptManifest,
  destination: ForkDestination,
  fork: { sessionDirectory: string; planPath: string },
): PathMapping[] {
  const joinSource = (...parts: string[]): string => parts.join(paths.home.startsWith('/') ? '/' : '\\');
  const memoryParent = joinSource(paths.configDirectory, 'projects', getDirectorySlug(paths.project));
  return [
    [joinSource(paths.transcriptDirectory, sessionId), fork.sessionDirectory],
    [joinSource(paths.configDirectory, 'plans', `${planName}.md`), fork.planPath],
    [joinSource(memoryParent, 'memory'), join(TRANSCRIPTS_DIR, getDirectorySlug(destination.project), 'memory')],
    [paths.transcriptDirectory, dirname(fork.sessionDirectory)],
    [paths.checkout, destination.checkout],
    [paths.project, destination.project],
    [paths.configDirectory, CONFIG_DIR],
    [paths.home, HOME],
  ];
}

/** A line that does not parse, such as one that Claude Code was still writing, is dropped. */
async function* rewriteLines(chunks: AsyncIterable<Buffer>, rewrite: (entry: Json) => Json): AsyncGenerator<string> {
  const rewriteLine = (pieces: Buffer[]): string => {
    const line = Buffer.concat(pieces).toString();
    const entry = DROPPED_ENTRY.test(line) ? undefined : tryParseJson(line);
    return entry === undefined ? '' : `${JSON.stringify(rewrite(entry as Json))}\n`;
  };
  let pending: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield rewriteLine([...pending, chunk.subarray(start, end)]);
      pending = [];
      start = end + 1;
    }
    pending.push(chunk.subarray(start));
  }
  yield rewriteLine(pending);
}

/** The entry that Claude Code itself writes for a hook's context: the model reads it, and it is not a user's prompt. */
function createNoticeEntry(notice: string, parent: JsonObject, cwd: string): object {
  const { uuid: parentUuid = null, sessionId, version, gitBranch, slug } = parent;
  return {
    parentUuid,
    isSidechain: false,
    attachment: {
      type: 'hook_additional_context',
      content: [notice],
      hookName: 'baton resume',
      toolUseID: 'baton resume',
      hookEvent: 'SessionStart',
    },
    type: 'attachment',
    uuid: randomUUID(),
    timestamp: new Date().toISOString(),
    ...{ cwd, sessionId, version, gitBranch, slug },
  };
}
