import type { Block, Expression, Node, Reference } from 'tf-codemod';
import { type ast, rootOf, topLevelBlocks } from '#analysis';
import { nameOfStep, stepsOf } from '../shared/traversals.js';

/** The `action` block that `action.TYPE.NAME[key]` names, with the step that follows its address. */
export function actionNamedBy(node: Expression): { action: Block; step: ast.Step | undefined } | undefined {
  if (rootOf(node.syntax) !== 'action' || node.rawBinder) return undefined;
  const [type, name, step] = stepsOf(node);
  const address = `action.${nameOfStep(type)}.${nameOfStep(name)}`;
  const action = topLevelBlocks(node.module, 'action').find((block) => block.address === address);
  return action && { action, step };
}

/** The references to an `action` block. The index of references takes `action.TYPE` for the address of a resource. */
export function referencesToAction(action: Block): Reference[] {
  const ofType = action.module.references(action.address.slice(0, -action.name.length - 1));
  return [...ofType].filter((reference) => actionNamedBy(reference)?.action === action);
}

/** Whether a node is in the `actions` of an `action_trigger`. */
export function isInActionTrigger(node: Node): boolean {
  const attribute = node.closest('attribute');
  return attribute?.name === 'actions' && (attribute.parent as Block).keyword === 'action_trigger';
}
