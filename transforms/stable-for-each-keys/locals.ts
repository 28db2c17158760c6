import { type Attribute, type Fragment, hcl, type Reference } from 'tf-codemod';
import { existingName, isSameCode, Iteration, namesFor, writtenPart } from '#analysis';
import { clauseOverMap, comprehension } from './clauses.js';
import type { Keyed, Scope } from './keyed.js';
import { keyedName } from './names.js';
import { portable } from './old-key-lookup.js';

/** A reference that gives the map which `keyed` describes. */
export function referenceTo(code: Fragment, keyed: Keyed, entries: Keyed['entries'], scope: Scope): Keyed {
  const { kind, names, noun, isComposite, isRepair } = keyed;
  const map: Keyed['map'] = (prefix) =>
    prefix ? comprehension(clauseOverMap(code, noun, 'id', scope.taken), prefix) : code;
  return { kind, names, noun, isComposite, isRepair, isReference: true, map, entries, oldKey: portable(keyed.oldKey) };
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
  const found = writtenPart(local.value, path);
  const readers = local.module.references(reference.address).filter((each) => !tracer.isReplaced(each));
  const isCopy = scope.isCopy || readers.length > 1 || found.path.length > 0;
  const { keyed, result } = tracer.once(found.value, found.path, scope, () => {
    const traced = tracer.traceNamed(found.value, found.path, { ...scope, isCopy });
    const map = traced.map();
    if (isSameCode(map, found.value)) return { keyed: traced, result: code };
    const wanted = keyedName([local.name, ...path], traced);
    const existing = existingName(local.module, 'local', wanted, map);
    // An earlier change put the map beside it, and this was its last reader.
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
  return {
    ...referenceTo(result, keyed, ({ instance }) => keyed.entries(new Iteration(instance)), scope),
    names: [...keyed.names.slice(0, 1), ...namesFor(reference)],
    oldKey: keyed.oldKey,
    keyOf: keyed.keyOf,
  };
}
