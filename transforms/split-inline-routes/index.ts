import { defineTransform, extractBlocks } from 'tf-codemod';
import { EXPRESSION_SYNTAX, hasNestedBlocks } from '#analysis';
import { awsRoute, TABLE_TYPES } from './aws-route.js';

export const splitInlineRoutes = defineTransform({
  name: 'split-inline-routes',
  summary: 'Give each inline route its own aws_route',
  keepsPlan: true,
  keepsToVersions: { always: EXPRESSION_SYNTAX },
  afterwards: 'A split table no longer deletes the routes that others add to it.',
  select: (module) => module.find('resource', { type: TABLE_TYPES }).filter((table) => hasNestedBlocks(table, 'route')),
  rewrite: (table, change) => extractBlocks(change, table, { route: awsRoute(table) }),
});
