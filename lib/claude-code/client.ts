// Queries the installed Claude Code, if there is one.

import { isAbsolute, join } from 'node:path';
import { HOME } from '../fs/paths.ts';
import { withTempDirectory } from '../fs/temp-directory.ts';
import { writeFileInPlace } from '../fs/write.ts';
import { PLATFORM } from '../utils/platform.ts';
import { findProgram, getCommandOutput, isExecutableFile } from '../utils/programs.ts';
import { SETTINGS_FILE_NAME } from './settings.ts';

/** The version that the tests run against. */
export const TESTED_CLIENT_VERSION = '2.1.358';

const CLIENT_TIMEOUT_MS = 15_000;

/**
 * Returns the absolute path of `claude`. On Windows npm puts only a batch file on PATH, so this returns the executable
 * behind it. An IDE's PATH may have neither; then it is the running client or the native installer's.
 */
export function findClient(): string | undefined {
  const fallbacks = [
    process.env.CLAUDE_CODE_EXECPATH ?? '',
    join(HOME, '.local/bin', `claude${PLATFORM.executableSuffix}`),
  ];
  return (
    findProgram('claude', 'node_modules/@anthropic-ai/claude-code/bin/claude') ??
    fallbacks.find((path) => isAbsolute(path) && isExecutableFile(path))
  );
}

/** Runs `claude` with a temporary config directory that holds only `settings`. Returns `undefined` if it fails. */
async function queryClient(
  argument: string,
  settings: object,
  timeout = CLIENT_TIMEOUT_MS,
): Promise<string | undefined> {
  const client = findClient();
  if (!client) return undefined;
  return withTempDirectory(async (directory) => {
    await writeFileInPlace(join(directory, SETTINGS_FILE_NAME), JSON.stringify(settings));
    const env = { ...process.env, CLAUDE_CONFIG_DIR: directory, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
    return getCommandOutput(client, [argument], { cwd: directory, env, timeout });
  });
}

export async function readClientVersion(): Promise<string | undefined> {
  return /\d+\.\d+\.\d+/.exec((await queryClient('--version', {})) ?? '')?.[0];
}

/**
 * Returns the errors for which `claude doctor` rejects `settings`, without the entries that it only skips.
 * Returns `absent` if there is no client, and `late` if it timed out.
 */
export async function validateSettingsWithClient(
  settings: object,
  timeoutMs?: number,
): Promise<string[] | 'absent' | 'late'> {
  if (!findClient()) return 'absent';
  const report = await queryClient('doctor', settings, timeoutMs);
  if (report === undefined) return 'late';
  return [...report.matchAll(/^- .*settings\.json › (.*)$/gm)]
    .map(([, error = '']) => error)
    .filter((error) => !/\b(?:ignored|skipped|removed)\b/.test(error));
}
