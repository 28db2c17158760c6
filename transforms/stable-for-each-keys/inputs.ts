// A variable, or an attribute inside one, that brings ids into a module.
import { type Block, type Expression, type Fragment, hcl, type Reference } from 'tf-codemod';
import {
  addVariable,
  convertReaders,
  copyOf,
  type DeclaredPart,
  declaredPartOf,
  ignoresKeys,
  inCaller,
  isBlankLiteral,
  isEmptyCollection,
  isMapValue,
  isSameCode,
  isSetValue,
  iterationsForAnyInput,
  mapTypeFor,
  namesFor,
  readersToConvert,
  Selection,
  textOf,
  whyNotRetyped,
  withSteps,
  writtenPart,
} from '#analysis';
import { requireDistinctIds } from './key-checks.js';
import { entriesOf, type Keyed, type Scope, valuesIn } from './keyed.js';
import { referenceTo } from './locals.js';
import { keyedName } from './names.js';
import { commonLookup } from './old-key-lookup.js';
import { Refused, requireEditable, untraceable } from './refusals.js';

interface Input extends DeclaredPart {
  readonly variable: Block;
  readonly path: readonly string[];
  readonly selection: Selection;
  readonly wasMap: boolean;
  readonly wasSet: boolean;
}

/** What one call passes, and the map that it is to pass. */
interface Argument {
  readonly call: Block;
  readonly value: Expression;
  readonly keyed: Keyed;
  readonly map: Fragment;
}

/** The input becomes a map, and each caller passes one. Where other readers need the list, the map is a new input. */
export function keyedInput(
  reference: Reference,
  variable: Block,
  path: readonly string[],
  scope: Scope,
): Keyed | undefined {
  const declared = declaredPartOf(variable, path);
  if (!declared) return undefined;
  const { keyed, code } = scope.tracer.once(variable, path, scope, () => {
    const selection = new Selection(reference, 0, path);
    const values = valuesIn(scope, selection);
    const wasMap = declared.type ? declared.type.name === 'map' : values.some(isMapValue);
    return rewriteInput(
      { ...declared, variable, path, selection, wasMap, wasSet: values.some(isSetValue) },
      reference,
      scope,
    );
  });
  return {
    ...referenceTo(code, keyed, keyed.entries, scope),
    // As for a later site, which finds the map already there: blocks that were alike stay alike.
    noun: 'key',
    names: [path.at(-1) ?? variable.name, ...namesFor(reference)],
  };
}

function rewriteInput(input: Input, reference: Reference, scope: Scope): { keyed: Keyed; code: Fragment } {
  const { variable, path, type, wasMap, wasSet } = input;
  const given = [...variable.module.callers()].flatMap((call) => {
    requireEditable(call);
    const argument = call.attribute(variable.name);
    const found = argument && writtenPart(argument.value, path);
    const isLeftOut =
      !found || found.value.literal === null || (found.path.length > 0 && found.value.unwrapped.kind === 'object');
    return isLeftOut ? [] : [{ call, ...found }];
  });
  const isCollection = !type || /^(list|set|map)$/.test(type.kind === 'name' ? type.root : (type.name ?? ''));
  const readers =
    isCollection && given.every((each) => each.path.length === 0) ? otherReaders(input, reference, scope) : undefined;
  const args = given.map(({ call, value, path: rest }): Argument => {
    const keyed = scope.tracer.traceNamed(value, rest, { ...scope, isCopy: !readers, isSet: scope.isSet || wasSet });
    if (wasSet) requireDistinctIds(value, keyed, iterationsForAnyInput(value));
    return { call, value, keyed, map: keyed.map() };
  });
  const keyed = fromAnyCaller(input, args, scope);

  const refusal = keyed.isRepair ? undefined : whyNotRetyped(variable);
  if (refusal) throw new Refused(refusal);
  requireEditable(variable);
  if (!readers && !keyed.isRepair) return { keyed, code: hcl.raw(`var.${addInput(input, keyed, args, scope)}`) };
  for (const { value, map } of args) if (!isSameCode(value, map)) value.replaceWith(map);
  if (!wasMap && !keyed.isRepair) {
    type?.replaceWith(mapTypeFor(type));
    for (const value of input.defaults) value.replaceWith(defaultAsMap(value, scope));
    convertReaders(readers ?? [], type?.name === 'set');
  }
  return { keyed, code: withSteps(variable.ref(), path) };
}

