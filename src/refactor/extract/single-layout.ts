// The layout for a block that each instance of its parent has once, or not at all.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import type { Expression } from '../../tree/expression.js';
import { isMultiline } from '../../tree/expressions.js';
import { allOf, type ExistenceCondition } from './existence.js';
import { acrossParents, type Layout, loopVariable, wordForParent } from './layout.js';
import { substitutesFor } from './nested-blocks.js';
import { type Origin, withMeanings } from './origin.js';
import { ParentRepetition } from './parent-repetition.js';

/** A block's own condition. If it `needsGuard`, it may fail where the parent has no instance. */
type Condition = ExistenceCondition & { readonly needsGuard: boolean };

/** The resource is repeated as the parent is. `word` is its key where positions cannot serve. */
export function singleLayout(origin: Origin, word: string): Layout {
  const repetition = new ParentRepetition(origin);
  const layout = repeated(origin, repetition, word, ownCondition(origin, repetition));
  return { ...layout, substitutes: withMeanings(origin, layout.substitutes) };
}

function ownCondition(origin: Origin, repetition: ParentRepetition): Condition | undefined {
  const condition = allOf(repetition.notImplied(origin.conditions));
  if (!condition) return undefined;
  const safe = condition.nodes.some((node) => repetition.guards(node)) ? condition.takingNull : condition;
  const { nodes, code, countOrZero } = safe ?? condition;
  const readsIterator = origin.meanings.some((meaning) => nodes.some((node) => node.contains(meaning.node)));
  return {
    nodes: readsIterator && origin.loop ? [...nodes, origin.loop.collection] : nodes,
    code: (outer) => code(withMeanings(origin, outer)),
    countOrZero: (count, outer) => countOrZero(count, withMeanings(origin, outer)),
    needsGuard: !safe,
  };
}

function repeated(origin: Origin, repetition: ParentRepetition, word: string, own?: Condition): Layout {
  const { forEach, count, enabled, keyUses } = repetition;
  const parentKey = forEach ? hcl`each.key` : hcl`count.index`;
  const unchanged = { parent: repetition.instanceAt(parentKey), parentKey, substitutes: [] };
  if (forEach) return { ...unchanged, ...forEachWhere(origin, repetition, forEach, own) };
  if (enabled) return { ...unchanged, enabled: enabledWhere(repetition, own) };
  if (!count) return { ...unchanged, count: own?.countOrZero(hcl`1`) };
  if (!own) return { ...unchanged, count: repetition.size };

  const readsIndex = keyUses.some(({ node }) => own.nodes.some((each) => each.contains(node)));
  if (!readsIndex || !repetition.countsSeveral) return { ...unchanged, count: countWhere(repetition, own, readsIndex) };
  // Only some positions have the block, and a `count` cannot leave any out.
  const key = loopVariable(origin, 'key');
  const header = hcl`${key} in [${word}]`;
  return acrossParents(origin, repetition, [], (outer) => [{ header, key, filter: own.code(outer) }]);
}

function forEachWhere(
  origin: Origin,
  repetition: ParentRepetition,
  forEach: Expression,
  own: Condition | undefined,
): Pick<Layout, 'forEach' | 'isLong'> {
  const { instances, keyUses, valueUses, parent } = repetition;
  if (!own) return { forEach: instances };
  const [key, value] = [loopVariable(origin, 'key'), loopVariable(origin, wordForParent(origin, forEach))];
  const code = own.code([...substitutesFor(keyUses, key), ...substitutesFor(valueUses, value)]);
  const condition = own.needsGuard ? hcl`length(${parent.ref()}) > 0 ? ${code} : false` : code;
  return {
    forEach: hcl`{ for ${key}, ${value} in ${instances} : ${key} => ${value} if ${condition} }`,
    isLong: isMultiline(forEach) && valueUses.length > 0,
  };
}

function enabledWhere({ condition }: ParentRepetition, own: Condition | undefined): Fragment | undefined {
  if (!own) return condition;
  return own.needsGuard ? hcl`${condition} ? ${own.code()} : false` : hcl`${condition} && ${own.code()}`;
}

function countWhere({ size, condition, keyUses }: ParentRepetition, own: Condition, readsIndex: boolean): Fragment {
  if (!readsIndex && !own.needsGuard)
    return condition ? hcl`${condition} && ${own.code()} ? 1 : 0` : own.countOrZero(size);
  const inner = own.countOrZero(condition ? hcl`1` : size, substitutesFor(keyUses, hcl`0`));
  return hcl`${condition ?? hcl`${size} > 0`} ? (${inner}) : 0`;
}
