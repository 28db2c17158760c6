import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loopVariables } from '../../src/analysis/evaluator/evaluate.js';
import { NUMBER, stringValue, unknownValue } from '../../src/values/construct.js';
import { childrenOf, isCollection } from '../../src/values/contents.js';
import { attempt, EvaluationError } from '../../src/values/errors.js';
import { toJson } from '../../src/values/json.js';
import { either, keysTimingOf, timingOf } from '../../src/values/unknowns.js';
import { from, jsonOf, origins, unknown, valueOf } from '../values/expressions.js';

const id = unknown('apply', 'string');
const attributes = new Map([
  ['id', id],
  ['name', stringValue('web')],
]);
const instance = unknownValue('plan', from('instance'), {
  attribute: (name) => attributes.get(name),
  wholeTiming: 'apply',
});
const names = {
  id,
  instance,
  instances: unknownValue('plan', from('count'), {
    element: instance,
    key: unknownValue('plan', from('count'), { type: NUMBER }),
  }),
  on: unknown('plan', 'bool'),
  list: unknown('plan', 'list(string)'),
  objects: unknown('plan', 'list(object({ name = string, size = optional(number, 1) }))'),
  map: unknown('plan', 'map(string)'),
  untyped: unknown('plan'),
  late: unknown('apply', 'list(string)'),
  remote: unknown('unsure'),
};

for (const [expression, timing] of [
  ['{ for x in list : x => id }', 'plan'],
  ['{ for x in objects : x.name => x }', 'plan'],
  ['toset([templatefile(untyped, { on = on })])', 'plan'],
  ['toset([templatefile(untyped, { id = id })])', 'unsure'],
  ['toset([templatefile("unread.tpl", { id = id })])', 'unsure'],
  ['toset([templatefile(id, {})])', 'apply'],
  ['toset([templatefile("unread.tpl", zipmap(late, late))])', 'apply'],
  ['{ for x in instances : x.name => x.id }', 'plan'],
  ['{ for x in instances : x.id => x }', 'apply'],
  ['{ for i, x in instances[*].id : i => x }', 'plan'],
  ['{ for x in list : x => x if x != id }', 'apply'],
  ['{ for i, x in late : i => x }', 'apply'],
  ['{ for x in remote : "a" => x... }', 'unsure'],
  ['{ for x in flatten([for n in list : [for m in list : { key = "${n}${m}", id = id }]]) : x.key => x }', 'plan'],
  ['{ for x in concat([{ key = "a", id = id }], [for n in list : { key = n }]) : x.key => x }', 'plan'],
  ['{ for p in setproduct(list, instances[*].id) : p[0] => p[1] }', 'plan'],
  ['{ for x in (on ? [{ key = "a", id = id }] : []) : x.key => x }', 'plan'],
  ['{ for x in values({ for n in list : n => { key = n, id = id } }) : x.key => x }', 'plan'],
  ['{ for x in slice(tolist(instances), 0, 1) : x.name => x }', 'plan'],
  ['merge([for n in list : { (n) = id }]...)', 'plan'],
  ['merge(map, { a = id })', 'plan'],
  ['merge(map, { (id) = 1 })', 'apply'],
  ['zipmap(list, instances[*].id)', 'plan'],
  ['zipmap(instances[*].id, list)', 'apply'],
  ['toset(list)', 'plan'],
  ['toset(keys({ for x in list : x => id }))', 'plan'],
  ['toset([for i in range(length(instances)) : tostring(i)])', 'plan'],
  ['toset(["a", id])', 'apply'],
  ['toset(instances[*].id)', 'apply'],
  ['{ for i, x in distinct([id, "a"]) : i => x }', 'apply'],
  ['{ for i, x in compact([id, "a"]) : i => x }', 'apply'],
  ['try({ a = id }, {})', 'apply'],
  ['id == "" ? { a = 1 } : { a = 2 }', 'apply'],
  ['{ a = id }', undefined],
  ['on ? { a = id } : { a = "x" }', undefined],
]) {
  test(`the keys of ${expression} are known at ${timing}`, () =>
    assert.is(keysTimingOf(valueOf(expression, names)), timing));
}

for (const [expression, expected] of [
  ['length([id, id])', 2],
  ['length(sort([id, "a"]))', 2],
  ['length(formatlist("%s/32", [id]))', 1],
  ['length(flatten([[id], [id]]))', 2],
  ['length(on ? ["a"] : ["b"])', 1],
  ['false && id == "a"', false],
  ['on || true', true],
  ['false ? list : []', []],
  ['true ? ["b", "a"] : untyped', ['b', 'a']],
  ['true ? ["b", "a"] : toset(list)', ['a', 'b']],
  ['false ? length(list) : 0', 0],
  ['true ? [1] : list', ['1']],
  ['instance[*].name', ['web']],
  ['lookup(instance, "absent", "d")', 'd'],
  ['try(instance.name, "d")', 'web'],
  ['try(instance.absent, "d")', 'd'],
  ['try([{ name = "a", on = on }], [])[0].name', 'a'],
  ['merge(map, { name = "a" }).name', 'a'],
  ['coalesce("a", id)', 'a'],
  ['contains(["a", id], "a")', true],
  ['[id] == null', false],
  ['ceil(7 / 3)', 3],
  ['true ? { a = 1 } : { a = "x${[][0]}" }', { a: '1' }],
  ['true ? 1 : (true ? "a${[][0]}" : "b")', '1'],
  ['true ? [1] : [for x in null : x]', [1]],
  ['coalesce(null, [1], ["a"])', [1]],
]) {
  test(`${String(expression)} is known`, () => assert.equal(jsonOf(expression, names), expected));
}

