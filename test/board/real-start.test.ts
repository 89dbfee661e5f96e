// The board starts a closed project with the real `claude --bg`, and bypasses none of Claude Code's guards.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HAS_GIT, IS_WINDOWS, readTextFile } from '../support/home.ts';
import { createFakeSession } from '../support/mail-fixture.ts';
import { executeChoice, getChoiceIds, listItems } from './fixtures.ts';
import { createClientFixture } from './screens.ts';

/** Sends an order to `directory`, and starts it from the board. Returns the outcome. */
async function startProject({ home, claude }, directory, env = {}) {
  await home.runBaton(['mail', 'send', directory, 'Do the job']);
  const [item] = await listItems(home);
  return executeChoice(home, item, 'start', undefined, { env: { ...claude.env, ...env } });
}

describe.runIf(HAS_GIT && !IS_WINDOWS)('starting a closed project', () => {
  test('does not bypass permissions, even if the settings do', async () => {
    const fixture = await createClientFixture([], {
      permissions: { defaultMode: 'bypassPermissions' },
      skipDangerousModePermissionPrompt: true,
    });
    const { home, api, claude } = fixture;
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'cat >~/input.json' }] }] };
    home.write(join(api, '.claude/settings.local.json'), { hooks });
    expect(await startProject(fixture, api)).toMatch(/^Started in the background.*claude attach \w+/);
    await claude.told('Do the job');
    expect(['default', 'auto']).toContain(JSON.parse(readTextFile(home.getPath('input.json'))).permission_mode);
    expect(getChoiceIds((await listItems(home))[0])).not.toContain('start');
  });

  test('resumes an order whose session was killed', async () => {
    const { home, api, claude } = await createClientFixture();
    const worker = await createFakeSession(home, api);
    const { id } = await home.runJson(['mail', 'send', api, 'Do the job']);
    await worker.signalMailbox();
    await worker.mail('accept', id);
    await worker.killProcess();
    const [item] = await listItems(home);
    expect(await executeChoice(home, item, 'start', undefined, { env: claude.env })).toContain('Started');
    await claude.told('Do the job');
  });

  test("is refused inside Claude's sandbox", async () => {
    const fixture = await createClientFixture();
    expect(await startProject(fixture, fixture.api, { SANDBOX_RUNTIME: '1' })).toContain('sandbox');
  });

  test('is refused in an untrusted directory, and the order stays queued', async () => {
    const fixture = await createClientFixture();
    expect(await startProject(fixture, fixture.home.createRepository('new'))).toMatch(/trust.*`claude`/);
    expect(getChoiceIds((await listItems(fixture.home))[0])).toContain('start');
    expect(fixture.claude.model.requests).toEqual([]);
  });
});
