// `baton note --list` and `--settle`. Adding a line does not load this file, which reads sessions and other machines.
import { listConstraints } from '../briefing/constraints.ts';
import type { ProjectContext } from '../context/project-context.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { formatPinnedEntry, type PinnedSources, resolvePinnedEntries, scanProjectNotes } from '../notes/pinned/list.ts';
import { settleEntries } from '../notes/pinned/settle.ts';
import { sanitizeLine, sanitizeText } from '../output/sanitize.ts';
import { requestSharingUpdate } from '../sharing/request-update.ts';
import { getErrorMessage } from '../utils/errors.ts';
import { type OutputOptions, printError, printResult } from './output.ts';

/** Much longer than at a start: a command must not omit entries because a drive is slow. */
const REMOTE_TIMEOUT_MS = 30_000;

export async function runListCommand(location: ProjectContext, options: OutputOptions): Promise<void> {
  const entries = await resolvePinnedEntries(location, await readPinnedSources(location));
  const rows = entries.map(({ id, kind, day, text, path, sessionId, machine }) => ({
    id,
    kind,
    date: day,
    text,
    path,
    session: sessionId,
    machine,
  }));
  const text = sanitizeText(entries.map(formatPinnedEntry).join('\n'));
  printResult(options, rows, () => text || 'This project has no open entries.');
}

export async function runSettleCommand(location: ProjectContext, ids: string[], options: OutputOptions): Promise<void> {
  // The list shows ids in brackets.
  const normalizedIds = ids.map((id) => id.toLowerCase().replace(/[[\]]/g, ''));
  const settled = await settleEntries(location, await readPinnedSources(location), normalizedIds);
  await requestSharingUpdate();
  const rows = settled.map(({ id, path }) => ({ id, path }));
  const lines = rows.map(({ id, path }) => `Settled ${id}${path ? ` in ${sanitizeLine(abbreviateHome(path))}` : ''}`);
  printResult(options, rows, () => [...new Set(lines)].join('\n'));
}

async function readPinnedSources(location: ProjectContext): Promise<PinnedSources> {
  const { app, project } = location;
  const printWarning = (error: unknown): void => printError(`baton: ${sanitizeLine(getErrorMessage(error))}`);
  const sharing = app.config.sync.share ? await import('../sharing/pinned-entries.ts') : undefined;
  return {
    scans: await scanProjectNotes(location, printWarning),
    constraints: await listConstraints(location),
    remote: (await sharing?.readRemotePinned(app, project, REMOTE_TIMEOUT_MS)) ?? [],
  };
}
