// Resolves today's note: the existing file, or a new one named and filled as the user's app or the user would.
import { extname, join, relative } from 'node:path';
import { discardError } from '../fs/debug-log.ts';
import { toPosixPath } from '../fs/paths.ts';
import { readFile, readText } from '../fs/read.ts';
import { addDays, formatLocalDate } from '../utils/dates.ts';
import { decodeText } from '../utils/encoding.ts';
import { compareStrings, detectLineEnding, normalizeLineEndings } from '../utils/text.ts';
import { formatNoteName } from './file-names.ts';
import { ALL_TIME, findNotes, getNoteStem, type NoteFile } from './find.ts';
import type { NotesLayout } from './layouts.ts';

const RECENT_DAYS = 120;
const FORMAT_SAMPLE_SIZE = 5;

/** The date formats that `inferFormat` tries. A note's directory may be the notes directory itself. */
const DIRECTORY_FORMATS = [
  ...['', 'YYYY/', 'YYYY/MM/', 'YYYY-MM/', 'YYYY/YYYY-MM/', 'YYYY/MM-MMMM/', 'YYYY/MMMM/', 'YYYY/MMM/', 'YYYY/M/'],
  ...['YYYYMM/', 'YYYY_MM/', 'YYYY.MM/', 'YYYY년/M월/', 'YYYY年/M月/'],
];
const NAME_FORMATS = [
  ...['YYYY-MM-DD', 'YYYY_MM_DD', 'YYYY.MM.DD', 'YYYY MM DD', 'YYYYMMDD', 'YYYY-M-D', 'YYYY.M.D'],
  ...['YYYY년 MM월 DD일', 'YYYY년 M월 D일', 'YYYY年MM月DD日', 'YYYY年M月D日'],
  ...['MMMM D, YYYY', 'MMM Do, YYYY', 'MM-DD', 'DD', 'D'],
];

interface TodaysNote {
  path: string;
  isNew: boolean;
  /** The current or initial content, with `\n` line endings. */
  text: string;
  /** The bytes of a file with the encoding to use. */
  encodingSample: Buffer;
  lineEnding: string;
}

export async function resolveTodaysNote(layout: NotesLayout, now: number): Promise<TodaysNote> {
  const today = formatLocalDate(now);
  const latest = await findLatestNotes(layout, now);
  const examples = latest.map(({ path }) => getNoteStem(toPosixPath(relative(layout.directory, path))));
  const format = layout.format ?? (await inferFormat(latest.slice(0, FORMAT_SAMPLE_SIZE), examples)) ?? 'YYYY-MM-DD';
  const name = await formatNoteName(today, format, examples);
  // To an app, `2027-01-02 Meeting.md` is not the day's note.
  const existing = latest.find(({ day }, index) => day === today && (!layout.format || examples[index] === name));
  const path = existing?.path ?? join(layout.directory, name + extname(latest[0]?.path ?? 'any.md'));

  const bytes = (await readFile(path))?.bytes;
  if (bytes?.length) {
    const text = decodeText(bytes, path);
    const lineEnding = detectLineEnding(text);
    return { path, isNew: false, text: normalizeLineEndings(text), encodingSample: bytes, lineEnding };
  }
  const encodingSample =
    (latest[0] && (await readFile(latest[0].path).catch(discardError('read latest note')))?.bytes) || Buffer.alloc(0);
  const lineEnding = detectLineEnding(encodingSample.toString('latin1').replaceAll('\0', ''));
  if (bytes) return { path, isNew: false, text: '', encodingSample: bytes, lineEnding };
  const template = layout.template && (await readText(layout.template));
  const initialText = template
    ? (await import('./template.ts')).fillTemplate(normalizeLineEndings(template), { name, format, examples, now })
    : layout.createHeader?.(today);
  return { path, isNew: true, text: initialText ?? '', encodingSample, lineEnding };
}

/** Returns the notes newest first; within a day, the shortest name first. */
async function findLatestNotes(layout: NotesLayout, now: number): Promise<NoteFile[]> {
  const last = formatLocalDate(now);
  let { notes } = await findNotes(layout, { first: addDays(last, -RECENT_DAYS), last });
  if (notes.length === 0) ({ notes } = await findNotes(layout, { first: ALL_TIME.first, last }));
  return notes.sort((a, b) => compareStrings(b.day, a.day) || a.path.length - b.path.length);
}

/** Among the formats that match the newest note, returns the one that matches most of the others. */
async function inferFormat(notes: NoteFile[], names: string[]): Promise<string | undefined> {
  const matchesFormat = async (format: string, index: number): Promise<boolean> => {
    const [note, name = ''] = [notes[index], names[index]];
    const start = note ? await formatNoteName(note.day, format, names) : '?';
    return name.startsWith(start) && !/^(?:[-_./]?\d\d?$|\d|\/)/.test(name.slice(start.length));
  };
  const prefix = /([^/\d]*)[^/]*$/.exec(names[0] ?? '')?.[1] ?? '';
  const nameFormats = NAME_FORMATS.flatMap((format) => (prefix ? [format, `[${prefix}]${format}`] : format));
  const candidates = DIRECTORY_FORMATS.flatMap((directory) => nameFormats.map((name) => directory + name));
  // Trying a format with a month name loads Moment.
  const hasLetters = /[a-z]{3}/i.test(names[0] ?? '');
  let best: { format?: string; matchCount: number } = { matchCount: 0 };
  for (const format of candidates) {
    if (best.matchCount === notes.length) break;
    if ((format.includes('MMM') && !hasLetters) || !(await matchesFormat(format, 0))) continue;
    const matches = await Promise.all(notes.map((_, index) => matchesFormat(format, index)));
    const matchCount = matches.filter(Boolean).length;
    if (matchCount > best.matchCount) best = { format, matchCount };
  }
  return best.format;
}
