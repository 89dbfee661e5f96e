// Brings this machine's directory in the master up to date with its sessions, marks, auto memory, notes and config.
import { join } from 'node:path';
import { getRetentionCutoff, loadConfig } from '../config/config.ts';
import { type AppContext, createAppContext, listIncludedProjects, reloadAppContext } from '../context/app-context.ts';
import { logDebug } from '../fs/debug-log.ts';
import { withLock } from '../fs/lock.ts';
import { logError } from '../fs/log.ts';
import { pathExists, statIfExists } from '../fs/read.ts';
import type { UserMark } from '../fuel-cut/marks.ts';
import { listLocalSessions } from '../history/list-sessions.ts';
import type { Session } from '../history/session.ts';
import { BATON_CONFIG } from '../sync/documents.ts';
import { mapConcurrent, sleep } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { createSharedEntries } from './entries.ts';
import { getSharingMasterDirectory } from './layout.ts';
import { MachineDirectory } from './machine-directory.ts';
import { openSharedMaster, SHARING_IDENTITY_PATH } from './master.ts';
import { publishAutoMemory } from './memory/exchange.ts';
import { claimOwnDirectory, enableEncryption, withdrawSharedFiles } from './own-directory.ts';
import { updatePeerCaches } from './peer-caches.ts';
import type { PeerList } from './peer-lists.ts';
import { readPeerList } from './peer-sessions.ts';
import { publishPinnedEntries, publishSessions } from './publish.ts';
import { type RemoteMarks, readUnencryptedList, updateRemoteMarks } from './remote-marks.ts';
import type { SharedSessionList } from './shared-files.ts';
import { updateTranscripts } from './transcripts/retention.ts';

const LOCK_TIMEOUT_MS = 60_000;
/** Longer than the interval at which a waiting process tries the lock. */
const ROUND_PAUSE_MS = 400;

interface SharingUpdateOptions {
  /** The session whose turn has just ended, or which has just ended. Its checkout is captured again. */
  activeSessionId?: string;
  /** Set after a turn: the upload should be about as large as what the turn added. */
  isTurnEnd?: boolean;
}

/** With sharing off, it withdraws what was shared before. */
export async function updateSharedFiles({ config }: AppContext, options: SharingUpdateOptions = {}): Promise<void> {
  if (!getSharingMasterDirectory(config) && !(await pathExists(SHARING_IDENTITY_PATH))) return;
  // A backlog of transcripts is uploaded in rounds, so that a new turn or a `history forget` does not wait for it.
  const busyMessage = 'another run is updating the shared sessions';
  while (await withLock('share', LOCK_TIMEOUT_MS, busyMessage, () => runRound(options))) await sleep(ROUND_PAUSE_MS);
}

/** Returns whether transcripts remain for another round. */
async function runRound(options: SharingUpdateOptions): Promise<boolean> {
  // The config and the marks may have changed while this process waited for the lock.
  const app = await reloadAppContext();
  // An invalid config must not be read as a request to withdraw everything.
  if (app.config.loadError) return false;
  const masterDirectory = getSharingMasterDirectory(app.config);
  if (masterDirectory) return updateOwnDirectory(app, masterDirectory, options);
  await Promise.all([withdrawSharedFiles(), updatePeerCaches(app, [])]);
  return false;
}

async function updateOwnDirectory(
  localApp: AppContext,
  masterDirectory: string,
  { activeSessionId, isTurnEnd = false }: SharingUpdateOptions,
): Promise<boolean> {
  if (!(await statIfExists(masterDirectory))) {
    throw new UserError('NOT_FOUND', `Cannot update the shared sessions: ${masterDirectory} does not exist`);
  }
  // The master's `exclude` applies too, because this machine may not have pulled it yet.
  const { config, machineName } = localApp;
  const masterConfig = await loadConfig(join(masterDirectory, BATON_CONFIG.name));
  const exclude = [...new Set([...config.exclude, ...masterConfig.exclude])];
  const app = await createAppContext({ ...config, exclude });

  const path = await claimOwnDirectory(masterDirectory, machineName);
  const master = await openSharedMaster(masterDirectory, config.sync.shareTranscripts);
  const { key, keyProblem } = master;
  const own = key && !keyProblem ? await enableEncryption(path, key) : new MachineDirectory(path);
  const peerLists = await mapConcurrent(master.peers, readPeerList, 1);
  const remoteMarks = await updateRemoteMarks(peerLists);
  const { content: previous } = await readPeerList(own);

  // Without the master's key this machine shares no text, since that would be unencrypted or under a replaced key.
  if (keyProblem) logDebug('sharing', 'sharing no text', { reason: `${keyProblem} key` });
  const sessions = keyProblem ? [] : await listShareableSessions(app, remoteMarks, previous);
  const projects = keyProblem ? [] : listIncludedProjects(app).filter(({ ids }) => ids.length > 0);
  const entries = createSharedEntries(sessions, remoteMarks.broken);
  const list = { machine: machineName, sessions: entries, ...(await listOwnMarks(app, own, peerLists)) };
  const projectIds = projects.flatMap(({ ids }) => ids);
  const previousEntries = previous?.sessions ?? [];

  let hasBacklog = false;
  await runAllSteps([
    () => publishSessions(own, { list, sessions, projectIds, previousEntries, defersList: isTurnEnd }),
    async () => {
      const shared = config.sync.shareTranscripts ? sessions : [];
      hasBacklog = await updateTranscripts(app, own, shared, activeSessionId);
    },
    () => publishAutoMemory(app, master, own, projects),
    // If a note is unreadable, the decisions that were published last stay.
    () => publishPinnedEntries(app, own, projects).catch((error) => logError('share decisions', error)),
    () => updatePeerCaches(localApp, [own, ...master.peers]),
  ]);
  return hasBacklog;
}

async function listShareableSessions(
  app: AppContext,
  { forgotten, isComplete }: RemoteMarks,
  previous: SharedSessionList | undefined,
): Promise<Session[]> {
  const retentionCutoff = getRetentionCutoff(app.config);
  const previousIds = new Set(previous?.sessions.map(({ id }) => id));
  return (await listLocalSessions(app)).filter(({ id, endedAt }) => {
    // A session that the last list left out may have been forgotten on a machine whose marks are unknown.
    const mayBeForgotten = !isComplete && !previousIds.has(id) && endedAt < (previous?.sessions[0]?.endedAt ?? 0);
    return endedAt >= retentionCutoff && !forgotten.has(id) && !mayBeForgotten;
  });
}

/** A mark stays listed after the other machine has withdrawn the session, because an older Baton does not store it. */
async function listOwnMarks(
  { marks }: AppContext,
  own: MachineDirectory,
  peerLists: PeerList[],
): Promise<Pick<SharedSessionList, 'forgotten' | 'broken'>> {
  const previous = await readUnencryptedList(own);
  const peerIds = peerLists.flatMap(({ content }) => content?.sessions.map(({ id }) => id) ?? []);
  const candidates = [...new Set([...peerIds, ...compact(previous?.forgotten, previous?.broken).flat()])];
  const listMarked = (mark: UserMark): string[] => candidates.filter((id) => marks(id) === mark).sort();
  return { forgotten: listMarked('forgotten'), broken: listMarked('broken') };
}

/** Runs every step even if one fails, so that each withdraws its own files. Then rethrows the first error. */
async function runAllSteps(steps: (() => Promise<void>)[]): Promise<void> {
  const errors: unknown[] = [];
  for (const step of steps) await step().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
