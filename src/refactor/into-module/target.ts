import type { Code, Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { render } from '../../edit/resolve.js';
import { cached } from '../../model/groups.js';
import { RESERVED_VARIABLES } from '../../model/validity.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { Module } from '../../tree/module.js';

/** The module that some blocks move into, and its call. Either both exist, or the change makes both. */
export class Target {
  readonly #arguments: Fragment[] = [];
  readonly #metaArguments: Fragment[] = [];
  readonly #taken = new Set<string>();
  /** By the code that the call gives, or that the output holds. */
  readonly #variables = new Map<string, string>();
  readonly #outputs = new Map<string, string>();

  constructor(
    private readonly change: Change,
    /** The module that the blocks leave. */
    readonly caller: Module,
    readonly name: string,
    /** The real path of its folder. */
    readonly dir: string,
    /** The path from the caller's folder, as a `source` has it. */
    private readonly source: string,
    readonly existing: { readonly call: Block; readonly module: Module } | undefined,
  ) {}

  get address(): string {
    return `module.${this.name}`;
  }

  /** Code that reads, inside the module, a value of the caller. `body` has the lines of its `variable` block. */
  variableFor(value: Code, wanted: readonly string[], body: readonly Fragment[]): string {
    return cached(this.#variables, render(value), () => {
      const passed = this.#argumentHolding(render(value), body);
      if (passed) return `var.${passed.name}`;
      const name = this.#freshName(
        'var',
        wanted.map((each) => (RESERVED_VARIABLES.has(each) ? `${each}_value` : each)),
      );
      this.add(
        'variable',
        hcl.body`variable ${name} {
        ${body}
      }`,
      );
      if (this.existing) this.existing.call.set(name, value);
      else this.#arguments.push(hcl`${hcl.raw(name)} = ${hcl.raw(render(value))}`);
      return `var.${name}`;
    });
  }

  /** Code that reads, in the caller, a value of the module. `more` are further lines of its `output` block. */
  outputFor(value: string, wanted: readonly string[], more: readonly Fragment[]): string {
    return cached(this.#outputs, value, () => {
      const name = this.#freshName('output', wanted);
      this.add(
        'output',
        hcl.body`output ${name} {
        value = ${hcl.raw(value)}
        ${more}
      }`,
      );
      return `${this.address}.${name}`;
    });
  }

  /** Gives a new call a `providers` or a `depends_on`. */
  addMetaArgument(line: Fragment): void {
    this.#metaArguments.push(line);
  }

  /** Adds a block to the file that has others of its kind, or else to the file that is usual for it. */
  add(keyword: 'variable' | 'output' | 'terraform' | 'resource', code: Code): void {
    const neighbour = this.existing?.module
      .find(keyword)
      .filter(({ file }) => file.path.endsWith('.tf'))
      .first();
    const usual = { variable: 'variables.tf', output: 'outputs.tf', terraform: 'versions.tf', resource: 'main.tf' }[
      keyword
    ];
    const name = keyword !== 'resource' && neighbour ? neighbour.file.name : usual;
    this.change.appendToFile(this.caller, this.dir, name, code);
  }

  /** Writes a new call where the first of the blocks stood. */
  writeCall(first: Block): void {
    if (this.existing) return;
    const groups = [[hcl`source = ${this.source}`], this.#arguments, ...this.#metaArguments.map((line) => [line])];
    const body = hcl.join(
      groups.filter(({ length }) => length > 0).map((lines) => hcl.body`${lines}`),
      '\n\n',
    );
    first.insertBefore(hcl.body`module ${this.name} {
      ${body}
    }`);
  }

  /** An argument that passes the same code already, to a variable that takes it as the new one would. */
  #argumentHolding(code: string, body: readonly Fragment[]): Attribute | undefined {
    const { call, module } = this.existing ?? {};
    const lines = body.map((line) => render(line));
    return call
      ?.attributes()
      .filter(({ name, value }) => {
        const variable = module?.block(`var.${name}`);
        if (!variable || value.source !== code || variable.has('nullable') || variable.has('sensitive')) return false;
        const type = variable.attribute('type')?.value.source ?? 'any';
        return type === 'any' || lines.includes(`type = ${type}`);
      })
      .first();
  }

  /** The first of the wanted names that is free, or else the first with a number. */
  #freshName(kind: 'var' | 'output', wanted: readonly string[]): string {
    const isFree = (name: string): boolean =>
      !this.#taken.has(`${kind}.${name}`) && !this.existing?.module.declaration(`${kind}.${name}`);
    let name = wanted.find(isFree) ?? `${wanted[0]}_2`;
    for (let n = 3; !isFree(name); n++) name = `${wanted[0]}_${n}`;
    this.#taken.add(`${kind}.${name}`);
    return name;
  }
}
