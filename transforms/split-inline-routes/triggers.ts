import { type Block, type Declared, hcl, type Reference, type Refusal } from 'tf-codemod';
import type { Study } from './study.js';

/** Whether a reference is an entry of `replace_triggered_by`. */
export function isTrigger(reference: Reference): boolean {
  return reference.closest('attribute')?.name === 'replace_triggered_by';
}

/**
 * Whatever a change of the table's routes replaced is replaced by a change of the new resources. Terraform fires on an
 * update or a replacement alone, and fails where there is no instance, so this holds only for routes that are always there.
 */
export function keepTriggering(
  table: Block,
  studies: readonly Study[],
  routes: readonly Declared[],
): Refusal | undefined {
  const triggers = table.references().filter((each) => isTrigger(each) && (each.attribute ?? 'route') === 'route');
  const varying = studies.find(({ isMany, gate }) => isMany || gate?.test);
  for (const trigger of triggers) {
    if (varying) {
      return {
        code: 'routes-trigger',
        reason: `A change of routes replaces ${trigger.top?.address}. Routes come and go with the inputs here, and replace_triggered_by does not fire when an aws_route is created or destroyed.`,
        hint: 'Put the values that the routes are made from in the input of a terraform_data, name that in replace_triggered_by in place of the table, apply, and run again.',
        at: trigger,
      };
    }
    const [step] = table.module.model.repetition(table.address) ? trigger.rawSteps : [];
    const key = step?.kind === 'index-step' ? hcl`[${trigger.child(step.key)}]` : undefined;
    for (const route of routes) trigger.insertAfter(hcl`${route.ref()}${key}`);
  }
  return undefined;
}
