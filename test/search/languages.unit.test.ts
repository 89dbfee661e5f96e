import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createReplyPassages } from '../../lib/search/passages.ts';
import { parseQuery } from '../../lib/search/query.ts';
import { rankDocuments } from '../../lib/search/ranking.ts';
import { createIndex } from './memory-index.ts';

const rank = (texts, query) =>
  [...rankDocuments(createIndex(texts.map(createReplyPassages)), parseQuery(query))].map(
    ({ document }) => texts[document],
  );

test.each([
  ['dockerはどれを使うことにした？', 'Docker は colima を使うことにした', 'どれを選ぶことにしたのか分からない'],
  ['登录为什么失败', '登录失败是因为令牌过期', '为什么构建这么慢'],
  ['ブランチを消してしまった', '古いブランチを消した', 'ブランチを作ってしまった'],
  ['포트 바꿨었지', '포트를 8080으로 바꿔', '포트는 열었었지'],
  ['로그 지웠던 거', '로그를 지우기로', '로그를 봤던 거'],
  ['테라폼 모듈', 'terraform 모듈 분리', '결제 모듈 분리'],
  ['サイトマップの設定', 'sitemap の設定を直した', 'ログの設定を直した'],
  ['when did we build the importer', 'Built the importer', 'Renamed the importer'],
  ['refund queue', 'see refundQueue', 'see refundTable'],
  ['cache eviction', 'Quillcache evicts keys', 'Redis evicts keys'],
  ['c++ build', 'the C++ build', 'the C build'],
])('%s ranks "%s" above a newer near miss', (query, answer, nearMiss) => {
  expect(rank([answer, nearMiss], query)[0]).toBe(answer);
});

test.each([
  ['what broke in March', '2026-03-01', '2026-04-01'],
  ['the outage on 3 May, 2024', '2024-05-03', '2024-05-04'],
  ['December 24th deploy', '2025-12-24', '2025-12-25'],
  ['2025년 11월에 배포', '2025-11-01', '2025-12-01'],
  ['5月3日の障害', '2026-05-03', '2026-05-04'],
])('%s names the period from %s until %s', (query, since, until) => {
  const toTime = (day) => new Date(`${day}T00:00`).getTime();
  expect(parseQuery(query, toTime('2026-06-15')).period).toEqual({ since: toTime(since), until: toTime(until) });
});

test('"may" as a verb names no period', () => {
  expect(parseQuery('it may fail')).toMatchObject({ period: undefined, words: [{ text: 'fail' }] });
});

test('a text is found by itself, whatever its script', () => {
  const unit = fc.constantFrom(...'abXY7 _./-결제를했바꿨決済のカーéж');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 30 }), (suffix) => {
      const text = `zebra ${suffix}`;
      expect(rank([text, 'okapi'], text)[0]).toBe(text);
    }),
    { seed: 23, numRuns: 200 },
  );
});

test.each([
  ['why did we remove the zebra job', 'Deleted the zebra job', 'Renamed the zebra job'],
  ['zebra 버튼 지웠던 거', 'zebra 버튼 삭제 완료', 'zebra 버튼 추가 완료'],
  ['zebra 경고 떴던 거', 'zebra: deprecation warning', 'zebra: build finished'],
  ['zebraの文体を揃えた', 'zebraの文体を統一', 'zebraの文体を確認'],
])('the question %s ranks the synonym in "%s" first', (query, answer, nearMiss) => {
  expect(rank([answer, nearMiss], query)[0]).toBe(answer);
});

test('a synonym alone is no hit', () => {
  expect([rank(['deleted'], 'remove'), rank(['deleted'], 'what did we remove?')]).toEqual([[], []]);
});
