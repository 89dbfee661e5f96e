// MCP servers as a synced document. The master's baton/mcp.json has the form
// { "user": { NAME: definition }, "projects": { PROJECT_ID: { NAME: definition } } }, without secrets.
import { type McpConfig, readMcpConfig, replaceMcpServer } from '../claude-code/mcp.ts';
import { readSettings } from '../claude-code/settings.ts';
import { getAppContext, listIncludedProjects } from '../context/app-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { formatNames, SYNC_MESSAGES } from '../messages/sync.ts';
import { UserError } from '../utils/errors.ts';
import { getAtPath, isJsonEqual, isObject, type Json, type JsonObject, setAtPath } from '../utils/json.ts';
import { homePaths, type JsonDocument, MCP_DOCUMENT_NAME, MCP_SERVERS_ENTRY } from './documents.ts';
import { listVariables, restoreSecrets, separateSecrets } from './mcp-secrets.ts';

interface McpDocument extends JsonDocument {
  /** Whether the server at `path` is of user scope, or of a project that this machine has. */
  hasScope(path: string[]): boolean;
}

interface ServerEntry {
  /** `['user', NAME]` or `['projects', PROJECT_ID, NAME]`. */
  path: string[];
  name: string;
  server: Json;
}

export function createMcpDocument(): McpDocument {
  // These describe the last `readLocal`.
  let projectPaths = new Map<string, string>();
  let localServers: JsonObject = {};
  let masterServers: JsonObject = {};
  let settingsEnvironment: Json | undefined;

  const separate = ({ path, name, server }: ServerEntry): ReturnType<typeof separateSecrets> =>
    separateSecrets(name, server as JsonObject, homePaths.toLocal(getAtPath(masterServers, path) ?? null));

  return {
    name: MCP_DOCUMENT_NAME,
    prefix: [MCP_SERVERS_ENTRY],
    isMergeableList: () => false,
    isAtomicObject: (path) => path.length === (path[0] === 'user' ? 2 : 3),
    toPortable: homePaths.toPortable,
    toLocal: homePaths.toLocal,
    hasScope: ([scope, projectId = '']) => scope === 'user' || (scope === 'projects' && projectPaths.has(projectId)),

    async validate(value, source) {
      const invalid = listServers(value).find(({ name, server }) => !/^[\w-]+$/.test(name) || !isObject(server));
      if (!invalid) return;
      const expected = 'a JSON object, named with letters, digits, hyphens and underscores';
      throw new UserError('INVALID_FILE', `${source}: expected ${invalid.path.join('.')} to be ${expected}`);
    },

    async readLocal(masterValue) {
      const config = await readMcpConfig();
      masterServers = masterValue;
      projectPaths = await matchProjects(config, masterValue);
      settingsEnvironment = (await readSettings().catch(discardError('read settings')))?.value.env;
      const projects = [...projectPaths].map(([id, path]) => [id, config.localServers.get(path) ?? {}]);
      localServers = { user: config.userServers, projects: Object.fromEntries(projects) };

      let value: JsonObject = {};
      for (const entry of listServers(localServers)) value = setAtPath(value, entry.path, separate(entry).definition);
      // The backup gets the secrets too, so that an undo can restore a server that a pull removed.
      const text = JSON.stringify(localServers);
      const content = config.stats && { bytes: Buffer.from(text), stats: config.stats };
      return { path: config.path, content, text, value };
    },

    async writeLocal(file, value) {
      const entries = [...listServers(file.value), ...listServers(value)];
      for (const { path, name } of new Map(entries.map((entry) => [entry.path.join('\n'), entry])).values()) {
        const [current, definition] = [getAtPath(localServers, path), getAtPath(value, path)];
        if (isJsonEqual(getAtPath(file.value, path), definition)) continue;
        const secrets = current ? separate({ path, name, server: current }).secrets : new Map();
        const server = definition && restoreSecrets(definition, secrets);
        const projectPath = path[0] === 'user' ? undefined : projectPaths.get(path[1] ?? '');
        if (path[0] !== 'user' && !projectPath) continue;
        await replaceMcpServer({ name, projectPath }, current, server);
        localServers = setAtPath(localServers, path, server);
      }
    },

    getWarnings() {
      const isUnset = (name: string): boolean =>
        !name.startsWith('CLAUDE_') && (process.env[name] ?? getAtPath(settingsEnvironment, [name])) === undefined;
      return listServers(localServers).flatMap(({ name, server }) => {
        const variables = listVariables(server).filter(isUnset);
        return variables.length > 0 ? SYNC_MESSAGES.unsetVariables(name, formatNames(variables)) : [];
      });
    },
  };
}

/** Returns the directories that have servers of local scope, and no id by which another machine could match them. */
export async function listUnmatchedProjects(): Promise<string[]> {
  const [config, app] = await Promise.all([readMcpConfig(), getAppContext()]);
  const matchedPaths = new Set((await matchProjects(config, {})).values());
  const paths = [...config.localServers.keys()].filter((path) => !matchedPaths.has(path) && !app.isExcluded(path));
  const exists = await Promise.all(paths.map(pathExists));
  return paths.filter((_, index) => exists[index]).map(abbreviateHome);
}

/** Returns the local path, by project id, of each project that has servers on either side. */
async function matchProjects({ localServers }: McpConfig, masterValue: JsonObject): Promise<Map<string, string>> {
  const projects = listIncludedProjects(await getAppContext());
  // Of two clones of one repository, the one that has servers is synced.
  const sorted = projects.toSorted((a, b) => Number(localServers.has(b.path)) - Number(localServers.has(a.path)));
  const projectPaths = new Map<string, string>();
  for (const { ids, path } of sorted) {
    const masterId = ids.find((id) => getAtPath(masterValue, ['projects', id]) !== undefined);
    const id = masterId ?? (localServers.has(path) ? ids[0] : undefined);
    if (id && !projectPaths.has(id) && (await pathExists(path))) projectPaths.set(id, path);
  }
  return projectPaths;
}

function listServers(value: JsonObject): ServerEntry[] {
  const getEntries = (object: Json | undefined): [string, Json][] => (isObject(object) ? Object.entries(object) : []);
  const scopePaths = [['user'], ...getEntries(value.projects).map(([id]) => ['projects', id])];
  return scopePaths.flatMap((scopePath) =>
    getEntries(getAtPath(value, scopePath)).map(([name, server]) => ({ path: [...scopePath, name], name, server })),
  );
}
