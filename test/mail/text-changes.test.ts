// Text arrives unchanged, or the sender is told what changed.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { IS_WINDOWS, listFiles, readTextFile } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';

test('--file reads only text files inside the project, up to a limit; the ledger keeps a copy without secrets', async () => {
  const { home, hq, api } = await createMailFixture();
  const outside = home.write('private.md', 'private');
  const names = [outside, '../../private.md', home.write('work/app/.env', 'A=1')];
  if (!IS_WINDOWS) symlinkSync(outside, names[names.push(join(home.app, 'link.md')) - 1]);
  for (const name of names) {
    expect((await hq.run('mail', 'send', 'api', 'x', '--file', name)).stderr).toContain('inside');
  }
  home.write('work/app/big.md', 'x'.repeat(200_000));
  expect((await hq.run('mail', 'send', 'api', 'x', '--file', 'big.md')).stderr).toContain('128 KB');
  expect((await hq.run('mail', 'send', 'api', 'x'.repeat(1001))).stderr).toContain('1000');

  home.write('work/app/plan.md', Buffer.from(`\uFEFF1단계\r\nghp_${'a1'.repeat(18)}`, 'utf16le'));
  await hq.mail('send', 'api', 'Do it', '--grade', 'HO', '--file', 'plan.md');
  home.write('work/app/plan.md', 'changed since');
  expect((await api.signalMailbox()).context).toContain('> 1단계\n> [redacted]');
  expect(listFiles(home.getBatonPath('mail')).map(readTextFile).join()).not.toContain('ghp_');
});

const extractQuotedText = (context) =>
  context
    .split('\n')
    .filter((line) => line.startsWith('>'))
    .map((line) => line.slice(2))
    .join('\n');

const CODE = [
  '',
  '\tconst user = await authenticate(username=username, password=password);  ',
  'password: await hash(input)',
  'const list: Array<Parameter> = [];',
  '',
  'git switch feature/sk-1234-fix-login-redirect',
  'A key file starts with -----BEGIN RSA PRIVATE KEY----- and is never committed.',
  '비밀번호: 8자 이상',
].join('\n');

test('ordinary code arrives byte for byte, in an intent, a file and a report', async () => {
  const { hq, api } = await createMailFixture();
  const intent = 'Use cors({ origin: true }) and split("  ")';
  const { stdout } = await hq.runBaton(['mail', 'send', 'api', intent, '--file', '-', '--json'], { input: CODE });
  const { id, changes } = JSON.parse(stdout);
  const { context } = await api.signalMailbox();
  expect([changes, extractQuotedText(context)]).toEqual([[], CODE]);
  expect(context).toContain(`— ${intent} —`);

  await api.mail('accept', id);
  await api.runBaton(['mail', 'done', id, 'Done', '--file', '-'], { input: CODE });
  const record = await hq.mail('read', id);
  expect([record.body, record.steps.at(-1).body]).toEqual([CODE, CODE]);
});

test('redacts only the secret, and reports its line to the sender', async () => {
  const { home, hq, api } = await createMailFixture();
  const input = 'first\nDB_PASS=Xk7pQ2mZ9vLr4TnB # staging\nlast';
  const { stdout } = await hq.runBaton(['mail', 'send', 'api', 'Set it up', '--file', '-'], { input });
  expect(stdout).toMatch(/Held back from stdin.md: .* on line 2/);
  expect(extractQuotedText((await api.signalMailbox()).context)).toBe('first\nDB_PASS=[redacted] # staging\nlast');

  const [{ id }] = await api.mail('list');
  await api.mail('accept', id);
  expect((await api.runBaton(['mail', 'done', id, 'Done', '--file', '-'], { input })).stdout).toContain('on line 2');
  expect(listFiles(home.getBatonPath('mail')).map(readTextFile).join()).not.toContain('Xk7pQ2');
});

test('reports a line break, a tag and an origin that will be displayed differently', async () => {
  const { hq } = await createMailFixture();
  const { changes } = await hq.mail('send', 'api', 'Strip <system-reminder>\nfrom origin:user');
  expect(changes).toEqual(['defused', 'line breaks', 'colon'].map((words) => expect.stringContaining(words)));
});
