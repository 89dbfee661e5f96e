// Decides which paths the board polls, and how often. Every client polls, and each poll of a closed board costs about
// 4 ms of CPU, whereas an idle client uses less than 1 ms per second. A closed board therefore polls rarely, and only
// what can create an item that needs the user.
import { getLiveSessionPath, LIVE_SESSIONS_DIR } from '../claude-code/live-sessions.ts';
import { WAITING_STATUS_JSON } from '../claude-code/permission-prompt.ts';
import { SETTINGS_PATH } from '../claude-code/settings.ts';
import { CONFIG_PATH } from '../config/config.ts';
import { CLIENT_RECORDS_DIR } from '../context/shell-hints.ts';
import { joinPath } from '../fs/paths.ts';
import { UNMERGED_DIRECTORY } from '../mail/changes/unmerged.ts';
import { compact } from '../utils/collections.ts';
import { MINUTE } from '../utils/dates.ts';
import type { OverviewEntry } from './overview.ts';
import { CALLS_DIRECTORY } from './pending-calls.ts';
import type { RefreshPolicy, WatchedPath } from './view/model.ts';

const ACTIVE_POLL_INTERVAL_MS = 1000;
/** Keeps an idle client below twice the CPU time of one without Baton. */
const IDLE_POLL_INTERVAL_MS = 8000;
/** For changes that no watched path reveals. The active value reports a killed worker within ten seconds. */
const ACTIVE_MAX_AGE_MS = 5000;
const IDLE_MAX_AGE_MS = 30_000;
/** The mod API rejects these paths, so they cannot be polled. */
const NETWORK_PATH_PATTERN = /^[\\/]{2}/;

interface RefreshInput {
  entries: OverviewEntry[];
  mailDirectories: string[];
  isOpen: boolean;
  /** The checkout that displays the board. */
  viewerPath: string;
  /** Whether `/proc/<pid>` exists while a process runs. A killed process changes no other file. */
  hasProcDirectory: boolean;
}

export function getRefreshPolicy(input: RefreshInput): RefreshPolicy {
  const { entries, mailDirectories, isOpen, viewerPath, hasProcDirectory } = input;
  const checkouts = entries.flatMap(({ checkout }) => checkout ?? []);
  const sessions = checkouts.flatMap(({ liveSessions }) => liveSessions);
  const orders = checkouts.flatMap((checkout) => checkout.orders);
  const runningOrders = orders.filter(({ status, isReceiverLocal }) => isReceiverLocal && status === 'working');
  const workerIds = new Set(runningOrders.map(({ thread }) => thread.assignee?.session));
  const hasDialog = sessions.some(({ status }) => status === 'waiting');

  const paths = [SETTINGS_PATH, CONFIG_PATH, UNMERGED_DIRECTORY, ...mailDirectories];
  if (hasDialog) paths.push(CALLS_DIRECTORY);
  for (const { pid, status, sessionId } of hasProcDirectory ? sessions : []) {
    if (isOpen || status === 'waiting' || workerIds.has(sessionId)) paths.push(`/proc/${pid}`);
  }
  if (isOpen) {
    const liveIds = new Set(sessions.map(({ sessionId }) => sessionId));
    paths.push(
      CLIENT_RECORDS_DIR,
      ...sessions.map(({ pid }) => getLiveSessionPath(pid)),
      ...entries.flatMap(({ session }) => (session?.transcript && liveIds.has(session.id) ? session.transcript : [])),
      ...checkouts.map(({ path }) => joinPath(path, '.git')),
    );
  }
  const watchedPaths = compact<WatchedPath>(
    { path: LIVE_SESSIONS_DIR, filesContaining: WAITING_STATUS_JSON },
    // The empty string matches every session: an order needs the user once its receiver has none.
    (isOpen || orders.length > 0) && { path: LIVE_SESSIONS_DIR, filesContaining: '' },
    ...[...new Set(paths)].sort().map((path) => !NETWORK_PATH_PATTERN.test(path) && { path }),
  );

  const isActive = isOpen || runningOrders.some(({ thread }) => thread.message.from.path === viewerPath);
  const hasUnwatchedWorker = runningOrders.length > 0 && !hasProcDirectory;
  const hasUnwatchedMail = mailDirectories.some((path) => NETWORK_PATH_PATTERN.test(path));
  const fallbackMaxAgeMs = isActive ? ACTIVE_MAX_AGE_MS : IDLE_MAX_AGE_MS;
  // An open board also shows ages and uncommitted file counts, which change without touching a watched path.
  const defaultMaxAgeMs = isOpen || (hasDialog && !hasProcDirectory) ? MINUTE : undefined;
  return {
    watchedPaths,
    pollIntervalMs: isActive ? ACTIVE_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS,
    maxAgeMs: hasUnwatchedWorker || hasUnwatchedMail ? fallbackMaxAgeMs : defaultMaxAgeMs,
  };
}
