// --allow-update: the attributes that a plan may update in place.
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../model/usage-error.js';
import { wildcards } from '../model/wildcards.js';
import { isCollection, isObject } from './json.js';
import type { PlannedChange } from './plan.js';
import { marksAny, memberOf, pathTo } from './surprises.js';

/** A value in a plan, with the parts of the masks that lie over it. */
interface Side {
  readonly value: unknown;
  readonly unknown: unknown;
  readonly sensitive: unknown;
}

/** The way to a value: as a surprise prints it, and with dots alone and no positions in lists. */
interface Path {
  readonly printed: string;
  readonly plain: string;
}

const OUTPUT = 'output.';

export class AllowedUpdates {
  readonly #attributes: readonly RegExp[];
  /** Only a glob that names outputs covers one, so `*` does not, nor does `output`, the attribute of `terraform_data`. */
  readonly #outputs: readonly RegExp[];

  constructor(globs: readonly string[] = []) {
    if (!globs.every((glob) => typeof glob === 'string' && glob !== ''))
      throw new UsageError('allowUpdate takes the path of an attribute, such as "tags*", or an array of those.');
    this.#attributes = globs.map((glob) => wildcards(glob));
    this.#outputs = globs.filter((glob) => glob.startsWith(OUTPUT)).map((glob) => wildcards(glob));
  }

  /** Whether a change is an update in place, of nothing but allowed attributes. */
  covers(change: PlannedChange): boolean {
    if (change.action !== 'update' || this.#attributes.length === 0) return false;
    const before = { value: change.before, unknown: undefined, sensitive: change.beforeSensitive };
    return this.#coversDifference(change.address, before, afterOf(change));
  }

  /** Whether a change does what one in an earlier plan did, but for allowed attributes. */
  coversBesides(earlier: PlannedChange, change: PlannedChange): boolean {
    if (earlier.action !== change.action || this.#attributes.length === 0) return false;
    const isCreateOrUpdate = change.action === 'create' || change.action === 'update';
    return isCreateOrUpdate && this.#coversDifference(change.address, afterOf(earlier), afterOf(change));
  }

  #coversDifference(address: string, old: Side, fresh: Side): boolean {
    const isOutput = address.startsWith(OUTPUT);
    const start = isOutput ? address : '';
    // An update that shows no difference has a cause that no glob can name.
    if (isSame(old, fresh)) return false;
    return isAllowed(isOutput ? this.#outputs : this.#attributes, { printed: start, plain: start }, old, fresh);
  }
}

function afterOf({ after, afterUnknown, afterSensitive }: PlannedChange): Side {
  return { value: after, unknown: afterUnknown, sensitive: afterSensitive };
}

function isSame(old: Side, fresh: Side): boolean {
  const isSameMask = (a: unknown, b: unknown): boolean => (!marksAny(a) && !marksAny(b)) || isDeepStrictEqual(a, b);
  return (
    isDeepStrictEqual(old.value, fresh.value) &&
    isSameMask(old.unknown, fresh.unknown) &&
    isSameMask(old.sensitive, fresh.sensitive)
  );
}

/** Whether a glob matches this path, or every difference below it is allowed. */
function isAllowed(globs: readonly RegExp[], path: Path, old: Side, fresh: Side, isElement: boolean = false): boolean {
  if (path.printed !== '' && globs.some((glob) => glob.test(path.printed) || glob.test(path.plain))) return true;
  // What is not known may differ in any part, and a new mark is a change of the whole.
  if (old.unknown === true || fresh.unknown === true || (old.sensitive === true) !== (fresh.sensitive === true))
    return false;
  const values = [old.value, fresh.value];
  const isList = values.every((value) => Array.isArray(value));
  // A map that gets its first key was null, but an element that comes or goes is a change of its list.
  const isMap = values.every((value) => isObject(value) || (!isElement && (value ?? null) === null));
  if (!isList && !isMap) return false;
  const keys = new Set(
    [...values, old.unknown, fresh.unknown].flatMap((value) => (isCollection(value) ? Object.keys(value) : [])),
  );
  const differing = [...keys].filter((key) => !isSame(inside(old, key), inside(fresh, key)));
  return (
    differing.length > 0 &&
    differing.every((key) => {
      const plain = isList ? path.plain : [path.plain, key].filter(Boolean).join('.');
      const inner = { printed: pathTo(path.printed, key, isList), plain };
      return isAllowed(globs, inner, inside(old, key), inside(fresh, key), isList);
    })
  );
}

function inside({ value, unknown, sensitive }: Side, key: string): Side {
  return { value: memberOf(value, key), unknown: memberOf(unknown, key), sensitive: memberOf(sensitive, key) };
}
