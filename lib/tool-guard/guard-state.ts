// The guard is enabled while a session acts on mail rather than on a user prompt. The state is a file, so that the
// shell launcher can test for it without starting Node.
import * as z from 'zod/mini';
import type { ClientSession } from '../claude-code/client-session.ts';
import { getBatonPath } from '../fs/paths.ts';
import { readText } from '../fs/read.ts';
import { removeFile, writeFileAtomic } from '../fs/write.ts';
import { waitUntil } from '../utils/async.ts';
import { tryParseJson } from '../utils/json.ts';
import { optionalString, stringArray } from '../utils/schemas.ts';

/** Maximum delay until a submitted prompt appears in the transcript. */
const TRANSCRIPT_WRITE_TIMEOUT_MS = 400;

const createGuardStateSchema = () =>
  z.object({
    /** `woken`: mail started the turn, and all of it is guarded. `accepted`: a user turn, from `accept` to `done`. */
    cause: z.literal(['woken', 'accepted']),
    since: z.number(),
    /** Number of wake-ups between the user's last prompt, in any session, and this turn. */
    hops: z.number(),
    /** IDs of the messages that the turn handles. */
    about: stringArray,
    /** A later prompt. Only the transcript shows whether the user typed it or a schedule submitted it. */
    prompt: z.optional(z.object({ at: z.number(), transcript: optionalString })),
  });

export type GuardState = z.infer<ReturnType<typeof createGuardStateSchema>>;

type GuardedSession = Pick<ClientSession, 'session'>;

function getStatePath({ session = 'unknown' }: GuardedSession): string {
  return getBatonPath('mail', 'acting', session);
}

export async function isGuardEnabled(client: GuardedSession): Promise<boolean> {
  return (await readGuardState(client)) !== undefined;
}

/** Returns `undefined` if the guard is disabled. Disables it first if the user has typed since it was enabled. */
export async function readGuardState(
  client: GuardedSession,
  timeoutMs: number = TRANSCRIPT_WRITE_TIMEOUT_MS,
): Promise<GuardState | undefined> {
  const text = await readText(getStatePath(client));
  if (text === undefined) return undefined;
  // An unreadable state file still enables the guard.
  const fallback: GuardState = { cause: 'woken', since: 0, hops: 0, about: [] };
  const state = createGuardStateSchema().safeParse(tryParseJson(text)).data ?? fallback;
  if (!(await hasUserTyped(client, state, timeoutMs))) return state;
  // New mail may have enabled the guard again during the transcript read.
  if ((await readText(getStatePath(client))) !== text) return readGuardState(client, 0);
  await disableGuard(client);
  return undefined;
}

async function hasUserTyped(
  { session }: GuardedSession,
  { since, prompt }: GuardState,
  timeoutMs: number,
): Promise<boolean> {
  if (!prompt) return false;
  const { readRecentEventsWithAuthors } = await import('../claude-code/recent-events.ts');
  const isUserPrompt = await waitUntil(Math.min(timeoutMs, prompt.at + timeoutMs - Date.now()), async () => {
    const events = await readRecentEventsWithAuthors({ session, transcript: prompt.transcript }, (events) =>
      events.some(({ kind }) => kind === 'prompt'),
    );
    // Without a transcript the author cannot be verified, so the prompt counts as the user's.
    if (events.length === 0) return true;
    const prompts = events.filter((event) => event.kind === 'prompt').filter(({ at = 0 }) => at > since);
    const author = prompts.at(-1)?.author;
    return author && (author === 'human' || author === 'unproven');
  });
  return isUserPrompt ?? false;
}

export async function enableGuard(client: GuardedSession, state: GuardState): Promise<void> {
  if (client.session) await writeFileAtomic(getStatePath(client), JSON.stringify(state));
}

export async function disableGuard(client: GuardedSession): Promise<void> {
  await removeFile(getStatePath(client));
}
