// Verifies that the user typed a quote. Only the transcript can show that, because it marks human input.
import { createCoverageCheck, readRecentEventsWithAuthors } from '../claude-code/recent-events.ts';
import type { TranscriptEvent } from '../claude-code/transcript/events.ts';
import { readLastPrompt } from '../context/shell-hints.ts';
import { logDebug } from '../fs/debug-log.ts';
import { detectReplyFailure } from '../fuel-cut/reply-failures.ts';
import { redactSecrets } from '../secrets/secrets.ts';
import { mapConcurrent, waitUntil } from '../utils/async.ts';
import { HOUR } from '../utils/dates.ts';
import { formatAddress, getWatchedKeys, listWatchedMailboxes, type MailContext } from './context.ts';
import { getIdPrefix, readThread } from './ledger/ledger.ts';
import { listClosedIds } from './ledger/mailbox.ts';
import { MAX_PROMPT_CHARS, NO_QUOTE_REASON } from './ledger/protocol.ts';
import type { MailAddress, QuoteEvidence } from './ledger/records.ts';
import { findQuote, getUserInputs, type QuoteMatch, type UserInput } from './quote-matching.ts';

const MAX_INPUTS_SEARCHED = 10;
const MAX_INPUT_AGE_MS = 12 * HOUR;
const MAX_USES_LISTED = 20;
/** The prompt that began a turn may not be on disk yet when the turn's first tool runs. */
const TRANSCRIPT_LAG_MS = 2000;

export interface QuoteClaim {
  /** One match is enough. */
  quotes: string[];
  /** The project that the quote is sent to. */
  to: MailAddress;
  /** The quote must have been typed after this time. `description` names that moment in the demotion reason. */
  after?: { at: number; description: string };
  timeoutMs?: number;
}

export async function verifyUserQuote(context: MailContext, claim: QuoteClaim): Promise<QuoteEvidence> {
  const { client } = context;
  if (claim.quotes.every((quote) => !quote.trim())) return { demotion: NO_QUOTE_REASON };
  if (!client.session) return { demotion: 'it came from a script, which has no transcript to check a quote against' };
  if (!client.isAttended) return { demotion: 'it came from an unattended run, where no person types' };

  const match = await searchTranscript(context, claim);
  logDebug('mail', 'quote searched', { result: match.kind });
  switch (match.kind) {
    case 'absent': {
      const period = claim.after ? `since ${claim.after.description}` : 'recently';
      return { demotion: `its quote is not in what the person typed in that window ${period}` };
    }
    case 'too-short':
      return {
        demotion:
          'its quote is only a scrap of a prompt. Proof takes the whole sentence in which the person asked for it',
      };
    case 'superseded': {
      const demotion = `the quoted words do not name ${claim.to.name}, and the person has spoken of it since`;
      return exceedsPromptLimit(match.since) ? { demotion } : { demotion, since: match.since.map(toStoredInput) };
    }
    case 'verified': {
      const { input, since } = match;
      if (exceedsPromptLimit([input, ...since])) {
        return { demotion: `the person's words are over the limit of ${MAX_PROMPT_CHARS} characters` };
      }
      const usedFor = await listEarlierUses(context, input);
      return {
        prompt: input.text,
        question: toStoredInput(input).question,
        since: since.length > 0 ? since.map(toStoredInput) : undefined,
        usedFor: usedFor.length > 0 ? usedFor : undefined,
      };
    }
  }
}

function exceedsPromptLimit(inputs: UserInput[]): boolean {
  return inputs.reduce((length, { text }) => length + text.length, 0) > MAX_PROMPT_CHARS;
}

function toStoredInput({ text, question }: UserInput): Pick<UserInput, 'text' | 'question'> {
  return { text, question: question && detectReplyFailure(question) ? '(on file)' : question };
}

async function searchTranscript({ app, client, clientRecord }: MailContext, claim: QuoteClaim): Promise<QuoteMatch> {
  const { quotes, to, after, timeoutMs = TRANSCRIPT_LAG_MS } = claim;
  const projectNames = [to.name, ...app.aliases.filter(({ path }) => path === to.path).map(({ name }) => name)];
  const lastPromptTime = (await readLastPrompt(client.session))?.at ?? 0;
  const earliestTime = Math.max(after?.at ?? 0, Date.now() - MAX_INPUT_AGE_MS);
  const getRecentInputs = (events: TranscriptEvent[]): UserInput[] =>
    getUserInputs(events)
      .filter(({ at }) => at >= earliestTime)
      .slice(-MAX_INPUTS_SEARCHED);
  const hasEnough = (events: TranscriptEvent[]): boolean => {
    const inputs = getRecentInputs(events);
    if (inputs.length === MAX_INPUTS_SEARCHED || createCoverageCheck(earliestTime)(events)) return true;
    return findQuote(quotes, inputs, projectNames).kind !== 'absent';
  };

  let match: QuoteMatch = { kind: 'absent' };
  await waitUntil(timeoutMs, async () => {
    const events = await readRecentEventsWithAuthors(clientRecord ?? client, hasEnough);
    match = findQuote(quotes, getRecentInputs(events), projectNames);
    // The latest prompt may revoke the quoted one, so wait for it even after a match.
    const hasLastPrompt =
      Date.now() > lastPromptTime + TRANSCRIPT_LAG_MS || events.some(({ at = 0 }) => at >= lastPromptTime);
    return (hasLastPrompt && match.kind !== 'absent') || undefined;
  });
  return match;
}

/** Returns one line for each message that `input` has already been evidence for. */
async function listEarlierUses(context: MailContext, input: UserInput): Promise<string[]> {
  const { ledgerDirectory } = context;
  const minId = getIdPrefix(input.at);
  const [entries, ...closedIds] = await Promise.all([
    listWatchedMailboxes(context),
    ...getWatchedKeys(context).map((key) =>
      listClosedIds(ledgerDirectory, key, 'sender', { minId, maxCount: 10 * MAX_USES_LISTED }),
    ),
  ]);
  const ids = new Set([...entries.map(({ id }) => id).filter((id) => id >= minId), ...closedIds.flat()]);
  const threads = await mapConcurrent([...ids].sort(), (id) => readThread(ledgerDirectory, id));
  const storedPrompt = redactSecrets(input.text);
  return threads
    .flatMap((thread) => (thread?.message.prompt === storedPrompt ? thread.message : []))
    .slice(-MAX_USES_LISTED)
    .map(({ id, to, intent }) => `${id} to ${formatAddress(context, to)}: ${intent}`);
}
