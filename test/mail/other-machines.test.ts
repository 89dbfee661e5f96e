import { expect, test } from 'vitest';
import { Home, hasProgram, listFiles, waitUntil } from '../support/home.ts';
import { createFakeSession } from '../support/mail-fixture.ts';
import { connectWithSyncthing } from '../support/syncthing.ts';

const waitForSync = (probe) => waitUntil(probe, 60_000);

test.runIf(hasProgram('syncthing'))(
  'delivers to a project on another machine, and only that machine can accept',
  async () => {
    const [desk, laptop] = [new Home('desk'), new Home('laptop')];
    await connectWithSyncthing([desk, laptop]);
    desk.writeConfig({ machine: 'desk', mail: { dir: '~/sync/mail' } });
    laptop.writeConfig({ machine: 'laptop', mail: { dir: '~/sync/mail' } });
    await Promise.all([desk.install(), laptop.install()]);
    const [hq, twin, api] = [
      await createFakeSession(desk, desk.app),
      await createFakeSession(desk, desk.createProject('api')),
      await createFakeSession(laptop, laptop.createProject('api')),
    ];
    await waitForSync(
      () => listFiles(desk.getPath('sync/mail/projects')).filter((path) => path.endsWith('.json')).length === 3,
    );

    await hq.type('노트북에서 빌드해');
    const { id, windowOpen } = await hq.mail('send', 'api@laptop', 'Build', '--quote', '노트북에서 빌드해');
    expect((await waitForSync(api.signalMailbox)).context).toMatch(
      /from app@desk[\s\S]*origin:user[\s\S]*노트북에서 빌드해/,
    );
    expect([windowOpen, await twin.signalMailbox(), (await twin.run('mail', 'accept', id)).status]).toEqual([
      null,
      undefined,
      1,
    ]);
    await api.mail('accept', id);
    await api.mail('done', id, 'Built');
    expect((await waitForSync(hq.signalMailbox)).message).toContain('is done (Built)');
    await hq.mail('verify', id);
    await waitForSync(async () => (await api.mail('list'))[0]?.state === 'verified');
    expect(
      [desk, laptop].flatMap((home) => listFiles(home.getPath('sync'))).filter((path) => path.includes('conflict')),
    ).toEqual([]);
  },
  240_000,
);
