// A briefing states conclusions and what is still open, not the course of the conversation. Sessions are model-written.
import { describe, expect, test } from 'vitest';
import * as t from '../support/transcripts.ts';
import { createTestDigest, PROJECT_DIRECTORY, renderBriefing, renderExcerpts, renderSections } from './support.ts';

const { turn, userPrompt, reply } = t;
const workTurn = (prompt, answer) => [userPrompt(prompt), t.edit(`${PROJECT_DIRECTORY}/a.md`), reply(answer)];

describe('conclusions', () => {
  test.each([
    [
      '캐시를 넣는 게 좋을까?',
      '첫 번째 방법은 Redis 캐시를 앞에 두어 조회 속도를 높이는 것입니다.\n\n하지만 적중률이 3%뿐입니다.\n\n**결론: 캐시는 빼는 게 맞음**',
      '결론: 캐시는 빼는 게 맞음',
    ],
    [
      'should we add a cache?',
      'One way is a Redis cache in front of the price list.\n\n## Conclusion\nLeave the cache out.',
      'Leave the cache out.',
    ],
    [
      'キャッシュは入れるべき？',
      'Redisを前段に置けば検索は速くなります。\n\n結論として、キャッシュは不要です。',
      '結論として、キャッシュは不要です。',
    ],
    [
      'Postgres or SQLite?',
      'Postgres would give us concurrent writers and better tooling.\n\n**SQLite is the right choice here.**',
      'SQLite is the right choice here.',
    ],
  ])('quotes the conclusion and not the option that was weighed: %s', async (prompt, answer, conclusion) => {
    expect(await renderExcerpts(turn(prompt, answer))).toEqual([`Person: ${prompt}`, `Claude: ${conclusion}`]);
  });

  test.each([
    ['全体像が明確になりました。', '| 項目 | 状態 |\n|---|---|\n| 認証API | 移行済み |', '認証API: 移行済み'],
    ['확인했습니다.', '| 경로 | 응답 시간 |\n|---|---|\n| /refund | 840ms |', '/refund: 응답 시간 840ms'],
    ['확인했습니다.', '환불 API는 인덱스가 없어서 느립니다.', '환불 API는 인덱스가 없어서 느립니다.'],
    ['Now I have the full picture.', 'The refund query lacks an index.', 'The refund query lacks an index.'],
  ])('skips the opening %j for the result', async (opening, body, result) => {
    expect((await renderExcerpts(turn('check the API', `${opening}\n\n${body}`))).at(-1)).toBe(`Claude: ${result}`);
  });

  test.each(['全体像が明確になりました。', '확인했습니다.', 'Perfect!'])(
    'gives no line to the reply %j',
    async (answer) => {
      expect(await renderExcerpts(turn('check the API', answer))).toEqual(['Person: check the API']);
    },
  );

  test('folds background-task turns into one line, and keeps a failure among them', async () => {
    const results = t.times(15, (index) => (index === 6 ? '6.md는 아직 번역하지 못했습니다.' : `doc${index}.md 완료`));
    const entries = [
      turn('문서를 번역해줘', '15개 문서 번역을 시작했습니다.'),
      results.map((text) => [t.taskNotification(), reply(text)]),
    ];
    expect(await renderSections(entries)).toEqual({
      results: [
        'Person: 문서를 번역해줘',
        'Claude: 15개 문서 번역을 시작했습니다.',
        'Claude: doc14.md 완료 (the last of 15 background updates)',
      ],
      openPoints: ['Claude: 6.md는 아직 번역하지 못했습니다.'],
    });
  });
});

