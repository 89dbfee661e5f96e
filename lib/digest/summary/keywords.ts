// The English, Korean and Japanese wording that classifies a sentence of a conversation.
import { DECISION_CUE } from '../../notes/keywords.ts';
import { matchAny } from '../../utils/text.ts';
import { isFiller } from './filler.ts';

const matchAnyIgnoringCase = (...patterns: RegExp[]): RegExp => matchAny(patterns, 'i');

/** Something must be done before something else. */
export const DEADLINE: RegExp = matchAnyIgnoringCase(
  /(?<!\bI )\b(?:must|needs?|ha(?:s|ve) to|should|make sure|remember to)\b.{0,120}\bbefore\b(?! each| every)|^before\b.{0,80}\b(?:must|need|should|have to)/,
  /(?:전에|전까지|직전|[가-힣] 전) .{0,60}(?:[가-힣]야 ?[합해하한돼됩]|필요|필수|세요|하면)/,
  /前に.{0,60}(?:必要|必須|ください|べき)/,
);

/** Explicitly unfinished work, a blocker or a warning. It stays open until something settles it. */
export const OPEN_POINT: RegExp = matchAnyIgnoringCase(
  /\b(?:still (?:open|fail|need|to|has|broken|missing|un)|not yet|yet to|remain(?:s|ing) (?:open|to|un|work|item)|outstanding)|(?:^|\b(?:is|are|was|were|I) )deferred/,
  /\b(?:open (?:question|point|item)|(?:is|are|am|still|['’][sm]) blocked)|^(?:blocked|(?:blockers?|follow-?ups?):)/,
  /\b(?:unaddressed|untested|unverified|left (?:it |them )?(?:un(?!touched|changed)\w+|out))/,
  /\b(?:can|could|did|has|have|was)(?:n['’]t|not| not|['’]t) (?:yet|(?:been )?(?:run|test|verif|fix|reproduc|check))/,
  /^(?:warning|caution|caveat|heads.up|todo[:：])/,
  /아직.{0,40}(?:않|없|못|안 |미|실패)|남아 ?있(?:습|어|다|음)|남은 (?:리스크|문제|이슈)|막[혀혔힌]|보류|(?<![가-힣])미(?:완|해결|정(?!의)|구현|수정|확인|검증|실행|적용|처리)/,
  /^주의|못했습니다|^注意|できませんでした/,
  /まだ.{0,30}(?:ない|ません|未)|残(?:課題|作業|タスク|って)|未(?:完|対応|実[装施行]|解決|確認|定(?!義)|検証)|保留|詰まって/,
  DEADLINE,
);

/** A failure or a need. Too common to carry forward, so it counts only in the session's last reply. */
export const PROBLEM: RegExp = matchAnyIgnoringCase(
  /\b(?:fails|failing|unable|stuck|pending|your call|you(?:['’]ll| will)? need to|will need|ready to (?:push|deploy|merge|test))\b/,
  /\b(?:can|could|does|wo)(?:n['’]t|not| not|['’]t) (?:\w*ly )?(?:work|find|get|push|post)/,
  /해야 [합해하]|필요[합해하]|실패[합해하했]|안 ?[돼됩됨]|(?:필요|실패)\.?$/,
  /必要(?:です|があ)|失敗し[てま]|でき(?:ません|ない|てい[なま])/,
);

/** "Nothing remains", which the patterns above would also match. */
export const NOTHING_OPEN: RegExp = matchAnyIgnoringCase(
  /^(?:none|nothing)\b|\b(?:no|nothing|zero) (?:\w+ )?(?:open|remain|left|outstanding|block|follow)|\bunblocked/,
  /(?:남은|다음|미\S+|이슈).{0,12}(?:없음|없습니다|없다)|^없음|남아 ?있지 않|(?:[残未]\S{1,12}は|^)(?:ありません|なし)|残っていません/,
);

/** What to do next. A later list of next steps replaces it. */
export const NEXT_STEP: RegExp = matchAnyIgnoringCase(
  /^(?:next\b(?!\.js)|remaining\b)|\bnext (?:logical )?(?:steps?|actions?|up)\b/,
  /다음 ?(?:단계|작업|할 ?일|턴|프롬프트)(?![에을를])|^다음[은:]|남은 (?:것|작업|일)|次(?:のステップ|の?アクション|の作業|のタスク|の選択肢)|^次[はに回]|ネクスト/,
);

/** Headings whose items are open points, besides those that notes use. */
export const WARNING_TITLE: RegExp = matchAnyIgnoringCase(
  /\b(?:warnings?|caveats?|known (?:issues?|limit)|not (?:done|tested|covered))|주의|유의|미수정|注意|既知の|未対応|未修正|修正しなかった/,
);

/** Work in progress, or something that the user must do right now. It is outdated by the next reply. */
export const TRANSIENT: RegExp = matchAnyIgnoringCase(
  /\b(?:(?:is|are|still|now|commit) (?:now |still )?(?:running|building|analy[sz]ing|monitoring|generating|executing)|running in (?:the )?background)\b/,
  /\b(?:in (?:progress|flight)|wait(?:ing)? (?:on|for|while)|standing by|(?:I|it)['’]ll (?:\w+ ){0,3}(?:report|notify|let you know|continue|push|retry))\b/,
  /\b(?:(?:once|when) (?:it|that|the \w+) (?:lands|completes|finishes|returns)|I need you to)\b|^(?:please|action needed)\b/,
  /^(?:log|sign) in\b|^(?:you need to|run)\b.{0,80}\b(?:first|now)\b|(?:not|n['’]t) finished|^then (?:just )?(?:say|tell)/,
  /[가-힣] ?중(?:입니다|이며|이니|이에요|[\s.]*$| ?[—(-])|기다[립리]|모니터링합|(?:완료되면|끝나면|분 후).{0,40}(?:겠습니다|니다)|끝나지 않|세요\.?$|(?:해|하)줘[.:]?$/,
  /(?:実行|処理|進行|作業|待機|ビルド|デプロイ|確認)中|待ち(?:です|ます)|待って(?:い|お)|完了したら|終わってい(?:ません|ない)|してください[。:：]?$/,
);

/** A question to the user, or an offer. The user's next prompt answers it. */
export const OFFER: RegExp = matchAnyIgnoringCase(
  /[?？]\W{0,3}$|\b(?:want me to|would you like|let me know|say the word|if you(?:['’]d)? (?:want|like|prefer)|go-ahead)/,
  /까요\W?$|알려 ?(?:주세요|주면|달라)|말씀해 ?주|말해 ?줘|원하(?:시)?면|필요하(?:시)?면/,
  /(?:ましょう|ます|です)か\W?$|教えてください|お知らせください|ご希望|指示をお願い/,
);

export const PROPOSAL: RegExp = matchAnyIgnoringCase(
  /\b(?:recommend|I(?:['’]d)? (?:suggest|propose|would)|option [a-d1-4]\b)|추천|권장|제안|おすすめ|お勧め|推奨|提案/,
);

/** A heading, label or opening that announces the conclusion. */
export const CONCLUSION: RegExp = matchAnyIgnoringCase(
  /^(?:conclusion|verdict|bottom line|tl;?dr|in short|(?:최종 )?결론|結論|要するに|まとめると)/,
);

export const CAUSE: RegExp = /^(?:root cause|(?:the )?cause|(?:근본 )?원인|(?:根本)?原因)/i;

/** Something was done or found out. */
export const OUTCOME: RegExp = matchAnyIgnoringCase(
  /\b(?:\w{3,}ed|done|complete|wrote|rewrote|rewritten|built|ran|made|now|works|passe?s?|because|found|the (?:bug|cause|problem|fix) (?:is|was))\b/,
  /[했됐었았였웠겼쳤꿨](?:습니다|어요|다|음|고)|완료|수정|추가|원인|때문|해결|성공|통과/,
  /ました|済み|完了|修正|追加|原因|解決|成功/,
);

export const TEST_RESULT: RegExp = matchAnyIgnoringCase(
  /\b(?:tests?|suite|lint|build|checks?|ci)\b.{0,40}\b(?:pass|green|clean|ok\b)|\d% (?:\w+ )?coverage/,
  /(?:테스트|빌드).{0,20}(?:통과|성공)|(?:テスト|ビルド).{0,20}(?:通[りっ過]|成功|パス|合格|グリーン)/,
);

/** A failure that a successful test run soon afterwards settles. */
export const FAILURE: RegExp = /\bfail|\b(?:not|n['’]t) run\b|실패|(?:실행|돌리)\S* 못|失敗|実行でき(?:ません|ない)/i;

/** Statements about git, by the event that outdates them. */
export const GIT_STATUS: Record<'commit' | 'push' | 'pull-request', RegExp> = {
  commit: matchAnyIgnoringCase(
    /\b(?:uncommitted|unstaged|staged|(?:ready to|not|n['’]t|nothing(?: is)?|to) commit|commit (?:the|these|those|them|on|when))/,
    /커밋(?:은|하지|되지| 전| 안|할)|미커밋|未コミット|コミット(?:は|してい[なま]|して[よ良])/,
  ),
  push: /\b(?:unpushed|git push|(?:not|n['’]t|to|been) push)|푸시(?:는|하지| 전| 안)|未プッシュ|プッシュ(?:は|してい[なま]| &)/i,
  'pull-request': /\b(?:pr create|no PR\b|(?:open|create) (?:the|a) PR)|PR ?(?:作成|생성)(?![しさ했됐 ]|成功)/i,
};

/** Claude announces what it is about to do or say. */
export const NARRATION: RegExp = matchAnyIgnoringCase(
  /^(?:now,? )?(?:let me|i['’]ll|i will|let['’]s|here(?:['’]s| is| are)|(?:sure|good \w+) —|you['’]re (?:absolutely )?right|this (?:ensures|provides|makes|gives))\b/,
  /겠습니다\W?$|다음과 같|(?:확인|정리|조사|시작|진행)합니다\W?$/,
  /(?:以下|次)の(?:通り|とおり)|(?:てみ|(?:確認|調査|整理|報告|提示|説明|作成|実装)し|書き|まとめ|進め|呼び)ますね?[。:：]?$|させて(?:ください)?[。:：]?$/,
);

/** Something is absent, does not work, or is not needed. */
export const NEGATION: RegExp = matchAnyIgnoringCase(
  /\b(?:no|not|missing|lacks?)\b|n['’]t\b|없|않|안 [되됩돼]|미[존설적]|ません|ない|[な無]し|不要|未/,
);

/** An exception to a result, or something that went wrong on the way. */
export const CAVEAT: RegExp = matchAnyIgnoringCase(
  /^(?:note|however|but|one (?:thing|caveat|note))\b|\b(?:pre-existing|unrelated|follow-?up|workaround)\b/,
  /^(?:참고|단,|다만|なお|ただし|補足)|기존 (?:이슈|에러|오류)|무관|既存の.{0,12}(?:問題|エラー)|無関係/,
);

/** The user reports that what Claude diagnosed or fixed is unchanged. */
export const PERSISTING_PROBLEM: RegExp = matchAnyIgnoringCase(
  /\bstill (?:\w+ )?(?:not|no|\w+n['’]?t|fail|broken|the same|get|see|happen|crash)|\bsame (?:error|issue|problem)|\b(?:did|does)(?:n['’]?t| not) (?:help|fix)/,
  /여전히|아직도|그대로(?:야|인데|임|네|예요)|똑같(?:아|은데|음|네)|그래도 안/,
  /まだ.{0,20}(?:ない|ません|エラー|まま)|(?:変わ|[直治]|解[消決])(?:ら|り|ってい?|され(?:てい)?|し(?:てい)?)(?:ない|ません)|同じエラー/,
);

/** The user's prompt opens by withdrawing the previous request. */
export const RETRACTION: RegExp =
  /^\W*(?:never ?mind|nvm|forget (?:it|that)|scratch that)|^(?:아니,? ?)?(?:됐어(?!요?[?？])|됐고|그건 취소)|^やっぱり(?:いい|やめ|なし)/i;

/** The user's prompt opens by disagreeing. */
export const DENIAL: RegExp = matchAnyIgnoringCase(
  /^(?:no(?:pe)?(?:[,.!]|$)|wrong\b|that['’]?s (?:not|wrong)|that is (?:not|wrong))|^아[니닌냐]|^(?:いや|いいえ|違|ちが|そうじゃな)/,
);

/** Claude's reply opens by withdrawing what it said before. */
export const SELF_CORRECTION: RegExp = matchAnyIgnoringCase(
  /\b(?:I was wrong|my mistake|I mis(?:read|diagnosed|understood)|(?:real|actual) (?:root )?cause)|^correction\b/,
  /제가 (?:잘못|틀렸|착각)|정정합|(?:진짜|실제) 원인|(?:間違|誤り|勘違い)\S{0,6}(?:ました|でした)|訂正し|(?:本当|真)の原因/,
);

/** A line of a log that reports an error. */
export const LOG_ERROR: RegExp = matchAnyIgnoringCase(
  /\b(?:\w*error|\w*exception|fatal|panic|fail(?:ed|ure|s)?|denied|cannot|not found|timed out|ERR!|E[A-Z]{4,}:)|✗|오류|에러|실패|エラー|失敗/,
);

const QUESTION = matchAnyIgnoringCase(
  /[?？](?!\w)|^(?:(?:what|how|why|where|when|which|who)(?:['’]s| (?:is|are|do|does|did|should|would|can|about))|is|are|does|do i|should)\b/,
  /뭐[야가지였]|어떻게|왜 |(?:나요|[을할될일]까요?|[인은는]가요?|[는인]지)[\s.]*$|教えて|とは[\s。]*$|どう[しやすな]|(?:です|ます|でしょう)か[ね。]*$/,
);
/** These words decide something only as an imperative, at the start of a clause. */
const INCIDENTAL_CUE = /(?<=\w )(?<!\b(?:and|but|just|please|we) )(?:use|keep|should|don['’]?t)\b|\bonly\b|\buse \//gi;
const MAX_CLASSIFIED_CHARS = 500;

export function isQuestion(text: string): boolean {
  return QUESTION.test(text.slice(0, MAX_CLASSIFIED_CHARS));
}

/** Whether the user chooses between alternatives or sets a rule, rather than asks about one. */
export function statesDecision(prompt: string): boolean {
  const opening = prompt.slice(0, MAX_CLASSIFIED_CHARS).normalize();
  return DECISION_CUE.test(opening.replace(INCIDENTAL_CUE, '')) && !isQuestion(opening) && !isFiller(prompt);
}
