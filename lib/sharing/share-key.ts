// Creates, accepts and replaces the key that encrypts the master.
import { UserError } from '../utils/errors.ts';
import { computeKeyId, generateSecretKey } from './encryption.ts';
import { openSharedMaster, SHARE_KEY_FILE, type SharedMaster, type ShareKey } from './master.ts';

const KEY_SOURCE = 'Run baton sync key on a machine that has it';

export interface PreparedShareKey {
  key: ShareKey;
  /** The key was generated just now, and no other machine has it yet. */
  isNew?: boolean;
}

/** Validates `providedKey`, or generates a key on the first machine. It writes nothing. */
export async function prepareShareKey(master: SharedMaster, providedKey = ''): Promise<PreparedShareKey> {
  const { directory, key, expectedKey, keyProblem } = master;
  // A terminal may wrap the key, and an input method may convert it to full-width characters.
  const secretKey = providedKey
    .normalize('NFKC')
    .toUpperCase()
    .replace(/["'\s]/g, '');
  if (!secretKey) {
    if (!keyProblem) return key ? { key } : { key: await createShareKey(1), isNew: true };
    throw new UserError(
      'NOT_CONFIGURED',
      `Cannot share: ${directory} is encrypted with a key that this machine does not have. ${KEY_SOURCE}, ` +
        'then install in a terminal or set BATON_SHARE_KEY. If every copy is lost: baton sync key --new',
    );
  }

  // The library's error is not kept as the cause, because it may quote the key.
  const id = await computeKeyId(secretKey).catch(() => {
    const message = `The key is malformed: expected AGE-SECRET-KEY-1 and 58 characters. ${KEY_SOURCE}.`;
    throw new UserError('INVALID_ARGUMENT', message);
  });
  // A key that is entered before the master has arrived yields to any key that the master turns out to have.
  const info = expectedKey ?? { id, generation: 0, createdAt: Date.now() };
  if (id === info.id) return { key: { secretKey, info } };
  throw new UserError(
    'INVALID_ARGUMENT',
    `Wrong key: ${directory} is encrypted with another one. Nothing was changed. ${KEY_SOURCE}; ` +
      'if it is new, wait for your sync tool.',
  );
}

/** Generates a key that supersedes the master's. Every other machine stops sharing until it is given that key. */
export async function replaceShareKey(masterDirectory: string): Promise<ShareKey> {
  const { expectedKey } = await openSharedMaster(masterDirectory);
  const key = await createShareKey((expectedKey?.generation ?? 0) + 1);
  await SHARE_KEY_FILE.write(key);
  return key;
}

async function createShareKey(generation: number): Promise<ShareKey> {
  const secretKey = await generateSecretKey();
  return { secretKey, info: { id: await computeKeyId(secretKey), generation, createdAt: Date.now() } };
}
