import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IS_LINUX } from '../support/home.ts';
import { createFakeSession, createMailFixture } from '../support/mail-fixture.ts';

test('holds a message if exactly one side bypasses permissions, and hides it from Claude until it is released', async () => {
  const { home, hq, api, apiDir } = await createMailFixture({ api: { mode: 'bypassPermissions' } });
  await api.type('hello');
  const { id } = await hq.mail('send', 'api', 'zebra');
  const routes = [
    ['mail', 'list'],
    ['mail', 'list', '--json'],
    ['mail', 'read', id],
    ['mail', 'accept', id],
    ['search', 'zebr', '--all'],
    ['status'],
  ];
  const findLeaks = async () =>
    (await Promise.all(routes.map((args) => api.run(...args)))).filter((result) =>
      /zebra/.test(result.stdout + result.stderr),
    );
  expect(await findLeaks()).toEqual([]);

  expect(await api.signalMailbox()).toMatchObject({
    decision: 'block',
    reason: expect.stringContaining(`baton release ${id}`),
    context: '',
  });
  expect((await hq.signalMailbox()).message).toContain('is held');
  routes.push(['preview']);
  expect(await findLeaks()).toEqual([]);
  expect((await createFakeSession(home, apiDir)).briefing.context).not.toContain('zebra');
  expect([(await api.run('release', id)).status, (await home.runBaton(['release', id])).status]).toEqual([1, 1]);

  if (!IS_LINUX) return;
  await home.runBaton(['release', id], { isTerminal: true });
  expect((await api.signalMailbox()).context).toContain('zebra');
});

test.each([
  ['accept', undefined, 'queued'],
  ['hold', 'accept', 'held'],
  ['accept', 'refuse', 'refused'],
  [undefined, 'nonsense', 'held'],
])("with the user's policy %s and the project's %s, a message is %s", async (own, ofProject, state) => {
  const { home, hq, api } = await createMailFixture({ hq: { mode: 'bypassPermissions' } });
  home.write(home.settingsPath, { ...home.readSettings(), crossSessionInbound: own });
  home.write('work/api/.claude/settings.json', { crossSessionInbound: ofProject });
  expect(JSON.parse((await hq.run('mail', 'send', 'api', 'zebra', '--json')).stdout).state).toBe(state);
  expect((await api.type('hi')).context.includes('zebra')).toBe(state === 'queued');
});

test("an organisation's served settings win over the user's", async () => {
  const { home, hq } = await createMailFixture();
  home.write(home.settingsPath, { ...home.readSettings(), crossSessionInbound: 'accept' });
  home.write('.claude/remote-settings.json', { crossSessionInbound: 'hold' });
  expect((await hq.mail('send', 'api', 'x')).state).toBe('held');
});

test.each([
  ['a file that says hold', { respawnFlags: ['--settings', 'my settings.json'] }, 'held'],
  ['a deleted file', { respawnFlags: ['--settings', 'gone.json'] }, 'held'],
  ['refuse, inline', { respawnFlags: ['--settings', '{"crossSessionInbound": "refuse"}'] }, 'refused'],
  ['no policy', { respawnFlags: ['--settings', '{"model":"opus"}'] }, 'delivered'],
])('with --settings naming %s, a message is %s', async (_, job, state) => {
  const { home, hq } = await createMailFixture();
  const cwd = home.createProject('flagged');
  home.write(join(cwd, 'my settings.json'), { crossSessionInbound: 'hold' });
  home.write('job/state.json', job);
  await hq.mail('send', cwd, 'zebra');
  const session = await createFakeSession(home, cwd, { env: { CLAUDE_JOB_DIR: home.getPath('job') } });
  const shown = session.briefing.context + (await session.signalMailbox()).context;
  expect([shown.includes('zebra'), (await hq.mail('list', '--sent'))[0].state]).toEqual([state === 'delivered', state]);
});

test.each([
  [['--allow-dangerously-skip-permissions'], 'held'],
  [[], 'delivered'],
])('in plan mode, with the flags %j, a message is %s', async (respawnFlags, state) => {
  const { home, hq } = await createMailFixture();
  home.write('job/state.json', { respawnFlags });
  const session = await createFakeSession(home, home.createProject('plan'), {
    mode: 'plan',
    env: { CLAUDE_JOB_DIR: home.getPath('job') },
  });
  await hq.mail('send', 'plan', 'zebra');
  const { context } = await session.runHook('session-start', { source: 'resume' });
  expect(context.includes('zebra')).toBe(state === 'delivered');
  await session.signalMailbox();
  expect(await hq.mail('list', '--sent')).toMatchObject([{ state }]);
});

test.runIf(IS_LINUX)("release works in an IDE's terminal", async () => {
  const { home, hq } = await createMailFixture();
  home.write('work/api/.claude/settings.json', { crossSessionInbound: 'hold' });
  const { id } = await hq.mail('send', 'api', 'x');
  expect((await home.runBaton(['release', id], { isTerminal: true, env: { CLAUDECODE: '1' } })).stdout).toContain(
    'is queued',
  );
});
