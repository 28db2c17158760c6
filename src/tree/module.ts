import type { Analysis } from '../analysis/analysis.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { cached } from '../model/groups.js';
import type * as model from '../model/module.js';
import type * as ast from '../syntax/ast.js';
import { Collection, References } from './collection.js';
import { type Filter, findBelow, isTopLevelKind, type Kind, type Kinds, matcher } from './query.js';
import { ReferenceIndex, readersOf } from './readers.js';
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
  readonly #files = new Map<model.ModuleFile, File>();
  #instances: readonly ModuleInstance[] | undefined;
  #references: ReferenceIndex | undefined;

  /** @internal */
  constructor(session: Session, module: model.Module) {
    this.session = session;
    this.model = module;
  }

  /** The folder, from the working directory. */
  get path(): string {
    return this.analysis.snapshot.display(this.model.dir);
  }

  /** Its files, but for overrides and tests. */
  files(): Collection<File> {
    return new Collection(
      this.model.files.filter(({ role }) => role === 'primary').map((file) => this.fileOf(file)),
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

  /** The references to an address in every file that Terraform reads with this module, tests and overrides included, but not `moved` blocks. */
  references(address: string): References {
    this.#references ??= new ReferenceIndex(readersOf(this.analysis, this.model));
    return new References(
      this.#references.to(address).map((found) => this.nodeOf<Reference>(found)),
      this,
    );
  }

  /** The `module` blocks that call it, anywhere in the git work tree. */
  callers(): Collection<Block> {
    const calls = this.analysis.project.callersOf(this.model);
    return new Collection(
      calls.flatMap(({ caller, address }) => this.session.moduleOf(caller).block(address ?? '') ?? []),
      this,
    );
  }

  /** @internal The module that one of its `module` blocks calls, if that is local. */
  callee(call: Block): Module | undefined {
    const callee = this.analysis.project.calleeOf(this.model, call.address);
    return callee && this.session.moduleOf(callee);
  }

  /** @internal */
  block(address: string): Block | undefined {
    const declaration = this.model.block(address);
    return declaration && this.nodeOf<Block>(declaration);
  }

  /** @internal The references in its callers that name one of its outputs. */
  outputReferences(name: string): References {
    return new References([...this.callers().map((call) => call.references().to(name))], this);
  }

  /** @internal */
  get analysis(): Analysis {
    return this.session.analysis;
  }

  /** @internal In every deployment, and below every library on the way. */
  get instances(): readonly ModuleInstance[] {
    return (this.#instances ??= this.analysis.instancesOf(this.model));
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

  /** @internal */
  fileOf(file: model.ModuleFile): File {
    return cached(this.#files, file, () => new File(this, file));
  }
}
