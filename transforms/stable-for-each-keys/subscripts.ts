import { type Expression, type Fragment, hcl, type Reference, type TraversalStep } from 'tf-codemod';
import {
  ANY,
  branchesOf,
  copyOf,
  freeName,
  hasKeysKnownAfterApply,
  isEmptyCollection,
  isKnownAfterApply,
  isListValue,
  isSameCode,
  keepsElements,
  listCodeOf,
  meansTheSameAnywhere,
  namesFor,
  pairsOf,
  repeatsIn,
  Selection,
  withSteps,
} from '#analysis';
import { listByClause } from './clauses.js';
import { type Clause, type Keyed, type Scope, valuesIn } from './keyed.js';
import { keyedInstances } from './producers.js';

/** An id that is looked up: `R[key].id`, `var.ids[key]` or `element(R[*].id, i)`. */
interface Lookup {
  readonly node: Expression;
  readonly reference: Reference;
  /** The part of the reference that the subscript picks from, and the steps after the subscript. */
  readonly collection: Selection;
  readonly after: readonly TraversalStep[];
  readonly subscript: Fragment;
}

/** The expressions that give a list's elements. */
function elementsIn({ unwrapped: list }: Expression): Expression[] {
  if (isEmptyCollection(list)) return [];
  if (list.kind === 'for' && !list.key) return elementsIn(list.value);
  const parts = list.kind === 'tuple' || keepsElements(list) ? [...list.elements()] : branchesOf(list);
  return parts?.flatMap(elementsIn) ?? [list];
}

function lookupAt(node: Expression): Lookup | undefined {
  const [list, index] = node.name === 'element' ? node.elements() : [];
  const reference = list?.unwrapped ?? node;
  if (reference.kind !== 'reference' || /^(each|count|self)\b/.test(reference.address)) return undefined;
  const { steps } = reference;
  const at = steps.findLastIndex(({ kind }) => kind !== 'attribute');
  if (steps.slice(0, at).some((each) => each.kind === 'index' && !meansTheSameAnywhere(each.key))) return undefined;
  const step = steps[at];
  const found = { node, reference, collection: new Selection(reference, at), after: steps.slice(at + 1) };
  if (!index) return step?.kind === 'index' ? { ...found, subscript: copyOf(step.key) } : undefined;
  // The index of element() wraps around.
  return step?.kind === 'splat'
    ? { ...found, subscript: hcl`${copyOf(index)} % length(${found.collection})` }
    : undefined;
}

function codeOf({ collection, after }: Lookup, subscript: Fragment): Fragment {
  return withSteps(hcl`${collection}[${subscript}]`, after);
}

/**
 * A set of ids that are all looked up in one collection, keyed by their subscripts. An id that is picked twice has one
 * subscript, so it still makes one instance.
 */
export function bySubscript(list: Expression, scope: Scope): Keyed | undefined {
  const lookups = elementsIn(list).map(lookupAt);
  const [first] = lookups;
  if (!first || scope.dropsBlanks || !lookups.every((lookup) => lookup !== undefined)) return undefined;
  if (!lookups.every((lookup) => isSameCode(codeOf(lookup, hcl`0`), codeOf(first, hcl`0`)))) return undefined;
  const { reference, collection, after } = first;
  if (repeatsIn(listCodeOf(new Selection(reference, collection.kept, [ANY, ...after]))).length > 0) return undefined;
  const subscripts = hcl`distinct(${copyOf(
    list,
    lookups.map(({ node, subscript }) => ({ node, code: subscript })),
  )})`;
  if (valuesIn(scope, subscripts).some(isKnownAfterApply) || valuesIn(scope, collection).some(hasKeysKnownAfterApply))
    return undefined;

  const block = collection.kept === 0 ? reference.module.block(reference.address) : undefined;
  const producer = block?.has('count') ? keyedInstances(reference, block, scope) : undefined;
  const clause = (taken: ReadonlySet<string>): Clause => {
    const name = freeName(producer ? 'i' : 'key', taken);
    const element = codeOf(first, hcl.raw(name));
    const key = producer?.inLoop?.key(hcl.raw(name), element) ?? hcl.raw(name);
    return { variables: [name], collection: subscripts, key, element };
  };
  const { variables, key, element } = clause(scope.taken);
  const entries: Keyed['entries'] = (outer) =>
    pairsOf(outer.valueOf(subscripts)).map((pair) => {
      const iteration = outer.with({ [variables[0] as string]: pair.value });
      const value = iteration.valueOf(element);
      return { key: iteration.valueOf(key), oldKey: pair.key, value, madeOf: [value] };
    });
  if (scope.iterations.flatMap(entries).some(({ value }) => isListValue(value))) return undefined;
  return { ...listByClause(scope, clause), names: namesFor(reference), noun: producer?.noun ?? 'key', entries };
}
