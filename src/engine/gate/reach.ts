// The folders whose findings some changed files can have altered. Values flow down a call as inputs, and up as
// outputs, and so from one callee to another. A change thus reaches its module, all that call it, and all that those call.
import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis.js';
import { mayLackIgnoredFile } from '../../analysis/doubtful-defaults.js';
import { flagsNamingFiles } from '../../analysis/file-readers.js';
import { listOf } from '../../analysis/options.js';
import { RemoteNames } from '../../analysis/remote-names.js';
import type { Root } from '../../analysis/roots.js';
import type { Unit } from '../../analysis/terragrunt/unit.js';
import { isPinFile } from '../../analysis/version-pins.js';
import { folderOfSource, sourcesInText } from '../../model/calls.js';
import { foldersWithInputs } from '../../model/discovery.js';
import * as names from '../../model/file-names.js';
import { gistOf } from '../../model/gists.js';
import type { Module } from '../../model/module.js';
import { isWithin, parentOf } from '../../model/paths.js';
import { modulesReading, rootsAround, rootsReading, unitsReadingAny, ChangedPaths } from './readers-of-changes.js';

/** A file that differs between two revisions. */
export interface ChangedFile {
  readonly path: string;
  readonly status: 'added' | 'modified' | 'deleted';
}

/** The folders of the modules, the Terragrunt units and the other files to check. Some may be gone, or lie outside. */
export function foldersReached(now: Analysis, before: Analysis, changes: readonly ChangedFile[]): Set<string> {
  return new Reach(now, before, changes).folders();
}

/** Whether a file counts for its name alone, whoever else may read it. */
function isInput(path: string): boolean {
  const name = posix.basename(path);
  const isRecord = name === names.RECORD_FILE || name === names.DONE_UPGRADES_FILE || names.isStateScript(name);
  const kinds = [names.isTerraformInput, names.isHclFile, names.isRunTrace];
  return isRecord || kinds.some((isOfKind) => isOfKind(name)) || names.folderOfFile(path) !== parentOf(path);
}

class Reach {
  /** The folders whose own code, or what it reads, has changed. Their callers are reached too. */
  readonly #edited = new Set<string>();
  /** Those that may get other values or callers, which can affect only them and their callees. */
  readonly #withOtherInputs = new Set<string>();
  readonly #revisions: readonly Analysis[];

  constructor(
    private readonly now: Analysis,
    private readonly before: Analysis,
    private readonly changes: readonly ChangedFile[],
  ) {
    this.#revisions = [now, before];
  }

  folders(): Set<string> {
    for (const { path } of this.changes) this.#addOwners(path);
    const edited = [...this.#edited];
    for (const dir of edited) this.#addFormerCallersAndCallees(dir);
    this.#addRemotelyNamed(edited);
    if (edited.some((dir) => signsOfDeployment(this.now, dir) !== signsOfDeployment(this.before, dir)))
      this.#addNewOwnersOfVariableFiles();
    this.#addReaders();
    this.#addCallers();
    this.#addPossibleCallees();
    return this.#withCallees();
  }

  #addOwners(path: string): void {
    const [dir, name] = [names.folderOfFile(path), posix.basename(path)];
    if (isInput(path)) this.#edited.add(dir);
    if (isPinFile(name)) for (const below of this.#foldersIn(dir)) this.#withOtherInputs.add(below);
    if (name === '.gitignore') this.#addIgnoredIn(dir);
    for (const revision of this.#revisions) {
      const { project, snapshot } = revision;
      if (names.isTest(name) || names.isMock(name))
        for (const module of project.modulesWithTests)
          if ([...module.files, ...module.unreadable].some((file) => file.path === path)) this.#edited.add(module.dir);
      if (names.isTest(name) || names.isComponentFile(name))
        // The sources in a test are from the module that runs it, which may be the folder above.
        for (const source of sourcesInText(snapshot.skim(path)))
          for (const from of [dir, parentOf(dir)])
            this.#withOtherInputs.add(folderOfSource(snapshot, from, source) ?? dir);
      if (this.#mayBeNamed(name)) this.#addRoots(rootsReading(revision, revision.roots.inside.values(), path));
      else if (names.isVariableFile(name) && !project.moduleAt(dir))
        this.#addRoots(rootsReading(revision, rootsAround(revision, path), path));
    }
  }

  /** Whether any root, wherever it is, may have a file of this name through a flag or its backend. */
  #mayBeNamed(name: string): boolean {
    const { options } = this.now;
    const typed = [...flagsNamingFiles(options), ...listOf(options.state)];
    return name.endsWith('.tfstate') || typed.some((each) => each.includes(name));
  }

  #foldersIn(top: string): string[] {
    return foldersWithInputs(this.now.project.inside, this.now.project.surroundings).filter((dir) =>
      isWithin(top, dir),
    );
  }

