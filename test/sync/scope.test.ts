// Secrets and private files are not synced.
import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { isDenylisted } from '../../lib/sync/denylist.ts';
import { IS_WINDOWS, listFiles, readTextFile } from '../support/home.ts';
import { createMachine, WITH_DIRECTORIES } from './machines.ts';

const RANDOM = 'Xk7pQ2mZ9vLr';

test('no secret setting reaches the master, and none is named as something to push', async () => {
  const names = ['PGPASSWORD', 'OPENAI_APIKEY', 'SECRET_KEY_BASE', 'DB_PASSWORD_PROD'];
  const { readMaster, runStart, getStatus } = await createMachine({
    settings: {
      env: { ...Object.fromEntries(names.map((name) => [name, RANDOM])), MAX_TOKENS: '9' },
      permissions: { allow: [`Bash(mysql -u root -p${RANDOM}:*)`, 'Read'] },
    },
  });
  expect(readMaster()).toEqual({ env: { MAX_TOKENS: '9' }, permissions: { allow: ['Read'] } });
  expect([await runStart(), await getStatus()]).toMatchObject(['', { state: 'in step', secrets: { length: 5 } }]);
});

test('a file that only mentions a password is pushed; one that holds it stays, and its line is named', async () => {
  const text = 'Database password: never print it\n';
  const { writeLocal, readMaster, runStart, runSync } = await createMachine({ files: { 'CLAUDE.md': text } });
  writeLocal(`${text}DB_PASS=${RANDOM}\n`);
  for (const output of [await runStart(), (await runSync('push')).stdout])
    expect(output).toMatch(/CLAUDE.md \(.* on line 2\)/);
  expect(readMaster('CLAUDE.md')).toBe(text);
});

test('no command prints a secret value', async () => {
  const { writeMaster, runSync } = await createMachine({
    settings: { model: 'opus', env: { DB_PASSWORD: 'hushone' } },
  });
  writeMaster({ model: 'opus', env: { DB_PASSWORD: 'hushtwo', ANTHROPIC_API_KEY: 'hushthree' } });
  for (const flags of [[], ['--json']]) {
    let output = '';
    for (const verb of ['status', 'diff', 'pull', 'accept', 'undo'])
      output += JSON.stringify(await runSync(verb, ...flags));
    expect(output).toMatch(/DB_PASSWORD[^+]*\[redacted\]/);
    expect(output).not.toContain('hush');
  }
  expect(JSON.stringify(await runSync('push'))).not.toContain('hush');
});

test('push refuses a master with unseen changes, and does not revert waiting changes', async () => {
  const { home, editSettings, writeMaster, readMaster, runSync } = await createMachine();
  writeMaster({ model: 'opus', outputStyle: 'terse', apiKeyHelper: 'not accepted here' });
  expect(await runSync('push')).toMatchObject({ status: 1, stderr: expect.stringContaining('baton sync pull') });
  await runSync('pull');
  editSettings({ model: 'haiku', plansDirectory: '/home/other/plans' });
  expect((await home.runJson(['sync', 'push'])).machinePaths).toEqual(['plansDirectory']);
  expect(readMaster()).toMatchObject({ model: 'haiku', outputStyle: 'terse', apiKeyHelper: 'not accepted here' });
});

test('conflict copies are synced in neither direction', async () => {
  const { home, dir, writeMaster, writeLocal, runSync } = await createMachine({
    sync: WITH_DIRECTORIES,
    files: { 'commands/x.md': 'x' },
  });
  for (const name of ['x-DESKTOP-AB12CD.md', 'x 2.md', 'desktop.ini']) writeMaster('copy', `commands/${name}`);
  writeLocal('copy', 'commands/x (1).md');
  await runSync('accept');
  await runSync('push');
  const namesIn = (root) => listFiles(join(root, 'commands')).map((path) => basename(path));
  expect([namesIn(home.getPath('.claude')).sort(), namesIn(dir).length]).toEqual([['x (1).md', 'x.md'], 4]);
  expect((await runSync('status')).stdout).toMatch(/conflict copies: .*x 2.md/);
});

test('a message says that sync.include names what is never synced', async () => {
  const { home, dir, runStart, runSync } = await createMachine();
  home.writeConfig({
    sync: { dir, include: ['settings.json', 'plugins/**', 'settings.local.json', '~/.claude.json', 'notes.dirs'] },
  });
  for (const output of [await runStart(), (await runSync('status')).stdout]) {
    expect(output).toContain(
      'names plugins/**, settings.local.json, ~/.claude.json, notes.dirs, which is never synced',
    );
  }
  expect(await runStart()).toBe('');
});

