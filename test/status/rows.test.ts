// `baton status`: a row for each project and worktree.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLiveSession } from '../board/fixtures.ts';
import { createInstalledHome, HAS_GIT, IS_LINUX } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';
import { BROKEN_SESSION, turn, writeSession } from '../support/transcripts.ts';

test.runIf(HAS_GIT)('sorts projects that need the user first, then by last activity', async () => {
  const { home, hq, api, apiDir } = await createMailFixture({ api: { mode: 'bypassPermissions' } });
  writeSession(home, turn('work', '환불 API를 끝냈습니다.'), { cwd: home.createProject('quiet') });
  writeSession(home, turn('work', 'Older work is done.'), { cwd: home.createProject('older'), minutesAgo: 90 });
  home.write(`${apiDir}/new.ts`, '');
  await hq.mail('send', 'api', 'Go');
  await api.signalMailbox();
  const rows = await home.runJson(['status']);
  expect(rows.slice(0, 2).find(({ name }) => name === 'api')).toMatchObject({
    path: apiDir,
    window: 'idle',
    needsPerson: true,
    branch: 'main',
    uncommitted: 1,
    mail: { received: 1, sent: 0, held: 1, objected: 0, overdue: 0 },
  });
  expect(rows.slice(2)).toMatchObject([
    { name: 'quiet', window: 'closed', lastActivity: expect.any(String), lastDid: '환불 API를 끝냈습니다.' },
    { name: 'older' },
  ]);
});

test('shows no text of a session that fuel cut excludes', async () => {
  const home = await createInstalledHome();
  writeSession(home, BROKEN_SESSION);
  const rows = await home.runJson(['status']);
  expect(rows).toMatchObject([{ name: 'app', lastDid: expect.stringContaining('is on file') }]);
  expect(JSON.stringify(rows)).not.toContain('zebra');
});

async function createWorktreeFixture() {
  const home = await createInstalledHome();
  const [api, dark] = [home.createRepository('api'), home.getPath('work/api-dark')];
  home.runGit(api, 'worktree', 'add', '-b', 'dark', dark);
  writeSession(home, turn('work', 'The main checkout is tidy.'), { cwd: api, minutesAgo: 90 });
  writeSession(home, turn('work', 'The dark theme is in.'), { cwd: dark });
  return { home, api, dark };
}

test.runIf(HAS_GIT)('a worktree has a row of its own, with its window, its branch and its session', async () => {
  const { home, api, dark } = await createWorktreeFixture();
  home.write(join(dark, 'src/new.ts'), '');
  createLiveSession(home, join(dark, 'src'), 'busy');
  expect(await home.runJson(['status'])).toMatchObject([
    {
      name: 'api-dark',
      path: dark,
      worktreeOf: api,
      window: 'working',
      branch: 'dark',
      uncommitted: 1,
      lastDid: 'The dark theme is in.',
    },
    { name: 'api', path: api, window: 'closed', branch: 'main', uncommitted: 0, lastDid: 'The main checkout is tidy.' },
  ]);
  expect((await home.runBaton(['status'])).stdout).toContain('api › api-dark');
});

test.runIf(HAS_GIT)('a deleted worktree has no row', async () => {
  const { home, dark } = await createWorktreeFixture();
  rmSync(dark, { recursive: true });
  expect(await home.runJson(['status'])).toMatchObject([{ name: 'api' }]);
});

test.runIf(HAS_GIT)("an excluded project's worktrees have no row", async () => {
  const { home, api, dark } = await createWorktreeFixture();
  createLiveSession(home, dark);
  home.writeConfig({ exclude: [api] });
  expect(await home.runJson(['status'])).toEqual([]);
});

test.runIf(IS_LINUX)('fits Korean text in 80 columns', async () => {
  const home = await createInstalledHome();
  const cwd = home.createProject('아주아주긴프로젝트이름입니다');
  writeSession(home, turn('a', '가나다라 '.repeat(7) + '마바사'.repeat(30)), { cwd });
  const lines = (await home.runBaton(['status'], { isTerminal: true })).stdout.trim().split('\r\n');
  expect(lines[1]).toContain('가나다라');
  expect(Math.max(...lines.map((line) => line.length + (line.match(/[가-힣]/g)?.length ?? 0)))).toBeLessThanOrEqual(80);
});

test('--watch prints each change to a pipe', async () => {
  const home = await createInstalledHome();
  writeSession(home, turn('a', 'The earlier work is done.'), { minutesAgo: 90 });
  const addLaterSession = (child) =>
    child.stdout.on('data', (text) =>
      text.includes('later') ? child.kill() : writeSession(home, turn('a', 'The later work is done.')),
    );
  expect((await home.runBaton(['status', '--watch'], { onSpawn: addLaterSession })).stdout).toMatch(
    /earlier[\s\S]*later/,
  );
});

test('--watch exits when its pipe is closed', async () => {
  const home = await createInstalledHome();
  expect((await home.runBaton(['status', '--watch'], { onSpawn: (child) => child.stdout.destroy() })).status).toBe(0);
});
