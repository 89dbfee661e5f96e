// One small file per Claude Code process, which only that process's hooks write.

import * as z from 'zod/mini';
import { type ClientSession, canSeeProcesses } from '../claude-code/client-session.ts';
import { launchOptionsSchema } from '../claude-code/launch-flags.ts';
import { discardError } from '../fs/debug-log.ts';
import { defineJsonFile } from '../fs/json-file.ts';
import { joinPath } from '../fs/paths.ts';
import { readDirectory } from '../fs/read.ts';
import { removeFile } from '../fs/write.ts';
import type { Project, ProjectLocation } from '../projects/project.ts';
import { MINUTE } from '../utils/dates.ts';
import { getProcessStartTime, isProcessAlive } from '../utils/processes.ts';
import { optionalBoolean, optionalNumber, optionalString, stringArray } from '../utils/schemas.ts';
import { CLIENT_RECORDS_DIR, listHintedSessions, removeShellHints } from './shell-hints.ts';

const MAX_CLOSED_PER_PROJECT = 8;

const createClientRecordSchema = () =>
  z.object({
    pid: z.number(),
    /** The process's start time, which distinguishes it from a later one with the same id. */
    startMark: optionalString,
    session: z.string(),
    transcript: optionalString,
    project: z.string(),
    projectKey: z.string(),
    /** The directory where it was opened or has moved to, and the root of that worktree. */
    folder: optionalString,
    checkout: optionalString,
    hasMoved: optionalBoolean,
    /** The checkouts that this session has moved away from. */
    left: z.optional(stringArray),
    isAttended: z.boolean(),
    /** Set if it was opened before the install, and therefore does not watch for mail. */
    isDeaf: optionalBoolean,
    launch: z.optional(launchOptionsSchema),
    /** Hashes of its scheduled prompts. */
    scheduled: z.optional(stringArray),
    briefedAt: z.number(),
    endedAt: optionalNumber,
  });

const CLIENT_RECORD_FILE = defineJsonFile({
  path: (name: string) => joinPath(CLIENT_RECORDS_DIR, name),
  version: 1,
  schema: createClientRecordSchema,
  durability: 'cache',
});

export type ClientRecord = z.infer<ReturnType<typeof createClientRecordSchema>>;

type WorkingLocation = Pick<ProjectLocation, 'project' | 'checkout'> & { directory: string };

function getFileName(record: ClientRecord): string {
  return `${record.projectKey}.${record.pid}.json`;
}

async function readRecords(matchesName: (name: string) => boolean): Promise<ClientRecord[]> {
  const names = await readDirectory(CLIENT_RECORDS_DIR).catch(discardError('list client records', []));
  const matchingNames = names.filter((name) => name.endsWith('.json') && matchesName(name));
  const records = await Promise.all(matchingNames.map((name) => CLIENT_RECORD_FILE.read(name)));
  return records.filter((record) => record !== undefined).sort((a, b) => b.briefedAt - a.briefedAt);
}

/** Returns the records of running and recently closed clients, newest first. */
export function listClientRecords(project?: Pick<Project, 'key'>): Promise<ClientRecord[]> {
  return readRecords((name) => name.startsWith(project?.key ?? ''));
}

export async function findClientRecord({ pid, session }: ClientSession): Promise<ClientRecord | undefined> {
  if (!session) return undefined;
  const records = await readRecords((name) => !pid || name.endsWith(`.${pid}.json`));
  return records.find((record) => record.session === session);
}

/** Returns the last record of this process. After `/clear`, it names the previous session. */
export async function findPreviousClientRecord({ pid }: ClientSession): Promise<ClientRecord | undefined> {
  const [record] = pid ? await readRecords((name) => name.endsWith(`.${pid}.json`)) : [];
  const isThisProcess = record && isProcessAlive(record.pid, record.briefedAt, record.startMark);
  // Without a start time, only a recent end distinguishes it from an earlier process with the same id.
  return isThisProcess && (record.startMark || Date.now() - (record.endedAt ?? Date.now()) < MINUTE)
    ? record
    : undefined;
}

