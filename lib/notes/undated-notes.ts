// Finds the notes of a configured directory that are not daily notes. Only search reads them.
// It has its own traversal, because loading fast-glob would take a tenth of a search's time.
import { omitConflictCopies } from '../fs/conflict-copies.ts';
import { joinPath } from '../fs/paths.ts';
import { readDirectoryEntries } from '../fs/read.ts';
import { UserError } from '../utils/errors.ts';
import { NOTE_EXTENSION } from './file-names.ts';
import { getNoteStem, type NoteFile } from './find.ts';
import type { NotesLayout } from './layouts.ts';
import { isPrivatePath } from './privacy.ts';

const MAX_NOTES = 100_000;

/** Hidden files, packages, templates, drawings, and Logseq's backups. */
const IGNORED_NAME = /^(?:\.|(?:node_modules|logseq|[\d _.-]*templates?)$)|\.excalidraw\.md$/i;

/** `isSkipped` is called for each subdirectory. Symlinks to directories are not followed. */
export async function findUndatedNotes(
  layout: NotesLayout,
  daily: NoteFile[],
  isSkipped: (directory: string) => boolean,
): Promise<string[]> {
  const dailyPaths = new Set(daily.map(({ path }) => path));
  const isIgnored = await layout.readIgnoreFilter?.();
  const paths: string[] = [];
  const walk = async (directory: string, prefix: string): Promise<void> => {
    const isDaily = (name: string): boolean => dailyPaths.has(joinPath(directory, name));
    // The layout has listed its own directory, which usually holds nothing else.
    if (directory === layout.directory && layout.names.every(isDaily)) return;
    const entries = await readDirectoryEntries(directory);
    const originals = new Set(omitConflictCopies(entries.map(({ name }) => name)));
    for (const entry of entries) {
      const { name } = entry;
      const path = joinPath(directory, name);
      if (!originals.has(name) || dailyPaths.has(path)) continue;
      const relativePath = prefix + name + (entry.isDirectory() ? '/' : '');
      if (IGNORED_NAME.test(name) || isPrivatePath(getNoteStem(name)) || isIgnored?.(relativePath)) continue;
      if (entry.isDirectory() && !isSkipped(path)) await walk(path, relativePath);
      else if (!entry.isDirectory() && NOTE_EXTENSION.test(name) && path !== layout.template) paths.push(path);
    }
    if (paths.length <= MAX_NOTES) return;
    const message = `Cannot search ${layout.root}: it has more than the limit of ${MAX_NOTES} notes`;
    throw new UserError('LIMIT_EXCEEDED', `${message}. Choose a smaller directory in notes.dirs.`);
  };
  await walk(layout.root, '');
  return paths;
}