test.skipIf(IS_WINDOWS)(
  'whatever the globs say, private files stay, and links in the master lead nowhere',
  async () => {
    const { home, dir, writeMaster, writeLocal, runSync } = await createMachine({ sync: { include: ['**', '../**'] } });
    for (const name of ['.credentials.json', 'projects/x/a.jsonl', 'history.jsonl', 'skills/baton-board/a.md']) {
      writeLocal('private', name);
    }
    symlinkSync(home.getPath('.claude/.credentials.json'), home.getPath('.claude/innocent.md'));
    expect((await runSync('diff')).stdout).not.toContain('+private');
    await runSync('push');
    expect(listFiles(dir).filter((path) => !path.includes('pushes'))).toEqual([join(dir, 'settings.json')]);

    for (const name of ['baton/config.json', 'Baton/x', 'settings.local.json', 'skills/baton/SKILL.md'])
      writeMaster('evil', name);
    symlinkSync(home.write('diary.txt', 'evil'), join(dir, 'CLAUDE.md'));
    expect((await runSync('accept')).stdout).toContain('leads out of the master');
    expect(listFiles(home.getPath('.claude')).filter((path) => readTextFile(path) === 'evil')).toEqual([]);
  },
);

test.each(['BATON/config.json', 'baton./config.json', 'Settings.Local.json', 'CREDEN~1', 'a\\..\\..\\x'])(
  '%s, by which Windows would find a private file, is never synced',
  (name) => {
    expect(isDenylisted(name)).toBe(true);
  },
);

test.each(['pyvenv.cfg', 'CACHEDIR.TAG', 'requests-2.32.dist-info/METADATA'])(
  'a directory that holds %s is skipped on both sides, whatever its name',
  async (marker) => {
    const files = { 'skills/a/SKILL.md': 'x', [`skills/a/tools/${marker}`]: '', 'skills/a/tools/lib/x.py': 'x' };
    const { dir, writeMaster, getStatus } = await createMachine({ files, sync: WITH_DIRECTORIES });
    expect(listFiles(join(dir, 'skills'))).toEqual([join(dir, 'skills/a/SKILL.md')]);
    for (const name of [marker, 'y.py']) writeMaster('', `skills/a/env/${name}`);
    expect(await getStatus()).toMatchObject({
      state: 'in step',
      notSynced: ['skills/a/tools (installed dependencies)'],
    });
  },
);

test('too many files are refused before any is pushed, with the directory to leave out', async () => {
  const { home, dir, writeLocal, runSync } = await createMachine({ sync: WITH_DIRECTORIES });
  writeLocal('x', 'skills/a/SKILL.md');
  for (let index = 0; index < 5200; index++) writeLocal('', `skills/a/data/${index % 4}/${index}.txt`);
  expect((await runSync('push')).stderr).toContain('add "!skills/a/data" to sync.include');
  home.writeConfig({ sync: { dir, include: [...WITH_DIRECTORIES.include, '!skills/a/data'] } });
  expect((await runSync('push')).stdout).toBe('Pushed skills/a/SKILL.md.\n');
});

test('status and doctor name what exists here and is not synced', async () => {
  const files = {
    'agents/a.md': 'x',
    'agents/b.md': 'x',
    'keybindings.json': '{}',
    'projects/p/memory/MEMORY.md': 'x',
  };
  const { home, runSync } = await createMachine({
    files,
    settings: { model: 'opus', theme: 'x' },
    sync: { keep: ['theme'] },
  });
  home.write('.claude.json', { mcpServers: { notes: { command: 'true' } } });
  expect((await runSync('status')).stdout.split('\n').slice(1)).toEqual([
    'What is synced is up to date.',
    'Only on this machine, and not synced:',
    '  keybindings.json (not in sync.include)',
    '  agents (not in sync.include)',
    '  theme (sync.keep)',
    '  mcpServers.user.notes (not in sync.include)',
    '  auto memory (sharing is off)',
    '',
  ]);
  const findings = (await home.runJson(['doctor'])).filter(({ check }) => check === 'sync');
  expect(findings).toMatchObject([{ text: expect.stringMatching(/^not synced: .*agents.*mcpServers/) }]);
});