export function createClientRecord(
  location: WorkingLocation,
  client: ClientSession,
  transcript?: string,
  before?: ClientRecord,
): ClientRecord | undefined {
  const { session, pid = process.ppid, isAttended } = client;
  if (!session) return undefined;
  // A compaction continues the same session.
  const { left, scheduled, launch } = before?.session === session ? before : ({} as Partial<ClientRecord>);
  const inherited = { left, scheduled, launch, hasMoved: before?.hasMoved };
  return {
    pid,
    startMark: getProcessStartTime(pid),
    session,
    transcript,
    ...getLocationFields(location),
    ...inherited,
    isAttended,
    briefedAt: Date.now(),
  };
}

function getLocationFields({
  project,
  directory,
  checkout,
}: WorkingLocation): Pick<ClientRecord, 'project' | 'projectKey' | 'folder' | 'checkout'> {
  return { project: project.path, projectKey: project.key, folder: directory, checkout };
}

export function getClientCheckout(record: ClientRecord): string {
  return record.checkout ?? record.project;
}

/** Returns `record` after a move to `location`, as with `/cd`. */
export function relocateClientRecord(location: WorkingLocation, record: ClientRecord): ClientRecord {
  const left = [...new Set([...(record.left ?? []), getClientCheckout(record)])].filter(
    (path) => path !== location.checkout,
  );
  return { ...record, ...getLocationFields(location), hasMoved: true, left };
}

async function removeClientRecord(record: ClientRecord): Promise<void> {
  await removeFile(joinPath(CLIENT_RECORDS_DIR, getFileName(record)));
}

/** Reads the record again first, because an asynchronous hook may outlast its session. */
export async function updateClientRecord(
  client: ClientSession,
  update: (record: ClientRecord) => ClientRecord,
): Promise<void> {
  const before = await findClientRecord(client);
  if (!before) return;
  const after = update(before);
  await writeClientRecord(after);
  if (after.projectKey !== before.projectKey) await removeClientRecord(before);
}

export function writeClientRecord(record: ClientRecord): Promise<void> {
  return CLIENT_RECORD_FILE.write(record, getFileName(record));
}

export function isClientRunning(record: ClientRecord): boolean {
  return (
    record.endedAt === undefined &&
    (!canSeeProcesses() || isProcessAlive(record.pid, record.briefedAt, record.startMark))
  );
}

export function hasCrashed(record: ClientRecord): boolean {
  return record.endedAt === undefined && !isClientRunning(record);
}

/** Marks crashed clients as ended, and removes all but each project's most recent closed records. */
export async function pruneClientRecords(): Promise<void> {
  const [hintedSessions, records] = [await listHintedSessions(), await listClientRecords()];
  const open = new Set(records.filter(isClientRunning).map(({ session }) => session));
  for (const session of hintedSessions) if (!open.has(session)) await removeShellHints(session);
  const closed = records.filter((record) => !isClientRunning(record));
  const now = Date.now();
  const countsByProject = new Map<string, number>();
  for (const record of closed.sort((a, b) => (b.endedAt ?? now) - (a.endedAt ?? now))) {
    const newerCount = countsByProject.get(record.projectKey) ?? 0;
    countsByProject.set(record.projectKey, newerCount + 1);
    if (newerCount >= MAX_CLOSED_PER_PROJECT) await removeClientRecord(record);
    else if (record.endedAt === undefined) await writeClientRecord({ ...record, endedAt: now });
  }
}

export async function recordSessionEnd(client: ClientSession): Promise<void> {
  const ending = updateClientRecord(client, (record) => ({ ...record, endedAt: Date.now() }));
  await Promise.all([ending, client.session && removeShellHints(client.session)]);
}
