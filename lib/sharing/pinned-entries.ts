// Reads the other machines' open decisions. lib/notes merges and settles them.

import * as z from 'zod/mini';
import { getRemainingMs, RESERVE_MS } from '../claude-code/deadline.ts';
import type { AppContext } from '../context/app-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { MB } from '../fs/read.ts';
import { createPortableEntrySchema, type PortablePinnedEntry, type RemotePinnedState } from '../notes/pinned/list.ts';
import type { Project } from '../projects/project.ts';
import { withTimeout } from '../utils/async.ts';
import { stringArray } from '../utils/schemas.ts';
import { getProjectFileName, SETTLED_FILE_NAME } from './layout.ts';
import { getSharedMaster, listAuthenticatedPeers } from './master.ts';
import { sanitizeMachineName } from './peer-lists.ts';
import { defineSharedFormat, type SharedFileFormat } from './shared-files.ts';

export const PINNED_FORMAT: SharedFileFormat<{ machine: string; entries: PortablePinnedEntry[] }> = defineSharedFormat(
  4 * MB,
  () => z.object({ machine: z.string(), entries: z.array(createPortableEntrySchema()) }),
);
export const SETTLED_FORMAT: SharedFileFormat<{ keys: string[] }> = defineSharedFormat(4 * MB, () =>
  z.object({ keys: stringArray }),
);

/** Never rejects: the sessions' section of the briefing reports a master that is unreadable or blocks. */
export function readRemotePinned(
  app: AppContext,
  project: Project,
  timeoutMs: number = getRemainingMs(RESERVE_MS.readSharedFiles),
): Promise<RemotePinnedState[]> {
  return withTimeout(timeoutMs, readStates(app, project).catch(discardError('read decisions', [])), () => []);
}

async function readStates(app: AppContext, project: Project): Promise<RemotePinnedState[]> {
  const master = await getSharedMaster(app);
  const states: RemotePinnedState[] = [];
  for (const peer of master ? listAuthenticatedPeers(master) : []) {
    const settledKeys = (await peer.read(SETTLED_FILE_NAME, SETTLED_FORMAT)).content?.keys ?? [];
    const state: RemotePinnedState = { machine: peer.label, entries: [], settledKeys };
    for (const id of project.ids) {
      const { content } = await peer.read(getProjectFileName(id, 'pinned'), PINNED_FORMAT);
      if (!content) continue;
      state.machine = sanitizeMachineName(content.machine);
      state.entries.push(...content.entries);
    }
    states.push(state);
  }
  return states;
}
