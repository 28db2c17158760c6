import { type Analysis, CallGraphError } from '../analysis/analysis.js';
import { listOf } from '../analysis/options.js';
import { addTo, cached } from '../model/groups.js';
import type { Module as ModelModule } from '../model/module.js';
import { UsageError } from '../model/usage-error.js';
import type { Change } from '../tree/change.js';
import { runFileTransform } from './file-transform.js';
import { callGraphRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import { isRefusal, type Refusal } from '../tree/refusal.js';
import { rewrittenSite, type Site, skippedSite } from './report.js';
import { PLAN_DIFFERS } from './rehearsing.js';
import { Round } from './round.js';
import { AddressPattern, isIgnored } from './selection.js';
import { Session } from '../tree/session.js';
import { isStore } from './shared-files.js';
import { type Context, type Definition, type Step, TransformError } from './transform.js';

export interface Outcome {
  /** The tree after the step. */
  readonly analysis: Analysis;
  readonly sites: readonly Site[];
  /** In the order in which they landed. */
  readonly changes: readonly Change[];
  /** The folders of the modules that have a site. */
  readonly modules: readonly string[];
}

export interface RunOptions {
  /** Only find out which sites can be rewritten, and leave the tree as it is. */
  readonly checkOnly?: boolean;
  /** Called before each module is searched. */
  readonly onProgress?: (done: number, total: number) => void;
}

/** A site as first found, followed through the rounds by its module and address. */
interface Tracked {
  readonly node: Node;
  report: Site | undefined;
  isWaiting: boolean;
  /** It was refused, and a change has since landed nearby. */
  mayBeCured: boolean;
}

/** How often the changes of a step may be made again, all told: some times for any step, and some for each site. */
const RETRIES = { fixed: 10_000, perSite: 15 };

const TOO_MANY_RETRIES: Refusal = {
  code: 'overlapping-edits',
  reason: 'Too many rewrites edit the same code as this one, and each has to wait for the one before.',
  hint: 'Run again, since each run rewrites more of them; or split the code that they all edit.',
};

const sessions = new WeakMap<Analysis, Session>();

function sessionOf(analysis: Analysis): Session {
  return cached(sessions, analysis, () => new Session(analysis));
}

function contextOf({ name, options }: Step, analysis: Analysis, patterns: readonly AddressPattern[]): Context<object> {
  const isNamed = ({ module, top }: Node): boolean =>
    patterns.some((pattern) => pattern.matches(analysis, module.model, top?.address ?? ''));
  const isExcluded = ({ file }: Node): boolean =>
    analysis.project.offLimits(file.module.model.dir, file.model.path.slice(file.module.model.dir.length + 1)) !==
    undefined;
  return {
    options,
    isNamed,
    isAllowed: (node) => (patterns.length === 0 || isNamed(node)) && !isExcluded(node) && !isIgnored(node, name),
  };
}

function select(definition: Definition, module: Module, context: Context<object>): Node[] | Refusal {
  try {
    const sites = [...new Set(definition.select(module, context))];
    if (!sites.every((site) => site?.syntax)) throw new TypeError('select() must give nodes.');
    const allowed = sites.filter((site) => context.isAllowed(site));
    return allowed.length > 0 && isStore(module.analysis, module.model) ? [] : allowed;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof CallGraphError) return callGraphRefusal(error);
    throw new TransformError(definition.name, `the module in ${module.path}`, error);
  }
}

const track = (node: Node): Tracked => ({ node, report: undefined, isWaiting: false, mayBeCured: false });

const keyOf = (site: Node): string => `${site.module.model.dir}\0${site.top?.address}`;

