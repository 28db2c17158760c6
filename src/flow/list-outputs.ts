// A remote module gets no new output, but another of its outputs may name the item at each position of a list.
import { knownModuleOf } from '../analysis/known-outputs.js';
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import type { Block } from '../tree/block.js';
import { argumentOf } from '../tree/blocks.js';
import type { Expression } from '../tree/expression.js';
import { topLevelBlocks } from '../tree/modules.js';
import { behindLocals } from './locals.js';
import { withSteps } from './selection.js';

/** What names the ids in a list that a remote module returns. */
export interface NamedList {
  /** A word for such a name. */
  readonly noun: string;
  /**
   * For an instance of the call, the lists whose elements at the same position together name an id. There are none
   * where the module counts the resource by a number.
   */
  namesIn(instance: Fragment): Fragment[];
}

/** A collection with one element for each instance of a resource, in the order of the instances. */
interface Listing {
  readonly resource: Block;
  /** `keys` is a list of the instances' keys, and `map` a map by them. */
  readonly form: 'list' | 'keys' | 'map';
  /** The attribute that each element is, if it is one. */
  readonly attribute?: string | undefined;
}

/** The arguments that tell an object from all others of its type, each with a word for it. */
const NAMING_ARGUMENTS = new Map([
  ['name', 'name'],
  ['bucket', 'bucket'],
  ['identifier', 'identifier'],
  ['function_name', 'name'],
  ['domain_name', 'domain'],
  ['cidr_block', 'cidr'],
]);

/** Undefined unless the call is remote, and its code or else the table of known modules shows what names the ids. */
export function listOutputOf(call: Block, name: string): NamedList | undefined {
  if (call.keyword !== 'module' || call.module.callee(call)) return undefined;
  const code = call.module.calleeToRead(call);
  const output = code?.block(`output.${name}`);
  const found = output && namedBySibling(output);
  if (found) return found;
  const known = knownModuleOf(call.module.model, call.address)?.outputs.get(name);
  if (!known?.isGenerated || (code && ![name, ...known.namedBy].every((each) => code.block(`output.${each}`))))
    return undefined;
  return { noun: known.noun, namesIn: (instance) => known.namedBy.map((each) => withSteps(instance, [each])) };
}

function namedBySibling(output: Block): NamedList | undefined {
  const own = listingOf(output);
  if (own?.form !== 'list' || own.attribute === undefined || own.resource.has(own.attribute)) return undefined;
  const siblings = topLevelBlocks(output.module, 'output').flatMap((each) => {
    const listing = each.has('sensitive') ? undefined : listingOf(each);
    return listing?.resource === own.resource ? { ...listing, name: each.name } : [];
  });
  const keyed = siblings.find(({ form }) => form !== 'list');
  if (keyed) {
    const read = (instance: Fragment): Fragment => withSteps(instance, [keyed.name]);
    return {
      noun: 'key',
      namesIn: (instance) => [keyed.form === 'map' ? hcl`keys(${read(instance)})` : read(instance)],
    };
  }
  for (const [argument, noun] of NAMING_ARGUMENTS) {
    const named = own.resource.has(argument) ? siblings.find(({ attribute }) => attribute === argument) : undefined;
    if (named) return { noun, namesIn: (instance) => [withSteps(instance, [named.name])] };
  }
  return undefined;
}

/** `R[*].x`, `values(R)[*].x`, `keys(R)`, and loops over `R` that leave nothing out. */
function listingOf(output: Block): Listing | undefined {
  const value = argumentOf(output, 'value')?.value;
  const node = value && behindLocals(value);
  if (node?.kind === 'for') {
    const resource = node.condition || node.groups ? undefined : resourceIn(node.collection);
    const [key, element] = [node.key?.unwrapped, node.value.unwrapped];
    const isKey = (part: Expression): boolean => part.kind === 'name' && part.root === node.keyName;
    if (!resource) return undefined;
    if (key || isKey(element))
      return resource.has('for_each') && isKey(key ?? element) ? { resource, form: key ? 'map' : 'keys' } : undefined;
    const [step, more] = element.kind === 'name' && element.root === node.valueName ? element.steps : [];
    return { resource, form: 'list', attribute: step?.kind === 'attribute' && !more ? step.name : undefined };
  }
  if (node?.kind === 'call') {
    const resource = node.name === 'keys' ? resourceIn(node.args[0]) : undefined;
    return resource && { resource, form: 'keys' };
  }
  if (node?.kind !== 'reference' && node?.kind !== 'traversal') return undefined;
  const [splat, step, more] = node.steps;
  if (splat?.kind !== 'splat' || step?.kind !== 'attribute' || more) return undefined;
  const operand = node.kind === 'traversal' ? node.operand.unwrapped : undefined;
  const block = node.kind === 'reference' ? node.module.block(node.address) : undefined;
  const counted = block?.keyword === 'resource' && block.has('count') ? block : undefined;
  const resource = operand?.name === 'values' ? resourceIn(operand.elements().first()) : counted;
  return resource && { resource, form: 'list', attribute: step.name };
}

/** The repeated resource that an expression names as a whole. */
function resourceIn(expression: Expression | undefined): Block | undefined {
  const node = expression?.unwrapped;
  const block = node?.kind === 'reference' && node.steps.length === 0 ? node.module.block(node.address) : undefined;
  return block?.keyword === 'resource' && (block.has('count') || block.has('for_each')) ? block : undefined;
}
