import type { Block, Expression, Fragment } from 'tf-codemod';
import {
  ANY,
  addOutput,
  attributeNames,
  currentElementAt,
  type Iteration,
  inCallee,
  isSameCode,
  namesFor,
  repetitionOf,
  Selection,
  stepsIn,
  type Value,
  withSteps,
  writtenPart,
} from '#analysis';
import type { Derive, Keyed, Scope } from './keyed.js';
import { referenceTo } from './locals.js';
import { keyedName } from './names.js';
import { isCountedByNumber } from './positions.js';
import { remoteProducer, requireEditable, undeclared } from './refusals.js';
import { registryList } from './registry.js';

/** An output that gives a collection as a map. */
interface KeyedOutput {
  readonly keyed: Keyed;
  /** The code that reads it from an instance of the module. */
  readonly from: Derive;
  /** The same for the old keys, where the values do not hold them. Using it adds an output. */
  readonly oldKeysFrom: Derive | undefined;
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
  if (!callee) throw remoteProducer(at, call);
  const output = callee.block(`output.${name}`);
  const value = output?.attribute('value')?.value;
  if (!output || !value) throw undeclared(at, `the output ${name} of ${call.address}`);
  requireEditable(output);
  const found = writtenPart(value, path);
  const add = (wanted: string, map: Fragment, description: string): string => {
    tracer.lostDependencies.narrow(value, found.value);
    return addOutput(tracer.change, output, {
      name: wanted,
      description: output.has('description') ? description : undefined,
      value: map,
      dependsOn: tracer.lostDependencies.of(output, [...output.attributes().filter({ name: 'depends_on' })]),
    });
  };
  return tracer.once(found.value, found.path, scope, (): KeyedOutput => {
    const keyed = tracer.traceNamed(found.value, found.path, { ...scope, isCopy: true });
    const map = keyed.map();
    const isThere = isSameCode(map, found.value);
    if (keyed.isRepair && !isThere) found.value.replaceWith(map);
    const wanted = keyedName([name, ...path], keyed);
    const steps =
      keyed.isRepair || isThere ? [name, ...path] : [add(wanted, map, `The same as ${name}, by ${keyed.noun}`)];
    const oldKeys = keyed.oldKey?.map;
    let oldKeysName: string | undefined;
    const oldKeysFrom: Derive = (instance) => {
      oldKeysName ??= add(`${wanted}_ids`, oldKeys?.() as Fragment, `The keys of ${name}, by ${keyed.noun}`);
      return withSteps(instance, [oldKeysName]);
    };
    return { keyed, from: (instance) => withSteps(instance, steps), oldKeysFrom: oldKeys && oldKeysFrom };
  });
}

/** The instance of a module call that an expression starts with. */
interface CallInstance {
  readonly call: Block;
  /** How many of the expression's steps it takes to pick the instance. */
  readonly steps: number;
  placeIn(iteration: Iteration): Value | undefined;
}

/** The call whose instances a collection holds. */
function callIn(collection: Expression | undefined): Block | undefined {
  const inner = collection?.unwrapped;
  if (inner?.name === 'values') return callIn(inner.elements().first());
  const isWhole = inner?.kind === 'reference' && inner.steps.every(({ kind }) => kind === 'splat');
  const block = isWhole ? inner.module.block(inner.address) : undefined;
  return block?.keyword === 'module' && repetitionOf(block) ? block : undefined;
}

function instanceAt(node: Expression): CallInstance | undefined {
  const element = currentElementAt(node);
  const call = element ? callIn(element.collection) : node.kind === 'reference' && node.module.block(node.address);
  if (!call || call.keyword !== 'module') return undefined;
  if (element || !repetitionOf(call)) return { call, steps: 0, placeIn: (iteration) => element?.placeIn(iteration) };
  const [first] = stepsIn(node);
  return first?.kind === 'index' ? { call, steps: 1, placeIn: (iteration) => iteration.valueOf(first.key) } : undefined;
}

/** `module.m.ids`, `module.m[k].ids`, or `m.ids` in a loop over the instances. */
export function moduleOutput({ node, steps }: Selection, scope: Scope): Keyed | undefined {
  const instance = instanceAt(node);
  const [name, ...path] = attributeNames(steps.slice(instance?.steps)) ?? [];
  if (!instance || name === undefined) return undefined;
  const list = path.length === 0 ? registryList(instance.call, name) : undefined;
  if (list) return list.of(node, new Selection(node, instance.steps).toFragment(), scope);
  // The positions in a remote module's list will do as keys where its resource has nothing else.
  if (!node.module.callee(instance.call) && isCountedByNumber(node, [ANY])) return undefined;
  const { keyed, from, oldKeysFrom } = keyedOutput(node, instance.call, name, path, scope);
  const entries: Keyed['entries'] = (iteration) =>
    inCallee(iteration, instance.call, instance.placeIn(iteration)).flatMap(keyed.entries);
  const read = (output: Derive): Keyed =>
    referenceTo(output(new Selection(node, instance.steps).toFragment()), keyed, entries, scope);
  const result = read(from);
  return {
    ...result,
    names: node.kind === 'reference' ? namesFor(node) : [...keyed.names.slice(0, 1), name],
    oldKey: { ...result.oldKey, map: oldKeysFrom && ((prefix) => read(oldKeysFrom).map(prefix)) },
  };
}
