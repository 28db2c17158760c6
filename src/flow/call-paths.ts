// The module calls on the way to a module instance, or on the way of a value.
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import { withOpenInputs } from '../tree/modules.js';
import type { Source } from './sources.js';

/** The block that makes an instance of `module`; undefined for one that nothing calls. */
export function callOf({ link }: ModuleInstance, { session }: Module): Block | undefined {
  return link && session.moduleOf(link.parent.module).nodeOf<Block>(link.call);
}

/** Whether the way to a module instance ends in these calls, of which the outermost comes first. */
export function isReachedThrough(calls: readonly Block[], { link }: ModuleInstance): boolean {
  const last = calls.at(-1);
  return !last || (link?.call.syntax === last.syntax && isReachedThrough(calls.slice(0, -1), link.parent));
}

/** The instances of a module. If every caller switches it off, one with its inputs unknown stands in for them. */
export function instancesOrOpen(module: Module): readonly ModuleInstance[] {
  return module.instances.length > 0 ? module.instances : [withOpenInputs(module)];
}

/** The module calls that a value passes through, in or out. */
export function callsOn(through: Source['through'] = []): Block[] {
  return through.flatMap(({ top }) => (top?.keyword === 'module' ? top : []));
}

/** The module instances in which a source stands, for one instance of the module that reads it. */
export function instancesAtSource(through: Source['through'] = [], reader: ModuleInstance): ModuleInstance[] {
  let instances = [reader];
  for (const holder of through.toReversed()) {
    const call = holder.top;
    if (call?.keyword !== 'module') continue;
    const next = instances.flatMap((instance) => {
      if (holder === call) return instance.children(call.address);
      return instance.link?.call.syntax === call.syntax ? instance.link.parent : [];
    });
    instances = [...new Set(next)];
  }
  return instances;
}
