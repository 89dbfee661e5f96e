import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { createDigest } from '../../lib/digest/create-digest.ts';
import { generateSharedSessions } from '../../test/sharing/generate-master.ts';
import { CAN_INJECT, createFaultEnvironment } from '../../test/support/faults.ts';
import { getDateDaysAgo, readTextFile } from '../../test/support/home.ts';
import { times, toJsonLines, turn, writeSession } from '../../test/support/transcripts.ts';
import { generateText, REMOTE, waitForBackgroundJobs, work } from '../homes.ts';

/** No process has this id, or a higher one. */
const DEAD_PID = 4_194_304;

export function startCases({ home, config, last, dirs: [app, other], size }, jobs) {
  const { run, hook, start, baton, send, createClientEnvironment } = jobs;
  const briefingPattern = /daily notes[\s\S]*Previous session/;
  const lastSessionInput = { session_id: last.id, transcript_path: last.path };
  const appendToLastSession = () =>
    appendFileSync(last.path, toJsonLines(turn('one more', 'ok'), { cwd: app, timestamp: new Date().toISOString() }));

  // Each round adds a session and changes a note, so that no cache holds the result.
  let round = 0;
  const isFresh = { test: (output) => output.includes(`note ${round}.`) && output.includes(`session ${round}.`) };
  const todaysNote = readTextFile(home.getPath('notes/daily', `${getDateDaysAgo(0)}.md`));
  async function addSessionAndNote() {
    const entries = [work(4, 3), turn(`Go on with session ${++round}.`, generateText(150))];
    const { id, path } = writeSession(home, entries, { minutesAgo: 0 });
    const env = createClientEnvironment(id, String(DEAD_PID + round));
    for (const entry of ['session-start', 'session-end'])
      run(hook(entry, { session_id: id, transcript_path: path }, env));
    await waitForBackgroundJobs(home);
    home.writeNote(0, `${todaysNote}- note ${round}.\n`);
  }
  const usual = { before: addSessionAndNote, make: start, expect: isFresh };
  const withConfig = (changes) => ({
    setUp: () => home.writeConfig({ ...config, ...changes }),
    atEnd: () => home.writeConfig(config),
  });

  async function shareFromOthers(sessions) {
    await generateSharedSessions(config.sync.dir, {
      remote: REMOTE,
      digest: await createDigest(last.path, 0),
      sessions,
    });
  }
  let isSharedFull = false;

  const pinnedDays = times(size.standing, (n) => 20 + n);
  const getNotePath = (ago) => home.getPath('notes/daily', `${getDateDaysAgo(ago)}.md`);

  return [
    { name: 'SessionStart', limit: size.startLimit, ...usual },
    { name: 'SessionStart, sync off', ...usual, ...withConfig({ sync: {} }) },
    {
      name: 'SessionStart, exclude patterns',
      ...usual,
      ...withConfig({ exclude: ['~/bank', 'clients/*', 'secret-*'] }),
    },
    {
      name: 'SessionStart, Obsidian vault',
      ...usual,
      ...withConfig({ notes: { dirs: ['~/notes'] } }),
    },
    {
      name: 'SessionStart, standing lines',
      ...usual,
      setUp() {
        cpSync(home.getPath('notes/daily'), home.getPath('plain-notes'), { recursive: true });
        for (const ago of pinnedDays)
          appendFileSync(getNotePath(ago), `- [ ] 09:00 [app] Decision: ${generateText(12)}\n`);
        run(baton(['note', '--list']));
      },
      atEnd() {
        for (const ago of pinnedDays)
          cpSync(home.getPath('plain-notes', `${getDateDaysAgo(ago)}.md`), getNotePath(ago));
        run(baton(['note', '--list']));
      },
      expect: /Noted earlier[\s\S]*Previous session/,
    },
    {
      name: 'SessionStart, 6,000 shared',
      ...withConfig({ sync: { ...config.sync, share: true } }),
      async before() {
        await addSessionAndNote();
        // Another machine has a newer session, which becomes the previous session.
        await shareFromOthers(isSharedFull ? 20 : 2000);
        isSharedFull = true;
      },
      make: start,
      expect: /on the PC pc0/,
    },
    {
      name: 'SessionStart, mail waiting',
      limit: size.startLimit + 0.1,
      before: () => send(app),
      make: start,
      after: jobs.clearMailboxes,
      expect: /Mail: 1 pending/,
    },
    {
      name: 'SessionStart, first ever',
      stopsJobs: true,
      limit: 4,
      before() {
        for (const dir of ['cache', 'windows', 'sessions', 'runtime/compiled']) {
          rmSync(home.getBatonPath(dir), { recursive: true, force: true });
        }
        run(baton(['install'], other));
        appendToLastSession();
      },
      make: start,
      expect: briefingPattern,
    },
    {
      name: 'SessionStart, caches deleted',
      stopsJobs: true,
      rounds: 7,
      before: () => rmSync(home.getBatonPath('cache'), { recursive: true }),
      make: start,
      expect: briefingPattern,
    },
    {
      name: 'SessionStart, after a crash',
      stopsJobs: true,
      limit: 4,
      before() {
        run(hook('session-start', lastSessionInput, createClientEnvironment(last.id, String(DEAD_PID))));
        appendToLastSession();
      },
      make: start,
      expect: briefingPattern,
    },
    {
      name: 'SessionStart, after compaction',
      before: appendToLastSession,
      make: () => hook('session-start', { ...lastSessionInput, source: 'compact' }),
      expect: /Earlier in this session/,
    },
    CAN_INJECT && {
      name: 'SessionStart, notes hung',
      rounds: 3,
      make: () => start(createFaultEnvironment(home.getPath('notes'), 'hang')),
      expect: /Previous/,
    },
  ];
}
