import { isLocalSource } from '../../model/calls.js';
import { IMPORTS_STEM, isConfiguration } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import type { Module, Unreadable } from '../../model/module.js';
import { isAbsolute, isWithin, pathIn, resolvePath } from '../../model/paths.js';
import type { Snapshot } from '../../model/snapshot.js';
import { Source } from '../../syntax/source.js';
import { isSequence } from '../../values/contents.js';
import { textOf } from '../../values/convert.js';
import { originsOf } from '../../values/marks.js';
import { ANY_TEXT, isExactOutline, outlinesOf } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import type { PossibleCaller } from '../possible-callers.js';
import { AddedCode, type Redeclaration } from './added-code.js';
import { Evaluation, TerragruntConfig } from './config.js';
import type { Disk } from './disk.js';
import { ExtraArguments } from './extra-arguments.js';
import { configFileIn, unreadFile } from './includes.js';
import { entryOf } from './inputs.js';
import { extraArgumentsIn, Settings, variantsOf } from './settings.js';
import { mappedSources, overriddenSources, type Targets, targetsOf } from './sources.js';
import type { Generated } from './stacks.js';
import { type Download, WorkingFolder } from './working-folder.js';

/** One of the ways in which a unit may be put together. There is only one, unless an `include` is not known. */
export interface Variant {
  readonly settings: Settings;
  readonly folder: WorkingFolder;
  readonly code: AddedCode;
}

/** A folder that Terragrunt runs Terraform for. */
export class Unit {
  readonly snapshot: Snapshot;
  /** The real folder that holds its files. For a unit of a stack, that is its template. */
  readonly filesDir: string;
  /** For a unit of a stack: the folder in which `terragrunt stack generate` makes `dir`. */
  readonly stackDir: string | undefined;
  /** The real path of its Terragrunt file. */
  readonly path: string;
  readonly #evaluation: Evaluation;
  readonly #own: TerragruntConfig | undefined;
  readonly #settings: readonly Settings[];
  readonly #targets: Targets;
  /** The environment variable that may send it to another module. */
  readonly #redirectedBy: string | undefined;
  readonly #filesAdded = new Map<string, string[]>();
  #variants: readonly Variant[] | undefined;
  #redeclarations: readonly Redeclaration[] | undefined;

