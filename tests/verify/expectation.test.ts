import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { compare } from '../../src/verify/expectation.js';
import { change, planOf } from './plans.js';

const CLEAN = { failures: [], drift: [] };
const KEPT = change('a.kept');
const REKEY = { moves: [{ from: 'a.b[0]', to: 'a.b["k"]' }] };

const update = (address, value, more = {}) =>
  change(address, 'update', { before: { x: 0 }, after: { x: value }, ...more });
const moved = (from, to) => change(to, 'no-op', { from });
const expecting = (expected) => ({ moves: [], imports: [], creates: [], settles: [], ...expected });
const verdict = (before, after, expected = {}) => compare(before && planOf(before), planOf(after), expecting(expected));
const failures = (before, after, expected = {}) => verdict(before, after, expected).failures;

test('declared moves pass: of instances, resources and modules, chained, however a key is escaped', () => {
  const cases = [
    ['a.b[0]', 'a.b["k"]', [['a.b[0]', 'a.b["k"]']]],
    ['a.b[1]', 'a.c[1]', [['a.b', 'a.c']]],
    [
      'a.b',
      'a.b["k"]',
      [
        ['a.b[0]', 'a.b["k"]'],
        ['a.b', 'a.b[0]'],
      ],
    ],
    [
      'a.b[0]',
      'a.b["k"]',
      [
        ['a.b[0]', 'a.b["k"]'],
        ['a.b', 'a.b[0]'],
      ],
    ],
    [
      'module.m[0].a.b[0]',
      'module.m["k"].a.b["j"]',
      [
        ['module.m[0]', 'module.m["k"]'],
        ['module.m["k"].a.b[0]', 'module.m["k"].a.b["j"]'],
      ],
    ],
    ['a.b[0]', 'a.b["é].\\"$${"]', [['a.b[0]', 'a.b["\\u00e9].\\"$${"]']]],
  ];
  for (const [from, to, pairs] of cases) {
    const moves = pairs.map(([origin, destination]) => ({ from: origin, to: destination }));
    assert.equal(verdict([change(from)], [moved(from, to)], { moves }), CLEAN, to);
  }
});

test('a move chains onto one that was not applied yet, and onto an import', () => {
  assert.equal(verdict([moved('a.old', 'a.b[0]')], [moved('a.old', 'a.b["k"]')], REKEY), CLEAN);
  const imported = (address) => change(address, 'no-op', { imported: true });
  assert.equal(verdict([KEPT, imported('a.b[0]')], [KEPT, imported('a.b["k"]')], REKEY), CLEAN);
});

test('whatever moves must be a no-op, whatever the first plan said', () => {
  assert.equal(failures([update('a.b[0]', 1)], [update('a.b["k"]', 1, { from: 'a.b[0]' })], REKEY), [
    'The plan would update a.b["k"] (x), but should only move.',
  ]);
  const moves = [{ from: 'module.m[0]', to: 'module.m["k"]' }];
  assert.equal(
    failures([KEPT, change('module.m[0].a.b', 'create')], [KEPT, change('module.m["k"].a.b', 'create')], { moves }),
    ['The plan would create module.m["k"].a.b, but should only move.'],
  );
});

test('a move that does not happen fails, unless nothing is at either end', () => {
  const missed = 'a.b[0] would not move to a.b["k"].';
  assert.equal(failures([change('a.b[0]')], [change('a.b[0]')], REKEY), [missed]);
  assert.equal(failures([change('a.b["k"]')], [change('a.b["k"]')], REKEY), [missed]);
  assert.equal(failures([change('a.b[0]')], [moved('a.b[0]', 'a.b["j"]')], REKEY), [missed]);
  assert.is(failures([change('a.b[0]')], [change('a.b[0]', 'delete'), change('a.b["k"]', 'create')], REKEY).length, 3);
  assert.equal(verdict([KEPT], [KEPT], REKEY), CLEAN);
});

test('an undeclared move or import fails', () => {
  assert.match(failures([change('a.b')], [moved('a.b', 'a.c')])[0], 'a.b would move to a.c, which');
  assert.match(failures([KEPT], [KEPT, change('a.c', 'no-op', { imported: true })])[0], 'a.c would be imported, which');
});

