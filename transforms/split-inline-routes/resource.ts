import { type Block, type Change, type Declared, type Fragment, hcl, type Node } from 'tf-codemod';
import { type ast, bodyOf, commentsIn, copyOf, excerptSpan, ignores, lifecycleWith } from '#analysis';
import { type Argument, type Arguments, destinationCode, newValue } from './arguments.js';
import { ignoringTargets } from './ignored.js';
import type { Layout } from './layout.js';
import type { Route } from './routes.js';

/** Writes one route as an `aws_route` after its table, and imports it. */
export function addRoute(
  table: Block,
  route: Route,
  args: Arguments,
  layout: Layout,
  name: string,
  change: Change,
): Declared {
  const comments = takeComments(route, change);
  const added = change.declare('aws_route', name);
  const local = layout.isLong ? change.declare('local', [added.name, 'routes']) : undefined;
  if (local) {
    table.insertAfter(hcl.body`locals {
        ${hcl.raw(local.name)} = ${layout.forEach}
      }`);
  }
  const { count, enabled } = layout;
  const forEach = local?.ref() ?? layout.forEach;
  const copy = (node: Node | undefined): Fragment | undefined => node && copyOf(node, layout.substitutes);
  const dependsOn = table.attribute('depends_on');
  const sections = [
    [forEach && hcl`for_each = ${forEach}`, count && hcl`count = ${count}`, copy(table.attribute('provider'))],
    [copy(table.attribute('region')), hcl`route_table_id = ${layout.tableId}`, argumentLines(route, args, layout)],
    [copy(table.blocks('timeouts').first())],
    [dependsOn?.value.elements().length ? copyOf(dependsOn) : undefined],
    [
      lifecycleWith(
        enabled && hcl`enabled = ${enabled}`,
        ignores(table, 'route') ? ignoringTargets(table, args) : undefined,
      ),
    ],
  ].filter((lines) => lines.some(Boolean));
  const body = hcl.join(
    sections.map((lines) => hcl.body`${lines}`),
    '\n\n',
  );
  table.insertAfter(hcl.body`${comments}
    resource "aws_route" ${added.name} {
      ${body}
    }`);
  change.import(added, importId(table, args, layout), { forEach, count, enabled, forEachValue: layout.forEach });
  return added;
}

/** Takes a route out of its table. A dynamic block may also hold comments that belong to none of its items. */
function takeComments({ node, commented }: Route, change: Change): Fragment[] {
  const { source } = node.file.model;
  const taken = commented.map((each) => change.take(each).comments);
  if (node.syntax.kind !== 'block' || node.syntax.type !== 'dynamic') return taken;
  const { start, end, items } = node.syntax;
  const attached = new Set(taken.flatMap(({ shape }) => (shape.kind === 'comments' ? shape.comments : [])));
  const loose = commentsIn(source, start, end).filter(
    (each) => !attached.has(each) && !items.some((item) => item.start <= each.start && each.end <= item.end),
  );
  return [...taken, ...loose.map((each) => excerptSpan(source, each))];
}

/** The route's own lines, comments and all, with the names and values that `aws_route` takes. */
function argumentLines(route: Route, { destinations, targets }: Arguments, layout: Layout): Fragment {
  const kept: readonly Argument[] = [...destinations, ...targets];
  if (!route.body) return hcl.body`${kept.map((each) => hcl`${hcl.raw(each.newName)} = ${newValue(each, layout)}`)}`;
  for (const attribute of route.attributes) {
    const argument = kept.find((each) => each.attribute === attribute);
    if (!argument) {
      attribute.remove({ keepComments: true });
      continue;
    }
    const value = newValue(argument, layout);
    if (value) attribute.value.replaceWith(value);
    const { syntax } = attribute;
    const isQuoted = syntax.kind === 'property' && syntax.key.kind !== 'bare-key';
    if (argument.newName !== argument.name || isQuoted) attribute.rename(argument.newName);
    // An object may have a colon where a block must have "=".
    if (syntax.kind === 'property') attribute.replacePart({ start: syntax.key.end, end: syntax.value.start }, ' = ');
  }
  return bodyOf(route.body.file.model.source, route.body.syntax as ast.Block | ast.ObjectLiteral);
}

function importId(table: Block, args: Arguments, layout: Layout): Fragment {
  const id = hcl.string`${layout.tableId}_${destinationCode(args, layout)}`;
  const region = table.attribute('region')?.value;
  if (!region || region.literal === null) return id;
  const code = copyOf(region.unwrapped, layout.substitutes);
  const values = region.evaluate().map(({ value }) => value);
  const isSet =
    region.literal !== undefined || (values.length > 0 && values.every((value) => typeof value === 'string'));
  // A null region is the provider's own, and a template that holds null fails.
  return isSet ? hcl.string`${id}@${code}` : hcl.string`${id}${hcl`${code} == null ? "" : ${hcl.string`@${code}`}`}`;
}
