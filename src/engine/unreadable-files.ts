// Which of the files that cannot be read fail a run: Terraform code, and those on which a site could depend.
import { posix } from 'node:path';
import type { Analysis } from '../analysis/analysis.js';
import { retiredSyntaxIn } from '../analysis/retired-syntax.js';
import type { Root } from '../analysis/roots.js';
import { isLocalSource, localFolder } from '../model/calls.js';
import { BROKEN_LINK, type Module, readSource, type Unreadable } from '../model/module.js';
import { ancestorsOf, isWithin, parentOf, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { hasPlaceholders } from '../syntax/foreign-text.js';
import { Source } from '../syntax/source.js';
import type { Problem } from './report.js';
import type { Outcome } from './runner.js';

export interface UnreadableFiles {
  /** Those that fail the run. */
  readonly problems: Problem[];
  /** The others. Undefined if there are none. */
  readonly unneeded: Problem[] | undefined;
}

type Run = Pick<Outcome, 'sites' | 'modules' | 'refusedIn' | 'unreadable' | 'wanted'>;

/** The files by which cookiecutter, Copier, Boilerplate and Backstage know a folder of templates. */
const GENERATOR_FILES = ['cookiecutter.json', 'copier.yml', 'copier.yaml', 'boilerplate.yml', 'template.yaml'];

const MAY_HIDE_A_SITE = 'Whether there is a site depends on what it holds.';

/** Every file in the given folder that Terraform or Terragrunt would read, and that we cannot. With `folders`, only those there or behind a site. */
export function unreadableFilesOf(
  analysis: Analysis,
  runs: readonly Run[],
  folders?: ReadonlySet<string>,
): UnreadableFiles {
  const { project, snapshot } = analysis;
  const isInScope = ({ path }: Unreadable): boolean => !project.offLimits(parentOf(path), posix.basename(path));
  const modulesAt = (dirs: Iterable<string>): Module[] =>
    [...new Set(dirs)].flatMap((dir) => project.moduleAt(dir) ?? []);
  const code = codeIn(project, folders).filter(isInScope);
  const withSites = modulesAt(runs.flatMap(({ modules }) => modules));
  const given = runs.flatMap(({ unreadable = [] }) => unreadable);
  const states = withSites.flatMap((module) => statesOf(analysis, module));
  // A site may depend on an input in any folder.
  const mayNeedAny = runs.some(
    (run) => refusedIn(run).length > 0 || run.wanted?.files.size || run.wanted?.valuesIn.size,
  );
  const inputs = [...inputsIn(analysis, mayNeedAny ? undefined : folders), ...states].filter(isInScope);
  const all = [...new Map([...code, ...given, ...inputs].map((file) => [file.path, file])).values()];
  const certain = new Set([...code.filter((file) => !isTemplate(project, file)), ...given].map(({ path }) => path));

  const behind = (dirs: readonly string[]): string[] =>
    all.length > certain.size ? modulesAt(dirs).flatMap((module) => filesBehind(analysis, module)) : [];
  const realPaths = (paths: readonly string[]): Set<string> => new Set(paths.map((path) => snapshot.resolve(path)));
  const refused = realPaths(behind(runs.flatMap(refusedIn)));
  const wanted = realPaths([
    ...runs.flatMap((run) => [...(run.wanted?.files ?? [])]),
    ...behind(runs.flatMap((run) => [...(run.wanted?.valuesIn ?? [])])),
  ]);

  const problems: Problem[] = [];
  const unneeded: Problem[] = [];
  for (const file of all) {
    const { path, message, place } = file;
    const problem = {
      file: snapshot.display(path),
      ...(place?.source.positionOf(place.start) ?? { line: 1, column: 1 }),
      message,
    };
    const real = snapshot.resolve(path);
    if (certain.has(path) || refused.has(real)) problems.push(problem);
    else if (wanted.has(real) && !states.includes(file) && hidesText(project, file))
      problems.push({ ...problem, message: `${message} ${MAY_HIDE_A_SITE}` });
    else if (folders?.has(parentOf(path)) !== false) unneeded.push(problem);
  }
  return { problems, unneeded: unneeded.length > 0 ? unneeded : undefined };
}

/** A refusal may be for lack of anything that the module's deployments read. */
function refusedIn({ sites, modules, refusedIn: known }: Run): readonly string[] {
  return known ?? (sites.some(({ status }) => status === 'skipped') ? modules : []);
}

/** The configuration and tests of modules, and the folders that may hold more. */
function codeIn(project: Project, folders: ReadonlySet<string> | undefined): Unreadable[] {
  const { inside, snapshot } = project;
  const dirs = inside.modules.filter((dir) => folders?.has(dir) !== false && !project.offLimits(dir));
  return [
    ...inside.unlistable.map((path) => ({ path, message: snapshot.listingError(path)?.message ?? '' })),
    ...dirs.flatMap((dir) => filesOfModule(project, dir)),
    ...dirs.flatMap((dir) => brokenLinksOf(project, dir)),
  ];
}

/** A site in a file that does not parse is never found, so the problem itself must say that the code is too old. */
function filesOfModule(project: Project, dir: string): readonly Unreadable[] {
  const module = project.moduleAt(dir);
  if (!module?.unreadable.length) return [];
  if (retiredSyntaxIn(project.snapshot, module)?.rejectedSince !== '0.12') return module.unreadable;
  const advice =
    'Only Terraform 0.11 reads this (terraform-too-old). If that runs it, upgrade with `terraform 0.12upgrade` first.';
  return module.unreadable.map((file) => ({ ...file, message: `${file.message} ${advice}` }));
}

/** A module behind a symlink that leads nowhere would otherwise pass for a remote one, in silence. */
function brokenLinksOf(project: Project, dir: string): Unreadable[] {
  const { snapshot } = project;
  const module = project.moduleAt(dir);
  return (module ? project.sourcesOf(module) : []).flatMap(({ source }) => {
    const path = isLocalSource(source) ? localFolder(snapshot, dir, source) : undefined;
    const isBroken = path && !snapshot.realPath(path) && snapshot.has(parentOf(path), posix.basename(path));
    return isBroken ? { path, message: BROKEN_LINK } : [];
  });
}

/** Variable files and Terragrunt's files. */
function inputsIn(
  { project: { inside }, snapshot, roots }: Analysis,
  folders: ReadonlySet<string> | undefined,
): Unreadable[] {
  return [
    ...inside.variableFiles
      .filter((path) => folders?.has(parentOf(path)) !== false)
      .map((path) => readSource(snapshot, path))
      .filter((file): file is Unreadable => !(file instanceof Source)),
    ...roots.terragrunt.unreadableInside,
  ];
}

/** The states that lie where a module is deployed. No other state is ever opened. */
function statesOf(analysis: Analysis, module: Module): Unreadable[] {
  return analysis.reachOf(module).roots.flatMap((root) => analysis.unreadableStatesOf(root));
}

/** The paths of all that says whether a module is deployed, and with what values. */
function filesBehind(analysis: Analysis, module: Module): string[] {
  const { project, roots } = analysis;
  const above = [...project.withCallers(module)];
  const filesOf = (root: Root): string[] => [
    ...analysis.unreadableOf(root).map(({ path }) => path),
    ...analysis
      .deploymentsOf(root)
      .flatMap(({ variableFiles, environment }) => [...variableFiles, ...(environment.pool?.files ?? [])]),
  ];
  return [
    ...analysis.reachOf(module).roots.flatMap(filesOf),
    ...above
      .flatMap((each) => [...each.unreadable, ...roots.terragrunt.unreadableThatMayDeploy(each)])
      .map(({ path }) => path),
  ];
}

/** Whether there is a text that we cannot read. An include that finds no file hides nothing, and never runs. */
function hidesText({ snapshot }: Project, { path }: Unreadable): boolean {
  return snapshot.has(parentOf(path), posix.basename(path)) && !(readSource(snapshot, path) instanceof Source);
}

/** Whether a file is the input of a generator of projects, and no code until that has filled it in. */
function isTemplate(project: Project, { path, place }: Unreadable): boolean {
  const { snapshot, workTree = snapshot.folder } = project;
  if (!place || !hasPlaceholders(place.source.text)) return false;
  const folders = ancestorsOf(parentOf(path)).filter((dir) => isWithin(workTree, dir));
  return (
    hasPlaceholders(relativePath(workTree, path)) ||
    folders.some((dir) => GENERATOR_FILES.some((name) => snapshot.has(dir, name)))
  );
}
