// Presents a tool call in the user's terms. A field that no presenter consumes is displayed as it is, so a field that
// Claude Code adds later is never hidden.
import { isAbsolute, relative } from 'node:path';
import { structuredPatch } from 'diff';
import { PLAN_TOOL, type ToolCall } from '../claude-code/permission-prompt.ts';
import { discardError } from '../fs/debug-log.ts';
import { abbreviateHome, isSubpath } from '../fs/paths.ts';
import { MB, pathExists, readFile } from '../fs/read.ts';
import { CALL_MESSAGES, FIELD_LABELS } from '../messages/board-items.ts';
import type { LocalizedText } from '../messages/language.ts';
import { normalizeProse } from './action-items.ts';
import type { TextBlock } from './view/model.ts';

/** Bounds the time of a diff. Beyond it, both texts are displayed in full. */
const MAX_EDIT_DISTANCE = 2000;
const MAX_EXISTING_FILE_BYTES = MB;

interface CallDisplay {
  title: LocalizedText;
  blocks: TextBlock[];
}

/** Returns a string field of the call, and marks it as displayed. */
type ConsumeField = (name: string) => string;

export async function describeCall(call: ToolCall): Promise<CallDisplay> {
  const remainingFields = new Map(Object.entries(call.input));
  const consume: ConsumeField = (name) => {
    const value = remainingFields.get(name);
    return typeof value === 'string' && remainingFields.delete(name) ? value : '';
  };
  const display = await presentKnownTool(call, consume);
  if (!display) {
    const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(call.tool) ?? [];
    return { title: CALL_MESSAGES.useTool(name ? `${name} (${server})` : call.tool), blocks: listRawFields(call) };
  }
  const otherBlocks = [...remainingFields].flatMap(([name, value]): TextBlock | [] => {
    const label = new Map<string, LocalizedText>(Object.entries(FIELD_LABELS)).get(name);
    // The label of a known flag states what it does when set.
    if (label && typeof value === 'boolean') return value ? { label } : [];
    return { label: label ?? name, text: formatValue(value) };
  });
  return { title: display.title, blocks: [...display.blocks, ...otherBlocks] };
}

export function listRawFields({ input }: ToolCall): TextBlock[] {
  return Object.entries(input).map(([name, value]) => ({ label: name, text: formatValue(value) }));
}

async function presentKnownTool({ tool, cwd }: ToolCall, consume: ConsumeField): Promise<CallDisplay | undefined> {
  const createPathBlock = (path: string): TextBlock => {
    const isInside = isAbsolute(path) && isSubpath(cwd, path) && !path.includes('..');
    return { label: CALL_MESSAGES.file, text: isInside ? relative(cwd, path) : abbreviateHome(path) };
  };
  switch (tool) {
    case 'Bash':
    case 'PowerShell':
      return { title: CALL_MESSAGES.runCommand, blocks: [{ text: consume('command') }] };
    case 'Edit': {
      const diff = createDiffBlock(consume('old_string'), consume('new_string'));
      return { title: CALL_MESSAGES.editFile, blocks: [createPathBlock(consume('file_path')), diff] };
    }
    case 'Write': {
      const [path, content] = [consume('file_path'), consume('content')];
      const existing = await readFile(path, MAX_EXISTING_FILE_BYTES).catch(discardError('read file to overwrite'));
      const title = (await pathExists(path)) ? CALL_MESSAGES.overwriteFile : CALL_MESSAGES.createFile;
      const contentBlock = { label: CALL_MESSAGES.content, text: content };
      const body = existing ? createDiffBlock(existing.bytes.toString(), content) : contentBlock;
      return { title, blocks: [createPathBlock(path), body] };
    }
    case 'Read':
      return { title: CALL_MESSAGES.readFile, blocks: [createPathBlock(consume('file_path'))] };
    case 'WebFetch':
      return { title: CALL_MESSAGES.fetchPage, blocks: [{ text: consume('url') }] };
    case 'WebSearch':
      return { title: CALL_MESSAGES.searchWeb, blocks: [{ text: consume('query') }] };
    case PLAN_TOOL:
      // The path of the plan's own file has no effect on what is approved.
      consume('planFilePath');
      return { title: CALL_MESSAGES.approvePlan, blocks: [{ text: normalizeProse(consume('plan').trimEnd()) }] };
    default:
      return undefined;
  }
}

function createDiffBlock(oldText: string, newText: string): TextBlock {
  // With a newline appended, a changed final newline appears as an empty line rather than as a marker.
  const options = { context: 3, maxEditLength: MAX_EDIT_DISTANCE };
  const patch = structuredPatch('', '', `${oldText}\n`, `${newText}\n`, undefined, undefined, options);
  const prefixLines = (prefix: string, text: string): string => prefix + text.replaceAll('\n', `\n${prefix}`);
  const text = patch
    ? patch.hunks.map(({ lines }) => lines.join('\n')).join('\n@@\n')
    : `${prefixLines('-', oldText)}\n${prefixLines('+', newText)}`;
  return { label: CALL_MESSAGES.changes, text, isDiff: true };
}

function formatValue(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, undefined, 2);
}
