// The board's items and actions for each state of an order.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HAS_GIT } from '../support/home.ts';
import { createFakeSession, createMailFixture } from '../support/mail-fixture.ts';
import { executeChoice, getChoiceIds, listItems, requestBoard } from './fixtures.ts';

async function createHeldOrder() {
  const { home, hq, api } = await createMailFixture({ api: { mode: 'bypassPermissions' } });
  await hq.mail('send', 'api', 'Tidy the zebra pen');
  await api.signalMailbox();
  const [item] = await listItems(home);
  return { home, hq, api, item };
}

async function createAcceptedOrder() {
  const fixture = await createMailFixture();
  const { id } = await fixture.hq.mail('send', 'api', 'Deploy');
  await fixture.api.signalMailbox();
  await fixture.api.mail('accept', id);
  return { ...fixture, id };
}

async function getOnlyItem(home) {
  const items = await listItems(home);
  expect(items).toHaveLength(1);
  return items[0];
}

test('displays held mail to the user only, and delivers it once released', async () => {
  const { home, api, item } = await createHeldOrder();
  expect(item).toMatchObject({ needsUser: true, order: { party: 'from app', intent: 'Tidy the zebra pen' } });
  expect(JSON.stringify(await home.runJson(['status']))).not.toContain('zebra');
  expect(await executeChoice(home, item, 'release')).toBe('Released.');
  expect((await api.signalMailbox()).context).toContain('Tidy the zebra pen');
});

test('removes refused mail from the board, and notifies its sender', async () => {
  const { home, hq, item } = await createHeldOrder();
  expect(await executeChoice(home, item, 'refuse')).toBe('Refused.');
  expect(await listItems(home)).toEqual([]);
  expect((await hq.signalMailbox()).context).toContain('refused');
});

test("marks a question as the sending project's own, and delivers the answer", async () => {
  const { home, api, id } = await createAcceptedOrder();
  await api.mail('ask', id, '어느 환경에 배포할까요?');
  const item = await getOnlyItem(home);
  expect(item).toMatchObject({ blocks: [{ text: '어느 환경에 배포할까요?' }], needsUser: true, isOwnOrder: true });
  expect((await requestBoard(home, {}, { cwd: home.createProject('other') })).items).toMatchObject([
    { isOwnOrder: false },
  ]);
  expect(await executeChoice(home, item, 'answer', '스테이징')).toBe('Sent.');
  expect((await api.signalMailbox()).context).toContain('> 스테이징');
  expect(await getOnlyItem(home)).toMatchObject({ title: 'In progress', needsUser: false });
});

test('refuses an answer if a second question arrived after the first was displayed', async () => {
  const { home, api, id } = await createAcceptedOrder();
  await api.mail('ask', id, 'Shall I run the tests?');
  const item = await getOnlyItem(home);
  await api.mail('ask', id, 'Shall I drop the database?');
  expect(await executeChoice(home, item, 'answer', 'yes')).toMatch(/nothing was done\. Not sent: yes$/);
  expect((await getOnlyItem(home)).blocks).toEqual([{ text: 'Shall I run the tests?\nShall I drop the database?' }]);
});

test('displays the last reply of a worker whose turn ended, and cancels its order', async () => {
  const { home, api } = await createAcceptedOrder();
  await api.runHook('stop', { last_assistant_message: 'Staging or production?' });
  const item = await getOnlyItem(home);
  expect([item.blocks, getChoiceIds(item)]).toEqual([[{ text: 'Staging or production?' }], ['answer', 'cancel']]);
  expect(await executeChoice(home, item, 'cancel')).toBe('Cancelled.');
  expect((await api.signalMailbox()).context).toContain('cancelled');
});

test.each([
  ['proceed', 'accepted'],
  ['withdraw', 'cancelled'],
])('after an objection, %s leaves the order %s', async (choiceId, state) => {
  const { home, hq, api, id } = await createAcceptedOrder();
  await api.mail('object', id, '테스트가 실패합니다');
  const item = await getOnlyItem(home);
  expect(item).toMatchObject({ title: 'Objects', blocks: [{ text: '테스트가 실패합니다' }] });
  await executeChoice(home, item, choiceId);
  expect(await hq.mail('read', id)).toMatchObject({ state });
});

test('stops a worker at its next tool call', async () => {
  const { home, api } = await createAcceptedOrder();
  await executeChoice(home, await getOnlyItem(home), 'stop');
  const reply = await api.runHook('pre-tool-use', { tool_name: 'Bash', tool_input: { command: 'ls' } });
  expect(reply).toMatchObject({ continue: false, permissionDecision: 'deny' });
  expect(await getOnlyItem(home)).toMatchObject({ title: 'Stopped before finishing', needsUser: true });
});

