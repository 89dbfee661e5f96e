// Scores the sentences of a plan and of a compaction summary. Both are documents with headings.
import { DECISION_CUE, isDecisionTitle } from '../../notes/keywords.ts';
import { countContentTerms } from './filler.ts';
import { NOTHING_OPEN } from './keywords.ts';
import type { ScoredSentence } from './select.ts';
import { endsWithColon, parseSentences, truncateAtWord } from './sentences.ts';

const MAX_SENTENCE_CHARS = 170;
const MAX_TITLE_OFFSET = 500;
const GOAL_TITLE = /goal|context|overview|problem|purpose|intent|목표|목적|배경|개요|目[的標]|背景|概要/i;
const PENDING_TITLE = /pending|next step|남은|残/i;
const PLAN_PREFIX = /^(?:implementation )?(?:plan|계획|計画)\s*(?:[:：—-]\s*|$)/i;
const GENERIC_TITLE = /^\S* ?(?:plan|계획)$/i;

/** Returns `undefined` for a generic heading such as "Refactoring Plan". */
export function findPlanTitle(plan: string): string | undefined {
  const title = /^#+ (.+)/m.exec(plan.slice(0, MAX_TITLE_OFFSET))?.[1]?.replace(PLAN_PREFIX, '');
  return title && !GENERIC_TITLE.test(title) ? title : undefined;
}

/** A heading has the `indexInSection` 0. */
function parseSections(document: string): { text: string; heading: string; indexInSection: number }[] {
  let heading = '';
  let indexInSection = 0;
  return parseSentences(document).flatMap(({ text, form }) => {
    if (form === 'code' || form === 'table row') return [];
    // A compaction summary numbers its headings, as in "7. Pending Tasks:".
    const isHeading = form === 'heading' || (form === 'item' && endsWithColon(text));
    [heading, indexInSection] = isHeading ? [text, 0] : [heading, indexInSection + 1];
    return { text: truncateAtWord(text.replace(PLAN_PREFIX, ''), MAX_SENTENCE_CHARS), heading, indexInSection };
  });
}

export function scorePlanSentences(plan: string): ScoredSentence[] {
  return parseSections(plan).map(({ text, heading, indexInSection }, index) => {
    if (indexInSection === 0) return { text, score: index === 0 ? 1 : 0, isLead: true };
    const isDecision = isDecisionTitle(heading);
    const sectionScore = GOAL_TITLE.test(heading) ? 0.6 : isDecision || !heading ? 0.7 : 0.12;
    const score = (sectionScore + (DECISION_CUE.test(text) ? 0.12 : 0)) / (0.6 + 0.4 * indexInSection);
    return { text, score: countContentTerms(text) > 0 ? score : 0, isLead: index === 0, isDecision };
  });
}

/** `includesGoal` is false if the turns before the compaction are available, since they state the goal themselves. */
export function scoreCompactionSentences(summary: string, includesGoal: boolean): ScoredSentence[] {
  return parseSections(summary).map(({ text, heading, indexInSection }) => {
    if (indexInSection === 0 || countContentTerms(text) === 0) return { text, score: 0 };
    const score = 1 / (0.7 + 0.3 * indexInSection);
    if (PENDING_TITLE.test(heading) && !NOTHING_OPEN.test(text)) {
      return { text, label: 'Pending', score, openUntil: 'replaced' };
    }
    const isGoal = includesGoal && (GOAL_TITLE.test(heading) || !heading);
    return { text, score: isGoal ? score : 0, isLead: indexInSection === 1 };
  });
}