/** The other readers that must be given the values of the map; undefined if one of them would change even so. */
function otherReaders({ variable, path, type, wasMap }: Input, own: Reference, scope: Scope): Expression[] | undefined {
  const all = scope.tracer.otherReaders(own, path, own, scope);
  // The map will not hold the blanks that these see.
  if (scope.dropsBlanks && all?.length !== 0) return undefined;
  if (wasMap) return all?.every(ignoresKeys) ? [] : undefined;
  const readers = all && readersToConvert(all, type?.name === 'set');
  const mayBeNull = variable.attribute('default')?.value.literal === null;
  return readers?.some((reader) => mayBeNull || scope.tracer.isRewritten(reader)) ? undefined : readers;
}

function fromAnyCaller(
  { variable, selection, defaults, wasMap, wasSet }: Input,
  args: readonly Argument[],
  scope: Scope,
): Keyed {
  const all = args.map(({ keyed }) => keyed);
  const sample = all.find(({ kind, inLoop }) => kind !== 'map' && !inLoop) ?? all[0];
  if (!sample) throw untraceable(variable, `no caller sets ${variable.address}`);
  const defaultHasKeys = wasMap && !defaults.every(isEmptyCollection);
  return {
    ...sample,
    kind: wasSet ? 'set' : wasMap || sample.kind === 'id-map' ? 'id-map' : 'list',
    noun: all.every(({ noun }) => noun === sample.noun) ? sample.noun : 'key',
    isRepair: all.some(({ isRepair }) => isRepair) && all.every(({ isRepair, kind }) => isRepair || kind === 'map'),
    oldKey: defaultHasKeys ? {} : commonLookup(all, scope.taken),
    entries: (iteration) => {
      for (const { call, keyed } of args) {
        const outer = inCaller(iteration, call);
        if (outer) return keyed.entries(outer);
      }
      const ofDefault = entriesOf(iteration.valueOf(selection), (key, element) => (wasMap ? key : element));
      return ofDefault.filter(({ key }) => textOf(key) !== undefined).map((entry) => ({ ...entry, keepsKey: true }));
    },
  };
}

/** Known ids are their own keys, so the instances that a default makes stay where they are. */
function defaultAsMap(value: Expression, { dropsBlanks }: Scope): Fragment {
  const { kind } = value.unwrapped;
  if (kind === 'object') return copyOf(value);
  const ids = [...value.elements()].filter((id) => !(dropsBlanks && isBlankLiteral(id))).map(({ literal }) => literal);
  if (kind !== 'tuple' || ids.some((id) => typeof id !== 'string'))
    throw untraceable(value, 'the default of their variable is not a list of strings');
  const properties = [...new Set(ids)].map((id) => hcl`${id} = ${id}`);
  return properties.length > 0 ? hcl`{ ${properties} }` : hcl`{}`;
}

function addInput(
  { variable, path, type, defaults }: Input,
  keyed: Keyed,
  args: readonly Argument[],
  scope: Scope,
): string {
  const name = keyedName([variable.name, ...path], keyed);
  if (args.every(({ call, map }) => isSameCode(call.attribute(name)?.value, map))) return name;
  const mayBeLeftOut = args.length < variable.module.callers().length;
  return addVariable(scope.tracer.change, variable, {
    name,
    description: `The same as ${[variable.name, ...path].join('.')}, under keys that are known while planning`,
    type: mapTypeFor(type),
    default: defaults[0] ? defaultAsMap(defaults[0], scope) : mayBeLeftOut ? hcl`{}` : undefined,
    argumentIn: (call) => args.find((each) => each.call === call)?.map,
  });
}
