import { ANY, listValue, tupleValue, unknownValue } from '../construct.js';
import { commonType, convert } from '../convert.js';
import { identityOf } from '../equality.js';
import { checkSize, sizeOf, spend } from '../limits.js';
import { deepMarks, joinAll } from '../marks.js';
import { setValue } from '../sets.js';
import { listOf, partsOf, setOf, typeOf } from '../types.js';
import { elementOf, elementOfAll, outerTiming, timingOfAll, unknownFrom, unknownList } from '../unknowns.js';
import type { Type, Value } from '../value.js';
import { anyValue, elementsOf, fail, type FunctionTable, rest, structural, typed } from './signature.js';

const anySet = typed(setOf(ANY));

function combine(sets: Value[], keep: (first: readonly Value[], others: (readonly Value[])[]) => Value[]): Value {
  const marks = joinAll(sets.map(deepMarks));
  const type = commonType(sets);
  const converted = sets.map((set) => convert(set, type));
  const timing = timingOfAll(converted);
  if (timing) return unknownValue(timing, marks, { type, element: elementOfAll(converted) });
  for (const set of sets) spend(sizeOf(set));
  const [first = [], ...others] = converted.map(elementsOf);
  return setValue(keep(first, others), partsOf(type)[0] ?? ANY, marks);
}

function filterBy(isShared: boolean): (first: readonly Value[], others: (readonly Value[])[]) => Value[] {
  return (first, others) => {
    const identities = others.map((other) => new Set(other.map(identityOf)));
    return first.filter((element) => identities.every((other) => other.has(identityOf(element)) === isShared));
  };
}

function setproduct(args: Value[]): Value {
  if (args.length < 2) fail('too few arguments');
  const isSet = args.some((arg) => typeOf(arg).kind === 'set');
  const factors = args.map((arg) => convert(arg, listOf(ANY)));
  const marks = joinAll(factors.map((factor) => factor.marks));
  const timing = outerTiming(factors);
  if (timing) {
    const product = unknownList(
      timing,
      marks,
      tupleValue(factors.map((factor) => elementOf(factor) ?? unknownFrom([factor]))),
    );
    return isSet ? convert(product, setOf(ANY)) : product;
  }

  const columns = factors.map(elementsOf);
  const count = columns.reduce((product, column) => product * column.length, 1) || 0;
  const size = factors.reduce(
    (sum, factor) => sum + (count && (count * (sizeOf(factor) - 1)) / elementsOf(factor).length),
    count,
  );
  checkSize(size);
  spend(size);
  const rows = columns.reduce<Value[][]>(
    (heads, column) => heads.flatMap((head) => column.map((element) => [...head, element])),
    count > 0 ? [[]] : [],
  );
  const tuples = rows.map((row) => tupleValue(row));
  const type: Type = { kind: 'tuple', elements: factors.flatMap((factor) => partsOf(typeOf(factor))) };
  return isSet ? setValue(tuples, type, marks) : listValue(tuples, type, marks);
}

export const setFunctions: FunctionTable = {
  setunion: structural([anySet, rest(anySet)], (set, others) =>
    combine([set, ...others], (first, more) => [first, ...more].flat()),
  ),
  setintersection: structural([anySet, rest(anySet)], (set, others) => combine([set, ...others], filterBy(true))),
  setsubtract: structural([anySet, anySet], (set, other) => combine([set, other], filterBy(false))),
  setproduct: structural([rest(anyValue)], setproduct),
};
