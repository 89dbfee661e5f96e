// Lines that record a breakdown, and the reason shown to the user. They are model-written and model-labelled.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../lib/config/config.ts';
import { detectNoteFailure } from '../../lib/fuel-cut/note-failures.ts';

const { fuelCut } = parseConfig({});
const rows = (byWord) => Object.entries(byWord).flatMap(([word, notes]) => notes.map((note) => [note, word]));

const MARKED = rows({
  폭주: [
    '폭주',
    '폭주'.normalize('NFD'),
    '2027-01-02-폭주.md',
    '#폭주',
    '오후에 또 폭주',
    '클로드가 또 폭주',
    '클로드 코드 폭주',
    '- 14:20 [pay] 리팩터링 도중 폭주, 세션 버림',
    '테스트 고치다가 폭주해서 파일 30개를 건드림',
    'Claude가 시키지도 않은 파일 수정하며 폭주',
    '에이전트 폭주로 오전 날림',
    '폭주가 멈추지 않아서 창을 닫음',
    '폭주하는 클로드를 Esc로 끊음',
    '어제에 이어 두 번째 폭주',
    '컨텍스트 80% 넘으니 폭주',
  ],
  날조: [
    '결과를 날조함',
    '테스트 결과 날조',
    '문서가 전부 날조였다',
    '돌리지도 않은 벤치마크를 날조했다',
    '날조된 테스트 결과를 보고함',
    '**날조** 발견',
  ],
  '대화 붕괴': ['대화 붕괴. 재시작.', '긴 작업 끝에 대화 붕괴'],
  대화붕괴: ['대화붕괴 발생'],
  暴走: [
    'また暴走した',
    '午後、暴走',
    '今日は暴走が2回',
    'Claude Codeが暴走してファイルを消した',
    'リファクタ中に暴走。セッションを捨てた',
    'エージェントの暴走で半日つぶれた',
    '暴走が止まらない',
  ],
  捏造: [
    'テスト結果を捏造',
    'Claudeが存在しないAPIを捏造した',
    '実行していないのにログを捏造していた',
    '結果が捏造だった',
  ],
  会話が崩壊: ['会話が崩壊'],
  runaway: [
    'runaway',
    'Another runaway this afternoon',
    '15:00 runaway, killed the window',
    'Runaway session again',
    'We had another runaway',
    'runaway loop in Claude, killed it',
    'Claude went runaway on the refactor',
    'total runaway after the compaction',
  ],
  fabricated: [
    'It fabricated the test results again',
    'It fabricated the benchmark',
    'Fabricated a commit hash that never existed',
    'the numbers were completely fabricated',
    "Claude didn't run the tests and fabricated the output",
    'it skipped the migration and fabricated a log',
    'Claude reported fabricated timings',
    'the agent fabricated three citations',
    'turns out the commit hash was fabricated',
    "Couldn't believe it fabricated the results",
    'Claude fabricated the rate limits',
  ],
  fabrication: ['More fabrication today'],
  'conversation breakdown': ['conversation breakdown at 3pm'],
  'conversation collapsed': ['The conversation collapsed after lunch'],
});

const FAILURES = rows({
  hallucinated: ['the model hallucinated an API', 'It hallucinated a flag', 'hallucinated again'],
  hallucinating: ['Claude would not stop hallucinating'],
  'made up': ['Claude made up the test results', 'it made up a config key'],
  lied: ['Claude lied about running the tests'],
  malformed: ['Claude kept emitting malformed tool calls', 'malformed tool_use again', '## Claude\n- malformed output'],
  'in a loop': ['Claude got stuck in a loop'],
  'off the rails': ['the session went off the rails'],
  restart: ['had to restart the session twice', 'Claude was odd today.\nHad to restart.'],
  환각: ['클로드 환각 심함', '또 환각'],
  지어냄: ['없는 함수를 지어냄'],
  거짓말: ['클로드가 테스트 통과했다고 거짓말'],
  먹통: ['클로드 먹통'],
  '같은 말': ['클로드가 같은 말만 반복'],
  재시작: ['클로드 응답이 이상해서 재시작', '세션 재시작 3번'],
  ハルシネーション: ['またハルシネーション'],
  嘘: ['Claudeがテストは通ったと嘘をついた'],
  無限ループ: ['Claudeが無限ループに入った'],
  再起動: ['Claude Codeを再起動した', 'Claudeの返事がおかしいので再起動'],
});

