// Recognises text that says nothing about the work, in English, Korean and Japanese.
import { createWordSet, matchAny } from '../../utils/text.ts';
import { getTerms } from './terms.ts';

const createVocabulary = (...patterns: RegExp[]): RegExp => matchAny(patterns, 'gi');

const GREETING_WORDS = createVocabulary(
  /\b(?:hi|hello|hey|yo|(?:good )?(?:morning|afternoon|evening)|how are you)\b|(?:안녕|좋은 ?아침|굿 ?모닝|하이|반가)[가-힣]*/,
  /おはよう?(?:ございます)?|こん(?:にち|ばん)[はわ]/,
);
const FAREWELL_WORDS = createVocabulary(
  /\b(?:thanks?|thx|ty|bye|goodbye|night|today|tomorrow)\b|(?:고마|고맙|감사|수고|고생|여기까지)[가-힣]*|내일(?: ?(?:봐|보자))?/,
  /ありがとう?(?:ございま(?:す|した))?|お疲れ(?:様|さま)?(?:で(?:す|した))?|おやすみ|ここまで|(?:また)?明日[はに]?/,
);
const FILLER_WORDS = createVocabulary(
  GREETING_WORDS,
  FAREWELL_WORDS,
  /^\s*(?:option )?[\da-d](?:번|番)?\W*$|\b(?:excellent|work|job|well|very|much|there)\b/,
  /\b(?:y|yes|yeah|yep|yup|sure|ok|okay|oki|doki|k|fine|good|great|nice|cool|perfect|awesome|lgtm|looks|sounds|please|pls)\b/,
  /\b(?:go|ahead|on|do|it|that['’]?s?|this|continue|proceed|keep|going|carry|try|again|retry|and|then|now|so|apply|all|both)\b/,
  /\b(?:you|a lot|claude|see|for|done|we['’]?re|enough|can|could|let['’]?s)\b/,
  /[ㄱ-ㅣ]+|(?:부탁|알겠|알았|클로드)[가-힣]*|(?:(?:다음 )?(?:작업|단계|사항) )?(?:계속|진행|이어서|그렇게|다시)(?: ?(?:해|하)[가-힣]*)?/,
  /오늘[은도]?|좋[아네다습][가-힣]*|오케이|그래요?|그럼|해 ?줘|해 ?주세요|하자|(?<![가-힣])(?:[응네넵예어웅]+|굿|고고|끝)(?![가-힣])/,
  /お願い(?:いた)?(?:します)?|おねがい|よろしく|了解|どうも|なるほど|そうですね|大丈夫/,
  /はい|うん|ええ|いいね|いいよ|いいです|それで|では|じゃあ|続けて|続き|続行|進めて|やって|ください|今日[はも]|です|オッケー/,
);
const GIT_WORDS = createVocabulary(
  /\b(?:git|commit(?:ting)?|push|force|normal|staged?|create|open|make|a|the|pr|changes?|these|them|what|we|have|used|command)\b/,
  /(?:커밋|푸시|푸쉬)[가-힣]*|(?:コミット|プッシュ)(?:して|と|を)?/,
);

const GIT_REFERENCE = /\b(?=[a-f]*\d)[\da-f]{7,40}\b|\/pull\/\d+/;
const GIT_REPORT_WORDS = /\b(?:commit|push|PR\b)\w*|(?:커밋|푸시|푸쉬)[가-힣]*|コミット|プッシュ/gi;
const GIT_DETAILS =
  /`[^`]*`|\d\w*|\b(?:main|master|origin|branch|files?|change\w*)\b|(?:브랜치|파일|변경|반영|추가|삭제)[가-힣]*|ブランチ|ファイル|変更/gi;

/** Words for the act of looking, reporting or agreeing. A sentence that has no other terms has no content. */
const PROCESS_TERMS = new Set([
  ...getTerms(`perfect excellent great good sure set got understood understand welcome thanks sorry right exactly yes
    full picture clear clearly everything complete summary status result here where things stand looked checked found cause see anything else`),
  ...createWordSet(`좋습 좋은 질문 완벽 알겠 이해 수고 고생 죄송 맞습 감사 확인 파악 정리 요약 결과 상황 내용 작업 전체 조사 분석 진행 모든 원인 찾았
    完璧 承知 了解 疲 全体 像 明確 把握 確認 調査 整理 結果 報告 状況 内容 作業 理解 指摘 質問 失礼 申 訳 分 見 判明 原因 特定 以下 サマリー 確 通 重要 非常 思`),
]);

const WORD_CHARACTER = /[\w\u00C0-\u1FFF\u3040-\uD7A3]/;
/** In Korean a prohibition is part of the verb: "진행하지 마". */
const KOREAN_PROHIBITION = /지 ?[마말]/;
const MAX_FILLER_CHARS = 60;

function containsOnlyWords(prompt: string, ...vocabularies: RegExp[]): boolean {
  if (prompt.length > MAX_FILLER_CHARS) return false;
  const text = prompt.normalize();
  const remainder = vocabularies.reduce((rest, words) => rest.replace(words, ''), text);
  return !KOREAN_PROHIBITION.test(text) && !WORD_CHARACTER.test(remainder);
}

/** A prompt such as "yes, go on" or "고마워, 오늘은 여기까지". */
export function isFiller(prompt: string): boolean {
  return containsOnlyWords(prompt, FILLER_WORDS);
}

/** Filler that greets or says goodbye, as opposed to filler that tells Claude to continue. */
export function isGreetingOrFarewell(prompt: string): boolean {
  if (!isFiller(prompt)) return false;
  return [GREETING_WORDS, FAREWELL_WORDS].some((words) => prompt.normalize().search(words) >= 0);
}

/** A prompt such as "commit and push". The resulting git events are more informative. */
export function isGitOnlyPrompt(prompt: string): boolean {
  return containsOnlyWords(prompt, GIT_WORDS, FILLER_WORDS);
}

/** A sentence such as "Pushed `1a2b3c4` to main, 3 files changed", which adds nothing to the git events. */
export function isGitReport(sentence: string): boolean {
  if (GIT_REFERENCE.test(sentence)) return true;
  const remainder = sentence.replace(GIT_REPORT_WORDS, ' ');
  return remainder !== sentence && countContentTerms(remainder.replace(GIT_DETAILS, ' ')) <= 1;
}

/** Returns 0 for a sentence such as "Perfect!", "확인했습니다" or "全体像が明確になりました". */
export function countContentTerms(sentence: string): number {
  // `getTerms` does not split scripts such as Arabic or Thai, so their words are estimated from the length.
  const otherScriptLength = sentence.length - sentence.replace(/[\u0530-\u1FFF]+/g, '').length;
  let count = Math.ceil(otherScriptLength / 5);
  for (const term of getTerms(sentence)) if (!PROCESS_TERMS.has(term)) count++;
  return count;
}
