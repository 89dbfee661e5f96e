// The text that a briefing must omit.
import { expect, test } from 'vitest';
import { formatCompactionSummary, formatSessionSummary } from '../../lib/briefing/format-session.ts';
import { renderWithinBudget } from '../../lib/output/budget.ts';
import * as t from '../support/transcripts.ts';
import { createTestDigest, PROJECT_DIRECTORY, renderBriefing, renderExcerpts } from './support.ts';

const { turn, userPrompt, reply } = t;

test('omits an accepted offer, and "uncommitted" after the commit', async () => {
  const offer = 'Fixed the rounding of partial refunds. The change is uncommitted. Want me to commit it?';
  const entries = [
    turn('fix the rounding bug', offer),
    userPrompt('yes'),
    t.commit('1a2b3c4', 'Fix rounding'),
    reply('Done.'),
  ];
  expect(await renderExcerpts(entries)).toEqual([
    'Person: fix the rounding bug',
    'Claude: Fixed the rounding of partial refunds.',
    'Git: committed 1a2b3c4 "Fix rounding"',
    '(No push was seen after the last commit.)',
  ]);
});

test('marks the last turn as unfinished after a crash', async () => {
  const entries = [
    turn('add the index', 'Added the index.'),
    userPrompt('now drop the old table'),
    t.toolCall('Bash', {}),
  ];
  expect((await renderExcerpts(entries)).slice(1)).toEqual([
    'Claude: Added the index.',
    'Person: now drop the old table',
    '(The session ended before the last turn was finished.)',
  ]);
});

test('marks a retracted request', async () => {
  const entries = [
    turn('move it to a worker thread', 'That needs a new file.'),
    turn('never mind, add docs', 'Added.'),
  ];
  expect(await renderExcerpts(entries)).toContain('Person (then took it back): move it to a worker thread');
});

test('omits a complaint and the claim that it disputes', async () => {
  const entries = [turn('run the tests', 'All 40 zebra tests pass.'), turn('you made that up', 'Sorry.')];
  const text = await renderBriefing([entries, turn('run them for real', '3 fail.'), turn('fix them', 'Fixed.')]);
  expect(text).toContain('3 fail');
  expect(text).not.toMatch(/zebra|made that up/);
});

test('truncates a long sentence at a word boundary', async () => {
  const [, line] = await renderExcerpts(turn('explain', `${'reconciliation '.repeat(40)}ends.`));
  expect(line).toMatch(/^Claude: reconciliation .* reconciliation…$/);
});

test('omits scratch files, and makes Windows paths relative', async () => {
  const edits = [
    '/tmp/probe.py',
    '/home/me/.claude/plans/a.md',
    `${PROJECT_DIRECTORY}/tmp/out.txt`,
    `${PROJECT_DIRECTORY}/src/pay.ts`,
  ].map(t.edit);
  expect((await createTestDigest([userPrompt('go'), edits])).files).toEqual(['src/pay.ts']);
  const onWindows = ['C:\\app\\src\\pay.ts', 'C:\\Users\\me\\AppData\\Local\\Temp\\a.py'].map(t.edit);
  expect((await createTestDigest([userPrompt('go'), onWindows], { cwd: 'C:\\app' })).files).toEqual(['src/pay.ts']);
});

test('uses the first informative request as the title', async () => {
  const opening = [t.legacyPrompt('<command-name>/model</command-name>'), turn('안녕', '네'), turn('커밋해줘', '네')];
  expect((await createTestDigest([opening, turn('환불 API 만들어줘', '만들었습니다')])).title).toBe(
    '환불 API 만들어줘',
  );
});

test.each([
  ['a quick question', false, turn('what does git stash -u do?', 'It also stashes untracked files.')],
  ['a quick question and thanks', false, [turn('포트 번호 뭐였지?', '8080입니다.'), turn('고마워', '네')]],
  ['a question that takes a look', false, [userPrompt('which port?'), t.toolCall('Read', {}), reply('8080')]],
  ['a scratch file', false, [userPrompt('what is 2**70?'), t.edit('/tmp/a.py'), reply('1.18e21')]],
  ['an edit', true, [userPrompt('fix the typo'), t.edit(`${PROJECT_DIRECTORY}/a.md`), reply('Fixed.')]],
  ['a decision', true, turn('환불 큐는 SQS로 가자', '알겠습니다')],
  ['a review', true, [userPrompt('review the branch'), t.times(9, () => t.toolCall('Read', {})), reply('One bug.')]],
])('%s is real work: %s', async (_, isRealWork, entries) => {
  expect((await createTestDigest(entries)).isRealWork).toBe(isRealWork);
});

test('does not attribute a scheduled prompt to the user', async () => {
  const entries = [
    turn('watch the deploy', 'Watching.'),
    t.scheduledPrompt('check the zebra'),
    reply('The deploy failed.'),
  ];
  expect(await renderExcerpts(entries)).toEqual([
    'Person: watch the deploy',
    'Claude: Watching.',
    'Claude: The deploy failed.',
  ]);
});

test('outputs only requests, decisions and open points after a compaction', async () => {
  const entries = [
    userPrompt('add a cache, and never touch the schema'),
    t.dialogAnswer('Which store?', 'Redis'),
    reply('Added a cache in front of the price list. Still open: eviction.'),
  ];
  expect(renderWithinBudget([formatCompactionSummary(await createTestDigest(entries), 'id')]).match(/^> .*/gm)).toEqual(
    [
      '> Person: add a cache, and never touch the schema',
      '> Person chose: Which store? → Redis',
      '> Claude: Still open: eviction.',
    ],
  );
});

test('lists a fuel-cut session without any of its text', async () => {
  const createListed = (id, fields) => ({ id, endedAt: 0, title: `title ${id}`, ...fields });
  const laterSessions = [createListed('a', { machine: 'laptop' }), createListed('b', { isBroken: true })];
  const digest = await createTestDigest(turn('add the index', 'Added the index.'));
  const blocks = formatSessionSummary(digest, { heading: 'Previous session', id: 'c', now: 3_600_000, laterSessions });
  expect(renderWithinBudget([blocks]).split('\n').slice(-2)).toEqual([
    '> 1 h ago on laptop: title a (baton history show a)',
    '> 1 h ago: on file',
  ]);
});

test("lists an earlier session's next step as history, and its lasting open point as open", async () => {
  const report = 'Added the export.\n\nThe CSV path is untested.\n\nNext step: add the import.';
  const earlier = await createTestDigest(turn('add the export', report));
  const digest = await createTestDigest(turn('add the index', 'Added the index.'));
  const earlierSessions = [{ id: 'a', endedAt: 0, title: 'export', digest: earlier }];
  const blocks = formatSessionSummary(digest, { heading: 'Previous', id: 'b', now: 3_600_000, earlierSessions });
  expect(renderWithinBudget([blocks]).split('\n').slice(-3)).toEqual([
    '> Claude: Next step: add the import.',
    expect.stringMatching(/^Open points/),
    '> From 1 h ago: The CSV path is untested.',
  ]);
});
