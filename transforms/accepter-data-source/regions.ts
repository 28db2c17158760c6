// The region in which a block acts. Module instances here come from `withIdentities`, so that unknown regions can be compared.
import type { Block, Module } from 'tf-codemod';
import {
  argumentOf,
  attributeBehind,
  compareValues,
  type Configuration,
  configurationBehind,
  configurationOf,
  Iteration,
  type ModuleInstance,
  moduleOf,
  type Value,
} from '#analysis';

/** A region's name, known or not, or else the provider configuration that takes it from its environment. */
export type Region = Value | Configuration;

export function compareRegions(one: Region, other: Region | undefined): ReturnType<typeof compareValues> {
  if (one === other) return 'same';
  return other && 'kind' in one && 'kind' in other ? compareValues(one, other) : 'undecided';
}

/** `block` is undefined if the module does not declare it, and then has the default configuration. */
export function providerIn(block: Block | undefined, module: Module, instance: ModuleInstance): Configuration {
  return configurationBehind(block ? configurationOf(block) : 'aws', module, instance);
}

/** The region of one instance of a resource or data source. */
export function regionOf(block: Block | undefined, module: Module, iteration: Iteration): Region {
  const argument = block && argumentOf(block, 'region');
  const own = argument && iteration.valueOf(argument.value);
  if (own && own.kind !== 'null') return regionNamedBy(own, module);
  return regionOfProvider(providerIn(block, module, iteration.instance), []);
}

/** A name that `data.aws_region` reads stands for the region of that data source's provider. */
export function regionNamedBy(name: Value, near: Module, visited: readonly Configuration[] = []): Region {
  const read = attributeBehind(name);
  if (!read?.address.startsWith('data.aws_region.') || !['name', 'id', 'region'].includes(read.attribute)) return name;
  const module = moduleOf(read.instance, near);
  const block = module.block(read.address);
  const picksRegion = ['name', 'region', 'endpoint'].some((argument) => block?.has(argument));
  return picksRegion ? name : regionOfProvider(providerIn(block, module, read.instance), visited);
}

function regionOfProvider(configuration: Configuration, visited: readonly Configuration[]): Region {
  const { block, instance } = configuration;
  const region = block?.attribute('region')?.value;
  if (!region || block?.has('for_each') || visited.includes(configuration)) return configuration;
  return regionNamedBy(new Iteration(instance).valueOf(region), region.module, [...visited, configuration]);
}
