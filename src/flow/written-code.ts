// Where a value is written out, behind local values and, in Terragrunt, behind includes and the files that are read.
import { evaluate } from '../analysis/evaluator/evaluate.js';
import { orInvalid } from '../analysis/lazy.js';
import { TerragruntConfig } from '../analysis/terragrunt/config.js';
import { configFileAt } from '../analysis/terragrunt/functions.js';
import { parentOf } from '../model/paths.js';
import type { Source } from '../syntax/source.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import { type Expression, isExpression } from '../tree/expression.js';
import type { File } from '../tree/file.js';
import type { Node } from '../tree/node.js';
import type { Session } from '../tree/session.js';
import { textOf } from '../values/convert.js';
import type { Value } from '../values/value.js';

/** Some code and, if it is in a Terragrunt file, that file as one unit evaluates it. */
export interface Scoped<Code extends Node = Expression> {
  readonly node: Code;
  readonly config?: TerragruntConfig | undefined;
}

/** A file or a block stands for the object that Terragrunt makes of it. */
export type Written = Scoped<Expression | Block | File>;

/** The one node of a file that is no module's code, whichever unit reads it. */
export function looseFile(session: Session, source: Source, role: 'terragrunt' | 'variables' = 'terragrunt'): File {
  return session.folderAt(parentOf(source.path)).otherFile(source, role);
}

/** Its value for every caller of its module, or for its unit. */
export function valueOfCode({ node, config }: Scoped): Value {
  if (config) return orInvalid('an expression', undefined, () => evaluate(node.syntax, config));
  return node.module.analysis.alone(node.module.model).evaluate(node.syntax);
}

export function isScopedExpression(code: Written): code is Scoped {
  return isExpression(code.node);
}

/** The code that an expression only names, followed as far as it goes. */
export function writtenCode(code: Scoped, seen: ReadonlySet<Node> = new Set()): Written {
  const own = { node: code.node.unwrapped, config: code.config };
  return (seen.has(own.node) ? undefined : follow(own, new Set([...seen, own.node]))) ?? own;
}

function follow(code: Scoped, seen: ReadonlySet<Node>): Written | undefined {
  const { node, config } = code;
  if (node.kind === 'call') return node.name === 'lookup' ? lookedUp(code, seen) : fileReadBy(code);
  if (node.kind !== 'reference' && node.kind !== 'traversal') return undefined;
  const steps = node.steps.map((step) =>
    step.kind === 'index' ? textOf(valueOfCode({ node: step.key, config })) : step.name,
  );
  const path = node.kind === 'reference' ? [...node.address.split('.').slice(1), ...steps] : steps;
  let found = node.kind === 'traversal' ? writtenCode({ node: node.operand, config }, seen) : startOf(code, path, seen);
  for (const name of path) found = found && name !== undefined ? memberOf(found, name, seen) : undefined;
  return found;
}

/** What a reference starts from. The name that picks it is taken off the path. */
function startOf(code: Scoped, path: (string | undefined)[], seen: ReadonlySet<Node>): Written | undefined {
  const { node, config } = code;
  if (node.kind !== 'reference') return undefined;
  if (node.address.startsWith('local.')) {
    const name = path.shift();
    const last = config ? undefined : node.module.model.declarations(node.address).at(-1);
    const local = last ? node.module.nodeOf<Attribute>(last) : node.file.find('local', { name: name ?? '' }).first();
    return local && writtenCode({ node: local.value, config }, seen);
  }
  if (!config || !node.address.startsWith('include.')) return undefined;
  const include = config.includes.find(({ name }) => name === '' || name === path[0]);
  if (include?.name) path.shift();
  const [only, another] = include?.candidates ?? [];
  return only instanceof TerragruntConfig && !another ? fileOf(only, node) : undefined;
}

function fileOf(config: TerragruntConfig, near: Node): Written {
  return { node: looseFile(near.module.session, config.source), config };
}

function lookedUp({ node, config }: Scoped, seen: ReadonlySet<Node>): Written | undefined {
  const [map, key] = node.elements();
  const name = key && textOf(valueOfCode({ node: key, config }));
  return map && name !== undefined ? memberOf(writtenCode({ node: map, config }, seen), name, seen) : undefined;
}

/** The expressions that pick a part of something. */
function keysIn(node: Expression): Expression[] {
  if (node.kind === 'call') return node.name === 'lookup' ? node.args.slice(1, 2) : [];
  if (node.kind !== 'reference' && node.kind !== 'traversal') return [];
  return node.steps.flatMap((step) => (step.kind === 'index' ? step.key : []));
}

function fileReadBy(code: Scoped): Written | undefined {
  const { node, config } = code;
  const argument = node.name === 'read_terragrunt_config' ? node.elements().first() : undefined;
  const path = argument && textOf(valueOfCode({ node: argument, config }));
  if (!config || path === undefined) return undefined;
  // Evaluating the call is what opens the file.
  valueOfCode(code);
  const opened = config.evaluation.configs.get(configFileAt(config, path));
  return opened && fileOf(opened, node);
}

function memberOf({ node, config }: Written, name: string, seen: ReadonlySet<Node>): Written | undefined {
  if (isExpression(node) && node.kind !== 'object') return undefined;
  const member = node.children.findLast((child) =>
    child.kind === 'block' ? child.keyword === name : !isExpression(child) && child.name === name,
  ) as Block | Attribute | undefined;
  if (member?.kind === 'block') return { node: member, config };
  return member && writtenCode({ node: member.value, config }, seen);
}

/** The values that some code may have, with each conditional taken apart. */
export function alternativesOf(code: Scoped, seen: ReadonlySet<Node> = new Set()): Written[] {
  const written = writtenCode(code);
  const { node, config } = written;
  if (node.kind !== 'conditional' || seen.has(node)) return [written];
  const inside = new Set([...seen, node]);
  return [node.whenTrue, node.whenFalse].flatMap((branch) => alternativesOf({ node: branch, config }, inside));
}

/** The expressions that a value may be made of. A Terragrunt file or its locals, read whole, count only with `whole`. */
export function codeBehind(start: Scoped, { whole }: { readonly whole: boolean }): Set<Node> {
  const found = new Set<Node>();
  const visit = (node: Node, config: TerragruntConfig | undefined): void => {
    if (found.has(node)) return;
    found.add(node);
    const written = isExpression(node) ? writtenCode({ node, config }) : undefined;
    for (const key of isExpression(node) ? keysIn(node.unwrapped) : []) visit(key, config);
    if (written && written.node !== node) {
      if (whole || isScopedExpression(written)) visit(written.node, written.config);
      return;
    }
    for (const child of node.children) visit(child, config);
    // A step that cannot be followed may pick any part of what the reference starts from.
    const root =
      written?.node.kind === 'reference' &&
      startOf({ node: written.node, config }, written.node.address.split('.').slice(1), new Set());
    if (root && (whole || isScopedExpression(root))) visit(root.node, root.config);
  };
  visit(start.node, start.config);
  return found;
}
