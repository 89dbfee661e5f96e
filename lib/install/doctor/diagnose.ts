import type { ProjectContext } from '../../context/project-context.ts';
import { withTimeout } from '../../utils/async.ts';
import { getErrorMessage } from '../../utils/errors.ts';
import { SYSTEM } from '../system.ts';
import { checkHistory, checkInbound, checkMail, checkNotes, checkSharing, checkSync } from './feature-checks.ts';
import { type CheckResult, createFailure, type DoctorFinding, EDIT_CONFIG_COMMAND } from './finding.ts';
import {
  checkClient,
  checkConfig,
  checkHooks,
  checkLog,
  checkManagedEntries,
  checkRuntime,
  checkSettingsFile,
} from './setup-checks.ts';

const DIRECTORY_TIMEOUT_MS = 3000;

type DoctorCheck = (context: ProjectContext) => Promise<CheckResult[]>;

/** Wraps a check that reads a configured directory, which may be invalid or may block. */
function guardDirectoryCheck(check: DoctorCheck): DoctorCheck {
  const fail = (text: string): CheckResult[] => [createFailure(text, EDIT_CONFIG_COMMAND)];
  return (context) =>
    withTimeout(DIRECTORY_TIMEOUT_MS, check(context), () =>
      fail(`reading its directory timed out after ${DIRECTORY_TIMEOUT_MS} ms`),
    ).catch((error) => fail(getErrorMessage(error)));
}

/** The keys are the `check` values of `--json`. */
const CHECKS: Record<string, DoctorCheck> = {
  node: async () => [await SYSTEM.checkNode()],
  claude: checkClient,
  program: checkRuntime,
  config: checkConfig,
  settings: checkSettingsFile,
  wiring: checkManagedEntries,
  hooks: checkHooks,
  notes: guardDirectoryCheck(checkNotes),
  history: guardDirectoryCheck(checkHistory),
  sync: guardDirectoryCheck(checkSync),
  sharing: guardDirectoryCheck(checkSharing),
  inbound: checkInbound,
  mail: guardDirectoryCheck(checkMail),
  log: checkLog,
};

/** Runs the checks sequentially, so that nothing else runs while the hooks are timed. */
export async function diagnose(context: ProjectContext): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[] = [];
  for (const [check, runCheck] of Object.entries(CHECKS)) {
    const results = await runCheck(context).catch((error) => [createFailure(getErrorMessage(error))]);
    findings.push(...results.map((result) => ({ check, ...result })));
  }
  return findings;
}
