import { Analysis } from '../analysis/analysis.js';
import { backendOf } from '../analysis/backend.js';
import type { Deployment } from '../analysis/deployment.js';
import type { PulledState } from '../analysis/options.js';
import type { Outcome } from '../engine/runner.js';
import { pullState, pullWorkspaces } from '../host/terraform.js';
import type { Module } from '../model/module.js';
import { programOf } from '../analysis/programs.js';
import { deploymentsReaching } from '../migrate/effects.js';
import { ownRootOf, targetOf } from './targets.js';

/**
 * Runs the steps, pulls the state of each root that reaches a site, and runs them again. A step that lands only with
 * state may give the next one new sites, so this goes on until no root is left. `typed` is --terraform.
 */
export async function withPulledStates<Result>(
  first: Analysis,
  typed: string | undefined,
  run: (start: Analysis) => Result[],
  deploymentsOf: (results: readonly Result[]) => Deployment[],
): Promise<{ start: Analysis; outcomes: Result[] }> {
  const pulled = new Map<string, PulledState[]>();
  for (let start = first; ; ) {
    const outcomes = run(start);
    const known = pulled.size;
    for (const deployment of deploymentsOf(outcomes)) {
      const { workspace, state } = deployment;
      const root = ownRootOf(deployment);
      const key = `${deployment.dir}\0${first.hasNamedEnvironments(root) ? workspace : ''}`;
      if ((!state || first.hasUnreadableState(root)) && !pulled.has(key))
        pulled.set(key, await pull(first, deployment, typed));
    }
    if (pulled.size === known) return { start, outcomes };
    start = new Analysis(first.snapshot, { ...first.options, pulledStates: [...pulled.values()].flat() }, first);
  }
}

/** The deployments that reach a site of some steps. */
export function deploymentsWithSites(analysis: Analysis, outcomes: readonly Outcome[]): Deployment[] {
  const dirs = new Set(outcomes.flatMap(({ modules }) => modules));
  const reaching = [...dirs].flatMap((dir) => deploymentsReaching(analysis, analysis.project.moduleAt(dir) as Module));
  return [...reaching, ...outcomes.flatMap(({ deployments = [] }) => deployments)];
}

/** Each workspace is a deployment, so all are pulled unless --env says which are deployed. */
async function pull(analysis: Analysis, deployment: Deployment, typed: string | undefined): Promise<PulledState[]> {
  const { dir, workspace } = deployment;
  const root = ownRootOf(deployment);
  const program = programOf(analysis, deployment, typed);
  const target = { ...targetOf(analysis, deployment, typed), stateFile: undefined };
  const { hasWorkspaces } = backendOf(analysis.project, root, analysis.options.environment ?? {});
  if (analysis.hasNamedEnvironments(root) || !hasWorkspaces)
    return [{ dir, workspace, text: await pullState(program, target) }];

  const states = await pullWorkspaces(program, target);
  if (states?.size) {
    const isAlone = states.size === 1 && states.has('default');
    return [...states].map(([name, text]) => ({ dir, workspace: isAlone ? undefined : name, text }));
  }
  const whyOneOfSeveral = states ? undefined : 'the workspaces of its backend cannot be listed';
  return [{ dir, workspace, text: await pullState(program, target), whyOneOfSeveral }];
}