  constructor(
    private readonly disk: Disk,
    /** Where Terragrunt is run. For a unit of a stack, that folder exists only once the stack is generated. */
    readonly dir: string,
    private readonly origin?: Generated,
    /** Where the code of its remote source lies. */
    fetched?: Download,
  ) {
    const { project, options } = disk;
    this.snapshot = project.snapshot;
    this.filesDir = origin?.template ?? dir;
    this.stackDir = origin?.stackDir;
    const path = configFileIn(disk, dir);
    this.path = disk.locate(path) ?? path;
    this.#evaluation = new Evaluation(disk, dir, origin ? origin.doubt !== undefined : !options.allCallersHere);
    const file = disk.read(path);
    if (file instanceof Source) {
      this.#own = new TerragruntConfig(this.#evaluation, file, { path, dir, hasIncludes: true });
      this.#settings = variantsOf(this.#own, origin?.unread);
    } else this.#settings = [new Settings([unreadFile(disk, file)])];

    const written = this.#settings.flatMap(({ source }) => source.outlines);
    const environment = options.environment ?? {};
    const redirections = [...mappedSources(environment, written), ...overriddenSources(environment, written)];
    const local = redirections
      .flatMap(({ variable, outlines }) => outlines.map((outline) => ({ variable, outline })))
      .filter(({ outline }) => this.#targetsOf([outline]).folders.length > 0);
    this.#redirectedBy = local[0]?.variable;
    this.#targets = fetched
      ? { only: fetched.dir, copiedFrom: fetched.top, folders: [fetched.dir], remote: [] }
      : this.#targetsOf([...written, ...local.map(({ outline }) => outline)]);
  }

  /** The folder of the module of the tree that it deploys in every case, if there is one. */
  get moduleDir(): string | undefined {
    const { only } = this.#targets;
    return only !== undefined && this.disk.project.hasModuleAt(only) ? only : undefined;
  }

  get module(): Module | undefined {
    return this.#targets.only === undefined ? undefined : this.disk.project.moduleAt(this.#targets.only);
  }

  /** The same unit, with the module that its remote source leads to. */
  withSourceAt(fetched: Download): Unit {
    return new Unit(this.disk, this.dir, this.origin, fetched);
  }

  /** The outline of its source, if that surely leads out of the tree. */
  get remoteSource(): string | undefined {
    const { folders, remote } = this.#targets;
    const isPath = (outline: string): boolean => isLocalSource(outline) || isAbsolute(outline, this.dir);
    if (folders.length > 0 || remote.every(isPath)) return undefined;
    return agreed(remote) ?? ANY_TEXT;
  }

  /** Where `download_dir` puts its cache. */
  get downloadDir(): string | undefined {
    return this.#text('download_dir');
  }

  /** For reports. */
  get name(): string {
    return this.snapshot.display(this.path);
  }

  /** The folder that Terragrunt copies for Terraform. A local module outside it is not found. */
  get copiedFolder(): string {
    return this.#targets.copiedFrom ?? this.#targets.only ?? this.filesDir;
  }

  get variants(): readonly Variant[] {
    const { only, copiedFrom } = this.#targets;
    const download = only === undefined || only === this.filesDir ? undefined : { dir: only, top: copiedFrom ?? only };
    return (this.#variants ??= this.#settings.map((settings) => {
      const folder = new WorkingFolder(this.disk, settings, this.dir, download);
      return { settings, folder, code: new AddedCode(this.snapshot, folder, this.module) };
    }));
  }

  /** Its own file and all that it may include. */
  get configs(): TerragruntConfig[] {
    const included = (this.#own?.includes ?? []).flatMap(({ candidates }) => candidates);
    const merged = this.#settings.flatMap(({ layers }) => layers.map(({ config }) => config));
    return [...new Set([...included.filter((each) => each instanceof TerragruntConfig), ...merged])];
  }

  /** The files among those that Terragrunt would fail on. */
  get unreadable(): Unreadable[] {
    return [...new Set(this.#settings.flatMap(({ unread }) => unread.flatMap(({ file }) => file ?? [])))];
  }

  /** The outlines of the sources, its own and those of the calls that it adds, that name no module in the tree. */
  get remoteSources(): string[] {
    return [...this.#targets.remote, ...this.#codeWithCalls().flatMap((code) => code.remoteSources)];
  }

  /** Whether its source may name a module. */
  mayDeploy(module: Module): boolean {
    return this.#targets.folders.includes(module.dir);
  }

  /** The ways in which it may deploy modules that no move or import of ours would reach. */
  get possibleCallers(): PossibleCaller[] {
    const bases = this.#targets.folders.length > 0 ? this.#targets.folders : [this.filesDir];
    const added = this.#codeWithCalls().flatMap((code) => bases.flatMap((dir) => code.callers(dir)));
    const own = this.moduleDir ? this.#excludesOurFiles() : this.#unknownSource();
    return own ? [own, ...added] : added;
  }

  /** The declarations of its module that it overrides or replaces. */
  get redeclarations(): readonly Redeclaration[] {
    return (this.#redeclarations ??= this.variants.flatMap(({ code }) => code.redeclarations));
  }

  /** The type of its backend, or `cloud`. One that is not known counts as `remote`, and one that may be generated as `generated`. */
  get backend(): string | undefined {
    const types = this.variants.map(({ settings, code }) => {
      const state = settings.remoteState?.value;
      if (state) return textIn(state, 'backend') ?? 'remote';
      return code.backend?.type ?? (code.hasUnreadFile || settings.unread.length > 0 ? 'generated' : undefined);
    });
    return new Set(types).size > 1 ? 'remote' : types[0];
  }

  /** The real path of its state file, if its backend is `local` and keeps the state at a known place. */
  get localState(): string | undefined {
    if (this.backend !== 'local') return undefined;
    const path = agreed(
      this.variants.map(({ settings: { remoteState }, code }) =>
        remoteState ? textIn(entryOf(remoteState.value, 'config'), 'path') : code.backend?.path,
      ),
    );
    // A relative path starts from a folder in Terragrunt's cache.
    return path !== undefined && isAbsolute(path, this.dir) ? this.snapshot.resolve(path) : undefined;
  }

  /** Whether Terragrunt may write a file of this name over the module's, or remove the module's. */
  replaces(name: string): boolean {
    return this.variants.some(
      ({ settings, folder }) =>
        textIn(settings.remoteState && entryOf(settings.remoteState.value, 'generate'), 'path')?.replace(
          /^\.\//,
          '',
        ) === name ||
        folder.generated.some(
          (file) => file.paths.includes(name) && file.actions(true).some((action) => action !== 'keep'),
        ),
    );
  }

  /** Whether a file of this name would replace a generated one, or be replaced by it. */
  generates(name: string): boolean {
    const isNamed = ({ folder }: Variant): boolean => folder.generated.some(({ paths }) => paths.includes(name));
    return this.replaces(name) || this.variants.some(isNamed);
  }

  /** The files that it may add or replace below a folder of its module, as paths from there. */
  filesAddedTo(folder: string): string[] {
    return cached(this.#filesAdded, folder, () => this.variants.flatMap((each) => each.folder.filesAddedTo(folder)));
  }

  get versionConstraint(): string | undefined {
    return this.#text('terraform_version_constraint');
  }

  /** The program that `terraform_binary` names. */
  get terraformBinary(): string | undefined {
    return this.#text('terraform_binary');
  }

  /** Whether it may give Terraform a variable file from another folder than its own or its module's. */
  get passesVariableFiles(): boolean {
    return this.stackDir !== undefined || this.configs.some((config) => extraArgumentsIn(config).length > 0);
  }

  /** The real paths of the variable files that its configuration names or covers, whether or not Terraform gets them. */
  get filesNamed(): string[] {
    const dirs = [this.dir, ...this.#targets.folders];
    const paths = [
      ...this.configs.flatMap(extraArgumentsIn).flatMap((block) => new ExtraArguments(block).paths),
      ...this.variants.flatMap(({ folder }) => folder.automaticFiles([])),
    ];
    this.#evaluateAll();
    const located = paths.flatMap((path) => dirs.flatMap((dir) => this.disk.locate(resolvePath(dir, path)) ?? []));
    return [...new Set([...located, ...this.#evaluation.paths])];
  }

  /** The real paths of the units, or of their files, that it depends on. */
  get dependencies(): string[] {
    const dependencies = this.configs.flatMap((config) => [
      ...config.blocks('dependency').flatMap((block) => config.setting('config_path', block)?.value ?? []),
      ...config.blocks('dependencies').flatMap((block) => {
        const paths = config.setting('paths', block)?.value;
        return paths && isSequence(paths) ? paths.elements : [];
      }),
    ]);
    return dependencies.flatMap((value) => {
      const path = textOf(value);
      return (path === undefined ? undefined : this.disk.locate(resolvePath(this.dir, path))) ?? [];
    });
  }

  /** The real paths of the files and folders outside its own folder that Terragrunt reads for it, or may read. */
  get filesRead(): readonly string[] {
    const paths = new Set([
      ...this.filesNamed,
      ...this.dependencies,
      ...(this.origin?.copies.map(({ template }) => template) ?? []),
      ...(this.origin?.readBy.flatMap((evaluation) => [...evaluation.paths]) ?? []),
    ]);
    return [...paths].filter((path) => !isWithin(this.dir, path));
  }

  /** Whether its own file reads the `values` of a stack. */
  get readsValues(): boolean {
    this.#evaluateAll();
    return this.#own?.readsValues ?? false;
  }

  /** Whether its own file fails for want of them. */
  get needsValues(): boolean {
    return this.readsValues && this.#own?.hasFailed === true;
  }

  /** Whether Terragrunt would fail on its configuration, in this folder. */
  get fails(): boolean {
    this.#evaluateAll();
    return this.unreadable.length > 0 || this.configs.some(({ hasFailed }) => hasFailed);
  }

  /** The code that it adds, unless that surely has no `module` block. Most units add none, and this parses nothing. */
  #codeWithCalls(): AddedCode[] {
    const copiesCode = this.dir !== this.moduleDir && this.disk.list(this.dir).some(isConfiguration);
    const mayGenerateCall = ({ generate }: Settings): boolean =>
      [...generate.values()].some(({ value }) => {
        const contents = entryOf(value, 'contents');
        return contents !== undefined && outlinesOf(contents).some((outline) => /\bmodule\b/.test(outline));
      });
    return copiesCode || this.#settings.some(mayGenerateCall) ? this.variants.map(({ code }) => code) : [];
  }

  #evaluateAll(): void {
    for (const config of this.configs) config.evaluateAll();
    // The map grows while it is walked.
    for (const config of this.#evaluation.configs.values()) {
      config.evaluateAll();
      for (const { candidates } of config.includes)
        for (const each of candidates) if (each instanceof TerragruntConfig) each.evaluateAll();
    }
  }

  #text(name: string): string | undefined {
    const values = this.#settings.map((settings) => settings.setting(name)?.value);
    return agreed(values.map((value) => (value && textOf(value)) || undefined));
  }

  #targetsOf(outlines: readonly string[]): Targets {
    const { project } = this.disk;
    return targetsOf(outlines, {
      disk: this.disk,
      from: [...new Set([this.dir, this.filesDir])],
      holds: (dir) => project.hasModuleAt(dir),
      // The moves that we write make a module of the unit's own folder, which only a source that says so names.
      all: () =>
        [...project.inside.modules, ...project.surroundings.modules].filter(
          (dir) => dir !== this.filesDir || this.#mayLackSource(),
        ),
    });
  }

  #mayLackSource(): boolean {
    return this.#settings.some(({ source }) => !source.setting);
  }

  #unknownSource(): PossibleCaller | undefined {
    if (this.#targets.folders.length === 0) return undefined;
    const sources = this.#settings.map(({ source }) => source);
    const unread = sources.find((source) => source.unread)?.unread;
    const setting = sources.find((source) => source.setting)?.setting;
    const unit = `may be deployed by the Terragrunt unit in ${this.snapshot.display(this.dir)}`;
    const mayCall = (module: Module): boolean => this.mayDeploy(module);
    if (unread)
      return {
        why: `${unit}, whose source may be set in ${unread.what}`,
        hint: unread.hint,
        place: unread.place,
        mayCall,
      };
    if (this.#redirectedBy !== undefined) {
      const hint = `Unset ${this.#redirectedBy}, and run again.`;
      return { why: `${unit}, whose source ${this.#redirectedBy} replaces`, hint, place: setting?.place, mayCall };
    }
    const hints = originsOf(setting ? [setting.value.marks] : []).flatMap(({ hint }) => hint ?? []);
    const hint = ['Write that source out as it is deployed, if only for this run.', ...hints.slice(0, 1)].join(' ');
    return { why: `${unit}, whose source is not known`, hint, place: setting?.place, mayCall };
  }

  #excludesOurFiles(): PossibleCaller | undefined {
    if (this.#settings.every((settings) => settings.copyPatterns('exclude_from_copy').length === 0)) return undefined;
    const names = ['moved.tf', 'moved-2.tf', `${IMPORTS_STEM}.tf`];
    const variant = this.variants.find(({ folder }) =>
      names.some((name) => !folder.rules.copies(this.dir, pathIn(this.dir, name))),
    );
    return (
      variant && {
        why: `is deployed by the Terragrunt unit in ${this.snapshot.display(this.dir)}, whose exclude_from_copy may keep new files from Terraform`,
        hint: `Write exclude_from_copy out so that it matches none of ${names.join(', ')}.`,
        place: variant.settings.copyPatterns('exclude_from_copy')[0]?.place,
        mayCall: (module) => module === this.module,
      }
    );
  }
}

function textIn(map: Value | undefined, name: string): string | undefined {
  const value = map && entryOf(map, name);
  const text = value && textOf(value);
  return text !== undefined && isExactOutline(text) ? text : undefined;
}

/** The text, if all of these are the same one. */
function agreed(texts: readonly (string | undefined)[]): string | undefined {
  return new Set(texts).size === 1 ? texts[0] : undefined;
}