for (const [expression, timing] of [
  ['true ? 1 : untyped', 'plan'],
  ['(true ? [1] : [for x in ["a"] : "x${x.y}"])[0]', 'plan'],
  ['cidrsubnets("0.0.0.0/0", 1, 1)', 'plan'],
  ['try(instances[0].name, "d")', 'plan'],
  ['can(instances[0].name)', 'plan'],
  ['try([untyped.a], [])', 'plan'],
  ['can(id)', 'apply'],
  ['element(["a", "a"], length(late))', 'apply'],
  ['lookup(map, "a", id)', 'apply'],
  ['one(instances[*].id)', 'apply'],
  ['true && id == "a"', 'apply'],
  ['jsonencode(instance)', 'apply'],
  ['timestamp()', 'apply'],
  ['provider::aws::arn_parse("a")', 'plan'],
  ['yamlencode(remote)', 'unsure'],
]) {
  test(`${expression} is known at ${timing}`, () => {
    const value = valueOf(expression, names);
    assert.is(value.kind, 'unknown');
    assert.is(timingOf(value), timing);
    assert.ok(origins(value).length > 0);
  });
}

test('an unknown collection gives one pair of loop variables', () => {
  const pairs = loopVariables(valueOf('{ for x in list : x => id }', names));
  assert.equal(
    pairs.map(({ key, value }) => [timingOf(key), timingOf(value)]),
    [['plan', 'apply']],
  );
});

test('either keeps the parts that agree', () => {
  const { entries } = either([valueOf('{ a = 1, b = 2 }'), valueOf('{ a = 1, b = 3 }')]);
  assert.is(toJson(entries.get('a')), 1);
  assert.is(timingOf(entries.get('b')), 'plan');
});

function describes(outline, actual) {
  if (outline.kind === 'unknown') {
    if (!outline.element || !isCollection(actual)) return true;
    return childrenOf(actual).every((child) => describes(outline.element, child));
  }
  if (!isCollection(outline) || !isCollection(actual))
    return outline.kind === actual.kind && toJson(outline) === toJson(actual);
  const keys = (value) => JSON.stringify([...(value.entries ?? value.elements).keys()]);
  return (
    keys(outline) === keys(actual) &&
    childrenOf(outline).every((child, index) => describes(child, childrenOf(actual)[index]))
  );
}

test('whatever is said of an expression over unknowns holds for each value that they could have', () => {
  const shapes = (depthIdentifier, leaves, forms, tie) =>
    fc.oneof(
      { maxDepth: 4, depthIdentifier },
      fc.constantFrom(...leaves),
      ...forms.map((form) => {
        const parts = form.split(/<(\w+)>/).map((part, index) => (index % 2 ? tie(part) : fc.constant(part)));
        return fc.tuple(...parts).map((texts) => texts.join(''));
      }),
    );
  const { any } = fc.letrec((tie) => ({
    any: fc.oneof(tie('text'), tie('texts'), tie('map'), tie('test')),
    test: shapes(
      'all',
      ['on', 'true', 'false'],
      ['(length(<texts>) > 1)', 'contains(<texts>, <text>)', 'can(<text>)', '(<test> && <test>)', '(<text> == <text>)'],
      tie,
    ),
    text: shapes(
      'all',
      ['word', '"a"', '"b"', '""'],
      [
        '<texts>[0]',
        'element(<texts>, 1)',
        '<map>.a',
        'lookup(<map>, <text>, <text>)',
        'try(<text>, <text>)',
        'coalesce(<text>, <text>)',
        '(<test> ? <text> : <text>)',
        'join("", <texts>)',
      ],
      tie,
    ),
    texts: shapes(
      'all',
      ['list', '[]', '["a"]', '["b", "a"]'],
      [
        '[<text>, <text>]',
        '[for x in <texts> : <text> if <test>]',
        'concat(<texts>, <texts>)',
        'flatten([<texts>, <text>])',
        'keys(<map>)',
        'values(<map>)',
        'distinct(<texts>)',
        'compact(<texts>)',
        'sort(<texts>)',
        'tolist(toset(<texts>))',
        'coalescelist(<texts>, <texts>)',
        'try(<texts>, <texts>)',
        '(<test> ? <texts> : <texts>)',
      ],
      tie,
    ),
    map: shapes(
      'all',
      ['map', '{}', '{ a = "a" }', '{ b = "a" }'],
      [
        '{ (<text>) = <text> }',
        '{ for x in <texts> : x => <text> }',
        'merge(<map>, <map>)',
        'zipmap(<texts>, <texts>)',
        'tomap(<map>)',
        '(<test> ? <map> : <map>)',
      ],
      tie,
    ),
  }));
  const worlds = [
    ['true', '"a"', '["a", "b"]', '{ a = "b" }'],
    ['false', '""', 'compact([""])', '{ b = "b" }'],
    ['true', '"b"', '["b"]', '{ a = "", b = "a" }'],
  ].map(([on, word, list, map]) => ({
    on: valueOf(on),
    word: valueOf(word),
    list: valueOf(`tolist(${list})`),
    map: valueOf(`tomap(${map})`),
  }));
  const unknowns = { ...names, word: unknown('plan', 'string') };

  const holds = (expression) => {
    const outline = attempt(() => valueOf(expression, unknowns));
    return worlds.every((world) => {
      const actual = attempt(() => valueOf(expression, world));
      return actual instanceof EvaluationError || (!(outline instanceof EvaluationError) && describes(outline, actual));
    });
  };
  fc.assert(fc.property(any, holds), { seed: 1, numRuns: 500 });
});

test.run();
