// Recognises what sync tools and file managers create next to the user's files. It is neither synced nor briefed.
import { lazy } from '../utils/collections.ts';

const METADATA_FILE_NAMES = ['desktop.ini', 'thumbs.db', '.ds_store', 'icon\r'];

/** Syncthing, Dropbox, Nextcloud and Google Drive put the word "conflict" in the name, in the user's language. */
const CONFLICT_NAME_PATTERN =
  /\.sync-conflict-|[(（].*(?:confli[ct]|konflikt|конфликт|충돌|競合|冲突|衝突).*[)）]|\[conflict|^[.~]syncthing[.~]|[-_](?:冲突|衝突)(?:副本|文件)/;

/** These mark a copy only next to the original: `plan 2.md` alone may be a second plan. */
const COPY_SUFFIX_PATTERNS = [
  // iCloud and Google Drive.
  / [2-9]$/,
  / ?\(\d{1,2}\)$/,
  // OneDrive appends the machine's name. These are the default names on Windows and macOS.
  /-(?:(?:DESKTOP|LAPTOP|WIN)-[A-Z\d]{5,11}|[A-Za-z\d]+-PC)(?:-\d+)?$/,
  /-(?:[^-]+[- ])?(?:MacBook(?:[- ]?(?:Air|Pro))?|iMac|Mac[- ](?:mini|Studio|Pro))(?:-\d+| \(\d+\))?$/,
];

/** No pattern above matches such a name. Testing it first saves a search of 3,650 notes 0.15 of an empty script. */
const ORDINARY_NAME = /^[\da-z][\da-z_-]*\.md$/;

/** `name` is that of a file or directory, and `siblings` holds all names in its directory. */
export function isConflictCopy(name: string, siblings: ReadonlySet<string>): boolean {
  const lowerCaseName = name.toLowerCase();
  if (METADATA_FILE_NAMES.includes(lowerCaseName) || name.startsWith('._')) return true;
  if (CONFLICT_NAME_PATTERN.test(lowerCaseName)) return true;

  const [stem, extension] = splitExtension(name);
  return COPY_SUFFIX_PATTERNS.some((pattern) => {
    const originalStem = stem.replace(pattern, '');
    if (originalStem === stem || !siblings.has(originalStem + extension)) return false;
    // iCloud counts from 2, so `step 1.md` shows that the user numbered the files.
    const isSeries = / \d$/.test(stem) && siblings.has(`${originalStem} 1${extension}`);
    return !isSeries;
  });
}

/** `names` are the entries of one directory. */
export function omitConflictCopies(names: readonly string[]): string[] {
  const getSiblings = lazy(() => new Set(names));
  return names.filter((name) => ORDINARY_NAME.test(name) || !isConflictCopy(name, getSiblings()));
}

/**
 * Whether `path` is another of `paths` with a suffix on its file name or on one directory. The suffix may be any
 * machine's name, or "conflict" in any language, so this also matches ordinary names such as `review-api.md`.
 */
export function isPossibleConflictCopy(path: string, paths: readonly string[]): boolean {
  const segments = path.split('/');
  return segments.some((segment, index) => {
    const [stem, extension] = splitExtension(segment);
    const originals = [...stem.matchAll(/[-_ .(（]/g)].map((separator) => stem.slice(0, separator.index) + extension);
    return originals.some((original) => paths.includes(segments.with(index, original).join('/')));
  });
}

function splitExtension(name: string): [stem: string, extension: string] {
  const dotIndex = name.lastIndexOf('.');
  return dotIndex > 0 ? [name.slice(0, dotIndex), name.slice(dotIndex)] : [name, ''];
}
