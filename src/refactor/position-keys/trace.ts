// Keys for a list whose items cannot be their own, such as ids: at each position, the name of what makes the item there.
// The list itself keeps its value, so no code that relies on its order has to change.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isListValue, isMapValue, isSetValue, pairsOf } from '../../flow/collection-values.js';
import { iterationsAt } from '../../flow/iterations.js';
import { behindLocals } from '../../flow/locals.js';
import { endOfSplat } from '../../flow/paths.js';
import { iterationsForAnyInput } from '../../flow/related-iterations.js';
import { Selection, stepsIn } from '../../flow/selection.js';
import { isEmptyCollection } from '../../flow/unfiltered.js';
import { hasKeysKnownAfterApply } from '../../flow/values.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Located } from '../../tree/change.js';
import type { Expression } from '../../tree/expression.js';
import type { Call } from '../../tree/operations.js';
import { typeOf } from '../../values/types.js';
import { holdsComments } from '../keep-layout.js';
import { mayBeBlank } from '../keys/blanks.js';
import { chooseKey } from '../keys/choose.js';
import { distinctItemKeyOf } from '../keys/item-keys.js';
import type { ListCode } from '../keys/list-code.js';
import { namesFor, nounFor } from '../keys/producer-names.js';
import { freeName } from '../loop-names.js';
import { withoutBlanks } from './compact.js';
import { keysOfInstances, keysOfRange } from './instances.js';
import { either, joined, type Keys, listOf, NO_KEYS, plain, prefixed, type Scope, valuesAt } from './keys.js';
import { keysOfLoop } from './loops.js';
import { keysOfNamedValue } from './named-values.js';
import { keysOfTuple } from './tuples.js';

export interface PositionKeys {
  /** A list of strings that is as long as the traced one for every input. It may name planned values. */
  readonly code: Fragment;
  /** The existing code that it and those values hold. */
  readonly carried: readonly Expression[];
  /** The code that it was worked out from. */
  readonly premises: readonly Expression[];
  /** The variables, local values and outputs whose items are written out, and now each need a key written beside them. */
  readonly written: readonly Located[];
  /** Code on the list's way, and code with the same value that a plan knows more of. */
  readonly edits: ReadonlyMap<Expression, Fragment>;
  /** Whether the items are those of replicas, which have nothing but a position. */
  readonly arePositions: boolean;
}

/** More lists than any real chain of values passes through. It also ends cycles. */
const MAX_LISTS = 500;

/** Undefined where the code does not show what makes each item. `reads` are other spellings of the list, where it is read. */
export function positionKeysOf(list: Expression, reads: readonly ListCode[]): PositionKeys | undefined {
  const causes = [valuesAt(new Selection(list)), []].map((values) => {
    const choice = chooseKey([{ node: list }, ...reads], values);
    return choice.kind === 'none' ? choice.cause : undefined;
  });
  // What a secret is computed from may be as secret. The keys of a map are not computed from its values.
  const isSecret = causes.some((cause) => cause === 'secret' || cause === 'sensitive');
  if (isSecret && behindLocals(list).name !== 'values') return undefined;
  const trace = new Trace();
  const keys = trace.named(new Selection(list), { trace, taken: new Set(), hidesItems: causes[0] === 'document' });
  const { carried, premises, written, edits } = trace;
  return keys && { code: keys.list(), arePositions: keys.arePositions, carried, premises, written, edits };
}

export class Trace {
  readonly carried: Expression[] = [];
  readonly premises: Expression[] = [];
  readonly written: Located[] = [];
  readonly edits = new Map<Expression, Fragment>();
  #listsLeft = MAX_LISTS;

  /** Existing code, to be written into the new code with the edits that the change makes in it. */
  carry(code: Expression | Selection): Fragment {
    if (code instanceof Selection && !code.isWhole) return code.toFragment();
    const node = (code instanceof Selection ? code.node : code).unwrapped;
    this.carried.push(node);
    return node.toFragment();
  }

  /** The keys of a list that stands by itself, as the value of a local, an argument or an output does. */
  named(list: Selection, scope: Scope): Keys | undefined {
    this.premises.push(list.node);
    return this.keysOf(list, scope);
  }

