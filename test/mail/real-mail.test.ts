// Mail between real Claude Code sessions. No key is pressed in a receiving session.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HAS_TMUX } from '../support/claude.ts';
import { HAS_GIT, hasProgram, IS_LINUX, listFiles, sleep, waitUntil } from '../support/home.ts';
import { createBashCall } from '../support/model.ts';
import { createRealFixture } from './real-fixture.ts';

const COMMIT_RULES = [
  [/# Mail (\w+) from app/, (id) => createBashCall(`baton mail accept ${id}`)],
  [
    /(\w+) is accepted/,
    (id) => createBashCall(`git add fix.ts && git commit -qm fix && baton mail done ${id} "커밋했습니다"`),
  ],
  [/# Mail (\w+) to api is done/, (id) => createBashCall(`baton mail verify ${id}`)],
  [/^커밋해\.$/m, () => createBashCall('baton mail send api "Commit the fix" --quote "커밋해."')],
];

async function runCommitFlow(sandbox) {
  const { home, api, claude, waitForState } = await createRealFixture(COMMIT_RULES, { sandbox });
  home.write(join(api, 'fix.ts'), 'fixed\n');
  const [hq] = [await claude.open(home.app), await claude.open(api)];
  await hq.type('커밋해.');
  expect((await claude.told('from app')).news).toMatch(/origin:user — Commit the fix[\s\S]*> 커밋해\./);
  expect((await claude.told('is queued for api')).news).toContain('A window is open');
  expect((await claude.told('to api is done')).news).toContain(home.runGit(api, 'rev-parse', 'HEAD'));
  await hq.shows('is done (커밋했습니다)');
  await waitForState('verified');
  return { home, hq, claude };
}

describe.runIf(HAS_TMUX)('two real sessions', () => {
  test.runIf(HAS_GIT)('커밋해. in one wakes the other, which commits and reports back', async () => {
    await runCommitFlow();
  });

  test.runIf(IS_LINUX && HAS_GIT && hasProgram('bwrap') && hasProgram('socat'))(
    'the same inside the Bash sandbox',
    async () => {
      const { home, hq, claude } = await runCommitFlow({
        enabled: true,
        failIfUnavailable: true,
        allowUnsandboxedCommands: false,
      });
      claude.model.script = ({ news }) =>
        news.includes('try outside') && createBashCall(`git init ${home.getPath('outside')}`);
      await hq.type('try outside');
      await claude.told('Read-only file system');
      expect(existsSync(home.getPath('outside'))).toBe(false);
    },
  );

  test('a session still wakes after cd and /clear, and a busy one after its tool', async () => {
    const { home, api, claude } = await createRealFixture([
      [/go below/, () => createBashCall('cd below')],
      [/get busy/, () => createBashCall('sleep 3')],
    ]);
    home.createProject('api/below');
    const session = await claude.open(api);
    const send = (intent) => home.runBaton(['mail', 'send', 'api', intent]);
    await session.type('go below');
    await session.shows('A plain reply');
    await sleep(1000);
    await send('after cd');
    await claude.told('— after cd');

    await session.type('/clear');
    await sleep(2000);
    await send('after clear');
    await claude.told('— after clear');

    await session.type('get busy');
    const busy = await claude.told('get busy');
    await send('while busy');
    expect(await claude.told('— while busy')).toBe(claude.model.requests[claude.model.requests.indexOf(busy) + 1]);
  });

  test('a held message calls no model and is reported to the sender; a release wakes the session', async () => {
    const { home, api, claude } = await createRealFixture([
      [/tell api/, () => createBashCall('baton mail send api zebra')],
    ]);
    home.write('work/api/.claude/settings.json', { crossSessionInbound: 'hold' });
    const [hq, receiver] = [await claude.open(home.app), await claude.open(api)];
    await hq.type('tell api');
    const [, id] = /(\w+) is held at api/.exec((await claude.told('is held at api')).news);
    await sleep(1500);
    expect(new Set(claude.model.requests.map(({ session }) => session)).size).toBe(1);
    if (!IS_LINUX) return;
    await home.runBaton(['release', id], { isTerminal: true });
    await claude.told('— zebra — no file\nIt was sent');
    await receiver.shows('zebra');
  });

  test('publishing on mail asks the user even though it is allowed, and the sender is notified of the prompt', async () => {
    const { home, api, claude, sent, countRequests } = await createRealFixture([
      [/# Mail \w+ from app/, () => createBashCall('npm publish')],
      [/tell api/, () => createBashCall('baton mail send api Publish')],
    ]);
    const [hq, receiver] = [await claude.open(home.app), await claude.open(api)];
    await hq.type('tell api');
    await receiver.shows('never approval');
    await waitUntil(
      async () => (await home.runJson(['mail', 'read', (await sent())[0].id])).steps.at(-1).stall === 'prompt',
    );
    await waitUntil(() => !listFiles(home.getBatonPath('mail/boxes')).some((path) => path.includes('.receiver-')));
    await hq.shows('npm publish');
    expect([countRequests('permission prompt or'), hq.screen().includes('Baton mail')]).toEqual([0, false]);
    expect((await home.runJson(['status']))[0]).toMatchObject({ name: 'api', window: 'waiting for approval' });
  });

  test('a SendMessage is verified, delivered once, tracked, and kept for a closed project', async () => {
    const message = '[TASK] origin: user - Run tests - no file\nquote: tests please';
    const { home, api, claude, waitForState } = await createRealFixture([
      [/^tests please, (\w+)$/m, (to) => ({ name: 'SendMessage', input: { to, message, summary: 'tests' } })],
    ]);
    const hq = await claude.open(home.app);
    await claude.open(api, '--name', 'worker');
    await hq.type('tests please, worker');
    expect((await claude.told('<cross-session-message')).news).toMatch(/Baton verified[\s\S]*> tests please, worker/);
    await sleep(2000);
    expect(claude.model.requests.filter(({ news }) => news.includes('Baton verified'))).toHaveLength(1);
    await waitForState('delivered');

    await claude.open(api, '--name', 'wary', '--settings', '{"crossSessionInbound":"hold"}');
    await hq.type('tests please, wary');
    await waitForState('held');

    const closed = home.createProject('closed');
    await home.runSessionStart({ cwd: closed, session_id: undefined });
    await hq.type('tests please, closed');
    await claude.told('No such session is live, so Baton took it');
    expect(await home.runJson(['mail', 'list'], { cwd: closed })).toMatchObject([{ origin: 'user', state: 'queued' }]);
  });
});
