import type { Bindings } from '../analysis/evaluator/evaluate.js';
import { stepsOf } from '../model/references.js';
import type { Expression } from '../syntax/ast.js';
import { type InstanceKey, keySuffix } from '../values/address.js';
import { textOf } from '../values/convert.js';
import { differs, type Finding } from './findings.js';
import { type GraphNode, nodeAt } from './graph.js';
import type { Side } from './impact.js';
import type { Instance } from './instances.js';
import type { Trial } from './trial.js';

/** The names in an import's address, each with the code of its key. */
function segmentsIn(to: Expression | undefined): { name: string; key?: Expression }[] {
  if (to?.kind !== 'traversal' || to.source.kind !== 'variable') return [];
  const segments: { name: string; key?: Expression }[] = [];
  let first: string | undefined = to.source.name;
  for (const step of stepsOf(to)) {
    const last = segments.at(-1);
    if (step.kind === 'index-step' && last) last.key = step.key;
    if (step.kind !== 'attribute-step') continue;
    if (first !== undefined) segments.push({ name: `${first}.${step.name}` });
    first = first === undefined ? step.name : undefined;
  }
  return segments;
}

/** The resource that an `import` block adopts objects for. */
export function importTargetOf(block: GraphNode): GraphNode | undefined {
  const names = segmentsIn(block.part('to')?.expression).map(({ name }) => ({ name }));
  return nodeAt(block.path, names);
}

/** Undefined if a key is not known. As in Terraform, a key's type does not matter here. */
function addressOf({ node, module, bindings }: Instance): string | undefined {
  const keyOf = (key: Expression, scope: Bindings): InstanceKey | undefined =>
    textOf(module.evaluation.compute(node, 'to', () => module.evaluate(key, scope)));
  const parts: string[] = [];
  for (const { name, key } of segmentsIn(node.part('to')?.expression)) {
    const text = key && keyOf(key, bindings);
    if (key && text === undefined) return undefined;
    parts.push(name + keySuffix(text));
  }
  return parts.join('.');
}

function withTextKeys({ segments }: Instance): string {
  return segments.map(({ name, key }) => name + keySuffix(key?.toString())).join('.');
}

/**
 * Each import must name an instance that the code has, and each instance that is declared to be imported needs one.
 * `commands` are the addresses that a script imports.
 */
export function importFindings(trial: Trial, commands: ReadonlySet<string>): Finding[] {
  const { impact } = trial.stage;
  const findings: Finding[] = [];
  const instancesOf = new Map<GraphNode, Set<string> | undefined>();
  const knownInstances = (target: GraphNode, side: Side): Set<string> | undefined => {
    if (!instancesOf.has(target)) {
      const instances = trial[side].instancesOf(target);
      instancesOf.set(
        target,
        instances.every(({ isCertain }) => isCertain) ? new Set(instances.map(withTextKeys)) : undefined,
      );
    }
    return instancesOf.get(target);
  };

  const imported = new Set<string>();
  const partlyKnown = new Set<GraphNode>();
  for (const block of impact.top.new.nodes('import')) {
    const [pair, target] = [impact.pairOf(block), importTargetOf(block)];
    const oldTarget = pair.old && importTargetOf(pair.old);
    const involved = [target, oldTarget].flatMap((each) => (each ? impact.pairOf(each) : []));
    if (![pair, ...involved].some((each) => impact.reached.has(each))) continue;
    const wasValid = (): boolean =>
      trial
        .instancesOf(pair, 'old')
        .every((each) => oldTarget && (knownInstances(oldTarget, 'old')?.has(addressOf(each) ?? '') ?? true));
    for (const instance of trial.instancesOf(pair, 'new')) {
      instance.part('id');
      const address = instance.isCertain ? addressOf(instance) : undefined;
      if (address === undefined) {
        if (target) partlyKnown.add(target);
        continue;
      }
      imported.add(address);
      const exists = target ? (knownInstances(target, 'new')?.has(address) ?? true) : !oldTarget;
      if (!exists && wasValid())
        findings.push({
          ...differs(pair, `an import block would name ${address}, which the new code does not have`),
          involved,
        });
    }
  }

  for (const pair of impact.edited) {
    const node = pair.new;
    if (!node || !impact.effects.isAdopted(node) || !trial.deployed?.isServed || partlyKnown.has(node)) continue;
    const missed = trial
      .instancesOf(pair, 'new')
      .find((each) => each.isCertain && !imported.has(withTextKeys(each)) && !commands.has(each.address));
    if (missed) findings.push(differs(pair, `${missed.address} would be created, since nothing imports it`));
  }
  return findings;
}
