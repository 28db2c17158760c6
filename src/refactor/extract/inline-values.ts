// What a transform can ask before it chooses its facts: the values of a parent's blocks, and who else manages the like.
import type { ModuleInstance } from '../../analysis/module-instance.js';
import { gateOf } from '../../analysis/secrets/gate.js';
import { hcl } from '../../edit/hcl.js';
import { instancesOf, type Iteration } from '../../flow/iterations.js';
import { ANY } from '../../flow/paths.js';
import { attributeBehind, compareValues, isCertain } from '../../flow/sameness.js';
import { sourcesOf } from '../../flow/sources.js';
import { itemsOf } from '../../flow/values.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import { withCallees, withCallers } from '../../tree/modules.js';
import type { AnyNode } from '../../tree/node.js';
import { nullValue } from '../../values/construct.js';
import { toJson } from '../../values/json.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { blocksInParents } from './iterations.js';
import { readableBlocksOf } from './nested-blocks.js';

/** A resource, or a nested block however that is written: static, dynamic, or as an object in a list. */
export interface BlockValues {
  /** The block, or the object or the list that stands for it. */
  readonly node: AnyNode;
  /** The code of an argument. Undefined if it is not set, or is in a list that is made elsewhere. */
  argument(name: string): Expression | undefined;
  /**
   * For each instance in each deployment, the values of some arguments as JSON. One that is not set is null. One that
   * is secret, is not known or rests on a default that may be overridden is undefined.
   */
  values<Name extends string>(...names: readonly Name[]): Record<Name, unknown>[];
}

/** The nested blocks of one type. */
export function inlineBlocks(parent: Block, type: string): BlockValues[] {
  return readableBlocksOf(parent, type).map((written) => {
    const inParents = blocksInParents(written, parent, parent.module.instances);
    const argument = (name: string): Expression | undefined =>
      written.attributes.find((each) => each.name === name)?.value;
    return blockValues(
      written.node,
      argument,
      inParents.flatMap(({ iterations }) => iterations),
      !written.body,
    );
  });
}

/**
 * The deployed resources that belong to a parent, in any module of the roots that have it. `types` gives each type's
 * argument that names its parent, or lists several. That has the parent's `id`, or the value of its argument `name`.
 * With `nested`, only those instances of the parent count that have such blocks, or set that argument.
 */
export function resourcesAttachedTo(
  parent: Block,
  types: Readonly<Record<string, string>>,
  name?: string,
  nested?: string,
): BlockValues[] {
  const parents = nested === undefined ? instancesOf(parent, identifying(parent)) : instancesThatSet(parent, nested);
  return attachedToInstances(parent, parents, types, name);
}

/** The same for some instances of the parent, from the module instances that `identifying` gives. */
export function attachedToInstances(
  parent: Block,
  parents: readonly Iteration[],
  types: Readonly<Record<string, string>>,
  name?: string,
): BlockValues[] {
  const modules = new Set<Module>(withCallers(parent.module).flatMap(withCallees));
  return [...modules]
    .flatMap((module) => [...module.find('resource', { type: Object.keys(types) })])
    .flatMap((block) => {
      const link = block.attribute(types[block.type] as string)?.value;
      if (!link) return [];
      const sources = [...sourcesOf(link), ...sourcesOf(link, [ANY])];
      const owners = sources.flatMap((source) =>
        source.kind === 'resource' && source.type === parent.type ? [source.at.declaration] : [],
      );
      const readsParent = owners.includes(parent);
      // Another resource that has the parent's name is in another account or region.
      if (owners.length > 0 && !readsParent && sources.every(({ kind }) => kind !== 'text')) return [];
      const isAttached = (iteration: Iteration): boolean => {
        const value = iteration.valueOf(link);
        const items = itemsOf(value);
        return parents.some((each) => {
          if (each.instance.deployment !== iteration.instance.deployment) return false;
          const own = attributesOf(parent, each, name === undefined ? ['id'] : ['id', name]);
          return (items.length > 0 ? items : [value]).some((item) => isAmong(item, own) ?? readsParent);
        });
      };
      const iterations = instancesOf(block, identifying(block)).filter(isAttached);
      return iterations.length > 0 ? blockValues(block, (each) => block.attribute(each)?.value, iterations, false) : [];
    });
}

export function identifying({ module }: Block): ModuleInstance[] {
  return module.instances.map((instance) => instance.withIdentities);
}

function instancesThatSet(parent: Block, nested: string): Iteration[] {
  const list = parent.attribute(nested)?.value;
  if (list) return instancesOf(parent, identifying(parent)).filter((each) => each.valueOf(list).kind !== 'null');
  return readableBlocksOf(parent, nested)
    .flatMap((written) => blocksInParents(written, parent, identifying(parent)))
    .flatMap(({ parent: each, iterations }) => (iterations.length > 0 ? each : []));
}

/** Undefined for an instance whose key is not known. */
function attributesOf(parent: Block, instance: Iteration, names: readonly string[]): Value[] | undefined {
  const { key } = instance;
  if (key === undefined && (parent.attribute('count') ?? parent.attribute('for_each'))) return undefined;
  const object = key === undefined ? parent.ref() : hcl`${parent.ref()}[${key}]`;
  return names.map((name) => instance.valueOf(hcl`${object}.${hcl.raw(name)}`));
}

/** Undefined if the values do not show it. */
function isAmong(value: Value, others: readonly Value[] | undefined): boolean | undefined {
  if (!others) return undefined;
  if (others.some((each) => compareValues(value, each) === 'same')) return true;
  return value.kind === 'unknown' && !attributeBehind(value) ? undefined : false;
}

function blockValues(
  node: AnyNode,
  argument: BlockValues['argument'],
  iterations: readonly Iteration[],
  areElements: boolean,
): BlockValues {
  const valueOf = (name: string, iteration: Iteration): Value => {
    const code = argument(name);
    const element = areElements ? iteration.element?.value : undefined;
    return code ? iteration.valueOf(code) : ((element && attributeOf(element, name)) ?? nullValue());
  };
  const asJson = (value: Value): unknown =>
    isCertain(value) && gateOf(node.module).whySecret(value) === undefined ? toJson(value) : undefined;
  return {
    node,
    argument,
    values: <Name extends string>(...names: readonly Name[]) =>
      iterations.map(
        (each) => Object.fromEntries(names.map((name) => [name, asJson(valueOf(name, each))])) as Record<Name, unknown>,
      ),
  };
}
