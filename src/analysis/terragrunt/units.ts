import { posix } from 'node:path';
import { subfolderOf } from '../../model/calls.js';
import { STACK_FILE, STACK_FOLDER } from '../../model/file-names.js';
import { addTo, cached } from '../../model/groups.js';
import type { Module, Unreadable } from '../../model/module.js';
import { isWithin, parentOf, pathIn, relativePath } from '../../model/paths.js';
import type { Project, TerragruntCopies } from '../../model/project.js';
import { ANY_TEXT, fitsOutline } from '../../values/outlines.js';
import { FlagScope } from '../flag-scope.js';
import { type DeploymentOptions, listOf } from '../options.js';
import type { PossibleCaller } from '../possible-callers.js';
import { Disk } from './disk.js';
import { type Doubt, type Generated, StackExpansion } from './stacks.js';
import { Unit } from './unit.js';

interface Stacks {
  readonly expansion: StackExpansion;
  /** The files once every stack is generated. */
  readonly disk: Disk;
}

interface Index {
  readonly all: readonly Unit[];
  /** All of them, by the folder that holds their files. */
  readonly grouped: ReadonlyMap<string, readonly Unit[]>;
  /** The units that can be served, by the folder that holds their files. All in one folder deploy the same module. */
  readonly byFolder: ReadonlyMap<string, readonly Unit[]>;
  /** By the module's folder, so that the index parses no module. */
  readonly byModule: ReadonlyMap<string, readonly (readonly Unit[])[]>;
  readonly byDir: ReadonlyMap<string, Unit>;
  /** Those that stand for a template whose units do not all deploy the same module. */
  readonly mixed: readonly PossibleCaller[];
}

/** The Terragrunt units of the work tree: those that are written out, and those that stacks generate. */
export class TerragruntUnits implements TerragruntCopies {
  readonly #inStack = new Map<string, boolean>();
  readonly #filesAdded = new Map<string, string[]>();
  #stacks: Stacks | undefined;
  #index: Index | undefined;
  #dependents: Map<string, Unit[]> | undefined;
  #folders: ReadonlySet<string> | undefined;
  #usedRemotely: ReadonlySet<Module> | undefined;

  constructor(
    private readonly project: Project,
    private readonly options: DeploymentOptions,
  ) {}

  get all(): readonly Unit[] {
    return this.#indexed().all;
  }

