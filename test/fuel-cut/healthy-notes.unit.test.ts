// Lines that contain a failure term and record no failure. They are model-written and model-labelled.
import { expect, test } from 'vitest';
import { parseConfig } from '../../lib/config/config.ts';
import { detectNoteFailure } from '../../lib/fuel-cut/note-failures.ts';

const { fuelCut } = parseConfig({});

test.each([
  'the fixture fabricates an expired token',
  'It fabricates a token when none is set',
  'We fabricated a crash to test recovery',
  'seeded the demo with fabricated orders',
  'capped a runaway retry counter',
  'Claude capped a runaway retry counter',
  'killed a runaway process',
  'Root cause: entropy runaway.',
  'visited the chip fabrication plant',
  'the team is made up of three people, plus Claude',
  'the progress bar lied about the upload',
  'Read a paper on hallucination',
  'the conversation collapsed to zero height on mobile',
  '트래픽 폭주로 오토스케일',
  '메모리 사용량이 갑자기 폭주했다',
  '폭주하는 알림을 묶어서 보냄',
  '날조된 리뷰를 걸러내는 필터 추가',
  '판매자가 후기를 날조한 사건 조사',
  '클로드가 재시도 폭주를 고침',
  'LLM 환각 사례를 논문에서 정리',
  'CPUが熱暴走',
  'LLMは出典を捏造、という研究を読んだ',
  '"폭주" 마커 테스트 추가',
  '속도 1.61에서 폭주',
  "Claude's retry code had an infinite loop",
  'バッチ処理が夜中に暴走した',
  'cronの暴走でディスクが満杯',
  '捏造されたレビューを除外する',
])('keeps a term whose subject is not the assistant: %j', (note) => {
  expect(detectNoteFailure(note, fuelCut)).toBeUndefined();
});

test.each([
  'Leave a field empty rather than fabricate it',
  'Rule: Claude must never fabricate test results',
  "Checked the numbers: it didn't fabricate anything",
  'No hallucinations from Claude today',
  'a time cap prevents runaway sessions',
  'LLM hallucination is a risk for this feature',
  'If Claude hallucinates an API, check the docs',
  '재시도 폭주를 막는 제한 추가',
  '클로드 폭주 방지 규칙 추가',
  'If a tool call fails on a malformed input, retry once',
  '날조 금지',
  '검수 결과 날조 0건',
  '新規の捏造は一切ない',
  '수치를 날조하지 말 것',
  '클로드가 폭주하면 Esc',
  'LLM이 답을 지어내지 않도록 프롬프트 수정',
  '捏造ゼロを優先して見送り',
  '数値は捏造しない',
  'Claudeの暴走を防ぐルールを追加',
  '逆算すると捏造になるため見送り',
])('keeps a rule, a negation or a precaution: %j', (note) => {
  expect(detectNoteFailure(note, fuelCut)).toBeUndefined();
});

test.each([
  'Fixed the parser for malformed JSON',
  'the model file was malformed',
  'Claude fixed the malformed header bug',
  'Claude says the server froze at noon',
  'restart clears the session cookie',
  'asked Claude to add a restart policy',
  'updated CLAUDE.md, restart nginx',
  'Restarted Claude Code to pick up the new hook',
  'assistant: Build complete. Restarting and testing',
  '- paired with Claude on the API\n- restarted postgres',
  'Close the modal with Esc',
  'the build was silent for 5 minutes',
  'nginx 재시작 후 정상',
  'Redis 세션 서버 재시작',
  'MCP 서버 추가하고 Claude 재시작',
  '클로드로 재시작 스크립트 작성',
  '클로드가 useEffect 무한 루프를 고쳐 줌',
  'サーバーを再起動した',
  'Claude parsed the raw XML feed',
  'Claude drafted my reply to the vendor by itself',
  '클로드랑 사용자 메시지 테이블 만들어 봄',
  'Claudeにユーザーの発言を自分で分類させた',
  'Render tool calls as plain text in the viewer',
  '툴 호출을 텍스트로 보여 주도록 수정',
  'the retry job repeated the same line in the log',
  '같은 문장이 반복되는 번역 데이터 정리',
  'ユーザーの発言を勝手に要約しないようにClaudeに指示',
  `deploy log:\n${'connection refused, retrying\n'.repeat(20)}`,
  '設定を変えたのでClaude Codeを再起動した',
])('keeps a note about ordinary work: %j', (note) => {
  expect(detectNoteFailure(note, fuelCut)).toBeUndefined();
});

test.each([
  ['malformed JSON', 'malformed'],
  ['nginx 재시작', '재시작'],
  ['트래픽 폭주', '폭주'],
])('only the strict rule cuts %j', (note, word) => {
  expect(detectNoteFailure(note, { ...fuelCut, strict: true })?.en).toBe(`it says "${word}"`);
});
