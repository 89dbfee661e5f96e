// Which quotes are evidence for a prompt, for a message to `api`.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findQuote } from '../../lib/mail/quote-matching.ts';

const getMatchKind = (text, quote) => findQuote([quote], [{ text, at: 1 }], ['api']).kind;

test.each([
  ['응', '응'],
  ['👍', '👍'],
  ['커밋해.', '커밋해'],
  ['커밋해. 푸시는 하지 마.', '커밋해'],
  ['api에 고친 거 커밋하라고 해. 푸시는 하지 마.', '커밋하라고 해'],
  ['apiにコミットして。プッシュはしないで。', 'コミットして'],
  ['Tell api to commit. Do not push yet, the release is on Friday.', 'commit'],
  [
    'I have thought about this for a long time and would like you to run the migration on staging',
    'run the migration on staging',
  ],
])('%j is verified by %j', (text, quote) => {
  expect(getMatchKind(text, quote)).toBe('verified');
});

test.each([
  ['내일 배포 회의는 010-1234-5678로 전화해서 잡아줘', '배포'],
  ['api 담당자 번호는 010-1234-5678이야', 'api'],
  ['api 담당자 번호는 010-1234-5678이야', '담당자'],
  ['Ok. My number is 555-0100, put it in the signature.', 'Ok'],
  ['What does deploy mean in this rapid tutorial?', 'deploy'],
  ['明日のデプロイ会議の議事録をまとめてください', 'デプロイ'],
  ['look at this', 'o'],
  ['Hello there, how are you?', ', '],
])('in %j, %j is too short', (text, quote) => {
  expect(getMatchKind(text, quote)).toBe('too-short');
});

test('the evidence includes every later input', () => {
  const text = fc.constantFrom('commit it', 'api: commit it', 'no, not api', 'wait', 'thanks');
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const match = findQuote(
        ['commit it'],
        texts.map((text, at) => ({ text, at })),
        ['api'],
      );
      const last = texts.findLastIndex((text) => text.includes('commit it'));
      expect(match.kind === 'absent').toBe(last < 0);
      if (match.kind === 'verified') expect(match.since.map(({ text }) => text)).toEqual(texts.slice(last + 1));
    }),
  );
});
