import type { Attribute, Block, Expression, Node, Step, Traversal, Variable } from '../syntax/ast.js';
import { childrenOf, walk } from '../syntax/walk.js';
import { iteratorOf } from './body.js';
import { addressInQuotes, isDependsOn } from './quoted-dependencies.js';

/** What a reference names, and how many of its steps that takes. */
export interface Target {
  /** `var.x`, `local.x`, `module.x`, `type.name`, `data.type.name`, `count.index`, `each.key`, `self` and so on. */
  readonly address: string;
  readonly used: number;
}

export type ReferenceNode = Variable | Traversal;

const NO_STEPS: readonly Step[] = [];

export function stepsOf(node: ReferenceNode): readonly Step[] {
  return node.kind === 'traversal' ? node.steps : NO_STEPS;
}

/** The name that a variable or a traversal starts with. */
export function rootOf(node: Node): string | undefined {
  const head = node.kind === 'traversal' ? node.source : node;
  return head.kind === 'variable' ? head.name : undefined;
}

export function rootOfAddress(address: string): string {
  const dot = address.indexOf('.');
  return dot < 0 ? address : address.slice(0, dot);
}

/** The first names that a type and a name follow. */
const TYPED_ROOTS: ReadonlySet<string> = new Set(['data', 'ephemeral', 'action', 'resource']);

export function targetOf(root: string, steps: readonly Step[]): Target {
  const wanted = root === 'self' ? 0 : TYPED_ROOTS.has(root) ? 2 : 1;
  let address = root;
  let used = 0;
  for (let step = steps[0]; used < wanted && step?.kind === 'attribute-step'; step = steps[++used]) {
    address += `.${step.name}`;
  }
  return { address: root === 'resource' && used === 2 ? address.slice('resource.'.length) : address, used };
}

/** Where the splat at `steps[at]` ends: after all the steps, or for `.*`, after the dotted ones. `at` if it is no splat. */
export function splatEnd(steps: readonly Step[], at: number = 0): number {
  const splat = steps[at];
  if (splat?.kind !== 'splat-step') return at;
  const isDotted = (step: Step): boolean =>
    step.kind === 'attribute-step' || (step.kind === 'index-step' && step.legacy);
  const end = splat.legacy ? steps.findIndex((step, index) => index > at && !isDotted(step)) : -1;
  return end < 0 ? steps.length : end;
}

/** The names that `parent` declares for its `child`: a loop's variables, or a dynamic block's iterator. */
export function namesBound(parent: Node, child: Node): readonly string[] | undefined {
  if (parent.kind === 'for' || parent.kind === 'for-directive') {
    if (child === parent.collection) return undefined;
    return parent.keyVariable ? [parent.keyVariable.name, parent.valueVariable.name] : [parent.valueVariable.name];
  }
  if (parent.kind !== 'block' || parent.type !== 'dynamic') return undefined;
  const iterator = iteratorOf(parent);
  return iterator === undefined || (child.kind === 'attribute' && child.name === 'for_each') ? undefined : [iterator];
}

const KEYWORD_ARGUMENTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['resource', ['provider']],
  ['data', ['provider']],
  ['ephemeral', ['provider']],
  ['import', ['provider']],
  ['module', ['providers']],
  ['variable', ['type']],
  ['lifecycle', ['ignore_changes']],
  ['dynamic', ['iterator']],
  ['provisioner', ['when', 'on_failure']],
  ['run', ['command', 'providers']],
]);

/** Whether an argument's bare names are keywords, types or providers, and so refer to no value. */
export function holdsKeywords(block: Block, attribute: Attribute): boolean {
  return block.type === 'required_providers' || (KEYWORD_ARGUMENTS.get(block.type)?.includes(attribute.name) ?? false);
}

/** The keys with which OpenTofu picks an instance of a provider, as in `aws.by_region[each.key]`. They are ordinary expressions. */
export function providerKeysIn(argument: Node): Expression[] {
  const keys: Expression[] = [];
  const isProvider = argument.kind === 'attribute' && (argument.name === 'provider' || argument.name === 'providers');
  if (!isProvider) return keys;
  walk(argument, (node) => {
    if (node.kind === 'index-step') keys.push(node.key);
    return node.kind !== 'index-step';
  });
  return keys;
}

/** Visits each variable or traversal within `node` whose first name nothing within `node` declares. */
export function forEachReference(
  node: Node,
  /** `written` is the node that stands in the code: the reference itself, or the quoted entry of `depends_on` that holds it. */
  visit: (reference: ReferenceNode, root: string, written: Node) => void,
): void {
  const bound: string[] = [];
  const enterScope = (parent: Node): void => {
    for (const child of childrenOf(parent)) {
      if (parent.kind === 'block' && child.kind === 'attribute' && holdsKeywords(parent, child)) {
        for (const key of providerKeysIn(child)) walk(key, enter);
        continue;
      }
      if (isDependsOn(parent, child) && child.value.kind === 'tuple') {
        for (const entry of child.value.elements) {
          const quoted = addressInQuotes(entry);
          if (quoted) visit(quoted, rootOf(quoted) as string, entry);
          else walk(entry, enter);
        }
        continue;
      }
      const names = namesBound(parent, child);
      if (names) bound.push(...names);
      walk(child, enter);
      if (names) bound.length -= names.length;
    }
  };
  const enter = (each: Node): boolean => {
    switch (each.kind) {
      case 'block':
      case 'for':
      case 'for-directive':
        enterScope(each);
        return false;
      case 'variable':
        if (!bound.includes(each.name)) visit(each, each.name, each);
        return false;
      case 'traversal':
        if (each.source.kind !== 'variable') return true;
        if (!bound.includes(each.source.name)) visit(each, each.source.name, each);
        for (const step of each.steps) if (step.kind === 'index-step') walk(step.key, enter);
        return false;
      default:
        return true;
    }
  };
  walk(node, enter);
}

/** The addresses that `node` refers to. */
export function addressesIn(node: Node): Set<string> {
  const addresses = new Set<string>();
  forEachReference(node, (reference, root) => addresses.add(targetOf(root, stepsOf(reference)).address));
  return addresses;
}
