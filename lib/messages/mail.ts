// What mail's hooks show to the user. The English text of a notification is also its heading for Claude.
import { type LocalizedText, type MessageCatalogue, mapLanguages } from './language.ts';

export interface IncomingMail {
  id: string;
  from: string;
  headline: string;
}

/** In display order: what waits for the user, then failures, results, and work in progress. */
export const SENT_STATUSES = {
  prompt: { en: 'waits for your approval', ko: '승인 대기', ja: '承認待ち' },
  question: { en: 'asks you', ko: '답변 대기', ja: '回答待ち' },
  objection: { en: 'objects', ko: '이의 제기', ja: '異議あり' },
  held: { en: 'is held', ko: '보류됨', ja: '保留中' },
  stopped: { en: 'stopped before finishing', ko: '도중에 멈춤', ja: '途中で停止' },
  killed: { en: 'was killed before finishing', ko: '도중에 강제 종료됨', ja: '途中で強制終了' },
  ended: { en: 'was closed before finishing', ko: '도중에 창이 닫힘', ja: '途中でウィンドウが終了' },
  declined: { en: 'declined', ko: '거절함', ja: '辞退' },
  refused: { en: 'refused the mail', ko: '수신 거부', ja: '受信拒否' },
  expired: { en: 'did not accept it in time', ko: '기한 만료', ja: '期限切れ' },
  done: { en: 'finished, not checked yet', ko: '완료(확인 전)', ja: '完了（未確認）' },
  verified: { en: 'finished, checked', ko: '완료(확인됨)', ja: '完了（確認済み）' },
  cancelled: { en: 'cancelled', ko: '취소됨', ja: 'キャンセル済み' },
  working: { en: 'is working', ko: '진행 중', ja: '作業中' },
  queued: { en: 'has not started', ko: '시작 전', ja: '未着手' },
} satisfies MessageCatalogue;

export type SentMailStatus = keyof typeof SENT_STATUSES;

