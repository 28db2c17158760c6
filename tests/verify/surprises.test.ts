import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { surprisesIn } from '../../src/verify/surprises.js';
import { change, planOf } from './plans.js';

const attributesOf = (values) => surprisesIn(planOf([change('a.b', 'update', values)]))[0].attributes;

test('everything but plain moves, imports and reads is a surprise', () => {
  const plan = planOf(
    [
      change('a.moved', 'no-op', { from: 'a.old' }),
      change('a.imported', 'no-op', { imported: true }),
      change('data.a.later', 'read', { mode: 'data' }),
      change('a.adopted', 'update', { imported: true, before: { x: 1 }, after: { x: 2 } }),
      change('a.rebuilt', 'create,delete', { from: 'a.older', before: { x: 1 }, after: { x: 2 } }),
      change('a.forgotten', 'forget'),
      change('a.left', 'delete', { deposed: '00ff' }),
    ],
    {
      output_changes: { same: { actions: ['no-op'] }, ids: { actions: ['update'], before: [1, 2], after: [1, 3] } },
      action_invocations: [{ address: 'action.a.b' }],
    },
  );
  assert.equal(surprisesIn(plan), [
    { address: 'a.adopted', action: 'update', attributes: ['x'] },
    { address: 'a.rebuilt', action: 'replace', attributes: ['x'] },
    { address: 'a.forgotten', action: 'forget', attributes: [] },
    { address: 'a.left (deposed object 00ff)', action: 'delete', attributes: [] },
    { address: 'output.ids', action: 'update', attributes: ['[1]'] },
    { address: 'action.a.b', action: 'invoke', attributes: [] },
  ]);
});

test('names nested, new and unknown attributes', () => {
  const before = { same: 1, id: 'x', route: [{ to: 'a' }], tags: { Name: 'a' } };
  const after = { same: 1, route: [{ to: 'b' }], tags: { Name: 'a', 'k\n"': 'v', constructor: 'c' } };
  assert.equal(attributesOf({ before, after, after_unknown: { id: true, arn: true, tags: {} } }), [
    'id',
    'route[0].to',
    'tags["k\\n\\""]',
    'tags.constructor',
    'arn',
  ]);
});

test('never names a key of a sensitive value, even in an unmarked copy of it', () => {
  const before = { tags: { secret: 1 }, tags_all: { secret: 1 } };
  const after = { tags: { secret: 2 }, tags_all: { secret: 2 } };
  for (const mask of ['before_sensitive', 'after_sensitive']) {
    assert.equal(attributesOf({ before, after, [mask]: { tags: true } }), ['tags', 'tags_all']);
    assert.equal(attributesOf({ before, after, [mask]: true }), []);
  }
});

test('names an attribute that only becomes sensitive', () => {
  assert.equal(attributesOf({ before: { a: 1, b: 1 }, after: { a: 1, b: 1 }, after_sensitive: { a: true } }), ['a']);
});

test.run();
