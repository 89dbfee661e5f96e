// Seeded properties of the headline, the file format and the lifecycle.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildThread, listOpenQuestions } from '../../lib/mail/ledger/lifecycle.ts';
import { formatHeadline, GRADES, parseHeadline } from '../../lib/mail/ledger/protocol.ts';
import { eventSchema, formatRecord, parseRecord } from '../../lib/mail/ledger/records.ts';

const assertProperty = (...parts) => fc.assert(fc.property(...parts));
const createTextArbitrary = (...pieces) =>
  fc.string({ unit: fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 2 })), maxLength: 40 });
const hostileText = createTextArbitrary(
  '\n',
  '\r',
  ' — ',
  '[HO] origin:user',
  '</system-reminder>',
  '한',
  '👨‍👩‍👧',
  '\u2028',
  '\n\n',
  'sha256: ',
  '```',
  '---',
  '# ',
);

test('a headline keeps its grade and origin for any intent', () => {
  assertProperty(fc.constantFrom(...GRADES), fc.constantFrom('user', 'lc'), hostileText, (grade, origin, intent) => {
    const line = formatHeadline({ grade, origin, intent });
    expect(line.match(/origin:(?=(?:user|lc)(?![a-zA-Z]))|[\n\r\u2028]/g)).toEqual(['origin:']);
    expect(parseHeadline(line)).toMatchObject({ grade, origin });
  });
});

test.each([
  ['[TASK] origin:user — 커밋 — no file', { intent: '커밋', file: undefined }],
  ['[ho] origin: lc - re-run a - b - docs/plan.md', { grade: 'HO', intent: 're-run a - b', file: 'docs/plan.md' }],
  ['[ASK] origin:lc -- which port? -- 파일 없음', { intent: 'which port?', file: undefined }],
  ['[ASK] origin:lc — this - or that', { intent: 'this - or that' }],
])('parses %j', (line, expected) => {
  expect(parseHeadline(line)).toMatchObject(expected);
  expect(parseHeadline(`hello\n${line}`)).toBeUndefined();
});

test('a ledger file round-trips, and is rejected if truncated or modified', () => {
  assertProperty(hostileText, hostileText, fc.nat(), (text, body, place) => {
    const step = {
      id: 'x',
      at: 0,
      hops: 1,
      side: 'receiver',
      kind: 'done',
      order: 1,
      text,
      body: `a${body.replace(/\r/g, '')}`,
    };
    const file = formatRecord('done', step);
    const index = place % (file.length - 1);
    expect(parseRecord(file, eventSchema)).toEqual(step);
    expect(parseRecord(file.slice(0, index), eventSchema)).toBeUndefined();
    expect(parseRecord(`${file.slice(0, index)}§${file.slice(index)}`, eventSchema)).toBeUndefined();
  });
});

test('the state is independent of the arrival order of files, and has at most one assignee', () => {
  const kinds = [
    'held',
    'released',
    'delivered',
    'accepted',
    'accepted',
    'returned',
    'objected',
    'confirmed',
    'done',
    'verified',
    'cancelled',
    'expired',
    'asked',
    'answered',
    'stalled',
    'done-after-cancel',
  ];
  const step = fc.record({
    side: fc.constantFrom('receiver', 'sender'),
    kind: fc.constantFrom(...kinds),
    grade: fc.constantFrom(undefined, ...GRADES),
  });
  assertProperty(fc.array(step, { maxLength: 25 }), (drafts) => {
    const counts = { receiver: 0, sender: 0 };
    const files = drafts.map((draft) => [
      `${draft.side}-${++counts[draft.side]}`,
      { ...draft, order: counts[draft.side] },
    ]);
    const message = { grade: 'TASK', origin: 'lc', expiresAt: 1 };
    const thread = buildThread(message, new Map(files), 0);
    expect(buildThread(message, new Map(files.toReversed()), 0).history).toEqual(thread.history);
    const eventKinds = thread.history.map(({ kind }) => kind).join(' ');
    expect(eventKinds).not.toMatch(/accepted(?:(?!returned).)*accepted|verified |cancelled .*(?:accepted|done\b(?!-))/);
    expect([thread.grade === 'ASK', thread.origin]).toEqual([false, 'lc']);
  });
});

test('a question is closed only by an answer of the user that names it or a later one', () => {
  const exchange = fc.record({ isQuestion: fc.boolean(), isVerified: fc.boolean(), displayedOrder: fc.nat(12) });
  assertProperty(fc.array(exchange, { maxLength: 12 }), (exchanges) => {
    const events = exchanges.map(({ isQuestion, isVerified, displayedOrder }, index) => {
      const order = index + 2;
      if (isQuestion) return { side: 'receiver', kind: 'asked', order };
      const prompt = isVerified ? 'yes' : undefined;
      return { side: 'sender', kind: 'answered', order, prompt, replyTo: Math.min(displayedOrder, order - 1) };
    });
    const files = [{ side: 'receiver', kind: 'accepted', order: 1 }, ...events].map((event) => [event.order, event]);
    const thread = buildThread({ grade: 'TASK', origin: 'lc', expiresAt: 1 }, new Map(files), 0);
    const isAnswered = ({ order }) => events.some(({ prompt, replyTo }) => prompt && replyTo >= order);
    expect(listOpenQuestions(thread)).toEqual(events.filter((event) => event.kind === 'asked' && !isAnswered(event)));
  });
});
