// Tells a partial plan from a whole one. No plan records its flags, and only Terraform 1.8 and later say whether it is
// `complete`, which they also say of `-refresh-only`. But a whole plan has an entry for every instance and output,
// even one that does not change, so each one that exists and has none was left out.
import { joinAddress, keySuffix } from '../values/address.js';
import { isCollection, type JsonObject, objectOf, objectsIn } from './json.js';
import { canonical, withoutKeys } from '../values/address-text.js';

/** What a partial plan does not cover. */
export interface Omissions {
  /** The addresses that are known to be left out. There may be others. */
  readonly omitted: readonly string[];
}

const MAX_NAMED = 5;

/** Undefined if nothing shows the plan to be partial. Throws PlanError. */
export function omissionsOf(plan: JsonObject): Omissions | undefined {
  const deferred = objectsIn(plan.deferred_changes).map((entry) => objectOf(entry.resource_change));
  // A deferred change is a surprise of its own, and its address may stand for any number of instances.
  if (deferred.length > 0) return undefined;
  const planned = new Set(objectsIn(plan.resource_changes).map(({ address }) => canonical(String(address))));
  const plannedBlocks = new Set([...planned].map(withoutKeys));
  const deployed = instancesIn(objectOf(objectOf(objectOf(plan.prior_state).values).root_module));
  const deployedBlocks = new Set(deployed.map(withoutKeys));
  const root = objectOf(objectOf(plan.configuration).root_module);
  const outputs = objectOf(plan.output_changes);
  const omitted = [
    ...deployed.filter((address) => !planned.has(canonical(address))),
    ...blocksWithInstances(root, [...plannedBlocks]).filter(
      (block) => !plannedBlocks.has(block) && !deployedBlocks.has(block),
    ),
    ...Object.keys(objectOf(root.outputs)).flatMap((name) => (Object.hasOwn(outputs, name) ? [] : `output.${name}`)),
  ];
  return omitted.length > 0 || plan.complete === false ? { omitted: [...new Set(omitted)] } : undefined;
}

export function describeOmissions({ omitted }: Omissions): string {
  const more = omitted.length > MAX_NAMED ? ` and ${omitted.length - MAX_NAMED} more` : '';
  const what = omitted.length > 0 ? ` It leaves out ${omitted.slice(0, MAX_NAMED).join(', ')}${more}.` : '';
  return `The plan is partial, so it does not show what a whole plan would destroy.${what}`;
}

/** The managed instances of a state. Terraform 0.12 leaves the module and the key out of their `address`. */
function instancesIn(root: JsonObject): string[] {
  const modules = [root];
  for (const module of modules) for (const child of objectsIn(module.child_modules)) modules.push(child);
  return modules.flatMap((module) =>
    objectsIn(module.resources)
      .filter(({ mode }) => mode === 'managed')
      .map(({ type, name, index }) => {
        const key = typeof index === 'string' || typeof index === 'number' ? index : undefined;
        const within = typeof module.address === 'string' ? module.address : '';
        return joinAddress(within, `${String(type)}.${String(name)}${keySuffix(key)}`);
      }),
  );
}

/**
 * The managed resources that are sure to have an instance. A block that shows no `count` or `for_each` is not one of
 * them: the plan shows neither `for_each = toset([])` nor OpenTofu's `enabled = false`.
 */
function blocksWithInstances(root: JsonObject, plannedBlocks: readonly string[]): string[] {
  const blocks: string[] = [];
  const modules = [{ prefix: '', module: root }];
  for (const { prefix, module } of modules) {
    for (const resource of objectsIn(module.resources)) {
      if (resource.mode === 'managed' && isSureToRepeat(resource)) blocks.push(prefix + String(resource.address));
    }
    for (const [name, call] of Object.entries(objectOf(module.module_calls))) {
      const inner = `${prefix}module.${name}.`;
      if (isSureToRepeat(objectOf(call)) || plannedBlocks.some((block) => block.startsWith(inner)))
        modules.push({ prefix: inner, module: objectOf(objectOf(call).module) });
    }
  }
  return blocks;
}

function isSureToRepeat(block: JsonObject): boolean {
  const collection = objectOf(block.for_each_expression).constant_value;
  return (
    Number(objectOf(block.count_expression).constant_value) > 0 ||
    (isCollection(collection) && Object.keys(collection).length > 0)
  );
}
