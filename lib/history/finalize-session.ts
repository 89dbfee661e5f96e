// Finalizes a session: digests its complete transcript, updates its archived copy and registers its project.
import { getSessionIdFromPath } from '../claude-code/transcript/files.ts';
import { getRetentionCutoff } from '../config/config.ts';
import type { AppContext } from '../context/app-context.ts';
import { DIGEST_VERSION } from '../digest/digest.ts';
import { captureGitState } from '../digest/git-state.ts';
import { isSessionIgnored } from '../fuel-cut/marks.ts';
import { runGit } from '../projects/git.ts';
import { appendToEntry, findRegistryEntry, updateRegistry } from '../projects/registry.ts';
import { registerProject } from '../projects/resolve-project.ts';
import { sleep } from '../utils/async.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { archiveSession } from './archive.ts';
import { createProjectSlugMatcher, type SessionLocation, type SessionProject } from './project-resolver.ts';
import { SessionRepository } from './repository.ts';
import { getTranscriptDirectoryName, type SessionIndex } from './session-index.ts';
import { checkExcluded, type IndexedSession, loadMetadata, loadRecord } from './session-loader.ts';
import { SESSION_RECORD_FILE, type SessionRecord } from './session-record.ts';

/** Claude Code appends a few last entries after Stop and after SessionEnd. Measured from the start of this process. */
const FINAL_ENTRIES_DELAY_MS = 500;

/** `archiveKey` names the archive directory that already has the session, if any does. */
export async function finalizeSession(
  repository: SessionRepository,
  session: IndexedSession,
  archiveKey?: string,
): Promise<void> {
  const { index, entry } = session;
  if (entry.fate) await recordRemoval(session, archiveKey);
  const record = await loadFinalRecord(repository, session);
  if (!record) return;
  if (!entry.fate) {
    const copy = archiveKey ?? hashToFileName(record.project.path);
    await archiveSession(index.getLivePath(entry.id), record.project.path, copy);
    if (record.copy !== copy || record.fate) {
      await SESSION_RECORD_FILE.write({ ...record, copy, fate: undefined }, index.name, entry.id);
    }
    entry.copy = copy;
  }
  index.update(entry, { swept: DIGEST_VERSION });
}

/**
 * Digests the session whose turn or run has just ended, with the current state of its checkout, and registers its
 * project. Returns `undefined` if nothing of the session may be stored.
 */
export async function refreshSession(app: AppContext, transcript: string): Promise<IndexedSession | undefined> {
  await sleep(Math.max(0, FINAL_ENTRIES_DELAY_MS - performance.now()));
  const id = getSessionIdFromPath(transcript);
  const repository = new SessionRepository(app, { newestCount: 1, clientRecords: [{ session: id, transcript }] });
  const [index] = await repository.openIndexes((name) => name === getTranscriptDirectoryName(transcript));
  const entry = index?.entries.get(id);
  if (!index || !entry || entry.fate) return undefined;
  const record = await loadFinalRecord(repository, { index, entry });
  if (record?.digest) {
    const { checkout, repository: gitRepository } = await repository.projects.resolve(entry as SessionLocation);
    const git = gitRepository && (await captureGitState(checkout, app.isExcluded));
    if (git) await SESSION_RECORD_FILE.write({ ...record, digest: { ...record.digest, git } }, index.name, id);
  }
  await index.save(1);
  await registerIndexProjects(repository, index);
  return record && { index, entry };
}

/** Returns `undefined` for a session that is ignored, excluded, deleted or past `archive.keepDays`. */
async function loadFinalRecord(
  repository: SessionRepository,
  session: IndexedSession,
): Promise<SessionRecord | undefined> {
  const { entry } = session;
  const { config, marks } = repository.app;
  const isRetained = (): boolean => entry.time >= getRetentionCutoff(config) && entry.fate !== 'deleted';
  if (isSessionIgnored(entry.id, marks)) return undefined;
  if (entry.folder === undefined && !entry.summary) await loadMetadata(repository, session);
  if (entry.folder === undefined || !isRetained() || (await checkExcluded(repository, session))) return undefined;
  const record = await loadRecord(repository, session, true);
  // Reading the transcript may have lowered `entry.time`.
  return isRetained() ? record : undefined;
}

/** The reason for a transcript's removal can be determined only soon afterwards, so the record stores it. */
async function recordRemoval({ index, entry }: IndexedSession, copy?: string): Promise<void> {
  const record = await SESSION_RECORD_FILE.read(index.name, entry.id);
  if (record && (record.fate !== entry.fate || record.copy !== copy)) {
    await SESSION_RECORD_FILE.write({ ...record, fate: entry.fate, copy }, index.name, entry.id);
  }
  if (entry.copy !== copy || entry.fate === 'deleted') index.update(entry, { copy, swept: DIGEST_VERSION });
}

/** Registers the project of each session in `index`, so that it can be recognised after a move. */
export async function registerIndexProjects(repository: SessionRepository, index: SessionIndex): Promise<void> {
  const entries = [...index.entries.values()].filter(({ summary }) => summary && summary.kind !== 'empty');
  const onePerDirectory = new Map(entries.map((entry) => [entry.folder, entry as SessionLocation]));
  for (const location of onePerDirectory.values()) {
    if (await repository.projects.findExcludedPath(location)) continue;
    const resolved = await repository.projects.resolve(location);
    const { path } = resolved.project;
    await registerProject(resolved);
    if (repository.app.config.sync.share) await registerRootCommit(resolved);
    // A SessionStart in the project's own directory must open this index, whatever its name.
    const matchesIndex = await createProjectSlugMatcher({ ...resolved, directory: path }, resolved.registry);
    if (!matchesIndex(index.name)) {
      await updateRegistry((registry) => appendToEntry(registry, path, 'shelves', [index.name]));
    }
  }
}

/** Only other machines identify a project by its first commit, and the reflog seldom still has it. */
async function registerRootCommit({ project, repository, registry }: SessionProject): Promise<void> {
  const entry = findRegistryEntry(registry, project.path);
  if (!repository || !entry || entry.remote || entry.rootCommit) return;
  const rootCommit = (await runGit(project.path, 'rev-list', '--max-parents=0', 'HEAD'))?.split('\n').at(-1);
  if (rootCommit) await registerProject({ unregisteredIdentity: { ...entry, rootCommit } });
}
