// Every installed hook, under every fault: it ends by itself, prints valid JSON or nothing (`home.runHook` parses it),
// keeps its healthy sections, loses no data and leaves no process behind. How soon it ends is measured in bench/.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CAN_INJECT, createFaultEnvironment, listBatonProcesses } from '../support/faults.ts';
import { createFullHome, expectNothingLost, expectSections, SECTIONS } from '../support/full-home.ts';
import {
  getDateDaysAgo,
  IS_LINUX,
  listFiles,
  readTextFile,
  runProcess,
  sleep,
  waitUntil,
  writeTestFile,
} from '../support/home.ts';
import { reply, scriptPrompt, times, toolCall, turn, writeSession } from '../support/transcripts.ts';

/** Far beyond the deadline: a hook that is still running then would never exit. */
const HANG_TIMEOUT_MS = 15_000;

/** Runs every hook, and returns the result of SessionStart. */
async function runEveryHook({ home, past }, { isStdoutClosed, ...options } = {}) {
  const hooks = home.listHooks();
  const fields = {
    source: 'startup',
    prompt: 'hi',
    tool_name: 'Bash',
    tool_input: { to: 'hq', message: '[ASK] origin:lc - x', command: 'ls' },
  };
  const runHook = async (hookEntry) => {
    const isEnd = hookEntry.entry === 'session-end';
    const killAt = Date.now() + HANG_TIMEOUT_MS;
    const result = await home.runHook(
      '',
      { ...fields, transcript_path: isEnd ? past.path : undefined },
      { hookEntry, timeout: HANG_TIMEOUT_MS, ...options },
    );
    // One that had to kill itself has printed JSON first. Only FileChanged may exit with 2, which wakes the window.
    const hasEnded = result.signal
      ? result.stdout !== '' || (isStdoutClosed === true && Date.now() < killAt)
      : result.status === 0 || (result.status === 2 && hookEntry.asyncRewake);
    expect(hasEnded, `${hookEntry.entry}: ${JSON.stringify(result)}`).toBe(true);
    return result;
  };
  const start = await runHook(hooks[0]);
  writeTestFile(home.getBatonPath('mail/acting/current'), 'woken');
  await Promise.all(hooks.slice(1).map(runHook));
  await waitUntil(() => listBatonProcesses(home).length === 0);
  return start;
}

describe.runIf(IS_LINUX)('streams and environment', () => {
  const json = (home) => JSON.stringify({ cwd: home.app, source: 'startup' });
  test.each([
    ['stdin closed', () => ({ stdio: ['ignore', 'pipe', 'pipe'] })],
    ['stdin empty', () => ({ input: '' })],
    ['stdin silent and never closed', () => ({ input: null })],
    ['stdin whole but never closed', (home) => ({ input: null, onSpawn: (child) => child.stdin.write(json(home)) })],
    ['stdin garbage', () => ({ input: randomBytes(9000) })],
    [
      'stdin of the wrong types',
      () => ({
        input: '{"cwd":5,"session_id":"../../x","tool_input":[],"prompt":{}}',
        env: { CLAUDE_CODE_SESSION_ID: '../../x' },
      }),
    ],
    ['stdin huge', () => ({ input: Buffer.alloc(60e6, '}') })],
    ['a broken NODE_OPTIONS', () => ({ env: { NODE_OPTIONS: '--require /nowhere.js --nonsense' } })],
  ])('%s', async (_, optionsFor) => {
    const world = await createFullHome();
    expectSections(await runEveryHook(world, optionsFor(world.home)));
    await expectNothingLost(world);
  });

  test('a hook exits when stdout is closed early', async () => {
    const world = await createFullHome();
    await runEveryHook(world, { isStdoutClosed: true, onSpawn: (child) => child.stdout.destroy() });
    await expectNothingLost(world);
  });

  // From Node 24 on, a forced exit can deadlock with V8's compiler threads.
  test.each(['--hook session-start', '--hook session-end', '--hook archiver', 'status', 'mail --help', 'nonsense'])(
    '%s ends without forcing Node to',
    async (words) => {
      const { home, past } = await createFullHome();
      const probe = home.write('probe.cjs', "process.once('beforeExit', () => console.error('ended by itself'))");
      const args = ['--require', probe, home.getBatonPath('runtime/baton.cjs'), ...words.split(' ')];
      const input = JSON.stringify({ cwd: home.app, session_id: past.id, transcript_path: past.path });
      expect((await runProcess(process.execPath, args, { input, env: home.env })).stderr).toContain('ended by itself');
    },
  );

  test('a start succeeds after the system clock is set back', async () => {
    const world = await createFullHome();
    const { home } = world;
    await runEveryHook(world);
    const future = new Date(Date.now() + 400 * 86_400_000);
    for (const path of listFiles(home.getBatonPath())) utimesSync(path, future, future);
    writeTestFile(home.getBatonPath('locks', `sync+${process.pid}+${+future}`), '');
    writeTestFile(join(world.dirs.master, 'settings.json'), { model: 'opus' });
    writeSession(home, turn('the request of the future', 'ok'), { minutesAgo: -1e5 });
    expectSections(await runEveryHook(world));
    await expectNothingLost(world);
  });
});

