// Not a hook event: the background job that runs after each turn.
import { getSessionIdFromPath } from '../lib/claude-code/transcript/files.ts';
import { refreshSession } from '../lib/history/finalize-session.ts';
import { type BackgroundStep, runBackgroundJob } from '../lib/history/run-job.ts';
import { updateSearchIndex } from '../lib/search/update.ts';
import { updateSharedFiles } from '../lib/sharing/update.ts';
import { pushAutomatically } from '../lib/sync/auto-push.ts';

const STEPS: Record<string, BackgroundStep> = {
  sync: (app) => pushAutomatically(app),
  digest: async (app, transcript) => transcript && app.config.sync.share && refreshSession(app, transcript),
  share: (app, transcript) =>
    updateSharedFiles(app, { activeSessionId: transcript && getSessionIdFromPath(transcript), isTurnEnd: true }),
  search: updateSearchIndex,
};

export function main(): Promise<void> {
  return runBackgroundJob(STEPS);
}
