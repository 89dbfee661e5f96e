// Resolves a project name to an address.
import { isAbsolute } from 'node:path';
import { listLiveSessions } from '../claude-code/live-sessions.ts';
import { getDirectorySlug, isSessionFile, TRANSCRIPTS_DIR } from '../claude-code/transcript/files.ts';
import { listIncludedProjects } from '../context/app-context.ts';
import { loadProjectContext } from '../context/project-context.ts';
import { discardError } from '../fs/debug-log.ts';
import { expandPath, joinPath, normalizeName } from '../fs/paths.ts';
import { readDirectory, statIfExists } from '../fs/read.ts';
import { createProject } from '../projects/project.ts';
import { mapConcurrent } from '../utils/async.ts';
import { compact } from '../utils/collections.ts';
import { UserError } from '../utils/errors.ts';
import { formatList } from '../utils/text.ts';
import { createAddress, formatAddress, isLocalAddress, type MailContext } from './context.ts';
import { addressFile } from './ledger/mailbox.ts';
import type { MailAddress } from './ledger/records.ts';

/** The number of transcripts per directory whose `cwd` is read. */
const TRANSCRIPT_SAMPLE_SIZE = 20;
const MAX_CANDIDATES_LISTED = 30;

interface AddressedCheckout {
  address: MailAddress;
  isWorktree: boolean;
}

/** Returns every published address, of all machines, except the excluded ones. */
export async function readAddressBook({ app, ledgerDirectory }: MailContext): Promise<MailAddress[]> {
  const fileNames = await readDirectory(joinPath(ledgerDirectory, 'projects'));
  const keys = fileNames.flatMap((name) => /^([\da-f]{16})\.json$/.exec(name)?.[1] ?? []);
  const addresses = await mapConcurrent(keys, (key) =>
    addressFile.read(ledgerDirectory, key).catch(discardError('read mail address')),
  );
  return compact(...addresses).filter(({ path }) => !app.isExcluded(path));
}

/** Returns the address of the checkout that contains `directory`, unless it is deleted or excluded. */
export async function findAddress(context: MailContext, directory: string): Promise<MailAddress | undefined> {
  return (await resolveCheckouts(context, [directory]))[0]?.address;
}

/** For `--all`: returns the main checkout of every other project on this machine. */
export async function listProjectAddresses(context: MailContext): Promise<MailAddress[]> {
  const directories = await listKnownDirectories(context, await readAddressBook(context));
  return (await resolveCheckouts(context, directories))
    .filter(({ address, isWorktree }) => !isWorktree && address.path !== context.location.project.path)
    .map(({ address }) => address);
}

/** Resolves a comma-separated list. The whole list is tried first, because a name may contain a comma. */
export async function resolveAddresses(context: MailContext, list: string): Promise<MailAddress[]> {
  const names = compact(...list.split(/[,、，]/).map((name) => name.trim()));
  const isSingleName =
    names.length === 0 ||
    names[0] === list ||
    (await findMatchingAddresses(context, list, await readAddressBook(context))).length > 0;
  const addresses = await mapConcurrent(isSingleName ? [list] : names, (name) => resolveAddress(context, name), 1);
  return [...new Map(addresses.map((address) => [address.key, address])).values()];
}

/** `target` is a name from `projects`, a directory name, a path suffix or a path, optionally with `@machine`. */
export async function resolveAddress(context: MailContext, target: string): Promise<MailAddress> {
  const { app, ownAddress } = context;
  const addressBook = await readAddressBook(context);
  const matches = await findMatchingAddresses(context, target, addressBook);
  const formatCandidate = (address: MailAddress): string => `${formatAddress(context, address)} (${address.path})`;
  const formatCandidates = (addresses: MailAddress[]): string =>
    formatList(addresses.map(formatCandidate), MAX_CANDIDATES_LISTED);
  if (matches.length > 1) {
    throw new UserError('AMBIGUOUS', `"${target}" is ambiguous. Give the path of one: ${formatCandidates(matches)}`);
  }
  if (matches[0]?.key === ownAddress.key) {
    throw new UserError('INVALID_ARGUMENT', `"${target}" is this project itself, expected another project.`);
  }
  if (matches[0]) return matches[0];

  const localCheckouts = await resolveCheckouts(context, await listKnownDirectories(context, addressBook));
  // In a ledger that is not shared, another machine name can only be an earlier name of this machine.
  const remoteAddresses = app.config.mail.dir ? addressBook.filter((address) => !isLocalAddress(context, address)) : [];
  const candidates = [...localCheckouts.map(({ address }) => address), ...remoteAddresses].filter(
    ({ key }) => key !== ownAddress.key,
  );
  const hint = candidates.length > 0 ? `Known projects: ${formatCandidates(candidates)}` : 'Give its path.';
  throw new UserError('NOT_FOUND', `No project "${target}" is known. ${hint}`);
}

