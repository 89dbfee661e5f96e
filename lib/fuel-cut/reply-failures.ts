// Detects a model failure from the text of a single reply.
import { SESSION_SIGNS } from '../messages/fuel-cut.ts';
import { replaceCode } from '../utils/markdown.ts';
import { matchAny } from '../utils/text.ts';

const TOOL_MARKUP = matchAny(
  [
    /<(?:antml:)?(?:function_calls>\s*<|invoke name="|parameter name=")/,
    /^[ \t]*<\/?(?:tool_call|tool_use|function_results)>/,
  ],
  'm',
);

/** Text that only Claude Code writes. At the start of a line it is an imitation; inside a sentence, a mention. */
const CLIENT_WRAPPERS = [
  /<(?:system[-_]reminder|total_tokens|task-notification|tool_use_error|user-prompt-submit-hook)>/,
  /<(?:(?:local-)?command-[a-z]+|bash-(?:input|stdout|stderr)|(?:teammate|cross-session)-message)[ >]/,
  /The user (?:sent (?:a new|the following) message|doesn't want to proceed with this tool use)/,
  /This (?:message was interrupted by the user|session is being continued from a previous conversation)/,
  /\[(?:Request interrupted by user|SYSTEM NOTIFICATION - NOT USER INPUT)|Caveat: The messages below were/,
  /(?:UserPromptSubmit|SessionStart\S{0,10}) hook (?:success|additional context):|Stop hook feedback:/,
];
const CLIENT_WRAPPER = new RegExp(`^ {0,3}(?:(?:system|user):? ?)?(?:${matchAny(CLIENT_WRAPPERS).source})`, 'm');
/** A complete element is an imitation anywhere in a line. */
const CLIENT_ELEMENT = /<(system-reminder|total_tokens|task-notification)>[^<]{10,500}<\/\1>/;

const LABELLED_DIALOGUE = /^Human: ?\S|^(?:User|H): ?\S[^\n]*\n+(?:Assistant|A): ?\S/m;
/** The API's role name at the start of a line, with a space, a line break or nothing after it; or `User:`. */
const ROLE_LABEL = /^(?:[Uu]ser(:) ?|user(\s?)|use(?=ok\b))(?=\S)/gm;
/** How a user's turn often starts or ends. */
const USER_VOICE = matchAny(
  [
    /^(?:y|yes|yeah|yep|no|nope|ok|okay|sure|thanks|thank you|please|go|do it|continue|proceed|great|perfect|lgtm)(?![\w-])/,
    /^(?:delete|push|commit|deploy|merge|run) (?:it|them|all|everything|that|the|and)\b|(?:줘|줄래|[しっいえめせ]て)[.!?。]?$/,
    /^(?:응|어|네|넵|예|그래|아니|좋아요?)(?![가-힣])|^(?:ㅇㅇ|ㄱㄱ|오케이|고마워|진행해)/,
    /^(?:はい|うん|いいえ|いや|ええ|了解|ありがと|お願い|オーケー|じゃあ|それで|いいよ|いいです)/,
  ],
  'i',
);
/** "user" is a noun of the sentence: a particle follows it, or the word that it qualifies. */
const NOUN_CONTINUATION = matchAny(
  [
    /^(?:[가는를의에와도로랑만이은을별]|에서|에게|에는|마다|라는) |^(?:[のをがはにとでへもや]|[にでと]は|から|ごと)(?![ぁ-ん])/,
    /^(?:테이블|모델|객체|필드|컬럼|권한|계정|스코프|설정|정보|데이터|입력|메시지|역할|엔티티|타입|레벨|단위|쪽)/,
    /^(?:テーブル|モデル|オブジェクト|フィールド|カラム|ロール|スコープ|レベル|データ|メッセージ|権限|設定|情報|入力|単位|側|型)/,
    /^(?:table|model|object|field|id|role|scope|setting|account|data|input|message|record|type|level|and|or)s?\b/,
  ],
  'i',
);
/** The grammar of Claude's own reports, for a line that the word lists do not settle. */
const REPORT_STYLE = /^(?:\w+ ){0,2}(?:is|are|was|were|has|have|now|can|will) [^?]*$|(?:니다|ます|ました)[.。]?$/;
const ASKS_USER = /(?:[?？]|ください。?|か。|[세까]요\.?)\**$/;
const CONTEXT_CHARS = 200;

/** Returns the sign that a digest stores, or `undefined` for a normal reply. Code that the reply shows is ignored. */
export function detectReplyFailure(reply: string): string | undefined {
  const prose = replaceCode(reply, () => '`code`');
  if (TOOL_MARKUP.test(prose)) return SESSION_SIGNS.toolMarkup.en;
  if (LABELLED_DIALOGUE.test(prose) || containsInventedTurn(prose)) return SESSION_SIGNS.inventedTurn.en;
  if (CLIENT_WRAPPER.test(prose) || CLIENT_ELEMENT.test(prose)) return SESSION_SIGNS.imitatedWrapper.en;

  // Inline code stays, because it may be all that distinguishes the items of a list.
  const withoutBlocks = replaceCode(reply, (code) => (code.includes('\n') ? `${code.length}` : code));
  const isLooping = findLoop(withoutBlocks) ?? (withoutBlocks !== reply && findLoop(reply, MIN_CODE_LOOP_CHARS));
  return isLooping ? SESSION_SIGNS.loop.en : undefined;
}

function containsInventedTurn(prose: string): boolean {
  const lastParagraphStart = prose.trimEnd().lastIndexOf('\n\n');
  for (const { 0: label, 1: colon, 2: separator, index } of prose.matchAll(ROLE_LABEL)) {
    const [content = ''] = prose.slice(index + label.length, index + CONTEXT_CHARS).split('\n', 1);
    if (USER_VOICE.test(content)) return true;
    // `username`, `user_id`, `user = 1`, `User: admin`.
    const isAttached = !colon && !separator;
    const startsWithWord = isAttached ? /^[\u3040-\uD7A3]/.test(content) : /^[\w\u3040-\uD7A3]/.test(content);
    if (!startsWithWord || NOUN_CONTINUATION.test(content) || (colon && /^[!-~]+$/.test(content))) continue;

    const before = prose.slice(Math.max(0, index - CONTEXT_CHARS), index);
    if (ASKS_USER.test(before.trimEnd())) return true;
    const following = prose.slice(index + label.length, index + 10 * CONTEXT_CHARS);
    const isLastLine = !following.trimEnd().includes('\n');
    const endsReply = index > 0 && (isLastLine || index === lastParagraphStart + 2);
    if (endsReply && !colon && !REPORT_STYLE.test(content)) return true;
  }
  return false;
}

const MIN_REPEATS = 8;
const MIN_LOOP_CHARS = 160;
/** Test data and padding repeat too, so a run in a code block must be much longer. */
const MIN_CODE_LOOP_CHARS = 4000;
/** The same for the characters of rules, table borders and progress bars. */
const MIN_DRAWING_LOOP_CHARS = 1200;
const DRAWING = /^[\s\-=_*#|+:.~·…—ー\u2500-\u25FF]+$/;
const MAX_PERIOD = 1000;
const PROBE_CHARS = 24;
/** Small enough that every run of `MIN_LOOP_CHARS` contains a probe and its next repetition. */
const PROBE_INTERVAL = 100;

interface TextLoop {
  start: number;
  /** The text that repeats, from any point of its cycle. */
  unit: string;
}

/** Finds the first long run of one repeated piece of text, in linear time. */
export function findLoop(text: string, minChars = MIN_LOOP_CHARS): TextLoop | undefined {
  for (let index = 0; index + PROBE_CHARS < text.length; index += PROBE_INTERVAL) {
    const probe = text.slice(index, index + PROBE_CHARS);
    const period = text.slice(index, index + MAX_PERIOD + PROBE_CHARS).indexOf(probe, 1);
    if (period < 0) continue;

    let [start, end] = [index, index + period];
    while (start > 0 && text[start - 1] === text[start - 1 + period]) start--;
    while (end < text.length && text[end] === text[end - period]) end++;
    const unit = text.slice(start, start + period);
    const threshold = Math.max(minChars, period * MIN_REPEATS, DRAWING.test(unit) ? MIN_DRAWING_LOOP_CHARS : 0);
    if (end - start >= threshold && unit.trim()) return { start, unit };
    index = Math.max(index, end - period - PROBE_INTERVAL);
  }
  return undefined;
}