describe.runIf(CAN_INJECT)('directories', () => {
  const directories = ['notes', 'master', 'mail', 'project', 'transcripts'];
  test.each(
    directories.flatMap((name) => [
      [name, 'hang'],
      [name, 'deny'],
    ]),
  )('%s: %s', async (name, fault) => {
    const world = await createFullHome();
    // A project whose own settings can't be read holds its mail.
    const start = await runEveryHook(world, { env: createFaultEnvironment(world.dirs[name], fault) });
    expectSections(start, name, name === 'project' && 'mail', name === 'project' && fault === 'hang' && 'transcripts');
    if (name !== 'project') expect(start.message).toMatch(/baton (doctor|sync status)/);
    if (name !== 'project') await expectNothingLost(world);
  });

  test.each(directories)('%s: missing', async (name) => {
    const world = await createFullHome();
    rmSync(world.dirs[name], { recursive: true });
    expectSections(await runEveryHook(world), name);
  });

  test('a note that blocks on open does not hide the other note', async () => {
    const world = await createFullHome();
    const stuck = world.home.writeNote(0, 'a cloud placeholder');
    expectSections(await runEveryHook(world, { env: createFaultEnvironment(stuck, 'hang') }));
  });

  test('the seat belt asks when reading its config times out', async () => {
    const { home } = await createFullHome();
    writeTestFile(home.getBatonPath('mail/acting/current'), 'woken');
    const call = { tool_name: 'Bash', tool_input: { command: 'npm publish' } };
    const env = createFaultEnvironment(home.getBatonPath('config.json'), 'hang');
    expect((await home.runHook('pre-tool-use', call, { env })).permissionDecision).toBe('ask');
  });

  test('a start completes when up-to-date synced directories begin to block', async () => {
    const world = await createFullHome();
    const { home, dirs } = world;
    home.writeConfig({
      mail: { dir: dirs.mail },
      sync: { dir: dirs.master, include: ['settings.json', 'commands/**'] },
    });
    for (let n = 0; n < 30; n++) writeTestFile(join(dirs.master, `commands/${n}.md`), 'a command');
    const lastLook = () => listFiles(home.getBatonPath('cache')).map(readTextFile).join();
    await waitUntil(() => home.runSessionStart().then(() => lastLook().includes('29.md')));
    for (const directory of [join(dirs.master, 'commands'), home.getPath('.claude/commands')]) {
      const start = await home.runSessionStart(
        {},
        { env: createFaultEnvironment(directory, 'hang'), timeout: HANG_TIMEOUT_MS },
      );
      expectSections(start, 'master');
      expect(start.message).toContain('sync changed nothing');
    }
  });

  test('corrupt files in every directory break no hook', async () => {
    const world = await createFullHome();
    const { home, dirs, past } = world;
    const boxes = listFiles(join(dirs.mail, 'boxes')).map((path) => join(path, '..'));
    const places = [
      (n) => join(dirs.notes, 'daily', `${getDateDaysAgo(0)}-${n}.md`),
      (n) => join(dirs.master, 'commands', `${n}.md`),
      (n) => join(dirs.mail, 'ledger', `00000000000${n}`, 'message.md'),
      (n) => join(dirs.project, '.git/worktrees', `${n}`, 'gitdir'),
      (n) => join(past.path, `../junk${n}.jsonl`),
    ];
    for (const place of places) {
      for (const n of [0, 1]) rmSync(writeTestFile(place(n), ''));
      execFileSync('mkfifo', [place(0)]);
      symlinkSync(place(1), place(1));
      writeTestFile(place(2), randomBytes(50_000));
      truncateSync(writeTestFile(place(3), ''), place === places[4] ? 50e6 : 2 ** 30);
    }
    for (const box of boxes) for (const n of [0, 1, 2, 3]) writeTestFile(join(box, `00000000000${n}.in`), '');
    home.writeConfig({
      mail: { dir: dirs.mail },
      sync: { dir: dirs.master, include: ['settings.json', 'commands/**'] },
    });
    expectSections(await runEveryHook(world));
    await expectNothingLost(world);
  });

  test('a start that times out among other sessions reports it, and a later start succeeds', async () => {
    const { home } = await createFullHome();
    times(3000, () => writeSession(home, [scriptPrompt('a script'), reply('ok')], { minutesAgo: 5 }));
    await waitUntil(async () => {
      const { context, message } = await home.runSessionStart();
      const isThrough = context.includes(SECTIONS.transcripts);
      if (!isThrough) expect(message).toMatch(/session.*(?:deadline|timed out)/);
      return isThrough;
    }, 60_000);
  });

  test('a transcript that ends in a 50 MB line is briefed', async () => {
    const world = await createFullHome();
    writeSession(world.home, [turn('the request', 'ok'), toolCall('Read', {}, { result: 'x'.repeat(50e6) })], {
      id: world.past.id,
    });
    expectSections(await runEveryHook(world));
  });

  test.each(['read-only', 'full'])('hooks complete in a home that is %s', async (fault) => {
    const world = await createFullHome();
    expectSections(await runEveryHook(world, { env: createFaultEnvironment(world.home.dir, fault) }), 'master');
    expect(world.home.readSettings().model).toBe('opus');
    await expectNothingLost(world);
  });

  test('a rename over a file that another program has open is retried', async () => {
    const { home } = await createFullHome();
    await home.runSessionStart({}, { env: createFaultEnvironment(home.settingsPath, 'busy') });
    expect(home.readSettings().model).toBe('sonnet');
  });

  test('an edit that Claude Code makes during a merge is kept', async () => {
    const { home } = await createFullHome();
    const pulling = home.runBaton(['sync', 'pull'], {
      env: createFaultEnvironment(home.getBatonPath('backups'), 'slow'),
    });
    await waitUntil(() => listFiles(home.getBatonPath('locks')).length > 0);
    await sleep(200);
    home.write(home.settingsPath, { ...home.readSettings(), theme: 'light' });
    await pulling;
    expect(home.readSettings()).toMatchObject({ model: 'sonnet', theme: 'light' });
  });
});

