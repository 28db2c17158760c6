// The names of the new resources: the parent's name, and a word that the code has for each nested block.
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import { traversalsIn } from '../../tree/expressions.js';
import type { Reference } from '../../tree/reference.js';
import type { AnalyzedBlock } from './analyzed-block.js';
import type { Split } from './split.js';

/** Words that say what kind of value something is, and not which. They are left out of a name. */
const FILLER = /^(cidrs?|blocks?|ids?|arn|ranges?|destinations?|dest)$/i;
/** Names that tell nothing apart. */
const VAGUE = /^(this|main|default|value|key|vpc|all)$/;

/** What the code calls the parts of one nested block. Each is undefined where it has no telling word. */
export interface Words {
  /** For the collection of its loop. */
  readonly ofCollection: string | undefined;
  /** For the value of a group's only argument. */
  ofValue(group: string): string | undefined;
  /** That value itself, if it is written out: `10_9_0_0_16` for `"10.9.0.0/16"`. */
  ofLiteral(group: string): string | undefined;
}

/** For each block, the word that follows the parent's name: the first of its candidates that no neighbour would take. */
export function wordsFor(blocks: readonly AnalyzedBlock[]): (string | undefined)[] {
  if (blocks.length === 1 && blocks[0]?.isMany) return [undefined];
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
  const { extraction, noun } = block.split;
  const words = wordsOf(block);
  const own =
    extraction.names?.(block, words) ??
    (block.isMany ? [words.ofCollection] : [words.ofValue(extraction.key), words.ofLiteral(extraction.key)]);
  return [...own.filter((word) => word !== undefined), block.isMany ? 'extra' : noun];
}

function wordsOf(block: AnalyzedBlock): Words {
  const { split, written, atMostOnce } = block;
  const { name } = split.parent;
  const codeOf = (group: string): Expression | undefined => {
    const value = block.onlyArgumentIn(group)?.attribute?.value.unwrapped;
    return atMostOnce?.meanings.find(({ node }) => node === value)?.code ?? value;
  };
  const withoutParent = (value: Expression | undefined): string | undefined => {
    const word = value && wordFor(value, split);
    if (word === name) return undefined;
    return word?.startsWith(`${name}_`) ? word.slice(name.length + 1) : word;
  };
  return {
    ofCollection: withoutParent(written.loop?.collection),
    ofValue: (group) => withoutParent(codeOf(group)),
    ofLiteral(group) {
      const { literal } = codeOf(group) ?? {};
      if (typeof literal !== 'string' && typeof literal !== 'number') return undefined;
      return `${literal}`.replace(/[^\da-z]+/gi, '_').replace(/^_/, '') || undefined;
    },
  };
}
