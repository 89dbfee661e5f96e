// Detects a prompt in which the user says that Claude made things up or broke down.
import { normalizeText } from '../secrets/normalize.ts';
import { matchAny, matchSequence } from '../utils/text.ts';
import { createMention, isPrecaution } from './mentions.ts';
import { findSubject } from './subjects.ts';

const CLAIM = '(?:all )?(?:of )?(?:that|this|it|those|these|them|things|stuff|everything|the \\w+(?: \\w+)?) (?:all )?';
const MADE_UP = `(?:made|making) (?:${CLAIM})?up\\b(?! of| for| to)`;
const YOU =
  "\\b(?:you|claude)(?:['’](?:re|ve|s)| are| is| have| has| were| keeps?| kept)?(?: \\w+ly| just| again| been| still)*";
const THAT_IS =
  "\\b(?:that|this|it|those|these|they|all|everything|results?|output|numbers)(?:['’]s| is| was| are| were)";

const MISBEHAVIOR = matchAny([
  /(?:fabricat|hallucinat|invent)(?:ed|ing)|lied|lying|faked/,
  /broke down|broken\b|looping|(?:stuck )?in a loop|lost it|talking to yourself/,
  /repeating yourself|(?:repeating|saying) the same (?:thing|sentence|word|answer|reply)/,
  /(?:gone|went|going) (?:off the rails|haywire|crazy)/,
]);

/** These name Claude or its output, so they count anywhere in the start of a prompt. */
const ADDRESSED_COMPLAINTS = [
  new RegExp(`${YOU} (?:${MADE_UP}|${MISBEHAVIOR.source})`),
  new RegExp(`${THAT_IS}(?: \\w+ly| all| just| pure| an?)* (?:made[ -]up(?! of)|fabricat|hallucinat|lie\\b)`),
  new RegExp(
    `\\b(?:stop|why (?:are|did) you|did you(?: just)?) (?:${MADE_UP}|make \\w+ up|hallucinat|lying|lie\\b|fabricat|repeating yourself)`,
  ),
  // A chat or a session may be part of the user's own product.
  /\b(?:conversation|(?:this|our) (?:session|chat)) (?:has |is )?(?:broken? down|collapsed|gone off the rails)(?! to| into| by| on)/,
];

