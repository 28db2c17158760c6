import type { Deployment } from '../analysis/deployment.js';
import type { Root } from '../analysis/roots.js';
import { type Edit, take } from '../edit/edits.js';
import { type Carrier, type Code, type Fragment, fragmentOf } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { resolve } from '../edit/resolve.js';
import { applySplices } from '../edit/splice.js';
import { pathIn } from '../model/paths.js';
import { addTo } from '../model/groups.js';
import type { Module as ModelModule } from '../model/module.js';
import type { Effect, EffectDetails, EffectKind } from '../rehearsal/effects.js';
import type { ImportCommand, ImportOptions, ImportRequest, MovePlan, Publication } from './state-changes.js';
import type * as ast from '../syntax/ast.js';
import { identifierOf, type Names } from './names.js';
import type { Block } from './block.js';
import type { File } from './file.js';
import type { Module } from './module.js';
import type { Node } from './node.js';
import { isRefusal, type Refusal } from './refusal.js';

/** A block that is there already, or one that the change adds. */
export interface Declared {
  /** The module that declares it. */
  readonly module: Module;
  /** Its last label. */
  readonly name: string;
  /** How its module refers to it. */
  readonly address: string;
  /** Code that refers to it, or to one of its attributes. */
  ref(attribute?: string): Fragment;
}

/** @internal An address, and the module that has it. */
export type Located = Pick<Declared, 'module' | 'address'>;

/** A name, or words to join into one. A number is added if the name is taken. */
export type WantedName = string | readonly (string | undefined)[];

export interface NewBlock {
  readonly name: WantedName;
  /** The top-level block that it follows; by default the site's. */
  readonly after?: Block;
  readonly body: Code;
  /** Comment lines to put above it. */
  readonly comments?: Code;
}

/** Code that was taken from one place for use in another. As a whole, it is its comments and then its body. */
export interface Taken extends Carrier {
  /** The comments above it and beside it. */
  readonly comments: Fragment;
  /** The lines between a block's or an object's braces; for other nodes, the node. */
  readonly body: Fragment;
  /** The node as it is written, under the comments that were above it and beside it. */
  readonly whole: Fragment;
}

/** @internal Blocks for the end of a root's or a module's `moved.tf` or `tf-codemod-imports.tf`. */
export interface Addition {
  readonly file: 'moves' | 'imports' | 'code';
  /** For `code`, which goes in a file that the change chooses. */
  readonly path?: string;
  /** For `code`: what the file starts with if it is new. */
  readonly header?: string;
  readonly holder: Root | ModelModule;
  readonly code: Code;
  /** For imports: those that must apply it. */
  readonly deployments?: readonly Deployment[];
}

/** @internal What a change does to a block on purpose, beyond moving it. */
export interface Expected {
  readonly effect: Effect;
  readonly target: Pick<Declared, 'module' | 'address'>;
}

