// National identifiers and card numbers. A number needs a valid checksum or a label, so that ordinary numbers survive.
import { matchAny } from '../utils/text.ts';
import type { SecretSpan } from './formats.ts';

interface NumberFormat {
  kind: string;
  /** The digits, with their separators removed. */
  digits: RegExp;
  /** Matches a label shortly before the number. */
  label: RegExp;
  /** Whether the number, as written, is identified without a label. */
  isSelfEvident?(written: string, digits: string): boolean;
}

/**
 * Contiguous digits, or groups in a layout that cards and identifiers use.
 * The boundaries exclude decimals, hashes, UUIDs, paths and the parts of a longer number.
 */
const LAYOUTS = matchAny([
  /\d{4}([ .-])\d{4}\1\d{4}(?:\1\d{3,4})?/,
  /\d{4}[ -]\d{6}[ -]\d{4,5}|\d{6} ?[ -] ?\d{7}|\d{3}[ -]\d\d[ -]\d{4}|\d\d-\d\d-\d{6}-\d\d/,
  /[A-Z]{0,2}\d{7,19}X?|[A-Z]\d{3}[A-Z]\d{4}/,
]);
const NUMBER = new RegExp(`(?<![\\w+]|\\w[/-]|\\d\\.)(?:${LAYOUTS.source})(?!\\w|[.-]\\w)`, 'g');
/** Every layout contains this. It is much cheaper to compile and run than `NUMBER`. */
const NUMBER_HINT = /\d{7}|\d{3}[ .-]\d\d\d?\d?[ .-]\d{4}|\d{6}[ -]\d\d|\d{3}[A-Z]\d{4}/;
const LABEL_CHARS = 40;

/** Visa, Mastercard, JCB, Discover, UnionPay; American Express; Diners Club. */
const CARD_ISSUER = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[025])\d{14}|3[47]\d{13}|3[068]\d{12})$/;
const TEST_CARD = /^(?:(?:4242){4}|41{15}|40000\d{11}|5555555555554444|378282246310005)$/;

const FORMATS: NumberFormat[] = [
  {
    kind: 'a resident registration number',
    digits: /^\d{13}$/,
    label: /주민|등록 ?번호|resident|\brrn|jumin|\bssn/i,
    // Without its hyphen, one millisecond timestamp in a few hundred would pass.
    isSelfEvident: (written, digits) =>
      /^\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])[ -]+[1-8]/.test(written) && hasResidentChecksum(digits),
  },
  {
    kind: 'a My Number',
    digits: /^\d{12}$/,
    label: /マイナンバ|個人番号|my[ _]?number|individual number/i,
    // Only in its printed layout, since an AWS account id also has twelve digits. A list of years is not one.
    isSelfEvident: (written, digits) =>
      written !== digits && !/^(?:(?:19|20)\d\d){3}$/.test(digits) && hasMyNumberChecksum(digits),
  },
  {
    kind: 'a card number',
    digits: /^\d{14,16}$/,
    label:
      /(?:credit|debit)[ _]?card|card[ _]?(?:number|num|no)|카드 ?번호|신용 ?카드|カード番号|クレジットカード|クレカ|(?:\bcard|카드|カード)\W{0,3}$/i,
    // Korean domestic cards start with 9.
    isSelfEvident: (written, digits) =>
      (CARD_ISSUER.test(digits) || /^9\d{3}(?:[ -]\d{4}){3}$/.test(written)) && hasLuhnChecksum(digits),
  },
  { kind: 'a social security number', digits: /^\d{9}$/, label: /\bssn|social security/i },
  {
    kind: 'an identity document number',
    digits: /^\d{7,18}$/,
    label:
      /passport[ _]?(?:number|no)|driver['’]?s licen[cs]e|national id|여권 ?번호|면허 ?번호|旅券番号|パスポート番号|免許証?番号|身份证/i,
  },
];

function sumWeighted(digits: string, weights: readonly number[]): number {
  return weights.reduce((sum, weight, index) => sum + weight * Number(digits[index]), 0);
}

/** A foreign resident's number, whose seventh digit is 5 to 8, has a check digit that is 2 higher. */
function hasResidentChecksum(digits: string): boolean {
  const remainder = sumWeighted(digits, [2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5]) % 11;
  const base = Number(digits[6]) >= 5 ? 13 : 11;
  return (base - remainder) % 10 === Number(digits[12]);
}

function hasMyNumberChecksum(digits: string): boolean {
  const remainder = sumWeighted(digits, [6, 5, 4, 3, 2, 7, 6, 5, 4, 3, 2]) % 11;
  return (remainder <= 1 ? 0 : 11 - remainder) === Number(digits[11]);
}

function hasLuhnChecksum(digits: string): boolean {
  const terms = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 === 1 ? 2 : 1));
  return terms.reduce((sum, term) => sum + (term > 9 ? term - 9 : term), 0) % 10 === 0;
}

export function findPersonalNumbers(text: string): SecretSpan[] {
  if (!NUMBER_HINT.test(text)) return [];
  return [...text.matchAll(NUMBER)].flatMap(({ 0: written, index }) => {
    const digits = written.replace(/\D/g, '');
    if (/^(\d)\1+$/.test(digits)) return [];
    // A label applies only to the first long number after it.
    const before = text.slice(Math.max(0, index - LABEL_CHARS), index).replace(/^.*(?:\d{4}|\n\s*\n)/s, '');
    const format = FORMATS.find(
      (candidate) =>
        candidate.digits.test(digits) && (candidate.isSelfEvident?.(written, digits) || candidate.label.test(before)),
    );
    if (!format) return [];
    return { start: index, end: index + written.length, kind: format.kind, isPublished: TEST_CARD.test(digits) };
  });
}
