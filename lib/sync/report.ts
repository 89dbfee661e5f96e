// What the user is told about a plan: at a start, by the sync commands and by `baton doctor`.
import { LAUNCH_ONLY_KEYS } from '../claude-code/settings-structure.ts';
import type { LocalizedText } from '../messages/language.ts';
import { formatNames, SYNC_LABELS, SYNC_MESSAGES, SYNC_PURPOSES } from '../messages/sync.ts';
import { compact } from '../utils/collections.ts';
import { getFileId } from './file-version.ts';
import { loadNoticeTracker } from './notices.ts';
import {
  type ChangeStatus,
  filterChanges,
  getChangesLostByPull,
  getNames,
  type SyncChange,
  type SyncPlan,
} from './plan.ts';
import { selectAutomaticChanges } from './push-policy.ts';
import type { AppliedChange, SyncState } from './state.ts';

/** Something that the user has to act on. */
interface SyncSuggestion {
  text: LocalizedText;
  /** What `command` achieves. */
  purpose: LocalizedText;
  command: string;
}

const { reviewThen, afterFixing, compare, follow, share, afterRemovingSecret } = SYNC_PURPOSES;

type StatusSuggestion = [message: (names: LocalizedText) => LocalizedText, purpose: LocalizedText, subcommand: string];

const STATUS_SUGGESTIONS: Record<ChangeStatus, StatusSuggestion> = {
  incoming: [SYNC_MESSAGES.incoming, reviewThen, 'pull'],
  blocked: [SYNC_MESSAGES.skipped, afterFixing, 'pull'],
  conflict: [SYNC_MESSAGES.conflict, compare, 'diff'],
  waiting: [SYNC_MESSAGES.waiting, reviewThen, 'accept'],
  undone: [SYNC_MESSAGES.undone, follow, 'pull'],
  unpushed: [SYNC_MESSAGES.unpushed, share, 'push'],
  secret: [SYNC_MESSAGES.secret, afterRemovingSecret, 'push'],
};

export function formatSuggestion({ text, purpose, command }: SyncSuggestion): LocalizedText {
  return SYNC_MESSAGES.suggestion(text, purpose, command);
}

function createSuggestion(status: ChangeStatus, labels: (LocalizedText | string)[], max = 6): SyncSuggestion[] {
  if (labels.length === 0) return [];
  const [message, purpose, subcommand] = STATUS_SUGGESTIONS[status];
  return [{ text: message(formatNames(labels, max)), purpose, command: `baton sync ${subcommand}` }];
}

function formatNameWithReason({ name, reason }: SyncChange): LocalizedText | string {
  return reason ? SYNC_LABELS.withDetail(name, reason) : name;
}

/** What the next start would apply. A pull is suggested only if it would replace no local change. */
export function suggestForIncoming(plan: SyncPlan): SyncSuggestion[] {
  const lostNames = getNames(getChangesLostByPull(plan));
  return createSuggestion('incoming', getNames(filterChanges(plan, 'incoming')), 12).map((suggestion) => {
    if (lostNames.length === 0) return suggestion;
    const text = SYNC_MESSAGES.incomingReplacesLocal(suggestion.text, formatNames(lostNames));
    return { text, purpose: SYNC_PURPOSES.keepLocal, command: 'baton sync push --force' };
  });
}

/** What keeps the master's changes from this machine. Reported at every start until it is resolved. */
export function suggestForObstacles(plan: SyncPlan): SyncSuggestion[] {
  const conflicts = filterChanges(plan, 'conflict').filter(({ reason }) => !reason);
  return [
    ...createSuggestion('waiting', filterChanges(plan, 'waiting').map(formatNameWithReason), 4),
    ...createSuggestion('conflict', getNames(conflicts), 3),
    ...createSuggestion('blocked', getProblems(plan), 2),
  ];
}

/** Everything that the user has to act on, except what the next start applies. */
export function listSuggestions(plan: SyncPlan, secrets = filterChanges(plan, 'secret')): SyncSuggestion[] {
  return [
    ...suggestForObstacles(plan),
    ...suggestForUnpushed(plan, getManualChanges(plan)),
    ...createSuggestion('undone', getNames(filterChanges(plan, 'undone'))),
    ...suggestForSecrets(secrets),
  ];
}

/** A key with a secret is meant to stay here. A file is held back whole, with lines that were meant to be synced. */
export function getSecretFiles(plan: SyncPlan): SyncChange[] {
  return filterChanges(plan, 'secret').filter(({ kind }) => kind === 'file');
}

/** Returns the local changes that only `baton sync push` sends. */
function getManualChanges(plan: SyncPlan): SyncChange[] {
  const automatic = new Set(selectAutomaticChanges(plan));
  return filterChanges(plan, 'unpushed').filter((change) => !automatic.has(change));
}

function suggestForUnpushed(plan: SyncPlan, changes: SyncChange[]): SyncSuggestion[] {
  const namesWithLocalValue = new Set(getNames(changes.filter(({ local }) => local)));
  const labels = changes.map(({ name, master }) => {
    if (master && plan.scope.isEnforced(name)) return SYNC_LABELS.withDetail(name, SYNC_LABELS.resetAtLaunch);
    return namesWithLocalValue.has(name) ? name : SYNC_LABELS.withDetail(name, SYNC_LABELS.removed);
  });
  return createSuggestion('unpushed', labels, 8);
}

