import { WantedFiles } from './wanted-files.js';
import type { Analysis } from '../analysis/analysis.js';
import { cached } from '../model/groups.js';
import * as model from '../model/module.js';
import { parentOf } from '../model/paths.js';
import { holdsKeywords, namesBound, providerKeysIn, rootOf } from '../model/references.js';
import { addressInQuotes, isDependsOn } from '../model/quoted-dependencies.js';
import type * as ast from '../syntax/ast.js';
import type { Change } from './change.js';
import { Attribute } from './attribute.js';
import { Block } from './block.js';
import { For } from './for.js';
import type { AttributeRead } from './indirect-reference.js';
import { Literal, ObjectExpression, Template, Tuple } from './literals.js';
import { Module } from './module.js';
import type { Node } from './node.js';
import { Binary, Call, Conditional, Parentheses, Unary } from './operations.js';
import { QuotedReference } from './quoted-reference.js';
import { addressIn, Reference } from './reference.js';
import { Name, Traversal } from './traversal.js';

/** The nodes of one snapshot, and the change in which their edits are recorded. */
export class Session {
  /** What the running step has asked for. */
  wanted: WantedFiles = new WantedFiles();
  readonly #modules = new Map<model.Module, Module>();
  readonly #folders = new Map<string, model.Module>();
  #editable: readonly Module[] | undefined;
  #change: Change | undefined;

  constructor(
    readonly analysis: Analysis,
    /** Follows a value to the code that reads its attributes. A layer above this one knows how. */
    readonly attributeReadsOf: (reference: Reference) => readonly AttributeRead[],
  ) {}

  get change(): Change {
    if (!this.#change) throw new Error('Code can be edited only while rewrite() runs, and rewrite() cannot be async.');
    return this.#change;
  }

  set change(change: Change | undefined) {
    this.#change = change;
  }

  /** The modules that may be rewritten. */
  get modules(): readonly Module[] {
    return (this.#editable ??= this.modulesIn(undefined));
  }

  /** Those of `modules` that are in some folders, or else all. No other is parsed. */
  modulesIn(folders: ReadonlySet<string> | undefined): readonly Module[] {
    const { project } = this.analysis;
    return project.inside.modules
      .filter((dir) => folders?.has(dir) !== false && !project.offLimits(dir))
      .flatMap((dir) => project.moduleAt(dir) ?? [])
      .map((module) => this.moduleOf(module));
  }

  /**
   * The modules that may be rewritten, and then the folders of the stacks, and of the Terragrunt units that deploy none
   * of those modules, as a unit with a remote source does.
   */
  modulesAndUnitsIn(folders: ReadonlySet<string> | undefined): readonly Module[] {
    const { project, roots } = this.analysis;
    const { terragruntFiles, stackFiles } = project.inside;
    const modules = folders ? this.modulesIn(folders) : this.modules;
    if (terragruntFiles.length + stackFiles.length === 0) return modules;
    const served = new Set(modules.flatMap((module) => roots.terragrunt.of(module.model).flat()));
    const units = roots.terragrunt.all.filter((unit) => !served.has(unit));
    const stacks = stackFiles.filter((path) => !roots.terragrunt.isCopiedFile(path));
    const dirs = [...units.map(({ filesDir }) => filesDir), ...stacks.map(parentOf)];
    const searched = dirs.filter((dir) => folders?.has(dir) !== false && !project.offLimits(dir));
    return [...new Set([...modules, ...searched.map((dir) => this.folderAt(dir))])];
  }

  /** The module in a folder. Where there is no Terraform code, it is one without files, which holds the folder's other nodes. */
  folderAt(dir: string): Module {
    const { project, snapshot } = this.analysis;
    const empty = (): model.Module => new model.Module(snapshot, dir, () => false);
    return this.moduleOf(project.moduleAt(dir) ?? cached(this.#folders, dir, empty));
  }

  moduleOf(module: model.Module): Module {
    return cached(this.#modules, module, () => new Module(this, module));
  }

  /** Undefined for syntax that has no node: steps, the parts of a template, and bare object keys. */
  wrap(syntax: ast.Node, parent: Node, between: readonly ast.Node[]): Node | undefined {
    switch (syntax.kind) {
      case 'block':
        return new Block(syntax, parent);
      case 'attribute':
      case 'property':
        return new Attribute(syntax, parent);
      case 'file':
      case 'text':
      case 'interpolation':
      case 'if-directive':
      case 'for-directive':
      case 'attribute-step':
      case 'index-step':
      case 'splat-step':
      case 'bare-key':
        return undefined;
      case 'keyword':
      case 'number':
        return new Literal(syntax, parent, between);
      case 'template': {
        const holder = parent.parent;
        const isDependency =
          parent.kind === 'tuple' && holder?.parent && isDependsOn(holder.parent.syntax, holder.syntax);
        const quoted = isDependency ? addressInQuotes(syntax) : undefined;
        return quoted
          ? new QuotedReference(syntax, parent, between, addressIn(quoted))
          : new Template(syntax, parent, between);
      }
      case 'variable':
      case 'traversal':
        if (rootOf(syntax) === undefined) return new Traversal(syntax, parent, between);
        return new (isReference(syntax, parent, between) ? Reference : Name)(syntax, parent, between);
      default:
        return new NODES[syntax.kind](syntax, parent, between);
    }
  }
}

const NODES = {
  tuple: Tuple,
  object: ObjectExpression,
  call: Call,
  for: For,
  conditional: Conditional,
  unary: Unary,
  binary: Binary,
  parentheses: Parentheses,
};

function isReference(syntax: ast.Expression, parent: Node, between: readonly ast.Node[]): boolean {
  const root = rootOf(syntax) as string;
  let child: ast.Node = syntax;
  for (let node: Node | undefined = parent, above = between; node; above = node.between, node = node.parent) {
    for (let i = above.length; i >= 0; i--) {
      const holder = i > 0 ? (above[i - 1] as ast.Node) : node.syntax;
      if (namesBound(holder, child)?.includes(root)) return false;
      if (holder.kind === 'block' && child.kind === 'attribute' && holdsKeywords(holder, child))
        return providerKeysIn(child).some(({ start, end }) => start <= syntax.start && syntax.end <= end);
      child = holder;
    }
  }
  return true;
}
