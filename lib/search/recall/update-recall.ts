// Writes the recall files, from the search index.
import { type AppContext, listIncludedProjects } from '../../context/app-context.ts';
import { loadProjectContext } from '../../context/project-context.ts';
import { logDebug, logDiscardedError } from '../../fs/debug-log.ts';
import { joinPath } from '../../fs/paths.ts';
import { pathExists, readDirectory } from '../../fs/read.ts';
import { removeFile, writeFileAtomic } from '../../fs/write.ts';
import { listSessions } from '../../history/list-sessions.ts';
import { formatLocalDate } from '../../utils/dates.ts';
import { sha256 } from '../../utils/hash.ts';
import { CollectionIndex } from '../index/collection-index.ts';
import { createSessionCollection, getSessionCollectionName } from '../sources/sessions.ts';
import { buildRecallFile, readSessionItems } from './build-recall.ts';
import { getRecallFilePath, RECALL_DIR, readPrivacyVersion, readRecallFile } from './recall-file.ts';

/** Updates the file of every checkout, and of every other directory that a session has started in. */
export async function updateAllRecallFiles(app: AppContext): Promise<void> {
  const directories = new Set(listIncludedProjects(app).flatMap(({ path, checkouts }) => [path, ...checkouts]));
  for (const name of await readDirectory(RECALL_DIR)) {
    const existing = await readRecallFile(joinPath(RECALL_DIR, name));
    if (existing) directories.add(existing.header.directory);
    else await removeFile(joinPath(RECALL_DIR, name));
  }
  for (const directory of directories) await updateRecallFile(directory);
}

export async function updateRecallFile(directory: string): Promise<void> {
  const path = getRecallFilePath(directory);
  const privacyVersion = await readPrivacyVersion();
  const { app, project, isExcluded } = await loadProjectContext(directory);
  if (isExcluded || !app.config.recall.enabled || !(await pathExists(directory))) return void (await removeFile(path));

  const sessions = (await listSessions(app, { project })).reverse();
  const collection = createSessionCollection(getSessionCollectionName(listIncludedProjects(app), project), sessions);
  const header = { directory, privacyVersion, fingerprint: sha256(collection.keys.join()) };
  if (JSON.stringify((await readRecallFile(path))?.header) === JSON.stringify(header)) return;

  const index = await CollectionIndex.open(collection);
  try {
    await index.addMissing({ onError: (error) => logDiscardedError('index session', error) });
    const items = readSessionItems(index.segments, (document) => {
      const session = sessions[document];
      // A script's prompts are not the user's decisions.
      if (!session || session.kind === 'script') return undefined;
      return { sessionId: session.id, date: formatLocalDate(session.endedAt), time: session.endedAt };
    });
    const bytes = buildRecallFile(header, items);
    logDebug('recall', 'file built', { project: project.key, sessionCount: sessions.length, byteCount: bytes?.length });
    await (bytes ? writeFileAtomic(path, Buffer.from(bytes.buffer)) : removeFile(path));
  } finally {
    index.close();
  }
}
