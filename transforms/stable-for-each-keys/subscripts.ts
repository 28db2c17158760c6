import { type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import { type ast, branchesOf, expressionOf, freeName, hasLateKeys, isLate } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { isClosed, stepsOf, listCodeOf } from '../shared/traversals.js';
import { comprehension, copy, edited, isSameCode, swap, upTo, withSteps } from './code.js';
import type { Clause, Keyed, Scope } from './keyed.js';
import { namesFor } from './names.js';
import { keyedInstances } from './producers.js';
import { repeatsIn } from './repeats.js';
import { bind, valueIn } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { isList, pairsOf } from './values.js';

const JOINS_LISTS = /^(concat|flatten|distinct|toset|tolist|sort|setunion)$/;

/** An id that is looked up: `R[key].id`, `var.ids[key]` or `element(R[*].id, i)`. */
interface Lookup {
  readonly node: Expression;
  /** The reference, whose `step` picks from the collection. */
  readonly reference: Reference;
  readonly step: ast.Step;
  readonly after: readonly ast.Step[];
  readonly subscript: Fragment;
}

/** The expressions that give a list's elements. */
function elementsIn(list: Expression): Expression[] {
  const node = list.unwrapped;
  const { syntax } = node;
  if (isEmpty(syntax)) return [];
  if (syntax.kind === 'for' && !syntax.key) return elementsIn(node.child(syntax.value));
  const parts = syntax.kind === 'tuple' || JOINS_LISTS.test(node.name ?? '') ? [...node.elements()] : branchesOf(node);
  return parts?.flatMap(elementsIn) ?? [node];
}

function lookupAt(node: Expression): Lookup | undefined {
  const [list, index] = node.name === 'element' ? node.elements() : [];
  const reference = list?.unwrapped ?? node;
  const steps = stepsOf(reference);
  const at = steps.findLastIndex(({ kind }) => kind !== 'attribute-step');
  const step = steps[at];
  if (!isReference(reference) || !step || !isClosed(reference, collectionOf(reference, step))) return undefined;
  const found = { node, reference, step, after: steps.slice(at + 1) };
  if (!index) return step.kind === 'index-step' ? { ...found, subscript: copy(reference.child(step.key)) } : undefined;
  // The index of element() wraps around.
  const subscript = hcl`${copy(index)} % length(${upTo(reference, step)})`;
  return step.kind === 'splat-step' ? { ...found, subscript } : undefined;
}

function collectionOf({ syntax }: Expression, step: ast.Step): ast.Expression {
  const traversal = syntax as ast.Traversal;
  return { ...traversal, steps: traversal.steps.slice(0, traversal.steps.indexOf(step)) };
}

/**
 * A set of ids that are all looked up in one collection, keyed by their subscripts. An id that is picked twice has one
 * subscript, so it still makes one instance.
 */
export function bySubscript(list: Expression, scope: Scope): Keyed | undefined {
  const lookups = elementsIn(list).map(lookupAt);
  const [first] = lookups;
  if (!first || !lookups.every((lookup) => lookup !== undefined)) return undefined;
  const codeOf = ({ reference, step, after }: Lookup, key: Fragment): Fragment =>
    withSteps(hcl`${upTo(reference, step)}[${key}]`, reference, after);
  if (!lookups.every((lookup) => isSameCode(codeOf(lookup, hcl`0`), codeOf(first, hcl`0`)))) return undefined;

  const { reference: node, step, after } = first;
  const splat: ast.Step = { kind: 'splat-step', legacy: false, start: 0, end: 0 };
  const all = collectionOf(node, step) as ast.Traversal;
  if (repeatsIn(listCodeOf(node, { ...all, steps: [...all.steps, splat, ...after] })).length > 0) return undefined;
  const edits = lookups.map((lookup) => swap(lookup.node, lookup.subscript));
  const subscripts = hcl`distinct(${edited(list, edits)})`;
  const subscriptsSyntax = expressionOf(subscripts);
  if (scope.turns.some((turn) => isLate(valueIn(turn, subscriptsSyntax)) || hasLateKeys(valueIn(turn, all))))
    return undefined;

  const block = node.rawSteps[0] === step ? node.module.block(node.address) : undefined;
  const producer = block?.has('count') ? keyedInstances(node, block, scope) : undefined;
  const clause = (taken: ReadonlySet<string>): Clause => {
    const name = freeName(producer ? 'i' : 'key', taken);
    const subscript = hcl.raw(name);
    const element = codeOf(first, subscript);
    return {
      variables: [name],
      collection: subscripts,
      key: producer?.direct?.key(subscript, element) ?? subscript,
      element,
    };
  };
  const { variables, key, element } = clause(scope.taken);
  const [keySyntax, elementSyntax] = [expressionOf(key), expressionOf(element)];
  if (
    scope.turns.some((turn) =>
      pairsOf(valueIn(turn, subscriptsSyntax)).some(({ value }) =>
        isList(valueIn(bind(turn, [variables[0] as string, value]), elementSyntax)),
      ),
    )
  )
    return undefined;
  return {
    kind: 'list',
    names: namesFor(node),
    noun: producer?.noun ?? 'key',
    map: (prefix) => comprehension(clause(scope.taken), prefix),
    clause,
    entries: (outer) =>
      pairsOf(valueIn(outer, subscriptsSyntax)).map((pair) => {
        const turn = bind(outer, [variables[0] as string, pair.value]);
        const value = valueIn(turn, elementSyntax);
        return { key: valueIn(turn, keySyntax), oldKey: pair.key, value, traits: [value] };
      }),
  };
}
