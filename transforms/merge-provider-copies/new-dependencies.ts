// Code that reads a copy which is off depends on nothing, and after the merge it depends on the block that is on.
import type { Block, Refusal } from 'tf-codemod';
import { addTo, dependenciesOf, isDependency, ownConfiguration, referencesFeeding } from '#analysis';
import type { Choices, Chooser } from './choices.js';
import type { Copy, Group } from './groups.js';
import { onSameSide } from './input-tests.js';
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
    return readsOneCopy(
      reader,
      `${reader.address} names only a copy that is off. After the merge, each change of the merged block would put its reads off until the apply.`,
    );
  }
  return undefined;
}

function providerCycle({ copies }: Group, { module, calls }: Chooser): Refusal | undefined {
  for (const [call, passed] of calls) {
    const provider = typeof passed === 'string' ? ownConfiguration(call.module, passed) : undefined;
    if (!provider) continue;
    for (const { attribute } of referencesFeeding(provider, call)) {
      const output = module.block(`output.${attribute}`);
      const reads = output && dependenciesOf(output);
      if (output && copies.some(({ block }) => reads?.has(block.address)))
        return readsOneCopy(
          output,
          `${output.address} reads a copy that is off, and configures the provider that ${call.address} chooses. After the merge that would be a cycle.`,
        );
    }
  }
  return undefined;
}

function readsOneCopy(at: Block, reason: string): Refusal {
  return { code: 'reads-one-copy', reason, hint: 'Take the reference to that copy out, and run again.', at };
}
