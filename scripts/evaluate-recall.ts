// Replays each project's sessions in order, each seeing only those that had ended, and prints what recall would add.
// Whether an addition is relevant is for the reader to label.
//
//   tsx scripts/evaluate-recall.ts [--prompts] DIRECTORY...
//
// Each DIRECTORY holds one project's transcripts, such as ~/.claude/projects/NAME. They are only read.
// --prompts also prints the prompts that got nothing, to find those that repeat an earlier explanation.
import { parseArgs } from 'node:util';
import type { EventOfKind, TranscriptEvent } from '../lib/claude-code/transcript/events.ts';
import { readEvents } from '../lib/claude-code/transcript/reader.ts';
import { extractErrorLines, parseActions } from '../lib/search/error-lines.ts';
import { createMemorySource, Segment } from '../lib/search/index/segment.ts';
import { buildRecallFile, readSessionItems } from '../lib/search/recall/build-recall.ts';
import { formatFailureContext, formatPromptContext, RecallSet } from '../lib/search/recall/recall.ts';
import { formatLocalDate } from '../lib/utils/dates.ts';
import { collapseWhitespace, truncateEnd } from '../lib/utils/text.ts';
import { indexSessions, listTranscripts, type TranscriptFile } from './evaluate-search-index.ts';

const { values: flags, positionals } = parseArgs({ options: { prompts: { type: 'boolean' } }, allowPositionals: true });
const counts = { prompt: { total: 0, recalled: 0 }, command: { total: 0, recalled: 0 } };

function findContext(
  recallSet: RecallSet,
  event: EventOfKind<'prompt' | 'command'>,
  conversation: string,
): string | undefined {
  if (event.kind === 'prompt') return formatPromptContext(recallSet.matchPrompt(event.text), conversation);
  const fix = recallSet.matchError(extractErrorLines(parseActions(event.command), event.text, true));
  return fix && formatFailureContext(fix, conversation);
}

for (const directory of positionals) {
  const sessions = await listTranscripts(directory);
  const { segments } = await indexSessions(sessions);
  const items = [
    ...readSessionItems(segments, (document) => {
      const { id, time } = sessions[document] as TranscriptFile;
      return { sessionId: id, date: formatLocalDate(time), time };
    }),
  ];
  for (const session of sessions) {
    const events: TranscriptEvent[] = [];
    await readEvents(session.path, { includesToolOutput: true, add: (event) => events.push(event) });
    const startedAt = events.find(({ at }) => at)?.at ?? 0;
    const earlierItems = items.filter(({ source }) => source.time < startedAt);
    const bytes = buildRecallFile({ directory, privacyVersion: '', fingerprint: '' }, earlierItems);
    const recallSet = bytes && new RecallSet(new Segment(createMemorySource(bytes)));
    let conversation = '';
    for (const event of events) {
      if (event.kind === 'prompt' || event.kind === 'reply') conversation += event.text;
      if (event.kind !== 'prompt' && !(event.kind === 'command' && event.hasFailed)) continue;
      const context = recallSet && findContext(recallSet, event, conversation);
      counts[event.kind].total++;
      counts[event.kind].recalled += Number(Boolean(context));
      conversation += context ?? '';
      if (!context && !(flags.prompts && event.kind === 'prompt')) continue;
      console.log(`${session.id.slice(0, 8)} ${event.kind}: ${truncateEnd(collapseWhitespace(event.text), 200)}`);
      if (context) console.log(context.slice(context.indexOf('\n') + 1));
    }
  }
}
console.log(`Recall added to ${counts.prompt.recalled} of ${counts.prompt.total} prompts`);
console.log(`and to ${counts.command.recalled} of ${counts.command.total} failed commands.`);
