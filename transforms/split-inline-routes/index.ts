import { type Block, type Change, type Declared, defineTransform, type Refusal } from 'tf-codemod';
import { fileRefusal, isRefusal, type ModuleInstance, textOf, unseenCallers } from '#analysis';
import { ignoresAll, stopIgnoring } from '../shared/ignore-changes.js';
import { type Arguments, argumentsOf, destinationOf } from './arguments.js';
import { duplicateDestination, ignoredInstanceId, inexpressible, isLocalRoute, routesAreRead } from './checks.js';
import { type Gate, gateOf } from './gates.js';
import { keysOf, sensitiveChoice, unplannable } from './keys.js';
import { type Layout, loopLayout, singleLayout } from './layout.js';
import { type Nameable, nameFor, wordsFor } from './names.js';
import { addRoute } from './resource.js';
import { hasInlineRoutes, type Route, routesOf } from './routes.js';
import { type Pass, passesOf } from './turns.js';
import { keepWaiting } from './waiters.js';

export const splitInlineRoutes = defineTransform({
  name: 'split-inline-routes',
  summary: 'Give each inline route its own aws_route',
  afterwards: 'A split table no longer deletes the routes that others add to it.',
  select: (module) =>
    module.find('resource', { type: ['aws_route_table', 'aws_default_route_table'] }).filter(hasInlineRoutes),

  rewrite(table, change) {
    const { module } = table;
    const unseen = module.analysis.options.undeployed ? undefined : unseenCallers(module, 'imports');
    const routes = fileRefusal(table.file) ?? unseen ?? routesAreRead(table) ?? routesOf(table);
    if (isRefusal(routes)) return change.refuse(routes);

    const studies: Study[] = [];
    for (const route of routes) {
      const studied = study(table, route, change);
      if (isRefusal(studied)) return change.refuse(studied);
      if (studied) studies.push(studied);
    }
    const duplicate = duplicateAmong(studies);
    if (duplicate) return change.refuse(duplicate);

    const words = wordsFor(table, studies);
    const added: Declared[] = [];
    for (const [index, studied] of studies.entries()) {
      const layout = layoutOf(table, studied, words[index] ?? 'route');
      if (isRefusal(layout)) return change.refuse(layout);
      added.push(addRoute(table, studied.route, studied.args, layout, nameFor(table, words[index]), change));
    }
    const list = table.attribute('route');
    if (list && !studies.some(({ route }) => route.commented.includes(list))) list.remove({ keepComments: true });
    keepWaiting(table, added, change);
    if (stopIgnoring(table, 'route') || ignoresAll(table)) {
      change.warn(
        'The table ignored changes to its routes, so a live target may differ from the code, after a failover say. The next apply would repoint it: read the plan for updates.',
      );
    }
  },
});

/** A route with all that its resource is written from. */
interface Study extends Nameable {
  readonly gate: Gate | undefined;
  readonly passes: readonly Pass[];
}

/** Undefined for a route that needs no resource. */
function study(table: Block, route: Route, change: Change): Study | Refusal | undefined {
  const { module } = table;
  const deployed = passesOf(route, table, module.instances);
  const general = passesOf(route, table, [module.analysis.alone(module.model)]);
  const turns = deployed.flatMap((pass) => pass.turns);
  const written = argumentsOf(
    route,
    turns,
    general.flatMap((pass) => pass.turns),
  );
  if (isRefusal(written)) return written;
  if (isLocalRoute(written)) {
    const isItem = route.commented.includes(route.node);
    if (isItem) route.node.remove({ keepComments: true });
    change.warn(`The route to "local" on line ${route.node.line} is dropped: AWS keeps that route by itself.`);
    return undefined;
  }
  const refusal = inexpressible(table, route, written, turns) ?? unplannable(table, route, deployed);
  if (refusal) return refusal;
  if (unplannable(table, route, general)) {
    change.warn(
      `With other inputs, the routes on line ${route.node.line} may be known only after apply, and Terraform could then not plan them.`,
    );
  }
  const ignored = ignoredInstanceId(table, written);
  if (ignored) change.warn('instance_id is dropped, since aws_route does not take it. Use network_interface_id.');
  const args: Arguments = { ...written, targets: written.targets.filter((each) => each !== ignored) };
  const gate = gateOf(route);
  return {
    route,
    args,
    gate,
    isMany: route.loop !== undefined && !gate,
    passes: deployed.length > 0 ? deployed : general,
  };
}

function layoutOf(table: Block, { route, args, gate, isMany, passes }: Study, word: string): Layout | Refusal {
  const keys = isMany ? keysOf(table, route, args, passes, word) : undefined;
  if (isRefusal(keys)) return keys;
  const layout = keys ? loopLayout(table, route, keys) : singleLayout(table, route, gate, word);
  return (layout.forEach && sensitiveChoice(route, passes)) ?? layout;
}

/** Only routes that surely exist count: those behind conditions that we cannot read may exclude each other. */
function duplicateAmong(studies: readonly Study[]): Refusal | undefined {
  const owners = new Map<ModuleInstance, Map<string, Study>>();
  for (const studied of studies) {
    for (const [position, { instance, collection, conditions, turns }] of studied.passes.entries()) {
      if (collection?.kind === 'unknown' || conditions.some(({ kind }) => kind === 'unknown')) continue;
      const seen = owners.get(instance) ?? new Map<string, Study>();
      owners.set(instance, seen);
      for (const text of turns.flatMap((turn) => textOf(destinationOf(studied.args, turn)) ?? [])) {
        if ((seen.get(`${position} ${text}`) ?? studied) !== studied) return duplicateDestination(studied.route.node);
        seen.set(`${position} ${text}`, studied);
      }
    }
  }
  return undefined;
}
