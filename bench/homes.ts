// The homes that the benchmark runs in, filled with seeded text in English, Korean and Japanese.

import { randomUUID } from 'node:crypto';
import { appendFileSync, utimesSync } from 'node:fs';
import { createAddress } from '../lib/mail/context.ts';
import { createMessageId } from '../lib/mail/ledger/ledger.ts';
import { getIdPeriod } from '../lib/mail/ledger/mailbox.ts';
import { formatRecord } from '../lib/mail/ledger/records.ts';
import { createProject } from '../lib/projects/project.ts';
import { listBatonProcesses } from '../test/support/faults.ts';
import { Home, IS_LINUX, sleep, waitUntil, writeTestFile } from '../test/support/home.ts';
import { reply, times, title, toJsonLines, toolCall, userPrompt, writeSession } from '../test/support/transcripts.ts';

export const SIZES = {
  usual: {
    noteDays: 365,
    sessions: 40,
    turns: 40,
    lastMB: 0,
    projects: 8,
    closed: 50,
    synced: 0,
    open: 6,
    standing: 5,
    undated: 300,
    startLimit: 1.5,
  },
  large: {
    noteDays: 3650,
    sessions: 2000,
    turns: 12,
    lastMB: 200,
    projects: 30,
    closed: 10_000,
    synced: 200,
    open: 60,
    standing: 100,
    undated: 10_000,
    startLimit: 1.75,
  },
};

export const REMOTE = 'example.invalid/acme/app';

const WORDS =
  `the a of to and in fix test build deploy refund queue retry parser schema index cache token restart server
  review branch merge commit latency src/api/pay.ts https://example.com/docs 결제를 환불 배포 테스트가 수정했다 회의에서 로그인
  설계 決済の 設計を 見直す テスト 修正した 会議で ログイン`.split(/\s+/);

let seed = 1;
function getRandomInteger(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}
export const generateText = (words) =>
  times(words, () =>
    getRandomInteger(6) ? WORDS[getRandomInteger(WORDS.length)] : `w${getRandomInteger(20_000).toString(36)}`,
  ).join(' ');
const outputs = times(50, () => generateText(400));

export function work(turns, resultsPerTurn) {
  const createReadCall = () =>
    toolCall(
      'Read',
      { file_path: `src/${getRandomInteger(99)}.ts` },
      { result: outputs[getRandomInteger(outputs.length)] },
    );
  return times(turns, () => [
    userPrompt(generateText(25)),
    times(resultsPerTurn, createReadCall),
    toolCall('Edit', { file_path: `src/${getRandomInteger(99)}.ts` }),
    reply(generateText(150)),
  ]);
}

function writeClosedMessage(root, from, to, at) {
  const id = createMessageId(at);
  const common = { id, at, hops: 1 };
  const message = {
    ...common,
    expiresAt: at,
    from,
    to,
    grade: 'TASK',
    origin: 'lc',
    intent: generateText(10),
    bypasses: false,
  };
  writeTestFile(`${root}/ledger/${id}/message.md`, formatRecord('[TASK]', message));
  const steps = { 'receiver-1': 'delivered', 'receiver-2': 'accepted', 'receiver-3': 'done', 'sender-1': 'verified' };
  Object.entries(steps).forEach(([slot, kind], order) => {
    writeTestFile(
      `${root}/ledger/${id}/${slot}.md`,
      formatRecord(kind, { ...common, kind, order, side: slot.split('-')[0] }),
    );
  });
  writeTestFile(`${root}/closed/${to.key}/${getIdPeriod(id)}/${id}.in`, '');
  writeTestFile(`${root}/closed/${from.key}/${getIdPeriod(id)}/${id}.out`, '');
}

export async function createBenchmarkHome(size) {
  const { noteDays, sessions, turns, lastMB, projects, closed, synced } = size;
  const home = new Home();
  const dirs = [home.createRepository('app'), ...times(projects - 1, (n) => home.createRepository(`project${n}`))];
  home.runGit(dirs[0], 'remote', 'add', 'origin', `https://${REMOTE}`);
  for (let ago = 0; ago < noteDays; ago++)
    home.writeNote(ago, `# Log\n${times(12, () => `- ${generateText(18)}`).join('\n')}\n`);
  home.write('notes/.obsidian/daily-notes.json', { folder: 'daily', format: 'YYYY-MM-DD' });
  for (const cwd of dirs.slice(1)) writeSession(home, work(10, 2), { cwd, minutesAgo: 500 });
  for (let n = 1; n < sessions; n++) {
    writeSession(home, [work(turns, lastMB ? 1 : 3), title(generateText(5))], { minutesAgo: 60 + n * 20 });
  }

  const id = randomUUID();
  const last = writeSession(home, work(turns, 3), { id, minutesAgo: 0 });
  const common = { cwd: home.app, sessionId: id, timestamp: new Date().toISOString() };
  for (let bytes = 0; bytes < lastMB * 1e6; ) {
    const lines = toJsonLines(work(10, 30), common);
    appendFileSync(last.path, lines);
    bytes += Buffer.byteLength(lines);
  }

  const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
  const permissions = { allow: times(30, (n) => `Bash(tool${n} *)`), deny: ['Read(.env)'] };
  home.write(home.settingsPath, { model: 'opus', env: { A: '1' }, permissions, hooks: { Stop: hook('notify') } });
  home.write('.claude/CLAUDE.md', generateText(400));
  for (let n = 0; n < synced; n++) {
    home.write(`.claude/${n % 2 ? `commands/c${n}.md` : `skills/s${n % 40}/f${n}.md`}`, generateText(400));
  }
  const include = synced ? { include: ['settings.json', 'CLAUDE.md', 'commands/**', 'skills/**'] } : {};
  const config = { machine: 'bench', sync: { dir: home.getPath('master'), ...include } };
  home.writeConfig(config);
  await home.install('--sync', config.sync.dir);

  const [app, other] = dirs.map((dir) => createAddress(createProject(dir), 'bench'));
  for (let n = 0; n < closed; n++)
    writeClosedMessage(home.getBatonPath('mail'), other, app, Date.now() - (n + 1) * 3_600_000);
  return { home, config, last, dirs, size };
}

const JOB_TIMEOUT_MS = 600_000;

/** A background job must not run into the next timing. */
export const waitForBackgroundJobs = (home) =>
  IS_LINUX ? waitUntil(() => listBatonProcesses(home).length === 0, JOB_TIMEOUT_MS) : sleep(1000);

/** A job exits when its script's modification time changes, as in an upgrade. */
export async function stopBackgroundJobs(home) {
  await sleep(500);
  utimesSync(home.getBatonPath('runtime/baton.cjs'), new Date(), new Date());
  await waitForBackgroundJobs(home);
}
