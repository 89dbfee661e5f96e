// Baton's copy of node.exe. A batch file cannot search for Node as a shell script can, and version managers move it.
import { copyFileSync, linkSync, utimesSync } from 'node:fs';
import { discardError, logDiscardedError } from '../../fs/debug-log.ts';
import { getBatonPath } from '../../fs/paths.ts';
import { pathExists, readDirectory } from '../../fs/read.ts';
import { removeFile, renameWithRetry, withTempFile } from '../../fs/write.ts';
import { getCommandOutput } from '../../utils/programs.ts';
import { isOlderVersion } from '../../utils/text.ts';
import { type CheckResult, createPass, createWarning } from '../doctor/finding.ts';
import { SPARE_NODE_NAME } from './launchers.ts';

const NODE_COPY_PATH = getBatonPath('runtime', 'node.exe');
const SPARE_COPY_PATH = getBatonPath('runtime', SPARE_NODE_NAME);
const REPLACED_SUFFIX = '.old';

interface NodeExecutable {
  version: string;
  path: string;
}

/** Runs the executable, because a version manager puts only a shim on PATH. */
async function queryNode(node: string): Promise<NodeExecutable | undefined> {
  const script = '[process.version, process.execPath].join("\\n")';
  const output = await getCommandOutput(node, ['-p', script], { timeout: 30_000 });
  const [version, path] = output?.split('\n') ?? [];
  return version && path ? { version, path } : undefined;
}

/** Returns the newer of the running Node, which may be the copy, and the one on PATH. */
export async function findNewestNode(): Promise<NodeExecutable> {
  const onPath = await queryNode('node');
  const running = { version: process.version, path: process.execPath };
  return onPath && isOlderVersion(running.version, onPath.version) ? onPath : running;
}

export async function copyNode(): Promise<void> {
  const [newest, copy] = await Promise.all([findNewestNode(), queryNode(NODE_COPY_PATH)]);
  if (copy?.version !== newest.version || !(await pathExists(SPARE_COPY_PATH))) {
    await replaceExecutable(SPARE_COPY_PATH, (temporaryPath) => copyFileSync(newest.path, temporaryPath));
    await replaceExecutable(NODE_COPY_PATH, (temporaryPath) => linkOrCopy(SPARE_COPY_PATH, temporaryPath));
  }
  // The modification time records when the copy was last the newest. The briefing reports its age.
  utimesSync(NODE_COPY_PATH, new Date(), new Date());
  // A replaced copy that is still running is deleted by the next install.
  const replacedNames = (await readDirectory(getBatonPath('runtime'))).filter((name) => name.endsWith(REPLACED_SUFFIX));
  for (const name of replacedNames) await removeFile(getBatonPath('runtime', name)).catch(discardError('delete Node'));
}

function linkOrCopy(source: string, destination: string): void {
  try {
    linkSync(source, destination);
  } catch (error) {
    logDiscardedError('link Node', error);
    copyFileSync(source, destination);
  }
}

/** Windows cannot overwrite a running executable, but can rename it. On failure the old one is moved back. */
function replaceExecutable(path: string, create: (temporaryPath: string) => void): Promise<void> {
  return withTempFile(path, async (temporaryPath) => {
    create(temporaryPath);
    const replacedPath = (await pathExists(path)) ? `${path}.${Date.now()}${REPLACED_SUFFIX}` : undefined;
    if (replacedPath) await renameWithRetry(path, replacedPath);
    try {
      await renameWithRetry(temporaryPath, path);
    } catch (error) {
      if (replacedPath) await renameWithRetry(replacedPath, path);
      throw error;
    }
  });
}

export async function checkNodeCopy(): Promise<CheckResult> {
  const [newest, copy] = await Promise.all([findNewestNode(), queryNode(NODE_COPY_PATH)]);
  if (!copy) return createWarning("Baton's copy of node.exe is missing", 'baton install');
  if (!isOlderVersion(copy.version, newest.version)) return createPass(`${copy.version}, in Baton's own copy`);
  return createWarning(`Baton's copy is ${copy.version}, and this machine has ${newest.version}`, 'baton install');
}