/** An address may come from another operating system, so both separators count. */
function normalizeForMatching(text: string): string {
  return normalizeName(text).replaceAll('\\', '/');
}

async function findMatchingAddresses(
  context: MailContext,
  target: string,
  addressBook: MailAddress[],
): Promise<MailAddress[]> {
  const { app } = context;
  const machine = addressBook
    .map((address) => address.machine)
    .find((name) => normalizeName(target).endsWith(`@${normalizeName(name)}`));
  const name = machine ? target.slice(0, -machine.length - 1) : target;
  const suffix = `/${normalizeForMatching(name).replace(/^\/|\/$/g, '')}`;
  const hasSuffix = (path: string): boolean => `/${normalizeForMatching(path)}`.endsWith(suffix);
  if (machine && machine !== app.machineName) {
    return addressBook.filter((address) => address.machine === machine && hasSuffix(address.path));
  }

  const isPath = isAbsolute(name) || /^[.~](?:$|\.?[\\/])|^\.\.$/.test(name);
  const alias = app.aliases.find((candidate) => normalizeName(candidate.name) === normalizeName(name));
  const exactPath = isPath ? expandPath(name, process.cwd()) : alias?.path;
  if (exactPath) return compact(await findAddress(context, exactPath));

  const knownDirectories = await listKnownDirectories(context, addressBook);
  const unregisteredDirectories = await findUnregisteredDirectories(suffix.split('/').at(-1) ?? '', knownDirectories);
  const directories = [...knownDirectories, ...unregisteredDirectories].filter(hasSuffix);
  const checkouts = await resolveCheckouts(context, directories);
  // A project takes precedence over a worktree of the same name, and over a project that had the name before a move.
  const preferred = checkouts.filter(({ address, isWorktree }) => !isWorktree && hasSuffix(address.path));
  return (preferred.length > 0 ? preferred : checkouts).map(({ address }) => address);
}

async function listKnownDirectories(context: MailContext, addressBook: MailAddress[]): Promise<string[]> {
  const directories = [
    ...addressBook.filter((address) => isLocalAddress(context, address)).map(({ path }) => path),
    ...listIncludedProjects(context.app).flatMap(({ path, checkouts }) => [path, ...checkouts]),
    ...(await listLiveSessions()).map(({ cwd }) => cwd),
  ];
  return [...new Set(directories)];
}

/** Returns the directories called `name` that Claude Code has run in, but not since Baton was installed. */
async function findUnregisteredDirectories(name: string, knownDirectories: string[]): Promise<string[]> {
  const knownSlugs = new Set(knownDirectories.map(getDirectorySlug));
  // A slug that contains `--` may be shared by several directories with non-ASCII names.
  const slugs = (await readDirectory(TRANSCRIPTS_DIR)).filter(
    (slug) =>
      slug.toLowerCase().endsWith(`-${getDirectorySlug(name)}`) && (!knownSlugs.has(slug) || slug.includes('--')),
  );
  const directories = new Set<string | undefined>();
  for (const slug of slugs) {
    const { readFirstField } = await import('../claude-code/transcript/reader.ts');
    const fileNames = (await readDirectory(joinPath(TRANSCRIPTS_DIR, slug))).filter(isSessionFile);
    for (const fileName of fileNames.slice(0, TRANSCRIPT_SAMPLE_SIZE)) {
      const transcript = joinPath(TRANSCRIPTS_DIR, slug, fileName);
      directories.add(await readFirstField(transcript, 'cwd').catch(discardError('read transcript directory')));
    }
  }
  return compact(...directories);
}

/** Returns the distinct checkouts that contain `directories` today, without deleted and excluded ones. */
async function resolveCheckouts({ app }: MailContext, directories: string[]): Promise<AddressedCheckout[]> {
  const checkouts = await mapConcurrent([...new Set(directories)], async (directory) => {
    const { checkout, project, isExcluded } = await loadProjectContext(directory);
    // A removed worktree must not resolve to the repository around it.
    const hasMoved = project.formerPaths.includes(directory);
    if (isExcluded || !(await statIfExists(hasMoved ? checkout : directory))?.isDirectory()) return [];
    return { address: createAddress(createProject(checkout), app.machineName), isWorktree: checkout !== project.path };
  });
  return [...new Map(checkouts.flat().map((checkout) => [checkout.address.key, checkout])).values()];
}
