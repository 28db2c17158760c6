// Items that stand for one object. The parent holds it once, and two resources would both own it.
import type { Iteration } from '../../../flow/iterations.js';
import { compareValues } from '../../../flow/sameness.js';
import { parseFormula } from '../../../model/formula.js';
import { addTo } from '../../../model/groups.js';
import { nullValue, tupleValue } from '../../../values/construct.js';
import { textOf } from '../../../values/convert.js';
import type { Value } from '../../../values/value.js';
import type { AnalyzedBlock } from '../analyzed-block.js';
import { blocksInParents } from '../iterations.js';
import type { Item } from './items.js';

/** What identifies one object. */
interface Identity {
  readonly part: AnalyzedBlock;
  /** The parent's instance, the list, and the values that are known. */
  readonly text: string;
  readonly values: Value;
}

/** The first part that makes an object which another one makes too. */
export function repeatAmong(parts: readonly AnalyzedBlock[]): AnalyzedBlock | undefined {
  return firstRepeat(parts.flatMap(identitiesOf), (one, other) => one !== other);
}

export function repeatsItself(part: AnalyzedBlock): boolean {
  return firstRepeat(identitiesOf(part), () => true) !== undefined;
}

/** Two ids that come with the apply are one if they are computed alike. */
function firstRepeat(
  identities: readonly Identity[],
  counts: (one: AnalyzedBlock, other: AnalyzedBlock) => boolean,
): AnalyzedBlock | undefined {
  const seen = new Map<string, Identity[]>();
  for (const identity of identities) {
    const { part, text, values } = identity;
    const isSame = (other: Identity): boolean =>
      counts(part, other.part) && compareValues(values, other.values) === 'same';
    if (seen.get(text)?.some(isSame)) return part;
    addTo(seen, text, identity);
  }
  return undefined;
}

/** Those of the objects that a part surely makes. */
function identitiesOf(part: AnalyzedBlock): Identity[] {
  const { parent } = part.split;
  const instances = parent.module.instances.map((instance) => instance.withIdentities);
  return blocksInParents(part.written, parent, instances).flatMap(
    ({ collection, conditions, iterations }, position) => {
      if ([collection, ...conditions].some((value) => value?.kind === 'unknown')) return [];
      return iterations
        .flatMap((iteration) => identitiesIn(part, iteration))
        .map((values) => ({
          part,
          text: JSON.stringify([position, part.item?.argument.name, ...values.map(textOf)]),
          values: tupleValue(values.filter(({ kind }) => kind === 'unknown')),
        }));
    },
  );
}

function identitiesIn(block: AnalyzedBlock, iteration: Iteration): Value[][] {
  const { split } = block;
  const { kind, argument, conditions, joined = [] } = block.item as Item;
  if (!conditions.every(({ code }) => textOf(iteration.valueOf(code())) === 'true')) return [];
  const valueOf = (name: string): Value => {
    const own = block.onlyArgumentIn(name);
    return own ? block.valueOf(own, iteration) : nullValue();
  };
  const converted = (name: string): Value => {
    const { syntax, names } = parseFormula(split.formulaOf(name));
    return iteration.instance.evaluate(syntax, new Map(names.map((each) => [each, valueOf(each)])));
  };
  const keys = split.keys.map(converted);
  const value = block.valueOf(argument, iteration);
  const lists = [value, ...joined.map((each) => iteration.valueOf(each))];
  const items = kind === 'list' ? lists.flatMap((list) => ('elements' in list ? list.elements : [])) : [value];
  return items.filter((item) => kind !== 'switch' || textOf(item) === 'true').map((item) => [...keys, item]);
}
