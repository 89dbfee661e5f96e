import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listFiles, readTextFile } from '../support/home.ts';
import {
  BROKEN_SESSION,
  linkEntries,
  times,
  toJsonLines,
  toolCall,
  turn,
  writeSession,
} from '../support/transcripts.ts';
import { home, runBackgroundJob, search, snippets, useSearchHome } from './search-home.ts';

useSearchHome();

test('with searches at once while sessions grow, each hit shows its own text', async () => {
  const sessions = times(6, (n) =>
    writeSession(home, turn(`zebra of ${n}.`, 'ok'), { id: `00000000-0000-4000-8000-00000000000${n}` }),
  );
  const check = async () => {
    const hits = await search('zebra');
    expect(hits.map(({ id, snippet }) => snippet === `zebra of ${id.at(-1)}.`)).toEqual(times(6, () => true));
  };
  const growing = setInterval(() => {
    const { id, path } = sessions[Math.floor(Math.random() * 6)];
    appendFileSync(
      path,
      toJsonLines(turn('more', 'and more'), { cwd: home.app, sessionId: id, timestamp: new Date().toISOString() }),
    );
  }, 15);
  await Promise.all(times(3, () => check().then(check))).finally(() => clearInterval(growing));
  await check();
});

test('whatever is edited, and whenever the cache is deleted, the answer is that of a fresh index', async () => {
  const step = fc.record({
    ago: fc.constantFrom(1, 2, 400),
    text: fc.constantFrom('zebra', 'a zebra herd', 'okapi', '%% zebra', ''),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 3 }), async (steps) => {
      for (const { ago, text } of steps) home.writeNote(ago, text);
      const kept = await search('zebra', 'herd');
      rmSync(home.getBatonPath('cache'), { recursive: true });
      expect(await search('zebra', 'herd')).toEqual(kept);
    }),
    { numRuns: 3, seed: 23 },
  );
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -3)],
  ['emptied', () => ''],
  ['overwritten', (bytes) => Buffer.alloc(bytes.length, 0xff)],
])('an index that was %s is made again', async (_, damage) => {
  home.writeNote(1, 'zebra');
  await search('zebra');
  for (const path of listFiles(home.getBatonPath('cache/search'))) writeFileSync(path, damage(readFileSync(path)));
  expect(await snippets('zebra')).toEqual(['zebra']);
});

test('a long session is indexed from where it grew, and again from its start after a rewind', async () => {
  const largeRead = () => toolCall('Read', { file_path: 'a' }, { result: 'x'.repeat(300_000) });
  const entries = linkEntries(times(5, (n) => [turn(`zebra${n}`, 'ok'), largeRead()]));
  const { id, path } = writeSession(home, entries);
  const append = (more, parent) => {
    const linked = linkEntries(more, parent);
    appendFileSync(path, toJsonLines(linked, { cwd: home.app, sessionId: id, timestamp: new Date().toISOString() }));
    return linked.at(-1);
  };
  expect(await snippets('zebra0')).toEqual(['zebra0']);
  const findFirstSegment = () =>
    listFiles(home.getBatonPath('cache/search')).filter((file) => readTextFile(file).includes('zebra0'));
  const firstSegment = findFirstSegment();

  append(turn('okapi', 'ok'), entries.at(-1));
  expect([await snippets('okapi'), await snippets('zebra4'), findFirstSegment()]).toEqual([
    ['okapi'],
    ['zebra4'],
    firstSegment,
  ]);

  append(turn('giraffe', 'ok'), entries[3]);
  const found = await Promise.all(['zebra0', 'zebra1', 'okapi', 'giraffe'].map((word) => snippets(word)));
  expect(found).toEqual([['zebra0'], [], [], ['giraffe']]);
});

test('the background job indexes every project, so that a search writes nothing', async () => {
  writeSession(home, turn('okapi', 'ok'), { cwd: home.createProject('other') });
  home.writeNote(1, 'giraffe');
  await runBackgroundJob(home, writeSession(home, turn('zebra', 'ok')));
  const files = listFiles(home.getBatonPath('cache/search'));
  expect(await search('zebra', 'okapi', 'giraffe', '--all')).toHaveLength(3);
  expect(listFiles(home.getBatonPath('cache/search'))).toEqual(files);
});

test('a search works when the index cannot be written', async () => {
  rmSync(home.getBatonPath('cache/search'), { recursive: true, force: true });
  writeFileSync(home.getBatonPath('cache/search'), '');
  home.writeNote(1, 'zebra');
  const found = await snippets('zebra').finally(() => rmSync(home.getBatonPath('cache/search')));
  expect(found).toEqual(['zebra']);
});

test('a session that breaks down after it was indexed is withheld by the next search', async () => {
  const entries = linkEntries([turn('zebra', 'ok'), toolCall('Edit', { file_path: 'a.ts' }), turn('go on', 'done')]);
  const { id, path } = writeSession(home, entries);
  let last = entries.at(-1);
  const append = (more) => {
    const linked = linkEntries(more, last);
    last = linked.at(-1);
    appendFileSync(path, toJsonLines(linked, { cwd: home.app, sessionId: id, timestamp: new Date().toISOString() }));
  };
  expect(await snippets('zebra')).toEqual(['zebra']);
  append(turn('okapi', 'ok'));
  expect(await snippets('okapi')).toEqual(['okapi']);
  append(BROKEN_SESSION);
  expect(await search('okapi')).toEqual([expect.not.objectContaining({ snippet: expect.anything() })]);
});

test('an edit of exclude rewrites only the segments that it changes', async () => {
  home.writeNote(3, 'zebra');
  home.writeNote(2, 'zebra herd');
  await home.runBaton(['note', 'zebra ledger'], { cwd: home.createProject('bank') });
  const listSegmentInodes = (text) =>
    listFiles(home.getBatonPath('cache/search')).flatMap((file) =>
      readTextFile(file).includes(text) ? statSync(file).ino : [],
    );
  expect(await search('zebra')).toHaveLength(3);
  const inodes = listSegmentInodes('zebra herd');

  home.writeConfig({ exclude: ['~/work/bank'] });
  expect(await snippets('zebra')).toEqual(['zebra', 'zebra herd']);
  expect([listSegmentInodes('zebra herd'), listSegmentInodes('ledger')]).toEqual([inodes, []]);
  home.writeConfig({});
  expect(await search('zebra')).toHaveLength(3);
});
