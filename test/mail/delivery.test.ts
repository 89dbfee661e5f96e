// A message counts as delivered only once it is in a conversation, and is offered again until then.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAN_INJECT, createFaultEnvironment } from '../support/faults.ts';
import { IS_LINUX, listFiles, readTextFile, spawnFakeClient } from '../support/home.ts';
import { createFakeSession, createMailFixture } from '../support/mail-fixture.ts';

test('lists headlines at a start, oldest first, and delivers the rest with the first prompt', async () => {
  const { home, hq } = await createMailFixture();
  const cwd = home.createProject('closed');
  home.writeNote(0, 'a note');
  for (let n = 0; n < 7; n++) {
    await hq.runBaton(['mail', 'send', cwd, `job ${n}`, '--file', '-'], { input: 'the details' });
  }

  const cron = await createFakeSession(home, cwd, { isAttended: false });
  expect(cron.briefing.context).toMatch(/^# Mail: 7 messages(?![\s\S]*job)/);
  expect([cron.briefing.watchPaths, await cron.signalMailbox(), (await cron.submitPrompt('run')).context]).toEqual([
    undefined,
    undefined,
    '',
  ]);

  const opened = await createFakeSession(home, cwd);
  expect(opened.briefing.context).toMatch(/^# Mail: 7 pending[\s\S]*job 0[\s\S]*job 4.*\nand 2 more[\s\S]*a note/);
  expect(opened.briefing.context).not.toContain('the details');
  expect(opened.briefing.message).toContain('job 0');
  expect((await opened.type('hi')).context).toContain('the details');
  expect((await createFakeSession(home, home.app)).briefing.context).toMatch(
    /this project sent\n\w+ to closed is delivered/,
  );
});

test('assigns a message to one of two sessions, and requeues it if that session dies', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  const sessions = [api, await createFakeSession(home, apiDir)];
  const { id } = await hq.mail('send', 'api', 'Only once');
  const woken = await Promise.all(sessions.map((session) => session.signalMailbox()));
  expect(woken.filter(Boolean)).toHaveLength(1);
  const accepts = await Promise.all(sessions.map((session) => session.run('mail', 'accept', id)));
  expect(accepts.map(({ status }) => status).sort()).toEqual([0, 1]);

  const [assignee, other] = accepts[0].status === 0 ? sessions : sessions.toReversed();
  expect((await other.type('hi')).context).toBe('');
  await assignee.killProcess();
  expect((await other.type('hi')).context).toMatch(/Only once[\s\S]*part of the work may be done/);
});

test('withholds a partially synced message, and ignores conflict copies', async () => {
  const { home, hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'delete build but keep build/keys');
  const path = home.getBatonPath('mail/ledger', id, 'message.md');
  const completeText = readFileSync(path, 'utf8');
  writeFileSync(path, completeText.slice(0, completeText.lastIndexOf(' but keep')));
  expect([await api.signalMailbox(), await api.mail('list')]).toEqual([undefined, []]);

  writeFileSync(path, completeText.replaceAll('\n', '\r\n'));
  for (const file of listFiles(home.getBatonPath('mail'))) {
    writeFileSync(file.replace(/\.\w+$/, '.sync-conflict-1-A$&'), readTextFile(file));
  }
  expect(await api.mail('list')).toHaveLength(1);
  expect((await api.signalMailbox()).context).toContain('keep build/keys');
});

const readLastState = async (hq) => (await hq.mail('list', '--sent')).at(-1).state;

test('removes an old marker whose record is missing, but not one whose record is unreadable', async () => {
  const { home, hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'Recent');
  const marker = listFiles(home.getBatonPath('mail/boxes')).find((path) => path.endsWith('.in'));
  const [missing, unreadable] = ['a00000000001', 'a00000000002'].map((old) => home.write(marker.replace(id, old), ''));
  home.write(home.getBatonPath('mail/ledger/a00000000002/message.md/not-a-file'), '');
  expect(await api.mail('list')).toMatchObject([{ id }]);
  expect([existsSync(missing), existsSync(unreadable)]).toEqual([false, true]);
});

test('offers a message again after its prompt was blocked', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'zebra');
  expect((await api.submitBlockedPrompt('hello')).context).toContain('zebra');
  expect(await readLastState(hq)).toBe('queued');
  expect((await api.endTurn()).context).toContain('zebra');
  expect(await readLastState(hq)).toBe('delivered');
  expect((await api.type('again')).context).toBe('');
});

test('offers a notification again after its prompt was blocked', async () => {
  const { hq, api } = await createMailFixture();
  await api.mail('decline', (await hq.mail('send', 'api', 'Work')).id, 'Not ours');
  expect((await hq.submitBlockedPrompt('news?')).context).toContain('Not ours');
  expect((await hq.type('news?')).context).toContain('Not ours');
  expect((await hq.type('news?')).context).toBe('');
});

test('offers a message to the next session after the first was killed', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  await hq.mail('send', 'api', 'zebra');
  await api.submitBlockedPrompt('hello');
  await api.killProcess();
  expect((await (await createFakeSession(home, apiDir)).signalMailbox()).context).toContain('zebra');
});

test('stops after four failed wake-ups, and notifies the sender', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'zebra');
  let wakeCount = 0;
  while ((await api.runHook('file-changed', { event: 'change' })).status === 2) wakeCount++;
  expect([wakeCount, (await hq.signalMailbox()).message]).toEqual([4, expect.stringContaining('has not arrived')]);
  expect((await api.type('hello')).context).toContain('zebra');
});

test('delivers nothing if the hook input times out', async () => {
  const { home, hq, api, apiDir } = await createMailFixture({ api: { mode: 'bypassPermissions' } });
  await hq.mail('send', 'api', 'zebra');
  const { stdout } = await api.runHook('user-prompt-submit', {}, { input: null, cwd: apiDir });
  expect([stdout.includes('zebra'), listFiles(home.getBatonPath('mail/attempts'))]).toEqual([false, []]);
});

test.runIf(CAN_INJECT)('returns the watch list even if the mail section times out', async () => {
  const { home, api } = await createMailFixture();
  const slow = await api.runHook(
    'session-start',
    { source: 'clear' },
    { env: createFaultEnvironment(home.getBatonPath('mail'), 'hang') },
  );
  expect([slow.message, slow.watchPaths]).toEqual([expect.stringContaining('skipped mail'), api.briefing.watchPaths]);
});

test('reports that a session from before the install cannot be woken', async () => {
  const { home, hq } = await createMailFixture();
  const [cwd, process] = [home.createProject('old'), spawnFakeClient()];
  const fields = { cwd, session_id: 'old', prompt: 'hello', permission_mode: 'default' };
  await home.runHook('user-prompt-submit', fields, { env: { CLAUDE_PID: process.pid } });
  const { stdout } = await hq.run('mail', 'send', cwd, 'x');
  await process.end();
  expect(stdout).toContain("can't be woken");
});

test.runIf(IS_LINUX)('treats a session whose process id was reused as closed', async () => {
  const { home, hq, api } = await createMailFixture();
  await api.killProcess();
  const path = listFiles(home.getBatonPath('windows')).find((file) => file.endsWith(`.${api.env.CLAUDE_PID}.json`));
  const unrelatedProcess = spawnFakeClient();
  home.write(path, { ...JSON.parse(readTextFile(path)), pid: Number(unrelatedProcess.pid) });
  const { windowOpen } = await hq.mail('send', 'api', 'x');
  await unrelatedProcess.end();
  expect(windowOpen).toBe(false);
});
