import type { Attribute, Block, Change, Expression, Module, Node, Reference } from 'tf-codemod';
import { addTo, cached, propertyOf, siteRefusal } from '#analysis';
import { aliasesOf, redeclare, repass } from './aliases.js';
import { argumentGiving, type Chooser } from './choices.js';
import { wordsOf } from './groups.js';
import { type Leftovers, validationsOf } from './leftovers.js';
import { localName, passedBy, usesOfProviders } from './providers.js';
import { choiceIsInput } from './root-variables.js';
import { describeInput, type Input, inputOf } from './switches.js';

const ABOUT_PROVIDERS = /^(providers?|alias|account|name|choice|use|which|aws)$/;

interface Rewired {
  /** The new alias for each choice that the module's inputs make. */
  readonly aliases: Map<string, { alias: string; chooser: Chooser }>;
  readonly taken: Set<string>;
  readonly near: Node;
}

/** The aliases and inputs of the module that holds the copies, and of those that hand a choice on to it. */
export class Wiring {
  readonly #modules = new Map<Module, Rewired>();
  readonly #passes = new Map<Block, [alias: string, provider: string][]>();

  constructor(
    private readonly change: Change,
    private readonly leftovers: Leftovers,
  ) {}

  /** The alias that takes the place of a choice. `words` name it if the input's own name does not. */
  aliasFor(chooser: Chooser, texts: readonly unknown[], words: readonly string[], near: Node): string {
    const { module, input, providers, calls } = chooser;
    const { aliases, taken } = cached(this.#modules, module, () => ({
      aliases: new Map(),
      taken: aliasesOf(module),
      near,
    }));
    const key = JSON.stringify([
      input,
      providers.map((provider, index) => JSON.stringify([texts[index], provider])).sort(),
    ]);
    const known = aliases.get(key);
    if (known) return known.alias;

    const own = [input.variable, ...input.path].map((name) =>
      wordsOf(name).filter((word) => !ABOUT_PROVIDERS.test(word)),
    );
    const stems = [own.at(-1) ?? [], words, ['target']].filter((each) => /^\p{L}/u.test(each[0] ?? ''));
    const wanted = stems.map((each) => `${localName(providers[0] as string)}.${each.join('_')}`);
    let alias = wanted.find((each) => !taken.has(each));
    for (let n = 2; alias === undefined || taken.has(alias); n++) alias = `${wanted[0]}_${n}`;
    taken.add(alias);
    aliases.set(key, { alias, chooser });
    for (const [call, passed] of calls) {
      addTo(this.#passes, call, [
        alias,
        typeof passed === 'string' ? passed : this.aliasFor(passed, texts, words, call),
      ]);
    }
    return alias;
  }

  /** Edits declarations and calls. `tested` are the inputs that new code in the first module reads. */
  finish(tested: ReadonlySet<string>): void {
    const waiting = new Map(this.#modules);
    const [first] = waiting.keys();
    while (waiting.size > 0) {
      // What a module still needs is known only once its calls have been edited.
      const callers = new Set(
        [...waiting.keys()].flatMap((module) => [...module.callers()].map((call) => call.module)),
      );
      const ready = [...waiting].filter(([module]) => !callers.has(module));
      for (const [module, rewired] of ready.length > 0 ? ready : [...waiting]) {
        waiting.delete(module);
        this.#rewire(module, rewired, module === first ? tested : new Set());
      }
    }
    this.leftovers.sweep();
    this.#dropRootVariables();
  }

  /** A variable that chose the provider would stay without that effect, so it goes, or else nothing is merged. */
  #dropRootVariables(): void {
    const { leftovers, change } = this;
    const choosers = [...this.#modules.values()].flatMap(({ aliases }) =>
      Array.from(aliases.values(), ({ chooser }) => chooser),
    );
    const dropped = new Set<Block | undefined>();
    for (const chooser of choosers) {
      for (const [call, { module, input, assignments }] of chooser.variables) {
        const name = describeInput(input);
        if (leftovers.isRead(module, input))
          return change.refuse(choiceIsInput(call, chooser.input, `${name}, which other code reads too`));
        if (dropped.has(module.block(name))) continue;
        dropped.add(module.block(name));
        this.#dropInput(module, input);
        for (const assignment of assignments) leftovers.remove(assignment);
        change.warn(`${name} of ${module.path} is removed, since ${call.address} now names its provider itself.`);
      }
    }
  }

  #rewire(module: Module, { aliases, near }: Rewired, tested: ReadonlySet<string>): void {
    const { leftovers, change } = this;
    leftovers.sweep();
    const choices = [...aliases.values()];
    const used = new Set(usesOfProviders(module).flatMap(([provider, use]) => (leftovers.isGone(use) ? [] : provider)));
    const dropped = new Set(
      choices.flatMap(({ chooser }) => chooser.providers).filter((each) => each.includes('.') && !used.has(each)),
    );
    redeclare(
      module,
      choices.map(({ alias }) => alias),
      dropped,
      near,
    );
    for (const call of module.callers()) {
      const gone = [...passedBy(call)].flatMap(([alias, entry]) => (dropped.has(alias) ? entry : []));
      for (const entry of gone) leftovers.forget(entry);
      repass(call, this.#passes.get(call) ?? [], gone);
    }

    for (const [name, input] of new Map(choices.map(({ chooser }) => [describeInput(chooser.input), chooser.input]))) {
      if (tested.has(name) || leftovers.isRead(module, input))
        change.warn(
          `${name} stays in ${module.path}, since other code reads it. It no longer chooses this block's provider.`,
        );
      else this.#dropInput(module, input);
    }
  }

  #dropInput(module: Module, input: Input): void {
    const { leftovers } = this;
    const variable = module.block(`var.${input.variable}`);
    const obstacle = variable && siteRefusal(variable);
    if (obstacle) return this.change.refuse(obstacle);
    if (variable && input.path.length === 0) leftovers.remove(variable);
    else if (variable) {
      const declared = [typeAttribute(variable, input.path), propertyAt(variable.attribute('default'), input.path)];
      for (const node of [...declared, ...validationsOf(module, input)]) if (node) leftovers.remove(node);
    }
    for (const call of module.callers()) {
      const argument = argumentGiving(call, input);
      if (!argument) continue;
      const local = argument.at.closest('local');
      const isPassed = ({ top, wrapped, rawSteps: steps }: Reference): boolean =>
        steps.length === 0 &&
        wrapped.parent === top?.attribute(input.variable) &&
        call.module.callee(top as Block) === module;
      const isShared = local && call.module.references(`local.${local.name}`).some((each) => !isPassed(each));
      const source = inputOf(argument.at.value);
      if (argument.rest.length === 0 && !isShared) leftovers.remove(argument.at);
      if (!source && (argument.rest.length > 0 || isShared || argument.at.value.literal === undefined))
        this.change.warn(
          `${call.address} in ${call.file.path} now names its provider itself. What gave it ${describeInput(input)} no longer decides that.`,
        );
    }
  }
}

function propertyAt(
  start: Attribute | undefined,
  path: readonly string[],
  inside = (value: Expression): Expression | undefined => value,
): Attribute | undefined {
  let at = start;
  for (const name of path) at = at && propertyOf(inside(at.value), name);
  return at;
}

/** The attribute in a variable's object type. */
function typeAttribute(variable: Block, path: readonly string[]): Attribute | undefined {
  const attributesOf = (type: Expression | undefined): Expression | undefined => {
    const argument = type?.elements().first();
    return type?.name === 'optional' ? attributesOf(argument) : type?.name === 'object' ? argument : undefined;
  };
  return propertyAt(variable.attribute('type'), path, attributesOf);
}
