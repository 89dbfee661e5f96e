// The board's action items: what is asked, the choices, and their outcomes.
import { type LocalizedText, type MessageCatalogue, mapLanguages } from './language.ts';

export const CALL_MESSAGES = {
  runCommand: { en: 'Asks to run a command', ko: '명령을 실행하려고 합니다', ja: 'コマンドを実行しようとしています' },
  editFile: { en: 'Asks to edit a file', ko: '파일을 고치려고 합니다', ja: 'ファイルを編集しようとしています' },
  createFile: { en: 'Asks to create a file', ko: '새 파일을 만들려고 합니다', ja: 'ファイルを作成しようとしています' },
  overwriteFile: {
    en: 'Asks to overwrite a file',
    ko: '파일을 덮어쓰려고 합니다',
    ja: 'ファイルを上書きしようとしています',
  },
  readFile: { en: 'Asks to read a file', ko: '파일을 읽으려고 합니다', ja: 'ファイルを読もうとしています' },
  fetchPage: { en: 'Asks to open a web page', ko: '웹 페이지를 열려고 합니다', ja: 'ウェブページを開こうとしています' },
  searchWeb: { en: 'Asks to search the web', ko: '웹에서 검색하려고 합니다', ja: 'ウェブを検索しようとしています' },
  approvePlan: { en: 'Asks you to approve a plan', ko: '계획을 승인해 달라고 합니다', ja: '計画の承認を求めています' },
  useTool: (name: string) => ({
    en: `Asks to use the tool ${name}`,
    ko: `${name} 도구를 쓰려고 합니다`,
    ja: `ツール ${name} を使おうとしています`,
  }),
  question: { en: 'Has a question', ko: '질문이 있습니다', ja: '質問があります' },
  multiSelectQuestion: {
    en: 'Has a question (choose any number)',
    ko: '질문이 있습니다 (여러 개 선택 가능)',
    ja: '質問があります（複数選択可）',
  },
  waitsInWindow: {
    en: 'Waits for an answer in its own window',
    ko: '그 프로젝트의 창에서 답을 기다립니다',
    ja: 'そのプロジェクトのウィンドウで回答を待っています',
  },
  waitsInBackground: (jobId: string) => ({
    en: `Waits for an answer in the background. Run: claude attach ${jobId}`,
    ko: `백그라운드에서 답을 기다립니다. 터미널에서 실행: claude attach ${jobId}`,
    ja: `バックグラウンドで回答を待っています。ターミナルで実行: claude attach ${jobId}`,
  }),
  irreversible: (risk: LocalizedText) => ({
    en: `Hard to undo: ${risk.en}`,
    ko: `되돌리기 어렵습니다. ${risk.ko}`,
    ja: `簡単には取り消せません。${risk.ja}`,
  }),
  tooLong: {
    en: 'It is too long to show in full. Allow it in its own window.',
    ko: '너무 길어서 전부 보여 드릴 수 없습니다. 허용하려면 그 프로젝트의 창에서 해 주세요.',
    ja: '長すぎて全体を表示できません。許可はそのプロジェクトのウィンドウで行ってください。',
  },
  file: { en: 'File', ko: '파일', ja: 'ファイル' },
  content: { en: 'Content', ko: '내용', ja: '内容' },
  changes: { en: 'Changes (- removed, + added)', ko: '바뀌는 내용 (- 삭제, + 추가)', ja: '変更内容（- 削除、+ 追加）' },
  directory: { en: 'Runs in', ko: '실행 위치', ja: '実行場所' },
  rawCall: (tool: string) => ({ en: `Raw ${tool} call:`, ko: `${tool} 요청 원문:`, ja: `${tool} 呼び出しの原文:` }),
} satisfies MessageCatalogue;

