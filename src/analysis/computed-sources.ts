import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { originsOf } from '../values/marks.js';
import { ANY_TEXT, isExactOutline, outlinesOf } from '../values/outlines.js';
import type { ModuleInstance } from './module-instance.js';

/** The `source` of a `module` block may be an expression of locals and variables, so each instance of the caller has its own. */
export class ComputedSources {
  readonly #outlines = new Map<string, readonly string[]>();

  /** `instancesOf` gives the instances that together stand for every use of a module. */
  constructor(private readonly instancesOf: (caller: Module) => readonly ModuleInstance[]) {}

  /** The source, if it is the same text wherever the caller is used. */
  settled(caller: Module, address: string): string | undefined {
    const [only, ...others] = this.outlinesOf(caller, address);
    return only !== undefined && others.length === 0 && isExactOutline(only) ? only : undefined;
  }

  /** All that the source could be. */
  outlinesOf(caller: Module, address: string): readonly string[] {
    const key = `${caller.dir}\0${address}`;
    return cached(this.#outlines, key, () => {
      // A source that depends on a module's output is invalid, and evaluating it would lead back here.
      this.#outlines.set(key, [ANY_TEXT]);
      const outlines = this.instancesOf(caller).flatMap((instance) => {
        const source = instance.module.argument(address, 'source');
        const value = source && instance.evaluate(source.syntax.value);
        if (!source || !value) return [ANY_TEXT];
        const isDoubtful = originsOf([value.marks]).some(({ kind }) => kind === 'doubtful-default');
        return outlinesOf(isDoubtful ? instance.withOpenInputs.evaluate(source.syntax.value) : value);
      });
      return [...new Set(outlines)];
    });
  }
}
