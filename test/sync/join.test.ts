// Creating a master, and joining one.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInstalledHome, Home, IS_LINUX, readTextFile, writeTestFile } from '../support/home.ts';
import { createHookGroup, createMachine, listSyncBackups } from './machines.ts';

test('sync is off until it is set up', async () => {
  const home = await createInstalledHome();
  expect(await home.runJson(['sync', 'status'])).toEqual({ state: 'off' });
  expect((await home.runBaton(['sync', 'push'])).stderr).toContain('install --sync');
});

test("a second machine is shown the master's values, takes them and keeps its own keys", async () => {
  const { dir, readMaster } = await createMachine();
  const second = new Home();
  second.write(second.settingsPath, { model: 'haiku', theme: 'dark' });
  second.writeConfig({ sync: { include: ['settings.json'], autoPush: false } });
  const { stdout } = await second.runPackage(['install', '--sync', dir]);
  expect(stdout).toMatch(/- model: "haiku"\n\+ model: "opus"[\s\S]*not pushed: theme/);
  expect(second.readSettings()).toMatchObject({
    model: 'opus',
    theme: 'dark',
    hooks: { SessionStart: expect.any(Array) },
  });
  expect(readMaster()).toEqual({ model: 'opus' });
});

test('a second machine can join a master that was made from no settings', async () => {
  const { dir } = await createMachine({ settings: {}, files: { 'CLAUDE.md': 'the rules' } });
  const second = await createMachine({ dir, settings: { model: 'haiku' } });
  expect([second.home.readSettings().model, second.readLocal(), await second.runStart()]).toEqual([
    'haiku',
    'the rules',
    '',
  ]);
});

test("a joining machine's own file is kept after the backups are pruned", async () => {
  const { dir, writeMaster } = await createMachine({ files: { 'CLAUDE.md': 'shared' } });
  const { home, readLocal, runSync } = await createMachine({ dir, files: { 'CLAUDE.md': '내 규칙' } });
  expect(readLocal()).toBe('shared');
  for (let n = 0; n < 22; n++) {
    writeMaster(`version ${n}`, 'CLAUDE.md');
    await runSync('pull');
  }
  expect([readLocal(), listSyncBackups(home).length]).toEqual(['version 21', 20]);
  expect(readTextFile(home.getPath('.claude/before-sync/CLAUDE.md'))).toBe('내 규칙');
});

test('a file that the master gains later does not replace one that this machine wrote', async () => {
  const { readLocal, writeLocal, writeMaster, runStart } = await createMachine();
  writeLocal('mine');
  writeMaster('theirs', 'CLAUDE.md');
  expect([await runStart(), readLocal()]).toEqual([expect.stringContaining('conflict: CLAUDE.md'), 'mine']);
});

test('shared sessions do not count as a master, and are never synced', async () => {
  const dir = join(new Home().root, 'master');
  writeTestFile(join(dir, 'baton-sessions/desk/digest.md'), 'a digest');
  const { home, readMaster, runSync } = await createMachine({
    dir,
    sync: { include: ['**/*.md'] },
    files: { 'CLAUDE.md': 'rules' },
  });
  await runSync('pull');
  expect([readMaster('CLAUDE.md'), existsSync(home.getPath('.claude/baton-sessions'))]).toEqual(['rules', false]);
  expect((await runSync('status')).stdout).not.toContain('baton-sessions');
});

test.runIf(IS_LINUX)('on a terminal, a joining machine is asked once about what waits', async () => {
  const { dir } = await createMachine({ settings: { hooks: { Stop: [createHookGroup('notify')] } } });
  const home = await createInstalledHome();
  const onSpawn = (child) =>
    child.stdout.on('data', (text) => {
      if (text.includes('Apply the changes that wait')) child.stdin.write('y');
    });
  const args = ['install', '--sync', dir, '--no-share'];
  const { stdout } = await home.runBaton(args, { isTerminal: true, input: null, onSpawn });
  expect(stdout).toMatch(/notify[\s\S]*Apply the changes that wait/);
  expect(home.readSettings().hooks.Stop).toContainEqual(createHookGroup('notify'));
});
