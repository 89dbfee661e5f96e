// Session lists for commands and background jobs, which have no deadline.
import type { AppContext } from '../context/app-context.ts';
import type { Project } from '../projects/project.ts';
import { createProjectFilter, type SessionQuery, SessionRepository } from './repository.ts';
import { mergeSharedSessions, type Session } from './session.ts';

/** How many of each directory's newest transcripts a command checks for changes. */
const SCAN_COUNT = { list: 200, latestOnly: 20 };

export interface ListSessionsOptions
  extends Pick<SessionQuery, 'matchesId' | 'isLatestOnly' | 'ignoresDigest' | 'requiredField' | 'progress'> {
  /** Only this project's sessions, including those of its other clones and machines. */
  project?: Project;
  limit?: number;
}

/** Returns this machine's sessions, newest first. */
export async function listLocalSessions(app: AppContext, options: ListSessionsOptions = {}): Promise<Session[]> {
  const { project, limit, ...query } = options;
  const newestCount = query.isLatestOnly ? SCAN_COUNT.latestOnly : SCAN_COUNT.list;
  const repository = new SessionRepository(app, { newestCount });
  const location = project && (await repository.projects.resolve({ folder: project.path, time: Date.now() }));
  const filter = location && (await createProjectFilter(location, location));
  const sessions: Session[] = [];
  for await (const session of repository.iterate({ ...filter, ...query })) {
    session.project = project ?? session.project;
    if (sessions.push(session) === limit) break;
  }
  await repository.save();
  return sessions;
}

/** Returns this machine's sessions and those that other machines share, newest first. */
export async function listSessions(app: AppContext, options: ListSessionsOptions = {}): Promise<Session[]> {
  const local = await listLocalSessions(app, options);
  if (!app.config.sync.share) return local;
  const { listPeerSessions } = await import('../sharing/peer-sessions.ts');
  const shared = await listPeerSessions(app, options.project, options);
  return mergeSharedSessions(local, shared).slice(0, options.limit);
}
