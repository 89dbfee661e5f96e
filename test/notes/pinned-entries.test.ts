import { readFileSync, renameSync, rmSync } from 'node:fs';
import moment from 'moment';
import { expect, test } from 'vitest';
import { getEntryKey } from '../../lib/notes/entries.ts';
import { formatTime } from '../../lib/utils/dates.ts';
import { getDateDaysAgo, readTextFile, sleep, writeTestFile } from '../support/home.ts';
import { edit, reply, times, userPrompt, writeSession } from '../support/transcripts.ts';
import { getQuotedLines, home, useHome, writeDailyNote } from './notes-home.ts';

useHome();

const runNote = (...args) => home.runJson(['note', ...args]);
const formatOpenEntry = (text, project = 'app') => `- [ ] 09:00 [${project}] Decision: ${text}\n`;
const getNotePath = (ago) => home.getPath(`notes/daily/${getDateDaysAgo(ago)}.md`);

test('each kind is a readable line with a checkbox, is listed, and is briefed once', async () => {
  const added = [
    await runNote('--decision', '환불은 큐로'),
    await runNote('--stuck', 'no key'),
    await runNote('--next', 'test'),
  ];
  expect(readTextFile(getNotePath(0)).replace(/\d\d:\d\d/g, 'T')).toBe(
    '- [ ] T [app] Decision: 환불은 큐로\n- [ ] T [app] Stuck: no key\n- [ ] T [app] Next: test\n',
  );
  expect((await runNote('--list')).map(({ id }) => id)).toEqual(added.map(({ id }) => id));
  expect(await getQuotedLines()).toEqual(
    ['Decision: 환불은 큐로', 'Stuck: no key', 'Next: test'].map(
      (text, n) => `[${added[n].id}] ${getDateDaysAgo(0)} ${text}`,
    ),
  );
});

test('an entry of any age is briefed at every kind of start, with or without a cache, in its own project only', async () => {
  home.writeNote(3000, formatOpenEntry('use the queue'));
  home.writeNote(0, 'today');
  home.writeNote(1, 'yesterday');
  for (const source of ['startup', 'clear', 'compact', 'resume']) {
    expect((await home.runSessionStart({ source })).context).toContain('Decision: use the queue');
  }
  for (const name of ['cache', 'standing']) rmSync(home.getBatonPath(name), { recursive: true, force: true });
  home.write(home.getBatonPath('cache/swept.json'), { version: 1 });
  expect((await home.runSessionStart()).context).toContain('use the queue');
  expect((await home.runSessionStart({ cwd: home.createProject('blog') })).context).not.toContain('queue');
});

test('a start reads no old note that had no open entry at the last scan', async () => {
  home.writeNote(100, 'plain');
  await runNote('--list');
  home.writeNote(100, formatOpenEntry('typed into an old note'));
  expect(await getQuotedLines()).toEqual([]);
  await runNote('--list');
  expect(await getQuotedLines()).toEqual([expect.stringContaining('typed into an old note')]);
});

test('an entry follows its note to another name or directory', async () => {
  writeDailyNote('2019/01/2019-01-01.md', '');
  await runNote('--decision', 'moved');
  await home.runSessionStart();
  renameSync((await runNote('--list'))[0].path, home.getPath('notes/daily/2019/01/2019-01-02.md'));
  expect(await getQuotedLines()).toEqual([expect.stringContaining('2019-01-02 Decision: moved')]);
});

test('entries that another machine wrote arrive with its notes, old or recent', async () => {
  for (const ago of [0, 1, 5]) home.writeNote(ago, 'plain');
  await home.runSessionStart();
  home.writeNote(5, formatOpenEntry('recent'));
  expect((await home.runSessionStart()).context).toContain('Decision: recent');
  home.writeNote(90, formatOpenEntry('old'));
  expect((await home.runSessionStart()).context).toContain('Decision: old');
});