/** Each completes "Mail ID to PROJECT …" or "Mail ID from PROJECT …". */
export const MAIL_OUTCOMES = {
  held: (id: string) => ({
    en: `is held, and has not reached Claude there. The person can let it through on /board, or in a terminal: baton release ${id}`,
    ko: `보류되어 아직 전달되지 않았습니다. 전달하려면 /board를 열거나 터미널에서 baton release ${id}`,
    ja: `保留中で、まだ届いていません。通すには /board を開くか、ターミナルで baton release ${id}`,
  }),
  refused: { en: 'was refused', ko: '수신이 거부되었습니다', ja: '受信を拒否されました' },
  declined: { en: 'was declined', ko: '거절되었습니다', ja: '辞退されました' },
  expired: {
    en: 'expired before it was accepted',
    ko: '시작하지 못한 채 기한이 지났습니다',
    ja: '着手されないまま期限が切れました',
  },
  asked: { en: 'has a question for the person', ko: '질문이 왔습니다', ja: '質問が届きました' },
  answered: { en: 'has an answer', ko: '답변이 왔습니다', ja: '回答が届きました' },
  objected: { en: 'was objected to', ko: '이의가 제기되었습니다', ja: '異議が出ました' },
  deadlocked: {
    en: 'is deadlocked after a second objection, and is for the person to decide',
    ko: '두 번째 이의가 나와 직접 결정해 주셔야 합니다',
    ja: '2回目の異議が出たため、あなたの判断が必要です',
  },
  confirmed: {
    en: 'was confirmed after the objection',
    ko: '이의에도 그대로 진행하기로 했습니다',
    ja: '異議を踏まえて続行が決まりました',
  },
  done: { en: 'is done', ko: '완료되었습니다', ja: '完了しました' },
  unmerged: (branch: string) => ({
    en: `is done on the branch ${branch}, which is not merged yet: see /board`,
    ko: `${branch} 브랜치에서 완료되었지만 아직 프로젝트에 합쳐지지 않았습니다. /board에서 합칠 수 있습니다`,
    ja: `ブランチ ${branch} で完了しましたが、まだマージされていません。/board でマージできます`,
  }),
  'done-after-cancel': {
    en: 'was carried out although it had been cancelled',
    ko: '취소했지만 이미 실행되었습니다',
    ja: 'キャンセルしましたが、すでに実行されていました',
  },
  rejected: {
    en: 'is open again: its result was rejected',
    ko: '결과가 반려되어 다시 진행합니다',
    ja: '結果が差し戻されました',
  },
  cancelled: {
    en: 'was cancelled: stop its work, undo nothing, and say how far it got',
    ko: '취소되었습니다',
    ja: 'キャンセルされました',
  },
  prompt: (machine?: string) => ({
    en: `is stuck: that window sits at a permission prompt or a question, which only the person can answer, on ${machine ?? '/board'}`,
    ko: `승인이나 답변을 기다리고 있습니다. ${machine ?? '/board'}에서 답해 주세요`,
    ja: `承認または回答を待っています。${machine ?? '/board'} で応答してください`,
  }),
  unreachable: {
    en: 'has not arrived: that window was woken several times, and the message never got into its conversation. Another hook may be blocking its prompts',
    ko: '여러 번 시도했지만 전달되지 않았습니다. 그 창의 다른 훅이 막고 있을 수 있습니다',
    ja: '何度か試しましたが届きませんでした。そのウィンドウの別のフックが妨げている可能性があります',
  },
  requeued: (isCrash: boolean) => ({
    en: `is not done, and the session that had it has ended${isCrash ? ': it was killed' : ''}. It is queued for the next window there`,
    ko: `끝나기 전에 ${isCrash ? '창이 강제 종료되었습니다' : '창이 닫혔습니다'}. 그 프로젝트를 다시 열면 이어집니다`,
    ja: `完了前にウィンドウが${isCrash ? '強制終了されました' : '閉じられました'}。そのプロジェクトを次に開くと再開します`,
  }),
  stalled: (progress: LocalizedText, cause: LocalizedText) => ({
    en: `${progress.en}, and ${cause.en}`,
    ko: `${progress.ko} ${cause.ko}`,
    ja: `${progress.ja}、${cause.ja}`,
  }),
} satisfies MessageCatalogue;

export const STALL_PROGRESS = {
  accepted: { en: 'is not done', ko: '끝내지 못한 채', ja: '未完了のまま' },
  unaccepted: { en: 'was never accepted', ko: '시작하지 않은 채', ja: '未着手のまま' },
  unanswered: { en: 'was never answered', ko: '답하지 않은 채', ja: '未回答のまま' },
  cancelled: {
    en: 'was cancelled after work on it had begun',
    ko: '작업 도중에 취소되었고',
    ja: '作業の途中でキャンセルされ',
  },
} satisfies MessageCatalogue;

export const STALL_CAUSES = {
  'turn-ended': { en: 'that window has ended its turn', ko: '응답을 마쳤습니다', ja: '応答を終えました' },
  interrupted: { en: 'that window was interrupted', ko: '중단되었습니다', ja: '中断されました' },
  'api-error': {
    en: "that window's turn ended with an API error",
    ko: 'API 오류로 멈췄습니다',
    ja: 'APIエラーで止まりました',
  },
} satisfies MessageCatalogue;

