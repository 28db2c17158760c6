import { posix } from 'node:path';
import { type Analysis, CallGraphError } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { listOf } from '../analysis/options.js';
import { addTo, cached } from '../model/groups.js';
import { addressOfBlock, isModuleCode, type Module as ModelModule, type Unreadable } from '../model/module.js';
import { parentOf } from '../model/paths.js';
import { UsageError } from '../model/usage-error.js';
import type { Change, Located } from '../tree/change.js';
import { runFileTransform } from './file-transform.js';
import type { LeftOut } from './given-files.js';
import { callGraphRefusal } from '../tree/guards.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import { isRefusal, type Refusal } from '../tree/refusal.js';
import { rewrittenSite, type Site, skippedSite } from './report.js';
import { PLAN_DIFFERS } from './rehearsing.js';
import { Round } from './round.js';
import { AddressPattern, isIgnored } from './selection.js';
import { WantedFiles } from '../tree/wanted-files.js';
import { Session } from '../tree/session.js';
import { attributeReads } from '../flow/attribute-reads.js';
import { isStore } from './shared-files.js';
import { withStability } from './stability.js';
import { type Context, type Definition, type Step, TransformError } from './transform.js';

export interface Outcome {
  /** The tree after the step. */
  readonly analysis: Analysis;
  readonly sites: readonly Site[];
  /** The code that was selected for each site, where there is any. */
  readonly nodes?: ReadonlyMap<Site, Node>;
  /** In the order in which they landed. */
  readonly changes: readonly Change[];
  /** The folders of the modules that have a site. */
  readonly modules: readonly string[];
  /** Further deployments whose state bears on it. */
  readonly deployments?: readonly Deployment[];
  /** For a function of one file: the files of the chosen kinds that cannot be read, and the number of those of other kinds. */
  readonly unreadable?: readonly Unreadable[];
  readonly leftOut?: LeftOut;
  /** The folders of the modules that have a skipped site, where those are not all. */
  readonly refusedIn?: readonly string[];
  readonly wanted?: WantedFiles;
}

/** Undefined if no step left a file out. */
export function leftOutBy(outcomes: readonly Outcome[]): LeftOut | undefined {
  return outcomes.find(({ leftOut = {} }) => Object.keys(leftOut).length > 0)?.leftOut;
}

export interface RunOptions {
  /** Only find out which sites can be rewritten, and leave the tree as it is. */
  readonly checkOnly?: boolean;
  /** With `checkOnly`: the only folders to search. */
  readonly folders?: ReadonlySet<string> | undefined;
  /** Called before each module is searched. */
  readonly onProgress?: (done: number, total: number) => void;
}

interface BlockPlace {
  readonly dir: string;
  readonly address: string | undefined;
  /** For a file that is not the module's code, where an address does not tell one block from another. */
  readonly file?: string | undefined;
}

/** A site as first found, followed through the rounds by its module and address. */
interface Tracked {
  readonly node: Node;
  /** Where its top-level block now is. */
  block: BlockPlace;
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

const BLOCK_IS_GONE: Refusal = {
  code: 'overlapping-edits',
  reason: 'Another rewrite removed or replaced the block that holds this site, before its turn came.',
  hint: 'Run again, which rewrites it if the new code still has it.',
};

const sessions = new WeakMap<Analysis, Session>();

export function sessionOf(analysis: Analysis): Session {
  return cached(sessions, analysis, () => new Session(analysis, (reference) => attributeReads(reference).reads));
}

function contextOf({ name, options }: Step, analysis: Analysis, patterns: readonly AddressPattern[]): Context<object> {
  const isNamed = ({ module, top }: Node): boolean =>
    patterns.some((pattern) => pattern.matches(module, top?.address ?? ''));
  const isExcluded = ({ file: { model } }: Node): boolean => {
    const why = analysis.project.offLimits(parentOf(model.path), posix.basename(model.path));
    // A site in a file that is included from above the folder is refused, since nobody asked to leave it alone.
    return why !== undefined && (why !== 'outside' || isModuleCode(model));
  };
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
    // A transform that never asks for a unit's files may take it for granted that a module has code.
    if (module.isWithoutCode && !module.hasNodes) return [];
    if (error instanceof CallGraphError) return callGraphRefusal(error);
    throw new TransformError(definition.name, `the module in ${module.path}`, error);
  }
}

/**
 * A filter that passes a site in a Terragrunt, variable or test file only for the first module that selects it. A file
 * that modules have through a symlink is left to `groupBySharedFiles`, which needs the verdict of each.
 */
