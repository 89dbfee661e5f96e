// `baton mail` runs without a permission prompt, so `--file` must not be able to read arbitrary files.
import { relative, resolve } from 'node:path';
import { CONFIG_DIR, isSubpath, toPosixPath } from '../fs/paths.ts';
import { formatByteSize, readText, resolveRealPath } from '../fs/read.ts';
import { decodeText } from '../utils/encoding.ts';
import { UserError } from '../utils/errors.ts';
import type { MailContext } from './context.ts';
import { MAX_FILE_BYTES } from './ledger/protocol.ts';

const TEXT_FILE_PATTERN = /\.(?:md|markdown|txt)$/i;

export interface MailAttachment {
  file: string;
  body: string;
}

/** `path` is relative to `cwd`, or `-` for stdin. */
export async function readAttachment(context: MailContext, path: string, cwd = process.cwd()): Promise<MailAttachment> {
  const { file, body } = await (path === '-'
    ? readStdinAttachment()
    : readProjectAttachment(context, resolve(cwd, path)));
  if (body.includes('\0')) throw new UserError('INVALID_FILE', `Cannot attach ${file}: it is binary, expected text.`);
  if (body.trim() === '') throw new UserError('INVALID_FILE', `Cannot attach ${file}: it is empty.`);
  return { file, body };
}

async function readStdinAttachment(): Promise<MailAttachment> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (byteCount > MAX_FILE_BYTES) {
      const limit = formatByteSize(MAX_FILE_BYTES);
      throw new UserError('LIMIT_EXCEEDED', `Cannot attach stdin: it is over the limit of ${limit}.`);
    }
  }
  return { file: 'stdin.md', body: decodeText(Buffer.concat(chunks), 'stdin') };
}

async function readProjectAttachment({ location }: MailContext, path: string): Promise<MailAttachment> {
  const [realPath, configDirectory] = await Promise.all([resolveRealPath(path), resolveRealPath(CONFIG_DIR)]);
  const root = [location.checkout, location.project.path].find((directory) => isSubpath(directory, realPath));
  // A session that was opened in the home directory has Claude Code's own files inside its project.
  const isClientFile = root && isSubpath(configDirectory, realPath) && !isSubpath(configDirectory, root);
  if (!root || isClientFile || !TEXT_FILE_PATTERN.test(realPath)) {
    throw new UserError(
      'FORBIDDEN',
      `Cannot attach ${path}: --file takes a Markdown or text file inside ${location.checkout}, or - for stdin.`,
    );
  }
  const body = await readText(realPath, MAX_FILE_BYTES);
  if (body === undefined) throw new UserError('NOT_FOUND', `Cannot attach ${path}: there is no such file.`);
  return { file: toPosixPath(relative(root, realPath)), body };
}