  /** An ignored folder is not searched, and an ignored file that the code looks for may be there though it is not here. */
  #addIgnoredIn(top: string): void {
    const { project, snapshot, roots } = this.now;
    for (const dir of this.#foldersIn(top)) {
      const [now, before] = this.#revisions.map((each) =>
        [each.project.gitIgnore.ignoresFolder(dir), mayLackIgnoredFile(each.project, dir)].join(),
      );
      if (now !== before) this.#withOtherInputs.add(dir);
      if (roots.terragrunt.holdsUnit(dir) || (project.hasModuleAt(dir) && gistOf(snapshot, dir).listsFiles))
        this.#edited.add(dir);
    }
  }

  /** A call that is gone has changed the modules at both of its ends. */
  #addFormerCallersAndCallees(dir: string): void {
    const { project } = this.before;
    const module = project.moduleAt(dir);
    if (!module) return;
    for (const callee of project.withCallees(module)) this.#withOtherInputs.add(callee.dir);
    if (this.now.project.moduleAt(dir)) return;
    for (const { caller } of project.callersOf(module)) this.#edited.add(caller.dir);
    for (const units of this.before.roots.terragrunt.of(module)) this.#addUnits(units);
  }

  /** A remote source that names a module of the tree shows that it has callers elsewhere. */
  #addRemotelyNamed(edited: readonly string[]): void {
    const hasUnits = this.changes.some(({ path }) => names.isHclFile(posix.basename(path)));
    const [now = [], before = []] = this.#revisions.map(({ project, roots }) => [
      ...edited.flatMap((dir) => project.moduleAt(dir) ?? []).flatMap((module) => project.remoteSourcesOf(module)),
      ...(hasUnits ? roots.terragrunt.remoteSources : []),
    ]);
    const { project } = this.now;
    const named = new RemoteNames(project, inOnlyOne(now, before));
    if (!named.isEmpty) for (const dir of project.inside.modules) if (named.has(dir)) this.#withOtherInputs.add(dir);
  }

  /** Whose a variable file outside any module is depends on the roots around it. */
  #addNewOwnersOfVariableFiles(): void {
    const { inside, surroundings } = this.now.project;
    const hasCode = (dir: string): boolean => this.#revisions.every(({ project }) => project.hasModuleAt(dir));
    for (const path of [...inside.variableFiles, ...surroundings.variableFiles]) {
      if (hasCode(parentOf(path))) continue;
      const [now = [], before = []] = this.#revisions.map((each) =>
        rootsReading(each, rootsAround(each, path), path).map(({ dir }) => dir),
      );
      for (const dir of inOnlyOne(now, before)) this.#withOtherInputs.add(dir);
    }
  }

  /** What reads a file now read it before too, unless something else has changed. So only a deletion needs the old tree. */
  #addReaders(): void {
    const isInBoth = (dir: string): boolean => this.#revisions.every(({ snapshot }) => snapshot.list(dir).length > 0);
    const pathsOf = (changes: readonly ChangedFile[]): ChangedPaths =>
      new ChangedPaths(
        new Set(changes.flatMap(({ path }) => (isInBoth(parentOf(path)) ? path : [path, parentOf(path)]))),
        changes.flatMap(({ path, status }) => (status === 'modified' ? [] : path)),
      );
    const deleted = this.changes.filter(({ status }) => status === 'deleted');
    for (const [revision, changes] of [[this.now, this.changes] as const, [this.before, deleted] as const]) {
      if (changes.length === 0) continue;
      for (const { dir } of modulesReading(revision, pathsOf(changes))) this.#edited.add(dir);
    }
    // An edit of a Terragrunt file may also have taken a module or an include from a unit.
    const lost = this.changes.filter(({ path, status }) => status === 'deleted' || /\.hcl(\.json)?$/.test(path));
    this.#addUnits(unitsReadingAny(this.now, pathsOf(this.changes)));
    for (const unit of lost.length > 0 ? unitsReadingAny(this.before, pathsOf(lost)) : [])
      this.#addUnits([unit, ...this.before.roots.terragrunt.dependentsOf(unit)]);
  }

  #addRoots(roots: readonly Root[]): void {
    for (const { dir, module } of roots) this.#withOtherInputs.add(dir).add(module.dir);
  }

  #addUnits(units: readonly Unit[]): void {
    for (const { filesDir, moduleDir } of units) {
      this.#edited.add(filesDir);
      if (moduleDir) this.#withOtherInputs.add(moduleDir);
    }
  }

  /** A unit counts as a caller of its module, and of each unit that it has a `dependency` on. */
  #addCallers(): void {
    const { project, roots } = this.now;
    for (const dir of this.#edited) {
      const module = project.moduleAt(dir);
      for (const { caller } of module ? project.callersOf(module) : []) this.#edited.add(caller.dir);
      for (const units of module ? roots.terragrunt.of(module) : []) this.#addUnits(units);
      for (const unit of roots.terragrunt.withFilesIn(dir)) this.#addUnits(roots.terragrunt.dependentsOf(unit));
    }
  }

  /** What a source that is not known may name, or may have named. */
  #addPossibleCallees(): void {
    const paths = new Set(this.changes.map(({ path }) => path));
    const isReached = (path: string): boolean => paths.has(path) || this.#edited.has(parentOf(path));
    for (const { project, roots, snapshot } of this.#revisions) {
      const isDoubtful = (module: Module | undefined): boolean =>
        module !== undefined && (module.unreadable.length > 0 || project.hasUnknownSource(module));
      const hasUnitFile = (dir: string): boolean => snapshot.list(dir).some(({ name }) => names.isTerragruntFile(name));
      const mayHaveAny =
        [...paths].some((path) => /\.hcl(\.json)?$/.test(path)) ||
        [...this.#edited].some((dir) => isDoubtful(project.moduleAt(dir)) || hasUnitFile(dir));
      if (!mayHaveAny) continue;
      const callers = [
        ...roots.possibleCallers.filter(({ place }) => place && isReached(place.source.path)),
        ...[...this.#edited].flatMap((dir) =>
          roots.terragrunt.withFilesIn(dir).flatMap((unit) => unit.possibleCallers),
        ),
      ];
      for (const module of callers.length > 0 ? project.modules : [])
        if (callers.some(({ mayCall }) => mayCall(module))) this.#withOtherInputs.add(module.dir);
    }
  }

  #withCallees(): Set<string> {
    const { project, roots } = this.now;
    const folders = new Set([...this.#edited, ...this.#withOtherInputs]);
    for (const dir of folders) {
      const module = project.moduleAt(dir);
      for (const { callee } of module ? project.callsOf(module) : []) folders.add(callee.dir);
      for (const unit of roots.terragrunt.withFilesIn(dir)) if (unit.moduleDir) folders.add(unit.moduleDir);
    }
    return folders;
  }
}

/** All that decides whether a folder counts as deployed, but for its callers. */
function signsOfDeployment({ project, snapshot }: Analysis, dir: string): string {
  const module = project.moduleAt(dir);
  const kinds = [names.isVariableFile, names.isRunTrace, names.isTerragruntFile];
  const files = kinds.map((isOfKind) => snapshot.list(dir).some(({ name }) => isOfKind(name)));
  return JSON.stringify([module?.backend !== undefined, module?.blocks('provider').length, files]);
}

function inOnlyOne(ours: readonly string[], theirs: readonly string[]): string[] {
  const [inOurs, inTheirs] = [new Set(ours), new Set(theirs)];
  return [...new Set([...ours, ...theirs])].filter((each) => inOurs.has(each) !== inTheirs.has(each));
}
