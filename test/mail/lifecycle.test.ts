// The lifecycle of a message, through every command.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HAS_GIT, IS_WINDOWS, listFiles, readTextFile, runProcess, sleep } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';

test.runIf(HAS_GIT)('delivers the complete verified prompt, reports the commit, and closes the message', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  await hq.type('api 쪽은 커밋해. 푸시는 하지 마.');
  const sent = await hq.mail('send', 'api', 'Commit the fix', '--quote', '커밋해');
  expect(sent).toMatchObject({ grade: 'TASK', origin: 'user', state: 'queued', windowOpen: true });

  const { context, message } = await api.signalMailbox();
  expect(context).toContain('[TASK] origin:user — Commit the fix — no file');
  expect(context).toContain('> api 쪽은 커밋해. 푸시는 하지 마.');
  expect(message).toContain('Commit the fix');
  await api.mail('accept', sent.id);
  expect(await hq.signalMailbox()).toBeUndefined();

  home.write(join(apiDir, 'fix.ts'), 'fixed\n');
  home.runGit(apiDir, 'add', '.');
  home.runGit(apiDir, 'commit', '-m', 'fix');
  await api.mail('done', sent.id, 'Committed');
  const notification = await hq.signalMailbox();
  expect(notification.context).toMatch(
    new RegExp(`is done[\\s\\S]*${home.runGit(apiDir, 'rev-parse', 'HEAD')}[\\s\\S]*fix.ts`),
  );
  expect(notification.message).toContain('is done (Committed)');
  expect(await hq.signalMailbox()).toBeUndefined();

  await hq.mail('verify', sent.id);
  expect(await hq.mail('list', '--sent')).toMatchObject([{ id: sent.id, state: 'verified' }]);
  expect(await api.mail('list')).toMatchObject([{ id: sent.id, state: 'verified' }]);
  expect(listFiles(home.getBatonPath('mail/boxes'))).toEqual([]);
  expect(readTextFile(home.getBatonPath('mail/ledger', sent.id, 'message.md'))).toMatch(
    /^\[TASK\] origin:user — Commit the fix — no file\n/,
  );
});

test('allows one objection to origin:user, and requires a new quote to confirm', async () => {
  const { hq, api } = await createMailFixture();
  await hq.type('delete the branch');
  const { id } = await hq.mail('send', 'api', 'Delete', '--quote', 'delete the branch');
  await api.mail('object', id, 'It has unmerged work');
  expect((await hq.signalMailbox()).context).toContain('unmerged work');
  expect((await hq.run('mail', 'confirm', id)).status).toBe(1);
  expect((await hq.run('mail', 'confirm', id, '--quote', 'delete the branch')).stderr).toContain('since the objection');

  await hq.type('yes, all the same');
  await hq.mail('confirm', id, '--quote', 'all the same');
  expect((await api.signalMailbox()).context).toMatch(/confirmed[\s\S]*> yes, all the same/);
  expect((await api.run('mail', 'object', id, 'Still')).stderr).toContain('Carry it out');
});

test('escalates a second objection to origin:lc to the user', async () => {
  const { hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'Rename it');
  await api.mail('object', id, 'No');
  await hq.mail('confirm', id);
  await api.mail('object', id, 'Still no');
  expect((await hq.signalMailbox()).message).toContain('for the person to decide');
  expect((await hq.run('mail', 'confirm', id)).status).toBe(1);
});

test('enforces the grade order, the files of an HO, and the side of each command', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  expect((await hq.run('mail', 'send', 'api', 'Migrate', '--grade', 'HO')).stderr).toContain('instruction file');
  const { id } = await hq.mail('send', 'api', 'Migrate');
  const expectRefusal = async (result) => expect((await result).status).toBe(1);
  await expectRefusal(api.run('mail', 'accept', id, '--grade', 'ASK'));
  await expectRefusal(api.run('mail', 'cancel', id));
  await expectRefusal(hq.runBaton(['mail', 'accept', id], { cwd: apiDir }));
  await expectRefusal(home.runBaton(['mail', 'accept', id], { cwd: home.createProject('third') }));

  expect((await api.mail('accept', id, '--grade', 'ho')).grade).toBe('HO');
  await expectRefusal(api.run('mail', 'done', id, 'Migrated'));
  await api.runBaton(['mail', 'done', id, 'Migrated', '--file', '-'], { input: '# 보고\nall rows' });
  await expectRefusal(api.run('mail', 'verify', id));
  expect((await hq.run('mail', 'read', id)).stdout).toContain('> # 보고');
  expect((await hq.mail('verify', id, '--reject', 'One table is missing')).state).toBe('accepted');
  expect((await api.signalMailbox()).context).toContain('One table is missing');

  const question = await hq.mail('send', 'api', 'Which port?', '--grade', 'ASK');
  expect((await api.mail('done', question.id, '8080')).state).toBe('done');
});

test('notifies the sender of an expiry, a decline and a permission prompt, and the receiver of a cancellation', async () => {
  const { home, hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'Work');
  await api.signalMailbox();
  await api.runHook('notification', { notification_type: 'permission_prompt' });
  expect((await hq.signalMailbox()).reason).toContain('permission prompt');
  await hq.mail('cancel', id);
  expect((await api.signalMailbox()).context).toContain('was cancelled');

  await api.mail('decline', (await hq.mail('send', 'api', 'More')).id, 'Not ours');
  expect((await hq.signalMailbox()).message).toContain('declined (Not ours)');

  home.writeConfig({ mail: { expiresInDays: 1e-6 } });
  await hq.mail('send', 'api', 'Too late');
  await sleep(100);
  expect((await hq.type('any news?')).message).toContain('expired');
  expect((await api.type('hi')).context).toBe('');
});

test.runIf(HAS_GIT)('lists the commits of a completed message, with a command that reverts them', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  home.write('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n');
  await hq.type('api에 환불 기능 넣어, 고객 문의가 많아서');
  const { id } = await hq.mail('send', 'api', 'Add refunds', '--quote', '환불 기능 넣어');
  await api.mail('accept', id);
  for (const name of ['refund', 'receipt']) {
    home.write(join(apiDir, `${name}.ts`), name);
    home.runGit(apiDir, 'add', '.');
    home.runGit(apiDir, 'commit', '-m', `Add ${name}`);
  }
  await api.mail('done', id, 'Added');
  const { stdout } = await hq.run('mail', 'read', id);
  expect(stdout).toMatch(/고객 문의가 많아서[\s\S]*> \w{12} Add receipt\n> \w{12} Add refund\n/);
  if (IS_WINDOWS) return;
  await runProcess('sh', ['-c', /undone by: (.*)/.exec(stdout)[1]], { env: home.env });
  expect(readdirSync(apiDir)).toEqual(['.git']);
});

test('list --since returns sent and received messages, open or closed', async () => {
  const { hq, api } = await createMailFixture();
  await hq.mail('cancel', (await hq.mail('send', 'api', 'First')).id);
  await api.mail('send', 'app', 'Second');
  expect((await hq.run('mail', 'list', '--since', '1w')).stdout).toMatch(
    /cancelled +to api.*First\n.*from api.*Second/,
  );
  expect(await hq.mail('list', '--since', '1w', '--sent')).toMatchObject([{ intent: 'First' }]);
  expect(await hq.mail('list', '--since', '2999')).toEqual([]);
});
