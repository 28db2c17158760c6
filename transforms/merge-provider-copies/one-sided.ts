// Code that reads a copy which is off depends on nothing, and after the merge it depends on the block that is on.
import type { Block, Reference, Refusal } from 'tf-codemod';
import { addTo, isDependency } from '#analysis';
import { dependenciesOf } from '../shared/expressions.js';
import type { Choices, Chooser } from './choices.js';
import { type Copy, type Group, onSameSide } from './groups.js';
import { providerBlocks } from './providers.js';
import { switchesOf } from './switches.js';

/** Why that new dependency would do harm. */
export function harmfulDependency(group: Group, chooser: Chooser, choices: Choices): Refusal | undefined {
  return postponedRead(group, choices) ?? providerCycle(group, chooser);
}

/** A data source is read only at apply time while a resource that it names has a change pending. */
function postponedRead({ copies }: Group, choices: Choices): Refusal | undefined {
  if (copies[0].block.keyword !== 'resource') return undefined;
  const read = new Map<Block, Copy[]>();
  for (const copy of copies) {
    for (const reference of copy.block.module.ownReferences(copy.block.address)) {
      const { top } = reference;
      if (top?.keyword === 'data' || (top?.keyword === 'module' && isDependency(reference))) addTo(read, top, copy);
    }
  }
  for (const [reader, sides] of read) {
    const isOffWithThem = switchesOf(reader).some((own) => sides.some((copy) => onSameSide(own, copy.switch)));
    if (isOffWithThem || [...choices.values()].every((chosen) => sides.includes(chosen))) continue;
    return oneSided(
      reader,
      `${reader.address} names only a copy that is off. After the merge, each change of the merged block would put its reads off until the apply.`,
    );
  }
  return undefined;
}

function providerCycle({ copies }: Group, { module, calls }: Chooser): Refusal | undefined {
  for (const [call, passed] of calls) {
    const provider = typeof passed === 'string' ? providerBlocks(call.module).get(passed) : undefined;
    if (!provider) continue;
    const needed = dependenciesOf(call.module, provider.syntax);
    const configures = (reference: Reference): boolean =>
      reference.top === provider ||
      needed.has(`local.${reference.closest('local')?.name}`) ||
      needed.has(reference.top?.address ?? '');
    for (const { attribute } of call.references().filter(configures)) {
      const output = module.block(`output.${attribute}`);
      const reads = output && dependenciesOf(module, output.syntax);
      if (output && copies.some(({ block }) => reads?.has(block.address)))
        return oneSided(
          output,
          `${output.address} reads a copy that is off, and configures the provider that ${call.address} chooses. After the merge that would be a cycle.`,
        );
    }
  }
  return undefined;
}

function oneSided(at: Block, reason: string): Refusal {
  return { code: 'reads-one-copy', reason, hint: 'Take the reference to that copy out, and run again.', at };
}
