// The `moved` and `removed` blocks that a transform asks for by address.
import type { Feature } from '../analysis/language-features.js';
import { ParseError } from '../syntax/diagnostics.js';
import { parseExpression } from '../syntax/parser.js';
import type { Change, Located } from '../tree/change.js';
import { offLimitsRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import { isRefusal, type Refusal } from '../tree/refusal.js';
import { formatAddress, joinAddress, type Segment, segmentsOf } from '../values/address.js';
import { UNMARKED } from '../values/marks.js';
import { checkVersions } from './evidence.js';
import { planMoves } from './moves.js';

export const REMOVED: Feature = { name: 'removed blocks with destroy = false', since: '1.7', sinceOpenTofu: '1.10' };

export function placeRequestedMoves(change: Change): void {
  for (const { from, to } of change.moveRequests) {
    const ends = inOneModule(from, to);
    if (isRefusal(ends)) return change.refuse(ends);
    const { module, ...move } = ends;
    const feature = featureForTypes(segmentsIn(move.from), segmentsIn(move.to));
    if (feature && module.analysis.options.stateCommands) return change.refuse(NO_COMMAND);
    if (feature && !module.analysis.options.undeployed) requireFeature(change, module, feature);
    change.addMoves(planMoves(module, () => ({ moves: [move], evidence: UNMARKED })));
  }
  for (const { module, address } of change.forgotten) {
    const segments = segmentsIn(address);
    if (segments.some(({ key }) => key !== undefined))
      throw new TypeError(`A removed block takes no instance key, and ${address} has one.`);
    if (module.analysis.options.undeployed) continue;
    const blocked = offLimitsRefusal(module.analysis, module.model.dir);
    if (blocked) return change.refuse(blocked);
    requireFeature(change, module, REMOVED);
    change.additions.push({ file: 'moves', holder: module.model, code: removedBlock(formatAddress(segments)) });
  }
}

export function removedBlock(address: string): string {
  return `removed {\n  from = ${address}\n\n  lifecycle {\n    destroy = false\n  }\n}`;
}

/** Refuses the change if the module's code admits no release with a feature, and warns if it admits some without. */
export function requireFeature(change: Change, module: Module, feature: Feature): void {
  const result = checkVersions(module, module.analysis.reachOf(module.model).roots, feature);
  if (isRefusal(result)) change.refuse(result);
  else for (const warning of result) change.warn(warning);
}

function segmentsIn(address: string): readonly Segment[] {
  try {
    const segments = segmentsOf(parseExpression(address));
    if (segments && !/^(var|local|output)\./.test(segments.at(-1)?.name ?? '')) return segments;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
  }
  throw new TypeError(`${JSON.stringify(address)} is not the address of a resource or a module call.`);
}

const NO_COMMAND: Refusal = {
  code: 'move-across-types',
  reason: 'The rewrite moves an object to another resource type, which `state mv` cannot do.',
  hint: 'Run without --state-commands, so that a moved block does it.',
};

/** What a move needs if it changes the resource's type. */
function featureForTypes(from: readonly Segment[], to: readonly Segment[]): Feature | undefined {
  const [before, after] = [from, to].map((segments) => segments.at(-1)?.name.replace(/\.[^.]*$/, ''));
  if (before === after) return undefined;
  if (before === 'module' || after === 'module')
    throw new TypeError('A move cannot lead between a resource and a module call.');
  return after === 'terraform_data'
    ? { name: 'moves from another resource type to terraform_data', since: '1.9' }
    : { name: 'moves between resource types', since: '1.8' };
}

/** Both ends as the nearest module above the two has them. */
function inOneModule(from: Located, to: Located): { module: Module; from: string; to: string } | Refusal {
  const targets = addressesAbove(to);
  for (const [module, source] of addressesAbove(from)) {
    const target = targets.get(module);
    if (target !== undefined) return { module, from: source, to: target };
  }
  return {
    code: 'move-across-modules',
    reason: `${from.address} in the module ${from.module.path} would move to ${to.address} in the module ${to.module.path}, and no one module call with a single instance leads from a common caller to each.`,
    hint: 'Give the move as two addresses of one module, with the calls and their keys written out.',
  };
}

/** An address as its own module has it, and then as each caller does, for as long as there is just one way to it. */
function addressesAbove({ module, address }: Located): Map<Module, string> {
  const addresses = new Map([[module, address]]);
  for (const [inner, each] of addresses) {
    const [call, ...others] = inner.callers();
    const { roots } = inner.analysis;
    const isOnlyUse = others.length === 0 && roots.of(inner.model).length === 0 && !roots.whyLibrary(inner.model);
    if (call && isOnlyUse && !call.module.model.repetition(call.address) && !addresses.has(call.module))
      addresses.set(call.module, joinAddress(call.address, each));
  }
  return addresses;
}
