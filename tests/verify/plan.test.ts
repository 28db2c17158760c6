import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { countMovesAndImports, PlanError, readPlan } from '../../src/verify/plan.js';
import { surprisesIn } from '../../src/verify/surprises.js';
import { change, planOf } from './plans.js';

const NOT_PLANS = [
  [' \r\n', 'empty'],
  ['PK\u0003\u0004hunter2', 'binary plan'],
  ['{"version":4,"lineage":"hunter2","resources":[]}', 'state file'],
  ['{"lineage":"x","encrypted_data":"hunter2"}', 'encrypted'],
  ['{"format_version":"1.0","values":{}}', '`show -json` of a state'],
  ['{"format_version":"1.0"}', '`show -json` of a state'],
  ['{"@level":"info","type":"version"}\n{"@level":"info"}\n', 'event stream'],
  ['{"format_version":"1.2","planned_values":{},"errored":true}', 'ended in an error'],
  ['{"format_version":"1.0","provider_schemas":{}}', 'not a plan'],
  ['null', 'not a plan'],
  ['{"resource_changes":[]}', 'not a plan'],
  ['{"format_version":"1.2","a":"hunter2', 'cut short'],
  ['Terraform will perform hunter2', 'not JSON'],
  ['{"format_version":"1.2","resource_changes":{}}', 'lacks parts'],
  ['{"format_version":"1.2","resource_changes":[{"address":"a.b"}]}', 'lacks parts'],
];

for (const [text, cause] of NOT_PLANS) {
  test(`says what to give instead of ${JSON.stringify(text)}`, () => {
    const isHelpful = ({ message }) =>
      message.includes(cause) && message.includes('show -json tfplan') && !message.includes('hunter2');
    assert.throws(
      () => readPlan(text),
      (error) => error instanceof PlanError && isHelpful(error),
    );
  });
}

test('a plan of nothing is a plan', () => {
  assert.equal(readPlan('\uFEFF{"format_version":"1.2","planned_values":{},"errored":false}\r\n').resources, []);
});

test('counts moves and imports', () => {
  const plan = planOf([
    change('a.b', 'no-op', { from: 'a.a' }),
    change('a.c', 'no-op', { imported: true }),
    change('a.d'),
  ]);
  assert.equal(countMovesAndImports(plan), { moves: 1, imports: 1 });
});

test('numbers that differ only in their last digits differ', () => {
  const values =
    '"before":{"n":1234567890123456789,"e":1e24},"after":{"n":1234567890123456788,"e":1000000000000000000000000}';
  const plan = readPlan(
    `{"format_version":"1.2","resource_changes":[{"address":"a.b","change":{"actions":["update"],${values}}}]}`,
  );
  assert.equal(surprisesIn(plan)[0].attributes, ['n']);
});

test.run();
