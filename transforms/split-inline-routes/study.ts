import type { Block, Change, Refusal } from 'tf-codemod';
import { cached, isRefusal, type ModuleInstance, textOf, withOpenInputs } from '#analysis';
import { type Arguments, destinationOf, routeArguments } from './arguments.js';
import {
  duplicateDestination,
  ignoredInstanceId,
  inexpressible,
  isLocalRoute,
  sensitiveRoute,
  unplannable,
} from './checks.js';
import { type Gate, gateOf } from './gates.js';
import type { Route } from './routes.js';
import { type Pass, passesOf } from './turns.js';

/** A route with all that its resource is named and written from. */
export interface Study {
  readonly route: Route;
  readonly args: Arguments;
  readonly gate: Gate | undefined;
  readonly passes: readonly Pass[];
  /** It makes any number of routes in one table. */
  readonly isMany: boolean;
}

/** Undefined for a route that needs no resource. */
export function study(table: Block, route: Route, change: Change): Study | Refusal | undefined {
  const { module } = table;
  const deployed = passesOf(route, table, module.instances);
  const general = passesOf(route, table, [withOpenInputs(module)]);
  const turns = deployed.flatMap((pass) => pass.turns);
  const written = routeArguments(
    route,
    turns,
    general.flatMap((pass) => pass.turns),
  );
  if (isRefusal(written)) return written;
  if (isLocalRoute(written)) {
    const isItem = route.commented.includes(route.node);
    if (isItem) route.node.remove({ keepComments: true });
    change.note('The route to "local" is dropped: AWS keeps that route by itself.');
    return undefined;
  }
  const gate = gateOf(route);
  const refusal =
    inexpressible(table, route, written, turns) ??
    unplannable(table, route, gate, [...deployed, ...general]) ??
    (module.analysis.options.undeployed ? undefined : sensitiveRoute(route, written, deployed));
  if (refusal) return refusal;
  const ignored = ignoredInstanceId(table, written);
  if (ignored) change.note('instance_id is dropped: from version 5 of the provider it has no effect.');
  const args: Arguments = { ...written, targets: written.targets.filter((each) => each !== ignored) };
  return {
    route,
    args,
    gate,
    isMany: route.loop !== undefined && !gate,
    passes: deployed.length > 0 ? deployed : general,
  };
}

/** Only routes that surely exist count: those behind conditions that we cannot read may exclude each other. */
export function duplicateAmong(studies: readonly Study[]): Refusal | undefined {
  const owners = new Map<ModuleInstance, Map<string, Study>>();
  for (const studied of studies) {
    for (const [position, { instance, collection, conditions, turns }] of studied.passes.entries()) {
      if (collection?.kind === 'unknown' || conditions.some(({ kind }) => kind === 'unknown')) continue;
      const seen = cached(owners, instance, () => new Map<string, Study>());
      for (const text of turns.flatMap((turn) => textOf(destinationOf(studied.args, turn)) ?? [])) {
        if ((seen.get(`${position} ${text}`) ?? studied) !== studied) return duplicateDestination(studied.route.node);
        seen.set(`${position} ${text}`, studied);
      }
    }
  }
  return undefined;
}
