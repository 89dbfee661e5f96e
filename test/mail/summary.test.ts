// What a start reports of sent mail, and `mail list` over closed mail.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { listFiles } from '../support/home.ts';
import { createFakeSession, createMailFixture } from '../support/mail-fixture.ts';

test('a start has no mail text until mail has been sent', async () => {
  const { home, hq } = await createMailFixture();
  home.writeNote(0, 'a note');
  expect((await home.runSessionStart()).additionalContext).toMatch(/^(?![\s\S]*mail)[\s\S]*a note/i);
  await hq.mail('send', 'api', 'Work');
  expect((await home.runSessionStart()).additionalContext).toContain('`baton mail send` reaches');
});

test('the first start lists what waits, failed and finished since the last prompt, in the language of the user', async () => {
  const { home, hq, api } = await createMailFixture();
  const runOrder = async (intent, command, text) => {
    const { id } = await hq.mail('send', 'api', intent);
    await api.mail('accept', id);
    await api.mail(command, id, text);
    await hq.signalMailbox();
    return id;
  };
  await hq.mail('verify', await runOrder('어제 본 일', 'done', '끝'));
  await hq.type('고마워');
  await hq.mail('verify', await runOrder('환불 수정', 'done', '고쳤습니다'));
  await runOrder('배포', 'decline', '테스트 실패');
  await runOrder('DB 정리', 'ask', '지울까요?');
  await hq.killProcess();
  home.writeConfig({ language: 'ko' });

  const { message, context } = (await createFakeSession(home, home.app)).briefing;
  expect(message.split('\n').slice(1)).toEqual([
    'Baton: api 답변 대기: DB 정리 → 지울까요?',
    'Baton: api 거절함: 배포 → 테스트 실패',
    'Baton: api 완료(확인됨): 환불 수정 → 고쳤습니다',
  ]);
  expect(context).toContain('to api is verified: 환불 수정 → 고쳤습니다');
  const nextStart = (await createFakeSession(home, home.app)).briefing;
  expect(nextStart.message.split('\n').slice(1)).toEqual(['Baton: api 답변 대기: DB 정리 → 지울까요?']);
});

test('list gives the same result with and without its cache', async () => {
  const { home, hq, api } = await createMailFixture();
  const [first, second] = [await hq.mail('send', 'api', 'First'), await hq.mail('send', 'api', 'Second')];
  await api.mail('accept', first.id);
  await api.mail('done', first.id, 'Done');
  await hq.mail('cancel', second.id);
  const listSummaries = async () => (await api.mail('list', '--all')).map(({ state, intent }) => `${state} ${intent}`);
  expect(await listSummaries()).toEqual(['done First', 'cancelled Second']);
  expect(listFiles(home.getBatonPath('cache/mail'))).toHaveLength(1);

  await hq.mail('verify', first.id);
  home.write('work/api/.claude/settings.json', { crossSessionInbound: 'hold' });
  const cached = await listSummaries();
  expect(cached).toEqual(['verified First', 'cancelled (withheld)']);
  expect(await api.mail('list')).toEqual(await api.mail('list', '--all'));
  home.write(listFiles(home.getBatonPath('cache/mail'))[0], '{"version":1,"rows":[null]}');
  expect(await listSummaries()).toEqual(cached);
  rmSync(home.getBatonPath('mail/ledger', second.id), { recursive: true });
  expect(await listSummaries()).toEqual(['verified First']);
});
