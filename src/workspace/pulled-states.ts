import { posix } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import { listOf, type PulledState } from '../analysis/options.js';
import type { Site } from '../engine/report.js';
import type { Outcome } from '../engine/runner.js';
import { pullState } from '../host/terraform.js';
import type { Module } from '../model/module.js';
import { deploymentsReaching, targetOf } from './targets.js';

/**
 * Runs the steps, pulls the state of each root that reaches a site, and runs them again. A step that lands only with
 * state may give the next one new sites, so this goes on until no root is left.
 */
export async function withPulledStates(
  first: Analysis,
  program: string,
  run: (start: Analysis) => Outcome[],
): Promise<{ start: Analysis; outcomes: Outcome[] }> {
  const pulled = new Map<string, PulledState>();
  for (let start = first; ; ) {
    const outcomes = run(start);
    const known = pulled.size;
    for (const dir of new Set(outcomes.flatMap(({ modules }) => modules))) {
      for (const deployment of deploymentsReaching(first, first.project.moduleAt(dir) as Module)) {
        const { root, workspace, state } = deployment;
        const key = `${root.dir}\0${workspace ?? 'default'}`;
        if (state || pulled.has(key)) continue;
        pulled.set(key, { dir: root.dir, workspace, text: await pullState(program, targetOf(first, deployment)) });
      }
    }
    if (pulled.size === known) return { start, outcomes };
    start = new Analysis(first.snapshot, { ...first.options, pulledStates: [...pulled.values()] }, first);
  }
}

/** The hint of a refusal may offer --pull-state or --state, so it has to say when one was tried. */
export function sitesWithStateWarnings(start: Analysis, outcomes: readonly Outcome[]): Site[] {
  const { project, snapshot, options } = start;
  const hasState = options.pulledStates !== undefined || listOf(options.state).length > 0;
  return outcomes
    .flatMap(({ sites }) => sites)
    .map((site) => {
      if (!hasState || site.status !== 'skipped' || site.code !== 'no-value') return site;
      const module = project.moduleAt(snapshot.resolve(posix.dirname(site.file)));
      return module ? { ...site, warnings: [...site.warnings, ...uselessStates(start, module)] } : site;
    });
}

function uselessStates(analysis: Analysis, module: Module): string[] {
  const { snapshot, options } = analysis;
  const deployments = deploymentsReaching(analysis, module);
  const served = new Set(
    deployments.flatMap(({ root, workspace, state }) => (state ? `${root.dir}@${workspace}` : [])),
  );
  const sentences = deployments
    .filter(({ root, workspace }) => !served.has(`${root.dir}@${workspace}`))
    .map(({ root }) => snapshot.display(root.dir))
    .map((root) =>
      options.pulledStates
        ? `The pulled state of ${root} holds nothing that it declares. Check its backend and workspace.`
        : `What --state names is empty, or is for another root or workspace than ${root}. Check the command that made it.`,
    );
  return [...new Set(sentences)];
}
