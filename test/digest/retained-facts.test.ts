// The facts that a briefing must retain. The sessions are model-written.

import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createDigest } from '../../lib/digest/create-digest.ts';
import { formatSummary } from '../../lib/digest/summary/summary.ts';
import { createInstalledHome } from '../support/home.ts';
import * as t from '../support/transcripts.ts';
import {
  createTestDigest,
  PROJECT_DIRECTORY,
  renderBriefing,
  renderExcerpts,
  renderSections,
  writeTranscript,
} from './support.ts';

const { turn, userPrompt, reply } = t;

test.each([
  {
    language: 'English',
    decision: ["Let's use SQS instead of Redis for the refund queue.", 'Moved the refund queue to SQS.'],
    blocker: ['Now test it against staging', 'I could not run it: the staging key is missing, so this is blocked.'],
    filler: ['yes', 'ok, go on', "thanks, that's all for today"],
    pleasantries: ['Got it.', 'Sure.', 'Great working with you, see you tomorrow!'],
  },
  {
    language: 'Korean',
    decision: ['환불 큐는 Redis 말고 SQS로 가자.', '환불 큐를 SQS로 옮겼습니다.'],
    blocker: ['스테이징에서 확인해봐', '스테이징 키가 없어서 막혀 있습니다.'],
    filler: ['응', 'ㅇㅇ 계속', '고마워, 오늘은 여기까지'],
    pleasantries: ['네.', '알겠습니다.', '수고하셨습니다. 내일 뵙겠습니다!'],
  },
  {
    language: 'Japanese',
    decision: ['返金キューはRedisではなくSQSにしよう。', '返金キューをSQSに移しました。'],
    blocker: ['ステージングで確認して', 'ステージングの鍵がなく、まだ確認できません。'],
    filler: ['はい', 'うん、続けて', 'ありがとう、今日はここまで'],
    pleasantries: ['はい。', '承知しました。', 'お疲れさまでした。また明日！'],
  },
])(
  'keeps a decision and a blocker that small talk follows, in $language',
  async ({ decision, blocker, filler, pleasantries }) => {
    const smallTalk = filler.map((prompt, n) => turn(prompt, pleasantries[n]));
    expect(await renderSections([turn(...decision), turn(...blocker), smallTalk])).toEqual({
      results: [`Person: ${decision[0]}`, `Claude: ${decision[1]}`, `Person: ${blocker[0]}`],
      openPoints: [`Claude: ${blocker[1]}`],
    });
  },
);

test.each(['진행하지마', '커밋하지마', "don't push", 'no', '続けないで'])(
  'does not treat %j as small talk',
  async (prompt) => {
    const entries = [
      turn('fix the refunds', 'Fixed.'),
      turn(prompt, 'OK.'),
      userPrompt('commit'),
      t.commit('1a2b3c4', 'Fix'),
    ];
    expect(await renderExcerpts(entries)).toContain(`Person: ${prompt}`);
  },
);

test('quotes a bare yes with the question that it answered', async () => {
  const entries = [
    turn('환불 큐 설계해줘', '두 가지를 비교했습니다. SQS로 갈까요?'),
    turn('응', 'SQS 설정을 추가했습니다.'),
  ];
  expect((await renderExcerpts(entries)).slice(-2)).toEqual([
    'Person chose: SQS로 갈까요? → 응',
    'Claude: SQS 설정을 추가했습니다.',
  ]);
});

test.each(["let's do 2", '2', '2번으로 가자', '2番でお願い'])(
  'quotes %j with the option that it selects',
  async (pick) => {
    const offer = 'Two ways:\n1. Poll the table\n2. **Use a queue.** It scales.\nWhich one?';
    expect(
      await renderExcerpts([
        turn('how do we retry refunds?', offer),
        userPrompt(pick),
        t.edit(`${PROJECT_DIRECTORY}/a.ts`),
      ]),
    ).toContain(`Person chose: Use a queue. (saying: ${pick})`);
  },
);

test('takes the goal from the plan that started the session', async () => {
  const plan =
    '# Plan: Retry failed refunds\n\n## Goal\nA refund that times out is retried three times.\n\n## Steps\n1. Edit';
  const entries = [
    t.planPrompt(plan),
    reply('Done.'),
    userPrompt('commit'),
    t.commit('1a2b3c4', 'Retry'),
    reply('Done.'),
  ];
  expect((await createTestDigest(entries)).title).toBe('Retry failed refunds');
  expect(await renderBriefing(entries)).toMatch(
    /Approved plan: .*retried three times[\s\S]*Git: committed 1a2b3c4 "Retry"/,
  );
});

test('keeps an interrupted request and omits its reply', async () => {
  expect(await renderExcerpts([turn('move refunds to a queue', 'Half a zebra'), t.interruption()])).toEqual([
    'Person: move refunds to a queue',
    '(The person stopped Claude before the last turn was finished.)',
  ]);
});

test.each([300, 30_000])('keeps the error at the end of a pasted log of %i lines', async (lines) => {
  const log = t.times(lines, (n) => `12:00:${n} INFO compiled module number ${n}`).join('\n');
  const [line] = await renderExcerpts(
    turn(`why does the deploy die?\n${log}\nError: ENOSPC on /var/cache\nexit 1`, 'Hm.'),
  );
  expect(line).toMatch(/^Person: why does the deploy die\?.*Error: ENOSPC on \/var\/cache/);
  expect(line.length).toBeLessThan(400);
});

