// The open mail of every address on this machine, as the user sees it.
import { loadProjectContext, type ProjectContext } from '../context/project-context.ts';
import { joinPath } from '../fs/paths.ts';
import { mapConcurrent } from '../utils/async.ts';
import { readAddressBook } from './addresses.ts';
import { createMailContext, isLocalAddress, type MailContext } from './context.ts';
import { type ActiveThread, loadActiveThreads, requeueIfAbandoned } from './ledger/active-threads.ts';
import { getThreadPath } from './ledger/ledger.ts';
import type { Thread } from './ledger/lifecycle.ts';
import { getMailboxDirectory, listMailbox } from './ledger/mailbox.ts';
import type { MailAddress } from './ledger/records.ts';

interface LocalMail {
  mailboxes: { address: MailAddress; threads: ActiveThread[] }[];
  /** The modification time of one of these changes whenever the mail does. */
  watchDirectories: string[];
}

export function createUserContext(location: ProjectContext): MailContext {
  return { ...createMailContext(location, { isAttended: true }), isUser: true };
}

/** Returns the user's context at a local `address`, or at its new address if its directory was moved. */
export async function loadAddressContext(address: MailAddress): Promise<MailContext> {
  const context = createUserContext(await loadProjectContext(address.path));
  return context.location.project.formerPaths.includes(address.path) ? context : { ...context, ownAddress: address };
}

/**
 * Includes held messages, whose text is not for Claude. It writes nothing, except that `requeue` queues the messages
 * of dead sessions again and notifies their senders.
 */
export async function readLocalMail(location: ProjectContext, { requeue = false } = {}): Promise<LocalMail> {
  const context = createUserContext(location);
  const { app, ledgerDirectory } = context;
  const addresses = (await readAddressBook(context)).filter((address) => isLocalAddress(context, address));
  const threadDirectories = new Set<string>();
  const requeued = new Map<string, Thread>();
  const mailboxes = await mapConcurrent(addresses, async (address) => {
    const entries = await listMailbox(ledgerDirectory, address.key);
    if (entries.length === 0) return { address, threads: [] };
    for (const { id } of entries) threadDirectories.add(getThreadPath(ledgerDirectory, id));
    const addressContext = await loadAddressContext(address);
    const mail = await loadActiveThreads(addressContext, { readOnly: true });
    for (const { thread } of mail.threads.filter(({ side }) => requeue && side === 'receiver')) {
      requeued.set(thread.message.id, await requeueIfAbandoned(addressContext, mail, thread, { notifySender: true }));
    }
    const threads = mail.threads.filter(({ thread }) => !thread.message.isPlain);
    return { address: addressContext.ownAddress, threads };
  });
  for (const active of mailboxes.flatMap(({ threads }) => threads)) {
    active.thread = requeued.get(active.thread.message.id) ?? active.thread;
  }
  // The old and the new address of a moved directory resolve to one key. Keep the result with the most threads.
  mailboxes.sort((a, b) => a.threads.length - b.threads.length);

  // A sync tool delivers files in any order, so a marker or an address can be the last to arrive.
  const syncedDirectories = app.config.mail.dir
    ? [joinPath(ledgerDirectory, 'projects'), ...addresses.map(({ key }) => getMailboxDirectory(ledgerDirectory, key))]
    : [];
  return {
    mailboxes: [...new Map(mailboxes.map((mailbox) => [mailbox.address.key, mailbox])).values()],
    watchDirectories: [joinPath(ledgerDirectory, 'ledger'), ...syncedDirectories, ...threadDirectories],
  };
}
