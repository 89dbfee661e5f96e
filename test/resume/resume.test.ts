// `baton resume` through the installed command, with a script in place of Claude Code.
import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import {
  createEncryptedMachines,
  createEndedSession,
  createOpenSession,
  createWorkEntries,
  listSharedFiles,
  runShareJob,
  startSession,
} from '../sharing/machines.ts';
import { HAS_GIT, IS_WINDOWS, listFiles, readTextFile, writeTestFile } from '../support/home.ts';
import * as t from '../support/transcripts.ts';

/** `launch` is what the fake client was started with, and `transcript` the session that it was to resume. */
async function resume(home, args = ['--yes'], options = {}) {
  const log = join(home.root, 'launch');
  const client = writeTestFile(join(home.root, 'bin/claude'), `#!/bin/sh\nprintf '%s\\n' "$PWD" "$@" > '${log}'\n`);
  chmodSync(client, 0o755);
  rmSync(log, { force: true });
  const env = { PATH: dirname(client) + delimiter + home.env.PATH };
  const result = await home.runBaton(['resume', ...args], { cwd: home.pay, env, ...options });
  const [cwd, ...clientArgs] = existsSync(log) ? readTextFile(log).trimEnd().split('\n') : [];
  return { ...result, cwd, clientArgs, transcript: cwd && t.getTranscriptPath(home, cwd, clientArgs[1]) };
}

const listTranscripts = (home) => listFiles(home.getPath('.claude/projects'));
const appendTurn = ({ path }, home, text) =>
  appendFileSync(path, t.toJsonLines(t.turn(text, 'Done.'), { cwd: home.pay, timestamp: new Date().toISOString() }));

