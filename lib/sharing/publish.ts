// Makes this machine's directory hold exactly the given sessions and open decisions, and writes only what has changed.

import type { AppContext } from '../context/app-context.ts';
import { joinPath } from '../fs/paths.ts';
import { readTextOrEmpty } from '../fs/read.ts';
import { removeFile, writeFileAtomic } from '../fs/write.ts';
import type { Session } from '../history/session.ts';
import { exportPinnedEntries } from '../notes/pinned/export.ts';
import type { Project } from '../projects/project.ts';
import { compact } from '../utils/collections.ts';
import { createSharedDigest, groupRecentEntries } from './entries.ts';
import {
  createRandomId,
  getDigestFileName,
  getProjectFileName,
  LATEST_LIST_FILE_NAME,
  SESSION_LIST_FILE_NAME,
  SETTLED_FILE_NAME,
} from './layout.ts';
import type { MachineDirectory } from './machine-directory.ts';
import { SHARING_IDENTITY_FILE } from './master.ts';
import { pruneFiles, writeIfChanged } from './own-directory.ts';
import { PINNED_FORMAT, SETTLED_FORMAT } from './pinned-entries.ts';
import { readUnencryptedList } from './remote-marks.ts';
import {
  DIGEST_FORMAT,
  ENCRYPTED_PLACEHOLDER,
  RECENT_LIST_FORMAT,
  SESSION_LIST_FORMAT,
  type SharedSessionEntry,
  type SharedSessionList,
} from './shared-files.ts';

const MAX_LATEST_ENTRIES = 20;

interface Publication {
  list: Omit<SharedSessionList, 'writtenAt' | 'token'>;
  /** The sessions of `list`, newest first. */
  sessions: Session[];
  /** The entries that the directory lists now. */
  previousEntries: SharedSessionEntry[];
  /** The projects whose auto memory and open decisions may stay in the directory. */
  projectIds: string[];
  /** Puts a few new or updated entries in `latest.list` instead of rewriting `all.list`. */
  defersList: boolean;
}

export async function publishSessions(own: MachineDirectory, publication: Publication): Promise<void> {
  const { list, projectIds } = publication;
  const recentFiles = new Map(
    [...groupRecentEntries(list.sessions)].map(([id, entries]) => [getProjectFileName(id, 'recent'), entries]),
  );
  const textFileNames = [
    SESSION_LIST_FILE_NAME,
    LATEST_LIST_FILE_NAME,
    ...recentFiles.keys(),
    ...list.sessions.flatMap(({ id, isBroken }) => (isBroken ? [] : getDigestFileName(id))),
    ...projectIds.flatMap((id) => [getProjectFileName(id, 'memory'), getProjectFileName(id, 'pinned')]),
    ...(projectIds.length > 0 ? [SETTLED_FILE_NAME] : []),
  ];
  const storedNames = textFileNames.map((name) => own.getStoredName(name));
  const expectedNames = new Set([SESSION_LIST_FILE_NAME, ...recentFiles.keys(), ...storedNames]);
  // Withdrawals come first, so that an error further down cannot delay them.
  const existingNames = await pruneFiles(own.path, (name) => expectedNames.has(name));

  await writeDigests(own, publication, existingNames);
  const writtenAt = Date.now();
  for (const [name, sessions] of recentFiles) {
    await writeIfChanged(own, name, RECENT_LIST_FORMAT, { machine: list.machine, writtenAt, sessions });
    const unencryptedPath = joinPath(own.path, name);
    if (own.encryption && (await readTextOrEmpty(unencryptedPath)) !== ENCRYPTED_PLACEHOLDER) {
      await writeFileAtomic(unencryptedPath, ENCRYPTED_PLACEHOLDER);
    }
  }
  await writeLists(own, { ...list, writtenAt }, publication.defersList);
}

