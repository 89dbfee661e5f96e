// `baton note`: appends an entry to today's note, and reports any way in which the result differs from the request.
import { dirname, join } from 'node:path';
import type { ProjectContext } from '../context/project-context.ts';
import { logDiscardedError } from '../fs/debug-log.ts';
import { abbreviateHome } from '../fs/paths.ts';
import { pathExists } from '../fs/read.ts';
import { createDirectory } from '../fs/write.ts';
import { describeSecrets, findSecrets, redactSecrets } from '../secrets/secrets.ts';
import { compact } from '../utils/collections.ts';
import { formatDateTime, formatTime } from '../utils/dates.ts';
import { encodeDocument, encodeFragment } from '../utils/encoding.ts';
import { getErrorCode, ignoreErrorCodes, UserError } from '../utils/errors.ts';
import { isOrgFile } from '../utils/markdown.ts';
import { normalizeLineEndings } from '../utils/text.ts';
import { formatEntry, getEntryId, getEntryKey, MAX_ENTRY_CHARS, type NoteEntry, type PinnedKind } from './entries.ts';
import { getFormatSpan } from './file-names.ts';
import { FALLBACK_NOTES, getNotesSources, type NotesSource, readLayout, SETTLED_DIRECTORY } from './layouts.ts';
import { appendToNote } from './note-writes.ts';
import { removePrivateText } from './privacy.ts';
import { getEntryProjectName } from './project-names.ts';
import { resolveTodaysNote } from './todays-note.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: the pattern exists to match them
const CONTROL_CHARACTER = /[\x00-\x08\x0B-\x1F\x7F]/;
/** Appended to a note in memory, to test whether a line at that position would be public. */
const PROBE_LINE = '- \uFFFF';

interface AppendedLine {
  path: string;
  line: string;
}

interface AppendResult extends AppendedLine {
  /** Set for a pinned entry. */
  id?: string;
  /** How the result differs from the request. */
  remarks: string[];
}

export async function appendNote(location: ProjectContext, input: string, kind?: PinnedKind): Promise<AppendResult> {
  const text = normalizeLineEndings(input).trim();
  validateText(text);
  const { config } = location.app;
  const [preferred] = await getNotesSources(config, location.project);
  if (!preferred) throw new UserError('INVALID_FILE', config.loadError ?? 'Cannot read config.json. Run: baton doctor');

  // Secrets are redacted before they are stored, because notes directories are often synced.
  const entry = { project: getEntryProjectName(location), text: redactSecrets(text), kind };
  const inPreferred = await appendEntry(preferred, entry).catch((error) => {
    ignoreErrorCodes('EROFS', 'EACCES', 'EPERM', 'ENOENT')(error);
    return logDiscardedError('append note', error);
  });
  const appended = inPreferred ?? (await appendEntry(FALLBACK_NOTES, entry));
  if (!appended) {
    const message = `Cannot add the line: today's note in ${FALLBACK_NOTES.directory} is marked private. Remove the mark.`;
    throw new UserError('INVALID_STATE', message);
  }

  const secrets = findSecrets(text);
  const remarks = compact(
    secrets.length > 0 && `Redacted: ${describeSecrets(secrets)}.`,
    text.includes('\n') && 'Its continuation lines are indented, so that they stay part of it.',
    removePrivateText(appended.line) !== appended.line &&
      'What it marks as private or as a comment will not be recalled.',
    !inPreferred &&
      `Today's note in ${abbreviateHome(preferred.directory)} is read-only or private, so the line is in Baton's own ` +
        "notes. To make a newly chosen directory writable in Claude Code's sandbox, run `baton install`.",
  );
  const id = kind && getEntryId({ ...entry, text: removePrivateText(entry.text) });
  return { ...appended, id, remarks };
}

function validateText(text: string): void {
  if (text === '') throw new UserError('INVALID_ARGUMENT', 'The text is empty. Run: baton note "TEXT"');
  if (text.length > MAX_ENTRY_CHARS) {
    throw new UserError('LIMIT_EXCEEDED', `The text has ${text.length} characters; the limit is ${MAX_ENTRY_CHARS}`);
  }
  const control = CONTROL_CHARACTER.exec(text)?.[0];
  if (control) {
    const message = `The text contains the control character ${JSON.stringify(control)}; nothing was added`;
    throw new UserError('INVALID_ARGUMENT', message);
  }
  if (!isNextLinePublic(`- ${text.replaceAll('\n', '\n  ')}\n`)) {
    throw new UserError(
      'INVALID_ARGUMENT',
      'The text opens a comment (%%, <!-- or <private>) that would hide the rest of the note. Put it in `backticks`',
    );
  }
}

function isNextLinePublic(note: string, isOrg = false): boolean {
  return removePrivateText(`${note}${PROBE_LINE}\n`, isOrg).includes(PROBE_LINE);
}

/** Returns `undefined` if the line would be private in today's note of `source`. */
async function appendEntry(
  source: NotesSource,
  entry: Pick<NoteEntry, 'project' | 'text' | 'kind'>,
): Promise<AppendedLine | undefined> {
  const now = Date.now();
  const layout = await readLayout(source);
  const { path, isNew, text, encodingSample, lineEnding } = await resolveTodaysNote(layout, now);
  const isOrg = isOrgFile(path);
  const lineBreak = text === '' || text.endsWith('\n') ? '' : '\n';
  // A new top-level heading ends a private section at the end of the note.
  const separators = [lineBreak, `${lineBreak}\n${isOrg ? '*' : '#'} Baton\n`];
  const separator = separators.find((candidate) => isNextLinePublic(text + candidate, isOrg));
  if (separator === undefined) return undefined;

  // A scheduled job repeats its text at the same time each day, and must not inherit an earlier entry's settlement.
  const undatedKey = getEntryKey({ ...entry, text: removePrivateText(entry.text), timestamp: formatTime(now) });
  const needsDate = getFormatSpan(layout.format) !== 'day' || (await pathExists(join(SETTLED_DIRECTORY, undatedKey)));
  const timestamp = needsDate ? formatDateTime(now) : formatTime(now);
  const line = formatEntry({ ...entry, timestamp, checkbox: entry.kind && (layout.uncheckedMarker ?? '[ ]') });
  const addition = `${isNew ? text : ''}${separator}${line}\n`.replaceAll('\n', lineEnding);
  const encode = isNew ? encodeDocument : encodeFragment;
  if (isNew) await createDirectory(dirname(path));
  try {
    appendToNote(path, encode(encodingSample, addition), isNew);
    return { path, line };
  } catch (error) {
    // Another process created the note since it was resolved. A dangling symlink always gives the same error.
    if (getErrorCode(error) !== 'EEXIST' || !(await pathExists(path))) throw error;
    return appendEntry(source, entry);
  }
}
