import type { Expression, Module } from 'tf-codemod';
import { type ast, type ModuleInstance, withCallers } from '#analysis';
import type { Choices } from './choices.js';
import type { Group } from './groups.js';

interface Address {
  /** The module that its calls lead to. */
  readonly module: Module | undefined;
  readonly calls: readonly string[];
  /** The steps after those that name things. */
  readonly names: readonly ast.AttributeStep[];
}

function resolve(target: Expression): Address {
  const { syntax } = target;
  const calls: string[] = [];
  if (syntax.kind !== 'traversal' || syntax.source.kind !== 'variable') return { module: undefined, calls, names: [] };
  const steps = syntax.steps.filter((step) => step.kind === 'attribute-step');
  let names: ast.AttributeStep[] = [{ ...syntax.source, kind: 'attribute-step' }, ...steps];
  let module: Module | undefined = target.module;
  for (; module && names[0]?.name === 'module'; names = names.slice(2)) {
    calls.push(`module.${names[1]?.name}`);
    const call = module.block(calls.at(-1) as string);
    module = call && module.callee(call);
  }
  return { module, calls, names };
}

/** The addresses in a module's `import` blocks, and those in its tests that lead into a call. */
function addressesIn(module: Module): Expression[] {
  const imported = [...module.find('import')].flatMap((block) => block.attribute('to')?.value ?? []);
  const tested = module
    .find('module')
    .map((call) => call.references().filter(({ file }) => file.model.role === 'test'));
  return [...imported, ...tested];
}

function isReachedBy(calls: readonly string[], { link }: ModuleInstance): boolean {
  return (
    calls.length === 0 ||
    (link?.call.address === calls.at(-1) && isReachedBy(calls.slice(0, -1), link?.parent as ModuleInstance))
  );
}

/** Imports and the overrides of tests that name a copy get the merged block's name. An override of a copy that is off goes. */
export function retargetAddresses({ copies }: Group, choices: Choices, merged: string, isSingle: boolean): void {
  const own = copies[0].block.module;
  for (const target of withCallers(own).flatMap(addressesIn)) {
    const { module, calls, names } = resolve(target);
    const depth = names[0]?.name === 'data' ? 3 : 2;
    const address = names
      .slice(0, depth)
      .map(({ name }) => name)
      .join('.');
    const copy = module === own ? copies.find(({ block }) => block.address === address) : undefined;
    const name = names[depth - 1];
    if (!copy || !name) continue;
    const override = target.closest('block', ({ keyword }) => keyword.startsWith('override_'));
    const isChosen = [...choices].some(([instance, chosen]) => chosen === copy && isReachedBy(calls, instance));
    if (override && !isChosen) override.remove({ keepComments: true });
    else target.replacePart({ start: name.start, end: isSingle ? target.syntax.end : name.end }, `.${merged}`);
  }
}
