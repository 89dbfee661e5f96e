// A session's summary: ranked sentences quoted from it, in their original order. Field names are stored.
import * as z from 'zod/mini';
import { optionalBoolean, stringArray } from '../../utils/schemas.ts';

/** The prefix of each kind of line. Do not add roles: an older Baton rejects a shared digest with an unknown one. */
const ROLE_PREFIXES = {
  request: 'Person:',
  stopped: 'Person (then stopped Claude):',
  retracted: 'Person (then took it back):',
  scripted: 'Script:',
  choice: 'Person chose:',
  refusal: 'Person refused:',
  plan: 'Approved plan:',
  reply: 'Claude:',
  unfinished: 'Claude, not yet finished:',
  recap: 'Recap:',
  summary: 'Summary so far:',
  git: 'Git:',
  remark: '',
};

export type SummaryRole = keyof typeof ROLE_PREFIXES;

export const CLAUDE_ROLES: ReadonlySet<SummaryRole> = new Set(['reply', 'unfinished', 'recap', 'summary']);

const sentenceSchema = z.object({
  text: z.string(),
  /** Its index among all sentences of the line, including omitted ones. */
  place: z.number(),
  /** 0 is the most important. Truncation removes the highest ranks first. */
  rank: z.number(),
  /** A blocker, warning, question or task that nothing later in the session settled. */
  isOpen: optionalBoolean,
  /** Set on an open point that outlasts its session: the lower-case stems that a sentence which settles it contains. */
  subjectTerms: z.optional(stringArray),
  isDecision: optionalBoolean,
  /** True only at the end of the session, such as "still running" or a question. Any later session supersedes it. */
  isTransient: optionalBoolean,
  /** It says what is uncommitted or unpushed. The digest's recorded git state supersedes it. */
  isGitStatus: optionalBoolean,
});

export const summarySchema = z.array(
  z.object({ role: z.literal(Object.keys(ROLE_PREFIXES) as SummaryRole[]), sentences: z.array(sentenceSchema) }),
);

export type SessionSummary = z.infer<typeof summarySchema>;
export type SummaryLine = SessionSummary[number];
export type SummarySentence = z.infer<typeof sentenceSchema>;

const OMISSION = ' … ';
/** The line break and the blockquote marker. */
const LINE_OVERHEAD_CHARS = 3;

export function getLineCost(role: SummaryRole): number {
  return ROLE_PREFIXES[role].length + LINE_OVERHEAD_CHARS;
}

export function getSentenceCost(text: string): number {
  return text.length + OMISSION.length;
}

export function filterSentences(
  summary: SessionSummary,
  predicate: (sentence: SummarySentence, role: SummaryRole) => boolean,
): SessionSummary {
  return summary
    .map(({ role, sentences }) => ({ role, sentences: sentences.filter((sentence) => predicate(sentence, role)) }))
    .filter(({ sentences }) => sentences.length > 0);
}

/** Keeps the best-ranked sentences that fit in `maxChars` once formatted. */
export function truncateSummary(summary: SessionSummary, maxChars: number): SessionSummary {
  const ranked = summary.flatMap((line) => line.sentences.map((sentence) => ({ line, sentence })));
  const kept = new Set<SummaryLine | SummarySentence>();
  let remainingChars = maxChars;
  for (const { line, sentence } of ranked.sort((a, b) => a.sentence.rank - b.sentence.rank)) {
    const cost = getSentenceCost(sentence.text) + (kept.has(line) ? 0 : getLineCost(line.role));
    if (cost > remainingChars) continue;
    remainingChars -= cost;
    kept.add(line).add(sentence);
  }
  return filterSentences(summary, (sentence) => kept.has(sentence));
}

/** Joins the sentences of a line, with an ellipsis where some were omitted. */
export function formatSummaryLine({ sentences }: SummaryLine): string {
  const joined = sentences.reduce((text, { text: next, place }, index) => {
    if (index === 0) return next;
    if (text.endsWith('…')) return `${text} ${next}`;
    if (sentences[index - 1]?.place !== place - 1) return text + OMISSION + next;
    if (/[。！？]$/.test(text)) return text + next;
    return /[.!?:;,：]["')`]?$/.test(text) ? `${text} ${next}` : `${text}; ${next}`;
  }, '');
  return joined.replace(/[:：]$/, '…');
}

export function formatSummary(summary: SessionSummary): string {
  return summary.map((line) => `${ROLE_PREFIXES[line.role]} ${formatSummaryLine(line)}`.trimStart()).join('\n');
}

/** The last thing that Claude said or did, as one line. */
export function getLastActivity({ story }: { story: SessionSummary }): string | undefined {
  const line = story.findLast(({ role }) => role === 'reply' || role === 'unfinished' || role === 'git');
  return line && formatSummaryLine(line);
}
