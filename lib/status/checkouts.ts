// Lists the checkouts on this machine (project directories and their worktrees), with their sessions and open mail.
import { hasConversation, type LiveSession } from '../claude-code/live-sessions.ts';
import { getAppContext } from '../context/app-context.ts';
import { getClientCheckout, isClientRunning } from '../context/client-records.ts';
import { isLocationExcluded, type ProjectContext } from '../context/project-context.ts';
import { type ClientSnapshot, getSessionStatus, readClientSnapshot } from '../context/session-status.ts';
import { discardError } from '../fs/debug-log.ts';
import { joinPath } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import type { Session } from '../history/session.ts';
import type { ActiveThread } from '../mail/ledger/active-threads.ts';
import {
  getThreadStatus,
  isActive,
  isAssigned,
  requiresUserConfirmation,
  type Thread,
  type ThreadStatus,
} from '../mail/ledger/lifecycle.ts';
import { readLocalMail } from '../mail/local-mail.ts';
import { listKnownProjects } from '../projects/known-projects.ts';
import { createProject, listWorktrees, locateProject, type Project } from '../projects/project.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import type { WindowState } from './view/model.ts';

export interface CheckoutOrder {
  thread: Thread;
  status: ThreadStatus;
  isSenderLocal: boolean;
  isReceiverLocal: boolean;
  /** Whether the order makes no progress until the user acts on this machine. */
  needsUser: boolean;
}

export interface Checkout {
  path: string;
  project: Project;
  hasGit: boolean;
  window: WindowState;
  liveSessions: LiveSession[];
  /** The open mail that it sent or received. */
  threads: ActiveThread[];
  /** Each open order is listed once: under its receiver, or under its sender if the receiver has no checkout here. */
  orders: CheckoutOrder[];
}

interface CheckoutListing {
  checkouts: Checkout[];
  /** The directories that change when the mail does. */
  mailDirectories: string[];
}

/**
 * Returns the registered projects' checkouts, and any other with a session or mail. Excluded ones are omitted.
 * With `requeue`, the orders of sessions that were killed are queued again.
 */
export async function listCheckouts(location: ProjectContext, { requeue = false } = {}): Promise<CheckoutListing> {
  // `location.app` includes the current directory, which does not become a project by running `baton status` in it.
  const [app, clients, mail] = await Promise.all([
    getAppContext(),
    readClientSnapshot(),
    readLocalMail(location, { requeue }),
  ]);
  const projectByCheckout = new Map<string, Project>();
  await mapConcurrent(listKnownProjects(app), async (project) => {
    for (const path of [project.path, ...(await listWorktrees(project))]) projectByCheckout.set(path, project);
  });
  const resolveCheckout = async (directory: string): Promise<string | undefined> => {
    if (projectByCheckout.has(directory)) return directory;
    const fallback = { checkout: directory, project: createProject(directory) };
    const resolved = await locateProject(directory).catch(discardError('locate project', fallback));
    if (isLocationExcluded(app, directory, resolved)) return undefined;
    const { checkout, project } = resolved;
    const knownProject = projectByCheckout.get(checkout) ?? projectByCheckout.get(project.path);
    projectByCheckout.set(checkout, knownProject ?? project);
    return checkout;
  };

  // Claude Code's own list has a status for each session, so it takes precedence over Baton's client records.
  const liveSessions = clients.processes.filter(hasConversation);
  const records = clients.records.filter(
    (record) => isClientRunning(record) && !liveSessions.some(({ pid }) => pid === record.pid),
  );
  const sessionPaths = await mapConcurrent(liveSessions, ({ cwd }) => resolveCheckout(cwd));
  const recordPaths = await mapConcurrent(records, (record) => resolveCheckout(getClientCheckout(record)));
  const mailboxPaths = await mapConcurrent(mail.mailboxes, ({ address }) => resolveCheckout(address.path));

  const included = [...projectByCheckout].filter(([path, project]) => ![path, project.path].some(app.isExcluded));
  const candidates = await mapConcurrent(included, ([path, project]) => {
    const sessions = liveSessions.filter((_, index) => sessionPaths[index] === path);
    const mailboxes = mail.mailboxes.filter((_, index) => mailboxPaths[index] === path);
    const threads = mailboxes.flatMap((mailbox) => mailbox.threads.filter(isOpenMail));
    const window = getWindowState(sessions, recordPaths.includes(path));
    return readCheckout({ path, project, window, liveSessions: sessions, threads });
  });
  const checkouts = compact(...candidates);
  assignOrders(checkouts, clients, app.machineName);
  return { checkouts, mailDirectories: mail.watchDirectories };
}

