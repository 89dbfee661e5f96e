// Builds dist/: the launcher, each entry's chunks, the config's JSON Schema and the licences.
import { cp, mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type OutputChunk, type OutputOptions, type Plugin } from 'rolldown';
import * as z from 'zod/mini';
import { getConfigSchema } from '../lib/config/schema.ts';
import { toPosixPath } from '../lib/fs/paths.ts';
import { sha256 } from '../lib/utils/hash.ts';
import {
  COMMANDER_PLUGIN,
  createSingleCommandPlugin,
  SHARED_LIBRARIES,
  SHARED_LIBRARY_PLUGIN,
} from './bundle-plugins.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const DIST = join(ROOT, 'dist');

/** The commands that run often. The others, and the help, share the chunks of `cli.cjs`. */
const FREQUENT_COMMANDS = ['board', 'history', 'mail', 'note', 'preview', 'search', 'status', 'sync'];

/** Returns the path of the launcher. */
export async function buildRuntime(): Promise<string> {
  await rm(DIST, { recursive: true, force: true });
  await mkdir(DIST);
  const hooks = await readdir(join(ROOT, 'hooks'));
  const chunks = await Promise.all([
    buildBoard(),
    buildEntry('cli', 'cli.ts'),
    ...FREQUENT_COMMANDS.map((command) => buildEntry(`cli-${command}`, 'cli.ts', [createSingleCommandPlugin(command)])),
    ...hooks.map((fileName) => buildEntry(basename(fileName, '.ts'), `hooks/${fileName}`)),
    ...SHARED_LIBRARIES.map((library) => buildEntry(`library-${library}`, library)),
  ]);

  const launcherPath = join(DIST, 'baton.cjs');
  const [launcher] = await bundle('launch.ts', { format: 'cjs', minify: true });
  await writeFile(launcherPath, `#!/usr/bin/env node\n${launcher?.code}`, { mode: 0o755 });
  const schema = z.toJSONSchema(getConfigSchema(), { io: 'input' });
  await writeFile(join(DIST, 'config.schema.json'), JSON.stringify(schema, null, 2));
  await writeFile(join(DIST, 'THIRD-PARTY-LICENSES.txt'), await collectLicences(chunks.flat()));
  return launcherPath;
}

async function bundle(path: string, output: OutputOptions, plugins: Plugin[] = []): Promise<OutputChunk[]> {
  const result = await build({
    cwd: ROOT,
    input: path,
    platform: output.format === 'cjs' ? 'node' : 'neutral',
    // The UMD build of jsonc-parser cannot be bundled.
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node20', define: { FREQUENT_COMMANDS: JSON.stringify(FREQUENT_COMMANDS) } },
    // Keeps the statically imported code in the entry's own chunk.
    preserveEntrySignatures: 'allow-extension',
    checks: { ineffectiveDynamicImport: false },
    plugins: [COMMANDER_PLUGIN, SHARED_LIBRARY_PLUGIN, ...plugins],
    write: false,
    output: { comments: false, ...output },
  });
  return result.output.filter((file) => file.type === 'chunk');
}

/**
 * Builds one chunk for the static imports, and others for each `import()`, which saves a start 0.2 of an empty Node
 * script. Each has the format that launch.ts expects: one function expression, followed by its hash.
 */
async function buildEntry(name: string, path: string, plugins?: Plugin[]): Promise<OutputChunk[]> {
  const output: OutputOptions = {
    format: 'cjs',
    minify: true,
    // Node's ESM loader is slow to start.
    dynamicImportInCjs: false,
    entryFileNames: `${name}.cjs`,
    chunkFileNames: `${name}.[hash].cjs`,
  };
  const chunks = await bundle(path, output, plugins);
  for (const { fileName, code } of chunks) {
    const wrapped = `(function(require,module,exports){${code}})\n// ${sha256(code).slice(0, 12)}\n`;
    await writeFile(join(DIST, fileName), wrapped);
  }
  return chunks;
}

/** Builds the plugin in its installed layout. It is not minified, because Claude Code scans a mod's source for API calls. */
async function buildBoard(): Promise<OutputChunk[]> {
  for (const directory of ['.claude-plugin', 'hooks']) {
    await cp(join(ROOT, 'board', directory), join(DIST, 'board', directory), { recursive: true });
  }
  const chunks = await bundle('board/register.ts', { format: 'esm', minify: false });
  await writeFile(join(DIST, 'board/hooks/register.js'), chunks[0]?.code ?? '');
  return chunks;
}

async function collectLicences(chunks: OutputChunk[]): Promise<string> {
  const inputs = chunks.flatMap(({ moduleIds }) => moduleIds.map(toPosixPath));
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  const notices = [...packages].sort().map(async (directory) => {
    const file = (await readdir(directory)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${directory} has no licence file to ship`);
    return `${directory.split('node_modules/').at(-1)}\n\n${await readFile(join(directory, file), 'utf8')}`;
  });
  return (await Promise.all(notices)).join('\n---\n\n');
}