test('an empty state fails where moves or imports were expected', () => {
  assert.match(failures([change('a.b[0]', 'create')], [change('a.b["k"]', 'create')], REKEY)[0], 'state is empty');
  assert.match(failures([], [], { imports: ['a.b'] })[0], 'state is empty');
});

test('each instance of an import must be imported as it is', () => {
  const imports = ['module.m.a.r'];
  const address = 'module.m["x.y"].a.r[0]';
  assert.equal(verdict([KEPT], [KEPT, change(address, 'no-op', { imported: true })], { imports }), CLEAN);
  for (const wrong of [[change(address, 'create')], [update(address, 1, { imported: true })], [change(address)], []]) {
    assert.is(failures([KEPT], [KEPT, ...wrong], { imports }).length, 1);
  }
  const configuration = { root_module: { module_calls: { m: { module: { resources: [{ address: 'a.r' }] } } } } };
  assert.equal(compare(planOf([KEPT]), planOf([KEPT], { configuration }), expecting({ imports })), CLEAN);
});

test('earlier drift is shown, also beside a move; new or different changes fail', () => {
  const before = [change('a.b[0]'), update('a.b[1]', 1), update('a.bb', 1)];
  assert.equal(verdict(before, [moved('a.b[0]', 'a.b["k"]'), update('a.b[1]', 1), update('a.bb', 1)], REKEY), {
    failures: [],
    drift: ['The plan would update a.b[1] (x).', 'The plan would update a.bb (x).'],
  });
  assert.equal(failures([change('a.b')], [update('a.b', 1)]), ['The plan would update a.b (x).']);
  assert.match(failures([update('a.b', 1)], [update('a.b', 2)])[0], 'not as it would without the rewrite');
  assert.match(failures([KEPT, change('a.b', 'create')], [KEPT])[0], 'but not in that of the new');
});

test('a deposed object is told apart from the current one', () => {
  const both = [change('a.b'), change('a.b', 'delete', { deposed: '00ff' })];
  assert.equal(verdict(both, both), { failures: [], drift: ['The plan would delete a.b (deposed object 00ff).'] });
});

test('what should settle must', () => {
  assert.equal(verdict([update('a.b[0]', 1)], [change('a.b[0]')], { settles: ['a.b'] }), CLEAN);
  assert.match(failures([update('a.b[0]', 1)], [update('a.b[0]', 1)], { settles: ['a.b'] })[0], 'should have ended');
  const pending = [KEPT, change('a.new', 'create')];
  assert.equal(verdict(pending, pending, { settles: ['a.new'] }), {
    failures: [],
    drift: ['The plan would create a.new.'],
  });
});

test('declared creations pass, with what was to be created anyway or could not be planned', () => {
  const table = (route) => change('a.table', 'create', { after: { route } });
  assert.equal(failures([table([1])], [table(null), change('a.r[0]', 'create')], { creates: ['a.r'] }), []);
  assert.equal(failures([table([1])], [table(null)]).length, 1);
  assert.equal(failures([KEPT], [KEPT, change('a.other', 'create')], { creates: ['a.r'] }).length, 1);
  assert.equal(failures(undefined, [table(null), change('a.gone', 'delete')]), ['The plan would delete a.gone.']);
});

test('a changed output fails, unless it only waits on earlier drift', () => {
  const withOutput = (o) => planOf([KEPT], { output_changes: { o } });
  const outcome = (before, after) => compare(withOutput(before), withOutput(after), expecting({}));
  const changed = { actions: ['update'], before: 1, after: 2 };
  const unknown = { actions: ['update'], before: 1, after_unknown: true };
  assert.equal(outcome({ actions: ['no-op'] }, changed).failures, ['The plan would update output.o.']);
  assert.is(outcome({ actions: ['no-op'] }, unknown).failures.length, 1);
  assert.match(outcome(changed, changed).failures[0], 'even without the rewrite');
  assert.equal(outcome(unknown, unknown), { failures: [], drift: ['The plan would update output.o.'] });
});

test.run();
