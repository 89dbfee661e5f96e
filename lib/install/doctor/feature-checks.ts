// Checks each feature's directories, and what is waiting or stuck in them.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getClientSession } from '../../claude-code/client-session.ts';
import { DEFAULT_CLEANUP_DAYS, readCleanupPeriodDays } from '../../claude-code/transcript/retention.ts';
import type { Config } from '../../config/config.ts';
import type { ProjectContext } from '../../context/project-context.ts';
import { abbreviateHome } from '../../fs/paths.ts';
import { statIfExists } from '../../fs/read.ts';
import { findMissingProjects } from '../../history/missing-projects.ts';
import { createMailContext, formatAddress, listWatchedMailboxes } from '../../mail/context.ts';
import { getAddressPolicy } from '../../mail/delivery/inbound-policy.ts';
import { loadActiveThreads } from '../../mail/ledger/active-threads.ts';
import { getThreadPath } from '../../mail/ledger/ledger.ts';
import { ALL_TIME, findNotes } from '../../notes/find.ts';
import { type NotesSource, readLayout, resolveNotesSources } from '../../notes/layouts.ts';
import { readNoteText } from '../../notes/read.ts';
import { getSharingMasterDirectory } from '../../sharing/layout.ts';
import { getSharedMaster, SHARING_IDENTITY_FILE } from '../../sharing/master.ts';
import { getSharingWarnings, sanitizeMachineName } from '../../sharing/peer-lists.ts';
import { readPeerList } from '../../sharing/peer-sessions.ts';
import { isOverdue } from '../../status/project-row.ts';
import { createSyncPlan, getNames } from '../../sync/plan.ts';
import { selectAutomaticChanges } from '../../sync/push-policy.ts';
import { getSecretFiles, getWarnings, listSuggestions, suggestForIncoming } from '../../sync/report.ts';
import { loadSyncScope } from '../../sync/scope.ts';
import { listUnsynced } from '../../sync/status.ts';
import { mapConcurrent } from '../../utils/async.ts';
import { addDays, formatLocalDate } from '../../utils/dates.ts';
import { getErrorCode, getErrorMessage } from '../../utils/errors.ts';
import { quoteShellArgument } from '../../utils/shell-quote.ts';
import { formatList, pluralize } from '../../utils/text.ts';
import {
  type CheckResult,
  createFailure,
  createPass,
  createWarning,
  EDIT_CONFIG_COMMAND,
  formatEditCommand,
  passIfEmpty,
} from './finding.ts';

const SHARE_TRANSCRIPTS_COMMAND = 'baton install --share-transcripts';

export async function checkNotes({ app: { config }, project }: ProjectContext): Promise<CheckResult[]> {
  const sources = await resolveNotesSources(config.notes.dirs, project);
  if (sources.length === 0) return [createPass('no directory applies to this project')];
  return Promise.all(sources.map((source) => checkNotesDirectory(source, config)));
}

async function checkNotesDirectory(source: NotesSource, config: Config): Promise<CheckResult> {
  const layout = await readLayout(source);
  if (!(await statIfExists(layout.directory))) {
    const text = `${layout.directory} does not exist`;
    const isRequired = config.hasExplicitNotesDirs && !source.isInProject && !(await statIfExists(source.directory));
    if (isRequired) return createFailure(text, EDIT_CONFIG_COMMAND);
    return createPass(`${text} yet; \`baton note\` works without it`);
  }
  const today = formatLocalDate(Date.now());
  const { notes, ambiguous } = await findNotes(layout, { first: ALL_TIME.first, last: today });
  if (ambiguous[0]) {
    const text = `${ambiguous[0]} can mean two dates; give the directory a "format"`;
    return createWarning(text, EDIT_CONFIG_COMMAND);
  }
  const recentNotes = notes.filter(({ day }) => day >= addDays(today, -config.notes.maxAgeDays));
  for (const { path } of recentNotes) {
    const error = await readNoteText(path).then(() => undefined, getErrorMessage);
    if (error) return createFailure(error, formatEditCommand(path));
  }
  const text = `${pluralize(notes.length, 'note')} in ${layout.directory}, ${recentNotes.length} recent`;
  return recentNotes.length > 0 ? createPass(text) : createWarning(text, 'baton note TEXT');
}

export async function checkHistory(context: ProjectContext): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  const cleanupDays = await readCleanupPeriodDays();
  // Any `keepDays` is the user's decision, so only its absence is reported.
  if (cleanupDays < DEFAULT_CLEANUP_DAYS && context.app.config.archive.keepDays === null) {
    const text =
      `cleanupPeriodDays has Claude Code delete transcripts after ${pluralize(cleanupDays, 'day')}, but Baton keeps ` +
      `its copies indefinitely. Set archive.keepDays: ${cleanupDays} deletes them too, and 36500 keeps them`;
    results.push(createWarning(text, EDIT_CONFIG_COMMAND));
  }
  const missingProjects = await findMissingProjects(context);
  for (const { path, sessions, likelyAt } of missingProjects) {
    if (!likelyAt) continue;
    const text = `${abbreviateHome(path)} no longer exists, and has ${pluralize(sessions, 'session')}. It may now be ${abbreviateHome(likelyAt)}`;
    results.push(createWarning(text, `baton history move ${quoteShellArgument(path)} ${quoteShellArgument(likelyAt)}`));
  }
  const deletedPaths = missingProjects.filter(({ likelyAt }) => !likelyAt).map(({ path }) => abbreviateHome(path));
  if (deletedPaths.length > 0) {
    const text = `sessions are kept of the deleted projects ${formatList(deletedPaths, 3)}. If one was moved: baton history move OLD NEW`;
    results.push(createPass(text));
  }
  return passIfEmpty(results, 'every session has its project');
}

