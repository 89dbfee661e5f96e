// `baton board`, which the mod runs whenever the board may have changed.
import { randomUUID } from 'node:crypto';
import { withOpenMail } from './mail.ts';

export function boardRequestCases({ home, dirs, size }, { run, mail, baton, send, clearMailboxes }) {
  const receiver = dirs[2];
  function createRequest(content) {
    const token = randomUUID();
    home.write(home.getBatonPath('board', `${token}.ticket`), content);
    return baton(['board', token]);
  }
  const withOrders = withOpenMail({ dirs, size }, { send, clearMailboxes });
  function createAnswerRequest() {
    const itemId = send(receiver);
    run(mail(receiver, 'ask', itemId, 'which branch?'));
    const { rows } = JSON.parse(run(createRequest({ isOpen: false })).stdout);
    const { revision } = rows.flatMap(({ items }) => items).find(({ id }) => id === itemId);
    return createRequest({ isOpen: true, action: { itemId, revision, choiceId: 'answer', text: 'main' } });
  }

  return [
    { name: 'board, closed', make: () => createRequest({ isOpen: false }), expect: /project1/ },
    { name: 'board, open', make: () => createRequest({ isOpen: true }), expect: /project1/ },
    {
      name: 'board, closed, with orders',
      ...withOrders,
      make: () => createRequest({ isOpen: false }),
      expect: /a job/,
    },
    { name: 'board, open, with orders', ...withOrders, make: () => createRequest({ isOpen: true }), expect: /a job/ },
    { name: 'board, an action', rounds: 5, make: createAnswerRequest, after: clearMailboxes, expect: /Sent/ },
  ];
}
