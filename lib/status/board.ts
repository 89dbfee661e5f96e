// Serves a board request: executes its action, then returns the rows of `status` with their action items.
import { readInstalledHooks } from '../claude-code/managed-entries.ts';
import { readRetryState } from '../claude-code/recent-events.ts';
import { readSettings } from '../claude-code/settings.ts';
import { validateSettings } from '../claude-code/settings-schema.ts';
import type { Config } from '../config/config.ts';
import { readLanguage } from '../context/language.ts';
import type { ProjectContext } from '../context/project-context.ts';
import { discardError, logDebug } from '../fs/debug-log.ts';
import { pathExists } from '../fs/read.ts';
import { listUnmergedWork } from '../mail/changes/unmerged.ts';
import { BOARD_MESSAGES } from '../messages/board.ts';
import { OUTCOME_MESSAGES, STATUS_MESSAGES } from '../messages/board-items.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { getErrorCode, getErrorMessage } from '../utils/errors.ts';
import { type ExecutableItem, escapeForDisplay } from './action-items.ts';
import { type Checkout, listCheckouts } from './checkouts.ts';
import { createOrderItem } from './order-items.ts';
import { createBasicOverview, type OverviewEntry, readOverview } from './overview.ts';
import { listUnansweredPrompts } from './pending-calls.ts';
import { formatRowLabel } from './project-row.ts';
import { getRefreshPolicy } from './refresh-policy.ts';
import type { Board, BoardAction, BoardRequest, BoardRow, DisplayText } from './view/model.ts';

/** A slow repository may cost the board its branch names, but must not delay a waiting call. */
const GIT_TIMEOUT_MS = 700;

/** Call it only on behalf of the user: it executes approvals, and returns held mail and unredacted calls. */
export async function serveBoardRequest(location: ProjectContext, request: BoardRequest): Promise<Board> {
  const { isOpen, session, expandedId, action } = request;
  const outcome = action && (await executeAction(location, action));
  const { checkouts, mailDirectories } = await listCheckouts(location, { requeue: true });
  const [entries, itemsByPath, error, language, hasProcDirectory] = await Promise.all([
    // Every client reads the closed board whenever mail changes, so it omits history and git.
    isOpen ? readOverview(location, checkouts, { gitTimeoutMs: GIT_TIMEOUT_MS }) : createBasicOverview(checkouts),
    listItems(location, checkouts, session),
    findInstallError(location.app.config),
    readLanguage(location.app.config),
    pathExists(`/proc/${process.pid}`),
  ]);
  const expanded = [...itemsByPath.values()].flat().find(({ id }) => id === expandedId);
  if (expanded?.loadDetails) {
    expanded.details = await expanded
      .loadDetails()
      .catch((cause) => [{ label: OUTCOME_MESSAGES.failed(getErrorMessage(cause)) }]);
  }

  const projectRows = entries.map(({ row }) => row);
  const rows = await mapConcurrent(entries, async (entry): Promise<BoardRow> => {
    const { row, checkout } = entry;
    const isRetrying = isOpen && (await isAnySessionRetrying(entry));
    return {
      name: formatRowLabel(row, projectRows),
      state: isRetrying ? 'retrying' : row.window,
      git: compact(row.branch, Boolean(row.uncommitted) && `+${row.uncommitted}`).join(' '),
      lastActivity: entry.session?.endedAt,
      summary: isRetrying ? STATUS_MESSAGES.retrying : getSummary(entry),
      items: (checkout && itemsByPath.get(checkout.path)) ?? [],
    };
  });
  const needsUser = ({ items }: BoardRow): number => Number(items.some((item) => item.needsUser));
  rows.sort((a, b) => needsUser(b) - needsUser(a));
  const viewerPath = location.checkout;
  const refresh = getRefreshPolicy({ entries, mailDirectories, isOpen, viewerPath, hasProcDirectory });
  return { language, ...escapeForDisplay({ rows, error, outcome }), refresh };
}

