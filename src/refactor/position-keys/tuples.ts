// Items that are written out one by one. Each is keyed by the name of what makes it.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { isZeroOrOne } from '../../flow/any-input.js';
import { isListValue } from '../../flow/collection-values.js';
import { factsOf } from '../../flow/functions.js';
import { Selection, stepsIn } from '../../flow/selection.js';
import { isKnownAfterApply } from '../../flow/values.js';
import type { Block } from '../../tree/block.js';
import { repetitionOf } from '../../tree/blocks.js';
import type { Expression } from '../../tree/expression.js';
import { isBlankLiteral } from '../../tree/expressions.js';
import { fitsOneLine } from '../keep-layout.js';
import { mayBeBlank, optionalIdOf } from '../keys/blanks.js';
import { namesForId, shortestNames } from '../keys/producer-names.js';
import { keysOfInstances } from './instances.js';
import { joined, type Keys, NO_KEYS, plain, prefixed, type Scope, valuesAt } from './keys.js';

/** What `flatten()` takes an element for; undefined if only the apply will show. */
export function listOrItem({ unwrapped: node }: Expression): 'list' | 'item' | undefined {
  if (node.kind === 'tuple' || (node.kind === 'for' && !node.key)) return 'list';
  if (node.kind === 'conditional' && [node.whenTrue, node.whenFalse].some((branch) => listOrItem(branch) === 'list'))
    return 'list';
  const values = valuesAt(new Selection(node));
  if (values.some(isListValue)) return 'list';
  const isUntyped = values.some(
    (value) => value.kind === 'unknown' && isKnownAfterApply(value) && value.type.kind === 'any' && !value.attribute,
  );
  return isUntyped ? undefined : 'item';
}

function blockOf(node: Expression): Block | undefined {
  return node.kind === 'reference' ? node.module.block(node.address) : undefined;
}

/** An item, and under `compact()` the condition on which it stays. */
interface Item {
  readonly id: Expression;
  readonly condition?: Fragment;
}

/** Undefined if only the apply will show whether `compact()` keeps it. */
function unlessBlank(element: Expression, { trace }: Scope): Item | undefined {
  if (!mayBeBlank(element)) return { id: element };
  const found = optionalIdOf(element, {
    valuesOf: (node) => valuesAt(new Selection(node.unwrapped)),
    codeOf: (node) => trace.carry(node),
  });
  return found && { id: found.id, condition: found.isThere };
}

function isOptional(block: Block): boolean {
  const count = block.attribute('count')?.value;
  return count !== undefined && isZeroOrOne(count);
}

interface ItemKey {
  readonly code: Fragment;
  readonly isPosition: boolean;
  readonly condition?: Fragment | undefined;
}

/** `R[0].id` and `R[zone].id` go by the key of that instance, which stays with it when positions shift. */
function keyOfPicked({ unwrapped: id }: Expression, scope: Scope): ItemKey | undefined {
  const [block, [step]] = [blockOf(id), stepsIn(id)];
  if (!block || !repetitionOf(block) || isOptional(block) || step?.kind !== 'index') return undefined;
  const keys = keysOfInstances(block, plain(scope));
  if (!keys) return undefined;
  const index = scope.trace.carry(step.key);
  const key = block.has('count') && !keys.arePositions ? hcl`${keys.list()}[${index}]` : index;
  return { code: prefixed(hcl`${block.name}`, key), isPosition: keys.arePositions };
}

function picksByPosition({ unwrapped: id }: Expression): boolean {
  const block = blockOf(id);
  const steps = stepsIn(id).slice(block && isOptional(block) ? 1 : 0);
  return steps.some((step) => step.kind === 'index' && typeof step.literal === 'number');
}

/** Whether it is worked out from its operands, as a `cidrsubnet()` is. The block that it reads then does not name it. */
function isCalculated({ unwrapped: node }: Expression): boolean {
  const { passes, order } = factsOf(node);
  return node.kind === 'binary' || (node.kind === 'call' && passes === undefined && order !== 'prints');
}

function writtenOut(keys: readonly ItemKey[]): Keys {
  if (keys.length === 0) return NO_KEYS;
  const list: Keys['list'] = (prefix) => {
    const all = keys.map(({ code, condition }) =>
      condition ? hcl`${condition} ? ${prefixed(prefix, code)} : ""` : prefixed(prefix, code),
    );
    const tuple = fitsOneLine(all)
      ? hcl`[${all}]`
      : hcl.body`[
          ${all.map((key) => hcl`${key},`)}
        ]`;
    return keys.some(({ condition }) => condition) ? hcl`compact(${tuple})` : tuple;
  };
  return {
    list,
    names: [],
    arePositions: keys.every(({ isPosition }) => isPosition),
  };
}

export function keysOfTuple(tuple: Expression, scope: Scope): Keys | undefined {
  const elements = [...tuple.elements()].filter((element) => !(scope.dropsBlanks && isBlankLiteral(element)));
  const kinds = elements.map((element) => (scope.flattens ? listOrItem(element) : 'item'));
  const singles = elements.filter((_, i) => kinds[i] === 'item');
  const items = singles.map((id) => (scope.dropsBlanks ? unlessBlank(id, scope) : { id }));
  if (kinds.includes(undefined) || !items.every((item) => item !== undefined)) return undefined;
  // Nothing makes a document that is written out, so nothing names it.
  const hasProducer = ({ id }: Item): boolean =>
    'steps' in id.unwrapped ||
    (!scope.hidesItems && id.literal !== undefined && id.literal !== null) ||
    (!isCalculated(id) && valuesAt(new Selection(id.unwrapped)).some(isKnownAfterApply));
  // An object can be given a `name`, which is a better key. In a loop, its variables tell an only object from others.
  const mayBeObject = scope.taken.size > 0 && items.length === 1;
  const isObject = ({ id }: Item): boolean => id.unwrapped.kind === 'object';
  if (!items.every((item) => (isObject(item) ? mayBeObject : hasProducer(item)))) return undefined;

  const picked = items.map(({ id }) => keyOfPicked(id, scope));
  const named = items.filter((_, i) => !picked[i]);
  const { names, shared } = shortestNames(named.map(({ id }) => namesForId(id)));
  if (shared !== undefined) return undefined;

  const parts: (Keys | undefined)[] = [];
  let run: ItemKey[] = [];
  for (const element of elements) {
    const at = singles.indexOf(element);
    const item = items[at];
    if (item) {
      const key = picked[at] ?? { code: hcl`${names[named.indexOf(item)]}`, isPosition: picksByPosition(item.id) };
      run.push({ ...key, condition: item.condition });
    } else {
      parts.push(writtenOut(run), scope.trace.keysOf(element, scope));
      run = [];
    }
  }
  return joined([...parts, writtenOut(run)]);
}
