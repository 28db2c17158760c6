// Which releases of a provider a module can meet. A provider is named as in a `source`, such as `hashicorp/random`.
import { parseConstraint, supportFor } from '../analysis/versions.js';
import { attributeIn } from '../model/body.js';
import { literalKey } from '../values/address.js';
import type { Attribute } from './attribute.js';
import type { Module } from './module.js';
import { topLevelBlocks, withCallers } from './modules.js';

const admitsNone = (since: string, constraint: unknown): boolean =>
  typeof constraint === 'string' && supportFor(since, [parseConstraint(constraint, '')]).verdict === 'none';

/** A constraint in one of these modules that admits no release from `since` on. */
export function constraintBelow(provider: string, since: string, modules: readonly Module[]): Attribute | undefined {
  const name = provider.slice(provider.lastIndexOf('/') + 1);
  const constraints = modules.flatMap((module) => {
    const required = topLevelBlocks(module, 'terraform').flatMap((block) => [...block.find('attribute', { name })]);
    return [
      ...required,
      ...required.flatMap((entry) => [...entry.find('property', { name: 'version' })]),
      ...topLevelBlocks(module, 'provider').flatMap(
        (block) => (block.name === name && block.attribute('version')) || [],
      ),
    ];
  });
  return constraints.find(({ value }) => admitsNone(since, value.literal));
}

/** How many of a module's roots a constraint or a lock file holds below a release. Any other gets the newest. */
export function rootsBelow(provider: string, since: string, module: Module): 'all' | 'some' | 'none' {
  const { analysis, session } = module;
  const { roots } = analysis.reachOf(module.model);
  if (roots.length === 0) return constraintBelow(provider, since, withCallers(module)) ? 'all' : 'none';
  const below = roots.filter((root) => {
    const modules = Array.from(analysis.project.withCallees(root.module), (each) => session.moduleOf(each));
    return admitsNone(since, lockedRelease(provider, module, root.dir)) || constraintBelow(provider, since, modules);
  });
  return below.length === roots.length ? 'all' : below.length > 0 ? 'some' : 'none';
}

function lockedRelease(provider: string, { analysis }: Module, dir: string): unknown {
  const lock = analysis.snapshot.follow(`${dir}/.terraform.lock.hcl`);
  if (!lock || !('file' in lock) || lock.error) return undefined;
  const entry = lock.file.items.find((item) => item.kind === 'block' && item.labels[0]?.value.endsWith(`/${provider}`));
  const version = entry?.kind === 'block' ? attributeIn(entry, 'version') : undefined;
  return version && literalKey(version.value);
}

/** Whether every root that deploys a module can have a release of a provider, or a later one. */
export function admitsProvider(module: Module, provider: string, since: string): boolean {
  return rootsBelow(provider, since, module) === 'none';
}
