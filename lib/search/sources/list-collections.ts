import { listIncludedProjects } from '../../context/app-context.ts';
import type { ProjectContext } from '../../context/project-context.ts';
import { listSessions } from '../../history/list-sessions.ts';
import type { ProgressCallback, Session } from '../../history/session.ts';
import type { Project } from '../../projects/project.ts';
import { appendToGroup, memoize } from '../../utils/collections.ts';
import type { DocumentCollection } from './collection.ts';
import { createMailCollection } from './mail.ts';
import { createMemoryCollection } from './memory.ts';
import { listNoteCollections } from './notes.ts';
import { createSessionCollection, getSessionCollectionName } from './sessions.ts';

interface CollectionListOptions {
  /** Every included project, not only that of `location`. */
  includesAll: boolean;
  progress?: ProgressCallback;
  /** Called for a source that cannot be listed. The others are still returned. */
  onError(error: unknown): void;
}

export async function listCollections(
  location: ProjectContext,
  options: CollectionListOptions,
): Promise<DocumentCollection[]> {
  const { app } = location;
  const { includesAll, progress, onError } = options;
  const project = includesAll ? undefined : location.project;
  const sessions = await listSessions(app, { project, progress, ignoresDigest: true });
  const includedProjects = listIncludedProjects(app);
  const candidates = new Set([...(includesAll ? includedProjects : []), ...sessions.map(({ project }) => project)]);
  if (!location.isExcluded) candidates.add(location.project);
  const projects = [...new Map([...candidates].map((project) => [project.key, project])).values()];

  const getName = memoize((project: Project) => getSessionCollectionName(includedProjects, project));
  const sessionsByName = new Map<string, Session[]>(projects.map((project) => [getName(project), []]));
  for (const session of sessions.reverse()) appendToGroup(sessionsByName, getName(session.project), session);

  const collections = await listNoteCollections(location, projects, onError);
  for (const [name, group] of sessionsByName) collections.push(createSessionCollection(name, group));
  for (const project of projects) {
    const memory = await createMemoryCollection(app, project).catch(onError);
    if (memory) collections.push(memory);
  }
  const mail = await createMailCollection(projects, includesAll).catch(onError);
  return mail?.keys.length ? [...collections, mail] : collections;
}
