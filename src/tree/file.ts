import { append } from '../edit/edits.js';
import type { Code } from '../edit/fragment.js';
import type { ModuleFile } from '../model/module.js';
import type * as ast from '../syntax/ast.js';
import type { Module } from './module.js';
import { DIRECT, Node } from './node.js';

/** One file of a module. */
export class File extends Node {
  readonly kind = 'file';
  /** @internal */
  declare readonly syntax: ast.File;
  /** @internal */
  readonly model: ModuleFile;
  /** @internal */
  readonly owner: Module;
  /** @internal The nodes that have been made for its syntax. */
  readonly nodes = new Map<ast.Node, Node>();

  /** @internal */
  constructor(owner: Module, model: ModuleFile) {
    super(undefined, DIRECT);
    this.owner = owner;
    this.model = model;
    this.syntax = model.source.file;
  }

  /** From the working directory. */
  get path(): string {
    return this.owner.analysis.snapshot.display(this.model.path);
  }

  /** Its name in its folder. */
  get name(): string {
    return this.model.path.slice(this.model.path.lastIndexOf('/') + 1);
  }

  /** Adds blocks at the end. */
  append(code: Code): void {
    this.record(append(this.model.source, this.syntaxPath, code));
  }
}
