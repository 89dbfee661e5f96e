// Recall on a failed command: adds what worked when this project last had the same error.
import type { HookInput } from '../../claude-code/hook-input.ts';
import type { HookReply } from '../../claude-code/run-hook.ts';
import type { EventSink } from '../../claude-code/transcript/events.ts';
import { loadHookProjectContext } from '../../context/project-context.ts';
import { discardError, logDebug } from '../../fs/debug-log.ts';
import { extractErrorLines, parseActions } from '../error-lines.ts';
import { formatFailureContext } from './recall.ts';
import { getRecallFilePath, readPrivacyVersion, readRecallFile } from './recall-file.ts';

export async function recallFix(input: HookInput): Promise<HookReply | undefined> {
  const skip = (reason: string): undefined => void logDebug('recall', 'no fix offered', { reason });
  const command = input.tool_input?.command;
  if (typeof command !== 'string' || !input.error || input.is_interrupt) return skip('not a failed command');
  const { app, project, isExcluded } = await loadHookProjectContext(input);
  if (isExcluded || !app.config.recall.enabled) return skip('off');
  const recallSet = await readRecallFile(getRecallFilePath(project.path));
  if (!recallSet?.isFor(project.path)) return skip('no recall file');
  if (recallSet.header.privacyVersion !== (await readPrivacyVersion())) return skip('outdated recall file');

  const item = recallSet.matchError(extractErrorLines(parseActions(command), input.error, true));
  if (!item) return skip('unknown error');
  // A subagent has a conversation of its own.
  if (!input.agent_id && item.sessionId === input.session_id) return skip('fixed in this session');
  const context = formatFailureContext(item, input.agent_id ? '' : await readHookContext(input));
  return context ? { context } : skip('already in the conversation');
}

/** Returns the text that hooks have recently added to the conversation. */
async function readHookContext({ transcript_path: path }: HookInput): Promise<string> {
  if (!path) return '';
  const { readTailEvents } = await import('../../claude-code/transcript/reader.ts');
  const texts: string[] = [];
  const sink: EventSink = { add: (event) => event.kind === 'context' && texts.push(event.text) };
  await readTailEvents(
    path,
    () => sink,
    () => true,
  ).catch(discardError('read transcript'));
  return texts.join('\n');
}
