import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { StateError, StateReader } from '../../src/analysis/state-file.js';
import { formatAddress } from '../../src/values/address.js';

const read = (json: unknown) =>
  new StateReader().read(Buffer.from(JSON.stringify(json).replaceAll('"LONG"', '1234567890123456789')), 'the state')
    .instances;

const NAMED = { mode: 'managed', type: 't', name: 'n' };
const VALUES = { id: 'LONG', list: ['plain', 'secret'], none: null };
const SECOND = [
  { type: 'get_attr', value: 'list' },
  { type: 'index', value: { value: 1, type: 'number' } },
];

const stored = (instances: unknown) => ({ version: 4, resources: [{ ...NAMED, module: 'module.m["k"]', instances }] });

const FORMS = {
  'a state file': stored([
    { index_key: 0, status: 'tainted', attributes: VALUES, sensitive_attributes: [SECOND] },
    { index_key: 1, attributes: {} },
    { index_key: 1, deposed: '00000001', status: 'tainted', attributes: VALUES },
  ]),
  'show -json': {
    format_version: '1.0',
    values: {
      root_module: {
        child_modules: [
          {
            address: 'module.m["k"]',
            resources: [
              { ...NAMED, index: 0, tainted: true, values: VALUES, sensitive_values: { list: [false, true] } },
              { ...NAMED, index: 1, values: {} },
              { ...NAMED, index: 1, deposed_key: '00000001', tainted: true, values: VALUES },
            ],
          },
        ],
      },
    },
  },
};

for (const [name, state] of Object.entries(FORMS)) {
  test(`${name} gives its objects, with their status, their secrets and every digit`, () => {
    const instances = read(state);
    assert.equal(
      instances.map(({ segments, status, sensitive }) => [formatAddress(segments), status, sensitive]),
      [
        ['module.m["k"].t.n[0]', 'tainted', [['list', 1]]],
        ['module.m["k"].t.n[1]', 'ready', []],
        ['module.m["k"].t.n[1]', 'deposed', []],
      ],
    );
    const attributes = ['id', 'none', 'toString'].map((each) => String(instances[0].attribute(each)));
    assert.equal(attributes, ['1234567890123456789', 'null', 'undefined']);
  });
}

test('a state of another layout is refused when it is read, not when a part is used', () => {
  for (const instances of [{}, [1], [{ index_key: 'LONG' }], [{ sensitive_attributes: {} }]]) {
    assert.throws(
      () => read(stored(instances)),
      (error) => error instanceof StateError && error.message.includes('not laid out as a state is'),
    );
  }
});

test.run();
