// Groups a session's events into turns, and keeps only the events that a summary can quote.
import type { EventOfKind, TranscriptEvent } from '../../claude-code/transcript/events.ts';
import { isComplaint } from '../../fuel-cut/complaints.ts';
import type { Reducer } from '../reducers.ts';
import { statesDecision } from './keywords.ts';
import { formatPrompt } from './prompt.ts';
import { hasMinLength, limitText } from './sentences.ts';

export type TurnStep = EventOfKind<
  'prompt' | 'reply' | 'answer' | 'refusal' | 'plan' | 'recap' | 'summary' | 'commit' | 'push' | 'pull-request'
>;

/** A prompt and everything until the next one. */
export interface SessionTurn {
  /** Empty if the user did not start the turn. */
  prompt: string;
  steps: TurnStep[];
  callCount: number;
  editedPaths: Set<string>;
  /** It edited a file or made a commit. */
  hasChanges: boolean;
  /** It edited a file after its last commit. */
  hasUncommittedEdits: boolean;
  /** The number of consecutive background-task or scheduled turns that were merged into this one. */
  backgroundTurnCount: number;
  /** `open`: no reply followed the last call. `failed`: an API error came before any work. */
  ending: 'answered' | 'stopped' | 'open' | 'failed';
}

/** These bound the memory for a transcript of any length. */
const MAX_TURNS = 500;
const MAX_STEPS_PER_TURN = 40;
/** Never evicted: the first turns state the goal, and the last ones the current state. */
const PROTECTED_TURNS = { first: 3, last: 100 };
const MIN_REPORT_LETTERS = 300;

/** Whether `step` is a reply that is longer than an acknowledgement or a progress note. */
export function isReport(step: TurnStep): boolean {
  return step.kind === 'reply' && hasMinLength(step.text, MIN_REPORT_LETTERS);
}

export function getFinalReply(turn?: SessionTurn): string {
  return turn?.steps.findLast((step) => step.kind === 'reply')?.text ?? '';
}

export function hasDecision(turn: SessionTurn): boolean {
  return turn.steps.some(({ kind }) => kind === 'plan' || kind === 'answer') || statesDecision(turn.prompt);
}

/** `isProjectFile` tells the edits that count from those of scratch files. */
export function createTurnsReducer(isProjectFile: (path: string) => boolean): Reducer<SessionTurn[]> {
  const turns: SessionTurn[] = [];
  const pullRequestUrls = new Set<string>();
  /** A slash command is a request only once Claude responds to it. */
  let pendingCommand: EventOfKind<'prompt'> | undefined;
  /** The replies of merged background turns, which the next reply must not replace. */
  let mergedReplies = new Set<TurnStep>();
  let isAtPlanDialog = false;
  let turn = startTurn();

  function startTurn(): SessionTurn {
    if (turns.at(-1)?.steps.length === 0) turns.pop();
    if (turns.length >= MAX_TURNS) evictTurn(turns);
    const noActivity = { callCount: 0, backgroundTurnCount: 0, hasChanges: false, hasUncommittedEdits: false };
    const next: SessionTurn = { ...noActivity, prompt: '', steps: [], editedPaths: new Set(), ending: 'open' };
    turns.push(next);
    return next;
  }

  function startBackgroundTurn(): void {
    if (turn.backgroundTurnCount === 0) turn = startTurn();
    turn.backgroundTurnCount++;
    mergedReplies = new Set(turn.steps);
  }

  function addStep(step: TurnStep): void {
    if (turn.steps.length >= MAX_STEPS_PER_TURN) turn.steps.splice(1, 1);
    turn.steps.push('text' in step ? { ...step, text: limitText(step.text) } : step);
  }

  function removeReplies(): void {
    turn.steps = turn.steps.filter((step) => mergedReplies.has(step) || !['reply', 'recap'].includes(step.kind));
  }

  function addPrompt(prompt: EventOfKind<'prompt'>): void {
    pendingCommand = prompt.command === undefined ? undefined : prompt;
    if (pendingCommand) return;
    if (prompt.author === 'scheduled') {
      startBackgroundTurn();
      return;
    }
    // Neither a complaint nor the reply that it disputes is quoted.
    const isDispute = isComplaint(prompt.text);
    if (isDispute) {
      mergedReplies.clear();
      removeReplies();
    }
    if (!prompt.isMidTurn) turn = startTurn();
    if (isDispute) return;
    const text = limitText(formatPrompt(prompt));
    if (turn.steps.length === 0) turn.prompt = text;
    addStep({ ...prompt, text });
  }

  function addResponse(event: EventOfKind<'reply' | 'call'>): void {
    if (pendingCommand) addPrompt({ ...pendingCommand, text: formatPrompt(pendingCommand), command: undefined });
    turn.ending = event.kind === 'reply' ? 'answered' : 'open';
    isAtPlanDialog = event.kind === 'call' && event.purpose === 'plan';
    if (event.kind === 'call') {
      turn.callCount++;
      return;
    }
    // Replies between calls are mostly progress notes. Only the last report among them is kept.
    const lastReport = turn.steps.findLast(isReport);
    turn.steps = turn.steps.filter((step) => step.kind !== 'reply' || step === lastReport || mergedReplies.has(step));
    addStep(event);
  }

  function add(event: TranscriptEvent): void {
    switch (event.kind) {
      case 'prompt':
        addPrompt(event);
        break;
      case 'wake':
        pendingCommand = undefined;
        if (event.isBackgroundTask) startBackgroundTurn();
        else turn = startTurn();
        break;
      case 'reply':
      case 'call':
        addResponse(event);
        break;
      case 'edit':
        if (!isProjectFile(event.path)) break;
        turn.editedPaths.add(event.path);
        turn.hasChanges = turn.hasUncommittedEdits = true;
        break;
      case 'commit':
        turn.hasChanges = true;
        turn.hasUncommittedEdits = false;
        addStep(event);
        break;
      case 'interruption':
        // Leaving a plan's approval dialog does not object to the findings before it.
        if (!isAtPlanDialog) removeReplies();
        turn.ending = 'stopped';
        break;
      case 'api-error':
        if (turn.callCount === 0 && !getFinalReply(turn)) turn.ending = 'failed';
        break;
      case 'plan':
        if (event.startsSession) turn = startTurn();
        addStep(event);
        break;
      case 'recap':
        // After an interruption it would repeat the interrupted reply.
        if (turn.ending !== 'stopped') addStep(event);
        break;
      case 'pull-request':
        if (!pullRequestUrls.has(event.url)) addStep(event);
        pullRequestUrls.add(event.url);
        break;
      case 'answer':
      case 'refusal':
      case 'summary':
      case 'push':
        addStep(event);
        break;
    }
  }

  return { add, getResult: () => turns.filter(({ steps }) => steps.length > 0) };
}

/** Removes the oldest unprotected turn that has no decision, or else the oldest unprotected turn. */
function evictTurn(turns: SessionTurn[]): void {
  const evictable = turns.slice(PROTECTED_TURNS.first, -PROTECTED_TURNS.last);
  const index = evictable.findIndex((turn) => !hasDecision(turn));
  turns.splice(PROTECTED_TURNS.first + Math.max(0, index), 1);
}
