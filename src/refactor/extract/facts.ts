import type { Block } from '../../tree/block.js';
import type { NewResource } from './extraction.js';

const REQUIRED = { type: 'string', parent: 'object', importId: 'function' } as const;

/** A transform in JavaScript has no type checker to tell its author what is missing. */
export function checkFacts<Facts extends NewResource>(
  caller: string,
  parent: Block,
  table: Readonly<Record<string, Facts>>,
  own: keyof Facts & string,
): void {
  if (parent?.keyword !== 'resource') throw new TypeError(`${caller}() takes a resource block as the parent.`);
  for (const [nested, facts] of Object.entries(table)) {
    for (const [member, type] of Object.entries(REQUIRED)) {
      if (typeof facts?.[member as keyof Facts] !== type)
        throw new TypeError(`${caller}() needs ${nested}.${member}, of type ${type}.`);
    }
    if (facts[own] === undefined) throw new TypeError(`${caller}() needs ${nested}.${own}.`);
  }
}
