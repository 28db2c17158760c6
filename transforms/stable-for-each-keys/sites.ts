import type { Block, Expression, Module, Node } from 'tf-codemod';
import {
  type ast,
  attributeIn,
  behindLocals,
  type Expansion,
  keysTimingOf,
  localValue,
  mentions,
  type ModuleInstance,
  originsOf,
  repeatedBlocks,
  traversalsIn,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { stepsOf } from '../shared/traversals.js';
import { isGenerated } from './distinct.js';
import { hasEarlyKeys } from './early-keys.js';
import { isEmpty, unfiltered } from './unfiltered.js';
import { isFailedMerge } from './values.js';

/** What the outputs and attributes that hold ids are called. */
const IDS = /(^|[._])(ids?|arns?|subnets)$/;

/** The ids that a network module makes, as opposed to those that a module may only look up. */
const MADE_IDS = /(route_table|subnet|security_group|gateway|instance)_ids?$|_subnets$/;

/** Attributes that the provider fills in while planning, though no argument sets them. */
const KNOWN_EARLY = /^(domain_validation_options|tags_all)$/;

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
  const local = localValue(inner);
  return local ? keySources(local, seen) : [];
}

function namesIds(expression: Expression): boolean {
  return traversalsIn(expression).some((each) => {
    const last = stepsOf(each).at(-1);
    return last?.kind === 'attribute-step' && IDS.test(last.name);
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
  if (timing === 'apply') return attributes('data').some((attribute) => IDS.test(attribute));
  return of('remote-module').some((output) => MADE_IDS.test(output)) && keySources(forEach).length > 0;
}

/** Whether the keys are ids in one instance of the module, or would be with the block switched on. */
export function isKeyedByIds(block: Block, instance: ModuleInstance): boolean {
  const forEach = block.attribute('for_each')?.value as Expression;
  const expansion = instance.expand(block.address);
  if (expansion.instances.length > 0) return isFaulty(expansion, forEach);
  const value = instance.evaluate(unfiltered(behindLocals(forEach).syntax));
  return isFaulty({ timing: keysTimingOf(value), marks: value.marks }, forEach);
}

/** Whether a condition chooses between two collections, of which one may never be taken. */
function hasAlternatives(forEach: Expression): boolean {
  const values = new Set([forEach]);
  for (const value of values) {
    for (const part of [value, ...value.find('expression')]) {
      const { syntax } = part;
      if (syntax.kind === 'conditional' && !isEmpty(syntax.whenTrue) && !isEmpty(syntax.whenFalse)) return true;
      const declaration = isReference(part) ? part.declaration : undefined;
      if (declaration && 'value' in declaration) values.add(declaration.value);
    }
  }
  return false;
}

function isSite(block: Block): boolean {
  const { module, address } = block;
  const forEach = block.attribute('for_each')?.value as Expression;
  const { instances } = module;
  if (instances.some((instance) => isKeyedByIds(block, instance))) return true;
  // A producer with no instances today hides the fault, which shows once the inputs are left open.
  const isIdle = instances.every((instance) => instance.expand(address).instances.length === 0);
  return isIdle && !hasAlternatives(forEach) && isKeyedByIds(block, module.analysis.alone(module.model));
}

/** Those that look up another's instances come first, so that they have their new keys to look them up by. */
export function sitesIn(module: Module): Block[] {
  const mayHaveLateKeys = (block: ast.Block): boolean => {
    const forEach = attributeIn(block, 'for_each');
    return forEach !== undefined && !hasEarlyKeys(forEach.value, module);
  };
  const sites = repeatedBlocks(module, mayHaveLateKeys).filter(isSite);
  const lookers = new Set<Node | undefined>();
  for (const site of sites) {
    for (const { top, rawSteps: steps } of site.references()) {
      const forEach = top?.attribute('for_each');
      if (steps.length > 0 && forEach && forEach.value.source !== site.attribute('for_each')?.value.source)
        lookers.add(top);
    }
  }
  return [...sites.filter((site) => lookers.has(site)), ...sites.filter((site) => !lookers.has(site))];
}
