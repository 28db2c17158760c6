// A map of objects by their own names, which is late only because the objects hold ids and went through a set first.
import { type Call, type Expression, type For, type Fragment, hcl } from 'tf-codemod';
import {
  attributeNames,
  behindLocals,
  copyOf,
  factsOf,
  freeName,
  hasKeysKnownAfterApply,
  hasOneElementType,
  isInvalid,
  isListValue,
  isSameCode,
  keepsElements,
  localOf,
  localValue,
  namesFor,
  Removals,
  repeatsIn,
  stepsIn,
  withSteps,
} from '#analysis';
import { stableCode } from './collections.js';
import { type Derive, type Keyed, type Scope, valuesIn } from './keyed.js';

/** The list that `toset()` or `distinct()` is given, where only those hide its length. */
function listBehind(node: Expression, scope: Scope): Expression | undefined {
  if (!valuesIn(scope, node).some(hasKeysKnownAfterApply)) return node;
  const [only, other] = keepsElements(node) && factsOf(node).passes !== 'flattened' ? node.elements() : [];
  const next = localValue(node) ?? (other ? undefined : only?.unwrapped);
  return next && listBehind(next, scope);
}

/** `loop` writes the map for a list. `carried` is the code of `replaced` that it copies. */
function overListBehind(
  replaced: Expression,
  collection: Expression,
  loop: Derive,
  carried: readonly Expression[],
  scope: Scope,
): Keyed | undefined {
  const list = listBehind(collection.unwrapped, scope);
  if (!list || list === collection.unwrapped || repeatsIn({ node: list }).length > 0) return undefined;
  const lists = valuesIn(scope, list);
  if (!lists.some(isListValue)) return undefined;
  // The set also gave its elements one type.
  const isUniform = lists.every((each) => each.kind !== 'tuple' || hasOneElementType(each));
  const code = loop(isUniform ? copyOf(list) : hcl`tolist(${copyOf(list)})`);
  if (valuesIn(scope, code).some((map) => hasKeysKnownAfterApply(map) || isInvalid(map.marks))) return undefined;
  if (!scope.isCopy) {
    const removals = new Removals();
    for (const node of [list, ...carried]) removals.markCarried(node);
    removals.markGone(replaced);
    removals.removeUnreadLocals();
    removals.finish();
  }
  return stableCode(code, namesFor(list), scope);
}

/** `{ for x in distinct(LIST) : x.name => x }` */
export function loopOverSet(loop: For, scope: Scope): Keyed | undefined {
  if (loop.groups || loop.usesOf('key').length > 0) return undefined;
  const carried = (loop.children as Expression[]).filter((each) => each !== loop.collection);
  const code: Derive = (list) => copyOf(loop, [{ node: loop.collection, code: list }]);
  return overListBehind(loop, loop.collection, code, carried, scope);
}

/** A list with one element for each of another's. */
interface Projection {
  readonly list: Expression;
  readonly of: Derive;
  /** For a loop: the name of its variable, and its result. */
  readonly name?: string;
  readonly body?: Expression;
}

function projectionOf(expression: Expression): Projection | undefined {
  const node = behindLocals(expression);
  if (node.kind === 'for') {
    if (node.key || node.condition || node.usesOf('key').length > 0) return undefined;
    const of: Derive = (element) =>
      copyOf(
        node.value,
        node.usesOf('value').map((use) => ({ node: use, code: withSteps(element, use.steps) })),
      );
    return { list: node.collection, of, name: node.valueName, body: node.value };
  }
  const [splat, ...steps] = stepsIn(node);
  const names = splat?.kind === 'splat' ? attributeNames(steps) : undefined;
  const list = node.kind === 'traversal' ? node.operand : node.kind === 'reference' ? localOf(node)?.value : undefined;
  return list && names && { list, of: (element) => withSteps(element, names) };
}

/** `zipmap(SET[*].name, SET)`, where each argument has one element for each of one collection's. */
export function zipmapOverSet(call: Call, keys: Expression, values: Expression, scope: Scope): Keyed | undefined {
  const key = projectionOf(keys);
  if (!key) return undefined;
  const value = [{ list: values, of: (element) => element } as Projection, projectionOf(values)].find(
    (each) => each && isSameCode(behindLocals(each.list), behindLocals(key.list)),
  );
  if (!value) return undefined;
  const isFree = key.name !== undefined && (value.name ?? key.name) === key.name;
  const name = hcl.raw(isFree ? (key.name as string) : freeName('item', scope.taken));
  const code: Derive = (list): Fragment => hcl`{ for ${name} in ${list} : ${key.of(name)} => ${value.of(name)} }`;
  return overListBehind(call, key.list, code, [key.body ?? [], value.body ?? []].flat(), scope);
}
