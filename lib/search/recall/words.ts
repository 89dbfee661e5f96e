// What recall reads in a text: its words, split as for a search, and its intent. It also runs in the mod.
import { createWordSet, matchAny } from '../../utils/text.ts';
import { parseWords } from '../query.ts';
import { HANGUL, hashTerm, stemWord } from '../terms.ts';

/** A longer prompt is mostly pasted. */
export const MAX_TYPED_CHARS = 600;
/** A longer text is a plan or a pasted log, and its start says what it is about. */
const MAX_COMPARED_CHARS = 400;
/** Bounds the search for closing tags, which is quadratic. */
const MAX_SCANNED_CHARS = 20_000;
/** A block that an editor or a wrapper put into the prompt, such as `<ide_selection>`, or an attachment's label. */
const INSERTED_TEXT = /<([a-z]+[_-][\w-]+)>[\s\S]*?<\/\1>|\[(?:Image|Pasted text) #[^\]]*\]/g;
/** Links and directories are the same throughout a project. Any other slash separates two words. */
const LOCATION =
  /https?:\/\/[!-~]+|(?<![\w.])[~:]?(?:[\\/][\w.@-]+)+[\\/]|(?<![\w.@/-])(?:[\w.@-]+\/)+(?=[\w-]+\.\w)|\//g;
/** Counts, line numbers and hashes; and Japanese verbs and adjectives, which say how rather than what. */
const IGNORED_WORD = /^.$|^[\da-f]*\d[\da-f]*$|[ぁ-ゖ]$/;
/** What follows the first two syllables of a Korean word is mostly inflection. */
const KOREAN_STEM = new RegExp(`^[${HANGUL}]{2}`);

/** The user sets a rule, corrects Claude or states a fact. A request such as "let's merge" does none of these. */
const EXPLANATION = matchAny(
  [
    /\b(?:never|always|must(?:n['’]?t| not)|stick (?:to|with)|all \S+ \w+ should|skipping)\b/,
    /\b(?:we (?:use|only|can['’]?t)|we(?:['’]re| are) using|(?:no|don['’]?t|do not) (?:need|use|care)|let['’]?s(?: not)? use)\b/,
    /\b(?:unless|unnecessary|going forward|from now on|allowed to|(?:is|are) (?:running|located|hosted) (?:on|at|in))\b/,
    /(?:^|, )(?:please )?(?:don['’]?t|do not|only|prefer|avoid|skip)\b|\buse \S+,? (?:not|instead|rather)\b/,
    /말고|대신|금지|절대|항상|반드시|앞으로|[이가] 아니[라고]|지 ?[마말]|면 안 ?[돼된됨되]|[쓰가]자|필요 ?없|(?:쓰|사용하)지 않|\w ?에 있/,
    /禁止|必ず|常に|絶対|今後|ないで(?!す|しょ)|代わりに|ではなく|じゃなく|採用|やめ|が正しい|不要|\w ?にあ[りる]/,
  ],
  'i',
);
/** In code or a quotation, or as the label of one, a keyword is only mentioned. */
export const MENTION = /(?:\S+: )?(?:`[^`]*`|"[^"]*")|(?<=.)decision:/gi;
const PROBLEM = matchAny(
  [
    /error|exception|\b(?:fail|bug|br[eo]a?k|crash|wrong|issues?\b(?! #?\d)|problem|regress|missing|stuck|still|why|not|cannot|no \w+)|n['’]?t (?:work|show|see|load)/,
    /에러|오류|실패|문제|버그|이상[하해]|깨[지져진짐]|안 ?[돼되된됨나보]|않|왜/,
    /エラー|失敗|問題|バグ|不具合|原因|なぜ|おかし|ません|[れきら]ない|No /,
  ],
  'i',
);

/** The stems of everyday development work. That two texts share one says little. */
export const GENERIC_WORDS: Set<string> = new Set(
  [
    ...createWordSet(`
  abl actual add address after against agent all allow alreadi alwai anoth anyth ask avail back base becaus befor better both
  branch bug build call cannot cant case caus chang check ci claud clear code command comment commit complet continu correct
  creat current decid decis describ detail didnt doc document doesnt dont down each edit els ensur error even everyth exampl
  exist expect explain fail failur featur file find fine finish first fix follow found full get gh git github give go good got
  great happen help hub idea im implement improv includ instead investig issu js json keep kick know last latest left like line
  list log look lot main mayb md mean merg messag miss more much must need never new next noth number off on onc onli open other
  out over part pass phase plan possibl pr problem project proper pull push put question read readi realli reason remov repo
  request resolv result review right root run same sai see seem set show sinc someth sorri src start state statu step still sure
  switch take task test thank thing think through time too tri try ts turn two up updat us user veri verifi wai wait want well
  while without work wrong yet anymor drop longer revert stop
  진행 한다 업데 내용 올바 계획 같다 파일 작업 수정 문서 반영 브랜 필요 만들 사용 확인 추가 것이 모두 코드 다음 개선 파악 동작 체크 실행 테스
  구현 점검 작동 기능 생성 참고 모든 아니 해결 완료 정상 이어 정리 분석 관련 이에 맞게 계속 않는 작성 상태 에러 오류 기존 경우 발생 다른 따라
  요청 최종 해라 단계 것들 위해 개발 그냥 기준 아직 부분 새로 않은 실제 프로 사항 생각 하는 포함 결과 원인 커밋 푸시 전체 되는 해야 것은 위한
  같은 따로 하면 않나 되지 함께 적절 해보 이렇 그렇 안된 안돼 아래 방법 하지 하기 하자 정확 방식 문제 변경 적용 이제 일단 같이 제대 이런 너무
  있어 있는 있습 없어 없는 없습 해주 합니 입니 했습 됩니 되어 되었 있도 하고 말고 그리 그런 근데 여기 지금 현재 보여 나오 않고 않아 다시 결정
  쓰지 써도 해도 금지 취소 해제 禁止 撤回 解禁 廃止
  修正 追加 確認 変更 作成 対応 内容 部分 問題 必要 使用 実装 実行 現在 場合 以下 今回 原因 調査 発生 設定 表示 機能 方法 結果 更新 指摘 可能
  作業 状態 情報 理由 手順 動作 改善 対象 提案 完了 説明 失敗 成功 存在 全体 事項 適切 利用 記載 開始 状況 最初 決定 方針 候補 反映
  コード ファイル コミット プッシュ テスト エラー レビュー コードレビュー コメント ブランチ マージ リポジトリ チェック タスク ドキュメント`),
  ].map(hashTerm),
);

/** Returns the part of a prompt that the user wrote. */
export function removeInsertedText(prompt: string): string {
  return prompt.slice(0, MAX_SCANNED_CHARS).replace(INSERTED_TEXT, ' ').trim();
}

export function isExplanation(sentence: string): boolean {
  return EXPLANATION.test(sentence.replace(MENTION, ''));
}

export function reportsProblem(prompt: string): boolean {
  return PROBLEM.test(prompt.slice(0, MAX_COMPARED_CHARS));
}

/** Returns the distinct words at the start of `text`, hashed, so that a segment indexes each as one term. */
export function getWords(text: string): string[] {
  const start = text.slice(0, 2 * MAX_COMPARED_CHARS).normalize('NFKC');
  // An identifier such as `gpt-4-mini` is one word, or any mention of it would be several matches.
  const wordsByOffset = new Map<number, string>();
  for (const { text, offset } of parseWords(start.replace(LOCATION, ' ').slice(0, MAX_COMPARED_CHARS)))
    wordsByOffset.set(offset, (wordsByOffset.get(offset) ?? '') + text);
  const words = [...wordsByOffset.values()].filter((word) => !IGNORED_WORD.test(word));
  return [...new Set(words.map((word) => hashTerm(KOREAN_STEM.exec(word)?.[0] ?? stemWord(word))))];
}
