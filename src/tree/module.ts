import { posix } from 'node:path';
import type { Unit } from '../analysis/terragrunt/unit.js';
import type { Analysis } from '../analysis/analysis.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import type { Root } from '../analysis/roots.js';
import { CallPath } from '../model/call-path.js';
import { isSampleVariableFile, isVariableFile, STACK_FILE } from '../model/file-names.js';
import { readSource } from '../model/module.js';
import { pathIn } from '../model/paths.js';
import { describeAbsence } from '../model/remote-code.js';
import { Source } from '../syntax/source.js';
import { cached } from '../model/groups.js';
import type * as model from '../model/module.js';
import type * as ast from '../syntax/ast.js';
import { Collection } from './collection.js';
import { References } from './references.js';
import { type Filter, findBelow, isTopLevelKind, type Kind, type Kinds, matcher } from './query.js';
import { callerReferences } from './caller-references.js';
import { type Reader, ReferenceIndex, readersOf } from './readers.js';
import type { Session } from './session.js';
import type { Attribute } from './attribute.js';
import type { Block } from './block.js';
import { File } from './file.js';
import type { Node } from './node.js';
import type { Reference } from './reference.js';

/** The Terraform files of one folder. */
export class Module {
  /** @internal */
  readonly session: Session;
  /** @internal */
  readonly model: model.Module;
  readonly #files = new Map<model.ModuleFile | Source, File>();
  /** For a remote module: the call that leads to it, and the call path that shows what is installed below it. */
  readonly #entered: { readonly call: Block; readonly path: CallPath } | undefined;
  readonly #remoteCallees = new Map<string, Module | undefined>();
  #instances: readonly ModuleInstance[] | undefined;
  #readers: readonly Reader[] | undefined;
  #references: ReferenceIndex | undefined;

  /** @internal */
  constructor(session: Session, module: model.Module, entered?: { call: Block; path: CallPath }) {
    this.#entered = entered;
    this.session = session;
    this.model = module;
  }

  /** The folder, from the working directory. */
  get path(): string {
    return this.analysis.snapshot.display(this.model.dir);
  }

  /** False under `undeployed`, where nothing needs a move or an import. */
  get isDeployed(): boolean {
    return !this.analysis.options.undeployed;
  }

  /** Its files, but for overrides and tests. */
  files(): Collection<File> {
    return new Collection(
      this.model.files.filter(({ role }) => role === 'primary').map((file) => this.fileOf(file)),
      this,
    );
  }

  /** The variable files that its deployments and its tests read, and any other in its folder, such as a sample. */
  variableFiles(): Collection<File> {
    const paths = this.#variablePaths();
    for (const path of paths) if (!isSampleVariableFile(posix.basename(path))) this.session.wanted.files.add(path);
    return new Collection(this.#readableVariableFiles(paths), this);
  }

  #variablePaths(): string[] {
    const { snapshot } = this.analysis;
    const holders = [this.model.dir, pathIn(this.model.dir, 'tests'), ...this.#roots().map(({ dir }) => dir)];
    return [
      ...this.#roots()
        .flatMap((root) => this.analysis.deploymentsOf(root))
        .flatMap(({ variableFiles }) => variableFiles),
      ...holders.flatMap((dir) =>
        snapshot.list(dir).flatMap(({ name }) => (isVariableFile(name) ? snapshot.resolve(name, dir) : [])),
      ),
    ];
  }

  #readableVariableFiles(paths: readonly string[]): File[] {
    return [...new Set(paths)]
      .map((path) => readSource(this.analysis.snapshot, path))
      .filter((source) => source instanceof Source)
      .map((source) => this.otherFile(source, 'variables'));
  }

