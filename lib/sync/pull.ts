// Applies the master's changes to this machine.
import { basename } from 'node:path';
import { ConcurrentModificationError } from '../claude-code/settings.ts';
import { logError } from '../fs/log.ts';
import { CONFIG_DIR, joinPath } from '../fs/paths.ts';
import { readFile } from '../fs/read.ts';
import { writeFileAtomic, writeUserFileAtomic } from '../fs/write.ts';
import { type LocalizedText, mapLanguages } from '../messages/language.ts';
import { SYNC_REASONS } from '../messages/sync.ts';
import { getErrorCode, getErrorMessage } from '../utils/errors.ts';
import { BEFORE_SYNC_DIRECTORY } from './denylist.ts';
import { MCP_DOCUMENT_NAME } from './documents.ts';
import { getFileFingerprint } from './file-version.ts';
import { hasMasterUpdate, updateMaster } from './master-update.ts';
import { addAppliedChanges, toAppliedChange } from './notices.ts';
import {
  createSyncPlan,
  filterChanges,
  getDocumentChanges,
  getIncomingValue,
  getIncomingVersion,
  getNextState,
  type SyncChange,
  type SyncOptions,
  type SyncPlan,
} from './plan.ts';
import type { SyncScope } from './scope.ts';
import { findUnstoredBaseTexts, readSyncState, type SyncState, writeSyncState } from './state.ts';
import { applyWrites, type PlannedWrite, planFileWrite } from './writes.ts';

const MAX_ATTEMPTS = 3;
/** The number of sync backups, less the first, which is never pruned. */
const MAX_UNDO_STEPS = 19;

export interface PullResult {
  /** What still differs. */
  plan: SyncPlan;
  applied: SyncChange[];
  state: SyncState;
  /** The `at` of this pull's entries in `state.news`. */
  appliedAt: number;
  /** What `claude doctor` objected to. */
  objections: string[];
  /** Where the earlier files of a joining machine were saved. */
  savedPaths: string[];
}

/** Whether a pull would write anything, if only Baton's own state. */
export async function hasPendingChanges(plan: SyncPlan): Promise<boolean> {
  if (filterChanges(plan, 'incoming').length > 0 || hasMasterUpdate(plan)) return true;
  const state = getNextState(plan);
  if (JSON.stringify(state) !== JSON.stringify(plan.snapshot.state)) return true;
  return (await findUnstoredBaseTexts(state, plan.versions)).length > 0;
}

