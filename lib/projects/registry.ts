// projects.json: the projects seen on this machine, with what identifies each one after a move.
import * as z from 'zod/mini';
import { discardError } from '../fs/debug-log.ts';
import { defineJsonFile } from '../fs/json-file.ts';
import { tryWithLock } from '../fs/lock.ts';
import { getBatonPath } from '../fs/paths.ts';
import { optionalBoolean, optionalNumber, optionalString, stringArray } from '../utils/schemas.ts';

const LOCK_TIMEOUT_MS = 300;

const createEntrySchema = () =>
  z.object({
    path: z.string(),
    /** The directory's inode number and birth time. A move preserves both, and a copy neither. */
    inode: optionalString,
    gitDir: optionalString,
    remote: optionalString,
    resolvedRemote: optionalString,
    rootCommit: optionalString,
    /** The ids of other machines' projects that `history move` has joined to this one. */
    joinedIds: z.optional(stringArray),
    /** The worktrees that a session has run in. Git's own list drops a removed one. */
    worktrees: stringArray,
    /** Transcript directories that hold its sessions under an unrelated name, as after entering through a symlink. */
    shelves: z.optional(stringArray),
    /** Its former paths, each with the time by which it had moved. */
    formerly: z.array(z.object({ path: z.string(), until: z.number() })),
    /** When another directory was found at its path. The entry is kept in case the original appears elsewhere. */
    replacedAt: optionalNumber,
    /** The last maintenance run found no directory. A SessionStart does not check, since that drive may block. */
    isGone: optionalBoolean,
  });

const REGISTRY_FILE = defineJsonFile({
  path: getBatonPath('projects.json'),
  version: 1,
  schema: () => z.object({ projects: z.array(createEntrySchema()) }),
  durability: 'durable',
});

export type ProjectEntry = z.infer<ReturnType<typeof createEntrySchema>>;
export type ProjectRegistry = readonly ProjectEntry[];

/** Returns an empty registry if the file is corrupt: paths still identify projects, and `updateRegistry` reports it. */
export async function loadRegistry(): Promise<ProjectRegistry> {
  return (await REGISTRY_FILE.read().catch(discardError('read project registry')))?.projects ?? [];
}

/** `update` returns its argument for no change. Returns `false` if another process held the lock for too long. */
export async function updateRegistry(
  update: (registry: ProjectRegistry) => ProjectRegistry | Promise<ProjectRegistry>,
): Promise<boolean> {
  const isUpdated = await tryWithLock('projects', LOCK_TIMEOUT_MS, async () => {
    const before = (await REGISTRY_FILE.read())?.projects ?? [];
    const after = await update(before);
    if (after !== before) await REGISTRY_FILE.write({ projects: [...after] });
    return true;
  });
  return isUpdated === true;
}

export function createRegistryEntry(path: string): ProjectEntry {
  return { path, worktrees: [], formerly: [] };
}

export function findRegistryEntry(registry: ProjectRegistry, path: string): ProjectEntry | undefined {
  const normalizedPath = path.normalize();
  return registry.find((entry) => entry.replacedAt === undefined && entry.path.normalize() === normalizedPath);
}

/** Adds `values` to a list of the entry at `path`. Returns `registry` itself if they are all present already. */
export function appendToEntry(
  registry: ProjectRegistry,
  path: string,
  field: 'shelves' | 'joinedIds',
  values: string[],
): ProjectRegistry {
  const entry = findRegistryEntry(registry, path);
  if (!entry || values.every((value) => entry[field]?.includes(value))) return registry;
  const updated = { ...entry, [field]: [...new Set([...(entry[field] ?? []), ...values])] };
  return registry.map((other) => (other === entry ? updated : other));
}
