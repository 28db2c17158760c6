// What the plan of one deployment reads, which is all that its scratch copy holds.
import { posix } from 'node:path';
import { addedFlags } from '../analysis/added-flags.js';
import type { Analysis } from '../analysis/analysis.js';
import { backendOf } from '../analysis/backend.js';
import type { Deployment } from '../analysis/deployment.js';
import { MAX_INSTANCES } from '../analysis/limits.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import type { Unit } from '../analysis/terragrunt/unit.js';
import type { PlanInputs } from '../host/target.js';
import { isLocalSource } from '../model/calls.js';
import { automaticVariableFiles, isConfiguration, isVariableFile, STACK_FILE } from '../model/file-names.js';
import type { Module } from '../model/module.js';
import { isAbsolute, isWithin, parentOf, pathIn, resolvePath } from '../model/paths.js';
import { ANY_TEXT, isExactOutline } from '../values/outlines.js';
import { type NamedPath, pathsNamedIn } from './named-paths.js';
import { filesFitting, isSecret, trackedFiles } from './tree-files.js';

const LOCK_FILE = '.terraform.lock.hcl';

export function planInputsOf(analysis: Analysis, deployment: Deployment, tree: string): PlanInputs {
  const { root, unit } = deployment;
  const { project, options } = analysis;
  const environment = options.environment ?? {};
  const inputs = new Inputs(analysis, tree, [...new Set([root.module.dir, root.dir, deployment.dir])]);
  if (unit) inputs.addUnit(unit);
  inputs.addModules(root.module, deployment);

  const { local } = backendOf(project, unit ? { ...root, unit } : root, environment);
  const named = ['init', 'plan', 'apply']
    .flatMap((command) => addedFlags(environment, command))
    .flatMap(({ name, value }) => (value && /^(var-file|backend-config|plugin-dir)$/.test(name) ? value : []))
    .filter((path) => !isAbsolute(path, root.dir))
    .map((path) => resolvePath(root.dir, path));
  const states = local?.followsCopy ? [local.path, local.workspaceDir ?? []].flat() : [];
  for (const path of [...deployment.variableFiles, ...named, ...states]) inputs.paths.add(path);
  return {
    paths: [...inputs.paths],
    folders: [...inputs.folders],
    bases: inputs.bases,
    rest: () => (inputs.isOpenEnded ? trackedFiles(project, tree) : []),
  };
}

class Inputs {
  readonly paths = new Set<string>();
  readonly folders = new Set<string>();
  /** Whether something runs that may read any file: a program, a hook, or a module outside the tree. */
  isOpenEnded = false;
  readonly #seen = new Set<string>();

  constructor(
    private readonly analysis: Analysis,
    private readonly tree: string,
    /** Terragrunt runs Terraform in a copy of the module with the unit's files laid over it, so a unit has several. */
    readonly bases: readonly string[],
  ) {}

  /** A top module, those that it calls, and the files that their code names. */
  addModules(top: Module, deployment?: Deployment): void {
    const { project, snapshot } = this.analysis;
    const instances = [new ModuleInstance(project, top, deployment)];
    for (const instance of instances) {
      for (const { address } of instance.module.blocks('module'))
        if (project.calleeOf(instance.module, address)) instances.push(...instance.children(address));
      if (instances.length > MAX_INSTANCES) break;
    }
    const bases = deployment ? this.bases : [top.dir];
    for (const instance of instances) this.#addNamed(pathsNamedIn(project, instance), bases);

    const instantiated = new Set(instances.map(({ module }) => module.dir));
    for (const module of project.withCallees(top)) {
      this.#addFolder(module.dir);
      // Terraform also validates a module that has no instance, and reads its files then.
      if (!instantiated.has(module.dir))
        this.#addNamed(pathsNamedIn(project, this.analysis.alone(module)), [module.dir, ...bases]);
      for (const { source } of project.sourcesOf(module))
        if (isLocalSource(source)) this.folders.add(resolvePath(module.dir, source.replaceAll('\\', '/')));
      this.isOpenEnded ||=
        module.uses('external') || module.blocks('module').some(({ address }) => !project.calleeOf(module, address));
    }
    for (const name of automaticVariableFiles(snapshot.list(top.dir).map((entry) => entry.name)))
      this.paths.add(pathIn(top.dir, name));
  }

