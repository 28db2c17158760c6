import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { compare } from '../../src/verify/expectation.js';
import { change, planOf } from './plans.js';

const held = (name: string, index?: string | number, mode = 'managed') => ({ mode, type: 't', name, index });
const stateOf = (root_module: object) => ({ prior_state: { values: { root_module } } });
const codeOf = (root_module: object) => ({ configuration: { root_module } });
const block = (address: string, more = {}) => ({ address, mode: 'managed', ...more });
const TWICE = { count_expression: { constant_value: 2 } };

test('an instance in state that has no entry was left out, in any module', () => {
  const state = stateOf({
    resources: [held('a', 'é"'), held('a', 'b'), held('read', undefined, 'data')],
    child_modules: [{ address: 'module.m[0]', resources: [held('c', 0)] }],
  });
  const first = change('t.a["\\u00e9\\""]');
  assert.equal(planOf([first], state).partial, { omitted: ['t.a["b"]', 'module.m[0].t.c[0]'] });
  assert.is(planOf([first, change('t.a["b"]'), change('module.m[0].t.c[0]', 'forget')], state).partial, undefined);
});

test('an output that has no entry was left out', () => {
  const plan = planOf([], { ...codeOf({ outputs: { a: {}, b: {} } }), output_changes: { a: { actions: ['no-op'] } } });
  assert.equal(plan.partial, { omitted: ['output.b'] });
});

test('a new block was left out only if it is sure to have an instance', () => {
  const module = { resources: [block('t.old'), block('t.new', TWICE)] };
  const code = codeOf({
    resources: [
      block('t.twice', TWICE),
      block('t.keyed', { for_each_expression: { constant_value: { a: 1 } } }),
      block('t.none', { count_expression: { constant_value: 0 } }),
      block('t.switched', { count_expression: { references: ['var.on'] } }),
      block('t.maybe_disabled'),
    ],
    module_calls: { on: { module }, maybe_disabled: { module } },
  });
  assert.equal(planOf([change('module.on.t.old')], code).partial, {
    omitted: ['t.twice', 't.keyed', 'module.on.t.new'],
  });
});

test('a plan that says that it is not complete is partial, and one that cannot be applied need not be', () => {
  assert.equal(planOf([change('t.a')], { complete: false }).partial, { omitted: [] });
  assert.is(planOf([change('t.a')], { complete: true, applyable: false }).partial, undefined);
});

test('two plans that leave out the same instance do not prove a rewrite', () => {
  const plan = planOf([change('t.a')], stateOf({ resources: [held('a'), held('b')] }));
  const { failures } = compare(plan, plan, { moves: [], imports: [], creates: [], settles: [] });
  assert.match(failures.join(), /partial.*leaves out t\.b\./);
});

test.run();
