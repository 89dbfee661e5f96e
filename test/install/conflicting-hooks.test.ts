// A user who already has scripts that print the daily notes and copy the master's settings.
import { execSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../lib/config/config.ts';
import { findConflictingHooks } from '../../lib/install/conflicting-hooks.ts';
import { Home, IS_WINDOWS, readTextFile } from '../support/home.ts';

const createSettings = (...commands) => ({
  hooks: { SessionStart: [{ hooks: commands.map((command) => ({ type: 'command', command })) }] },
});
const COPY_COMMAND = 'cp ~/sync/claude/settings.json ~/.claude/settings.json';

test.each([
  ['cat ~/notes/daily/$(date +%F).md', 'prints-notes'],
  ['tail -n 50 "$HOME/내 노트/일지"/*.md'.normalize('NFD'), 'prints-notes'],
  ['Get-Content $env:USERPROFILE\\notes\\daily\\*.md', 'prints-notes'],
  ["const dir = path.join(os.homedir(), 'notes', 'daily');", 'prints-notes'],
  ["for p in (Path.home() / 'notes' / 'daily').glob('*.md'): print(p.read_text())", 'prints-notes'],
  [COPY_COMMAND, 'overwrites-settings'],
  ['rsync -a "$MASTER/settings.json" "$HOME/.claude/"', 'overwrites-settings'],
  ['cat ~/sync/settings.json > ~/.claude/settings.json', 'overwrites-settings'],
  ['Copy-Item -Force D:\\sync\\settings.json $HOME\\.claude\\settings.json', 'overwrites-settings'],
  ["const local = join(home, '.claude', 'settings.json');\nfs.copyFileSync(master, local);", 'overwrites-settings'],
  [
    "const LOCAL = join(home, '.claude', 'settings.json');\nwriteFileSync(LOCAL, readFileSync(MASTER));",
    'overwrites-settings',
  ],
  ['cp ~/.claude/settings.json ~/backup/settings.json', undefined],
  ['cp ~/.claude/CLAUDE.md $M; cp "$HOME/.claude/settings.json" $M', undefined],
  ['cp ~/dotfiles/.claude/settings.json ~/.claude/', 'overwrites-settings'],
  ["const settingsPath = home + '/.claude/settings.json';\nconst load = () => readFileSync(settingsPath);", undefined],
  ['jq .model ~/.claude/settings.json 2>/dev/null', undefined],
  ['cat ~/notes/daily-standup.txt', undefined],
  ['# reads ~/notes/daily\ngit status', undefined],
])('a hook script with %j is %s', async (source, expectedKind) => {
  const script = new Home().write('my hook.txt', source);
  const config = parseConfig({ notes: { dirs: ['~/notes/daily', { dir: '~/내 노트/일지' }] } });
  const conflicts = await findConflictingHooks(config, createSettings(`run "${script}"`));
  expect(conflicts.map(({ kind }) => kind)).toEqual(expectedKind ? [expectedKind] : []);
});

describe.skipIf(IS_WINDOWS)('with both hooks', () => {
  function createHome() {
    const home = new Home();
    const settings = createSettings('sh ~/.claude/hooks/notes.sh', 'echo hello', COPY_COMMAND);
    home.write('.claude/hooks/notes.sh', 'cat "$HOME"/notes/daily/*.md');
    home.write(home.settingsPath, settings);
    home.write('sync/claude/settings.json', settings);
    return home;
  }
  const listUserCommands = (home) =>
    home
      .readSettings()
      .hooks.SessionStart.flatMap(({ hooks }) => hooks.map(({ command }) => command))
      .filter((command) => !command.includes('baton/runtime'));

  test('install reports them, and disables none by default', async () => {
    const home = createHome();
    const { stdout } = await home.runPackage(['install']);
    expect(stdout).toMatch(
      /notes\.sh` appears to read your daily notes.*\n.*cp .* overwrite settings\.json.*\n.*--disable-conflicting-hooks/,
    );
    expect(listUserCommands(home)).toHaveLength(3);
  });

  test('the flag disables them after joining a master that has them, and uninstall restores them', async () => {
    const home = createHome();
    await home.install('--sync', home.getPath('sync/claude'), '--disable-conflicting-hooks');
    await home.runSessionStart();
    expect(listUserCommands(home)).toEqual(['echo hello']);
    home.write(home.settingsPath, { ...home.readSettings(), model: 'haiku' });
    await home.runPackage(['uninstall']);
    expect(listUserCommands(home).toSorted()).toEqual([COPY_COMMAND, 'echo hello', 'sh ~/.claude/hooks/notes.sh']);
  });

  test('a hook with two matchers is reported once, and uninstall restores it under both', async () => {
    const home = new Home();
    const hooks = [{ type: 'command', command: 'cat ~/notes/daily/*.md' }];
    const settings = { hooks: { SessionStart: ['startup', 'compact'].map((matcher) => ({ matcher, hooks })) } };
    home.write(home.settingsPath, settings);
    const { stdout } = await home.runPackage(['install', '--disable-conflicting-hooks']);
    expect(stdout.match(/Your SessionStart hook/g)).toHaveLength(1);
    home.write(home.settingsPath, { ...home.readSettings(), model: 'haiku' });
    await home.runPackage(['uninstall']);
    expect(home.readSettings()).toEqual({ ...settings, model: 'haiku' });
  });

  test('uninstall restores an otherwise unchanged file byte for byte', async () => {
    const home = createHome();
    const original = readTextFile(home.settingsPath);
    await home.install('--disable-conflicting-hooks');
    expect(listUserCommands(home)).toEqual(['echo hello']);
    await home.runPackage(['uninstall']);
    expect(readTextFile(home.settingsPath)).toBe(original);
  });

  test("after the copy has erased Baton's entries, doctor names that hook", async () => {
    const home = await createHome().install();
    execSync(COPY_COMMAND, { env: home.env });
    expect(await home.runJson(['doctor'])).toContainEqual({
      check: 'wiring',
      level: 'fault',
      text: expect.stringContaining(`\`${COPY_COMMAND}\` probably overwrote settings.json`),
    });
  });

  test('if no hook explains it, doctor recognises a copy of the master', async () => {
    const home = await new Home().install('--sync', '~/master');
    home.write(home.settingsPath, readTextFile(home.write('master/settings.json', { model: 'opus' })));
    expect((await home.runBaton(['doctor'])).stdout).toMatch(/probably copied\s+~\/master\/settings\.json/);
  });
});
