// Terraform checks the `moved` and `removed` blocks of all modules together, and does so without any state.
import { isSwitch } from '../analysis/expansion.js';
import { concerns, historyOf, type Mention, type Statement, startsWith, statementsOf } from '../analysis/history.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { isUndoFile } from '../model/file-names.js';
import { type Module as ModelModule, placeOf } from '../model/module.js';
import { parseExpression } from '../syntax/parser.js';
import { formatAddress, type Segment, segmentsOf } from '../values/address.js';
import type { Module } from '../tree/module.js';
import { type Refusal, STATE_COMMANDS } from '../tree/refusal.js';

/** The moves of one instance of a module or, without an instance, those that hold for every caller. */
export interface ScopedMoves {
  readonly instance: ModuleInstance | undefined;
  readonly moves: readonly { readonly from: string; readonly to: string }[];
}

export interface Ends {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
}

export type Earlier = Pick<Mention, 'statement' | 'from' | 'to'>;

/**
 * Why Terraform would reject the rewritten code because of a block that is there already. `writesBlocks` says whether
 * the moves become `moved` blocks, which may then contradict the old ones too.
 */
export function clashWithHistory(
  module: Module,
  scopes: readonly ScopedMoves[],
  writesBlocks: boolean,
): Refusal | undefined {
  const history = historyOf(module.analysis, module.model);
  const leadsIntoCallee = ({ from, to }: ScopedMoves['moves'][number]): boolean =>
    from.startsWith('module.') || to.startsWith('module.');
  if (history.size === 0 && !scopes.some(({ moves }) => moves.some(leadsIntoCallee))) return undefined;
  const newlyKeyed = new Set<string>();
  for (const { instance, moves } of scopes) {
    for (const move of moves.filter(({ from, to }) => from !== to)) {
      const [from, to] = [move.from, move.to].map((address) => segmentsOf(parseExpression(address)));
      if (!from?.[0] || !to?.[0]) continue;
      if (typeof from[0].key === 'number' && typeof to[0].key === 'string') newlyKeyed.add(to[0].name);
      const names = new Set([from[0].name, to[0].name]);
      const earlier = [
        ...[...names]
          .flatMap((name) => history.get(name) ?? [])
          .filter((each) => !instance || concerns(each, instance)),
        ...[from, to].flatMap((address) => statementsInCallees(module, address)),
      ];
      const left = earlier.find((each) => hasLeft(each, { from, to }));
      if (left) return existing(left.statement, `The rewrite declares ${move.to}`);
      const rival = writesBlocks ? earlier.find((each) => isAmbiguous(each, { from, to })) : undefined;
      if (rival) return contradiction(rival.statement, move);
      const cyclic = writesBlocks ? earlier.find((each) => closesCycle(module, each, from)) : undefined;
      if (cyclic) return cycle(cyclic.statement, move);
    }
  }
  // Without a single move, nothing says which block gets keys, so any that could is taken to.
  const candidates = scopes.some(({ moves }) => moves.length > 0) ? newlyKeyed : countedBlocks(module.model);
  for (const name of candidates) {
    const left = history.get(name)?.find(({ from }) => from?.[0]?.name === name && typeof from[0].key === 'string');
    if (left) return existing(left.statement, `Once ${name} has keys, an input can declare any of them`);
  }
  return undefined;
}

function countedBlocks(module: ModelModule): string[] {
  return module.repeated.flatMap(({ address }) => {
    const count = module.argument(address, 'count');
    return count && !isSwitch(count.syntax.value, module) ? [address] : [];
  });
}

/** The statements of the modules that an address leads into, as the module that it starts in sees them. */
export function statementsInCallees(
  { analysis, model }: Pick<Module, 'analysis' | 'model'>,
  address: readonly Segment[],
): Earlier[] {
  const found: Earlier[] = [];
  let callee: ModelModule | undefined = model;
  for (let depth = 1; callee && depth < address.length; depth++) {
    const calls = address.slice(0, depth);
    callee = analysis.project.calleeOf(callee, (address[depth - 1] as Segment).name);
    for (const statement of callee ? statementsOf(callee) : [])
      found.push({ statement, from: [...calls, ...statement.from], to: statement.to && [...calls, ...statement.to] });
  }
  return found;
}

