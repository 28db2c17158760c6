import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseExpression } from '../../src/syntax/parser.js';
import { precedenceNeeded, precedenceOf } from '../../src/syntax/precedence.js';
import { childrenOf, walk } from '../../src/syntax/walk.js';

const OPERATORS = ['||', '&&', '==', '!=', '<', '<=', '>', '>=', '+', '-', '*', '/', '%'];

function grouped(text, node = parseExpression(text)) {
  const children = childrenOf(node).map((child) => grouped(text, child));
  return /unary|binary|conditional/.test(node.kind)
    ? `(${node.operator ?? '?'} ${children.join(' ')})`
    : text.slice(node.start, node.end);
}

test('operators group as in HCL', () => {
  assert.is(grouped('a || b && c == d < e + f * -g.h'), '(|| a (&& b (== c (< d (+ e (* f (- g.h)))))))');
  assert.is(grouped('a - b - c / d % e'), '(- (- a b) (% (/ c d) e))');
  assert.is(grouped('!a == b ? c : d ? e : f || g'), '(? (== (! a) b) c (? d e (|| f g)))');
});

test('parentheses are asked for exactly where a replacement would regroup', () => {
  const operations = OPERATORS.map((operator) => `a ${operator} b`);
  const hosts = ['X ? a : b', 'a ? X : b', 'a ? b : X', '-X', '!X', 'X.a', 'a[X]', '[X]', 'f(X)', '{ a = X }'];
  for (const host of [...hosts, ...operations.flatMap((text) => [text.replace('a', 'X'), text.replace('b', 'X')])]) {
    let needed;
    walk(parseExpression(host), (parent) => {
      for (const child of childrenOf(parent)) if (child.name === 'X') needed = precedenceNeeded(parent, child);
    });
    for (const replacement of [...operations, 'a ? b : c', '-a', 'f(a)', '(a)']) {
      const start = host.indexOf('X');
      let intact = false;
      walk(parseExpression(host.replace('X', replacement)), (node) => {
        intact ||= node.start === start && node.end === start + replacement.length;
      });
      assert.is(precedenceOf(parseExpression(replacement)) >= needed, intact, `${replacement} in ${host}`);
    }
  }
});

test('a splat needs parentheses before a step, and nowhere else', () => {
  const indexed = parseExpression('x[0]');
  const negated = parseExpression('-x');
  const splat = precedenceOf(parseExpression('a[*].id'));
  assert.ok(splat < precedenceNeeded(indexed, indexed.source));
  assert.ok(splat >= precedenceNeeded(negated, negated.operand));
  assert.ok(precedenceOf(parseExpression('a.id')) >= precedenceNeeded(indexed, indexed.source));
});

test.run();
