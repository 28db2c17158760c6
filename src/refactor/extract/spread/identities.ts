import type { Iteration } from '../../../flow/iterations.js';
import { parseFormula } from '../../../model/formula.js';
import { nullValue } from '../../../values/construct.js';
import { textOf } from '../../../values/convert.js';
import type { Value } from '../../../values/value.js';
import type { AnalyzedBlock } from '../analyzed-block.js';
import type { Item } from './items.js';

/** A text for each object that one part of a block surely makes in an iteration, and whose key and item are known. */
export function identitiesIn(block: AnalyzedBlock, iteration: Iteration): string[] {
  const { split } = block;
  const { kind, argument, conditions } = block.item as Item;
  if (!conditions.every(({ code }) => textOf(iteration.valueOf(code())) === 'true')) return [];
  const valueOf = (name: string): Value => {
    const own = block.onlyArgumentIn(name);
    return own ? block.valueOf(own, iteration) : nullValue();
  };
  const converted = (name: string): Value => {
    const { syntax, names } = parseFormula(split.formulaOf(name));
    return iteration.instance.evaluate(syntax, new Map(names.map((each) => [each, valueOf(each)])));
  };
  const keys = split.keys.map(converted).map((value) => (value.kind === 'null' ? '' : textOf(value)));
  const value = block.valueOf(argument, iteration);
  const items = (kind === 'list' && 'elements' in value ? value.elements : [value]).flatMap(
    (each) => textOf(each) ?? [],
  );
  if (keys.includes(undefined)) return [];
  return items
    .filter((item) => kind !== 'switch' || item === 'true')
    .map((item) => JSON.stringify([...keys, argument.name, item]));
}
