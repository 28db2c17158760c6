import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { equals } from '../../src/values/equality.js';
import { fromJson, jsonText, toJson } from '../../src/values/json.js';

test('a key named __proto__ stays a key', () => {
  assert.is(JSON.stringify(toJson(fromJson(JSON.parse('{"b":1,"__proto__":{"a":1}}')))), '{"__proto__":{"a":1},"b":1}');
});

test('a value survives its JSON text', () => {
  const survives = (json) => equals(fromJson(JSON.parse(jsonText(fromJson(json)))), fromJson(json));
  fc.assert(fc.property(fc.jsonValue(), survives), { seed: 1 });
});

test.run();