/** By the name of a built-in tool's input field. */
export const FIELD_LABELS = {
  description: { en: "Claude's description", ko: 'Claude의 설명', ja: 'Claudeの説明' },
  timeout: { en: 'Time limit (ms)', ko: '제한 시간 (밀리초)', ja: '制限時間（ミリ秒）' },
  prompt: { en: 'What Claude looks for', ko: 'Claude가 찾는 내용', ja: 'Claudeが探す内容' },
  replace_all: {
    en: 'Every occurrence in the file is replaced.',
    ko: '파일에서 같은 부분을 모두 바꿉니다.',
    ja: 'ファイル内の同じ箇所をすべて置き換えます。',
  },
  run_in_background: {
    en: 'It keeps running in the background.',
    ko: '백그라운드에서 계속 실행됩니다.',
    ja: 'バックグラウンドで実行され続けます。',
  },
  dangerouslyDisableSandbox: {
    en: '▲ It runs outside the sandbox, with all your rights.',
    ko: '▲ 샌드박스 보호 없이 사용자의 모든 권한으로 실행됩니다.',
    ja: '▲ サンドボックスの外で、あなたの全権限で実行されます。',
  },
} satisfies MessageCatalogue;

/** By thread status. */
export const ORDER_TITLES = {
  queued: { en: 'Not delivered yet', ko: '전달 대기', ja: '配達待ち' },
  held: { en: 'Held until you release it', ko: '전달해도 될지 확인이 필요합니다', ja: '渡してよいか確認が必要です' },
  working: { en: 'In progress', ko: '진행 중', ja: '進行中' },
  question: CALL_MESSAGES.question,
  objection: { en: 'Objects', ko: '이의를 제기했습니다', ja: '異議があります' },
  stopped: { en: 'Stopped before finishing', ko: '끝내지 못하고 멈췄습니다', ja: '終わらないまま止まっています' },
  ended: { en: 'Was closed before finishing', ko: '끝내기 전에 창이 닫혔습니다', ja: '終わる前に閉じられました' },
  killed: { en: 'Was killed before finishing', ko: '작업 도중 강제 종료됐습니다', ja: '作業中に強制終了されました' },
  done: { en: 'Done', ko: '완료', ja: '完了' },
  closed: { en: 'Closed', ko: '종료', ja: '終了' },
  failed: { en: 'Expired undelivered', ko: '전달되지 못하고 만료됐습니다', ja: '届かないまま期限が切れました' },
} satisfies MessageCatalogue;

export const ORDER_MESSAGES = {
  from: (name: string) => ({ en: `from ${name}`, ko: `${name}에서 보냄`, ja: `${name}から` }),
  to: (name: string) => ({ en: `to ${name}`, ko: `${name}에 보냄`, ja: `${name}へ` }),
  noSession: {
    en: 'Is closed, and an order waits',
    ko: '창이 닫혀 있어 지시가 기다리고 있습니다',
    ja: 'ウィンドウが閉じていて、指示が待っています',
  },
  overdue: (title: LocalizedText) => ({
    en: `${title.en} (overdue)`,
    ko: `${title.ko} (하루 넘음)`,
    ja: `${title.ja}（1日以上経過）`,
  }),
  unmerged: (branch: string, targetBranch: string, commitCount: number, fileCount: number) => ({
    en: `Work on branch ${branch} is not merged into ${targetBranch} (commits: ${commitCount}, uncommitted files: ${fileCount})`,
    ko: `${branch} 브랜치의 작업이 아직 ${targetBranch} 브랜치에 합쳐지지 않았습니다 (커밋 ${commitCount}개, 커밋 안 된 파일 ${fileCount}개)`,
    ja: `ブランチ ${branch} の作業が ${targetBranch} に未マージです（コミット${commitCount}件、未コミットのファイル${fileCount}件）`,
  }),
  commits: { en: 'Commits', ko: '커밋', ja: 'コミット' },
  committedFiles: { en: 'Committed files', ko: '커밋된 파일', ja: 'コミット済みのファイル' },
  uncommittedFiles: { en: 'Uncommitted files', ko: '커밋 안 된 파일', ja: '未コミットのファイル' },
  omittedFiles: {
    en: 'Uncommitted files too large or too many to compare',
    ko: '너무 크거나 많아서 비교하지 못한 파일',
    ja: '大きすぎる、または多すぎて比較できなかったファイル',
  },
  patch: { en: 'Changes (- removed, + added)', ko: '바뀐 내용 (- 삭제, + 추가)', ja: '変更内容（- 削除、+ 追加）' },
  patchTruncated: { en: 'The rest is omitted.', ko: '나머지는 생략했습니다.', ja: '残りは省略しました。' },
  changesApproximate: {
    en: 'The uncommitted changes may be incomplete, or include earlier work.',
    ko: '커밋 안 된 변경은 일부가 빠졌거나 이전 작업이 섞여 있을 수 있습니다.',
    ja: '未コミットの変更は、一部が欠けているか以前の作業を含むことがあります。',
  },
  noChanges: { en: 'No file was changed.', ko: '바뀐 파일이 없습니다.', ja: '変更されたファイルはありません。' },
  changesUnavailable: {
    en: 'There is no git record of the changes on this machine.',
    ko: '이 컴퓨터에는 바뀐 내용의 git 기록이 없습니다.',
    ja: 'このマシンには変更内容のgit記録がありません。',
  },
} satisfies MessageCatalogue;