/** Edits across files, with their moves and imports. All of it lands, or none. */
export class Change {
  /** @internal */
  readonly sites: Set<Node>;
  /** @internal */
  readonly edits: Edit[] = [];
  /** @internal The files that are edited, as the modules that were rewritten have them. */
  readonly files = new Set<File>();
  /** @internal */
  readonly moveRequests: { readonly from: Located; readonly to: Located }[] = [];
  /** @internal The blocks that get other labels, as they will be. */
  readonly relabelled = new Map<Block, ast.Block>();
  /** @internal */
  readonly forgotten: Located[] = [];
  /** @internal */
  readonly movePlans: MovePlan[] = [];
  /** @internal */
  readonly imports: ImportRequest[] = [];
  /** @internal Blocks that only its import ids read, by their module. */
  readonly lookups: { readonly module: Module; readonly code: Fragment }[] = [];
  /** @internal Whether what it writes is held to the version constraints, though its transform does not ask for that. */
  keepsToVersions = false;
  /** @internal What it imports under --state-commands. */
  readonly importCommands = new Map<Deployment, ImportCommand[]>();
  /** @internal The absolute addresses of the resources that an upgrade imports with blocks. */
  readonly recordedImports: { readonly deployment: Deployment; readonly address: string }[] = [];
  /** @internal What it records for callers out of sight. */
  readonly publications: Publication[] = [];
  /** @internal */
  readonly additions: Addition[] = [];
  /** @internal */
  readonly expected: Expected[] = [];
  /** @internal By site. */
  readonly warnings = new Map<Node, string[]>();
  /** @internal By site. */
  readonly notes = new Map<Node, string[]>();
  /** @internal What to do once it is written. The summary prints each sentence once. */
  readonly afterwards: string[] = [];
  /** @internal Code that must not be changed by another change of the same round. */
  readonly premises: Node[] = [];
  /** @internal */
  readonly site: Node;
  /** @internal */
  refusal: Refusal | undefined;
  /** @internal Whether the user has named a block with `only`. */
  isNamed: (block: Block) => boolean = () => false;
  /** @internal The names that it has reserved. */
  readonly declared: Pick<Declared, 'module' | 'address'>[] = [];
  /** @internal By site, once it has been rehearsed. */
  readonly rehearsals = new Map<Node, 'same' | 'undecided'>();
  readonly #names: Names;

  /** @internal */
  constructor(site: Node, names: Names) {
    this.site = site;
    this.sites = new Set([site]);
    this.#names = names;
  }

  /** Leaves the site as it is, and drops whatever the change holds. The first refusal is the one reported. */
  refuse(refusal: Refusal): void {
    if (!isRefusal(refusal)) throw new TypeError('refuse() takes an object with a code, a reason and a hint.');
    this.refusal ??= refusal;
  }

  /** Adds a warning to the report of the site, or of one that the change covers. */
  warn(message: string, site: Node = this.site): void {
    addTo(this.warnings, site, message);
  }

  /** Takes in another site, which is then reported with this one and not rewritten by itself. */
  cover(site: Node): void {
    this.sites.add(site);
  }

  /** Removes a node together with its comments, so that it can be put elsewhere. */
  take(node: Node): Taken {
    const { edit, comments, body, whole } = take(node.file.model.source, node.syntaxPath);
    this.record(node.file, edit);
    return {
      comments,
      body,
      whole,
      toFragment: () => hcl.body`${comments}
        ${body}`,
    };
  }

  /** Reserves a name that collides with nothing in a module. `kind` is a resource type, `data.TYPE`, `local` or `output`. */
  freshName(kind: string, name: WantedName, module: Module = this.site.module): string {
    const fresh = this.#names.reserve(module, kind, identifierOf(name));
    this.declared.push({ module, address: `${kind}.${fresh}` });
    return fresh;
  }

  /** Adds a resource under a fresh name. */
  addResource(type: string, { name, after = this.site.top, body, comments }: NewBlock): Declared {
    if (!after) throw new TypeError('addResource() needs `after`, since the site is in no block.');
    const added = this.declare(type, name, after.module);
    after.insertAfter(hcl.body`${comments === undefined ? undefined : fragmentOf(comments)}
      resource ${type} ${added.name} {
        ${fragmentOf(body)}
      }`);
    return added;
  }

  /** Records that what was deployed at one address now belongs at another. A string is an address in the module of `from`, or else of the site. */
  move(from: Declared | string, to: Declared | string): void {
    const { module } = typeof from === 'string' ? this.site : from;
    const locate = (end: Declared | string): Located => (typeof end === 'string' ? { module, address: end } : end);
    this.moveRequests.push({ from: locate(from), to: locate(to) });
  }

  /** Writes a `removed` block, so that Terraform stops managing a block's objects and does not destroy them. Removing the block is yours to do. */
  forget(target: Declared | string): void {
    const located = typeof target === 'string' ? { module: this.site.module, address: target } : target;
    this.forgotten.push(located);
    this.expect('forgets', located);
  }

  /**
   * Adopts an existing object as `target` in every deployment. `id` is an expression in the target's module. For a
   * repeated target, give its `count` or `forEach` too, and for one that OpenTofu may disable, its `enabled`.
   */
  import(target: Declared, id: Code, options: ImportOptions = {}): void {
    this.imports.push({ ...options, target, id: fragmentOf(id) });
  }

