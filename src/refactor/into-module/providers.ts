// The provider configurations that the moved blocks use, and what the module and its call need for them.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import type { Node } from '../../tree/node.js';
import type { Refusal } from '../../tree/refusal.js';
import type { Moving } from './moving.js';
import type { Target } from './target.js';

/** `aws` or `aws.west`, bare or quoted. */
const configurationIn = ({ literal, source }: Expression): string => (typeof literal === 'string' ? literal : source);

const providerOf = (configuration: string): string => configuration.replace(/\..*/, '');

export function passProviders(moving: Moving, target: Target): Refusal | undefined {
  const keyed = moving.blocks.flatMap(namedConfigurations).find(({ source }) => source.includes('['));
  if (keyed) return providerRefusal(keyed, 'picks an instance of a provider, and a call can pass only one');
  const used = new Set(moving.blocks.flatMap(configurationsUsedBy));
  const { caller, existing } = target;
  const passed = new Map(
    Array.from(existing?.call.attribute('providers')?.value.properties() ?? [], ({ name, value }) => [
      name,
      configurationIn(value),
    ]),
  );
  for (const name of used) {
    const isOwn = existing?.module.find('provider').some((block) => configures(block, name));
    const isOtherProvider =
      existing &&
      requirementIn(existing.module, providerOf(name)) &&
      sourceIn(existing.module, providerOf(name)) !== sourceIn(caller, providerOf(name));
    if (existing && (isOwn || isOtherProvider || (passed.get(name) ?? name) !== name))
      return providerRefusal(
        existing.call,
        `gives its module another provider under the name ${name} than the blocks use`,
      );
  }

  const hasAlias = [...used].some((name) => name.includes('.'));
  const inherited = existing && passed.size === 0 && hasAlias ? defaultsUsedIn(existing.module) : [];
  const toPass =
    hasAlias || passed.size > 0 ? [...new Set([...used, ...inherited])].filter((name) => !passed.has(name)).sort() : [];
  pass(
    target,
    toPass.map((name) => hcl.raw(`${name} = ${name}`)),
  );

  const functions = moving.declarations.flatMap((each) =>
    Array.from(each.find('call', { name: /^provider::/ }), ({ name }) => name.split('::')[1] as string),
  );
  const needed = [...used, ...inherited].map(providerOf).filter((name) => hasAlias || requirementIn(caller, name));
  requireProviders(target, [...new Set([...needed, ...functions])].sort(), toPass);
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

function configures(block: Block, name: string): boolean {
  const alias = block.attribute('alias')?.value.literal;
  return (
    (alias === undefined ? block.name : `${block.name}.${alias}`) === name &&
    block.children.length > (alias === undefined ? 0 : 1)
  );
}

function namedConfigurations(block: Block): Expression[] {
  if (block.keyword !== 'module') return [block.attribute('provider')?.value ?? []].flat();
  return Array.from(block.attribute('providers')?.value.properties() ?? [], ({ value }) => value);
}

function configurationsUsedBy(block: Block): string[] {
  const named = namedConfigurations(block).map(configurationIn);
  if (named.length > 0) return named;
  if (block.keyword !== 'module') return [block.type.replace(/_.*/, '')].filter((name) => name !== 'terraform');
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
  const all = [...module.analysis.project.withCallees(module.model)].map((each) => module.session.moduleOf(each));
  const blocks = all.flatMap((each) => [...each.find('resource'), ...each.find('data')]);
  const isInherited = (name: string): boolean =>
    !name.includes('.') && !module.find('provider').some((block) => configures(block, name));
  return [...new Set(blocks.flatMap(configurationsUsedBy))].filter(isInherited);
}

function requirementsOf(module: Module): Attribute[] {
  return [
    ...module
      .find('terraform')
      .map((settings) => settings.blocks('required_providers'))
      .map((block) => block.attributes()),
  ];
}

function requirementIn(module: Module, name: string): Attribute | undefined {
  return requirementsOf(module).find((each) => each.name === name);
}

function sourceIn(module: Module, name: string): string {
  const written = requirementIn(module, name)?.value.properties().filter({ name: 'source' }).first()?.value.literal;
  return typeof written === 'string' ? written : `hashicorp/${name}`;
}

function pass(target: Target, lines: readonly Fragment[]): void {
  if (lines.length === 0) return;
  const { call } = target.existing ?? {};
  const last = [...(call?.attribute('providers')?.value.properties() ?? [])].at(-1);
  const map = hcl.body`{
    ${lines}
  }`;
  if (last) for (const line of lines) last.insertAfter(line);
  else if (call) call.set('providers', map);
  else target.addMetaArgument(hcl`providers = ${map}`);
}

/** A module finds a provider by its source, and must declare each alias that its call passes. */
function requireProviders(target: Target, names: readonly string[], passed: readonly string[]): void {
  const module = target.existing?.module;
  const entries = names.flatMap((name) => {
    const aliases = passed.filter((each) => each.startsWith(`${name}.`)).map(hcl.raw);
    const entry = module && requirementIn(module, name);
    if (entry) return aliases.length > 0 ? (addAliases(entry.value, aliases), []) : [];
    return hcl.body`${hcl.raw(name)} = {
      source = ${sourceIn(target.caller, name)}
      ${aliases.length > 0 ? hcl`configuration_aliases = [${aliases}]` : undefined}
    }`;
  });
  if (entries.length === 0) return;
  const block = module
    ?.find('terraform')
    .map((settings) => settings.blocks('required_providers'))
    .first();
  if (block) return block.append(hcl.body`${entries}`);
  target.add(
    'terraform',
    hcl.body`terraform {
    required_providers {
      ${entries}
    }
  }`,
  );
}

function addAliases(requirement: Expression, aliases: readonly Fragment[]): void {
  const line = hcl`configuration_aliases = [${aliases}]`;
  const declared = requirement.properties().filter({ name: 'configuration_aliases' }).first()?.value;
  const last = [...requirement.properties()].at(-1);
  if (declared) declared.replaceWith(hcl`[${[...declared.elements(), ...aliases]}]`);
  else if (last) last.insertAfter(line);
  else
    requirement.replaceWith(hcl.body`{
    ${requirement.kind === 'object' ? undefined : hcl`version = ${requirement}`}
    ${line}
  }`);
}
