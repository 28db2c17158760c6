// What the code alone shows of a `for_each`, which spares `check` from evaluating most of them.
// It reads syntax, since making a node for each expression of each module would cost more than it saves.
import { attributeIn, unwrap } from '../model/body.js';
import { cached } from '../model/groups.js';
import { addressesIn, rootOf, targetOf } from '../model/references.js';
import type * as ast from '../syntax/ast.js';
import type { Block } from '../tree/block.js';
import type { Module } from '../tree/module.js';
import { repeatedBlocks } from '../tree/repeated-blocks.js';

/** A longer chain of names is left to the evaluator. */
const MAX_DEPTH = 50;

/** The same for blocks that each take their keys from the next, which is not remembered and may be a cycle. */
const MAX_CHAIN = 4;

/** A loop variable with one of these names would pass for what it hides. */
const KNOWN_ROOTS = /^(var|local|data|path|terraform|count)$/;

type Test = (syntax: ast.Expression, module: Module, depth: number) => boolean;
type AddressTest = (address: string, module: Module, depth: number) => boolean;

/** The blocks with a `for_each`, less those whose code shows that their keys are known while planning. */
export function blocksWithUncertainKeys(module: Module): Block[] {
  return repeatedBlocks(module, (block) => {
    const forEach = attributeIn(block, 'for_each');
    return forEach !== undefined && !hasKeysKnownAtPlan(forEach.value, module, 0);
  });
}

function hasKeysKnownAtPlan(syntax: ast.Expression, module: Module, depth: number): boolean {
  return isKnownAtPlan(syntax, module, depth) || isMapWithKnownKeys(syntax, module, depth);
}

/** Remembers a test's verdicts. An address fails if it is met again while it is being tested, or too far down. */
function remembered(test: AddressTest): AddressTest {
  const verdicts = new WeakMap<Module, Map<string, boolean>>();
  return (address, module, depth) => {
    const known = cached(verdicts, module, () => new Map<string, boolean>());
    return cached(known, address, () => {
      known.set(address, false);
      return depth <= MAX_DEPTH && test(address, module, depth);
    });
  };
}

/** Makes a test of whether all that sets a variable or a local value passes another. Any other address fails. */
function throughNames(test: Test): AddressTest {
  return remembered((address, module, depth) => {
    const declarations = module.model.declarations(address);
    if (!/^(var|local)\./.test(address) || declarations.length === 0) return false;
    if (address.startsWith('local.'))
      return declarations.every(({ syntax }) => test((syntax as ast.Attribute).value, module, depth + 1));
    return module.analysis.project.callersOf(module.model).every(({ caller, address: call }) => {
      const argument = caller.argument(call ?? '', address.slice('var.'.length));
      return !argument || test(argument.syntax.value, module.session.moduleOf(caller), depth + 1);
    });
  });
}

const namesKnownValue = throughNames(isKnownAtPlan);
const namesMapWithKnownKeys = throughNames(isMapWithKnownKeys);

/** A root's inputs are known while planning, and so is whatever is made of them, of `bound` and of constants alone. */
function isKnownAtPlan(syntax: ast.Expression, module: Module, depth: number, bound?: string): boolean {
  return [...addressesIn(syntax)].every((address) => address === bound || isKnownAddress(address, module, depth));
}

function isKnownAddress(address: string, module: Module, depth: number): boolean {
  if (/^(path|terraform|count)\./.test(address)) return true;
  return (address.startsWith('data.') ? isReadAtPlan : namesKnownValue)(address, module, depth);
}

/** A data source is read while planning, unless its arguments or a `depends_on`, its own or a caller's, make it wait. */
const isReadAtPlan: AddressTest = remembered((address, module, depth) => {
  const { analysis, model } = module;
  const [declaration, ...others] = model.declarations(address);
  if (!declaration || others.length > 0) return false;
  const calls = [...analysis.project.withCallers(model)].flatMap((each) => analysis.project.callersOf(each));
  if (calls.some(({ caller, address: call }) => caller.argument(call ?? '', 'depends_on'))) return false;
  return [...addressesIn(declaration.syntax)].every(
    (read) => read.startsWith('each.') || isKnownAddress(read, module, depth + 1),
  );
});

/** Its values may be known only after apply. */
function isMapWithKnownKeys(expression: ast.Expression, module: Module, depth: number): boolean {
  const syntax = unwrap(expression);
  const isSuch = (part: ast.Expression): boolean => isMapWithKnownKeys(part, module, depth);
  switch (syntax.kind) {
    case 'object':
      return syntax.properties.every(({ key }) => isKnownAtPlan(key, module, depth));
    case 'conditional':
      return isKnownAtPlan(syntax.condition, module, depth) && isSuch(syntax.whenTrue) && isSuch(syntax.whenFalse);
    case 'call':
      return syntax.name === 'merge' && !syntax.expands && syntax.args.every(isSuch);
    case 'for': {
      const { collection, key, condition, keyVariable, valueVariable } = syntax;
      if (!key || !hasKeysKnownAtPlan(collection, module, depth)) return false;
      if (isKnownAtPlan({ ...syntax, value: key }, module, depth)) return true;
      const readsOnlyKeys = (part: ast.Expression): boolean => isKnownAtPlan(part, module, depth, keyVariable?.name);
      return !KNOWN_ROOTS.test(valueVariable.name) && [key, condition ?? key].every(readsOnlyKeys);
    }
    case 'traversal': {
      const root = rootOf(syntax);
      const target = root === undefined ? undefined : targetOf(root, syntax.steps);
      if (target?.used !== syntax.steps.length) return false;
      const forEach = module.model.argument(target.address, 'for_each');
      if (!forEach) return namesMapWithKnownKeys(target.address, module, depth);
      return depth < MAX_CHAIN && hasKeysKnownAtPlan(forEach.syntax.value, module, depth + 1);
    }
    default:
      return false;
  }
}
