import type { Block, Module } from 'tf-codemod';
import type { ast } from '#analysis';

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
