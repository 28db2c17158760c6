import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { evaluate } from '../../src/analysis/evaluator/evaluate.js';
import { parseExpression } from '../../src/syntax/parser.js';
import { numberValue, stringValue, tupleValue, unknownValue } from '../../src/values/construct.js';
import { LimitError } from '../../src/values/errors.js';
import { contextOf, from, jsonOf, valueOf } from '../values/expressions.js';

const repeated = (step, start, times = 40) =>
  Array.from({ length: times }).reduce((inner) => `[for x in [${String(inner)}] : ${step}][0]`, start);
const n = valueOf('range(1000)');

for (const [name, expression] of Object.entries({
  'a product': 'setproduct(n, n, n)',
  'nested loops': '[for a in n : [for b in n : [for c in n : c]]]',
  'loops that keep nothing': '[for a in n : 1 if [for b in n : 1 if [for c in n : 1 if false] != []] != []]',
  'a doubling string': repeated('"${x}${x}"', '"a"'),
  'a doubling list': repeated('concat(x, x)', '[1]'),
  'a doubling tree': repeated('[x, x]', '1'),
  'a squared number': '1e900 * 1e900',
  'a huge exponent': 'tonumber("1e999999999999999999")',
  'a wide format': 'format("%9999999999d", 1)',
  'a wide indent': 'indent(1e12, "a\\nb")',
  'deep JSON': `jsondecode("${'['.repeat(5000)}${']'.repeat(5000)}")`,
  'doubling YAML': `yamldecode("- &a0 x${Array.from({ length: 40 }, (_, i) => `\\n- &a${i + 1} [*a${i}, *a${i}]`).join('')}")`,
  'a limit inside try': 'try(setproduct(n, n, n), [])',
})) {
  test(`${name} passes a limit`, () =>
    assert.throws(
      () => valueOf(expression, { n }),
      (error) => error instanceof LimitError,
    ));
}

test('a loop can search and index a list of 3,000 within the budget of work', () => {
  const list = tupleValue(Array.from({ length: 3000 }, (_, index) => stringValue(`n${index}`)));
  const tests =
    'element(concat(list, [""]), i) == x && index(list, x) == i && contains(toset(list), x) && (true ? list : [])[i] == x';
  assert.is(jsonOf(`length([for i, x in list : x if ${tests}])`, { list }), 3000);
});

test('a splat that each instance repeats reads each element once', () => {
  let reads = 0;
  const instance = (index) =>
    unknownValue('plan', from('instance'), { attribute: () => (reads++, numberValue(index)) });
  const subnets = tupleValue(Array.from({ length: 3000 }, (_, index) => instance(index)));
  const expression = parseExpression('element(subnets[*].id, i)');
  for (let index = 0; index < 3000; index++) {
    assert.is(evaluate(expression, contextOf({ subnets, i: numberValue(index) })).value.toNumber(), index);
  }
  assert.is(reads, 3000);
});

test.run();