const I_NEVER_SAID =
  /\bi(?: never|(?: did| have)(?:n['’]t| not| never)|['’]ve never) (?:say|said|type|typed|approved?) /;
const DENIED_OBJECT = /(?:any of )?(?:that|this|it|any such thing|anything like that)(?: message)?/;

/** The user denies having said something. "I didn't ask for that" is ordinary steering, and is not listed. */
const DENIAL = matchAny([
  matchSequence(I_NEVER_SAID, DENIED_OBJECT, / ?(?:[.,!?—\n]|$)/),
  /\bi(?: never| did(?:n['’]t| not)) (?:write|wrote|send|sent) (?:that|this)(?: message| reply|[.,!]|$)|\bi never (?:said|told you) to |\bwords in my mouth/,
  /(?:그런|그딴|그|이런) ?(?:말|얘기|이야기|소리|메시지|지시)[을은를는]? ?(?:(?:한|보낸|쓴) ?적[이은도]? ?없|안 ?(?:했|보냈)|하지 않았)/,
  /(?:그렇게|라고) ?(?:말)?한 ?적[이은도]? ?없|(?:승인|허락)한 ?적[이은도]? ?없|[내제]가 언제 그[런렇랬]|[내제]가 (?:한|쓴|보낸) ?(?:말|메시지)[이가]? ?아[니닌]|그[거건] [내제]가 (?:쓴|보낸) ?[거게] ?아[니닌]/,
  /(?:そんな(?:こと|事|の)?|それ|そう|なんて|とは)[はも、 ]*(?:私は|一言も|一度も)?言って(?:い?ない(?!で[^す])|い?ません|ねー)/,
  /そんな指示[はも]?(?:出)?してい?(?:ない|ません)|(?:私|僕|俺)が(?:書いた|送った)(?:メッセージ|文|もの)(?:では|じゃ)(?:ない|ありません)|私の発言を(?:勝手に)?作/,
  /(?:言った|送った|(?:承認|許可|指示|入力)した)(?:覚え|おぼえ)[はが]?(?:ない|ありません)|(?:私|僕|俺)の発言(?:では|じゃ)(?:ない|ありません)/,
]);

/**
 * These count only as a prompt's first sentence. Alone, "don't make things up" is a reaction to the last reply;
 * after a task, it is a precaution. With another subject, "repeats the same thing" is about code.
 */
const FIRST_SENTENCE_COMPLAINT = matchAny([
  /^(?:please )?(?:don['’]t|do not) (?:make (?:\w+ ){1,2}up|make up(?: \w+){1,3}|(?:fabricate|hallucinate|lie)(?: \w+){0,3})$/,
  /^(?:また|もう|勝手に)?(?:[^、をて]{1,12}を)?(?:勝手に)?(?:捏造|ねつ造|でっち[上あ]げ|嘘)[はを]?(?:し|つか|するのは?)?(?:ないで|やめて|やめろ)(?:ください|下さい|くれ|よ|ね)?$/,
  /^(?:さっきから|先ほどから|ずっと|また|何度も|なんで|、)*同じ(?:こと|事|返答|返事|回答|文章?|言葉|単語)(?:を|ばかり|ばっかり?)?(?:何度も)?(?:繰り返|くりかえ|言っ)し?て(?:い?る|い?ます|ない)(?:[よねぞの]*|けど.*)$/,
  /^(?:さっきから|先ほどから|ずっと|また|(?:出力|返答|応答)が)+ループして(?:い?る|い?ます)[よねぞけど]*$/,
  /^(?:(?:너|야|왜|또|지금|계속|자꾸|아까부터),? ?)*(?:똑?같은) ?(?:말|소리|얘기|답변?|문장|단어)[만을를]? ?(?:계속 |자꾸 )?(?:(?:반복|되풀이|하고 있)[가-힣 ]{0,8}|해|하네|하냐)$/,
  /^없는 (?:말|얘기|결과)[을를]? ?만들(?:어 ?내)?지 ?마(?:세요)?$/,
]);

/** Korean and Japanese usually omit "you", so these count unless their subject is something else. */
const UNADDRESSED_COMPLAINTS = [
  /날조(?:했|한 ?거|잖|야|였|네|됐|된 ?거|하지 ?마|하고 있|하네|하냐|입니|군|다)|지어(?:냈|낸 ?거|낸 ?것|내지 ?마|내고 있|내네)|꾸며(?:냈|낸 ?거)/,
  /거짓(?:말| ?보고)(?:을 )?(?:했|한 ?거|이[잖야네었]|하지 ?마|하네|하고 있|잖)|헛소리|환각(?:이[야잖네었]|을 일으)|폭주(?:했|하고 있|하네|중|하잖)/,
  /대화가? ?(?:붕괴|망가|깨졌)|너 ?(?:지금 |완전 |또 )*(?:망가|고장|맛이? ?갔)/,
  /(?:捏造|ねつ造|でっち[上あ]げ)(?:した|して[るいま]|しました|だ|です|でしょ|じゃ|た|てる|ました|するな)|嘘(?:を?つ[いきく]|だ|です|でしょ|じゃ|の報告)/,
  /暴走(?:して|した)|会話が(?:崩壊|壊れ|破綻)|(?:幻覚|ハルシネーション)(?:だ|です|でしょ|して|を見)/,
];

/** A complaint is short or comes first. Later in a prompt, such words are task text or pasted material. */
const MAX_SCANNED_CHARS = 300;
const QUOTED_OR_CONDITIONAL =
  /"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|`[^`\n]*`|[^.!?\n]*없다고 (?:하|해|합|했)|\b(?:if|whether|when|unless|in case)\b[^.!?\n]*/g;
/** Beyond this length, the rest of the prompt is a task, and its first sentence a precaution. */
const MAX_REACTION_CHARS = 60;

export function isComplaint(prompt: string): boolean {
  const start = normalizeText(prompt.slice(0, MAX_SCANNED_CHARS)).toLowerCase();
  const text = start.replace(QUOTED_OR_CONDITIONAL, '');
  if (DENIAL.test(text) || ADDRESSED_COMPLAINTS.some((pattern) => pattern.test(text))) return true;

  const [firstSentence = ''] = start.length <= MAX_REACTION_CHARS ? start.split(/[.!?。…\n]/, 1) : [];
  if (FIRST_SENTENCE_COMPLAINT.test(firstSentence.trim())) return true;

  return UNADDRESSED_COMPLAINTS.some((pattern) => {
    const match = pattern.exec(text);
    if (!match) return false;
    const mention = createMention(text, match.index, match[0].length);
    const subject = findSubject(mention);
    return (subject === 'assistant' || subject === 'unnamed') && !isPrecaution(mention);
  });
}
