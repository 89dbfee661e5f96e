import { expect, test } from 'vitest';
import { getDateDaysAgo } from '../support/home.ts';
import { reply, times, turn, userPrompt, writeSession } from '../support/transcripts.ts';
import { home, search, snippets, useSearchHome } from './search-home.ts';

useSearchHome();

test.each(['환불 큐 결정', '환불큐', '지난달에 환불 큐 뭐라고 결정했지?'])(
  '%s finds the answer above the question',
  async (query) => {
    writeSession(home, turn('환불이 자꾸 두 번 나가', '환불은 큐로 처리합니다.'), { minutesAgo: 30 * 24 * 60 });
    writeSession(home, [userPrompt('환불 큐 결정 뭐였지?')], { minutesAgo: 1 });
    expect(await snippets(query)).toEqual(['환불은 큐로 처리합니다.', '환불 큐 결정 뭐였지?']);
  },
);

test('a whole question in English finds the decision of last month', async () => {
  const question = 'What did we decide about refunds last month?';
  home.writeNote(35, '- lunch\n## Decisions\n- Every refund goes through the queue');
  home.writeNote(300, '## Decisions\n- Each refund is made by hand');
  home.writeNote(1, 'refunds refunds: the refund page is slow');
  home.writeNote(2, 'We decided on a new logo');
  writeSession(home, turn(question, 'Let me look.'), { minutesAgo: 1 });
  expect((await search(question)).map(({ date, source }) => (source === 'note' ? date : source))).toEqual([
    getDateDaysAgo(35),
    getDateDaysAgo(300),
    getDateDaysAgo(1),
    'session',
  ]);
});

test('and one in Japanese', async () => {
  home.writeNote(30, '返金はキューで処理することにした');
  home.writeNote(1, '返金の画面が遅い');
  expect((await search('先月、返金について何を決めた？')).map(({ date }) => date)).toEqual([
    getDateDaysAgo(30),
    getDateDaysAgo(1),
  ]);
});

test('hits with all the words come first, then those with most, and each says what it lacks', async () => {
  home.writeNote(1, 'alpha alpha alpha');
  home.writeNote(2, 'alpha beta');
  home.writeNote(300, `alpha ${'filler '.repeat(200)} beta gamma`);
  expect((await search('alpha', 'beta', 'gamma')).map(({ missing }) => missing)).toEqual([
    [],
    ['gamma'],
    ['beta', 'gamma'],
  ]);
});

test('words that stand together beat words that are far apart', async () => {
  home.writeNote(1, `queue ${times(200, (n) => `word${n}`).join(' ')} refund`);
  home.writeNote(2, 'refund queue: refunds go through the queue');
  expect((await search('refund', 'queue')).map(({ date }) => date)).toEqual([getDateDaysAgo(2), getDateDaysAgo(1)]);
});

test('a question is shown with its answer, which need not repeat its words', async () => {
  writeSession(home, [
    userPrompt('Which port for staging?'),
    reply('Looking.'),
    reply('Use 8443.'),
    turn('thanks', 'Bye.'),
  ]);
  expect(await snippets('staging port')).toEqual(['Which port for staging? → Use 8443.']);
});

test('of hundreds of equal hits, none is lost and the newest come first', async () => {
  for (let ago = 0; ago < 130; ago++) home.writeNote(ago, 'zebra');
  expect((await search('zebra', '--limit', '500')).map(({ date }) => date)).toEqual(times(130, getDateDaysAgo));
});

test('one old note with the words together beats hundreds of newer ones that have them apart', async () => {
  for (let ago = 0; ago < 200; ago++) home.writeNote(ago, `queue ${'filler '.repeat(60)} refund`);
  home.writeNote(900, 'the refund queue');
  expect((await search('refund', 'queue'))[0].date).toBe(getDateDaysAgo(900));
});

test("a turn's last reply ranks above the same words in an earlier reply", async () => {
  const concluded = writeSession(home, [userPrompt('go'), reply('Looking.'), reply('zebra cache')], { minutesAgo: 90 });
  writeSession(home, [userPrompt('go'), reply('zebra cache'), reply('Finished.')], { minutesAgo: 1 });
  expect((await search('zebra', 'cache'))[0].id).toBe(concluded.id);
});
