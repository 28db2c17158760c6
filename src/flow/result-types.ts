// What the code shows of the type of a value, without a provider's schema.
import type { Expression } from '../tree/expression.js';
import type { AnyNode } from '../tree/node.js';
import { childrenOf, isCollection } from '../values/contents.js';
import { hasAny, sameType, typeOf } from '../values/types.js';
import type { Value } from '../values/value.js';
import { argumentsBehind } from './calls.js';
import { factsOf } from './functions.js';
import { behindLocals } from './locals.js';
import { type Path, withinElement } from './paths.js';

/** Only these attributes are strings in every resource that has them. */
const TEXT_ATTRIBUTES = ['id', 'arn', 'name'];

/** The kind of collection that `tolist()`, `toset()` or `tomap()` makes; undefined for any other node. */
export function convertsTo(node: AnyNode | undefined): 'list' | 'set' | 'map' | undefined {
  const { gives, nulls } = factsOf(node);
  return nulls === 'keeps' && (gives === 'list' || gives === 'set' || gives === 'map') ? gives : undefined;
}

/** Whether the part of a value at `path` is a string or null. `around` are the expressions that led here. */
export function isAlwaysText(expression: Expression, path: Path = [], around: readonly Expression[] = []): boolean {
  const node = behindLocals(expression);
  if (around.includes(node)) return false;
  const isText = (part: Expression, within: Path): boolean => isAlwaysText(part, within, [...around, node]);
  const isElement = path.length > 0;
  switch (node.kind) {
    case 'reference': {
      const [attribute, another] = node.steps.filter((step) => step.kind === 'attribute');
      const isOfResource = !/^(var|local|module|each)\./.test(node.address);
      const isList = node.steps.some(({ kind }) => kind === 'splat');
      return isOfResource && !another && TEXT_ATTRIBUTES.includes(attribute?.name ?? '') && isList === isElement;
    }
    case 'call': {
      const { gives, takes } = factsOf(node);
      if (gives === 'string' || takes === 'strings') return (gives !== 'string') === isElement;
      if (gives !== undefined && !isElement) return false;
      return argumentsBehind(node, path)?.every(([argument, within]) => isText(argument, within)) ?? false;
    }
    case 'tuple':
      return isElement && [...node.elements()].every((element) => isText(element, withinElement(path)));
    default:
      return node.kind === 'template' || node.literal === null;
  }
}

/** Whether all of a collection's elements are known to have one type, so that a conversion leaves them as they are. */
export function hasOneElementType(value: Value): boolean {
  const elements = isCollection(value)
    ? childrenOf(value)
    : value.kind === 'unknown' && value.element && [value.element];
  if (!elements) return false;
  const types = elements.map(typeOf);
  return types.every((type) => !hasAny(type) && sameType(type, types[0] ?? type));
}
