// Lists whose elements are told apart by their positions. The key is the name that the producer has at that position.
import { type Block, type Expression, type Fragment, hcl } from 'tf-codemod';
import {
  ANY,
  argumentOf,
  behindLocals,
  copyOf,
  countedListOf,
  listOutputOf,
  mayHaveSeveral,
  namesFor,
  type Path,
  pairsOf,
  sourcesOf,
} from '#analysis';
import { clauseOverMap, listByClause } from './clauses.js';
import type { Keyed, KeyInLoop, Scope } from './keyed.js';
import { noKey } from './refusals.js';

/** A list that has one element for each instance of a producer, from the one at `offset` on. */
interface Aligned {
  readonly producer: Expression;
  readonly offset: number;
}

function alignedWith(list: Expression, seen: readonly Expression[] = []): Aligned | undefined {
  const node = behindLocals(list);
  if (node.kind === 'reference') {
    const block = node.module.block(node.address);
    const [first, ...rest] = node.steps;
    if (block?.has('for_each')) return first ? undefined : { producer: node, offset: 0 };
    const isProducer = block?.has('count')
      ? (first?.kind ?? 'splat') === 'splat' && rest.every(({ kind }) => kind === 'attribute')
      : block !== undefined && rest.length === 0 && listOutputOf(block, first?.name ?? '') !== undefined;
    return isProducer ? { producer: node, offset: 0 } : undefined;
  }
  if (node.kind === 'traversal') {
    const [first, ...rest] = node.steps;
    const isSplat = first?.kind === 'splat' && rest.every(({ kind }) => kind === 'attribute');
    return isSplat && !seen.includes(node) ? alignedWith(node.operand, [...seen, node]) : undefined;
  }
  const [first, start] = node.elements();
  const offset = node.name === 'slice' ? start?.literal : 0;
  const isPlainLoop = node.kind === 'for' && !node.key && !node.condition;
  const inner = isPlainLoop ? node.collection : /^(slice|tolist|values)$/.test(node.name ?? '') ? first : undefined;
  if (!inner || typeof offset !== 'number' || seen.includes(node)) return undefined;
  const found = alignedWith(inner, [...seen, node]);
  return found && { ...found, offset: found.offset + offset };
}

/** The list stays as it is, so code may go on reading its positions. Undefined if they are not those of one producer. */
export function byProducerAtPosition(list: Expression, scope: Scope): Keyed | undefined {
  const aligned = alignedWith(list);
  if (!aligned) return undefined;
  const { producer, offset } = aligned;
  const source = scope.tracer.trace(producer, { ...scope, isCopy: true, isSet: false, flattens: false });
  // A list that is made of a map has its elements in the order of the keys.
  const inLoop: KeyInLoop | undefined =
    source.kind === 'map' ? { variable: 'i', key: (i) => hcl`keys(${source.map()})[${i}]` } : source.inLoop;
  if (!inLoop?.variable) return undefined;
  if (producer === list.unwrapped) return source;
  const key = (index: Fragment, element: Fragment): Fragment =>
    inLoop.key(offset === 0 ? index : hcl`${index} + ${offset}`, element);
  return {
    ...listByClause(scope, (taken) => {
      const clause = clauseOverMap(copyOf(list), 'i', 'id', taken);
      return { ...clause, key: key(clause.key, clause.element) };
    }),
    names: namesFor(list),
    noun: source.noun,
    entries: (iteration) => {
      const theirs = source.entries(iteration);
      return pairsOf(iteration.valueOf(list)).map(({ key: oldKey, value }, i) => {
        return { key: (theirs[i + offset] ?? theirs[0])?.key ?? oldKey, value, oldKey, madeOf: [value] };
      });
    },
    inLoop: { variable: inLoop.variable, key },
  };
}

function hasPlainCount(block: Block): boolean {
  const countOf = (each: Block): Expression | undefined => argumentOf(each, 'count')?.value;
  return countOf(block) !== undefined && !countedListOf(countOf(block), countOf);
}

/** Whether each caller's ids are those of one block, whose instances have no names: a plain number counts them, or there is one. */
export function isCountedByNumber(list: Expression, path: Path): boolean {
  const sources = sourcesOf(list, path);
  const isSuch = sources.every((source) => {
    const block = source.kind === 'resource' ? source.at.module.block(source.at.address) : undefined;
    if (!block) return false;
    const calls = (source.through ?? []).filter(
      (each): each is Block => each.kind === 'block' && each.keyword === 'module',
    );
    const repeated = [block, ...calls].filter(mayHaveSeveral);
    return repeated.length <= 1 && repeated.every(hasPlainCount);
  });
  return isSuch && sources.length > 0 && new Set(sources.map(({ caller }) => caller)).size === sources.length;
}

/** Whether a loop over the list writes each position into the text that is the key today. */
function isPositionInOldKey({ wrapped }: Expression): boolean {
  const loop = wrapped.parent;
  if (loop?.kind !== 'for' || loop.collection !== wrapped) return false;
  const key = (loop.key ?? loop.value).unwrapped;
  return (key.kind === 'template' || key.name === 'format') && loop.usesOf('key').some((use) => key.contains(use));
}

/**
 * A position shifts when an element before it goes, and an id does not. So it may be a key only where no name is lost.
 * `path` leads from the list to its ids.
 */
export function requirePositionsAsKeys(list: Expression, { tracer }: Scope, path: Path = [ANY]): void {
  if (isPositionInOldKey(list)) tracer.warnOfPositions(list);
  else if (!isCountedByNumber(list, path)) throw noKey(list);
}