/** Runs a step to its end: changes that meet are made again, one after another, on the result of those that landed. */
export function runStep(start: Analysis, step: Step, { checkOnly, onProgress }: RunOptions = {}): Outcome {
  const patterns = listOf(step.options.only).map((typed) => new AddressPattern('--only', typed));
  for (const pattern of patterns) pattern.check(start);
  const definition = step.run;
  const modules = sessionOf(start).modules;
  let context = contextOf(step, start, patterns);
  if (typeof definition === 'function') return runFileTransform(start, step.name, definition, modules, context);

  const unsearched: Site[] = [];
  const tracked: Tracked[] = [];
  modules.forEach((module, done) => {
    onProgress?.(done, modules.length);
    const sites = select(definition, module, context);
    if (isRefusal(sites)) unsearched.push(skippedSite(step.name, module.files().first() as Node, sites));
    else for (const site of sites) tracked.push(track(site));
  });
  const changes: Change[] = [];
  let analysis = start;
  let retriesLeft = RETRIES.fixed + RETRIES.perSite * tracked.length;
  for (let open = new Map(tracked.map((each) => [each.node, each])); open.size > 0; ) {
    const round = new Round(sessionOf(analysis), definition, context, [...open.keys()], checkOnly ?? false);
    const result = checkOnly ? undefined : round.land();
    record(step.name, round, open);
    if (checkOnly) break;
    const landed = [...round.verdicts].flatMap(([change, verdict]) => (verdict === 'lands' ? change : []));
    for (const change of landed) changes.push(change);
    // What has landed may also have cured the cause of a refusal.
    const affected = affectedBy(analysis, landed);
    for (const each of tracked)
      each.mayBeCured ||= each.report?.status === 'skipped' && affected.has(each.node.module.model.dir);
    if (result) [analysis, context] = [result, contextOf(step, result, patterns)];
    const retried = toRetry(tracked);
    const edited = new Set(
      definition.curesAll ? landed.flatMap(({ files }) => [...files].map(({ module }) => module.model.dir)) : [],
    );
    const again = selectAgain(analysis, definition, context, [
      ...edited,
      ...retried.map(({ node }) => node.module.model.dir),
    ]);
    const seen = new Set(tracked.map(({ node }) => keyOf(node)));
    const uncovered = [...again].flatMap(([key, sites]) =>
      definition.curesAll && !seen.has(key) ? sites.map(track) : [],
    );
    for (const each of uncovered) tracked.push(each);
    open = pair(tracked, new Set([...retried, ...uncovered]), again);
    retriesLeft -= open.size;
    if (retriesLeft >= 0) continue;
    for (const each of open.values())
      if (each.report?.status !== 'skipped') each.report = skippedSite(step.name, each.node, TOO_MANY_RETRIES);
    break;
  }
  const reported = tracked.filter(({ report }) => report);
  return {
    analysis,
    changes,
    sites: [...reported.map(({ report }) => report as Site), ...unsearched],
    modules: [...new Set(reported.map(({ node }) => node.module.model.dir))],
  };
}

function record(name: string, round: Round, open: ReadonlyMap<Node, Tracked>): void {
  for (const [change, verdict] of round.verdicts) {
    for (const site of change.sites) {
      const each = open.get(site);
      if (!each) continue;
      const [file, line] = [each.node.file.path, each.node.line];
      each.isWaiting = verdict === 'waiting';
      if (!change.refusal)
        each.report = verdict === 'empty' ? undefined : { ...rewrittenSite(name, site, change), file, line };
      // The first report of a refusal has the places that the user's files have.
      else if (each.report?.status !== 'skipped' || each.report.code !== change.refusal.code) {
        each.report = { ...skippedSite(name, site, change.refusal), file, line };
      }
    }
  }
}

/** A change that failed its rehearsal would likely hold up its neighbours again, so it goes after all that wait. */
function toRetry(tracked: readonly Tracked[]): Tracked[] {
  const anyWaits = tracked.some(({ isWaiting }) => isWaiting);
  const isHeldBack = ({ report }: Tracked): boolean =>
    anyWaits && report?.status === 'skipped' && report.code === PLAN_DIFFERS;
  return tracked.filter((each) => each.isWaiting || (each.mayBeCured && !isHeldBack(each)));
}

/** The folders of the modules whose values or references the changes may have altered. */
function affectedBy({ project }: Analysis, changes: readonly Change[]): Set<string> {
  const affected = new Set<ModelModule>(
    changes.flatMap((change) => [...change.files].map(({ module }) => module.model)),
  );
  for (const module of affected) {
    for (const { caller } of project.callersOf(module)) affected.add(caller);
    for (const { callee } of project.callsOf(module)) affected.add(callee);
  }
  return new Set([...affected].map(({ dir }) => dir));
}

/** The sites of some modules, by their module and address. */
function selectAgain(
  analysis: Analysis,
  definition: Definition,
  context: Context<object>,
  dirs: readonly string[],
): Map<string, Node[]> {
  const found = new Map<string, Node[]>();
  for (const dir of new Set(dirs)) {
    const module = sessionOf(analysis).moduleOf(analysis.project.moduleAt(dir) as ModelModule);
    const sites = select(definition, module, context);
    for (const site of isRefusal(sites) ? [] : sites) addTo(found, keyOf(site), site);
  }
  return found;
}

/** Sites are rewritten in order, so those of one block that are still open are the last that `select` finds in it. */
function pair(
  tracked: readonly Tracked[],
  retried: ReadonlySet<Tracked>,
  found: ReadonlyMap<string, Node[]>,
): Map<Node, Tracked> {
  const open: [Node, Tracked][] = [];
  for (const each of tracked.toReversed()) {
    if (!retried.has(each) && each.report?.status !== 'skipped') continue;
    const site = found.get(keyOf(each.node))?.pop();
    if (!retried.has(each)) continue;
    if (site) open.push([site, each]);
    else if (!each.isWaiting) each.report = undefined;
    each.isWaiting = each.mayBeCured = false;
  }
  return new Map(open.reverse());
}