describe.runIf(HAS_GIT && !IS_WINDOWS)("another machine's session", () => {
  let desk;
  let laptop;
  let session;
  let savedFiles;

  beforeAll(async () => {
    [desk, laptop] = await createEncryptedMachines();
    const entries = [createWorkEntries('refund queue'), t.edit(join(desk.pay, '환불.ts'))];
    session = t.writeSession(desk, t.linkEntries(entries), { cwd: desk.pay, minutesAgo: 5, slug: 'calm-otter' });
    writeTestFile(session.path.replace('.jsonl', '/tool-results/big.txt'), 'long output');
    writeTestFile(session.path.replace('.jsonl', '/subagents/agent-1.jsonl'), t.toJsonLines([t.reply(desk.pay)], {}));
    desk.write('.claude/plans/calm-otter.md', '# The plan');
    writeTestFile(join(desk.pay, '환불.ts'), 'from the desk');
    await runShareJob(desk, session.path);
    savedFiles = listSharedFiles(desk).map((path) => [path, readFileSync(path)]);
  });
  beforeEach(() => {
    for (const [path, bytes] of savedFiles) writeTestFile(path, bytes);
    rmSync(laptop.getPath('.claude/projects'), { recursive: true, force: true });
    laptop.runGit(laptop.pay, 'clean', '-fd');
  });

  test('is offered in one line of the briefing', async () => {
    const { context, message } = await startSession(laptop);
    expect(context).toContain('Added the refund queue');
    expect(message).toMatch(/^Baton: [^\n]*desk[^\n]*baton resume[^\n]*$/);
  });

  test('is forked with its paths mapped, its files and its changes, and passes on what follows --', async () => {
    const { stdout, cwd, clientArgs, transcript } = await resume(laptop, ['--yes', '--', '--model', 'opus']);
    expect(stdout).toMatch(/Resume "build the refund queue" \(desk, .*\n {2}Apply 1 uncommitted file: 환불.ts/);
    expect([cwd, clientArgs]).toEqual([laptop.pay, ['--resume', expect.any(String), '--model', 'opus']]);
    expect(clientArgs[1]).not.toBe(session.id);
    expect(readTextFile(join(laptop.pay, '환불.ts'))).toBe('from the desk');

    const text = readTextFile(transcript);
    expect(text).toContain(join(laptop.pay, '환불.ts'));
    expect(text).toContain('moved from the machine desk to the machine laptop');
    expect(text).not.toContain(desk.dir);
    expect(readTextFile(transcript.replace('.jsonl', '/tool-results/big.txt'))).toBe('long output');
    expect(readTextFile(transcript.replace('.jsonl', '/subagents/agent-1.jsonl'))).toContain(laptop.pay);
    expect(readTextFile(laptop.getPath('.claude/plans', `${JSON.parse(text.split('\n')[0]).slug}.md`))).toBe(
      '# The plan',
    );
  });

  test('leaves the files alone with --no-changes, and tells Claude so', async () => {
    const { transcript } = await resume(laptop, [session.id.slice(0, 8), '--yes', '--no-changes']);
    expect(readTextFile(transcript)).toContain('uncommitted changes stayed on desk');
    expect(laptop.runGit(laptop.pay, 'status', '--porcelain')).toBe('');
  });

  test('goes to a new worktree if a file here would be overwritten', async () => {
    writeTestFile(join(laptop.pay, '환불.ts'), 'mine');
    const { stdout, cwd } = await resume(laptop);
    expect(stdout).toContain('they would overwrite 환불.ts');
    expect(cwd).toBe(`${laptop.pay}-from-desk`);
    expect([cwd, laptop.pay].map((path) => readTextFile(join(path, '환불.ts')))).toEqual(['from the desk', 'mine']);
  });

  test.each([
    ['without a terminal or --yes', {}, 'Add --yes'],
    ['if the user declines', { isTerminal: true, input: 'n' }, 'Cancelled'],
  ])('shows the plan and changes nothing %s', async (_, options, expected) => {
    const { stdout, stderr, cwd } = await resume(laptop, [], options);
    expect(stdout + stderr).toMatch(new RegExp(`Apply 1 uncommitted file[\\s\\S]*${expected}`));
    expect([cwd, listTranscripts(laptop), laptop.runGit(laptop.pay, 'status', '--porcelain')]).toEqual([
      undefined,
      [],
      '',
    ]);
  });

  test.each([
    ['missing', (path) => rmSync(path)],
    ['truncated', (path) => truncateSync(path, statSync(path).size - 1)],
    ['filled with zeros', (path) => writeTestFile(path, Buffer.alloc(statSync(path).size))],
  ])('is not resumed if one of its files is %s', async (_, damage) => {
    const bySize = listSharedFiles(desk)
      .filter((path) => path.includes('transcripts') && !path.endsWith('manifest.age'))
      .sort((a, b) => statSync(b).size - statSync(a).size);
    damage(bySize[0]);
    const { stderr, cwd } = await resume(laptop);
    expect(stderr).toContain('has not arrived completely');
    expect([cwd, listTranscripts(laptop), laptop.runGit(laptop.pay, 'status', '--porcelain')]).toEqual([
      undefined,
      [],
      '',
    ]);
  });

  test('is not resumed unasked from a copy that lacks its last turn', async () => {
    appendTurn(session, desk, 'one more thing');
    await runShareJob(desk, session.path);
    for (const [path, bytes] of savedFiles) if (path.includes('transcripts')) writeTestFile(path, bytes);
    expect((await resume(laptop)).stderr).toContain('the last turns of session');
  });
});

describe.runIf(HAS_GIT && !IS_WINDOWS)('baton resume', () => {
  let desk;
  let laptop;
  beforeAll(async () => {
    [desk, laptop] = await createEncryptedMachines();
  });

  test('reports a project that has no session', async () => {
    expect((await resume(laptop)).stderr).toContain('There is no session of');
  });

  test('restores an archived local session under its own id', async () => {
    const { id, path } = await createEndedSession(laptop, createWorkEntries('ledger'), { minutesAgo: 60 * 24 * 40 });
    const original = readTextFile(path);
    rmSync(path);
    const { cwd, clientArgs } = await resume(laptop);
    expect([cwd, clientArgs, readTextFile(path)]).toEqual([laptop.pay, ['--resume', id], original]);
    utimesSync(path, 0, 0);
  });

  test('needs --broken for a broken session', async () => {
    const { id } = await createOpenSession(desk, t.BROKEN_SESSION, { minutesAgo: 30 });
    expect((await resume(laptop, [id, '--yes'])).stderr).toContain('add --broken');
    expect(readTextFile((await resume(laptop, [id, '--yes', '--broken'])).transcript)).toContain('zebra request');
  });

  test('uploads about what a turn added, and gets the complete transcript', async () => {
    const output = t.toolCall('Bash', { command: 'ls' }, { result: randomBytes(1_000_000).toString('base64') });
    const session = await createOpenSession(desk, [createWorkEntries('export'), output]);
    const startedAt = Date.now();
    appendTurn(session, desk, 'one more thing');
    await runShareJob(desk, session.path);
    const written = listSharedFiles(desk)
      .map((path) => statSync(path))
      .filter(({ mtimeMs }) => mtimeMs > startedAt);
    expect(written.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(10_000);
    const text = readTextFile((await resume(laptop, [session.id, '--yes'])).transcript);
    expect([text.length > 1_300_000, text.includes('one more thing')]).toEqual([true, true]);
  });

  test('completes at the next run after a kill at any moment', async () => {
    const names = t.times(20, (index) => `file${index}.txt`);
    for (const name of names) writeTestFile(join(desk.pay, name), name);
    desk.runGit(desk.pay, 'add', names[0]);
    desk.runGit(desk.pay, 'commit', '-m', 'unpushed');
    const { id } = await createOpenSession(desk, createWorkEntries('import'));
    const startedAt = Date.now();
    await resume(laptop, [id]);
    const planMs = Date.now() - startedAt;
    for (const factor of [1, 1.15, 1.3, 1.45, 1.6]) {
      await resume(laptop, [id, '--yes'], {
        onSpawn: (child) => setTimeout(() => child.kill('SIGKILL'), planMs * factor),
      });
    }
    expect((await resume(laptop, [id, '--yes'])).cwd).toBe(laptop.pay);
    for (const query of [
      ['status', '--porcelain'],
      ['rev-parse', 'HEAD'],
    ]) {
      expect(laptop.runGit(laptop.pay, ...query)).toBe(desk.runGit(desk.pay, ...query));
    }
  });
});
