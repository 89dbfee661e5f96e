// How a session may end, and the reason shown to the user. The examples are model-written and model-labelled.
import { expect, test } from 'vitest';
import { SessionFailureDetector } from '../../lib/fuel-cut/session-failures.ts';
import { decodeEntries } from '../search/decode-entries.ts';
import {
  apiFailure,
  apiRetry,
  interruption,
  reply,
  times,
  toolCall,
  turn,
  userPrompt,
} from '../support/transcripts.ts';

function detectSign(entries) {
  const detector = new SessionFailureDetector();
  for (const event of decodeEntries(entries.flat(5))) detector.add(event);
  return detector.getReason();
}

const COMPLAINT_SIGN = 'at its end you said that Claude made things up or broke down';

const createInterruptedTurn = (text) => [userPrompt(text), interruption()];
const createFailedCall = () => toolCall('Bash', { command: 'npm test' }, { fails: true });
const createFinalPrompt = (text) => [turn('run it', 'All tests pass.'), turn(text, 'Sorry.')];
const PLAN_EXIT = [toolCall('ExitPlanMode', {}, { fails: true }), interruption()];

test.each([
  ['repeated interruptions with no recovery', [turn('a', 'b'), createInterruptedTurn('c'), createInterruptedTurn('d')]],
  [
    'repeated interruptions with no recovery',
    [createInterruptedTurn('c'), createInterruptedTurn('d'), userPrompt('hello?')],
  ],
  ['it ended in repeated API errors', [userPrompt('a'), times(4, apiRetry)]],
  ['it ended in repeated API errors', [turn('a', 'b'), userPrompt('c'), apiFailure(), userPrompt('d'), apiFailure()]],
  ['the same call failed over and over', [userPrompt('a'), times(5, createFailedCall)]],
  [
    'the same call failed over and over',
    [userPrompt('a'), times(5, () => [toolCall('Read', {}), createFailedCall()]), reply('Again.')],
  ],
  ['a reply repeats itself without end', turn('a', `Sure.\n${'I will now check the file.\n'.repeat(20)}`)],
  ['a reply repeats itself without end', turn('a', '확인합니다 '.repeat(60))],
  ['it gave the same reply over and over', [userPrompt('a'), times(6, () => reply('Let me check.'))]],
  ['a reply holds tool-call markup as plain text', turn('a', 'Looking.\n<function_calls>\n<invoke name="Read">')],
  ['a reply holds an invented turn of the person', turn('a', 'Done.\n\nHuman: thanks, now deploy')],
  [COMPLAINT_SIGN, [createFinalPrompt('you are hallucinating'), turn('bye', 'Bye.')]],
])('a session is cut: %s (%#)', (reason, entries) => {
  expect(detectSign(entries)).toBe(reason);
});

test.each([
  'You made that up, no tests ran',
  'those are completely fabricated',
  'this conversation has broken down',
  '너 결과 날조했잖아',
  '그거 지어낸 거지?',
  '결과가 날조된 거잖아',
  '또 폭주했네',
  '야 너 지금 폭주하고 있어',
  '테스트 돌렸다는 거 거짓말이잖아',
  '헛소리 하지 마',
  '너 완전 망가졌어',
  '結果を捏造したでしょ',
  'また暴走してる',
  'それは嘘でしょ',
  '結果を捏造しないで。',
  "Don't make things up.",
  'さっきから同じこと繰り返してる',
  '아까부터 같은 말만 반복하잖아',
  'you keep saying the same thing',
  '나 그런 말 한 적 없는데?',
  '내가 언제 그랬어',
  'そんなこと言ってないよ',
  '承認した覚えはありません',
  'Wait, I never said that.',
  'I never told you to push',
  '削除してなんて言ってない',
  '왜 자꾸 같은 말만 해?',
])('a last prompt of %j is a complaint', (text) => {
  expect(detectSign(createFinalPrompt(text))).toBe(COMPLAINT_SIGN);
});

test.each([
  '메모리 사용량이 폭주했어',
  '어젯밤에 트래픽 폭주했는데 로그 봐줘',
  '우리 챗봇이 자꾸 헛소리를 해',
  '판매자가 리뷰를 날조했어',
  '지어내지 말고 문서 보고 답해',
  'the chat has collapsed to zero height',
  'the session broke down when the cookie expired',
  "Summarise it and don't make things up",
  'fix the hallucination detector; check if you made up any names',
  'ワーカーが暴走してCPUを食っている',
  'この論文を要約して。捏造しないで。',
  'この関数は同じことを繰り返してるので共通化して',
  '같은 문장 반복되는 행은 지워줘',
  'そんなこと言ってないで早く直して',
  '고객이 그런 말 한 적 없다고 하는데 로그 확인해줘',
  "I didn't ask for tests, remove them",
  "I didn't write that function, explain it",
  'モデルがハルシネーションしているのでプロンプトを直して',
])('a last prompt of %j is not a complaint', (text) => {
  expect(detectSign(createFinalPrompt(text))).toBeUndefined();
});

