// Recall on prompts. It runs in the mod because starting Node would add 55 ms to each prompt.
// It only connects lib/search/recall/recall.ts to the client; Baton's background job writes the file that it reads.
import { createMemorySource, Segment } from '../lib/search/index/segment.ts';
import { formatPromptContext, getRecallPath, RecallSet, statPrivacyVersion } from '../lib/search/recall/recall.ts';
import type { Engine, On } from './mod-api.ts';
import { type BatonRuntime, findRuntime } from './runtime.ts';

/** A prompt normally waits a few milliseconds. This bounds the wait on a stalled disk. */
const PROMPT_TIMEOUT_MS = 150;
/** The update must not compete with the client's launch. */
const UPDATE_DELAY_MS = 3000;
const UPDATE_TIMEOUT_MS = 600_000;
/** Typed in a terminal, on a phone, or in an editor; not a notification, a schedule or a peer's message. */
const USER_ORIGINS = ['composer', 'bridge', 'sdk'];

interface PromptSubmission {
  text: string;
  origin: { kind: string };
  context?: readonly string[];
}

let pendingRuntime: Promise<BatonRuntime | undefined> | undefined;
let loaded: { version: string; recallSet: Promise<RecallSet> } | undefined;
let lastUpdateVersion: string | undefined;

// An error leaves recall silent, and the mod has no log to write it to.
export function registerRecall(on: On): void {
  on<object>('session.start', async ($, event, next) => {
    $.clock.after(UPDATE_DELAY_MS, () => updateRecallFile($).catch(() => {}));
    // The first match reads the file, compiles the patterns and loads the segmenter, so the first prompt need not.
    findContext($, 'warm up 準備 준비').catch(() => {});
    return next(event);
  });

  on<PromptSubmission>('prompt.submit', async ($, event, next) => {
    if (!USER_ORIGINS.includes(event.origin.kind)) return next(event);
    const pendingContext = findContext($, event.text).catch(() => undefined);
    const context = await Promise.race([pendingContext, $.clock.sleep(PROMPT_TIMEOUT_MS)]);
    return next(context ? { ...event, context: [...(event.context ?? []), context] } : event);
  });
}

async function findContext($: Engine, prompt: string): Promise<string | undefined> {
  pendingRuntime ??= findRuntime($);
  // `/cd` changes the directory.
  const [runtime, directory] = await Promise.all([pendingRuntime, $.session.root()]);
  if (!runtime) return undefined;
  const recallSet = await loadRecallSet($, `${runtime.directory}/${getRecallPath(directory)}`).catch(() => undefined);
  if (recallSet?.isFor(directory)) {
    const items = recallSet.matchPrompt(prompt);
    if (items.length === 0) return undefined;
    const [version, messages] = await Promise.all([readPrivacyVersion($, runtime), $.session.messages({ as: 'api' })]);
    if (version === recallSet.header.privacyVersion)
      return formatPromptContext(items, prompt + JSON.stringify(messages));
  }
  $.clock.after(UPDATE_DELAY_MS, () => updateRecallFile($).catch(() => {}));
  return undefined;
}

async function loadRecallSet($: Engine, path: string): Promise<RecallSet> {
  const { size, mtimeMs } = await $.fs.stat(path);
  const version = `${path} ${size} ${mtimeMs}`;
  if (loaded?.version !== version) loaded = { version, recallSet: readRecallSet($, path) };
  return loaded.recallSet;
}

async function readRecallSet($: Engine, path: string): Promise<RecallSet> {
  const { base64 } = await $.fs.read(path, { as: 'bytes' });
  const bytes = (Uint8Array as unknown as { fromBase64(text: string): Uint8Array }).fromBase64(base64);
  return new RecallSet(new Segment(createMemorySource(bytes)));
}

function readPrivacyVersion($: Engine, runtime: BatonRuntime): Promise<string> {
  return statPrivacyVersion((name) => $.fs.stat(`${runtime.directory}/${name}`).catch(() => undefined));
}

/** Runs once for each directory and privacy version, since a project with nothing to recall never has a file. */
async function updateRecallFile($: Engine): Promise<void> {
  // The client may have outlived an uninstall, so the runtime is looked up again.
  const [runtime, directory] = await Promise.all([findRuntime($), $.session.root()]);
  const version = runtime && `${await readPrivacyVersion($, runtime)} ${directory}`;
  if (!runtime || version === lastUpdateVersion) return;
  lastUpdateVersion = version;
  const options = { cwd: runtime.directory, env: { NODE_OPTIONS: '' }, timeoutMs: UPDATE_TIMEOUT_MS };
  await $.process.run([...runtime.argv, '--hook', 'recall-update', directory], options);
}
