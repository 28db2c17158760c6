// A provider configuration is named as a module knows it: `aws`, `aws.ops`, or in OpenTofu `aws.by_region[each.key]`.
import { addTo, cached } from '../model/groups.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import { argumentOf } from './blocks.js';
import type { Expression } from './expression.js';
import { propertyOf } from './expressions.js';
import type { Module } from './module.js';
import { topLevelBlocks } from './modules.js';

/** The name by which a module uses a `provider` block. */
export function configurationName(provider: Block): string {
  const alias = provider.attribute('alias')?.value.literal;
  return alias === undefined ? provider.name : `${provider.name}.${alias}`;
}

/** Whether a `provider` block configures nothing, and only says that callers pass this configuration. */
function isProxy(provider: Block): boolean {
  return provider.children.length === (provider.has('alias') ? 1 : 0);
}

/** The configuration that some code names, bare or quoted. */
export function configurationIn({ literal, unwrapped }: Expression): string {
  return typeof literal === 'string' ? literal : unwrapped.source;
}

/** The configuration that a resource or data source uses. */
export function configurationOf(block: Block): string {
  const named = argumentOf(block, 'provider') ?? block.attribute('provider');
  return named ? configurationIn(named.value) : block.type.replace(/_.*/, '');
}

/** The `aws` of `aws.ops`. */
export function providerOf(configuration: string): string {
  return configuration.replace(/\..*/s, '');
}

/** The `aws.by_region` of `aws.by_region[each.key]`. */
export function withoutProviderKey(configuration: string): string {
  return configuration.replace(/\[.*/s, '');
}

/** The entries of a call's `providers`, by the name that the called module uses. */
export function passedProviders(call: Block): Map<string, Attribute> {
  const entries = call.attribute('providers')?.value.properties() ?? [];
  return new Map(Array.from(entries, (entry) => [entry.name, entry]));
}

const blocksByName = new WeakMap<Module, Map<string, Block[]>>();

/** The `provider` blocks for a configuration, with those of override files. */
export function providerBlocks(module: Module, configuration: string): readonly Block[] {
  const index = cached(blocksByName, module, () => {
    const blocks = new Map<string, Block[]>();
    for (const block of topLevelBlocks(module, 'provider')) addTo(blocks, configurationName(block), block);
    return blocks;
  });
  return index.get(withoutProviderKey(configuration)) ?? [];
}

/** The block with which a module makes a configuration itself. Without one, it gets that from its caller. */
export function ownConfiguration(module: Module, configuration: string): Block | undefined {
  return providerBlocks(module, configuration).find((block) => !isProxy(block));
}

/** The entries of a module's `required_providers`, with those of override files. */
export function requirementsOf(module: Module): Attribute[] {
  return topLevelBlocks(module, 'terraform').flatMap((settings) => [
    ...settings.blocks('required_providers').map((block) => block.attributes()),
  ]);
}

export function requirementIn(module: Module, provider: string): Attribute | undefined {
  return requirementsOf(module).find(({ name }) => name === provider);
}

/** The `configuration_aliases` of an entry of `required_providers`. */
export function aliasListOf(requirement: Attribute | undefined): Expression | undefined {
  return propertyOf(requirement?.value, 'configuration_aliases')?.value;
}

/** The code that names a configuration for use: each `provider` argument, and each value in a call's `providers`. */
export function configurationUses(module: Module): Expression[] {
  return module.model.files
    .filter(({ role }) => role !== 'test')
    .flatMap((file) => module.fileOf(file).children)
    .filter((item) => item.kind === 'block')
    .flatMap((block) => [
      ...(block.keyword === 'module' ? passedProviders(block).values() : block.find('attribute', { name: 'provider' })),
    ])
    .map(({ value }) => value);
}

/** Every configuration that a module declares or uses. */
export function configurationsIn(module: Module): Set<string> {
  const listed = requirementsOf(module).flatMap((each) => [...(aliasListOf(each)?.elements() ?? [])]);
  return new Set([
    ...topLevelBlocks(module, 'provider').map(configurationName),
    ...[...listed, ...configurationUses(module)].map(configurationIn).map(withoutProviderKey),
  ]);
}

/** The requirement or the `provider` block with which an override file declares a configuration anew. */
export function overrideOfConfiguration(module: Module, configuration: string): Attribute | Block | undefined {
  return [
    ...requirementsOf(module).filter(({ name }) => name === providerOf(configuration)),
    ...providerBlocks(module, configuration).filter((block) => block.has('alias')),
  ].find(({ file }) => file.model.role === 'override');
}
