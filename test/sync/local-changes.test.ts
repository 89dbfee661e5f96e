// A local change stays until it is pushed.
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IS_WINDOWS } from '../support/home.ts';
import { createMachine, NON_INTERACTIVE, WITH_DIRECTORIES } from './machines.ts';

const RULES = { 'CLAUDE.md': 'one\n' };

test('a new rule is kept through -p, a compaction and a start, and is reported once as not pushed', async () => {
  const { home, readLocal, writeLocal, runStart } = await createMachine({ files: RULES });
  writeLocal('one\n새 규칙\n');
  for (const _ of [1, 2]) expect(await runStart({}, NON_INTERACTIVE)).toBe('');
  const { message, context } = await home.runSessionStart({ source: 'compact' });
  expect(message).toMatch(/^[^\n]*not pushed: CLAUDE.md.*baton sync push$/);
  expect(context).not.toContain('push');
  expect([await runStart(), readLocal()]).toEqual(['', 'one\n새 규칙\n']);
  writeLocal('one\n새 규칙\nanother\n');
  expect(await runStart()).toContain('not pushed');
});

test('status and doctor name what is on one machine only, and advise a push, until it is pushed', async () => {
  const { home, editSettings, writeLocal, runSync, getStatus } = await createMachine({ sync: WITH_DIRECTORIES });
  editSettings({ theme: 'dark' });
  writeLocal('mine', 'commands/mine.md');
  await home.runSessionStart();
  const { stdout } = await runSync('status');
  expect(stdout).toMatch(/not pushed: theme, commands\/mine.md.*baton sync push/);
  expect(stdout).not.toMatch(/pull|Up to date/);
  const findings = (await home.runJson(['doctor'])).filter(({ check }) => check === 'sync');
  expect(findings).toMatchObject([{ text: expect.stringContaining('theme'), fix: 'baton sync push' }]);
  await runSync('push');
  expect((await getStatus()).state).toBe('in step');
});

test('a pull keeps edits and removals; --discard drops the named ones', async () => {
  const { home, editSettings, readLocal, writeLocal, runSync } = await createMachine({
    settings: { theme: 'dark', outputStyle: 'terse' },
    files: RULES,
  });
  editSettings({ theme: 'light', outputStyle: undefined });
  writeLocal('mine');
  await runSync('pull');
  expect([home.readSettings().theme, home.readSettings().outputStyle, readLocal()]).toEqual([
    'light',
    undefined,
    'mine',
  ]);
  await runSync('pull', '--discard', 'CLAUDE.md', 'outputStyle');
  expect([home.readSettings().theme, home.readSettings().outputStyle, readLocal()]).toEqual([
    'light',
    'terse',
    'one\n',
  ]);
  expect(await runSync('pull', '--discard', 'CLAUDE.dm')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('nothing to discard'),
  });
});

test('--discard takes a directory as a shell completes it', async () => {
  const files = { 'commands/a.md': 'one\n' };
  const { readLocal, writeLocal, runSync } = await createMachine({ files, sync: { include: ['commands'] } });
  writeLocal('mine', 'commands/a.md');
  await runSync('pull', '--discard', './commands/');
  expect(readLocal('commands/a.md')).toBe('one\n');
});

test("the model goes back to the master's at a launch, never at /clear or a compaction", async () => {
  const { home, editSettings, runStart } = await createMachine();
  editSettings({ model: 'haiku' });
  expect(await runStart({ source: 'clear' })).toMatch(/model \(goes back .* next launch\).*baton sync push/);
  for (const _ of [1, 2]) await home.runSessionStart({ source: 'compact' });
  expect(home.readSettings().model).toBe('haiku');
  expect(await runStart()).toMatch(/^.*model \("haiku" → "opus", reset by sync\.enforce.*baton sync undo$/);
  expect(home.readSettings().model).toBe('opus');
});

test('with sync.enforce at ["*"], every value that the master has is reset', async () => {
  const { home, editSettings, readLocal, writeLocal } = await createMachine({
    settings: { theme: 'dark' },
    files: RULES,
    sync: { enforce: ['*'] },
  });
  editSettings({ theme: 'light', outputStyle: 'terse' });
  writeLocal('mine');
  await home.runSessionStart();
  expect([home.readSettings().theme, home.readSettings().outputStyle, readLocal()]).toEqual(['dark', 'terse', 'one\n']);
});

test('what a -p run applied is reported once, at the next interactive start', async () => {
  const { home, writeMaster, runStart } = await createMachine();
  writeMaster({ model: 'sonnet' });
  for (const _ of [1, 2, 3]) await home.runSessionStart({}, NON_INTERACTIVE);
  const { message, context } = await home.runSessionStart();
  expect(message).toMatch(/earlier start: model \("opus" → "sonnet"\)/);
  expect(context).not.toContain('model');
  expect(await runStart()).toBe('');
});

test('emptied settings are restored, and are not pushed as removals', async () => {
  const settings = { model: 'opus', theme: 'dark', outputStyle: 'terse', permissions: { deny: ['WebFetch'] } };
  const { home, runSync, readMaster } = await createMachine({ settings });
  rmSync(home.settingsPath);
  await home.install('--no-mail');
  await runSync('push');
  await home.runSessionStart();
  expect([readMaster(), home.readSettings()]).toMatchObject([settings, settings]);
});

test('claude --resume counts as a launch, and /resume in an open window does not', async () => {
  const { home, editSettings } = await createMachine();
  const window = { env: { CLAUDE_PID: String(process.pid) } };
  await home.runSessionStart({}, window);
  editSettings({ model: 'haiku' });
  await home.runSessionStart({ source: 'resume' }, window);
  expect(home.readSettings().model).toBe('haiku');
  await home.runSessionStart({ source: 'resume' });
  expect(home.readSettings().model).toBe('opus');
});

test.skipIf(IS_WINDOWS)('files behind a link to an unmounted drive are not pushed as removed', async () => {
  const { home, readMaster, runSync } = await createMachine({
    sync: WITH_DIRECTORIES,
    files: { 'commands/x.md': 'x' },
  });
  renameSync(home.getPath('.claude/commands'), home.getPath('unplugged'));
  symlinkSync(home.getPath('drive'), home.getPath('.claude/commands'));
  expect([(await runSync('push')).stdout, readMaster('commands/x.md')]).toEqual([
    expect.stringContaining('broken link'),
    'x',
  ]);
});
