import { forEachChild, parse, type Redirection, type SyntaxNode, type Word } from 'unbash';
import { type ShellCommand, ShellVariables } from './command.ts';

/** Each level of `$(…)` is parsed again, so deep nesting takes quadratic time. */
const MAX_NESTING = 8;

/** Returns the simple commands of `script` in execution order, or `undefined` if it cannot be parsed. */
export function parseBash(script: string): ShellCommand[] | undefined {
  const commands: ShellCommand[] = [];
  const variables = new ShellVariables();
  let hasErrors = false;

  // Bash splits an unquoted variable at its spaces.
  const expandWord = ({ text, value }: Word): string[] =>
    variables.expand(value).flatMap((word) => (/^\$\{?\w+}?$/.test(text) ? word.split(' ') : word));
  const addCommand = (words: string[], redirects: readonly Redirection[], environment?: string[]): void => {
    const getRedirectTargets = (operator: RegExp): string[] =>
      redirects.flatMap((redirect) =>
        redirect.type === 'Redirect' && operator.test(redirect.operator) && redirect.target
          ? expandWord(redirect.target)
          : [],
      );
    // `sh < x` is `cat x | sh`.
    const [file] = getRedirectTargets(/^<$/);
    const upstream = file ? { words: ['cat', file], writes: [] } : undefined;
    const input = redirects.map(getHereText).find(Boolean);
    commands.push({ words, environment, writes: getRedirectTargets(/>/), input, upstream });
  };

  const visit = (node: SyntaxNode, nesting: number): void => {
    hasErrors ||= nesting > MAX_NESTING || (node.type === 'Script' && Boolean(node.errors?.length));
    if (hasErrors) return;
    if (node.type === 'Pipeline') {
      let upstream: ShellCommand | undefined;
      for (const stage of node.commands) {
        visit(stage, nesting);
        const last = commands.at(-1);
        if (last && last !== upstream) last.upstream ??= upstream;
        upstream = last;
      }
      return;
    }
    if (node.type === 'For') variables.set(node.name.value, node.wordlist?.map(({ value }) => value) ?? []);
    forEachChild(node, (child) => visit(child, child.type === 'Script' ? nesting + 1 : nesting));
    if (node.type === 'Assignment') {
      const words = node.value.type === 'Word' ? [node.value] : node.value.elements;
      variables.set(node.name, words.flatMap(expandWord));
    }
    if (node.type === 'Redirected') addCommand([], node.redirects);
    if (node.type === 'Command') {
      const words = [node.name ?? [], node.args].flat();
      addCommand(
        words.flatMap((word) => (word.type === 'Word' ? expandWord(word) : word.text)),
        node.redirects,
        node.prefix.flatMap((item) => (item.type === 'Assignment' ? item.text : [])),
      );
    }
  };

  visit(parse(script), 0);
  return hasErrors ? undefined : commands;
}

function getHereText(redirect: Redirection): string | undefined {
  if (redirect.type === 'HereDoc') return redirect.body.text;
  return redirect.type === 'HereString' ? redirect.target?.value : undefined;
}
