// Ids that are written out one by one. Each gets the name of what makes it as its key.
import { type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import {
  constantsIn,
  copyOf,
  dependenciesOf,
  holdsComments,
  isIdentifier,
  isSameCode,
  type Iteration,
  mayBeBlank,
  namesForId,
  objectInPlaceOf,
  prefixed,
  Selection,
  stepsIn,
  stringValue,
  textOf,
} from '#analysis';
import { optionalId } from './blanks.js';
import { mergeOf } from './clauses.js';
import type { Keyed, Scope } from './keyed.js';
import { distinctNames } from './names.js';

interface Item {
  /** An element or a property, whose comments go with it. */
  readonly node: Node;
  readonly id: Expression;
  readonly value: Expression;
  /** For an id that may be blank, the condition that it is not. */
  readonly isThere?: Fragment;
}

export function writtenList(list: Expression, elements: readonly Expression[], scope: Scope): Keyed {
  const items = elements.map((node): Item => {
    if (!scope.dropsBlanks || !mayBeBlank(node)) return { node, id: node, value: node };
    const { id, isThere } = optionalId(node, scope);
    return { node, id, value: id, isThere };
  });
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

/** In `"arn:${data.x.y.partition}:policy/Reader"`, a lookup gives only the setting, and the text at the end is the name. */
function ownNameOf({ unwrapped: id }: Expression): string[] {
  const last = id.kind === 'template' ? id.parts.at(-1) : undefined;
  const name = last?.kind === 'text' ? /[:/]([\w.-]+)$/.exec(last.text)?.[1] : undefined;
  if (name === undefined) return [];
  const keywords = Array.from(dependenciesOf(id), (address) => id.module.block(address)?.keyword);
  return keywords.includes('data') && !keywords.includes('resource') && !keywords.includes('module') ? [name] : [];
}

function written(container: Expression, items: readonly Item[], kind: 'list' | 'id-map'): Keyed {
  const names = distinctNames(
    container,
    items.map(({ id }) => [...ownNameOf(id), ...namesForId(id)]),
  );
  const always = items.filter(({ isThere }) => !isThere);
  const object = (prefix: Fragment | undefined, part: 'id' | 'value'): Fragment => {
    const keyOf = (name: string): Fragment =>
      !prefix && isIdentifier(name) && name !== 'for' ? hcl.raw(name) : prefixed(prefix, hcl`${name}`);
    const properties = new Map(
      items.map((item, i) => [item, hcl`${keyOf(names[i] as string)} = ${copyOf(item[part])}`]),
    );
    const fixed = objectInPlaceOf(
      container,
      always.map(({ node }) => node),
      always.map((item) => properties.get(item) as Fragment),
    );
    const optional = items.flatMap((item) =>
      item.isThere ? hcl`${item.isThere} ? { ${properties.get(item)} } : {}` : [],
    );
    return mergeOf(
      always.length > 0 || optional.length === 0 || holdsComments(container) ? [fixed, ...optional] : optional,
    );
  };
  const areIds = items.every(({ id, value }) => isSameCode(id, value));
  return {
    kind,
    names: [names.length === 1 ? (names[0] as string) : 'listed', names.join('_')],
    noun: 'name',
    map: (prefix) => object(prefix, 'value'),
    entries: (iteration) =>
      items.flatMap(({ id, value, isThere }, i) => {
        if (isThere && textOf(iteration.valueOf(isThere)) === 'false') return [];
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
      const name = names[items.findIndex(({ id }) => isSameCode(id, element))];
      return name === undefined ? undefined : hcl`${name}`;
    },
  };
}
