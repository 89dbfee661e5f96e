import { expect, test } from 'vitest';
import { createInstalledHome, runProcess } from '../support/home.ts';

test('every command has help with an example', async () => {
  const home = await createInstalledHome();
  const countHelpPages = async (words) => {
    const { stdout } = await home.runBaton([...words, '--help']);
    expect(stdout).toMatch(/Example:\n {2}baton /);
    const subcommands =
      stdout
        .split('Commands:')[1]
        ?.split('Example:')[0]
        .match(/^ {2}(?!help)\w+/gm) ?? [];
    return (
      1 +
      (await Promise.all(subcommands.map((name) => countHelpPages([...words, name.trim()])))).reduce((a, b) => a + b, 0)
    );
  };
  expect(await countHelpPages([])).toBeGreaterThanOrEqual(33);
  expect((await home.runBaton(['nonsense'])).status).toBe(1);
});

test('the test helper refuses a real home', () => {
  expect(() => runProcess('true', [], { env: { HOME: '/home/someone' } })).toThrow('not a scratch home');
});

test('help ends quietly if its reader has exited', async () => {
  const home = await createInstalledHome();
  const options = { env: home.env, onSpawn: (child) => child.stdout.destroy() };
  const result = await runProcess(home.getBatonPath('bin/baton'), ['mail', '--help'], options);
  expect(result).toMatchObject({ status: 0, stderr: '' });
});
