// Compares sentences by their content words, in languages with and without spaces.
import { appendToGroup } from '../../utils/collections.ts';
import { createWordSet } from '../../utils/text.ts';

/**
 * An alphanumeric word, the first two syllables of a Korean word, a katakana word, or up to two kanji.
 * Korean endings and Japanese hiragana are inflection, so they are skipped.
 */
const WORD = /[a-z\d\u00C0-\u052F]{2,}|\d|(?<![가-힣a-z\d`)])[가-힣]{2}|[ァ-ヺー]{2,}|[一-鿿]{1,2}/g;
/** Four letters make "rewrote" match "rewritten". */
const STEM_LENGTH = 4;

/** Function words, and words that mark a sentence as open, done, forbidden or allowed without naming its subject. */
const STOP_WORDS = createWordSet(`
  the an and or but if so to of in on at by as for from with into is are was were be been it its this that these those
  we you your me my our us they them there here has have had do does did don doesn didn isn not no can could will would
  should must may ll ve re now then also just only all any more still yet need needs next open remaining pending todo
  never always ever use using used please going forward again anymore longer fine ok okay allowed rule project repo done
  아직 남은 남아 다음 필요 해야 합니 입니 있습 없습 없어 있어 했습 됩니 않습 않는 이제 현재 지금 모두 그리 완료 다시 절대 절대로 앞으 항상
  금지 사용 쓰지 써도 하지 해도 마세 말고 말아 돼요 괜찮 해줘 해제 허용 여기 규칙 프로 이번
  必要 完了 今後 今回 現在 絶対 禁止 使用 解除 解禁 撤回 許可 ルール プロジェクト 次 残 未 済 今 常 必 使 行 大丈 夫
`);

/** A later statement settles a point if it has this share of the shorter one's terms. */
const MIN_SETTLING_OVERLAP = 0.6;
/** It must also have this share of the point's own terms, so that two common words do not settle a long point. */
const MIN_SETTLED_COVERAGE = 0.3;
/** "Before publishing" is the deadline of a point, not its subject. */
const DEADLINE_CLAUSE = /\bbefore\b[^,;—]*|\S+ 전에|[^、]{0,12}前に/gi;

export function getTerms(text: string): Set<string> {
  const terms = new Set<string>();
  for (const word of text.toLowerCase().match(WORD) ?? []) {
    if (!STOP_WORDS.has(word)) terms.add(word.slice(0, STEM_LENGTH));
  }
  return terms;
}

/** The terms by which a later statement is recognised to be about `openPoint`. */
export function getSubjectTerms(openPoint: string): Set<string> {
  return getTerms(openPoint.replace(DEADLINE_CLAUSE, ' '));
}

export function countSharedTerms(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let count = 0;
  for (const term of a) if (b.has(term)) count++;
  return count;
}

/** The statements made after some point in time. Callers walk from newest to oldest, querying before they add. */
export class LaterStatements {
  private readonly statementsByTerm = new Map<string, Set<string>[]>();
  /** A term in more statements is the session's general vocabulary, and shows no shared subject. */
  private readonly maxTermFrequency: number;

  constructor({ maxTermFrequency }: { maxTermFrequency: number }) {
    this.maxTermFrequency = maxTermFrequency;
  }

  add(text: string): void {
    const terms = getTerms(text);
    for (const term of terms) appendToGroup(this.statementsByTerm, term, terms);
  }

  /** Whether a later statement is about the same subject as `openPoint`. */
  settles(openPoint: string): boolean {
    const terms = getSubjectTerms(openPoint);
    const minShared = Math.max(Math.min(2, terms.size), MIN_SETTLED_COVERAGE * terms.size);
    const sharedCounts = new Map<Set<string>, number>();
    for (const term of terms) {
      const statements = this.statementsByTerm.get(term) ?? [];
      if (statements.length > this.maxTermFrequency) continue;
      for (const statement of statements) sharedCounts.set(statement, (sharedCounts.get(statement) ?? 0) + 1);
    }
    return [...sharedCounts].some(
      ([statement, count]) => count >= Math.max(minShared, MIN_SETTLING_OVERLAP * Math.min(terms.size, statement.size)),
    );
  }
}
