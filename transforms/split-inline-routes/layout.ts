import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  addressesIn,
  copyOf,
  freeName,
  isInside,
  isMultiline,
  isNeverNull,
  isSwitch,
  loopName,
  orEmpty,
  rootOf,
  singular,
  type Substitute,
  typeOf,
  withOpenInputs,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import type { Scope } from './arguments.js';
import type { Gate } from './gates.js';
import type { Keys } from './keys.js';
import { Repeat } from './repeat.js';
import type { Loop, Route, Use } from './routes.js';

/** How a route's resource is repeated, and how its arguments are spelt there. */
export interface Layout extends Scope {
  readonly count?: Fragment;
  readonly forEach?: Fragment;
  readonly enabled?: Fragment | undefined;
  /** The `forEach` is too long to repeat in the import, and gets a local value. */
  readonly isLong?: boolean;
  readonly tableId: Fragment;
}

const spelt = (uses: readonly Use[], code: Fragment): Substitute[] =>
  uses.map(({ node, span }) => ({ node, span, code }));

/** For a route that each instance of its table has once, or not at all. */
export function singleLayout(table: Block, route: Route, gate: Gate | undefined, word: string): Layout {
  const repeat = new Repeat(table, route);
  const { count, forEach, keyUses, valueUses } = repeat;
  const mayFail = gate?.test !== undefined && repeat.guards(gate.test.node);
  const test = (mayFail ? gate.test?.takingNull : undefined) ?? gate?.test;
  const needsGuard = mayFail && test === gate.test;
  const substitutes = gate?.substitutes([]) ?? [];
  const oneIf = (value: Fragment, zero: readonly Substitute[] = []): Fragment => test?.choose(value, zero) ?? value;

  if (forEach) {
    const tableId = repeat.idAt(hcl`each.key`);
    const tables = repeat.instances;
    if (!test) return { forEach: tables, tableId, substitutes };
    const [key, value] = [loopVariable('key', route), loopVariable(tableWord(forEach), route)];
    const own = test.code([...spelt(keyUses, key), ...spelt(valueUses, value)]);
    const condition = needsGuard ? hcl`length(${table.ref()}) > 0 ? ${own} : false` : own;
    const isLong = isMultiline(forEach) && valueUses.length > 0;
    return {
      forEach: hcl`{ for ${key}, ${value} in ${tables} : ${key} => ${value} if ${condition} }`,
      isLong,
      tableId,
      substitutes,
    };
  }
  if (repeat.enabled) {
    const { condition } = repeat;
    const own = test?.code([]);
    const both = needsGuard ? hcl`${condition} ? ${own} : false` : own && hcl`${condition} && ${own}`;
    return { enabled: both ?? condition, tableId: table.ref('id'), substitutes };
  }
  if (!count) return { ...(test && { count: oneIf(hcl`1`) }), tableId: table.ref('id'), substitutes };

  const same = { tableId: repeat.idAt(hcl`count.index`), substitutes };
  if (!test) return { ...same, count: repeat.size };
  const isPerTable = keyUses.some(({ node }) => isInside(node, test.node));
  if (isPerTable && !isSwitch(count.syntax)) {
    const key = loopVariable('key', route);
    return acrossTables(repeat, route, [], (outer) => ({
      header: hcl`${key} in [${word}]`,
      key,
      filter: test.code(outer),
      body: (inner) => gate?.substitutes(inner) ?? inner,
    }));
  }
  const zero = spelt(keyUses, hcl`0`);
  const { size: whole, condition } = repeat;
  if (!isPerTable && !needsGuard)
    return { ...same, count: condition ? hcl`${condition} && ${test.code([])} ? 1 : 0` : oneIf(whole) };
  return { ...same, count: hcl`${condition ?? hcl`${whole} > 0`} ? (${oneIf(condition ? hcl`1` : whole, zero)}) : 0` };
}

