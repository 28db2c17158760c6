import { type Block, type Expression, type Fragment, hcl, type Refusal } from 'tf-codemod';
import { type ast, binderOf, forEachReference, isInside, iteratorOf, type Substitute } from '#analysis';
import { nameOfStep, stepsOf, usesOfName } from '../shared/traversals.js';
import { kindsOf } from './collections.js';
import { turnsOf } from './deployed-keys.js';
import { passesNull } from './guards.js';
import { type LoopNames, namesDeclaredIn } from './names.js';
import type { Walk } from './walks.js';

/** The code for a walk's collection, and for the list of its keys in the pinned order. */
export interface Ordered {
  readonly collection: Fragment;
  readonly keys: Fragment;
  /** Whether `collection` still reads what the walk's own does. */
  readonly isInPlace: boolean;
}

/** What makes a walk follow the pinned order, and give the value that it gives today. */
export function substitutesFor(walk: Walk, ordered: Ordered, names: LoopNames): Substitute[] | Refusal {
  if (walk.kind === 'for') return inLoop(walk, ordered, names);
  if (walk.kind === 'dynamic') return inDynamicBlock(walk, ordered, names);
  const { node } = walk;
  const key = hcl.raw(names.fresh(node));
  const isValues = walk.kind === 'values';
  const tuple = hcl`[for ${key} in ${ordered.keys} : ${isValues ? hcl`${ordered.collection}[${key}]` : key}]`;
  if (!showsType(node as Expression)) return [{ node, code: isValues ? tuple : ordered.keys }];

  // A map gives a list and an object gives a tuple. Outputs and untyped arguments show the difference in the plan.
  const kinds = kindsOf(node as Expression);
  if (kinds.has('tuple') && kinds.has('list')) {
    return {
      code: 'mixed-types',
      reason: 'This is a map in one deployment and an object in another, so no one expression keeps its type in both.',
      hint: 'Give the variable a type, and run again.',
      at: walk.collection,
    };
  }
  if (kinds.has('tuple')) return [{ node, code: tuple }];
  const list = isValues ? hcl`tolist(${tuple})` : ordered.keys;
  if (turnsOf(walk).known.every(({ keys }) => keys.length > 0)) return [{ node, code: list }];
  // A list that is built from nothing has no element type.
  const empty = hcl`${hcl.raw(walk.kind === 'set' ? 'tolist' : walk.kind)}(${ordered.collection})`;
  const size = passesNull(walk) ? hcl`try(length(${ordered.collection}), 0)` : hcl`length(${ordered.collection})`;
  return [{ node, code: hcl`${size} == 0 ? ${empty} : ${list}` }];
}

function showsType(node: Expression): boolean {
  const { parent, syntax } = node.wrapped;
  const outer = parent?.syntax;
  if (outer?.kind === 'for') return outer.collection !== syntax;
  if (outer?.kind === 'call') return outer.name !== 'flatten' && outer.name !== 'join';
  if (outer?.kind === 'tuple') return (parent?.parent as Expression | undefined)?.name !== 'flatten';
  return !(outer?.kind === 'attribute' && outer.name === 'for_each');
}

/** Other code for the name that a use starts with, and for its first `steps`. */
function renamed(node: Expression, code: Fragment, steps: number = 0): Substitute {
  const { syntax } = node;
  if (syntax.kind !== 'traversal' || syntax.steps.length === steps) return { node, code };
  return { node, span: { start: syntax.start, end: (syntax.steps[steps - 1] ?? syntax.source).end }, code };
}

/** A use, and all the code of a walk over it: once that is pinned too, it reads the use in the place of each value. */
function withLoopOver(use: Expression): Expression[] {
  const loop = use.closest('for', (each) => isInside(use, each.child((each.syntax as ast.For).collection)));
  const forEach = use.closest('attribute', { name: 'for_each' });
  return [use, ...((loop ?? forEach?.parent)?.find('expression') ?? [])];
}

/** Why the collection cannot be read where a loop's value is. */
function hiddenAt({ collection }: Walk, uses: readonly Expression[], ordered: Ordered): Refusal | undefined {
  const roots = new Set<string>();
  if (ordered.isInPlace) forEachReference(collection.syntax, (_, root) => roots.add(root));
  for (const root of roots) {
    const at = uses
      .flatMap(withLoopOver)
      .find((use) => binderOf(root, use.syntaxPath) !== binderOf(root, collection.syntaxPath));
    if (!at) continue;
    return {
      code: 'name-hidden',
      reason: `The rewrite must read the map here, where an inner loop gives "${root}" another meaning.`,
      hint: `Rename one of the two loop variables called "${root}", and run again.`,
      at,
    };
  }
  return undefined;
}

function inLoop(walk: Walk, ordered: Ordered, names: LoopNames): Substitute[] | Refusal {
  const { node, collection } = walk;
  const { keyVariable, valueVariable } = node.syntax as ast.For;
  const isSet = kindsOf(collection).has('set');
  const keyUses = usesOfName(node, keyVariable?.name, node.syntax);
  const valueUses = usesOfName(node, valueVariable.name, node.syntax);
  const own = isSet ? valueVariable.name : keyUses.length > 0 ? keyVariable?.name : undefined;
  const name = own !== undefined && !namesDeclaredIn(node).has(own) ? own : names.rename(node);
  const key = hcl.raw(name);
  const value = isSet ? key : hcl`${ordered.collection}[${key}]`;
  return (
    (isSet ? undefined : hiddenAt(walk, valueUses, ordered)) ?? [
      { node, span: { start: (keyVariable ?? valueVariable).start, end: valueVariable.end }, code: key },
      { node: collection, code: ordered.keys },
      ...keyUses.map((use) => renamed(use, key)),
      ...valueUses.map((use) => renamed(use, value)),
    ]
  );
}

function inDynamicBlock(walk: Walk, ordered: Ordered, names: LoopNames): Substitute[] | Refusal {
  const { collection } = walk;
  const dynamic = walk.node as Block;
  const iterator = iteratorOf(dynamic.syntax) ?? '';
  const uses = usesOfName(dynamic, iterator, dynamic.syntax).filter(
    ({ parent }) => parent !== dynamic.attribute('iterator'),
  );
  const fieldRead = (use: Expression): string | undefined => nameOfStep(stepsOf(use)[0]);
  const isSet = kindsOf(collection).has('set');
  if (!isSet && uses.every((use) => fieldRead(use) === 'value')) {
    const name = hcl.raw(names.fresh(collection));
    return [{ node: collection, code: hcl`[for ${name} in ${ordered.keys} : ${ordered.collection}[${name}]]` }];
  }
  // Over a list, the iterator's key is a position, so the old key becomes its value.
  const key = hcl`${hcl.raw(iterator)}.value`;
  const value = isSet ? key : hcl`${ordered.collection}[${key}]`;
  const valueUses = isSet ? [] : uses.filter((use) => fieldRead(use) !== 'key');
  return (
    hiddenAt(walk, valueUses, ordered) ?? [
      { node: collection, code: ordered.keys },
      ...uses.map((use) => {
        const field = fieldRead(use);
        if (field === 'key' || field === 'value') return renamed(use, field === 'key' ? key : value, 1);
        return renamed(use, hcl`{ key = ${key}, value = ${value} }`);
      }),
    ]
  );
}
