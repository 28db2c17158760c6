import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import { argumentOf } from '../tree/blocks.js';
import { propertyOf } from '../tree/expressions.js';
import { topLevelBlocks } from '../tree/modules.js';
import type { Path } from './paths.js';

/** What a variable's `type` says of one part of its value. */
export interface DeclaredType {
  /** `string`, `object`, `list` and so on. */
  readonly kind: string;
  /** For an object. */
  readonly attributes: readonly string[];
  /** `defaulted` is an `optional()` with a default that is not null. */
  readonly presence: 'required' | 'defaulted' | 'nullable';
}

const COLLECTIONS = /^(list|set|map)$/;

/** Undefined where the type leaves that part open. */
export function declaredTypeAt(variable: Block, path: Path): DeclaredType | undefined {
  let type = argumentOf(variable, 'type')?.value.unwrapped;
  let presence: DeclaredType['presence'] = 'required';
  for (const step of path) {
    if (!type) return undefined;
    type = partOf(type, step);
    if (type?.name !== 'optional') continue;
    const [inner, fallback] = type.elements();
    if (presence !== 'nullable') presence = fallback && fallback.literal !== null ? 'defaulted' : 'nullable';
    type = inner?.unwrapped;
  }
  const kind = type?.kind === 'name' ? type.root : type?.name;
  if (!type || kind === undefined || (kind === 'any' && presence === 'required')) return undefined;
  const properties = kind === 'object' ? (type.elements().first()?.properties() ?? []) : [];
  return { kind, attributes: Array.from(properties, ({ name }) => name), presence };
}

function partOf(type: Expression, step: Path[number]): Expression | undefined {
  const inner = type.elements().first()?.unwrapped;
  if (COLLECTIONS.test(type.name ?? '')) return inner;
  if (typeof step !== 'string') return undefined;
  if (type.name === 'tuple') return [...(inner?.elements() ?? [])][Number(step)]?.unwrapped;
  return type.name === 'object' ? propertyOf(inner, step)?.value.unwrapped : undefined;
}

/** If every output declares its type, Terraform gives a call's instances as a list or a map, and not as a tuple or an object. */
export function hasTypedOutputs(block: Block): boolean {
  const callee = block.keyword === 'module' ? block.module.calleeToRead(block) : undefined;
  const outputs = callee ? topLevelBlocks(callee, 'output') : [];
  return outputs.length > 0 && outputs.every((output) => isExactType(output.attribute('type')?.value));
}

function isExactType(type: Expression | undefined): boolean {
  // The second argument of optional() is a default, and no type.
  if (type?.kind === 'call') return isExactType(type.args[0]);
  if (type?.kind === 'tuple') return [...type.elements()].every(isExactType);
  if (type?.kind === 'object') return [...type.properties()].every(({ value }) => isExactType(value));
  return type?.syntax.kind === 'variable' && type.syntax.name !== 'any';
}
