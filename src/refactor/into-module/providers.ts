// The provider configurations that the moved blocks use, and what the module and its call need for them.
import { hcl } from '../../edit/hcl.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import { propertyOf } from '../../tree/expressions.js';
import type { Module } from '../../tree/module.js';
import { withCallees } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import {
  configurationIn,
  configurationOf,
  ownConfiguration,
  passedProviders,
  providerOf,
  requirementIn,
  requirementsOf,
  withoutProviderKey,
} from '../../tree/providers.js';
import type { Refusal } from '../../tree/refusal.js';
import { type PassedProvider, passProviders, providersMap, requireProviders } from '../providers.js';
import type { Moving } from './moving.js';
import type { Target } from './target.js';

export function carryProviders(moving: Moving, target: Target): Refusal | undefined {
  const keyed = moving.blocks
    .flatMap(namedConfigurations)
    .find((each) => configurationIn(each) !== withoutProviderKey(configurationIn(each)));
  if (keyed) return providerRefusal(keyed, 'picks an instance of a provider, and a call can pass only one');
  const used = new Set(moving.blocks.flatMap(configurationsUsedBy));
  const { caller, existing } = target;
  const passed = new Map(existing && passedProviders(existing.call));
  for (const name of used) {
    const isOwn = existing && ownConfiguration(existing.module, name);
    const entry = passed.get(name);
    const isOtherProvider =
      existing &&
      requirementIn(existing.module, providerOf(name)) &&
      !isSameSource(sourceIn(existing.module, providerOf(name)), sourceIn(caller, providerOf(name)));
    if (existing && (isOwn || isOtherProvider || (entry && configurationIn(entry.value) !== name)))
      return providerRefusal(
        existing.call,
        `gives its module another provider under the name ${name} than the blocks use`,
      );
  }

  const hasAlias = [...used].some((name) => name.includes('.'));
  const inherited = existing && passed.size === 0 && hasAlias ? defaultsUsedIn(existing.module) : [];
  const toPass =
    hasAlias || passed.size > 0 ? [...new Set([...used, ...inherited])].filter((name) => !passed.has(name)).sort() : [];
  const entries = toPass.map((name): PassedProvider => [name, name]);
  if (entries.length > 0 && existing) passProviders(existing.call, entries);
  else if (entries.length > 0) target.addMetaArgument(hcl`providers = ${providersMap(entries)}`);

  const functions = moving.declarations.flatMap((each) =>
    Array.from(each.find('call', { name: /^provider::/ }), ({ name }) => name.split('::')[1] as string),
  );
  const needed = [...used, ...inherited].map(providerOf).filter((name) => hasAlias || requirementIn(caller, name));
  // A module finds a provider by its source, and must declare each alias that its call passes.
  const requirements = [...new Set([...needed, ...functions])].sort().map((name) => ({
    name,
    source: sourceIn(caller, name),
    aliases: toPass.filter((each) => each.startsWith(`${name}.`)),
  }));
  const settings = requireProviders(existing?.module, requirements);
  if (settings) target.add('terraform', settings);
  return undefined;
}

function providerRefusal(at: Node, predicate: string): Refusal {
  return {
    code: 'other-provider',
    reason: `${at.top?.address} ${predicate}.`,
    hint: 'Leave out the blocks that use that provider, or move them to a new module.',
    at,
  };
}

function namedConfigurations(block: Block): Expression[] {
  if (block.keyword !== 'module') return [block.attribute('provider')?.value ?? []].flat();
  return Array.from(passedProviders(block).values(), ({ value }) => value);
}

function configurationsUsedBy(block: Block): string[] {
  const named = namedConfigurations(block).map(configurationIn);
  if (named.length > 0) return named;
  if (block.keyword !== 'module') return [configurationOf(block)].filter((name) => name !== 'terraform');
  const callee = block.module.callee(block);
  const declared = [
    ...requirementsOf(block.module),
    ...block.module.find('provider').filter((each) => !each.has('alias')),
  ].map(({ name }) => name);
  // A remote module may use any provider that its caller has.
  return callee ? defaultsUsedIn(callee).filter((name) => declared.includes(name)) : declared;
}

/** The default configurations that a module inherits and uses. */
function defaultsUsedIn(module: Module): string[] {
  const blocks = withCallees(module).flatMap((each) => [...each.find('resource'), ...each.find('data')]);
  const isInherited = (name: string): boolean => !name.includes('.') && !ownConfiguration(module, name);
  return [...new Set(blocks.flatMap(configurationsUsedBy))].filter(isInherited);
}

function sourceIn(module: Module, name: string): string {
  const written = propertyOf(requirementIn(module, name)?.value, 'source')?.value.literal;
  return typeof written === 'string' ? written : `hashicorp/${name}`;
}

/** Case does not count in a source, and the public registry's host may be left out. */
function isSameSource(one: string, other: string): boolean {
  const plain = (source: string): string =>
    source.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, '');
  return plain(one) === plain(other);
}