/** For a route that each instance of its table has any number of. */
export function loopLayout(table: Block, route: Route, keys: Keys): Layout {
  const repeat = new Repeat(table, route);
  const loop = route.loop as Loop;
  const { collection, filter, keyUses, valueUses } = loop;
  const wanted = loop.name === 'route' && keys.strings ? 'destination' : loop.name;
  const value = loopVariable(/^(key|index|table|table_key)$/.test(wanted) ? 'route' : wanted, route);
  const key = loopVariable('key', route);
  const hasKey = !keys.keyIn || keyUses.length > 0;
  const { condition } = repeat;
  const isGuarded = condition !== undefined && (filter !== undefined || repeat.guards(collection));
  const nothing = isGuarded && !filter && !keys.collection ? emptyLike(collection) : undefined;
  const switched = (items: Fragment): Fragment => (nothing ? hcl`${condition} ? ${items} : ${nothing}` : items);
  if (!route.body && isWholeArgument(collection) && !isNeverNull(collection))
    collection.replaceWith(orEmpty(collection));
  const partsIn = (
    outer: readonly Substitute[],
  ): { items: Fragment; header: Fragment; key: Fragment; filter: Fragment | undefined } => {
    // The collection is moved and not copied, so that its comments go with it.
    for (const { node, span, code } of outer) if (span && isInside(node, collection)) node.replacePart(span, code);
    const items = switched(keys.collection ?? collection.toFragment());
    const substitutes = [...outer, ...spelt(keyUses, key), ...spelt(valueUses, value)];
    return {
      items,
      header: hcl`${hasKey ? [key, value] : value} in ${nothing ? hcl`(${items})` : items}`,
      key: keys.keyIn?.({ substitutes, element: value }) ?? key,
      filter: filter && copyOf(filter, substitutes),
    };
  };
  const inBody = (uses: readonly Use[]): boolean => uses.some(({ node }) => route.body && isInside(node, route.body));
  const scopeWith = (keyCode: Fragment, element: Fragment): Scope => ({
    element,
    substitutes: [...spelt(keyUses, keyCode), ...spelt(valueUses, element)],
  });

  const isOne = !repeat.forEach && (condition ? !isGuarded || nothing : !repeat.count);
  if (!isOne) {
    const fields = [
      ...(inBody(keyUses) ? [hcl`key = ${key}`] : []),
      ...(inBody(valueUses) || !route.body ? [hcl`${value} = ${value}`] : []),
    ];
    const scope = scopeWith(hcl`each.value.key`, hcl`each.value.${value}`);
    const body = (inner: readonly Substitute[]): Substitute[] => [...inner, ...scope.substitutes];
    return { ...scope, ...acrossTables(repeat, route, fields, (outer) => ({ ...partsIn(outer), body })) };
  }

  const zero = spelt(repeat.keyUses, hcl`0`);
  const parts = partsIn(zero);
  const test = condition && !nothing ? condition : parts.filter;
  const holdsKey = keys.keyIn !== undefined && inBody(keyUses) && keys.strings !== 'set';
  const scope = holdsKey
    ? scopeWith(hcl`each.value.key`, hcl`each.value.value`)
    : scopeWith(hcl`each.key`, hcl`each.value`);
  const common = {
    ...scope,
    substitutes: [...zero, ...scope.substitutes],
    tableId: repeat.idAt(hcl`0`),
    isLong: isMultiline(collection) || (!keys.keyIn && keys.collection !== undefined),
  };
  if (!test && !holdsKey) {
    if (!keys.keyIn || (keys.strings === 'set' && !nothing)) return { ...common, forEach: parts.items };
    if (keys.strings) return { ...common, forEach: hcl`toset(${switched(collection.toFragment())})` };
  }
  const entry = holdsKey ? hcl`{ key = ${key}, value = ${value} }` : value;
  const line = hcl`for ${parts.header} : ${parts.key} => ${entry}${filterOf(test)}`;
  const isLong = common.isLong || route.attributes.length > 4 || !route.body;
  const forEach = isLong
    ? hcl.body`{
        ${line}
      }`
    : hcl`{ ${line} }`;
  return { ...common, forEach, isLong };
}

