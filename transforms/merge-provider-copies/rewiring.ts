import type { Block, Change, Module, Node } from 'tf-codemod';
import {
  addTo,
  cached,
  configurationIn,
  configurationsIn,
  configurationUses,
  describeInput,
  type Input,
  isInputRead,
  type PassedProvider,
  passedProviders,
  passProviders,
  providerOf,
  type Removals,
  removeInput,
  replaceAliases,
  withoutProviderKey,
} from '#analysis';
import type { Chooser } from './choices.js';
import { wordsOf } from './groups.js';
import { inputsOf } from './input-tests.js';
import { choiceIsInput } from './root-variables.js';

const ABOUT_PROVIDERS = /^(providers?|alias|account|name|choice|use|which|aws)$/;

interface Rewired {
  /** The new alias for each choice that the module's inputs make. */
  readonly aliases: Map<string, { alias: string; chooser: Chooser }>;
  readonly taken: Set<string>;
  /** New blocks go before this one, if they replace none. */
  readonly near: Node;
}

/** The aliases and inputs of the module that holds the copies, and of those that hand a choice on to it. */
export class Rewiring {
  readonly #modules = new Map<Module, Rewired>();
  readonly #passes = new Map<Block, PassedProvider[]>();

  constructor(
    private readonly change: Change,
    private readonly removals: Removals,
  ) {}

  /** The alias that takes the place of a choice. `words` name it if the input's own name does not. */
  aliasFor(chooser: Chooser, texts: readonly unknown[], words: readonly string[], near: Node): string {
    const { module, input, providers, calls } = chooser;
    const { aliases, taken } = cached(this.#modules, module, () => ({
      aliases: new Map(),
      taken: configurationsIn(module),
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
    const wanted = stems.map((each) => `${providerOf(providers[0] as string)}.${each.join('_')}`);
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
    this.removals.removeUnreadLocals();
    this.#dropRootVariables();
  }

  /** A variable that chose the provider would stay without that effect, so it goes, or else nothing is merged. */
  #dropRootVariables(): void {
    const { removals, change } = this;
    const choosers = [...this.#modules.values()].flatMap(({ aliases }) =>
      Array.from(aliases.values(), ({ chooser }) => chooser),
    );
    const dropped = new Set<Block | undefined>();
    for (const chooser of choosers) {
      for (const [call, { module, input, assignments }] of chooser.variables) {
        const name = describeInput(input);
        if (isInputRead(module, input, removals))
          return change.refuse(choiceIsInput(call, chooser.input, `${name}, which other code reads too`));
        if (dropped.has(module.block(name))) continue;
        dropped.add(module.block(name));
        this.#dropInput(module, input);
        for (const assignment of assignments) removals.remove(assignment);
        change.warn(`${name} of ${module.path} is removed, since ${call.address} now names its provider itself.`);
      }
    }
  }

  #rewire(module: Module, { aliases, near }: Rewired, tested: ReadonlySet<string>): void {
    const { removals, change } = this;
    removals.removeUnreadLocals();
    const choices = [...aliases.values()];
    const uses = configurationUses(module).filter((use) => !removals.isGone(use));
    const used = new Set(uses.map(configurationIn).map(withoutProviderKey));
    const old = new Set(choices.flatMap(({ chooser }) => chooser.providers));
    const dropped = [...old].filter((each) => each.includes('.') && !used.has(each));
    replaceAliases(
      module,
      choices.map(({ alias }) => alias),
      dropped,
      near,
    );
    for (const call of module.callers()) {
      const entries = [...passedProviders(call)];
      const gone = entries.flatMap(([alias, entry]) => (dropped.includes(alias) ? entry : []));
      for (const entry of gone) removals.markGone(entry);
      const passed = this.#passes.get(call) ?? [];
      // A call that gets `providers` is not promised the default configurations any more.
      const defaults = new Set(entries.length > 0 ? [] : passed.map(([alias]) => providerOf(alias)));
      passProviders(call, [...Array.from(defaults, (name) => [name, name] as const), ...passed], gone);
    }

    const inputs = choices.flatMap(({ chooser }) => inputsOf(chooser.input));
    for (const [name, input] of new Map(inputs.map((each) => [describeInput(each), each]))) {
      if (tested.has(name) || isInputRead(module, input, removals))
        change.warn(
          `${name} stays in ${module.path}, since other code reads it. It no longer chooses this block's provider.`,
        );
      else this.#dropInput(module, input);
    }
  }

  #dropInput(module: Module, input: Input): void {
    for (const call of removeInput(this.change, module, input, this.removals)) {
      this.change.warn(
        `${call.address} in ${call.file.path} now names its provider itself. What gave it ${describeInput(input)} no longer decides that.`,
      );
    }
  }
}
