import type { Deployment } from '../../analysis/deployment.js';
import type { Repetition } from '../../analysis/expansion.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { joinAddress, keySuffix } from '../../values/address.js';
import { addressOf, literalImports, literalInstances } from './literal.js';
import type { IdOutputs } from './outputs.js';
import type { ImportTarget } from './target.js';
import { isRefusal } from '../../tree/refusal.js';

/** One address of the target's module in one root, with its instance in each deployment that has it. */
export interface Placement {
  readonly instances: readonly [ModuleInstance, ...ModuleInstance[]];
  /** Some deployment of the root has no such instance, or may have none. */
  readonly mayLack: boolean;
}

/** The block that imports every instance, whatever the values of a deployment are. */
export function generalBlock(target: ImportTarget, { instances, mayLack }: Placement, outputs: IdOutputs): Fragment {
  const [{ address = '', link }] = instances;
  const to = hcl.raw(joinAddress(address, target.block.address));
  const positions = (count: Fragment | undefined): Fragment => hcl`{ for index in range(${count}) : index => index }`;
  if (!link && !target.recorded) {
    if (target.kind === 'single')
      return importBlock(to, target.idWith(), target.repeat && hcl`toset(${target.repeat} ? ["enabled"] : [])`);
    if (target.kind === 'for_each') return importBlock(hcl`${to}[each.key]`, target.idWith(), target.repeat);
    return importBlock(hcl`${to}[each.value]`, target.idWith({ index: 'each.value' }), positions(target.repeat));
  }
  const { code, isListed } = outputs.readBy(instances, mayLack);
  if (target.kind === 'for_each') return importBlock(hcl`${to}[each.key]`, hcl`each.value`, code);
  if (target.kind === 'count')
    return importBlock(hcl`${to}[each.value]`, hcl`${code}[each.value]`, positions(hcl`length(${code})`));
  if (!isListed) return importBlock(to, code);
  if (!mayLack && !target.isSwitched) return importBlock(to, hcl`${code}[0]`);
  return importBlock(to, hcl`each.value`, hcl`toset(${code})`);
}

/** A block for each instance, for a release without `for_each`; undefined unless all deployments have the same ones. */
export function keyedBlocks(
  target: ImportTarget,
  { instances, mayLack }: Placement,
  outputs: IdOutputs,
): Fragment[] | undefined {
  const [instance] = instances;
  const all = instances.map((each) => literalInstances(target, each));
  const repetitions = agreed(all, mayLack, ({ key }) => key);
  if (!repetitions || repetitions.length === 0) return repetitions && [];
  const ids = (instance.link || target.recorded) && outputs.readBy(instances, false).code;
  const isSet = target.isSet(instance.deployed ?? instance);
  const idOf = ({ key }: Repetition): Fragment => {
    if (ids) return hcl`${ids}${hcl.raw(keySuffix(key))}`;
    const literal = render(hcl`${key}`);
    return target.idWith({
      index: literal,
      key: literal,
      value: isSet ? literal : render(hcl`${target.repeat}[${key}]`),
    });
  };
  return repetitions.map((each) => importBlock(hcl.raw(addressOf(target, instance, each)), idOf(each)));
}

/** Blocks with literal ids; undefined unless the ids are known, and the same in all deployments. */
export function literalBlocks(target: ImportTarget, { instances, mayLack }: Placement): Fragment[] | undefined {
  const all = instances.map((each) => literalImports(target, each));
  const imports = agreed(all, mayLack, (each) => each);
  const blocks = imports?.flatMap(({ to, id }) =>
    id.every((part) => typeof part === 'string') ? importBlock(hcl.raw(to), hcl`${id.join('')}`) : [],
  );
  return blocks?.length === imports?.length ? blocks : undefined;
}

export function deploymentsOf({ instances }: Placement): Deployment[] {
  return instances.flatMap(({ deployment }) => deployment ?? []);
}

/** The one list that every deployment has. One that lacks the module has an empty list. */
function agreed<Item>(
  lists: readonly (readonly Item[] | object)[],
  mayLack: boolean,
  identify: (item: Item) => unknown,
): readonly Item[] | undefined {
  if (lists.some(isRefusal)) return undefined;
  const known = [...lists, ...(mayLack ? [[]] : [])] as (readonly Item[])[];
  return new Set(known.map((list) => JSON.stringify(list.map(identify)))).size === 1 ? known[0] : undefined;
}

function importBlock(to: Fragment, id: Fragment, forEach?: Fragment): Fragment {
  return hcl.body`import {
      ${forEach && hcl`for_each = ${forEach}`}
      to = ${to}
      id = ${id}
    }`;
}
