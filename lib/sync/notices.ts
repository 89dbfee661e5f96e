// One-time notices. Each is marked as shown after it has been printed, so a start that is killed or not
// interactive leaves it for the next.
import * as z from 'zod/mini';
import { defineJsonFile } from '../fs/json-file.ts';
import { getBatonPath } from '../fs/paths.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { redactSetting } from '../secrets/settings.ts';
import { hashToFileName } from '../utils/file-name-hash.ts';
import { truncateEnd } from '../utils/text.ts';
import type { Leaf } from './leaves.ts';
import type { SyncChange } from './plan.ts';
import type { AppliedChange } from './state.ts';

export const SHOWN_NOTICES_PATH: string = getBatonPath('sync-told.json');
const MAX_VALUE_LENGTH = 120;

/** If this file is lost, some notices are shown twice. */
const shownNoticesFile = defineJsonFile({
  path: SHOWN_NOTICES_PATH,
  version: 1,
  schema: () => z.object({ keys: z.array(z.string()) }),
  durability: 'cache',
});

interface NoticeTracker {
  /** Returns the `items` that have not been shown. `identify` returns what makes an item a new notice. */
  selectUnshown<T>(items: readonly T[], identify: (item: T) => unknown): T[];
  /** Marks every item passed to `selectUnshown` as shown, except `skipped`, and forgets all other notices. */
  markShown(skipped?: readonly unknown[]): Promise<void>;
}

export async function loadNoticeTracker(): Promise<NoticeTracker> {
  const shownKeys = new Set((await shownNoticesFile.read())?.keys);
  const itemsByKey = new Map<string, unknown>();
  return {
    selectUnshown: (items, identify) =>
      items.filter((item) => {
        const key = hashToFileName(JSON.stringify(identify(item)));
        itemsByKey.set(key, item);
        return !shownKeys.has(key);
      }),
    async markShown(skipped = []) {
      const keys = [...itemsByKey].filter(([, item]) => !skipped.includes(item)).map(([key]) => key);
      const isUnchanged = keys.length === shownKeys.size && keys.every((key) => shownKeys.has(key));
      if (!isUnchanged) await shownNoticesFile.write({ keys });
    },
  };
}

/** Only the secret parts are hidden, so that a command can be read before it is accepted. */
export function formatLeafValue({ path, value }: Leaf): string {
  const redact = (key: string, member: unknown): unknown =>
    typeof member === 'string' ? redactSetting(key || (path.at(-1) ?? ''), member) : member;
  return sanitizeLine(JSON.stringify(value, redact));
}

export function toAppliedChange(change: SyncChange): Omit<AppliedChange, 'at'> {
  const { name, outcome = 'followed' } = change;
  if (change.kind === 'file') return { name, outcome, isFile: true };
  const { local, master } = change;
  if (!master) return { name, outcome: local?.isEntry ? outcome : 'removed', isFile: false };
  const format = (leaf: Leaf): string => truncateEnd(formatLeafValue(leaf), MAX_VALUE_LENGTH);
  const hasBothValues = local !== undefined || outcome === 'overruled';
  const localText = local ? format(local) : '-';
  return { name, outcome, isFile: false, values: hasBothValues ? [localText, format(master)] : undefined };
}

/** Keeps one entry per name and outcome, so that they do not accumulate on a machine that only runs scripts. */
export function addAppliedChanges(
  earlier: AppliedChange[],
  changes: readonly Omit<AppliedChange, 'at'>[],
  at: number,
): AppliedChange[] {
  const all = [...earlier, ...changes.map((change) => ({ ...change, at }))];
  return [...new Map(all.map((change) => [`${change.outcome} ${change.name}`, change])).values()];
}
