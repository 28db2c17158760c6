import type { Expression, Fragment, Module, Refusal } from 'tf-codemod';
import {
  addressesNamedIn,
  addTo,
  behindLocals,
  cached,
  codeIdOf,
  deepMarks,
  draftOf,
  evaluateIn,
  evaluateNewCode,
  isPrimitiveType,
  itemsOf,
  type KeyRule,
  type Marks,
  type ModuleInstance,
  type NoKey,
  originsOf,
  singular,
  textOf,
  timingOf,
  unservedCallers,
  withOpenInputs,
} from '#analysis';
import { layoutOf } from './choose-layout.js';
import { indexedLists, type IndexUse } from './count-index-uses.js';
import { keysExpression, ruleFor } from './key-rules.js';
import { hasOnlyItems, type Layout, leavesOf, listsOf, withLists } from './layout.js';
import { type Form, listCode } from './list-code.js';
import { concatenated, kindOf, type List, nameOf } from './lists.js';
import { noKey, notAList } from './refusals.js';
import { listsIn } from './shape.js';
import { isDeployed, type Site, sitesOf } from './sites.js';
import { keyed, type KeyedList, keysOf, standInFor } from './stand-in-keys.js';

/** A list with one entry for each position that a block has, whatever the inputs are. */
export interface KeyList {
  /** Equal for lists with the same code and the same keys. */
  readonly id: string;
  /** Equal for lists that take their keys from the same source in the same way. */
  readonly sourceId: string;
  readonly layout: Layout;
  readonly code: Fragment;
  /** `code` as a node. */
  readonly expression: Expression;
  /** The existing code that `code` holds. */
  readonly carried: readonly Expression[];
  /** How one of its entries gives a key. */
  readonly rule: KeyRule;
  /** How an item of a list that it draws on gives a key. */
  readonly itemRule: KeyRule;
  /** Evaluates to the keys. */
  readonly keys: Expression;
  /** The keys of each list that it draws on, without the conditions around that list. */
  readonly unguarded: readonly Expression[];
  /** The list that it draws on, if there is only one, and no branch numbers its instances instead. */
  readonly source: List | undefined;
  /** Whether its entries are the items themselves, and not only their keys. */
  readonly holdsItems: boolean;
  /** A plural for it. */
  readonly name: string;
  /** A name for one entry. */
  readonly itemName: string;
}

/** Undefined for a list of the ids of replicas, which have no other key than their position. */
export function keyListOf(site: Site, attributes: readonly string[] | undefined): KeyList | Refusal | undefined {
  const { module } = site.block;
  const unseen = inputOfUnseenCallers(site);
  if (unseen) return unseen;
  const instances = [
    ...module.instances.flatMap((each) => (each.deployed ? [each, each.deployed] : each)),
    withOpenInputs(module),
  ];
  const layout = layoutOf(site, instances);
  const lists = listsOf(layout);
  const other = lists.find((list) => kindOf(list) === 'other');
  if (other) return notAList(other);
  const ruleOf = (list: List): KeyRule | NoKey => {
    const own = sharedRule(module, [list.unfiltered ?? list], instances);
    return attributes && own.kind !== 'string' && own.kind !== 'primitive' ? { kind: 'object', attributes } : own;
  };
  const around = { instances, ruleOf, readsOf: ({ id }: List) => indexedLists(usesByList(module).get(id) ?? []) };
  const hasStandIn = lists.some((list) => (!attributes || list.factors) && standInFor(list, around));
  const standIns = hasStandIn ? lists.map((list) => keyed(list, around)) : [undefined];
  if (standIns.every((each) => each !== undefined)) return buildWithStandIns(site, layout, standIns, instances);
  const unkeyed = lists.flatMap(({ factors = [] }) => factors).find(({ list }) => !keyed(list, around))?.list;
  if (unkeyed) return unservedCallers(module, 'moves') ?? noKey(site, unkeyed, ruleOf(unkeyed) as NoKey);

  const wholeLists = lists.map((list) => list.unfiltered ?? list);
  const rule = attributes ? { kind: 'object' as const, attributes } : sharedRule(module, wholeLists, instances);
  if (rule.kind === 'none') return unservedCallers(module, 'moves') ?? noKey(site, lists[0] as List, rule);
  return build(site, layout, rule, instances);
}

/** `standIns` are in the order of the layout's lists. Lists whose items give keys in different ways give only the keys. */
function buildWithStandIns(
  site: Site,
  layout: Layout,
  standIns: readonly KeyedList[],
  instances: readonly ModuleInstance[],
): KeyList | undefined {
  if (standIns.every(({ list }) => list.trace?.arePositions)) return undefined;
  const [{ rule }] = standIns as [KeyedList];
  const areAlike = standIns.every((each) => JSON.stringify(each.rule) === JSON.stringify(rule));
  const byId = new Map(listsOf(layout).map(({ id }, i) => [id, standIns[i] as KeyedList]));
  const replaced = withLists(layout, ({ id }) => {
    const standIn = byId.get(id) as KeyedList;
    return areAlike ? standIn.list : keysOf(standIn);
  });
  return build(site, replaced, areAlike ? rule : { kind: 'primitive' }, instances);
}

