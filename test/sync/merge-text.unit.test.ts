import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeText } from '../../lib/sync/merge-text.ts';

const toBytes = (letters) => Buffer.from(`${[...letters].map((letter) => letter.trim()).join('\n')}\n`);
const merge = (base, local, other, isProse = true) =>
  mergeText(toBytes(base), toBytes(local), toBytes(other), isProse)
    ?.toString()
    .trimEnd()
    .split('\n')
    .map((line) => line || ' ')
    .join('');

test.each([
  ['changes in different lines', 'abc', 'Xbc', 'abY', 'XbY'],
  ['additions at the end', 'ab', 'abX', 'abY', 'abYX'],
  ['new paragraphs at the end', 'a', 'a X', 'a Y', 'a Y X'],
  ['additions with a shared start', 'a', 'aSX', 'aSY', 'aSYX'],
  ['the same change, and a line more', 'ab', 'aXZ', 'aX', 'aXZ'],
  ['one line changed in two ways', 'abc', 'aXc', 'aYc', undefined],
  ['a line changed here and removed there', 'abc', 'aXc', 'ac', undefined],
])('%s', (_, base, local, other, expected) => {
  expect(merge(base, local, other)).toBe(expected);
});

test('in code, two additions at one position are a conflict', () => {
  expect(merge('ab', 'abX', 'abY', false)).toBeUndefined();
});

test('in prose, trimmed trailing spaces are not a conflict', () => {
  const [base, local, other] = ['a \nb \nc\n', 'a\nb\nc\nmine\n', 'a \nB \nc\n'].map((text) => Buffer.from(text));
  expect(mergeText(base, local, other, true).toString()).toBe('a\nB \nc\nmine\n');
});

test('a file keeps its encoding', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  expect(mergeText(toBytes('a b'), utf16('한\r\na\r\n\r\nb'), toBytes('a b글'), true)).toEqual(
    utf16('한\r\na\r\n\r\nb\r\n글'),
  );
});

test('no merge loses a line that either side added or both kept, or invents one', () => {
  const base = 'abc de f';
  const createEdits = (letters) =>
    fc
      .array(fc.tuple(fc.nat(9), fc.nat(2), fc.constantFrom('', ' ', ...letters)), { maxLength: 3 })
      .map((edits) =>
        edits.reduce((lines, [at, count, line]) => lines.toSpliced(at, count, ...line), [...base]).join(''),
      );
  const check = (local, other) => {
    const result = merge(base, local, other);
    if (result === undefined) return;
    const isExpected = (line) => !base.includes(line) || (local.includes(line) && other.includes(line));
    for (const line of (local + other).replaceAll(' ', '')) if (isExpected(line)) expect(result).toContain(line);
    for (const line of result.replaceAll(' ', '')) expect(local + other).toContain(line);
  };
  fc.assert(fc.property(createEdits('STUV'), createEdits('SXYZ'), check), { numRuns: 3000 });
});

test('resolveConflict decides only the hunks that conflict', () => {
  const keepBoth = (_base, local, other) => [...local, ...other];
  expect(mergeText(toBytes('abcde'), toBytes('aXcdeZ'), toBytes('aYcde'), true, keepBoth)).toEqual(toBytes('aXYcdeZ'));
});
