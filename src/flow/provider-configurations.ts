import type { ModuleInstance } from '../analysis/module-instance.js';
import { cached } from '../model/groups.js';
import type { Block } from '../tree/block.js';
import { argumentOf } from '../tree/blocks.js';
import { propertyOf } from '../tree/expressions.js';
import type { Module } from '../tree/module.js';
import {
  configurationIn,
  configurationName,
  configurationOf,
  ownConfiguration,
  providerBlocks,
} from '../tree/providers.js';
import { callOf } from './call-paths.js';

/** A provider configuration in a deployment. Each is made once, so `===` tells whether two are the same. */
export interface Configuration {
  /** The module instance that makes it, or the topmost one in sight. */
  readonly instance: ModuleInstance;
  readonly block: Block | undefined;
}

const configurations = new WeakMap<ModuleInstance, Map<string, Configuration>>();

/** Follows the name that an instance of `module` has for a configuration up through the calls. */
export function configurationBehind(name: string, module: Module, instance: ModuleInstance): Configuration {
  const block = ownConfiguration(module, name);
  const call = callOf(instance, module);
  if (block || !call || !instance.link) {
    const byName = cached(configurations, instance, () => new Map<string, Configuration>());
    return cached(byName, name, () => ({ instance, block }));
  }
  const passed = propertyOf(argumentOf(call, 'providers')?.value, name);
  return configurationBehind(passed ? configurationIn(passed.value) : name, call.module, instance.link.parent);
}

/**
 * The `provider` blocks that configure a resource, in any deployment. Undefined if some may be out of sight: in a caller
 * elsewhere, or in a file that Terragrunt generates.
 */
export function providerBlocksOf(resource: Block): Block[] | undefined {
  const blocks = new Set<Block>();
  for (const each of resource.module.instances) {
    const { instance, block } = configurationBehind(configurationOf(resource), resource.module, each);
    if (!block && (!instance.deployment || instance.deployment.root.unit)) return undefined;
    for (const part of block ? providerBlocks(block.module, configurationName(block)) : []) blocks.add(part);
  }
  return [...blocks];
}
