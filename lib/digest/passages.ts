// Converts a digest to search passages, for a session whose transcript is not on this machine.
import type { Digest } from './digest.ts';
import { CLAUDE_ROLES, filterSentences, formatSummaryLine, type SummaryRole } from './summary/summary.ts';

export interface DigestPassage {
  kind: 'title' | 'prompt' | 'reply' | 'decision' | 'file';
  text: string;
}

function getPassageKind(role: SummaryRole): DigestPassage['kind'] {
  if (['choice', 'plan', 'refusal'].includes(role)) return 'decision';
  return role === 'git' || CLAUDE_ROLES.has(role) ? 'reply' : 'prompt';
}

/** Returns the title, the conversation in order, the constraints, and then the edited files. */
export function listDigestPassages({ title, story, constraints = [], files }: Digest): DigestPassage[] {
  const rules = new Set(constraints.map(({ text }) => text));
  const conversation = filterSentences(story, ({ text }, role) => role !== 'remark' && !rules.has(text));
  return [
    ...(title ? [{ kind: 'title', text: title } as const] : []),
    ...conversation.map((line) => ({ kind: getPassageKind(line.role), text: formatSummaryLine(line) })),
    ...constraints.map(({ text }) => ({ kind: 'decision', text }) as const),
    ...files.map((text) => ({ kind: 'file', text }) as const),
  ];
}
