import { type Attribute, type Expression, type Fragment, hcl, type Module, type Reference } from 'tf-codemod';
import { type ast, isIdentifier } from '#analysis';
import { nameOfStep } from '../shared/traversals.js';
import { clauseOverMap, comprehension, isSameCode } from './code.js';
import type { Entry, Keyed, Scope } from './keyed.js';
import { keyedName, namesFor } from './names.js';
import { type Turn, turnOf } from './turns.js';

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

/** The name of a declaration with this code, as an earlier rewrite leaves it. */
export function alreadyDeclared(
  module: Module,
  kind: 'local' | 'output',
  wanted: string,
  code: Fragment,
): string | undefined {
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
    tracer.lostDependencies.narrow(local.value, found.value);
    if (traced.isReference) return { keyed: traced, result: map };
    const name = existing ?? tracer.change.freshName('local', wanted, local.module);
    if (existing === undefined) local.insertAfter(hcl`${hcl.raw(name)} = ${map}`);
    if (isSuperseded) local.remove({ keepComments: true });
    return { keyed: traced, result: hcl`local.${hcl.raw(name)}` };
  });
  const entries = ({ instance }: Turn): Entry[] => keyed.entries(turnOf(instance));
  const names = [...keyed.names.slice(0, 1), ...namesFor(reference)];
  return { ...referenceTo(result, keyed, entries, scope), names, oldKey: keyed.oldKey, keyOf: keyed.keyOf };
}
