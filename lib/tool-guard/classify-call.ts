// Classifies a tool call by its risk of being irreversible.
import type { ToolCall } from '../claude-code/permission-prompt.ts';
import { type Config, getMasterDirectory } from '../config/config.ts';
import { resolveRealPath } from '../fs/read.ts';
import { createWordSet } from '../utils/text.ts';
import { classifyHttpRequest, classifyName, hasSafePrefix, isWriteMethod, splitIdentifier } from './classify-name.ts';
import { classifyScript, type ScriptContext } from './classify-script.ts';
import { findFirstRisk, type RiskCategory } from './risk-category.ts';
import { isRuleFile, resolveShellPath } from './rule-files.ts';
import { parseBash } from './shell/bash.ts';

/** Returns `undefined` for a call that needs no approval. Only for the tools that the guard's hook matches. */
export async function classifyToolCall(
  { tool, input, cwd }: ToolCall,
  config: Config,
): Promise<RiskCategory | undefined> {
  const context = { cwd, masterDirectory: getMasterDirectory(config), depth: 0, counts: { commands: 0 } };
  const command = typeof input.command === 'string' ? input.command : undefined;
  const path = input.file_path ?? input.notebook_path;
  const isListed = (text: string): boolean =>
    config.mail.irreversible.some((pattern) => matchesUserPattern(pattern, text));

  if (tool.startsWith('mcp__')) {
    return isListed(tool) || (command && isListed(command)) ? 'isListed' : classifyMcpCall(tool, input, context);
  }
  if (tool === 'Artifact') return isReadAction(input) ? undefined : 'publishes';
  // These two schedule a prompt that later runs unguarded.
  if (tool === 'RemoteTrigger') return isReadAction(input) ? undefined : 'actsForYou';
  if (tool === 'CronCreate') return input.durable ? 'actsForYou' : undefined;
  if (typeof path === 'string') {
    const isRule = isRuleFile(path, context) || isRuleFile(await resolveRealPath(resolveShellPath(path, cwd)), context);
    return isRule ? 'changesRules' : undefined;
  }
  if (command === undefined) return tool === 'Monitor' ? undefined : 'isUnchecked';
  const risk = await classifyScript(command, tool === 'PowerShell' ? 'powershell' : 'bash', context);
  return risk ?? (isListed(command) && !isMailOnlyScript(command) ? 'isListed' : undefined);
}

function isReadAction({ action }: ToolCall['input']): boolean {
  return typeof action === 'string' && /^(?:get|list|read)/.test(action);
}

/** The text of a mail report may mention a listed command without running it. */
function isMailOnlyScript(script: string): boolean {
  const commands = parseBash(script);
  return commands?.every(({ words }) => words[0] === 'cat' || (words[0] === 'baton' && words[1] === 'mail')) ?? false;
}

/** Matches an unanchored `mail.irreversible` pattern, in which `*` is a wildcard. */
function matchesUserPattern(pattern: string, text: string): boolean {
  const subject = text.toLowerCase().replace(/[ \t]+/g, ' ');
  let offset = 0;
  for (const part of pattern.toLowerCase().split('*')) {
    const index = subject.indexOf(part, offset);
    if (index < 0) return false;
    offset = index + part.length;
  }
  return true;
}

const READ_VERBS = createWordSet(
  'get list read search find query fetch retrieve describe view show inspect lookup doc docs info tree',
);
const WRITE_VERBS =
  createWordSet(`create update delete remove set put post send write edit add apply destroy install uninstall
  upgrade scale restart patch merge reset capture confirm cancel finalize execute run trigger move`);

/** The risk of a mutating MCP tool whose server or tool name contains one of these words. */
const RISKY_SUBJECTS: [RiskCategory, RegExp][] = [
  ['pays', /\b(?:stripe|paypal|square|toss\w*|portone|payments?|refunds?|charges?|payouts?|transfers?|invoices?)\b/],
  ['publishes', /\b(?:releases?|tweets?|twitter|bluesky|mastodon|wordpress)\b/],
  ['deploys', /\b(?:deployments?|kubernetes|k s|kubectl|helm|terraform|pulumi|argocd|aws|azure|gcp|gcloud)\b/],
  ['deploys', /\b(?:vercel|netlify|cloudflare|heroku|railway|render|fly|migration)\b/],
];

/** Returns every leaf of `value`, with its field name as lower-case words. */
function flattenFields(value: unknown, name = ''): [name: string, value: string][] {
  if (typeof value !== 'object' || value === null) return [[splitIdentifier(name).join(' '), String(value)]];
  if (!Array.isArray(value)) return Object.entries(value).flatMap(([key, child]) => flattenFields(child, key));
  return value.flatMap((item) => flattenFields(item, name));
}

/** Classifies an MCP tool call by the tool's name and input. */
async function classifyMcpCall(tool: string, input: object, context: ScriptContext): Promise<RiskCategory | undefined> {
  const fields = flattenFields(input);
  const getFieldValues = (pattern: RegExp): string[] =>
    fields.flatMap(([name, value]) => (pattern.test(name) ? value : []));
  const isFlagSet = (pattern: RegExp): boolean => getFieldValues(pattern).includes('true');

  const commands = getFieldValues(/^(?:(?:cli|shell) )?(?:commands?|cmd|command line)$/);
  const args = getFieldValues(/^(?:args|arguments|argv)$/).join(' ');
  const contentRisk =
    (await findFirstRisk(commands, (command) => classifyScript(`${command} ${args}`, 'bash', context))) ??
    (await findFirstRisk(getFieldValues(/^(?:code|script)$/), (code) => classifyScript(code, 'code', context)));
  if (contentRisk || commands.length > 0 || isFlagSet(/^dry run$/)) return contentRisk;

  // A multi-purpose tool takes its operation from an input field.
  const actions = [tool.split('__').at(-1) ?? '', ...getFieldValues(/^(?:action|operation|method|operation name)$/)];
  const verbs = actions.flatMap(splitIdentifier);
  const isMutating = verbs.some((verb) => WRITE_VERBS.has(verb));
  if (!isMutating && (verbs.some((verb) => READ_VERBS.has(verb)) || actions.every(hasSafePrefix))) return undefined;

  const paths = getFieldValues(/(?:path|paths|file|files|filename|file name|source|destination|target)$/);
  if (paths.some((path) => isRuleFile(path, context))) return 'changesRules';
  if (verbs.includes('push') && isFlagSet(/^force/)) return 'forcePushes';
  if (getFieldValues(/^(?:status|state)$/).some((status) => /^publish(?:ed)?$/.test(status))) return 'publishes';
  if (isFlagSet(/^publish(?:ed)?$/)) return 'publishes';
  const workflows = getFieldValues(/^workflow/).map((name) => name.replace(/\.ya?ml$/, ''));
  const urls = getFieldValues(/^(?:url|endpoint)$/);
  const isWriteRequest = actions.some(isWriteMethod);
  const words = [...splitIdentifier(tool), ...verbs].join(' ');
  return (
    [...actions, ...workflows].map(classifyName).find(Boolean) ??
    urls.map((url) => classifyHttpRequest(url, isWriteRequest)).find(Boolean) ??
    (isMutating ? RISKY_SUBJECTS.find(([, subject]) => subject.test(words))?.[0] : undefined)
  );
}
