// Separates an MCP server's definition from its secrets. Each secret becomes a `${VARIABLE}` reference, which
// Claude Code expands from the environment, so the synced definition works as it is once the variables are set.
import { classifyName } from '../secrets/names.ts';
import { findSecrets } from '../secrets/secrets.ts';
import { redactSetting } from '../secrets/settings.ts';
import { looksRandom, REDACTED } from '../secrets/values.ts';
import { getAtPath, isObject, type Json, type JsonObject } from '../utils/json.ts';
import { escapeRegExp } from '../utils/text.ts';

const VARIABLE_PATTERN = /\$\{(\w+)\}/g;
/** The value of any other header is withheld, since headers mostly authenticate. */
const PUBLIC_HEADER_PATTERN = /^(?:accept(?:-\w+)?|content-type|user-agent|mcp-protocol-version)$/i;
const HEADER_VALUE_PATTERN = /^((?:Bearer|Basic|Token) )?(.+)$/is;
const URL_PASSWORD_PATTERN = /(?<=:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g;
/** A connection string without a scheme: `root:PASSWORD@tcp(db:3306)/app`. */
const DSN_PASSWORD_PATTERN = /(?<=^[\w.-]+:)[^\s/]+(?=@[\w.-]+[(:/])/;
const DEFAULT_VALUE_PATTERN = /\$\{(\w+):-([^}]+)\}/g;
const QUERY_PARAMETER_PATTERN = /(?<=[?&;]([\w.-]+)=)[^&;#\s]+/g;
/** A key in a URL's path or in a positional argument has no name, and is recognised by its randomness. */
const LONG_TOKEN_PATTERN = /[\w+-]{16,}=*/g;

interface SeparatedServer {
  definition: JsonObject;
  /** The withheld values, by variable name. */
  secrets: Map<string, string>;
}

/** Wherever `template`, the master's definition, has a variable, the local value is withheld whatever it looks like. */
export function separateSecrets(serverName: string, server: JsonObject, template?: Json): SeparatedServer {
  const secrets = new Map<string, string>();
  const withhold = (variable: string, secret: string, suffix = 1): string => {
    if (secret.includes('${')) return secret;
    const name = suffix === 1 ? variable : `${variable}_${suffix}`;
    if ((secrets.get(name) ?? secret) !== secret) return withhold(variable, secret, suffix + 1);
    secrets.set(name, secret);
    return `\${${name}}`;
  };
  const withholdAs = (label: string, secret: string): string => withhold(createVariableName(serverName, label), secret);

  function separateHeader(name: string, value: string): string {
    if (PUBLIC_HEADER_PATTERN.test(name)) return value;
    return value.replace(HEADER_VALUE_PATTERN, (_, scheme = '', secret) => scheme + withholdAs(name, secret));
  }

  function separateText(label: string, text: string, variable = createVariableName(serverName, label)): string {
    if (text && redactSetting(label, text) === REDACTED) return withhold(variable, text);
    const withoutUrlSecrets = text
      .replace(URL_PASSWORD_PATTERN, (password) => withholdAs('password', password))
      .replace(DSN_PASSWORD_PATTERN, (password) => withholdAs('password', password))
      .replace(QUERY_PARAMETER_PATTERN, (value, name) => (isSecretParameter(name) ? withholdAs(name, value) : value));
    const withoutKnownSecrets = findSecrets(withoutUrlSecrets).reduceRight(
      (result, { start, end }) => result.slice(0, start) + withholdAs('', result.slice(start, end)) + result.slice(end),
      withoutUrlSecrets,
    );
    return withoutKnownSecrets.replace(LONG_TOKEN_PATTERN, (token, offset: number, whole: string) => {
      const isVariableName = whole.slice(0, offset).endsWith('${');
      return !isVariableName && looksRandom(token) ? withholdAs('', token) : token;
    });
  }

  function separateArgument(argument: string, previous: Json | undefined): string {
    const flag = /^--?([\w-]+)$/.exec(String(previous))?.[1] ?? '';
    const [, header, gap, headerValue] =
      (/^(?:H|headers?)$/.test(flag) && /^([\w-]+)(:\s*)(.*)$/s.exec(argument)) || [];
    if (header) return header + gap + separateHeader(header, headerValue ?? '');
    if (/^(?:u|user)$/.test(flag)) return argument.replace(/(?<=:).+/, (password) => withholdAs('password', password));
    const [, prefix, name, value] = /^(-{0,2}([\w-]+)=)(.*)$/s.exec(argument) ?? [];
    if (prefix) return prefix + separateText(name ?? '', value ?? '');
    return separateText(argument.startsWith('-') ? '' : flag, argument);
  }

  function separate(value: Json, path: string[], templateValue: Json | undefined, previous?: Json): Json {
    if (Array.isArray(value)) {
      // An index identifies an argument only while the lists have the same length.
      const templates = Array.isArray(templateValue) && templateValue.length === value.length ? templateValue : [];
      return value.map((item, index) => separate(item, path, templates[index], value[index - 1]));
    }
    if (isObject(value)) {
      const separateMember = (key: string, member: Json): Json =>
        separate(member, [...path, key], getAtPath(templateValue, [key]));
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, separateMember(key, member)]));
    }
    if (typeof value !== 'string') return value;
    const captured = typeof templateValue === 'string' && matchTemplate(templateValue, value);
    if (captured) {
      for (const [variable, secret] of captured) secrets.set(variable, secret);
      return templateValue;
    }
    const [section, key = section ?? ''] = path;
    const text = value.replace(DEFAULT_VALUE_PATTERN, (reference, variable: string, fallback: string) => {
      const isSecret =
        section === 'headers' || [variable, key].some((name) => redactSetting(name, fallback) !== fallback);
      if (isSecret) secrets.set(variable, reference);
      return isSecret ? `\${${variable}}` : reference;
    });
    if (section === 'args') return separateArgument(text, previous);
    if (section === 'headers') return separateHeader(key, text);
    return section === 'env' && /^\w+$/.test(key) ? separateText(key, text, key) : separateText(key, text);
  }

  return { definition: separate(server, [], template) as JsonObject, secrets };
}

