// Import ids that no code can compute are read from data sources, which sit in the imports file and go away with it.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { isImportsFile } from '../../model/file-names.js';
import type { Declaration, Module } from '../../model/module.js';
import type * as ast from '../../syntax/ast.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { configurationOf, withoutProviderKey } from '../../tree/providers.js';
import { tooOldFor } from '../evidence.js';
import { isPublished } from '../publishing/publish.js';

/** Puts the lookups of a change before the blocks that read them, if there are any. */
export function placeLookups(change: Change): void {
  const deployments = [...new Set(change.additions.flatMap((addition) => addition.deployments ?? []))];
  if (deployments.length === 0) return;
  change.additions.unshift(
    ...change.lookups.map(({ module, code }) => ({
      file: 'imports' as const,
      holder: module.model,
      code,
      deployments,
    })),
  );
}

/** Why data sources beside a resource could not give import ids, as the end of a sentence; undefined if they can. */
export function whyNoLookup(resource: Block): string | undefined {
  const { module } = resource;
  if (module.analysis.options.stateCommands) return 'a script cannot look ids up';
  if (isPublished(module)) return 'callers elsewhere would go on looking the ids up';
  if (tooOldFor(module, { name: 'expressions in import ids', since: '1.6' }))
    return 'a root admits no release of Terraform that can look import ids up';
  const configuration = configurationOf(resource);
  if (withoutProviderKey(configuration) !== configuration) return 'each instance has a provider of its own';
  const waits = ({ link }: ModuleInstance): boolean =>
    link !== undefined &&
    (link.parent.module.argument(link.call.address, 'depends_on') !== undefined || waits(link.parent));
  return module.instances.some(waits)
    ? 'the depends_on of a module call could put a lookup off until the apply'
    : undefined;
}

/** A data source or a `locals` block from which import ids are looked up, with the addresses that it declares. */
export interface Lookup {
  readonly block: Declaration<ast.Block>;
  readonly addresses: readonly string[];
}

export function lookupsIn(module: Module): Lookup[] {
  return [...module.blocks('data'), ...module.blocks('locals')]
    .filter(({ file }) => isImportsFile(file.path))
    .map((block) => {
      const { type, items } = block.syntax;
      const locals = items.flatMap((item) => (item.kind === 'attribute' ? `local.${item.name}` : []));
      return { block, addresses: type === 'data' ? [block.address] : locals };
    })
    .filter(({ addresses }) => addresses.length > 0 && addresses.every((address) => /\.import_[^.]*$/.test(address)));
}