function onceEach({ project }: Analysis): (site: Node) => boolean {
  const seen = new Set<unknown>();
  return ({ file: { model }, syntax }) => {
    if (isModuleCode(model) || project.sharersOf(model.source.path).length > 1) return true;
    if (seen.has(syntax)) return false;
    seen.add(syntax);
    return true;
  };
}

function placeOf({ module, top, file: { model } }: Node): BlockPlace {
  return { dir: module.model.dir, address: top?.address, file: isModuleCode(model) ? undefined : model.path };
}

function keyOf({ dir, address, file = '' }: BlockPlace): string {
  return `${dir}\0${address}\0${file}`;
}

function track(node: Node): Tracked {
  return { node, block: placeOf(node), report: undefined, isWaiting: false, mayBeCured: false };
}

/** Runs a step to its end: changes that meet are made again, one after another, on the result of those that landed. */
export function runStep(start: Analysis, step: Step, { checkOnly, folders, onProgress }: RunOptions = {}): Outcome {
  const patterns = listOf(step.options.only).map((typed) => new AddressPattern('--only', typed));
  for (const pattern of patterns) pattern.check({ analysis: start });
  const definition = step.run;
  let context = contextOf(step, start, patterns);
  if (typeof definition === 'function')
    return runFileTransform(sessionOf(start), step.name, definition, context, folders);

  const wanted = new WantedFiles();
  sessionOf(start).wanted = wanted;
  const modules = sessionOf(start).modulesAndUnitsIn(folders);
  const isFirst = onceEach(start);
  const unsearched: Site[] = [];
  const tracked = (definition.selectInTree?.(sessionOf(start), context) ?? []).map(track);
  modules.forEach((module, done) => {
    onProgress?.(done, modules.length);
    const sites = select(definition, module, context);
    if (isRefusal(sites)) unsearched.push(skippedSite(step.name, module.files().first() as Node, sites));
    else for (const site of sites.filter(isFirst)) tracked.push(track(site));
  });
  const changes: Change[] = [];
  let analysis = start;
  let retriesLeft = RETRIES.fixed + RETRIES.perSite * tracked.length;
  for (let open = new Map(tracked.map((each) => [each.node, each])); open.size > 0; ) {
    const round = new Round(sessionOf(analysis), definition, context, [...open.keys()], checkOnly ?? false);
    const result = checkOnly ? undefined : round.land();
    if (folders && restsOnOthers(round, folders, definition))
      return within(folders, { ...runStep(start, step, { checkOnly, onProgress }), wanted });
    record(step.name, round, open);
    if (checkOnly) break;
    const landed = [...round.verdicts].flatMap(([change, verdict]) => (verdict === 'lands' ? change : []));
    for (const change of landed) changes.push(change);
    // What has landed may also have cured the cause of a refusal.
    const affected = affectedBy(analysis, landed);
    for (const each of tracked)
      each.mayBeCured ||= each.report?.status === 'skipped' && affected.has(each.node.module.model.dir);
    if (result) [analysis, context] = [result, contextOf(step, result, patterns)];
    followBlocks(tracked, landed);
    for (const each of tracked)
      if (each.isWaiting && !definition.selectInTree && isGone(analysis, each.block))
        giveUp(step.name, each, BLOCK_IS_GONE);
    const retried = toRetry(tracked);
    const edited = new Set(
      definition.curesAll ? landed.flatMap(({ files }) => [...files].map(({ module }) => module.model.dir)) : [],
    );
    const again = selectAgain(analysis, definition, context, [...edited, ...retried.map(({ block }) => block.dir)]);
    const seen = new Set(tracked.map(({ block }) => keyOf(block)));
    const uncovered = [...again].flatMap(([key, sites]) =>
      definition.curesAll && !seen.has(key) ? sites.map(track) : [],
    );
    for (const each of uncovered) tracked.push(each);
    open = pair(tracked, new Set([...retried, ...uncovered]), again);
    retriesLeft -= open.size;
    if (retriesLeft >= 0) continue;
    for (const each of open.values()) giveUp(step.name, each, TOO_MANY_RETRIES);
    break;
  }
  if (definition.reportsStability && !checkOnly) addStability(analysis, tracked);
  const reported = inSourceOrder(tracked.filter(({ report }) => report));
  return {
    analysis,
    changes,
    sites: [...reported.map(({ report }) => report as Site), ...unsearched],
    nodes: new Map(reported.map(({ report, node }) => [report as Site, node])),
    modules: [...new Set(reported.map(({ node }) => node.module.model.dir))],
    refusedIn: reported.flatMap(({ node, report }) => (report?.status === 'skipped' ? node.module.model.dir : [])),
    wanted,
  };
}

