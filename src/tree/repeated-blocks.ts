import type { Block } from './block.js';
import type { Module } from './module.js';
import type * as ast from '../syntax/ast.js';

/** The resources, data sources and calls with `count` or `for_each` that pass a test. No node is made for the rest. */
export function repeatedBlocks(
  module: Module,
  isWanted: (syntax: ast.Block) => boolean,
  among: Module['model']['repeated'] = module.model.repeated,
): Block[] {
  return among
    .filter(
      ({ file, syntax }) => file.role === 'primary' && /^(resource|data|module)$/.test(syntax.type) && isWanted(syntax),
    )
    .map((declaration) => module.nodeOf<Block>(declaration));
}
