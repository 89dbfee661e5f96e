// Converts a session's turns to scored lines: one line for each step that a summary may quote.
import type { EventOfKind } from '../../claude-code/transcript/events.ts';
import { compact } from '../../utils/collections.ts';
import { countContentTerms, isFiller, isGitOnlyPrompt, isGreetingOrFarewell } from './filler.ts';
import { GIT_STATUS, isQuestion, RETRACTION } from './keywords.ts';
import { LaterEvents } from './later-events.ts';
import { scoreCompactionSentences, scorePlanSentences } from './plan.ts';
import { findSelectedOption, scorePromptSentences } from './prompt.ts';
import { findClosingQuestion, scoreReplySentences } from './reply.ts';
import type { ScoredLine, ScoredSentence } from './select.ts';
import { toShortLine } from './sentences.ts';
import type { SummaryRole } from './summary.ts';
import { getFinalReply, hasDecision, isReport, type SessionTurn, type TurnStep } from './turns.ts';

/** Multiplies the scores of a line's sentences. */
const WEIGHT = {
  ending: 100,
  goal: 2.6,
  lastGitEvent: 2.1,
  lastReport: 2,
  lastRequest: 1.9,
  choice: 1.8,
  document: 1.5,
  gitEvent: 1.4,
  decision: 1.3,
  reply: 1.3,
  request: 0.95,
  /** For a turn that changed and decided nothing. */
  discussion: 0.65,
};
/** Of this many consecutive background turns, only the last is quoted. */
const MIN_FOLDED_TURNS = 3;

interface TurnContext {
  turn: SessionTurn;
  previousReply: string;
  /** The session's first request, plan or compaction summary. */
  goal?: TurnStep;
  isLastReport: boolean;
  /** Lower for an old turn and for a discussion. */
  turnWeight: number;
  later: LaterEvents;
}

export function scoreSentences(allTurns: SessionTurn[], isInRepository: boolean): ScoredLine[] {
  const turns = allTurns.every(isSmallTalk) ? allTurns : allTurns.filter((turn) => !isSmallTalk(turn));
  const goal = turns.flatMap((turn) => turn.steps).find(canStateGoal);
  const reportingTurns = turns.filter((turn) => getFinalReply(turn) && !isGitOnlyTurn(turn));
  const lastReportTurns = [reportingTurns.at(-1), reportingTurns.findLast((turn) => turn.steps.some(isReport))];
  const later = new LaterEvents();

  // Newest first, so that each step is scored with knowledge of everything after it.
  const linesByTurn = turns.toReversed().map((turn, turnsAgo) => {
    // 1.25 for the last turn, 1 for the sixth before it, and never below 0.55.
    const recencyWeight = 0.55 + 0.7 / (1 + turnsAgo / 11);
    const turnWeight = recencyWeight * (turn.hasChanges || hasDecision(turn) ? 1 : WEIGHT.discussion);
    const previousReply = getFinalReply(turns.at(-turnsAgo - 2));
    return scoreTurn({ turn, previousReply, goal, isLastReport: lastReportTurns.includes(turn), turnWeight, later });
  });
  return [...linesByTurn.reverse().flat(), ...createClosingRemarks(turns, isInRepository)];
}

function scoreTurn(context: TurnContext): ScoredLine[] {
  const { turn, later } = context;
  const lines = turn.steps.toReversed().flatMap((step) => {
    const line = scoreStep(step, context);
    if (line) later.applyTo(line, turn);
    later.kinds.add(step.kind);
    return line ?? [];
  });
  later.addTurn(turn);
  linkRequestAndResult(lines.reverse());
  return lines;
}

/** Alone, a request would read as unanswered, and a reply as the answer to an earlier request. */
function linkRequestAndResult([request, ...responses]: ScoredLine[]): void {
  if (request?.role !== 'request') return;
  const resultLine = responses.findLast(({ role }) => role === 'git') ?? responses.at(-1);
  for (const sentence of request.sentences) sentence.companion = resultLine?.sentences.find(({ isLead }) => isLead);
  for (const sentence of responses.flatMap(({ role, sentences }) => (role === 'reply' ? sentences : []))) {
    if (!sentence.openUntil) sentence.companion = request.sentences[0];
  }
}

