// Fake Claude Code sessions, which run the installed hooks and commands as the real client does.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { createInstalledHome, spawnFakeClient } from './home.ts';
import { getTranscriptPath, reply, toJsonLines, userPrompt } from './transcripts.ts';

export const WAKE_UP =
  '<task-notification>\n<summary>Baton mail</summary>\n</task-notification>\n<system-reminder>\nBaton mail: there is news in the ledger.\n</system-reminder>';

const createContextEntry = (text) => ({
  type: 'attachment',
  attachment: { type: 'hook_additional_context', content: [text], hookEvent: 'UserPromptSubmit' },
});

export async function createFakeSession(
  home,
  directory,
  { mode = 'default', isAttended = true, env: extraEnv = {} } = {},
) {
  const client = spawnFakeClient();
  onTestFinished(client.end);
  const id = randomUUID();
  const transcript = home.write(getTranscriptPath(home, directory, id), '');
  const env = {
    CLAUDE_PID: client.pid,
    CLAUDE_CODE_SESSION_ID: id,
    CLAUDE_CODE_SESSION_ATTENDED: isAttended ? '1' : '0',
    ...extraEnv,
  };
  let cwd = directory;
  const runHook = (entry, fields = {}, options = {}) =>
    home.runHook(
      entry,
      { session_id: id, transcript_path: transcript, cwd, ...fields },
      { ...options, env: { ...env, CLAUDE_PROJECT_DIR: directory, ...options.env } },
    );
  const submitIfWoken = ({ status }) => (status === 2 ? session.submitPrompt(WAKE_UP) : undefined);
  const session = {
    id,
    env,
    mode,
    runHook,
    killProcess: client.end,
    briefing: await runHook('session-start', { source: 'startup' }),
    appendToTranscript: (entry) =>
      appendFileSync(transcript, toJsonLines([entry], { cwd, timestamp: new Date().toISOString() })),
    /** A prompt whose context never reaches the conversation, as when another tool's hook blocks it. */
    submitBlockedPrompt: (prompt, options = {}) =>
      runHook('user-prompt-submit', { prompt, permission_mode: session.mode }, options),
    recordDelivery: (context) =>
      session.appendToTranscript([context ? createContextEntry(context) : [], reply('On it.')]),
    async submitPrompt(prompt) {
      const result = await session.submitBlockedPrompt(prompt);
      if (result.decision !== 'block') session.recordDelivery(result.context);
      return result;
    },
    type(text) {
      session.appendToTranscript(userPrompt(text));
      return session.submitPrompt(text);
    },
    /** Signals a mailbox change. Returns the prompt hook's output, or `undefined` if the session is not woken. */
    signalMailbox: async () => submitIfWoken(await runHook('file-changed', { event: 'add' })),
    /** Ends a turn, and returns the same as `signalMailbox`. */
    async endTurn(finalReply = 'Done.', fields = {}) {
      session.appendToTranscript(reply(finalReply));
      return submitIfWoken(await runHook('stop', { last_assistant_message: finalReply, ...fields }));
    },
    /** `/cd` */
    moveTo(newDirectory) {
      cwd = newDirectory;
      session.appendToTranscript({ type: 'relocated', relocatedCwd: newDirectory });
    },
    run: (...args) => home.runBaton(args, { cwd, env }),
    mail: (...args) => home.runJson(['mail', ...args], { cwd, env }),
    runBaton: (args, options) => home.runBaton(args, { cwd, env, ...options }),
    needsApproval: async (tool_name, tool_input) =>
      (await runHook('pre-tool-use', { tool_name, tool_input })).permissionDecision === 'ask',
  };
  return session;
}

export async function createMailFixture({ hq: hqOptions = {}, api: apiOptions = {} } = {}) {
  const home = await createInstalledHome();
  const apiDir = home.createRepository('api');
  const [hq, api] = [
    await createFakeSession(home, home.app, hqOptions),
    await createFakeSession(home, apiDir, apiOptions),
  ];
  await hq.type('hello');
  return { home, hq, api, apiDir };
}
