// The real Claude Code, with a scripted model: every assertion is on what the model was sent or the user shown.
import { rmSync } from 'node:fs';
import { delimiter } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLAUDE_BIN, createClaudeFixture, HAS_TMUX } from '../support/claude.ts';
import { createInstalledHome, Home, listFiles, sleep, waitUntil } from '../support/home.ts';
import { createBashCall } from '../support/model.ts';
import { BROKEN_SESSION, turn, writeSession } from '../support/transcripts.ts';

const archived = (home, id) =>
  waitUntil(() => listFiles(home.getBatonPath('archive')).some((path) => path.endsWith(`${id}.json`)));

test('the model gets the notes and the previous session, and a pointer for what is broken', async () => {
  const home = await new Home("김 o'brien").install();
  home.writeNote(0, '환불 정책 확정');
  const brokenNote = home.writeNote(1, 'walrus: 클로드 폭주');
  writeSession(home, turn('add the refund endpoint', 'It is added.'), { minutesAgo: 90 });
  const broken = writeSession(home, BROKEN_SESSION);
  const { text } = await (await createClaudeFixture(home)).print('hello');
  for (const part of ['환불 정책 확정', 'add the refund endpoint', brokenNote, broken.path]) {
    expect(text).toContain(part);
  }
  expect(text).not.toMatch(/walrus|폭주|zebra/);
});

test('a briefing at the full budget arrives whole', async () => {
  const home = await createInstalledHome();
  home.writeConfig({ briefing: { maxChars: 20_000 } });
  home.writeNote(0, `${'가'.repeat(30_000)}the very end`);
  expect((await (await createClaudeFixture(home)).print('hello')).text).toContain(`${'가'.repeat(9000)}the very end`);
});

test('a real session is recalled without its own briefing, archived, restored and resumed', async () => {
  const home = await createInstalledHome();
  const claude = await createClaudeFixture(home);
  const note = home.writeNote(0, 'an early note');
  const first = await claude.print('remember the walrus');
  await archived(home, first.session);
  rmSync(note);

  const second = await claude.print('hello');
  expect(second.text).toMatch(/^> .*remember the walrus/m);
  expect(second.text).not.toContain('an early note');

  await archived(home, second.session);
  rmSync(home.getPath('.claude/projects'), { recursive: true });
  await home.runBaton(['history', 'restore', first.session]);
  const resumed = await claude.print('and now?', { flags: ['--resume', first.session] });
  expect([resumed.session, resumed.text]).toEqual([first.session, expect.stringContaining('an early note')]);
});

test("Claude's Bash runs baton mail with no prompt", async () => {
  const home = await createInstalledHome();
  const claude = await createClaudeFixture(home);
  claude.model.script = ({ news }) => news.includes('look at mail') && createBashCall('baton mail list');
  expect((await claude.print('look at mail', { flags: ['--permission-mode', 'default'] })).news).toContain('No mail.');
});

test("what Baton takes for invalid settings, the client does too; and it accepts Baton's entries", async () => {
  const home = await createInstalledHome();
  const env = { PATH: CLAUDE_BIN + delimiter + home.env.PATH };
  const findings = await home.runJson(['doctor'], { env });
  expect(findings.filter(({ check }) => check === 'claude' || check === 'settings')).toMatchObject([
    { level: 'ok' },
    { level: 'ok' },
  ]);

  await home.install('--sync', home.getPath('master'));
  home.write(home.settingsPath, { ...home.readSettings(), voice: { enabled: 'yes' } });
  expect((await home.runBaton(['sync', 'push'], { env })).stderr).toContain('claude doctor objects');

  home.writeNote(0, 'a note');
  home.write(home.settingsPath, { ...home.readSettings(), voice: undefined, cleanupPeriodDays: 0 });
  expect((await (await createClaudeFixture(home)).print('hello')).text).not.toContain('a note');
});

describe.runIf(HAS_TMUX)('in a terminal', () => {
  test('the reason for a cut is shown to the user; /clear recalls what it cleared; a crash loses nothing', async () => {
    const home = await createInstalledHome();
    home.writeNote(0, '클로드 폭주');
    const claude = await createClaudeFixture(home);
    const window = await claude.open(home.app);
    await window.shows('it says "폭주"');
    await window.type('first topic');
    await window.shows('A plain reply');
    await window.type('/clear');
    await sleep(1500);
    await window.type('second topic');
    const afterClear = await claude.told('second topic');
    expect(afterClear.text).toContain('first topic');

    await waitUntil(async () => (await home.runJson(['status']))[0].window === 'idle');
    expect((await home.runJson(['preview'])).context).toMatch(/still open in another window[\s\S]*second topic/);
    await window.crash();
    expect((await claude.print('hello')).text).toMatch(/\)\nHistory[\s\S]*second topic/);
    await archived(home, afterClear.session);
  });
});
