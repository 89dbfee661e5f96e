// Sends local changes to the master, and leaves the rest of the master as it is.
import { validateSettingsWithClient } from '../claude-code/client.ts';
import { statIfExists } from '../fs/read.ts';
import { resolveLinkTarget } from '../fs/write.ts';
import { mapConcurrent } from '../utils/async.ts';
import { UserError } from '../utils/errors.ts';
import { isJsonEqual, type JsonObject } from '../utils/json.ts';
import { formatList } from '../utils/text.ts';
import { hashSettings } from './compare.ts';
import { editMasterDocument, parseDocument, serializeDocument } from './content-formats.ts';
import { SETTINGS } from './documents.ts';
import type { FileVersion } from './file-version.ts';
import { type PushedVersions, updateMaster } from './master-update.ts';
import {
  applyPushGuards,
  createSyncPlan,
  filterChanges,
  getChangesLostByPull,
  getDocumentChanges,
  getNames,
  getNextState,
  type SyncChange,
  type SyncPlan,
} from './plan.ts';
import type { SyncScope } from './scope.ts';
import type { DocumentPair } from './snapshot.ts';
import { type SyncState, updateFingerprints } from './state.ts';
import { createEditValidator } from './validation.ts';

export interface PushResult {
  /** What still differs. */
  plan: SyncPlan;
  sent: SyncChange[];
  state: SyncState;
}

interface PushOptions {
  /** The local version also wins where both sides changed. */
  force?: boolean;
  filter?: (change: SyncChange) => boolean;
}

/** The caller holds the sync lock. */
export async function pushLocalChanges(
  scope: SyncScope,
  { force = false, filter = () => true }: PushOptions = {},
): Promise<PushResult> {
  if (!(await statIfExists(scope.masterDirectory))) {
    const message = `Cannot push: ${scope.masterDirectory} does not exist`;
    throw new UserError('NOT_FOUND', `${message}. To create a new master: baton install --sync DIR`);
  }
  const plan = await createSyncPlan(scope, { recreate: true });
  if (!force) assertUpToDate(plan);
  const isSelected = ({ kind, status, changedIn, master }: SyncChange): boolean => {
    if (status === 'undone' || changedIn === 'here' || (changedIn === 'both' && !master)) return true;
    // A file that is missing from the master counts as a conflict as long as its removal waits.
    const isUnacceptedRemoval = status === 'waiting' && kind === 'file' && !master;
    return force && (changedIn === 'both' || status === 'conflict' || isUnacceptedRemoval);
  };
  return sendChanges(plan, plan.changes.filter(isSelected).filter(filter));
}

/** Pushes those of `selected` that pass the push guards. The caller holds the sync lock. */
export async function sendChanges(
  plan: SyncPlan,
  selected: SyncChange[],
  stateOverrides: Partial<SyncState> = {},
): Promise<PushResult> {
  const guarded = await mapConcurrent(selected, (change) => applyPushGuards(change, plan.snapshot));
  const sent = selected.filter((change, index) => guarded[index] === change);
  const selectedIds = new Set(selected.map(({ id }) => id));
  const held = guarded.filter((change, index) => selected[index] !== change);
  const changes = [...plan.changes.filter(({ id }) => !selectedIds.has(id)), ...held];

  const pushed: PushedVersions = new Map();
  for (const change of sent.filter((one) => one.kind === 'file')) {
    pushed.set(change.name, change.outcome === 'merged' ? change.merged : change.local);
  }
  for (const pair of plan.snapshot.documents) {
    const version = await createPushedDocument(pair, sent);
    if (version) pushed.set(pair.document.name, version);
  }

  const baseUpdates = sent.map(({ id, fingerprints }): [string, string] => [id, fingerprints.local]);
  const remainingPlan = { ...plan, changes, base: updateFingerprints(plan.base, baseUpdates) };
  const state = { ...getNextState(remainingPlan), autoPushError: undefined, ...stateOverrides };
  if (pushed.has(SETTINGS.name)) state.seen = hashSettings(parseDocument(pushed.get(SETTINGS.name)));
  return { plan: remainingPlan, sent, state: await updateMaster(remainingPlan, state, pushed) };
}

/** The user should see local changes together with those of the other machines before sharing them. */
function assertUpToDate(plan: SyncPlan): void {
  const { state, documents } = plan.snapshot;
  const isUnseen = ({ id, status, changedIn, fingerprints }: SyncChange): boolean =>
    changedIn !== 'here' && (status === 'incoming' || state.waiting[id] !== fingerprints.master);
  const isNewMaster = documents.length > 0 && !documents.some(({ master }) => master.version);
  const unseen = filterChanges(plan, 'incoming', 'waiting').filter(isUnseen);
  if (unseen.length === 0 || isNewMaster) return;

  const lostNames = getNames(getChangesLostByPull(plan));
  const suggestion =
    lostNames.length > 0
      ? `To push your ${formatList(lostNames)} anyway: baton sync push --force`
      : 'Apply that first, which keeps your own changes: baton sync pull';
  const message = `Cannot push: the master's ${formatList(getNames(unseen))} changed since the last sync`;
  throw new UserError('CONFLICT', `${message}. ${suggestion}`);
}

/** Returns the master's document with the local side of `sent`, or `undefined` if it needs no write. */
async function createPushedDocument(pair: DocumentPair, sent: SyncChange[]): Promise<FileVersion | undefined> {
  const { document, local, master, masterValue } = pair;
  const edits = getDocumentChanges(pair, sent).map((change) => ({ from: change.master, to: change.local }));
  const value = editMasterDocument(document, masterValue, edits);
  // A directory counts as a master once it has settings, so they are written even if empty.
  if (isJsonEqual(value, masterValue) && (master.version || document !== SETTINGS)) return undefined;

  if ((await resolveLinkTarget(local.path)) === (await resolveLinkTarget(pair.masterPath))) {
    const message = `Cannot push ${local.path}: it is a symlink to the master, so this machine's own entries are shared`;
    throw new UserError('INVALID_FILE', `${message}. Replace it by a copy.`);
  }
  await document.validate(value, `The master's new ${document.name}`);
  const isValidEdit = createEditValidator();
  if (document === SETTINGS && !edits.every(({ from, to }) => isValidEdit(from, to))) {
    const answer = await validateSettingsWithClient(document.toLocal(value) as JsonObject);
    if (Array.isArray(answer) && answer.length > 0) {
      const message = `Cannot push ${local.path}: claude doctor objects to ${formatList(answer, 3)}`;
      throw new UserError('INVALID_FILE', message);
    }
  }
  return serializeDocument(master.version, value);
}
