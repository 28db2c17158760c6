import type { Deployment } from '../analysis/deployment.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { cached } from '../model/groups.js';
import { differs, type Finding, undecided } from './findings.js';
import type { GraphNode, ModulePath } from './graph.js';
import { holdsStandIn } from './stand-ins.js';
import type { Trial } from './trial.js';

/**
 * The blocks whose instances a first apply would no longer know while planning. Stand-ins hide when a value is known,
 * so this evaluates without them.
 */
export function lateKeyFindings(trial: Trial, deployment: Deployment | undefined): Finding[] {
  const { impact, units } = trial.stage;
  const modules = new Map<ModulePath, readonly ModuleInstance[]>();
  const modulesAt = (path: ModulePath): readonly ModuleInstance[] =>
    cached(modules, path, () => {
      const { call, project, module } = path;
      return call
        ? modulesAt(call.path).flatMap((each) => each.children(call.address))
        : [new ModuleInstance(project, module, deployment)];
    });
  const isKnownAfterApply = (node: GraphNode | undefined): boolean =>
    node?.declaration.expansion !== undefined &&
    modulesAt(node.path).some((each) => each.expand(node.address).timing === 'apply');

  return [...impact.reached].flatMap(([pair, { instances }]) => {
    const repetition = pair.new?.declaration.expansion;
    if (
      !instances ||
      !repetition ||
      pair.node.keyword === 'import' ||
      pair.node.declaration.isOneTime ||
      !isKnownAfterApply(pair.new)
    )
      return [];
    if (units.membersOf(pair).some(({ old }) => isKnownAfterApply(old))) return [];
    const what = `the ${repetition.name} of ${pair.node.id}`;
    // Terraform can go through some values that are partly unknown, such as a set of objects, where the evaluator stops.
    const hasIdsAsKeys = trial.instancesOf(pair, 'new').some(({ key }) => holdsStandIn(String(key)));
    if (!hasIdsAsKeys) return undecided(pair, `${what} may be known only after apply`);
    return differs(pair, `a new deployment would fail, since ${what} would be known only after apply`);
  });
}
