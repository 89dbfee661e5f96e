// The mail commands, and a start with open mail.
import { appendFileSync, rmSync } from 'node:fs';
import { toJsonLines, userPrompt } from '../../test/support/transcripts.ts';

/** Fields for a case that runs with the home's number of open messages, half of them to the current project. */
export function withOpenMail({ dirs, size }, { send, clearMailboxes }) {
  const setUp = () => {
    for (let index = 0; index < size.open; index++) send(dirs[index % 2 ? 0 : 2 + (index % (dirs.length - 2))]);
  };
  return { setUp, atEnd: clearMailboxes };
}

export function mailCases(
  { home, last, dirs, size },
  { run, start, hook, mail, baton, send, clearMailboxes, createClientEnvironment },
) {
  const [app, sender, receiver] = dirs;
  /** Sends a message, runs the receiver's `commands` on it, and returns its id. */
  const sendAndAdvance = (...commands) => {
    const id = send(receiver);
    for (const [verb, ...args] of commands) run(mail(receiver, verb, id, ...args));
    return id;
  };
  const quote = 'Tell project1 to commit the refund fix now.';

  let changeCount = 0;
  /** Completes a message that changed `fileCount` files, and returns the command that shows them. */
  function createDiffCommand(fileCount) {
    const id = sendAndAdvance(['accept']);
    changeCount++;
    for (let index = 0; index < fileCount; index++) {
      home.write(`${receiver}/changes/file${index}.ts`, `const value = ${changeCount};\n`.repeat(200));
    }
    run(mail(receiver, 'done', id, 'ok'));
    return mail(sender, 'diff', id);
  }

  return [
    {
      name: 'SessionStart, with orders',
      ...withOpenMail({ dirs, size }, { send, clearMailboxes }),
      make: start,
      expect: /pending/,
    },
    { name: 'mail list', limit: 2, make: () => mail(app, 'list'), expect: /verified|declined/ },
    { name: 'mail list --since 1m', make: () => mail(app, 'list', '--since', '1m'), expect: /verified/ },
    { name: 'mail list --all', limit: 8, make: () => mail(app, 'list', '--all'), expect: /verified/ },
    {
      name: 'mail list --all, no cache',
      rounds: 3,
      before: () => rmSync(home.getBatonPath('cache/mail'), { recursive: true, force: true }),
      make: () => mail(app, 'list', '--all'),
      expect: /verified/,
    },
    ...[
      { name: 'mail send', limit: 2, make: () => mail(sender, 'send', 'project1', 'a job'), expect: /queued/ },
      {
        name: 'mail send --quote',
        before() {
          run(hook('session-start', { source: 'resume', session_id: last.id, transcript_path: last.path }));
          appendFileSync(
            last.path,
            toJsonLines([userPrompt(quote)], { cwd: app, timestamp: new Date().toISOString() }),
          );
        },
        make: () =>
          baton(['mail', 'send', 'project1', 'a job', '--quote', quote], app, createClientEnvironment(last.id)),
        expect: /origin:user/,
      },
      { name: 'mail send --all', rounds: 3, make: () => mail(sender, 'send', '--all', 'a job'), expect: /one view/ },
      ...[3, 200].map((fileCount) => ({
        name: `mail diff, ${fileCount} files`,
        rounds: 5,
        limit: 8,
        make: () => createDiffCommand(fileCount),
        atEnd: () => rmSync(`${receiver}/changes`, { recursive: true }),
        expect: /Patch/,
      })),
      ...Object.entries({
        read: () => mail(receiver, 'read', sendAndAdvance()),
        accept: () => mail(receiver, 'accept', sendAndAdvance()),
        decline: () => mail(receiver, 'decline', sendAndAdvance(), 'no'),
        object: () => mail(receiver, 'object', sendAndAdvance(), 'why'),
        confirm: () => mail(sender, 'confirm', sendAndAdvance(['object', 'why'])),
        ask: () => mail(receiver, 'ask', sendAndAdvance(['accept']), 'which branch?'),
        answer: () => mail(sender, 'answer', sendAndAdvance(['accept'], ['ask', 'which branch?']), 'main'),
        cancel: () => mail(sender, 'cancel', sendAndAdvance()),
        done: () => mail(receiver, 'done', sendAndAdvance(['accept']), 'ok'),
        verify: () => mail(sender, 'verify', sendAndAdvance(['accept'], ['done', 'ok'])),
      }).map(([verb, make]) => ({ name: `mail ${verb}`, rounds: 5, make })),
    ].map((benchmarkCase) => ({ ...benchmarkCase, after: clearMailboxes })),
  ];
}
