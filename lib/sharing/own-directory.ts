// Claims, prunes and withdraws this machine's directory in the master.
import { basename, dirname } from 'node:path';
import { discardError } from '../fs/debug-log.ts';
import { joinPath } from '../fs/paths.ts';
import { readDirectory, resolveRealPath, statIfExists } from '../fs/read.ts';
import { removeDirectory, removeFile } from '../fs/write.ts';
import { getErrorMessage, UserError } from '../utils/errors.ts';
import {
  createRandomId,
  formatMachineLabel,
  getSharedDirectory,
  getTranscriptsDirectory,
  KEY_INFO_FILE_NAME,
} from './layout.ts';
import { ENCRYPTED_SUFFIX, MachineDirectory } from './machine-directory.ts';
import { SHARING_IDENTITY_FILE, SHARING_IDENTITY_PATH, type ShareKey } from './master.ts';
import { readUnencryptedList } from './remote-marks.ts';
import { KEY_INFO_FORMAT, type SharedFileFormat } from './shared-files.ts';

const MANAGED_FILE_PATTERN = /\.(?:list|recent|digest|memory|pinned|age|baton-tmp)$/;

/** Returns the path of a directory that only this machine writes. */
export async function claimOwnDirectory(masterDirectory: string, machineName: string): Promise<string> {
  const sharedDirectory = getSharedDirectory(masterDirectory);
  const label = formatMachineLabel(machineName);
  const identity = await SHARING_IDENTITY_FILE.read();
  const name = basename(identity?.folder ?? '');
  if (identity && dirname(identity.folder) === sharedDirectory && name.startsWith(`${label}.`)) {
    const list = await readUnencryptedList(new MachineDirectory(identity.folder));
    const isOnlyWriter = !list || identity.tokens.includes(list.token ?? '');
    const isLink = (await resolveRealPath(identity.folder)) !== joinPath(await resolveRealPath(sharedDirectory), name);
    if (isOnlyWriter && !isLink) return identity.folder;
  } else if (identity) {
    // The machine was renamed or the master has moved. If the master was moved as a whole, the old files are in it.
    await withdrawSharedFiles().catch(discardError('withdraw from previous master'));
    await removeDirectory(joinPath(sharedDirectory, name));
  }
  const path = joinPath(sharedDirectory, `${label}.${createRandomId()}`);
  await SHARING_IDENTITY_FILE.write({ folder: path, tokens: [] });
  return path;
}

/** Declares `key` as the directory's key, after deleting whatever another key encrypted. */
export async function enableEncryption(path: string, { info, secretKey }: ShareKey): Promise<MachineDirectory> {
  const directory = new MachineDirectory(path, { secretKey });
  const { content: declared } = await directory.unencrypted.read(KEY_INFO_FILE_NAME, KEY_INFO_FORMAT);
  if (declared?.id !== info.id) {
    await removeDirectory(getTranscriptsDirectory(path));
    await pruneFiles(path, (name) => !name.endsWith(ENCRYPTED_SUFFIX));
    await directory.unencrypted.write(KEY_INFO_FILE_NAME, info);
  }
  return directory;
}

/** Deletes Baton's files for which `isExpected` returns false. Returns the names that remain. */
export async function pruneFiles(path: string, isExpected: (name: string) => boolean): Promise<Set<string>> {
  const remaining = new Set<string>();
  for (const name of await readDirectory(path)) {
    if (MANAGED_FILE_PATTERN.test(name) && !isExpected(name)) await removeFile(joinPath(path, name));
    else remaining.add(name);
  }
  return remaining;
}

/** Writes the file only if its content differs, so that the sync tool has nothing to upload. `undefined` deletes it. */
export async function writeIfChanged<T extends object>(
  directory: MachineDirectory,
  name: string,
  format: SharedFileFormat<T>,
  content: T | undefined,
): Promise<void> {
  if (!content) return void (await removeFile(directory.getStoredPath(name)));
  const { content: stored } = await directory.read(name, format);
  // Parsing puts the keys in the schema's order, as in `stored`.
  const serialize = (value: unknown): string =>
    JSON.stringify({ ...format.getSchema().safeParse(value).data, writtenAt: 0 });
  if (!stored || serialize(stored) !== serialize(content)) await directory.write(name, content);
}

/** Removes everything that this machine has shared. */
export async function withdrawSharedFiles(): Promise<void> {
  const path = (await SHARING_IDENTITY_FILE.read())?.folder;
  if (!path) return;
  try {
    // On an unmounted drive the files still exist.
    const masterDirectory = dirname(dirname(path));
    if (!(await statIfExists(masterDirectory))) throw new Error(`${masterDirectory} does not exist`);
    await removeDirectory(path);
  } catch (cause) {
    throw new UserError(
      'COMMAND_FAILED',
      `Cannot remove this machine's shared sessions in ${path}: ${getErrorMessage(cause)}. ` +
        'Mount the master, then run: baton install --no-share',
      { cause },
    );
  }
  await removeFile(SHARING_IDENTITY_PATH);
}
