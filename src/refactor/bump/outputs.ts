// Gives the reads of a call's outputs their new names.
import type { DependencyReader } from '../../flow/other-states.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Node } from '../../tree/node.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import { overridesOf, readWhole, whyNotFollowed } from '../rename-output.js';
import type { Call } from './calls.js';
import type { Plan } from './plan.js';

/** `dependents` are the readers of the old name in other units, for all the units that move. */
export function planOutput(
  plan: Plan,
  { kind, site, unit }: Call,
  [old, name]: readonly [string, string],
  dependents: readonly DependencyReader[],
): void {
  const rename = (node: DependencyReader['node']): void => {
    const apply = (): void =>
      node.kind === 'reference' ? node.renameAttribute(name) : (node as Attribute).rename(name);
    plan.add({ node, text: name, apply });
  };
  if (kind === 'module') {
    const call = site as Block;
    plan.refuse(readWhole([call], old));
    for (const node of [...call.references().to(old), ...overridesOf([call], old)]) rename(node);
  } else if (kind === 'run') {
    const run = site.top as Block;
    for (const node of run.file.find('reference', { address: `run.${run.name}`, attribute: old })) rename(node);
    for (const node of run.find('reference', { address: `output.${old}` }))
      plan.add({ node, text: name, apply: () => node.retarget(`output.${name}`) });
  }
  for (const reader of dependents.filter(({ dirs }) => unit && dirs.has(unit.dir))) {
    const refusal = whyNotFollowed(reader);
    const hint = 'Bump this unit without --rename-output, apply it, and then change that reader by hand.';
    plan.refuse(refusal && { ...refusal, hint });
    rename(reader.node);
    plan.afterwards.push(
      'Apply the bumped units first: until then, the units that read a renamed output fail to plan.',
    );
  }
}

/** One loop may read the output of several calls of the module, of which some are left out of the bump. */
export function readTogether(call: Block, output: string, bumped: ReadonlySet<Node>): Refusal | undefined {
  const ours = new Set(Array.from(call.references().to(output), ({ syntax }) => syntax));
  for (const other of ours.size > 0 ? call.module.find('module') : []) {
    const at = bumped.has(other)
      ? undefined
      : [...other.references().to(output)].find(({ syntax }) => ours.has(syntax));
    if (!at) continue;
    return {
      code: 'uneditable-reference',
      reason: `The code at ${fileAndLine(at)} also reads ${output} of ${other.address}, which is not being bumped.`,
      hint: 'Bump both calls, or read each by itself, and run again.',
      at,
    };
  }
  return undefined;
}
