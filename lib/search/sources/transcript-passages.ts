// Turns a run of transcript events into passages: what was said, and what was done.
import type { EventOfKind, TranscriptEvent } from '../../claude-code/transcript/events.ts';
import { isComplaint } from '../../fuel-cut/complaints.ts';
import { detectReplyFailure } from '../../fuel-cut/reply-failures.ts';
import { truncateEnd } from '../../utils/text.ts';
import { extractErrorLines, parseActions, removeInlineDocuments } from '../error-lines.ts';
import type { Passage } from '../index/segment.ts';
import {
  createPassages,
  createPromptPassages,
  createReplyPassages,
  createTitlePassages,
  sanitizeForIndex,
} from '../passages.ts';
import { FixTracker } from './fix-tracker.ts';

const MAX_COMMAND_CHARS = 1000;
const MAX_ANSWER_CHARS = 200;
/** Indexing Baton's own commands would make every search find the earlier searches for the same words. */
const BATON_PROGRAM = /^(?:\S*[\\/])?baton(?:\.\w+)?(?: |$)/;

export class PassageCollector {
  readonly passages: Passage[] = [];
  private readonly fixes = new FixTracker();
  private readonly passagesByText = new Map<string, Passage>();
  private openQuestion?: Passage;
  /** What Claude has said since the last prompt. */
  private turnReplies = new Set<Passage>();
  private lastReply: Passage[] = [];

  add(event: TranscriptEvent): void {
    if (event.kind === 'prompt' || event.kind === 'wake') this.lastReply = [];
    for (const passage of this.convertEvent(event)) this.passages.push(passage);
  }

  private convertEvent(event: TranscriptEvent): Passage[] {
    switch (event.kind) {
      case 'prompt':
        return isComplaint(event.text) ? this.retractReplies() : this.convertPrompt(event.text);
      case 'reply':
      case 'report':
        return detectReplyFailure(event.text) ? [] : this.convertReply(event);
      case 'summary':
      case 'recap':
        return createReplyPassages(event.text);
      case 'answer':
        return createPassages('decision', `${event.question} → ${event.text}`, true);
      case 'plan':
        return createPassages('decision', event.text);
      case 'refusal':
        return createPassages('decision', event.reason ?? '', true);
      case 'title':
        return createTitlePassages(event.text).flatMap((passage) => this.deduplicate(passage));
      case 'commit':
        return createPassages('answer', `Committed: ${event.subject}`);
      case 'edit':
        return this.convertEdit(sanitizeForIndex(event.path));
      case 'command':
        return this.convertCommand(event);
      case 'tool-error':
        return createErrorPassages(extractErrorLines([], event.text, true), `from ${event.tool}`);
      default:
        return [];
    }
  }

  /** Removes the passages from the turn's first reply on, and returns those that the user has not just disputed. */
  private retractReplies(): Passage[] {
    const [firstReply] = this.turnReplies;
    const start = firstReply ? this.passages.lastIndexOf(firstReply) : -1;
    if (this.openQuestion) this.openQuestion.outcome = undefined;
    const kept = start < 0 ? [] : this.passages.splice(start).filter((passage) => !this.turnReplies.has(passage));
    this.turnReplies.clear();
    return kept;
  }

  private convertPrompt(text: string): Passage[] {
    const passages = createPromptPassages(text);
    this.openQuestion = passages.find(({ kind }) => kind === 'question');
    this.turnReplies.clear();
    return passages;
  }

  private convertReply({ kind, text }: EventOfKind<'reply' | 'report'>): Passage[] {
    const role = kind === 'reply' ? 'conclusion' : 'report';
    const passages = createReplyPassages(text).map((passage): Passage => ({ ...passage, role }));
    if (kind === 'reply') {
      for (const passage of this.lastReply) passage.role = undefined;
      this.lastReply = passages;
    }
    for (const passage of passages) this.turnReplies.add(passage);
    // The last reply of the turn is the answer. It need not repeat the question's words.
    if (this.openQuestion && passages[0]) this.openQuestion.outcome = truncateEnd(passages[0].text, MAX_ANSWER_CHARS);
    return passages;
  }

  private convertEdit(path: string): Passage[] {
    this.fixes.addEdit(path);
    return this.deduplicate({ kind: 'file', text: path });
  }

  private convertCommand(event: EventOfKind<'command'>): Passage[] {
    const actions = parseActions(event.command);
    if (actions.some(({ name }) => BATON_PROGRAM.test(name))) return [];
    const command = truncateEnd(sanitizeForIndex(removeInlineDocuments(event.command)), MAX_COMMAND_CHARS);
    const errors = createErrorPassages(extractErrorLines(actions, event.text, event.hasFailed));
    const hasFailed = event.hasFailed || errors.length > 0;
    if (errors[0]) this.fixes.addFailure(errors[0], command, actions);
    if (!hasFailed) this.fixes.addSuccess(command, actions);
    const text = event.description ? `${command}  # ${sanitizeForIndex(event.description)}` : command;
    return [...this.deduplicate({ kind: 'command', text, outcome: hasFailed ? 'failed' : 'succeeded' }), ...errors];
  }

  /** A repeated title, command or edit keeps its first passage, with the latest outcome. */
  private deduplicate(passage: Passage): Passage[] {
    const earlier = this.passagesByText.get(passage.kind + passage.text);
    if (earlier) earlier.outcome = passage.outcome;
    else this.passagesByText.set(passage.kind + passage.text, passage);
    return earlier ? [] : [passage];
  }
}

function createErrorPassages(lines: string[], outcome?: string): Passage[] {
  return lines.length > 0 ? [{ kind: 'error', text: lines.join('\n'), outcome }] : [];
}
