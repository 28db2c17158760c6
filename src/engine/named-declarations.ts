import { suggestion, UsageError } from '../model/usage-error.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import { listed } from '../tree/refusal.js';
import { AddressPattern } from './selection.js';

/** A block or a local value, with the address by which a flag names it. */
export interface Named {
  readonly address: string;
  readonly declaration: Block | Attribute;
}

/** How the blocks that a flag names are looked for. */
export interface Search {
  readonly flag: string;
  /** `[DIR:]ADDRESS`, with `*` for any text. */
  readonly typed: string;
  /** Whether a declaration can be meant at all. */
  readonly accepts: (named: Named) => boolean;
  /** Whether a module shows that an earlier run has done the work, so that finding nothing there is no mistake. */
  readonly isDone: (module: Module, pattern: AddressPattern) => boolean;
}

/**
 * What a flag names among some modules. Without a folder in it, that is in the given folder's module or else in the only
 * one that has it. Throws UsageError if there is no such declaration, or if it is not clear which is meant.
 */
export function declarationsNamed(modules: readonly Module[], { flag, typed, accepts, isDone }: Search): Named[] {
  const pattern = new AddressPattern(flag, typed);
  const namedIn = (module: Module): Named[] =>
    declarationsOf(module).filter((each) => pattern.matches(module, each.address) && accepts(each));
  const top = modules.find(({ analysis, model }) => model.dir === analysis.snapshot.folder);
  const isTopMeant = !pattern.hasFolder && top && (namedIn(top).length > 0 || isDone(top, pattern));
  const found = (isTopMeant ? [top] : modules).map(namedIn).filter(({ length }) => length > 0);
  if (found.length > 1 && !pattern.hasFolder) {
    const paths = found.map(([first]) => first?.declaration.module.path as string);
    throw new UsageError(
      `${flag} ${typed}: the modules in ${listed(paths)} all have that. Name one, as in ${flag} ${paths[0]}:${typed}.`,
    );
  }
  // What cannot be read is reported as that, and may well hold the block.
  if (found.length > 0 || modules.some((module) => isDone(module, pattern) || module.model.unreadable.length > 0))
    return found.flat();
  const addresses = modules
    .flatMap(declarationsOf)
    .filter(accepts)
    .map(({ address }) => address);
  throw new UsageError(
    `${flag} ${typed}: nothing that it can take has that address.${suggestion(pattern.address, [...new Set(addresses)])}`,
  );
}

export function declarationsOf(module: Module): Named[] {
  const blocks = [...module.files()].flatMap(({ children }) => children.filter((child) => child.kind === 'block'));
  return blocks.flatMap((block): Named[] => {
    if (block.keyword === 'locals')
      return Array.from(block.attributes(), (declaration) => ({ address: `local.${declaration.name}`, declaration }));
    const declared = block.keyword === 'check' ? [...block.blocks().filter({ keyword: 'data' })] : [block];
    return declared.map((declaration) => ({ address: declaration.address, declaration }));
  });
}
