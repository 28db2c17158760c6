import { attributeIn, ignoredArguments, iteratorOf } from '../model/body.js';
import { cached } from '../model/groups.js';
import { type Declaration, placeOf } from '../model/module.js';
import { addressesIn } from '../model/references.js';
import type { Block } from '../syntax/ast.js';
import { joinAddress, keySuffix } from '../values/address.js';
import { NUMBER, nullValue, objectValue, STRING, tupleValue, unknownValue } from '../values/construct.js';
import { deepMarks, joinMarks, mark, marksOf, SENSITIVE, UNMARKED } from '../values/marks.js';
import { setOf, typeOf } from '../values/types.js';
import { chosenAt, either, timingOf, worstTiming } from '../values/unknowns.js';
import type { Timing, Value } from '../values/value.js';
import { type Bindings, isIterable, loopVariables } from './evaluator/evaluate.js';
import type { Expansion, Repetition } from './expansion.js';
import { LazyValue, unknownFrom } from './lazy.js';
import type { ModuleInstance } from './module-instance.js';
import { normalisationOf } from './normalised-attributes.js';
import { isMarkedByProvider } from './secrets/provider-secrets.js';
import { PendingChanges } from './pending-changes.js';

export const META_ARGUMENTS: ReadonlySet<string> = new Set([
  'count',
  'for_each',
  'provider',
  'providers',
  'depends_on',
]);

const IS_ID = /(^|_)(id|arn)$/;

/** What a reference to a resource or a module call gives: one object, null where that is disabled, or a tuple or map of them. */
export function collect(expansion: Expansion, objectOf: (repetition: Repetition, position: number) => Value): Value {
  const { kind, timing, instances, marks } = expansion;
  const objects = instances.map(objectOf);
  if (kind === 'single') {
    const [object = nullValue()] = objects;
    return timing === undefined ? mark(object, marks) : chosenAt(timing, either([object, nullValue()]), marks);
  }
  if (timing !== undefined) {
    const key = unknownValue(timing, marks, { type: kind === 'count' ? NUMBER : STRING });
    return unknownValue(timing, marks, { element: objects[0] as Value, key });
  }
  if (kind === 'count') return tupleValue(objects, marks);
  return objectValue(
    instances.map(({ key }, i) => [String(key), objects[i] as Value]),
    marks,
  );
}

/** One instance of a resource or data source, whose attributes are evaluated when they are read. */
export function resourceObject(
  instance: ModuleInstance,
  declaration: Declaration<Block>,
  repetition: Repetition,
): Value {
  const { address, syntax } = declaration;
  const kind = syntax.type === 'data' ? 'data' : 'resource';
  const lazily = (suffix: string, compute: () => Value): LazyValue =>
    new LazyValue(address + keySuffix(repetition.key) + suffix, placeOf(declaration), compute);
  const read =
    kind === 'data'
      ? lazily('', () =>
          unknownFrom(readTiming(instance, syntax, repetition.bindings), kind, address, placeOf(declaration)),
        )
      : undefined;
  const timing = (): Timing => (read && timingOf(read.get())) ?? 'apply';
  const pending = PendingChanges.of(instance, declaration, repetition);
  const compute = (name: string): Value => {
    const description = `${address}.${name}`;
    const value =
      deployedAttribute(instance, address, repetition, name) ??
      argumentValue(instance, declaration, repetition, name) ??
      validationOptions(declaration, name, attribute) ??
      // Knowing that an id is no list keeps the length of `flatten([id])` known.
      unknownValue(
        timing(),
        marksOf({ kind, description, place: placeOf(declaration) }),
        IS_ID.test(name) ? { type: STRING } : {},
      );
    const marked = pending ? mark(value, pending.ofAttribute(name)) : value;
    return isMarkedByProvider(syntax.labels[0]?.value ?? '', name) ? mark(marked, SENSITIVE) : marked;
  };
  let attributes: Map<string, LazyValue> | undefined;
  const attribute = (name: string): Value =>
    cached((attributes ??= new Map()), name, () => lazily(`.${name}`, () => compute(name))).get();
  pending?.attachTo(attribute);
  return unknownValue('plan', UNMARKED, { attribute, wholeTiming: timing() });
}

function deployedAttribute(
  instance: ModuleInstance,
  address: string,
  { key }: Repetition,
  name: string,
): Value | undefined {
  const state = instance.deployment?.state;
  if (!instance.readsState || !state || instance.address === undefined) return undefined;
  const deployed = state.resource(joinAddress(instance.address, address)).get(key);
  return deployed && state.attribute(deployed, name);
}

