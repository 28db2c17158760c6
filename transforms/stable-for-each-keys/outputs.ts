import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import { type ast, guardNewOutput, repetitionOf, textOf, type Value } from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsAfterAddress } from '../shared/traversals.js';
import { copy, isSameCode, stepsBefore, upTo } from './code.js';
import type { Entry, Keyed, Scope } from './keyed.js';
import { alreadyDeclared, attributeNames, descend, referenceTo, withNames } from './named-values.js';
import { keyedName, namesFor } from './names.js';
import { outsideTree, Refused, undeclared } from './refusals.js';
import { elementAt, type Turn, turnOf, valueIn } from './turns.js';

/** An output that gives a collection as a map, and the code that reads it from an instance of the module. */
interface KeyedOutput {
  readonly keyed: Keyed;
  from(instance: Fragment): Fragment;
  /** The same for the old keys, where the values do not hold them. Using it adds an output. */
  readonly oldKeysFrom: ((instance: Fragment) => Fragment) | undefined;
}

/** Outputs keep their value, so the map is a new one. */
export function keyedOutput(
  at: Expression,
  call: Block,
  name: string,
  path: readonly string[],
  scope: Scope,
): KeyedOutput {
  const { tracer } = scope;
  const callee = call.module.callee(call);
  if (!callee) throw outsideTree(at, call.address);
  const output = callee.block(`output.${name}`);
  const value = output?.attribute('value')?.value;
  if (!output || !value) throw undeclared(at, `the output ${name} of ${call.address}`);
  tracer.requireEditable(output);
  const found = descend(value, path);
  const declare = (wanted: string, map: Fragment, description: string): string => {
    const existing = alreadyDeclared(callee, 'output', wanted, map);
    if (existing !== undefined) return existing;
    const refusal = guardNewOutput(tracer.change, callee);
    if (refusal) throw new Refused(refusal);
    const fresh = tracer.change.freshName('output', wanted, callee);
    tracer.lostDependencies.narrow(value, found.value);
    const written = output.attribute('depends_on')?.value;
    addOutput(output, fresh, map, description, tracer.lostDependencies.of(output, written ? [written.syntax] : []));
    return fresh;
  };
  return tracer.once(found.value, found.path, scope, (): KeyedOutput => {
    const keyed = tracer.traceNamed(found.value, found.path, { ...scope, isCopy: true });
    const map = keyed.map();
    const isThere = isSameCode(map, found.value);
    if (keyed.isRepair && !isThere) found.value.replaceWith(map);
    const wanted = keyedName([name, ...path], keyed);
    const names =
      keyed.isRepair || isThere ? [name, ...path] : [declare(wanted, map, `The same as ${name}, by ${keyed.noun}`)];
    const oldKeys = keyed.oldKey?.map;
    let second: string | undefined;
    return {
      keyed,
      from: (instance) => withNames(instance, names),
      oldKeysFrom:
        oldKeys &&
        ((instance) =>
          withNames(instance, [
            (second ??= declare(`${wanted}_ids`, oldKeys(), `The keys of ${name}, by ${keyed.noun}`)),
          ])),
    };
  });
}

function addOutput(beside: Block, name: string, map: Fragment, text: string, lost: readonly Fragment[]): void {
  const description = beside.has('description') ? hcl`description = ${text}` : undefined;
  const [sensitive, dependsOn] = [beside.attribute('sensitive'), beside.attribute('depends_on')];
  const awaited = [...Array.from(dependsOn?.value.elements() ?? [], copy), ...lost];
  const waiting = lost.length > 0 ? hcl`depends_on = [${awaited}]` : dependsOn && copy(dependsOn);
  const carried = [sensitive && copy(sensitive), waiting];
  // Writing the label makes another site that needs this output wait, and then find it.
  beside.rename(beside.name);
  beside.insertAfter(hcl.body`output ${name} {
      ${description}
      value = ${map}
      ${carried}
    }`);
}

/** The instance of a called module under a key, as a turn; the one that stands for all if the key is not known. */
export function childOf({ instance }: Turn, call: Block, key: Value | undefined): Turn[] {
  const text = key && textOf(key);
  const child =
    key && text === undefined
      ? instance.children(call.address)[0]
      : (instance.child(call.address, text !== undefined && call.has('count') ? Number(text) : text) ??
        instance.child(call.address, undefined));
  return child ? [turnOf(child)] : [];
}

/** A traversal that starts at one instance of a module call. */
interface CallInstance {
  readonly call: Block;
  /** The steps after the instance. */
  readonly steps: readonly ast.Step[];
  key(turn: Turn): Value | undefined;
}

function callIn(collection: Expression | undefined): Block | undefined {
  const inner = collection?.unwrapped;
  if (inner?.name === 'values') return callIn(inner.elements().first());
  const isWhole = inner && isReference(inner) && inner.rawSteps.every(({ kind }) => kind === 'splat-step');
  const block = isWhole ? inner.module.block(inner.address) : undefined;
  return block?.keyword === 'module' && repetitionOf(block) ? block : undefined;
}

function instanceAt(traversal: Expression): CallInstance | undefined {
  const steps = stepsAfterAddress(traversal);
  const element = elementAt(traversal);
  if (element) {
    const call = callIn(element.collection);
    return call && { call, steps, key: element.key };
  }
  const call = isReference(traversal) ? traversal.module.block(traversal.address) : undefined;
  if (call?.keyword !== 'module') return undefined;
  if (!repetitionOf(call)) return { call, steps, key: () => undefined };
  const [first, ...rest] = steps;
  return first?.kind === 'index-step' ? { call, steps: rest, key: (turn) => valueIn(turn, first.key) } : undefined;
}

/** `module.m.ids`, `module.m[k].ids`, or `m.ids` in a loop over the instances. `last` is the step to stop before. */
export function moduleOutput(
  traversal: Expression,
  last: ast.Step | undefined,
  more: readonly string[],
  scope: Scope,
): Keyed | undefined {
  const instance = instanceAt(traversal);
  const steps = stepsBefore(instance?.steps ?? [], last);
  const own = attributeNames(steps);
  const [name, ...path] = own ? [...own, ...more] : [];
  if (!instance || name === undefined) return undefined;
  const { call } = instance;
  const { keyed, from, oldKeysFrom } = keyedOutput(traversal, call, name, path, scope);
  const entries = (turn: Turn): Entry[] => childOf(turn, call, instance.key(turn)).flatMap(keyed.entries);
  const names = isReference(traversal) ? namesFor(traversal) : [...keyed.names.slice(0, 1), name];
  const start = upTo(traversal, instance.steps[0]);
  const result = referenceTo(from(start), keyed, entries, scope);
  const map =
    oldKeysFrom && ((prefix?: Fragment) => referenceTo(oldKeysFrom(start), keyed, entries, scope).map(prefix));
  return { ...result, names, oldKey: { ...result.oldKey, map } };
}
