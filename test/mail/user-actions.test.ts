// The ledger side of the board's merge and stop keys.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLiveSession, executeChoice, getChoiceIds, listItems } from '../board/fixtures.ts';
import { HAS_GIT, readTextFile } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';

const findItem = async (home, choiceId) =>
  (await listItems(home)).find((item) => getChoiceIds(item).includes(choiceId));

test.runIf(HAS_GIT)(
  'lists unmerged work after it is verified, and aborts a conflicting merge without loss',
  async () => {
    const { home, hq, api, apiDir } = await createMailFixture();
    home.write('.gitconfig', '[user]\nname = Test\nemail = test@example.invalid\n');
    const commitFile = (directory, name, content) => {
      home.write(join(directory, name), content);
      home.runGit(directory, 'add', name);
      home.runGit(directory, 'commit', '-m', content);
    };
    commitFile(apiDir, 'draft.md', 'base');
    const { id } = await hq.mail('send', 'api', 'Fix');
    await api.mail('accept', id);
    const worktree = home.getPath('work/fix');
    home.runGit(apiDir, 'worktree', 'add', worktree);
    api.moveTo(worktree);
    commitFile(worktree, 'a.ts', 'worker');
    api.moveTo(apiDir);
    expect((await api.mail('done', id, 'Fixed')).unmergedBranch).toBe('fix');
    await hq.mail('verify', id);

    const staleItem = await findItem(home, 'merge');
    commitFile(worktree, 'b.ts', 'not displayed');
    expect(await executeChoice(home, staleItem, 'merge')).toContain('nothing was done');

    const worker = createLiveSession(home, worktree, 'busy');
    expect(await executeChoice(home, await findItem(home, 'merge'), 'merge')).toContain('still working');
    worker.setStatus('idle');

    commitFile(apiDir, 'a.ts', 'user');
    home.write(join(apiDir, 'draft.md'), 'unsaved');
    expect(await executeChoice(home, await findItem(home, 'merge'), 'merge')).not.toBe('Merged.');
    expect([home.runGit(apiDir, 'status', '--porcelain'), readTextFile(join(apiDir, 'draft.md'))]).toEqual([
      'M draft.md',
      'unsaved',
    ]);

    home.runGit(apiDir, 'worktree', 'remove', worktree);
    expect((await findItem(home, 'merge')).title).toContain('commits: 2');
    home.runGit(apiDir, 'merge', '--strategy=ours', '--no-edit', 'fix');
    expect(await findItem(home, 'merge')).toBeUndefined();
  },
);

test('keeps a stop in force through unrelated prompts, until the user answers', async () => {
  const { home, hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'Deploy');
  await api.signalMailbox();
  await api.mail('accept', id);
  const isStopped = async () =>
    (await api.runHook('pre-tool-use', { tool_name: 'Bash', tool_input: { command: 'ls' } })).continue === false;
  await executeChoice(home, await findItem(home, 'stop'), 'stop');
  await hq.mail('send', 'api', 'Another order');
  expect((await api.signalMailbox()).context).toContain('Another order');
  expect(await isStopped()).toBe(true);
  await api.submitPrompt('<task-notification>\n<task-id>b1</task-id>\n</task-notification>');
  expect([await isStopped(), await hq.signalMailbox()]).toEqual([true, undefined]);

  await executeChoice(home, await findItem(home, 'answer'), 'answer', '스테이징에만 배포해');
  expect([(await api.signalMailbox()).context, await isStopped()]).toEqual([
    expect.stringContaining('스테이징에만'),
    false,
  ]);
});
