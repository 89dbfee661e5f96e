// The file format of the ledger. Each file is written once, by one writer, and is human-readable:
//   a first line, a blank line, one `name: JSON` line per field, a blank line, any attached text,
//   and a last line with the SHA-256 of all that. A partially synced file fails the checksum.
//
// Machines on different versions share a ledger. They ignore unknown fields but reject an unknown event kind or stall
// reason, so the format grows by optional fields only.
import * as z from 'zod/mini';
import { redactSecrets } from '../../secrets/secrets.ts';
import { sha256 } from '../../utils/hash.ts';
import { tryParseJson } from '../../utils/json.ts';
import { optionalBoolean, optionalNumber, optionalString, stringArray } from '../../utils/schemas.ts';
import { type ThreadEventKind, TRANSITIONS } from './lifecycle.ts';
import { addressSchema } from './mailbox.ts';
import { GRADES, ORIGINS } from './protocol.ts';

export const SIDES = ['receiver', 'sender'] as const;

/** Why the receiver is not working on a message. */
const STALL_REASONS = ['prompt', 'turn-ended', 'interrupted', 'api-error', 'closed', 'unreachable'] as const;

const createCommonFields = () => ({
  id: z.string(),
  at: z.number(),
  /** The session that wrote the record. */
  session: optionalString,
  pid: optionalNumber,
  /** The number of consecutive wake-ups since the user's last prompt. */
  hops: z.number(),
  /** The user's complete prompt or answer that contains the quote, and the question that it answered. */
  prompt: optionalString,
  question: optionalString,
  /** Everything that the user typed after `prompt`. */
  since: z.optional(z.array(z.object({ text: z.string(), question: optionalString }))),
  /** The earlier messages that `prompt` was evidence for, one line each. */
  usedFor: z.optional(stringArray),
  /** Why there is no `prompt`. */
  demotion: optionalString,
  /** The name and the content of the attachment. */
  file: optionalString,
  body: optionalString,
});

export const messageSchema = z.lazy(() =>
  z.object({
    ...createCommonFields(),
    expiresAt: z.number(),
    from: addressSchema,
    to: addressSchema,
    grade: z.literal(GRADES),
    origin: z.literal(ORIGINS),
    intent: z.string(),
    /** Whether the sender bypasses permissions. */
    bypasses: z.boolean(),
    /** The ids of all messages that one `send` created for several projects. */
    group: z.optional(stringArray),
    /** A SendMessage with no protocol line. It is only recorded, and expects no reply. */
    isPlain: optionalBoolean,
  }),
);

export const eventSchema = z.lazy(() =>
  z.object({
    ...createCommonFields(),
    side: z.literal(SIDES),
    kind: z.literal(Object.keys(TRANSITIONS) as ThreadEventKind[]),
    /** A logical clock, higher than that of every event that the writer had read. Wall clocks differ between machines. */
    order: z.number(),
    /** The reason, question, answer or summary. */
    text: optionalString,
    /** For `answered`: the `order` of the newest question that the user saw, or 0 if there was none. */
    replyTo: optionalNumber,
    grade: z.optional(z.literal(GRADES)),
    stall: z.optional(z.literal(STALL_REASONS)),
    /** For the stall `closed`: the process died without ending its session. */
    isCrash: optionalBoolean,
    /** The receiver's checkout and its HEAD. `returned` has a checkout only if the assignee worked in another worktree. */
    checkout: optionalString,
    commit: optionalString,
    /** The git tree of the working directory, and the changed files that it omits. Absent if there were no changes. */
    tree: optionalString,
    omittedPaths: z.optional(stringArray),
    /** The commits made for the message, newest first. */
    commits: z.optional(z.array(z.object({ hash: z.string(), subject: z.string(), isMerge: z.boolean() }))),
    diffStat: optionalString,
    /** Set if the work is in a worktree and not merged into the addressed checkout. A branch name or a commit hash. */
    unmergedBranch: optionalString,
    /** Claude Code's id for the native message that carries this one. */
    nativeId: optionalString,
  }),
);

export type MailSide = (typeof SIDES)[number];
export type StallReason = (typeof STALL_REASONS)[number];
export type MailAddress = z.infer<typeof addressSchema>;
export type MailMessage = z.infer<typeof messageSchema>;
export type ThreadEvent = z.infer<typeof eventSchema>;
/** The user's verified input, or why there is none. */
export type QuoteEvidence = Pick<ThreadEvent, 'prompt' | 'question' | 'since' | 'usedFor' | 'demotion'>;

/** Version 2 only adds fields and event kinds, but a version 1 reader would miss `since`, which can reverse `prompt`. */
const LEDGER_VERSION = 2;
const CHECKSUM_LABEL = '\nsha256: ';
const TIMESTAMP_FIELDS = ['at', 'expiresAt'];
const FREE_TEXT_FIELDS = ['intent', 'text', 'prompt', 'question', 'since', 'usedFor', 'commits'];

function redactJsonValue(key: string, value: unknown): unknown {
  return typeof value === 'string' && key !== 'hash' ? redactSecrets(value) : value;
}

/** Redacts secrets, because the ledger may be in a synced directory. */
export function formatRecord(firstLine: string, { body = '', ...fields }: MailMessage | ThreadEvent): string {
  const headerLines = Object.entries({ version: LEDGER_VERSION, ...fields }).flatMap(([name, value]) => {
    if (value === undefined) return [];
    const storedValue = TIMESTAMP_FIELDS.includes(name) ? new Date(value as number) : value;
    return `${name}: ${JSON.stringify(storedValue, FREE_TEXT_FIELDS.includes(name) ? redactJsonValue : undefined)}`;
  });
  const sections = [redactSecrets(firstLine), headerLines.join('\n'), redactSecrets(body.replace(/\r\n?/g, '\n'))];
  // Replace lone surrogates before computing the checksum, because they do not survive a UTF-8 round trip.
  const content = Buffer.from(sections.join('\n\n')).toString();
  return `${content}${CHECKSUM_LABEL}${sha256(content)}\n`;
}

/** Returns `undefined` for an incomplete file or a newer format version. Accepts CRLF, which git may have introduced. */
export function parseRecord<T>(fileText: string, schema: z.ZodMiniType<T>): T | undefined {
  const text = fileText.replaceAll('\r\n', '\n');
  const checksumIndex = text.lastIndexOf(CHECKSUM_LABEL);
  const content = text.slice(0, checksumIndex);
  const checksum = text.slice(checksumIndex + CHECKSUM_LABEL.length).trimEnd();
  if (checksumIndex < 0 || checksum !== sha256(content)) return undefined;

  const [, header = '', ...paragraphs] = content.split('\n\n');
  const record: Record<string, unknown> = {};
  for (const line of header.split('\n')) {
    const name = line.slice(0, line.indexOf(':'));
    const value = tryParseJson(line.slice(name.length + 1));
    record[name] = TIMESTAMP_FIELDS.includes(name) ? Date.parse(String(value)) : value;
  }
  record.body = paragraphs.join('\n\n') || undefined;
  return Number(record.version) <= LEDGER_VERSION ? schema.safeParse(record).data : undefined;
}

/** The ledger is untrusted input, and a hash from it must not become an option of git or a shell word. */
export function isGitHash(text: string | undefined): text is string {
  return /^[\da-f]{40,64}$/.test(text ?? '');
}
