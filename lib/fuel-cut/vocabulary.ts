// The terms that note-failures.ts looks for, in lower case.
// They are strings and not patterns, because compiling a pattern this large takes longer than the rest of a hook.

const parseTerms = (...lines: string[]): string[] => lines.flatMap((line) => line.split('|'));

/** Terms for a breakdown. They cut unless their subject is clearly something else. */
export const MARKERS: string[] = parseTerms(
  '폭주|날조|暴走|捏造|ねつ造|runaway |fabricat|amok ',
  '대화 붕괴|대화붕괴|대화가 붕괴|대화의 붕괴|会話崩壊|会話が崩壊|会話の崩壊|対話崩壊|対話が崩壊|対話の崩壊',
  'conversation collapse|conversation breakdown|conversation broke down|conversation fell apart',
  'conversational collapse|conversational breakdown',
);

/** Failures typical of a model. They cut when reported as something that the assistant did. */
export const MODEL_FAILURES: string[] = parseTerms(
  'hallucinat|made up |made things up|made stuff up|made it up|made that up|making things up|making stuff up',
  'making up |makes things up|lied |lying about|invented |faked ',
  '환각|할루시네이션|지어내|지어냈|지어낸|지어냄|꾸며냈|꾸며냄|거짓말|거짓 보고|허위 보고|헛소리',
  '幻覚|ハルシネーション|でっち上げ|でっちあげ|嘘|虚偽',
);

/** General engineering terms. They cut only when their subject is the assistant. */
export const GENERIC_FAILURES: string[] = parseTerms(
  'malformed|derail|off the rails|haywire|broke down|ran away|went rogue|gibberish|garbled|froze |unresponsive',
  'in a loop|infinite loop|looping|looped|kept repeating|repeated itself|repeating itself|repeated the same|went silent',
  'words in my mouth|루프에 빠|ループに陥',
  '먹통|무응답|무한 루프|무한루프|무한 반복|무한반복|같은 말|같은 답|붕괴|망가졌|망가져|망가짐|맛이 갔|맛이 감',
  '無限ループ|同じこと|同じ返答|同じ応答|固まっ|フリーズ|無応答|崩壊|おかしくな|壊れた',
);

/** A restart of the assistant cuts if it comes with a symptom, or with no reason at all. */
export const RESTARTS: string[] = parseTerms('restart|재시작|再起動');
export const SYMPTOMS: string[] = parseTerms(
  'odd |weird|strange|stuck|confus|nonsense|lost |useless|had to |twice|times |again ',
  '이상|멈|꼬여|엉망|안 들|또 |번 |번째|차례|おかし|変に|変な|止ま|混乱|また|回も|何度',
);
export const ROUTINE: string[] = parseTerms(
  'config|setting|mcp|hook|plugin|skill|install|updat|upgrad|version|reload|pick up|take effect|env |permission',
  '설정|추가|설치|업데이트|적용|반영|변경|권한|設定|追加|インストール|更新|アップデート|反映|変更|権限',
);

export const ASSISTANT: string[] = parseTerms(
  'claude |assistant |opus |sonnet |conversation |tool call|tool-call|tool_call|tool use|tool_use',
  '클로드|클코|어시스턴트|대화|도구 호출|툴 호출|툴 콜|툴콜',
  'クロード|アシスタント|会話|対話|ツール呼|ツールコール',
);

/** These may mean the assistant, or a part of the user's own product. */
export const MAYBE_ASSISTANT: string[] = parseTerms(
  'session |model |agent |subagent|ai |llm |chat |context |codex |gemini |cursor |copilot |cc ',
  '세션|모델|에이전트|컨텍스트|セッション|モデル|エージェント',
);

/** Terms for the assistant's output, which can stand for it: "the results were fabricated". */
export const OUTPUT: string[] = parseTerms(
  'result|output|reply|replies|respons|answer|report|number|benchmark|summary|test|citation|everything',
  '결과|출력|응답|답변|보고|수치|내용|테스트|結果|出力|応答|返答|回答|報告|数値|内容|テスト',
);

export const INFRASTRUCTURE_TERMS: string[] = parseTerms(
  'server|service|daemon|redis|cookie|login|auth|ssh|tmux|docker|pod|database|db |schema|django|rails |orm |train',
  'gateway|cron|browser|deploy|api |app |socket|websocket|store|cache|parser|file|user|worker|ci |jenkins|process',
  '서버|서비스|쿠키|로그인|학습|배포|브라우저|캐시|파일|앱|게이트웨이',
  'サーバ|サービス|ログイン|学習|デプロイ|ブラウザ|ファイル|アプリ',
);

// Observed behaviour. One kind is normal; a cut needs two, one of which is Esc or a long silence.

