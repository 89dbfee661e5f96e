// A hook's time budget. Each hook is a process of its own, so the deadline runs from when this module loads.
import { withTimeout } from '../utils/async.ts';
import { UserError } from '../utils/errors.ts';

/** With Node's own start-up and the printing of the reply, a hook then ends within one second. */
export const HOOK_DEADLINE_MS = 850;

/** How long before the deadline each step times out, so that one that blocks leaves time for the steps after it. */
export const RESERVE_MS = {
  /** The background job completes a scan that stops here. */
  scanAllNotes: 450,
  listNotes: 300,
  /** Leaves time to brief local work. */
  readSharedFiles: 300,
  /** Leaves time to write the message. */
  findUserQuote: 300,
  readPinnedNote: 250,
  scanPinnedEntries: 200,
  /** Leaves time to save the session index. */
  readTranscripts: 150,
  /** Leaves time to write the pulled files. */
  validateSettings: 150,
  /** Leaves time to apply the master's changes. */
  compareWithMaster: 100,
  /** Leaves time to reply with the mail collected so far. */
  collectMail: 80,
  /** Leaves time to output the notes. */
  readConstraints: 60,
  readDailyNote: 40,
  section: 0,
} as const;

const deadline = Date.now() + HOOK_DEADLINE_MS;

export function getRemainingMs(reserveMs = 0): number {
  return deadline - reserveMs - Date.now();
}

/** Rejects if `work` has not settled `reserveMs` before the hook's deadline. */
export function withDeadline<T>(operationName: string, reserveMs: number, work: Promise<T>): Promise<T> {
  const timeoutMs = Math.max(0, getRemainingMs(reserveMs));
  return withTimeout(timeoutMs, work, () => {
    throw new UserError('TIMEOUT', `${operationName} timed out after ${timeoutMs} ms`);
  });
}