  get modules(): Iterable<Module> {
    return [...this.#indexed().byModule.keys()].flatMap((dir) => this.project.moduleAt(dir) ?? []);
  }

  /** The units that deploy a module, in one group for each folder that holds their files. */
  of(module: Module): readonly (readonly Unit[])[] {
    return this.#indexed().byModule.get(module.dir) ?? [];
  }

  /** The unit that is run in a folder or, failing that, one whose files are there. */
  at(dir: string): Unit | undefined {
    const { byDir, byFolder } = this.#indexed();
    return byDir.get(dir) ?? byFolder.get(dir)?.[0];
  }

  /** The units whose files are in a folder, whatever they deploy. */
  withFilesIn(dir: string): readonly Unit[] {
    return this.#indexed().grouped.get(dir) ?? [];
  }

  /** The units that have a `dependency` on one. */
  dependentsOf({ dir, path }: Unit): readonly Unit[] {
    if (!this.#dependents) {
      this.#dependents = new Map();
      for (const unit of this.all) for (const target of unit.dependencies) addTo(this.#dependents, target, unit);
    }
    return [dir, path].flatMap((target) => this.#dependents?.get(this.#expanded().disk.locate(target) ?? target) ?? []);
  }

  /** Whether a folder has a unit's file, so that Terraform is not run there by itself. */
  holdsUnit(dir: string): boolean {
    return this.#unitFolders().has(dir);
  }

  /** Whether a stack makes the module in a folder by copying another, as it does with `no_dot_terragrunt_stack`. */
  isCopiedModule(dir: string): boolean {
    const original = this.#isInStack(dir) ? this.#expanded().disk.originalOf(dir) : undefined;
    return original !== undefined && this.project.moduleAt(original) !== undefined;
  }

  /** Whether a stack makes a file by copying another. */
  isCopiedFile(path: string): boolean {
    return this.#isInStack(parentOf(path)) && this.#expanded().disk.originalOf(path) !== undefined;
  }

  filesAddedTo(dir: string): string[] {
    return cached(this.#filesAdded, dir, () =>
      [...this.#indexed().byModule]
        .filter(([top]) => isWithin(top, dir))
        .flatMap(([top, groups]) => groups.flat().flatMap((unit) => unit.filesAddedTo(relativePath(top, dir)))),
    );
  }

  /** The files of the stacks and units in the given folder that Terragrunt would fail on. */
  get unreadableInside(): Unreadable[] {
    const { inside, snapshot } = this.project;
    if (inside.terragruntFiles.length + inside.stackFiles.length === 0) return [];
    const units = this.all.filter(({ path }) => !this.project.offLimits(parentOf(path), posix.basename(path)));
    const stacks = this.#expanded().expansion.unreadable.filter(({ path }) => isWithin(snapshot.folder, path));
    return [...stacks, ...units.flatMap(({ unreadable }) => unreadable)];
  }

  /** The same for the stacks, and for the units of no known module, that may deploy a module. */
  unreadableThatMayDeploy(module: Module): Unreadable[] {
    const units = this.all.filter(
      (unit) =>
        !unit.moduleDir && unit.unreadable.length > 0 && unit.possibleCallers.some((each) => each.mayCall(module)),
    );
    return [...this.#expanded().expansion.unreadable, ...units.flatMap(({ unreadable }) => unreadable)];
  }

  get possibleCallers(): PossibleCaller[] {
    const { expansion, disk } = this.#expanded();
    const doubtful = expansion.units.flatMap((generated) => {
      if (!generated.doubt) return [];
      const unit = new Unit(disk.with(generated.copies), generated.dir, generated);
      const added = unit.possibleCallers;
      return callerFor(
        generated.doubt,
        (module) => unit.mayDeploy(module) || added.some((each) => each.mayCall(module)),
      );
    });
    return [
      ...this.all.flatMap((unit) => unit.possibleCallers),
      ...this.#indexed().mixed,
      ...doubtful,
      ...expansion.open.map((doubt) => callerFor(doubt, () => true)),
    ];
  }

  /** The outlines of the sources of modules that lead out of the tree. */
  get remoteSources(): string[] {
    return this.all.flatMap((unit) => unit.remoteSources);
  }

  /** Whether a stack fetches, from elsewhere, a template that is also here and that deploys the module. */
  isUsedRemotely(module: Module): boolean {
    if (!this.#usedRemotely) {
      const subfolders = this.#expanded().expansion.remoteSources.flatMap((source) => subfolderOf(source) ?? []);
      const isNamed = (dir: string): boolean =>
        subfolders.some((subfolder) => fitsOutline(dir, `${ANY_TEXT}/${subfolder}`));
      const named = this.all.filter(({ filesDir, stackDir }) => isNamed(filesDir) || isNamed(stackDir ?? ''));
      this.#usedRemotely = new Set(named.flatMap((unit) => unit.module ?? []));
    }
    return this.#usedRemotely.has(module);
  }

  #isInStack(dir: string): boolean {
    return cached(this.#inStack, dir, () => {
      const { snapshot, workTree = snapshot.folder } = this.project;
      return (
        snapshot.has(dir, STACK_FILE) || (dir !== workTree && isWithin(workTree, dir) && this.#isInStack(parentOf(dir)))
      );
    });
  }

  #unitFolders(): ReadonlySet<string> {
    const { inside, surroundings } = this.project;
    return (this.#folders ??= new Set([...inside.terragruntFiles, ...surroundings.terragruntFiles].map(parentOf)));
  }

  /** A stack file is run unless it is another stack's template or copy, which only expanding them all shows. */
  #expanded(): Stacks {
    if (this.#stacks) return this.#stacks;
    const { inside, surroundings, snapshot } = this.project;
    const bare = new Disk(this.project, this.options);
    const stack = [...inside.stackFiles, ...surroundings.stackFiles].map(parentOf);
    const folders = { unit: [...this.#unitFolders()], stack };
    const first = new StackExpansion(bare, folders, stack, new Set());
    const copied = bare.with(first.copies);
    const isRun = (dir: string): boolean =>
      copied.originalOf(pathIn(dir, STACK_FILE)) === undefined &&
      (!first.nestedStacks.has(dir) || snapshot.has(dir, STACK_FOLDER) || this.#isNamed(dir));
    const isSettled = stack.every(isRun) && !first.units.some(({ isIncidental }) => isIncidental);
    const expansion = isSettled ? first : new StackExpansion(bare, folders, stack.filter(isRun), first.templates);
    return (this.#stacks = { expansion, disk: bare.with(expansion.copies) });
  }

  #indexed(): Index {
    if (this.#index) return this.#index;
    const all = this.#findUnits();
    const grouped = new Map<string, Unit[]>();
    for (const unit of all) addTo(grouped, unit.filesDir, unit);
    const byFolder = new Map<string, Unit[]>();
    const byModule = new Map<string, Unit[][]>();
    const mixed: PossibleCaller[] = [];
    for (const [dir, units] of grouped) {
      const [moduleDir, ...others] = new Set(units.map((unit) => unit.moduleDir));
      if (others.length > 0) mixed.push(this.#mixedTemplate(dir, units));
      else if (moduleDir) {
        byFolder.set(dir, units);
        addTo(byModule, moduleDir, units);
      }
    }
    const byDir = new Map([...byFolder.values()].flat().map((unit) => [unit.dir, unit]));
    return (this.#index = { all, grouped, byFolder, byModule, byDir, mixed });
  }

  #findUnits(): Unit[] {
    const { expansion, disk } = this.#expanded();
    const sure = new Map<string, Generated>(
      expansion.units.flatMap((each) => (each.doubt ? [] : [[each.dir, each] as const])),
    );
    const generated = [...sure.values()].map((each) => new Unit(disk, each.dir, each));
    const templates = new Set([...expansion.templates, ...generated.map(({ filesDir }) => filesDir)]);
    const written = [...this.#unitFolders()]
      .filter((dir) => !sure.has(dir))
      .map((dir) => new Unit(disk, dir))
      .filter((unit) => (templates.has(unit.dir) ? this.#isAlsoDeployed(unit) : !this.#isUnusedTemplate(unit)));
    const units = [...written, ...generated];
    // A `terragrunt.hcl` that others include is their shared settings, and no unit unless it has code of its own.
    const included = new Set(
      units.flatMap((unit) => unit.configs.map(({ source }) => source.path).filter((path) => path !== unit.path)),
    );
    return units.filter((unit) => !included.has(unit.path) || unit.moduleDir === unit.filesDir);
  }

  /** Whether something shows that a template is run where it lies, too. */
  #isAlsoDeployed(unit: Unit): boolean {
    const { snapshot, workTree = snapshot.folder } = this.project;
    const hasBeenRun = snapshot.list(unit.dir).some(({ name }) => /^\.terragrunt-cache$|\.tfstate$/.test(name));
    if (hasBeenRun || this.#isNamed(unit.dir)) return true;
    const isInCatalog = /(^|\/)[._]?(catalog|modules|stacks|templates?|units)(\/|$)/.test(
      relativePath(workTree, unit.dir),
    );
    return !isInCatalog && !unit.readsValues && !unit.fails && (unit.backend ?? unit.module?.backend) !== undefined;
  }

  /** Where no stack out of sight may use it, a unit that fails for want of `values` is deployed nowhere. */
  #isUnusedTemplate(unit: Unit): boolean {
    return this.options.allCallersHere === true && unit.needsValues;
  }

  #isNamed(dir: string): boolean {
    const scope = new FlagScope(this.project.snapshot, this.options, 'root');
    return listOf(this.options.root).some((typed) => scope.candidates(typed).includes(dir));
  }

  #mixedTemplate(dir: string, units: readonly Unit[]): PossibleCaller {
    return {
      why: `is deployed from the template ${this.project.snapshot.display(dir)}, whose files also go to units with another source`,
      hint: 'Give the units of this module a template of their own, and run again.',
      place: units[0]?.variants[0]?.settings.source.setting?.place,
      mayCall: (module) => units.some((unit) => unit.module === module),
    };
  }
}

function callerFor({ what, hint, place }: Doubt, mayCall: PossibleCaller['mayCall']): PossibleCaller {
  return { why: `may be deployed through ${what}`, hint, place, mayCall };
}
