import { readPlan } from '../../src/verify/plan.js';

/** An entry of `resource_changes`; `action` may be several, joined by commas. */
export function change(
  address: string,
  action = 'no-op',
  { from, imported, mode = 'managed', deposed, ...values }: any = {},
) {
  const importing = imported ? { id: 'id' } : undefined;
  return {
    address,
    previous_address: from,
    mode,
    deposed,
    change: { actions: action.split(','), importing, ...values },
  };
}

export function planOf(resources: object[], more: object = {}) {
  return readPlan(JSON.stringify({ format_version: '1.2', planned_values: {}, resource_changes: resources, ...more }));
}