export async function checkSync({ app: { config } }: ProjectContext): Promise<CheckResult[]> {
  if (!config.sync.dir) return [createPass('off')];
  try {
    const plan = await createSyncPlan(await loadSyncScope(config));
    const suggestions = [...suggestForIncoming(plan), ...listSuggestions(plan, getSecretFiles(plan))];
    const warnings = suggestions.map(({ text, command }) => createWarning(text.en, command));
    for (const { en } of getWarnings(plan)) warnings.push(createWarning(en, 'baton sync status'));
    const unsynced = formatList(await listUnsynced(config, plan));
    if (unsynced) warnings.push(createWarning(`not synced: ${unsynced}`, EDIT_CONFIG_COMMAND));
    const pending = formatList(getNames(selectAutomaticChanges(plan)));
    const summary = `up to date with ${plan.scope.masterDirectory}${pending && `; ${pending} will be pushed`}`;
    return passIfEmpty(warnings, summary);
  } catch (error) {
    const fix = getErrorCode(error) === 'NOT_FOUND' ? 'baton sync push' : 'baton sync status';
    return [createFailure(getErrorMessage(error), fix)];
  }
}

export async function checkSharing({ app }: ProjectContext): Promise<CheckResult[]> {
  const master = await getSharedMaster(app);
  if (!master) return [await checkInactiveSharing(app.config)];

  const lists = await mapConcurrent(master.peers, readPeerList, 1);
  const warnings = getSharingWarnings(master, app.machineName, lists).map(({ en }) => createWarning(en));
  if (!master.identity) warnings.unshift(createWarning('this machine has shared nothing yet', 'baton install --share'));
  for (const { peer, content, isFromNewerBaton } of master.keyProblem ? [] : lists) {
    if (master.expectedKey && !peer.encryption?.secretKey) {
      const state = content?.sessions.length ? 'shares its sessions unencrypted' : "does not have the master's key";
      warnings.push(
        createWarning(`${peer.label} ${state}. Upgrade Baton there, and run: ${SHARE_TRANSCRIPTS_COMMAND}`),
      );
    } else if (!content && !isFromNewerBaton) {
      warnings.push(createWarning(`${peer.path} has not arrived completely yet`));
    }
  }
  const peers = lists.flatMap(({ content }) =>
    content ? `${sanitizeMachineName(content.machine)} (${content.sessions.length})` : [],
  );
  const mode = `${master.key ? ', encrypted' : ''}${app.config.sync.shareTranscripts ? ', with transcripts' : ''}`;
  const summary = `on${mode}, as ${app.machineName}; sessions of other machines: ${formatList(peers) || 'none yet'}`;
  return passIfEmpty(warnings, summary);
}

async function checkInactiveSharing(config: Config): Promise<CheckResult> {
  const masterDirectory = getSharingMasterDirectory(config);
  if (masterDirectory) return createWarning(`${masterDirectory} does not exist. Mount it, or change sync.dir`);
  const path = (await SHARING_IDENTITY_FILE.read())?.folder;
  if (path) return createWarning(`off, but this machine's sessions are still in ${path}`, 'baton install --no-share');
  const { share, shareTranscripts } = config.sync;
  if (share) return createWarning('sync.share is on, but sync.dir is not set', 'baton install --sync DIR --share');
  if (shareTranscripts) return createWarning('sync.shareTranscripts needs sync.share', SHARE_TRANSCRIPTS_COMMAND);
  return createPass('off');
}

export async function checkInbound(location: ProjectContext): Promise<CheckResult[]> {
  const context = await createMailContext(location, getClientSession());
  const policy = await getAddressPolicy(context, context.ownAddress);
  if (!policy) return [createPass('the default: held when exactly one side bypasses permissions')];
  return [createPass(`crossSessionInbound is "${policy}"`)];
}

export async function checkMail(location: ProjectContext): Promise<CheckResult[]> {
  const context = await createMailContext(location, getClientSession());
  const [entries, { threads }] = await Promise.all([
    listWatchedMailboxes(context),
    loadActiveThreads(context, { readOnly: true }),
  ]);
  const results = entries.flatMap(({ id }) => {
    const { thread, side } = threads.find((open) => open.thread.message.id === id) ?? {};
    if (!thread?.isComplete) {
      const path = getThreadPath(context.ledgerDirectory, id);
      // Without a shared mail directory, a marker with no message is the remnant of a killed `send`.
      const isOrphan = !thread && !context.app.config.mail.dir && !existsSync(join(path, 'message.md'));
      return isOrphan ? [] : createWarning(`${id} is corrupt or partly synced`, `ls ${quoteShellArgument(path)}`);
    }
    const { from, to } = thread.message;
    const isSender = side === 'sender';
    const name = `${id} ${isSender ? 'to' : 'from'} ${formatAddress(context, isSender ? to : from)}`;
    if (thread.state === 'held') return createWarning(`${name} is held`, `baton release ${id}`);
    if (!isOverdue(thread) || thread.state === 'expired') return [];
    const fix = `baton mail ${isSender ? 'cancel' : 'read'} ${id}`;
    return createWarning(`${name} is still ${thread.state} after a day`, fix);
  });
  return passIfEmpty(results, 'nothing is stuck');
}
