// The options and the result of `Workspace.check`.
import type { Analysis } from '../analysis/analysis.js';
import type { LeftOut } from '../engine/given-files.js';
import type { Problem, Site } from '../engine/report.js';
import type { Outcome } from '../engine/runner.js';
import type { Search } from '../engine/gate/baseline.js';
import { type Identity, identitiesOf } from '../engine/gate/fingerprints.js';
import { ancestorsOf, isWithin, parentOf } from '../model/paths.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import type { Node } from '../tree/node.js';
import type { BaselineCounts, BaselineFile } from './baseline-file.js';
import type { Since } from './changes.js';
import { MOUNT } from './snapshots.js';

/** What `check` reports. Each but `onProgress` is the flag of the same name. */
export interface CheckOptions {
  /** Called before each module is searched, with the number of searches done and to do in all steps. */
  readonly onProgress?: (done: number, total: number) => void;
  /** Only the findings that the changes since this commit can reach. `false` turns the setting off. */
  readonly since?: string | false | undefined;
  /** The path of a baseline, whose findings are left out. `false` turns the setting off. */
  readonly baseline?: string | false | undefined;
  /** Write the findings to the baseline first. */
  readonly updateBaseline?: boolean | undefined;
  /** @internal */
  readonly hook?: Since['hook'];
  /** @internal The files of the user's own transforms. */
  readonly ruleFiles?: readonly string[];
  /** @internal Whether the result gets `annotations`. */
  readonly annotate?: boolean;
}

export interface CheckResult {
  readonly sites: Site[];
  readonly problems: Problem[];
  readonly unneeded: Problem[] | undefined;
  readonly leftOut: LeftOut | undefined;
  readonly baseline?: BaselineCounts;
  /** @internal The commit, if only what the changes since then can reach was searched. */
  readonly since?: string;
  /** @internal */
  readonly annotations?: Annotations;
}

/** @internal What a code host needs to know of the findings. */
export interface Annotations {
  /** The folder that its paths start from. */
  readonly top: string;
  readonly identities: ReadonlyMap<Site | Problem, Identity>;
  readonly nodes: ReadonlyMap<Site, Node>;
}

const TYPES = new Map([
  ['onProgress', 'function'],
  ['since', 'string'],
  ['baseline', 'string'],
  ['updateBaseline', 'boolean'],
  ['annotate', 'boolean'],
  ['hook', 'string'],
  ['ruleFiles', 'object'],
]);

/** @internal */
export function validateCheckOptions(options: CheckOptions): void {
  for (const [name, value] of Object.entries(options)) {
    const type = TYPES.get(name);
    if (!type) throw new UsageError(`check() has no option "${name}".${suggestion(name, [...TYPES.keys()])}`);
    const isOff = value === false && (name === 'since' || name === 'baseline');
    if (value !== undefined && !isOff && (typeof value !== type || value === ''))
      throw new UsageError(`The option "${name}" takes a ${type}${type === 'string' ? ' that is not empty' : ''}.`);
  }
}

/** @internal The result without what a baseline holds. `found.sites` are those of `outcomes`, in their order. */
export function withBaseline(
  found: CheckResult,
  outcomes: readonly Outcome[],
  search: Search,
  baseline: BaselineFile | undefined,
  annotate: boolean = false,
): CheckResult {
  if (!baseline && !annotate) return found;
  const selected = outcomes.flatMap(({ sites, nodes }) => sites.map((site) => nodes?.get(site)));
  const nodes = new Map(found.sites.flatMap((site, index) => (selected[index] ? [[site, selected[index]]] : [])));
  const top = topOf(search.analysis, baseline?.path);
  const identities = identitiesOf(search.analysis, top, [...found.sites, ...found.problems], nodes);
  const annotated = annotate ? { ...found, annotations: { top, identities, nodes } } : found;
  if (!baseline) return annotated;
  // A half-written tree must be settled, and never lived with.
  const candidates = [...identities.values()].filter(({ rule }) => rule !== 'interrupted-write');
  const { hidden, counts } = baseline.hide(candidates, search, top);
  const isShown = (finding: Site | Problem): boolean => !hidden.has(identities.get(finding) as Identity);
  return {
    ...annotated,
    sites: found.sites.filter(isShown),
    problems: found.problems.filter(isShown),
    baseline: counts,
  };
}

/** The top of the repository. Without one, a baseline's own folder stands in, which is the same from anywhere. */
function topOf({ snapshot, project }: Analysis, baseline: string | undefined): string {
  const { folder, cwd } = snapshot;
  if (baseline === undefined || folder === MOUNT) return project.workTree ?? (isWithin(cwd, folder) ? cwd : folder);
  // A submodule's findings may be in the baseline of the repository around it.
  const around = ancestorsOf(parentOf(baseline)).find((dir) => isWithin(dir, folder) && snapshot.has(dir, '.git'));
  return around ?? project.workTree ?? parentOf(baseline);
}
