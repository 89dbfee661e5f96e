// Resolves a project name in a note: to this project, another one, or an excluded one.
import { basename, dirname, join } from 'node:path';
import type { ProjectContext } from '../context/project-context.ts';
import { pathExists } from '../fs/read.ts';
import { isSameProject, listKnownProjects } from '../projects/known-projects.ts';
import type { Project } from '../projects/project.ts';
import { normalizeText } from '../secrets/normalize.ts';
import { parseEntry } from './entries.ts';

const MAX_SIBLING_CHECKS = 20;

/** If two projects share a name, the earlier value wins, so that nothing excluded is shown. */
const OWNER_PRECEDENCE = ['excluded', 'here', 'other'] as const;
export type NameOwner = (typeof OWNER_PRECEDENCE)[number];

/** Keyed by `normalizeProjectName`. */
export type ProjectNames = ReadonlyMap<string, NameOwner>;

/** `My App`, `my-app` and `my_app` are one name. */
export function normalizeProjectName(name: string): string {
  return normalizeText(name)
    .toLowerCase()
    .replace(/[\s_()[\]-]+/g, '');
}

/** Distinguishes `work/api` from `client/api`. */
function getQualifiedName({ path, name }: Project): string {
  return `${basename(dirname(path))}/${name}`;
}

export function getProjectNames(location: Pick<ProjectContext, 'app' | 'project'>): ProjectNames {
  const names = new Map<string, NameOwner>();
  const addName = (name: string, owner: NameOwner): void => {
    const key = normalizeProjectName(name);
    const other = names.get(key);
    if (!other || OWNER_PRECEDENCE.indexOf(owner) < OWNER_PRECEDENCE.indexOf(other)) names.set(key, owner);
  };
  for (const project of [location.project, ...listKnownProjects(location.app)]) {
    const isThisProject = isSameProject(project, location.project);
    const owner = location.app.isExcluded(project.path) ? 'excluded' : isThisProject ? 'here' : 'other';
    for (const name of [...project.names, getQualifiedName(project)]) addName(name, owner);
  }
  // An excluded project may not be in the registry.
  for (const pattern of location.app.config.exclude) {
    const name = /([^\\/*]+)[\\/*]*$/.exec(pattern)?.[1] ?? '';
    if (!pattern.startsWith('!') && !names.has(normalizeProjectName(name))) addName(name, 'excluded');
  }
  names.delete('');
  return names;
}

/** Adds the names in a note's entries that match no known project, but match a sibling directory of this one. */
export async function addSiblingNames(
  known: ProjectNames,
  note: string,
  location: ProjectContext,
): Promise<ProjectNames> {
  const names = new Map(known);
  const entryNames = (note.match(/^.*\d:\d\d +\[.*/gm) ?? []).flatMap((line) => parseEntry(line)?.project ?? []);
  const unknownNames = [...new Set(entryNames)].filter((name) => !findNameOwner(known, name));
  for (const name of unknownNames.slice(0, MAX_SIBLING_CHECKS)) {
    const directory = join(dirname(location.project.path), basename(name));
    if (location.app.isExcluded(directory)) names.set(normalizeProjectName(name), 'excluded');
    else if (await pathExists(directory)) names.set(normalizeProjectName(name), 'other');
  }
  return names;
}

/** A path, as in `[[Projects/pay]]` or `#work/pay`, matches by its last segment unless it is a qualified name. */
export function findNameOwner(names: ProjectNames, name: string): NameOwner | undefined {
  const lastSegment = name.slice(name.lastIndexOf('/') + 1);
  return names.get(normalizeProjectName(name)) ?? names.get(normalizeProjectName(lastSegment));
}

/** Returns the name that `baton note` writes: the qualified one if another project has the same short name. */
export function getEntryProjectName(location: ProjectContext): string {
  const { project } = location;
  const others = listKnownProjects(location.app).filter((other) => !isSameProject(other, project));
  const otherNames = others.flatMap(({ names }) => names.map(normalizeProjectName));
  const name = otherNames.includes(normalizeProjectName(project.name)) ? getQualifiedName(project) : project.name;
  return name.replaceAll('[', '(').replaceAll(']', ')').replace(/\s/g, ' ');
}
