// The names of the new resources: the parent's name, and a word that the code has for each nested block.
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { Reference } from '../../tree/reference.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import { operandsOf, UNCHANGED } from './argument-code.js';
import type { ExtractedBlock } from './extraction.js';
import { applyFormula } from './formulas.js';
import type { Split } from './split.js';

/** Words that say what kind of value something is, and not which. They are left out of a name. */
const FILLER = /^(cidrs?|blocks?|ids?|arn|ranges?|destinations?|dest)$/i;
/** Names that tell nothing apart. */
const VAGUE = /^(this|main|default|value|key|vpc|all)$/;

/** What the code calls the parts of one nested block. Each is undefined where it has no telling word. */
export interface Words extends Pick<ExtractedBlock, 'list' | 'literal'> {
  /** Whether a loop makes any number of such blocks. */
  readonly isLoop: boolean;
  /** For the collection of that loop. */
  readonly ofCollection: string | undefined;
  /** For the value of an argument, or of a group's only one. */
  ofValue(name: string): string | undefined;
  /** That value itself, if it is written out: `10_9_0_0_16` for `"10.9.0.0/16"`. */
  ofLiteral(name: string): string | undefined;
  /** For a string, its text without the interpolations. */
  text(name: string): string | undefined;
  /** @internal */
  readonly block: AnalyzedBlock;
}

/** For each block, the word that follows the parent's name: the first of its candidates that no neighbour would take. */
export function wordsFor(blocks: readonly AnalyzedBlock[]): (string | undefined)[] {
  const [only, other] = blocks;
  if (only && !other && (only.isMany || (only.split.isPlainList && only.item?.kind === 'list'))) return [undefined];
  const candidates = blocks.map(candidatesFor);
  const takers = new Map<string, number>();
  for (const word of candidates.flatMap((words) => [...new Set(words)])) takers.set(word, (takers.get(word) ?? 0) + 1);
  return candidates.map((words) => words.find((word) => takers.get(word) === 1) ?? words[0]);
}

/** A parent that is named with hyphens gets resources that are named with hyphens. */
export function nameFor({ name }: Block, words: readonly (string | undefined)[]): string {
  const joined = [name, ...words.filter((word) => word !== undefined)].join('_');
  return name.includes('-') && !name.includes('_') ? joined.replaceAll('_', '-') : joined;
}

/** What the code calls a value: `office` for `var.office_cidr`, `shared` for `aws_vpc.shared.cidr_block`. */
export function wordFor(value: Expression, { parent, nested, noun, nouns }: Split): string | undefined {
  const inner = value.unwrapped;
  const reference = traversalsIn(inner).find(
    (each): each is Reference => each.kind === 'reference' && (each === inner || !/^(count|each)\./.test(each.address)),
  );
  const isFiller = (word: string): boolean => FILLER.test(word) || [nested, noun, nouns].includes(word.toLowerCase());
  // People shorten a route table to `rt`, and a security group to `sg`.
  const initials = parent.type
    .split('_')
    .slice(-2)
    .map(([letter]) => letter)
    .join('');
  return (reference ? namesIn(reference) : [])
    .map((name) =>
      name
        .split(/[^\p{L}\p{N}]+/u)
        .filter((word) => !isFiller(word))
        .join('_'),
    )
    .find((word) => /^[a-z]/i.test(word) && !VAGUE.test(word) && word !== initials);
}

/** The names in a reference that may say what it is, the best first. A provider's attribute names do not. */
function namesIn({ address, steps }: Reference): string[] {
  const hasOwnNames = /^(var|local|each)\.|^data\.terraform_remote_state\./.test(address);
  const picked = steps.flatMap(({ kind, name }) =>
    kind === 'attribute' && (!hasOwnNames || name === 'outputs') ? [] : (name ?? []),
  );
  return [...picked.reverse(), address.slice(address.lastIndexOf('.') + 1)];
}

function candidatesFor(block: AnalyzedBlock): string[] {
  const { extraction, noun, key } = block.split;
  const words = wordsOf(block);
  const own =
    extraction.names?.(words) ??
    (block.isMany ? [words.ofCollection] : [words.ofValue(words.list ?? key), words.ofLiteral(words.list ?? key)]);
  return [...own.filter((word) => word !== undefined), block.isMany ? 'extra' : noun];
}

function wordsOf(block: AnalyzedBlock): Words {
  const { split, written, atMostOnce, item } = block;
  const { name } = split.parent;
  const codeOf = (group: string): Expression | undefined => {
    const argument = block.onlyArgumentIn(group);
    const value = (argument && argument === item?.argument ? item.node : argument?.attribute?.value)?.unwrapped;
    return atMostOnce?.meanings.find(({ node }) => node === value)?.written ?? value;
  };
  const withoutParent = (value: Expression | undefined): string | undefined => {
    const word = value && wordFor(value, split);
    if (word === name) return undefined;
    return word?.startsWith(`${name}_`) ? word.slice(name.length + 1) : word;
  };
  return {
    block,
    list: item?.argument.name,
    literal: (formula) => applyFormula(formula, operandsOf(block, UNCHANGED), split.parent.module).literal,
    isLoop: block.isMany,
    text(group) {
      const code = codeOf(group);
      const parts = code?.kind === 'template' ? code.parts : [];
      return parts.map((part) => (part.kind === 'text' ? part.text : '')).join('') || undefined;
    },
    ofCollection: withoutParent(written.loop?.collection),
    ofValue: (group) => withoutParent(codeOf(group)),
    ofLiteral(group) {
      const { literal } = codeOf(group) ?? {};
      if (typeof literal !== 'string' && typeof literal !== 'number') return undefined;
      return `${literal}`.replace(/[^\da-z]+/gi, '_').replace(/^_/, '') || undefined;
    },
  };
}
