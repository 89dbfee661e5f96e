// The words of a query that say how to search rather than what to find, in English, Korean, Japanese and Chinese.
import { isDecisionWord } from '../notes/keywords.ts';
import { createWordSet } from '../utils/text.ts';
import type { PassageKind } from './index/segment.ts';

/** Japanese words in hiragana alone are dropped too. */
export const STOP_WORDS: Set<string> = createWordSet(`
  a an the of to in on at by as for from about with into and or but if so than then there here also just not no
  is are was were be been being am do does did doing done have has had having can could would should will may might
  i me my we us our you your he him his she her they them their it its this that these those some any
  what which when where who whom whose why how again ever make made s t d ll re ve m don didn doesn isn wasn
  remember remind recall tell please ok okay yes yeah now let lets session sessions
  뭐 뭘 뭐라고 뭐였지 뭐였더라 뭐지 뭐야 무엇 무슨 어떤 어느 어떻게 어디 왜 언제 대해 대해서 대한 관련 관해 관련해서 때문에
  우리 내 내가 나 그 이 저 거 걸 게 것 건 때 날 수 안 못 좀 다시 그때 그거 이거 얘기 세션 그리고 근데 현재 지금 해당
  에서 으로 한테 까지 부터 은 는 가 을 를 에 의 로 와 과 도 하 한 할 해 하고 하기로 하는 해줘 해서 해야 했 된 되는 됐 있 있는 같은 같아
  何 何だ 中 件 話 回 時 方 事 私 教 結局 セッション
  的 了 是 吗 呢 在 我 我们 什么 为什么 怎么 为 哪个 哪里 如何`);

const KIND_WORDS: [PassageKind, RegExp][] = [
  ['command', /^(?:commands?|명령어?|커맨드|コマンド|命令)$/],
  ['error', /^(?:errors?|에러|오류|エラー|错误|报错)$/],
];
const EDIT_WORD =
  /^(?:chang|edit|modif|touch|updat|wrote|writ|creat|files?$|last$|수정|변경|편집|바[꾸꾼꿔꿨]|고[치친쳐쳤]|건드|파일|変|編集|修|直|更新|触|ファイル)/;

/** Returns the kind of passage that a lower-case query word asks for, such as `decision` for "decide". */
export function findRequestedKind(word: string): PassageKind | undefined {
  return isDecisionWord(word) ? 'decision' : KIND_WORDS.find(([, pattern]) => pattern.test(word))?.[0];
}

/** Whether a word, next to a path, only asks who edited that file. */
export function isEditWord(word: string): boolean {
  return EDIT_WORD.test(word);
}

/** A stemmer cannot relate these, and a question has "did we build" where the history has "built". */
const IRREGULAR_FORMS = `become,became begin,began,begun break,broke,broken bring,brought build,built buy,bought
  catch,caught choose,chose,chosen come,came draw,drew,drawn drive,drove,driven eat,ate,eaten fall,fell,fallen feel,felt
  find,found fly,flew,flown forget,forgot,forgotten freeze,froze,frozen get,got,gotten give,gave,given go,went,gone
  grow,grew,grown hang,hung hear,heard hide,hid,hidden hold,held keep,kept know,knew,known lead,led leave,left lose,lost
  mean,meant meet,met pay,paid rebuild,rebuilt rewrite,rewrote,rewritten ride,rode run,ran say,said see,saw,seen sell,sold
  send,sent show,shown sing,sang,sung sleep,slept speak,spoke,spoken spend,spent stick,stuck take,took,taken teach,taught
  think,thought throw,threw,thrown understand,understood win,won write,wrote,written child,children person,people`
  .split(/\s+/)
  .map((forms) => forms.split(','));

export function getIrregularForms(word: string, stem: string): string[] {
  return IRREGULAR_FORMS.find((forms) => forms.includes(word) || forms[0] === stem) ?? [];
}
