// Who reads a changed file that is none of a module's own, in one revision of the tree.
import { posix } from 'node:path';
import { type Analysis, instancesOrNone } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import { unitsReading } from '../../analysis/file-readers.js';
import type { ModuleInstance } from '../../analysis/module-instance.js';
import type { Root } from '../../analysis/roots.js';
import type { Unit } from '../../analysis/terragrunt/unit.js';
import { iterationsAt } from '../../flow/iterations.js';
import { isConfiguration } from '../../model/file-names.js';
import { endingsReadBy, type Gist, gistOf } from '../../model/gists.js';
import { cached } from '../../model/groups.js';
import type { Module } from '../../model/module.js';
import { ancestorsOf, isWithin, parentOf } from '../../model/paths.js';
import type { Call } from '../../tree/operations.js';
import { isCollection, childrenOf } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { sessionOf } from '../runner.js';

/** Some changed files, to find the readers of. */
export class ChangedPaths {
  readonly #fitting = new Map<string, boolean>();

  constructor(
    /** Real paths, with those of the folders that came or went with them. */
    readonly paths: ReadonlySet<string>,
    /** The files that came or went. */
    readonly comingOrGoing: readonly string[],
  ) {}

  /** Whether a call may read one. A computed name is taken to be that of no Terraform code, which nearly every change holds. */
  mayEndWith(ending: string): boolean {
    return cached(this.#fitting, ending, () =>
      [...this.paths].some((path) => (ending === '' ? !isConfiguration(posix.basename(path)) : path.endsWith(ending))),
    );
  }
}

const FILE_FUNCTIONS = ['file', 'fileexists', 'fileset', 'templatefile'];

/** The modules in which `file()` or one of its kin reads such a file. A path that is not known reads nothing. */
export function modulesReading(analysis: Analysis, changed: ChangedPaths): Module[] {
  const { project, snapshot } = analysis;
  const mayRead = ({ listsFiles, endingsRead }: Gist): boolean =>
    (listsFiles && changed.comingOrGoing.length > 0) || endingsRead.some((ending) => changed.mayEndWith(ending));
  const outside = project.surroundings.modules.filter(
    (dir) => !isEditOfCode(changed) && mayRead(gistOf(snapshot, dir)),
  );
  return [...project.modulesWhere(mayRead), ...outside.flatMap((dir) => project.moduleAt(dir) ?? [])].filter((module) =>
    [...sessionOf(analysis).moduleOf(module).find('call', { name: FILE_FUNCTIONS })].some((call) =>
      filesReadBy(call).some((path) => changed.paths.has(path)),
    ),
  );
}

/** The commonest change, for which the search is kept short. */
function isEditOfCode({ paths, comingOrGoing }: ChangedPaths): boolean {
  return comingOrGoing.length === 0 && [...paths].every((path) => isConfiguration(posix.basename(path)));
}

function filesReadBy(call: Call): string[] {
  const { analysis, model } = call.module;
  const [first] = call.args;
  if (!first) return [];
  const instances = [analysis.alone(model), ...instancesOrNone(() => analysis.instancesOf(model))];
  return iterationsAt(call, instances).flatMap((iteration) => {
    const path = textOf(iteration.valueOf(first));
    if (path === undefined) return [];
    const listed = call.name === 'fileset' ? iteration.valueOf(call) : undefined;
    const matches = listed && isCollection(listed) ? childrenOf(listed).flatMap((each) => textOf(each) ?? []) : [];
    // Nothing is known of the files in a folder that is missing.
    const names = ['.', ...matches, ...(call.name === 'fileexists' ? ['..'] : [])];
    return basesOf(iteration.instance).flatMap((base) =>
      names.map((name) => analysis.snapshot.resolve(posix.join(path, name), base)),
    );
  });
}

/** A path starts from the top module, over which Terragrunt lays a unit's files. */
function basesOf({ link, module, deployment }: ModuleInstance): string[] {
  if (link) return basesOf(link.parent);
  return deployment?.unit ? [module.dir, deployment.unit.filesDir] : [module.dir];
}

/** The Terragrunt units that have, include or read such a file, or list its folder. */
export function unitsReadingAny(analysis: Analysis, changed: ChangedPaths): Unit[] {
  const { paths, comingOrGoing } = changed;
  const { all } = analysis.roots.terragrunt;
  const sources = new Set(all.flatMap(({ configs }) => configs.map(({ source }) => source)));
  const endings = [...sources].flatMap(({ text }) => endingsReadBy(text));
  if (isEditOfCode(changed) && !endings.some((ending) => changed.mayEndWith(ending))) return [];
  const folders = new Set(comingOrGoing.flatMap(ancestorsOf));
  return [
    ...[...paths].flatMap((path) => unitsReading(analysis, path)),
    ...all.filter((unit) => folders.size > 0 && unit.filesNamed.some((path) => folders.has(path))),
  ];
}

/** Those of some roots that read a variable file or a state. */
export function rootsReading(analysis: Analysis, roots: Iterable<Root>, path: string): Root[] {
  const reads = ({ variableFiles, environment, state }: Deployment): boolean =>
    [...variableFiles, ...(environment.pool?.files ?? []), state?.source.path].some(
      (each) => each !== undefined && analysis.snapshot.resolve(each) === path,
    );
  return [...roots].filter(
    (root) =>
      analysis.deploymentsOf(root).some(reads) || analysis.unreadableOf(root).some((each) => each.path === path),
  );
}

/** The roots that may take a variable file for theirs without a flag: the one around it, and the nearest beside it. */
export function rootsAround({ project, roots, snapshot }: Analysis, path: string): Root[] {
  const deployable = [project.inside, project.surroundings].flatMap(({ modules, terragruntFiles }) => [
    ...modules,
    ...terragruntFiles.map(parentOf),
  ]);
  let found: Root[] = [];
  for (const dir of ancestorsOf(parentOf(path))) {
    if (!isWithin(project.workTree ?? snapshot.folder, dir)) break;
    const around = deployable.includes(dir) ? roots.at(dir) : undefined;
    if (around) return [...found, around];
    if (project.moduleAt(dir)) break;
    if (found.length > 0) continue;
    found = deployable.flatMap((each) => (isWithin(dir, each) ? (roots.at(each) ?? []) : []));
  }
  return found;
}