/** No choice of keys helps a library whose list is an input, and finding one would evaluate every caller in sight. */
function inputOfUnseenCallers({ block, shape }: Site): Refusal | undefined {
  const { module } = block;
  const unseen = isDeployed(block) && unservedCallers(module, 'moves');
  if (!unseen) return undefined;
  const alone = withOpenInputs(module);
  const isInput = (marks: Marks): boolean => {
    const kinds = originsOf([marks]).map(({ kind }) => kind);
    return !marks.sensitive && kinds.includes('caller') && !kinds.includes('undeclared');
  };
  const areInputs = listsIn(shape).every((list) => {
    const value = evaluateIn(alone, list.expression);
    return (
      value.kind === 'unknown' && timingOf(value) === 'plan' && isInput(deepMarks(value)) && kindOf(list) !== 'other'
    );
  });
  const { timing, marks } = alone.expand(block.address);
  return areInputs && timing === 'plan' && isInput(marks) ? unseen : undefined;
}

const itemUses = new WeakMap<Module, Map<string, IndexUse[]>>();

/** The reads of an item in all the sites of a module, by the id of its list. */
function usesByList(module: Module): ReadonlyMap<string, readonly IndexUse[]> {
  return cached(itemUses, module, () => {
    const byList = new Map<string, IndexUse[]>();
    for (const site of sitesOf(module).values())
      for (const use of site.uses) if (use.kind === 'item') addTo(byList, use.list.id, use);
    return byList;
  });
}

const rules = new WeakMap<Module, Map<string, KeyRule | NoKey>>();

/** Every site over the same lists gets the same rule, so that siblings have the same keys. */
function sharedRule(module: Module, lists: readonly List[], instances: readonly ModuleInstance[]): KeyRule | NoKey {
  const chosen = cached(rules, module, () => new Map<string, KeyRule | NoKey>());
  const ids = lists.map(({ id }) => id);
  return cached(chosen, ids.join(), () =>
    ruleFor(
      lists,
      ids.flatMap((id) => usesByList(module).get(id) ?? []),
      instances,
    ),
  );
}

function build(site: Site, layout: Layout, itemRule: KeyRule, instances: readonly ModuleInstance[]): KeyList {
  const lists = listsOf(layout);
  const [first] = lists as [List];
  const leaves = leavesOf(layout);
  const own = first.factors ? 'pairs' : first.keysFor ? 'keys' : undefined;
  const name = (own ? undefined : nameOf(first.expression)) ?? `${site.block.name}_${own ?? 'items'}`;
  const itemName =
    singular(own || name.length > 12 ? name.replace(/^.*_/, '') : name) ??
    (itemRule.kind === 'string' ? 'key' : 'item');
  const unguarded = lists.map((list) => keysExpression(list, itemRule));
  const hasNumberKeys =
    leaves.some(({ kind }) => kind === 'padded') &&
    (itemRule.kind === 'primitive' || unguarded.some((keys) => instances.some((each) => holdsNumber(each, keys))));
  const form = formOf(layout, itemRule);
  const { code, carried } = listCode(layout, first, { form, itemRule, itemName, hasNumberKeys });
  const holdsItems = form !== 'keys';
  const rule: KeyRule = holdsItems ? itemRule : { kind: 'string' };
  const source = lists.length === 1 && !leaves.some(({ kind }) => kind === 'numbered') ? first : undefined;
  const expression = layout.kind === 'all' ? first.expression : draftOf(code, site.block.module);
  const id = `${JSON.stringify(rule)} ${codeIdOf(expression)}`;
  return {
    id,
    sourceId: source ? `${JSON.stringify(itemRule)} ${first.id}` : id,
    layout,
    code,
    carried,
    rule,
    itemRule,
    expression,
    keys: keysExpression({ code, expression }, rule),
    unguarded,
    source,
    holdsItems,
    name,
    itemName: holdsItems || itemRule.kind === 'string' ? itemName : 'key',
  };
}

function formOf(layout: Layout, rule: KeyRule): Form {
  const [list, ...others] = listsOf(layout) as [List, ...List[]];
  const leaves = leavesOf(layout);
  if (!leaves.every(hasOnlyItems)) return 'keys';
  if (rule.kind === 'string' || leaves.length === 1) return 'items';
  if (others.length > 0) return 'keys';
  return hasOneItemType(list) && leaves.every(({ kind }) => kind !== 'first') ? 'items' : 'picked';
}

/** Whether all the items of a list have one type, whatever the module's inputs are. */
export function hasOneItemType({ node, expression, unfiltered, factors }: List): boolean {
  if (factors) return true;
  const value = evaluateIn(withOpenInputs(node.module), expression);
  if (value.kind === 'tuple') return value.elements.every(({ kind }) => kind === 'number');
  if (value.kind !== 'unknown') return value.kind === 'list';
  // An unknown that a loop or a function makes has the type of a list even if it turns out to be a tuple.
  const origin = behindLocals(node);
  const isDeclared = origin.kind === 'reference' && origin.address.startsWith('var.') && !unfiltered;
  return value.type.kind === 'list' && (isDeclared || isPrimitiveType(value.type.element));
}

function holdsNumber(instance: ModuleInstance, keys: Expression): boolean {
  return itemsOf(evaluateNewCode(instance, keys)).some((key) =>
    key.kind === 'unknown' ? key.type.kind === 'number' : /^\d+$/.test(textOf(key) ?? ''),
  );
}

/** Whether an indexed list has the items of `source` at their positions: it is that list, or `concat(source, [""])`. */
export function startsWith(list: List, source: List, rule: KeyRule): boolean {
  if (list.id === source.id) return true;
  // concat() gives all the items one type, which leaves only strings as they are.
  const [head, ...rest] = rule.kind === 'string' ? concatenated(list) : [];
  return head !== undefined && codeIdOf(head) === source.id && rest.flatMap(addressesNamedIn).length === 0;
}
