import { type CommandFlag, onlyForApply, unitFlags } from '../analysis/added-flags.js';
import type { Analysis } from '../analysis/analysis.js';
import { backendOf } from '../analysis/backend.js';
import type { Deployment } from '../analysis/deployment.js';
import type { Root } from '../analysis/roots.js';
import type { Target } from '../host/target.js';
import { ancestorsOf, isWithin } from '../model/paths.js';
import { objectValue } from '../values/construct.js';
import { jsonText } from '../values/json.js';
import { timingOf } from '../values/unknowns.js';
import type { Value } from '../values/value.js';
import { planInputsOf } from './plan-inputs.js';
import { readsVariablesEarly } from '../analysis/programs.js';

/** How Terraform must be run for a deployment. `typed` is --terraform. */
export function targetOf(analysis: Analysis, deployment: Deployment, typed: string | undefined): Target {
  const { project, snapshot, options } = analysis;
  const { root, unit, state } = deployment;
  const needed = [root.dir, deployment.dir, ...[...project.withCallees(root.module)].map(({ dir }) => dir)];
  const top = project.workTree ?? snapshot.folder;
  const tree = ancestorsOf(top).find((dir) => needed.every((path) => isWithin(dir, path))) ?? top;
  const { local } = backendOf(project, ownRootOf(deployment), options.environment ?? {});
  return {
    dir: deployment.dir,
    tree,
    inputs: planInputsOf(analysis, deployment, tree),
    workspace: workspaceOf(deployment),
    flags: [...(unit ? onlyForApply((command) => unitFlags(unit, command)) : []), ...typedFlags(deployment)],
    readsVariablesEarly: readsVariablesEarly(analysis, root.module),
    variables: variablesFromPlan(deployment),
    stateFile: state?.source.isNamed && !state.source.plan ? state.source.path : undefined,
    localState: local?.followsCopy === false ? local : undefined,
    terragrunt: unit !== undefined,
    stackDir: unit?.stackDir,
    usesOwnBinary: typed === undefined && unit?.terraformBinary !== undefined,
  };
}

/** The values that only a plan has, so that a new plan can be made with them. */
function variablesFromPlan({ setOnlyInPlan, state }: Deployment): string | undefined {
  const entries = setOnlyInPlan.flatMap((address): [string, Value][] => {
    const name = address.slice('var.'.length);
    const value = state?.variable(name);
    return value && !timingOf(value) ? [[name, value]] : [];
  });
  return entries.length > 0 ? jsonText(objectValue(entries)) : undefined;
}

/** Undefined where it is whichever is selected. The state file that has no workspace's name is that of the default one. */
export function workspaceOf({ workspace, state }: Deployment): string | undefined {
  return workspace ?? (state?.source.path !== undefined && !state.source.isNamed ? 'default' : undefined);
}

/** A `--var` is typed once for all roots, and Terraform rejects one that a root does not declare. */
export function typedFlags({ environment, root }: Deployment): CommandFlag[] {
  return environment.flags.flatMap((flag) => {
    if ('file' in flag) return { name: 'var-file', value: flag.file };
    const isDeclared = root.module.block(`var.${flag.assignment.slice(0, flag.assignment.indexOf('='))}`);
    return isDeclared ? { name: 'var', value: flag.assignment } : [];
  });
}

/** Its root, without the other units that stacks make from the same template. */
export function ownRootOf({ root, unit }: Deployment): Root {
  return unit ? { ...root, unit, units: [unit] } : root;
}
