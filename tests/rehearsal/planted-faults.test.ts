// Each built-in rewrites a module rightly, and then has one fault planted in its change. The rehearsal must refuse that.
import { defineTransform, openWorkspace } from 'tf-codemod';
import {
  accepterDataSource,
  countToForEach,
  fixPerpetualDiffs,
  mergeProviderCopies,
  splitInlineRoutes,
  stableBlockOrder,
  stableForEachKeys,
} from 'tf-codemod/transforms';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { resolve } from '../../src/edit/resolve.js';
import { applySplices } from '../../src/edit/splice.js';
import * as code from './modules.js';

/** A fault in the code that the change writes. */
const writes = (right, wrong) => (change) => {
  const { splices } = resolve(change.edits);
  const texts = Array.from(change.files, (file) => {
    const { source } = file.model;
    const own = splices.filter((splice) => splice.source === source);
    return { file, text: applySplices(source, own) };
  });
  const faulty = texts.map(({ text }) => text.replace(right, wrong));
  assert.not.equal(
    faulty,
    texts.map(({ text }) => text),
    `the new code lacks ${right}:\n${faulty.join('')}`,
  );
  change.edits.length = 0;
  texts.forEach(({ file }, index) => file.replacePart(file.syntax, faulty[index]));
};

/** A fault in its moved blocks. */
const moves = (right, wrong) => (change) => {
  const index = change.additions.findIndex((addition) => addition.code.replace(right, wrong) !== addition.code);
  assert.not.equal(index, -1, `no move has ${right}`);
  const addition = change.additions[index];
  change.additions[index] = { ...addition, code: addition.code.replace(right, wrong) };
};

const firstMove = /moved \{[^}]*\}/;
const swappingKeys = moves(/"[ab]"/g, (key) => (key === '"a"' ? '"b"' : '"a"'));

