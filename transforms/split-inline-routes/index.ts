import { type Block, type Declared, defineTransform, type Refusal } from 'tf-codemod';
import { EXPRESSION_SYNTAX, fileRefusal, ignores, isRefusal, stopIgnoring, unseenCallers } from '#analysis';
import { keptOnDestroy, possiblyLocal } from './checks.js';
import { expectRoutes } from './effects.js';
import { neverCreated } from './ignored.js';
import { keysOf, sensitiveChoice } from './keys.js';
import { type Layout, loopLayout, singleLayout } from './layout.js';
import { nameFor, wordsFor } from './names.js';
import { routesAreRead, takenWhole } from './readers.js';
import { addRoute } from './resource.js';
import { hasInlineRoutes, routesOf } from './routes.js';
import { duplicateAmong, type Study, study } from './study.js';
import { keepTriggering } from './triggers.js';
import { keepWaiting } from './waiters.js';

export const splitInlineRoutes = defineTransform({
  name: 'split-inline-routes',
  summary: 'Give each inline route its own aws_route',
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },
  afterwards: 'A split table no longer deletes the routes that others add to it.',
  select: (module) =>
    module.find('resource', { type: ['aws_route_table', 'aws_default_route_table'] }).filter(hasInlineRoutes),

  rewrite(table, change, context) {
    const { module } = table;
    const unseen = module.analysis.options.undeployed ? undefined : unseenCallers(module, 'imports');
    const read = routesAreRead(table) ?? (context.isNamed(table) ? undefined : takenWhole(table));
    const routes = fileRefusal(table.file) ?? unseen ?? read ?? keptOnDestroy(table) ?? routesOf(table);
    if (isRefusal(routes)) return change.refuse(routes);

    const studies: Study[] = [];
    for (const route of routes) {
      const studied = study(table, route, change);
      if (isRefusal(studied)) return change.refuse(studied);
      if (studied) studies.push(studied);
    }
    const isIgnoring = ignores(table, 'route');
    const absent = isIgnoring ? studies.map((each) => neverCreated(table, each)).find(isRefusal) : undefined;
    const local = context.isNamed(table)
      ? undefined
      : studies.map((each) => possiblyLocal(table, each)).find(isRefusal);
    const refusal = duplicateAmong(studies) ?? absent ?? local;
    if (refusal) return change.refuse(refusal);

    const words = wordsFor(table, studies);
    const added: Declared[] = [];
    for (const [index, studied] of studies.entries()) {
      const layout = layoutOf(table, studied, words[index] ?? 'route');
      if (isRefusal(layout)) return change.refuse(layout);
      added.push(addRoute(table, studied.route, studied.args, layout, nameFor(table, words[index]), change));
    }
    const list = table.attribute('route');
    if (list && !studies.some(({ route }) => route.commented.includes(list))) list.remove({ keepComments: true });
    expectRoutes(table, studies, added, change);
    keepWaiting(table, added, change);
    stopIgnoring(table, 'route');
    if (isIgnoring) return change.note('The table ignored changes to its routes, so each route ignores its target.');
    const lost = keepTriggering(table, studies, added);
    if (lost) change.refuse(lost);
  },
});

function layoutOf(table: Block, { route, args, gate, isMany, passes }: Study, word: string): Layout | Refusal {
  const keys = isMany ? keysOf(table, route, args, passes, word) : undefined;
  if (isRefusal(keys)) return keys;
  const layout = keys ? loopLayout(table, route, keys) : singleLayout(table, route, gate, word);
  return ((layout.forEach ?? layout.enabled) && sensitiveChoice(route, passes)) ?? layout;
}
