// Chooses how a collection is made into a map: by its values if those are known well enough, and else by its code.
import type { Expression } from 'tf-codemod';
import {
  areNamed,
  attributeNames,
  deepMarks,
  describeOrigins,
  endOfSplat,
  hasKeysKnownAfterApply,
  isKnownAfterApply,
  isListValue,
  isMapValue,
  isOverridden,
  keepsElements,
  type Marks,
  mayBePostponed,
  originsOf,
  pairsOf,
  repetitionOf,
  Selection,
  stepsIn,
  unfilteredValue,
  type Value,
  writtenPart,
  wayToRead,
} from '#analysis';
import { unknownBlanks } from './blanks.js';
import { traceCall } from './calls.js';
import { isLiteralList, plainList, stableMap } from './collections.js';
import { traceConditional } from './conditionals.js';
import { listInElement } from './elements.js';
import { keyedInput } from './inputs.js';
import { isListLike, traceTuple } from './joins.js';
import { type Keyed, type Scope, valuesIn } from './keyed.js';
import { writtenMap } from './literals.js';
import { keyedLocal } from './locals.js';
import { Loop, listLoop, nestedLoop } from './loops.js';
import { mapLoop } from './map-loops.js';
import { loopOverSet } from './named-objects.js';
import { collectionsIn, outputsOfAll } from './nested.js';
import { moduleOutput } from './outputs.js';
import { byProducerAtPosition } from './positions.js';
import { keyedInstances, splatOf } from './producers.js';
import { type Refused, refused, undeclared, unreadProducer, untraceable } from './refusals.js';

/** Whether a value rests on a call of `merge()` that Terraform rejects. */
export function isFailedMerge({ marks }: { readonly marks: Marks }): boolean {
  return originsOf([marks]).some(({ failedFunction }) => failedFunction === 'merge');
}

export function traceSelection(selection: Selection, outer: Scope): Keyed {
  const { node, isWhole } = selection;
  const values = valuesIn(outer, selection);
  if (isWhole && !('steps' in node)) values.push(...outer.iterations.map((each) => unfilteredValue(each, node)));
  const isNested =
    outer.flattens && (node.kind === 'tuple' || values.flatMap(pairsOf).some(({ value }) => isListValue(value)));
  const scope = { ...outer, flattens: isNested || (outer.flattens && node.kind === 'for') };
  const block = node.kind === 'reference' ? node.module.block(node.address) : undefined;
  if (node.kind === 'reference' && block && selection.steps.length === 0 && repetitionOf(block))
    return keyedInstances(node, block, scope);

  const isValid = !values.some(isFailedMerge);
  const hasKnownKeys = isValid && !values.some(hasKeysKnownAfterApply);
  if (hasKnownKeys && values.some(isMapValue) && !values.some(isListValue)) return stableMap(selection, scope);
  // A list of literals reads best as a map that is written out.
  const isKnown = isValid && values.length > 0 && !values.some(isKnownAfterApply) && !(isWhole && isLiteralList(node));
  // Objects that bring a name of their own need no change to the input, or to its callers.
  if (!isNested && (isKnown || (block?.keyword === 'variable' && areNamed(selection, values))))
    return plainList(selection, scope);
  if (node.kind === 'conditional') return traceConditional(node, attributeNames(selection.added) ?? [], scope);
  if (scope.dropsBlanks) return withoutBlanks(selection, scope);

  let traced = isWhole ? byKind(node, scope) : byName(selection, scope);
  if (isWhole && isNested) traced ??= collectionsIn(node, scope);
  else if (isWhole && !values.some(isMapValue)) traced ??= listInElement(node, scope);
  if (traced) return traced;
  if (hasKnownKeys && !isNested && values.some(isListValue))
    return (isWhole ? byProducerAtPosition(node, scope) : undefined) ?? plainList(selection, scope);
  throw whyNot(node, values.find(hasKeysKnownAfterApply) ?? values[0]);
}

/** Only code that passes whole lists on is followed to where the blanks arise. */
function withoutBlanks(selection: Selection, scope: Scope): Keyed {
  const { node, isWhole } = selection;
  const joinsLists =
    node.kind === 'tuple' ||
    (node.kind === 'call' && !node.expands && (keepsElements(node) || node.name === 'compact'));
  const traced = isWhole && joinsLists ? byKind(node, scope) : byName(selection, scope);
  if (!traced) throw unknownBlanks(node);
  return traced;
}