/** Returns the checkouts of local `sessions` that are not in `listed`, because they are not registered yet. */
export async function listUnregisteredCheckouts(sessions: Session[], listed: Checkout[]): Promise<Checkout[]> {
  const projectByCheckout = new Map<string, Project>();
  for (const { isLocal, checkout, project } of sessions) {
    if (isLocal) projectByCheckout.set(checkout, project).set(project.path, project);
  }
  for (const { path } of listed) projectByCheckout.delete(path);
  const checkouts = await mapConcurrent([...projectByCheckout], ([path, project]) =>
    readCheckout({ path, project, window: 'closed', liveSessions: [], threads: [] }),
  );
  return compact(...checkouts);
}

function assignOrders(checkouts: Checkout[], clients: ClientSnapshot, machineName: string): void {
  const entries = checkouts.flatMap((checkout) => checkout.threads.map((active) => ({ ...active, checkout })));
  const receivedIds = new Set(entries.flatMap(({ thread, side }) => (side === 'receiver' ? thread.message.id : [])));
  for (const { thread, side, checkout } of entries) {
    const { id, from, to } = thread.message;
    if (side === 'sender' && receivedIds.has(id)) continue;
    const [isSenderLocal, isReceiverLocal] = [from.machine === machineName, to.machine === machineName];
    const receiver = side === 'receiver' ? checkout : checkouts.find(({ path }) => isReceiverLocal && path === to.path);
    const { session, pid, at } = (isReceiverLocal && isAssigned(thread) && thread.assignee) || {};
    const status =
      session && getSessionStatus(clients, { session, pid, at }) === 'crashed' ? 'killed' : getThreadStatus(thread);
    const needsUser =
      (isSenderLocal && ['question', 'stopped'].includes(status)) ||
      (isSenderLocal && status === 'objection' && requiresUserConfirmation(thread)) ||
      (isReceiverLocal && ['held', 'killed'].includes(status)) ||
      (receiver?.window === 'closed' && ['queued', 'ended'].includes(status));
    (receiver ?? checkout).orders.push({ thread, status, isSenderLocal, isReceiverLocal, needsUser });
  }
}

/** Returns `undefined` if the directory no longer exists and no mail waits for it. */
async function readCheckout(fields: Omit<Checkout, 'hasGit' | 'orders'>): Promise<Checkout | undefined> {
  const { path, threads } = fields;
  const hasGit = await pathExists(joinPath(path, '.git'));
  const isListed = hasGit || threads.some(({ side }) => side === 'receiver') || (await pathExists(path));
  return isListed ? { ...fields, hasGit, orders: [] } : undefined;
}

/** For its sender, a message stays open until the result is verified or the expiry has been reported. */
function isOpenMail({ thread, side }: ActiveThread): boolean {
  return isActive(thread) || (side === 'sender' && ['done', 'expired'].includes(thread.state));
}

function getWindowState(sessions: LiveSession[], hasRunningClient: boolean): WindowState {
  if (sessions.some(({ status }) => status === 'waiting')) return 'waiting for approval';
  if (sessions.some(({ status }) => status && status !== 'idle')) return 'working';
  return sessions.length > 0 || hasRunningClient ? 'idle' : 'closed';
}
