import { attributeAt } from '../values/access.js';
import { nullValue, objectValue, stringValue } from '../values/construct.js';
import { isMapping, isSequence } from '../values/contents.js';
import { textOf } from '../values/convert.js';
import type { Value } from '../values/value.js';
import type { Extraction } from './effects.js';
import { fingerprintOf } from './fingerprints.js';
import type { NodePair, Side } from './impact.js';
import type { Instance } from './instances.js';
import type { PlannedObject } from './objects.js';
import type { Trial } from './trial.js';

type Entries = readonly (readonly [name: string, value: Value])[];

/**
 * Where nested blocks become resources: an object for each nested block of an old parent, or one for an instance of a
 * new resource. Both have the same form, so that they are equal if the resource says what the nested block said.
 */
export function extractedObjects(trial: Trial, pair: NodePair, instance: Instance, side: Side): PlannedObject[] {
  const { effects } = trial.stage.impact;
  const { node } = instance;
  const parent = side === 'old' ? node.address : effects.parentOf(node);
  if (parent === undefined) return [];
  return effects
    .extractionsFrom({ dir: node.dir, address: parent })
    .filter(({ into }) => side === 'old' || into.includes(node.address))
    .flatMap((extraction) => objectsFor(extraction, trial, pair, instance, side));
}

function objectsFor(
  extraction: Extraction,
  trial: Trial,
  pair: NodePair,
  instance: Instance,
  side: Side,
): PlannedObject[] {
  const { units } = trial.stage;
  const { node } = instance;
  const inherited = ['provider', ...extraction.inherited];
  const objectOf = (entries: Entries, isKnown: boolean): PlannedObject => {
    const values = new Map(
      inCommonForm([...inherited.map((name) => [name, instance.part(name)] as const), ...entries], extraction),
    );
    return {
      pair,
      unit: `${extraction.nested} of ${units.idOf(pair)}`,
      label: `${extraction.nested} with ${fingerprintOf(objectValue(values), 'converted')}`,
      isKnownByArguments: true,
      address: side === 'old' ? `a ${extraction.nested} of ${instance.address}` : instance.address,
      isCertain: instance.isCertain && isKnown,
      typing: 'converted',
      arguments: values,
    };
  };
  if (side === 'new') {
    const own = node.partNames.filter(
      (name) => !/^(count|for_each|depends_on|lifecycle\..*)$/.test(name) && !inherited.includes(name),
    );
    return [
      objectOf(
        own.map((name) => [name, instance.part(name)]),
        true,
      ),
    ];
  }

  const nested = instance.part(extraction.nested);
  if (nested.kind === 'null') return [];
  if (!isSequence(nested)) return [objectOf([], false)];
  const added: Entries = [
    ...Object.entries(extraction.parent).map(
      ([name, attribute]) => [name, attributeAt(instance.value, attribute)] as const,
    ),
    ...Object.entries(extraction.constants).map(([name, value]) => [name, stringValue(String(value))] as const),
  ];
  // Nested blocks form a set, so two that are alike are one. From a nearby input they are a duplicate item, and rejected.
  const distinct = new Map(nested.elements.map((body) => [fingerprintOf(body, 'converted'), body]));
  const counted = trial.deployed ? [...distinct.values()] : nested.elements;
  const bodies = counted.map((body) => (isMapping(body) ? [...body.entries] : undefined));
  const fault = providerFault(
    bodies.filter((body) => body !== undefined),
    extraction,
  );
  if (fault) instance.module.evaluation.fail(node, extraction.nested, fault);
  const isDropped = (body: Entries | undefined): boolean =>
    extraction.dropped.some(({ name, text }) => body?.some(([own, value]) => own === name && textOf(value) === text));
  return bodies
    .filter((body) => !isDropped(body))
    .map((body) => objectOf([...added, ...(body ?? [])], body !== undefined));
}

/** Why the provider would reject these nested blocks, in which case the old code has no plan to keep. */
function providerFault(
  bodies: readonly Entries[],
  { nested, identifiedBy, exactlyOneOf }: Extraction,
): string | undefined {
  const identities = new Set<string>();
  for (const body of bodies) {
    const setAmong = (names: readonly string[]): Value[] =>
      body
        .flatMap(([name, value]) => (names.includes(name) ? withoutBlanks(value) : []))
        .filter(({ kind }) => kind !== 'null');
    const isRejected = (values: readonly Value[]): boolean =>
      values.length === 0 || values.filter(({ kind }) => kind !== 'unknown').length > 1;
    if (exactlyOneOf.map(setAmong).some(isRejected)) return `the provider would reject a ${nested}`;
    const key = setAmong(identifiedBy)
      .map((value) => fingerprintOf(value, 'converted'))
      .join();
    if (identities.has(key)) return `the provider would reject a repeated ${nested}`;
    identities.add(key);
  }
  return undefined;
}

/** Without what is unset, and with one name for arguments that stand for one another. */
function inCommonForm(entries: Entries, { synonyms }: Extraction): Entries {
  const set = entries
    .map(([name, value]) => [name, withoutBlanks(value)] as const)
    .filter(([, value]) => value.kind !== 'null');
  const nameOf = (name: string): string => synonyms.find((names) => names.includes(name))?.[0] ?? name;
  const taken = new Map<string, number>();
  return set.map(([own, value]) => {
    const name = nameOf(own);
    const earlier = taken.get(name) ?? 0;
    taken.set(name, earlier + 1);
    return [earlier === 0 ? name : `${name} (${earlier + 1})`, value];
  });
}

/** A nested block takes "" for unset, where a resource needs null. So the two are alike, and a test for "" is none. */
function withoutBlanks(value: Value): Value {
  if (value.kind === 'string') return value.value === '' ? nullValue() : value;
  if (value.kind !== 'unknown' || !value.identity) return value;
  const { operation, operands } = value.identity;
  if (!['conditional', 'try()', 'lookup()'].includes(operation)) return value;
  const [condition, whenTrue, whenFalse] = operands;
  const test = operation === 'conditional' && condition?.kind === 'unknown' ? condition.identity : undefined;
  const [tested, blank] = test?.operation === '!=' ? test.operands : [];
  const isGuard =
    tested &&
    blank &&
    whenTrue &&
    whenFalse?.kind === 'null' &&
    textOf(blank) === '' &&
    fingerprintOf(tested, 'converted') === fingerprintOf(whenTrue, 'converted');
  return isGuard
    ? withoutBlanks(whenTrue)
    : { ...value, identity: { operation, operands: operands.map(withoutBlanks) } };
}
