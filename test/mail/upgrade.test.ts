import { describe, expect, test } from 'vitest';
import { Home, listFiles, readTextFile } from '../support/home.ts';
import { createFakeSession } from '../support/mail-fixture.ts';
import { HAS_RELEASED, RELEASED_COMMITS } from '../support/released.ts';

describe.runIf(HAS_RELEASED).each(RELEASED_COMMITS)('mail of %s', (commit) => {
  test('keeps every state through an upgrade, and continues', async () => {
    const home = await new Home().installCommit(commit);
    const [hq, api] = [
      await createFakeSession(home, home.app),
      await createFakeSession(home, home.createRepository('api')),
    ];
    await hq.type('api에 커밋하라고 해');
    const [accept, complete] = [(id) => api.mail('accept', id), (id) => api.mail('done', id, 'Reported')];
    const stepsByState = {
      verified: [accept, complete, (id) => hq.mail('verify', id)],
      declined: [(id) => api.mail('decline', id, 'No')],
      cancelled: [(id) => hq.mail('cancel', id)],
      objected: [(id) => api.mail('object', id, 'Why?')],
      done: [accept, complete],
      accepted: [accept],
      delivered: [],
    };
    const ids = {};
    for (const [state, steps] of Object.entries(stepsByState)) {
      ids[state] = (await hq.mail('send', 'api', `to be ${state}`, '--quote', '커밋하라고 해')).id;
      for (const step of steps) await step(ids[state]);
    }
    await api.signalMailbox();
    await api.runHook('notification');
    await hq.mail('send', 'api', 'to be queued');
    const before = await hq.mail('list', '--sent', '--all');
    expect(before.map(({ state }) => state)).toEqual([...Object.keys(stepsByState), 'queued']);
    const files = listFiles(home.getBatonPath('mail/ledger'));
    const contents = files.map(readTextFile);

    await home.install();
    expect(await hq.mail('list', '--sent', '--all')).toMatchObject(before);
    expect((await hq.run('mail', 'read', ids.verified)).stdout).toContain('> api에 커밋하라고 해');
    expect(await api.needsApproval('Bash', { command: 'npm publish' })).toBe(true);
    expect((await api.signalMailbox()).context).toContain('to be queued');
    expect((await hq.signalMailbox()).message).toMatch(
      /objected to[\s\S]*is done \(Reported\)[\s\S]*permission prompt/,
    );
    home.write('work/api/fix.ts', 'fixed\n');
    expect((await complete(ids.accepted)).state).toBe('done');
    expect((await hq.mail('diff', ids.accepted)).patch).toContain('+fixed');
    expect(files.map(readTextFile)).toEqual(contents);
  });

  test('loses nothing in a ledger that is shared with an upgraded machine', async () => {
    const [desk, laptop] = [new Home('desk'), new Home('laptop')];
    const mail = { dir: desk.getPath('shared') };
    desk.writeConfig({ machine: 'desk', mail });
    laptop.writeConfig({ machine: 'laptop', mail });
    await Promise.all([desk.install(), laptop.installCommit(commit)]);
    const upgraded = await createFakeSession(desk, desk.createRepository('api'));
    const outdated = await createFakeSession(laptop, laptop.app);

    const { id } = await outdated.mail('send', 'api@desk', 'From the old version');
    expect((await upgraded.signalMailbox()).context).toContain('From the old version');
    await upgraded.mail('accept', id);
    desk.write('work/api/fix.ts', 'fixed\n');
    await upgraded.mail('done', id, 'Finished');
    await upgraded.mail('send', 'app@laptop', 'From the new version');
    // 30eaf6e cannot read today's records, and leaves them for after its upgrade.
    const beforeUpgrade = (await outdated.type('hello')).context;
    expect(beforeUpgrade.includes('Finished')).toBe(commit !== '30eaf6e');

    await laptop.install();
    const conversation = beforeUpgrade + (await outdated.type('hello again')).context;
    expect(conversation.match(/> Finished|— From the new version/g)).toEqual(['> Finished', '— From the new version']);
    expect((await outdated.run('mail', 'diff', id)).stdout).toMatch(/only on desk[\s\S]*fix\.ts/);
    expect((await outdated.mail('verify', id)).state).toBe('verified');
  });
});
