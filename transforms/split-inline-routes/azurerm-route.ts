// The facts of the Azure provider that turn a table's `route` into an `azurerm_route`.
import { type Extraction, hcl } from 'tf-codemod';
import { asName } from '../aws/words.js';

export const AZURE_TABLE = 'azurerm_route_table';

const ARGUMENTS = ['address_prefix', 'next_hop_type', 'next_hop_in_ip_address'];

export const AZURERM_ROUTE: Extraction = {
  type: 'azurerm_route',
  parent: { resource_group_name: 'resource_group_name', route_table_name: 'name' },
  key: 'name',
  arguments: ARGUMENTS,
  inherit: ['timeouts'],
  importId: (route) => hcl.string`${route.parent('id')}/routes/${route.value('name')}`,
  names: (words) =>
    words.isLoop
      ? [words.ofCollection]
      : [asName(words.text('name')), words.ofValue('name'), words.ofValue('address_prefix')],
  ignorable: () => ARGUMENTS,
};
