import { type Expression, type Fragment, hcl, type Module, type Refusal } from 'tf-codemod';
import {
  addTo,
  type ast,
  cached,
  deepMarks,
  expressionOf,
  type Marks,
  type ModuleInstance,
  originsOf,
  timingOf,
  unseenCallers,
} from '#analysis';
import { behindLocals } from '../shared/expressions.js';
import { singular } from '../shared/loop-names.js';
import { withOpenInputs } from '../shared/modules.js';
import { itemsOf, type KeyRule, keysExpression, type NoKey, ruleFor } from './key-rules.js';
import { type Form, listCode } from './list-code.js';
import { idOf, kindOf, type List, nameOf, repeatedTarget } from './lists.js';
import { noKey, notAList } from './refusals.js';
import { listsIn, type Shape, shapesIn } from './shapes.js';
import { type Site, sitesOf } from './sites.js';
import type { Use } from './uses.js';

/** A list with one item for each instance of a block, in the order of their positions. */
export interface KeyList {
  /** Equal for lists with the same code and the same keys. */
  readonly id: string;
  /** Equal for lists that have the same key at any position that both have. */
  readonly family: string;
  /** Equal for lists that differ only in the switches that empty them. */
  readonly core: string;
  readonly code: Fragment;
  /** `code` as syntax. */
  readonly syntax: ast.Expression;
  /** The existing code that `code` holds. */
  readonly carried: readonly Expression[];
  readonly rule: KeyRule;
  /** Evaluates to the keys. */
  readonly keys: ast.Expression;
  /** Each evaluates to the keys of one list that it draws on, whatever the switches say. */
  readonly unguarded: readonly ast.Expression[];
  /** The list that it draws on, if there is only one, with the rule for that list's own items. */
  readonly source: { readonly list: List; readonly rule: KeyRule } | undefined;
  /** Whether its items are the source's own, and not only their keys. */
  readonly holdsItems: boolean;
  /** Whether it is all of the source or empty, so that `element()` of it wraps around only when the source does. */
  readonly isWhole: boolean;
  /** Whether positions past the end of the source stand in for items. */
  readonly isPadded: boolean;
  /** A plural for it. */
  readonly name: string;
  /** A name for one item. */
  readonly itemName: string;
}

export function keyListOf(site: Site, attributes: readonly string[] | undefined): KeyList | Refusal {
  const { module } = site.block;
  const hopeless = leftToUnseenCallers(site);
  if (hopeless) return hopeless;
  const instances = [
    ...module.instances.flatMap((each) => (each.deployed ? [each, each.deployed] : each)),
    withOpenInputs(module),
  ];
  const shape = simplified(site.shape, instances);
  const ordered = new Map<string, List>();
  for (const list of listsIn(shape)) {
    const kind = kindOf(list);
    if (kind === 'other') return notAList(list);
    ordered.set(list.id, inOrder(site, list, kind, instances));
  }
  const lists = [...new Map([...ordered.values()].map((list) => [list.id, list])).values()];
  const rule = attributes ? { kind: 'object' as const, attributes } : sharedRule(module, lists, instances);
  if (rule.kind === 'none') {
    const unseen = module.analysis.options.undeployed ? undefined : unseenCallers(module, 'moves');
    return unseen ?? noKey(site, lists[0] as List, rule);
  }
  const chosen: KeyRule = rule;

  const parts = shapesIn(shape);
  const forms: Form[] = ['padded'];
  if (!parts.some(({ kind }) => kind === 'max' || kind === 'computed')) forms.unshift('keys');
  if (forms.length > 1 && (parts.length === 1 || shape.kind === 'min' || unifies(lists, chosen, instances)))
    forms.unshift('items');
  const preferred = build(site, shape, ordered, chosen, forms[0] as Form);
  // A prefix of a list that is too short is an error, where the count was not.
  const hasPrefix = parts.some((part) => part.kind === 'choice' && part.parts.some(({ kind }) => kind === 'number'));
  if (!hasPrefix || isValid(module, preferred)) return preferred;
  return (
    forms.map((form) => build(site, shape, ordered, chosen, form)).find((candidate) => isValid(module, candidate)) ??
    preferred
  );
}