export const CHOICE_LABELS = {
  allow: { en: 'Allow', ko: '허용', ja: '許可' },
  acceptEdits: {
    en: 'Allow, and accept edits for this session',
    ko: '허용하고 이 세션의 파일 수정은 계속 허용',
    ja: '許可して、このセッションの編集を常に許可',
  },
  deny: { en: 'Deny', ko: '거부', ja: '拒否' },
  denyWithReason: { en: 'Deny with a reason', ko: '이유를 적고 거부', ja: '理由を書いて拒否' },
  approvePlan: { en: 'Approve', ko: '승인', ja: '承認' },
  changePlan: { en: 'Ask for a change', ko: '수정 요청', ja: '修正を依頼' },
  sendOptions: { en: 'Send these', ko: '고른 것 보내기', ja: '選んだものを送信' },
  answer: { en: 'Type an answer', ko: '답 쓰기', ja: '回答を入力' },
  release: { en: 'Release', ko: '전달', ja: '渡す' },
  refuse: { en: 'Refuse', ko: '거절', ja: '断る' },
  start: { en: 'Start it in the background', ko: '백그라운드에서 시작', ja: 'バックグラウンドで開始' },
  stop: { en: 'Stop the work', ko: '작업 멈추기', ja: '作業を止める' },
  cancel: { en: 'Cancel the order', ko: '지시 취소', ja: '指示を取り消す' },
  proceed: { en: 'Go ahead anyway', ko: '그래도 진행', ja: 'それでも進める' },
  withdraw: { en: 'Withdraw the order', ko: '지시 철회', ja: '指示を撤回' },
  verify: { en: 'Accept the result', ko: '결과 확인 완료', ja: '結果を承認' },
  sendBack: { en: 'Send it back', ko: '다시 시키기', ja: '差し戻す' },
  merge: { en: 'Merge', ko: '합치기', ja: 'マージ' },
  commitAndMerge: { en: 'Commit and merge', ko: '커밋하고 합치기', ja: 'コミットしてマージ' },
  dismiss: { en: 'Leave it on the branch', ko: '브랜치에 그대로 두기', ja: 'ブランチに残す' },
  showRawCall: { en: 'Raw call', ko: '원문 보기', ja: '原文を表示' },
  showChanges: { en: 'Show the changes', ko: '바뀐 내용 보기', ja: '変更内容を表示' },
} satisfies MessageCatalogue;

