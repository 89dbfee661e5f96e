// For `baton sync status` and `baton doctor`: what differs, and what is not synced at all.
import type { Config } from '../config/config.ts';
import { discardError } from '../fs/debug-log.ts';
import { CONFIG_DIR, joinPath } from '../fs/paths.ts';
import { readDirectory } from '../fs/read.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { BATON_CONFIG } from './documents.ts';
import { getLeafName } from './leaves.ts';
import { listFiles } from './list-files.ts';
import { listUnmatchedProjects } from './mcp-document.ts';
import { type ChangeStatus, filterChanges, getChangesLostByPull, getNames, type SyncPlan } from './plan.ts';
import { getProblems, getWarnings } from './report.ts';
import { INCLUDE_KEY, loadSyncScope } from './scope.ts';
import { FULL_SYNC_INCLUDE } from './setup.ts';

/** Where users usually keep the helpers and data of their hooks. */
const SCRIPT_DIRECTORIES = ['hooks', 'scripts'];

/** A status's `state` in `--json` output, and the field that lists its names. The first with a change is the state. */
const JSON_FIELDS: Record<ChangeStatus, { state?: string; field?: string }> = {
  incoming: { state: 'drift', field: 'changed' },
  blocked: { state: 'drift' },
  conflict: { state: 'conflict', field: 'conflicts' },
  waiting: { state: 'waiting', field: 'waiting' },
  undone: { state: 'undone', field: 'undone' },
  unpushed: { state: 'not pushed', field: 'unpushed' },
  secret: { field: 'secrets' },
};

/** The `--json` output of the sync commands. */
type SyncSummary = { state: string; master: string } & Record<string, string | string[]>;

export function summarizePlan(plan: SyncPlan): SyncSummary {
  // An enforced key that was changed here counts as incoming, since the next launch resets it.
  const enforced = getChangesLostByPull(plan).filter(({ status }) => status === 'unpushed');
  const rows = Object.entries(JSON_FIELDS).map(([status, { state, field }]) => {
    const changes = filterChanges(plan, status as ChangeStatus);
    return { state, field, names: getNames(status === 'incoming' ? [...changes, ...enforced] : changes) };
  });
  const problems = getProblems(plan);
  return {
    state: rows.find(({ state, names }) => state && names.length > 0)?.state ?? (problems[0] ? 'drift' : 'in step'),
    master: plan.scope.masterDirectory,
    ...Object.fromEntries(rows.flatMap(({ field, names }) => (field ? [[field, names]] : []))),
    problems: [...new Set([...problems, ...getWarnings(plan)].map(({ en }) => en))],
  };
}

/** Returns what exists on this machine and is not synced, each with the reason. Secrets are reported separately. */
export async function listUnsynced(config: Config, { scope, snapshot }: SyncPlan): Promise<string[]> {
  const include = [...FULL_SYNC_INCLUDE, ...SCRIPT_DIRECTORIES];
  const fullScope = await loadSyncScope({ ...config, sync: { ...config.sync, include, keep: [] } });
  const unkeptScope = await loadSyncScope({ ...config, sync: { ...config.sync, keep: [] } });
  const describe = (name: string, isKept: boolean): string =>
    `${name} (${isKept ? 'sync.keep' : 'not in sync.include'})`;

  const listing = await listFiles(CONFIG_DIR, fullScope).catch(discardError('list unsynced files'));
  const syncedDirectories = new Set(snapshot.localListing.files.map((name) => name.split('/')[0]));
  const files = (listing?.files ?? [])
    .filter((name) => !scope.includesFile(name))
    .map((name) => {
      const [topLevelName = ''] = name.split('/');
      const isKept = unkeptScope.includesFile(name);
      return describe(isKept || syncedDirectories.has(topLevelName) ? name : topLevelName, isKept);
    });

  const keys = await mapConcurrent(fullScope.documents, async (document) => {
    const value = (await document.readLocal({}).catch(discardError('list unsynced keys')))?.value ?? {};
    const pair = snapshot.documents.find((one) => one.document.name === document.name);
    const syncedIds = pair && scope.getSyncedLeaves(pair.document, value);
    const leaves = [...fullScope.getSyncedLeaves(document, value).values()].filter(({ id }) => !syncedIds?.has(id));
    const unkeptIds = pair && unkeptScope.getSyncedLeaves(pair.document, value);
    return leaves
      .filter(({ path }) => document !== BATON_CONFIG || path.join('.') !== INCLUDE_KEY)
      .map((leaf) => describe(getLeafName(document, leaf), unkeptIds?.has(leaf.id) ?? false));
  });

  const unmatchedProjects = await listUnmatchedProjects().catch(discardError('list unmatched projects', []));
  return compact(
    ...new Set([...files, ...keys.flat()]),
    ...snapshot.localListing.dependencyDirectories.map((name) => `${name} (installed dependencies)`),
    ...unmatchedProjects.map((path) => `the MCP servers of ${path} (other machines cannot identify the project)`),
    !config.sync.share && (await hasAutoMemory()) && 'auto memory (sharing is off)',
  );
}

async function hasAutoMemory(): Promise<boolean> {
  const projectsDirectory = joinPath(CONFIG_DIR, 'projects');
  const listings = await mapConcurrent(await readDirectory(projectsDirectory), (name) =>
    readDirectory(joinPath(projectsDirectory, name, 'memory')).catch(discardError('list auto memory', [])),
  );
  return listings.flat().some((name) => name.endsWith('.md'));
}