  /**
   * Adds `data` and `locals` blocks that only import ids read. They go into the module's imports file, if anything is
   * imported, and `clean` deletes them with the imports. Their names start with `import_`.
   */
  addLookup(code: Code, module: Module = this.site.module): void {
    this.lookups.push({ module, code: fragmentOf(code) });
  }

  /** Declares that the next plan creates a block's instances, so that the rehearsal and `--verify` allow that. */
  expect(kind: 'creates', target: Declared): void;
  /** Declares that some arguments or nested blocks differ on purpose, so that the rehearsal allows that. */
  expect(kind: 'updates', target: Declared, details: { readonly arguments: readonly string[] }): void;
  /** @internal */
  expect<Kind extends EffectKind>(
    kind: Kind,
    target: Expected['target'],
    ...details: EffectDetails[Kind] extends undefined ? [] : [EffectDetails[Kind]]
  ): void;
  expect(kind: EffectKind, target: Expected['target'], details?: unknown): void {
    if ((kind === 'updates' || kind === 'settles') && !Array.isArray((details as { arguments?: unknown })?.arguments))
      throw new TypeError(`expect("${kind}") needs the names of the arguments, as in { arguments: ["tags"] }.`);
    this.expected.push({ target, effect: { kind, details } as Effect });
  }

  /** @internal */
  isFree(kind: string, name: string, module: Module = this.site.module): boolean {
    return this.#names.isFree(module, `${kind}.${name}`);
  }

  /** @internal Reserves an address that the caller has found free. False if another change has reserved it. */
  reserve(module: Module, address: string): boolean {
    const isReserved = this.#names.reserveExactly(module, address);
    if (isReserved) this.declared.push({ module, address });
    return isReserved;
  }

  /** @internal Adds blocks at the end of a file, which need not exist. A new file takes the line endings of `like`. */
  appendToFile(like: Module, dir: string, name: string, code: Code): void {
    this.additions.push({ file: 'code', holder: like.model, path: pathIn(dir, name), code });
  }

  /** @internal Reserves a name for a block or local value that the caller then writes. */
  declare(kind: string, wanted: WantedName, module: Module = this.site.module): Declared {
    const name = this.freshName(kind, wanted, module);
    const address = `${kind}.${name}`;
    return {
      module,
      name,
      address,
      ref: (attribute) => hcl.raw(attribute === undefined ? address : `${address}.${attribute}`),
    };
  }

  /** @internal */
  addMoves(plan: MovePlan | Refusal, site: Node = this.site): void {
    if (isRefusal(plan)) return this.refuse(plan);
    this.movePlans.push(plan);
    if (plan.publication) this.publish(plan.publication);
    for (const warning of plan.warnings) this.warn(warning, site);
    for (const [holder, moves] of plan.blocks) {
      const code = moves.map(({ from, to }) => `moved {\n  from = ${from}\n  to   = ${to}\n}`).join('\n\n');
      this.additions.push({ file: 'moves', holder, code });
    }
  }

  /** @internal */
  publish(publication: Publication | Refusal): void {
    if (isRefusal(publication)) this.refuse(publication);
    else this.publications.push(publication);
  }

  /** Adds a plain fact to a site's report, such as where a value came from. */
  note(message: string, site: Node = this.site): void {
    addTo(this.notes, site, message);
  }

  /** @internal The new code relies on this code as it is. If another change edits it, this one is made again afterwards. */
  reliesOn(node: Node): void {
    this.premises.push(node);
  }

  /** @internal */
  record(file: File, edit: Edit): void {
    this.edits.push(edit);
    this.files.add(file);
  }

  /** @internal */
  preview(file: File): string {
    return applySplices(file.model.source, resolve(this.edits).splices);
  }

  /** @internal */
  releaseNames(): void {
    for (const { module, address } of this.declared.splice(0)) this.#names.release(module, address);
  }
}
