import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { AllowedUpdates } from '../../src/verify/allowed-updates.js';
import { compare } from '../../src/verify/expectation.js';
import { cli } from '../cli/running.js';
import { change, planOf } from './plans.js';

const tagged = (Team, more = {}) => ({ id: 'i', tags: { Team }, tags_all: { Team }, ...more });
const RETAG = { before: tagged('a'), after: tagged('b') };
const DISK = { before: { disk: [{ size: 1, tags: null }] }, after: { disk: [{ size: 1, tags: { A: 'b' } }] } };
const UNKNOWN = { before: { tags: { Team: 'a' } }, after: {}, after_unknown: { tags: true } };
const RULE = { before: { rule: [] }, after: { rule: [{ note: 'a' }] } };

const CASES: [string, string[], object, boolean, string?][] = [
  ['tags with tags_all', ['tags*'], RETAG, true],
  ['tags without tags_all', ['tags'], RETAG, false],
  ['one key', ['tags*.Team'], RETAG, true],
  ['another key', ['tags*.Name'], RETAG, false],
  ['another attribute too', ['tags*'], { ...RETAG, after: tagged('b', { size: 2 }) }, false],
  ['another attribute that becomes unknown', ['tags*'], { ...RETAG, after_unknown: { arn: true } }, false],
  ['another attribute that loses its mark', ['tags*'], { ...RETAG, before_sensitive: { id: true } }, false],
  ['a replacement', ['*'], RETAG, false, 'delete,create'],
  ['a deletion', ['*'], { before: tagged('a') }, false, 'delete'],
  ['an update that shows no difference', ['*'], { before: tagged('a'), after: tagged('a') }, false],
  ['the tags of a nested block', ['tags*'], DISK, false],
  ['a nested path', ['disk.tags.A'], DISK, true],
  ['a nested path with its position', ['disk[0].tags'], DISK, true],
  ['another position', ['disk[1].tags'], DISK, false],
  ['a new block, by one attribute', ['rule.note'], RULE, false],
  ['a new block', ['rule'], RULE, true],
  ['an unknown map', ['tags'], UNKNOWN, true],
  ['an unknown map, by one key', ['tags.Team'], UNKNOWN, false],
];

for (const [name, globs, values, expected, action = 'update'] of CASES) {
  test(`${globs.join()} ${expected ? 'covers' : 'does not cover'} ${name}`, () =>
    assert.is(new AllowedUpdates(globs).covers(planOf([change('a.b', action, values)]).resources[0]), expected));
}

test('only a glob that names outputs covers one', () => {
  const [output] = planOf([], { output_changes: { tags: { actions: ['update'], before: 1, after: 2 } } }).outputs;
  const covering = ['*', 'tags', 'output', 'output.tags', 'output.*'].filter((glob) =>
    new AllowedUpdates([glob]).covers(output),
  );
  assert.equal(covering, ['output.tags', 'output.*']);
});

test('an allowed update may come on top of earlier drift, and no other may', () => {
  const expected = { moves: [], imports: [], creates: [], settles: [], updates: new AllowedUpdates(['tags*']) };
  const plan = (team, size) =>
    planOf([change('a.b', 'update', { before: tagged('a', { size: 1 }), after: tagged(team, { size }) })]);
  assert.equal(compare(plan('a', 2), plan('b', 2), expected).failures, []);
  assert.is(compare(plan('a', 2), plan('b', 3), expected).failures.length, 1);
});

test('verify counts the allowed updates, and lists the others', async () => {
  const changes = [change('a.b', 'update', RETAG), change('a.c', 'update', DISK)];
  const input = Buffer.from(JSON.stringify({ format_version: '1.2', resource_changes: changes }));
  const some = await cli('verify - --json --allow-update tags*', { input });
  const { updates, surprises } = JSON.parse(some.stdout);
  assert.equal([some.status, updates, surprises.map(({ address }) => address)], [1, 1, ['a.c']]);
  const all = await cli('verify - --allow-update tags* --allow-update disk', { input });
  assert.is(all.status, 0);
  assert.match(all.stdout, '2 allowed updates');
});

test.run();
