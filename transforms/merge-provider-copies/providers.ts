import type { Attribute, Block, Module, Node } from 'tf-codemod';
import { type ast, cached, configurationName, isProxy, literalKey, topLevelBlocks } from '#analysis';

/** `aws.ops`, from code that may also quote it. */
export function providerName(syntax: ast.Expression): string {
  if (syntax.kind === 'variable' || syntax.kind === 'bare-key') return syntax.name;
  if (syntax.kind !== 'traversal') return String(literalKey(syntax));
  const steps = syntax.steps.map((step) => (step.kind === 'attribute-step' ? step.name : '*'));
  return [providerName(syntax.source), ...steps].join('.');
}

export function localName(provider: string): string {
  return provider.split('.')[0] as string;
}

/** The configuration that a resource or data source uses. */
export function providerOf(block: Block): string {
  const chosen = block.attribute('provider')?.value.syntax;
  return chosen ? providerName(chosen) : (block.type.split('_')[0] as string);
}

/** The entries of a call's `providers`, by the name that the called module uses. */
export function passedBy(call: Block): Map<string, Attribute> {
  const entries = [...(call.attribute('providers')?.value.properties() ?? [])];
  return new Map(entries.map((entry) => [providerName((entry.syntax as ast.Property).key), entry]));
}

const blocksByName = new WeakMap<Module, Map<string, Block>>();

export function providerBlocks(module: Module): Map<string, Block> {
  return cached(
    blocksByName,
    module,
    () => new Map(Array.from(module.find('provider'), (block) => [configurationName(block), block])),
  );
}

/** The block with which a module configures one of these providers itself. */
export function ownConfiguration(module: Module, providers: readonly string[]): Block | undefined {
  const blocks = providerBlocks(module);
  return providers.map((provider) => blocks.get(provider)).find((block) => block && !isProxy(block));
}

/** The requirement or the `provider` block with which an override file replaces that of one of these providers. */
export function overrideOf(module: Module, providers: readonly string[]): Node | undefined {
  const requirements = topLevelBlocks(module, 'terraform')
    .flatMap((block) => [...block.blocks('required_providers')])
    .flatMap((block) => [...block.attributes().filter({ name: providers.map(localName) })]);
  const blocks = topLevelBlocks(module, 'provider').filter(
    (block) => block.has('alias') && providers.includes(configurationName(block)),
  );
  return [...requirements, ...blocks].find(({ file }) => file.model.role === 'override');
}

/** Each use of a provider configuration in a module and its overrides: the argument or the `providers` entry that names it. */
export function usesOfProviders(module: Module): [provider: string, use: Attribute][] {
  const files = module.model.files.filter(({ role }) => role !== 'test');
  const uses = files
    .flatMap((file) => module.fileOf(file).children as Block[])
    .flatMap((block) => {
      if (block.syntax.kind !== 'block') return [];
      return block.keyword === 'module'
        ? [...passedBy(block).values()]
        : [...block.find('attribute', { name: 'provider' })];
    });
  return uses.map((use) => [providerName(use.value.syntax), use]);
}
