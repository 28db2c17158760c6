import type { Block, Change, Declared } from 'tf-codemod';
import { DESTINATIONS, routeTargetName } from '../aws/route-targets.js';
import { TARGETS } from './arguments.js';
import type { Study } from './study.js';
import { NEEDS_ONLY_THE_TABLE } from './waiters.js';

/** Declares that the table's routes are now these resources, so that the rehearsal can hold each to the route that it was. */
export function expectRoutes(
  table: Block,
  studies: readonly Study[],
  routes: readonly Declared[],
  change: Change,
): void {
  const targets = [...TARGETS.keys()];
  const isRefiled = studies.some(({ args }) =>
    args.targets.some(({ name, attribute }) => attribute && routeTargetName(attribute) !== name),
  );
  change.expect('extracts', table, {
    nested: 'route',
    into: routes.map(({ address }) => address),
    parent: { route_table_id: 'id' },
    synonyms: [...DESTINATIONS, ...(isRefiled ? [['its target', ...targets]] : [])],
    identifiedBy: [...DESTINATIONS.keys()],
    exactlyOneOf: targets,
    inherited: ['region', 'timeouts'],
    dropped: { gateway_id: 'local' },
    needOnlyParent: NEEDS_ONLY_THE_TABLE,
  });
  change.expect('updates', table, { arguments: ['lifecycle.ignore_changes'] });
}
