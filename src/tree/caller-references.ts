// The imports and tests of a module's callers name what is inside it, as in `module.vpc.aws_subnet.private[0]`.
import { addTo, cached } from '../model/groups.js';
import type * as ast from '../syntax/ast.js';
import type { Block } from './block.js';
import type { Expression } from './expression.js';
import type { Module } from './module.js';
import type { Node } from './node.js';
import { Reference } from './reference.js';
import type { TraversalStep } from './steps.js';

/** One of the calls that an address leads through, with the key that it gives that call. */
export interface CallOnPath {
  readonly call: Block;
  readonly key: Expression | undefined;
}

/** @internal Its `address` and `steps` are those after the calls. Its `module` is the caller that has the code. */
export class CallerReference extends Reference {
  constructor(
    whole: Reference,
    address: string,
    [first, last]: readonly [TraversalStep, TraversalStep],
    readonly calls: readonly CallOnPath[],
    private readonly callee: Module,
  ) {
    const traversal = whole.syntax as ast.Traversal;
    const at = {
      address,
      traversal,
      used: traversal.steps.indexOf(last.span) + 1,
      start: first.span.end - (first.name as string).length,
    };
    super(traversal, whole.parent as Node, whole.between, at);
  }

  override get scope(): Module {
    return this.callee;
  }
}

const indexes = new WeakMap<Module, Map<Module, Map<string, CallerReference[]>>>();

/** @internal The references to an address of a module that its callers have, at any depth. */
export function callerReferences(module: Module, address: string): CallerReference[] {
  return namingCallersOf(module).flatMap(
    (caller) =>
      cached(indexes, caller, () => indexOf(caller))
        .get(module)
        ?.get(address) ?? [],
  );
}

const namingCallers = new WeakMap<Module, Module[]>();

function namingCallersOf(module: Module): Module[] {
  const { analysis, session, model } = module;
  return cached(namingCallers, module, () =>
    [...analysis.project.withCallers(model)]
      .slice(1)
      .flatMap((caller) => (hasAddresses(session.moduleOf(caller)) ? session.moduleOf(caller) : [])),
  );
}

/** Most callers have no import and no test, and are then not searched. */
function hasAddresses(caller: Module): boolean {
  return caller.readers.some(
    ({ file, syntax }) => file.role === 'test' || (syntax.kind === 'block' && syntax.type === 'import'),
  );
}

function indexOf(caller: Module): Map<Module, Map<string, CallerReference[]>> {
  const index = new Map<Module, Map<string, CallerReference[]>>();
  for (const outermost of caller.find('module')) {
    for (const whole of caller.ownReferences(outermost.address)) {
      if (whole.role !== 'import' && whole.role !== 'test-target') continue;
      for (const reference of referencesWithin(whole, outermost))
        addTo(
          cached(index, reference.scope, () => new Map()),
          reference.address,
          reference,
        );
    }
  }
  return index;
}

/** One for each block that an address names on its way: the calls within the outermost one, and what it ends in. */
function* referencesWithin(whole: Reference, outermost: Block): Generator<CallerReference> {
  const calls: CallOnPath[] = [];
  let steps = whole.steps;
  for (let call: Block | undefined = outermost; call; ) {
    const [first] = steps;
    calls.push({ call, key: first?.kind === 'index' ? first.key : undefined });
    if (first?.kind === 'index') steps = steps.slice(1);
    const callee: Module | undefined = call.module.callee(call);
    const length = /^(data|ephemeral)$/.test(steps[0]?.name ?? '') ? 3 : 2;
    const named = steps.slice(0, length);
    if (!callee || named.length < length || named.some(({ kind }) => kind !== 'attribute')) return;
    const address = named.map(({ name }) => name).join('.');
    yield new CallerReference(
      whole,
      address,
      [named[0] as TraversalStep, named.at(-1) as TraversalStep],
      [...calls],
      callee,
    );
    steps = steps.slice(length);
    call = address.startsWith('module.') ? callee.block(address) : undefined;
  }
}
