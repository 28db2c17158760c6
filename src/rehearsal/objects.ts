import { addressesIn } from '../model/references.js';
import { tupleValue } from '../values/construct.js';
import { childrenOf, isCollection } from '../values/contents.js';
import type { Value } from '../values/value.js';
import { extractedObjects } from './extracted/objects.js';
import { fingerprintOf, type Typing } from './fingerprints.js';
import type { NodePair, Side } from './impact.js';
import type { Instance } from './instances.js';
import { EXPANDING_PARTS } from './parts.js';
import { type Trial, typingOf } from './trial.js';
import { TRIGGERS } from './units.js';

/** One instance of a resource, data source, output or other block, with those of its arguments that are compared. */
export interface PlannedObject {
  readonly pair: NodePair;
  /** It is compared only with others of its unit. */
  readonly unit: string;
  /** Equal for the two that are the same object. */
  readonly label: string;
  readonly isKnownByArguments: boolean;
  readonly address: string;
  /** False if it stands for instances that are not known. */
  readonly isCertain: boolean;
  readonly typing: Typing;
  readonly arguments: ReadonlyMap<string, Value>;
}

/** These hold values that matter only through their readers. Imports are checked by themselves. */
const NO_OBJECTS = new Set(['variable', 'locals', 'import']);

/** The objects that one side makes of some nodes. Whatever the edits reach in them is evaluated, so errors are found. */
export function objectsOf(trial: Trial, pairs: readonly NodePair[], side: Side): PlannedObject[] {
  const { impact, units } = trial.stage;
  const objects: PlannedObject[] = [];
  for (const pair of pairs) {
    const node = pair[side];
    if (!node || node.keyword === 'import' || (node.declaration.isOneTime && !trial[side].setting.hasImportsFiles))
      continue;
    for (const instance of trial.instancesOf(pair, side)) {
      evaluateParts(instance, impact.reached.get(pair)?.parts ?? []);
      for (const object of extractedObjects(trial, pair, instance, side)) objects.push(object);
      if (
        NO_OBJECTS.has(node.keyword) ||
        node.callee ||
        impact.effects.isNew(node) ||
        impact.effects.has(node, 'forgets')
      )
        continue;
      const { label, address, isCertain } = instance;
      const values = trial.argumentsOf(instance);
      if (trial.deployed && impact.reached.get(pair)?.parts.has(TRIGGERS) && !impact.effects.changes(node, TRIGGERS))
        values.set(TRIGGERS, triggersOf(trial, instance));
      const isKnownByArguments = trial.isKnownByArguments(instance);
      objects.push({
        pair,
        unit: units.idOf(pair),
        label,
        isKnownByArguments,
        address,
        isCertain,
        typing: typingOf(node),
        arguments: values,
      });
    }
  }
  return objects;
}

/** These hold addresses, types or prose, and no values. */
const NOT_EVALUATED = new Set([...EXPANDING_PARTS, 'depends_on', '*', TRIGGERS]);

/** Evaluates some parts of an instance for the errors in them. */
export function evaluateParts(instance: Instance, names: Iterable<string>): void {
  const { node, module } = instance;
  if (node.keyword === 'variable' || node.keyword === 'locals' || node.keyword === 'output') {
    module.valueOf(node.address);
    for (const name of ['validation', 'precondition']) if (node.part(name)) instance.part(name);
  } else if (!node.callee && node.keyword !== 'import') {
    for (const name of names) if (!NOT_EVALUATED.has(name)) instance.part(name);
  }
}

/** What replaces an instance, in a fixed order. An extracted resource may join its parent there. */
function triggersOf({ stage }: Trial, { node, module, bindings }: Instance): Value {
  const list = node.part(TRIGGERS)?.expression;
  const isExtracted = (address: string): boolean =>
    stage.impact.effects.parentOf({ dir: node.dir, address }) !== undefined;
  const entries = (list?.kind === 'tuple' ? list.elements : []).filter(
    (entry) => ![...addressesIn(entry)].some(isExtracted),
  );
  const values = entries.map((entry) =>
    module.evaluation.compute(node, TRIGGERS, () => module.evaluate(entry, bindings)),
  );
  const leaves = values.flatMap((value) => (isCollection(value) ? childrenOf(value) : value));
  const byFingerprint = new Map(leaves.map((leaf) => [fingerprintOf(leaf, 'converted'), leaf]));
  return tupleValue([...byFingerprint.keys()].sort().map((key) => byFingerprint.get(key) as Value));
}
