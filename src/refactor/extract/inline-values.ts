// What a transform can ask before it chooses its facts: the values of a parent's blocks, and who else manages the like.
import { gateOf } from '../../analysis/secrets/gate.js';
import { instancesOf, type Iteration } from '../../flow/iterations.js';
import { ANY } from '../../flow/paths.js';
import { isCertain } from '../../flow/sameness.js';
import { sourcesOf } from '../../flow/sources.js';
import { itemsOf } from '../../flow/values.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { Module } from '../../tree/module.js';
import { withCallees, withCallers } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import { nullValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { toJson } from '../../values/json.js';
import { attributeOf } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { blocksInParents } from './iterations.js';
import { readableBlocksOf } from './nested-blocks.js';

/** A resource, or a nested block however that is written: static, dynamic, or as an object in a list. */
export interface BlockValues {
  /** The block, or the object or the list that stands for it. */
  readonly node: Node;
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
 * argument that names its parent, or lists several. That is read from the parent, or has the value of its argument `name`.
 */
export function resourcesAttachedTo(
  parent: Block,
  types: Readonly<Record<string, string>>,
  name?: string,
): BlockValues[] {
  const modules = new Set<Module>(withCallers(parent.module).flatMap(withCallees));
  const ownName = name === undefined ? undefined : parent.attribute(name)?.value;
  const parents = instancesOf(parent);
  return [...modules]
    .flatMap((module) => [...module.find('resource', { type: Object.keys(types) })])
    .flatMap((block) => {
      const link = block.attribute(types[block.type] as string)?.value;
      if (!link) return [];
      const readsParent = [...sourcesOf(link), ...sourcesOf(link, [ANY])].some(
        (source) => source.kind === 'resource' && source.at.declaration === parent,
      );
      const isAttached = (iteration: Iteration): boolean => {
        const value = iteration.valueOf(link);
        const texts = [value, ...itemsOf(value)].flatMap((each) => textOf(each) ?? []);
        return parents.some((each) => {
          if (each.instance.deployment !== iteration.instance.deployment) return false;
          const own = ownName && textOf(each.valueOf(ownName));
          return own !== undefined && texts.length > 0 ? texts.includes(own) : readsParent;
        });
      };
      const iterations = instancesOf(block).filter(isAttached);
      return iterations.length > 0 ? blockValues(block, (each) => block.attribute(each)?.value, iterations, false) : [];
    });
}

function blockValues(
  node: Node,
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
