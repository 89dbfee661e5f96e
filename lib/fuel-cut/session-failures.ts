// Detects a failed session. Healthy sessions have many interruptions, errors and retries,
// so most signals count only if the session never recovered from them.
import type { TranscriptEvent } from '../claude-code/transcript/events.ts';
import { SESSION_SIGNS } from '../messages/fuel-cut.ts';
import { isComplaint } from './complaints.ts';
import { detectReplyFailure } from './reply-failures.ts';

const THRESHOLDS = { interruptions: 2, apiErrors: 3, sameFailure: 4, sameReply: 5 };
/** A turn with this many successful calls has recovered, even if it is interrupted later. */
const RECOVERY_CALL_COUNT = 10;
/** After this many consecutive successful calls, an earlier failure is no longer being retried. */
const FAILURE_RESET_CALL_COUNT = 3;
/** A complaint counts only in this many final prompts. */
const COMPLAINT_PROMPT_WINDOW = 2;

export class SessionFailureDetector {
  /** Total interruptions, for `fuelCut.strict`. */
  interruptions = 0;

  private unrecoveredInterruptions = 0;
  private apiErrors = 0;
  private replyFailure?: string;
  private promptsSinceComplaint = Number.POSITIVE_INFINITY;
  private readonly calls = new Map<string, { signature: string; isEdit: boolean }>();
  private readonly failures = new Map<string, number>();
  private consecutiveSuccesses = 0;
  private isLeavingPlanMode = false;
  private turn = createTurn();
  private previousKind?: TranscriptEvent['kind'];

  add(event: TranscriptEvent): void {
    switch (event.kind) {
      case 'prompt':
        if (event.author !== 'scheduled') this.addPrompt(event.text, event.command !== undefined);
        if (!event.isMidTurn) this.endTurn();
        break;
      case 'wake':
        this.endTurn();
        break;
      case 'reply':
        this.addReply(event.text);
        break;
      case 'call':
        this.apiErrors = 0;
        this.turn.isAnswered = false;
        this.isLeavingPlanMode = event.purpose === 'plan';
        this.calls.set(event.id, { signature: event.signature, isEdit: event.purpose === 'edit' });
        break;
      case 'result':
        this.addResult(event.id, event.hasFailed);
        break;
      case 'interruption':
        if (this.isLeavingPlanMode) return;
        this.countInterruption(1);
        this.turn = createTurn();
        break;
      case 'plan':
        if (event.startsSession && this.previousKind === 'interruption') this.countInterruption(-1);
        break;
      case 'api-error':
        // A final failure weighs more than one retry.
        this.apiErrors += event.isFinal ? THRESHOLDS.apiErrors / 2 : 1;
        this.turn.isAnswered = false;
        break;
      default:
        return;
    }
    this.previousKind = event.kind;
  }

  /** Returns the sign that the digest stores if the session ends here, or `undefined` for a healthy session. */
  getReason(): string | undefined {
    const isWorking = this.turn.isAnswered || this.turn.successes > 0;
    if (this.replyFailure) return this.replyFailure;
    if (this.promptsSinceComplaint < COMPLAINT_PROMPT_WINDOW) return SESSION_SIGNS.complaint.en;
    if (this.isRetrying() && !this.isCleanTurn()) return SESSION_SIGNS.repeatedFailure.en;
    // Checked before interruptions, because users interrupt a request that keeps failing.
    if (this.apiErrors >= THRESHOLDS.apiErrors) return SESSION_SIGNS.apiErrors.en;
    const isInterrupted = this.unrecoveredInterruptions >= THRESHOLDS.interruptions;
    return isInterrupted && !isWorking ? SESSION_SIGNS.interruptions.en : undefined;
  }

  private addPrompt(text: string, isCommand: boolean): void {
    if (isComplaint(text)) this.promptsSinceComplaint = 0;
    else if (!isCommand) this.promptsSinceComplaint++;
  }

  private addReply(text: string): void {
    this.apiErrors = 0;
    this.isLeavingPlanMode = false;
    this.turn.isAnswered = true;
    this.turn.sameReplies = text === this.turn.lastReply ? this.turn.sameReplies + 1 : 1;
    this.turn.lastReply = text;
    this.replyFailure ??=
      this.turn.sameReplies >= THRESHOLDS.sameReply ? SESSION_SIGNS.repeatedReply.en : detectReplyFailure(text);
  }

  private addResult(id: string, hasFailed: boolean): void {
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    if (hasFailed) {
      this.failures.set(call.signature, (this.failures.get(call.signature) ?? 0) + 1);
      this.consecutiveSuccesses = 0;
      this.turn.hasFailure = true;
      return;
    }
    this.isLeavingPlanMode = false;
    this.turn.sameReplies = 0;
    this.failures.delete(call.signature);
    // Running a failing test again after an edit is ordinary work.
    if (call.isEdit || ++this.consecutiveSuccesses >= FAILURE_RESET_CALL_COUNT) this.failures.clear();
    if (++this.turn.successes >= RECOVERY_CALL_COUNT) this.unrecoveredInterruptions = 0;
  }

  private countInterruption(step: number): void {
    this.interruptions += step;
    this.unrecoveredInterruptions = Math.max(0, this.unrecoveredInterruptions + step);
  }

  private endTurn(): void {
    if (this.turn.isAnswered) this.unrecoveredInterruptions = 0;
    if (this.isCleanTurn()) this.failures.clear();
    this.isLeavingPlanMode = false;
    this.calls.clear();
    this.turn = createTurn();
  }

  private isRetrying(): boolean {
    return [...this.failures.values()].some((count) => count >= THRESHOLDS.sameFailure);
  }

  /** Whether the turn has a reply and did not end on a failed call. */
  private isCleanTurn(): boolean {
    return this.turn.isAnswered && (!this.turn.hasFailure || this.consecutiveSuccesses > 0);
  }
}

interface DetectorTurn {
  isAnswered: boolean;
  hasFailure: boolean;
  successes: number;
  lastReply?: string;
  sameReplies: number;
}

function createTurn(): DetectorTurn {
  return { isAnswered: false, hasFailure: false, successes: 0, sameReplies: 0 };
}
