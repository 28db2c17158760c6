import * as assert from 'uvu/assert';
import { ParseError } from '../../src/syntax/diagnostics.js';
import { childrenOf, walk } from '../../src/syntax/walk.js';

const OFFSETS = new Set(['start', 'end', 'open', 'comments']);

/** A tree without its offsets. */
export const shapeOf = (node) => JSON.stringify(node, (key, value) => (OFFSETS.has(key) ? undefined : value));

export function errorOf(parse) {
  try {
    parse();
  } catch (error) {
    if (error instanceof ParseError) return error;
    throw error;
  }
}

export function assertNested(root) {
  walk(root, (node) => {
    let at = node.start;
    for (const child of childrenOf(node)) {
      assert.ok(at <= child.start && child.start < child.end, `${child.kind} is out of order in ${node.kind}`);
      at = child.end;
    }
    assert.ok(at <= node.end, `${node.kind} ends before its children`);
  });
}