/** Whether a verdict may be another once the modules in other folders have had their say. */
function restsOnOthers({ verdicts }: Round, folders: ReadonlySet<string>, { selectInTree }: Definition): boolean {
  return (
    selectInTree !== undefined ||
    [...verdicts.keys()].some(
      ({ refusal, sites }) =>
        refusal?.code === 'shared-file' || [...sites].some(({ module }) => !folders.has(module.model.dir)),
    )
  );
}

function within(folders: ReadonlySet<string>, outcome: Outcome): Outcome {
  const { snapshot } = outcome.analysis;
  const folderOf = (site: Site): string =>
    outcome.nodes?.get(site)?.module.model.dir ?? snapshot.resolve(posix.dirname(site.file));
  const sites = outcome.sites.filter((site) => folders.has(folderOf(site)));
  const isWanted = (dir: string): boolean => folders.has(dir);
  return {
    ...outcome,
    sites,
    modules: outcome.modules.filter(isWanted),
    refusedIn: outcome.refusedIn?.filter(isWanted),
  };
}

/** `select` gives sites in the order in which to rewrite them. The report has them file by file, and line by line. */
function inSourceOrder(tracked: readonly Tracked[]): Tracked[] {
  const runs: Tracked[][] = [];
  for (const each of tracked) {
    const last = runs.at(-1);
    if (last && last[0]?.node.module === each.node.module) last.push(each);
    else runs.push([each]);
  }
  const byPlace = ({ node: a }: Tracked, { node: b }: Tracked): number =>
    a.file === b.file ? a.line - b.line : a.file.path < b.file.path ? -1 : 1;
  return runs.flatMap((run) => run.toSorted(byPlace));
}

/** The verdict waits for the last round, since a site is stable only if the blocks that read it are. */
function addStability(analysis: Analysis, tracked: readonly Tracked[]): void {
  const sites = tracked.flatMap((each) => {
    const { report, block } = each;
    const subject = { dir: block.dir, address: block.address ?? '' };
    return report?.status === 'rewritten' ? { each, report, subject } : [];
  });
  const reports = withStability(analysis, sites);
  for (const [index, { each }] of sites.entries()) each.report = reports[index];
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

function giveUp(name: string, site: Tracked, refusal: Refusal): void {
  if (site.report?.status !== 'skipped') site.report = skippedSite(name, site.node, refusal);
  site.isWaiting = site.mayBeCured = false;
}

/** A site goes with its block where a change has moved or renamed that. */
function followBlocks(tracked: readonly Tracked[], landed: readonly Change[]): void {
  const moved = new Map<string, BlockPlace>();
  const placeAt = ({ module, address }: Located): BlockPlace => ({ dir: module.model.dir, address });
  for (const { moveRequests, relabelled } of landed) {
    // A move to an instance key leaves the block where it is.
    for (const { from, to } of moveRequests)
      if (!to.address.endsWith(']')) moved.set(keyOf(placeAt(from)), placeAt(to));
    for (const [block, syntax] of relabelled)
      if (block === block.top) moved.set(keyOf(placeOf(block)), { ...placeOf(block), address: addressOfBlock(syntax) });
  }
  if (moved.size > 0) for (const each of tracked) each.block = moved.get(keyOf(each.block)) ?? each.block;
}

function isGone({ project }: Analysis, { dir, address, file }: BlockPlace): boolean {
  const module = project.moduleAt(dir);
  if (address === undefined || file !== undefined || module?.block(address)) return false;
  // Blocks without a name, such as `locals`, are no declarations.
  const items = module?.files.flatMap(({ source }) => source.file.items) ?? [];
  return !items.some((item) => item.kind === 'block' && addressOfBlock(item) === address);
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
  const isFirst = onceEach(analysis);
  if (definition.selectInTree && dirs.length > 0) {
    for (const site of definition.selectInTree(sessionOf(analysis), context)) addTo(found, keyOf(placeOf(site)), site);
    return found;
  }
  for (const dir of new Set(dirs)) {
    const sites = select(definition, sessionOf(analysis).folderAt(dir), context);
    for (const site of isRefusal(sites) ? [] : sites.filter(isFirst)) addTo(found, keyOf(placeOf(site)), site);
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
    const site = found.get(keyOf(each.block))?.pop();
    if (!retried.has(each)) continue;
    if (site) open.push([site, each]);
    else if (!each.isWaiting) each.report = undefined;
    each.isWaiting = each.mayBeCured = false;
  }
  return new Map(open.reverse());
}
