// What the code alone shows of a `for_each`, which spares `check` from evaluating most of them.
import type { Module } from 'tf-codemod';
import { addressesIn, type ast, cached, rootOf, targetOf, unwrap } from '#analysis';

/** A longer chain of names is left to the evaluator. */
const MAX_DEPTH = 50;

/** The same for blocks that each take their keys from the next, which is not remembered and may be a cycle. */
const MAX_CHAIN = 4;

/** A loop variable with one of these names would pass for what it hides. */
const EARLY_ROOTS = /^(var|local|data|path|terraform|count)$/;

type Test = (syntax: ast.Expression, module: Module, depth: number) => boolean;
type AddressTest = (address: string, module: Module, depth: number) => boolean;

/** Whether the keys that an expression gives are certainly known while planning. */
export function hasEarlyKeys(syntax: ast.Expression, module: Module, depth: number = 0): boolean {
  return isEarly(syntax, module, depth) || isMapWithEarlyKeys(syntax, module, depth);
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

const namesEarlyValue = throughNames(isEarly);
const namesMapWithEarlyKeys = throughNames(isMapWithEarlyKeys);

/** A root's inputs are known while planning, and so is whatever is made of them, of `bound` and of constants alone. */
function isEarly(syntax: ast.Expression, module: Module, depth: number, bound?: string): boolean {
  return [...addressesIn(syntax)].every((address) => address === bound || isEarlyAddress(address, module, depth));
}

function isEarlyAddress(address: string, module: Module, depth: number): boolean {
  if (/^(path|terraform|count)\./.test(address)) return true;
  return (address.startsWith('data.') ? isReadEarly : namesEarlyValue)(address, module, depth);
}

/** A data source is read while planning, unless its arguments or a `depends_on`, its own or a caller's, make it wait. */
const isReadEarly: AddressTest = remembered((address, module, depth) => {
  const { analysis, model } = module;
  const [declaration, ...others] = model.declarations(address);
  if (!declaration || others.length > 0) return false;
  const calls = [...analysis.project.withCallers(model)].flatMap((each) => analysis.project.callersOf(each));
  if (calls.some(({ caller, address: call }) => caller.argument(call ?? '', 'depends_on'))) return false;
  return [...addressesIn(declaration.syntax)].every(
    (read) => read.startsWith('each.') || isEarlyAddress(read, module, depth + 1),
  );
});

/** Its values may be late. */
function isMapWithEarlyKeys(expression: ast.Expression, module: Module, depth: number): boolean {
  const syntax = unwrap(expression);
  const isSuch = (part: ast.Expression): boolean => isMapWithEarlyKeys(part, module, depth);
  switch (syntax.kind) {
    case 'object':
      return syntax.properties.every(({ key }) => isEarly(key, module, depth));
    case 'conditional':
      return isEarly(syntax.condition, module, depth) && isSuch(syntax.whenTrue) && isSuch(syntax.whenFalse);
    case 'call':
      return syntax.name === 'merge' && !syntax.expands && syntax.args.every(isSuch);
    case 'for': {
      const { collection, key, condition, keyVariable, valueVariable } = syntax;
      if (!key || !hasEarlyKeys(collection, module, depth)) return false;
      if (isEarly({ ...syntax, value: key }, module, depth)) return true;
      const readsOnlyKeys = (part: ast.Expression): boolean => isEarly(part, module, depth, keyVariable?.name);
      return !EARLY_ROOTS.test(valueVariable.name) && [key, condition ?? key].every(readsOnlyKeys);
    }
    case 'traversal': {
      const root = rootOf(syntax);
      const target = root === undefined ? undefined : targetOf(root, syntax.steps);
      if (target?.used !== syntax.steps.length) return false;
      const forEach = module.model.argument(target.address, 'for_each');
      if (!forEach) return namesMapWithEarlyKeys(target.address, module, depth);
      return depth < MAX_CHAIN && hasEarlyKeys(forEach.syntax.value, module, depth + 1);
    }
    default:
      return false;
  }
}