export const OUTCOME_MESSAGES = {
  allowed: { en: 'Allowed.', ko: '허용했습니다.', ja: '許可しました。' },
  denied: { en: 'Denied.', ko: '거부했습니다.', ja: '拒否しました。' },
  sent: { en: 'Sent.', ko: '보냈습니다.', ja: '送信しました。' },
  released: { en: 'Released.', ko: '전달했습니다.', ja: '渡しました。' },
  refused: { en: 'Refused.', ko: '거절했습니다.', ja: '断りました。' },
  verified: { en: 'Accepted.', ko: '확인을 마쳤습니다.', ja: '承認しました。' },
  cancelled: { en: 'Cancelled.', ko: '취소했습니다.', ja: '取り消しました。' },
  merged: { en: 'Merged.', ko: '합쳤습니다.', ja: 'マージしました。' },
  dismissed: (branch: string) => ({
    en: `The work stays on branch ${branch}.`,
    ko: `작업은 ${branch} 브랜치에 남아 있습니다.`,
    ja: `作業はブランチ ${branch} に残ります。`,
  }),
  stopping: {
    en: 'It stops before its next command or edit.',
    ko: '다음 명령이나 파일 수정 직전에 멈춥니다.',
    ja: '次のコマンドまたは編集の直前で止まります。',
  },
  started: (jobId: string) => ({
    en: `Started in the background. Its prompts appear here. To open it: claude attach ${jobId}`,
    ko: `백그라운드에서 시작했습니다. 승인 요청은 여기에 나타납니다. 직접 보려면: claude attach ${jobId}`,
    ja: `バックグラウンドで開始しました。承認の依頼はここに表示されます。開くには: claude attach ${jobId}`,
  }),
  untrusted: (directory: string) => ({
    en: `Claude Code does not trust ${directory} yet. Run \`claude\` there once and accept its question.`,
    ko: `Claude Code가 아직 ${directory} 폴더를 신뢰하지 않습니다. 그 폴더에서 claude를 한 번 실행해 신뢰를 허용해 주세요.`,
    ja: `Claude Codeはまだ ${directory} を信頼していません。そこで一度 claude を実行して信頼を許可してください。`,
  }),
  mergeConflict: (branch: string) => ({
    en: `Branch ${branch} could not be merged automatically. The project is unchanged; ask Claude to merge it.`,
    ko: `${branch} 브랜치를 자동으로 합치지 못했습니다. 프로젝트는 그대로입니다. Claude에게 합쳐 달라고 해 주세요.`,
    ja: `ブランチ ${branch} を自動でマージできませんでした。プロジェクトは元のままです。Claudeにマージを依頼してください。`,
  }),
  alreadyOpen: {
    en: 'A session is already open there, and receives the order.',
    ko: '이미 열려 있는 세션이 지시를 받습니다.',
    ja: 'すでに開いているセッションが指示を受け取ります。',
  },
  failed: (detail: string) => ({
    en: `That did not work: ${detail}`,
    ko: `처리하지 못했습니다: ${detail}`,
    ja: `処理できませんでした: ${detail}`,
  }),
  unsentText: (outcome: LocalizedText, text: string) => {
    const label = { en: 'Not sent', ko: '보내지 않은 내용', ja: '未送信の内容' };
    return mapLanguages((language) => `${outcome[language]} ${label[language]}: ${text}`);
  },
} satisfies MessageCatalogue;

export const STATUS_MESSAGES = {
  retrying: {
    en: 'Retrying after a rate limit or another API error.',
    ko: '사용량 한도나 API 오류 때문에 다시 시도하고 있습니다.',
    ja: 'レート制限またはAPIエラーのため再試行しています。',
  },
  summaryWithheld: {
    en: '(the last session did not end normally)',
    ko: '(마지막 세션이 정상적으로 끝나지 않았습니다)',
    ja: '（前回のセッションは正常に終わっていません）',
  },
  settingsInvalid: (detail: string) => ({
    en: `Baton is off, and so is everything else in settings.json. Run: baton doctor (${detail})`,
    ko: `settings.json 오류로 Baton과 다른 설정이 모두 꺼져 있습니다. 터미널에서 실행: baton doctor (${detail})`,
    ja: `settings.jsonのエラーでBatonと他の設定がすべて無効です。ターミナルで実行: baton doctor (${detail})`,
  }),
} satisfies MessageCatalogue;
