// What a command reports to the session that ran it.
import { findSanitizedLines } from '../../output/sanitize.ts';
import { describeSecrets, findSecrets } from '../../secrets/secrets.ts';
import { compact } from '../../utils/collections.ts';
import { formatList, normalizeLineEndings } from '../../utils/text.ts';
import type { Availability } from '../availability.ts';
import { formatAddress, type MailContext } from '../context.ts';
import { findLastEvent, listOpenQuestions, type Thread } from '../ledger/lifecycle.ts';
import { MAX_HOPS, ORIGIN_PATTERN } from '../ledger/protocol.ts';

const AVAILABILITY_TEXTS: Record<Availability, [status: string, consequence: string]> = {
  idle: ['A window is open there', 'and is being woken'],
  busy: ['A window is open there', 'and gets it after its running tool'],
  waiting: ['A window is open there', 'but waits at a prompt, and gets it once the person has answered that'],
  unwatched: [
    'A window is open there',
    "but can't be woken, as it was opened before mail was set up. It gets it with its next prompt",
  ],
  closed: [
    'No window is open there',
    'so it starts when one is opened. The person can have one started, on /board or by saying so: baton mail start ID --quote "their words"',
  ],
  remote: [
    "Whether a window is open there can't be seen from this machine",
    'so it arrives when the directory has synced and one is',
  ],
};

export function formatSendStatus(context: MailContext, thread: Thread, availability: Availability): string {
  const { id, to, hops } = thread.message;
  const name = formatAddress(context, to);
  const [status, consequence] = AVAILABILITY_TEXTS[availability];
  if (thread.state === 'queued') {
    const hopLimit = `and after ${MAX_HOPS} wake-ups in a chain it waits for the person's next prompt there`;
    return `${id} is queued for ${name}. ${status}, ${hops > MAX_HOPS ? hopLimit : consequence}.`;
  }
  const reason = findLastEvent(thread, 'held', 'refused')?.text;
  const line = `${id} is ${thread.state} at ${name}${reason ? `: ${reason}` : ''}. ${status}.`;
  return thread.state === 'held' ? `${line} The person can release it on /board, or run: baton release ${id}` : line;
}

/** Lists every way in which `text` will arrive changed. `fieldName` names it in the result. */
export function describeTextChanges(fieldName: string, text = ''): string[] {
  const secrets = findSecrets(text);
  const sanitizedLines = findSanitizedLines(text).map(String);
  return compact(
    secrets.length > 0 &&
      `Held back from ${fieldName}: ${describeSecrets(secrets)}. [redacted] stands in its place; all else is sent.`,
    sanitizedLines.length > 0 &&
      `In ${fieldName}, line ${formatList(sanitizedLines)} has a control character or one of Claude Code's own tags. The ledger keeps it, but Claude is shown it defused.`,
  );
}

/** The same for a one-line text. */
export function describeLineChanges(fieldName: string, text: string): string[] {
  const hasLineBreak = normalizeLineEndings(text).trim().includes('\n');
  return compact(
    ...describeTextChanges(fieldName, text),
    hasLineBreak && `The line breaks in ${fieldName} became spaces. A file keeps them: --file.`,
  );
}

export function describeIntentChanges(intent: string): string[] {
  return compact(
    ...describeLineChanges('the intent', intent),
    intent.search(ORIGIN_PATTERN) >= 0 && 'The first line shows the intent\'s "origin:" without its colon.',
  );
}

/** What the caller must know about the event that it has just appended. */
export function formatEventRemark(context: MailContext, thread: Thread): string | undefined {
  const { assignee, message, history } = thread;
  const { kind, demotion } = history.at(-1) ?? {};
  const leavesQuestionOpen = kind === 'answered' && listOpenQuestions(thread).length > 0;
  if (demotion || leavesQuestionOpen) {
    return compact(
      demotion && `It goes as this window's own word, not the person's: ${demotion}.`,
      leavesQuestionOpen && 'A question stays open on /board until the person has answered it.',
    ).join(' ');
  }
  if (kind === 'asked') return 'The question goes to the person. End this turn: the answer wakes this window.';
  if (kind === 'done-after-cancel')
    return 'It had been cancelled. The sender is told that the work was done all the same.';
  if (kind !== 'cancelled' || !assignee) return undefined;
  return [
    `${formatAddress(context, message.to)} ${assignee.kind === 'delivered' ? 'has seen it already' : 'may have begun the work'}.`,
    'It hears of the cancel only after its running tool,',
    'so a call that waits at a permission prompt there still runs if the person allows it.',
    'News of what was done comes by itself.',
  ].join(' ');
}