const FAULTS = [
  [
    countToForEach,
    code.COUNT,
    [
      ['a dropped move', moves(firstMove, ''), /terraform_data.subnet\[0\] would be destroyed/],
      ['swapped moves', swappingKeys, /terraform_data.subnet\[\d\] would get another value for input/],
      [
        'a reference to another instance',
        writes('subnet[each.key].id', 'subnet["a"].id'),
        /terraform_data.table\[0\] would get another value for input/,
      ],
      [
        'a reference that is left on its position',
        writes(/subnet\[local\.\w+\[0\]\]/, 'subnet[0]'),
        /would fail in output.first/,
      ],
      [
        'a literal key for the first instance',
        writes(/subnet\[local\.\w+\[0\]\]/, 'subnet["b"]'),
        /first item of var.zones removed, the new code would fail in output.first/,
      ],
      [
        'an output in the order of the keys',
        writes(/\[for zone in .*\.id\]/, 'values(terraform_data.subnet)[*].id'),
        /output.ids would get another value for value\[0\]/,
      ],
      [
        'an output of another type',
        writes(/\[for zone in .*\.id\]/, 'tolist($&)'),
        /output.ids would get another type/,
      ],
      ['a lost switch', writes('var.create && ', ''), /With var.create flipped/],
      ['a lost null guard', writes(' && var.zones != null', ''), /With var.zones set to null, the new code would fail/],
      [
        'a list that is cut to its length today',
        writes('? var.zones :', '? slice(var.zones, 0, min(2, length(var.zones))) :'),
        /With an item added to var.zones/,
      ],
    ],
  ],
  [
    countToForEach,
    code.COUNT_OF_SIBLING,
    [
      [
        'a lost dependency',
        writes('for_each = terraform_data.user', 'for_each = toset(var.users)'),
        /terraform_data.key would no longer wait for terraform_data.user/,
      ],
    ],
  ],
  [
    countToForEach,
    code.COUNT_READ_BY_DATA,
    [
      [
        'a data source that reads through a local value',
        writes(/ids = (\[for .*\])\n\}/, 'ids = local.all\n}\nlocals {\n  all = $1\n}'),
        /data.aws_subnets.found would be read while planning/,
      ],
    ],
  ],
  [
    countToForEach,
    code.COUNT_OF_RULES,
    [
      [
        'a key that is unique only today',
        (change) => {
          moves('443/tcp', 'tcp')(change);
          writes(/"\$\{rule.port\}\/\$\{rule.protocol\}"/, 'rule.protocol')(change);
        },
        /differs from another only in port added to var.rules, the new code would fail/,
      ],
    ],
  ],
  [
    countToForEach,
    code.COUNT_OF_SHARED,
    [
      [
        'a shared instance that is keyed by the first item',
        (change) => {
          moves('"shared"', '"b"')(change);
          writes('["shared"]', '[try(var.zones[0], "shared")]')(change);
        },
        /first item of var.zones removed, terraform_data.gateway\["b"\] would be destroyed/,
      ],
    ],
  ],
  [
    splitInlineRoutes,
    code.ROUTES,
    [
      ['a dropped import', (change) => change.imports.pop(), /would be created, since nothing imports it/],
      [
        'a route in another table',
        writes('aws_route_table.main[count.index].id', 'aws_route_table.other.id'),
        /another value for route_table_id/,
      ],
      ['a target under another argument', writes(/gateway_id +=/, 'nat_gateway_id ='), /another value for gateway_id/],
      ['a lost switch', writes('var.create ? var.peers : []', 'var.peers'), /With var.create flipped/],
      [
        'an association that does not wait for the routes',
        writes(/\n *depends_on = .*/, ''),
        /aws_route_table_association.main would not wait for aws_route/,
      ],
      [
        'a table that loses another argument',
        writes(/\n *tags += .*/, ''),
        /aws_route_table.main\[0\] would get another value for tags/,
      ],
    ],
  ],
  [
    stableForEachKeys,
    code.KEYS,
    [
      ['a dropped move', moves(firstMove, ''), /terraform_data.mount\["id-\w"\] would be destroyed/],
      [
        'a key in place of its id',
        writes('= each.value', '= each.key'),
        /terraform_data.mount\["id-\w"\] would get another value for input/,
      ],
      ['the id of another producer', writes('subnet[i]', 'subnet[1 - i]'), /another value for input/],
    ],
  ],
  [
    stableBlockOrder,
    code.ORDER,
    [
      [
        'a pinned order that is not the deployed one',
        writes('["b", "d"]', '["d", "b"]'),
        /deployed inputs, aws_vpc_dhcp_options.main would get another value for ntp_servers\[0\]/,
      ],
      ['a pin that leaves new keys out', writes(/\n +keys\(var.servers\),/, ''), /With an item added to var.servers/],
      ['a pin that keeps removed keys', writes(/ if contains\(.*\)\]/, ']'), /With var.servers emptied/],
      [
        'a pinned list that is paired with a sorted one',
        writes(/zipmap\(.*\)/, 'zipmap(local.servers_keys, values(var.servers))'),
        /With an item added to var.servers, output.pairs would get another value/,
      ],
    ],
  ],
  [
    mergeProviderCopies,
    code.COPIES,
    [
      [
        'the provider of the other copy',
        writes(/(aws.home += )aws.prod/, '$1aws.shared'),
        /another value for provider/,
      ],
      ['a dropped move', moves(firstMove, ''), /module.queue.aws_sqs_queue.jobs_prod\[0\] would be destroyed/],
      ['a lost switch', writes('var.enabled ? 1 : 0', '1'), /With module.queue.var.enabled flipped/],
    ],
  ],
  [
    fixPerpetualDiffs,
    code.DRIFT,
    [
      [
        'an edit of an argument that has no fault',
        writes('"0.0.0.0/0"', '"10.0.0.0/8"'),
        /another value for destination_cidr_block/,
      ],
    ],
  ],
  [
    accepterDataSource,
    code.PEERING,
    [
      [
        'a lookup that waits for its accepter',
        writes(
          'depends_on = [aws_ec2_transit_gateway_peering_attachment.',
          'depends_on = [aws_ec2_transit_gateway_peering_attachment_accepter.',
        ),
        /would have a cycle/,
      ],
    ],
  ],
];

async function sitesOf(transform, files) {
  return (await (await openWorkspace(files)).migrate([transform])).sites;
}

for (const [transform, files, faults] of FAULTS) {
  const { definition } = transform;

  test(`${definition.name} passes its rehearsal without ${faults[0][0]}`, async () => {
    const verdicts = (await sitesOf(transform, files)).map((site) => site.rehearsal ?? site.reason);
    assert.equal([...new Set(verdicts)], ['same']);
  });

  for (const [fault, plant, reason] of faults) {
    test(`${definition.name} is refused with ${fault}`, async () => {
      const faulty = defineTransform({
        ...definition,
        rewrite(site, change, context) {
          definition.rewrite(site, change, context);
          plant(change);
        },
      });
      const [site] = await sitesOf(faulty, files);
      assert.is(site.code, 'plan-differs');
      assert.match(site.reason, reason, site.reason);
    });
  }
}

test.run();
