import type { Attribute, Block, Context, Module, Node, Refusal } from 'tf-codemod';
import { cached, type Deployment, siteRefusal } from '#analysis';
import { kindsOf } from './collections.js';
import { doubtAbout, type Key, missingFrom, turnsOf, unionOf } from './deployed-keys.js';
import { candidatesIn, sinksOf } from './ordered.js';
import type { Pin } from './pinned-form.js';
import type { Options } from './schema.js';
import { testimonyOf } from './state.js';
import { type Walk, walksBehind } from './walks.js';

/** The walks that would reshuffle a block, and the names of its arguments and nested blocks that they feed. */
export interface Fault {
  readonly walks: readonly (Walk | Pin)[];
  readonly names: ReadonlySet<string>;
}

/** With no keys there is nothing to keep. A pinned order is at fault only once we see keys that it lacks. */
function needsPin(walk: Walk | Pin): boolean {
  if (walk.kind === 'sort') return true;
  const { known, refusal } = turnsOf(walk);
  if (walk.kind === 'pinned') return missingFrom(walk, known).length > 0;
  return refusal !== undefined || known.some(({ keys }) => keys.length > 0);
}

const faults = new WeakMap<object, Map<Module, Map<Block, Fault>>>();

export function faultsOf(module: Module, context: Context<Options>): Map<Block, Fault> {
  const byModule = cached(faults, context, () => new Map<Module, Map<Block, Fault>>());
  return cached(byModule, module, () => {
    const found = new Map<Block, Fault>();
    for (const block of candidatesIn(module, context)) {
      const walks = new Map<Node, Walk | Pin>();
      const names = new Set<string>();
      for (const { name, demand, dynamic } of sinksOf(block, context)) {
        for (const walk of walksBehind(demand, dynamic).filter(needsPin)) {
          walks.set(walk.node, walk);
          names.add(name);
        }
      }
      if (walks.size > 0) found.set(block, { walks: [...walks.values()], names });
    }
    return found;
  });
}

/** A pin in the base value would have no effect, and an override file cannot declare the new locals. */
function overriddenLocal(node: Node): Refusal | undefined {
  const local = node.closest('local');
  const last = local && node.module.model.declarations(`local.${local.name}`).at(-1);
  if (last?.file.role !== 'override') return undefined;
  const at = node.module.nodeOf<Attribute>(last);
  return {
    code: 'override-file',
    reason: `${at.file.path} overrides ${last.address}, so its order cannot be pinned.`,
    hint: 'Merge the override into the local value, or move it aside, and run again.',
    at,
  };
}

/** `10`, `20`, or `01-build`, `02-test`: numbers of one width that are there to be sorted by. */
function areRanks(keys: readonly Key[]): boolean {
  const ranks = keys.map((key) => /^(\d{1,4})(?:$|([-_ ])\p{L})/u.exec(String(key)));
  const isRank = (rank: RegExpExecArray | null): boolean => {
    const [, digits = '', separator] = rank ?? [];
    return digits.length === ranks[0]?.[1]?.length && (separator !== undefined || /^(0\d*|\d|\d*0)$/.test(digits));
  };
  return keys.length > 1 && ranks.every(isRank);
}

/** Why a walk cannot be pinned. `confirmed` are the deployments whose state holds just what the code gives. */
export function doubtAboutPin(walk: Walk | Pin, confirmed: ReadonlySet<Deployment | undefined>): Refusal | undefined {
  const { known, refusal } = turnsOf(walk);
  const doubt =
    siteRefusal(walk.node) ??
    overriddenLocal(walk.node) ??
    refusal ??
    doubtAbout(walk, known, ({ instance }) => confirmed.has(instance.deployment));
  if (doubt || walk.kind === 'pinned' || kindsOf(walk.collection).has('set') || !areRanks(unionOf(known))) return doubt;
  return {
    code: 'sorted-again',
    reason:
      'The keys are numbered, so a new key is meant to go between the others, and a pinned order would put it last.',
    hint: 'If the order need not follow the numbers, key the map by names, and run again.',
    at: walk.collection,
  };
}

export function refusalOf(site: Block, { walks, names }: Fault): Refusal | undefined {
  const { confirmed, contradiction } = testimonyOf(site, names);
  for (const walk of walks) {
    if (walk.kind === 'sort') {
      return {
        code: 'sorted-again',
        reason:
          'sort() asks for this order, so a new key is meant to go between the others, and a pinned order would put it last.',
        hint: 'If the order need not stay sorted, drop sort() from a list of keys and run again, or write the list out as it is deployed.',
        at: walk.node,
      };
    }
    const doubt = doubtAboutPin(walk, confirmed);
    if (doubt) return doubt;
  }
  if (contradiction === undefined) return undefined;
  return {
    code: 'state-disagrees',
    reason: `State holds another number of items in ${contradiction} than the code gives, so the code's keys are not the deployed ones.`,
    hint: 'If the order is pinned already, apply first. If not, take back the edit that is not applied, run again, and then redo it.',
  };
}
