// A user asks in everyday words, and the session has Claude's formal ones, or the English of code, errors and commits.
import { getKoreanStem, IS_CJK, IS_HANGUL, stemWord } from './terms.ts';

/**
 * Words that stand for each other in development work. `~` marks the stem of a Korean verb, and a Japanese verb is its
 * Han characters. Loanwords are here only for their native synonyms: loanwords.ts finds their English spelling.
 */
const SYNONYM_GROUPS = `
  add,추가,넣,붙이~,붙,달,追加,足,入,付,加 remove,delete,drop,삭제,제거,지우~,없애~,빼~,削除,除去,消,外 introduce,adopt,도입,導入
  change,switch,변경,전환,바꾸~,바뀌~,変更,変,切替 replace,swap,교체,대체,置換,差替,替,換 fix,수정,고치~,해결,修正,直,解決
  create,생성,만들,만드~,作成,作,生成 move,migrate,이동,이전,이관,옮기~,移動,移行,移,引っ越 rename,개명,改名,リネーム
  revert,rollback,restore,undo,복구,복원,원복,롤백,되돌,復元,復旧,戻 split,separate,extract,분리,분할,나누~,쪼개~,分離,分割,分
  merge,combine,consolidate,통합,병합,합치~,統合,集約 unify,align,consistent,통일,맞추~,統一,揃,合 cleanup,tidy,정리,치우~,整理,片付
  prevent,block,reject,방지,차단,거부,막,防止,対策,拒否,防,弾 allow,permit,허용,許可,許容 enable,활성,키~,有効 disable,비활성,끄~,꺼~,無効
  stop,중단,중지,멈추~,停止,中止,止 start,launch,시작,기동,뜨~,띄우~,開始,起動,始 run,execute,실행,돌리~,実行,動,走
  increase,raise,증가,확대,확장,늘리~,키우~,増加,拡大,拡張,増 reduce,shrink,decrease,감소,축소,단축,줄이~,削減,縮小,短縮,減,縮
  upgrade,bump,update,갱신,올리~,업데이트,更新,上 improve,enhance,개선,향상,改善,向上 soften,relax,완화,緩和,弱,緩
  hide,hidden,숨김,숨기~,감추~,非表示,隠 show,display,appear,render,표시,노출,보이~,나오~,表示,見 skip,omit,생략,건너,省略,飛
  missing,disappear,vanish,gone,누락,사라,빠지~,없어,欠落,漏,抜 leftover,remain,stale,잔존,잔여,남,残存,残 exclude,ignore,제외,무시,除外,無視
  fail,broke,broken,crash,실패,깨지~,터지~,죽,장애,失敗,障害,落,壊 wrong,incorrect,mistake,잘못,틀리~,불일,間違,誤,不正
  cause,reason,원인,이유,原因,理由 problem,issue,bug,문제,버그,問題,不具合 warning,경고,警告 conflict,충돌,꼬이~,競合,衝突
  hang,stuck,freeze,멈춤,먹통,固 slow,latency,느리~,지연,遅延,遅 fast,speed,performance,속도,성능,빠르~,高速,速度,性能,速
  duplicate,redundant,twice,중복,겹치~,이중,重複,二重,冗長,被 parallel,concurrent,simultaneous,병렬,동시,並列,並行,同時
  verify,validate,검증,検証 check,confirm,확인,점검,確認,確 investigate,research,조사,알아,찾아,調査,調 review,audit,검토,리뷰,見直,監査,レビュー
  measure,benchmark,측정,計測,測定,測 compare,comparison,vs,비교,比較,比 analyze,analysis,분석,分析,解析 explain,describe,설명,説明,解説,補足
  plan,계획,플랜,計画,プラン design,설계,設計 propose,suggest,recommend,제안,추천,提案,推奨,勧 choose,select,pick,선택,고르~,選択,選定,選
  summary,summarize,요약,要約,概要 translate,translation,i18n,번역,다국,翻訳 publish,공개,게시,公開,投稿 deploy,배포,デプロイ release,출시,릴리,リリース
  install,설치,インストール config,configuration,setting,설정,設定 default,기본,既定,デフォルト automatic,auto,자동,自動 manual,수동,手動
  send,전송,발송,보내~,送信,送 fetch,retrieve,조회,가져,불러,取得 collect,crawl,수집,긁,収集 save,store,persist,저장,保存 retry,재시,再試,リトライ
  connect,integrate,wire,hook,연결,연동,접속,接続,連携,繋 sync,동기,同期 search,검색,検索 sort,order,정렬,순서,順序,並 limit,cap,제한,한도,制限,上限
  convert,변환,変換 reset,initialize,초기,初期 refresh,reload,새로고침,리로드,再読 overwrite,override,덮어,上書 pin,고정,固定 register,등록,登録
  login,signin,로그인,ログイン auth,authentication,인증,認証 signup,가입 permission,권한,権限 account,계정,アカウント user,사용자,유저,ユーザー
  password,비밀번호,비번,パスワード secret,시크릿,비밀,秘密,機密 key,鍵 security,vulnerability,보안,취약,脆弱,セキュリティ encrypt,암호,暗号
  certificate,인증서,証明 sign,signature,서명,署名 owner,ownership,소유,所有 consent,동의,同意 expire,만료,期限,失効 admin,관리자,어드민,管理者
  payment,billing,결제,과금,決済,課金,支払 price,pricing,cost,가격,요금,비용,価格,料金,費用 subscribe,subscription,구독,購読 cancel,취소,해지,解約,取消
  screen,page,화면,페이지,画面,ページ screenshot,스크린샷,캡처,スクショ,キャプチャ image,이미지,사진,그림,画像 chart,graph,차트,그래프,グラフ diagram,도식,図解,図
  table,표,테이블,表,テーブル list,목록,리스트,一覧,リスト color,colour,색상,색깔,컬러,색,配色,色 font,글꼴,폰트,글씨,フォント size,크기,사이즈,용량,容量,サイズ
  center,중앙,가운데,中央,真ん中 left,좌측,왼쪽,左側,左 right,우측,오른쪽,右側,右 top,상단,위쪽,上部 bottom,하단,아래,下部 margin,padding,spacing,여백,간격,余白,間隔
  width,너비,가로,幅 height,높이,세로,高さ background,배경,背景 modal,dialog,popup,모달,팝업,モーダル mobile,phone,모바일,휴대폰,핸드폰,폰,スマホ,モバイル
  notification,alert,알림,通知 title,제목,타이틀,題名,タイトル heading,見出 name,이름,명칭,名前,名称,命名 wording,문구,표현,文言,表現,言い回 typo,오타,誤字
  article,post,기사,記事 doc,documentation,문서,文書,ドキュメント example,sample,예시,예제,샘플,例,サンプル comment,주석,コメント draft,초안,下書,草稿
  mock,dummy,fake,stub,더미,가짜,목업,モック,ダミー old,legacy,obsolete,deprecated,레거시,옛날,예전,구버,古,旧 unused,미사,未使,不要 temporary,임시,一時,仮
  production,prod,운영,프로덕션,本番 environment,env,환경,環境 repository,repo,저장소,레포,リポジトリ directory,folder,폴더,디렉토리,フォルダ,ディレクトリ
  path,경로,パス dependency,의존,依存 function,함수,関数 variable,변수,変数 argument,parameter,인자,파라미터,引数 type,타입,型 string,문자열,文字列
  builtin,내장,組み込み syntax,문법,구문,構文,文法,記法 spec,specification,명세,사양,仕様 request,요청,リクエスト response,응답,応答,レスポンス
  input,입력,入力 output,출력,出力 db,database,디비,데이터베이스,データベース history,이력,기록,履歴 metric,지표,메트릭,指標 state,status,상태,状態
  time,시간,시각,時間,時刻 date,날짜,日付 schedule,cron,스케줄,예약,주기,定期,予約 daily,일별,매일,毎日,日次 usage,사용량,使用量 rank,ranking,순위,랭킹,順位`;

const VERB_ENDING = /(?<=^[가-힣])[은는을아어고기게지]$|(?<=[一-鿿])[ぁ-ゖ]+$/;

/** Returns the index terms of a query word's synonyms. Of CJK words only a bigram or a stem is one term. */
export function findSynonymTerms(word: string): string[] {
  const koreanForms = IS_HANGUL.test(word) ? [getKoreanStem(word), word.slice(0, 2)] : [];
  const forms = [stemWord(word), word.replace(VERB_ENDING, ''), ...koreanForms];
  return SYNONYM_GROUPS.split(/\s+/)
    .filter((group) => forms.some((form) => group.includes(form.slice(0, 3))))
    .map((group) => group.split(',').map(stemWord))
    .flatMap((synonyms) => (forms.some((form) => synonyms.includes(form)) ? synonyms : []))
    .filter((synonym) => !IS_CJK.test(synonym) || synonym.length === 2 || synonym.endsWith('~'));
}
