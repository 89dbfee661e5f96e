// The mail section of the briefing. A SessionStart with no mail loads only this file.
import type { SessionStartContext } from '../../context/session-start-context.ts';
import { discardError } from '../../fs/debug-log.ts';
import { getBatonPath, joinPath } from '../../fs/paths.ts';
import { pathExists } from '../../fs/read.ts';
import { writeFileInPlace } from '../../fs/write.ts';
import type { OutputSection } from '../../output/section.ts';
import { createProject } from '../../projects/project.ts';
import { compact } from '../../utils/collections.ts';
import { formatList } from '../../utils/text.ts';
import { createMailContext, getFormerKeys, listWatchedMailboxes, type MailContext } from '../context.ts';
import { listUnseenIds, publishAddress } from '../ledger/mailbox.ts';
import { recordWatchedMailboxes } from './watch.ts';

const MAX_PROJECTS_LISTED = 12;

export async function buildMailSection(start: SessionStartContext): Promise<OutputSection | undefined> {
  const { app, location, client, clientRecord, dryRun } = start;
  if (!app.isMailEnabled) return undefined;
  const context = createMailContext(location, client, clientRecord);
  // An excluded project records that it has no mailbox, so that its prompts start no Node. If the hint cannot be
  // written, every hook starts Node.
  const hintWritten = dryRun || recordWatchedMailboxes(context).catch(discardError('write watch hint'));
  if (location.isExcluded) return void (await hintWritten);

  const [entries, unseenIds, hasUsedMail] = await Promise.all([
    listWatchedMailboxes(context),
    listUnseenIds(context.ownAddress),
    pathExists(joinPath(context.ledgerDirectory, 'ledger')),
    dryRun || prepareMailbox(context),
    hintWritten,
  ]);
  const summary =
    entries.length + unseenIds.length > 0
      ? await (await import('./briefing-summary.ts')).buildMailSummary(context, start, entries, unseenIds)
      : {};
  const projectList = hasUsedMail && client.isAttended && formatProjectList(context);
  return { ...summary, blocks: compact(...(summary.blocks ?? []), projectList && { label: projectList }) };
}

async function prepareMailbox(context: MailContext): Promise<void> {
  // The shell launcher cannot read the config, and must not take empty local mailboxes for no mail.
  if (context.app.config.mail.dir) {
    await writeFileInPlace(getBatonPath('mail', 'is-shared'), '').catch(discardError('write shared mail flag'));
  }
  await publishAddress(context.ledgerDirectory, context.ownAddress, getFormerKeys(context));
}

/** Names the other projects, newest first, so that Claude thinks of mail when the user says "tell api to…". */
function formatProjectList({ app, ownAddress }: MailContext): string | undefined {
  const registered = app.registry.filter(({ replacedAt, isGone }) => !replacedAt && !isGone);
  const projects = [...registered.map(({ path }) => createProject(path)), ...app.aliases];
  const namesByPath = new Map(projects.map(({ path, name }) => [path, name]));
  for (const { path } of app.registry.filter(({ isGone }) => isGone)) namesByPath.delete(path);
  const names = [...namesByPath].flatMap(([path, name]) =>
    path === ownAddress.path || app.isExcluded(path) ? [] : name,
  );
  if (names.length === 0) return undefined;
  const list = formatList([...new Set(names.reverse())], MAX_PROJECTS_LISTED);
  return `# Projects that \`baton mail send\` reaches, open or closed: ${list}`;
}
