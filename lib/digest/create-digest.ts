// Reduces a transcript's events to a digest, without a model call.
// To add a field: write a reducer, register it in `createDigestBuilder`, and add the field to digest.ts.
import type { EventSink, TranscriptEvent } from '../claude-code/transcript/events.ts';
import { readFirstField, readHeadAndTailEvents } from '../claude-code/transcript/reader.ts';
import { listSubagentTranscripts, readSubagentEvents } from '../claude-code/transcript/subagents.ts';
import { MB, statIfExists } from '../fs/read.ts';
import { SessionFailureDetector } from '../fuel-cut/session-failures.ts';
import { createConstraintsReducer } from './constraints.ts';
import type { Digest } from './digest.ts';
import { createDirectoriesReducer, createEditedFilesReducer, toProjectPath } from './file-access.ts';
import {
  createActivityReducer,
  createLatestValuesReducer,
  createTitleReducer,
  createTodosReducer,
} from './reducers.ts';
import { scoreSentences } from './summary/score.ts';
import { selectSentences } from './summary/select.ts';
import { createTurnsReducer } from './summary/turns.ts';

/** What a hook has time to read, of a transcript and again of its subagents' transcripts. Most are shorter. */
const PARTIAL_SCAN_BYTES = 2 * MB;

interface DigestBuilder extends EventSink {
  /** Receives the events of the session's subagents. */
  subagentSink: EventSink;
  /** `fileTime` is used as the end time if no entry has a timestamp. */
  finish(fileTime: number): Omit<Digest, 'isWhole'>;
}

/** Returns `undefined` if the file is not a session transcript. `fullScan` lifts the limit on the bytes read. */
export async function createDigest(
  path: string,
  fileTime: number,
  { fullScan }: { fullScan?: boolean } = {},
): Promise<Digest | undefined> {
  const cwd = await readFirstField(path, 'cwd');
  if (cwd === undefined) return undefined;
  const builder = createDigestBuilder(cwd);
  const maxBytes = fullScan ? Number.POSITIVE_INFINITY : PARTIAL_SCAN_BYTES;
  // Subagents are read first, so that the session's own edits are the ones listed.
  const hasReadAllSubagents = await readSubagents(path, builder.subagentSink, maxBytes);
  const { isWhole } = await readHeadAndTailEvents(path, builder, maxBytes);
  return { ...builder.finish(fileTime), isWhole: isWhole && hasReadAllSubagents };
}

/** Returns false if it stopped at `maxBytes`. */
async function readSubagents(transcriptPath: string, sink: EventSink, maxBytes: number): Promise<boolean> {
  let totalBytes = 0;
  for (const path of await listSubagentTranscripts(transcriptPath)) {
    totalBytes += (await statIfExists(path))?.size ?? 0;
    if (totalBytes > maxBytes) return false;
    await readSubagentEvents(path, sink);
  }
  return true;
}

/** `cwd` is the directory in which the session started. */
export function createDigestBuilder(cwd: string): DigestBuilder {
  const failures = new SessionFailureDetector();
  const activity = createActivityReducer(cwd);
  const directories = createDirectoriesReducer(cwd);
  const editedFiles = createEditedFilesReducer(cwd);
  const latestValues = createLatestValuesReducer();
  const constraints = createConstraintsReducer();
  const turns = createTurnsReducer((path) => toProjectPath(path, cwd) !== undefined);
  const title = createTitleReducer();
  const todos = createTodosReducer();
  const reducers = [failures, activity, directories, editedFiles, latestValues, constraints, turns, title, todos];

  function addSubagentEvent(event: TranscriptEvent): void {
    directories.addAccesses(event);
    if (event.kind !== 'edit') return;
    editedFiles.add(event);
    activity.add(event);
  }

  return {
    add(event: TranscriptEvent): void {
      for (const reducer of reducers) reducer.add(event);
    },
    // A rewound turn is still in the transcript, and its edits may still be on disk.
    addDiscarded: directories.addAccesses,
    subagentSink: { add: addSubagentEvent, addDiscarded: directories.addAccesses },
    finish(fileTime: number): Omit<Digest, 'isWhole'> {
      const sign = failures.getReason();
      const { interruptions } = failures;
      const { hasContent, onlyGreets, isScript, isRealWork } = activity.getResult();
      // A session that only broke down is not empty: the briefing points to it.
      const isEmpty = !hasContent && !sign && interruptions < 2;
      const latest = latestValues.getResult();
      const summarizedTurns = turns.getResult();
      // The requests that only met API errors are withheld. The work before them is healthy.
      while (sign && summarizedTurns.at(-1)?.ending === 'failed') summarizedTurns.pop();
      return {
        kind: isEmpty ? 'empty' : isScript ? 'script' : 'person',
        isRealWork,
        cwd,
        ...directories.getResult(),
        title: onlyGreets || summarizedTurns.length === 0 ? undefined : title.getResult(),
        endedAt: fileTime,
        ...latest,
        story: selectSentences(scoreSentences(summarizedTurns, latest.branch !== undefined)),
        constraints: constraints.getResult(),
        todos: todos.getResult(),
        ...editedFiles.getResult(),
        sign,
        interruptions,
      };
    },
  };
}
