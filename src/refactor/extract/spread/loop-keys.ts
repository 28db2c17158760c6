// The keys that a block's loop gives, where each item of the block's lists is an object of its own.
import { gateOf } from '../../../analysis/secrets/gate.js';
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import type { Iteration } from '../../../flow/iterations.js';
import { isKnownAfterApply } from '../../../flow/values.js';
import { isSameCode } from '../../../tree/same-code.js';
import { identityOf } from '../../../values/equality.js';
import { isPrimitiveType, typeOf } from '../../../values/types.js';
import { timingOf } from '../../../values/unknowns.js';
import type { Value } from '../../../values/value.js';
import { singular } from '../../loop-names.js';
import type { AnalyzedBlock, Argument } from '../analyzed-block.js';
import { operandsOf, type Scope } from '../argument-code.js';
import {
  byItems,
  byOrigin,
  byReferences,
  goesOver,
  type InstanceKeys,
  isKeyedByPosition,
  OWN_KEYS,
} from '../instance-keys.js';
import type { Loop } from '../nested-blocks.js';
import { referencesIn } from '../parent-repetition.js';
import type { Item } from './items.js';

export interface LoopKeys extends InstanceKeys {
  /** The items alone tell the objects apart, so the loop adds nothing to their keys. */
  readonly isUnneeded?: boolean;
  readonly arePositions?: boolean;
  /** The elements are first grouped by this, so that a position counts only among those that agree in it. */
  readonly groupIn?: (scope: Scope) => Fragment;
  /** Elements that make the same object get one instance. */
  readonly mergesRepeats?: boolean;
}

/**
 * A map's keys, or the elements of a list of names or numbers, or else the arguments that identify an object. Where none
 * of those can be keys, whatever else names the elements, and at last their positions. `itemsArePositions` says that the
 * item's own key does not identify it.
 */
export function loopKeysOf(block: AnalyzedBlock, loop: Loop, itemsArePositions: boolean): LoopKeys {
  return { ...keysOf(block, loop, itemsArePositions), elementWord: wordForElement(block, loop) };
}

/** `port` for `var.open_ports`, unless the new loops need that word. */
function wordForElement({ split }: AnalyzedBlock, { collection }: Loop): string | undefined {
  const [reference] = referencesIn(collection);
  const word = singular((reference?.steps.at(-1)?.name ?? reference?.address ?? '').split(/[._-]/).at(-1) ?? '');
  return word === undefined || [...split.loopWords, split.parentNoun].includes(word) ? undefined : word;
}

function keysOf(block: AnalyzedBlock, loop: Loop, itemsArePositions: boolean): LoopKeys {
  const iterations = block.inParents.flatMap((each) => each.iterations);
  const gate = gateOf(block.split.parent.module);
  const isUsable = (value: Value): boolean => !isKnownAfterApply(value) && gate.whySecret(value) === undefined;
  const isMap = goesOver(block, 'map', 'object');
  const varying = identifyingArguments(block, loop);
  // Numbers that the block reads as its ports, say, are no positions.
  const keysIdentify = varying.some(({ attribute }) =>
    loop.keyUses.some(({ node }) => attribute?.value.unwrapped === node),
  );
  if (isMap && (keysIdentify || !isKeyedByPosition(iterations))) return OWN_KEYS;

  const elements = elementsIn(
    iterations.length > 0 ? iterations : block.forAnyInput.flatMap((each) => each.iterations),
  );
  const arePlain = elements.length > 0 && elements.every((each) => isPrimitiveType(typeOf(each)) && isUsable(each));
  if (arePlain && !isMap) {
    const keyIn = ({ element }: Scope): Fragment => hcl`${element}`;
    const areStrings = elements.every((each) => typeOf(each).kind === 'string');
    const strings = areStrings ? (goesOver(block, 'set') ? 'set' : 'list') : undefined;
    return { keyIn, strings, areElements: true, ...withoutRepeats(block, loop) };
  }

  const canIdentify = iterations.every((each) => varying.every((argument) => isUsable(block.valueOf(argument, each))));
  const isList = block.item?.kind === 'list';
  const keyIn = (scope: Scope): Fragment =>
    varying
      .map(({ name }) => operandsOf(block, scope)(name)?.code as Fragment)
      .reduce((left, right) => hcl.string`${left}_${right}`);
  if (canIdentify && !isList && varying.length > 0) return { keyIn, ...(!isMap && withoutRepeats(block, loop)) };
  if (canIdentify && isList && !itemsArePositions)
    return { ...(varying.length > 0 ? { keyIn } : { isUnneeded: true }), mergesRepeats: true };
  // The maps for the items of each element are merged, which would hide it if two elements had one name.
  const named = (isList ? undefined : byItems(block, loop)) ?? byReferences(block, loop) ?? byOrigin(block, loop);
  if (named) return named;
  if (canIdentify && varying.length > 0 && loop.keyUses.length === 0 && !loop.filter) return { groupIn: keyIn };
  if (isMap) return { arePositions: true };
  const collection: LoopKeys['collection'] = (moved) => {
    const list = goesOver(block, 'set') ? hcl`tolist(${moved(loop.collection)})` : moved(loop.collection);
    // Only a `for` can go over a list.
    return isList ? list : hcl`{ for index, value in ${list} : index => value }`;
  };
  return { arePositions: true, collection };
}

/** The parent holds its blocks as a set, so a list may have one element twice. */
function withoutRepeats({ inParents }: AnalyzedBlock, { collection, keyUses }: Loop): LoopKeys {
  const lists = inParents.map(({ iterations }) => elementsIn(iterations));
  const repeats = (list: readonly Value[]): boolean => {
    const known = list.filter((each) => timingOf(each) === undefined);
    return new Set(known.map(identityOf)).size < known.length;
  };
  if (keyUses.length > 0 || !lists.some(repeats) || lists.flat().some(isKnownAfterApply)) return {};
  return { collection: (moved) => hcl`distinct(${moved(collection)})`, mergesRepeats: true };
}

function elementsIn(iterations: readonly Iteration[]): Value[] {
  return iterations.flatMap(({ element }) => element?.value ?? []);
}

/** The arguments of the key, and an item that is no list, as far as they differ between the loop's elements. */
function identifyingArguments(block: AnalyzedBlock, { keyUses, valueUses }: Loop): Argument[] {
  const { kind, argument: ofItem, node } = block.item as Item;
  const uses = [...keyUses, ...valueUses];
  const all = [
    ...block.split.keys.flatMap((group) => block.argumentsIn(group)),
    ...(kind === 'element' ? [ofItem] : []),
  ];
  const codeOf = (argument: Argument): typeof node => (argument === ofItem ? node : argument.attribute?.value);
  const varying = all.filter(
    (argument) => uses.some((use) => codeOf(argument)?.contains(use.node)) || !codeOf(argument),
  );
  const isRepeat = (argument: Argument, index: number): boolean => {
    const code = codeOf(argument);
    return varying.slice(0, index).some((other) => code && isSameCode(codeOf(other), code));
  };
  return varying.filter((argument, index) => !isRepeat(argument, index));
}
