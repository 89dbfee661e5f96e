// Rewrites another machine's paths in a transcript entry, between Windows and POSIX too.
import { isObject, type Json } from '../utils/json.ts';
import { escapeRegExp } from '../utils/text.ts';

const WINDOWS_PATH = /^(?:[A-Za-z]:[\\/]|\\\\)/;
/** A field whose whole value is one path, spaces included. */
const PATH_FIELD = /(?:^cwd|path|dir|directory)$/i;
/** The rest of a Windows path in running text. */
const WINDOWS_REMAINDER = String.raw`((?:\\[^\\\s"'\x60<>|:*?]+)*)`;

/** An absolute path on the other machine, and the path that stands for it here. */
export type PathMapping = [from: string, to: string];

/** Returns a function that maps every string in an entry. The longest matching path wins. */
export function createPathMapper(mappings: PathMapping[]): (entry: Json) => Json {
  const targets = new Map<string, string>();
  const isFromWindows = mappings.some(([from]) => WINDOWS_PATH.test(from));
  const toKey = (path: string): string => (isFromWindows ? path.toLowerCase() : path);
  for (const [from, to] of mappings.toReversed()) {
    // The root directory would match every path.
    if (from.length > 3) for (const variant of listPathVariants(from)) targets.set(toKey(variant), to);
  }
  // A name that merely starts like a mapped one is left alone. A Korean or Japanese particle may follow with no space.
  const alternatives = [...targets.keys()]
    .sort((a, b) => b.length - a.length)
    .map((path) => escapeRegExp(path) + (/[ -~]$/.test(path) ? '' : String.raw`(?![\u3040-\uD7A3]+[\\/])`));
  const prefix = String.raw`(?<![\w.~-])(${alternatives.join('|')})(?![\w-]|\.\w)`;
  const pattern = new RegExp(prefix + (isFromWindows ? WINDOWS_REMAINDER : '()'), isFromWindows ? 'gi' : 'g');

  // The lookbehind makes `pattern` slow to reject text, and most text has no path.
  const anyPath = new RegExp(alternatives.join('|'), isFromWindows ? 'i' : '');

  const mapString = (text: string, field: string): string => {
    if (!anyPath.test(text)) return text;
    // Forward slashes work on Windows too, and are the only kind that survives in Git Bash.
    const mapped = text.replace(pattern, (match, path: string, remainder: string) => {
      const target = targets.get(toKey(path));
      return target === undefined ? match : toForwardSlashes(target) + remainder.replaceAll('\\', '/');
    });
    if (mapped === text || !PATH_FIELD.test(field)) return mapped;
    if (WINDOWS_PATH.test(mapped) || mapped.startsWith('//')) return mapped.replaceAll('/', '\\');
    return isFromWindows ? mapped.replaceAll('\\', '/') : mapped;
  };

  const mapValue = (value: Json, field = ''): Json => {
    if (typeof value === 'string') return mapString(value, field);
    if (Array.isArray(value)) return value.map((item) => mapValue(item, field));
    // The API verifies the signature of a thinking block, and rejects one that was modified.
    if (!isObject(value) || value.type === 'thinking' || value.type === 'base64') return value;
    const copy = { ...value };
    for (const key in copy) copy[key] = mapValue(copy[key] as Json, key);
    return copy;
  };
  return (entry) => (targets.size > 0 ? mapValue(entry) : entry);
}

/** A Windows path also occurs with forward slashes, and as Git Bash writes it. */
function listPathVariants(path: string): string[] {
  if (!WINDOWS_PATH.test(path)) return [path, path.normalize('NFC'), path.normalize('NFD')];
  const withSlashes = toForwardSlashes(path);
  return [path, withSlashes, withSlashes.replace(/^([A-Za-z]):/, '/$1')];
}

function toForwardSlashes(path: string): string {
  return WINDOWS_PATH.test(path) ? path.replaceAll('\\', '/') : path;
}
