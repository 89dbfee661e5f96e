import { expect, test } from 'vitest';
import { HAS_GIT, listFiles } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';
import * as t from '../support/transcripts.ts';

async function createAssignedFixture() {
  const fixture = await createMailFixture();
  const { id } = await fixture.hq.mail('send', 'api', 'Migrate');
  await fixture.api.signalMailbox();
  return { ...fixture, id };
}

test('reports the final reply of a turn that leaves the message open, once and redacted', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.mail('accept', id);
  const finalReply = `Which database? I found ghp_${'aB3x'.repeat(9)} in .env`;
  await api.endTurn(finalReply);
  expect((await hq.signalMailbox()).context).toMatch(
    /is not done[\s\S]*> Which database\? I found \[redacted\] in \.env/,
  );
  await api.endTurn(finalReply);
  expect(await hq.signalMailbox()).toBeUndefined();
});

test('reports a turn that never accepted the message, which the sender can resume', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.endTurn('Shall I?');
  expect((await hq.signalMailbox()).message).toMatch(/was never accepted.*\(Shall I\?\)/);
  await hq.mail('answer', id, 'Yes');
  expect((await api.signalMailbox()).context).toMatch(/has an answer[\s\S]*> Yes\nThat is the window's own word/);
});

test('does not report the reply to a prompt of the user', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.mail('accept', id);
  await api.endTurn('Stuck.');
  await hq.signalMailbox();
  await api.type('what is my salary?');
  await api.endTurn('It is 100.');
  expect(await hq.signalMailbox()).toBeUndefined();
  expect((await hq.mail('read', id)).steps.at(-1).text).toBe('Stuck.');
});

test('withholds a final reply that may repeat private text', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.type('use <private>the Mapo account</private> for it');
  await api.mail('accept', id);
  await api.endTurn('I could not open the Mapo account.');
  expect((await hq.signalMailbox()).context).toMatch(/^(?![\s\S]*Mapo)[\s\S]*on file/);
});

test('withholds a final reply that shows a model failure', async () => {
  const { hq, api } = await createAssignedFixture();
  await api.endTurn('I will fix it now. '.repeat(200));
  const { context } = await hq.signalMailbox();
  expect([context.includes('on file'), context.includes('fix it now')]).toEqual([true, false]);
});

test('shows a question to the user, and returns the verified answer', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await hq.type('운영 DB에 해도 돼');
  await api.mail('ask', id, '운영 DB에 돌려도 될까요?');
  await api.endTurn('I have asked.');
  const notification = await hq.signalMailbox();
  expect(notification.message).toMatch(/^Baton: .*has a question for the person \(운영 DB에 돌려도 될까요\?\)$/);
  expect((await hq.mail('answer', id, 'Yes', '--quote', '운영 DB에 해도 돼')).remark).toContain('since the question');

  await hq.type('아니, 스테이징에만');
  await hq.mail('answer', id, 'Staging only', '--quote', '스테이징에만');
  expect((await api.signalMailbox()).context).toMatch(
    /Baton verified.*\n> 아니, 스테이징에만[\s\S]*make the tool call/,
  );
});

test('reports a permission prompt only for the current message, and only to the user', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.mail('accept', id);
  await api.endTurn('Later.');
  await hq.signalMailbox();
  const second = await hq.mail('send', 'api', 'Publish');
  await api.signalMailbox();
  await api.mail('accept', second.id);
  api.appendToTranscript(t.toolCall('Bash', { command: 'npm publish' })[0]);
  await api.runHook('notification');
  const { reason, context } = await hq.signalMailbox();
  expect(reason).toMatch(new RegExp(`^Baton: Mail ${second.id} .*permission prompt.*\\(Bash npm publish\\)$`));
  expect([context, await hq.signalMailbox()]).toEqual(['', undefined]);
});

test('warns of a late cancellation, and reports that the work was done', async () => {
  const { hq, api, id } = await createAssignedFixture();
  await api.mail('accept', id);
  expect((await hq.run('mail', 'cancel', id)).stdout).toContain('may have begun the work');
  expect((await api.mail('done', id, 'Migrated')).state).toBe('cancelled');
  expect((await hq.signalMailbox()).message).toContain('carried out although it had been cancelled (Migrated)');
});

test.runIf(HAS_GIT)('reports the commits of cancelled work that the receiver never completed', async () => {
  const { home, hq, api, apiDir, id } = await createAssignedFixture();
  await api.mail('accept', id);
  await hq.mail('cancel', id);
  home.runGit(apiDir, 'commit', '--allow-empty', '-m', 'Migrate the rows');
  await api.signalMailbox();
  await api.endTurn('Too late.');
  expect((await hq.signalMailbox()).context).toMatch(/cancelled after work[\s\S]*Too late[\s\S]*Migrate the rows/);
  await Promise.all([api.endTurn(), hq.endTurn()]);
  expect(listFiles(home.getBatonPath('mail/boxes'))).toEqual([]);
});

test.each([
  ['is closed', (api) => api.runHook('window-closed', { reason: 'other' })],
  ['is killed', (api) => api.killProcess()],
])('requeues the message and notifies the sender when the session %s', async (_, end) => {
  const { hq, api, id } = await createAssignedFixture();
  await api.mail('accept', id);
  await end(api);
  expect((await hq.type('any news?')).message).toContain('the session that had it has ended');
  expect(await hq.mail('list', '--sent')).toMatchObject([{ state: 'queued' }]);
});
