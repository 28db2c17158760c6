import type { Block, Expression, Module } from 'tf-codemod';
import { type ast, type Expansion, forEachReference, originsOf } from '#analysis';
import { isReference, mentions, stepsOf, traversalsIn } from './code.js';
import { isGenerated } from './distinct.js';
import { isFailedMerge } from './values.js';

/** What the outputs and attributes that hold ids are called. */
const IDS = /(^|[._])(ids?|arns?|subnets)$/;

/** The ids that a network module makes, as opposed to those that a module may only look up. */
const MADE_IDS = /(route_table|subnet|security_group|gateway|instance)_ids?$|_subnets$/;

/** A root's inputs are known while planning, and so is whatever is made of them alone. */
function mayBeLate(forEach: ast.Expression, module: Module): boolean {
  let found = false;
  forEachReference(forEach, (_, root) => {
    found ||= root !== 'var' || module.analysis.project.callersOf(module.model).length > 0;
  });
  return found;
}

/** The lists whose elements the code itself shows to be the keys; for producers that we cannot evaluate. */
function keySources(expression: Expression, seen: Set<Expression> = new Set()): Expression[] {
  const inner = expression.unwrapped;
  const { syntax } = inner;
  if (seen.has(inner)) return [];
  seen.add(inner);
  if (inner.name === 'toset') return [inner];
  if (syntax.kind === 'conditional')
    return [syntax.whenTrue, syntax.whenFalse].flatMap((branch) => keySources(inner.child(branch), seen));
  if (syntax.kind === 'for' && syntax.key) {
    const uses = traversalsIn(inner.child(syntax.key)).filter((use) => mentions(use, [syntax.valueVariable.name]));
    return uses.flatMap((use) =>
      stepsOf(use).length === 0 ? inner.child(syntax.collection) : namesIds(use) ? use : [],
    );
  }
  const declaration = isReference(inner) && inner.steps.length === 0 ? inner.declaration : undefined;
  return declaration && 'value' in declaration ? keySources(declaration.value, seen) : [];
}

function namesIds(expression: Expression): boolean {
  return traversalsIn(expression).some((each) => {
    const last = stepsOf(each).at(-1);
    return last?.kind === 'attribute-step' && IDS.test(last.name);
  });
}

/** Whether a new deployment certainly cannot plan these instances. */
function isFaulty({ timing, marks }: Expansion, forEach: Expression): boolean {
  if (timing === undefined) return false;
  if (timing === 'plan') return isFailedMerge({ marks });
  const origins = originsOf([marks]);
  const of = (kind: string): string[] => origins.filter((each) => each.kind === kind).map((each) => each.description);
  // Providers know some attributes while planning, such as a certificate's domain names, but never an id.
  if (timing === 'apply' && of('resource').length > 0)
    return of('resource').some((description) => isGenerated(description.split('.')[2] ?? ''));
  const missing = of('undeclared').filter((address) => !/^(var|local|data)\./.test(address));
  if (missing.length > 0) return keySources(forEach).some(namesIds);
  if (timing === 'apply') return false;
  return of('remote-module').some((output) => MADE_IDS.test(output)) && keySources(forEach).length > 0;
}

export function isSite(block: Block): boolean {
  const { module, address } = block;
  const forEach = block.attribute('for_each')?.value;
  if (!forEach || !mayBeLate(forEach.syntax, module)) return false;
  return module.instances.some((instance) => isFaulty(instance.expand(address), forEach));
}

export function sitesIn(module: Module): Block[] {
  const repeated = ['resource', 'data', 'module']
    .flatMap((type) => module.model.blocks(type))
    .filter(({ file, address }) => file.role === 'primary' && module.model.argument(address, 'for_each'));
  return repeated
    .map((declaration) => module.nodeOf<Block>(declaration))
    .filter(isSite)
    .sort((one, other) => one.file.path.localeCompare(other.file.path) || one.line - other.line);
}
