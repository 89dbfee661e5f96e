// Three machines, each with its own copy of the master, under random edits, pushes, deliveries and kills.
// A machine is Baton's modules loaded under its own HOME, so that a kill can fall between any two writes.
import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Home, listFiles, readTextFile, writeTestFile } from '../support/home.ts';

const RUN_COUNT = Number(process.env.SYNC_RUN_COUNT ?? 40);
const SEED = Number(process.env.SYNC_SEED ?? 20_270_108);
const INITIAL_LINES = [...'abcdefghijkl'];
const KILLED = new Error('killed');

async function loadMachine() {
  const home = new Home();
  vi.resetModules();
  for (const [name, value] of Object.entries({ ...home.env, PATH: '' })) vi.stubEnv(name, value);
  const { disk, enableBlockingIo } = await import('../../lib/fs/disk.ts');
  const { parseConfig } = await import('../../lib/config/config.ts');
  const { compareAtStart, pullAtStart } = await import('../../lib/sync/session-start.ts');
  const { loadSyncScope } = await import('../../lib/sync/scope.ts');
  const { createSyncPlan } = await import('../../lib/sync/plan.ts');
  const { pushLocalChanges } = await import('../../lib/sync/push.ts');
  const { sendAutomaticChanges } = await import('../../lib/sync/auto-push.ts');
  enableBlockingIo();

  let remainingWrites = Number.POSITIVE_INFINITY;
  const { writeFile } = disk;
  const realDisk = { ...disk, writeFile: (path, data, options) => writeFile(path, data, { ...options, flush: false }) };
  for (const call of ['writeFile', 'rename', 'unlink', 'rm']) {
    disk[call] = (...args) => (remainingWrites-- > 0 ? realDisk[call](...args) : Promise.reject(KILLED));
  }
  async function runUntilKilled(work, killAfter = Number.POSITIVE_INFINITY) {
    remainingWrites = killAfter;
    await work().catch((error) => {
      if (error !== KILLED && error.code !== 'CONFLICT') throw error;
    });
    rmSync(home.getBatonPath('locks'), { recursive: true, force: true });
  }

  const dir = home.getPath('master');
  const include = ['settings.json', 'CLAUDE.md', 'commands'];
  const config = parseConfig({ sync: { dir, include, autoPush: true, trust: true } });
  const createPlan = async () => createSyncPlan(await loadSyncScope(config));
  const machine = {
    home,
    dir,
    notices: '',
    createPlan,
    readLines: () => readTextFile(home.getPath('.claude/CLAUDE.md')).split('\n').filter(Boolean),
    writeLines: (lines) => home.write('.claude/CLAUDE.md', `${lines.join('\n')}\n`),
    editSettings: (changes) => home.write(home.settingsPath, { ...home.readSettings(), ...changes }),
    start: (isAttended, killAfter) =>
      runUntilKilled(async () => {
        const start = { app: { config }, source: 'startup', client: { isAttended }, clientRecords: [] };
        const { notices, afterPrint } = await pullAtStart(start, await compareAtStart(start));
        if (remainingWrites <= 0) return;
        if (isAttended) machine.notices += notices.map(({ en }) => `${en}\n`).join('');
        await afterPrint?.();
      }, killAfter),
    push: (killAfter, force) =>
      runUntilKilled(async () => pushLocalChanges(await loadSyncScope(config), { force }), killAfter),
    autoPush: (killAfter) => runUntilKilled(async () => sendAutomaticChanges(await loadSyncScope(config)), killAfter),
  };
  return machine;
}

/**
 * A model of Syncthing: each file is delivered by itself, a version replaces those that it descends from, and of two
 * concurrent versions an arbitrary one survives. No conflict copy is ever made.
 */
function createSyncTool(machines, keepsTimes) {
  const replicas = machines.map(() => new Map());
  let versionCount = 0;
  function scan(index) {
    const { dir } = machines[index];
    const names = new Set([...replicas[index].keys(), ...listFiles(dir).map((path) => relative(dir, path))]);
    for (const name of names) {
      const [path, known] = [join(dir, name), replicas[index].get(name)];
      const text = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
      if (text === known?.text) continue;
      const clock = (known?.clock ?? [0, 0, 0]).with(index, ++versionCount);
      const time = text === undefined ? 0 : statSync(path).mtimeMs / 1000;
      replicas[index].set(name, { text, clock, time, priority: (versionCount * 7919) % 1009 });
    }
  }
  return function deliver(from, to, selection = -1) {
    scan(from);
    scan(to);
    for (const [index, [name, sent]] of [...replicas[from]].entries()) {
      if (((selection >> (index % 11)) & 1) === 0) continue;
      const held = replicas[to].get(name);
      const descendsFrom = (a, b) => a.clock.every((count, machine) => count >= b.clock[machine]);
      const isConcurrent = held && descendsFrom(sent, held) === descendsFrom(held, sent);
      const isSentWinner = !held || (isConcurrent ? sent.priority > held.priority : descendsFrom(sent, held));
      const clock = sent.clock.map((count, machine) => Math.max(count, held?.clock[machine] ?? 0));
      replicas[to].set(name, { ...(isSentWinner ? sent : held), clock });
      if (!isSentWinner || sent.text === held?.text) continue;
      const path = join(machines[to].dir, name);
      if (sent.text === undefined) rmSync(path, { force: true });
      else if (writeTestFile(path, sent.text) && keepsTimes) utimesSync(path, sent.time, sent.time);
    }
  };
}

