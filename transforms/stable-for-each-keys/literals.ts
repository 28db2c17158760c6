import { type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import { type ast, commentsIn, excerptSpan, isIdentifier, stringValue } from '#analysis';
import { copy, fitsOneLine, isSameCode, lineAt, prefixed } from './code.js';
import type { Keyed } from './keyed.js';
import { distinctNames, namesFor } from './names.js';
import { type Turn, valueIn } from './turns.js';

/** One entry of a map that is written out. */
interface Item {
  /** An element or a property, whose comments go with it. */
  readonly node: Node;
  readonly id: Expression;
  readonly value: Expression;
}

/** The text and the numbers in an expression: what tells `"${a.id}/in"` from `"${a.id}/out"`. */
function constantsIn({ unwrapped }: Expression): string[] {
  return [unwrapped, ...unwrapped.find('expression')].flatMap(({ syntax }) => {
    if (syntax.kind === 'template') return syntax.parts.flatMap((part) => (part.kind === 'text' ? part.value : []));
    return syntax.kind === 'number' ? syntax.text : [];
  });
}

function nameCandidates({ id }: Item): string[] {
  const { literal, unwrapped } = id;
  if (literal !== undefined && literal !== null) return [String(literal)];
  const names = namesFor(unwrapped);
  const words = constantsIn(id).flatMap((text) => text.match(/[\p{L}\p{N}]+/gu) ?? []);
  return words.length > 0 ? [...names, [names[0], ...words].join('_')] : names;
}

/** An object with a line for each item, unless `container` has all on one; and with its comments. */
function objectOf(container: Expression, items: readonly Item[], properties: readonly Fragment[]): Fragment {
  const { source } = container.file.model;
  const { start, end } = container.syntax;
  const comments = commentsIn(source, start, end);
  if (comments.length === 0 && lineAt(container, start) === lineAt(container, end) && fitsOneLine(properties))
    return properties.length > 0 ? hcl`{ ${properties} }` : hcl`{}`;
  const lines: Fragment[] = [];
  let next = 0;
  const takeComments = (limit: number, after: ast.Span | undefined): void => {
    for (let comment = comments[next]; comment && comment.start < limit; comment = comments[++next]) {
      if (after && comment.start < after.end) continue;
      const code = copy(excerptSpan(source, comment));
      const trails = after && lineAt(container, comment.start) === lineAt(container, after.end);
      lines.push(trails ? hcl`${lines.pop()} ${code}` : code);
    }
  };
  for (const [i, { node }] of items.entries()) {
    takeComments(node.syntax.start, items[i - 1]?.node.syntax);
    lines.push(properties[i] as Fragment);
  }
  takeComments(end, items.at(-1)?.node.syntax);
  return hcl.body`{
      ${lines}
    }`;
}

/** Whether an id is taken from a collection that we do not know, all of whose elements look alike to us. */
function picksBlindly({ unwrapped: { syntax } }: Expression, turn: Turn): boolean {
  if (syntax.kind !== 'traversal') return false;
  return syntax.steps.some(
    ({ kind }, i) =>
      kind === 'index-step' && valueIn(turn, { ...syntax, steps: syntax.steps.slice(0, i) }).kind === 'unknown',
  );
}

/** Ids that are written out one by one, each under the name of what makes it. */
function written(container: Expression, items: readonly Item[], kind: 'list' | 'id-map'): Keyed {
  const names = distinctNames(container, items.map(nameCandidates));
  const object = (prefix: Fragment | undefined, part: 'id' | 'value'): Fragment => {
    const keyOf = (name: string): Fragment =>
      !prefix && isIdentifier(name) && name !== 'for' ? hcl.raw(name) : prefixed(prefix, hcl`${name}`);
    const properties = items.map((item, i) => hcl`${keyOf(names[i] as string)} = ${copy(item[part])}`);
    return objectOf(container, items, properties);
  };
  const isValue = items.every(({ id, value }) => isSameCode(id.unwrapped, value.unwrapped));
  return {
    kind,
    names: [names.length === 1 ? (names[0] as string) : 'listed', names.join('_')],
    noun: 'name',
    map: (prefix) => object(prefix, 'value'),
    entries: (turn) =>
      items.map(({ id, value }, i) => {
        const oldKey = valueIn(turn, id.syntax);
        const key = stringValue(names[i] as string);
        // The marks of an unknown template do not show the text around the ids in it.
        const isTemplate = oldKey.kind === 'unknown' && id.unwrapped.syntax.kind === 'template';
        const traits = picksBlindly(id, turn)
          ? [key]
          : [oldKey, ...(isTemplate ? [stringValue(constantsIn(id).join())] : [])];
        return { key, value: valueIn(turn, value.syntax), oldKey, traits };
      }),
    oldKey: {
      fromValue: isValue ? (value) => value : undefined,
      isPortable: true,
      map: (prefix) => object(prefix, 'id'),
    },
    keyOf: (element) => {
      const name = names[items.findIndex(({ id }) => isSameCode(id.unwrapped, element))];
      return name === undefined ? undefined : hcl`${name}`;
    },
  };
}

export function writtenList(container: Expression, elements: readonly Expression[]): Keyed {
  return written(
    container,
    elements.map((element) => ({ node: element, id: element, value: element })),
    'list',
  );
}

/** `{ (a.id) = x, (b.id) = y }`; undefined if a key is a bare name, which has no code of its own. */
export function writtenMap(object: Expression): Keyed | undefined {
  const items = [...object.properties()].map((node) => {
    const { key } = node.syntax as ast.Property;
    return key.kind === 'bare-key' ? undefined : { node, id: object.child(key).unwrapped, value: node.value };
  });
  return items.every((item) => item !== undefined) ? written(object, items, 'id-map') : undefined;
}
