// What the `moved` and `removed` blocks of a whole configuration say about the addresses of one module.
import { attributeIn } from '../model/body.js';
import { addTo, cached } from '../model/groups.js';
import type { Declaration, Module } from '../model/module.js';
import type { Block } from '../syntax/ast.js';
import { type Segment, segmentsOf } from '../values/address.js';
import type { Analysis } from './analysis.js';
import type { ModuleInstance } from './module-instance.js';

/** A `moved` block, or a `removed` block, which has no `to`. */
export interface Statement {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[] | undefined;
  readonly declaration: Declaration<Block>;
}

/** A statement that names an address in some module: its own, or one that it calls. */
export interface Mention {
  readonly statement: Statement;
  /** The statement's ends as that module sees them. An end that lies outside the module is undefined. */
  readonly from: readonly Segment[] | undefined;
  readonly to: readonly Segment[] | undefined;
  /** The module in which the statement counts, and the calls that lead from there, with the keys that it gives them. */
  readonly origin: Module;
  readonly calls: readonly Segment[];
  /** The folder of the Terragrunt unit that has the statement, which then holds for that unit alone. */
  readonly unit: string | undefined;
}

/** By the resource or module call that either end starts with. */
export type History = ReadonlyMap<string, readonly Mention[]>;

export function statementsOf(module: Module): Statement[] {
  return [...module.blocks('moved'), ...module.blocks('removed')].flatMap((declaration) => {
    const [from, to] = ['from', 'to'].map((name) => {
      const attribute = attributeIn(declaration.syntax, name);
      return attribute && segmentsOf(attribute.value);
    });
    return from ? [{ from, to, declaration }] : [];
  });
}

const histories = new WeakMap<Module, History>();

/** The statements about a module's addresses: its own, those of its callers, and those of their Terragrunt units. */
export function historyOf(analysis: Analysis, module: Module): History {
  return cached(histories, module, () => {
    const history = new Map<string, Mention[]>();
    for (const origin of analysis.project.withCallers(module)) {
      for (const mention of mentionsFrom(analysis, origin).get(module) ?? []) {
        for (const name of new Set([mention.from?.[0]?.name, mention.to?.[0]?.name]))
          if (name !== undefined) addTo(history, name, mention);
      }
    }
    return history;
  });
}

/** Whether a mention is about this instance of the module. A key that is not known could be the one that it names. */
export function concerns({ statement, origin, calls, unit }: Mention, instance: ModuleInstance): boolean {
  let above = instance;
  for (const { name, key } of calls.toReversed()) {
    const { link } = above;
    if (link?.call.address !== name) return false;
    // A `removed` block takes no keys, and holds for every instance.
    if (statement.to && link.keyIsKnown && link.key !== key) return false;
    above = link.parent;
  }
  return above.module === origin && (unit === undefined || above.deployment?.root.dir === unit);
}

export function startsWith(address: readonly Segment[], prefix: readonly Segment[]): boolean {
  return prefix.every(({ name, key }, depth) => address[depth]?.name === name && address[depth].key === key);
}

const mentionsByOrigin = new WeakMap<Module, Map<Module, Mention[]>>();

/** The statements that count in one module, by each module on the way to the addresses that they name. */
function mentionsFrom(analysis: Analysis, origin: Module): Map<Module, Mention[]> {
  return cached(mentionsByOrigin, origin, () => {
    const mentions = new Map<Module, Mention[]>();
    for (const { holder, unit } of holdersAt(analysis, origin)) {
      for (const statement of statementsOf(holder)) {
        for (const end of statement.to ? [statement.from, statement.to] : [statement.from]) {
          let module: Module | undefined = origin;
          for (let depth = 0; module && depth < end.length; depth++) {
            const calls = end.slice(0, depth);
            const [from, to] = [statement.from, statement.to].map((each) =>
              each && each.length > depth && startsWith(each, calls) ? each.slice(depth) : undefined,
            );
            // Where both ends are in one instance of a module, the first has made the mention.
            if (end === statement.from || !from) addTo(mentions, module, { statement, from, to, origin, calls, unit });
            module = analysis.project.calleeOf(module, (end[depth] as Segment).name);
          }
        }
      }
    }
    return mentions;
  });
}

/** Terragrunt lays a unit's own files over its module's, so the statements of either count in the other. */
function holdersAt({ project, roots }: Analysis, module: Module): { holder: Module; unit?: string }[] {
  const overlays = roots.of(module).flatMap(({ dir }) => {
    const holder = dir === module.dir ? undefined : project.moduleAt(dir);
    return holder ? [{ holder, unit: dir }] : [];
  });
  const beneath = roots.terragrunt.holdsUnit(module.dir) ? roots.inside.get(module.dir)?.module : undefined;
  return [{ holder: module }, ...overlays, ...(beneath && beneath !== module ? [{ holder: beneath }] : [])];
}
