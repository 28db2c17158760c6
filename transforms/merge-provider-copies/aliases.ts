import {
  type Attribute,
  type Block,
  type Collection,
  type Expression,
  type Fragment,
  hcl,
  type Module,
  type Node,
} from 'tf-codemod';
import { checkVersions, isRefusal, propertyOf } from '#analysis';
import { localName, passedBy, providerBlocks, providerName, usesOfProviders } from './providers.js';

function requiredProviders(module: Module): Collection<Block> {
  return module.find('terraform').map((block) => block.blocks('required_providers'));
}

/** Every alias that a module declares or uses. */
export function aliasesOf(module: Module): Set<string> {
  const declared = module.find('terraform').find('property', { name: 'configuration_aliases' });
  return new Set([
    ...providerBlocks(module).keys(),
    ...[...declared.map(({ value }) => value.elements())].map(({ syntax }) => providerName(syntax)),
    ...usesOfProviders(module).map(([provider]) => provider),
  ]);
}

/** Declares new aliases, and takes out those that are no longer used. */
export function redeclare(module: Module, added: readonly string[], dropped: ReadonlySet<string>, near: Node): void {
  const blocks = providerBlocks(module);
  const proxies = [...dropped].flatMap((alias) => blocks.get(alias) ?? []);
  const { roots } = module.analysis.reachOf(module.model);
  const isTooOld = isRefusal(checkVersions(module, roots, { name: 'configuration_aliases', since: '0.15' }));
  const names = new Set([...added, ...dropped].map(localName));
  const unlisted: Fragment[] = [];
  for (const name of names) {
    const aliases = added.filter((alias) => localName(alias) === name);
    const requirement = requiredProviders(module)
      .map((block) => block.attribute(name))
      .first();
    const list = propertyOf(requirement?.value, 'configuration_aliases')?.value;
    const code = aliases.map((alias) => hcl.raw(alias));
    if (list) relist(list, aliases, dropped);
    else if (aliases.length === 0) continue;
    // Declaring the built-in provider here would make every caller declare it too.
    else if (isTooOld || (name === 'terraform' && !requirement)) {
      for (const alias of aliases) {
        (proxies[0] ?? near).insertBefore(hcl.body`provider ${name} {
            alias = ${alias.slice(name.length + 1)}
          }`);
      }
    } else if (requirement?.value.properties().first()) {
      [...requirement.value.properties()].at(-1)?.insertAfter(hcl`configuration_aliases = [${code}]`);
    } else {
      // With no source, Terraform takes the provider of that name from HashiCorp.
      const version = requirement?.value.literal === undefined ? undefined : hcl`version = ${requirement.value}`;
      const entry = hcl.body`{
          source = ${`hashicorp/${name}`}
          ${version}
          configuration_aliases = [${code}]
        }`;
      if (requirement) requirement.value.replaceWith(entry);
      else unlisted.push(hcl`${hcl.raw(name)} = ${entry}`);
    }
  }
  const replaced = unlisted.length > 0 && module.find('terraform').length === 0 ? proxies[0] : undefined;
  for (const proxy of proxies) if (proxy !== replaced) proxy.remove({ keepComments: true });
  if (unlisted.length === 0) return;
  const required = requiredProviders(module).first();
  const settings = module.find('terraform').first();
  const block = hcl.body`required_providers {
      ${unlisted}
    }`;
  if (required) required.append(hcl.body`${unlisted}`);
  else if (settings) settings.append(block, { apart: settings.children.length > 0 });
  else {
    const whole = hcl.body`terraform {
        ${block}
      }`;
    if (replaced) replaced.replaceWith(whole);
    else near.insertBefore(whole);
  }
}

function relist(list: Expression, added: readonly string[], dropped: ReadonlySet<string>): void {
  const elements = [...list.elements()];
  const gone = elements.filter(({ syntax }) => dropped.has(providerName(syntax)));
  const last = elements.at(-1);
  if (!last) return list.replaceWith(hcl`[${added.map((alias) => hcl.raw(alias))}]`);
  for (const [index, alias] of added.entries()) {
    if (gone[index]) gone[index].replaceWith(alias);
    else last.insertAfter(alias);
  }
  for (const element of gone.slice(added.length)) element.remove({ keepComments: true });
}

/** Has a call pass providers for the new aliases, in place of those that the module no longer has. */
export function repass(call: Block, added: readonly (readonly [string, string])[], gone: readonly Attribute[]): void {
  const last = [...passedBy(call).values()].at(-1);
  const entries = added.map(([alias, provider]) => hcl`${hcl.raw(alias)} = ${hcl.raw(provider)}`);
  for (const entry of gone.slice(entries.length)) entry.remove({ keepComments: true });
  if (!last) {
    const defaults = [...new Set(added.map(([alias]) => localName(alias)))].map((name) => hcl.raw(`${name} = ${name}`));
    // A call with `providers` is not promised the default configurations any more.
    return call.set(
      'providers',
      hcl.body`{
        ${defaults}
        ${entries}
      }`,
    );
  }
  for (const [index, entry] of entries.entries()) {
    if (gone[index]) gone[index].replaceWith(entry);
    else last.insertAfter(entry);
  }
}