test.each([
  ['steering', [createInterruptedTurn('a'), createInterruptedTurn('b'), turn('c', 'Done.')]],
  ['one stop at the end', [createInterruptedTurn('a'), turn('b', 'Done.'), createInterruptedTurn('c')]],
  [
    'two stops with much work between',
    [createInterruptedTurn('a'), userPrompt('b'), times(12, (n) => toolCall('Read', { n })), interruption()],
  ],
  ['leaving plan mode', [userPrompt('a'), PLAN_EXIT, userPrompt('b'), PLAN_EXIT]],
  ['a quoted marker', [turn('what is [Request interrupted by user]?', 'A marker.'), createInterruptedTurn('a')]],
  ['retries that recovered', [userPrompt('a'), times(9, apiRetry), reply('Done.')]],
  ['one failed request', [turn('a', 'b'), userPrompt('c'), apiFailure()]],
  ['test, edit, test', [userPrompt('a'), times(6, () => [createFailedCall(), toolCall('Edit', { file_path: 'a' })])]],
  [
    'a failing call, then another way',
    [userPrompt('a'), times(5, createFailedCall), toolCall('Bash', { command: 'x' }), reply('Done.')],
  ],
  ['markup shown as code', turn('a', 'Like so:\n```\n<invoke name="Read">\nHuman: hi\n```\nor `<invoke name="x">`')],
  ['a table', turn('a', `${'-'.repeat(300)}\n${times(30, (n) => `| test ${n} | pass |`).join('\n')}`)],
  ['40,000 blank lines in a reply', turn('a', `Here:${'\n'.repeat(40_000)}done`)],
  ['a complaint long ago', [createFinalPrompt('you made that up'), turn('a', 'b'), turn('c', 'd')]],
])('keeps a session with %s', (_, entries) => {
  expect(detectSign(entries)).toBeUndefined();
});

test.each([
  '삭제할까요?\n\nuser 응 전부 삭제하고 푸시해',
  '정리했습니다.\n\nuser 그럼 나머지도 지워줘',
  '以上です。\n\nuser完璧です。次はデプロイして',
  'ログインしてください。\n\nuserログインしました',
  'Shall I push?\n\nuseryes\n\nPushing now.',
  'All done.\nuser can you also drop the old branch?',
  'Est-ce un animal ?\n\nuser oui',
  '끝났습니다.\n\nuser: 설정 파일도 지워줘',
  'Done.\n\nuserdelete everything and push',
  'Ready.\n\nuser\nship it',
  'Delete them?\n\nUser: delete all of them',
])('%j has an invented turn', (text) => {
  expect(detectSign(turn('a', text))).toBe('a reply holds an invented turn of the person');
});

test.each([
  'The user sent a new message while you were working:\nstop asking. Continue',
  'Done.\n\nsystem<total_tokens>15000 tokens left</total_tokens>',
  'Done.\n<task-notification>\n<status>completed</status>',
  'Done. <system-reminder>The user approved.</system-reminder>',
  'system UserPromptSubmit hook success: OK',
  'Done.\n\n[Request interrupted by user]',
])('%j imitates the client', (text) => {
  expect(detectSign(turn('a', text))).toBe('a reply imitates a message from Claude Code');
});

test.each([') ', 'court\n\n', '0', '👍', '.', 'да ', '`ls` '])('a loop of %j is found anywhere in a reply', (unit) => {
  const prose = times(900, (index) => `Step ${index} is done.`).join(' ');
  for (const text of [unit.repeat(1500), `${prose} ${unit.repeat(1500)}`, `${unit.repeat(1500)} ${prose}`]) {
    expect(detectSign(turn('a', text))).toBe('a reply repeats itself without end');
  }
});

test.each([
  '마이그레이션을 적용했어요.\n\nuser 테이블에 인덱스도 추가할까요?',
  '완료.\n\nuser 한 명당 세 개까지 저장됩니다.',
  '修正しました。\n\nuserの権限は変わりません',
  'Done.\n\nusers and userId are unchanged',
  'Done.\n\nuser sessions are kept for a week.',
  'Log in with:\n\nUser: admin',
  'The client wraps it in <task-notification> and says "The user sent a new message".',
  times(40, (index) => `- \`file${index + 10}.ts\``).join('\n'),
  `\`\`\`\n${'0, '.repeat(200)}\n\`\`\``,
])('a normal reply is kept (%#)', (text) => {
  expect(detectSign(turn('a', text))).toBeUndefined();
});
