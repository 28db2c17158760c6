import type { Block, Expression, Module, Node } from 'tf-codemod';
import {
  behindLocals,
  blocksWithUncertainKeys,
  branchesOf,
  type Expansion,
  forEachOf,
  Iteration,
  isEmptyCollection,
  isGenerated,
  isSameCode,
  keysTimingOf,
  localValue,
  type ModuleInstance,
  originsOf,
  traversalsIn,
  unfilteredValue,
  withOpenInputs,
} from '#analysis';
import { isFailedMerge } from './expressions.js';

/** What the outputs and attributes that hold ids are called. */
const IDS = /(^|[._])(ids?|arns?|subnets)$/;

/** The ids that a network module makes, as opposed to those that a module may only look up. */
const MADE_IDS = /(route_table|subnet|security_group|gateway|instance)_ids?$|_subnets$/;

/** Attributes that the provider fills in while planning, though no argument sets them. */
const KNOWN_EARLY = /^(domain_validation_options|tags_all)$/;

/** The lists whose elements the code itself shows to be the keys; for producers that we cannot evaluate. */
function keySources(expression: Expression, seen: Set<Expression> = new Set()): Expression[] {
  const inner = expression.unwrapped;
  if (seen.has(inner)) return [];
  seen.add(inner);
  if (inner.name === 'toset') return [inner];
  if (inner.kind === 'conditional')
    return [inner.whenTrue, inner.whenFalse].flatMap((branch) => keySources(branch, seen));
  if (inner.kind === 'for' && inner.key) {
    const uses = inner.usesOf('value').filter((use) => inner.key?.contains(use));
    return uses.flatMap((use) => (use.steps.length === 0 ? inner.collection : namesIds(use) ? use : []));
  }
  const local = localValue(inner);
  return local ? keySources(local, seen) : [];
}

function namesIds(expression: Expression): boolean {
  return traversalsIn(expression).some((each) => {
    const last = each.steps.at(-1);
    return last
      ? last.kind === 'attribute' && IDS.test(last.name)
      : each.kind === 'reference' && IDS.test(each.address);
  });
}

/** Whether a new deployment certainly cannot plan these instances. */
function isFaulty({ timing, marks }: Pick<Expansion, 'timing' | 'marks'>, forEach: Expression): boolean {
  if (timing === undefined) return false;
  if (timing === 'plan') return isFailedMerge({ marks });
  const origins = originsOf([marks]);
  const of = (kind: string): string[] => origins.filter((each) => each.kind === kind).map((each) => each.description);
  const attributes = (kind: string): string[] =>
    of(kind).map((each) => each.replace(/^data\./, '').split('.')[2] ?? '');
  const holdsIds = (attribute: string): boolean => isGenerated(attribute) || IDS.test(attribute);
  if (attributes('resource').some((attribute) => KNOWN_EARLY.test(attribute))) return false;
  if (timing === 'apply' && of('resource').length > 0) return attributes('resource').some(holdsIds);
  const missing = of('undeclared').filter((address) => !/^(var|local|data)\./.test(address));
  if (missing.length > 0) return keySources(forEach).some(namesIds);
  // A first apply puts the lookup off, so whatever it gives is as late as an id.
  if (timing === 'apply') return of('data').length > 0;
  return of('remote-module').some((output) => MADE_IDS.test(output)) && keySources(forEach).length > 0;
}

/** Whether the keys are ids in one instance of the module, or would be with the block switched on. */
export function isKeyedByIds(block: Block, instance: ModuleInstance): boolean {
  const forEach = forEachOf(block) as Expression;
  const expansion = instance.expand(block.address);
  if (expansion.instances.length > 0) return isFaulty(expansion, forEach);
  const value = unfilteredValue(new Iteration(instance), behindLocals(forEach));
  return isFaulty({ timing: keysTimingOf(value), marks: value.marks }, forEach);
}

/** Whether a condition chooses between two collections, of which one may never be taken. */
function hasAlternatives(forEach: Expression): boolean {
  const values = new Set([forEach]);
  for (const value of values) {
    for (const part of [value, ...value.find('expression')]) {
      if (branchesOf(part)?.some(isEmptyCollection) === false) return true;
      const declaration = part.kind === 'reference' ? part.declaration : undefined;
      if (declaration && 'value' in declaration) values.add(declaration.value);
    }
  }
  return false;
}

function isSite(block: Block): boolean {
  const { module, address } = block;
  const forEach = forEachOf(block) as Expression;
  const { instances } = module;
  if (instances.some((instance) => isKeyedByIds(block, instance))) return true;
  // A producer with no instances today hides the fault, which shows once the inputs are left open.
  const isIdle = instances.every((instance) => instance.expand(address).instances.length === 0);
  return isIdle && !hasAlternatives(forEach) && isKeyedByIds(block, withOpenInputs(module));
}

/** Those that look up another's instances come first, so that they have their new keys to look them up by. */
export function sitesIn(module: Module): Block[] {
  const sites = blocksWithUncertainKeys(module).filter(isSite);
  const lookingUp = new Set<Node | undefined>();
  for (const site of sites) {
    for (const { top, steps } of site.references()) {
      const forEach = forEachOf(top);
      if (steps.length > 0 && forEach && !isSameCode(forEach, forEachOf(site) as Expression)) lookingUp.add(top);
    }
  }
  return [...sites.filter((site) => lookingUp.has(site)), ...sites.filter((site) => !lookingUp.has(site))];
}
