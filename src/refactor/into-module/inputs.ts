// The references of the moved code to what stays behind.
import { hcl } from '../../edit/hcl.js';
import { addTo } from '../../model/groups.js';
import { relativePath } from '../../model/paths.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import { runsAtDestroy } from '../../tree/provisioners.js';
import type { Reference } from '../../tree/reference.js';
import type { Refusal } from '../../tree/refusal.js';
import { replaceMergingStrings } from '../keep-layout.js';
import { type Crossing, crossingOf, needsWhole } from './crossing.js';
import { crossesModules, isManaged, removeEntries, type Waits } from './dependencies.js';
import type { Moving } from './moving.js';
import type { Target } from './target.js';
import { declarationFor } from './variable-types.js';

/** These mean the same in every module, or belong to the block itself. */
const STAYS = /^(count|each|self|terraform|tofu)(\.|$)|^path\.(root|cwd)$/;

export function passInputs(change: Change, moving: Moving, target: Target, waits: Waits): Refusal | undefined {
  const references = moving.declarations
    .flatMap((declaration) => [...declaration.find('reference')])
    .filter(({ address }) => !moving.has(address) && !STAYS.test(address));
  const trigger = references.find(({ role }) => role === 'trigger');
  if (trigger) return crossesModules(trigger, 'replace_triggered_by');
  const action = references.find(
    (each) => each.closest('block', { keyword: 'action_trigger' }) && each.address.startsWith('action.'),
  );
  if (action) return crossesModules(action, 'action_trigger');

  const hoisted = hoistDependencies(references, moving, target);
  const passed = references.filter((reference) => !hoisted.has(reference));
  const takenWhole = new Set(
    passed.filter((each) => each.role === 'value' && needsWhole(each)).map(({ address }) => address),
  );
  const mayConvert =
    moving.declarations.every((each) => each.kind === 'block' && !/^(terraform_data|module)$/.test(each.type)) &&
    !passed.some(
      ({ wrapped: { parent } }) =>
        parent?.kind === 'binary' &&
        /^[!=]=$/.test(parent.operator) &&
        parent.children.some(({ kind }) => /^(tuple|object)$/.test(kind)),
    );

  const addresses = new Set(passed.map(({ address }) => address));
  for (const reference of passed) {
    if (reference.address === 'path.module') keepPath(change, reference, target);
    else if (reference.address !== target.address || !readInside(reference, target)) {
      const crossing = crossingOf(reference, takenWhole.has(reference.address));
      const variable = target.variableFor(
        crossing.value,
        namesFor(reference, crossing, addresses),
        declarationFor(reference, crossing, mayConvert),
      );
      if (reference.role === 'dependency') reference.replaceWith(variable);
      else crossing.redirect(variable);
      if (reference.role === 'value' && isManaged(reference)) waits.keepReadTime(reference, variable);
    }
  }
  return undefined;
}

/** A variable keeps its name, so any other value that goes in gives way to it. */
function namesFor({ address }: Reference, { names }: Crossing, passed: ReadonlySet<string>): readonly string[] {
  if (address.startsWith('var.')) return names.slice(0, 1);
  const free = names.filter((name) => !passed.has(`var.${name}`));
  return free.length > 0 ? free : names;
}

/** The call waits for what every one of its blocks waits for. With a data source in it, that would put off the read. */
function hoistDependencies(references: readonly Reference[], moving: Moving, target: Target): Set<Reference> {
  const mayHoist =
    !target.existing && moving.declarations.every((each) => each.kind === 'block' && each.keyword === 'resource');
  const hoisted = references.filter(
    ({ role, address }) =>
      mayHoist && role === 'dependency' && moving.blocks.every((block) => moving.awaits(block, address)),
  );
  const byBlock = new Map<Block | undefined, Reference[]>();
  for (const entry of hoisted) addTo(byBlock, entry.top, entry);
  for (const entries of byBlock.values()) removeEntries(entries);
  const addresses = [...new Set(hoisted.map(({ address }) => address))];
  if (addresses.length > 0) target.addMetaArgument(hcl`depends_on = [${addresses.map(hcl.raw)}]`);
  return new Set(hoisted);
}

/** In a module that is only ever a root, `path.module` is `path.root`. */
function keepPath(change: Change, reference: Reference, target: Target): void {
  const { analysis, model } = target.caller;
  const isOnlyRoot = target.caller.callers().length === 0 && analysis.roots.whyLibrary(model) === undefined;
  if (isOnlyRoot) return reference.retarget('path.root');
  // No variable can be read there, so the path leads back from the new folder.
  if (runsAtDestroy(reference)) {
    const { address } = reference.top as Block;
    for (const module of [target.caller, target.caller.session.folderAt(target.dir)])
      change.expect('updates', { module, address }, { arguments: ['provisioner', 'connection'] });
    return replaceMergingStrings(reference, hcl.string`${hcl`path.module`}/${relativePath(target.dir, model.dir)}`);
  }
  const lines = [hcl`description = "The folder of the calling module."`, hcl`type = string`];
  reference.retarget(target.variableFor('path.module', ['caller_path'], lines));
}

/** Code that read the module from outside is now in it. False if it has to go on reading it through the call. */
function readInside(reference: Reference, { existing }: Target): boolean {
  if (!existing) return false;
  if (reference.role === 'dependency' && reference.attribute === undefined) {
    const [first, ...others] = [...existing.module.find('resource'), ...existing.module.find('module')].map(
      ({ address }) => address,
    );
    if (first === undefined) removeEntries([reference]);
    else reference.replaceWith(first);
    for (const address of others) reference.insertAfter(address);
    return true;
  }
  const output =
    reference.steps[0]?.kind === 'attribute' ? existing.module.block(`output.${reference.attribute}`) : undefined;
  const value = output?.attribute('value')?.value.unwrapped;
  const isPlain = output?.children.every(
    (item) => item.kind === 'attribute' && /^(value|description)$/.test(item.name),
  );
  const isInlined =
    isPlain && value?.kind === 'reference' && reference.role === 'value' && !value.file.model.source.isJson;
  if (!isInlined || (reference.steps.length > 1 && value.steps.some(({ kind }) => kind === 'splat'))) return false;
  reference.upTo(1).replaceWith(value.source);
  return true;
}