/** Replaces the variables that `secrets` has a value for. */
export function restoreSecrets(definition: Json, secrets: Map<string, string>): Json {
  const restore = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(VARIABLE_PATTERN, (text, name) => secrets.get(name) ?? text) : value;
  return JSON.parse(JSON.stringify(definition), restore);
}

/** Returns the variables that `definition` uses and gives no default for. */
export function listVariables(definition: Json): string[] {
  return [...new Set([...JSON.stringify(definition).matchAll(VARIABLE_PATTERN)].map(([, name = '']) => name))];
}

/** Returns the value that each variable of `template` has in `text`, if `text` is an expansion of it. */
function matchTemplate(template: string, text: string): [variable: string, value: string][] | undefined {
  const variables = [...template.matchAll(VARIABLE_PATTERN)].map(([, name = '']) => name);
  if (variables.length === 0 || variables.length > 4 || text.includes('${')) return undefined;
  const literals = template.split(/\$\{\w+\}/).map(escapeRegExp);
  const match = new RegExp(`^${literals.join('(.+?)')}$`, 's').exec(text);
  return match ? variables.map((variable, index) => [variable, match[index + 1] ?? '']) : undefined;
}

function isSecretParameter(name: string): boolean {
  return classifyName(name) !== undefined || /^(?:sig|signature|code)$/i.test(name);
}

/** The name marks its value as a secret, so that it is also withheld if the user sets it in `env` of settings.json. */
function createVariableName(serverName: string, label: string): string {
  const name = `${serverName}_${classifyName(label) ? label : 'secret'}`.toUpperCase().replace(/\W+/g, '_');
  return /^\d/.test(name) ? `MCP_${name}` : name;
}