test.each([
  ['checked', (text) => text.replace('[ ]', '[x]')],
  ['cancelled', (text) => text.replace('[ ]', '[-]')],
  ['deleted', () => ''],
  ['made private', (text) => text.replace('\n', ' #private\n')],
])('an entry that the user has %s is not listed', async (_, edit) => {
  home.writeNote(50, formatOpenEntry('old'));
  home.writeNote(0, formatOpenEntry('new'));
  expect(await getQuotedLines()).toHaveLength(2);
  for (const ago of [50, 0]) home.writeNote(ago, edit(readTextFile(getNotePath(ago))));
  expect([await getQuotedLines(), await runNote('--list')]).toEqual([[], []]);
});

test('--settle checks each copy of the entry, and changes no other byte', async () => {
  const text = `\uFEFF# 오늘 👍\r\n${formatOpenEntry('one %% why %%')}${formatOpenEntry('two')}`;
  home.writeNote(40, Buffer.from(text, 'utf16le'));
  home.writeNote(39, formatOpenEntry('one'));
  const [{ id }] = await runNote('--list');
  await runNote('--settle', id);
  expect(readFileSync(getNotePath(40), 'utf16le')).toBe(text.replace('[ ]', '[x]'));
  expect(await runNote('--list')).toMatchObject([{ text: 'two' }]);
  expect((await home.runBaton(['note', '--settle', id])).stderr).toContain('No open line');
});

test('in Logseq an entry is a task', async () => {
  writeDailyNote('logseq/config.edn', '{}');
  const { id, path } = await runNote('--next', 'ship');
  expect(readTextFile(path)).toMatch(/^- TODO .* Next: ship\n$/);
  await runNote('--settle', id);
  expect(readTextFile(path)).toMatch(/^- DONE .* Next: ship\n$/);
});

test('with no notes directory, entries go to the fallback notes', async () => {
  home.writeConfig({ notes: { dirs: [] } });
  expect((await runNote('--decision', 'kept')).path).toBe(home.getBatonPath(`notes/${getDateDaysAgo(0)}.md`));
  expect(await getQuotedLines()).toEqual([expect.stringContaining('Decision: kept')]);
});

test("the fuel cut checks only an entry's own text", async () => {
  home.writeNote(
    1,
    `클로드가 또 폭주\n${formatOpenEntry('use the queue')}${formatOpenEntry('It fabricated the test results again')}`,
  );
  const { context } = await home.runSessionStart();
  expect(context).toMatch(/use the queue\n.*on file at/);
  expect(context).not.toMatch(/폭주|fabricated/);
});

test('twenty long entries all fit beside long notes', async () => {
  home.writeNote(30, times(20, (n) => formatOpenEntry(`choice${n} ${'because '.repeat(60)}`)).join(''));
  for (const ago of [0, 1]) home.writeNote(ago, 'a long day\n'.repeat(2000));
  const { context } = await home.runSessionStart();
  expect(context.match(/choice\d+/g)).toHaveLength(20);
  expect(context).toContain('baton note --list');
});

test('a note with open entries that becomes unreadable is reported, not treated as empty', async () => {
  home.writeNote(50, formatOpenEntry('old'));
  await runNote('--list');
  home.writeNote(50, Buffer.from('c6f8c1d6', 'hex'));
  expect((await home.runSessionStart()).message).toContain('save it as UTF-8');
});

test('two kinds at once are refused', async () => {
  expect(await home.runBaton(['note', '--decision', '--next', 'x'])).toMatchObject({ status: 1 });
});

test('an entry follows a renamed directory, although its file keeps its times', async () => {
  writeDailyNote('2019/01/2019-01-02.md', formatOpenEntry('moved'));
  await sleep(2100);
  await home.runSessionStart();
  renameSync(home.getPath('notes/daily/2019/01'), home.getPath('notes/daily/2019/01-January'));
  expect(await getQuotedLines()).toEqual([expect.stringContaining('Decision: moved')]);
});

test.each([3, 40])('checking the newest copy settles a task rolled over since %i days ago', async (age) => {
  const task = '- [ ] 14:05 [app] Next: Rotate the staging certificate\n';
  for (const ago of [age, age - 1, age - 2]) home.writeNote(ago, task);
  expect(await runNote('--list')).toMatchObject([{ date: getDateDaysAgo(age) }]);

  home.writeNote(age - 2, task.replace('[ ]', '[x]'));
  expect([await getQuotedLines(), await runNote('--list'), await getQuotedLines()]).toEqual([[], [], []]);

  home.writeNote(0, task);
  expect(await getQuotedLines()).toEqual([expect.stringContaining(`${getDateDaysAgo(0)} Next: Rotate`)]);
});

