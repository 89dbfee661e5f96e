// The questions and the output of a first install.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Home, IS_LINUX, listFiles, REPO_ROOT, readTextFile, runProcess, sleep } from '../support/home.ts';

const readConfig = (home) => JSON.parse(readTextFile(home.getBatonPath('config.json')));

test('install shows what a session will see, and how to get baton on PATH', async () => {
  const home = new Home();
  home.write(`vault/${new Date().toLocaleDateString('sv')}.md`, 'ship the parser');
  const { stdout } = await home.runPackage(['install', '--notes', home.getPath('vault')]);
  expect(stdout).toContain('> ship the parser');
  expect(stdout).toContain(home.getBatonPath('bin'));
  expect(JSON.parse(readTextFile(home.getBatonPath('config.json'))).notes.dirs).toEqual(['~/vault']);
  expect(JSON.parse(readTextFile(home.getBatonPath('runtime/config.schema.json'))).properties).toHaveProperty(
    'fuelCut',
  );
});

test('--inbound accept prints its risk', async () => {
  const home = new Home();
  const { stdout } = await home.runPackage(['install', '--inbound', 'accept']);
  expect(stdout).toMatch(/bypasses permissions[\s\S]*may need a restart/);
  expect(home.readSettings().crossSessionInbound).toBe('accept');
});

test('a user with no notes gets instructions for a first try', async () => {
  const { stdout } = await new Home().runPackage(['install']);
  expect(stdout).toMatch(/Notes are optional[\s\S]*where were we\?[\s\S]*baton doctor\n$/);
});

test('one line says that transcripts are kept, where, and how to limit that', async () => {
  const { stdout } = await new Home().runPackage(['install']);
  expect(stdout).toMatch(/^Transcripts .* kept indefinitely in .*baton.archive\. .*archive\.keepDays/m);
});

test('a new sync setup sends the whole setup, and pushes automatically', async () => {
  const home = new Home();
  home.write('.claude/commands/ship.md', 'Ship it.');
  await home.install('--sync', '~/master');
  expect(readTextFile(home.getPath('master/commands/ship.md'))).toBe('Ship it.');
  expect(readConfig(home).sync.autoPush).toBe(true);
});

describe('cleanupPeriodDays', () => {
  async function getKeepDaysAfterInstall(prepare) {
    const home = new Home();
    home.writeConfig({});
    await prepare(home);
    await home.install();
    return readConfig(home).archive?.keepDays;
  }
  const setCleanupPeriod = (home, days) => home.write(home.settingsPath, { cleanupPeriodDays: days });

  test.each([
    [7, 7],
    [30, undefined],
  ])('of %i gives a first install keepDays %s', async (days, expected) => {
    expect(await getKeepDaysAfterInstall((home) => setCleanupPeriod(home, days))).toBe(expected);
  });

  test("does not override the user's keepDays", async () => {
    expect(
      await getKeepDaysAfterInstall(
        (home) => setCleanupPeriod(home, 7) && home.writeConfig({ archive: { keepDays: null } }),
      ),
    ).toBe(null);
  });

  test('sets no limit in an upgrade', async () => {
    expect(await getKeepDaysAfterInstall(async (home) => setCleanupPeriod(await home.install(), 7))).toBeUndefined();
  });

  test('sets no limit on an archive that an uninstall left', async () => {
    const archived = (home) => home.write(home.getBatonPath('archive/app/old.jsonl.gz'), '');
    expect(await getKeepDaysAfterInstall((home) => archived(home) && setCleanupPeriod(home, 7))).toBeUndefined();
  });
});

describe.runIf(IS_LINUX)('on a terminal', () => {
  /** A first install that presses these keys at each question. */
  async function installWithAnswers(home, answers, flags = []) {
    const answer = (child) =>
      child.stdout.on('data', async (text) => {
        const question = Object.keys(answers).find((start) => text.includes(start));
        const keys = answers[question] ?? '';
        delete answers[question];
        for (const key of keys) await sleep(200).then(() => child.stdin.write(key));
      });
    const line = `stty cols 100 rows 40; node ${join(REPO_ROOT, 'dist/baton.cjs')} install ${flags.join(' ')}`;
    return runProcess('script', ['-qec', line, '/dev/null'], {
      cwd: home.app,
      env: home.env,
      input: null,
      onSpawn: answer,
    });
  }

  test('it offers the vaults that it finds, then sync, then sharing with what would leave the machine', async () => {
    const home = new Home();
    home.write('Documents/내 노트/.obsidian/app.json', '{}');
    const answers = {
      'Which daily notes': ' \r',
      'Sync your': 'y',
      'A directory that': '\r',
      'Let your other': 'y',
      'Also share transcripts': 'n',
    };
    expect((await installWithAnswers(home, answers)).stdout).toContain('can read');
    expect(readConfig(home)).toMatchObject({
      notes: { dirs: ['~/Documents/내 노트'] },
      sync: { dir: '~/sync/claude-config', share: true },
    });
  });

  test('with no directory selected, no notes are read, not even those in the default directory', async () => {
    const home = new Home();
    home.writeNote(0, 'my diary');
    await installWithAnswers(home, { 'Which daily notes': '\r', 'Sync your': 'n' });
    await home.runBaton(['note', 'a new entry']);
    expect(readConfig(home).notes.dirs).toEqual([]);
    const { context } = await home.runSessionStart();
    expect([context.includes('a new entry'), context.includes('my diary')]).toEqual([true, false]);
  });

  test('it asks for the key of an encrypted master, and does not echo it', async () => {
    const [desktop, laptop] = [new Home(), new Home()];
    laptop.writeConfig({ machine: 'laptop' });
    const flags = ['--sync', desktop.getPath('master'), '--share-transcripts'];
    await desktop.install(...flags);
    const { secretKey } = JSON.parse(readTextFile(desktop.getBatonPath('share-key.json')));
    expect(await laptop.runPackage(['install', ...flags])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('BATON_SHARE_KEY'),
    });
    expect(listFiles(laptop.dir)).toEqual([laptop.getBatonPath('config.json')]);

    const { stdout } = await installWithAnswers(laptop, { 'Paste the key': [secretKey, '\r'] }, flags);
    expect(readTextFile(laptop.getBatonPath('share-key.json'))).toContain(secretKey);
    expect(stdout).not.toContain(secretKey);
    expect(laptop.readSettings().permissions.deny).toEqual(['Read(~/.claude/baton/share-key.json)']);
  });

  test('an earlier sync setup gets the offer of a full sync once', async () => {
    const home = new Home();
    home.writeConfig({ sync: { dir: '~/master' } });
    home.write('master/settings.json', {});
    await installWithAnswers(home, { 'Turn that on': 'n' });
    expect(readConfig(home).sync).toEqual({ dir: '~/master', autoPush: false });
    expect((await installWithAnswers(home, {})).stdout).toContain('Already installed');
  });

  test('it offers to disable a hook that prints the notes', async () => {
    const home = new Home();
    const hooks = [{ type: 'command', command: 'cat ~/notes/daily/*.md' }];
    home.write(home.settingsPath, { hooks: { SessionStart: [{ hooks }] } });
    const { stdout } = await installWithAnswers(home, { 'Sync your': 'n', 'Disable that hook': 'y' });
    expect(stdout).toContain('Disabled 1 hook');
    expect(readTextFile(home.settingsPath)).not.toContain('cat ~/notes');
  });
});