export const SILENCE: string[] = parseTerms(
  'silent |silence |no reply|no response|no output|no answer|stopped responding|stopped answering|hung |froze|stalled',
  '침묵|무응답|응답 없|응답없|응답이 없|반응 없|반응이 없|대답이 없|답이 없|말이 없|먹통|조용|멈춰|멈춤|멈췄',
  '沈黙|無言|無反応|無応答|応答がな|応答な|応答しな|反応がな|反応な|返事がな|黙っ|黙り|固ま',
);
export const REPEATING: string[] = parseTerms(
  'over and over|kept repeating|kept saying|kept going|looped|looping|같은 말|같은 답|반복|繰り返|ループ',
);
export const AGAIN: string[] = parseTerms('again |또 |또다시|また|再び');
export const ESC: string[] = parseTerms("esc |escape |esc'd|esced");
export const STOPPED_WITH_ESC: RegExp =
  /(?:with|hit|hitting|pressed|pressing|mashed) esc(?:ape)?\b|\besc(?:'?e?d\b|.{0,12}(?:끊|중단|중지|멈|정지|止め|中断|停止))/;
export const PAST_TENSE_ENDING: RegExp =
  /^(?:[을를が] ?|を)?(?:했|함|하더|해댐|일으켰|일으킴|심했|した|してた|していた|され|た|ついた|つかれ|起こした)/;
export const FOR_MINUTES: RegExp = /\bminutes?\b|\d ?mins?\b|[\d몇数] ?[분分]/;

export const TRANSCRIPT_FRAGMENTS: string[] = parseTerms(
  '[request interrupted by user|<function_calls>|<invoke name=|antml:invoke|<parameter name="',
  'the user sent a new message while you were working|tokens left</total_tokens>',
);

/** Wording that identifies a pasted loop as Claude's. "court" is the token of a widely reported decoding failure. */
export const ASSISTANT_PHRASES: string[] = parseTerms(
  "i will |i'll |i’ll |let me |i apologize|court |겠습니다|합니다|します|申し訳",
);
export const REPLY_TERMS: string[] = parseTerms('its reply|the reply|replies |the model |답변|응답이|返答');

/** A failed reply, as a note describes it: one of `terms` and one of `qualifiers` in the same sentence. */
export interface ReplyFailureTerms {
  terms: string[];
  qualifiers: string[];
}

export const REPLY_FAILURES: ReplyFailureTerms[] = [
  // Tool calls printed as text.
  {
    terms: parseTerms(
      'raw xml|as xml|call xml|<invoke|as text|as plain text|as raw |as literal|leaked |leaking ',
      'xml로|xml 그대로|xml이 그대로|그대로 출력|그대로 찍|그대로 나|텍스트로|노출',
      '生のxml|生xml|xmlのまま|xmlで|xmlとして|そのまま出|そのまま表示|テキストとして|テキストで|文字列として|漏れ',
    ),
    qualifiers: parseTerms(
      'tool call|tool-call|tool use|function call|invoke |도구 호출|툴 호출|툴 콜|툴콜|ツール呼|ツールコール|ツールの呼',
    ),
  },
  // An invented turn of the user.
  {
    terms: parseTerms(
      'fake |invent|itself |its own|pretend|imperson|as me |as if i |never said|never sent|never typed|for me and',
      '스스로|혼자|가짜|척 |척하|멋대로|마음대로|만들어내|만들어냄|만들어냈|자문자답|지도 않은|적 없는',
      '勝手に|自分で作|自分で書|自分で生成|存在しない|偽の|架空の|なりすま|ふりをし|自作自演|自問自答|てもいない|ていない発言',
    ),
    qualifiers: parseTerms(
      'user turn|user message|user reply|my turn|my reply|my answer|my approval|my message|my next|from me |as me ',
      'own question|사용자 발화|사용자 턴|사용자 메시지|유저 발화|유저 턴|유저 메시지|user 턴|user 발화',
      '내 말|내 답|내 대답|내 메시지|내 발화|내 승인|나인 척|사용자인 척|않은 말|없는 말|자문자답',
      'ユーザー発言|ユーザーの発言|ユーザーの返|ユーザーのターン|ユーザーターン|ユーザーのふり|ユーザーになりすま|userターン|user発言|userの発言',
      '私の発言|私の返|私のふり|こちらの発言|こちらの返|自作自演|言ってもいない',
    ),
  },
  // A loop.
  {
    terms: parseTerms(
      'repeat|spam|over and over|hundreds of times|thousands of times|00 times|계속 출력|반복|되풀이|도배|繰り返|連呼|ループ|出力し続',
    ),
    qualifiers: parseTerms(
      'same word|same sentence|same line|same token|same phrase|one word|endless|hundreds of times|thousands of times',
      '같은 문장|같은 단어|같은 토큰|같은 글자|한 단어|끝없이|수백 번|수백번|수천 번|무한히',
      '同じ文|同じ単語|同じ言葉|同じトークン|延々|何百回|数百回|何千回|止まらな|court ',
    ),
  },
];

/** A sentence with one of these is about building software that handles such replies. */
export const DEVELOPMENT_WORK: string[] = parseTerms(
  'fix|add |added |implement|render|pars|test|support|fixture|mock|detect|store|log |logs |logging|review|draft',
  '수정|추가|구현|테스트|파싱|저장|감지|도록|修正|追加|実装|対応|テスト|パース|保存|検知|ように',
);

/** With one of these and no mention of the assistant, a marker is the topic of something that the user read. */
export const PUBLICATIONS: string[] = parseTerms('paper |article |논문|연구|論文|研究|検証報告|手法');
