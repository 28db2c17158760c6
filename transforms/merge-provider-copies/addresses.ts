import type { Expression, Module } from 'tf-codemod';
import type { ast } from '#analysis';
import { withCallers } from '../shared/modules.js';
import type { Group } from './groups.js';

/** The steps of an address that name things, with the module that its calls lead to. */
function resolve(target: Expression): { module: Module | undefined; names: ast.AttributeStep[] } {
  const { syntax } = target;
  if (syntax.kind !== 'traversal' || syntax.source.kind !== 'variable') return { module: undefined, names: [] };
  const steps = syntax.steps.filter((step) => step.kind === 'attribute-step');
  let names: ast.AttributeStep[] = [{ ...syntax.source, kind: 'attribute-step' }, ...steps];
  let module: Module | undefined = target.module;
  for (; module && names[0]?.name === 'module'; names = names.slice(2)) {
    const call = module.block(`module.${names[1]?.name}`);
    module = call && module.callee(call);
  }
  return { module, names };
}

/** An `import` block must name a block that is there, so those that name a copy get the merged block's name. */
export function retargetImports({ copies }: Group, merged: string, isSingle: boolean): void {
  const own = copies[0].block.module;
  for (const block of withCallers(own).flatMap((each) => [...each.find('import')])) {
    const target = block.attribute('to')?.value;
    if (!target) continue;
    const { module, names } = resolve(target);
    const [type, name] = names;
    if (module !== own || !name || !copies.some((copy) => copy.block.address === `${type?.name}.${name.name}`))
      continue;
    target.replacePart({ start: name.start, end: isSingle ? target.syntax.end : name.end }, `.${merged}`);
  }
}
