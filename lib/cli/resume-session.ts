// `baton resume`: selects a session, shows the plan, asks once and starts Claude Code.
import { findClient } from '../claude-code/client.ts';
import { isInsideClaudeCode, isUserAtTerminal } from '../claude-code/client-session.ts';
import { isClientRunning, listClientRecords } from '../context/client-records.ts';
import { assertIncluded, loadProjectContext, type ProjectContext } from '../context/project-context.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { listSessions } from '../history/list-sessions.ts';
import type { Session } from '../history/session.ts';
import { sanitizeLine } from '../output/sanitize.ts';
import { executeResumePlan, launchClient } from '../resume/execute.ts';
import { assertKeyUsable, describeResumePlan, planResume } from '../resume/plan.ts';
import { compact } from '../utils/collections.ts';
import { formatRelativeTime } from '../utils/dates.ts';
import { getErrorCode, UserError } from '../utils/errors.ts';
import { truncateEnd } from '../utils/text.ts';
import { findSession } from './history-lookup.ts';
import { colors, flushStdout, printLine } from './output.ts';

const SEARCHED_SESSION_COUNT = 200;
const LISTED_SESSION_COUNT = 10;

interface ResumeOptions {
  yes?: boolean;
  changes: boolean;
  broken?: boolean;
  clientArgs: string[];
}

/** What the user confirms. `prepare` returns where Claude Code starts, and its arguments. */
interface ResumeAction {
  steps: string[];
  prepare(): Promise<{ directory: string; args: string[] }>;
}

export async function runResume(operands: string[], options: ResumeOptions): Promise<void> {
  if (operands.length > 1) {
    const message = `Expected one session id, got ${operands.join(' ')}. Put arguments for Claude Code after --`;
    throw new UserError('INVALID_ARGUMENT', message);
  }
  if (isInsideClaudeCode()) {
    const message = 'baton resume starts Claude Code, so it does not run inside it. Run it in a terminal.';
    throw new UserError('FORBIDDEN', message);
  }
  const client = findClient();
  if (!client) throw new UserError('NOT_FOUND', 'Cannot resume: claude is not on PATH');
  const location = await loadProjectContext(process.cwd());
  const isInteractive = !options.yes && (await isUserAtTerminal());
  const session = await selectSession(location, operands[0], isInteractive);
  if (session.fuelCutReason && !options.broken) {
    throw new UserError(
      'FORBIDDEN',
      `Session ${session.id} is broken, and resuming it may repeat the failure. To resume it anyway, add --broken. ` +
        'For other sessions: baton history list',
    );
  }

  const action = await (session.isLocal ? planLocalResume : planRemoteResume)(session, location, options);
  printLine(colors.bold(`Resume ${describeSession(session)}`));
  for (const step of action.steps) printLine(`  ${sanitizeLine(step)}`);
  if (isInteractive) {
    const { confirm } = await import('@clack/prompts');
    if ((await confirm({ message: 'Continue?' })) !== true) throw createCancelledError();
  } else if (!options.yes) {
    throw new UserError('FORBIDDEN', 'Nothing was changed: there is no terminal to ask on. Add --yes');
  }
  const { directory, args } = await action.prepare();
  await flushStdout();
  process.exitCode = await launchClient(client, [...args, ...options.clientArgs], directory);
}

async function selectSession(
  location: ProjectContext,
  id: string | undefined,
  isInteractive: boolean,
): Promise<Session> {
  const { app, project } = location;
  if (id) {
    return findSession(app, id).catch(async (error) => {
      if (getErrorCode(error) === 'NOT_FOUND') await assertKeyUsable(location);
      throw error;
    });
  }
  assertIncluded(location);
  await assertKeyUsable(location);
  const sessions = await listSessions(app, { project, limit: SEARCHED_SESSION_COUNT });
  const realWork = sessions.filter(({ isRealWork }) => isRealWork);
  const attended = realWork.filter(({ kind }) => kind === 'person');
  const candidates = [attended, realWork, sessions].find(({ length }) => length > 0) ?? [];
  const [newest] = candidates;
  if (!newest) {
    throw new UserError('NOT_FOUND', `There is no session of ${project.path} to resume. See: baton history list --all`);
  }
  if (!isInteractive || candidates.length === 1) return newest;

  const { isCancel, select } = await import('@clack/prompts');
  const choices = candidates.slice(0, LISTED_SESSION_COUNT).map((value) => ({ value, label: describeSession(value) }));
  const choice = await select<Session>({ message: 'Which session?', options: choices });
  if (isCancel(choice)) throw createCancelledError();
  return choice;
}

async function planLocalResume(session: Session): Promise<ResumeAction> {
  const { id, transcript = '', project } = session;
  const directory = (await pathExists(session.directory)) ? session.directory : project.path;
  if (!(await pathExists(directory))) {
    const message = `Cannot resume: ${directory} no longer exists. If it moved: baton history move OLD NEW`;
    throw new UserError('NOT_FOUND', message);
  }
  const isOpen = (await listClientRecords()).some((record) => record.session === id && isClientRunning(record));
  const needsRestore = transcript.endsWith('.gz');
  return {
    steps: compact(
      needsRestore && "Restore it from Baton's archive",
      isOpen && 'Fork it, because it is open in another window',
      `Start Claude Code in ${abbreviateHome(directory)}`,
    ),
    async prepare() {
      if (needsRestore) await (await import('../history/archive.ts')).restoreSession(transcript);
      return { directory, args: compact('--resume', id, isOpen && '--fork-session') };
    },
  };
}

async function planRemoteResume(session: Session, here: ProjectContext, options: ResumeOptions): Promise<ResumeAction> {
  const isThisProject = here.project.ids.some((id) => session.project.ids.includes(id));
  if (!isThisProject && !(await pathExists(session.project.path))) {
    const message = `Session ${session.id} belongs to ${session.project.path}`;
    throw new UserError('NOT_FOUND', `${message}. Run baton resume in your copy of that project`);
  }
  const location = isThisProject ? here : await loadProjectContext(session.project.path);
  assertIncluded(location);
  const plan = await planResume(location, session, options.changes);
  if (plan.isOutdated && options.yes) {
    throw new UserError(
      'INVALID_STATE',
      `Cannot resume: the last turns of session ${session.id} have not arrived. Nothing was changed. ` +
        'Wait for your sync tool, or run without --yes to continue from the earlier copy.',
    );
  }
  return {
    steps: describeResumePlan(plan),
    async prepare() {
      const { sessionId, backupRef } = await executeResumePlan(plan, location.app.machineName);
      if (backupRef) printLine(`To get the previous files back: git restore --source ${backupRef} :/`);
      return { directory: plan.destination.directory, args: ['--resume', sessionId] };
    },
  };
}

/** Omits the title of a broken session. */
function describeSession({ id, title, fuelCutReason, machine, endedAt }: Session): string {
  const subject = fuelCutReason ? 'a broken session' : `"${truncateEnd(title ?? 'untitled', 50)}"`;
  return sanitizeLine(`${subject} (${machine}, ${formatRelativeTime(endedAt, Date.now())}, ${id.slice(0, 8)})`);
}

function createCancelledError(): UserError {
  return new UserError('INVALID_STATE', 'Cancelled; nothing was changed');
}
