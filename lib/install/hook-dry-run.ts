// Runs the installed hooks as Claude Code does, in a mode in which they change nothing.
import { spawnSync } from 'node:child_process';
import * as z from 'zod/mini';
import { type ManagedHook, readInstalledHooks } from '../claude-code/managed-entries.ts';
import { readSettings } from '../claude-code/settings.ts';
import { tryParseJson } from '../utils/json.ts';
import { optionalString } from '../utils/schemas.ts';
import { collapseWhitespace } from '../utils/text.ts';
import { NO_NODE_MESSAGE } from './unix/launchers.ts';

interface HookDryRun {
  entry: string;
  durationMs: number;
  error?: string;
  /** The text for the model, and for the user. */
  context?: string;
  message?: string;
}

const HOOK_TIMEOUT_MS = 5000;

export async function dryRunHooks(): Promise<HookDryRun[]> {
  // Claude Code adds the settings' `env` to a hook's environment.
  const settingsEnv = z.record(z.string(), z.string()).safeParse((await readSettings()).value.env).data;
  const env = {
    ...process.env,
    ...settingsEnv,
    BATON: 'rehearse',
    CLAUDE_ENV_FILE: '',
    CLAUDE_PROJECT_DIR: process.cwd(),
  };
  return (await readInstalledHooks()).map((hook) => dryRunHook(hook, env));
}

function dryRunHook({ event, entry, command, args }: ManagedHook, env: NodeJS.ProcessEnv): HookDryRun {
  const input = JSON.stringify({ hook_event_name: event, source: 'startup', cwd: process.cwd() });
  const startedAt = performance.now();
  const options = { input, env, encoding: 'utf8', timeout: HOOK_TIMEOUT_MS, windowsHide: true } as const;
  const result = spawnSync(command, args, options);
  const run = { entry, durationMs: Math.round(performance.now() - startedAt) };

  const outputSchema = z.object({
    systemMessage: optionalString,
    hookSpecificOutput: z.optional(z.object({ additionalContext: optionalString })),
  });
  const output = outputSchema.safeParse(tryParseJson(result.stdout ?? '')).data;
  if (output?.systemMessage === NO_NODE_MESSAGE) return { ...run, error: NO_NODE_MESSAGE };
  if (output) return { ...run, context: output.hookSpecificOutput?.additionalContext, message: output.systemMessage };

  // The Windows launcher exits with 0 even after an uncaught exception.
  const exception = /^\w*Error.*/m.exec(result.stderr ?? '')?.[0];
  // `result.error` may be EPIPE: a hook with nothing to do exits without reading its input.
  if (result.status === 0 && !result.stdout && !exception) return run;
  const stderr = collapseWhitespace(exception ?? result.stderr ?? '');
  return { ...run, error: stderr || result.error?.message || `exit status ${result.status}, and no valid output` };
}
