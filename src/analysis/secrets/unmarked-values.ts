// What the rest of the code says of a value. It takes an evaluation of every argument, so the gate asks only in doubt.
import type { Project } from '../../model/project.js';
import { isMapping, isSequence } from '../../values/contents.js';
import type { Derivation } from '../../values/lineage.js';
import { deepMarks, joinMarks, originsOf, UNMARKED } from '../../values/marks.js';
import type { Marks, Value } from '../../values/value.js';
import type { ModuleInstance } from '../module-instance.js';
import { ingredientsOf, leavesOf } from './leaves.js';
import { configuredBlocks } from './marked-code.js';
import { mayNameSecret } from './provider-secrets.js';
import {
  eachKeyOf,
  fieldNamesOf,
  fieldOf,
  instancesFrom,
  type ReachedInstance,
  repetitionsOf,
} from './reached-code.js';
import type { SecretSearch } from './search.js';
import { TracedTexts } from './text-sets.js';

export class UnmarkedValues {
  /** The texts that a plan shows, in an argument or in an address. */
  readonly shown = new Set<string>();
  /** The values of variables, arguments and attributes that are named as secrets are. */
  readonly namedAsSecrets = new TracedTexts();
  /** The values of flags and environment variables. */
  readonly inNoFile = new TracedTexts();
  readonly #followed = { shown: new Set<Derivation>(), named: new Set<Derivation>() };

  /** Throws TooManyInstances. */
  constructor(
    project: Project,
    tops: readonly ModuleInstance[],
    private readonly search: SecretSearch,
  ) {
    for (const top of tops) {
      for (const reached of instancesFrom(project, top, () => true)) {
        this.#readVariables(reached.instance);
        this.#readBlocks(reached);
      }
    }
  }

  #readVariables(instance: ModuleInstance): void {
    for (const { address } of instance.module.blocks('variable')) {
      const value = instance.valueOf(address);
      this.#readNames(address.slice('var.'.length), value, UNMARKED);
      if (instance.link || !originsOf([value.marks]).some(({ isInNoFile }) => isInNoFile)) continue;
      for (const leaf of leavesOf(value)) this.inNoFile.add(leaf, address);
    }
  }

  #readBlocks(reached: ReachedInstance): void {
    const { instance } = reached;
    for (const block of configuredBlocks(instance.module)) {
      const isReadCall = block.syntax.type === 'module' && instance.calleeOf(block.address);
      const names = isReadCall ? [] : fieldNamesOf(block.syntax);
      const pathsOf = this.search.markedPathsOf(reached, block);
      for (const { key, bindings } of repetitionsOf(instance, block.address)) {
        const ownKey = eachKeyOf(bindings);
        if (ownKey) this.#addShown(ownKey);
        const marked = pathsOf?.(key) ?? [];
        for (const name of names) {
          const value = fieldOf(instance, block.syntax, name, bindings);
          this.#readNames(name, value, UNMARKED);
          if (!deepMarks(value).sensitive && !marked.some(([first = name]) => first === name)) this.#addShown(value);
        }
      }
    }
  }

  #addShown(value: Value): void {
    for (const { text } of ingredientsOf(value, UNMARKED, this.#followed.shown))
      if (text !== undefined) this.shown.add(text);
  }

  #readNames(name: string, value: Value, around: Marks): void {
    const marks = joinMarks(around, value.marks);
    if (mayNameSecret(name)) {
      for (const leaf of ingredientsOf(value, around, this.#followed.named)) this.namedAsSecrets.add(leaf, name);
    } else if (isMapping(value)) {
      for (const [key, entry] of value.entries) this.#readNames(key, entry, marks);
    } else if (isSequence(value)) for (const element of value.elements) this.#readNames(name, element, marks);
  }
}
