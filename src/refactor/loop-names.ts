import type { Node } from '../tree/node.js';
import { binderOf } from '../tree/expression.js';
import { forEachReference, rootOf } from '../model/references.js';
import { isIdentifier } from '../syntax/quote.js';

/** Names that Terraform gives a meaning, or that would read as if it did. */
const RESERVED =
  /^(var|local|module|data|path|terraform|count|each|self|resource|ephemeral|for|in|if|true|false|null)$/;

/** `zones` to `zone`; undefined for a word that is no plural. */
export function singular(word: string): string | undefined {
  if (word.endsWith('indices')) return `${word.slice(0, -4)}ex`;
  if (/[^aeiou]ies$/.test(word)) return `${word.slice(0, -3)}y`;
  if (/(ss|x|ch|sh|alias)es$/.test(word) && !word.endsWith('caches')) return word.slice(0, -2);
  return /\w[^s_]s$/.test(word) && !/(status|alias|dns|aws)$/.test(word) ? word.slice(0, -1) : undefined;
}

/**
 * A name for a new loop variable that hides nothing that these nodes use, no loop variable around them, and no resource
 * type of their module, which the new loop may be about to name.
 */
export function loopName(wanted: string, ...nodes: readonly Node[]): string {
  const used = new Set<string>();
  for (const { syntax } of nodes) forEachReference(syntax, (_, root) => used.add(root));
  const isTaken = (name: string): boolean =>
    used.has(name) || nodes.some((node) => node.module.model.uses(name) || binderOf(name, node.syntaxPath));
  // The `vpc` of `aws_vpc` reads better than a number would.
  const noun = wanted.replace(/^[^_]*_/, '');
  const isType = nodes.some((node) => node.module.model.uses(wanted));
  return freeName(isType ? noun : wanted, { has: isTaken });
}

/** A name for a new loop variable that is none of these. */
export function freeName(wanted: string, taken: Pick<ReadonlySet<string>, 'has'>): string {
  const stem = isIdentifier(wanted) && !RESERVED.test(wanted) ? wanted : 'item';
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}${n}`;
  return name;
}

/** Every name that some code starts a reference with, or declares for a loop. */
export function namesIn(node: Node): Set<string> {
  const names = new Set<string>();
  for (const { syntax } of [node, ...node.find('expression')]) {
    if (syntax.kind === 'for') names.add(syntax.valueVariable.name).add(syntax.keyVariable?.name ?? '');
    else names.add(rootOf(syntax) ?? '');
  }
  return names;
}
