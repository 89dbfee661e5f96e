// Built as baton.cjs, the only file that Node is started on: `baton.cjs --hook NAME` or `baton.cjs COMMAND`.
// It runs that entry's chunks from V8's code cache, which saves 0.9 of an empty Node script. Node's own compile cache
// is 0.4 slower, and needs Node 22.
import { constants, readFileSync, renameSync, rm, unlinkSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

/** The commands that have an entry of their own. Defined by scripts/bundle.ts. */
declare const FREQUENT_COMMANDS: string[];

/** A cache holds only the functions that have run. So the first runs extend it, and later a random sample of runs. */
const WARM_UP_RUNS = 3;
const REFRESH_PROBABILITY = 0.02;
/** A cache file starts with a four-byte checksum and the number of runs that have extended it. */
const HEADER_BYTES = 5;

/**
 * V8 crashes on a corrupt cache, so a checksum mismatch is a cache miss. With this flag V8 verifies the cache itself,
 * and zlib, which loads slowly under any V8 flag, is not needed.
 */
function computeChecksum(data: Buffer): number {
  return process.execArgv.includes('--verify-snapshot-checksum') ? 0 : require('node:zlib').crc32(data);
}

function readCodeCache(path: string): { cachedData?: Buffer; runCount: number } {
  try {
    const bytes = readFileSync(path, { flag: constants.O_NONBLOCK as unknown as string });
    const cachedData = bytes.subarray(HEADER_BYTES);
    if (bytes.readUInt32LE(0) === computeChecksum(cachedData)) return { cachedData, runCount: bytes.readUInt8(4) };
  } catch {
    // A missing or unreadable file is a cache miss.
  }
  return { runCount: 0 };
}

function writeCodeCache(path: string, data: Buffer, runCount: number): void {
  const temporaryPath = `${__dirname}/compiled/.${process.pid}.baton-tmp`;
  try {
    const header = Buffer.alloc(HEADER_BYTES, runCount);
    header.writeUInt32LE(computeChecksum(data));
    writeFileSync(temporaryPath, Buffer.concat([header, data]), { mode: 0o600 });
    renameSync(temporaryPath, path);
  } catch {
    // Baton is not installed, or its directory is read-only or full. The next run compiles from source again.
    rm(temporaryPath, () => {});
  }
}

const pendingCacheWrites: (() => void)[] = [];

function compileChunk(fileName: string): Script {
  const source = readFileSync(`${__dirname}/${fileName}`, 'utf8');
  // A chunk ends with the hash of its source. V8 accepts a cache only under the flags that it was created with.
  const cachePath = `${__dirname}/compiled/${source.slice(-13, -1)}.${process.execArgv.join().length}`;
  const { cachedData, runCount } = readCodeCache(cachePath);
  const script = new Script(source, { filename: fileName, cachedData });
  if (runCount < WARM_UP_RUNS || script.cachedDataRejected || Math.random() < REFRESH_PROBABILITY) {
    pendingCacheWrites.push(() =>
      writeCodeCache(cachePath, script.createCachedData(), Math.min(runCount + 1, WARM_UP_RUNS)),
    );
  }
  return script;
}

const chunks = new Map<string, { exports: object }>();

/** The `require` that chunks receive. */
function requireChunk(id: string): object {
  if (!id.startsWith('./')) return require(id);
  const chunk = chunks.get(id) ?? { exports: {} };
  if (!chunks.has(id)) {
    chunks.set(id, chunk);
    compileChunk(id).runInThisContext()(requireChunk, chunk, chunk.exports);
  }
  return chunk.exports;
}

process.on('exit', () => {
  for (const write of pendingCacheWrites) write();
});

const [command = '', hook] = process.argv.slice(2);
const cliEntry = FREQUENT_COMMANDS.includes(command) ? `cli-${command}` : 'cli';
const entry = command === '--hook' ? hook : cliEntry;
try {
  // Confirms to the shell launcher that this Node starts. See lib/install/unix/launchers.ts.
  if (entry === 'session-start') unlinkSync(`${__dirname}/starting`);
} catch {
  // A concurrent start has deleted it, or the launcher is the one for Windows.
}
(requireChunk(`./${entry}.cjs`) as { main(): void }).main();