/** The caller holds the sync lock. `getTimeoutMs` limits how long `claude doctor` may take. */
export async function applyMasterChanges(
  scope: SyncScope,
  options: SyncOptions,
  getTimeoutMs?: () => number,
): Promise<PullResult> {
  for (let attempt = 1; ; attempt++) {
    try {
      const unvalidated = await createSyncPlan(scope, options);
      const incoming = filterChanges(unvalidated, 'incoming');
      const needsValidation = incoming.some(({ kind, reason }) => kind === 'key' && reason);
      const { plan, objections } = needsValidation
        ? await (await import('./validation.ts')).validateIncomingChanges(unvalidated, getTimeoutMs?.())
        : { plan: unvalidated, objections: [] };
      const savedPaths = options.join ? await saveFilesBeforeJoin(plan) : [];
      const result = await applyIncomingChanges(plan);
      return { ...result, state: await recordPull(result.plan, result.state), objections, savedPaths };
    } catch (error) {
      // Claude Code wrote its settings in the meantime, so the merge starts again from what it wrote.
      if (!(error instanceof ConcurrentModificationError) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** A pull succeeds with a read-only master too. The other machines then do not learn what this one has observed. */
async function recordPull(plan: SyncPlan, state: SyncState): Promise<SyncState> {
  await writeSyncState(state, plan.versions);
  return updateMaster(plan, state, new Map()).catch((error) => {
    logError('sync', error);
    return readSyncState(state.dir);
  });
}

async function applyIncomingChanges(plan: SyncPlan): Promise<Omit<PullResult, 'objections' | 'savedPaths'>> {
  const incoming = filterChanges(plan, 'incoming');
  const appliedAt = Date.now();
  if (incoming.length === 0) return { plan, applied: [], state: getNextState(plan), appliedAt };

  let backup = '';
  const addPullRecord = (state: SyncState, changes: SyncChange[]): SyncState => {
    if (changes.length === 0) return state;
    const record = {
      backup,
      wrote: Object.fromEntries(changes.map((change) => [change.id, getWrittenFingerprint(change)])),
      base: Object.fromEntries(changes.map(({ id }) => [id, plan.base[id] ?? ''])),
    };
    const news = addAppliedChanges(state.news, changes.map(toAppliedChange), appliedAt);
    return { ...state, mends: [...state.mends, record].slice(-MAX_UNDO_STEPS), news };
  };
  const errors = await applyWrites('sync', await planLocalWrites(plan, incoming), (backupPath) => {
    backup = basename(backupPath);
    // Recorded first, so that a kill can hide no change from the user or from undo.
    return writeSyncState(addPullRecord(getNextState(plan), incoming), plan.versions);
  });

  const applied = incoming.filter(({ pair }) => !errors.has(pair.master.name));
  const state = addPullRecord(getNextState(plan, applied), applied);
  const concurrentModification = [...errors.values()].find((error) => error instanceof ConcurrentModificationError);
  if (concurrentModification && applied.length === 0) {
    await writeSyncState(state, plan.versions);
    throw concurrentModification;
  }
  const changes = plan.changes.flatMap((change): SyncChange[] => {
    if (change.status !== 'incoming') return [change];
    const { name } = change.pair.master;
    if (errors.has(name)) return [{ ...change, status: 'blocked', reason: describeWriteError(errors.get(name)) }];
    if (change.kind === 'key' || change.outcome !== 'merged') return [];
    // After a merge, the master still lacks this machine's part.
    const fingerprints = { ...change.fingerprints, local: getFileFingerprint(change.merged) };
    const remaining = { local: change.merged, fingerprints, outcome: undefined };
    return [{ ...change, ...remaining, changedIn: 'here', status: 'unpushed' }];
  });
  return { plan: { ...plan, changes }, applied, state, appliedAt };
}

/** Validates every write before the first is made. */
async function planLocalWrites({ snapshot }: SyncPlan, incoming: SyncChange[]): Promise<PlannedWrite[]> {
  const writes: PlannedWrite[] = [];
  for (const pair of snapshot.documents) {
    if (getDocumentChanges(pair, incoming).length === 0) continue;
    const { document, local } = pair;
    const value = getIncomingValue(pair, incoming);
    await document.validate(value, `${local.path}, with the master's changes,`);
    writes.push({ name: document.name, before: local.content, run: () => document.writeLocal(local, value) });
  }
  for (const change of incoming.filter((one) => one.kind === 'file')) {
    const { name, localContent } = change.pair;
    const file = { name, path: snapshot.localListing.getPath(name), before: localContent };
    writes.push(planFileWrite(file, getIncomingVersion(change), writeUserFileAtomic));
  }
  return writes;
}

function getWrittenFingerprint(change: SyncChange): string {
  return change.kind === 'file' ? getFileFingerprint(getIncomingVersion(change)) : change.fingerprints.master;
}

function describeWriteError(error: unknown): LocalizedText {
  const isReadOnly = ['EROFS', 'EACCES', 'EPERM'].includes(getErrorCode(error) ?? '');
  return isReadOnly ? SYNC_REASONS.readOnly : mapLanguages(() => getErrorMessage(error));
}

/** A joining machine takes the master's versions. Its own go to a directory that is never pruned. Returns their paths. */
async function saveFilesBeforeJoin({ changes }: SyncPlan): Promise<string[]> {
  const contents = new Map<string, Buffer | undefined>();
  for (const change of changes.filter(({ local, master }) => local && master)) {
    const bytes = change.kind === 'file' ? change.local?.bytes : change.pair.local.content?.bytes;
    const { name } = change.pair.master;
    contents.set(name === MCP_DOCUMENT_NAME ? 'mcp-servers.json' : name, bytes);
  }
  const paths: string[] = [];
  for (const [name, bytes] of contents) if (bytes) paths.push(await saveUnderUnusedName(name, bytes));
  return paths;
}

async function saveUnderUnusedName(name: string, bytes: Buffer, copyNumber = 1): Promise<string> {
  const numberedName = copyNumber === 1 ? name : `${name}.${copyNumber}`;
  const path = joinPath(CONFIG_DIR, BEFORE_SYNC_DIRECTORY, ...numberedName.split('/'));
  const existing = await readFile(path);
  if (existing && !existing.bytes.equals(bytes)) return saveUnderUnusedName(name, bytes, copyNumber + 1);
  await writeFileAtomic(path, bytes, { flush: true });
  return path;
}
