// What changed only in the master is applied here.
import { chmodSync, existsSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createClaudeFixture } from '../support/claude.ts';
import { CAN_INJECT, createFaultEnvironment } from '../support/faults.ts';
import { IS_LINUX, IS_WINDOWS, readTextFile } from '../support/home.ts';
import { createHookGroup, createMachine, listSyncBackups, WITH_DIRECTORIES } from './machines.ts';

test('key order, white space, BOM and line ends are not differences', async () => {
  const settings = { model: 'opus', permissions: { allow: ['A', 'B'] } };
  const { home, writeMaster, runStart } = await createMachine({ settings, files: { 'CLAUDE.md': 'one\ntwo\n' } });
  writeMaster('\uFEFFone\r\ntwo', 'CLAUDE.md');
  writeMaster(Buffer.from('\uFEFF{"permissions":{"allow":["B","A"]},\r\n"model":"opus"}', 'utf16le'));
  expect([await runStart(), listSyncBackups(home)]).toEqual(['', []]);
});

test('a change is backed up, applied and reported once: in one line to the user, and without advice to Claude', async () => {
  const { home, writeMaster } = await createMachine();
  writeMaster({ model: 'sonnet', outputStyle: 'terse' });
  expect((await home.runJson(['preview'])).message).toContain("next start will apply the master's model");
  const { context, message } = await home.runSessionStart();
  expect(message).toMatch(/^.*model \("opus" → "sonnet", from the next launch\), outputStyle.*baton sync undo$/);
  expect(context).toMatch(/model \(this session still runs the old model\), outputStyle \(this session keeps/m);
  expect(context).not.toContain('baton sync');
  expect(home.readSettings()).toMatchObject({ model: 'sonnet', outputStyle: 'terse' });
  expect(readTextFile(home.getBatonPath('backups', listSyncBackups(home)[0], 'files/settings.json'))).toContain('opus');
  expect((await home.runSessionStart()).message).toBe('');
});

test('keys that the master removed are removed; local-only keys and sync.keep are preserved', async () => {
  const settings = {
    model: 'opus',
    outputStyle: 'terse',
    permissions: { allow: ['Read', 'Edit'] },
    hooks: { Stop: [createHookGroup('shared')] },
  };
  const { home, editSettings, writeMaster, runSync } = await createMachine({
    settings,
    sync: { keep: ['model', 'env.LOCAL_*'] },
  });
  const Stop = [{ hooks: [...createHookGroup('shared').hooks, ...createHookGroup('mine').hooks] }];
  const managedHooks = home.readSettings().hooks;
  editSettings({
    permissions: { allow: ['Read', 'Edit', 'Mine'], deny: ['Bash(rm *)'] },
    hooks: { ...managedHooks, Stop },
  });
  writeMaster({ model: 'haiku', env: { LOCAL_A: 'x' }, permissions: { allow: ['Read'], deny: ['WebFetch'] } });
  await runSync('accept');
  expect(home.readSettings()).toMatchObject({
    model: 'opus',
    permissions: { allow: ['Read', 'Mine'], deny: ['Bash(rm *)', 'WebFetch'] },
    hooks: { ...managedHooks, Stop: [createHookGroup('mine')] },
  });
  expect([home.readSettings().outputStyle, home.readSettings().env]).toEqual([undefined, undefined]);
});

test.skipIf(IS_WINDOWS)('files are synced with their executable bit, and removals too', async () => {
  const { home, dir, writeMaster, writeLocal, runSync } = await createMachine({ sync: WITH_DIRECTORIES });
  const [script, own] = [home.getPath('.claude/skills/a/run.sh'), writeLocal('mine', 'skills/own.md')];
  chmodSync(writeMaster('#!/bin/sh', 'skills/a/run.sh'), 0o755);
  await runSync('accept');
  expect(statSync(script).mode & 0o100).toBe(0o100);
  rmSync(join(dir, 'skills'), { recursive: true });
  await runSync('accept');
  expect([existsSync(script), existsSync(own)]).toEqual([false, true]);
});

test.skipIf(IS_WINDOWS)(
  'on a drive that gives every file mode 777, Markdown is not treated as executable',
  async () => {
    const { home, writeMaster, readLocal, runStart } = await createMachine();
    chmodSync(writeMaster('rules', 'CLAUDE.md'), 0o777);
    await runStart();
    expect([readLocal(), statSync(home.getPath('.claude/CLAUDE.md')).mode & 0o100, await runStart()]).toEqual([
      'rules',
      0,
      '',
    ]);
  },
);

test.skipIf(IS_WINDOWS)("a pull writes through the user's own symlink", async () => {
  const { home, writeMaster, runSync } = await createMachine();
  symlinkSync(home.write('dotfiles/CLAUDE.md', 'old'), home.getPath('.claude/CLAUDE.md'));
  await runSync('push');
  writeMaster('new', 'CLAUDE.md');
  await home.runSessionStart();
  expect(lstatSync(home.getPath('.claude/CLAUDE.md')).isSymbolicLink()).toBe(true);
  expect(readTextFile(home.getPath('dotfiles/CLAUDE.md'))).toBe('new');
});

test.runIf(IS_LINUX)('a name in NFD on one machine and in NFC on another is one file', async () => {
  const [composed, decomposed] = ['NFC', 'NFD'].map((form) => 'commands/배포/が.md'.normalize(form));
  const mac = await createMachine({ sync: WITH_DIRECTORIES, files: { [decomposed]: 'one' } });
  const windows = await createMachine({ dir: mac.dir, sync: WITH_DIRECTORIES, files: { [composed]: 'one' } });
  windows.writeLocal('two', composed);
  windows.writeLocal('new', 'commands/배포/new.md');
  await windows.runSync('push');
  await mac.runStart();
  const namesIn = (root) => readdirSync(join(root, 'commands'), { recursive: true });
  expect(
    [mac.dir, mac.home.getPath('.claude'), windows.home.getPath('.claude')].map((root) => namesIn(root).length),
  ).toEqual([3, 3, 3]);
  expect([mac.readLocal(decomposed), (await mac.getStatus()).state]).toEqual(['two', 'in step']);
});

test('notices follow the configured language', async () => {
  const { writeMaster, runStart } = await createMachine({ config: { language: 'ko' } });
  writeMaster({ model: 'opus', theme: 'dark', apiKeyHelper: 'x' });
  expect(await runStart()).toMatch(/마스터에서 가져왔습니다: theme.*\n.*수락을 기다리는 .*apiKeyHelper \(추가됨\)/);
});

test('the real client lists a skill in the session whose start pulled it', async () => {
  const { home, writeMaster } = await createMachine({ sync: WITH_DIRECTORIES });
  writeMaster('---\ndescription: Ships the shop\n---\nShip it', 'skills/deploy/SKILL.md');
  const claude = await createClaudeFixture(home);
  expect((await claude.print('hello')).text).toContain('Ships the shop');
});

test.runIf(CAN_INJECT)('a start that times out after its backup leaves that backup to the next', async () => {
  const { home, writeMaster, runStart, runSync } = await createMachine();
  writeMaster({ model: 'sonnet' });
  await runStart({}, { env: createFaultEnvironment(home.getPath('.claude/.settings.json'), 'hang') });
  expect([home.readSettings().model, listSyncBackups(home).length]).toEqual(['opus', 1]);
  await runSync('pull');
  expect([home.readSettings().model, listSyncBackups(home).length]).toEqual(['sonnet', 1]);
  await runSync('undo');
  expect(home.readSettings().model).toBe('opus');
});
