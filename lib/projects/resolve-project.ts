// Matches a directory against the registry: a known project, a known project that has moved, or a new one.
import type { Stats } from 'node:fs';
import { discardError } from '../fs/debug-log.ts';
import { isSubpath } from '../fs/paths.ts';
import { pathExists, statIfExists } from '../fs/read.ts';
import { mapConcurrent } from '../utils/async.ts';
import { UserError } from '../utils/errors.ts';
import { buildProject, type KnownProjects } from './known-projects.ts';
import {
  addDirectoryIdentity,
  type DirectoryIdentity,
  findMoveCandidates,
  mergeRegistryEntries,
  resolveMovedPath,
} from './moves.ts';
import { locateProject, type ProjectLocation } from './project.ts';
import {
  appendToEntry,
  createRegistryEntry,
  findRegistryEntry,
  loadRegistry,
  type ProjectEntry,
  type ProjectRegistry,
  updateRegistry,
} from './registry.ts';
import { readRootCommit } from './repository.ts';

export interface ResolvedProject extends ProjectLocation {
  /** The registry, including this directory. */
  registry: ProjectRegistry;
  /** Set if the stored registry lacks it. `registerProject` stores it. */
  unregisteredIdentity?: DirectoryIdentity;
}

type RegistrationTarget = Pick<ResolvedProject, 'project' | 'unregisteredIdentity'>;

export async function resolveProject(location: ProjectLocation, known: KnownProjects): Promise<ResolvedProject> {
  const { checkout, repository } = location;
  const stored = known.registry;
  const mainEntry = repository?.isCheckoutUnknown && stored.find(({ gitDir }) => gitDir === repository.gitDir);
  const path = mainEntry ? mainEntry.path : location.project.path;
  const stats = await statIfExists(path);
  if (!stats) {
    const currentPath = resolveMovedPath(stored, path, Date.now());
    const project = buildProject(findRegistryEntry(stored, currentPath) ?? createRegistryEntry(currentPath), known);
    return { ...location, checkout: checkout === path ? currentPath : checkout, project, registry: stored };
  }

  const { gitDir, remote, resolvedRemote } = repository ?? {};
  const inode = formatInode(stats);
  const storedEntry = findRegistryEntry(stored, path);
  const storedRootCommit = gitDir && storedEntry?.inode === inode ? storedEntry?.rootCommit : undefined;
  const rootCommit = storedRootCommit ?? (gitDir && !remote ? await readRootCommit(gitDir) : undefined);
  const worktrees = checkout === path ? [] : [checkout];
  const identity = { path, inode, gitDir, remote, resolvedRemote, rootCommit, worktrees };

  const registry = await addIdentityWithMoves(stored, identity);
  const project = buildProject(findRegistryEntry(registry, path) as ProjectEntry, { registry, aliases: known.aliases });
  project.formerPaths.push(...(await findAbsorbedPaths(location, registry)));
  return { ...location, project, registry, unregisteredIdentity: registry === stored ? undefined : identity };
}

/** Returns `undefined` on a file system without birth times, because an inode number alone is reused. */
function formatInode(stats?: Stats): string | undefined {
  return stats?.ino && stats.birthtimeMs > 0 ? `${stats.ino}-${Math.floor(stats.birthtimeMs)}` : undefined;
}

async function addIdentityWithMoves(registry: ProjectRegistry, identity: DirectoryIdentity): Promise<ProjectRegistry> {
  const candidates = findMoveCandidates(registry, identity);
  const isOrigin = await mapConcurrent(candidates, (entry) => isMoveOrigin(entry, identity));
  const origins = candidates.filter((_, index) => isOrigin[index]);
  return addDirectoryIdentity(registry, identity, origins, Date.now());
}

async function isMoveOrigin(entry: ProjectEntry, identity: DirectoryIdentity): Promise<boolean> {
  if (entry.inode && entry.inode === identity.inode) {
    // The same directory may also be mounted at two paths.
    const stats = await statIfExists(entry.path).catch(discardError('stat moved project'));
    return entry.path === identity.path || formatInode(stats) !== entry.inode;
  }
  // A worktree that was seen before its main checkout is registered under their common git directory.
  if (entry.path === entry.gitDir) return entry.gitDir === identity.gitDir;
  return (await statIfExists(entry.path).catch(discardError('stat moved project', 'unreadable'))) === undefined;
}

/** Returns the directories that were projects of their own until a `git init` above them. */
async function findAbsorbedPaths(location: ProjectLocation, registry: ProjectRegistry): Promise<string[]> {
  if (!location.repository) return [];
  const root = location.project.path;
  const nested = registry.filter(({ path, gitDir }) => !gitDir && path !== root && isSubpath(root, path));
  const absorbed = await mapConcurrent(nested, async ({ path, formerly }) =>
    (await locateProject(path)).project.path === root ? [path, ...formerly.map((move) => move.path)] : [],
  );
  return absorbed.flat();
}

/** Adds a project to the stored registry, or updates its entry. */
export async function registerProject(resolved: Pick<ResolvedProject, 'unregisteredIdentity'>): Promise<void> {
  const identity = resolved.unregisteredIdentity;
  if (identity) await updateRegistry((registry) => addIdentityWithMoves(registry, identity));
}

/** Records the user's statement that the project at `oldPath` is now `target`. */
export function recordMove(oldPath: string, target: RegistrationTarget): Promise<void> {
  return updateTarget(target, (registry) => {
    const getEntry = (path: string): ProjectEntry => findRegistryEntry(registry, path) ?? createRegistryEntry(path);
    return mergeRegistryEntries(registry, getEntry(oldPath), getEntry(target.project.path), Date.now());
  });
}

/** Records the user's statement that another machine's project, which has `ids`, is `target`. */
export function recordJoin(ids: string[], target: RegistrationTarget): Promise<void> {
  return updateTarget(target, (registry) => appendToEntry(registry, target.project.path, 'joinedIds', ids));
}

async function updateTarget(
  { unregisteredIdentity }: RegistrationTarget,
  update: (registry: ProjectRegistry) => ProjectRegistry,
): Promise<void> {
  const isUpdated = await updateRegistry(async (stored) =>
    update(unregisteredIdentity ? await addIdentityWithMoves(stored, unregisteredIdentity) : stored),
  );
  if (!isUpdated) throw new UserError('TIMEOUT', 'Cannot update projects.json: another process has locked it. Retry.');
}

/** Updates each entry's flag for a missing directory. */
export async function recordMissingProjects(): Promise<void> {
  const paths = (await loadRegistry()).map(({ path }) => path);
  const exists = await mapConcurrent(paths, pathExists);
  const missing = new Set(paths.filter((_, index) => !exists[index]));
  const isCurrent = ({ path, isGone = false }: ProjectEntry): boolean => isGone === missing.has(path);
  await updateRegistry((registry) =>
    registry.every(isCurrent)
      ? registry
      : registry.map((entry) => ({ ...entry, isGone: missing.has(entry.path) || undefined })),
  );
}