  /** The keys of a list, or of a map or a set in the order in which a loop goes through it. */
  keysOf(collection: Expression | Selection, scope: Scope): Keys | undefined {
    const given = collection instanceof Selection ? collection : new Selection(collection);
    const selection =
      given.node === given.node.unwrapped ? given : new Selection(given.node.unwrapped, undefined, given.added);
    const { node, isWhole } = selection;
    if (this.#listsLeft-- <= 0) return undefined;
    if (isWhole && (isEmptyCollection(node) || node.literal === null)) return NO_KEYS;
    const values = valuesAt(selection);
    const isNested =
      scope.flattens &&
      ((isWhole && (node.kind === 'tuple' || node.kind === 'for')) ||
        values.flatMap(pairsOf).some(({ value }) => isListValue(value)));
    const inner = { ...scope, flattens: isNested === true };

    const block = node.kind === 'reference' && selection.steps.length === 0 && node.module.block(node.address);
    if (block && repetitionOf(block)) return keysOfInstances(block, scope);
    const call = isWhole && !isNested && !scope.dropsBlanks ? behindLocals(node) : undefined;
    if (call?.kind === 'call' && call.name === 'range' && call.args.length === 1) return keysOfRange(call, scope);
    const map = call?.name === 'values' ? call.elements().first() : undefined;
    if (map) return { ...keysOfMap(new Selection(map), scope), inLoop: undefined };

    if (!isNested && !values.some(hasKeysKnownAfterApply)) {
      if (values.some(isMapValue) && !values.some(isListValue)) return keysOfMap(selection, scope);
      const own = scope.hidesItems ? undefined : keysOfItems(selection, scope);
      if (own) return own;
    }
    // The order of a set follows from its items, and not from the code that makes them.
    return values.some(isSetValue) ? undefined : byCode(selection, inner);
  }
}

function keysOfMap(map: Selection, scope: Scope): Keys {
  const list = listOf(hcl`keys(${scope.trace.carry(map)})`, scope);
  return { list, names: namesFor(map.node), arePositions: false, inLoop: 'key' };
}

/** Undefined unless the items are keys, or hold theirs. */
function keysOfItems(selection: Selection, scope: Scope): Keys | undefined {
  // Of a list that a data source gives, only state may show what the items are.
  const deployed = selection.node.module.instances.flatMap((instance) => instance.deployed ?? []);
  const inState = iterationsAt(selection.node, deployed).map((iteration) => iteration.valueOf(selection));
  const values = [...valuesAt(selection), ...inState];
  const key = distinctItemKeyOf(selection, values);
  if (!key) return undefined;
  const areStrings = iterationsForAnyInput(selection.node).every((iteration) =>
    pairsOf(iteration.valueOf(selection)).every(({ value }) => {
      const { kind } = typeOf(key.valueFor(iteration, value));
      return kind === 'string' || kind === 'any';
    }),
  );
  const keyOf = (item: Fragment): Fragment => (areStrings ? key.code(item) : hcl`tostring(${key.code(item)})`);
  const carried = scope.trace.carry(selection);
  const items = scope.dropsBlanks ? hcl`compact(${carried})` : carried;
  const item = hcl.raw(freeName(key.noun === undefined ? nounFor(selection.node) : 'item', scope.taken));
  const isListOfKeys = key.noun === undefined && areStrings;
  const isWritten = selection.isWhole && selection.node.kind === 'tuple';
  const asList = values.some(isSetValue) ? hcl`tolist(${items})` : items;
  return {
    list: (prefix) =>
      isListOfKeys && !prefix
        ? asList
        : hcl`[for ${item} in ${items} : ${prefix ? prefixed(prefix, key.code(item)) : keyOf(item)}]`,
    names: isWritten ? [] : namesFor(selection.node),
    arePositions: false,
    inLoop: keyOf,
  };
}

function byCode(selection: Selection, scope: Scope): Keys | undefined {
  const { node, isWhole, added } = selection;
  if (node.kind === 'conditional') {
    const [whenTrue, whenFalse] = [node.whenTrue, node.whenFalse].map((branch) =>
      scope.trace.keysOf(new Selection(branch.unwrapped, undefined, added), scope),
    );
    return either(scope.trace.carry(node.condition), whenTrue, whenFalse);
  }
  if (!isWhole) return keysOfNamedValue(selection, scope);
  if (node.kind === 'tuple') return keysOfTuple(node, scope);
  if (node.kind === 'for') return keysOfLoop(node, scope);
  if (node.kind === 'call') return keysOfCall(node, scope);
  const splat = stepsIn(node).findIndex(({ kind }) => kind === 'splat');
  return splat < 0 ? keysOfNamedValue(selection, scope) : keysOfSplat(node, splat, scope);
}

/** `list[*].id` has the keys of the list. */
function keysOfSplat(node: Expression, at: number, scope: Scope): Keys | undefined {
  const steps = stepsIn(node);
  const list = at === 0 && node.kind === 'traversal' ? new Selection(node.operand.unwrapped) : new Selection(node, at);
  // A splat makes a list of one out of anything that is no list.
  if (scope.flattens || endOfSplat(steps, at) < steps.length || !valuesAt(list).some(isListValue)) return undefined;
  const keys = scope.dropsBlanks && mayBeBlank(node) ? undefined : scope.trace.keysOf(list, plain(scope));
  return keys && { ...keys, inLoop: undefined };
}

function keysOfCall(call: Call, scope: Scope): Keys | undefined {
  const { name, args, expands } = call;
  const { trace } = scope;
  const [first, ...others] = args;
  if (!first || expands) return undefined;
  if (name === 'concat') return joined(args.map((list) => trace.keysOf(list, scope)));
  if (name === 'tolist') return joined([trace.keysOf(first, scope)]);
  if (name === 'flatten') return joined([trace.keysOf(first, { ...scope, flattens: true })]);
  if (name === 'compact') {
    const isLate = valuesAt(new Selection(call)).some(hasKeysKnownAfterApply);
    const code = isLate && !holdsComments(call) ? withoutBlanks(first) : undefined;
    if (code) trace.edits.set(call, code);
    return joined([trace.keysOf(first, { ...scope, dropsBlanks: true })]);
  }
  // These take items by position, and so take the same keys, unless positions are added or dropped afterwards.
  const takesPositions = (name === 'slice' || name === 'reverse') && !scope.flattens && !scope.dropsBlanks;
  const all = takesPositions ? trace.keysOf(first, scope) : undefined;
  if (!all) return undefined;
  const bounds = others.map((bound) => trace.carry(bound));
  return { ...all, list: (prefix) => hcl`${hcl.raw(name)}(${[all.list(prefix), ...bounds]})`, inLoop: undefined };
}
