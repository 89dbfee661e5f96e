// Only the user closes a question, and only the one that was displayed.
import { expect, test } from 'vitest';
import { IS_LINUX } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';

async function createQuestionFixture() {
  const fixture = await createMailFixture();
  const { id } = await fixture.hq.mail('send', 'api', 'Clean up');
  await fixture.api.mail('accept', id);
  await fixture.api.mail('ask', id, 'Delete the test records?');
  await fixture.hq.signalMailbox();
  return { ...fixture, id };
}

test("keeps a question open after Claude's own answer, and says so to both sides", async () => {
  const { hq, api, id } = await createQuestionFixture();
  const answered = await hq.mail('answer', id, 'Yes');
  expect(answered).toMatchObject({
    openQuestion: 'Delete the test records?',
    remark: expect.stringContaining('stays open'),
  });
  expect((await api.signalMailbox()).context).toContain('The person has not answered "Delete the test records?"');

  await hq.type('아니, 지우지 마');
  expect(await hq.mail('answer', id, 'No', '--quote', '아니, 지우지 마')).not.toHaveProperty('openQuestion');
  expect((await api.signalMailbox()).context).toMatch(/Baton verified.*\n> 아니, 지우지 마/);
});

test('does not verify a prompt for a question that arrived while it was being typed', async () => {
  const { hq, api, id } = await createQuestionFixture();
  await api.mail('ask', id, 'Delete the production records too?');
  expect((await hq.type('yes, delete them')).context).toContain('production');
  expect(await hq.mail('answer', id, 'Yes', '--quote', 'yes, delete them')).toMatchObject({
    openQuestion: 'Delete the test records?\nDelete the production records too?',
    remark: expect.stringContaining("this window's own word"),
  });
  expect((await api.signalMailbox()).context).not.toContain('Baton verified');
});

test.runIf(IS_LINUX)('binds an answer in a terminal to the oldest open question', async () => {
  const { home, hq, api, id } = await createQuestionFixture();
  await api.mail('ask', id, 'Delete the production records too?');
  await home.runBaton(['mail', 'answer', id, 'yes'], { isTerminal: true });
  expect((await hq.mail('read', id)).openQuestion).toBe('Delete the production records too?');
  expect((await api.signalMailbox()).context).toMatch(
    /> Delete the test records\?\n.*\n> yes\n[\s\S]*has not answered "Delete the prod/,
  );
});