/** Executes a choice only if the item still has the revision that was displayed, and still offers that choice. */
async function executeAction(location: ProjectContext, action: BoardAction): Promise<DisplayText> {
  const { itemId, revision, choiceId, text = '' } = action;
  const { checkouts } = await listCheckouts(location);
  const items = [...(await listItems(location, checkouts)).values()].flat();
  const item = items.find((candidate) => candidate.id === itemId && candidate.revision === revision);
  const choice = item?.choices.find(({ id }) => id === choiceId);
  logDebug('board', choice ? 'action accepted' : 'stale action refused', { itemId, choiceId });
  let failure = BOARD_MESSAGES.itemChanged;
  try {
    if (choice) return await choice.execute(text);
  } catch (error) {
    if (getErrorCode(error) !== 'CONCURRENT_MODIFICATION') failure = OUTCOME_MESSAGES.failed(getErrorMessage(error));
  }
  return text ? OUTCOME_MESSAGES.unsentText(failure, text) : failure;
}

/** Returns the items by checkout path. The dialog of `viewerSession` is omitted: the user has it on screen. */
async function listItems(
  location: ProjectContext,
  checkouts: Checkout[],
  viewerSession?: string,
): Promise<Map<string, ExecutableItem[]>> {
  const [prompts, unmergedWork] = await Promise.all([listUnansweredPrompts(), listUnmergedWork(location)]);
  // Orders of all checkouts, because a worker can move to another one, such as a new worktree.
  const threads = checkouts.flatMap(({ orders }) => orders.map(({ thread }) => thread));
  const ownThreads = threads.filter(({ message }) => message.from.path === location.checkout);
  const entries = await mapConcurrent(checkouts, async (checkout): Promise<[string, ExecutableItem[]]> => {
    const items: ExecutableItem[] = [];
    for (const session of checkout.liveSessions) {
      const { status, sessionId } = session;
      if (status !== 'waiting' || (viewerSession && sessionId === viewerSession)) continue;
      const isOwnOrder = ownThreads.some(({ assignee }) => assignee && assignee.session === sessionId);
      const sessionPrompts = prompts.filter(({ call }) => call.session === sessionId);
      const { createDialogItems } = await import('./call-items.ts');
      const dialogItems = await createDialogItems(session, sessionPrompts, checkout.path);
      items.push(...dialogItems.map((item) => ({ ...item, isOwnOrder })));
    }
    items.push(...checkout.orders.map((order) => createOrderItem(location, order, checkout)));
    for (const work of unmergedWork.filter(({ targetPath }) => targetPath === checkout.path)) {
      items.push((await import('./change-items.ts')).createUnmergedItem(location, work));
    }
    return [checkout.path, items];
  });
  return new Map(entries);
}

async function isAnySessionRetrying({ checkout, session }: OverviewEntry): Promise<boolean> {
  const busySessions = checkout?.liveSessions.filter(({ status }) => status === 'busy') ?? [];
  const states = await mapConcurrent(busySessions, ({ sessionId }) => {
    const transcript = session && session.id === sessionId ? session.transcript : undefined;
    return readRetryState({ session: sessionId, transcript }).catch(discardError('read retry state'));
  });
  return states.some(Boolean);
}

function getSummary({ row, session }: OverviewEntry): DisplayText | undefined {
  if (session?.fuelCutReason) return STATUS_MESSAGES.summaryWithheld;
  return row.lastMachine && !row.machine ? `@${row.lastMachine}: ${row.lastDid ?? ''}` : row.lastDid;
}

/** The mod loads even when the hooks do not, so the board is the only place that can report this. */
async function findInstallError(config: Config): Promise<DisplayText | undefined> {
  try {
    const { value, path, text } = await readSettings();
    await validateSettings(value, path, text);
    const hasHooks = (await readInstalledHooks()).some(({ event }) => event === 'SessionStart');
    return hasHooks ? undefined : await (await import('../install/conflicting-hooks.ts')).explainMissingHooks(config);
  } catch (error) {
    return STATUS_MESSAGES.settingsInvalid(getErrorMessage(error));
  }
}
