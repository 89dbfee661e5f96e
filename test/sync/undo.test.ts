import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CAN_INJECT, createFaultEnvironment } from '../support/faults.ts';
import { readTextFile } from '../support/home.ts';
import { createMachine, listSyncBackups } from './machines.ts';

test('undo restores the backup, and persists until the master changes again', async () => {
  const { home, writeMaster, runStart, runSync, getStatus } = await createMachine();
  const before = readTextFile(home.settingsPath);
  writeMaster({ model: 'sonnet' });
  writeMaster('rules', 'CLAUDE.md');
  await home.runSessionStart();
  await runSync('undo');
  expect(await runStart()).toBe('');
  expect([readTextFile(home.settingsPath), existsSync(home.getPath('.claude/CLAUDE.md'))]).toEqual([before, false]);
  expect((await getStatus()).undone).toEqual(['model', 'CLAUDE.md']);
  writeMaster({ model: 'haiku' });
  await home.runSessionStart();
  expect(home.readSettings().model).toBe('haiku');
});

test('undo reverts one pull at a time and keeps later edits; a pull reapplies all of them', async () => {
  const { home, editSettings, readLocal, writeLocal, writeMaster, runStart, runSync } = await createMachine({
    files: { 'CLAUDE.md': 'a\n\nb\n' },
  });
  for (const step of ['one', 'two']) {
    writeMaster({ model: step });
    writeMaster(`a\n\nb\n${step}\n`, 'CLAUDE.md');
    await home.runSessionStart();
  }
  editSettings({ theme: 'light' });
  writeLocal(`mine\n${readLocal()}`);
  const now = () => [home.readSettings().model, home.readSettings().theme, readLocal()];
  expect((await runSync('undo')).stdout).toContain('1 earlier pull');
  expect(now()).toEqual(['one', 'light', 'mine\na\n\nb\none\n']);
  await runSync('undo');
  await runStart();
  expect(now()).toEqual(['opus', 'light', 'mine\na\n\nb\n']);
  expect((await runSync('undo')).stderr).toContain('no pull to undo');
  await runSync('pull');
  expect(now()).toEqual(['two', 'light', 'mine\na\n\nb\ntwo\n']);
});

test('undo leaves a file whose pulled lines were edited since', async () => {
  const { home, readLocal, writeLocal, writeMaster, runSync } = await createMachine({ files: { 'CLAUDE.md': 'old' } });
  writeMaster('new', 'CLAUDE.md');
  await home.runSessionStart();
  writeLocal('mine');
  expect([(await runSync('undo')).stdout, readLocal()]).toEqual([
    expect.stringMatching(/edited since.*backups/),
    'mine',
  ]);
});

test("undo and then push makes this machine's model the master's", async () => {
  const { home, editSettings, readMaster, runStart, runSync } = await createMachine();
  editSettings({ model: 'haiku' });
  await home.runSessionStart();
  await runSync('undo');
  await home.runSessionStart();
  await runSync('push');
  expect([readMaster(), await runStart(), home.readSettings().model]).toEqual([{ model: 'haiku' }, '', 'haiku']);
});

test.runIf(CAN_INJECT).each(['mode', 'drive'])(
  'a pull that fails on a read-only %s is reported in one line, and leaves no backup',
  async (kind) => {
    const { home, readLocal, writeMaster, runStart, runSync } = await createMachine({ files: { 'CLAUDE.md': 'old' } });
    writeMaster({ model: 'sonnet' });
    await home.runSessionStart();
    writeMaster('new', 'CLAUDE.md');
    if (kind === 'mode') chmodSync(home.getPath('.claude/CLAUDE.md'), 0o444);
    const options =
      kind === 'drive' ? { env: createFaultEnvironment(home.getPath('.claude/.CLAUDE.md'), 'read-only') } : {};
    for (let n = 0; n < (kind === 'drive' ? 21 : 2); n++) {
      expect(await runStart({}, options)).toMatch(/^[^\n]*CLAUDE.md \(read-only[^\n]*$/);
    }
    expect([readLocal(), listSyncBackups(home).length]).toEqual(['old', 1]);
    await runSync('undo');
    expect(home.readSettings().model).toBe('opus');
  },
);
