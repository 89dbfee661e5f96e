// Upgrades a home that a released version filled, and checks that nothing is lost.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { Home, IS_WINDOWS, listFiles, readTextFile, writeTestFile } from '../support/home.ts';
import { HAS_RELEASED, RELEASED_COMMITS } from '../support/released.ts';
import { BROKEN_SESSION, endSession, turn, writeSession } from '../support/transcripts.ts';

const SETTINGS = '{\n\t"model": "opus",\n\t"env": { "MY_OWN": "1" }\n}\n';
const FORTY_DAYS_IN_MINUTES = 40 * 24 * 60;

describe.runIf(HAS_RELEASED && !IS_WINDOWS).each(RELEASED_COMMITS)('after an upgrade from %s', (commit) => {
  const home = new Home('김 철수');
  const [api, master] = [home.createRepository('api'), home.getPath('master')];
  const stored = {};

  async function fillSessions() {
    stored.old = writeSession(home, turn('환불은 큐로 처리해줘', '큐로 처리했습니다'), {
      minutesAgo: FORTY_DAYS_IN_MINUTES,
    });
    stored.forgotten = writeSession(home, turn('a secret plan', 'noted'), { minutesAgo: 300 });
    stored.markedBroken = writeSession(home, turn('a quiet failure', 'fine'), { minutesAgo: 200 });
    stored.markedHealthy = writeSession(home, BROKEN_SESSION, { minutesAgo: 100, cwd: api });
    stored.last = writeSession(home, turn('add the retry limit', 'The retry limit is in.'));
    await endSession(home, stored.last);
    stored.oldBytes = readFileSync(stored.old.path);
    // As Claude Code does after 30 days, which leaves only the archive's copy.
    rmSync(stored.old.path);
    await home.runBaton(['history', 'forget', stored.forgotten.id]);
    await home.runBaton(['history', 'mark', stored.markedBroken.id, 'broken']);
    await home.runBaton(['history', 'mark', stored.markedHealthy.id, 'healthy']);
  }

  async function fillMail() {
    const send = async (intent, ...more) => (await home.runJson(['mail', 'send', api, intent, ...more])).id;
    home.write('work/app/plan.md', '# 배포 순서');
    stored.queued = await send('Deploy in this order', '--grade', 'HO', '--file', 'plan.md');
    stored.done = await send('Run the tests');
    await home.runBaton(['mail', 'accept', stored.done], { cwd: api });
    await home.runBaton(['mail', 'done', stored.done, 'All green'], { cwd: api });
  }

  beforeAll(async () => {
    home.write(home.settingsPath, SETTINGS);
    home.write('.claude/CLAUDE.md', 'Answer in Korean.\n');
    home.writeConfig({ mail: { dir: '~/post' }, sync: { keep: ['env.MY_OWN'] } });
    const flags = ['--notes', home.getPath('notes/daily'), '--sync', master, '--inbound', 'accept'];
    await home.installCommit(commit, ...flags, ...(commit === '30eaf6e' ? [] : ['--share']));
    await home.runBaton(['history', 'mark', home.writeNote(1, 'a day to leave out'), 'broken']);
    await home.runBaton(['note', '결제 모듈은 다음 주']);
    await home.runBaton(['note', '--decision', 'refunds go through the queue']);
    await fillSessions();
    await fillMail();
    stored.bytes = [
      home.getBatonPath('archive'),
      home.getPath('notes'),
      home.getPath('post'),
      master,
      home.getBatonPath('backups'),
    ]
      .flatMap(listFiles)
      // Shared session lists are derived from the archive, and are rewritten.
      .filter((path) => !path.includes('baton-sessions'))
      .map((path) => [path, readFileSync(path)]);
    await home.install();
  });

  test('every note, archived transcript, message, backup and file of the master has the same bytes', () => {
    expect(stored.bytes.length).toBeGreaterThan(12);
    for (const [path, bytes] of stored.bytes) expect(readFileSync(path), path).toEqual(bytes);
  });

  test('doctor reports no error', async () => {
    expect((await home.runJson(['doctor'])).filter(({ level }) => level === 'fault')).toEqual([]);
  });

  test('a session is briefed with the note and the last session, and not with the day that was marked', async () => {
    const { context } = await home.runSessionStart();
    expect(context).toMatch(/결제 모듈은 다음 주[\s\S]*The retry limit is in\./);
    expect(context).not.toContain('a day to leave out');
  });

  test.runIf(commit !== '30eaf6e')('an open decision stays open', async () => {
    expect((await home.runBaton(['note', '--list'])).stdout).toContain('refunds go through the queue');
  });

  test('sync keeps its list of files and its manual push', () => {
    const { include, autoPush } = JSON.parse(readTextFile(home.getBatonPath('config.json'))).sync;
    expect([include, autoPush]).toEqual([undefined, undefined]);
  });

  test.runIf(commit !== '30eaf6e')('another machine is still briefed with the shared session', async () => {
    const laptop = new Home();
    laptop.writeConfig({ machine: 'laptop' });
    await laptop.install('--sync', master, '--share');
    expect((await laptop.runBaton(['history', 'list', '--all'])).stdout).toContain('add the retry limit');
  });

  test('a forgotten session stays forgotten, and the others are listed', async () => {
    const listed = (await home.runJson(['history', 'list', '--all'])).map(({ id }) => id);
    const kept = [stored.last, stored.markedHealthy, stored.markedBroken, stored.old];
    expect(listed).toEqual(kept.map(({ id }) => id));
  });

  test('marks still overrule the fuel cut, both ways', async () => {
    const show = async ({ id }) => (await home.runBaton(['history', 'show', id])).stdout;
    expect(await show(stored.markedBroken)).not.toContain('a quiet failure');
    expect(await show(stored.markedHealthy)).toContain('zebra request');
  });

  test('a session that only the archive has is found, and restored byte for byte', async () => {
    expect((await home.runBaton(['search', '환불'])).stdout).toContain('환불은 큐로');
    await home.runBaton(['history', 'restore', stored.old.id]);
    expect(readFileSync(stored.old.path)).toEqual(stored.oldBytes);
  });

  test('open mail keeps its state and its file, and can be finished', async () => {
    const states = Object.fromEntries(
      (await home.runJson(['mail', 'list', '--sent'])).map(({ id, state }) => [id, state]),
    );
    expect(states).toEqual({ [stored.queued]: 'queued', [stored.done]: 'done' });
    expect((await home.runBaton(['mail', 'read', stored.queued], { cwd: api })).stdout).toContain('배포 순서');
    expect((await home.runJson(['mail', 'verify', stored.done])).state).toBe('verified');
  });

  test('the sync base is preserved, so a change in the master alone is applied', async () => {
    expect((await home.runJson(['sync', 'status'])).state).toBe('in step');
    writeTestFile(join(master, 'CLAUDE.md'), 'Answer in Japanese.\n');
    await home.runBaton(['sync', 'pull']);
    expect(readTextFile(home.getPath('.claude/CLAUDE.md'))).toBe('Answer in Japanese.\n');
  });

  test('uninstall restores the settings from before the first install', async () => {
    await home.runPackage(['uninstall']);
    expect(readTextFile(home.settingsPath)).toBe(SETTINGS);
  });
});