test('an entry that is added again after it was settled is open', async () => {
  const { id } = await runNote('--next', 'run the tests');
  await runNote('--settle', id);
  await runNote('--next', 'run the tests');
  expect(await runNote('--list')).toMatchObject([{ id, text: 'run the tests' }]);
});

test('no-break spaces are read as plain spaces', async () => {
  home.writeNote(30, formatOpenEntry('use the queue'));
  const expected = await runNote('--list');
  const pasted = formatOpenEntry('use the queue').replaceAll(' ', '\u00A0');
  home.writeNote(30, pasted);
  expect(await runNote('--list')).toEqual(expected);
  await runNote('--settle', expected[0].id);
  expect(readTextFile(getNotePath(30))).toBe(pasted.replace('[\u00A0]', '[x] '));
});

test.each([
  ['YYYYMM', true],
  ['YYYY/MMMM', true],
  ['gggg-[W]ww', true],
  ['YYYY-MM', false],
])('an entry in a %s note has its own date, and the note is recalled all period', async (format, isVault) => {
  if (isVault) writeDailyNote('.obsidian/daily-notes.json', { format });
  const path = writeDailyNote(`${moment().format(format)}.md`, 'written earlier\n');
  home.writeConfig({ notes: { maxAgeDays: 1 } });
  const added = await runNote('--decision', 'use the queue');
  expect(added.path).toBe(path);
  expect(await getQuotedLines()).toEqual([
    `[${added.id}] ${getDateDaysAgo(0)} Decision: use the queue`,
    'written earlier',
  ]);
});

test('a constraint from a session is listed and settled, and opens again when it is restated', async () => {
  const createWork = () => [userPrompt('Never use float for money in this project.'), edit('a.ts'), reply('Done.')];
  writeSession(home, createWork(), { minutesAgo: 60 });
  const [constraint] = await runNote('--list');
  expect(constraint).toMatchObject({ kind: 'constraint', text: expect.stringContaining('Never use float') });
  expect((await home.runSessionStart()).context).toContain(`[${constraint.id}]`);

  expect((await home.runBaton(['note', '--settle', constraint.id])).stdout).toBe(`Settled ${constraint.id}\n`);
  expect(await runNote('--list')).toEqual([]);
  expect((await home.runSessionStart()).context).not.toContain('Constraint:');

  writeSession(home, createWork());
  expect(await runNote('--list')).toMatchObject([{ kind: 'constraint' }]);
});

test('lists the constraint of a session that a start has indexed but not read', async () => {
  const createWork = (prompt) => [userPrompt(prompt), edit('a.ts'), reply('Done.')];
  writeSession(home, createWork('Never use float for money in this project.'), { minutesAgo: 5000 });
  for (let index = 0; index < 210; index++) writeSession(home, createWork('Fix the form.'), { minutesAgo: 60 + index });
  expect((await home.runSessionStart()).context).toContain('Fix the form');
  expect(await runNote('--list')).toMatchObject([{ kind: 'constraint' }]);
});

test('a settled rolled-over task stays settled when its old note is read for another entry', async () => {
  home.writeNote(40, formatOpenEntry('keep') + formatOpenEntry('rotate'));
  home.writeNote(39, formatOpenEntry('rotate').replace('[ ]', '[x]'));
  await runNote('--list');
  expect(await getQuotedLines()).toEqual([expect.stringContaining('Decision: keep')]);
});

test("an entry is open although yesterday's, with the same text and time, was settled on another machine", async () => {
  for (const minutes of [0, 1]) {
    const timestamp = formatTime(Date.now() + minutes * 60_000);
    const key = getEntryKey({ project: 'app', kind: 'next', text: 'run the checks', timestamp });
    writeTestFile(home.getBatonPath('notes/.settled', key), '');
  }
  const { id } = await runNote('--next', 'run the checks');
  expect(await runNote('--list')).toMatchObject([{ id, date: getDateDaysAgo(0) }]);
});
