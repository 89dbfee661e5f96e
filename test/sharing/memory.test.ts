// Auto memory and open decisions follow the project to the other machines.
import { appendFileSync, existsSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { HAS_GIT, readTextFile, waitUntil, writeTestFile } from '../support/home.ts';
import * as t from '../support/transcripts.ts';
import {
  createMachine,
  createOpenSession,
  createTwoMachines,
  createWorkEntries,
  readSharedText,
  runShareJob,
  startSession,
} from './machines.ts';

const getMemoryPath = (home, name, project = home.pay) =>
  join(dirname(t.getTranscriptPath(home, project, '')), 'memory', name);
const writeMemory = (home, name, text) => writeTestFile(getMemoryPath(home, name), text);
const readMemory = (home, name) => readTextFile(getMemoryPath(home, name));

describe.runIf(HAS_GIT)('with sharing on', () => {
  let desk;
  let laptop;
  async function runJobs(...homes) {
    for (const home of homes) await runShareJob(home);
  }
  beforeAll(async () => {
    [desk, laptop] = await createTwoMachines();
    await createOpenSession(desk, createWorkEntries('refund queue'));
  });

  test('auto memory is in place when the first session in a new clone starts', async () => {
    writeMemory(desk, 'MEMORY.md', '# Memory\n- one\n- two\n- three\n');
    writeMemory(desk, '환불.md', '환불은 SQS로\n');
    await runJobs(desk);
    await startSession(laptop);
    expect([readMemory(laptop, 'MEMORY.md'), readMemory(laptop, '환불.md')]).toEqual([
      '# Memory\n- one\n- two\n- three\n',
      '환불은 SQS로\n',
    ]);
  });

  test('edits and deletions on both machines merge, and line endings stay', async () => {
    writeMemory(desk, 'MEMORY.md', '# Memory\n- ONE\n- two\n- three\n');
    writeMemory(laptop, 'MEMORY.md', '# Memory\r\n- one\r\n- two\r\n- three\r\n- four\r\n');
    rmSync(getMemoryPath(laptop, '환불.md'));
    await runJobs(desk, laptop, desk);
    expect(readMemory(desk, 'MEMORY.md')).toBe('# Memory\n- ONE\n- two\n- three\n- four\n');
    expect(readMemory(laptop, 'MEMORY.md')).toBe('# Memory\r\n- ONE\r\n- two\r\n- three\r\n- four\r\n');
    expect(existsSync(getMemoryPath(desk, '환불.md'))).toBe(false);
  });

  test('private text and secrets stay behind, and survive an edit from the other machine', async () => {
    const token = `ghp_${'zebra1'.repeat(6)}`;
    writeMemory(desk, 'deploy.md', `- token ${token}\n- region: Seoul\n- zebra salary #private\n- last\n`);
    await runJobs(desk, laptop);
    writeMemory(laptop, 'deploy.md', readMemory(laptop, 'deploy.md').replace('Seoul', 'Tokyo'));
    await runJobs(laptop, desk);
    expect(readMemory(desk, 'deploy.md')).toBe(`- token ${token}\n- region: Tokyo\n- zebra salary #private\n- last\n`);
    expect(readMemory(laptop, 'deploy.md')).toBe('- token [redacted]\n- region: Tokyo\n- last\n');
    expect(readSharedText(desk)).not.toContain('zebra');
  });

  test('a missing memory directory is not passed on as a deletion', async () => {
    rmSync(dirname(getMemoryPath(laptop, 'MEMORY.md')), { recursive: true });
    await runJobs(laptop, desk);
    for (const home of [desk, laptop]) expect(readMemory(home, 'MEMORY.md')).toContain('- four');
  });

  test('a file that a crash left empty or full of NULs is not passed on, and names match in any case', async () => {
    writeMemory(laptop, 'MEMORY.md', '');
    writeMemory(laptop, 'deploy.md', '\0'.repeat(40));
    writeMemory(laptop, 'Style.md', '- tabs\n');
    writeMemory(desk, 'style.md', '- no floats\n');
    await runJobs(desk, laptop, desk);
    expect([readMemory(desk, 'MEMORY.md'), readMemory(desk, 'deploy.md')].join()).toMatch(/- four[\s\S]*Tokyo/);
    expect(readMemory(desk, 'style.md')).toMatch(/tabs[\s\S]*floats|floats[\s\S]*tabs/);
  });

  test('a decision arrives by itself, and settling it on the other machine settles it on both', async () => {
    const listOpen = async (home) => (await home.runBaton(['note', '--list'], { cwd: home.pay })).stdout;
    await desk.runBaton(['note', '--decision', 'Use SQS for refunds'], { cwd: desk.pay });
    await waitUntil(() => readSharedText(desk).includes('Use SQS'));
    expect((await startSession(laptop)).context).toContain('Use SQS for refunds');
    const [, id] = /\[(\w{6})\].*Use SQS/.exec(await listOpen(laptop));
    await laptop.runBaton(['note', '--settle', id], { cwd: laptop.pay });
    await runJobs(laptop);
    for (const home of [desk, laptop]) expect(await listOpen(home)).not.toContain('Use SQS');
  });
});

test.runIf(HAS_GIT)('does not share memory that an excluded project has in common with another', async () => {
  const desk = await createMachine('desk', undefined, { config: { exclude: ['~/work/비밀'] } });
  const [, sharesSlug, other] = ['비밀', '결제', 'blog'].map((name) => desk.createRepository(name));
  writeTestFile(getMemoryPath(desk, 'MEMORY.md', sharesSlug), '- zebra merger\n');
  writeTestFile(getMemoryPath(desk, 'MEMORY.md', other), '- blog memory\n');
  for (const cwd of [sharesSlug, other]) await createOpenSession(desk, createWorkEntries('page'), { cwd });
  expect(readSharedText(desk)).toContain('blog memory');
  expect(readSharedText(desk)).not.toContain('zebra');
});

test.runIf(HAS_GIT)('does not share memory that an excluded subdirectory or project also writes to', async () => {
  const desk = await createMachine('desk', undefined, { config: { exclude: ['secret-*', '~/work/bank'] } });
  const [mono, shop, bank, blog] = ['mono', 'shop', 'bank', 'blog'].map((name) => desk.createRepository(name));
  t.writeSession(desk, createWorkEntries('merger'), { cwd: dirname(writeTestFile(join(mono, 'secret-deal/a'), '')) });
  writeTestFile(getMemoryPath(desk, 'MEMORY.md', mono), '- zebra merger\n');
  for (const project of [shop, bank]) {
    writeTestFile(join(project, '.claude/settings.local.json'), { autoMemoryDirectory: '~/memory' });
  }
  writeTestFile(join(desk.master, '../desk/memory/MEMORY.md'), '- zebra account\n');
  writeTestFile(getMemoryPath(desk, 'MEMORY.md', blog), '- blog memory\n');
  for (const cwd of [mono, shop, blog]) await createOpenSession(desk, createWorkEntries('page'), { cwd });
  expect(readSharedText(desk)).toContain('blog memory');
  expect(readSharedText(desk)).not.toContain('zebra');
});

describe.runIf(HAS_GIT)('memory that a withheld session writes', () => {
  const setAge = (home, name, minutesAgo) => {
    const time = new Date(Date.now() - minutesAgo * 60_000);
    utimesSync(getMemoryPath(home, name), time, time);
  };

  test('stays on its machine after the session read an excluded project, while other lines still merge', async () => {
    const desk = await createMachine('desk', undefined, { config: { exclude: ['~/work/bank'] } });
    const laptop = await createMachine('laptop', desk.master);
    const ledger = writeTestFile(join(desk.createRepository('bank'), 'ledger.md'), '');
    writeMemory(desk, 'MEMORY.md', '# Memory\n- one\n');
    await createOpenSession(desk, createWorkEntries('page'), { minutesAgo: 30 });

    writeMemory(desk, 'MEMORY.md', '# Memory\n- one\n- [Zebra merger](zebra.md)\n');
    writeMemory(desk, 'zebra.md', '- the zebra merger closes in May\n');
    const entries = [t.userPrompt('compare the ledgers'), t.toolCall('Read', { file_path: ledger }), t.reply('Done.')];
    await createOpenSession(desk, entries, { minutesAgo: 10 });

    appendFileSync(getMemoryPath(desk, 'MEMORY.md'), '- two\n');
    appendFileSync(getMemoryPath(desk, 'zebra.md'), '- it is delayed\n');
    await createOpenSession(desk, createWorkEntries('form'));
    await startSession(laptop);
    expect(readMemory(laptop, 'MEMORY.md')).toBe('# Memory\n- one\n- two\n');
    writeMemory(laptop, 'MEMORY.md', '# Memory\n- one\n- two\n- three\n');
    for (const home of [laptop, desk]) await runShareJob(home);
    expect(readMemory(desk, 'MEMORY.md')).toBe('# Memory\n- one\n- [Zebra merger](zebra.md)\n- two\n- three\n');
    expect(readSharedText(desk)).not.toMatch(/zebra|delayed/i);
  });

  test('stays after BATON=off, unlike earlier files, and its index still receives lines', async () => {
    const [desk, laptop] = await createTwoMachines();
    const { id } = t.writeSession(desk, createWorkEntries('merger'), { cwd: desk.pay, minutesAgo: 10 });
    writeTestFile(desk.getBatonPath(`marks/${id}.off`), '');
    writeMemory(desk, 'style.md', '- tabs\n');
    setAge(desk, 'style.md', 60);
    writeMemory(desk, 'MEMORY.md', '# Memory\n- zebra merger\n');
    writeMemory(laptop, 'MEMORY.md', '# Memory\n- one\n');
    await createOpenSession(desk, createWorkEntries('page'));
    await createOpenSession(laptop, createWorkEntries('form'));
    await runShareJob(desk);
    expect(readMemory(desk, 'MEMORY.md').split('\n').sort()).toEqual(['', '# Memory', '- one', '- zebra merger']);
    expect(readMemory(laptop, 'style.md')).toBe('- tabs\n');
    expect(readSharedText(desk)).not.toContain('zebra');
  });

  test('does not affect a project next to an excluded one whose name starts alike', async () => {
    const desk = await createMachine('desk', undefined, { config: { exclude: ['pay-secret'] } });
    t.writeSession(desk, createWorkEntries('merger'), { cwd: desk.createRepository('desk-side/pay-secret') });
    writeMemory(desk, 'MEMORY.md', '- tabs\n');
    await createOpenSession(desk, createWorkEntries('page'));
    expect(readSharedText(desk)).toContain('- tabs');
  });
});
