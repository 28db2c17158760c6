// A set makes one instance of an id that comes up twice. That today's ids differ proves nothing, so this looks at how
// the code picks them.
import type { Block, Expression, Reference } from 'tf-codemod';
import {
  addressesIn,
  addTo,
  ANY,
  FLAT,
  argumentOf,
  type ast,
  attributeOf,
  behindLocals,
  forEachOf,
  isInside,
  isLate,
  isSwitch,
  repetitionOf,
  traversalsIn,
  typeOf,
  type Value,
  chooseKey,
  itemOrigins,
  type ListCode,
  type LoopRead,
  PICKED,
  type ResourceRead,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { isSharedAttribute } from './distinct.js';
import { turnsAt, valueIn } from './turns.js';
import { isList, isMap, isSetValue, pairsOf } from './values.js';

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
      .filter(({ value, top }) => top && hasSeveral(top) && !differsByInstance(value, top))
      .map(({ value }) => value),
    ...(list.steps === undefined && !list.items && partsOverlap(list.node.unwrapped) ? [list.node] : []),
  ];
}

/** Whether two iterations of a loop cannot pick the same id. */
function variesWithEach(loop: Expression, reads: readonly LoopRead[]): boolean {
  const collection = loop.child((loop.syntax as ast.For).collection);
  const values = turnsAt(collection).map((turn) => valueIn(turn, collection.syntax));
  const elements = values.flatMap(pairsOf).map(({ value }) => value);
  const partAt = (element: Value, path: LoopRead['path']): Value =>
    path.reduce((value, step) => (typeof step === 'string' && attributeOf(value, step)) || value, element);
  // The elements bring the ids along, and the code that makes those is looked at in its turn.
  if (reads.some(({ path, isKey }) => !isKey && elements.some((element) => isLate(partAt(element, path))))) return true;
  const own = reads.filter(
    ({ at, path }) => !isFolded(at, collection) && path.every((step) => typeof step === 'string'),
  );
  if (own.some(({ isKey }) => isKey)) return true;
  if (own.some(({ path }) => path.length === 0)) return !values.some(isMap);
  if (own.length === 0) return collection.unwrapped.syntax.kind === 'tuple' && collection.elements().length < 2;
  const lists = values.map(
    (value): Value =>
      isList(value) ? value : { kind: 'tuple', elements: pairsOf(value).map((pair) => pair.value), marks: value.marks },
  );
  const rule = chooseKey([{ node: collection }], lists);
  const read = new Set(own.map(({ path }) => path.join('.')));
  const isNamed = rule.kind === 'object' && (!values.some(isMap) || rule.attributes[0] === 'name');
  return isNamed && rule.attributes.every((name) => read.has(name));
}

/** Whether several positions may give one subscript: through `%`, `/`, or an `element()` of a list of another length. */
function isFolded(index: Expression, collection: Expression): boolean {
  const divides = ({ syntax }: Expression): boolean =>
    syntax.kind === 'binary' && (syntax.operator === '%' || syntax.operator === '/');
  const call = index.closest('call', { name: 'element' });
  const [list, subscript] = call?.elements() ?? [];
  const wraps =
    list !== undefined &&
    subscript !== undefined &&
    isInside(index, subscript) &&
    !isAsLongAs(list.unwrapped, collection);
  return wraps || index.closest('expression', divides) !== undefined;
}

/** Whether a loop runs over a list, over its positions, or over what counts its block. */
function isAsLongAs(list: Expression, collection: Expression): boolean {
  if (!isReference(list)) return false;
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
  if (!block || !hasSeveral(block) || typeof instance === 'string' || name === undefined) return false;
  const argument = argumentOf(block, block.type === 'terraform_data' && name === 'output' ? 'input' : name);
  return argument ? !differsByInstance(argument.value, block) : isSharedAttribute(name, block.type);
}

function hasSeveral(block: Block): boolean {
  const repetition = repetitionOf(block);
  return repetition !== undefined && !(repetition.name === 'count' && isSwitch(repetition.value.syntax));
}

/** Whether an argument reads what tells the instances of its block apart. */
function differsByInstance(value: Expression, block: Block): boolean {
  const forEach = forEachOf(block);
  const isOwnValue = (use: Reference): boolean =>
    forEach !== undefined &&
    turnsAt(forEach).some((turn) => {
      const collection = valueIn(turn, forEach.syntax);
      return (
        isSetValue(collection) ||
        use.rawSteps.length > 0 ||
        pairsOf(collection).some((pair) => isLate(pair.value) || typeOf(pair.value).kind === 'object')
      );
    });
  return traversalsIn(value)
    .filter(isReference)
    .some((use) => (use.address === 'each.value' ? isOwnValue(use) : /^(each\.key|count\.index)$/.test(use.address)));
}

/** Whether two of the lists or ids that an expression joins may take the same attribute of the same instance. */
function partsOverlap(list: Expression): boolean {
  const isTuple = list.syntax.kind === 'tuple';
  if (!isTuple && list.name !== 'concat' && list.name !== 'setunion') return false;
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
