import type { ProjectContext } from '../../context/project-context.ts';
import { readFileFingerprints } from '../../fs/fingerprint.ts';
import { ALL_TIME, findNotes } from '../../notes/find.ts';
import { getGlobalSources, getNotesSources, type NotesSource, readLayout } from '../../notes/layouts.ts';
import { getProjectNames } from '../../notes/project-names.ts';
import type { NoteReadOptions } from '../../notes/read.ts';
import { findUndatedNotes } from '../../notes/undated-notes.ts';
import type { Project } from '../../projects/project.ts';
import { formatLocalDate, HOUR, MINUTE } from '../../utils/dates.ts';
import { hashToFileName } from '../../utils/file-name-hash.ts';
import type { Passage } from '../index/segment.ts';
import { type DocumentCollection, formatViewCommand } from './collection.ts';

/** Noon is on the right day whatever the daylight saving offset was then. */
const LOCAL_NOON_OFFSET_MS = new Date().getTimezoneOffset() * MINUTE + 12 * HOUR;

/** Returns a collection for each notes directory that applies to one of `projects`. */
export async function listNoteCollections(
  location: ProjectContext,
  projects: readonly Project[],
  onError: (error: unknown) => void,
): Promise<DocumentCollection[]> {
  const { app } = location;
  const sources = new Map<string, NotesSource>();
  for (const project of projects) {
    for (const source of await getNotesSources(app.config, project)) sources.set(source.directory, source);
  }
  const options: NoteReadOptions = {
    location: location,
    marks: app.marks,
    names: getProjectNames(location),
    includesOtherProjects: true,
  };
  // A configured directory inside another applies only to its own projects.
  const configured = new Set([...sources.keys(), ...getGlobalSources(app.config).map(({ directory }) => directory)]);
  const isSkipped = (directory: string): boolean => configured.has(directory) || app.isExcluded(directory);

  const collections: DocumentCollection[] = [];
  for (const source of sources.values()) {
    await createCollection(source, options, isSkipped).then((collection) => collections.push(collection), onError);
  }
  return collections;
}

function serializePassages(passages: Passage[]): string {
  return JSON.stringify(passages, ['kind', 'text']);
}

async function createCollection(
  source: NotesSource,
  options: NoteReadOptions,
  isSkipped: (directory: string) => boolean,
): Promise<DocumentCollection> {
  const { config, marks } = options.location.app;
  const layout = await readLayout(source);
  const { notes: dailyNotes } = await findNotes(layout, ALL_TIME);
  const undatedPaths = await findUndatedNotes(layout, dailyNotes, isSkipped);
  const paths = [...undatedPaths, ...dailyNotes.map(({ path }) => path)];
  const [templateFingerprint, ...fingerprints] = await readFileFingerprints([layout.template ?? '', ...paths]);
  const keys = paths.map((path, index) => `${fingerprints[index]} ${marks(path) ?? ''} ${path}`);
  const excludedNames = [...options.names].flatMap(([name, owner]) => (owner === 'excluded' ? name : []));

  const getDay = (index: number): string | undefined => dailyNotes[index - undatedPaths.length]?.day;
  const getTime = (index: number): number => {
    const day = getDay(index);
    if (day) return Date.parse(day) + LOCAL_NOON_OFFSET_MS;
    return Number(keys[index]?.split(' ')[2]) || 0;
  };
  const readFilteredNote = async (index: number) =>
    (await import('../../notes/read.ts')).readNote({ path: String(paths[index]), layout }, options);
  const readPassages = async (index: number): Promise<Passage[]> =>
    (await import('./note-passages.ts')).readNotePassages(
      { path: String(paths[index]), layout },
      options,
      !getDay(index),
    );

  return {
    name: `notes-${hashToFileName(source.directory)}`,
    settings: JSON.stringify([config.exclude, config.fuelCut, excludedNames.sort(), templateFingerprint]),
    keys,
    getTime,
    read: async (index) => [{ key: String(keys[index]), passages: await readPassages(index) }],
    isUnchanged: async (index, passages) =>
      serializePassages(await readPassages(index)) === serializePassages(passages),
    async describe(index, isWithheld) {
      // If the file's name reports the failure, the pointer is its directory.
      const path = isWithheld ? (await readFilteredNote(index)).displayPath : String(paths[index]);
      return {
        source: 'note',
        date: getDay(index) ?? formatLocalDate(getTime(index)),
        path,
        open: formatViewCommand(path),
      };
    },
  };
}