  /** The files of the Terragrunt units that deploy it, and of a unit or a stack in its folder, with those that they include. */
  terragruntFiles(): Collection<File> {
    const { files } = this.session.wanted;
    for (const { path } of this.#units().flatMap(({ unreadable }) => unreadable)) files.add(path);
    files.add(pathIn(this.model.dir, STACK_FILE));
    return new Collection(this.#readableTerragruntFiles(), this);
  }

  /** @internal Its variable files and Terragrunt files, for a search that misses nothing in one that cannot be read. */
  get readableInputFiles(): File[] {
    return [...this.#readableVariableFiles(this.#variablePaths()), ...this.#readableTerragruntFiles()];
  }

  #units(): Unit[] {
    const own = this.analysis.roots.terragrunt.withFilesIn(this.model.dir);
    return [...this.#roots().flatMap((root) => root.units ?? []), ...own];
  }

  #readableTerragruntFiles(): File[] {
    const { snapshot } = this.analysis;
    const { dir } = this.model;
    const units = this.#units();
    const stack = snapshot.has(dir, STACK_FILE) ? readSource(snapshot, pathIn(dir, STACK_FILE)) : undefined;
    const sources = units.flatMap((unit) => unit.configs).map(({ source }) => source);
    if (stack instanceof Source) sources.push(stack);
    return [...new Set(sources.map((source) => this.otherFile(source, 'terragrunt')))];
  }

  /** @internal Says that the running step lacks a value here, so that a file which may give it is needed. */
  lacksValue(): void {
    this.session.wanted.valuesIn.add(this.model.dir);
  }

  /** @internal Whether it stands for a folder that has no Terraform code. */
  get isWithoutCode(): boolean {
    return this.analysis.project.moduleAt(this.model.dir) === undefined;
  }

  /** @internal Whether a node has been made for any file. */
  get hasNodes(): boolean {
    return this.#files.size > 0;
  }

  /** Its test files, and the mock files that they load. */
  testFiles(): Collection<File> {
    return new Collection(
      this.model.files.filter(({ role }) => role === 'test').map((file) => this.fileOf(file)),
      this,
    );
  }

  /** The nodes of one kind in its files, at any depth, in source order. */
  find<K extends Kind>(kind: K, filter?: Filter<Kinds[K]>): Collection<Kinds[K]> {
    if (!isTopLevelKind(kind)) return new Collection(findBelow(this.files(), kind, filter), this);
    // Most modules hold no block of the type, and then need no nodes at all.
    const wanted =
      kind === 'resource' || kind === 'data' ? (filter as { type?: unknown } | undefined)?.type : undefined;
    const types: string[] | undefined =
      typeof wanted === 'string' ? [wanted] : Array.isArray(wanted) ? wanted : undefined;
    if (types && !types.some((type) => this.model.uses(type))) return new Collection<Kinds[K]>([], this);
    const blocks = this.model
      .blocks(kind)
      .filter(
        ({ file, syntax }) => file.role === 'primary' && (types?.includes(syntax.labels[0]?.value ?? '') ?? true),
      );
    return new Collection(blocks.map((block) => this.nodeOf<Block>(block) as Node).filter(matcher(kind, filter)), this);
  }

  /** The block or local value at an address such as `aws_vpc.main`, `var.zones`, `local.tags` or `output.id`. */
  declaration(address: string): Block | Attribute | undefined {
    const first = this.model.declarations(address)[0];
    return first && this.nodeOf<Block | Attribute>(first);
  }

  /**
   * The references to an address: in every file that Terraform reads with this module, tests and overrides included,
   * and in the imports and tests of its callers. Those of `moved` and `removed` blocks are history, and are left out.
   */
  references(address: string): References {
    return new References([...this.ownReferences(address), ...callerReferences(this, address)], this);
  }

  /** @internal Those that start with the address, and so not those of its callers. */
  ownReferences(address: string): Reference[] {
    this.#references ??= new ReferenceIndex(this.readers);
    return this.#references.to(address).map((found) => this.nodeOf<Reference>(found));
  }

  /** @internal The top-level code whose references are to its declarations. */
  get readers(): readonly Reader[] {
    return (this.#readers ??= readersOf(this.analysis, this.model));
  }

  /** The `module` blocks that call it, anywhere in the git work tree. */
  callers(): Collection<Block> {
    if (this.#entered) return new Collection([this.#entered.call], this);
    const calls = this.analysis.project.callersOf(this.model);
    return new Collection(
      calls.flatMap(({ caller, address }) => this.session.moduleOf(caller).block(address ?? '') ?? []),
      this,
    );
  }

  /** The module that one of its `module` blocks calls, if that is local. */
  callee(call: Block): Module | undefined {
    const callee = this.analysis.project.calleeOf(this.model, call.address);
    return callee && (this.#entered ? this.#remoteCallee(call) : this.session.moduleOf(callee));
  }

  /** @internal The same, or else a remote module whose code is the same for all that use it. That takes no edits. */
  calleeToRead(call: Block): Module | undefined {
    return this.callee(call) ?? this.#remoteCallee(call);
  }

  /** @internal Why the code of a remote call is not read, and how it can be, as sentences. */
  whyUnread({ address }: Block): string | undefined {
    const absent = this.#callPath().whyUnread(address);
    return absent && describeAbsence(address, absent);
  }

  #remoteCallee(call: Block): Module | undefined {
    return cached(this.#remoteCallees, call.address, () => {
      const path = this.#callPath().child(call.address);
      return path && !this.#isInside(path.module) ? new Module(this.session, path.module, { call, path }) : undefined;
    });
  }

  #isInside(module: model.Module): boolean {
    return this.model === module || (this.#entered !== undefined && this.#entered.call.module.#isInside(module));
  }

  #callPath(): CallPath {
    return this.#entered?.path ?? CallPath.anywhere(this.analysis.project, this.model);
  }

  /** The block at an address. */
  block(address: string): Block | undefined {
    const declaration = this.model.block(address);
    return declaration && this.nodeOf<Block>(declaration);
  }

  /** @internal The code in its callers and its tests that reads one of its outputs. */
  outputReferences(name: string): References {
    const inCallers = this.callers().map((call) => call.references().to(name));
    return new References([...inCallers, ...this.ownReferences(`output.${name}`)], this);
  }

  /** @internal */
  get analysis(): Analysis {
    return this.session.analysis;
  }

  /** @internal In every deployment, and below every library on the way. */
  get instances(): readonly ModuleInstance[] {
    const call = this.#entered?.call;
    return (this.#instances ??= call
      ? call.module.instances.flatMap((instance) => instance.children(call.address))
      : this.analysis.instancesOf(this.model));
  }

  /** @internal The node for some syntax in one of its files. */
  nodeOf<Found extends Block | Attribute | Reference>({
    file,
    syntax,
  }: {
    file: model.ModuleFile;
    syntax: ast.Node;
  }): Found {
    return this.fileOf(file).descend<Found>(syntax);
  }

  /** @internal The node for a file that is not the module's own code. */
  otherFile(source: Source, role: 'variables' | 'terragrunt'): File {
    return cached(this.#files, source, () => new File(this, { path: source.path, source, role }));
  }

  #roots(): readonly Root[] {
    const presumed = this.analysis.roots.presumed(this.model);
    return presumed ? [presumed] : this.analysis.roots.of(this.model);
  }

  /** @internal */
  fileOf(file: model.ModuleFile): File {
    return cached(this.#files, file, () => new File(this, file));
  }
}
