import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { JsonError, JsonView } from '../../src/model/json-view.js';
import { fromJson, jsonText } from '../../src/values/json.js';

const viewOf = (text: string) => JsonView.of(Buffer.from(text), 'the text');

test('reads what JSON.parse does, however it is laid out', () => {
  const agrees = (json, indent) => {
    const text = JSON.stringify(json, undefined, indent);
    assert.is(JSON.stringify(viewOf(text).read()), JSON.stringify(json));
    assert.equal(viewOf(`{"skipped": ${text}, "kept": 1}`).read({ kept: 'all' }), { kept: 1 });
  };
  fc.assert(fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', '\t', '\r\n '), agrees), {
    seed: 1,
  });
});

test('rejects what JSON.parse does', () => {
  const sample = '{"a": [1, -0.5e+10, true, null, {}, []], "b\\u00e9\\n": {"c": false}}';
  const accepts = (read: () => unknown, kind: Function) => {
    try {
      read();
      return true;
    } catch (error) {
      assert.instance(error, kind);
      return false;
    }
  };
  for (let at = 0; at <= sample.length; at++) {
    for (const piece of ['', ...'"\\,:[]{}01-+.eux \n\0']) {
      const [head, tail] = [sample.slice(0, at) + piece, sample.slice(at)];
      for (const text of [head, head + tail, head + tail.slice(1)])
        assert.is(
          accepts(() => viewOf(text), JsonError),
          accepts(() => JSON.parse(text), SyntaxError),
          text,
        );
    }
  }
});

test('a number keeps every digit', () => {
  const numbers = {
    '1234567890123456789': '1234567890123456789',
    '-9007199254740993': '-9007199254740993',
    '0.1234567890123456789012345': '0.1234567890123456789012345',
    '1.234567890123456789E+20': '123456789012345678900',
    '1e400': `1${'0'.repeat(400)}`,
    '1.50': '1.5',
  };
  for (const [text, exact] of Object.entries(numbers)) assert.is(jsonText(fromJson(viewOf(text).read())), exact);
});

test('takes only the parts that are selected, also after a collection whose end it remembers', () => {
  const text = JSON.stringify({ large: [Array(9000).fill('}')], list: [{ a: 1, b: 2 }, null], map: { k: { a: [3] } } });
  const { list, map, ...rest } = viewOf(text).read({ list: [{ a: 'all' }], map: { '*': { a: 'view' } } }) as any;
  assert.equal([list, map.k.a.read(), rest], [[{ a: 1 }, null], [3], {}]);
});

test.run();
