// The instance keys of a resource that is made from a loop.
import { gateOf } from '../../analysis/secrets/gate.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { Iteration } from '../../flow/iterations.js';
import { behindLocals } from '../../flow/locals.js';
import { areDistinctKeys, hasKeysKnownAfterApply, isKnownAfterApply } from '../../flow/values.js';
import { notKnown } from '../../migrate/evidence.js';
import { copyOf } from '../../tree/copy.js';
import type { Expression } from '../../tree/expression.js';
import { meansTheSameAnywhere } from '../../tree/expressions.js';
import type { Refusal } from '../../tree/refusal.js';
import { tupleValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { identityOf } from '../../values/equality.js';
import { deepMarks } from '../../values/marks.js';
import { isMappingType, isSequenceType, typeOf } from '../../values/types.js';
import { timingOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { chooseKey } from '../keys/choose.js';
import { keyOf } from '../keys/rule.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import { groupCode, type Scope } from './argument-code.js';
import { duplicateKey } from './checks.js';
import { wordFor } from './names.js';
import type { Loop, Use } from './nested-blocks.js';
import type { Origin } from './origin.js';

/** What tells the instances apart. */
export interface InstanceKeys {
  /** Code for the key of one; undefined if the collection's own keys serve. */
  readonly keyIn?: (scope: Scope) => Fragment;
  /** Code to loop over in the place of the collection. `moved` gives the code of a node as that place needs it. */
  readonly collection?: (moved: (node: Expression) => Fragment) => Fragment;
  /** The elements are strings, each its own key: in a set already, or in a list. */
  readonly strings?: 'set' | 'list' | undefined;
  /** Each element is its own key, which makes the loop short. */
  readonly areElements?: boolean;
  /** A better name for an element than the type of the block. */
  readonly elementWord?: string | undefined;
}

export const OWN_KEYS: InstanceKeys = {};

/**
 * The collection's own keys where it has any. Otherwise the argument that identifies a block or, where that is secret or
 * comes with the apply, whatever else names the elements. `word` is the key of a loop that can make only one block.
 */
export function instanceKeysOf(block: AnalyzedBlock, loop: Loop, word: string): InstanceKeys | Refusal {
  const { inParents, written } = block;
  const iterations = inParents.flatMap((each) => each.iterations);
  const late = iterations.find((iteration) => isKnownAfterApply(block.keyIn(iteration)));
  const gate = gateOf(written.node.module);
  const isUsable = !late && iterations.every((iteration) => gate.whySecret(block.keyIn(iteration)) === undefined);

  if (goesOver(block, 'map', 'object')) {
    // The parent holds a block once however many keys lead to it, and only one resource can own it.
    if (!hasDistinctKeys(block)) return duplicateKey(block);
    if (!isUsable || !isKeyedByPosition(iterations)) return OWN_KEYS;
  }
  if (isUsable && isKeyItself(block, loop.keyUses)) return OWN_KEYS;
  const isKeyFixed = written.body && usesInKey(block, [...loop.keyUses, ...loop.valueUses]).length === 0;
  if (isKeyFixed && inParents.every((each) => each.iterations.length < 2)) return { keyIn: () => hcl`${word}` };
  if (isUsable) return byKeyArgument(block, loop);
  const named = byItems(block, loop) ?? byReferences(block, loop) ?? byOrigin(block, loop);
  return named ?? (late ? lateKey(block, loop, late) : sensitiveKey(block));
}

/** Whether the loop's collection is always of one of these kinds. */
export function goesOver({ inParents }: AnalyzedBlock, ...kinds: readonly string[]): boolean {
  return inParents.length > 0 && inParents.every(({ collection }) => kinds.includes(typeOf(collection as Value).kind));
}

/** Whether a map only numbers its elements, as `{ for index, item in list : index => item }` does. */
export function isKeyedByPosition(iterations: readonly Iteration[]): boolean {
  const isPosition = ({ element }: Iteration): boolean => /^\d+$/.test((element && textOf(element.key)) ?? '');
  return iterations.length > 0 && iterations.every(isPosition);
}

function hasDistinctKeys(block: AnalyzedBlock): boolean {
  return block.inParents.every(({ iterations }) => areDistinctKeys(iterations.map((each) => block.keyIn(each))));
}

function usesInKey(block: AnalyzedBlock, uses: readonly Use[]): Use[] {
  const keys = block.argumentsIn(block.split.key);
  return uses.filter(({ node }) => keys.some(({ attribute }) => attribute?.contains(node)));
}

/** Whether the key argument is just one of these uses, and no number, since `for_each` takes no set of those. */
function isKeyItself(block: AnalyzedBlock, uses: readonly Use[]): boolean {
  const value = block.onlyArgumentIn(block.split.key)?.attribute?.value.unwrapped;
  const isNumber = (iteration: Iteration): boolean => typeOf(block.keyIn(iteration)).kind === 'number';
  return (
    uses.some(({ node, steps }) => node === value && steps.length === 0) &&
    !block.inParents.some(({ iterations }) => iterations.some(isNumber))
  );
}

function byKeyArgument(block: AnalyzedBlock, loop: Loop): InstanceKeys | Refusal {
  const keyIn = (scope: Scope): Fragment => groupCode(block, block.split.key, scope) as Fragment;
  const elementsOf = (iterations: readonly Iteration[]): Value[] =>
    iterations.flatMap(({ element }) => element?.value ?? []);
  const elements = block.inParents.flatMap(({ iterations }) => elementsOf(iterations));
  const areStrings = isKeyItself(block, loop.valueUses) && goesOver(block, 'set', 'list', 'tuple');
  const strings = areStrings ? (goesOver(block, 'set') ? 'set' : 'list') : undefined;
  // The parent holds its blocks as a set, so a list may name one twice.
  const mayRepeat = strings === 'list' && elements.some(({ kind }) => kind === 'unknown');
  if (!mayRepeat && hasDistinctKeys(block)) return { keyIn, strings };

  const repeatsWholeElements = block.inParents.every(
    ({ iterations }) =>
      new Set(elementsOf(iterations).map(identityOf)).size ===
      new Set(iterations.map((iteration) => textOf(block.keyIn(iteration)))).size,
  );
  const canDropRepeats =
    loop.keyUses.length === 0 && goesOver(block, 'list', 'tuple') && !elements.some(isKnownAfterApply);
  if (!canDropRepeats || !(strings || repeatsWholeElements)) return duplicateKey(block);
  return { keyIn, collection: (moved) => hcl`distinct(${moved(loop.collection)})`, strings };
}

/** What names each element: an attribute, several, or the element itself, by which the block looks its key up. */
export function byItems(block: AnalyzedBlock, { collection, valueUses }: Loop): InstanceKeys | undefined {
  // In `aws_vpc.peer[route.value.vpc].ipv6_cidr_block`, the attribute that picks the key also tells the blocks apart.
  const decisive = usesInKey(block, valueUses).flatMap(({ steps: [step] }) =>
    step?.kind === 'attribute' ? step.name : [],
  );
  const lists = block.inParents.map(({ collection: value, iterations }) =>
    iterations.length === 0 && value ? value : tupleValue(iterations.flatMap(({ element }) => element?.value ?? [])),
  );
  const rule = chooseKey([{ node: collection }], lists, [...new Set(decisive)]);
  return rule.kind === 'none' ? undefined : { keyIn: ({ element }) => keyOf(rule, hcl`${element}`) };
}

/** A list of references that is written in place becomes a map, with the name of what each refers to. */
export function byReferences({ split }: AnalyzedBlock, { collection, keyUses }: Loop): InstanceKeys | undefined {
  const elements = collection.unwrapped.kind === 'tuple' && keyUses.length === 0 ? [...collection.elements()] : [];
  const names = elements.flatMap((element) => wordFor(element, split) ?? []);
  if (names.length === 0 || new Set(names).size < elements.length) return undefined;
  return {
    collection: (moved) => hcl.body`{
        ${elements.map((element, index) => hcl`${hcl.raw(names[index] as string)} = ${moved(element)}`)}
      }`,
  };
}

/** If the list is `values(m)` or `[for v in m : ...]`, the keys of `m` are used, or its elements if those are names. */
export function byOrigin(
  { inParents }: AnalyzedBlock,
  { collection, keyUses }: Pick<Loop, 'collection' | 'keyUses'>,
): InstanceKeys | undefined {
  const origin = keyUses.length === 0 ? originOf(behindLocals(collection)) : undefined;
  if (!origin || !meansTheSameAnywhere(origin)) return undefined;
  const instances = new Set(inParents.flatMap(({ iterations }) => iterations.map(({ instance }) => instance)));
  const values = Array.from(instances, (instance) => new Iteration(instance).valueOf(origin));
  if (values.some(({ marks }) => marks.sensitive)) return undefined;
  const keyedBy = (names: Fragment): InstanceKeys => ({
    collection: (moved) => hcl`zipmap(${names}, ${moved(collection)})`,
  });
  if (values.every((value) => isMappingType(typeOf(value)) && !hasKeysKnownAfterApply(value)))
    return keyedBy(hcl`keys(${copyOf(origin)})`);
  const areLists = values.every((value) => isSequenceType(typeOf(value)));
  if (!areLists || chooseKey([{ node: origin }], values).kind !== 'string') return undefined;
  const isSet = values.some((value) => typeOf(value).kind === 'set');
  return keyedBy(isSet ? hcl`tolist(${copyOf(origin)})` : copyOf(origin));
}

/** The `x` of `[for v in x : ...]`, `values(x)` and `values(x)[*].id`. */
function originOf(list: Expression): Expression | undefined {
  if (list.kind === 'for') return list.key || list.condition ? undefined : list.collection;
  const isSplat =
    list.kind === 'traversal' && list.steps.every(({ kind }, at) => kind === (at === 0 ? 'splat' : 'attribute'));
  const call = isSplat ? list.operand : list;
  return call.name === 'values' ? call.elements().first() : undefined;
}

function lateKey(block: AnalyzedBlock, { collection }: Loop, iteration: Iteration): Refusal {
  const { noun } = block.split;
  const key = block.keyIn(iteration);
  const what = `the ${block.split.key} that would key each ${noun} of the list`;
  const refusal = notKnown(collection.module, iteration.instance, what, timingOf(key) ?? 'apply', deepMarks(key));
  const hint = `Make the list a map with a name for each ${noun}, and run again.`;
  return { ...refusal, ...(refusal.code === 'unknown-until-apply' && { hint }), at: collection };
}

export function sensitiveKey({ split, nodes }: Origin): Refusal {
  return {
    code: 'sensitive-key',
    reason: `The instance keys of these ${split.nouns} would come from a secret, and a key is shown in every plan.`,
    hint: 'Make it a map whose keys are not sensitive, or wrap what is no secret in nonsensitive(), and run again.',
    at: nodes[0],
  };
}