/** No choice of keys helps a library whose list is an input, and finding one would evaluate every caller in sight. */
function leftToUnseenCallers({ block, shape }: Site): Refusal | undefined {
  const { module } = block;
  const unseen = block.keyword !== 'data' && !module.analysis.options.undeployed && unseenCallers(module, 'moves');
  if (!unseen) return undefined;
  const alone = withOpenInputs(module);
  const isInput = (marks: Marks): boolean => {
    const kinds = originsOf([marks]).map(({ kind }) => kind);
    return !marks.sensitive && kinds.includes('caller') && !kinds.includes('undeclared');
  };
  const areInputs = listsIn(shape).every((list) => {
    const value = alone.evaluate(list.syntax);
    return (
      value.kind === 'unknown' && timingOf(value) === 'plan' && isInput(deepMarks(value)) && kindOf(list) !== 'other'
    );
  });
  const { timing, marks } = alone.expand(block.address);
  return areInputs && timing === 'plan' && isInput(marks) ? unseen : undefined;
}

const rules = new WeakMap<
  Module,
  { readonly uses: Map<string, Use[]>; readonly chosen: Map<string, KeyRule | NoKey> }
>();

/** Every site over the same lists gets the same rule, so that siblings have the same keys. */
function sharedRule(module: Module, lists: readonly List[], instances: readonly ModuleInstance[]): KeyRule | NoKey {
  const { uses, chosen } = cached(rules, module, () => {
    const byList = new Map<string, Use[]>();
    for (const site of sitesOf(module).values())
      for (const use of site.uses) if (use.kind === 'item') addTo(byList, use.list.id, use);
    return { uses: byList, chosen: new Map() };
  });
  const ids = lists.map(({ id }) => id);
  return cached(chosen, ids.join(), () =>
    ruleFor(
      lists,
      ids.flatMap((id) => uses.get(id) ?? []),
      instances,
    ),
  );
}

function isValid(module: Module, { keys }: KeyList): boolean {
  return module.instances.every(
    (instance) => !originsOf([instance.evaluate(keys).marks]).some(({ kind }) => kind === 'invalid'),
  );
}

function unifies(lists: readonly List[], rule: KeyRule, instances: readonly ModuleInstance[]): boolean {
  if (rule.kind === 'string') return true;
  return (
    lists.length === 1 &&
    instances.every((instance) => {
      const value = instance.evaluate((lists[0] as List).syntax);
      return value.kind !== 'tuple' || itemsOf(value).every(({ kind }) => kind === 'number');
    })
  );
}

/** Drops a guard that only tests for an empty list, and leaves `max()` and `min()` with the one list that names them. */
function simplified(shape: Shape, instances: readonly ModuleInstance[]): Shape {
  if (!('parts' in shape)) return shape;
  const parts = shape.parts.map((part) => simplified(part, instances));
  if (shape.kind === 'choice') {
    const [whenTrue, whenFalse] = parts as [Shape, Shape];
    if (whenTrue.kind === 'list' && whenFalse.kind === 'none' && testsForItems(shape.condition, whenTrue.list))
      return whenTrue;
    return { ...shape, parts: [whenTrue, whenFalse] };
  }
  const listed = parts.filter((part) => listsIn(part).length > 0);
  const isUsed = (part: Shape): boolean =>
    instances.some((instance) => {
      const value = instance.evaluate((listsIn(part)[0] as List).syntax);
      return instance.deployment !== undefined && (value.kind === 'unknown' || itemsOf(value).length > 0);
    });
  const main = (shape.kind === 'max' && listed.find(isUsed)) || listed[0];
  return {
    ...shape,
    parts: [shape.kind === 'max' ? { kind: 'list', list: listsIn(main as Shape)[0] as List } : (main as Shape)],
  };
}

function withoutGuards(shape: Shape): Shape {
  const live = shape.kind === 'choice' ? shape.parts.filter(({ kind }) => kind !== 'none') : [];
  return live.length === 1 ? withoutGuards(live[0] as Shape) : shape;
}

function testsForItems(condition: Expression, list: List): boolean {
  const node = condition.unwrapped;
  const { syntax } = node;
  if (
    syntax.kind !== 'binary' ||
    (syntax.operator !== '>' && syntax.operator !== '!=') ||
    node.child(syntax.right).literal !== 0
  )
    return false;
  const length = behindLocals(node.child(syntax.left));
  const argument = length.name === 'length' ? length.elements().first() : undefined;
  return argument !== undefined && idOf(argument.unwrapped.syntax) === list.id;
}

