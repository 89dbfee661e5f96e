import { expect, test } from 'vitest';
import { listFiles, readTextFile } from '../support/home.ts';
import { createMailFixture } from '../support/mail-fixture.ts';

test('a message is found once, open or over, with its latest step', async () => {
  const { home, hq, api, apiDir } = await createMailFixture();
  const { id } = await hq.mail('send', 'api', 'zebra job');
  const found = async (...words) => (await home.runJson(['search', ...words], { cwd: apiDir })).map((hit) => hit.id);
  expect([await found('zebra'), await found('giraffe')]).toEqual([[id], []]);
  await api.mail('decline', id, 'giraffe reason');
  expect([await found('zebra'), await found('giraffe', '--all')]).toEqual([[id], [id]]);
});

test('a message to a project is erased from the index while that project is excluded', async () => {
  const { home, hq, apiDir } = await createMailFixture();
  await hq.mail('send', 'api', 'zebra job');
  const countHits = async () => (await home.runJson(['search', 'zebra'])).length;
  const isIndexed = () =>
    listFiles(home.getBatonPath('cache/search')).some((file) => readTextFile(file).includes('zebra'));
  expect([await countHits(), isIndexed()]).toEqual([1, true]);
  home.writeConfig({ exclude: [apiDir] });
  expect([await countHits(), isIndexed()]).toEqual([0, false]);
  home.writeConfig({});
  expect(await countHits()).toBe(1);
});
