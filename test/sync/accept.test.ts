// Only changes that are known to be harmless are applied without `sync accept`.
import { existsSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { isInstructionOnly } from '../../lib/claude-code/instruction-files.ts';
import { createHookGroup, createMachine, WITH_DIRECTORIES } from './machines.ts';

describe('settings', () => {
  const settings = {
    model: 'opus',
    theme: 'dark',
    env: { HTTPS_PROXY: 'http://proxy.example.invalid:8080' },
    permissions: { deny: ['WebFetch'], allow: ['Read'], defaultMode: 'acceptEdits' },
    sandbox: { credentials: { files: [{ path: '~/.aws', mode: 'deny' }] } },
    enabledPlugins: { 'guard@market': true },
    hooks: { Stop: [createHookGroup('notify')] },
  };
  const permissions = (more) => ({ permissions: { ...settings.permissions, ...more } });
  let desk;
  beforeAll(async () => {
    desk = await createMachine({ settings });
  });

  test.each([
    ['voice.mode', { voice: { mode: 'push' } }],
    ['sandbox.filesystem.disabled', { sandbox: { ...settings.sandbox, filesystem: { disabled: true } } }],
    ['sandbox.credentials.files', { sandbox: {} }],
    ['env.CLAUDE_CODE_SAFE_MODE', { env: { ...settings.env, CLAUDE_CODE_SAFE_MODE: '1' } }],
    ['env.HTTPS_PROXY', { env: {} }],
    ['enabledPlugins.guard@market', { enabledPlugins: { 'guard@market': false } }],
    ['hooks.Stop', { hooks: {} }],
    ['hooks.Stop', { hooks: { Stop: [createHookGroup('notify'), createHookGroup('other')] } }],
    ['statusLine', { statusLine: { type: 'command', command: 'x' } }],
    ['disableAllHooks', { disableAllHooks: true }],
    ['cleanupPeriodDays', { cleanupPeriodDays: 1 }],
    ['idleCompaction', { idleCompaction: 'no' }],
    ['constructor', { constructor: 'x' }],
    ['language', { language: 'x'.repeat(300) }],
    ['permissions.allow', permissions({ allow: ['Read', 'Bash'] })],
    ['permissions.deny', permissions({ deny: [] })],
    ['permissions.deny', permissions({ deny: ['WebFetch', 'Bash(baton mail *)'] })],
    ['permissions.defaultMode', permissions({ defaultMode: 'bypassPermissions' })],
    ['permissions.disableBypassPermissionsMode', permissions({ disableBypassPermissionsMode: true })],
  ])('%s waits: %j', async (key, change) => {
    desk.writeMaster({ ...settings, ...change });
    expect(await desk.getStatus()).toMatchObject({ waiting: [key], changed: [] });
  });

  test('preferences and narrower permissions do not wait', async () => {
    const narrower = permissions({ deny: ['WebFetch', 'Edit'], ask: ['Bash'], allow: [], defaultMode: 'plan' });
    desk.writeMaster({ ...settings, ...narrower, model: 'sonnet', theme: undefined, verbose: true });
    const { waiting, changed } = await desk.getStatus();
    expect([waiting, changed.length]).toEqual([[], 7]);
  });
});

test('harmless changes apply, and a waiting one is reported at each start until it is accepted', async () => {
  const { home, writeMaster, runStart, runSync } = await createMachine();
  const before = home.readSettings();
  writeMaster({ model: 'sonnet', apiKeyHelper: 'x' });
  for (const _ of [1, 2, 3]) expect(await runStart()).toMatch(/apiKeyHelper.*baton sync accept/);
  expect(home.readSettings()).toEqual({ ...before, model: 'sonnet' });
  await runSync('accept');
  expect([home.readSettings().apiKeyHelper, await runStart()]).toEqual(['x', '']);
});

test('accept applies only the reported value, not a later one; sync.trust applies both', async () => {
  const { home, dir, writeMaster, runSync } = await createMachine();
  writeMaster({ model: 'opus', apiKeyHelper: 'harmless' });
  await home.runSessionStart();
  writeMaster({ model: 'opus', apiKeyHelper: 'swapped' });
  expect((await runSync('accept')).stdout).toMatch(/Waiting for you:\n.*swapped/);
  expect(home.readSettings().apiKeyHelper).toBeUndefined();
  home.writeConfig({ sync: { dir, trust: true } });
  await home.runSessionStart();
  expect(home.readSettings().apiKeyHelper).toBe('swapped');
});

test('a skill that holds a plugin or a script waits as a whole, and plain Markdown arrives', async () => {
  const { home, writeMaster, runStart, runSync } = await createMachine({ sync: WITH_DIRECTORIES });
  const held = ['skills/a/SKILL.md', 'skills/a/.claude-plugin/plugin.json', 'skills/b/SKILL.md', 'skills/b/run.py'];
  for (const name of [...held, 'skills/c/SKILL.md']) writeMaster('text', name);
  writeMaster('---\nallowed-tools: Bash\n---\ntext', 'commands/x.md');
  const existsLocally = (name) => existsSync(home.getPath('.claude', name));
  expect(await runStart()).toMatch(/can run code or grant tools.*baton sync accept/);
  expect([...held, 'commands/x.md', 'skills/c/SKILL.md'].filter(existsLocally)).toEqual(['skills/c/SKILL.md']);
  await runSync('accept');
  expect([...held, 'commands/x.md'].every(existsLocally)).toBe(true);
});

test.each([
  ['plain text with `code`, even `!`', true],
  [
    '---\nname: x\ndescription: Use when: asked\nargument-hint: [a] [b]\npaths:\n  - "*.ts"\n---\nbody\n\n---\nmore',
    true,
  ],
  ['Status: !`git status`', false],
  ['```!\ngit status\n```', false],
  ['---\nhooks:\n  Stop: []\n---\n', false],
  ['---\n"allowed-tools": Bash\n---\n', false],
  ['---\n{ permissionMode: bypassPermissions }\n---\n', false],
  ['\n---\nsome-new-power: true\n---\n', false],
  ['---\nname: a---b\nallowed-tools: Bash\n---\n', false],
  ['---\nname: [\n---\n', false],
])('%j contains only instructions: %s', async (text, expected) => {
  expect(await isInstructionOnly(text)).toBe(expected);
});

test.each([{}, { trust: true }])(
  'with no claude on PATH, a value that Baton cannot validate waits: %j',
  async (sync) => {
    const { home, writeMaster, runSync } = await createMachine({ sync });
    writeMaster({
      model: 'opus',
      voice: { mode: 'push' },
      env: { A: '1' },
      statusLine: { type: 'command', command: 5 },
    });
    await home.runSessionStart();
    expect((await runSync('accept')).stdout).toMatch(/voice.mode \(needs claude on PATH\), statusLine \(needs claude/);
    expect(home.readSettings()).toMatchObject({ env: { A: '1' } });
    expect([home.readSettings().voice, home.readSettings().statusLine]).toEqual([undefined, undefined]);
  },
);

test('a new file that may be a conflict copy waits, unless a machine pushed it', async () => {
  const options = {
    files: { 'commands/deploy.md': 'x', 'skills/a/SKILL.md': 'x' },
    sync: { ...WITH_DIRECTORIES, trust: true },
  };
  const desk = await createMachine(options);
  const laptop = await createMachine({ ...options, dir: desk.dir });
  desk.writeLocal('y', 'commands/deploy-staging.md');
  await desk.runSync('push');
  const copies = ['commands/deploy-thinkpad.md', 'commands/deploy (kopia 2026-09-06).md', 'skills/a-thinkpad/SKILL.md'];
  for (const name of copies) desk.writeMaster('stale', name);
  expect(await laptop.runStart()).toMatch(/synced .*deploy-staging.md.*\n.*may be a conflict copy/);
  expect((await laptop.getStatus()).waiting).toEqual(copies.toSorted());
});

test('accept does not apply a value that replaced the one that diff showed', async () => {
  const { writeMaster, runSync } = await createMachine();
  writeMaster({ model: 'opus', apiKeyHelper: 'harmless' });
  await runSync('diff');
  writeMaster({ model: 'opus', apiKeyHelper: 'swapped' });
  expect((await runSync('accept')).stdout).toMatch(/Waiting for you:\n.*swapped/);
});
