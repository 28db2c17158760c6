// Code that reads one attribute of a local value or an output waits for all of it. Once it reads a copy of that
// attribute alone, it needs `depends_on` to go on waiting for the rest.
import type { Fragment } from '../edit/fragment.js';
import { hcl } from '../edit/hcl.js';
import { dependenciesOf } from '../flow/dependencies.js';
import { cached } from '../model/groups.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { Module } from '../tree/module.js';
import type { Node } from '../tree/node.js';
import { appendTo } from './lists.js';

/** The resources and module calls that the new code would no longer wait for, by module. */
export class LostDependencies {
  readonly #byModule = new Map<Module, Set<string>>();

  /** Records that `part` is now read in the place of `whole`. */
  narrow(whole: Expression, part: Expression): void {
    if (part === whole) return;
    const { module } = whole;
    const kept = dependenciesOf(part);
    for (const address of dependenciesOf(whole)) {
      const isAwaited = /^(resource|module)$/.test(module.block(address)?.keyword ?? '');
      if (isAwaited && !kept.has(address)) cached(this.#byModule, module, () => new Set<string>()).add(address);
    }
  }

  /** Those that a block waited for and does not reach through `remaining`, without the ones that the others imply. */
  of(block: Block, remaining: readonly Node[]): Fragment[] {
    const { module } = block;
    const before = dependenciesOf(block);
    const lost = [...(this.#byModule.get(module) ?? [])].filter((address) => before.has(address));
    const reaching = [...remaining, ...lost.flatMap((address) => module.block(address) ?? [])];
    const implied = new Set(reaching.flatMap((node) => [...dependenciesOf(node)]));
    return lost.filter((address) => !implied.has(address)).map(hcl.raw);
  }

  /** Has a resource whose `for_each` is replaced go on waiting. On a data source or a module call, `depends_on` would put off reads. */
  restore(block: Block): void {
    const remaining = block.children.filter((item) => item !== block.attribute('for_each'));
    const lost = block.keyword === 'resource' ? this.of(block, remaining) : [];
    const list = block.attribute('depends_on')?.value;
    if (lost.length === 0) return;
    if (list) appendTo(list, lost);
    else block.append(hcl`depends_on = [${lost}]`, { apart: true });
  }
}
