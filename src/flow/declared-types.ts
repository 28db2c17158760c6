import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import { argumentOf } from '../tree/blocks.js';
import { propertyOf } from '../tree/expressions.js';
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
