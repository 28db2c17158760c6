import type { Block } from './block.js';

/** The name by which a module uses a `provider` block: `aws`, or `aws.ops`. */
export function configurationName(provider: Block): string {
  const alias = provider.attribute('alias')?.value.literal;
  return alias === undefined ? provider.name : `${provider.name}.${alias}`;
}

/** Whether a `provider` block configures nothing, and only says that callers pass this configuration. */
export function isProxy(provider: Block): boolean {
  return provider.children.length === (provider.has('alias') ? 1 : 0);
}
