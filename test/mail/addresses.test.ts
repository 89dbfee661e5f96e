// Address resolution, also after a directory or a session has moved.
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CAN_INJECT, createFaultEnvironment } from '../support/faults.ts';
import { HAS_GIT } from '../support/home.ts';
import { createFakeSession, createMailFixture } from '../support/mail-fixture.ts';
import * as t from '../support/transcripts.ts';

test('an unknown or ambiguous project is refused with the candidates; one from before the install is found', async () => {
  const { home, hq } = await createMailFixture();
  expect((await hq.run('mail', 'send', 'nope', 'x')).stderr).toMatch(/No project "nope".*api/);
  const sameNameDirectories = ['수학/web', '작명/web'].map((name) => home.createProject(name));
  for (const cwd of sameNameDirectories) t.writeSession(home, t.turn('a', 'b'), { cwd });
  expect((await hq.run('mail', 'send', 'web', 'x')).stderr).toMatch(/ambiguous(?=.*수학)(?=.*작명)/);
  t.writeSession(home, t.turn('a', 'b'), { cwd: home.createProject('private/web') });
  home.writeConfig({ exclude: ['work/private'] });
  expect((await hq.run('mail', 'send', 'web', 'x')).stderr).toMatch(/ambiguous(?!.*work.private)/);

  expect(await hq.mail('send', '작명/web', 'by its end')).toMatchObject({ state: 'queued', windowOpen: false });
  await hq.mail('send', sameNameDirectories[0], 'by its path');
  expect(await home.runJson(['mail', 'list'], { cwd: sameNameDirectories[0] })).toMatchObject([
    { intent: 'by its path' },
  ]);
});

test.runIf(HAS_GIT)('a worktree is an address of its own, and two checkouts can write to each other', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  home.runGit(apiDir, 'worktree', 'add', '../api-dark');
  const worktreeSession = await createFakeSession(home, home.getPath('work/api-dark'));
  const { id } = await hq.mail('send', '../api-dark', 'for the worktree');
  expect([await api.signalMailbox(), (await api.run('mail', 'accept', id)).status]).toEqual([undefined, 1]);
  expect((await worktreeSession.signalMailbox()).context).toContain('for the worktree');

  await worktreeSession.mail('send', 'api', 'for the main checkout');
  expect((await api.signalMailbox()).context).toMatch(/from api-dark[\s\S]*for the main checkout/);
  await api.killProcess();
  expect((await hq.mail('send', 'api', 'nobody is there')).windowOpen).toBe(false);
});

test.runIf(HAS_GIT)('a removed worktree does not resolve to the repository around it', async () => {
  const { home, hq, apiDir } = await createMailFixture();
  home.runGit(apiDir, 'worktree', 'add', '.claude/worktrees/dark');
  await createFakeSession(home, join(apiDir, '.claude/worktrees/dark'));
  home.runGit(apiDir, 'worktree', 'remove', '.claude/worktrees/dark');
  expect((await hq.run('mail', 'send', 'dark', 'x')).stderr).toContain('No project "dark"');
});

test('a session that moves gets the mail of its new directory, and completes what it had accepted', async () => {
  const { home, hq, api } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'begun before');
  await api.mail('accept', id);
  api.moveTo(home.createProject('blog'));
  await api.type('hello');
  expect((await hq.mail('send', 'api', 'for the old place')).windowOpen).toBe(false);
  expect((await hq.mail('send', '../blog', 'for the new place')).windowOpen).toBe(true);
  const { context } = await api.signalMailbox();
  expect([context.includes('for the new place'), context.includes('for the old place')]).toEqual([true, false]);
  await hq.mail('answer', id, 'go on');
  expect((await api.signalMailbox()).context).toContain('go on');
  expect((await api.mail('done', id, 'Finished')).state).toBe('done');
});

test.each([
  ['is moved', (home) => renameSync(home.getPath('work/top/old'), home.getPath('work/top/new')), 'work/top/new'],
  ['becomes part of a repository', (home) => home.createRepository('top'), 'work/top'],
])('waiting mail follows a directory that %s', async (_, change, after) => {
  const { home, hq } = await createMailFixture();
  const { id } = await hq.mail('send', home.createProject('top/old'), 'Follow me');
  change(home);
  const session = await createFakeSession(home, home.getPath(after));
  expect((await session.signalMailbox()).context).toContain('Follow me');
  await session.mail('accept', id);
  await session.mail('done', id, 'Found');
  expect((await hq.signalMailbox()).message).toContain('is done (Found)');
  expect(await session.mail('list')).toMatchObject([{ id, state: 'done' }]);
});

test('a name from `projects` is an address, and the briefing names what mail reaches', async () => {
  const { home, hq } = await createMailFixture();
  const cwd = home.createProject('naming');
  home.createRepository('bank');
  await createFakeSession(home, home.getPath('work/bank'));
  home.writeConfig({ projects: { '작명 앱': '~/work/naming' }, exclude: ['~/work/bank'] });
  await hq.mail('send', '작명 앱'.normalize('NFD'), 'by its other name');
  expect(await home.runJson(['mail', 'list'], { cwd })).toMatchObject([{ intent: 'by its other name' }]);
  expect((await home.runSessionStart()).additionalContext).toMatch(/`baton mail send` reaches.*: 작명 앱, api$/m);
});

test('several projects each get their own message, and the sender one view of the answers', async () => {
  const { home, hq, api } = await createMailFixture();
  const blog = await createFakeSession(home, home.createProject('blog'));
  expect((await hq.run('mail', 'send', 'api,nope', 'x')).status).toBe(1);
  const [toApi, toBlog] = await hq.mail('send', 'api, blog', 'Which Node?', '--grade', 'ASK');
  expect(await api.mail('list')).toMatchObject([{ id: toApi.id }]);
  await api.mail('done', toApi.id, '20');
  await blog.mail('done', toBlog.id, '22');
  const view = /> api \(\w+\) done: 20\n> blog \(\w+\) done: 22/;
  expect((await hq.signalMailbox()).context).toMatch(view);
  expect((await hq.run('mail', 'read', toBlog.id)).stdout).toMatch(view);
  expect((await hq.mail('send', '--all', 'Update')).map(({ to }) => to).sort()).toEqual(['api', 'blog']);
});

test('a deleted project is no longer named at a start, after maintenance has run', async () => {
  const { home, hq } = await createMailFixture();
  await createFakeSession(home, home.createProject('blog'));
  home.writeConfig({ projects: { blog: '~/work/blog' } });
  await hq.mail('send', 'api', 'Work');
  expect((await home.runSessionStart()).additionalContext).toMatch(/reaches.*: blog, api$/m);
  rmSync(home.getPath('work/blog'), { recursive: true });
  await t.endSession(home, {});
  expect((await home.runSessionStart()).additionalContext).toMatch(/reaches.*: api$/m);
});

test.runIf(CAN_INJECT)('a start does not access another project, whose drive may block', async () => {
  const { home, hq } = await createMailFixture();
  await hq.mail('cancel', (await hq.mail('send', 'api', 'Work')).id);
  const { context, message, status } = await home.runSessionStart(
    {},
    { env: createFaultEnvironment(home.getPath('work/api'), 'hang') },
  );
  expect({ context, message, status }).toEqual({
    context: expect.stringMatching(/reaches.*: api$/m),
    message: '',
    status: 0,
  });
});
