// Decides what the rest of a session superseded. The turns are visited newest first.
import { isFiller, isGitOnlyPrompt } from './filler.ts';
import * as keywords from './keywords.ts';
import { findClosingQuestion } from './reply.ts';
import type { ScoredLine, ScoredSentence } from './select.ts';
import { CLAUDE_ROLES, type SummaryRole } from './summary.ts';
import { countSharedTerms, getTerms, LaterStatements } from './terms.ts';
import { getFinalReply, type SessionTurn } from './turns.ts';

/** Multiplies the score of a sentence that is probably, but not certainly, outdated. */
const WEIGHT = { restated: 0.2, reworked: 0.3, disputed: 0.3, actedOn: 0.35 };
/** How many later turns of work an open point outlasts. */
const OPEN_POINT_LIFETIME_TURNS = 2;
/** A turn with this many tool calls counts as work even if no edit was seen: a shell command can change files. */
const MIN_WORK_CALLS = 5;
/** Passing tests settle a failure within this many turns. Later ones may be other tests. */
const MAX_FIX_TURNS = 2;
const MIN_REPHRASED_SHARE = 0.75;
/** How much of a prompt or reply is checked for a contradiction of the turn before it. */
const OPENING_CHARS = 120;

/** What happened after the step that is being scored. */
export class LaterEvents {
  /** The kinds of the later steps. */
  readonly kinds = new Set<string>();
  readonly commitSubjects = new Set<string>();
  /** The next turn that has a prompt. */
  nextTurn?: SessionTurn;

  /** Any of these settles an open point. */
  private readonly statements = new LaterStatements({ maxTermFrequency: 40 });
  /** Those that are likely to be quoted, and so can replace an earlier result. */
  private readonly leads = new LaterStatements({ maxTermFrequency: 4 });
  private readonly editedPaths = new Set<string>();
  private hasNextSteps = false;
  private workTurnCount = 0;
  private turnsUntilTestSuccess = Number.POSITIVE_INFINITY;

  hasConversation(): boolean {
    return this.kinds.has('reply') || this.kinds.has('prompt');
  }

  /** Whether `request` only asks for a git event that followed, or was interrupted and sent again in other words. */
  supersedesRequest(request: string, { hasChanges, ending }: SessionTurn): boolean {
    if (isGitOnlyPrompt(request)) return this.kinds.has('commit') || this.kinds.has('push');
    const terms = getTerms(request);
    const repeatedCount = countSharedTerms(terms, getTerms(this.nextTurn?.prompt ?? ''));
    return ending !== 'answered' && !hasChanges && repeatedCount > MIN_REPHRASED_SHARE * terms.size;
  }

  /** Returns 0 if the next turn shows `reply` to be wrong, and less than 1 if it changes what `reply` describes. */
  getValidityWeight(reply: string, turn: SessionTurn): number {
    if (!this.nextTurn) return 1;
    if (keywords.PERSISTING_PROBLEM.test(this.nextTurn.prompt.slice(0, OPENING_CHARS))) return 0;
    const isDenied = keywords.DENIAL.test(this.nextTurn.prompt) && !findClosingQuestion(reply);
    const isCorrected = keywords.SELF_CORRECTION.test(getFinalReply(this.nextTurn).slice(0, OPENING_CHARS));
    // An edit stays in the files even if a part of it was wrong.
    if (isDenied || isCorrected) return turn.editedPaths.size > 0 ? WEIGHT.disputed : 0;
    return this.isActedOn(turn) ? WEIGHT.actedOn : 1;
  }

  /** Lowers the score of each superseded sentence of `line`, and then records the line for earlier steps. */
  applyTo({ role, sentences }: ScoredLine, turn: SessionTurn): void {
    const isFromClaude = CLAUDE_ROLES.has(role);
    const isReworked = this.workTurnCount > 0 && [...turn.editedPaths].every((path) => this.editedPaths.has(path));
    for (const sentence of sentences.filter(({ score }) => isFromClaude && score > 0)) {
      if (this.isOutdated(sentence, role, turn)) sentence.score = 0;
      if (sentence.openUntil) continue;
      if (this.leads.settles(sentence.text)) sentence.score *= WEIGHT.restated;
      if (isReworked && !sentence.isLead) sentence.score *= WEIGHT.reworked;
    }
    // A recap restates the session, so it supersedes nothing.
    for (const { text, canSettle, isLead, isTransient, openUntil } of role === 'recap' ? [] : sentences) {
      if (canSettle) this.statements.add(text);
      if (canSettle && isLead) this.leads.add(text);
      const isNextStep = openUntil === 'replaced' && !isTransient;
      this.hasNextSteps ||= isNextStep || (isFromClaude && keywords.NOTHING_OPEN.test(text));
    }
  }

  addTurn(turn: SessionTurn): void {
    if (turn.prompt) this.nextTurn = turn;
    if (turn.hasChanges || (turn.callCount >= MIN_WORK_CALLS && turn.ending === 'answered')) this.workTurnCount++;
    for (const path of turn.editedPaths) this.editedPaths.add(path);
    this.turnsUntilTestSuccess = keywords.TEST_RESULT.test(getFinalReply(turn)) ? 1 : this.turnsUntilTestSuccess + 1;
  }

  /** Whether a short request turned a discussion into edits. A long one brings its own subject. */
  private isActedOn({ hasChanges }: SessionTurn): boolean {
    const next = this.nextTurn;
    if (hasChanges || next?.ending !== 'answered') return false;
    return next.editedPaths.size > 0 && next.prompt.length < OPENING_CHARS;
  }

  private isOutdated({ text, openUntil }: ScoredSentence, role: SummaryRole, turn: SessionTurn): boolean {
    const { CAUSE, CONCLUSION, FAILURE, GIT_STATUS, NEGATION, WARNING_TITLE } = keywords;
    if (Object.entries(GIT_STATUS).some(([kind, pattern]) => this.kinds.has(kind) && pattern.test(text))) return true;
    // What a discussion found to be missing or broken is what the edits after it changed.
    const describesFormerState = role === 'reply' && this.isActedOn(turn) && NEGATION.test(text);
    if (!openUntil) return describesFormerState && !CAUSE.test(text) && !CONCLUSION.test(text);

    // The next work handles next steps, what a discussion raised, and what the user agrees to or names.
    const nextPrompt = this.nextTurn?.prompt.slice(0, OPENING_CHARS) ?? '';
    const isRequested = isFiller(nextPrompt) || WARNING_TITLE.test(nextPrompt);
    const isHandledNext = openUntil === 'replaced' || !turn.hasChanges || isRequested;
    const hasExpired = this.workTurnCount > (isHandledNext ? 0 : OPEN_POINT_LIFETIME_TURNS);
    if (openUntil !== 'settled' && hasExpired) return true;
    if (openUntil === 'replaced' && (this.hasNextSteps || this.kinds.has('commit'))) return true;
    return (this.turnsUntilTestSuccess <= MAX_FIX_TURNS && FAILURE.test(text)) || this.statements.settles(text);
  }
}
