import { defineTransform, extractBlocks, hasNestedBlocks } from 'tf-codemod';
import { awsRoute, TABLE_TYPES } from './aws-route.js';
import { AZURE_TABLE, AZURERM_ROUTE } from './azurerm-route.js';

export const splitInlineRoutes = defineTransform({
  name: 'split-inline-routes',
  summary: 'Give each inline route its own aws_route or azurerm_route',
  keepsPlan: true,
  afterwards: 'A split table no longer deletes the routes that others add to it.',
  select: (module) =>
    module.find('resource', { type: [...TABLE_TYPES, AZURE_TABLE] }).filter((table) => hasNestedBlocks(table, 'route')),
  rewrite: (table, change) =>
    extractBlocks(change, table, { route: table.type === AZURE_TABLE ? AZURERM_ROUTE : awsRoute(table) }),
});
