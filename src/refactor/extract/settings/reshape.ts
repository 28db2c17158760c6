// Writes the body of a new block from the items of an old one, by the provider's facts.
import type { Fragment } from '../../../edit/fragment.js';
import { hcl } from '../../../edit/hcl.js';
import { iteratorUses } from '../../../flow/edges.js';
import {
  type Body,
  formulasIn,
  type NewBlock,
  namesReadBy,
  newBlocksIn,
  parseFormula,
} from '../../../model/formula.js';
import type { Attribute } from '../../../tree/attribute.js';
import type { Block } from '../../../tree/block.js';
import { contentOf, forEachOf } from '../../../tree/blocks.js';
import type { Substitute } from '../../../tree/copy.js';
import type { Expression } from '../../../tree/expression.js';
import { bySourceOrder } from '../../../tree/node.js';
import { namesIn } from '../../loop-names.js';
import { withComments } from '../comments.js';
import { applyFormula } from '../formulas.js';
import { substitutesFor, useOf } from '../nested-blocks.js';
import { movedCode } from '../terms.js';
import { OldBody, type OldItem } from './old-body.js';

export interface NewBody {
  readonly arguments: Fragment | undefined;
  readonly blocks: readonly Fragment[];
}

/** The values from state for the `generated` argument of some old blocks. */
export type Generated = ReadonlyMap<Block, string>;

/** Some new code, with the old item that gives it its place. */
interface Placed {
  readonly code: Fragment;
  readonly at: OldItem | undefined;
}

export class Reshaper {
  constructor(private readonly generated: Generated) {}

  /** The body of a nested block, which also gets the comments of the items that have no successor. */
  #wholeBodyOf(body: Body, old: OldBody, first?: Fragment): NewBody {
    const { arguments: lines, blocks } = this.bodyOf(body, old);
    const all = [first, lines, old.takeRest()].filter((each) => each !== undefined);
    return { arguments: all.length > 0 ? hcl.body`${all}` : undefined, blocks };
  }

  /** Arguments come first, then the blocks that are made from arguments, then those that were blocks. */
  bodyOf(body: Body, old: OldBody): NewBody {
    const lines = formulasIn(body).flatMap(([name, formula]): Placed[] => {
      const { code, literal } = applyFormula(formula, old.operands, old.module);
      if (literal === null) return [];
      const { names } = parseFormula(formula);
      const at = old.firstOf(names.includes(name) ? [name, ...names] : names);
      return [{ code: withComments(hcl`${hcl.raw(name)} = ${code}`, old.take(at)) as Fragment, at }];
    });
    const kinds = newBlocksIn(body);
    const made = kinds.flatMap(([type, block]) => (block.from === undefined ? this.#newBlock(type, block, old) : []));
    const reshaped = kinds.flatMap(([type, block]) =>
      block.from === undefined ? [] : old.blocks(block.from).map((each) => this.#blockFrom(type, block, each, old)),
    );
    return {
      arguments: lines.length > 0 ? hcl.body`${inOldOrder(lines)}` : undefined,
      blocks: [...made, ...inOldOrder(reshaped)],
    };
  }

  #newBlock(type: string, block: NewBlock, old: OldBody): Fragment[] {
    const condition = applyFormula(block.when ?? 'true', old.operands, old.module);
    const names = block.when === undefined ? [] : namesReadBy({ body: block.body });
    if (condition.literal === false || (names.length > 0 && !names.some(old.operands))) return [];
    const body = this.bodyOf(block.body, old);
    const forEach = condition.literal === true ? undefined : hcl`for_each = ${condition.code} ? [1] : []`;
    return [blockCode(type, body, forEach)];
  }

  #blockFrom(type: string, block: NewBlock, at: Block, holder: OldBody): Placed {
    const content = contentOf(at) as Block;
    const { renamed, iterator } = iteratorFor(type, at);
    const old = new OldBody(content, [...holder.substitutes, ...renamed]);
    const value = this.generated.get(at);
    const first = value === undefined ? undefined : hcl`${hcl.raw(block.generated as string)} = ${value}`;
    const body = this.#wholeBodyOf(block.body, old, first);
    const collection = content === at ? undefined : movedCode(forEachOf(at) as Expression, holder.substitutes);
    const header =
      collection &&
      hcl.body`${withComments(hcl`for_each = ${collection}`, [at.attribute('for_each') as Attribute])}
        ${withComments(iterator === undefined ? undefined : hcl`iterator = ${hcl.raw(iterator)}`, otherItemsOf(at))}`;
    return { code: holder.withCommentsOf(at, blockCode(type, body, header)), at };
  }
}

/** What has no old item of its own comes last. */
function inOldOrder(all: readonly Placed[]): Fragment[] {
  return all
    .toSorted((a, b) => (a.at && b.at ? bySourceOrder(a.at, b.at) : a.at ? -1 : b.at ? 1 : 0))
    .map(({ code }) => code);
}

function otherItemsOf(dynamic: Block): OldItem[] {
  return [...dynamic.attributes().filter(({ name }) => name !== 'for_each'), ...dynamic.blocks()];
}

/** An iterator that is named after the type follows it to the new one, unless that would hide a name. */
function iteratorFor(type: string, block: Block): { renamed: Substitute[]; iterator?: string } {
  const { iterator } = block;
  if (iterator === undefined || iterator === type) return { renamed: [] };
  const isTaken = namesIn(block).has(type) || block.find('block').some((inner) => inner.iterator === type);
  if (block.has('iterator') || isTaken) return { renamed: [], iterator };
  return {
    renamed: substitutesFor(
      iteratorUses(block).map((use) => useOf(use)),
      hcl.raw(type),
    ),
  };
}

/** With a `header`, the block is dynamic. */
function blockCode(type: string, { arguments: lines, blocks }: NewBody, header: Fragment | undefined): Fragment {
  const braced = (start: Fragment, parts: readonly (Fragment | undefined)[]): Fragment =>
    parts.some(Boolean)
      ? hcl.body`${start} {
          ${hcl.join(parts, '\n\n')}
        }`
      : hcl`${start} {}`;
  if (!header) return braced(hcl.raw(type), [lines, ...blocks]);
  return braced(hcl`dynamic ${type}`, [header, braced(hcl`content`, [lines, ...blocks])]);
}