describe('results', () => {
  test('quotes a list item with its heading, and several table cells with their columns', async () => {
    const report = [
      '## Deleted files\n- `jwt.ts`: the token signer',
      '| Setting | Before | After |\n|---|---|---|\n| `timeout` | fixed | adaptive |',
    ];
    const [, deleted] = await renderExcerpts(workTurn('drop JWT', report[0]));
    expect(deleted).toBe('Claude: Deleted files: `jwt.ts`: the token signer');
    const [, changed] = await renderExcerpts(workTurn('tune it', report[1]));
    expect(changed).toBe('Claude: `timeout`: Before fixed, After adaptive');
  });

  test.each(['Committed and pushed `1a2b3c4` to main.', '커밋 완료되었습니다. `1a2b3c4` — 6개 파일 변경.'])(
    'omits %j, which repeats the commit',
    async (answer) => {
      const entries = [userPrompt('ship the ledger'), t.commit('1a2b3c4', 'Add the ledger'), reply(answer)];
      const briefing = await renderBriefing(entries);
      expect(briefing).toContain('Git: committed 1a2b3c4 "Add the ledger"');
      expect(briefing).not.toContain('Claude:');
    },
  );

  test.each([
    ['The cause is the zebra cache in the proxy.', 'it still fails with the cache off', 'Renewed the certificate.'],
    ['The cause is the zebra cache in the proxy.', 'No, the proxy is not involved', 'Renewed the certificate.'],
    ['The cause is the zebra cache in the proxy.', 'here is the log', 'I was wrong: the certificate has expired.'],
    ['원인은 프록시의 zebra 캐시 설정입니다.', '캐시를 꺼도 여전히 실패해', '만료된 인증서를 갱신했습니다.'],
    ['原因はプロキシのzebraキャッシュ設定です。', '無効にしても変わりません', '期限切れの証明書を更新しました。'],
  ])('omits the diagnosis %j once %j refutes it', async (diagnosis, objection, correction) => {
    const diagnosed = turn('why does the login fail?', diagnosis);
    expect(await renderBriefing([diagnosed, turn('and the signup page?', correction.slice(-20))])).toContain('zebra');
    const briefing = await renderBriefing([diagnosed, turn(objection, correction)]);
    expect(briefing).toContain(correction);
    expect(briefing).not.toContain('zebra');
  });

  test('omits what a discussion found missing once it has been added', async () => {
    const found = turn('do we publish a feed?', 'The site does not publish a zebra feed for its articles.');
    expect(await renderBriefing([found, turn('and a sitemap?', 'The sitemap is generated.')])).toContain('zebra');
    expect(await renderBriefing([found, workTurn('add one', 'Added the RSS route.')])).not.toContain('zebra');
  });

  test('keeps the findings before a plan dialog that the user left', async () => {
    const finding = 'Root cause: the image predates the remark-gfm dependency.';
    const entries = [
      userPrompt('why does Vite fail?'),
      reply(finding),
      t.toolCall('ExitPlanMode', {}, { fails: true }),
    ];
    expect(await renderBriefing([entries, t.interruption()])).toContain(finding);
  });

  test('keeps a reply whose closing question the user answers with no', async () => {
    const answered = turn('why does the login fail?', 'The cause is the zebra cache. Want me to disable it?');
    expect(await renderBriefing([answered, turn('No, leave it for Monday', 'Left it.')])).toContain('zebra');
  });
});

describe('open points', () => {
  test('does not list what a review raised once the next turn has made changes', async () => {
    const review = turn('review the branch', 'The branch adds retries.\n\nThe backoff path is untested.');
    expect((await renderSections(review)).openPoints).toEqual(['Claude: The backoff path is untested.']);
    expect((await renderSections([review, workTurn('fix them all', 'Added two cases.')])).openPoints).toEqual([]);
  });

  test('drops an open point that the user agreed to have handled', async () => {
    const raised = workTurn('change the ID', 'Changed the ID.\n\nThe consent script is still missing. Add it?');
    const countOpenPoints = async (prompt) =>
      (await renderSections([raised, workTurn(prompt, 'A banner now appears.')])).openPoints.length;
    expect(await countOpenPoints('now add a banner')).toBe(1);
    expect(await countOpenPoints('yes please')).toBe(0);
  });

  test('drops to-dos that three later requests never updated', async () => {
    const todoList = t.toolCall('TodoWrite', { todos: [{ content: 'survey the charts', status: 'pending' }] });
    const createEntries = (count) => [userPrompt('add a chart'), todoList, laterTurns.slice(0, count)];
    expect((await renderSections(createEntries(2))).openPoints).toEqual(['To-do: survey the charts']);
    expect((await renderSections(createEntries(3))).openPoints).toEqual([]);
  });

  const WARNINGS = [
    {
      warning: 'The sample must be rewritten before publishing.',
      unrelated: 'Fixed the typos around the sample. The article is ready to publish.',
      settling: 'Rewrote the sample.',
    },
    {
      warning: '공개 전에 샘플 코드를 다시 작성해야 합니다.',
      unrelated: '오타를 수정했습니다. 공개할 준비가 됐습니다.',
      settling: '샘플 코드를 새로 작성했습니다.',
    },
    {
      warning: '公開前にサンプルを書き直す必要があります。',
      unrelated: '誤字を修正しました。公開できます。',
      settling: 'サンプルを書き直しました。',
    },
  ];
  const laterTurns = t.times(8, (index) => workTurn(`polish section ${index}`, `Polished section ${index}.`));

  test.each(WARNINGS)('keeps $warning from an early turn', async ({ warning, unrelated }) => {
    const entries = [
      workTurn('draft it', `Drafted the article.\n\n${warning}`),
      laterTurns,
      workTurn('proofread', unrelated),
    ];
    expect((await renderBriefing(entries)).split('\n').slice(-2)).toEqual([
      expect.stringMatching(/^Open points/),
      `> Claude: ${warning}`,
    ]);
  });

  test('does not list a problem as open after several turns of other work', async () => {
    const entries = [workTurn('build it', 'Compiled the ledger.\n\nWarning: the disk is 99% full.')];
    expect((await renderSections([entries, laterTurns.slice(0, 1)])).openPoints).toHaveLength(1);
    expect((await renderSections([entries, laterTurns])).openPoints).toEqual([]);
  });

  test.each(['Next.js 뱃지를 README에 추가했습니다.', '미정의 클래스를 버튼에서 제거했습니다.'])(
    'does not take %j for an open point',
    async (result) => expect((await renderSections(workTurn('tidy up', result))).openPoints).toEqual([]),
  );

  test.each(WARNINGS)('drops $warning once it is settled', async ({ warning, settling }) => {
    const entries = [workTurn('draft it', `Drafted the article.\n\n${warning}`), workTurn('fix that', settling)];
    const { results, openPoints } = await renderSections(entries);
    expect(results).toContain(`Claude: ${settling}`);
    expect(openPoints).toEqual([]);
  });

  test.each([
    'Log in now, in the browser window that opened.',
    'The migration is still running.',
    '지금 브라우저에서 로그인해 주세요.',
    '마이그레이션이 아직 실행 중입니다.',
    'ブラウザでログインしてください。',
    'マイグレーションはまだ実行中です。',
    'You need to log in first.',
    '지금 로그인하세요.',
    'ビルドはまだ終わっていません。',
    'Which region should the bucket use?',
  ])('keeps %j only while it is the last reply', async (status) => {
    const start = turn('deploy the ledger', status);
    expect((await renderSections(start)).openPoints).toEqual([`Claude: ${status}`]);
    const briefing = await renderBriefing([start, turn('I have', 'Looking.'), turn('and?', 'Deployed the ledger.')]);
    expect(briefing).toContain('Deployed the ledger.');
    expect(briefing).not.toContain(status);
  });

  test.each([
    ['I could not run the tests because Docker is down.', 'All 12 tests pass.'],
    ['아직 2개가 실패합니다.', '테스트 5개 전부 통과합니다.'],
  ])('drops %j once the tests pass', async (failure, success) => {
    const failed = workTurn('add the export', failure);
    expect((await renderSections(failed)).openPoints).toEqual([`Claude: ${failure}`]);
    expect((await renderSections([failed, turn('once more', success)])).openPoints).toEqual([]);
  });

  test('drops a proposal that the user replaced, and next steps that later ones replaced', async () => {
    const briefing = await renderBriefing([
      turn('how do we queue refunds?', 'I recommend a Redis list for the queue.\n\nNext step: pick a client library.'),
      workTurn('use SQS instead', 'Moved refunds to SQS.\n\nNext step: add a dead-letter queue.'),
    ]);
    expect(briefing).toMatch(/Moved refunds to SQS[\s\S]*Open points.*\n> Claude: Next step: add a dead-letter queue/);
    expect(briefing).not.toMatch(/Redis|client library/);
  });

  test('marks the pending tasks of a compaction summary as pending', async () => {
    const summary =
      'Summary:\n1. Primary Request and Intent:\n   Move billing to the new ledger.\n7. Pending Tasks:\n   - Backfill March';
    expect(await renderSections([t.compaction(summary), turn('continue', 'ok')])).toEqual({
      results: ['Summary so far: Move billing to the new ledger.'],
      openPoints: ['Summary so far: Pending: Backfill March'],
    });
  });
});