/** With a key on neither side, a statement is about a whole resource or call, and otherwise about one instance. */
export function isWhole({ from, to }: Pick<Statement, 'from' | 'to'>): boolean {
  return from.at(-1)?.key === undefined && to?.at(-1)?.key === undefined;
}

/** Whether the source of an earlier statement is the target of a move, holds it or lies within it. */
function hasLeft({ statement, from: source }: Earlier, move: Ends): boolean {
  if (!source) return false;
  return source.slice(0, move.to.length).every(({ name, key }, depth) => {
    const target = move.to[depth] as Segment;
    const takesAnyKey =
      !statement.to ||
      (depth === source.length - 1 && isWhole(statement)) ||
      (depth === move.to.length - 1 && isWhole(move));
    return name === target.name && (takesAnyKey || key === target.key);
  });
}

/** One source has one target, and one target has one source. */
function isAmbiguous({ statement, from, to }: Earlier, move: Ends): boolean {
  const isSame = (a: readonly Segment[] | undefined, b: readonly Segment[]): boolean =>
    a !== undefined && formatAddress(a) === formatAddress(b);
  return isWhole(statement) === isWhole(move) && isSame(from, move.from) !== isSame(to, move.to);
}

/**
 * Terraform moves a module instance after the statements that name something in it, and before the module's own
 * statements. That is a cycle if one of the former has to wait for one of the latter.
 */
function closesCycle(module: Module, { statement, from, to }: Earlier, moved: readonly Segment[]): boolean {
  const waitsAt = (end: readonly Segment[] | undefined, isSource: boolean): boolean =>
    end !== undefined &&
    end.length > moved.length &&
    startsWith(end, moved) &&
    statementsInCallees(module, end).some(({ statement: inner, to: target }) => {
      if (!target || inner.declaration.syntax === statement.declaration.syntax) return false;
      const overlaps = target.slice(0, end.length).every(({ name, key }, depth) => {
        const takesAnyKey =
          (depth === target.length - 1 && isWhole(inner)) || (depth === end.length - 1 && isWhole(statement));
        return name === end[depth]?.name && (takesAnyKey || key === end[depth].key);
      });
      const liesWithin =
        end.length === target.length ? isWhole(inner) && !isWhole(statement) : end.length > target.length;
      return overlaps && (isSource || liesWithin);
    });
  return statement.to !== undefined && (waitsAt(from, true) || waitsAt(to, false));
}

function cycle({ from, declaration }: Statement, move: ScopedMoves['moves'][number]): Refusal {
  return {
    code: 'existing-move',
    reason: `Terraform would find a cycle between the move of ${move.from}, the existing one from ${formatAddress(from)}, and a move inside that module.`,
    hint: 'Delete that moved block once every environment has applied it, or pass --state-commands.',
    flag: STATE_COMMANDS,
    place: placeOf(declaration),
  };
}

function existing({ from, declaration }: Statement, cause: string): Refusal {
  const { type } = declaration.syntax;
  return {
    code: 'existing-move',
    reason: `${cause}, and Terraform rejects that while a ${type} block has \`from = ${formatAddress(from)}\`.`,
    hint: isUndoFile(declaration.file.path)
      ? 'Run `tf-codemod clean` once every environment has applied that way back, and run again.'
      : `Delete that ${type} block once every environment has applied it, and run again.`,
    place: placeOf(declaration),
  };
}

function contradiction({ from, to = [], declaration }: Statement, move: ScopedMoves['moves'][number]): Refusal {
  return {
    code: 'existing-move',
    reason: `The move from ${move.from} to ${move.to} contradicts the existing one from ${formatAddress(from)} to ${formatAddress(to)}.`,
    hint: 'Delete that moved block once every environment has applied it, and run again.',
    place: placeOf(declaration),
  };
}