const EDITS = ['addLine', 'addLine', 'rewordLine', 'removeLine', 'addRule', 'removeRule', 'addFile', 'setTheme'];
const RUNS = ['start', 'start', 'start', 'print', 'push', 'push', 'autoPush', 'autoPush', 'autoPush'];
const DELIVERIES = ['deliverSome', 'deliverSome', 'deliverSome', 'deliverAll', 'deliverAll'];

const stepArbitrary = fc.record({
  machineIndex: fc.nat(2),
  action: fc.constantFrom(...EDITS, ...RUNS, ...DELIVERIES),
  number: fc.nat(2047),
  killAfter: fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, { arbitrary: fc.nat(20), weight: 1 }),
});

test('three machines converge, and lose no line, rule or file that a user added', { timeout: 280_000 }, async () => {
  const machines = [await loadMachine(), await loadMachine(), await loadMachine()];
  const getRules = ({ home }) => home.readSettings().permissions.deny;

  async function check(steps, keepsTimes) {
    const deliver = createSyncTool(machines, keepsTimes);
    const deliverEverything = () => [0, 1, 2, 0].forEach((from) => void deliver(from, (from + 1) % 3));
    for (const machine of machines) {
      for (const name of readdirSync(machine.home.dir)) rmSync(machine.home.getPath(name), { recursive: true });
      machine.home.write(machine.home.settingsPath, { model: 'opus', theme: 'dark', permissions: { deny: ['First'] } });
      machine.home.write('.claude/baton/config.json', {});
      machine.home.write('master/.stfolder', '');
      machine.writeLines(INITIAL_LINES);
      Object.assign(machine, { lines: [...INITIAL_LINES], rules: [], files: [], theme: undefined, notices: '' });
    }
    for (const [index, machine] of machines.entries()) {
      await (index === 0 ? machine.push() : machine.start(true));
      deliverEverything();
    }

    const removed = new Set();
    const omitRemoved = (items) => items.filter((item) => !removed.has(item));
    for (const [index, { machineIndex, action, number, killAfter }] of steps.entries()) {
      const [machine, text] = [machines[machineIndex], `Text${index}`];
      const lines = machine.readLines();
      if (action.endsWith('Line') && lines.length > 1) {
        const added = action === 'removeLine' ? [] : [text];
        for (const line of lines.splice(number % (lines.length + 1), Number(action !== 'addLine'), ...added))
          removed.add(line);
        machine.writeLines(lines);
        machine.lines.push(...added);
      }
      if (action === 'addRule') machine.rules.push(text);
      if (action === 'addRule') machine.editSettings({ permissions: { deny: [...getRules(machine), text] } });
      if (action === 'removeRule' && getRules(machine).length > 1) {
        removed.add(getRules(machine).at(-1));
        machine.editSettings({ permissions: { deny: getRules(machine).slice(0, -1) } });
      }
      if (action === 'addFile')
        machine.files.push(relative(machine.home.dir, machine.home.write(`.claude/commands/${text}.md`, text)));
      if (action === 'setTheme') Object.assign(machine, { theme: text, notices: '' }).editSettings({ theme: text });
      if (action === 'start' || action === 'print') await machine.start(action === 'start', killAfter);
      if (action === 'push' || action === 'autoPush') await machine[action](killAfter);
      if (action.startsWith('deliver')) {
        deliver(machineIndex, (machineIndex + 1 + (number % 2)) % 3, action === 'deliverAll' ? -1 : number);
      }
      expect(machine.readLines()).toEqual(expect.arrayContaining(omitRemoved(machine.lines)));
      expect(getRules(machine)).toEqual(expect.arrayContaining(omitRemoved(machine.rules)));
    }

    let hadConflict = false;
    for (const machine of [...machines, ...machines, ...machines]) {
      deliverEverything();
      await machine.start(true);
      const conflict = (await machine.createPlan()).changes.find(({ status }) => status === 'conflict');
      // The user resolves a conflict by keeping the lines of both sides.
      if (conflict)
        machine.writeLines([...new Set([...machine.readLines(), ...conflict.master.text.split('\n')])].filter(Boolean));
      hadConflict ||= conflict !== undefined;
      await machine.push(undefined, conflict !== undefined);
    }

    const getAll = (key) => machines.flatMap((machine) => machine[key]);
    for (const machine of machines) {
      expect((await machine.createPlan()).changes).toEqual([]);
      expect(machine.readLines()).toEqual(machines[0].readLines());
      expect(readTextFile(join(machine.dir, 'CLAUDE.md')).split('\n').filter(Boolean)).toEqual(machine.readLines());
      expect(machine.readLines()).toEqual(expect.arrayContaining(omitRemoved(getAll('lines'))));
      if (!hadConflict) expect(machine.readLines().filter((line) => removed.has(line))).toEqual([]);
      expect(getRules(machine).toSorted()).toEqual(omitRemoved(['First', ...getAll('rules')]).toSorted());
      expect(getAll('files').filter((file) => !existsSync(machine.home.getPath(file)))).toEqual([]);
      const { theme } = machine.home.readSettings();
      expect(theme).toBe(machines[0].home.readSettings().theme);
      if (machine.theme && machine.theme !== theme)
        expect(machine.notices).toMatch(new RegExp(`theme.*"${machine.theme}".*"`));
      expect(listFiles(machine.dir).filter((path) => path.endsWith('.baton-tmp'))).toEqual([]);
    }
  }

  const steps = fc.array(stepArbitrary, { minLength: 1, maxLength: 70, size: 'max' });
  const options = { numRuns: RUN_COUNT, seed: SEED, interruptAfterTimeLimit: 200_000 };
  await fc.assert(fc.asyncProperty(steps, fc.boolean(), check), options);
});
