// Classifies one command by its words alone.
import { createWordSet } from '../utils/text.ts';
import {
  changesProduction,
  classifyArguments,
  classifyHttpClient,
  classifyName,
  hasSafePrefix,
} from './classify-name.ts';
import {
  ALWAYS_RISKY_COMMANDS,
  DATA_ARGUMENT_PROGRAMS,
  matchesCommand,
  matchesProgram,
  type NormalizedCommand,
  normalizeCommand,
  READ_ONLY_PROGRAMS,
  RISKY_COMMANDS,
  SAFE_COMMANDS,
} from './command-patterns.ts';
import type { RiskCategory } from './risk-category.ts';
import { getProgramName, type ShellCommand } from './shell/command.ts';

const DRY_RUN_OPTION_PATTERN = /^(?:--(?:dry-?run(?:=(?:true|client|server))?|help|noop)|-whatif)$/i;

function isDryRun(program: string, args: readonly string[]): boolean {
  if (args.length === 1 && /^(?:--version|-[hv])$/.test(args[0] ?? '')) return true;
  if (/^g?make$/.test(program) && args.includes('-n')) return true;
  // npm passes only the options after `--` to a script, and runs the script despite its own `--dry-run`.
  const isNpmScript = program === 'npm' && args.includes('run');
  const effectiveArgs = isNpmScript ? args.slice(args.includes('--') ? args.indexOf('--') : args.length) : args;
  return effectiveArgs.some((arg) => DRY_RUN_OPTION_PATTERN.test(arg));
}

function hasDataArguments(program: string): boolean {
  return READ_ONLY_PROGRAMS.has(program) || DATA_ARGUMENT_PROGRAMS.has(program) || program.startsWith('get-');
}

/** Looks the command up in command-patterns.ts. `safe` ends the classification, `undefined` does not. */
export function classifyKnownCommand(program: string, args: readonly string[]): RiskCategory | 'safe' | undefined {
  const normalized = normalizeCommand(program, args);
  const matchesRule = ([, ...patterns]: readonly string[]): boolean =>
    patterns.some((pattern) => matchesCommand(pattern, normalized));
  if (matchesRule(ALWAYS_RISKY_COMMANDS)) return ALWAYS_RISKY_COMMANDS[0];
  const isSafe = SAFE_COMMANDS.some((pattern) => matchesCommand(pattern, normalized));
  if (isSafe || isDryRun(program, args)) return 'safe';
  return RISKY_COMMANDS.find(matchesRule)?.[0] ?? classifyHttpClient(program, args);
}

/** Classifies a command by its program name and subcommands. */
export function classifyCommandWords({ words, environment = [] }: ShellCommand): RiskCategory | undefined {
  const [first = '', ...args] = words;
  const program = getProgramName(first);
  const mayUseNetwork = !hasDataArguments(program) || program.startsWith('docker');
  if (mayUseNetwork && changesProduction([...environment, ...words])) return 'deploys';
  if (hasDataArguments(program)) return undefined;
  return (
    classifyName(first.replaceAll('\\', '/')) ??
    classifyArguments(program, args) ??
    classifyPlatformCommand(normalizeCommand(program, args))
  );
}

export function isReadOnlyCommand(program: string, args: readonly string[]): boolean {
  const subcommands = args.filter((arg) => !arg.startsWith('-')).slice(0, 2);
  const isQuery = (word: string): boolean => /^(?:ps|top|stats)$/.test(word) || hasSafePrefix(word);
  return READ_ONLY_PROGRAMS.has(program) || subcommands.some(isQuery);
}

/** Number of arguments of an unknown program that are searched for the name of a known program. */
const MAX_LEADING_ARGUMENTS = 6;

/**
 * Returns the command that an unknown wrapper appears to run: the words after `--`, as in `doppler run -- npm publish`,
 * or from the name of a known program, as in `retry 3 git push -f` and `yarn vercel --prod`.
 */
export function findNestedCommand(program: string, args: readonly string[]): string[] | undefined {
  if (program !== 'kubectl' && hasDataArguments(program)) return undefined;
  for (const [index, arg] of args.entries()) {
    if (arg === '--') return args.slice(index + 1);
    const isOwnSubcommand = /^(?:install|i|create|build|update|upgrade|up)$/.test(arg);
    if (isOwnSubcommand || (!arg.startsWith('-') && hasSafePrefix(arg))) break;
    const name = getProgramName(arg);
    const isKnown =
      PLATFORM_PROGRAMS.has(name) ||
      RISKY_COMMANDS.some(([, ...patterns]) => patterns.some((pattern) => matchesProgram(pattern, name)));
    const isLastWord = index === args.length - 1 && !/^(?:yarn|pnpm|bun)$/.test(program);
    if (index < MAX_LEADING_ARGUMENTS && isKnown && !isLastWord && !arg.includes('/')) return args.slice(index);
  }
  return undefined;
}

/** These have too many mutating subcommands to list, so every subcommand is risky unless known to be read-only. */
const PLATFORM_PROGRAMS =
  createWordSet(`aws gcloud az doctl oci ibmcloud aliyun hcloud linode-cli scw ncloud eb zappa amplify vercel
  vc netlify ntl wrangler firebase heroku dokku fly flyctl railway render koyeb cf scalingo clever convox deis zeabur
  upsun kamal argocd flux nomad fastlane`);

/** A subcommand that starts or ends with one of these is read-only or local: `list-stacks`, `apps:info`. */
const READ_ONLY_SUBCOMMANDS =
  createWordSet(`get list ls describe show view read info details status history log logs tail events top ps diff
  plan check validate wait scan query search head lookup presign print login logout auth whoami link unlink use switch
  context kubeconfig remote open init help version doctor docs pull download build types dev serve local mock emulators
  experiments proxy test tests lint lanes plugin`);
/** The word after one of these is a resource name, never a subcommand: `argocd app sync test`. */
const MUTATING_SUBCOMMANDS = createWordSet(
  'create update delete destroy remove rm set unset put sync start stop restart scale up upload',
);

function classifyPlatformCommand({ program, operands }: NormalizedCommand): RiskCategory | undefined {
  if (!PLATFORM_PROGRAMS.has(program) || !operands) return undefined;
  // A word after an option may be that option's value.
  for (const subcommand of operands.match(/(?<= )\S+/g) ?? operands.trim().split('\t')) {
    const words = subcommand.split(/[-:_]/);
    const [first = '', last = ''] = [words[0], words.at(-1)];
    if (MUTATING_SUBCOMMANDS.has(first) || MUTATING_SUBCOMMANDS.has(last)) break;
    if (READ_ONLY_SUBCOMMANDS.has(first) || READ_ONLY_SUBCOMMANDS.has(last)) return undefined;
  }
  return program === 'fastlane' ? 'publishes' : 'deploys';
}
