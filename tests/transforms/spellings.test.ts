// Code that says the same as a fixture's in another spelling gets that fixture's verdicts.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtIn } from '../../src/cli/built-ins.js';
import { readCase } from '../../src/testing/case-file.js';
import { fixtureWorkspace } from '../../src/testing/fixture-workspace.js';
import { isSameCode } from '../../src/tree/same-code.js';

async function verdictsOf(fixture, alter) {
  const folder = join(import.meta.dirname, '../../fixtures', fixture);
  const transform = builtIn(fixture.split('/')[0]);
  const { options = {} } = readCase(folder);
  const { sites } = await fixtureWorkspace(join(folder, 'before'), options, alter).migrate([transform(options)]);
  return sites.map((site: any) => `${site.address} ${site.code ?? site.status}`);
}

const inParentheses = (code) => `(${code})`;
const interpolated = (code) => `"\${${code}}"`;
const subscripted = (code) => code.replace(/\.(\w+)$/, '["$1"]');
const inLocal = () => 'local.hoisted';

for (const [fixture, code, respell] of [
  ['accepter-data-source/manual', 'aws_ec2_transit_gateway_peering_attachment.edge.id', subscripted],
  ['accepter-data-source/optional-request', 'module.request.id', subscripted],
  ['accepter-data-source/routes', 'transit_gateway_attachment_id = each.value.id', subscripted],
  ['count-to-for-each/composite-key', '{ group = "db", port = 443 }', inLocal],
  ['fix-perpetual-diffs/kms-keys', 'aws_kms_key.this.id', subscripted],
  ['fix-perpetual-diffs/wrong-key-in-caller', 'lookup(route.value, "gateway_id", null)', interpolated],
  ['merge-provider-copies/version-string', 'data.aws_region.west[0].id', subscripted],
  [
    'split-inline-routes/blank-instance',
    '{ cidr_block = "0.0.0.0/0", gateway_id = "igw-0a1b2c3d", instance_id = "" }',
    inLocal,
  ],
  ['split-inline-routes/misfiled-in-data', 'lookup(route.value, "nat_gateway_id", null)', interpolated],
  ['split-security-group-rules/refusals', 'aws_security_group.no_site.name', inLocal],
  ['split-security-group-rules/repeats', 'aws_security_group.peer.id', interpolated],
  ['stable-block-order/pinned-by-hand', '!contains(local.order, k)', inParentheses],
  ['stable-block-order/pinned-by-hand', 'contains(keys(var.m), k)', inParentheses],
  ['stable-for-each-keys/null-guards', 'var.ids == null ? toset([]) : toset(var.ids)', inParentheses],
  ['stable-for-each-keys/producers', 'var.online ? 1 : 0', inLocal],
] as const) {
  test(`${fixture} has the same verdicts with ${code} ${respell.name}`, async () => {
    let isRespelt = false;
    const alter = (path, text) => {
      if (!path.endsWith('.tf') || !text.includes(code)) return text;
      isRespelt = true;
      const local = respell === inLocal ? `locals {\n  hoisted = ${code}\n}\n` : '';
      return text.replace(code, () => respell(code)) + local;
    };
    assert.equal(await verdictsOf(fixture, alter), await verdictsOf(fixture, (_, text) => text));
    assert.ok(isRespelt);
  });
}

test('code is the same whatever its spelling, and never if a text in it differs', () => {
  for (const [one, other] of [
    ['f(a.b, 1)', 'f( # why\n  (a["b"]),\n  "${1}",\n)'],
    ['(a + b) * c', '((a + b)) * (c)'],
    ['a[*].b', 'a[*]["b"]'],
  ])
    assert.ok(isSameCode(one, other), other);
  for (const [one, other] of [
    ['"${f("a b")}-x"', '"${f("ab")}-x"'],
    ['<<E\na b\nE', '<<E\nab\nE'],
    ['(a + b) * c', 'a + b * c'],
    ['a.*.b', 'a.*["b"]'],
    ['a', undefined],
  ])
    assert.not(isSameCode(one, other), one);
});

test.run();
