// A count that adds up lengths and numbers, and so is the length of a list that it does not name.
import { type Expression, hcl } from 'tf-codemod';
import { behindLocals } from '#analysis';
import { validationOptionsIn } from '../aws/certificates.js';
import { argumentTo, type List, listFrom } from './lists.js';
import { valueId } from './shape.js';

/** The lists whose lengths are added, by their ids, and the number that is added to them. */
interface Sum {
  readonly lists: readonly string[];
  readonly constant: number;
}

function termsOf(number: Expression): Expression[] {
  const node = behindLocals(number);
  return node.kind === 'binary' && node.operator === '+' ? [node.left, node.right].flatMap(termsOf) : [node];
}

function partsOf(list: Expression): Expression[] {
  const node = behindLocals(list);
  return node.kind === 'call' && node.name === 'concat' && !node.expands ? node.args.flatMap(partsOf) : [node];
}

/** The length of some lists together. One that is written out counts as a number. */
function lengthOf(lists: readonly Expression[], added: number): Sum {
  const parts = lists.flatMap(partsOf);
  const written = parts.filter(({ kind }) => kind === 'tuple');
  return {
    lists: parts
      .filter(({ kind }) => kind !== 'tuple')
      .map(valueId)
      .sort(),
    constant: written.reduce((sum, tuple) => sum + tuple.elements().length, added),
  };
}

/** Of the lists that a block indexes, one that is as long as this sum for every input. */
export function listOfSum(count: Expression, indexed: readonly List[]): List | undefined {
  const terms = termsOf(count);
  const counted = terms.flatMap((term) => argumentTo('length', term) ?? []);
  const numbers = terms.flatMap(({ literal }) => (typeof literal === 'number' ? literal : []));
  if (terms.length < 2 || counted.length + numbers.length < terms.length) return undefined;
  const sum = lengthOf(
    counted,
    numbers.reduce((total, number) => total + number, 0),
  );
  const isSum = ({ lists, constant }: Sum): boolean => constant === sum.constant && lists.join() === sum.lists.join();
  for (const list of indexed) {
    if (partsOf(list.expression).length > 1 && isSum(lengthOf([list.expression], 0))) return list;
    const found = validationOptionsIn(list.expression);
    const otherNames = found?.certificate.attribute('subject_alternative_names')?.value;
    if (found && otherNames && isSum(lengthOf([otherNames], 1)))
      return found.isWhole ? list : listFrom(list, hcl`tolist(${found.options})`);
  }
  return undefined;
}
