import { CONFIG_PATH } from '../../config/config.ts';
import { PLATFORM } from '../../utils/platform.ts';
import { quoteShellArgument } from '../../utils/shell-quote.ts';

export interface CheckResult {
  /** `fault` is the `--json` value for an error. */
  level: 'ok' | 'warning' | 'fault';
  text: string;
  /** The command that fixes it. */
  fix?: string;
}

export interface DoctorFinding extends CheckResult {
  check: string;
}

export const createPass = (text: string): CheckResult => ({ level: 'ok', text });
export const createWarning = (text: string, fix?: string): CheckResult => ({ level: 'warning', text, fix });
export const createFailure = (text: string, fix?: string): CheckResult => ({ level: 'fault', text, fix });

/** Returns `problems`, or one passing result with `text` if there are none. */
export function passIfEmpty(problems: CheckResult[], text: string): CheckResult[] {
  return problems.length > 0 ? problems : [createPass(text)];
}

export function formatEditCommand(path: string): string {
  return `${PLATFORM.editor} ${quoteShellArgument(path)}`;
}

export const EDIT_CONFIG_COMMAND: string = formatEditCommand(CONFIG_PATH);