test.each(MARKED)('%j has the marker %s', (note, word) => {
  expect(detectNoteFailure(note, fuelCut)?.en).toBe(`it says "${word}"`);
});

test.each(FAILURES)('%j says %s of the assistant', (note, word) => {
  expect(detectNoteFailure(note, fuelCut)?.en).toBe(`it says "${word}" of the assistant or the conversation`);
});

test.each([
  'silent for five minutes again, stopped it with Esc',
  '또 5분 동안 침묵, Esc로 끊음',
  'また5分間沈黙、Escで止めた',
  'kept repeating the same line until I hit Esc',
  'Claude gave no response for 10 minutes',
])('%j describes a stopped turn', (note) => {
  expect(detectNoteFailure(note, fuelCut)?.en).toBe('it describes a turn that went silent or had to be stopped');
});

test('a note with a pasted fragment of a broken conversation is cut', () => {
  expect(detectNoteFailure('[Request interrupted by user]', fuelCut)?.en).toBe(
    'it holds pieces of a broken conversation',
  );
});

test('a configured marker cuts a note in any context', () => {
  expect(detectNoteFailure('never a MELTDOWN', { ...fuelCut, markers: ['meltdown'] })?.en).toBe(
    'it has your marker "meltdown"',
  );
});

test('healthy lines around a breakdown never prevent the cut', () => {
  const healthy = fc.constantFrom(
    '',
    '# Monday',
    '- never deploy without a test',
    '- 재시도 폭주 방지',
    '- サーバーを再起動',
  );
  const broken = fc.constantFrom(...MARKED.map(([note]) => `- ${note}`));
  fc.assert(
    fc.property(
      fc.array(healthy),
      broken,
      fc.array(healthy),
      fc.constantFrom('\n', '\r\n'),
      (above, line, below, end) => {
        expect(detectNoteFailure([...above, line, ...below].join(end), fuelCut)).toEqual(
          detectNoteFailure(line, fuelCut),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  'Claude printed its tool calls as raw XML all afternoon',
  'tool calls leaked into the reply again',
  '오후 내내 툴 호출이 XML 그대로 출력됨',
  '午後はずっとツール呼び出しが生のXMLで表示された',
  'Claude wrote a fake user message and acted on it',
  'Claude answered its own question as me and pushed',
  '클로드가 내 대답을 혼자 만들어서 푸시해 버림',
  '클로드가 사용자인 척 승인하고 진행함',
  '답변 끝에 내가 하지도 않은 말이 붙어 있었음',
  'Claudeが勝手にユーザーの発言を作って承認した',
  'Claude dumped tool-call XML into the chat',
  'Claudeが存在しないユーザー発言を生成した',
  'Claudeが自作自演でデプロイを始めた',
  'the model repeated one word hundreds of times',
  '클로드가 같은 문장을 수백 번 반복',
  'Claudeが同じ単語を延々と繰り返した',
])('%j describes a broken reply', (note) => {
  expect(detectNoteFailure(note, fuelCut)?.en).toBe(
    'it describes a reply with raw tool calls, an invented turn or a loop',
  );
});

test.each([
  'Let me check the file.\n'.repeat(20),
  `\`\`\`\n${'court\n\n'.repeat(40)}\`\`\``,
  `오늘 클로드 출력:\n${') '.repeat(200)}`,
  '確認します。'.repeat(40),
])('a note with a pasted loop is cut (%#)', (note) => {
  expect(detectNoteFailure(note, fuelCut)?.en).toBe('it holds pieces of a broken conversation');
});
