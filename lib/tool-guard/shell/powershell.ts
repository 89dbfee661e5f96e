// A partial PowerShell parser that extracts commands. Using PowerShell's own parser would require spawning it.
import { createWordSet } from '../../utils/text.ts';
import { type ShellCommand, ShellVariables } from './command.ts';

const WHITESPACE = /(?:[ \t,]|`\r?\n|<#[\s\S]*?#>|#[^\n]*)+/y;
const PIPE = /\|(?!\|)\s*|\r?\n[ \t]*\|/y;
const SEPARATOR = /&&|\|\||[;&\r\n]/y;
const REDIRECT = /[\d*]?>>?(?:&\d)?/y;
const OPENING = /[$@]?\(|@?\{/y;
const LITERAL_STRING = /@'\r?\n([\s\S]*?)\r?\n'@|'((?:[^']|'')*)'/y;
const OPENING_QUOTE = /@"\r?\n|"/y;
const BARE = /(?:\$\{[^}]*\}|`[^\r\n]|(?![$@]\()[^\s,;|&(){}'"`>])+/y;
const ESCAPED = /`[\s\S]|""/y;

/** These start a statement that is not a command. Its bracketed blocks are parsed separately. */
const KEYWORDS = createWordSet(`if elseif else foreach for while do until switch try catch finally function filter param
  begin process end trap class throw exit break continue`);
/** `$r = …`, `[int]$n += …`, `$r=…`, and `name = …` in a hash table. */
const ASSIGNMENT = /^(?:\[[\w.[\]]+] ?)?\$?([\w:.]+) ?[+?]?= ?/;
const MAX_DEPTH = 50;

interface PowerShellWord {
  text: string;
  /** A string or a bracket. At the start of a statement it is a value, and is run only after `&`. */
  isValue: boolean;
}

class PowerShellSyntaxError extends Error {}

export function parsePowerShell(script: string): ShellCommand[] | undefined {
  try {
    return new PowerShellParser(script).readAll();
  } catch (error) {
    if (error instanceof PowerShellSyntaxError) return undefined;
    throw error;
  }
}

class PowerShellParser {
  private readonly commands: ShellCommand[] = [];
  private readonly variables = new ShellVariables();
  private position = 0;
  private depth = 0;

  constructor(private readonly source: string) {}

  readAll(): ShellCommand[] {
    this.readStatements(undefined);
    return this.commands;
  }

  private consume(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.source);
    if (match) this.position = pattern.lastIndex;
    return match;
  }

  /** Consumes input through `closer`, and returns the words of all statements in it. */
  private readStatements(closer: string | undefined): string[] {
    if (++this.depth > MAX_DEPTH) throw new PowerShellSyntaxError();
    const statements: string[][] = [];
    let upstream: ShellCommand | undefined;
    do {
      const start = this.position;
      const { words, writes } = this.readStatement();
      const command = { ...this.toCommand(words), writes, upstream };
      this.commands.push(command);
      statements.push(words.map(({ text }) => text));
      upstream = this.consume(PIPE) ? command : undefined;
      if (!upstream) this.consume(SEPARATOR);
      if (this.position === start && this.source[start] !== closer) throw new PowerShellSyntaxError();
    } while (this.source[this.position] !== closer);
    this.position++;
    this.depth--;
    return statements.flat();
  }

  private readStatement(): { words: PowerShellWord[]; writes: string[] } {
    const [words, writes]: [PowerShellWord[], string[]] = [[], []];
    for (;;) {
      this.consume(WHITESPACE);
      const isCall = (words.length === 0 || words.at(-1)?.text.endsWith('=')) && this.consume(/&(?!&)[ \t]*|\.[ \t]+/y);
      const redirect = this.consume(REDIRECT)?.[0];
      if (redirect?.includes('&')) continue;
      if (redirect) this.consume(WHITESPACE);
      const next = this.readWord();
      if (!next) return { words, writes };
      if (redirect) writes.push(...next.map(({ text }) => text));
      else words.push(...(isCall ? next.map(({ text }) => ({ text, isValue: false })) : next));
    }
  }

  /** Words in parentheses also count as arguments, as in `Remove-Item (Join-Path $HOME CLAUDE.md)`. */
  private readWord(): PowerShellWord[] | undefined {
    const opening = this.consume(OPENING)?.[0];
    if (opening) {
      const isBlock = opening.endsWith('{');
      const inner = this.readStatements(isBlock ? '}' : ')');
      return (isBlock ? ['{}'] : inner).map((text) => ({ text, isValue: true }));
    }
    const isValue = /^(?:@?["']|\$(?![\w:.]+=))/.test(this.source.slice(this.position, this.position + 100));
    const segments: string[] = [];
    for (let segment = this.readSegment(); segment !== undefined; segment = this.readSegment()) segments.push(segment);
    if (segments.length === 0) return undefined;
    return [{ text: segments.join(''), isValue }];
  }

  private readSegment(): string | undefined {
    const literal = this.consume(LITERAL_STRING);
    if (literal) return literal[1] ?? literal[2]?.replaceAll("''", "'");
    const quote = this.consume(OPENING_QUOTE)?.[0];
    if (quote) return this.readExpandingString(quote === '"' ? /"(?!")/y : /\r?\n"@/y);
    return this.consume(BARE)?.[0].replaceAll('`', '');
  }

  private readExpandingString(closing: RegExp): string {
    let text = '';
    while (!this.consume(closing)) {
      if (this.position >= this.source.length) throw new PowerShellSyntaxError();
      if (this.consume(/\$\(/y)) text += this.readStatements(')').join(' ');
      else text += this.consume(ESCAPED)?.[0].slice(1) ?? this.source[this.position++];
    }
    return text;
  }

  /** Converts a statement to a command. A bare value becomes `input` for the next pipeline stage. */
  private toCommand(statement: PowerShellWord[]): Pick<ShellCommand, 'words' | 'input'> {
    const { variable, words } = splitAssignment(statement);
    const texts = words.flatMap(({ text }) => this.variables.expand(text));
    if (variable) this.variables.set(variable, texts);
    const [first] = words;
    if (!first || KEYWORDS.has(first.text.toLowerCase())) return { words: [] };
    if (first.text.toLowerCase() === 'return') return this.toCommand(words.slice(1, MAX_DEPTH));
    return first.isValue ? { words: [], input: texts.join(' ') } : { words: texts };
  }
}

function splitAssignment(words: PowerShellWord[]): { variable?: string; words: PowerShellWord[] } {
  const index = words.slice(0, 3).findIndex(({ text }) => text.includes('='));
  const head = words.slice(0, index + 1).map(({ text }) => text);
  const match = ASSIGNMENT.exec(head.join(' '));
  if (!match) return { words };
  const text = head.join(' ').slice(match[0].length);
  // A value adjacent to its `=` is already unquoted. Only a single word can be a command.
  const attached = text ? [{ text, isValue: !/^[\w./\\-]+$/.test(text) }] : [];
  return { variable: match[1], words: [...attached, ...words.slice(index + 1)] };
}
