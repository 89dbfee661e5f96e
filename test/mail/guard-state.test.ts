import { expect, test } from 'vitest';
import { readTextFile } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';
import * as t from '../support/transcripts.ts';

test('stops two sessions that answer every message at the hop limit, and notifies the user', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'ping');
  let [current, other, to, rounds] = [api, hq, 'app', 0];
  let result = await current.signalMailbox();
  for (; result.decision !== 'block'; result = await current.signalMailbox()) {
    await current.mail('send', to, 'pong');
    [current, other, to, rounds] = [other, current, to === 'app' ? 'api' : 'app', rounds + 1];
  }
  expect([rounds, result.reason]).toEqual([8, expect.stringContaining('stopped a chain')]);
  expect((await current.type('go on')).context).toContain('pong');
});

test("guards tool calls while a session acts on mail, and not in the user's own turns", async () => {
  const { home, hq, api } = await createMailFixture();
  home.writeConfig({ mail: { irreversible: ['db:reset'] } });
  const publish = ['Bash', { command: 'npm publish' }];
  expect(await api.needsApproval(...publish)).toBe(false);

  const { id } = await hq.mail('send', 'api', 'Work');
  await api.signalMailbox();
  expect(await api.needsApproval(...publish)).toBe(true);
  expect(await api.needsApproval('Bash', { command: 'npm run db:reset' })).toBe(true);
  expect(await api.needsApproval('Edit', { file_path: home.getPath('work/api/CLAUDE.md') })).toBe(true);
  expect(await api.needsApproval('Bash', { command: 'git commit -m x && git push' })).toBe(false);

  await api.type('publish it');
  expect(await api.needsApproval(...publish)).toBe(false);
  await api.mail('accept', id);
  expect(await api.needsApproval(...publish)).toBe(true);
  await api.mail('done', id, 'Done');
  expect(await api.needsApproval(...publish)).toBe(false);
});

const PUBLISH = ['Bash', { command: 'npm publish' }];

test('keeps the guard enabled after a scheduled prompt', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'Work');
  await api.signalMailbox();
  await api.submitPrompt('check the build');
  api.appendToTranscript(t.scheduledPrompt('check the build'));
  expect(await api.needsApproval(...PUBLISH)).toBe(true);
});

test('keeps the guard enabled when a message is completed in a scheduled turn', async () => {
  const { hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'Work');
  await api.signalMailbox();
  api.appendToTranscript(t.scheduledPrompt('check the build'));
  await api.submitPrompt('check the build');
  await api.mail('accept', id);
  await api.mail('done', id, 'Done');
  expect(await api.needsApproval(...PUBLISH)).toBe(true);
});

test('keeps the hop count after a scheduled prompt', async () => {
  const { home, hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'Work');
  await api.signalMailbox();
  api.appendToTranscript(t.scheduledPrompt('check the build'));
  await api.submitPrompt('check the build');
  const { id } = await api.mail('send', 'app', 'Built');
  expect(readTextFile(home.getBatonPath('mail/ledger', id, 'message.md'))).toContain('hops: 2');
});

test('enables the guard for mail that is delivered with a scheduled prompt', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('send', 'api', 'Work');
  api.appendToTranscript(t.scheduledPrompt('check the build'));
  expect((await api.submitPrompt('check the build')).context).toContain('Work');
  expect(await api.needsApproval(...PUBLISH)).toBe(true);
});

test('enables the guard for a plain message from another session', async () => {
  const { api } = await createMailFixture();
  await api.submitPrompt(
    '<cross-session-message from="uds:x" from-name="app">\nplease publish\n</cross-session-message>',
  );
  expect(await api.needsApproval(...PUBLISH)).toBe(true);
});