function scoreStep(step: TurnStep, context: TurnContext): ScoredLine | undefined {
  const { goal, turnWeight, later } = context;
  const isLastOfKind = !later.kinds.has(step.kind);
  const gitWeight = isLastOfKind ? WEIGHT.lastGitEvent : WEIGHT.gitEvent * turnWeight;
  switch (step.kind) {
    case 'prompt':
      return scorePrompt(step, context);
    case 'reply':
      return scoreReply(step, context);
    case 'recap':
      return isLastOfKind ? scoreRecap(step.text, !later.hasConversation()) : undefined;
    case 'plan':
      return createLine('plan', scorePlanSentences(step.text), step === goal ? WEIGHT.goal : WEIGHT.document);
    case 'summary':
      if (!isLastOfKind && step !== goal) return undefined;
      return createLine('summary', scoreCompactionSentences(step.text, step === goal), WEIGHT.document);
    case 'answer':
      // The user may type a question in place of an answer, which chooses nothing.
      return isQuestion(step.text) ? undefined : createChoice(step.question, step.text);
    case 'refusal': {
      if (!step.reason || isGitOnlyPrompt(step.reason)) return undefined;
      const text = `${toShortLine(step.subject, 50)}, saying: ${toShortLine(step.reason, 200)}`;
      return createFact('refusal', text, WEIGHT.choice, { isDecision: true });
    }
    case 'commit': {
      // It was amended or retried.
      if (later.commitSubjects.has(step.subject)) return undefined;
      later.commitSubjects.add(step.subject);
      const text = compact('committed', step.hash?.slice(0, 8), `"${toShortLine(step.subject, 100)}"`).join(' ');
      return createFact('git', text, gitWeight, { canSettle: true });
    }
    case 'push':
      if (!isLastOfKind) return undefined;
      return createFact('git', step.to ? `pushed to ${toShortLine(step.to, 80)}` : 'pushed', gitWeight);
    case 'pull-request':
      return createFact('git', toShortLine(step.url, 200), gitWeight);
  }
}

function scorePrompt(prompt: EventOfKind<'prompt'>, context: TurnContext): ScoredLine | undefined {
  const { text, author } = prompt;
  const { turn, previousReply, goal, turnWeight, later } = context;
  const option = findSelectedOption(text, previousReply);
  if (option) {
    const choice = `${toShortLine(option, 160)} (saying: ${toShortLine(text, 80)})`;
    return createFact('choice', choice, WEIGHT.choice, { isDecision: true, canSettle: true });
  }
  if (isFiller(text)) {
    // A bare "yes" is quoted with its question, unless the turn's own result shows what was agreed.
    const hasResult = turn.steps.some((step) => isReport(step) || step.kind in GIT_STATUS);
    const question = !hasResult && findClosingQuestion(previousReply);
    return question ? createChoice(question, text) : undefined;
  }
  if (later.supersedesRequest(text, turn)) return undefined;

  const isRetracted = !turn.hasChanges && RETRACTION.test(later.nextTurn?.prompt ?? '');
  const isLastPrompt = !later.kinds.has('prompt');
  const weight = prompt === goal ? WEIGHT.goal : isLastPrompt ? WEIGHT.lastRequest : WEIGHT.request * turnWeight;
  const sentences = scorePromptSentences(text).map((sentence) => {
    // A decision does not lose value with age, and a request that was never carried out settles nothing.
    const isDecision = sentence.isDecision && !isRetracted;
    const score = sentence.score * (isDecision ? Math.max(weight, WEIGHT.decision) : weight);
    return { ...sentence, score, isDecision, canSettle: sentence.canSettle && turn.ending === 'answered' };
  });
  if (author === 'script') return { role: 'scripted', sentences };
  const wasStopped = !isLastPrompt && turn.ending === 'stopped' && !turn.hasChanges;
  return { role: isRetracted ? 'retracted' : wasStopped ? 'stopped' : 'request', sentences };
}

