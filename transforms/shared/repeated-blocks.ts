import type { Block, Module } from 'tf-codemod';
import type { ast } from '#analysis';

function isRepetition(item: ast.Item): boolean {
  return item.kind === 'attribute' && (item.name === 'count' || item.name === 'for_each');
}

/** The blocks with `count` or `for_each`, in source order. It goes by syntax, so that no node is made for the rest. */
export function repeatedBlocks(module: Module, ...keywords: readonly string[]): Block[] {
  const blocks: Block[] = [];
  for (const file of module.model.files) {
    if (file.role !== 'primary') continue;
    for (const syntax of file.source.file.items) {
      const isWanted = syntax.kind === 'block' && keywords.includes(syntax.type) && syntax.items.some(isRepetition);
      if (isWanted) blocks.push(module.nodeOf<Block>({ file, syntax }));
    }
  }
  return blocks;
}