function argumentValue(
  instance: ModuleInstance,
  { address, syntax }: Declaration<Block>,
  { bindings }: Repetition,
  name: string,
): Value | undefined {
  const argument = META_ARGUMENTS.has(name) ? undefined : instance.module.argument(address, name);
  if (!argument) return undefined;
  const value = instance.evaluate(argument.syntax.value, bindings);
  if (value.kind === 'null') return undefined;
  const ignored = ignoredArguments(syntax);
  const mayDiffer = ignored.includes('all') || ignored.includes(name) || isRespelt(syntax, name, value);
  // A provider may hold a list as a set, which has its own order and length.
  const mayBeSet = 'elements' in value && syntax.labels[0]?.value !== 'terraform_data';
  if (!mayDiffer && !mayBeSet) return value;
  const { marks } = unknownFrom('plan', 'data', `${address}.${name}, as the provider holds it`, placeOf(argument));
  return unknownValue(timingOf(value) ?? 'plan', joinMarks(marks, deepMarks(value)));
}

/** The AWS provider plans a validation option for each name of a certificate, of which it knows only that name. */
function validationOptions(
  declaration: Declaration<Block>,
  name: string,
  attribute: (name: string) => Value,
): Value | undefined {
  const { address, syntax } = declaration;
  if (name !== 'domain_validation_options' || !address.startsWith('aws_acm_certificate.')) return undefined;
  const names = ['domain_name', 'subject_alternative_names'].filter((each) => attributeIn(syntax, each));
  if (names.some((each) => (timingOf(attribute(each)) ?? 'plan') !== 'plan')) return undefined;
  const marks = marksOf({ kind: 'resource', description: `${address}.${name}`, place: placeOf(declaration) });
  const text = (timing: Timing): Value => unknownValue(timing, marks, { type: STRING });
  const element = objectValue([
    ['domain_name', text('plan')],
    ...['name', 'type', 'value'].map((part): [string, Value] => [`resource_record_${part}`, text('apply')]),
  ]);
  return unknownValue('plan', marks, { type: setOf(typeOf(element)), element });
}

/** Whether we can tell that the provider stores a text in another spelling, which is then what a reference reads. */
function isRespelt({ type, labels }: Block, name: string, value: Value): boolean {
  if (type !== 'resource' || value.kind !== 'string') return false;
  const respell = normalisationOf(labels[0]?.value ?? '', name, value.value)?.apply;
  return respell !== undefined && respell(value.value) !== value.value;
}

/** A data source is read while planning, unless it waits for something that the apply makes. */
function readTiming(instance: ModuleInstance, block: Block, bindings: Bindings): Timing {
  const waitsForResource = [...addressesIn(block)].some(
    (address) => instance.module.block(address)?.syntax.type === 'resource',
  );
  const waitsForModule = (body: Block): boolean => {
    const dependsOn = attributeIn(body, 'depends_on');
    return (
      dependsOn !== undefined && [...addressesIn(dependsOn)].some((address) => !/^(data|var|local)\./.test(address))
    );
  };
  if (waitsForResource || waitsForModule(block)) return 'apply';
  for (let link = instance.link; link; link = link.parent.link) if (waitsForModule(link.call.syntax)) return 'apply';
  return bodyTiming(instance, block, bindings);
}

function bodyTiming(instance: ModuleInstance, block: Block, bindings: Bindings): Timing {
  let timing: Timing = 'plan';
  for (const item of block.items) {
    if (item.kind === 'attribute') {
      if (!META_ARGUMENTS.has(item.name))
        timing = worstTiming(timing, timingOf(instance.evaluate(item.value, bindings)) ?? 'plan');
    } else if (item.type !== 'lifecycle') {
      for (const body of nestedBodies(instance, item, bindings))
        timing = worstTiming(timing, bodyTiming(instance, body.block, body.bindings));
    }
  }
  return timing;
}

/** The bodies that a nested block stands for: its own, or a dynamic block's content for each element. */
export function nestedBodies(
  instance: ModuleInstance,
  block: Block,
  bindings: Bindings,
): { block: Block; bindings: Bindings }[] {
  if (block.type !== 'dynamic') return [{ block, bindings }];
  const content = block.items.find((item) => item.kind === 'block');
  const forEach = attributeIn(block, 'for_each');
  if (!content || !forEach) return [];
  const collection = instance.evaluate(forEach.value, bindings);
  if (!isIterable(collection)) return [];
  return loopVariables(collection).map(({ key, value }) => ({
    block: content,
    bindings: new Map([
      ...bindings,
      [
        iteratorOf(block) ?? '',
        objectValue([
          ['key', key],
          ['value', value],
        ]),
      ],
    ]),
  }));
}
