import { expect, test } from 'vitest';
import { createInstalledHome, listFiles, readTextFile } from '../support/home.ts';
import { createRandomKiller } from '../support/kills.ts';
import { createMailFixture, WAKE_UP } from '../support/mail-fixture.ts';
import { times } from '../support/transcripts.ts';

test('1,000 messages from 8 senders, with SIGKILLs: none that was queued is lost, and none is accepted twice', async () => {
  const home = await createInstalledHome();
  const cwd = home.createProject('api');
  const onSpawn = createRandomKiller({ share: 0.15, withinMs: 250 });
  const queued = [];
  const runSender = async (from) => {
    for (let n = 0; n < 125; n++) {
      const { stdout } = await home.runBaton(['mail', 'send', cwd, `job ${n}`], { cwd: from, onSpawn });
      queued.push(...(/(\w{12}) is queued/.exec(stdout)?.slice(1) ?? []));
    }
  };
  await Promise.all(times(8, (n) => runSender(home.createProject(`runSender${n}`))));
  expect(queued.length).toBeGreaterThan(800);
  const listed = new Set((await home.runJson(['mail', 'list'], { cwd })).map(({ id }) => id));
  expect(queued.filter((id) => !listed.has(id))).toEqual([]);

  for (const id of queued.slice(0, 40)) {
    const accepts = await Promise.all(times(4, () => home.runBaton(['mail', 'accept', id], { cwd, onSpawn })));
    const steps = listFiles(home.getBatonPath('mail/ledger', id)).filter((path) => /\d\.md$/.test(path));
    expect(accepts.filter(({ status }) => status === 0).length).toBeLessThanOrEqual(1);
    expect(steps.map((path) => readTextFile(path).split('\n')[0])).toEqual(['accepted']);
  }
}, 600_000);

test('with hooks killed at random and prompts blocked, each message reaches the conversation exactly once', async () => {
  const { hq, api } = await createMailFixture();
  const onSpawn = createRandomKiller({ share: 0.5, withinMs: 120 });
  const ids = [];
  for (let n = 0; n < 30; n++) ids.push((await hq.mail('send', 'api', `job ${n}`)).id);
  let conversation = '';
  const listDelivered = async () => (await hq.mail('list', '--sent')).filter(({ state }) => state === 'delivered');
  for (let round = 0; (await listDelivered()).length < ids.length; round++) {
    const { context } = await api.submitBlockedPrompt(round % 2 ? WAKE_UP : 'go on', { onSpawn });
    const isBlocked = round % 3 === 0;
    if (!isBlocked) api.recordDelivery(context);
    if (!isBlocked) conversation += context;
    for (const { id } of await listDelivered()) expect(conversation).toContain(`# Mail ${id}`);
  }
  expect(ids.map((id) => conversation.split(`# Mail ${id}`).length - 1)).toEqual(ids.map(() => 1));
}, 300_000);
