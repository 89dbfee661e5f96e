import { joinPath } from '../../fs/paths.ts';
import { readDirectory, readText } from '../../fs/read.ts';
import { readAddressBook } from '../../mail/addresses.ts';
import { createAddress, formatAddress } from '../../mail/context.ts';
import { canViewMessage } from '../../mail/delivery/inbound-policy.ts';
import { createMessageId, getIdTimestamp, getThreadPath, readThread } from '../../mail/ledger/ledger.ts';
import { getClosedDirectory, listMailbox } from '../../mail/ledger/mailbox.ts';
import { type MailMessage, messageSchema, parseRecord } from '../../mail/ledger/records.ts';
import { loadCommandMailContext } from '../../mail/load-context.ts';
import { createProject, type Project } from '../../projects/project.ts';
import { compact } from '../../utils/collections.ts';
import { DAY, formatLocalDate } from '../../utils/dates.ts';
import { UserError } from '../../utils/errors.ts';
import { createVersionedKey, type DocumentCollection, getDocumentId } from './collection.ts';

/** Finds the ids in the names of a directory of closed threads, joined by `/`. */
const CLOSED_ID = /(?<![^/])[\da-z]{12}(?=\.(?:in|out)(?![^/]))/g;
/** For this long, a closed thread may still get an event, such as a `done` after a cancel. */
const LATE_EVENT_PERIOD_MS = 14 * DAY;

/** Lists the threads in the mailboxes of `projects`. `includesAll` adds this machine's other addresses. */
export async function createMailCollection(
  projects: readonly Project[],
  includesAll: boolean,
): Promise<DocumentCollection> {
  const context = await loadCommandMailContext();
  const { app, ledgerDirectory } = context;
  const { machine } = context.ownAddress;
  const paths = projects.flatMap(({ path, formerPaths, checkouts }) => [path, ...formerPaths, ...checkouts]);
  const addresses = paths.map((path) => createAddress(createProject(path), machine));
  if (includesAll) addresses.push(...(await readAddressBook(context)).filter((address) => address.machine === machine));

  const keys = await listThreadKeys(ledgerDirectory, new Set(addresses.map(({ key }) => key)));
  const getId = (index: number): string => getDocumentId(String(keys[index]));
  const isExcluded = ({ from, to }: MailMessage): boolean => app.isExcluded(from.path) || app.isExcluded(to.path);
  return {
    name: 'mail',
    settings: JSON.stringify(app.config.exclude),
    isPartial: !includesAll,
    keys,
    getTime: (index) => getIdTimestamp(String(keys[index])),
    async isUnchanged(index, passages) {
      const text = await readText(getThreadPath(ledgerDirectory, getId(index), 'message.md'));
      const message = parseRecord(text ?? '', messageSchema);
      return message !== undefined && isExcluded(message) === (passages.length === 0);
    },
    async read(index) {
      const thread = await readThread(ledgerDirectory, getId(index));
      if (!thread) throw new UserError('NOT_FOUND', `message ${getId(index)} has not arrived completely`);
      const { message, history } = thread;
      const key = String(keys[index]);
      if (isExcluded(message)) return [{ key, passages: [] }];

      const { createPromptPassages, createReplyPassages } = await import('../passages.ts');
      const requests = compact(message.intent, message.prompt);
      const replies = compact(message.body, ...history.flatMap((event) => [event.text, event.prompt, event.body]));
      return [{ key, passages: [...requests.flatMap(createPromptPassages), ...replies.flatMap(createReplyPassages)] }];
    },
    async describe(index) {
      const id = getId(index);
      const thread = await readThread(ledgerDirectory, id);
      if (!thread || !(await canViewMessage(context, thread))) return undefined;
      const { from, to } = thread.message;
      return {
        source: 'mail',
        date: formatLocalDate(getIdTimestamp(id)),
        id,
        project: `${formatAddress(context, from)} → ${formatAddress(context, to)}`,
        path: getThreadPath(ledgerDirectory, id),
        open: `baton mail read ${id}`,
      };
    },
  };
}

/** A key is a thread's id, versioned by its number of events while it may still get one. */
async function listThreadKeys(ledgerDirectory: string, mailboxKeys: Set<string>): Promise<string[]> {
  const finalIds = new Set<string>();
  const growingIds = new Set<string>();
  // Ids sort by time.
  const firstRecentId = createMessageId(Date.now() - LATE_EVENT_PERIOD_MS);
  for (const mailboxKey of mailboxKeys) {
    const closedDirectory = getClosedDirectory(ledgerDirectory, mailboxKey);
    for (const period of await readDirectory(closedDirectory)) {
      const names = await readDirectory(joinPath(closedDirectory, period));
      for (const id of names.join('/').match(CLOSED_ID) ?? []) (id < firstRecentId ? finalIds : growingIds).add(id);
    }
    for (const { id } of await listMailbox(ledgerDirectory, mailboxKey)) growingIds.add(id);
  }
  const growingKeys: string[] = [];
  for (const id of growingIds) {
    finalIds.delete(id);
    growingKeys.push(createVersionedKey(id, (await readDirectory(getThreadPath(ledgerDirectory, id))).length));
  }
  return [...finalIds, ...growingKeys];
}
