// A set makes one instance of an id that comes up twice. That today's ids differ proves nothing, so this looks at how
// the code picks them.
import { isListValue, isMapValue, isSetValue, pairsOf } from '../../flow/collection-values.js';
import { isSharedAttribute } from '../../flow/fingerprints.js';
import { factsOf } from '../../flow/functions.js';
import { behindLocals } from '../../flow/locals.js';
import { ANY, FLAT } from '../../flow/paths.js';
import { iterationsForAnyInput } from '../../flow/related-iterations.js';
import { isKnownAfterApply } from '../../flow/values.js';
import { addTo } from '../../model/groups.js';
import { addressesIn } from '../../model/references.js';
import type { Block } from '../../tree/block.js';
import { argumentOf, forEachOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { For } from '../../tree/for.js';
import type { Reference } from '../../tree/reference.js';
import { mayHaveSeveral } from '../../tree/repeated-blocks.js';
import { typeOf } from '../../values/types.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { chooseKey } from './choose.js';
import { itemOrigins, type LoopRead, PICKED, type ResourceRead } from './item-origins.js';
import type { ListCode } from './list-code.js';

/** The places that, for some inputs, put one id into a list more than once. */
export function repeatsIn(list: ListCode): Expression[] {
  const { loops, loopReads, resources, echoes } = itemOrigins([list], []);
  return [
    ...[...loops].filter(
      (loop) =>
        !variesWithEach(
          loop,
          loopReads.filter((read) => read.loop === loop),
        ),
    ),
    ...resources.filter(isSharedBySiblings).map(({ reference }) => reference),
    ...echoes
      .filter(({ value, top }) => top && mayHaveSeveral(top) && !differsByInstance(value, top))
      .map(({ value }) => value),
    ...(list.steps === undefined && !list.items && partsOverlap(list.node.unwrapped) ? [list.node] : []),
  ];
}

/** Whether two iterations of a loop cannot pick the same id. */
function variesWithEach(loop: Expression, reads: readonly LoopRead[]): boolean {
  const collection = (loop as For).collection;
  const values = iterationsForAnyInput(collection).map((iteration) => iteration.valueOf(collection));
  const elements = values.flatMap(pairsOf).map(({ value }) => value);
  const partAt = (element: Value, path: LoopRead['path']): Value =>
    path.reduce((value, step) => (typeof step === 'string' && attributeOf(value, step)) || value, element);
  // The elements bring the ids along, and the code that makes those is looked at separately.
  if (reads.some(({ path, isKey }) => !isKey && elements.some((element) => isKnownAfterApply(partAt(element, path)))))
    return true;
  const own = reads.filter(
    ({ at, path }) => !isFolded(at, collection) && path.every((step) => typeof step === 'string'),
  );
  if (own.some(({ isKey }) => isKey)) return true;
  if (own.some(({ path }) => path.length === 0)) return !values.some(isMapValue);
  if (own.length === 0) return collection.unwrapped.kind === 'tuple' && collection.elements().length < 2;
  const lists = values.map(
    (value): Value =>
      isListValue(value)
        ? value
        : { kind: 'tuple', elements: pairsOf(value).map((pair) => pair.value), marks: value.marks },
  );
  const rule = chooseKey([{ node: collection }], lists);
  const read = new Set(own.map(({ path }) => path.join('.')));
  const isNamed = rule.kind === 'object' && (!values.some(isMapValue) || rule.attributes[0] === 'name');
  return isNamed && rule.attributes.every((name) => read.has(name));
}

/** Whether several positions may give one subscript: through `%`, `/`, or an `element()` of a list of another length. */
function isFolded(index: Expression, collection: Expression): boolean {
  const divides = (node: Expression): boolean =>
    node.kind === 'binary' && (node.operator === '%' || node.operator === '/');
  const call = index.closest('call', { name: 'element' });
  const [list, subscript] = call?.elements() ?? [];
  const wraps =
    list !== undefined &&
    subscript !== undefined &&
    subscript.contains(index) &&
    !isAsLongAs(list.unwrapped, collection);
  return wraps || index.closest('expression', divides) !== undefined;
}

/** Whether a loop runs over a list, over its positions, or over what counts its block. */
function isAsLongAs(list: Expression, collection: Expression): boolean {
  if (list.kind !== 'reference') return false;
  const looped = addressesIn(collection.syntax);
  const count = list.module.block(list.address)?.attribute('count')?.value;
  const length = count && behindLocals(count);
  const isCountedAlike =
    length?.name === 'length' && [...addressesIn(length.syntax)].every((address) => looped.has(address));
  return looped.has(list.address) || isCountedAlike;
}

/** An attribute of all the instances of a block that is not each one's own, as their `vpc_id`. */
function isSharedBySiblings({ reference, path: [instance, ...inner] }: ResourceRead): boolean {
  const block = reference.module.block(reference.address);
  const name = inner.find((step) => typeof step === 'string');
  if (!block || !mayHaveSeveral(block) || typeof instance === 'string' || name === undefined) return false;
  const argument = argumentOf(block, block.type === 'terraform_data' && name === 'output' ? 'input' : name);
  return argument ? !differsByInstance(argument.value, block) : isSharedAttribute(name, block.type);
}

/** Whether an argument reads what tells the instances of its block apart. */
function differsByInstance(value: Expression, block: Block): boolean {
  const forEach = forEachOf(block);
  const isOwnValue = (use: Reference): boolean =>
    forEach !== undefined &&
    iterationsForAnyInput(forEach).some((iteration) => {
      const collection = iteration.valueOf(forEach);
      return (
        isSetValue(collection) ||
        use.steps.length > 0 ||
        pairsOf(collection).some((pair) => isKnownAfterApply(pair.value) || typeOf(pair.value).kind === 'object')
      );
    });
  return traversalsIn(value)
    .filter((use) => use.kind === 'reference')
    .some((use) => (use.address === 'each.value' ? isOwnValue(use) : /^(each\.key|count\.index)$/.test(use.address)));
}

/** Whether two of the lists or ids that an expression joins may take the same attribute of the same instance. */
function partsOverlap(list: Expression): boolean {
  const isTuple = list.kind === 'tuple';
  if (!isTuple && factsOf(list).passes !== 'all-elements') return false;
  const earlier = new Map<string, ResourceRead[]>();
  for (const { unwrapped: node } of list.elements()) {
    // Two calls of one module have instances of their own.
    const reads = itemOrigins([{ node, items: [isTuple ? FLAT : ANY] }], []).resources.filter(
      ({ reference }) => reference.module === list.module && list.module.model.repetition(reference.address),
    );
    if (reads.some((read) => earlier.get(read.reference.address)?.some((other) => mayCoincide(read, other))))
      return true;
    for (const read of reads) addTo(earlier, read.reference.address, read);
  }
  return false;
}

/** Two literal keys are compared by today's values, which no input changes. */
function mayCoincide({ path: [one, ...ours] }: ResourceRead, { path: [other, ...theirs] }: ResourceRead): boolean {
  const isOpen = (step: unknown): boolean => typeof step !== 'string' || step === PICKED;
  const names = (path: ResourceRead['path']): string => path.filter((step) => typeof step === 'string').join('.');
  return (isOpen(one) || isOpen(other)) && names(ours) === names(theirs);
}
