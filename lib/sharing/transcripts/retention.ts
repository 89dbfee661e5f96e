// Decides which transcripts this machine keeps in the master, deletes the others and uploads what is out of date.
import * as z from 'zod/mini';
import { getMasterDirectory } from '../../config/config.ts';
import type { AppContext } from '../../context/app-context.ts';
import { logDebug } from '../../fs/debug-log.ts';
import { defineJsonFile } from '../../fs/json-file.ts';
import { logError } from '../../fs/log.ts';
import { CONFIG_DIR, getBatonPath, isSubpath, joinPath } from '../../fs/paths.ts';
import { MB, readDirectory, statIfExists } from '../../fs/read.ts';
import { removeDirectory } from '../../fs/write.ts';
import type { Session } from '../../history/session.ts';
import { compact } from '../../utils/collections.ts';
import { DAY } from '../../utils/dates.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import { getTranscriptsDirectory } from '../layout.ts';
import type { MachineDirectory } from '../machine-directory.ts';

const RETENTION_MS = 14 * DAY;
const MAX_TOTAL_BYTES = 1024 * MB;
const MAX_TRANSCRIPTS = 300;
const ROUND_MS = 3000;

/** Saves decrypting every manifest at every update. */
const UPLOADS_FILE = defineJsonFile({
  path: getBatonPath('cache', 'transcript-uploads.json'),
  version: 1,
  durability: 'cache',
  schema() {
    const upload = z.object({ fingerprint: z.string(), storedBytes: z.number(), fileCount: z.number() });
    return z.object({ uploads: z.record(z.string(), upload) });
  },
});

/** `sessions` are those that may be shared, newest first. Returns whether uploads remain for another round. */
export async function updateTranscripts(
  app: AppContext,
  own: MachineDirectory,
  sessions: Session[],
  activeSessionId?: string,
): Promise<boolean> {
  const root = getTranscriptsDirectory(own.path);
  const secretKey = own.encryption?.secretKey;
  if (!secretKey || sessions.length === 0) return removeDirectory(root).then(() => false);

  const candidates = rankSessions(sessions, activeSessionId);
  const stored = (await UPLOADS_FILE.read())?.uploads ?? {};
  const uploads = Object.fromEntries(candidates.flatMap(({ id }) => (stored[id] ? [[id, stored[id]]] : [])));
  const retained = await selectWithinLimit(candidates, async ({ id, transcript = '' }) => {
    return uploads[id]?.storedBytes ?? (await statIfExists(transcript))?.size ?? 0;
  });
  for (const name of await readDirectory(root)) {
    if (!retained.some(({ id }) => id === name)) await removeDirectory(joinPath(root, name));
  }

  const excludeHash = app.config.exclude.length > 0 ? hashToFileName(JSON.stringify(app.config.exclude)) : '';
  const privateDirectories = compact(CONFIG_DIR, getMasterDirectory(app.config));
  const isWithheld = (path: string): boolean =>
    app.isExcluded(path) || privateDirectories.some((directory) => isSubpath(directory, path));
  const deadline = Date.now() + ROUND_MS;
  let uploadCount = 0;
  let hasBacklog = false;
  for (const session of retained) {
    const { id, transcript = '', checkout } = session;
    const directory = joinPath(root, id);
    const fingerprint = `${session.fingerprint} ${excludeHash}`;
    const isCurrent =
      uploads[id]?.fingerprint === fingerprint && uploads[id].fileCount === (await readDirectory(directory)).length;
    if (isCurrent && id !== activeSessionId) continue;
    hasBacklog = uploadCount > 0 && Date.now() > deadline;
    if (hasBacklog) break;

    const capturesCheckout =
      id === activeSessionId || sessions.find((other) => other.checkout === checkout) === session;
    const { uploadSession } = await import('./upload.ts');
    try {
      const options = { directory, secretKey, capturesCheckout, excludeHash, isWithheld };
      uploads[id] = { fingerprint, ...(await uploadSession({ ...session, transcript }, options)) };
      if (!isCurrent) uploadCount++;
    } catch (error) {
      logError('share transcript', error);
    }
  }
  if (JSON.stringify(uploads) !== JSON.stringify(stored)) await UPLOADS_FILE.write({ uploads });
  return hasBacklog;
}

/** Returns the sessions within the retention period, and each project's newest, the most important first. */
export function rankSessions(sessions: Session[], activeSessionId?: string): Session[] {
  const available = sessions.filter(({ transcript }) => transcript);
  const byValue = (a: Session, b: Session): number =>
    Number(b.isRealWork) - Number(a.isRealWork) || Number(a.kind === 'script') - Number(b.kind === 'script');
  const newestByProject = new Map<string, Session>();
  for (const session of available.toSorted(byValue)) {
    if (!newestByProject.has(session.project.path)) newestByProject.set(session.project.path, session);
  }
  const recent = available.filter(({ endedAt }) => endedAt >= Date.now() - RETENTION_MS);
  const active = recent.filter(({ id }) => id === activeSessionId);
  return [...new Set([...active, ...newestByProject.values(), ...recent.sort(byValue)])].slice(0, MAX_TRANSCRIPTS);
}

export async function selectWithinLimit(
  ranked: Session[],
  getStoredBytes: (session: Session) => Promise<number>,
): Promise<Session[]> {
  const selected: Session[] = [];
  let remainingBytes = MAX_TOTAL_BYTES;
  for (const session of ranked) {
    const storedBytes = await getStoredBytes(session);
    if (storedBytes > remainingBytes) {
      logDebug('sharing', 'transcript skipped', { session: session.id, reason: 'size limit', storedBytes });
      continue;
    }
    selected.push(session);
    remainingBytes -= storedBytes;
  }
  return selected;
}
