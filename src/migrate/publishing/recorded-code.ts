// An entry carries the declarations that its expressions read, so that it holds whatever later releases do to those.
import { comparableArguments } from '../../analysis/agreement.js';
import type { Analysis } from '../../analysis/analysis.js';
import { isSecretLine } from '../../analysis/secrets/secret-lines.js';
import { declaredType, isSensitive } from '../../analysis/variables.js';
import { excerpt } from '../../edit/fragment.js';
import { render } from '../../edit/resolve.js';
import { addTo } from '../../model/groups.js';
import { type Declaration, type Module, placeOf } from '../../model/module.js';
import { addressesIn } from '../../model/references.js';
import type { Attribute, Block, Expression } from '../../syntax/ast.js';
import { quote } from '../../syntax/quote.js';
import { walk } from '../../syntax/walk.js';
import type { Refusal } from '../../tree/refusal.js';

type Argument = Declaration<Attribute>;

const OF_A_VARIABLE = ['type', 'default', 'nullable', 'sensitive', 'ephemeral'];

/** The part of a module's code that some expressions need. */
export class RecordedCode {
  /** Why something that they need cannot be recorded. */
  obstacle: Refusal | undefined;
  readonly #blocks = new Map<string, Block>();
  readonly #arguments = new Map<Attribute, Argument>();
  /** The attributes that are read, of whatever block. */
  readonly #attributes = new Set<string>();

  constructor(
    private readonly analysis: Analysis,
    /** An address is taken from the first of these that declares it. */
    private readonly modules: readonly Module[],
  ) {}

  /** The variables that may hold items, and not only a switch or a number. */
  get itemInputs(): string[] {
    return [...this.#blocks.keys()].filter((address) => {
      const module = address.startsWith('var.') ? this.#moduleWith(address) : undefined;
      return module && !/^(bool|number)$/.test(declaredType(module, address)?.kind ?? '');
    });
  }

  add(expression: Expression): void {
    walk(expression, (node) => {
      if (node.kind === 'attribute-step') this.#attributes.add(node.name);
      return true;
    });
    for (const address of addressesIn(expression)) this.#addDeclaration(address);
    for (const [address, block] of this.#blocks) {
      for (const { name } of block.type === 'resource' ? comparableArguments(block) : [])
        if (this.#attributes.has(name)) this.#addArgument(this.#moduleWith(address)?.argument(address, name));
    }
  }

  /** Adds a block with what decides its instances. */
  addInstancesOf(address: string): void {
    const module = this.#moduleWith(address);
    const block = module?.block(address);
    if (!module || !block) return;
    this.#blocks.set(address, block.syntax);
    this.#addArgument(module.repetition(address) ?? module.enabled(address));
  }

  /** Adds the arguments of a resource in which state can show whether an instance was made from an item of these inputs. */
  addWitnesses(address: string, inputs: readonly string[]): void {
    const module = this.#moduleWith(address);
    const block = module?.block(address)?.syntax;
    if (!module || block?.type !== 'resource') return;
    for (const { name } of comparableArguments(block)) {
      const own = module.argument(address, name) as Argument;
      const read = addressesIn(own.syntax.value);
      if (!['count.index', 'each.key', 'each.value'].some((each) => read.has(each))) continue;
      const needed = [own];
      for (const each of read) {
        for (const argument of this.#argumentsOfValue(each)) {
          needed.push(argument);
          for (const next of each.startsWith('local.') ? addressesIn(argument.syntax.value) : []) read.add(next);
        }
      }
      const readsItem = read.has('each.value') || inputs.some((input) => read.has(input));
      const readsSecret = [...read].some((each) => each.startsWith('var.') && isSensitive(module, each));
      if (!readsItem || readsSecret || needed.some((argument) => this.#whyUnrecordable(argument))) continue;
      for (const argument of needed) this.#arguments.set(argument.syntax, argument);
      for (const each of read) {
        const variable = each.startsWith('var.') ? module.block(each) : undefined;
        if (variable) this.#blocks.set(each, variable.syntax);
      }
    }
  }

  /** The blocks, as code that is not laid out yet. */
  get text(): string[] {
    const lines = new Map<string, string[]>();
    for (const { address, syntax, file } of this.#arguments.values()) {
      const line = `${syntax.name} = ${render(excerpt(file.source, syntax.value))}\n`;
      const isSwitch = this.#moduleWith(address)?.enabled(address)?.syntax === syntax;
      addTo(lines, address.startsWith('local.') ? 'locals' : address, isSwitch ? `lifecycle {\n${line}}\n` : line);
    }
    const blockOf = (header: string, body: readonly string[] = []): string =>
      `${header} {${body.length > 0 ? '\n' : ''}${body.join('')}}`;
    const blocks = (areVariables: boolean): string[] =>
      [...this.#blocks]
        .filter(([, { type }]) => (type === 'variable') === areVariables)
        .map(([address, { type, labels }]) =>
          blockOf([type, ...labels.map(({ value }) => quote(value))].join(' '), lines.get(address)),
        );
    return [
      ...blocks(true),
      ...(lines.has('locals') ? [blockOf('locals', lines.get('locals'))] : []),
      ...blocks(false),
    ];
  }

  #moduleWith(address: string): Module | undefined {
    return this.modules.find((module) => module.declarations(address).length > 0);
  }

  /** What gives a local value or a variable its value. The default of a secret stays where it is. */
  #argumentsOfValue(address: string): Argument[] {
    const module = this.#moduleWith(address);
    if (module && address.startsWith('local.')) return [module.declarations(address).at(-1) as Argument];
    if (!module || !address.startsWith('var.')) return [];
    const names = OF_A_VARIABLE.filter((name) => name !== 'default' || !isSensitive(module, address));
    return names.flatMap((name) => module.argument(address, name) ?? []);
  }

  #addDeclaration(address: string): void {
    this.addInstancesOf(address);
    for (const argument of this.#argumentsOfValue(address)) this.#addArgument(argument);
    const call = this.#blocks.get(address);
    for (const item of call?.type === 'module' ? call.items : []) {
      if (item.kind === 'attribute' && item.name !== 'providers' && item.name !== 'depends_on')
        this.#addArgument(this.#moduleWith(address)?.argument(address, item.name));
    }
  }

  #addArgument(argument: Argument | undefined): void {
    if (!argument || this.#arguments.has(argument.syntax)) return;
    const obstacle = this.#whyUnrecordable(argument);
    this.obstacle ??= obstacle;
    if (obstacle) return;
    this.#arguments.set(argument.syntax, argument);
    if (!argument.address.startsWith('var.')) this.add(argument.syntax.value);
  }

  #whyUnrecordable(argument: Argument): Refusal | undefined {
    const { address, syntax, file } = argument;
    const needs = `The record for callers would need a copy of ${address}`;
    const place = placeOf(argument);
    if (file.source.isJson) {
      const hint = 'Move that declaration to a .tf file, and run again.';
      return { code: 'json-file', reason: `${needs}, which is in JSON syntax.`, hint, place };
    }
    const last = file.source.positionOf(syntax.end).line;
    for (let { line } = file.source.positionOf(syntax.start); line <= last; line++) {
      if (!isSecretLine(this.analysis, file.source, line)) continue;
      const hint = 'Give the secret a declaration of its own, apart from what decides the instances, and run again.';
      return { code: 'sensitive-record', reason: `${needs}, in which a secret is written.`, hint, place };
    }
    return undefined;
  }
}
