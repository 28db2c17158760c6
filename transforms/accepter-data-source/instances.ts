import type { Block, Module } from 'tf-codemod';
import { type Bindings, type ModuleInstance, type Source, withOpenInputs } from '#analysis';

/** A module that every caller switches off is still judged by what it says itself. */
export function instancesToJudge(module: Module): readonly ModuleInstance[] {
  return module.instances.length > 0 ? module.instances : [withOpenInputs(module)];
}

/** The module instances in which a source stands, for one instance of the module that reads it. */
export function whereFrom(through: Source['through'] = [], reader: ModuleInstance): ModuleInstance[] {
  let instances = [reader];
  for (const holder of through.toReversed()) {
    const call = holder.top?.keyword === 'module' ? holder.top : undefined;
    if (!call) continue;
    instances = instances.flatMap((instance) => {
      if (holder === call) return instance.children(call.address);
      return instance.link?.call.syntax === call.syntax ? instance.link.parent : [];
    });
    instances = [...new Set(instances)];
  }
  return instances;
}

/** The bindings of a block's instances: of the one with a literal key, if it is known to have that. */
export function bindingsOf(block: Block | undefined, instance: ModuleInstance, key?: string): (Bindings | undefined)[] {
  const all = block ? instance.expand(block.address).instances : [];
  const picked = all.filter((each) => each.key !== undefined && JSON.stringify(each.key) === key);
  const bindings = (picked.length > 0 ? picked : all).map((each) => each.bindings);
  return bindings.length > 0 ? bindings : [undefined];
}

/** The block that makes an instance of a module. */
export function callOf({ parent, call }: NonNullable<ModuleInstance['link']>, { session }: Module): Block {
  return session.moduleOf(parent.module).block(call.address) as Block;
}

/** The module calls that a value passes through, in or out. */
export function callsOn(through: Source['through'] = []): Block[] {
  return through.flatMap(({ top }) => (top?.keyword === 'module' ? top : []));
}
