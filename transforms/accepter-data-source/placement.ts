import type { Block, Expression, Module } from 'tf-codemod';
import {
  argumentOf,
  type Bindings,
  cached,
  configurationName,
  isProxy,
  localValue,
  type ModuleInstance,
  originsOf,
  propertyOf,
  topLevelBlocks,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { callOf } from './instances.js';

/** A provider configuration: the block that makes it, if that is in sight, and a text that tells it from any other. */
interface Configuration {
  readonly id: string;
  readonly instance: ModuleInstance;
  readonly block: Block | undefined;
}

/** A region's name or, where that is not known, a text that is equal only for the same region. */
export interface Region {
  readonly id: string;
  /** It is a name that can be relied on, so that another such name is another region. */
  readonly isNamed: boolean;
}

const MAX_HOPS = 50;
const CREDENTIALS = /^(profile|access_key|assume_role\w*|shared_\w+|allowed_account_ids)$/;

const numbers = new WeakMap<ModuleInstance, number>();
let numbered = 0;

function idIn(instance: ModuleInstance, text: string): string {
  return `${cached(numbers, instance, () => numbered++)}:${text}`;
}

/** The name by which a block's module knows its provider configuration. An undeclared block has the default. */
export function providerOf(block: Block | undefined): string {
  const value = block && argumentOf(block, 'provider')?.value;
  return value ? providerNamedBy(value) : 'aws';
}

const providerNamedBy = (value: Expression): string => String(value.literal ?? value.unwrapped.source);

/** Follows a provider's name up through module calls. `module` is that of the instance. */
export function configurationOf(name: string, module: Module, instance: ModuleInstance): Configuration {
  const withoutKey = name.replace(/\[.*/s, '');
  const block = topLevelBlocks(module, 'provider').find(
    (each) => configurationName(each) === withoutKey && !isProxy(each),
  );
  const { link } = instance;
  if (block || !link) return { id: idIn(instance, name), instance, block };
  const call = callOf(link, module);
  const passed = propertyOf(argumentOf(call, 'providers')?.value, name);
  return configurationOf(passed ? providerNamedBy(passed.value) : name, call.module, link.parent);
}

/** Whether two configurations are shown to act with the same credentials. */
export function sharesAccount(one: Configuration, other: Configuration): boolean {
  if (one.id === other.id) return true;
  if (!one.block || !other.block || one.instance !== other.instance) return false;
  const credentials = (block: Block): string =>
    [...block.attributes().filter({ name: CREDENTIALS }), ...block.blocks().filter({ type: CREDENTIALS })]
      .map(({ source }) => source.replace(/\s+/g, ' '))
      .sort()
      .join();
  return credentials(one.block) === credentials(other.block);
}

/** The region of one instance of a resource or data source. `block` is undefined if the module does not declare it. */
export function regionOf(
  block: Block | undefined,
  module: Module,
  instance: ModuleInstance,
  bindings?: Bindings,
): Region {
  const own = block && argumentOf(block, 'region')?.value;
  if (own && instance.evaluate(own.syntax, bindings).kind !== 'null') return regionNamedBy(own, instance, bindings);
  return providerRegion(block, module, instance, 0);
}

/** The region that an expression names, followed through locals, variables and `data.aws_region`. */
export function regionNamedBy(
  expression: Expression,
  instance: ModuleInstance,
  bindings?: Bindings,
  hops: number = 0,
): Region {
  const value = instance.evaluate(expression.syntax, bindings);
  if (value.kind === 'string')
    return { id: value.value, isNamed: !originsOf([value.marks]).some(({ kind }) => kind === 'doubtful-default') };
  const node = expression.unwrapped;
  const { module } = node;
  const asWritten = { id: idIn(instance, node.source), isNamed: false };
  if (!isReference(node) || hops > MAX_HOPS) return asWritten;
  const block = module.block(node.address);
  if (node.address.startsWith('data.aws_region.') && /^(name|id|region)$/.test(node.attribute ?? '')) {
    const picksRegion = block && ['name', 'region', 'endpoint'].some((name) => block.has(name));
    return picksRegion ? asWritten : providerRegion(block, module, instance, hops);
  }
  if (node.rawSteps.length > 0) return asWritten;
  const local = localValue(node);
  if (local) return regionNamedBy(local, instance, undefined, hops + 1);
  const { link } = instance;
  if (!link || block?.keyword !== 'variable') return asWritten;
  const passed = argumentOf(callOf(link, module), block.name)?.value;
  return passed ? regionNamedBy(passed, link.parent, link.bindings, hops + 1) : asWritten;
}

function providerRegion(block: Block | undefined, module: Module, instance: ModuleInstance, hops: number): Region {
  const configuration = configurationOf(providerOf(block), module, instance);
  const region = configuration.block?.attribute('region')?.value;
  return region && !configuration.block?.has('for_each')
    ? regionNamedBy(region, configuration.instance, undefined, hops + 1)
    : { id: configuration.id, isNamed: false };
}