  /** A unit, the units whose outputs it reads, and the templates that its stack generates. */
  addUnit(first: Unit): void {
    const { all } = this.analysis.roots.terragrunt;
    this.isOpenEnded = true;
    const units = new Set([first]);
    for (const unit of units) {
      this.#addUnitFiles(unit);
      if (unit !== first && unit.module) this.addModules(unit.module);
      for (const path of unit.filesRead.filter((each) => each !== unit.filesDir)) {
        const dependencies = all.filter(({ filesDir }) => filesDir === path);
        for (const dependency of dependencies) units.add(dependency);
        if (this.#kindOf(path) === 'file') this.paths.add(path);
        else this.folders.add(path);
      }
    }
    for (const { stackDir, filesDir, filesRead } of all) {
      if (stackDir === undefined || stackDir !== first.stackDir) continue;
      this.#addTracked(filesDir);
      for (const path of filesRead.filter((each) => posix.basename(each) === STACK_FILE)) this.paths.add(path);
    }
  }

  /** Terragrunt itself copies all of a unit's folder that is not hidden. Of a generated folder, only the state counts. */
  #addUnitFiles({ dir, filesDir, localState, terraformBinary }: Unit): void {
    this.folders.add(dir);
    this.#addTracked(filesDir);
    for (const { name, kind } of this.analysis.snapshot.list(filesDir))
      if (kind === 'file' && !name.startsWith('.')) this.paths.add(pathIn(filesDir, name));
    for (const name of [LOCK_FILE, 'terraform.tfstate', 'terraform.tfstate.d']) this.paths.add(pathIn(dir, name));
    if (localState) this.paths.add(localState);
    if (terraformBinary) this.#addNamed([{ outline: terraformBinary, use: 'text' }], [dir]);
  }

  /** The files of a module's own folder. Its programs may read any that is not hidden or ignored. */
  #addFolder(dir: string): void {
    const { snapshot, project } = this.analysis;
    this.folders.add(dir);
    for (const { name } of snapshot.list(dir).filter(({ kind }) => kind === 'file')) {
      const path = pathIn(dir, name);
      const isPlain =
        !name.startsWith('.') && !isVariableFile(name) && !isSecret(path) && !project.gitIgnore.ignoresFile(path);
      if (isPlain || isConfiguration(name) || name === LOCK_FILE) this.paths.add(path);
    }
  }

  #addTracked(dir: string): void {
    this.folders.add(dir);
    for (const path of trackedFiles(this.analysis.project, dir)) this.paths.add(path);
  }

  #addNamed(named: readonly NamedPath[], bases: readonly string[]): void {
    for (const base of bases) {
      for (const { outline, use } of named) {
        const key = `${use} ${base} ${outline}`;
        if (this.#seen.has(key) || outline === '') continue;
        this.#seen.add(key);
        if (isExactOutline(outline)) this.#addExact(base, outline, use);
        else this.#addFitting(base, outline, use);
      }
    }
  }

  #addExact(base: string, text: string, use: NamedPath['use']): void {
    const path = resolvePath(base, text);
    // An absolute path outside the tree is read where it is.
    if (isAbsolute(text, base) && !isWithin(this.tree, path)) return;
    const kind = this.#kindOf(path);
    if (kind === 'file') this.paths.add(path);
    if (kind !== 'directory' || (use === 'text' && !text.includes('/'))) return;
    // A folder around the code is more often a place to run in than something to read whole.
    const holdsCode = this.bases.some((each) => isWithin(path, each));
    if (isWithin(path, parentOf(this.tree))) this.folders.add(path);
    else if (use === 'packed' || !holdsCode) this.paths.add(path);
    else this.#addTracked(path);
  }

  /** Of a path of which nothing is known, a failed plan says more, so the tree is copied only if the plan would not fail. */
  #addFitting(base: string, outline: string, use: NamedPath['use']): void {
    const isBlank = outline.replaceAll(ANY_TEXT, '').replaceAll('/', '') === '';
    if (isBlank && use !== 'probed') this.isOpenEnded ||= use !== 'argument';
    else for (const path of filesFitting(this.analysis.project, this.tree, base, outline)) this.paths.add(path);
  }

  #kindOf(path: string): string | undefined {
    const name = posix.basename(path);
    return this.analysis.snapshot.list(parentOf(path)).find((entry) => entry.name === name)?.kind;
  }
}