test.each(['What is the difference?', '둘이 뭐가 다른가요', '違いは何ですか'])(
  'does not quote the dialog answer %j as a choice, or client output as a prompt',
  async (question) => {
    const entries = [
      userPrompt('add a cache'),
      t.dialogAnswer('Which store?', question),
      reply('Redis keeps its data on restart.'),
      t.legacyPrompt('Unknown skill: x'),
    ];
    expect(await renderExcerpts(entries)).toEqual(['Person: add a cache', 'Claude: Redis keeps its data on restart.']);
  },
);

test('keeps the decisions from the middle of 200 turns, and results from each part', async () => {
  const getName = (index) =>
    `${'bcdfghjklm'[index % 10]}a${'npqrstvwxz'[Math.floor(index / 10) % 10]}${index > 99 ? 'u' : 'o'}mat`;
  const decisions = {
    60: "Let's store amounts in cents instead of decimals.",
    100: '환율은 캐시하지 말고 매번 조회하자.',
    140: '日付はUTCで統一することにします。',
  };
  const entries = t.times(200, (index) =>
    workTurn(
      decisions[index] ?? `port the ${getName(index)} report`,
      `Ported the ${getName(index)} report (step ${index}).`,
    ),
  );
  const briefing = await renderBriefing(entries);
  for (const decision of Object.values(decisions)) expect(briefing).toContain(decision);
  const quarters = [...briefing.matchAll(/step (\d+)/g)].map(([, step]) => Math.floor(step / 50));
  expect(new Set(quarters)).toEqual(new Set([0, 1, 2, 3]));
  expect(briefing.length).toBeLessThan(4200);
});

test.each(['good morning', '좋은 아침!', 'おはようございます'])(
  'gives no title to a session that only says %j',
  async (greeting) => {
    const reading = t.times(9, () => t.toolCall('Read', {}));
    const digest = await createTestDigest([
      t.title('Morning greeting'),
      userPrompt(greeting),
      reading,
      reply('Hello!'),
    ]);
    expect(digest).toMatchObject({ kind: 'person', isRealWork: false, title: undefined });
  },
);