function byKind(node: Expression, scope: Scope): Keyed | undefined {
  switch (node.kind) {
    case 'tuple':
      return traceTuple(node, scope);
    case 'object':
      return writtenMap(node);
    case 'call':
      return traceCall(node, scope);
    case 'for': {
      const named = node.key && loopOverSet(node, scope);
      if (named) return named;
      const loop = new Loop(node, scope);
      if (node.key) return mapLoop(loop, node.key);
      return scope.flattens && isListLike(node.value, loop.inner) ? nestedLoop(loop, true) : listLoop(loop);
    }
    default:
      return traceSplat(node, scope) ?? byName(new Selection(node), scope);
  }
}

function traceSplat(node: Expression, scope: Scope): Keyed | undefined {
  const steps = stepsIn(node);
  const at = steps.findIndex(({ kind }) => kind === 'splat');
  if (at < 0) return undefined;
  if (scope.flattens) return outputsOfAll(node, scope);
  const rest = steps.slice(at + 1);
  if (endOfSplat(steps, at) < steps.length || rest.some(({ kind }) => kind === 'splat')) return undefined;
  const list = new Selection(node, at);
  // A splat makes a list of one out of anything that is no list.
  if (!valuesIn(scope, list).some(isListValue) && !isUndeclared(node)) return undefined;
  const inner = { ...scope, isSet: false };
  const source =
    at === 0 && node.kind === 'traversal' ? scope.tracer.trace(node.operand, inner) : traceSelection(list, inner);
  return splatOf(source, rest, scope);
}

function isUndeclared(node: Expression): boolean {
  return node.kind === 'reference' && !node.declaration && !/^(each|count|self|path|terraform)\b/.test(node.address);
}

/** A local value, a variable or a module's output, or an attribute inside one. */
function byName(selection: Selection, scope: Scope): Keyed | undefined {
  const { node } = selection;
  const path = attributeNames(selection.steps);
  const output = moduleOutput(selection, scope) ?? (path && mergedAttribute(node, path, scope));
  if (output || node.kind !== 'reference') return output;
  const { declaration, address } = node;
  if (isUndeclared(node)) throw undeclared(node, address);
  if (!path || !declaration) return undefined;
  if (isOverridden(node.module, address)) throw untraceable(node, `${address} is declared in more than one file`);
  if (declaration.kind !== 'block') return keyedLocal(node, declaration, selection.toFragment(), path, scope);
  return declaration.keyword === 'variable' && !scope.flattens ? keyedInput(node, declaration, path, scope) : undefined;
}

/** An attribute of `merge(A, B)` is that of the last argument which has it. */
function mergedAttribute(merge: Expression, path: readonly string[], scope: Scope): Keyed | undefined {
  const [name] = path;
  if (name === undefined || merge.kind !== 'call' || merge.name !== 'merge' || merge.expands) return undefined;
  const deployed = { ...scope, iterations: scope.iterations.filter(({ instance }) => instance.deployment) };
  for (const argument of merge.args.toReversed()) {
    const verdicts = valuesIn(deployed, argument).map((value) =>
      'entries' in value ? value.entries.has(name) : 'open',
    );
    const [has, other] = new Set(verdicts);
    if (has === false && other === undefined) continue;
    if (has !== true || other !== undefined) return undefined;
    const found = writtenPart(argument.unwrapped, path);
    return scope.tracer.trace(found.value, { ...scope, isCopy: true }, found.path);
  }
  return undefined;
}

function whyNot(expression: Expression, value: Value | undefined): Refused {
  const on = (...kinds: Parameters<typeof describeOrigins>[1][]): string =>
    value ? describeOrigins(deepMarks(value), ...kinds) : '';
  if (on('undeclared')) return undeclared(expression, on('undeclared'));
  if (value && on('remote-module')) return unreadProducer(expression, on('remote-module'), wayToRead(deepMarks(value)));
  const keyword = expression.kind === 'reference' ? expression.module.block(expression.address)?.keyword : undefined;
  if (keyword === 'resource' || keyword === 'data') {
    return refused(
      'unknown-until-apply',
      expression,
      `The keys come from ${on('resource', 'data')}, of which even the length is known only after apply.`,
      keyword === 'data' && mayBePostponed(expression.module, [])
        ? 'A depends_on on a call of this module puts the lookup off until the apply. Pass the ids that the module must wait for in its place, or look the collection up in the caller.'
        : 'Loop over the resources or the names that the collection is made from, and take the ids as values.',
    );
  }
  return untraceable(
    expression,
    expression.name
      ? `they pass through ${expression.name}()`
      : 'they pass through an expression of another kind than tf-codemod follows',
  );
}
