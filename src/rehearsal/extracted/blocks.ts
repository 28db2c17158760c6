// The objects that a parent's nested blocks stand for, where each block or each of its items is one.
import { objectValue, tupleValue } from '../../values/construct.js';
import { isMapping, isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import type { Value } from '../../values/value.js';
import type { EachBlock, ListOfAll } from '../effects.js';
import { fingerprintOf } from '../fingerprints.js';
import type { Instance } from '../instances.js';
import { type Entries, formulaValue, type NewBody, withoutBlanks } from './bodies.js';

export function bodiesOfBlocks(form: EachBlock, parent: Instance, nested: string, isDeployed: boolean): NewBody[] {
  const written = form.spread.includes(nested) ? [[[nested, parent.part(nested)] as const]] : blocksOf(parent, nested);
  const all = written
    .filter((body) => !(form.dropsEmpty && body?.every(([, value]) => withoutBlanks(value).kind === 'null')))
    .flatMap((body) => (body && form.spread.length > 0 ? itemsOf(body, form.spread) : [body]));
  // Nested blocks form a set, so two that are alike are one. From a nearby input they are a duplicate item, and rejected.
  const distinct = new Map(all.map((body) => [body && fingerprintOf(objectValue(body), 'converted'), body]));
  const bodies = isDeployed ? [...distinct.values()] : all;
  const fault = providerFault(
    bodies.filter((body) => body !== undefined),
    form,
    nested,
  );
  if (fault) parent.module.evaluation.fail(parent.node, nested, fault);
  const isDropped = (body: NewBody): boolean =>
    form.dropped.some(({ name, text }) => body?.some(([own, value]) => own === name && textOf(value) === text));
  const converted = (body: Entries): Entries =>
    body.map(([name, value]) => {
      const formula = Object.hasOwn(form.values, name) ? form.values[name] : undefined;
      return [name, formula === undefined ? value : formulaValue(formula, body, parent, nested)];
    });
  return bodies.filter((body) => !isDropped(body)).map((body) => body && converted(body));
}

export function bodiesOfList({ list, of }: ListOfAll, parent: Instance, nested: string): NewBody[] {
  if (of === nested) return [[[list, parent.part(nested)]]];
  const bodies = blocksOf(parent, nested);
  if (bodies.includes(undefined)) return [undefined];
  const values = bodies.flatMap((body) => body?.flatMap(([name, value]) => (name === of ? value : [])) ?? []);
  return [[[list, tupleValue(values.filter((value) => withoutBlanks(value).kind !== 'null'))]]];
}

/** A list that the provider holds as a set. */
export function inOneOrder(list: Value): Value {
  if (!isSequence(list)) return list;
  const byFingerprint = new Map(list.elements.map((each) => [fingerprintOf(each, 'converted'), each]));
  return tupleValue([...byFingerprint.keys()].sort().map((key) => byFingerprint.get(key) as Value));
}

function blocksOf(parent: Instance, nested: string): NewBody[] {
  const blocks = parent.part(nested);
  return isSequence(blocks)
    ? blocks.elements.map((body) => (isMapping(body) ? [...body.entries] : undefined))
    : [undefined];
}

/** A body for each item of a block, with that item in the place of its list and without the other lists. */
function itemsOf(body: Entries, spread: readonly string[]): NewBody[] {
  const shared = body.filter(([name]) => !spread.includes(name));
  return body
    .filter(([name]) => spread.includes(name))
    .flatMap(([name, list]): NewBody[] => {
      if (list.kind === 'unknown') return [undefined];
      const items = isSequence(list) ? list.elements : textOf(list) === 'true' ? [list] : [];
      return items.map((item) => [...shared, [name, item]]);
    });
}

/** Why the provider would reject these nested blocks, in which case the old code has no plan to keep. */
function providerFault(bodies: readonly Entries[], form: EachBlock, nested: string): string | undefined {
  const identities = new Set<string>();
  for (const body of bodies) {
    const setAmong = (names: readonly string[]): Value[] =>
      body
        .flatMap(([name, value]) => (names.includes(name) ? withoutBlanks(value) : []))
        .filter(({ kind }) => kind !== 'null');
    const isRejected = (values: readonly Value[]): boolean =>
      values.length === 0 || values.filter(({ kind }) => kind !== 'unknown').length > 1;
    const required = form.spread.length > 0 ? [...form.exactlyOneOf, form.spread] : form.exactlyOneOf;
    if (required.map(setAmong).some(isRejected)) return `the provider would reject a ${nested}`;
    const key = setAmong([...form.identifiedBy, ...form.spread])
      .map((value) => fingerprintOf(value, 'converted'))
      .join();
    if (identities.has(key)) return `the provider would reject a repeated ${nested}`;
    identities.add(key);
  }
  return undefined;
}
