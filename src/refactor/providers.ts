// The edits that give a module other provider configurations: in its requirements, and in the calls of it.
import type { Code, Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { checkVersions } from '../migrate/evidence.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import {
  aliasListOf,
  configurationIn,
  passedProviders,
  providerBlocks,
  providerOf,
  requirementIn,
} from '../tree/providers.js';
import { isRefusal } from '../tree/refusal.js';

/** The module's name for a configuration, and its caller's. */
export type PassedProvider = readonly [inner: string, outer: string];

export function providersMap(passed: readonly PassedProvider[]): Fragment {
  return hcl.body`{
    ${passed.map(entryFor)}
  }`;
}

/** Adds entries to a call's `providers`, and removes those that they replace. */
export function passProviders(
  call: Block,
  passed: readonly PassedProvider[],
  replaced: readonly Attribute[] = [],
): void {
  const last = [...passedProviders(call).values()].at(-1);
  if (last) exchange(replaced, passed.map(entryFor), last);
  else call.set('providers', providersMap(passed));
}

function entryFor([inner, outer]: PassedProvider): Fragment {
  return hcl.raw(`${inner} = ${outer}`);
}

/** New items take the places of those that go, and any more follow the last. */
function exchange(removed: readonly Node[], added: readonly Code[], last: Node): void {
  for (const [index, code] of added.entries()) {
    if (removed[index]) removed[index].replaceWith(code);
    else last.insertAfter(code);
  }
  for (const item of removed.slice(added.length)) item.remove({ keepComments: true });
}

export interface Requirement {
  readonly name: string;
  /** By default HashiCorp's provider of that name, as for Terraform. An entry that has a source keeps it. */
  readonly source?: string;
  readonly aliases: readonly string[];
  readonly droppedAliases?: readonly string[];
}

/**
 * Has a module's `required_providers` list these providers and aliases. If the module has no `terraform` block, or does
 * not exist yet, it gives the block for you to place.
 */
export function requireProviders(
  module: Module | undefined,
  requirements: readonly Requirement[],
): Fragment | undefined {
  const entries: Fragment[] = [];
  for (const wanted of requirements) {
    const existing = module && requirementIn(module, wanted.name);
    if (existing) updateAliases(existing, wanted);
    else entries.push(hcl`${hcl.raw(wanted.name)} = ${requirementObject(wanted)}`);
  }
  if (entries.length === 0) return undefined;
  const settings = module?.find('terraform');
  const required = settings?.map((each) => each.blocks('required_providers')).first();
  const first = settings?.first();
  const block = hcl.body`required_providers {
      ${entries}
    }`;
  if (!first) {
    return hcl.body`terraform {
        ${block}
      }`;
  }
  if (required) required.append(hcl.body`${entries}`);
  else first.append(block, { apart: first.children.length > 0 });
  return undefined;
}

function requirementObject({ name, source = `hashicorp/${name}`, aliases }: Requirement, version?: Node): Fragment {
  return hcl.body`{
    source = ${source}
    ${version && hcl`version = ${version}`}
    ${aliases.length > 0 ? hcl`configuration_aliases = [${aliases.map(hcl.raw)}]` : undefined}
  }`;
}

function updateAliases(requirement: Attribute, wanted: Requirement): void {
  const { aliases, droppedAliases = [] } = wanted;
  const list = aliasListOf(requirement);
  const listed = [...(list?.elements() ?? [])];
  const lastListed = listed.at(-1);
  const dropped = listed.filter((alias) => droppedAliases.includes(configurationIn(alias)));
  if (lastListed) return exchange(dropped, aliases, lastListed);
  if (aliases.length === 0) return;

  const { value } = requirement;
  const lastProperty = [...value.properties()].at(-1);
  const code = hcl`[${aliases.map(hcl.raw)}]`;
  if (list) list.replaceWith(code);
  else if (lastProperty) lastProperty.insertAfter(hcl`configuration_aliases = ${code}`);
  else value.replaceWith(requirementObject(wanted, value.kind === 'object' ? undefined : value));
}

/** Declares new aliases in a module, in place of others. Any new block goes where an old one stood, or else before `near`. */
export function replaceAliases(module: Module, added: readonly string[], dropped: readonly string[], near: Node): void {
  const proxies = dropped.flatMap((alias) => providerBlocks(module, alias));
  const requirements: Requirement[] = [];
  for (const name of new Set([...added, ...dropped].map(providerOf))) {
    const aliases = added.filter((alias) => providerOf(alias) === name);
    const existing = requirementIn(module, name);
    if (aliasListOf(existing) || (aliases.length > 0 && !needsProxyBlocks(module, name))) {
      requirements.push({ name, aliases, droppedAliases: dropped });
      continue;
    }
    for (const alias of aliases) {
      (proxies[0] ?? near).insertBefore(hcl.body`provider ${name} {
          alias = ${alias.slice(name.length + 1)}
        }`);
    }
  }
  const settings = requireProviders(module, requirements);
  if (settings && proxies.length === 0) near.insertBefore(settings);
  else if (proxies[0]) exchange(proxies, settings ? [settings] : [], proxies[0]);
}

/** Whether an alias must be declared with an empty `provider` block, and not in `configuration_aliases`. */
function needsProxyBlocks(module: Module, provider: string): boolean {
  // To require the built-in provider would make every caller require it too.
  if (provider === 'terraform' && !requirementIn(module, provider)) return true;
  const { roots } = module.analysis.reachOf(module.model);
  return isRefusal(checkVersions(module, roots, { name: 'configuration_aliases', since: '0.15' }));
}
