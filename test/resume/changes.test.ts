// Capturing a checkout and applying it to another clone, with real git.

import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { applyChanges, applyInNewWorktree } from '../../lib/resume/apply-changes.ts';
import { planChanges } from '../../lib/resume/plan-changes.ts';
import { generateSecretKey } from '../../lib/sharing/encryption.ts';
import { withScratchGit } from '../../lib/sharing/transcripts/scratch-git.ts';
import { createSnapshot } from '../../lib/sharing/transcripts/snapshot.ts';
import { TranscriptStore } from '../../lib/sharing/transcripts/store.ts';
import { HAS_GIT, Home, IS_WINDOWS, listFiles, readTextFile, writeTestFile } from '../support/home.ts';

describe.runIf(HAS_GIT)('uncommitted changes', () => {
  let home;
  let origin;
  let store;
  let cloneCount = 0;

  function createClone() {
    const path = home.getPath('work', `clone${cloneCount++}`);
    home.runGit(home.dir, 'clone', origin, path);
    const git = (...args) => home.runGit(path, '-c', 'core.quotePath=false', ...args);
    const write = (name, content) => writeTestFile(join(path, name), content);
    return {
      path,
      git,
      write,
      read: (name) => readTextFile(join(path, name)),
      has: (name) => existsSync(join(path, name)),
      remove: (name) => rmSync(join(path, name), { recursive: true }),
      getStatus: () => git('status', '--porcelain', '--untracked-files=all'),
      commit(name, content) {
        write(name, content);
        git('add', name);
        git('commit', '-m', `change ${name}`);
      },
    };
  }
  async function capture({ path }, { previousPacks = [], isWithheld = (_path) => false } = {}) {
    const snapshot = await createSnapshot(path, { store, previousPacks, isWithheld });
    return { snapshot, store, source: path, endedAt: Date.now() };
  }
  const plan = ({ path }, incoming) => withScratchGit(path, (scratch) => planChanges(scratch, incoming));
  const transfer = async (from, to) => applyChanges(to.path, await capture(from));
  const readAllFiles = ({ path }) => listFiles(path).map((file) => [file, readFileSync(file, 'hex')]);

  beforeAll(async () => {
    home = new Home();
    origin = home.createRepository('origin');
    for (const name of ['a.txt', 'b.txt', 'lib/c.txt']) writeTestFile(join(origin, name), `${name}\n`);
    writeTestFile(join(origin, '.gitignore'), '*.log\n');
    home.runGit(origin, 'add', '.');
    home.runGit(origin, 'commit', '-m', 'files');
    store = new TranscriptStore(home.getPath('store'), await generateSecretKey());
  });

  test('transfers edits, new files, deletions and unpushed commits, and leaves the source untouched', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    const binary = randomBytes(100_000);
    desk.git('switch', '-c', '환불');
    desk.commit('committed.txt', 'unpushed');
    desk.write('a.txt', 'edited');
    desk.write('문서/결제 메모.bin', binary);
    desk.write('debug.log', 'ignored');
    desk.write('staged.log', 'ignored');
    desk.git('add', '-f', 'staged.log', 'a.txt');
    desk.remove('b.txt');
    const before = readAllFiles(desk);
    const incoming = await capture(desk);
    expect(readAllFiles(desk)).toEqual(before);

    const untouched = readAllFiles(laptop);
    expect(await plan(laptop, incoming)).toMatchObject({ newCommitCount: 1, conflict: undefined });
    expect(readAllFiles(laptop)).toEqual(untouched);
    expect(await applyChanges(laptop.path, incoming)).toBeUndefined();
    expect(laptop.git('branch', '--show-current')).toBe('환불');
    expect(laptop.git('rev-parse', 'HEAD')).toBe(desk.git('rev-parse', 'HEAD'));
    expect(laptop.getStatus()).toBe('M a.txt\n D b.txt\n?? "문서/결제 메모.bin"');
    expect(readFileSync(join(laptop.path, '문서/결제 메모.bin'))).toEqual(binary);
    expect([laptop.has('debug.log'), laptop.has('staged.log')]).toEqual([false, false]);
  });

  test.runIf(!IS_WINDOWS)('transfers modes, symlinks, and files that swap with directories', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.remove('lib');
    desk.write('lib', 'now a file');
    desk.remove('a.txt');
    desk.write('a.txt/inner', 'now a directory');
    chmodSync(join(desk.path, 'b.txt'), 0o755);
    symlinkSync('b.txt', join(desk.path, 'link'));
    await transfer(desk, laptop);
    expect([laptop.read('lib'), laptop.read('a.txt/inner')]).toEqual(['now a file', 'now a directory']);
    expect(statSync(join(laptop.path, 'b.txt')).mode & 0o100).toBe(0o100);
    expect(readlinkSync(join(laptop.path, 'link'))).toBe('b.txt');
  });

  test('keeps local changes and commits that touch other files', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.write('a.txt', 'from the desk');
    laptop.commit('lib/c.txt', 'committed here');
    laptop.write('b.txt', 'staged here');
    laptop.git('add', 'b.txt');
    laptop.write('notes.txt', 'new here');
    await transfer(desk, laptop);
    expect(laptop.getStatus()).toBe('M a.txt\nM  b.txt\n?? notes.txt');
    expect(laptop.read('lib/c.txt')).toBe('committed here');
  });

  test.each([
    ['an edit', (laptop) => laptop.write('a.txt', 'mine'), 'overwrite a.txt'],
    ['a deletion', (laptop) => laptop.remove('a.txt'), 'overwrite a.txt'],
    ['an untracked file', (laptop) => laptop.write('new/file', 'mine'), 'overwrite new/file'],
    ['a file in place of a directory', (laptop) => laptop.write('new', 'mine'), 'overwrite new/file'],
    [
      'an ignored file in a directory that becomes a file',
      (laptop) => laptop.write('lib/x.log', 'mine'),
      'overwrite lib',
    ],
    ['a diverged branch', (laptop) => laptop.commit('other', 'mine'), 'main has different commits'],
    ['a merge in progress', (laptop) => laptop.write('.git/MERGE_HEAD', laptop.git('rev-parse', 'HEAD')), 'merge'],
    [
      'a file that only this clone ignores',
      (laptop) => [laptop.write('.git/info/exclude', 'new'), laptop.write('new/file', 'mine')],
      'overwrite new/file',
    ],
    [
      'a version that is only staged',
      (laptop) => [laptop.write('a.txt', 'mine'), laptop.git('add', 'a.txt'), laptop.write('a.txt', 'a.txt\n')],
      'overwrite a.txt',
    ],
  ])('reports a conflict with %s', async (_, change, expected) => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.commit('committed.txt', 'unpushed');
    desk.write('a.txt', 'from the desk');
    desk.write('new/file', 'from the desk');
    desk.remove('lib');
    desk.write('lib', 'now a file');
    change(laptop);
    expect((await plan(laptop, await capture(desk))).conflict).toContain(expected);
  });

  test('applies to a new worktree without changing the checkout', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.commit('committed.txt', 'unpushed');
    desk.write('a.txt', 'from the desk');
    laptop.write('a.txt', 'mine');
    const path = `${laptop.path}-worktree`;
    await applyInNewWorktree(laptop.path, await capture(desk), { path, branch: 'main-from-desk' });
    expect([readTextFile(join(path, 'a.txt')), readTextFile(join(path, 'committed.txt'))]).toEqual([
      'from the desk',
      'unpushed',
    ]);
    expect([laptop.read('a.txt'), laptop.has('committed.txt')]).toEqual(['mine', false]);
  });

  test('replaces the earlier version on the original machine, and keeps a backup of it', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.commit('committed.txt', 'unpushed');
    for (const name of ['a.txt', 'b.txt', 'draft']) desk.write(name, 'first');
    desk.git('add', 'a.txt');
    await transfer(desk, laptop);
    laptop.write('a.txt', 'second');
    laptop.git('commit', '--amend', '--no-edit', 'a.txt');
    laptop.git('restore', 'b.txt');
    laptop.remove('draft');
    laptop.write('final', 'second');

    const backupRef = await transfer(laptop, desk);
    expect([desk.read('a.txt'), desk.getStatus()]).toEqual(['second', '?? final']);
    expect(desk.git('rev-parse', 'HEAD')).toBe(laptop.git('rev-parse', 'HEAD'));
    desk.git('restore', '--source', backupRef, ':/');
    expect(['a.txt', 'b.txt', 'draft'].map(desk.read)).toEqual(['first', 'first', 'first']);
  });

  test('replaces what it received earlier from the same checkout, but not once it is edited', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    for (const version of ['first', 'second']) {
      desk.write('a.txt', version);
      await transfer(desk, laptop);
      expect(laptop.read('a.txt')).toBe(version);
    }
    desk.write('a.txt', 'third');
    laptop.write('a.txt', 'mine');
    expect((await plan(laptop, await capture(desk))).conflict).toContain('a.txt');
  });

  test('refuses if the checkout changes after the plan was shown', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.write('a.txt', 'from the desk');
    const incoming = await capture(desk);
    const approved = await plan(laptop, incoming);
    laptop.git('switch', '-c', 'other');
    await expect(applyChanges(laptop.path, incoming, approved)).rejects.toThrow('changed in the meantime');
    expect(laptop.getStatus()).toBe('');
  });

  test('asks for git fetch if the changes build on a pushed commit that the clone lacks', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.git('switch', '-c', 'pushed');
    desk.commit('pushed.txt', 'pushed');
    desk.git('push', 'origin', 'pushed');
    desk.write('a.txt', 'from the desk');
    await expect(transfer(desk, laptop)).rejects.toThrow('Run git fetch');
    laptop.git('fetch');
    await transfer(desk, laptop);
    expect([laptop.read('a.txt'), laptop.read('pushed.txt')]).toEqual(['from the desk', 'pushed']);
  });

  test('works before the first commit', async () => {
    const [desk, laptop] = ['unborn1', 'unborn2'].map((name) => ({ path: home.createProject(name) }));
    for (const { path } of [desk, laptop]) home.runGit(path, 'init');
    writeTestFile(join(desk.path, 'first.txt'), 'first');
    await transfer(desk, laptop);
    expect(readTextFile(join(laptop.path, 'first.txt'))).toBe('first');
  });

  test('uploads an unchanged large file and earlier commits only once', async () => {
    const desk = createClone();
    desk.commit('committed.bin', randomBytes(200_000));
    desk.write('large.bin', randomBytes(200_000));
    const previousPacks = (await capture(desk)).snapshot.packs;
    desk.commit('a.txt', 'later');
    desk.write('b.txt', 'later');
    const incoming = await capture(desk, { previousPacks });
    const newChunks = incoming.snapshot.packs
      .filter((pack) => !previousPacks.includes(pack))
      .flatMap(({ chunks }) => chunks);
    expect(newChunks.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(2000);
    const laptop = createClone();
    await applyChanges(laptop.path, incoming);
    expect(laptop.getStatus()).toBe(desk.getStatus());
  });

  test('leaves out excluded directories and nested repositories', async () => {
    const desk = createClone();
    const isWithheld = (path) => path.includes('secret');
    desk.write('secret/plan', 'zebra');
    desk.write('a.txt', 'edited');
    mkdirSync(join(desk.path, 'nested'));
    home.runGit(join(desk.path, 'nested'), 'init');
    const incoming = await capture(desk, { isWithheld });
    expect(incoming.snapshot.omittedFiles).toEqual(['nested/']);
    expect((await plan(createClone(), incoming)).incomingFiles).toEqual(['a.txt']);
    desk.commit('secret/plan', 'zebra');
    await expect(capture(desk, { isWithheld })).rejects.toThrow('excluded directory');
  });

  test.each(['..', '.git', '.GIT', 'git~1'])('rejects a tree with a directory named %s', async (name) => {
    const laptop = createClone();
    const createObject = (type, content) =>
      laptop.git('hash-object', '-w', '--literally', '-t', type, writeTestFile(home.getPath('object'), content));
    const createTree = (mode, entryName, id) =>
      createObject('tree', Buffer.concat([Buffer.from(`${mode} ${entryName}\0`), Buffer.from(id, 'hex')]));
    const incoming = await capture(laptop);
    incoming.snapshot.tree = createTree('40000', name, createTree('100644', 'planted', createObject('blob', 'x')));
    await expect(applyChanges(laptop.path, incoming)).rejects.toThrow('invalid path');
    expect(existsSync(join(laptop.path, name, 'planted'))).toBe(false);
  });

  test.runIf(!IS_WINDOWS)('does not write through a symlink that leads out of the project', async () => {
    const [desk, laptop] = [createClone(), createClone()];
    desk.write('out/planted', 'x');
    symlinkSync(home.createProject('outside'), join(laptop.path, 'out'));
    await expect(transfer(desk, laptop)).rejects.toThrow('overwrite out/planted');
    expect(listFiles(home.createProject('outside'))).toEqual([]);
  });
});
