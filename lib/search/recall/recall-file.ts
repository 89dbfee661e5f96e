// cache/recall/<hash of a directory>: what recall may offer there. See recall.ts for its content.
// It is outside the search index's directory, which Claude's sandbox may write to.

import { discardError } from '../../fs/debug-log.ts';
import { getBatonPath } from '../../fs/paths.ts';
import { readFile, statIfExists } from '../../fs/read.ts';
import { createMemorySource, Segment } from '../index/segment.ts';
import { getRecallPath, RecallSet, statPrivacyVersion } from './recall.ts';

export const RECALL_DIR: string = getBatonPath('cache', 'recall');

export function getRecallFilePath(directory: string): string {
  return getBatonPath(getRecallPath(directory));
}

/** Returns `undefined` for a file that is missing, corrupt or of another version. */
export function readRecallFile(path: string): Promise<RecallSet | undefined> {
  return readFile(path)
    .then((file) => file && new RecallSet(new Segment(createMemorySource(new Uint8Array(file.bytes)))))
    .catch(discardError('read recall file'));
}

export function readPrivacyVersion(): Promise<string> {
  return statPrivacyVersion((name) => statIfExists(getBatonPath(name)));
}