function suggestForSecrets(changes: SyncChange[]): SyncSuggestion[] {
  const labels = changes.map((change) => (change.kind === 'file' ? formatNameWithReason(change) : change.name));
  return createSuggestion('secret', labels);
}

/** Returns one message for each file that should be synced and cannot be. */
export function getProblems(plan: SyncPlan): LocalizedText[] {
  const readErrors = [...plan.snapshot.readErrors].filter(([name]) => !isLocalOnly(name, plan));
  const changeProblems = plan.changes.flatMap(({ status, reason, pair }) => {
    if (reason && status === 'blocked') return SYNC_LABELS.withDetail(pair.master.name, reason);
    return reason && status === 'conflict' ? SYNC_LABELS.inMaster(pair.master.name, reason) : [];
  });
  return [...readErrors.map(([, error]) => error), ...changeProblems];
}

/** Returns the problems that block no change. */
export function getWarnings(plan: SyncPlan, { autoPushError }: SyncState = plan.snapshot.state): LocalizedText[] {
  const { ignoredPatterns } = plan.scope;
  const { readErrors, documents } = plan.snapshot;
  const localErrors = [...readErrors].filter(([name]) => isLocalOnly(name, plan));
  return compact(
    ignoredPatterns.length > 0 && SYNC_MESSAGES.ignoredPatterns(formatNames(ignoredPatterns)),
    ...localErrors.map(([, error]) => SYNC_MESSAGES.cannotPush(error)),
    autoPushError && SYNC_MESSAGES.autoPushFailed(autoPushError),
    ...documents.flatMap(({ document }) => document.getWarnings?.() ?? []),
  );
}

function isLocalOnly(name: string, { snapshot }: SyncPlan): boolean {
  const { localListing, masterListing, state } = snapshot;
  return localListing.files.includes(name) && !masterListing.files.includes(name) && !state.base[getFileId(name)];
}

/** Returns one line for what was applied, and one for each key whose local change was replaced. */
export function formatAppliedChanges(
  changes: readonly Omit<AppliedChange, 'at'>[],
  isEarlier: boolean,
): LocalizedText[] {
  const getLabel = ({ name, outcome, values }: Omit<AppliedChange, 'at'>): LocalizedText | string => {
    const details = compact<LocalizedText | string>(
      values?.join(' → '),
      outcome !== 'followed' && outcome !== 'restored' && SYNC_LABELS[outcome],
      !isEarlier && LAUNCH_ONLY_KEYS.includes(name) && SYNC_LABELS.fromNextLaunch,
    );
    return details.length > 0 ? SYNC_LABELS.withDetail(name, formatNames(details)) : name;
  };
  const restored = changes.filter(({ outcome }) => outcome === 'restored');
  const overruled = changes.filter(({ outcome, values }) => outcome === 'overruled' && values);
  const others = changes.filter((change) => !restored.includes(change) && !overruled.includes(change));
  // Replaced values come first, so that a long list does not cut them off.
  const labels = others.toSorted((a, b) => Number(!a.values) - Number(!b.values)).map(getLabel);
  return compact(
    ...overruled.map(({ name, values }) => values && SYNC_MESSAGES.overruled(name, ...values)),
    labels.length > 0 && (isEarlier ? SYNC_MESSAGES.appliedEarlier : SYNC_MESSAGES.applied)(formatNames(labels, 12)),
    restored.length > 0 && SYNC_MESSAGES.restored(formatNames(getNames(restored))),
  );
}

interface PendingSyncNotices {
  /** Without the changes applied at `appliedAt`, which the caller reports itself. */
  lines: LocalizedText[];
  isEmpty: boolean;
  markShown(): Promise<void>;
  /** For a command, which prints everything except the changes that earlier starts applied. */
  markShownByCommand(): Promise<void>;
}

export async function loadPendingNotices(plan: SyncPlan, state: SyncState, appliedAt = 0): Promise<PendingSyncNotices> {
  const { selectUnshown, markShown } = await loadNoticeTracker();
  const identifyChange = ({ id, fingerprints }: SyncChange): unknown => [id, fingerprints.local, fingerprints.master];
  const unpushed = getManualChanges(plan);
  const applied = selectUnshown(state.news, ({ name, outcome, at }) => [name, outcome, at]);
  const appliedEarlier = applied.filter(({ at }) => at !== appliedAt);
  const hasNewUnpushed = selectUnshown(unpushed, identifyChange).length > 0;
  const suggestions = [
    ...suggestForUnpushed(plan, hasNewUnpushed ? unpushed : []),
    ...suggestForSecrets(selectUnshown(getSecretFiles(plan), identifyChange)),
  ];
  const lines = [
    ...formatAppliedChanges(appliedEarlier, true),
    ...suggestions.map(formatSuggestion),
    ...selectUnshown(getWarnings(plan, state), ({ en }) => en),
  ];
  return {
    lines,
    isEmpty: lines.length + applied.length === 0,
    markShown: () => markShown(),
    markShownByCommand: () => markShown(appliedEarlier),
  };
}