async function writeDigests(
  own: MachineDirectory,
  publication: Publication,
  existingNames: Set<string>,
): Promise<void> {
  const sessionsById = new Map(publication.sessions.map((session) => [session.id, session]));
  const previousStamps = new Map(publication.previousEntries.map(({ id, stamp }) => [id, stamp]));
  const seenProjects = new Set<string>();
  for (const entry of publication.list.sessions) {
    const name = getDigestFileName(entry.id);
    const isUnchanged = existingNames.has(own.getStoredName(name)) && previousStamps.get(entry.id) === entry.stamp;
    // The git state in the digest of a project's newest session can change while its transcript does not.
    const isNewest = !seenProjects.has(entry.project.path);
    seenProjects.add(entry.project.path);
    if (entry.isBroken || (isUnchanged && !isNewest)) continue;
    const digest = await sessionsById.get(entry.id)?.readDigest();
    if (digest) await writeIfChanged(own, name, DIGEST_FORMAT, createSharedDigest(digest, entry));
  }
}

async function writeLists(own: MachineDirectory, list: SharedSessionList, defersList: boolean): Promise<void> {
  const { machine, writtenAt, sessions } = list;
  const { content: stored } = await own.read(SESSION_LIST_FILE_NAME, SESSION_LIST_FORMAT);
  const latestEntries = defersList && stored ? findLatestEntries(stored.sessions, sessions) : undefined;
  const baseEntries = latestEntries && stored ? stored.sessions : sessions;
  if (own.encryption) {
    const content = { machine, writtenAt, sessions: baseEntries };
    await writeIfChanged(own, SESSION_LIST_FILE_NAME, SESSION_LIST_FORMAT, content);
  }

  const previous = own.encryption ? await readUnencryptedList(own) : stored;
  const unencrypted = { ...list, sessions: own.encryption ? [] : baseEntries };
  const serialize = (value?: SharedSessionList): string =>
    JSON.stringify([value?.sessions, value?.forgotten, value?.broken]);
  if (serialize(unencrypted) !== serialize(previous)) {
    const token = createRandomId();
    await SHARING_IDENTITY_FILE.write({ folder: own.path, tokens: compact(token, previous?.token) });
    await own.unencrypted.write(SESSION_LIST_FILE_NAME, { ...unencrypted, token });
    // A reader ignores a `latest.list` that is older than `all.list`.
    await removeFile(own.getStoredPath(LATEST_LIST_FILE_NAME));
  }
  const latest = latestEntries?.length ? { machine, writtenAt, sessions: latestEntries } : undefined;
  await writeIfChanged(own, LATEST_LIST_FILE_NAME, SESSION_LIST_FORMAT, latest);
}

/** Returns the entries that are new or updated, or `undefined` if `stored` has text that must be withdrawn. */
function findLatestEntries(
  stored: SharedSessionEntry[],
  current: SharedSessionEntry[],
): SharedSessionEntry[] | undefined {
  const storedJson = new Set(stored.map((entry) => JSON.stringify(entry)));
  const changed = current.filter((entry) => !storedJson.has(JSON.stringify(entry)));
  const currentIds = new Set(current.map(({ id }) => id));
  const withdrawsText = changed.some(({ isBroken }) => isBroken) || stored.some(({ id }) => !currentIds.has(id));
  return withdrawsText || changed.length > MAX_LATEST_ENTRIES ? undefined : changed;
}

export async function publishPinnedEntries(app: AppContext, own: MachineDirectory, projects: Project[]): Promise<void> {
  if (projects.length === 0) return;
  const { projects: exported, settledKeys } = await exportPinnedEntries(app, projects);
  for (const id of new Set(projects.flatMap(({ ids }) => ids))) {
    const entries = exported.flatMap(({ project, entries }) => (project.ids.includes(id) ? entries : []));
    const content = entries.length > 0 ? { machine: app.machineName, entries } : undefined;
    await writeIfChanged(own, getProjectFileName(id, 'pinned'), PINNED_FORMAT, content);
  }
  const settled = settledKeys.length > 0 ? { keys: settledKeys } : undefined;
  await writeIfChanged(own, SETTLED_FILE_NAME, SETTLED_FORMAT, settled);
}
