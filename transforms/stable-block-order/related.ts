// The other walks over the same keys, which could be paired with a pinned one by position.
import type { Block, Expression, Module, Node } from 'tf-codemod';
import { addTo, cached, forEachOf, withCallers } from '#analysis';
import { dependenciesOf, isReference } from '../shared/expressions.js';
import { isSorted, isToggle, kindsOf } from './collections.js';
import { turnsOf } from './deployed-keys.js';
import { type Pin, pinAt } from './pinned-form.js';
import { sortedKeysIn, type Walk } from './walks.js';

/** These take a set as the list of its elements. */
const TAKES_SET_AS_LIST = /^(join|concat|flatten|distinct|compact|formatlist|zipmap|reverse|chunklist|element|slice)$/;

/** The modules that values of these can reach or come from. */
function modulesAround(modules: readonly Module[]): Set<Module> {
  const all = new Set(modules.flatMap(withCallers));
  for (const module of all) for (const call of module.find('module')) all.add(module.callee(call) ?? module);
  return all;
}

/** Every place where a module turns a map or a set into a sequence. */
function walksIn(module: Module): readonly (Walk | Pin)[] {
  const expressions = [...module.find('expression')].flatMap((node): (Walk | Pin)[] => {
    const pin = pinAt(node);
    const walks = pin ? [pin] : walksAt(node);
    return walks.length > 0 && node.closest('call', (call) => pinAt(call)) ? [] : walks;
  });
  const dynamics = [...module.find('block', { keyword: 'dynamic' })].flatMap((node: Block): Walk[] => {
    const collection = forEachOf(node);
    return collection && isSorted(collection) ? [{ kind: 'dynamic', node, collection }] : [];
  });
  return [...expressions, ...dynamics].filter(({ collection }) => !isToggle(collection));
}

function walksAt(node: Expression): Walk[] {
  const { syntax, name } = node;
  if (node.unwrapped !== node) return [];
  const [first] = node.elements();
  if (syntax.kind === 'for') {
    const collection = node.child(syntax.collection);
    return (!syntax.key || syntax.groups) && isSorted(collection) ? [{ kind: 'for', node, collection }] : [];
  }
  if (syntax.kind === 'template') {
    const looped = (node.children as Expression[]).filter((child) =>
      child.between.some((each) => each.kind === 'for-directive' && each.collection === child.syntax),
    );
    return looped.filter(isSorted).map((collection) => ({ kind: 'fixed', node, collection }));
  }
  if (first && (name === 'keys' || name === 'values')) return [{ kind: name, node, collection: first }];
  if (first && name === 'sort') return [{ kind: 'sort', node, collection: sortedKeysIn(first) ?? first }];
  if (first && name === 'tolist' && kindsOf(first).has('set')) return [{ kind: 'set', node, collection: first }];
  const parent = node.wrapped.parent as Expression;
  const call = parent.syntax.kind === 'tuple' ? (parent.parent as Expression) : parent;
  const isListArgument =
    call.syntax.kind === 'call' &&
    TAKES_SET_AS_LIST.test(call.syntax.name) &&
    (call === parent || call.syntax.name === 'flatten');
  return isListArgument && kindsOf(node).has('set') ? [{ kind: 'set', node, collection: node }] : [];
}

/** The map or set itself, without the `keys()` or `tolist()` that a pin has around it. */
function collectionOf({ kind, collection }: Walk | Pin): Expression {
  const inner = collection.unwrapped;
  return kind === 'pinned' && /^(keys|tolist)$/.test(inner.name ?? '')
    ? (inner.elements().first()?.unwrapped ?? inner)
    : inner;
}

/** What a walk has in common with the related ones: `offers` are what others may ask for, and `asks` what it looks for. */
interface Traits {
  readonly offers: ReadonlySet<string>;
  readonly asks: readonly string[];
}

const traits = new WeakMap<Node, Traits>();

/** Two walks are related if they meet the same keys somewhere, or one's collection is made from the other's. */
function traitsOf(walk: Walk | Pin): Traits {
  return cached(traits, walk.collection, () => {
    const source = collectionOf(walk);
    const { module } = source;
    const lists = turnsOf(walk).known.filter(({ keys }) => keys.length > 0);
    const keys = lists.map((turn) => JSON.stringify(turn.keys.map(String)));
    const isNamed = isReference(source) && source.rawSteps.length === 0 && source.declaration !== undefined;
    const own = isNamed ? [source.address] : [];
    const read = [...dependenciesOf(module, walk.collection.syntax)];
    const tagged = (tag: string, addresses: readonly string[]): string[] =>
      addresses.map((address) => `${tag} ${module.path} ${address}`);
    return {
      offers: new Set([...keys, ...tagged('is', own), ...tagged('reads', read)]),
      asks: [...new Set(keys), ...tagged('reads', own), ...tagged('is', read)],
    };
  });
}

export function areRelated(one: Walk | Pin, other: Walk | Pin): boolean {
  const { offers } = traitsOf(other);
  return traitsOf(one).asks.some((trait) => offers.has(trait));
}

const indexes = new WeakMap<Module, Map<string, (Walk | Pin)[]>>();

function walksByTrait(module: Module): Map<string, (Walk | Pin)[]> {
  return cached(indexes, module, () => {
    const index = new Map<string, (Walk | Pin)[]>();
    for (const walk of walksIn(module)) for (const trait of traitsOf(walk).offers) addTo(index, trait, walk);
    return index;
  });
}

/** The other walks and pins, in any module of the same configurations, that are related to one of these. */
export function relativesOf(walks: readonly (Walk | Pin)[]): (Walk | Pin)[] {
  const own = new Set(walks.map(({ node }) => node));
  const asked = [...new Set(walks.flatMap((walk) => traitsOf(walk).asks))];
  const modules = [...modulesAround([...new Set(walks.map(({ node }) => node.module))])];
  const related = modules.flatMap((module) => asked.flatMap((trait) => walksByTrait(module).get(trait) ?? []));
  return [...new Set(related)].filter(({ node }) => !own.has(node));
}
