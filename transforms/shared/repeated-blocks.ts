import type { Block, Module } from 'tf-codemod';

/** The blocks with `count` or `for_each`, in source order. No node is made for the rest. */
export function repeatedBlocks(module: Module, ...keywords: readonly string[]): Block[] {
  return module.model.repeated
    .filter(({ file, syntax }) => file.role === 'primary' && keywords.includes(syntax.type))
    .map((declaration) => module.nodeOf<Block>(declaration));
}
