import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import type { Place } from '../syntax/source.js';
import { type Configuration, keepsItsCalls, topOf } from './configurations.js';
import { cycleFindings } from './cycles.js';
import { type Commands, tryDeployedInputs } from './deployed.js';
import type { Effects, Subject } from './effects.js';
import { type Finding, isRefutation } from './findings.js';
import { Impact } from './impact.js';
import type { Memory } from './memory.js';
import { NearbyTrials } from './nearby.js';
import { orderingFindings } from './ordering.js';
import { withoutStandIns } from './stand-ins.js';
import { Units } from './units.js';

/** The tree before and after some changes, with what those declare. */
export interface Rehearsal {
  readonly before: Analysis;
  readonly after: Analysis;
  readonly effects: Effects;
  commandsFor(deployment: Deployment | undefined): Commands;
  readonly memory: Memory;
}

/** A counterexample, or something that could not be compared. */
export interface Result {
  readonly verdict: 'differs' | 'undecided';
  /** For `differs`, a sentence that names the input, the address and the argument. Otherwise a clause. */
  readonly text: string;
  /** Where it shows in the old code. */
  readonly place: Place | undefined;
  /** The edited blocks and local values that may be the cause. */
  readonly causes: readonly Subject[];
  /** A block that had no instance here. The result is void if another configuration gives it one. */
  readonly withoutInstances: Subject | undefined;
}

/** Compares the old and the new code of one configuration. No result means that all was compared, and found the same. */
export function rehearse(rehearsal: Rehearsal, { root, deployments, changedBelow }: Configuration): Result[] {
  const { before, after, effects } = rehearsal;
  const readsRemote = keepsItsCalls(before, after, changedBelow, effects);
  const top = { old: topOf(before, root, readsRemote), new: topOf(after, root, readsRemote) };
  const impact = new Impact(top, changedBelow, effects);
  const isRoot = deployments.length > 0;
  const results: Result[] = [];
  const addAll = (findings: readonly Finding[], inputs: (finding: Finding) => string): boolean => {
    for (const finding of findings) results.push(resultOf(finding, impact, inputs(finding)));
    return !findings.some(isRefutation);
  };

  if (!addAll(cycleFindings(impact), () => 'any inputs')) return results;
  const units = new Units(impact);
  for (const deployment of isRoot ? deployments : [undefined]) {
    const where = deployment && deployment.name !== './' ? ` in ${deployment.name}` : '';
    const stage = { impact, units, isRoot, deployment };
    const target = { before, after, root, deployment, commands: rehearsal.commandsFor(deployment) };
    const { findings, trial, inputs } = tryDeployedInputs(stage, target);
    if (!addAll(findings, () => (isRoot ? `the deployed inputs${where}` : "the module's defaults"))) return results;
    const nearby = new NearbyTrials(trial, inputs, rehearsal.memory).run();
    if (!addAll(nearby, ({ input }) => `${input}${where}`)) return results;
  }
  addAll(orderingFindings(impact, isRoot), () => 'any inputs');
  return results;
}

function resultOf(finding: Finding, impact: Impact, inputs: string): Result {
  const { verdict, pair, text, involved = [] } = finding;
  const causes = [pair, ...involved].flatMap((each) => impact.upstreamOf(each)).filter(({ isEdited }) => isEdited);
  return {
    verdict,
    text: withoutStandIns(verdict === 'differs' ? `With ${inputs}, ${text}.` : text),
    place: pair.old?.declaration.place,
    causes: causes.map(({ node }) => node),
    withoutInstances: finding.lacksInstances ? pair.node : undefined,
  };
}