export const MAIL_MESSAGES = {
  received: ({ id, from, headline }: IncomingMail) => ({
    en: `mail ${id} from ${from}: ${headline}`,
    ko: `${from}에서 온 메일 ${id}: ${headline}`,
    ja: `${from} からのメール ${id}: ${headline}`,
  }),
  held: ({ id, from, headline }: IncomingMail) => ({
    en: `mail from ${from} is held. To let it through: /board, or in a terminal: baton release ${id}  ${headline}`,
    ko: `${from}에서 온 메일을 보류했습니다. 전달하려면 /board를 열거나 터미널에서 baton release ${id}  ${headline}`,
    ja: `${from} からのメールを保留しました。通すには /board を開くか、ターミナルで baton release ${id}  ${headline}`,
  }),
  refused: ({ from }: IncomingMail) => ({
    en: `refused mail from ${from}, as crossSessionInbound says`,
    ko: `crossSessionInbound 설정에 따라 ${from}에서 온 메일을 거부했습니다`,
    ja: `crossSessionInbound の設定により、${from} からのメールを拒否しました`,
  }),
  sentOutcome: (id: string, to: string, intent: string, outcome: LocalizedText) => ({
    en: `Mail ${id} to ${to} ${outcome.en}`,
    ko: `${to}에 보낸 "${intent}": ${outcome.ko}`,
    ja: `${to} に送った「${intent}」: ${outcome.ja}`,
  }),
  receivedOutcome: (id: string, from: string, intent: string, outcome: LocalizedText) => ({
    en: `Mail ${id} from ${from} ${outcome.en}`,
    ko: `${from}에서 온 "${intent}": ${outcome.ko}`,
    ja: `${from} から届いた「${intent}」: ${outcome.ja}`,
  }),
  sentHeading: {
    en: 'mail that you sent, since you last looked:',
    ko: '마지막으로 확인한 뒤, 맡긴 일의 현황입니다.',
    ja: '前回の確認以降の、依頼した作業の状況です。',
  },
  sentStatus: ({
    to,
    status,
    summary,
    branch,
  }: {
    to: string;
    status: SentMailStatus;
    summary: string;
    branch?: string;
  }) => {
    const location = { en: ` (on the branch ${branch})`, ko: ` (${branch} 브랜치)`, ja: `（ブランチ ${branch}）` };
    return mapLanguages(
      (language) => `${to} ${SENT_STATUSES[status][language]}${branch ? location[language] : ''}: ${summary}`,
    );
  },
  moreMessages: (count: number, command: string) => ({
    en: `and ${count} more: ${command}`,
    ko: `외 ${count}건: ${command}`,
    ja: `ほか${count}件: ${command}`,
  }),
  hopLimit: (maxHops: number, notice: LocalizedText) => ({
    en: `stopped a chain of ${maxHops} wake-ups with no prompt of yours. It waits for your next one: ${notice.en}`,
    ko: `입력 없이 창끼리 ${maxHops}번 연달아 주고받아 멈췄습니다. 다음에 입력하시면 전달됩니다: ${notice.ko}`,
    ja: `入力がないままウィンドウ間のやり取りが${maxHops}回続いたため止めました。次の入力時に届きます: ${notice.ja}`,
  }),
  unverifiedOrigin: (headline: string) => ({
    en: `the ledger can't vouch for this message, so it counts as: ${headline}`,
    ko: `직접 지시하신 것인지 확인할 수 없어, 보낸 창의 판단으로 취급합니다: ${headline}`,
    ja: `あなたの指示だと確認できないため、送信側の判断として扱います: ${headline}`,
  }),
  keptInLedger: (id: string, to: string) => ({
    en: `no such session is live, so mail ${id} to ${to} is kept in the ledger`,
    ko: `그 이름의 세션이 없어 ${to}에 보낼 메일 ${id}로 보관했습니다`,
    ja: `その名前のセッションがないため、${to} 宛てのメール ${id} として保管しました`,
  }),
  alreadyHandled: {
    en: 'this mail has been dealt with already.',
    ko: '이미 처리된 메일입니다.',
    ja: 'このメールは処理済みです。',
  },
  stopped: {
    en: 'Baton: you stopped this work on the board. Type a prompt here, or answer there, to continue.',
    ko: 'Baton: 보드에서 이 작업을 멈췄습니다. 계속하려면 여기에 입력하거나 보드에서 답해 주세요.',
    ja: 'Baton: ボードでこの作業を停止しました。続けるには、ここに入力するかボードで回答してください。',
  },
  skipped: (reason: string) => ({
    en: `skipped mail: ${reason}. Run: baton doctor`,
    ko: `메일을 확인하지 못했습니다: ${reason}. 점검하려면: baton doctor`,
    ja: `メールを確認できませんでした: ${reason}。点検するには: baton doctor`,
  }),
} satisfies MessageCatalogue;
