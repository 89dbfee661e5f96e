// Finds a project's auto-memory directory, and decides whether it may be shared.
import { basename, dirname, join } from 'node:path';
import { getProjectSettingsPaths, SETTINGS_PATH } from '../../claude-code/settings.ts';
import { getDirectorySlug, MAX_SLUG_LENGTH, TRANSCRIPTS_DIR } from '../../claude-code/transcript/files.ts';
import type { AppContext } from '../../context/app-context.ts';
import { discardError, logDebug } from '../../fs/debug-log.ts';
import { expandPath, HOME, isSubpath } from '../../fs/paths.ts';
import { readDirectory, readText } from '../../fs/read.ts';
import { createSlugMatcher } from '../../history/project-resolver.ts';
import { SessionRepository } from '../../history/repository.ts';
import { listKnownProjects } from '../../projects/known-projects.ts';
import { listWorktrees, type Project } from '../../projects/project.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { compact } from '../../utils/collections.ts';
import { getAtPath, type Json, tryParseJson } from '../../utils/json.ts';

/** Returns `undefined` if the directory may hold the memory of other, possibly excluded, projects. */
export async function findMemoryDirectory(app: AppContext, project: Project): Promise<string | undefined> {
  const skip = (reason: string): undefined =>
    void logDebug('sharing', 'auto memory skipped', { project: project.key, reason });
  const hasExclusions = app.config.exclude.length > 0;
  if (hasExclusions && (await hasExcludedPart(app, project))) return skip('part of the project is excluded');
  const excludedPaths = hasExclusions ? listExcludedProjectPaths(app) : [];

  const configured = await findConfiguredDirectory(project.path);
  if (configured) {
    // A repository's settings could name any directory of Markdown files, or another project's memory.
    const names = await readDirectory(configured);
    const isMemory = names.includes('MEMORY.md') || !names.some((name) => name.endsWith('.md'));
    const isForeign = app.isExcluded(configured) || isSubpath(TRANSCRIPTS_DIR, configured);
    if (!isMemory || isForeign) return skip("not this project's memory directory");
    const isShared = (await mapConcurrent(excludedPaths, findConfiguredDirectory)).includes(configured);
    return isShared ? skip('shared with an excluded project') : configured;
  }
  if (await readConfiguredDirectory(SETTINGS_PATH)) return skip('one directory for all projects');

  const slug = getDirectorySlug(project.path);
  if (slug.length >= MAX_SLUG_LENGTH) return skip('path too long');
  const neighbours = hasExclusions ? await findPathsWithSameSlug(project.path) : [];
  const isShared = neighbours.some(app.isExcluded) || excludedPaths.some((path) => getDirectorySlug(path) === slug);
  return isShared ? skip('shared with an excluded project') : join(TRANSCRIPTS_DIR, slug, 'memory');
}

/** Every subdirectory and worktree of a repository writes to the memory of its root. */
async function hasExcludedPart(app: AppContext, project: Project): Promise<boolean> {
  const roots = [project.path, ...(await listWorktrees(project))];
  const repository = new SessionRepository(app, { newestCount: 1, clientRecords: [], dryRun: true });
  const indexes = await repository.openIndexes(createSlugMatcher(roots, true));
  const entries = indexes.flatMap((index) => [...index.entries.values(), ...index.iterateUnloaded()]);
  const usedPaths = entries.flatMap(({ folder, visited = [] }) => compact(folder, ...visited));
  const candidates = new Set([
    ...roots,
    ...usedPaths,
    ...app.config.exclude.map((pattern) => expandPath(pattern, HOME)),
  ]);
  return [...candidates].some((path) => roots.some((root) => isSubpath(root, path)) && app.isExcluded(path));
}

/** A project that was always excluded is not registered, so the patterns themselves count too. */
function listExcludedProjectPaths(app: AppContext): string[] {
  const registered = listKnownProjects(app).map(({ path }) => path);
  return [...registered, ...app.config.exclude.map((pattern) => expandPath(pattern, HOME))].filter(app.isExcluded);
}

/** Returns the `autoMemoryDirectory` of the project's own settings, where the local file takes precedence. */
async function findConfiguredDirectory(projectPath: string): Promise<string | undefined> {
  for (const settingsPath of getProjectSettingsPaths(projectPath)) {
    const configured = settingsPath === SETTINGS_PATH ? undefined : await readConfiguredDirectory(settingsPath);
    if (configured) return expandPath(configured, projectPath);
  }
  return undefined;
}

async function readConfiguredDirectory(settingsPath: string): Promise<string | undefined> {
  const text = await readText(settingsPath).catch(discardError('read settings'));
  const value = getAtPath(tryParseJson(text ?? '') as Json, ['autoMemoryDirectory']);
  return typeof value === 'string' ? value : undefined;
}

/** Claude Code gives two Korean or Japanese names of equal length the same slug, and so the same memory. */
async function findPathsWithSameSlug(path: string): Promise<string[]> {
  if (dirname(path) === path) return [path];
  const paths: string[] = [];
  for (const parent of await findPathsWithSameSlug(dirname(path))) {
    const names = await readDirectory(parent).catch(discardError('list directory', [basename(path)]));
    const matching = names.filter((name) => getDirectorySlug(name) === getDirectorySlug(basename(path)));
    paths.push(...matching.map((name) => join(parent, name)));
  }
  return paths;
}
