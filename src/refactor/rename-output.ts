import { attributeReads } from '../flow/attribute-reads.js';
import { readersInOtherStates, type StateReader } from '../flow/other-states.js';
import { libraryRefusal } from '../migrate/evidence.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Change } from '../tree/change.js';
import type { Node } from '../tree/node.js';
import { testRunsOf } from '../tree/readers.js';
import type { Reference } from '../tree/reference.js';
import { listed, type Refusal } from '../tree/refusal.js';
import { expectUpdateAt } from './expected-updates.js';
import { nameTaken } from './name-taken.js';

/** Renames outputs of one name in some modules, with the code that reads them in callers, tests and other states. */
export function renameOutputs(change: Change, outputs: readonly Block[], name: string): void {
  for (const output of outputs) {
    const refusal =
      nameTaken(change, output, `output.${name}`) ??
      readOutOfSight(output) ??
      readWhole(output.module.callers(), output.name);
    if (refusal) return change.refuse(refusal);
    output.rename(name);
    for (const reference of output.references()) {
      if (reference.address === output.address) reference.retarget(`output.${name}`);
      else reference.renameAttribute(name);
    }
    for (const reference of readsOfRuns(output)) reference.renameAttribute(name);
    for (const property of overridesOf(output.module.callers(), output.name)) property.rename(name);
    change.expect('renames', output, { to: `output.${name}` });
  }

  const readers = readersInOtherStates(
    outputs.map(({ module }) => module),
    outputs[0]?.name ?? '',
  );
  const refusal = readers.map(whyNotFollowed).find(Boolean);
  if (refusal) return change.refuse(refusal);
  for (const { node } of readers) {
    if (node.kind === 'reference') node.renameAttribute(name);
    else (node as Attribute).rename(name);
    expectUpdateAt(node, change);
  }
  if (readers.length > 0)
    change.note(
      `It is read from its state in ${listed(
        readers.map(({ node }) => node.file.path),
        10,
      )}. Apply this root first: until then, those fail to plan.`,
    );
}

function readOutOfSight({ module, address }: Block): Refusal | undefined {
  const { roots, options } = module.analysis;
  const why = roots.whyLibrary(module.model);
  if (why === undefined || options.undeployed || (options.allCallersHere && !roots.possibleCallerOf(module.model)))
    return undefined;
  return libraryRefusal(
    module,
    `This module ${why}. Callers that are out of sight may read ${address} by its old name.`,
    'Otherwise add the new output beside the old one.',
  );
}

/** Why an output of some calls cannot get another name, if code takes one of them whole. */
export function readWhole(calls: Iterable<Block>, name: string): Refusal | undefined {
  const references = [...calls].flatMap((call) => [...call.references().filter({ role: 'value' })]);
  const at = references.find((reference) => attributeReads(reference).isWhole);
  return (
    at && {
      code: 'module-read-whole',
      reason: `${at.file.path}:${at.line} hands on ${at.address} whole, so what gets it would no longer find ${name} there.`,
      hint: 'Make it name the outputs that it needs, and run again.',
      at,
    }
  );
}

/** A later run of a test reads an earlier one's outputs as `run.setup.name`. */
function readsOfRuns({ module, name }: Block): Reference[] {
  return testRunsOf(module.analysis.project, module.model)
    .map((run) => module.nodeOf<Block>(run))
    .flatMap((run) => [...run.file.find('reference', { address: `run.${run.name}`, attribute: name })]);
}

/** A test's `override_module` gives a module's outputs by name. */
export function overridesOf(calls: Iterable<Block>, name: string): Attribute[] {
  return [...calls]
    .flatMap((call) => [...call.references().filter({ role: 'test-target' })])
    .filter(({ steps }) => steps.every(({ kind }) => kind === 'index'))
    .flatMap((target) => [
      ...(target
        .closest('block', { keyword: 'override_module' })
        ?.attribute('outputs')
        ?.value.properties()
        .filter({ name }) ?? []),
    ]);
}

/** Why a reader in another state cannot just be given an output's new name. */
export function whyNotFollowed({ node, takesAll, isCertain }: StateReader): Refusal | undefined {
  const refusal = (predicate: string): Refusal => ({
    code: 'read-by-another-state',
    reason: `${node.file.path}:${node.line} ${predicate}.`,
    hint: 'Add the new output beside the old one and apply it. Then change that reader, and delete the old output.',
    at: node,
  });
  if (!isCertain) return refusal("may read this output, but nothing shows that it reads this root's state alone");
  if (takesAll) return refusal("takes all the outputs of this root's state, under their names");
  return hasFallback(node)
    ? refusal('reads this output from state with a fallback, which it would use until this root is applied')
    : undefined;
}

/** `mock_outputs` count only while a state has no outputs at all, unless they are merged with it. */
function hasFallback(node: Node): boolean {
  if (node.kind !== 'property')
    return node.closest('call', { name: ['try', 'can'] }) !== undefined || (node as Reference).name === 'lookup';
  const strategy =
    node.top?.attribute('mock_outputs_merge_strategy_with_state') ??
    node.top?.attribute('mock_outputs_merge_with_state');
  return (
    node.top?.keyword !== 'dependency' ||
    (strategy !== undefined && ![false, 'no_merge'].includes(strategy.value.literal as string))
  );
}
