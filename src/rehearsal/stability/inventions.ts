import { declaredType } from '../../analysis/variables.js';
import { joinAddress } from '../../values/address.js';
import { objectValue, stringValue, tupleValue } from '../../values/construct.js';
import { childrenOf, isCollection } from '../../values/contents.js';
import type { Type, Unknown, Value } from '../../values/value.js';
import { declaringModule } from '../evaluation.js';
import { fingerprintOf, UNCOMPARABLE } from '../fingerprints.js';
import type { GraphNode } from '../graph.js';
import { sampleOf } from '../samples.js';
import { MADE_UP, unknownNamed } from '../stand-ins.js';
import type { World } from './scenario.js';

const MADE_UP_ITEMS = [2, 0, 1].map((number) => `${MADE_UP}item-${number}`);

/**
 * Values for the unknowns that keep the instances of some blocks from being known, by their fingerprints. A list gets
 * the keys that state holds, or else items that are made up.
 */
export function inventionsFor(nodes: readonly GraphNode[], world: World): Map<string, Value> {
  const { evaluation } = world.deployed;
  const inventions = new Map(world.inventions);
  for (const node of nodes) {
    for (let block: GraphNode | undefined = node; block; block = block.path.call) {
      for (const module of evaluation.modulesAt(block.path)) {
        const { repeated } = module.instancesOf(block);
        if (repeated?.kind !== 'unknown') continue;
        const stored = world.deployment?.state?.keys(joinAddress(module.address, block.address)) ?? [];
        const keys = stored.filter((key) => typeof key === 'string');
        for (const source of sourcesIn(repeated)) {
          const id = fingerprintOf(source, 'exact');
          if (inventions.has(id)) continue;
          const variable = world.top.node(source.identity?.operation ?? '');
          const type = (variable && declaredType(declaringModule(variable), variable.address)) ?? source.type;
          inventions.set(id, valueOfType(type, id, keys.length > 0 ? keys : MADE_UP_ITEMS));
        }
      }
    }
  }
  return inventions;
}

/** The inputs and attributes that an unknown is computed from. */
function sourcesIn(start: Value): Unknown[] {
  const sources: Unknown[] = [];
  const seen = new Set([start]);
  for (const value of seen) {
    if (value.kind === 'unknown' && isSource(value)) sources.push(value);
    else if (value.kind === 'unknown') for (const operand of value.identity?.operands ?? []) seen.add(operand);
    else if (isCollection(value)) for (const child of childrenOf(value)) seen.add(child);
  }
  return sources;
}

function isSource({ identity }: Unknown): boolean {
  const [operand] = identity?.operands ?? [];
  if (!identity || identity.operation.includes(UNCOMPARABLE)) return false;
  return !operand || (identity.operation.startsWith('.') && operand.kind === 'unknown' && isSource(operand));
}

function valueOfType(type: Type, id: string, keys: readonly string[]): Value {
  if (type.kind !== 'any' && !('element' in type)) return sampleOf(type, 'item');
  const itemType = 'element' in type ? type.element : type;
  const items = keys.map((key, position) => itemOf(itemType, key, `${id}[${position}]`));
  return type.kind === 'map' ? objectValue(items.map((item, each) => [keys[each] as string, item])) : tupleValue(items);
}

/** Any text in an item may be the one that keys it. All else in it is not known, and is unlike that of other items. */
function itemOf(type: Type, key: string, name: string): Value {
  if (type.kind === 'any' || type.kind === 'string' || (type.kind === 'number' && /^\d+$/.test(key)))
    return stringValue(key);
  if (type.kind !== 'object') return unknownNamed(name);
  return objectValue(Array.from(type.attributes, ([each, part]) => [each, itemOf(part, key, `${name}.${each}`)]));
}
