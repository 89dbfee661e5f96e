// The machines that share through the master, and which key encrypts their files.
import * as z from 'zod/mini';
import type { AppContext } from '../context/app-context.ts';
import { defineJsonFile, type VersionedJsonFile } from '../fs/json-file.ts';
import { getBatonPath, joinPath } from '../fs/paths.ts';
import { pathExists, readDirectory } from '../fs/read.ts';
import { compact, memoize } from '../utils/collections.ts';
import { stringArray } from '../utils/schemas.ts';
import {
  getSharedDirectory,
  getSharingMasterDirectory,
  KEY_INFO_FILE_NAME,
  MACHINE_DIRECTORY_PATTERN,
} from './layout.ts';
import { MachineDirectory } from './machine-directory.ts';
import { KEY_INFO_FORMAT, type ShareKeyInfo } from './shared-files.ts';

const MAX_MACHINES = 17;

export const SHARING_IDENTITY_PATH: string = getBatonPath('sharing.json');
export const SHARE_KEY_PATH: string = getBatonPath('share-key.json');

export interface SharingIdentity {
  /** This machine's directory in the master. */
  folder: string;
  /**
   * The random tokens of this machine's last two lists. A machine that was set up by copying `~/.claude` starts with
   * the directory of its original. Whichever then finds a token that it did not write moves to a new directory.
   */
  tokens: string[];
}

export const SHARING_IDENTITY_FILE: VersionedJsonFile<SharingIdentity> = defineJsonFile({
  path: SHARING_IDENTITY_PATH,
  version: 1,
  durability: 'durable',
  schema: () => z.object({ folder: z.string(), tokens: stringArray }),
});

export interface ShareKey {
  /** An age identity. */
  secretKey: string;
  info: ShareKeyInfo;
}

export const SHARE_KEY_FILE: VersionedJsonFile<ShareKey> = defineJsonFile({
  path: SHARE_KEY_PATH,
  version: 1,
  durability: 'durable',
  schema: () => z.object({ secretKey: z.string(), info: KEY_INFO_FORMAT.getSchema() }),
});

export interface SharedMaster {
  directory: string;
  identity?: SharingIdentity;
  /** The other machines. */
  peers: MachineDirectory[];
  /** This machine's key, right or wrong. */
  key?: ShareKey;
  /** The key that every machine must use. Absent while the master is not encrypted. */
  expectedKey?: ShareKeyInfo;
  keyProblem?: 'missing' | 'wrong';
}

export async function openSharedMaster(directory: string, requiresKey = false): Promise<SharedMaster> {
  const sharedDirectory = getSharedDirectory(directory);
  const [identity, key, names] = await Promise.all([
    SHARING_IDENTITY_FILE.read(),
    SHARE_KEY_FILE.read(),
    readDirectory(sharedDirectory),
  ]);
  const peers: MachineDirectory[] = [];
  const keysInUse: ShareKeyInfo[] = [];
  // One file at a time: each read that blocks occupies one of Node's few threads.
  for (const name of names.filter((name) => MACHINE_DIRECTORY_PATTERN.test(name)).slice(0, MAX_MACHINES)) {
    const path = joinPath(sharedDirectory, name);
    const { content: info } = await new MachineDirectory(path).read(KEY_INFO_FILE_NAME, KEY_INFO_FORMAT);
    if (info) keysInUse.push(info);
    const encryption = info && { secretKey: info.id === key?.info.id ? key.secretKey : undefined };
    if (path !== identity?.folder) peers.push(new MachineDirectory(path, encryption));
  }

  // A replacement key wins. Of two first keys the older wins: the other was made before the master had arrived.
  const [expectedKey] = compact(...keysInUse, key?.info).sort(
    (a, b) => b.generation - a.generation || a.createdAt - b.createdAt,
  );
  const master = { directory, identity, peers, key, expectedKey };
  if (!key) return expectedKey || requiresKey ? { ...master, keyProblem: 'missing' } : master;
  return key.info.id === expectedKey?.id ? master : { ...master, keyProblem: 'wrong' };
}

/** Shared by all callers, so that a master that blocks occupies only one thread. */
export const checkMasterExists: (directory: string) => Promise<boolean> = memoize(pathExists);

/** Opens the master once for each context. Resolves to `undefined` while sharing is off or the master is unmounted. */
export const getSharedMaster: (app: AppContext) => Promise<SharedMaster | undefined> = memoize(async ({ config }) => {
  const directory = getSharingMasterDirectory(config);
  if (!directory || !(await checkMasterExists(directory))) return undefined;
  return openSharedMaster(directory, config.sync.shareTranscripts);
});

/** Once this machine has a key, only a holder of that key may change its auto memory and its open decisions. */
export function listAuthenticatedPeers({ peers, expectedKey }: SharedMaster): MachineDirectory[] {
  return expectedKey ? peers.filter(({ encryption }) => encryption?.secretKey) : peers;
}
