// The hint of a refusal may offer --pull-state or --state, so it has to say why the state at hand did not do, and
// how to get a plan, which has all the values.
import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { listOf } from '../analysis/options.js';
import type { Site, SkippedSite } from '../engine/report.js';
import type { Outcome } from '../engine/runner.js';
import { cached } from '../model/groups.js';
import { shellWord } from '../migrate/shell-word.js';
import { deploymentsReaching } from '../migrate/effects.js';
import { commandToSavePlan } from './plan-commands.js';
import { ownRootOf } from './targets.js';

/** `typed` is --terraform. */
export function sitesWithStateHints(start: Analysis, outcomes: readonly Outcome[], typed: string | undefined): Site[] {
  const { project, snapshot } = start;
  const recipes = new Map<Deployment, string>();
  return outcomes
    .flatMap(({ sites }) => sites)
    .map((found) => {
      if (found.status !== 'skipped') return found;
      const { needsPlanOf, ...site } = found;
      if (site.code !== 'no-value' && site.code !== 'not-evaluated') return site;
      const module = project.moduleAt(snapshot.resolve(posix.dirname(site.file)));
      const deployments = module ? deploymentsReaching(start, module) : [];
      const useless = site.code === 'no-value' ? uselessStates(start, deployments) : [];
      const explained = inNameOfBackend(start, site, deployments);
      const lacking = deployments.find(({ name, state }) => name === needsPlanOf && !state?.source.plan);
      const hint = lacking
        ? `${explained.hint} ${cached(recipes, lacking, () => howToGivePlan(start, lacking, typed))}`
        : explained.hint;
      return { ...explained, hint, warnings: [...site.warnings, ...useless] };
    });
}

function howToGivePlan(analysis: Analysis, deployment: Deployment, typed: string | undefined): string {
  const { command, flag, notes } = commandToSavePlan(analysis, deployment, typed);
  const source = deployment.state?.source;
  const instead = source?.isNamed ? ` in place of ${source.name}` : '';
  return [
    `A plan has every value: run \`${command}\`, with the variables that your pipeline gives, and pass ${flag}${instead}.`,
    ...notes,
    'Do not commit those files, since they may hold secrets.',
  ].join(' ');
}

/** Where `init` chooses the state, pulling again would give the same one. */
function inNameOfBackend(analysis: Analysis, site: SkippedSite, deployments: readonly Deployment[]): SkippedSite {
  const lacksOthers = ({ root, dir }: Deployment): boolean =>
    analysis.deploymentsOf(root).some((other) => other.dir === dir && !other.state);
  const deployment = deployments.find((each) => each.state?.source.whyOneOfSeveral && lacksOthers(each));
  if (!deployment?.state) return site;
  const { state } = deployment;
  const dir = analysis.snapshot.display(deployment.dir);
  const ifOnly = analysis.hasNamedEnvironments(ownRootOf(deployment))
    ? ''
    : ` If this is the only environment, say so with --env ${shellWord(`${dir}=`)}, followed by its variable file if it has one.`;
  return {
    ...site,
    reason: `${site.reason} The state at hand speaks for one environment of ${dir === '.' ? 'this root' : dir} only, since ${state.source.whyOneOfSeveral}.`,
    hint: `Save the output of \`state pull\` in each environment, and give each with --state ${shellWord(`${dir}=FILE`)}.${ifOnly}`,
  };
}

function uselessStates({ snapshot, options }: Analysis, deployments: readonly Deployment[]): string[] {
  if (options.pulledStates === undefined && listOf(options.state).length === 0) return [];
  const withState = deployments.filter(({ state }) => state);
  const isServed = ({ dir, workspace }: Deployment): boolean =>
    withState.some((each) => each.dir === dir && (workspace === undefined || each.workspace === workspace));
  const sentences = deployments
    .filter((deployment) => !isServed(deployment))
    .map(({ dir }) => snapshot.display(dir))
    .map((root) =>
      options.pulledStates
        ? `The pulled state of ${root} holds nothing that it declares. Check its backend and workspace.`
        : `What --state names is empty, or is for another root or workspace than ${root}. Check the command that made it, or pass --undeployed if nothing is deployed yet.`,
    );
  return [...new Set(sentences)];
}
