// An aws_acm_certificate has one validation option for each of its names.
import type { Block, Expression } from 'tf-codemod';
import { behindLocals, Selection } from '#analysis';

export interface ValidationOptions {
  readonly certificate: Block;
  /** The set itself. */
  readonly options: Selection;
  /** Whether the list holds the options, and not one attribute of each. */
  readonly isWhole: boolean;
}

/** The `domain_validation_options` that a list has an item for each of. */
export function validationOptionsIn(list: Expression): ValidationOptions | undefined {
  const node = behindLocals(list);
  if (node.kind === 'call' && node.name === 'tolist') return node.args[0] && validationOptionsIn(node.args[0]);
  if (node.kind !== 'reference') return undefined;
  const certificate = node.module.block(node.address);
  if (certificate?.keyword !== 'resource' || certificate.type !== 'aws_acm_certificate') return undefined;
  const at = node.steps[0]?.kind === 'index' ? 1 : 0;
  const [attribute, next] = node.steps.slice(at);
  if (attribute?.name !== 'domain_validation_options' || (next && next.kind !== 'splat')) return undefined;
  return { certificate, options: new Selection(node, at + 1), isWhole: !next };
}
