// Measures how often search ranks the right session first, and among the first five.
//
//   tsx scripts/evaluate-search.ts QUESTIONS.json PROJECTS_DIRECTORY
//   tsx scripts/evaluate-search.ts --locomo locomo10.json
//
// QUESTIONS.json lists { question, project, sessions, group }: `project` is a directory of transcripts in
// PROJECTS_DIRECTORY (such as ~/.claude/projects), `sessions` the ids that answer it, and `group` an optional label.
// locomo10.json is in github.com/snap-research/locomo. The transcripts are only read.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseQuery } from '../lib/search/query.ts';
import { rankDocuments } from '../lib/search/ranking.ts';
import { indexSessions, listTranscripts } from './evaluate-search-index.ts';

const LOCOMO_TUNING_COUNT = 4;

interface LabelledQuestion {
  question: string;
  project: string;
  sessions: string[];
  group?: string;
}

interface LocomoSample {
  conversation: Record<string, string | { speaker: string; text: string }[]>;
  qa: { question: string; evidence: string[] }[];
}

/** Writes each conversation as a project, one speaker as the user and the other as Claude. Returns the questions. */
function convertLocomo(samples: LocomoSample[], directory: string): LabelledQuestion[] {
  return samples.flatMap(({ conversation, qa }, index) => {
    const project = String(index);
    mkdirSync(join(directory, project));
    for (const [name, turns] of Object.entries(conversation)) {
      if (!Array.isArray(turns)) continue;
      const timestamp = new Date(String(conversation[`${name}_date_time`]).replace(/(.*) on (.*)/, '$2 $1'));
      const lines = turns.map(({ speaker, text }) => {
        const type = speaker === conversation.speaker_a ? 'user' : 'assistant';
        return JSON.stringify({ type, timestamp, message: { content: `${speaker}: ${text}` } });
      });
      writeFileSync(join(directory, project, `${name}.jsonl`), lines.join('\n'));
    }
    return qa.flatMap(({ question, evidence }) => {
      const sessions = [...evidence.join().matchAll(/D(\d+)/g)].map(([, number]) => `session_${number}`);
      const group = index < LOCOMO_TUNING_COUNT ? 'tuning' : 'held out';
      return sessions.length > 0 ? { question, project, sessions, group } : [];
    });
  });
}

async function evaluate(questions: LabelledQuestion[], directory: string): Promise<void> {
  const results: { group?: string; rank: number }[] = [];
  for (const project of new Set(questions.map((item) => item.project))) {
    const sessions = await listTranscripts(join(directory, project));
    const index = await indexSessions(sessions);
    for (const { question, sessions: expected, group } of questions.filter((item) => item.project === project)) {
      const ranked = [...rankDocuments(index, parseQuery(question, sessions.at(-1)?.time))];
      results.push({
        group,
        rank: ranked.findIndex(({ document }) => expected.includes(String(sessions[document]?.id))),
      });
    }
  }
  for (const label of new Set([...results.flatMap(({ group }) => group ?? []), 'all'])) {
    const ranks = results.flatMap(({ group, rank }) => (label === 'all' || group === label ? rank : []));
    const formatHitRate = (count: number): string =>
      ((100 * ranks.filter((rank) => rank >= 0 && rank < count).length) / ranks.length).toFixed(1);
    console.log(`${label}: ${ranks.length} questions, hit@1 ${formatHitRate(1)}, hit@5 ${formatHitRate(5)}`);
  }
}

const [first, second] = process.argv.slice(2);
const readJson = <T>(path: string): T => JSON.parse(readFileSync(path, 'utf8'));
if (!first || !second) {
  console.error('Usage: evaluate-search.ts QUESTIONS.json PROJECTS_DIRECTORY | --locomo locomo10.json');
  process.exitCode = 2;
} else if (first === '--locomo') {
  const directory = mkdtempSync(join(tmpdir(), 'locomo-'));
  await evaluate(convertLocomo(readJson(second), directory), directory).finally(() =>
    rmSync(directory, { recursive: true }),
  );
} else {
  await evaluate(readJson(first), second);
}
