// What each position of a counted block stands for.
import { expandCount } from '../../analysis/expansion.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { unwrap } from '../../model/body.js';
import type { Module } from '../../model/module.js';
import { addressesIn, rootOf } from '../../model/references.js';
import type { Expression, Node } from '../../syntax/ast.js';
import { walk } from '../../syntax/walk.js';
import { numberValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { deepMarks, joinMarks } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';

/** The items of the lists that a block counts over or picks from. */
export interface Items {
  /** Undefined if it is not known. */
  readonly count: number | undefined;
  /** For each list, and each attribute of its items: the value at every position. Only those that are wholly known. */
  readonly columns: ReadonlyMap<string, readonly Value[]>;
  readonly marks: Marks;
}

/** `code` is the module whose block is read, so that two revisions of the values give columns of the same names. */
export function itemsOf(instance: ModuleInstance, code: Module, address: string): Items {
  const { timing, instances, marks } = instance.expand(address);
  if (timing) return { count: undefined, columns: new Map(), marks };
  const { length } = instances;
  const positions = expandCount(address, numberValue(length)).instances;
  const { counted, picks } = listsOf(code, address);
  const lists = [
    ...counted.map((list) => instance.evaluate(list)).map((list) => (isSequence(list) ? list.elements : [])),
    ...picks.map((pick) => positions.map(({ bindings }) => instance.evaluate(pick, bindings))),
  ];
  const columns = new Map(lists.flatMap((items, n) => (items.length === length ? columnsOf(items, `${n}`) : [])));
  return {
    count: length,
    columns,
    marks: [...columns.values()]
      .flat()
      .map(deepMarks)
      .reduce((a, b) => joinMarks(a, b), marks),
  };
}

export function columnsOf(items: readonly Value[], name: string): [string, readonly Value[]][] {
  if (items.every((item) => textOf(item) !== undefined)) return [[name, items]];
  if (!items.every(isMapping)) return [];
  return [...(items[0]?.entries.keys() ?? [])].flatMap((key) => {
    const values = items.flatMap(({ entries }) => entries.get(key) ?? []);
    return values.length === items.length ? columnsOf(values, `${name}.${key}`) : [];
  });
}

export function textsOf(column: readonly Value[]): string {
  return JSON.stringify(column.map((value) => textOf(value)));
}

/** Whether every position stands for the item that it stood for. A column that tells the items apart shows that by itself. */
export function haveSamePositions(a: Items, b: Items): boolean {
  const shared = [...a.columns].flatMap(([name, column]) => {
    const other = b.columns.get(name);
    const isDistinct = new Set(column.map((value) => textOf(value))).size === column.length;
    return other ? { isSame: textsOf(column) === textsOf(other), isDistinct } : [];
  });
  return (
    a.count === b.count &&
    (shared.every(({ isSame }) => isSame) || shared.some(({ isSame, isDistinct }) => isSame && isDistinct))
  );
}

/** The `x` of `count = length(x)`, and each `x[count.index]` and `element(x, count.index)`; also those of the counted blocks that these read. */
function listsOf(module: Module, address: string): { counted: Expression[]; picks: Expression[] } {
  const [counted, picks]: [Expression[], Expression[]] = [[], []];
  const blocks = new Set([address]);
  for (const each of blocks) {
    const [block, count] = [module.block(each), module.argument(each, 'count')];
    if (!block || !count) continue;
    walk(count.syntax, (node) => {
      if (node.kind === 'call' && node.name === 'length') counted.push(...node.args);
    });
    walk(block.syntax, (node) => {
      const pick = pickIn(node);
      if (pick) picks.push(pick);
    });
    for (const list of [...counted, ...picks]) for (const read of addressesIn(list)) blocks.add(read);
  }
  return { counted, picks };
}

function pickIn(node: Node): Expression | undefined {
  const isIndex = (key: Expression | undefined): boolean => key !== undefined && rootOf(unwrap(key)) === 'count';
  if (node.kind === 'call') return node.name === 'element' && isIndex(node.args[1]) ? node : undefined;
  if (node.kind !== 'traversal') return undefined;
  const at = node.steps.findIndex((step) => step.kind === 'index-step' && isIndex(step.key));
  return at < 0 ? undefined : { ...node, steps: node.steps.slice(0, at + 1) };
}
