import {
  type Attribute,
  type Block,
  type Expression,
  type Fragment,
  hcl,
  type Module,
  type Reference,
} from 'tf-codemod';
import { type ast, guardNewOutput, isIdentifier, rootOf, textOf, type Value } from '#analysis';
import { forEachOf, repetitionOf } from '../shared/blocks.js';
import { isReference } from '../shared/expressions.js';
import { nameOfStep, stepsOf } from '../shared/traversals.js';
import { clauseOverMap, comprehension, copy, isSameCode, upTo } from './code.js';
import { namesFor } from './identity.js';
import type { Entry, Keyed, Scope, Turn } from './keyed.js';
import { keyBinding } from './loops.js';
import { outsideTree, Refused, undeclared } from './refusals.js';
import { attributeStep, follow, valueIn } from './values.js';

/** The names in `.a["b"]`; undefined if a step is anything else. */
export function attributeNames(steps: readonly ast.Step[]): string[] | undefined {
  const names = steps.map(nameOfStep);
  return names.every((name): name is string => name !== undefined && isIdentifier(name)) ? names : undefined;
}

export function withNames(base: Fragment, names: readonly string[]): Fragment {
  return names.reduce((code, name) => hcl`${code}.${hcl.raw(name)}`, base);
}

/** Goes into objects that are written out, as far as they have these properties. */
export function descend(value: Expression, path: readonly string[]): { value: Expression; path: readonly string[] } {
  const [name, ...rest] = path;
  const property = name === undefined ? undefined : [...value.properties()].findLast((each) => each.name === name);
  return property ? descend(property.value, rest) : { value, path };
}

/** A reference that gives the map which `keyed` describes. */
export function referenceTo(code: Fragment, keyed: Keyed, entries: (turn: Turn) => Entry[], scope: Scope): Keyed {
  const { kind, names, noun, isComposite, isRepair, oldKey } = keyed;
  return {
    kind,
    names,
    noun,
    isComposite,
    isRepair,
    isReference: true,
    map: (prefix) => (prefix ? comprehension(clauseOverMap(code, noun, 'id', scope.taken), prefix) : code),
    entries,
    oldKey: oldKey?.isPortable ? { fromValue: oldKey.fromValue, isPortable: true } : {},
  };
}

/** `ids_by_zone` for `ids`, and `table_by_zone` for `table_by_id`. */
export function keyedName(words: readonly string[], { noun }: Keyed): string {
  return `${words.join('_').replace(/_by_\w+$/, '')}_by_${noun}`;
}

/** The name of a declaration with this code, as an earlier rewrite leaves it. */
function alreadyDeclared(module: Module, kind: 'local' | 'output', wanted: string, code: Fragment): string | undefined {
  for (let n = 1; ; n++) {
    const name = n === 1 ? wanted : `${wanted}_${n}`;
    const existing = module.declaration(`${kind}.${name}`);
    if (!existing) return undefined;
    const value = 'value' in existing ? existing.value : existing.attribute('value')?.value;
    if (value && isSameCode(value, code)) return name;
  }
}

/** A local value is changed where it stands if nothing else reads it; otherwise a map goes beside it. */
export function keyedLocal(
  reference: Reference,
  local: Attribute,
  code: Fragment,
  path: readonly string[],
  scope: Scope,
): Keyed {
  const { tracer } = scope;
  const found = descend(local.value, path);
  const readers = [...local.module.references(reference.address)].filter((each) => !tracer.isReplaced(each));
  const isCopy = scope.isCopy || readers.length > 1 || found.path.length > 0;
  const { keyed, result } = tracer.once(found.value, found.path, scope, () => {
    const traced = tracer.traceNamed(found.value, found.path, { ...scope, isCopy });
    const map = traced.map();
    if (isSameCode(map, found.value)) return { keyed: traced, result: code };
    const wanted = keyedName([local.name, ...path], traced);
    const existing = alreadyDeclared(local.module, 'local', wanted, map);
    const isSuperseded = !isCopy && existing !== undefined && path.length === 0;
    if ((!isCopy && !isSuperseded) || traced.isRepair) {
      found.value.replaceWith(map);
      return { keyed: traced, result: code };
    }
    if (traced.isReference) return { keyed: traced, result: map };
    const name = existing ?? tracer.change.freshName('local', wanted, local.module);
    if (existing === undefined) local.insertAfter(hcl`${hcl.raw(name)} = ${map}`);
    if (isSuperseded) local.remove({ keepComments: true });
    return { keyed: traced, result: hcl`local.${hcl.raw(name)}` };
  });
  const entries = ({ instance }: Turn): Entry[] => keyed.entries({ instance, bindings: new Map() });
  const names = [...keyed.names.slice(0, 1), ...namesFor(reference)];
  return { ...referenceTo(result, keyed, entries, scope), names, oldKey: keyed.oldKey, keyOf: keyed.keyOf };
}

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
    addOutput(output, fresh, map, description);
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

function addOutput(beside: Block, name: string, map: Fragment, text: string): void {
  const description = beside.has('description') ? hcl`description = ${text}` : undefined;
  const carried = [...beside.attributes().filter({ name: ['sensitive', 'depends_on'] })].map(copy);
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
  return child ? [{ instance: child, bindings: new Map() }] : [];
}

/** A traversal that starts at one instance of a module call. */
interface Instance {
  readonly call: Block;
  /** The steps after the instance. */
  readonly steps: readonly ast.Step[];
  key(turn: Turn): Value | undefined;
}

function callIn(collection: Expression | undefined): Block | undefined {
  const inner = collection?.unwrapped;
  if (inner?.name === 'values') return callIn(inner.elements().first());
  const isWhole = inner && isReference(inner) && inner.steps.every(({ kind }) => kind === 'splat-step');
  const block = isWhole ? inner.module.block(inner.address) : undefined;
  return block?.keyword === 'module' && repetitionOf(block) ? block : undefined;
}

function instanceAt(traversal: Expression): Instance | undefined {
  if (!isReference(traversal)) {
    const { binder } = traversal;
    const name = rootOf(traversal.syntax);
    const loop = binder?.kind === 'for' && binder.valueVariable.name === name ? binder : undefined;
    const call = loop && callIn(traversal.file.descend<Expression>(loop.collection));
    return call && { call, steps: stepsOf(traversal), key: ({ bindings }) => bindings.get(keyBinding(name as string)) };
  }
  const { address, steps, module } = traversal;
  if (address === 'each.value') {
    const call = callIn(forEachOf(traversal.top));
    return (
      call && { call, steps, key: (turn) => follow(turn, turn.bindings.get('each') as Value, [attributeStep('key')]) }
    );
  }
  const call = module.block(address);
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
  const steps = instance?.steps.filter(({ start }) => !last || start < last.start) ?? [];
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