describe.runIf(IS_LINUX)('state', () => {
  const flippedEvery = (period) => (bytes) =>
    bytes.length > 5000
      ? bytes.map((byte, index) => (index % period === 500 ? ~byte : byte))
      : randomBytes(bytes.length);
  test.each([
    ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
    ['of the wrong shape', () => '{"version":1,"rows":[null,5],"digest":[],"people":7}'],
    ['bit-flipped', flippedEvery(997)],
    ['bit-flipped in each sector', flippedEvery(512)],
    ['from a newer version', (bytes) => bytes.toString('latin1').replace(/"version":\d+/, '"version":99')],
  ])('every state file %s', async (_, spoil) => {
    const world = await createFullHome();
    const { home } = world;
    await runEveryHook(world);
    await home.runBaton(['search', 'note']);
    const isState = (path) => /(cache|windows|compiled|archive)\/.*(?<!\.gz)$|(sync|machine|install)\.json$/.test(path);
    for (const path of listFiles(home.getBatonPath()).filter(isState)) writeTestFile(path, spoil(readFileSync(path)));
    const syncState = readFileSync(home.getBatonPath('sync.json'));

    const start = await runEveryHook(world);
    expectSections(start, 'master');
    expect(start.message).toMatch(/(sync|install)\.json: (not a JSON object|invalid|a newer Baton)/);
    expect(readFileSync(home.getBatonPath('sync.json'))).toEqual(syncState);
    expect(await home.runJson(['search', 'request'])).toHaveLength(1);
    await expectNothingLost(world);
  });
});
