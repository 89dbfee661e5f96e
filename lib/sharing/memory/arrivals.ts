// Detects that auto memory has arrived from another machine, without reading or decrypting it.
import { getRemainingMs, RESERVE_MS } from '../../claude-code/deadline.ts';
import type { ProjectContext } from '../../context/project-context.ts';
import { discardError } from '../../fs/debug-log.ts';
import { getStatFingerprint } from '../../fs/fingerprint.ts';
import { getBatonPath } from '../../fs/paths.ts';
import { readTextOrEmpty, statIfExists } from '../../fs/read.ts';
import type { Project } from '../../projects/project.ts';
import { withTimeout } from '../../utils/async.ts';
import { getProjectFileName } from '../layout.ts';
import { getSharedMaster, listAuthenticatedPeers, type SharedMaster } from '../master.ts';

/** Returns the master if another machine's memory of `project` has changed since the last merge. */
export function findMemoryArrivals(location: ProjectContext): Promise<SharedMaster | undefined> {
  // The briefing reports a master that is unreadable or blocks.
  const checking = checkArrivals(location).catch(discardError('check auto memory'));
  return withTimeout(getRemainingMs(RESERVE_MS.readSharedFiles), checking, () => undefined);
}

async function checkArrivals({ app, project }: ProjectContext): Promise<SharedMaster | undefined> {
  const master = await getSharedMaster(app);
  if (!master?.identity || master.keyProblem) return undefined;
  const fingerprint = await readArrivalFingerprint(master, project);
  return fingerprint && fingerprint !== (await readTextOrEmpty(getArrivalCachePath(project))) ? master : undefined;
}

/** Changes whenever another machine's memory of `project` does. Empty if no machine shares any. */
export async function readArrivalFingerprint(master: SharedMaster, project: Project): Promise<string> {
  let fingerprint = '';
  for (const peer of listAuthenticatedPeers(master)) {
    for (const id of project.ids) {
      fingerprint += getStatFingerprint(await statIfExists(peer.getStoredPath(getProjectFileName(id, 'memory'))));
    }
  }
  return fingerprint;
}

/** Holds the fingerprint at the last merge. */
export function getArrivalCachePath(project: Project): string {
  return getBatonPath('cache', 'memory', project.key);
}
