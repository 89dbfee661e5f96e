// Queues a message again after its assignee has ended without a report.
import { type ClientRecord, getClientCheckout } from '../../context/client-records.ts';
import { discardError } from '../../fs/debug-log.ts';
import { findEnteredWorktree, findOtherWorktree, writeUnmergedRecord } from '../changes/unmerged.ts';
import type { MailContext } from '../context.ts';
import { appendEventIfValid } from './ledger.ts';
import type { Thread } from './lifecycle.ts';

interface RequeueOptions {
  /** The assignee's client record, if it still exists. */
  record?: ClientRecord;
  notifySender: boolean;
  isCrash?: boolean;
}

export async function requeueMessage(context: MailContext, thread: Thread, options: RequeueOptions): Promise<Thread> {
  const checkout = await recordWorktree(thread, options.record).catch(discardError('record abandoned worktree'));
  const requeued = await appendEventIfValid(context, thread, { side: 'receiver', kind: 'returned', checkout });
  if (!options.notifySender || requeued.history.at(-1)?.kind !== 'returned') return requeued;
  const isCrash = options.isCrash || undefined;
  return appendEventIfValid(context, requeued, { side: 'receiver', kind: 'stalled', stall: 'closed', isCrash });
}

/**
 * Records and returns the worktree that the assignee worked in, if any. A SessionStart may call this and runs no
 * program, so only `listUnmergedWork` checks the worktree for changes.
 */
async function recordWorktree({ message, assignee }: Thread, record?: ClientRecord): Promise<string | undefined> {
  if (!assignee) return undefined;
  const { path } = message.to;
  const lastCheckout = record ? getClientCheckout(record) : (assignee.checkout ?? path);
  const worktree =
    (await findEnteredWorktree(record ?? assignee, path, assignee.at)) ?? (await findOtherWorktree(lastCheckout, path));
  if (worktree) await writeUnmergedRecord(worktree, message.id);
  return worktree;
}
