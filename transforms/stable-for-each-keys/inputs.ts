import { type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import { callOn, libraryRefusal, propertyOf, textOf, type Value, whyLibrary } from '#analysis';
import { copy, isSameCode } from './code.js';
import { entriesOf } from './collections.js';
import { requireDistinctIds } from './distinct.js';
import type { Entry, Keyed, Scope } from './keyed.js';
import { attributeNames, descend, referenceTo, withNames } from './named-values.js';
import { keyedName, namesFor } from './names.js';
import { ignoresKeys, ignoresOrder, takesAnyCollection } from './order.js';
import { Refused, refused, untraceable } from './refusals.js';
import { attributeStep, follow, type Turn, turnsAt } from './turns.js';
import { isEmpty } from './unfiltered.js';
import { isMap, isSetValue } from './values.js';
import { commonFromValue, oldKeyOf } from './ways-back.js';

/** A variable, or an attribute inside one, that brings ids into a module. */
interface Input {
  readonly variable: Block;
  readonly path: readonly string[];
  /** Its type, without `optional()`; undefined if any is allowed. */
  readonly type: Expression | undefined;
  /** The values that it has when a caller gives none. */
  readonly defaults: readonly Expression[];
}

function inputOf(variable: Block, path: readonly string[]): Input | undefined {
  let type = variable.attribute('type')?.value.unwrapped;
  const defaults = [{ value: variable.attribute('default')?.value, path }];
  for (const [depth, name] of path.entries()) {
    if (!type || type.source === 'any') break;
    const attributes = type.name === 'object' ? type.elements().first() : undefined;
    type = propertyOf(attributes, name)?.value;
    if (!type) return undefined;
    if (type.name !== 'optional') continue;
    const [inner, fallback] = type.elements();
    defaults.push({ value: fallback, path: path.slice(depth + 1) });
    type = inner;
  }
  const found = defaults.flatMap((each) => (each.value ? [descend(each.value, each.path)] : []));
  return {
    variable,
    path,
    type: type?.source === 'any' ? undefined : type,
    defaults: found.filter((each) => each.path.length === 0 && each.value.literal !== null).map(({ value }) => value),
  };
}

/** Why a variable cannot take another type: something that we cannot edit sets it. */
export function whyNotRetyped(variable: Block): Refused | undefined {
  const { module } = variable;
  const why = whyLibrary(module);
  if (why !== undefined) {
    const reason = `${variable.address} must become a map with other keys, and this module ${why}. Callers that are out of sight would still pass what they do today.`;
    const refusal = libraryRefusal(module, reason, 'Otherwise change the input in a new major version.');
    return new Refused({ ...refusal, at: variable });
  }
  const isTested = module.model.files.some(
    (file) => file.role === 'test' && module.fileOf(file).find('attribute', { name: variable.name }).length > 0,
  );
  if (module.analysis.roots.of(module.model).length > 0 || isTested) {
    return refused(
      'input-set-elsewhere',
      variable,
      `${variable.address} must become a map, and is also set by ${isTested ? 'a test' : 'a deployment of this module by itself'}.`,
      'Change the variable and each of its values to a map by hand, and key the for_each by that map.',
    );
  }
  return undefined;
}

function requireRetypable({ variable }: Input): void {
  const refusal = whyNotRetyped(variable);
  if (refusal) throw refusal;
}

/** Known ids are their own keys, so the instances that a default makes stay where they are. */
function defaultAsMap(value: Expression): Fragment {
  const { syntax } = value.unwrapped;
  if (syntax.kind === 'object') return copy(value);
  const ids = [...value.elements()].map(({ literal }) => literal);
  if (syntax.kind !== 'tuple' || ids.some((id) => typeof id !== 'string'))
    throw untraceable(value, 'the default of their variable is not a list of strings');
  const properties = [...new Set(ids)].map((id) => hcl`${id} = ${id}`);
  return properties.length > 0 ? hcl`{ ${properties} }` : hcl`{}`;
}

function mapType({ type }: Input): Fragment {
  const element = /^(list|set|map)$/.test(type?.name ?? '') ? type?.elements().first() : undefined;
  return hcl`map(${element ? copy(element) : hcl`any`})`;
}

/** What keeps the value of each other reader when the input becomes a map; undefined if one of them would change. */
function readerEdits(input: Input, own: Reference, wasMap: boolean, scope: Scope): (() => void)[] | undefined {
  const edits: (() => void)[] = [];
  const isSet = input.type?.name === 'set';
  const mayBeNull = input.variable.attribute('default')?.value.literal === null;
  for (const reader of input.variable.references()) {
    if ((reader === own && !scope.isCopy) || scope.tracer.isReplaced(reader)) continue;
    const names = attributeNames(reader.rawSteps.slice(0, input.path.length));
    if (names?.some((name, i) => name !== input.path[i])) continue;
    if (!names || reader.rawSteps.length !== input.path.length) return undefined;
    if (wasMap ? ignoresKeys(reader) : takesAnyCollection(reader)) continue;
    if (wasMap || mayBeNull || !(isSet || ignoresOrder(reader)) || scope.tracer.isRewritten(reader)) return undefined;
    const isConverted = callOn(reader, 'toset') !== undefined;
    edits.push(() =>
      reader.replaceWith(isSet && !isConverted ? hcl`toset(values(${reader}))` : hcl`values(${reader})`),
    );
  }
  return edits;
}

/** The input becomes a map, and each caller passes one. Where other readers need the list, the map is a new input. */
export function inputValue(
  reference: Reference,
  variable: Block,
  path: readonly string[],
  scope: Scope,
): Keyed | undefined {
  const { tracer } = scope;
  const input = inputOf(variable, path);
  if (!input) return undefined;
  const steps = path.map(attributeStep);
  const inputIn = (turn: Turn): Value => follow(turn, turn.instance.valueOf(variable.address), steps);
  const { keyed, result } = tracer.once(variable, path, scope, () => {
    const wasMap = input.type ? input.type.name === 'map' : scope.turns.map(inputIn).some(isMap);
    const isSet = scope.turns.map(inputIn).some(isSetValue);
    const given = [...variable.module.callers()].flatMap((call) => {
      const argument = call.attribute(variable.name);
      const found = argument && descend(argument.value, path);
      const isLeftOut =
        !found ||
        found.value.literal === null ||
        (found.path.length > 0 && found.value.unwrapped.syntax.kind === 'object');
      tracer.requireEditable(call);
      return isLeftOut ? [] : [{ call, argument, ...found }];
    });
    const canRetype =
      given.every((each) => each.path.length === 0) && /^(list|set|map)\b/.test(input.type?.source ?? 'list');
    const edits = canRetype ? readerEdits(input, reference, wasMap, scope) : undefined;
    const callers = given.map((each) => {
      const traced = tracer.traceNamed(each.value, each.path, {
        ...scope,
        isCopy: !edits,
        isSet: scope.isSet || isSet,
      });
      if (isSet) requireDistinctIds(each.value, traced, turnsAt(each.value));
      return { ...each, traced, map: traced.map() };
    });
    const sample = callers.find(({ traced }) => traced.kind !== 'map' && !traced.direct) ?? callers[0];
    if (!sample) throw untraceable(variable, `no caller sets ${variable.address}`);
    const ways = callers.map(({ traced }) => oldKeyOf(traced, scope.taken));
    const fromValue = ways.every(({ isPortable }) => isPortable) ? commonFromValue(ways) : undefined;
    const isRepair =
      callers.some(({ traced }) => traced.isRepair) &&
      callers.every(({ traced }) => traced.isRepair || traced.kind === 'map');
    const hasOwnKeys = wasMap && input.defaults.some(({ syntax }) => !isEmpty(syntax));
    const byCall = new Map(callers.map(({ call, traced }) => [call.syntax, traced]));
    const combined: Keyed = {
      ...sample.traced,
      kind: isSet ? 'set' : wasMap || sample.traced.kind === 'id-map' ? 'id-map' : 'list',
      noun: callers.every(({ traced }) => traced.noun === sample.traced.noun) ? sample.traced.noun : 'key',
      isRepair,
      oldKey: fromValue && !hasOwnKeys ? { fromValue, isPortable: true } : {},
      entries: (turn): Entry[] => {
        const { link } = turn.instance;
        const traced = link && byCall.get(link.call.syntax);
        if (traced) return traced.entries({ instance: link.parent, bindings: link.bindings });
        const own = entriesOf(inputIn(turn), (key, element) => (wasMap ? key : element));
        return own.filter(({ key }) => textOf(key) !== undefined).map((entry) => ({ ...entry, keepsKey: true }));
      },
    };

    if (!isRepair) requireRetypable(input);
    tracer.requireEditable(variable);
    if (!edits && !isRepair) return { keyed: combined, result: addInput(input, combined, callers, scope) };
    for (const { value, map } of callers) if (!isSameCode(value, map)) value.replaceWith(map);
    if (!wasMap && !isRepair) {
      input.type?.replaceWith(mapType(input));
      for (const value of input.defaults) value.replaceWith(defaultAsMap(value));
      for (const edit of edits ?? []) edit();
    }
    return { keyed: combined, result: withNames(variable.ref(), path) };
  });
  return {
    ...referenceTo(result, keyed, keyed.entries, scope),
    // As for a later site, which finds the map already there: blocks that were alike stay alike.
    noun: 'key',
    names: [path.at(-1) ?? variable.name, ...namesFor(reference)],
  };
}

interface Caller {
  readonly call: Block;
  readonly map: Fragment;
}

function addInput(input: Input, keyed: Keyed, callers: readonly Caller[], { tracer }: Scope): Fragment {
  const { variable, path, defaults } = input;
  const wanted = keyedName([variable.name, ...path], keyed);
  const isThere = callers.every(({ call, map }) => {
    const argument = call.attribute(wanted);
    return argument && isSameCode(argument.value, map);
  });
  if (isThere) return hcl`var.${hcl.raw(wanted)}`;
  requireRetypable(input);
  const name = tracer.change.freshName('var', wanted, variable.module);
  const fallback = defaults[0] ? defaultAsMap(defaults[0]) : hcl`{}`;
  const isOptional = defaults.length > 0 || callers.length < variable.module.callers().length;
  variable.insertAfter(hcl.body`variable ${name} {
      description = ${`The same as ${[variable.name, ...path].join('.')}, under keys that are known while planning`}
      type = ${mapType(input)}
      ${isOptional ? hcl`default = ${fallback}` : undefined}
    }`);
  for (const { call, map } of callers) call.attribute(variable.name)?.insertAfter(hcl`${hcl.raw(name)} = ${map}`);
  return hcl`var.${hcl.raw(name)}`;
}
