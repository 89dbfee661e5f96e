import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { getDateDaysAgo, IS_WINDOWS, readTextFile, runProcess } from '../support/home.ts';
import { times } from '../support/transcripts.ts';
import { getQuotedLines, home, useHome, writeDailyNote } from './notes-home.ts';

useHome();

const [YYYY, MM, DD] = getDateDaysAgo(0).split('-');

test("creates today's note, and appends to it", async () => {
  await home.runBaton(['note', '환불은', '큐로']);
  await home.runBaton(['note', 'more']);
  expect(readTextFile(home.getPath(`notes/daily/${getDateDaysAgo(0)}.md`))).toMatch(
    /^- \d\d:\d\d \[app\] 환불은 큐로\n- \d\d:\d\d \[app\] more\n$/,
  );
  expect((await home.runSessionStart()).context).toContain('환불은 큐로');
});

test.each([
  ['2020/03/2020-03-14.md', `${YYYY}/${MM}/${getDateDaysAgo(0)}.md`],
  ['2020/03/14.txt', `${YYYY}/${MM}/${DD}.txt`],
  ['2020_03_14 회의.md', `${YYYY}_${MM}_${DD}.md`],
  ['Daily 20200314.md', `Daily ${YYYY}${MM}${DD}.md`],
  ['2020년 3월 14일.md', `${YYYY}년 ${+MM}월 ${+DD}일.md`],
])('follows the layout, encoding and line endings of %s', async (earlier, expected) => {
  home.write(`notes/daily/${earlier}`, Buffer.from('\uFEFFold\r\n', 'utf16le'));
  await home.runBaton(['note', '새']);
  expect(readFileSync(home.getPath('notes/daily', expected), 'utf16le')).toMatch(/^\uFEFF- .* 새\r\n$/);
});

test('concurrent appends keep the existing bytes, and an undecodable note is refused', async () => {
  const path = home.writeNote(0, Buffer.from('\uFEFF# 오늘\r\nno line end', 'utf16le').swap16());
  await Promise.all(times(5, (n) => home.runBaton(['note', `line${n}`])));
  const text = readFileSync(path).swap16().toString('utf16le');
  expect([text.startsWith('\uFEFF# 오늘\r\nno line end\r\n- '), text.match(/line\d\r\n/g).length]).toEqual([true, 5]);

  home.writeNote(0, Buffer.from('c6f8c1d6', 'hex'));
  expect((await home.runBaton(['note', 'x'])).stderr).toContain('UTF-8');
  expect(readFileSync(path, 'hex')).toBe('c6f8c1d6');
});

test('code and white space are stored unchanged, with no remark', async () => {
  const text = 'authenticate(username=username, password=password)  is\tfine; 비밀번호: 8자 이상; `a %% b` $& 👨‍👩‍👧';
  const { path, remarks } = await home.runJson(['note', text]);
  expect([readTextFile(path).slice('- 00:00 [app] '.length), remarks]).toEqual([`${text}\n`, []]);
});

test('a secret is redacted, the rest is kept, and its line is reported', async () => {
  const { stdout } = await home.runBaton(['note', 'two\nlines ghp_Xk7pQ2mZ9vLr4TnB8wYc3HdF6jGs1AeU5oRi and on']);
  expect(readTextFile(home.getPath(`notes/daily/${getDateDaysAgo(0)}.md`))).toMatch(
    /two\n {2}lines \[redacted\] and on\n$/,
  );
  expect(stdout).toMatch(/Redacted: .* on line 2[\s\S]*indented/);
});

test.each([
  ['a %% b', 'backticks'],
  ['red \x1B[31m', 'control character'],
  [' ', 'empty'],
])('%j is refused, and nothing is written', async (text, cause) => {
  expect(await home.runBaton(['note', text])).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  expect(existsSync(home.getPath('notes'))).toBe(false);
});

test.each(['## Diary #private\nSECRET', '---\nprivate: true\n---\nSECRET', '%% SECRET'])(
  'a line added to the note %j is still recalled',
  async (text) => {
    home.writeNote(0, text);
    await home.runBaton(['note', '--decision', 'kept']);
    expect(await getQuotedLines()).toEqual([expect.stringContaining('Decision: kept')]);
  },
);

test.skipIf(IS_WINDOWS || process.getuid?.() === 0)("a read-only directory falls back to Baton's own", async () => {
  writeDailyNote('README.md', '');
  chmodSync(home.getPath('notes/daily'), 0o500);
  onTestFinished(() => chmodSync(home.getPath('notes/daily'), 0o700));
  expect((await home.runBaton(['note', 'kept'])).stdout).toContain("Baton's own notes");
  expect(await getQuotedLines()).toEqual([expect.stringContaining('kept')]);
});

test.skipIf(IS_WINDOWS).each([
  ['an existing note', '# 오늘\n'],
  ['a new note', undefined],
])('a write that fails midway leaves %s as it was', async (_, content) => {
  const path = content ? home.writeNote(0, content) : home.getPath(`notes/daily/${getDateDaysAgo(0)}.md`);
  const args = [
    '-c',
    'ulimit -f 1; exec "$@"',
    'sh',
    home.getBatonPath('bin/baton'),
    'note',
    '환불은 큐로 '.repeat(200),
  ];
  const result = await runProcess('/bin/sh', args, { cwd: home.app, env: home.env });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('The note is unchanged') });
  expect(existsSync(path) ? readTextFile(path) : undefined).toBe(content);
});
