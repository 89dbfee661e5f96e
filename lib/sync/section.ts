// The briefing's sync section. It is silent while this machine is up to date with the master.
import { RESERVE_MS, withDeadline } from '../claude-code/deadline.ts';
import type { SessionStartContext } from '../context/session-start-context.ts';
import { logError } from '../fs/log.ts';
import type { OutputSection } from '../output/section.ts';
import { getErrorMessage } from '../utils/errors.ts';
import { readCachedComparison } from './comparison-cache.ts';

export async function buildSyncSection(start: SessionStartContext): Promise<OutputSection | undefined> {
  const { config } = start.app;
  const { dir } = config.sync;
  if (!dir) return undefined;
  try {
    const notices = await withDeadline(
      dir,
      RESERVE_MS.compareWithMaster,
      readCachedComparison(config, start.client.isAttended),
    );
    if (notices) return { notices };
    const { compareAtStart, pullAtStart } = await import('./session-start.ts');
    const plan = await withDeadline(dir, RESERVE_MS.compareWithMaster, compareAtStart(start));
    // Not awaited here: after an error during the pull, "changed nothing" might be untrue.
    return pullAtStart(start, plan);
  } catch (error) {
    logError('sync', error);
    const { SYNC_MESSAGES } = await import('../messages/sync.ts');
    return { notices: [SYNC_MESSAGES.failed(getErrorMessage(error))] };
  }
}
