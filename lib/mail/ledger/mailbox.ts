// The mailbox of an address, in the directory that sessions watch. It holds only empty marker files:
//   boxes/<address key>/<id>.in, <id>.out      an active message to or from the address
//   boxes/<address key>/<id>.<event name>      an event that the address has not been notified of
//   closed/<address key>/<period>/<id>.in, …   the same messages after they are closed
//   projects/<address key>.json                the address itself, written by its own machine
import * as z from 'zod/mini';
import { discardError } from '../../fs/debug-log.ts';
import { defineJsonFile } from '../../fs/json-file.ts';
import { getBatonPath, joinPath } from '../../fs/paths.ts';
import { readDirectory, statIfExists } from '../../fs/read.ts';
import { createDirectory, removeFile, writeFileInPlace } from '../../fs/write.ts';
import type { MailAddress, MailSide } from './records.ts';

export const SIDE_MARKERS = { receiver: 'in', sender: 'out' } as const;

const ID_LENGTH = 12;
const MARKER_NAME_PATTERN = /^([\da-z]{12})\.(in|out|(?:receiver|sender)-\d+)$/;

/** An address is one checkout on one machine. */
export const addressSchema = z.lazy(() =>
  z.object({
    /** Used as a directory name. */
    key: z.string().check(z.regex(/^[\da-f]{16}$/)),
    name: z.string(),
    path: z.string(),
    machine: z.string(),
  }),
);

export const addressFile = defineJsonFile({
  path: getAddressRecordPath,
  version: 1,
  schema: () => addressSchema,
  durability: 'durable',
});

/** The markers of one message in one mailbox. */
export interface MailboxEntry {
  mailboxKey: string;
  id: string;
  sideMarker?: string;
  eventNames: string[];
}

export function getMailboxesDirectory(ledgerDirectory: string): string {
  return joinPath(ledgerDirectory, 'boxes');
}

export function getMailboxDirectory(ledgerDirectory: string, key: string): string {
  return joinPath(getMailboxesDirectory(ledgerDirectory), key);
}

export function getClosedDirectory(ledgerDirectory: string, key: string): string {
  return joinPath(ledgerDirectory, 'closed', key);
}

function getAddressRecordPath(ledgerDirectory: string, key: string): string {
  return joinPath(ledgerDirectory, 'projects', `${key}.json`);
}

/** `suffix` is a side marker or an event name. */
export function parseMarkerName(name: string): { id: string; suffix: string } | undefined {
  const [, id, suffix] = MARKER_NAME_PATTERN.exec(name) ?? [];
  return id && suffix ? { id, suffix } : undefined;
}

export function getIdFromFileName(name: string): string {
  return name.slice(0, ID_LENGTH);
}

/** Returns the first two characters of `id`, which change every 25 days. */
export function getIdPeriod(id: string): string {
  return id.slice(0, 2);
}

/** Returns the entries oldest first. */
export async function listMailbox(ledgerDirectory: string, key: string): Promise<MailboxEntry[]> {
  const entries = new Map<string, MailboxEntry>();
  const names = await readDirectory(getMailboxDirectory(ledgerDirectory, key));
  for (const { id, suffix } of names.sort().flatMap((name) => parseMarkerName(name) ?? [])) {
    const entry = entries.get(id) ?? { mailboxKey: key, id, eventNames: [] };
    if (suffix === SIDE_MARKERS.receiver || suffix === SIDE_MARKERS.sender) entry.sideMarker = suffix;
    else entry.eventNames.push(suffix);
    entries.set(id, entry);
  }
  return [...entries.values()];
}

/**
 * Returns the ids of the newest `maxCount` closed messages of one side, oldest first.
 * Only the periods that are needed are read: `minId` skips those that end before it.
 */
export async function listClosedIds(
  ledgerDirectory: string,
  key: string,
  side: MailSide,
  { maxCount = Number.POSITIVE_INFINITY, minId = '' } = {},
): Promise<string[]> {
  const directory = getClosedDirectory(ledgerDirectory, key);
  const periods = (await readDirectory(directory)).filter((period) => period >= getIdPeriod(minId));
  const extension = `.${SIDE_MARKERS[side]}`;
  const ids: string[] = [];
  for (const period of periods.sort().reverse()) {
    for (const name of await readDirectory(joinPath(directory, period))) {
      if (name.slice(ID_LENGTH) === extension && name >= minId) ids.push(getIdFromFileName(name));
    }
    if (ids.length >= maxCount) break;
  }
  return ids.sort().slice(-maxCount);
}

export function writeMailboxMarker(ledgerDirectory: string, key: string, id: string, suffix: string): Promise<void> {
  return writeFileInPlace(joinPath(getMailboxDirectory(ledgerDirectory, key), `${id}.${suffix}`), '');
}

export function removeMailboxMarker(
  ledgerDirectory: string,
  key: string,
  id: string,
  suffix: string,
): Promise<boolean> {
  return removeFile(joinPath(getMailboxDirectory(ledgerDirectory, key), `${id}.${suffix}`));
}

export async function closeMailboxEntry(
  ledgerDirectory: string,
  key: string,
  id: string,
  side: MailSide,
): Promise<void> {
  const periodDirectory = joinPath(getClosedDirectory(ledgerDirectory, key), getIdPeriod(id));
  await writeFileInPlace(joinPath(periodDirectory, `${id}.${SIDE_MARKERS[side]}`), '');
  await removeMailboxMarker(ledgerDirectory, key, id, SIDE_MARKERS[side]);
}

/** Makes `address` known to other machines, and removes the `formerKeys` that it had before a move. */
export async function publishAddress(
  ledgerDirectory: string,
  address: MailAddress,
  formerKeys: string[] = [],
): Promise<void> {
  const mailboxDirectory = getMailboxDirectory(ledgerDirectory, address.key);
  const [recordStats, mailboxStats] = await Promise.all([
    statIfExists(getAddressRecordPath(ledgerDirectory, address.key)),
    statIfExists(mailboxDirectory),
  ]);
  if (!mailboxStats) await createDirectory(mailboxDirectory);
  if (!recordStats) await addressFile.write(address, ledgerDirectory, address.key);
  for (const key of formerKeys) await removeFile(getAddressRecordPath(ledgerDirectory, key));
}

/** Holds an empty file per sent message whose outcome reached Claude while the user was away. It is not shared. */
function getUnseenDirectory({ key }: MailAddress): string {
  return getBatonPath('mail', 'unseen', key);
}

export function markUnseen(sender: MailAddress, id: string): Promise<void> {
  return writeFileInPlace(joinPath(getUnseenDirectory(sender), id), '').catch(discardError('mark mail unseen'));
}

export function listUnseenIds(sender: MailAddress): Promise<string[]> {
  return readDirectory(getUnseenDirectory(sender));
}

export async function markSeen(sender: MailAddress, ids: string[]): Promise<void> {
  await Promise.all(ids.map((id) => removeFile(joinPath(getUnseenDirectory(sender), id))));
}
