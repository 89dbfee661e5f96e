// Reads the events on a transcript's active branch. Turns undone by `/rewind` never reach the sink's `add`.
import { MB, type OpenFile, withOpenFile } from '../../fs/read.ts';
import { isObject } from '../../utils/json.ts';
import type { EventSink, TranscriptEvent } from './events.ts';
import { isArchived } from './files.ts';
import { findTailOffset, forEachJsonLine, readChunks, readGzipChunks } from './lines.ts';
import { type TurnEvents, TurnTree } from './turn-tree.ts';

const TAIL_PARSE_BUDGET = 4 * MB;
/** The active branch is known only at the end of the file. Events are buffered up to this size, else read twice. */
const MAX_BUFFERED_CHARS = 8 * MB;
const EVENT_OVERHEAD_CHARS = 200;

interface ByteRange {
  start?: number;
  end?: number;
}

interface StreamOptions extends ByteRange {
  isSubagent?: boolean;
}

interface StreamResult {
  parsedBytes: number;
  /** Whether a turn after the first continues from an entry outside the range, as after a `/rewind` to before it. */
  hasDetachedTurn: boolean;
  hasPrivateText: boolean;
}

function openChunks(path: string, file: OpenFile, { start = 0, end }: ByteRange = {}): AsyncIterable<Buffer> {
  return isArchived(path) ? readGzipChunks(path) : readChunks(file, start, end);
}

async function streamEvents(
  path: string,
  file: OpenFile,
  sink: EventSink,
  options: StreamOptions = {},
): Promise<StreamResult> {
  const { start = 0, isSubagent } = options;
  const decodeLines = (tree: TurnTree, visit: (decoded: TurnEvents, offset: number) => void): Promise<number> =>
    forEachJsonLine(openChunks(path, file, options), (line, offset) => {
      const decoded = tree.addLine(line);
      if (sink.filter) decoded.events = decoded.events.filter(sink.filter);
      if (decoded.events.length > 0) visit(decoded, start + offset);
    });
  const createTree = (): TurnTree => new TurnTree({ isSubagent, includesToolOutput: sink.includesToolOutput });

  const tree = createTree();
  let buffered: [TurnEvents, number][] = [];
  let bufferedChars = 0;
  const parsedBytes = await decodeLines(tree, (decoded, offset) => {
    for (const event of decoded.events) bufferedChars += getEventSize(event);
    if (bufferedChars > MAX_BUFFERED_CHARS) buffered = [];
    else buffered.push([decoded, offset]);
  });

  const isActive = tree.getActiveBranch();
  const emit = ({ turn, events }: TurnEvents, offset: number): void => {
    for (const event of events) {
      if (isActive(turn)) sink.add(event, offset);
      else sink.addDiscarded?.(event);
    }
  };
  if (bufferedChars > MAX_BUFFERED_CHARS) await decodeLines(createTree(), emit);
  else for (const [decoded, offset] of buffered) emit(decoded, offset);
  return {
    parsedBytes,
    hasDetachedTurn: tree.hasDetachedTurn,
    hasPrivateText: tree.decoder.privateText.hasPrivateText(),
  };
}

function getEventSize(event: TranscriptEvent): number {
  const text = 'text' in event ? event.text : 'signature' in event ? event.signature : '';
  return EVENT_OVERHEAD_CHARS + text.length;
}

/** Reads a live or archived transcript. `options.start` applies only to a live one, and must be the offset of a line. */
export function readEvents(path: string, sink: EventSink, options?: StreamOptions): Promise<StreamResult> {
  return withOpenFile(path, (file) => streamEvents(path, file, sink, options));
}

export async function readAllEvents(path: string, sink: EventSink): Promise<void> {
  await readEvents(path, sink);
}

/** Of a live transcript over `maxBytes`, reads only the head, which has the goal, and the tail. */
export function readHeadAndTailEvents(path: string, sink: EventSink, maxBytes: number): Promise<{ isWhole: boolean }> {
  return withOpenFile(path, async (file) => {
    const headBytes = Math.floor(maxBytes / 8);
    const isShort = isArchived(path) || file.stats.size <= maxBytes;
    const tailOffset = isShort ? 0 : await findTailOffset(file, maxBytes - headBytes);
    const isWhole = tailOffset <= headBytes;
    await streamEvents(path, file, sink, { end: isWhole ? undefined : headBytes });
    if (!isWhole) {
      // The middle is unread, so end the current turn: no turn may span the gap.
      sink.add({ kind: 'wake' });
      await streamEvents(path, file, sink, { start: tailOffset });
    }
    return { isWhole };
  });
}

/** Reads the last megabyte of a live transcript, and then larger tails until `hasEnough` or `parseBudget` is reached. */
export function readTailEvents<Sink extends EventSink>(
  path: string,
  createSink: () => Sink,
  hasEnough: (sink: Sink) => boolean,
  parseBudget = TAIL_PARSE_BUDGET,
): Promise<{ sink: Sink; isWhole: boolean }> {
  return withOpenFile(path, async (file) => {
    for (let tailBytes = MB; ; tailBytes *= 4) {
      const start = Math.max(0, file.stats.size - tailBytes);
      const sink = createSink();
      const { parsedBytes } = await streamEvents(path, file, sink, { start });
      if (start === 0 || hasEnough(sink) || parsedBytes > parseBudget) return { sink, isWhole: start === 0 };
    }
  });
}

/** Returns the first value of a field that nearly every entry has. For `cwd`, that is where the session started. */
export async function readFirstField(
  path: string,
  field: 'cwd' | 'sessionId' | 'timestamp',
): Promise<string | undefined> {
  let firstValue: string | undefined;
  await withOpenFile(path, (file) =>
    forEachJsonLine(openChunks(path, file), (line) => {
      const value = isObject(line) ? line[field] : undefined;
      if (typeof value === 'string') firstValue = value;
      return firstValue !== undefined;
    }),
  );
  return firstValue;
}
