import type { Analysis } from '../analysis/analysis.js';
import { addressOfBlock, type Module } from '../model/module.js';
import { isWindowsPath, isWithin, relativePath } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { suggestion, UsageError } from '../model/usage-error.js';
import { wildcards } from '../model/wildcards.js';
import type { Span } from '../syntax/ast.js';
import type { Module as TreeModule } from '../tree/module.js';
import type { Node } from '../tree/node.js';

/** `[DIR:]ADDRESS`, as `--only` and `--key` take it. The address is a module's own, or a root's through its calls. */
export class AddressPattern {
  readonly #dir: string | undefined;
  readonly #address: string;
  readonly #matches: RegExp;

  constructor(
    private readonly flag: string,
    private readonly typed: string,
    /** What its folder is from, if not from the working directory or the given folder. */
    private readonly base?: string,
  ) {
    const plain = typed.replace(/\[(\d+|"[^"]*"|\*)\]/g, '');
    const colon = plain.lastIndexOf(':');
    this.#dir = colon < 0 ? undefined : plain.slice(0, colon);
    this.#address = plain.slice(colon + 1);
    this.#matches = wildcards(this.#address);
  }

  get hasFolder(): boolean {
    return this.#dir !== undefined;
  }

  /** The whole path of its folder, which may hold `*`. */
  folderIn(snapshot: Snapshot): string | undefined {
    return this.#dir === undefined ? undefined : snapshot.resolve(this.#dir, this.base);
  }

  /** Without the folder and the instance keys. */
  get address(): string {
    return this.#address;
  }

  /** Whether it names an address of a module. */
  matches({ analysis, model }: TreeModule, address: string): boolean {
    return this.#names(analysis, model, address);
  }

  #names(
    analysis: Analysis,
    module: Module,
    address: string,
    callsLeft: number = this.#address.split('module.').length - 1,
  ): boolean {
    if (this.#matches.test(address) && this.#isIn(analysis, module)) return true;
    return (
      callsLeft > 0 &&
      analysis.project
        .callersOf(module)
        .some((call) => this.#names(analysis, call.caller, `${call.address}.${address}`, callsLeft - 1))
    );
  }

  /** Throws UsageError if it names no block, which is more likely a typing mistake than nothing to do. */
  check({ analysis }: { readonly analysis: Analysis }): void {
    const { modules } = analysis.project;
    const addressesOf = (module: Module): string[] =>
      module.files.flatMap(({ source }) =>
        source.file.items.flatMap((item) => (item.kind === 'block' ? addressOfBlock(item) : [])),
      );
    if (modules.some((module) => addressesOf(module).some((address) => this.#names(analysis, module, address)))) return;
    const near = modules.filter((module) => this.#isIn(analysis, module));
    // What cannot be read is reported as that, and may well hold the block.
    if (near.some(({ unreadable }) => unreadable.length > 0)) return;
    const problem =
      near.length === 0 && this.#dir !== undefined
        ? `there is no module in ${this.#dir}.${suggestion(
            this.#dir,
            modules.map(({ dir }) => relativePath(this.base ?? analysis.snapshot.cwd, dir) || '.'),
          )}`
        : `no block has that address.${suggestion(this.#address, [...new Set(near.flatMap(addressesOf))])}`;
    throw new UsageError(`${this.flag} ${this.typed}: ${problem}`);
  }

  #isIn({ snapshot }: Analysis, module: Module): boolean {
    const dir = this.#dir;
    if (dir === undefined) return true;
    return (this.base === undefined ? [snapshot.cwd, snapshot.folder] : [this.base]).some((from) => {
      const path = snapshot.resolve(dir, from);
      return isWithin(snapshot.folder, module.dir) && wildcards(path, isWindowsPath(path)).test(module.dir);
    });
  }
}

const IGNORE = /^\s*(?:#|\/\/|\/\*)\s*tf-codemod-ignore(?![\w-])\s*(?::\s*([\w./-]+(?:\s*,\s*[\w./-]+)*))?/;

/** Whether `# tf-codemod-ignore: NAME` stands in the comments right above a node, or above one that holds it. */
export function isIgnored(node: Node, transform: string): boolean {
  for (let each = node; each.parent; each = each.parent)
    if (hasIgnoreComment(node.file.model.source.text, each.syntax, transform)) return true;
  return false;
}

/** Whether that comment stands right above the line on which some syntax starts. */
export function hasIgnoreComment(text: string, syntax: Span, transform: string): boolean {
  let end = text.lastIndexOf('\n', syntax.start);
  while (end > 0) {
    const start = text.lastIndexOf('\n', end - 1);
    const line = text.slice(start + 1, end);
    if (!/^\s*(#|\/\/|\/?\*)/.test(line)) break;
    const match = IGNORE.exec(line);
    if (match && (match[1] === undefined || match[1].split(/\s*,\s*/).includes(transform))) return true;
    end = start;
  }
  return false;
}
