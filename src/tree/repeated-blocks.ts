import { isSwitch } from '../analysis/expansion.js';
import { attributeIn } from '../model/body.js';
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

/** The resources and data sources with `count`, `for_each` or OpenTofu's `enabled`, or those of them that have an argument. */
export function repeatedWith(module: Module, argument?: string): Block[] {
  const isWanted = (syntax: ast.Block): boolean =>
    syntax.type !== 'module' && (argument === undefined || attributeIn(syntax, argument) !== undefined);
  return repeatedBlocks(module, isWanted, [...module.model.repeated, ...module.model.switched]);
}

/** Those that may have several instances: all but the ones whose `count` is written as a switch between 0 and 1. */
export function blocksWithSeveralInstances(module: Module): Block[] {
  return repeatedBlocks(module, (syntax) => isRepeatedFreely(syntax, module));
}

/** The same question for one block. */
export function mayHaveSeveral({ syntax, module }: Block): boolean {
  return isRepeatedFreely(syntax, module);
}

function isRepeatedFreely(syntax: ast.Block, { model }: Module): boolean {
  const count = attributeIn(syntax, 'count');
  return count ? !isSwitch(count.value, model) : attributeIn(syntax, 'for_each') !== undefined;
}
