import { isDeepStrictEqual } from 'node:util';
import { isCollection } from './json.js';
import type { Plan, PlannedChange, ResourceChange } from './plan.js';

/** Something that a plan does besides moving and importing. It holds no value, so it is safe to print. */
export interface Surprise {
  readonly address: string;
  readonly action: string;
  /** The paths of what an update or a replacement changes. */
  readonly attributes: string[];
}

/** One place in a change's values, with the parts of the masks that lie over it. */
type Position = Omit<PlannedChange, 'address' | 'action'>;

/** Deeper paths help nobody find the argument. */
const MAX_PATH_LENGTH = 6;

export function surprisesIn(plan: Plan, isAllowed: (change: PlannedChange) => boolean = () => false): Surprise[] {
  const changes = [...plan.resources, ...plan.outputs].filter(
    (change) => change.action !== 'no-op' && !isAllowed(change),
  );
  return [...changes.map(surpriseOf), ...plan.extras.map((extra) => ({ ...extra, attributes: [] }))];
}

export function surpriseOf(change: PlannedChange | ResourceChange): Surprise {
  const { action } = change;
  const address =
    'deposed' in change && change.deposed ? `${change.address} (deposed object ${change.deposed})` : change.address;
  if (action !== 'update' && action !== 'replace') return { address, action, attributes: [] };
  const { before, after, afterUnknown, beforeSensitive, afterSensitive } = change;
  const values = { before, after, afterUnknown, beforeSensitive, afterSensitive };
  // Providers copy a sensitive map to attributes that are not marked, as with `tags_all`, keys and all.
  const hasSecretKeys = hidesKeys(before, beforeSensitive) || hidesKeys(after, afterSensitive);
  const attributes = changedPaths(values, '', hasSecretKeys ? 1 : MAX_PATH_LENGTH).filter((path) => path !== '');
  return { address, action, attributes };
}

function changedPaths(position: Position, path: string, stepsLeft: number): string[] {
  const { before, after, afterUnknown, beforeSensitive, afterSensitive } = position;
  const isSame = isDeepStrictEqual(before, after) && marksAny(beforeSensitive) === marksAny(afterSensitive);
  if (isSame && !marksAny(afterUnknown)) return [];
  const isOpaque = afterUnknown === true || beforeSensitive === true || afterSensitive === true;
  if (isOpaque || stepsLeft === 0 || !isCollection(before) || !isCollection(after)) return [path];

  const keys = new Set(
    [before, after, afterUnknown].flatMap((value) => (isCollection(value) ? Object.keys(value) : [])),
  );
  const paths = [...keys].flatMap((key) => {
    const inner = {
      before: memberOf(before, key),
      after: memberOf(after, key),
      afterUnknown: memberOf(afterUnknown, key),
      beforeSensitive: memberOf(beforeSensitive, key),
      afterSensitive: memberOf(afterSensitive, key),
    };
    return changedPaths(inner, pathTo(path, key, Array.isArray(before) && Array.isArray(after)), stepsLeft - 1);
  });
  return paths.length > 0 ? paths : [path];
}

export function pathTo(path: string, key: string, isIndex: boolean): string {
  if (isIndex) return `${path}[${key}]`;
  if (!/^[A-Za-z_][\w-]*$/.test(key)) return `${path}[${JSON.stringify(key)}]`;
  return path === '' ? key : `${path}.${key}`;
}

function hidesKeys(value: unknown, mask: unknown): boolean {
  if (!isCollection(value)) return false;
  return (
    mask === true || (isCollection(mask) && Object.keys(mask).some((key) => hidesKeys(memberOf(value, key), mask[key])))
  );
}

export function marksAny(mask: unknown): boolean {
  return mask === true || (isCollection(mask) && Object.values(mask).some(marksAny));
}

export function memberOf(value: unknown, key: string): unknown {
  return isCollection(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
