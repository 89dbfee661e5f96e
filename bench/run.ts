// npm run bench [-- --only PATTERN --home usual|large --rounds N --peer 'COMMAND']
// Runs each installed hook and command as settings.json and PATH have it, each run beside an empty Node script.

import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { BACKGROUND_JOB_FLAGS } from '../lib/history/background-job.ts';
import { assertScratchHome, IS_LINUX, readTextFile, writeTestFile } from '../test/support/home.ts';
import setUpScratch from '../test/support/scratch-root.ts';
import { createCases } from './cases.ts';
import { createBenchmarkHome, SIZES, stopBackgroundJobs, waitForBackgroundJobs } from './homes.ts';
import { measureLaunchTimes } from './launch.ts';

const stringOption = { type: 'string' };
const { values: flags } = parseArgs({
  options: { only: stringOption, home: stringOption, rounds: stringOption, peer: stringOption },
});
const ROUNDS = Number(flags.rounds ?? 30);
const WARM_UP_ROUNDS = 4;
const LAUNCH_LIMIT = 1.3;
const GNU_TIME = '/usr/bin/time';

const getQuantile = (values, fraction) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))];

const formatRow = (name, cells) => name.padEnd(44) + cells.map((cell) => String(cell).padStart(8)).join('');

function createRunner(home) {
  assertScratchHome(home.dir);
  return ({ command, args, input = '', cwd = home.app, env }) => {
    const startedAt = performance.now();
    const result = spawnSync(command, args, {
      input,
      cwd,
      env: { ...home.env, ...env },
      encoding: 'utf8',
      maxBuffer: 1e9,
    });
    return { ...result, ms: performance.now() - startedAt };
  };
}

function measurePeakMemoryMB(run, job, home) {
  if (!IS_LINUX || !existsSync(GNU_TIME)) return Number.NaN;
  run({ ...job, command: GNU_TIME, args: ['-q', '-f', '%M', '-o', home.getPath('peak'), job.command, ...job.args] });
  return Number(readTextFile(home.getPath('peak'))) / 1024;
}

async function measureCase(
  { name, limit, make, before, after, expect, status = 0, rounds = ROUNDS, stopsJobs },
  { home, run, empty },
) {
  const runRound = async (execute) => {
    await before?.();
    const job = make();
    const result = execute(job);
    await (stopsJobs ? stopBackgroundJobs : waitForBackgroundJobs)(home);
    await after?.();
    return result;
  };
  // A shared machine's speed drifts within a minute, so each run is compared with the empty script just before it.
  const pairs = [];
  for (let round = -Math.min(WARM_UP_ROUNDS, rounds); round < rounds; round++) {
    const [baseline, measured] = await runRound((job) => [run(empty), run(job)]);
    if ((measured.status ?? 0) !== status || expect?.test(measured.stdout) === false) {
      throw new Error(`${name} printed: ${measured.stdout}${measured.stderr}`);
    }
    if (round >= 0) pairs.push([baseline.ms, measured.ms]);
  }
  const extraMB =
    (await runRound((job) => measurePeakMemoryMB(run, job, home))) - measurePeakMemoryMB(run, empty, home);
  printResultRow(name, pairs, extraMB.toFixed(0), limit);
}

function printResultRow(name, pairs, extraMB, limit) {
  const ratios = pairs.map(([baseline, measured]) => measured / baseline);
  const [median, p95] = [getQuantile(ratios, 0.5), getQuantile(ratios, 0.95)];
  const ms = getQuantile(
    pairs.map(([, measured]) => measured),
    0.5,
  );
  const cells = [ms.toFixed(0), median.toFixed(2), p95.toFixed(2), extraMB, limit ?? ''];
  console.log(formatRow(name, cells) + (median > limit ? '  OVER' : ''));
}

const tearDown = setUpScratch();
process.env.HOME = process.env.BATON_SCRATCH;
try {
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
  for (const size of flags.home ? [flags.home] : Object.keys(SIZES)) {
    const fixture = await createBenchmarkHome(SIZES[size]);
    const { home, last } = fixture;
    const run = createRunner(home);
    const empty = { command: process.execPath, args: [home.write('empty.cjs', '')] };
    const archiver = {
      command: process.execPath,
      args: [...BACKGROUND_JOB_FLAGS, home.getBatonPath('runtime/baton.cjs'), '--hook', 'archiver', last.path],
    };
    const startedAt = Date.now();
    const archiverMB = measurePeakMemoryMB(run, archiver, home);
    console.log(
      `\n${size} home. Archiving all of it: ${((Date.now() - startedAt) / 1000).toFixed(1)} s, ${archiverMB.toFixed(0)} MB in all.`,
    );
    const maintenance = run({ ...archiver, args: archiver.args.slice(0, -1) });
    console.log(`Maintenance with no new session: ${(maintenance.ms / 1000).toFixed(2)} s.`);
    console.log(
      `First search: ${(run({ command: home.getBatonPath('bin/baton'), args: ['search', 'x', '--all'] }).ms / 1000).toFixed(1)} s.`,
    );
    console.log(formatRow('', ['ms', 'median', 'p95', '+MB', 'limit']));

    const cases = createCases(fixture, run);
    const input = JSON.stringify({
      hook_event_name: 'SessionStart',
      source: 'startup',
      session_id: 'peer',
      cwd: home.app,
    });
    if (flags.peer) {
      cases.unshift({
        name: 'SessionStart of the peer',
        make: () => ({ command: '/bin/sh', args: ['-c', flags.peer], input }),
      });
    }
    for (const benchmarkCase of cases.filter(({ name }) => new RegExp(flags.only ?? '').test(name))) {
      // While this lock is held, the background jobs that hooks start skip maintenance.
      const lockFile = writeTestFile(home.getBatonPath('locks', `sweep+${process.pid}+${Date.now()}`), '');
      // Install and uninstall would wait for that lock.
      if (benchmarkCase.name.endsWith('install')) rmSync(lockFile);
      await benchmarkCase.setUp?.();
      await measureCase(benchmarkCase, { home, run, empty }).catch((error) => {
        console.log(`${benchmarkCase.name} FAILED: ${error.message.slice(0, 500)}`);
        process.exitCode = 1;
      });
      benchmarkCase.atEnd?.();
      rmSync(lockFile, { force: true });
    }
    if (size === 'usual' && new RegExp(flags.only ?? '').test('launch')) {
      for (const [name, pairs] of Object.entries(await measureLaunchTimes(home, ROUNDS)))
        printResultRow(name, pairs, '', LAUNCH_LIMIT);
    }
  }
} finally {
  await tearDown();
}