test('keeps dialog answers and refusal reasons in order', async () => {
  const entries = [
    userPrompt('add a cache to the price list'),
    t.dialogAnswer('Which store?', 'Redis'),
    t.refusedCall('Bash', { command: 'rm -rf data' }, 'never touch data/'),
    reply('Added the cache.'),
  ];
  expect((await renderExcerpts(entries)).slice(1, 3)).toEqual([
    'Person chose: Which store? → Redis',
    'Person refused: Bash rm -rf data, saying: never touch data/',
  ]);
});

test('reads past a huge line and a truncated line at the end of a transcript', async () => {
  const read = (bytes) => t.toolCall('Read', { file_path: 'a' }, { result: 'x'.repeat(bytes) });
  const path = writeTranscript([
    userPrompt('fix the refunds'),
    t.times(30, () => read(100_000)),
    reply('Nearly done.'),
    read(6e6),
  ]);
  appendFileSync(path, '{"type":"assistant","mess');
  expect(formatSummary((await createDigest(path, 0)).story)).toMatch(/fix the refunds[\s\S]*Nearly done/);
});

test('SessionStart outputs the title, time, branch, summary, files, to-dos and resume command', async () => {
  const home = await createInstalledHome();
  const todos = [
    { content: 'write docs', status: 'pending' },
    { content: 'finished thing', status: 'completed' },
  ];
  const { id } = t.writeSession(home, [
    t.title('Refund flow'),
    {
      type: 'attachment',
      attachment: { type: 'hook_additional_context', hookEvent: 'SessionStart', content: ['old'] },
    },
    turn('환불 API 만들어줘', 'Got it.'),
    userPrompt('<command-name>/deploy</command-name><command-args>staging</command-args>'),
    t.edit(`${home.app}/pay.ts`),
    t.toolCall('Write', { file_path: `${home.app}/denied.ts` }, { fails: true }),
    t.toolCall('TodoWrite', { todos }),
    t.toolCall('TaskCreate', { subject: 'closed task' }, { result: 'Task #1 created successfully' }),
    t.toolCall('TaskCreate', { subject: 'open task' }, { result: 'Task #2 created successfully' }),
    t.toolCall('TaskUpdate', { taskId: '1', status: 'completed' }),
    t.midTurnPrompt(`use ghp_${'a1'.repeat(18)}`),
    reply('Tests pass.'),
    t.legacyPrompt('<command-name>/exit</command-name>'),
  ]);
  const { context } = await home.runSessionStart();
  expect(context).toMatch(/^# Previous session, \d{4}-\d\d-\d\d \d\d:\d\d \(1 h ago\), branch main\nHistory/);
  expect(context.split('\n\n')[0].split('\n').slice(2)).toEqual([
    `The person can reopen it with: claude --resume ${id}`,
    ...['Title:', '> Refund flow', 'Goal, decisions and results. A later line overrides an earlier one:'],
    ...['> Person: 환불 API 만들어줘', '> Person: (used the deploy command) staging'],
    ...['> Person: use [redacted]', '> Claude: Tests pass.', '> (No commit was seen after the last edit.)'],
    ...['Files edited:', '> pay.ts', 'Open points, newest first. Nothing later was seen to settle them:'],
    ...['> To-do: write docs', '> To-do: open task'],
  ]);
});

const topic = (n) => `${'bcdfghjklm'[n % 10]}a${'npqrstvwxz'[Math.floor(n / 10) % 10]}omat`;
const longSession = [
  turn('Replace the billing engine with the ledger service', 'Started on the ledger client and its settings.'),
  t.times(150, (n) => [
    userPrompt(`please also port the ${topic(n)} report to the ledger`),
    t.edit(`${PROJECT_DIRECTORY}/${n}.ts`),
    reply(
      `Ported the ${topic(n)} report to the ledger service.\n\n${'- One more detail of little weight\n'.repeat(12)}`,
    ),
  ]),
  userPrompt('run the migration'),
  t.commit('9f8e7d6', 'Migrate invoices'),
  reply(`The migration ran for all of the invoices.\n\n${'Some detail.\n'.repeat(30)}\nStill open: the VAT table.`),
];

test.each([6000, 3000, 1200])('keeps the goal and the end of a long session within %i characters', async (maxChars) => {
  const text = await renderBriefing(longSession, maxChars);
  expect(text.length).toBeLessThanOrEqual(Math.min(maxChars, 4600));
  expect(text).toMatch(/Replace the billing engine[\s\S]*9f8e7d6[\s\S]*migration ran[\s\S]*Still open: the VAT table/);
});

test('reads the goal and the end of a transcript that is too long for a hook', async () => {
  const bulk = t.times(60, () => t.toolCall('Read', { file_path: 'a' }, { result: 'x'.repeat(100_000) }));
  const entries = [longSession[0], bulk, longSession.slice(2)];
  expect((await createTestDigest(entries)).isWhole).toBe(false);
  expect(await renderBriefing(entries)).toMatch(/Replace the billing engine[\s\S]*Still open: the VAT table/);
});
