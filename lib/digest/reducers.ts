// The reducers for the digest's small fields.
import type { EventOfKind, TranscriptEvent } from '../claude-code/transcript/events.ts';
import { isComplaint } from '../fuel-cut/complaints.ts';
import type { Digest } from './digest.ts';
import { toProjectPath } from './file-access.ts';
import { isFiller, isGitOnlyPrompt, isGreetingOrFarewell } from './summary/filler.ts';
import { statesDecision } from './summary/keywords.ts';
import { findPlanTitle } from './summary/plan.ts';
import { formatPrompt } from './summary/prompt.ts';
import { toShortLine } from './summary/sentences.ts';

/** Receives every event of a session in order, and derives one value from them. */
export interface Reducer<Result> {
  add(event: TranscriptEvent): void;
  getResult(): Result;
}

/** A session that changed and decided nothing is real work if it reaches either count. */
const REAL_WORK_THRESHOLD = { requests: 3, calls: 8 };
const OUTCOME_EVENT_KINDS = new Set(['commit', 'plan', 'answer', 'summary']);
/** Written when a session is only opened, viewed or closed, so they do not advance its end time. */
const PASSIVE_EVENT_KINDS = new Set(['title', 'context', 'recap', 'summary', 'move', 'pull-request']);
const MAX_TITLE_CHARS = 100;
const MAX_TODOS = 8;
const TODO_LIFETIME_TURNS = 3;
const MAX_TODO_CHARS = 120;

type SessionActivity = Record<'hasContent' | 'onlyGreets' | 'isScript' | 'isRealWork', boolean>;

export function createActivityReducer(cwd: string): Reducer<SessionActivity> {
  const counts = { prompts: 0, greetings: 0, requests: 0, replies: 0, calls: 0, apiErrors: 0 };
  const authors = new Set<'user' | 'script'>();
  let hasOutcome = false;

  function addPrompt({ text, author, isMidTurn, command }: EventOfKind<'prompt'>): void {
    if (author === 'script') authors.add('script');
    if (author === 'scheduled' || command !== undefined) return;
    if (author === 'human' || (author === 'unproven' && !isMidTurn)) authors.add('user');
    counts.prompts++;
    if (isGreetingOrFarewell(text)) counts.greetings++;
    if (!isFiller(text)) counts.requests++;
    hasOutcome ||= statesDecision(text);
  }

  return {
    add(event: TranscriptEvent): void {
      if (event.kind === 'prompt') addPrompt(event);
      if (event.kind === 'reply') counts.replies++;
      if (event.kind === 'call') counts.calls++;
      if (event.kind === 'api-error') counts.apiErrors++;
      if (event.kind === 'edit') hasOutcome ||= toProjectPath(event.path, cwd) !== undefined;
      hasOutcome ||= OUTCOME_EVENT_KINDS.has(event.kind);
    },
    getResult(): SessionActivity {
      const wasAnswered = counts.replies + counts.calls > 0;
      const isLong = counts.requests >= REAL_WORK_THRESHOLD.requests || counts.calls >= REAL_WORK_THRESHOLD.calls;
      // Claude may answer a greeting by reading many files.
      const onlyGreets = counts.prompts > 0 && counts.greetings === counts.prompts;
      return {
        onlyGreets: onlyGreets && !hasOutcome,
        hasContent: wasAnswered || (counts.prompts > 0 && counts.apiErrors === 0),
        isScript: authors.has('script') && !authors.has('user'),
        isRealWork: wasAnswered && (hasOutcome || (isLong && !onlyGreets)),
      };
    },
  };
}

type LatestValues = Partial<Pick<Digest, 'endedAt' | 'briefedAt' | 'branch' | 'commit'>>;

export function createLatestValuesReducer(): Reducer<LatestValues> {
  const latest: LatestValues = {};
  return {
    add(event: TranscriptEvent): void {
      if (event.kind === 'context' && event.isAtStart) latest.briefedAt = event.at;
      if (event.kind === 'commit') latest.commit = event.hash;
      const isSlashCommand = event.kind === 'prompt' && event.command !== undefined;
      if (isSlashCommand || PASSIVE_EVENT_KINDS.has(event.kind)) return;
      if (event.at) latest.endedAt = event.at;
      latest.branch = event.branch ?? latest.branch;
    },
    getResult: () => latest,
  };
}

/** The title that the user or Claude Code set, else the plan's heading, else the first request. */
export function createTitleReducer(): Reducer<string | undefined> {
  const titles: Partial<Record<'chosen' | 'generated' | 'plan' | 'request' | 'gitRequest', string>> = {};
  let pendingCommand: string | undefined;
  return {
    add(event: TranscriptEvent): void {
      if (event.kind === 'title') titles[event.isChosen ? 'chosen' : 'generated'] = event.text;
      if (event.kind === 'plan') titles.plan ||= findPlanTitle(event.text);
      // A slash command is a request only if Claude responds to it. `/model` is not.
      if (event.kind === 'reply' || event.kind === 'call') titles.request ??= pendingCommand;
      if (event.kind !== 'prompt' || titles.request) return;
      pendingCommand = event.command === undefined ? undefined : formatPrompt(event);
      if (pendingCommand || isFiller(event.text) || isComplaint(event.text)) return;
      titles[isGitOnlyPrompt(event.text) ? 'gitRequest' : 'request'] ??= formatPrompt(event);
    },
    getResult(): string | undefined {
      const title = titles.chosen || titles.generated || titles.plan || titles.request || titles.gitRequest;
      return title && toShortLine(title, MAX_TITLE_CHARS);
    },
  };
}

/** The to-dos that were not completed. A list that later work never updates was abandoned, and is dropped. */
export function createTodosReducer(): Reducer<string[]> {
  let todosById = new Map<string, string>();
  let turnCount = 0;
  let updatedAtTurn = 0;
  return {
    add(event: TranscriptEvent): void {
      if (event.kind === 'prompt') turnCount++;
      if (event.kind === 'edit' && turnCount - updatedAtTurn >= TODO_LIFETIME_TURNS) todosById.clear();
      if (event.kind === 'todos' || event.kind === 'task') updatedAtTurn = turnCount;
      if (event.kind === 'todos') todosById = new Map(event.open.map((todo) => [todo, todo]));
      if (event.kind !== 'task') return;
      if (event.subject) todosById.set(event.id, event.subject);
      else todosById.delete(event.id);
    },
    getResult: () => [...todosById.values()].slice(0, MAX_TODOS).map((todo) => toShortLine(todo, MAX_TODO_CHARS)),
  };
}
