// The caller of a mail operation: its session, its addresses and its ledger.
import type { ClientSession } from '../claude-code/client-session.ts';
import { type Config, getSharedMailDirectory } from '../config/config.ts';
import type { AppContext } from '../context/app-context.ts';
import type { ClientRecord } from '../context/client-records.ts';
import type { ProjectContext } from '../context/project-context.ts';
import { getBatonPath, isSubpath } from '../fs/paths.ts';
import { createProject, type Project } from '../projects/project.ts';
import type { GuardState } from '../tool-guard/guard-state.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { compareStrings } from '../utils/text.ts';
import type { Thread } from './ledger/lifecycle.ts';
import { listMailbox, type MailboxEntry } from './ledger/mailbox.ts';
import type { MailAddress, MailMessage, MailSide } from './ledger/records.ts';

export interface MailContext {
  app: AppContext;
  location: ProjectContext;
  ledgerDirectory: string;
  /** The checkout that the caller is in. Each worktree has its own address. */
  ownAddress: MailAddress;
  /** The main checkout, if this background session moved from it into a worktree and still receives its mail. */
  delegatedAddress?: MailAddress;
  client: ClientSession;
  clientRecord?: ClientRecord;
  /** The session's permission mode at its last prompt. */
  permissionMode?: string;
  guardState?: GuardState;
  /** The caller is the user, in their own terminal or on the board. */
  isUser: boolean;
}

export function createMailContext(
  location: ProjectContext,
  client: ClientSession,
  clientRecord?: ClientRecord,
): MailContext {
  const { app, checkout } = location;
  const ownAddress = createAddress(createProject(checkout), app.machineName);
  const ledgerDirectory = getLedgerDirectory(app.config);
  return { app, location, ledgerDirectory, ownAddress, client, clientRecord, isUser: false };
}

export function getLedgerDirectory(config: Config): string {
  return getSharedMailDirectory(config) ?? getBatonPath('mail');
}

export function createAddress({ name, path }: Project, machine: string): MailAddress {
  return { key: hashToFileName(`${machine}\n${path}`), name, path, machine };
}

export function isLocalAddress({ app }: Pick<MailContext, 'app'>, { machine }: MailAddress): boolean {
  return machine === app.machineName;
}

export function formatAddress(context: Pick<MailContext, 'app'>, address: MailAddress): string {
  return isLocalAddress(context, address) ? address.name : `${address.name}@${address.machine}`;
}

function getAddressKeys({ app }: MailContext, paths: string[]): string[] {
  return paths.map((path) => createAddress(createProject(path), app.machineName).key);
}

/** Returns the keys that this checkout had before its directory was moved. */
export function getFormerKeys(context: MailContext): string[] {
  const { project } = context.location;
  const { path } = context.ownAddress;
  if (!isSubpath(project.path, path)) return [];
  const formerPaths = project.formerPaths.map((formerPath) => formerPath + path.slice(project.path.length));
  return getAddressKeys(context, formerPaths);
}

/** Returns the keys of the addresses whose mail the caller receives. */
export function getOwnKeys(context: MailContext): string[] {
  const { ownAddress, delegatedAddress } = context;
  return [ownAddress.key, ...getFormerKeys(context), ...(delegatedAddress ? [delegatedAddress.key] : [])];
}

/** Adds the checkouts that the session has left, where it is still notified of messages that it sent or accepted. */
export function getWatchedKeys(context: MailContext): string[] {
  return [...new Set([...getOwnKeys(context), ...getAddressKeys(context, context.clientRecord?.left ?? [])])];
}

/** Returns the entries oldest first. */
export async function listWatchedMailboxes(context: MailContext): Promise<MailboxEntry[]> {
  const mailboxes = await Promise.all(getWatchedKeys(context).map((key) => listMailbox(context.ledgerDirectory, key)));
  return mailboxes.flat().sort((a, b) => compareStrings(a.id, b.id));
}

export function getSideAddress({ from, to }: MailMessage, side: MailSide): MailAddress {
  return side === 'sender' ? from : to;
}

/** Whether the caller is the session of `side`, or is at its address. */
export function isOnSide(context: MailContext, thread: Thread, side: MailSide): boolean {
  const { session } = context.client;
  const author = side === 'sender' ? thread.message : thread.assignee;
  if (session && author?.session === session) return true;
  return getOwnKeys(context).includes(getSideAddress(thread.message, side).key);
}
