import { chmodSync, existsSync, rmSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { listManagedHooks } from '../../lib/claude-code/managed-entries.ts';
import { createClaudeFixture } from '../support/claude.ts';
import { createInstalledHome, IS_WINDOWS } from '../support/home.ts';

const getFindings = async (home, name, options) =>
  (await home.runJson(['doctor'], options)).filter(({ check }) => check === name);
const mergeSettings = (home, overrides) => home.write(home.settingsPath, { ...home.readSettings(), ...overrides });

test('on a healthy home it runs every hook, reports no error and changes nothing', async () => {
  const home = await createInstalledHome();
  home.writeNote(0, 'a note');
  await home.install();
  const { status, stdout } = await home.runBaton(['doctor', '--verbose']);
  expect([status, stdout.match(/ hooks +[\w-]+ .*\d+ ms/g).length]).toEqual([
    0,
    listManagedHooks(home.readSettings()).length,
  ]);
  expect(existsSync(home.getBatonPath('windows'))).toBe(false);
});

test('a missing hook and a duplicated one are named, with the command that fixes them', async () => {
  const home = await createInstalledHome();
  const { hooks } = home.readSettings();
  mergeSettings(home, {
    hooks: { ...hooks, SessionEnd: undefined, CwdChanged: [...hooks.CwdChanged, ...hooks.CwdChanged] },
  });
  const { status, stdout } = await home.runBaton(['doctor']);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /missing: session-end.*\n +run: baton install\n.*duplicated: cwd-changed.*\n +run: baton install/,
  );
});

test('a hook that cannot start is an error', async () => {
  const home = await createInstalledHome();
  rmSync(home.getBatonPath('runtime/session-end.cjs'));
  expect(await getFindings(home, 'hooks')).toContainEqual(
    expect.objectContaining({
      level: 'fault',
      text: expect.stringMatching(/^session-end failed/),
      fix: 'baton install',
    }),
  );
});

test('a missing file of the plugin is named', async () => {
  const home = await createInstalledHome();
  rmSync(home.getPath('.claude/skills/baton/SKILL.md'));
  expect(await getFindings(home, 'program')).toMatchObject([
    { level: 'warning', text: expect.stringContaining('SKILL.md'), fix: 'baton install' },
  ]);
});

test('a notes directory without a sandbox rule is a warning', async () => {
  const home = await createInstalledHome();
  home.write('vault/2027-01-01.md', 'a note');
  home.writeConfig({ notes: { dirs: ['~/vault'] } });
  const level = IS_WINDOWS ? 'ok' : 'warning';
  expect(await getFindings(home, 'wiring')).toMatchObject([{ level }]);
});

test("the log's newest error is shown", async () => {
  const home = await createInstalledHome();
  home.write(home.getBatonPath('baton.log'), `${new Date().toISOString()} notes: it broke\n`);
  expect(await getFindings(home, 'log')).toMatchObject([
    { level: 'warning', text: expect.stringContaining('it broke') },
  ]);
});

test.each([
  [{ disableAllHooks: true }, 'disableAllHooks'],
  [{ env: { CLAUDE_CODE_SAFE_MODE: '1' } }, 'env.CLAUDE_CODE_SAFE_MODE'],
  [{ env: { BATON: 'off' } }, 'env.BATON=off'],
])('%j in the settings is named', async (settings, key) => {
  const home = await createInstalledHome();
  mergeSettings(home, settings);
  expect(await getFindings(home, 'settings')).toMatchObject([
    { level: 'fault', text: expect.stringContaining(key), fix: expect.stringContaining('settings.json') },
  ]);
});

test.each([
  [{ disableAllHooks: true }, 'fault'],
  [{ allowManagedHooksOnly: true }, 'fault'],
  [{ strictPluginOnlyCustomization: ['hooks'] }, 'fault'],
  [{ strictPluginOnlyCustomization: ['mcp'] }, 'ok'],
])('managed settings with %j: %s', async (managed, level) => {
  const home = await createInstalledHome();
  home.write('.claude/remote-settings.json', managed);
  const text = expect.stringContaining(level === 'ok' ? 'hooks are on' : Object.keys(managed)[0]);
  expect(await getFindings(home, 'settings')).toMatchObject([{ level, text }]);
});

test('install reports managed settings that disable the hooks', async () => {
  const home = await createInstalledHome();
  home.write('.claude/remote-settings.json', { allowManagedHooksOnly: true });
  expect(await home.runPackage(['install'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('No session will run Baton'),
  });
});

test.skipIf(IS_WINDOWS).each([
  ['2.1.99', 'fault', "can't run Baton"],
  ['2.1.139', 'warning', 'recall on prompts need'],
  ['2.10.0', 'ok', '2.10.0'],
])('Claude Code %s: %s', async (version, level, text) => {
  const home = await createInstalledHome();
  chmodSync(home.write('bin/claude', `#!/bin/sh\necho '${version} (Claude Code)'\n`), 0o755);
  const env = { PATH: home.getPath('bin') + delimiter + home.env.PATH };
  expect(await getFindings(home, 'claude', { env })).toMatchObject([{ level, text: expect.stringContaining(text) }]);
});

test('prints what is wrong, one line for the rest, and no timings', async () => {
  const home = await createInstalledHome();
  home.write(home.getBatonPath('baton.log'), `${new Date().toISOString()} notes: it broke\n`);
  const { stdout } = await home.runBaton(['doctor']);
  expect(stdout).toMatch(/^warn +log .*it broke/m);
  expect(stdout.match(/^ok.*/gm)).toEqual([expect.stringMatching(/The other \d+ checks passed/)]);
});

test.each([
  ['true for the user and false for the project', { user: true, project: false }, '.', false],
  ['true for the user and false locally', { user: true, local: false }, '.', true],
  ['true in the subdirectory where the client starts', { subdirectory: true }, 'web', false],
  ['true for the project, when the client starts in a subdirectory', { project: true }, 'web', true],
])('agrees with the real client on disableAllHooks %s', async (_, values, directory, areHooksOn) => {
  const home = await createInstalledHome();
  home.writeNote(0, 'zebra crossing');
  home.createRepository('app');
  const cwd = home.createProject(`app/${directory}`);
  mergeSettings(home, { disableAllHooks: values.user });
  home.write('work/app/.claude/settings.json', { disableAllHooks: values.project });
  home.write('work/app/.claude/settings.local.json', { disableAllHooks: values.local });
  home.write('work/app/web/.claude/settings.json', { disableAllHooks: values.subdirectory });
  const { text } = await (await createClaudeFixture(home)).print('hello', { cwd });
  const [{ level }] = await getFindings(home, 'settings', { cwd });
  expect([text.includes('zebra crossing'), level === 'ok']).toEqual([areHooksOn, areHooksOn]);
});

test('reports a disabled plugin, which the real client does not load', async () => {
  const home = await createInstalledHome();
  const claude = await createClaudeFixture(home);
  const hasSkill = async () => (await claude.print('hello')).text.includes('remember or recall a decision');
  expect(await hasSkill()).toBe(true);
  mergeSettings(home, { enabledPlugins: { 'baton@skills-dir': false } });
  expect(await hasSkill()).toBe(false);
  expect(await getFindings(home, 'settings')).toMatchObject([{ text: expect.stringContaining('enabledPlugins') }]);
});
