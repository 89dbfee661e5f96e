// The real client's time from launch to its first request, with Baton and in a home without.
import { renameSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CLAUDE_BIN } from '../test/support/claude.ts';
import { Home, runProcess } from '../test/support/home.ts';
import { startModel } from '../test/support/model.ts';
import { waitForBackgroundJobs } from './homes.ts';

export const createClientEnvironment = (home, model) => ({
  ...home.env,
  PATH: home.env.PATH + delimiter + CLAUDE_BIN,
  CLAUDE_CODE_TMPDIR: home.env.TMPDIR,
  XDG_RUNTIME_DIR: home.env.TMPDIR,
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: 'a-key-for-the-scripted-model',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
});

/** Returns, by row name, the pairs of times, without Baton and with it. */
export async function measureLaunchTimes(home, rounds) {
  const model = await startModel();
  const bare = new Home();
  bare.createRepository('app');
  const { model: name, env, permissions } = home.readSettings();
  bare.write(bare.settingsPath, { model: name, env, permissions });

  async function timeLaunch(targetHome) {
    let requestedAt;
    model.script = () => {
      requestedAt ??= performance.now();
    };
    const env = createClientEnvironment(targetHome, model);
    const startedAt = performance.now();
    const { stderr } = await runProcess(join(CLAUDE_BIN, 'claude'), ['-p', 'hello'], { cwd: targetHome.app, env });
    if (!requestedAt) throw new Error(`The client made no request: ${stderr}`);
    await waitForBackgroundJobs(targetHome);
    return requestedAt - startedAt;
  }

  async function measurePairs() {
    const all = [];
    for (let round = -3; round < rounds; round++) all.push([await timeLaunch(bare), await timeLaunch(home)]);
    return all.slice(3);
  }

  const board = home.getPath('.claude/skills/baton/hooks');
  const withBoard = await measurePairs();
  renameSync(board, home.getPath('board'));
  const withoutBoard = await measurePairs();
  renameSync(home.getPath('board'), board);
  model.close();
  return { 'launch to first request': withBoard, 'the same, without the board': withoutBoard };
}
