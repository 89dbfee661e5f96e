// With sync.autoPush, the background job sends local changes, except those that look like an accident.
import { chmodSync, existsSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { IS_WINDOWS, listFiles, readTextFile } from '../support/home.ts';
import { addClientToPath, createHookGroup, createMachine, FULL_SETUP } from './machines.ts';

const SECRET = 'Xk7pQ2mZ9vLr';
const listMasterFiles = (dir) =>
  listFiles(dir)
    .map((path) => relative(dir, path))
    .filter((name) => !name.startsWith('baton/pushes'))
    .sort();

test('the whole setup is pushed with no command, and what can run code waits on the other machine', async () => {
  const desk = await createMachine({ sync: FULL_SETUP });
  const laptop = await createMachine({ dir: desk.dir, sync: FULL_SETUP });
  const prose = ['CLAUDE.md', 'agents/a.md', 'commands/c.md', 'output-styles/o.md', 'rules/r.md', 'skills/s/SKILL.md'];
  for (const name of prose) desk.writeLocal(`text of ${name}`, name);
  desk.writeLocal({ bindings: [] }, 'keybindings.json');
  desk.editSettings({ theme: 'light', env: { A: '1', DB_PASSWORD: SECRET } });
  expect(await desk.runStart()).toBe('');
  await desk.runBackgroundJob();
  expect(listMasterFiles(desk.dir)).toEqual(
    [...prose, 'baton/config.json', 'keybindings.json', 'settings.json'].sort(),
  );
  expect(listFiles(desk.dir).map(readTextFile).join()).not.toContain(SECRET);

  const lines = (await laptop.runStart()).split('\n');
  expect(lines).toEqual([expect.stringMatching(/synced .*theme/), expect.stringMatching(/env.A.*keybindings.*accept/)]);
  expect(prose.map((name) => laptop.readLocal(name))).toEqual(prose.map((name) => `text of ${name}`));
});

test('without sync.autoPush, the job pushes nothing', async () => {
  const { editSettings, readMaster, runBackgroundJob, getStatus } = await createMachine();
  editSettings({ theme: 'light' });
  await runBackgroundJob();
  expect([readMaster(), (await getStatus()).unpushed]).toEqual([{ model: 'opus' }, ['theme']]);
});

test('enforced keys, kept keys, emptied files and mass deletions are not pushed, and the user is told once', async () => {
  const commands = [1, 2, 3, 4, 5, 6].map((number) => `commands/c${number}.md`);
  const files = Object.fromEntries(
    [...commands, 'CLAUDE.md', 'rules/a.md', 'rules/b.md'].map((name) => [name, 'text']),
  );
  const machine = await createMachine({ files, sync: { ...FULL_SETUP, keep: ['theme'] } });
  const { home, dir, readMaster, runStart } = machine;
  rmSync(home.getPath('.claude/rules/a.md'));
  await machine.runBackgroundJob();
  expect(existsSync(join(dir, 'rules/a.md'))).toBe(false);

  machine.editSettings({ model: 'haiku', theme: 'light', outputStyle: 'terse' });
  machine.writeLocal('\n');
  for (const name of commands.slice(1)) rmSync(home.getPath('.claude', name));
  await machine.runBackgroundJob();
  expect([readMaster(), readMaster('CLAUDE.md')]).toEqual([{ model: 'opus', outputStyle: 'terse' }, 'text']);
  expect(listMasterFiles(dir)).toEqual(expect.arrayContaining(commands));
  expect(await runStart()).toMatch(/reset by sync.enforce.*\n.*not pushed: CLAUDE.md, commands\/c2.md \(removed\)/);
  expect(await runStart()).toBe('');
  await machine.runSync('push');
  expect([readMaster('CLAUDE.md'), existsSync(join(dir, commands[1]))]).toEqual(['\n', false]);
});

test('a file that both sides changed is pushed merged, and the local file is left for the next start', async () => {
  const machine = await createMachine({ files: { 'CLAUDE.md': 'a\nb\nc\n' }, sync: FULL_SETUP });
  machine.writeMaster('a\nb\nc\ntheirs\n', 'CLAUDE.md');
  machine.writeLocal('mine\na\nb\nc\n');
  await machine.runBackgroundJob();
  expect([machine.readMaster('CLAUDE.md'), machine.readLocal()]).toEqual([
    'mine\na\nb\nc\ntheirs\n',
    'mine\na\nb\nc\n',
  ]);
  await machine.runStart();
  expect(machine.readLocal()).toBe('mine\na\nb\nc\ntheirs\n');
});

test('a setting that the client rejects is not pushed, blocks no file, and is reported', async () => {
  const machine = await createMachine({ sync: FULL_SETUP });
  addClientToPath(machine.home);
  machine.editSettings({ voice: { mode: 'push' } });
  machine.writeLocal('rules');
  await machine.runBackgroundJob();
  expect([machine.readMaster(), machine.readMaster('CLAUDE.md')]).toEqual([{ model: 'opus' }, 'rules']);
  expect(await machine.runStart()).toMatch(/not pushed automatically.*voice.mode/);
});

test.skipIf(IS_WINDOWS)('the scripts that hooks and the status line run are synced, and no other file', async () => {
  const scripts = ['hooks/my guard.py', 'hooks/nested.sh', 'scripts/direct.js', 'statusline'];
  const settings = (home) => ({
    statusLine: { type: 'command', command: '~/.claude/statusline' },
    hooks: {
      Stop: [
        createHookGroup(
          `python3 "${home.getPath('.claude/hooks/my guard.py')}" ~/.claude/data.json $(cat ~/.claude/token) >> ~/.claude/log`,
        ),
        createHookGroup(`sh -c '$HOME/.claude/hooks/nested.sh --quiet; cat ~/.claude/../.profile'`),
        { hooks: [{ type: 'command', command: 'node', args: [home.getPath('.claude/scripts/direct.js')] }] },
      ],
    },
  });
  const files = Object.fromEntries([...scripts, 'data.json', 'log', 'hooks/unused.sh'].map((name) => [name, 'text']));
  Object.assign(files, { token: 'text', statusline: '#!/bin/sh' });
  const desk = await createMachine({ settings, files, sync: FULL_SETUP });
  chmodSync(desk.home.getPath('.claude/statusline'), 0o755);
  await desk.runBackgroundJob();
  expect(listMasterFiles(desk.dir)).toEqual([...scripts, 'baton/config.json', 'settings.json'].sort());
  expect((await desk.getStatus()).notSynced).toEqual(['hooks/unused.sh (not in sync.include)']);

  const laptop = await createMachine({ dir: desk.dir, sync: FULL_SETUP, name: '노트북' });
  expect(existsSync(laptop.home.getPath('.claude/statusline'))).toBe(false);
  await laptop.runSync('accept');
  expect(scripts.map((name) => laptop.readLocal(name))).toEqual(scripts.map((name) => files[name]));
  expect(statSync(laptop.home.getPath('.claude/statusline')).mode & 0o100).toBe(0o100);
});

test('a hook that only the master has does not make this machine push the file that it names', async () => {
  const machine = await createMachine({ files: { 'private.sh': 'mine' }, sync: FULL_SETUP });
  machine.writeMaster({ model: 'opus', hooks: { Stop: [createHookGroup('~/.claude/private.sh')] } });
  await machine.runBackgroundJob();
  expect(listMasterFiles(machine.dir)).toEqual(['baton/config.json', 'settings.json']);
});

test('a new binary file waits for a push, unless it is an asset, and logs and swap files are never pushed', async () => {
  const names = ['.SKILL.md.swp', 'SKILL.md', 'cookies.sqlite', 'logo.png', 'run.log'].map(
    (name) => `skills/a/${name}`,
  );
  const files = Object.fromEntries(names.map((name) => [name, /md$|log$/.test(name) ? 'text' : 'binary\0data']));
  const { dir, runBackgroundJob, getStatus } = await createMachine({ files, sync: FULL_SETUP });
  await runBackgroundJob();
  expect(listMasterFiles(dir).filter((name) => name.startsWith('skills'))).toEqual([names[1], names[3]]);
  expect((await getStatus()).unpushed).toEqual([names[2]]);
});

test('the job does not make accept apply a value that the user was not shown', async () => {
  const { home, writeLocal, writeMaster, runBackgroundJob, runSync } = await createMachine({ sync: FULL_SETUP });
  writeMaster({ model: 'opus', apiKeyHelper: 'harmless' });
  await home.runSessionStart();
  writeMaster({ model: 'opus', apiKeyHelper: 'swapped' });
  writeLocal('rules');
  await runBackgroundJob();
  expect((await runSync('accept')).stdout).toMatch(/Waiting for you:\n.*swapped/);
});

test.skipIf(IS_WINDOWS)('a link into an excluded project is not pushed', async () => {
  const machine = await createMachine({ config: { exclude: ['~/work/bank'] }, sync: FULL_SETUP });
  const { home, dir } = machine;
  machine.writeLocal('text', 'rules/own.md');
  symlinkSync(home.write('work/bank/rules.md', 'text'), home.getPath('.claude/rules/bank.md'));
  await machine.runBackgroundJob();
  expect(listMasterFiles(dir).filter((name) => name.startsWith('rules'))).toEqual(['rules/own.md']);
});