test('reports a killed worker, also in `status`', async () => {
  const { home, api } = await createAcceptedOrder();
  await api.killProcess();
  expect((await home.runJson(['status']))[0]).toMatchObject({ name: 'api', needsPerson: true });
  const item = await getOnlyItem(home);
  expect([item.title, getChoiceIds(item)]).toEqual(['Was killed before finishing', ['start', 'cancel']]);
});

test.runIf(HAS_GIT)(
  'displays the report and the changes of a finished order, sends it back and verifies it',
  async () => {
    const { home, hq, api, apiDir, id } = await createAcceptedOrder();
    home.write(join(apiDir, 'refund.ts'), 'export {};\n');
    await api.mail('done', id, '배포했습니다');
    const { rows, items } = await requestBoard(home, { expandedId: id });
    expect(rows.find((row) => row.items.length > 0).name).toBe('api');
    expect(items).toMatchObject([{ title: 'Done', blocks: [{ text: '배포했습니다' }], needsUser: false }]);
    expect(items[0].details).toMatchObject([
      { label: 'Uncommitted files', text: 'refund.ts  +1 -0' },
      { isDiff: true, text: expect.stringContaining('+export {};') },
    ]);

    await executeChoice(home, items[0], 'sendBack', '테스트도 추가해');
    expect((await api.signalMailbox()).context).toContain('테스트도 추가해');
    await api.mail('done', id, '추가했습니다');
    expect(await executeChoice(home, items[0], 'verify')).toContain('nothing was done');
    expect(await executeChoice(home, await getOnlyItem(home), 'verify')).toBe('Accepted.');
    expect(await hq.mail('read', id)).toMatchObject({ state: 'verified' });
  },
);

/** Moves the worker of an accepted order into a new worktree, and leaves an uncommitted file there. */
function editInWorktree({ home, apiDir }, worker, branch) {
  const worktree = join(apiDir, '.claude/worktrees', branch);
  home.write('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n');
  home.runGit(apiDir, 'worktree', 'add', '-b', branch, worktree);
  home.write(join(worktree, `${branch}.ts`), 'export {};\n');
  worker.moveTo(worktree);
}

const listMergeItems = async (home) => (await listItems(home)).filter((item) => getChoiceIds(item).includes('merge'));

test.runIf(HAS_GIT)('merges work from a worktree only into the branch that was displayed', async () => {
  const fixture = await createAcceptedOrder();
  const { home, api, apiDir, id } = fixture;
  editInWorktree(fixture, api, 'refund');
  await api.mail('done', id, 'Added it');
  const [item] = await listMergeItems(home);
  expect(item.title).toBe('Work on branch refund is not merged into main (commits: 0, uncommitted files: 1)');
  expect(JSON.stringify(await requestBoard(home, { expandedId: item.id }))).toContain('refund.ts  +1 -0');

  home.runGit(apiDir, 'checkout', '-b', 'release');
  expect(await executeChoice(home, item, 'merge')).toContain('nothing was done');
  expect([(await listMergeItems(home))[0].title, home.runGit(apiDir, 'ls-files')]).toEqual([
    expect.stringContaining('into release'),
    '',
  ]);
  home.runGit(apiDir, 'checkout', 'main');
  expect(await executeChoice(home, item, 'merge')).toBe('Merged.');
  expect(home.runGit(apiDir, 'ls-files')).toBe('refund.ts');
});

test.runIf(HAS_GIT)('offers to merge the work of each worker that was killed or closed in a worktree', async () => {
  const fixture = await createAcceptedOrder();
  const { home, api, apiDir, id } = fixture;
  editInWorktree(fixture, api, 'first');
  await api.killProcess();
  const successor = await createFakeSession(home, apiDir);
  expect((await successor.signalMailbox()).context).toMatch(/worked on it in the worktree \S+first/);
  await successor.mail('accept', id);
  editInWorktree(fixture, successor, 'second');
  await successor.runHook('window-closed', { reason: 'other' });

  const items = (await listMergeItems(home)).sort((a, b) => a.title.localeCompare(b.title));
  expect(items.map(({ title }) => title.split(' ')[3])).toEqual(['first', 'second']);
  expect(await executeChoice(home, items[0], 'merge')).toBe('Merged.');
  expect([home.runGit(apiDir, 'ls-files'), await listMergeItems(home)]).toEqual(['first.ts', [items[1]]]);
});

test.runIf(HAS_GIT)('lists a binary file and a file that is too large to compare', async () => {
  const { home, api, apiDir, id } = await createAcceptedOrder();
  home.write(join(apiDir, 'logo.png'), Buffer.alloc(8));
  home.write(join(apiDir, 'dump.sql'), 'x'.repeat(3_000_000));
  await api.mail('done', id, 'Added them');
  const { items } = await requestBoard(home, { expandedId: id });
  expect(items[0].details.slice(0, 2).map(({ text }) => text)).toEqual(['logo.png', 'dump.sql']);
});
