// The references to the moved code from what stays behind.
import { hcl } from '../../edit/hcl.js';
import { guardNewOutput } from '../../migrate/new-outputs.js';
import { addTo } from '../../model/groups.js';
import type { Change } from '../../tree/change.js';
import type { Node } from '../../tree/node.js';
import type { Reference } from '../../tree/reference.js';
import type { Refusal } from '../../tree/refusal.js';
import { crossingOf, needsWhole } from './crossing.js';
import { crossesModules, isManaged, removeEntries, type Waits } from './dependencies.js';
import { addressOf, type Moving } from './moving.js';
import type { Target } from './target.js';

export function passOutputs(change: Change, moving: Moving, target: Target, waits: Waits): Refusal | undefined {
  const references = moving.declarations
    .flatMap((declaration) => [...target.caller.references(addressOf(declaration))])
    .filter((reference) => !moving.holds(reference));
  const takenWhole = new Set(
    references.filter((each) => each.role === 'value' && needsWhole(each)).map(({ address }) => address),
  );
  const waitingForAll = new Map<Node | undefined, Reference[]>();

  for (const reference of references) {
    const { role, address } = reference;
    const argument = reference.closest('attribute')?.name;
    if (role === 'trigger' || argument === 'expect_failures') return crossesModules(reference, argument as string);
    if (role === 'import' || role === 'test-target') {
      reference.retarget(`${target.address}.${address}`);
      // An import into a module takes its provider from the resource.
      if (role === 'import') reference.top?.attribute('provider')?.remove({ keepComments: true });
    } else if (role === 'dependency' && reference.top === target.existing?.call) {
      return cycleThrough(reference, target);
    } else if (role === 'dependency' && mayWaitForAll(reference, moving, target)) {
      addTo(waitingForAll, reference.top, reference);
    } else {
      const refusal = target.existing && guardNewOutput(change, target.existing.module);
      if (refusal) return refusal;
      const crossing = crossingOf(reference, takenWhole.has(address));
      const output = target.outputFor(
        crossing.value,
        crossing.names,
        address.startsWith('ephemeral.') ? [hcl`ephemeral = true`] : [],
      );
      if (role === 'dependency') reference.replaceWith(output);
      else crossing.redirect(output);
      if (role === 'value' && isManaged(reference)) waits.keepReadTime(reference, output);
    }
  }
  for (const [first, ...others] of waitingForAll.values()) {
    first?.replaceWith(target.address);
    removeEntries(others);
  }
  for (const declaration of moving.declarations)
    change.expect(
      'renames',
      { module: target.caller, address: addressOf(declaration) },
      { to: `${target.address}.${addressOf(declaration)}` },
    );
  return undefined;
}

/** To wait for the whole module is harmless for a resource or an output that nothing in the module waits for. */
function mayWaitForAll({ top }: Reference, moving: Moving, target: Target): boolean {
  if (target.existing || !top || !/^(resource|output)$/.test(top.keyword)) return false;
  return !moving.declarations.some((declaration) => moving.awaits(declaration, top.address));
}

/** Everything in a module waits for what its call waits for. */
export function cycleThrough(entry: Reference, target: Target): Refusal {
  return {
    code: 'cycle',
    reason: `${target.address} waits for ${entry.address}, which is or depends on a block that would be inside it. That would be a cycle.`,
    hint: `Move that depends_on to the blocks in the module that need it, and run again.`,
    at: entry,
  };
}