/**
 * What a conditional can give in the place of a collection. Undefined unless that has one type of element for every
 * input, since a conditional would convert unlike elements.
 */
function emptyLike(collection: Expression): Fragment | undefined {
  const { kind } = typeOf(withOpenInputs(collection.module).evaluate(collection.syntax));
  return kind === 'map' ? hcl`{}` : kind === 'list' || kind === 'set' ? hcl`[]` : undefined;
}

/** The `route` argument may be null, and what a loop is given may not. */
function isWholeArgument({ wrapped }: Expression): boolean {
  return wrapped.parent?.syntax.kind === 'attribute';
}

interface InnerLoop {
  readonly header: Fragment;
  readonly key: Fragment;
  readonly filter: Fragment | undefined;
  /** The substitutes for the resource, given those for the table's own `each` or `count`. */
  readonly body: (inner: readonly Substitute[]) => readonly Substitute[];
}

/** One map for the routes of all the table's instances, keyed by the route's key and, if there can be several tables, the table's. */
function acrossTables(
  repeat: Repeat,
  route: Route,
  fields: readonly Fragment[],
  innerLoop: (outer: readonly Substitute[]) => InnerLoop,
): Layout {
  const { forEach, keyUses, valueUses } = repeat;
  const tableKey = loopVariable(forEach ? 'table_key' : 'index', route);
  const word = forEach ? tableWord(forEach) : 'table';
  const tableValue = loopVariable(word === route.loop?.name ? 'table' : word, route);
  const field = hcl.raw(word === 'table' || word === route.loop?.name ? 'table_value' : word);
  const { header, key, filter, body } = innerLoop([...spelt(keyUses, tableKey), ...spelt(valueUses, tableValue)]);
  const chooses = (node: Expression): boolean =>
    [route.loop?.collection, route.loop?.filter].some((part) => part && isInside(node, part));
  const all = [
    ...(repeat.enabled ? [] : [hcl`table = ${tableKey}`]),
    ...(valueUses.some(({ node }) => !chooses(node)) ? [hcl`${field} = ${tableValue}`] : []),
    ...fields,
  ];
  const tables = forEach
    ? hcl`${tableKey}, ${tableValue} in ${repeat.instances}`
    : hcl`${tableKey} in range(${repeat.size})`;
  return {
    forEach: hcl.body`merge([
        for ${tables} : {
          for ${header} : ${repeat.condition ? key : hcl.string`${tableKey}/${key}`} => { ${all} }${filterOf(filter)}
        }
      ]...)`,
    isLong: true,
    tableId: repeat.idAt(hcl`each.value.table`),
    substitutes: body([...spelt(keyUses, hcl`each.value.table`), ...spelt(valueUses, hcl`each.value.${field}`)]),
  };
}

function filterOf(condition: Fragment | undefined): Fragment | undefined {
  return condition && hcl` if ${condition}`;
}

/** `tier` for a table with `for_each = var.tiers`. */
function tableWord(forEach: Expression): string {
  const [address = ''] = addressesIn(forEach.syntax);
  const word = singular(address.split(/[._-]/).at(-1) ?? '');
  return word === undefined || /^(route|key|index|destination)$/.test(word) ? 'table' : loopName(word);
}

/** A loop variable that no `for` inside the route hides, and that hides nothing which the route reads. */
function loopVariable(wanted: string, { node, loop, branch }: Route): Fragment {
  const loops = [node, ...(branch ? [branch.condition] : [])].flatMap((scope) => [...scope.find('expression')]);
  const taken = new Set(
    loops.flatMap(({ rawBinder: binder }) =>
      binder && binder.kind !== 'block' && binder !== loop?.binder
        ? [binder.keyVariable?.name, binder.valueVariable.name]
        : [],
    ),
  );
  // A dynamic block's iterator, or a table's collection, may be named like a type of resource that the route reads.
  for (const each of loops) if (isReference(each)) taken.add(rootOf(each.syntax));
  return hcl.raw(freeName(wanted, taken));
}
