// Install on Windows. Claude Code puts the `bin` directory of Baton's plugin on its PowerShell's PATH, so install
// changes neither the user's PATH nor the registry.

import { join, relative } from 'node:path';
import { HOOK_BATCH_FILE } from '../../claude-code/hook-command.ts';
import { PLUGIN_DIR } from '../../claude-code/managed-entries.ts';
import { getBatonPath } from '../../fs/paths.ts';
import { lazy } from '../../utils/collections.ts';
import { getCommandOutput } from '../../utils/programs.ts';
import { quoteForPowerShell } from '../../utils/shell-quote.ts';
import type { InstallSystem } from '../system.ts';
import { readSupportedV8Flags } from '../v8-flags.ts';
import {
  createCommandBatchFile,
  createGitBashScript,
  createHookBatchFile,
  createPowerShellScript,
} from './launchers.ts';
import { checkNodeCopy, copyNode, findNewestNode } from './node-copy.ts';

const RUNTIME_DIR = getBatonPath('runtime');
const PLUGIN_BIN_DIR = join(PLUGIN_DIR, 'bin');

/** Whether either PowerShell refuses unsigned scripts when it is started with `flags`. */
async function refusesScripts(...flags: string[]): Promise<boolean> {
  // Claude Code's PowerShell passes its own policy to child processes, and 5.1 cannot load the modules of 7.
  const isInherited = (name: string, value = ''): boolean =>
    /^PSModulePath$/i.test(name) || (/^PSExecutionPolicyPreference$/i.test(name) && /^Bypass/i.test(value));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name, value]) => !isInherited(name, value)));
  // Under such a policy PowerShell 7 cannot load Get-ExecutionPolicy itself.
  const command = "try { Get-ExecutionPolicy } catch { 'Restricted' }";
  const args = ['-NoProfile', '-NonInteractive', ...flags, '-Command', command];
  const policies = await Promise.all(
    ['powershell', 'pwsh'].map((name) => getCommandOutput(name, args, { env, timeout: 60_000 })),
  );
  return policies.some((policy) => policy === 'Restricted' || policy === 'AllSigned');
}

/** `restricted` is the default of Windows PowerShell, which Claude Code overrides. It cannot override a group policy. */
const readScriptPolicy = lazy(async (): Promise<'allowed' | 'restricted' | 'enforced'> => {
  if (!(await refusesScripts())) return 'allowed';
  return (await refusesScripts('-ExecutionPolicy', 'Bypass')) ? 'enforced' : 'restricted';
});

async function getClaudeLauncherPath(): Promise<string> {
  return join(PLUGIN_BIN_DIR, (await readScriptPolicy()) === 'enforced' ? 'baton.cmd' : 'baton.ps1');
}

async function createLaunchers(): Promise<Record<string, string>> {
  const policy = await readScriptPolicy();
  const v8Flags = await readSupportedV8Flags((await findNewestNode()).path);
  const powerShellScript = createPowerShellScript(RUNTIME_DIR);
  return {
    [join(RUNTIME_DIR, HOOK_BATCH_FILE)]: createHookBatchFile(v8Flags),
    [await getClaudeLauncherPath()]:
      policy === 'enforced' ? createCommandBatchFile(relative(PLUGIN_BIN_DIR, RUNTIME_DIR)) : powerShellScript,
    [getBatonPath('bin', 'baton')]: createGitBashScript(RUNTIME_DIR),
    [getBatonPath('bin', 'baton.cmd')]: createCommandBatchFile('..\\runtime'),
    // PowerShell prefers a script to a batch file even if it then refuses to run it.
    ...(policy === 'allowed' && { [getBatonPath('bin', 'baton.ps1')]: powerShellScript }),
  };
}

/**
 * `[Environment]::SetEnvironmentVariable('Path', …)` would permanently expand entries such as `%JAVA_HOME%`, so this
 * edits the registry value. Deleting a variable that does not exist then notifies Explorer of the change.
 */
const ADD_TO_PATH_COMMAND = [
  "$path = (Get-Item HKCU:\\Environment).GetValue('Path', '', 'DoNotExpandEnvironmentNames')",
  `Set-ItemProperty HKCU:\\Environment Path -Type ExpandString -Value (${quoteForPowerShell(`${getBatonPath('bin')};`)} + $path)`,
  "[Environment]::SetEnvironmentVariable('BATON_REFRESH', $null, 'User')",
].join('; ');

export const WINDOWS_SYSTEM: InstallSystem = {
  createLaunchers,
  installNode: copyNode,
  checkNode: checkNodeCopy,
  hasSandbox: false,
  needsBatchFileGuard: async () => (await readScriptPolicy()) !== 'allowed',
  getShellInstructions: async () =>
    `Where PowerShell doesn't find \`baton\`, it is \`& ${quoteForPowerShell(await getClaudeLauncherPath())}\`.
In PowerShell, put text in single quotes, and give \`--file\` a file rather than a here-string.`,
  pathInstructions: `Claude finds baton by itself. For your own terminals, run this once in PowerShell, then open a new one:
  ${ADD_TO_PATH_COMMAND}`,
};