function scoreReply(reply: EventOfKind<'reply'>, context: TurnContext): ScoredLine | undefined {
  const { turn, isLastReport, turnWeight, later } = context;
  const isFinal = reply.text === getFinalReply(turn);
  const isLast = !later.hasConversation();
  const isFolded = turn.backgroundTurnCount >= MIN_FOLDED_TURNS;
  // A turn's result is its final reply and its last report. Another reply only adds open points to a discussion.
  const statesResult = isFinal || (!isFolded && reply === turn.steps.findLast(isReport));
  if (!statesResult && turn.hasChanges) return undefined;
  const weight = isLastReport ? WEIGHT.lastReport : WEIGHT.reply * turnWeight;
  const sentences = scoreReplySentences(reply.text, {
    resultWeight: statesResult ? weight * later.getValidityWeight(reply.text, turn) : 0,
    isLast,
    isLastReport,
    wasRedirected: !isFiller(later.nextTurn?.prompt ?? ''),
    hasEdits: turn.editedPaths.size > 0,
    hasGitLine: turn.steps.some((step) => (step.kind === 'commit' ? step.hash : step.kind in GIT_STATUS)),
  });
  const lead = sentences.find(({ isLead }) => isLead);
  if (lead && isFinal && isFolded) lead.text += ` (the last of ${turn.backgroundTurnCount} background updates)`;
  return { role: isLast && turn.ending === 'open' ? 'unfinished' : 'reply', sentences };
}

/** Claude Code writes a recap for a returning user, so each of its few sentences counts in full. */
function scoreRecap(recap: string, isLast: boolean): ScoredLine {
  const sentences = scoreReplySentences(recap, { resultWeight: 1, isLast, hasEdits: true });
  const current = sentences.filter(({ score, openUntil }) => score > 0 && (isLast || !openUntil));
  return { role: 'recap', sentences: current.map((sentence) => ({ ...sentence, score: WEIGHT.document })) };
}

function createClosingRemarks(turns: SessionTurn[], isInRepository: boolean): ScoredLine[] {
  const isUncommitted = isInRepository && turns.findLast(({ hasChanges }) => hasChanges)?.hasUncommittedEdits;
  const lastGitStep = turns.flatMap(({ steps }) => steps).findLast(({ kind }) => kind === 'commit' || kind === 'push');
  // A compaction summary alone is not an unfinished turn.
  const ending = turns.findLast(({ steps }) => steps.some(({ kind }) => kind !== 'summary'))?.ending ?? 'answered';
  const cause = ending === 'stopped' ? 'The person stopped Claude' : 'The session ended';
  const createGitRemark = (text: string): ScoredLine =>
    createFact('remark', text, WEIGHT.gitEvent, { isGitStatus: true, isTransient: true });
  return compact(
    isUncommitted && createGitRemark('(No commit was seen after the last edit.)'),
    lastGitStep?.kind === 'commit' && createGitRemark('(No push was seen after the last commit.)'),
    ending !== 'answered' && createFact('remark', `(${cause} before the last turn was finished.)`, WEIGHT.ending),
  );
}

/** A greeting, a farewell, or filler whose reply says nothing. */
function isSmallTalk({ prompt, callCount, steps }: SessionTurn): boolean {
  if (!prompt || callCount > 0) return false;
  return steps.every((step) => {
    if (step.kind !== 'reply') return step.kind === 'recap' || (step.kind === 'prompt' && isFiller(step.text));
    return !isReport(step) && (isGreetingOrFarewell(prompt) || countContentTerms(step.text) === 0);
  });
}

function canStateGoal(step: TurnStep): boolean {
  return step.kind === 'prompt' ? !isGitOnlyPrompt(step.text) : step.kind === 'plan' || step.kind === 'summary';
}

function isGitOnlyTurn({ prompt, steps, editedPaths }: SessionTurn): boolean {
  const hasGitEvent = steps.some(({ kind }) => kind in GIT_STATUS);
  return hasGitEvent && editedPaths.size === 0 && prompt !== '' && isGitOnlyPrompt(prompt);
}

function createLine(role: SummaryRole, sentences: ScoredSentence[], weight: number): ScoredLine {
  return { role, sentences: sentences.map((sentence) => ({ ...sentence, score: sentence.score * weight })) };
}

function createFact(role: SummaryRole, text: string, score: number, flags?: Partial<ScoredSentence>): ScoredLine {
  return { role, sentences: [{ text, score, isLead: true, ...flags }] };
}

function createChoice(question: string, answer: string): ScoredLine {
  const text = `${toShortLine(question, 120)} → ${toShortLine(answer, 160)}`;
  return createFact('choice', text, WEIGHT.choice, { isDecision: true, canSettle: true });
}
