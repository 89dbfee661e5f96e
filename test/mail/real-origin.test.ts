import { describe, expect, test } from 'vitest';
import { HAS_TMUX } from '../support/claude.ts';
import { sleep, waitUntil } from '../support/home.ts';
import { createBashCall } from '../support/model.ts';
import { createRealFixture } from './real-fixture.ts';

const createSendCall = (quote) => createBashCall(`baton mail send ../api Deploy --quote "${quote}"`);

describe.runIf(HAS_TMUX)('in a real session', () => {
  test('a dialog answer is evidence, and is sent with its question', async () => {
    const options = ['Staging only', 'Production'].map((label) => ({ label, description: label }));
    const questions = [{ question: 'Where shall api deploy?', header: 'Deploy', multiSelect: false, options }];
    const { home, claude } = await createRealFixture([
      [/^ask me$/m, () => ({ name: 'AskUserQuestion', input: { questions } })],
      [/="Staging only"/, () => createSendCall('Staging only')],
    ]);
    const session = await claude.open(home.app);
    await session.type('ask me');
    await session.shows('Staging only');
    await sleep(500);
    session.press('Enter');
    expect((await claude.told('is queued')).news).toMatch(
      /origin:user[\s\S]*> Where shall api deploy\?[\s\S]*> Staging only/,
    );
  });

  test('a prompt that /rewind has undone is not evidence', async () => {
    const { home, claude } = await createRealFixture([[/^carry on$/m, () => createSendCall('deploy the api')]]);
    const session = await claude.open(home.app);
    for (const text of ['hello', 'deploy the api']) {
      await session.type(text);
      await claude.told(text);
      await sleep(500);
    }
    await session.type('/rewind');
    await session.shows('(current)');
    for (const key of ['Up', 'Enter', 'Enter', 'C-u']) await sleep(700).then(() => session.press(key));
    await session.type('carry on');
    const { news, text } = await claude.told('is queued');
    expect([text.split('deploy the api').length, news]).toEqual([2, expect.stringContaining('origin:lc — Deploy')]);
  });

  test('the launch prompt of a background session is not evidence; the session still sends and wakes', async () => {
    const { home, api, claude, sent } = await createRealFixture([
      [/^deploy the api$/m, () => createSendCall('deploy the api')],
    ]);
    await claude.run(['--bg', '--permission-mode', 'default', 'deploy the api']);
    expect((await claude.told('is queued')).news).toContain('origin:lc: its quote is not in');
    await home.runBaton(['mail', 'decline', (await sent())[0].id, 'Not today'], { cwd: api });
    await claude.told('> Not today');
  });

  test('a scheduled prompt keeps the guard enabled', async () => {
    const { api, claude, send } = await createRealFixture([
      [
        /# Mail \w+ from app/,
        () => ({
          name: 'CronCreate',
          input: { cron: `${new Date(Date.now() + 65_000).getMinutes()} * * * *`, prompt: 'tick', recurring: false },
        }),
      ],
      [/^tick$/m, () => createBashCall('git push --force')],
    ]);
    const session = await claude.open(api);
    await send('Watch the build');
    await waitUntil(() => session.screen().includes('never approval'), 80_000);
    expect(claude.model.requests.at(-1).news).toContain('tick');
  }, 120_000);
});
