import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { listOf } from '../analysis/options.js';
import type { Target } from '../host/terraform.js';
import type { Module } from '../model/module.js';
import { ancestorsOf, isWithin } from '../model/snapshot.js';

export const DEFAULT_PROGRAM = 'terraform';

/** Terraform is not run in an excluded root, which is the way out for one that cannot be planned, such as an example. */
export function deploymentsReaching(analysis: Analysis, module: Module): Deployment[] {
  const roots = analysis.reachOf(module).roots.filter(({ dir }) => analysis.project.offLimits(dir) !== 'excluded');
  return roots.flatMap((root) => analysis.deploymentsOf(root));
}

/** How Terraform must be run for a deployment. */
export function targetOf({ project, snapshot, options }: Analysis, deployment: Deployment): Target {
  const { root, environment } = deployment;
  const needed = [
    root.dir,
    ...[...project.withCallees(root.module)].map(({ dir }) => dir),
    ...(root.unit?.configs ?? []).map(({ source }) => source.path),
  ];
  const top = project.workTree ?? snapshot.folder;
  const statePath = deployment.state?.source.path;
  const isDefaultState = statePath === posix.join(root.dir, 'terraform.tfstate');
  return {
    dir: root.dir,
    tree: ancestorsOf(top).find((dir) => needed.every((path) => isWithin(dir, path))) ?? top,
    workspace: deployment.workspace ?? (isDefaultState ? 'default' : undefined),
    varFiles: deployment.files,
    vars: environment.flags.flatMap((flag) => ('assignment' in flag ? flag.assignment : [])),
    stateFile: listOf(options.state).length > 0 ? statePath : undefined,
    terragrunt: root.unit !== undefined,
  };
}
