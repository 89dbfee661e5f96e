// Secrets in settings. A setting's value is never code or prose, so its name is stronger evidence than in text.
import type { Json } from '../utils/json.ts';
import { classifyName } from './names.ts';
import { containsSecret, redactSecrets } from './secrets.ts';
import { isHex, isReference, isSecretValue, looksRandom, REDACTED } from './values.ts';

const BOOLEAN_LIKE = /^(?:[01]?|true|false|yes|no|on|off|none|auto)$/i;

/** Whether all of `value` is the secret, unlike a command or a rule that contains one. */
function isEntireValueSecret(name: string, value: string): boolean {
  if (BOOLEAN_LIKE.test(value) || value === REDACTED || isReference(value)) return false;
  const kind = classifyName(name);
  if (kind === 'password') return true;
  if (kind === 'key') return !/^\d{1,6}$/.test(value);
  if (kind === 'ambiguous') return isSecretValue(kind, 'literal', value);
  if (/headers$/i.test(name)) return value.split(/[=:,\s]/).some((part) => isSecretValue('ambiguous', 'literal', part));
  // A long random word is a key under any name. Ids and checksums are usually hexadecimal.
  const hasMixedCase = /[a-z]/.test(value) && /[A-Z]/.test(value);
  return /^[\w+/=-]{20,}$/.test(value) && hasMixedCase && !isHex(value) && looksRandom(value);
}

/** Whether the setting `name`, such as `PGPASSWORD`, has a secret anywhere in `value`. */
export function isSecretSetting(name: string, value: Json): boolean {
  if (typeof value === 'string') return isEntireValueSecret(name, value) || containsSecret(value);
  if (typeof value === 'number') return classifyName(name) === 'password' && value > 999;
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => isSecretSetting(name, item)) || containsSecret(value.join(' '));
  return Object.entries(value).some(([key, child]) => isSecretSetting(key, child));
}

/** Redacts only the secret, so that a command stays readable. */
export function redactSetting(name: string, value: string): string {
  return isEntireValueSecret(name, value) ? REDACTED : redactSecrets(value);
}

const JSON_STRING_MEMBER = /"([\w.-]{1,100})"(\s*:\s*)"((?:[^"\\\n]|\\.)*)"/g;

/** Like `redactSecrets`, for the text of a file that may be JSON settings. */
export function redactSettingsText(text: string): string {
  const redactMember = (member: string, name: string, colon: string, value: string): string =>
    isEntireValueSecret(name, value) ? `"${name}"${colon}"${REDACTED}"` : member;
  return redactSecrets(text.replace(JSON_STRING_MEMBER, redactMember));
}
