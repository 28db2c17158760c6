// Reads one setting of a parent: where it is written, and on which conditions it makes a resource.
import { valuesOf } from '../../../flow/values.js';
import { type NewBlock, namesReadBy, newBlocksIn, parseFormula } from '../../../model/formula.js';
import type { Block } from '../../../tree/block.js';
import type { Attribute } from '../../../tree/attribute.js';
import { contentOf, forEachOf } from '../../../tree/blocks.js';
import type { Expression } from '../../../tree/expression.js';
import type { Substitute } from '../../../tree/copy.js';
import { isRefusal, type Refusal } from '../../../tree/refusal.js';
import { deepMarks } from '../../../values/marks.js';
import { atMostOneOf, type ExistenceCondition, takingNull, whereAnyExists } from '../existence.js';
import type { Setting } from '../extraction.js';
import { applyFormula } from '../formulas.js';
import { blockOfArgument, type NestedBlock, nestedBlocksOf } from '../nested-blocks.js';
import { sensitiveValue } from '../obstacles.js';
import type { Origin } from '../origin.js';
import type { Split } from '../split.js';
import { isSetByCallers, type Term } from '../terms.js';
import { OldBody } from './old-body.js';

export interface WrittenSetting extends Origin {
  readonly split: Split<Setting>;
  readonly written: readonly NestedBlock[];
  /** The block whose items the formulas read: the parent, or its one nested block. */
  readonly holder: Block;
  /** Its condition is false for every input, so it gets no resource. */
  readonly isOff: boolean;
  /** Its condition is left out, since it holds for what each caller passes and could not be planned. */
  readonly isTakenAsSet: boolean;
}

export function readSetting(split: Split<Setting>): WrittenSetting | Refusal {
  const { parent, nested, extraction } = split;
  const { isOneBlock, when } = extraction;
  const argument = parent.attribute(nested);
  const malformed = isOneBlock
    ? faultInBlocks(split, parent, nested, extraction)
    : faultInItems(split, parent, extraction);
  const written = malformed ?? (argument ? [blockOfArgument(argument)] : nestedBlocksOf(split));
  if (isRefusal(written)) return written;
  const [first, second] = written as [NestedBlock, ...NestedBlock[]];
  if (isOneBlock && second) {
    return {
      code: 'several-blocks',
      reason: `The ${split.parentNoun} has several ${nested} blocks, of which one at most may exist, and only one ${extraction.type} can stand for them.`,
      hint: 'Merge them into one block, and run again.',
      at: second.node,
    };
  }

  const holder = isOneBlock ? (first.body as Block) : parent;
  const once = isOneBlock ? atMostOneOf(first) : undefined;
  const test = (outer: readonly Substitute[] = []): Term =>
    applyFormula(when ?? 'true', new OldBody(holder, outer).operands, parent.module);
  const { literal } = test();
  const read = parseFormula(when ?? 'true').names.flatMap((name) => holder.attribute(name)?.value ?? []);
  const conditions: (ExistenceCondition | undefined)[] = [
    isOneBlock ? once?.condition : whereAnyExists(written),
    literal === undefined ? takingNull([...read, ...loopsIn(holder, when)], (outer) => test(outer).code) : undefined,
  ];
  return {
    split,
    written,
    holder,
    nodes: written.map(({ node }) => node),
    loop: isOneBlock ? first.loop : undefined,
    conditions: conditions.filter((each) => each !== undefined),
    meanings: once?.meanings ?? [],
    isOff: literal === false,
    isTakenAsSet: literal === true && !isOneBlock && read.some(isSetByCallers),
  };
}

/** The collections of the dynamic blocks that a formula asks for. */
function loopsIn(holder: Block, formula: string = 'true'): Expression[] {
  return parseFormula(formula).names.flatMap((name) =>
    [...holder.blocks(name)].flatMap((each) => forEachOf(each) ?? []),
  );
}

export function holdsSecret({ split, nodes }: WrittenSetting): Refusal | undefined {
  const attributes = nodes.flatMap((node) =>
    node.kind === 'attribute' ? [node as Attribute] : [...node.find('attribute')],
  );
  const secret = attributes.find(
    ({ name, value }) => name !== 'iterator' && valuesOf(value).some((each) => deepMarks(each).sensitive),
  );
  return secret && sensitiveValue(split, secret);
}

type Facts = Pick<NewBlock, 'when' | 'body'>;

/** An item that the facts do not read would be lost. */
function faultInBlocks(split: Split<Setting>, holder: Block, type: string, facts: Facts): Refusal | undefined {
  const argument = holder.attribute(type);
  if (argument)
    return split.malformed(argument, `${type} is set as an argument, and the provider takes it only as a block.`);
  const blocks = nestedBlocksOf({ parent: holder, nested: type, malformed: split.malformed.bind(split) });
  if (isRefusal(blocks)) return blocks;
  const known = [...namesReadBy(facts), ...(split.extraction.unused ?? [])];
  for (const { node } of blocks) {
    const content = contentOf(node as Block) as Block;
    const [argument] = content.attributes().filter(({ name }) => !known.includes(name));
    const [block] = content.blocks().filter((each) => !known.includes(each.type));
    if (argument ?? block)
      return split.unknownArgument((argument ?? block) as Block, argument?.name ?? (block as Block).type);
    const fault = faultInItems(split, content, facts);
    if (fault) return fault;
  }
  return undefined;
}

function faultInItems(split: Split<Setting>, holder: Block, { body }: Facts): Refusal | undefined {
  return newBlocksIn(body)
    .map(([, block]) =>
      block.from === undefined ? faultInItems(split, holder, block) : faultInBlocks(split, holder, block.from, block),
    )
    .find(isRefusal);
}
