import { type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import { type ast, commentsIn, excerptSpan, isIdentifier, stringValue, tupleValue } from '#analysis';
import { isLate } from '../shared/values.js';
import { clauseOver, comprehension, copy, fitsOneLine, head, isSameCode, lineAt, prefixed } from './code.js';
import { namesFor } from './identity.js';
import { type Clause, isSequence, type Keyed, type OldKey, type Scope, type Turn } from './keyed.js';
import { under } from './loops.js';
import { keysCollide } from './refusals.js';
import { joinKeys, valueIn } from './values.js';

/** For each producer, its shortest name that no other has. */
function distinctNames(at: Node, candidates: readonly (readonly string[])[]): string[] {
  const nameAt = (names: readonly string[], level: number): string =>
    names[Math.min(level, names.length - 1)] as string;
  const levels = candidates.map(() => 0);
  const deepest = candidates.reduce((most, { length }) => Math.max(most, length), 0);
  for (let round = 0; ; round++) {
    const names = candidates.map((each, i) => nameAt(each, levels[i] as number));
    const counts = new Map<string, number>();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    const shared = names.find((name) => counts.get(name) !== 1);
    if (shared === undefined) return names;
    if (round > deepest) throw keysCollide(at, `two of the producers have the same name, ${shared}`);
    for (const [i, name] of names.entries()) if (counts.get(name) !== 1) (levels[i] as number)++;
  }
}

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

/** How to get back the keys that a map has today. */
export function oldKeyOf(keyed: Keyed, taken: ReadonlySet<string>): OldKey {
  if (isSequence(keyed)) return { fromValue: (value) => value, isPortable: true, map: keyed.map };
  if (keyed.kind === 'id-map') return keyed.oldKey ?? {};
  return {
    fromKey: (key) => key,
    map: (prefix) => {
      const clause = clauseOver(keyed, '_', taken);
      return comprehension(clause, prefix, clause.key);
    },
  };
}

/** One of several collections that are joined. */
export interface Part {
  readonly keyed: Keyed;
  /** Ids that are written out have their producers' names as keys already. */
  readonly isWritten: boolean;
}

/** Several producers in one map, where each key starts with the name of its producer. */
export function joined(at: Expression, parts: readonly Part[], scope: Scope): Keyed {
  const [first] = parts;
  if (first && parts.length === 1) return { ...first.keyed, direct: undefined, converted: undefined };
  const named = parts.filter(({ isWritten }) => !isWritten);
  const names = new Map(
    distinctNames(
      at,
      named.map(({ keyed }) => keyed.names),
    ).map((name, i) => [named[i], name]),
  );
  const merged = (
    mapOf: (keyed: Keyed, prefix: Fragment | undefined) => Fragment | undefined,
    prefix?: Fragment,
  ): Fragment => {
    const maps = parts.map((part) => {
      const name = names.get(part);
      return mapOf(part.keyed, name === undefined ? prefix : prefixed(prefix, hcl`${name}`)) as Fragment;
    });
    if (fitsOneLine(maps)) return hcl`merge(${maps})`;
    return hcl.body`merge(
        ${maps.map((map) => hcl`${map},`)}
      )`;
  };
  const ways = parts.map(({ keyed }) => oldKeyOf(keyed, scope.taken));
  const fromValue = ways[0]?.fromValue;
  const agree = fromValue && ways.every((way) => way.fromValue && isSameCode(way.fromValue(hcl`x`), fromValue(hcl`x`)));
  return {
    kind: parts.every(({ keyed }) => isSequence(keyed)) ? 'list' : 'id-map',
    names: [...namesFor(at), parts.map(({ keyed }) => keyed.names[0]).join('_')],
    noun: 'key',
    isComposite: true,
    isRepair: parts.some(({ keyed }) => keyed.isRepair),
    map: (prefix) => merged((keyed, each) => keyed.map(each), prefix),
    entries: (turn) =>
      parts.flatMap((part) => {
        const name = names.get(part);
        return part.keyed.entries(turn).map((entry) => (name === undefined ? entry : under(stringValue(name), entry)));
      }),
    oldKey: {
      fromValue: agree ? fromValue : undefined,
      isPortable: ways.every(({ isPortable }) => isPortable),
      map: ways.every(({ map }) => map)
        ? (prefix) => merged((keyed, each) => oldKeyOf(keyed, scope.taken).map?.(each), prefix)
        : undefined,
    },
    keyOf: (element) => {
      for (const part of parts) {
        const [key, name] = [part.keyed.keyOf?.(element), names.get(part)];
        if (key) return prefixed(name === undefined ? undefined : hcl`${name}`, key);
      }
      return undefined;
    },
  };
}

/** `merge([for ... : MAP]...)`, with the map that each turn gives. */
export function mergedOver(clause: Clause, map: Fragment): Fragment {
  return hcl.body`merge([
      ${head(clause)} : ${map}
    ]...)`;
}

/** `setproduct(A, B)`: a key for each combination. */
export function product(at: Expression, factors: readonly Keyed[], scope: Scope): Keyed {
  const map = (prefix: Fragment | undefined): Fragment => {
    const clauses: Clause[] = [];
    const taken = new Set(scope.taken);
    for (const factor of factors) {
      const isIds = scope.turns.some((turn) => factor.entries(turn).some(({ value }) => isLate(value)));
      const clause = clauseOver(factor, isIds ? 'id' : 'item', taken);
      for (const name of clause.variables) taken.add(name);
      clauses.push(clause);
    }
    const last = clauses.at(-1) as Clause;
    const outer = clauses.slice(0, -1);
    const start = outer.reduce<Fragment | undefined>((before, { key }) => prefixed(before, key), prefix);
    const innermost = comprehension(last, start, hcl`[${clauses.map(({ element }) => element)}]`);
    return outer.reduceRight((inner, clause) => mergedOver(clause, inner), innermost);
  };
  return {
    kind: 'list',
    names: namesFor(at),
    noun: 'key',
    isComposite: true,
    map,
    entries: (turn) => {
      const [first = [], ...rest] = factors.map((factor) => factor.entries(turn));
      const rows = rest.reduce(
        (some, entries) => some.flatMap((row) => entries.map((entry) => [...row, entry])),
        first.map((entry) => [entry]),
      );
      return rows.map((row) => {
        const value = tupleValue(row.map((entry) => entry.value));
        const key = row.map((entry) => entry.key).reduce(joinKeys);
        return { key, value, oldKey: value, traits: row.flatMap(({ traits }) => traits) };
      });
    },
  };
}