/** The list whose positions the block reads: `sort(x)` or `keys(x)` where it counts `x` and indexes that. */
function inOrder(site: Site, list: List, kind: ReturnType<typeof kindOf>, instances: readonly ModuleInstance[]): List {
  const indexed = site.uses.flatMap((use) => (use.kind === 'item' ? use.list : []));
  if (indexed.some(({ id }) => id === list.id) && kind !== 'map' && kind !== 'set') return list;
  const isReordering = (syntax: ast.Expression): boolean =>
    syntax.kind === 'call' &&
    /^(sort|reverse|tolist|keys)$/.test(syntax.name) &&
    syntax.args.some((argument) => idOf(argument) === list.id || isReordering(argument));
  const reordered = indexed.find(({ syntax }) => isReordering(syntax));
  // sort() makes strings of numbers, which the set itself still holds.
  const isSetOfStrings = reordered && kind === 'set' && ruleFor([list], [], instances).kind === 'string';
  if (reordered) return isSetOfStrings ? { ...reordered, set: list.code } : reordered;
  // A sibling that was converted earlier is read through the list that it was made from.
  const sibling = repeatedTarget(list.node);
  const through = site.uses.find(
    (use) => use.kind === 'item' && sibling && repeatedTarget(use.node.parent as Expression) === sibling,
  );
  if (through?.kind === 'item') return through.list;
  if (kind !== 'map' && kind !== 'set') return list;
  const code = kind === 'map' ? hcl`keys(${list.code})` : hcl`tolist(${list.code})`;
  const syntax = expressionOf(code);
  return { id: idOf(syntax), code, syntax, node: list.node, ...(kind === 'set' && { set: list.code }) };
}

function build(site: Site, shape: Shape, ordered: ReadonlyMap<string, List>, itemRule: KeyRule, form: Form): KeyList {
  const lists = listsIn(shape).map(({ id }) => ordered.get(id) as List);
  const [first] = lists as [List];
  const name = nameOf(first.syntax) ?? `${site.block.name}_items`;
  const itemName =
    singular(name.length > 12 ? name.replace(/^.*_/, '') : name) ?? (itemRule.kind === 'string' ? 'key' : 'item');
  const style = { ordered, itemRule, itemName, form };
  const { code, carried } = listCode(shape, style);
  const bare = withoutGuards(shape);
  const holdsItems = form === 'items';
  const rule: KeyRule = holdsItems ? itemRule : { kind: 'string' };
  const source = lists.every(({ id }) => id === first.id) ? { list: first, rule: itemRule } : undefined;
  const syntaxOf = (part: Shape, written: () => Fragment): ast.Expression =>
    part.kind === 'list' && holdsItems ? first.syntax : expressionOf(written());
  const syntax = syntaxOf(shape, () => code);
  const id = `${JSON.stringify(rule)} ${idOf(syntax)}`;
  return {
    id,
    family: source ? `${JSON.stringify(itemRule)} ${first.id}` : id,
    core: bare === shape ? id : `${JSON.stringify(rule)} ${idOf(syntaxOf(bare, () => listCode(bare, style).code))}`,
    code,
    carried,
    rule,
    syntax,
    keys: keysExpression({ code, syntax }, rule),
    unguarded: lists.map((list) => keysExpression(list, itemRule)),
    source,
    holdsItems,
    isPadded: form === 'padded',
    isWhole: shapesIn(shape).every(
      (part) =>
        /^(none|list|choice|scaled)$/.test(part.kind) ||
        (part.kind === 'assumed' && behindLocals(part.count).literal !== undefined),
    ),
    name,
    itemName: holdsItems || itemRule.kind === 'string' ? itemName : 'key',
  };
}

/** Whether an indexed list is the key list's source, perhaps with more items after it: `concat(list, [""])`. */
export function isSourceOf({ source }: KeyList, { id, syntax }: List): boolean {
  const head = syntax.kind === 'call' && syntax.name === 'concat' && !syntax.expands ? syntax.args[0] : undefined;
  return source !== undefined && (id === source.list.id || (head !== undefined && idOf(head) === source.list.id));
}

/** A list's name for a message. */
export function describe({ id }: Pick<List, 'id'>): string {
  // Code that is more than a name may hold the values themselves.
  return id.startsWith('{') ? 'the list' : id;
}
