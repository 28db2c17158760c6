// Ids that are written out one by one. Each gets the name of what makes it as its key.
import { type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import {
  constantsIn,
  copyOf,
  isIdentifier,
  isSameCode,
  type Iteration,
  namesForId,
  objectInPlaceOf,
  Selection,
  stepsIn,
  stringValue,
} from '#analysis';
import { prefixed } from './clauses.js';
import type { Keyed } from './keyed.js';
import { distinctNames } from './names.js';

interface Item {
  /** An element or a property, whose comments go with it. */
  readonly node: Node;
  readonly id: Expression;
  readonly value: Expression;
}

export function writtenList(list: Expression, elements: readonly Expression[]): Keyed {
  const items = elements.map((element) => ({ node: element, id: element, value: element }));
  return written(list, items, 'list');
}

/** `{ (a.id) = x, (b.id) = y }`; undefined if a key is a bare name, which has no code of its own. */
export function writtenMap(object: Expression): Keyed | undefined {
  const items = [...object.properties()].map((node) => node.key && { node, id: node.key.unwrapped, value: node.value });
  return items.every((item) => item !== undefined) ? written(object, items, 'id-map') : undefined;
}

/** Whether an id is taken from a collection that we do not know, all of whose elements look alike to us. */
function picksFromUnknown({ unwrapped: id }: Expression, iteration: Iteration): boolean {
  return stepsIn(id).some(
    ({ kind }, i) => kind === 'index' && iteration.valueOf(new Selection(id, i)).kind === 'unknown',
  );
}

function written(container: Expression, items: readonly Item[], kind: 'list' | 'id-map'): Keyed {
  const names = distinctNames(
    container,
    items.map(({ id }) => namesForId(id)),
  );
  const nodes = items.map(({ node }) => node);
  const object = (prefix: Fragment | undefined, part: 'id' | 'value'): Fragment => {
    const keyOf = (name: string): Fragment =>
      !prefix && isIdentifier(name) && name !== 'for' ? hcl.raw(name) : prefixed(prefix, hcl`${name}`);
    const properties = items.map((item, i) => hcl`${keyOf(names[i] as string)} = ${copyOf(item[part])}`);
    return objectInPlaceOf(container, nodes, properties);
  };
  const areIds = items.every(({ id, value }) => isSameCode(id.unwrapped, value.unwrapped));
  return {
    kind,
    names: [names.length === 1 ? (names[0] as string) : 'listed', names.join('_')],
    noun: 'name',
    map: (prefix) => object(prefix, 'value'),
    entries: (iteration) =>
      items.map(({ id, value }, i) => {
        const oldKey = iteration.valueOf(id);
        const key = stringValue(names[i] as string);
        // The marks of an unknown template do not show the text around the ids in it.
        const text =
          oldKey.kind === 'unknown' && id.unwrapped.kind === 'template' ? [stringValue(constantsIn(id).join())] : [];
        const madeOf = picksFromUnknown(id, iteration) ? [key] : [oldKey, ...text];
        return { key, value: iteration.valueOf(value), oldKey, madeOf };
      }),
    oldKey: {
      fromValue: areIds ? (value) => value : undefined,
      isPortable: true,
      map: (prefix) => object(prefix, 'id'),
    },
    keyOf: (element) => {
      const name = names[items.findIndex(({ id }) => isSameCode(id.unwrapped, element))];
      return name === undefined ? undefined : hcl`${name}`;
    },
  };
}
