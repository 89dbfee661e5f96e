// The other machines' last sessions of one project, for a SessionStart. It reads one small list per machine.
import { getRemainingMs, RESERVE_MS } from '../claude-code/deadline.ts';
import type { ProjectContext } from '../context/project-context.ts';
import { expandPath, HOME, joinPath } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { compareByEndTimeDescending, type Session } from '../history/session.ts';
import type { LocalizedText } from '../messages/language.ts';
import { SHARING_MESSAGES } from '../messages/sharing.ts';
import { withTimeout } from '../utils/async.ts';
import { getErrorMessage } from '../utils/errors.ts';
import { getProjectFileName, getSharingMasterDirectory, getTranscriptsDirectory } from './layout.ts';
import type { MachineDirectory } from './machine-directory.ts';
import { checkMasterExists, getSharedMaster } from './master.ts';
import { createPeerSessionConverter, getSharingWarnings, type PeerList } from './peer-lists.ts';
import { findLikelyMatch } from './peer-projects.ts';
import { RECENT_LIST_FORMAT } from './shared-files.ts';

const DIGEST_TIMEOUT_MS = 150;

export interface RecentPeerSessions {
  /** Newest first. */
  sessions: Session[];
  /** The newest session with real work, if `baton resume` can continue it. */
  resumable?: Session;
  /** At most one. */
  notices: LocalizedText[];
  afterPrint?: () => Promise<void>;
}

export async function readRecentPeerSessions(location: ProjectContext): Promise<RecentPeerSessions> {
  const masterDirectory = getSharingMasterDirectory(location.app.config);
  if (!masterDirectory) return { sessions: [], notices: [] };
  // If the master itself blocks or is unmounted, the sync section reports it.
  let hasMaster = false;
  const skip = (notice: LocalizedText): RecentPeerSessions => ({ sessions: [], notices: hasMaster ? [notice] : [] });
  const reading = checkMasterExists(masterDirectory)
    .then((exists) => {
      hasMaster = exists;
      return readSessions(location);
    })
    .catch((error) => skip(SHARING_MESSAGES.readFailed(getErrorMessage(error))));
  return withTimeout(getRemainingMs(RESERVE_MS.readSharedFiles), reading, () => skip(SHARING_MESSAGES.readTimedOut));
}

async function readSessions({ app, project }: ProjectContext): Promise<RecentPeerSessions> {
  const master = await getSharedMaster(app);
  if (!master) return { sessions: [], notices: [] };
  const lists: PeerList[] = [];
  const found = new Map<string, { session: Session; peer: MachineDirectory }>();
  // One file at a time: each read that blocks occupies one of Node's few threads.
  for (const peer of master.peers) {
    for (const id of project.ids) {
      const list = { peer, ...(await peer.read(getProjectFileName(id, 'recent'), RECENT_LIST_FORMAT)) };
      lists.push(list);
      const convert = createPeerSessionConverter(app, list);
      for (const entry of list.content?.sessions ?? []) {
        const session = app.isExcluded(expandPath(entry.project.path, HOME)) ? undefined : convert(entry, project);
        if (session) found.set(session.id, { session, peer });
      }
    }
  }
  const sessions = [...found.values()].map(({ session }) => session).sort(compareByEndTimeDescending);
  const notices = getSharingWarnings(master, app.machineName, lists).slice(0, 1);
  if (notices.length === 0 && sessions.length === 0) return { sessions, notices, ...(await findLikelyMatch(project)) };

  const newestWork = sessions.find(({ isRealWork, fuelCutReason }) => isRealWork && !fuelCutReason);
  const peer = newestWork && found.get(newestWork.id)?.peer;
  const isResumable =
    peer?.encryption && (await pathExists(joinPath(getTranscriptsDirectory(peer.path), newestWork?.id ?? '')));
  await prefetchNewestDigest(sessions);
  return { sessions, resumable: isResumable ? newestWork : undefined, notices };
}

/** Real work whose digest has not arrived cannot be summarised, so it is listed in one line like a quick question. */
async function prefetchNewestDigest(sessions: Session[]): Promise<void> {
  let hasDigest = false;
  for (const session of sessions) {
    const { readDigest } = session;
    if (hasDigest || !session.isRealWork || session.fuelCutReason) {
      session.readDigest = () => withTimeout(DIGEST_TIMEOUT_MS, readDigest(), () => undefined);
      continue;
    }
    const digest = await readDigest();
    hasDigest = digest !== undefined;
    session.isRealWork = hasDigest;
    session.readDigest = async () => digest;
  }
}
