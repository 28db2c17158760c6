// The code that a value may reach: what is deployed, and also what a switch leaves out today.
import type { Declaration, Module } from '../../model/module.js';
import type { Project } from '../../model/project.js';
import type { Block } from '../../syntax/ast.js';
import { joinAddress } from '../../values/address.js';
import { objectValue, tupleValue, unknownValue } from '../../values/construct.js';
import { isMapping } from '../../values/contents.js';
import { UNMARKED } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import type { Bindings } from '../evaluator/evaluate.js';
import { expandBy, type Repetition, SINGLE } from '../expansion.js';
import { MAX_INSTANCES, MAX_MODULE_DEPTH } from '../limits.js';
import { ModuleInstance } from '../module-instance.js';
import { META_ARGUMENTS, nestedBodies } from '../resource-values.js';
import { configuredBlocks, fieldNameOf } from './marked-code.js';

export interface ReachedInstance {
  readonly instance: ModuleInstance;
  /** Its calls without their keys, such as `module.app.module.db`. */
  readonly path: string;
  readonly depth: number;
}

/** A deployment has more module instances than can be searched. */
export class TooManyInstances extends Error {}

/** The instances of a block. If it has none, one stands for any that it could have. */
export function repetitionsOf(instance: ModuleInstance, address: string): readonly Repetition[] {
  const { kind, instances } = instance.expand(address);
  if (instances.length > 0) return instances;
  return (kind === 'single' ? SINGLE : expandBy(kind, address, unknownValue('plan', UNMARKED))).instances;
}

/** A module instance and those below it, as far as `matters` holds for their modules. Throws TooManyInstances. */
export function instancesFrom(
  project: Project,
  top: ModuleInstance,
  matters: (module: Module) => boolean,
): ReachedInstance[] {
  const reached: ReachedInstance[] = matters(top.module) ? [{ instance: top, path: '', depth: 0 }] : [];
  for (const { instance, path, depth } of reached) {
    for (const call of instance.module.blocks('module')) {
      const callee = instance.calleeOf(call.address);
      if (!callee || !matters(callee) || depth >= MAX_MODULE_DEPTH || isInside(instance, callee)) continue;
      for (const child of childrenOf(project, instance, call, callee))
        reached.push({ instance: child, path: joinAddress(path, call.address), depth: depth + 1 });
      if (reached.length > 2 * MAX_INSTANCES) throw new TooManyInstances();
    }
  }
  return reached;
}

/** The keys of the blocks that have a `for_each`, in a module instance and those below it. Throws TooManyInstances. */
export function instanceKeysFrom(project: Project, top: ModuleInstance): Value[] {
  return instancesFrom(project, top, () => true).flatMap(({ instance }) =>
    configuredBlocks(instance.module)
      .filter(({ address }) => instance.module.repetition(address)?.syntax.name === 'for_each')
      .flatMap(({ address }) => repetitionsOf(instance, address))
      .flatMap(({ bindings }) => eachKeyOf(bindings) ?? []),
  );
}

/** The value of `each.key`, if it is known. */
export function eachKeyOf(bindings: Bindings): Value | undefined {
  const each = bindings.get('each');
  const key = each && isMapping(each) ? each.entries.get('key') : undefined;
  return key?.kind === 'string' ? key : undefined;
}

function isInside(instance: ModuleInstance, module: Module): boolean {
  for (let each: ModuleInstance | undefined = instance; each; each = each.link?.parent)
    if (each.module === module) return true;
  return false;
}

function childrenOf(
  project: Project,
  parent: ModuleInstance,
  call: Declaration<Block>,
  callee: Module,
): ModuleInstance[] {
  const children = parent.children(call.address);
  if (children.length > 0) return children;
  return repetitionsOf(parent, call.address).map((repetition) => {
    const link = { ...repetition, parent, call, keyIsKnown: false, mayNotExist: true, marks: UNMARKED };
    return new ModuleInstance(project, callee, parent.deployment, link);
  });
}

/** The names of the arguments and nested blocks that a block passes on. */
export function fieldNamesOf(block: Block): string[] {
  return [...new Set(block.items.map(fieldNameOf))].filter((name) => !META_ARGUMENTS.has(name) && name !== 'lifecycle');
}

/** An argument, or the nested blocks of one type, laid out as state would hold it. */
export function fieldOf(instance: ModuleInstance, block: Block, name: string, bindings: Bindings): Value {
  const bodies: Value[] = [];
  for (const item of block.items.filter((each) => fieldNameOf(each) === name)) {
    if (item.kind === 'attribute') return instance.evaluate(item.value, bindings);
    for (const body of nestedBodies(instance, item, bindings)) {
      const names = new Set(body.block.items.map(fieldNameOf));
      bodies.push(objectValue([...names].map((inner) => [inner, fieldOf(instance, body.block, inner, body.bindings)])));
    }
  }
  return tupleValue(bodies);
}
