// npm run build && npx tsx bench/recall.ts [--home usual|large --rounds N]
// Measures what recall adds to a prompt. Two real clients, one without the mod, get the same prompts in turn, and each
// is timed from the prompt to its request to the model.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { CLAUDE_BIN } from '../test/support/claude.ts';
import { createInstalledHome, sleep } from '../test/support/home.ts';
import { startModel } from '../test/support/model.ts';
import setUpScratch from '../test/support/scratch-root.ts';
import { times, turn, writeSession } from '../test/support/transcripts.ts';
import { generateText, waitForBackgroundJobs } from './homes.ts';
import { createClientEnvironment } from './launch.ts';

/** `large` fills the recall file to its limit. `conversationWords` is the length of the conversation so far. */
const SIZES = {
  usual: { sessionCount: 10, conversationWords: 8000 },
  large: { sessionCount: 60, conversationWords: 80_000 },
};
const DECISIONS_PER_SESSION = 60;
const LIMIT_MS = 25;
/** The mod updates the recall file a few seconds after launch. */
const LAUNCH_SETTLE_MS = 4000;
const PROMPT_INTERVAL_MS = 60;

const { values: flags } = parseArgs({ options: { home: { type: 'string' }, rounds: { type: 'string' } } });
const ROUNDS = Number(flags.rounds ?? 30);

const getTopic = (index) => [...'abc'].map((letter) => `topic${index}${letter}`).join(' ');
const PROMPTS = {
  'no reminder': () => `please review the 결제를 설계 and 決済の設計: ${generateText(40)}`,
  'with a reminder': (round) => `what about ${getTopic(round)}`,
};

async function createHome({ sessionCount }) {
  const home = await createInstalledHome('--no-mail');
  for (let session = 0; session < sessionCount; session++) {
    const turns = times(DECISIONS_PER_SESSION, (index) =>
      turn('go on', `We decided on ${getTopic(session * DECISIONS_PER_SESSION + index)} for ${generateText(8)}.`),
    );
    // The newest session is in the briefing, so the first one here is the second newest.
    writeSession(home, turns, { minutesAgo: 5000 + (session === sessionCount - 1 ? -1 : session) });
  }
  await home.runBaton(['--hook', 'recall-update', home.app]);
  return home;
}

function startClient(home, model) {
  const env = createClientEnvironment(home, model);
  const args = ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  const child = spawn(join(CLAUDE_BIN, 'claude'), args, { cwd: home.app, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async timePrompt(content, reply) {
      let request;
      model.script = ({ news }) => {
        request ??= { ms: performance.now() - startedAt, hasReminder: news.includes('from earlier sessions') };
        return reply;
      };
      const startedAt = performance.now();
      child.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
      while (JSON.parse((await lines.next()).value).type !== 'result');
      model.requests.length = 0;
      await sleep(PROMPT_INTERVAL_MS);
      return request;
    },
    async stop() {
      child.stdin.end();
      if (child.exitCode === null) await once(child, 'exit');
      await waitForBackgroundJobs(home);
    },
  };
}

async function measureSize(name, model) {
  const size = SIZES[name];
  const homes = [await createInstalledHome('--no-mail'), await createHome(size)];
  rmSync(homes[0].getPath('.claude/skills/baton/hooks'), { recursive: true });
  const [bare, withMod] = homes.map((home) => startClient(home, model));
  try {
    const reply = generateText(size.conversationWords);
    for (const client of [bare, withMod]) await client.timePrompt('hello', reply);
    await sleep(LAUNCH_SETTLE_MS);
    for (const [row, createPrompt] of Object.entries(PROMPTS)) {
      const addedMs = [];
      let reminderCount = 0;
      for (let round = 0; round < ROUNDS; round++) {
        const prompt = createPrompt(round);
        const [baseline, measured] = [await bare.timePrompt(prompt), await withMod.timePrompt(prompt)];
        addedMs.push(measured.ms - baseline.ms);
        reminderCount += measured.hasReminder;
      }
      addedMs.sort((a, b) => a - b);
      const [lower, median, upper] = [0.25, 0.5, 0.75].map((fraction) => addedMs[Math.floor(ROUNDS * fraction)]);
      const figures = `${median.toFixed(0)} ms added (quartiles ${lower.toFixed(0)} and ${upper.toFixed(0)})`;
      console.log(`${name}, ${row}: ${figures}, ${reminderCount} reminders${median > LIMIT_MS ? '  OVER' : ''}`);
    }
  } finally {
    await Promise.all([bare.stop(), withMod.stop()]);
  }
}

const tearDown = setUpScratch();
process.env.HOME = process.env.BATON_SCRATCH;
const model = await startModel();
try {
  for (const name of flags.home ? [flags.home] : Object.keys(SIZES)) await measureSize(name, model);
} finally {
  model.close();
  await tearDown();
}
