// The part of Baton's own config that can be synced.
import { beforeAll, describe, expect, test } from 'vitest';
import { readTextFile } from '../support/home.ts';
import { createMachine } from './machines.ts';

const FILE = 'baton/config.json';
const portable = {
  exclude: ['~/bank'],
  fuelCut: { markers: ['폭주'], strict: true },
  mail: { irreversible: ['make ship'] },
  briefing: { maxChars: 4000 },
  sync: { include: ['settings.json', 'commands/**', FILE] },
};
const { sync, ...rest } = portable;
const readConfig = ({ home }) => JSON.parse(readTextFile(home.getBatonPath('config.json')));

test('a new machine has the portable keys and the files after one command, and no key of the other machine', async () => {
  const config = { ...rest, machine: 'desk', notes: { dirs: ['~/vault'] } };
  const desk = await createMachine({ sync, config, files: { 'commands/x.md': 'x' } });
  expect(desk.readMaster(FILE)).toEqual(portable);
  const laptop = await createMachine({ dir: desk.dir, sync: null });
  expect(readConfig(laptop)).toMatchObject(portable);
  expect(JSON.stringify(readConfig(laptop))).not.toMatch(/"desk"|vault/);
  expect([laptop.readLocal('commands/x.md'), await laptop.runStart()]).toEqual(['x', '']);
});

test('one key can be named alone, and a path under the home is stored as ~', async () => {
  const { home, dir, readMaster, runSync } = await createMachine();
  const include = ['settings.json', 'exclude'];
  home.writeConfig({ ...rest, exclude: [home.getPath('my bank')], sync: { dir, include } });
  await runSync('push');
  expect(readMaster(FILE)).toEqual({ exclude: ['~/my bank'], sync: { include } });
});

describe('a change in the master', () => {
  let desk;
  beforeAll(async () => {
    desk = await createMachine({ sync, config: rest });
  });

  test.each([
    ['exclude', { exclude: [] }],
    ['exclude', { exclude: ['~/bank', '**'] }],
    ['exclude', { exclude: ['~/bank', '~'] }],
    ['exclude', { exclude: ['~/bank', '*a*'] }],
    ['exclude', { exclude: ['~/bank', 'hom*'] }],
    ['exclude', { exclude: ['~/bank', '~/!(nothing)'] }],
    ['fuelCut.strict', { fuelCut: { markers: ['폭주'], strict: false } }],
    ['fuelCut.markers', { fuelCut: { strict: true } }],
    ['fuelCut.scope', { fuelCut: { ...rest.fuelCut, scope: 'section' } }],
    ['mail.irreversible', { mail: {} }],
    ['briefing.maxChars', { briefing: { maxChars: 9000 } }],
    ['briefing.maxChars', { briefing: { maxChars: 0 } }],
    ['sync.include', { sync: { include: [...sync.include, '**'] } }],
  ])('to %s waits: %j', async (key, change) => {
    desk.writeMaster({ ...portable, ...change }, FILE);
    expect(await desk.getStatus()).toMatchObject({ waiting: [`baton.${key}`], changed: [] });
  });

  test('that is invalid blocks no other change', async () => {
    desk.writeMaster({ ...portable, exclude: 'bank' }, FILE);
    desk.writeMaster({ model: 'sonnet' });
    expect(await desk.runStart()).toMatch(/synced .*model[\s\S]*config.json is not a valid config: exclude/);
    expect(readConfig(desk).exclude).toEqual(['~/bank']);
  });

  test('that reads less applies at once, and keys that are not portable never do', async () => {
    desk.writeMaster(
      { ...portable, exclude: ['~/bank', 'clients/*'], sync: { ...sync, trust: true, share: true } },
      FILE,
    );
    await desk.runStart();
    await desk.runSync('accept');
    expect(readConfig(desk).exclude).toEqual(['~/bank', 'clients/*']);
    expect(Object.keys(readConfig(desk).sync).sort()).toEqual(['autoPush', 'dir', 'include']);
  });

  test('that excludes directories by the start of their name applies unasked', async () => {
    desk.writeMaster({ ...portable, exclude: ['~/bank', 'secret-*'] }, FILE);
    await desk.runStart();
    expect(readConfig(desk).exclude).toContain('secret-*');
  });
});
