import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import { checkedName } from '../tree/names.js';
import { moveIntoModule } from './into-module/move.js';
import { nameTaken } from './name-taken.js';
import { followInRemovedBlocks } from './removed-blocks.js';
import { renameOutputs } from './rename-output.js';
import { renameVariables } from './rename-variable.js';

/** Where a block goes. What is left out stays as it is. */
export interface Destination {
  /** Its new name. */
  readonly name?: string;
  /** The new type of a resource or data source. Its arguments are yours to change. */
  readonly type?: string;
  /** The name of a `module` block beside it, into whose module it goes. */
  readonly module?: string;
  /** If there is no such block yet: the folder of the new module, by default `./modules/NAME`. */
  readonly source?: string;
}

/**
 * Gives a top-level block or a local value another address. Whatever reads or sets it follows, in callers, variable
 * files, tests and imports too, and so do its objects in state. It refuses the change where that cannot be done.
 */
export function moveBlock(
  change: Change,
  declaration: Block | Attribute,
  { name, type, module, source }: Destination,
): void {
  if (module !== undefined) {
    if (name !== undefined || type !== undefined)
      throw new TypeError('moveBlock() takes a module, or a name and a type, but not both.');
    return moveIntoModule(change, [declaration], { name: module, source });
  }
  const keyword = declaration.top?.keyword;
  if (type !== undefined && !/^(resource|data|ephemeral)$/.test(keyword ?? ''))
    throw new TypeError(`A ${keyword} block has no type to change.`);
  if (declaration.kind !== 'block' || /^(variable|output)$/.test(declaration.keyword))
    return renameAll(change, [declaration], name ?? declaration.name);
  readdress(change, declaration, checkedName(type ?? declaration.type), checkedName(name ?? declaration.name));
}

/** Gives the same new name to declarations of one kind in several modules, which may share variable files and readers. */
export function renameAll(change: Change, declarations: readonly (Block | Attribute)[], name: string): void {
  checkedName(name);
  const renamed = declarations.filter((each) => each.name !== name);
  const blocks = renamed.filter((each) => each.kind === 'block');
  if (blocks[0]?.keyword === 'variable') return renameVariables(change, blocks, name);
  if (blocks[0]?.keyword === 'output') return renameOutputs(change, blocks, name);
  for (const each of renamed) {
    if (each.kind === 'block') readdress(change, each, each.type, name);
    else renameLocal(change, each, name);
  }
}

function renameLocal(change: Change, local: Attribute, name: string): void {
  if (local.top?.keyword !== 'locals' || local.parent !== local.top)
    throw new TypeError('moveBlock() takes a top-level block or a local value.');
  const taken = nameTaken(change, local, `local.${name}`);
  if (taken) return change.refuse(taken);
  for (const each of local.module.model.declarations(`local.${local.name}`))
    local.module.nodeOf<Attribute>(each).rename(name);
  for (const reference of local.module.references(`local.${local.name}`)) reference.retarget(`local.${name}`);
}

function readdress(change: Change, block: Block, type: string, name: string): void {
  const { keyword } = block;
  if (block.top !== block && block.top?.keyword !== 'check')
    throw new TypeError('moveBlock() takes a top-level block or a local value.');
  if (!/^(resource|data|ephemeral|module)$/.test(keyword))
    throw new TypeError(`A ${keyword} block has no address to change.`);
  const address =
    keyword === 'module' ? `module.${name}` : `${keyword === 'resource' ? '' : `${keyword}.`}${type}.${name}`;
  if (address === block.address) return;
  const taken = nameTaken(change, block, address);
  if (taken) return change.refuse(taken);

  if (type !== block.type) block.retype(type);
  if (name !== block.name) block.rename(name);
  for (const reference of block.references()) reference.retarget(address);
  if (keyword === 'module') {
    followInRemovedBlocks(block, address);
    change.afterwards.push('Run `terraform init` first, so that Terraform finds the module under its new name.');
  }
  if (keyword === 'resource' || keyword === 'module') change.move(block, address);
  change.expect('renames', block, { to: address });
}
