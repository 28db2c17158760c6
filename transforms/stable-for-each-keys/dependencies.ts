// What reads one attribute of a local value or an output waits for all of it. A map of that attribute alone does not.
import { type Block, type Expression, type Fragment, hcl, type Module } from 'tf-codemod';
import { appendTo, type ast, cached } from '#analysis';
import { dependenciesOf } from '../shared/expressions.js';

/** The resources and module calls that the new code would no longer wait for, by module. */
export class LostDependencies {
  readonly #byModule = new Map<Module, Set<string>>();

  /** Records that `part` is now read in the place of `whole`. */
  narrow(whole: Expression, part: Expression): void {
    if (part === whole) return;
    const { module } = whole;
    const kept = dependenciesOf(module, part.syntax);
    for (const address of dependenciesOf(module, whole.syntax)) {
      const isAwaited = /^(resource|module)$/.test(module.block(address)?.keyword ?? '');
      if (isAwaited && !kept.has(address)) cached(this.#byModule, module, () => new Set<string>()).add(address);
    }
  }

  /** Those that a block waited for and does not reach through `remaining`, without the ones that the others imply. */
  of(block: Block, remaining: readonly ast.Node[]): Fragment[] {
    const { module } = block;
    const before = dependenciesOf(module, block.syntax);
    const lost = [...(this.#byModule.get(module) ?? [])].filter((address) => before.has(address));
    const reaching = [...remaining, ...lost.flatMap((address) => module.block(address)?.syntax ?? [])];
    const implied = new Set(reaching.flatMap((syntax) => [...dependenciesOf(module, syntax)]));
    return lost.filter((address) => !implied.has(address)).map(hcl.raw);
  }

  /** Has a resource go on waiting. On a data source or a module call, `depends_on` would put off reads. */
  restore(block: Block): void {
    const forEach = block.attribute('for_each')?.syntax;
    const remaining = block.syntax.items.filter((item) => item !== forEach);
    const lost = block.keyword === 'resource' ? this.of(block, remaining) : [];
    const list = block.attribute('depends_on')?.value;
    if (lost.length === 0) return;
    if (list) appendTo(list, lost);
    else block.append(hcl`depends_on = [${lost}]`, { apart: true });
  }
}
