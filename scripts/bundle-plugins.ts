// The Rolldown plugins of bundle.ts.
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'rolldown';
import { toPosixPath } from '../lib/fs/paths.ts';

const CLI_PATH = fileURLToPath(new URL('../cli.ts', import.meta.url));

const CHILD_PROCESS_REQUIRE = "require('node:child_process')";

/**
 * Commander loads `child_process` for subcommands that are separate executables. Baton has none, and removing it
 * saves a command 0.37 of an empty Node script.
 */
export function removeChildProcess(commanderSource: string): string {
  if (!commanderSource.includes(CHILD_PROCESS_REQUIRE)) {
    throw new Error(
      `Cannot patch Commander: expected ${CHILD_PROCESS_REQUIRE} in it. Update scripts/bundle-plugins.ts.`,
    );
  }
  return commanderSource.replace(CHILD_PROCESS_REQUIRE, 'undefined');
}

export const COMMANDER_PLUGIN: Plugin = {
  name: 'remove-child-process',
  transform: { filter: { id: /commander[\\/]lib[\\/]command\.js$/ }, handler: removeChildProcess },
  // The filter matches nothing if Commander renames that file.
  generateBundle() {
    const ids = [...this.getModuleIds()].map(toPosixPath).filter((id) => id.includes('/commander/'));
    if (ids.length > 0 && !ids.some((id) => id.endsWith('/lib/command.js'))) {
      this.error('Cannot patch Commander: expected lib/command.js in it. Update scripts/bundle-plugins.ts.');
    }
  },
};

/**
 * Builds cli.ts for one command, whose code is then one chunk instead of a dozen that it shares with other commands.
 * That saves a command 0.15 to 0.35 of an empty Node script.
 */
export function createSingleCommandPlugin(command: string): Plugin {
  const isCliEntry = (id?: string): boolean => id === CLI_PATH;
  const commandPath = `./lib/cli/${command}.ts`;
  return {
    name: 'single-command',
    transform: (code, id) => (isCliEntry(id) ? `${code}\nimport '${commandPath}';` : undefined),
    resolveId(path, importer, { kind }) {
      const isOtherCommand = kind === 'dynamic-import' && path.startsWith('./lib/cli/') && path !== commandPath;
      return isCliEntry(importer) && isOtherCommand ? { id: path, external: true } : undefined;
    },
  };
}

/**
 * Large libraries that few runs load. Each is built once, instead of into every entry that may need it.
 * Moment cannot be shared, because its locales import it by a relative path.
 */
export const SHARED_LIBRARIES: string[] = [
  'age-encryption',
  'fast-glob',
  'jsonc-parser',
  'picomatch',
  'unbash',
  'yaml',
];

export const SHARED_LIBRARY_PLUGIN: Plugin = {
  name: 'shared-library',
  resolveId(path, importer) {
    // A library keeps its own dependencies, which may be other versions.
    const isShared = SHARED_LIBRARIES.includes(path) && importer?.includes('node_modules') === false;
    return isShared ? { id: `./library-${path}.cjs`, external: 'absolute' } : undefined;
  },
};
