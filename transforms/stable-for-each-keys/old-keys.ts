import { type Block, type Change, type Expression, type Fragment, hcl, type Node } from 'tf-codemod';
import {
  addTo,
  cached,
  forEachOf,
  ignores,
  isSameCode,
  iterationsForAnyInput,
  namesIn,
  typeOf,
  withSteps,
} from '#analysis';
import { clauseOverMap, comprehension } from './clauses.js';
import { type KeyGroup, keySourceOf } from './key-group.js';
import { type Derive, type Keyed, type OldKeyLookup, oldKeyIn } from './keyed.js';
import { instanceWord } from './names.js';
import { oldKeyOf } from './old-key-lookup.js';
import { refused } from './refusals.js';

/** The code that gives the old keys of a group of blocks once it has new ones, and the local values which that takes. */
export class OldKeys {
  /** Whether some keys are made of numbers or bools, which became strings as keys. */
  readonly wereConverted: boolean;
  readonly #lookup: OldKeyLookup;
  readonly #locals = new Map<Block, Fragment[]>();
  readonly #byId = new Map<Block, Fragment>();
  #map: Fragment | undefined;

  constructor(
    private readonly group: KeyGroup,
    private readonly keyed: Keyed,
    private readonly change: Change,
  ) {
    this.#lookup = oldKeyOf(keyed, new Set());
    const entries = iterationsForAnyInput(forEachOf(group.origin) as Expression).flatMap(keyed.entries);
    this.wereConverted = entries.some((entry) =>
      [oldKeyIn(keyed, entry), ...(entry.madeOf.length === 1 ? entry.madeOf : [])].some(
        (value) => /^(number|bool)$/.test(typeOf(value).kind) && typeOf(oldKeyIn(keyed, entry)).kind !== 'string',
      ),
    );
  }

  /** What `each.key` was in a member. */
  inMember(member: Block, at: Node): Fragment {
    if (!this.group.chained.includes(member)) return this.of(hcl`each.key`, at, hcl`each.value`);
    const source = keySourceOf(member);
    const parent = source?.wrapped === forEachOf(member) ? member.module.block(source?.address ?? '') : undefined;
    return (parent && this.stored(parent)?.(hcl`each.value`)) ?? this.of(hcl`each.key`, at);
  }

  /** Whether an expression in a member is its old key, spelt from `each.value`. */
  isSpeltBy(expression: Expression, member: Block): boolean {
    const code = this.group.chained.includes(member) ? undefined : this.#lookup.fromValue?.(hcl`each.value`);
    return isSameCode(code, expression);
  }

  /** The old key for a new one, and for the map's value there if that is at hand. */
  of(key: Fragment, at: Node, value?: Fragment): Fragment {
    const code = this.#unconverted(key, at, value);
    return this.wereConverted ? hcl`tostring(${code})` : code;
  }

  #unconverted(key: Fragment, at: Node, value: Fragment | undefined): Fragment {
    const { fromValue, fromKey, map } = this.#lookup;
    const { keyed } = this;
    if (fromValue && (value || keyed.isReference)) return fromValue(value ?? hcl`${keyed.map()}[${key}]`);
    if (fromKey) return fromKey(key);
    if (!map && !fromValue) {
      throw refused(
        'key-still-needed',
        at,
        'This reads the old key, and the values of the new map do not hold the id that it was made from.',
        'Put the id into each value of the map, read it from there, and run again.',
      );
    }
    if (!this.#map) {
      const clause = clauseOverMap(keyed.map(), keyed.noun, 'value', new Set());
      const code = map?.() ?? comprehension(clause, undefined, fromValue?.(clause.element));
      this.#map = this.#addLocal(this.group.origin, 'ids', code);
    }
    return hcl`${this.#map}[${key}]`;
  }

  /** The old key of an instance, from an argument that holds it. */
  stored(block: Block): Derive | undefined {
    if (block.keyword === 'module') return undefined;
    const holding = (code: string): string | undefined =>
      [...block.attributes()].find(({ name, value }) => isSameCode(value, code) && !ignores(block, name))?.name;
    const key = holding('each.key');
    if (key !== undefined) return (instance) => withSteps(instance, [key]);
    const { fromValue } = this.#lookup;
    const value = this.group.chained.includes(block) ? undefined : holding('each.value');
    return fromValue && value !== undefined ? (instance) => fromValue(withSteps(instance, [value])) : undefined;
  }

  /** The instances of a member under their old keys. */
  instances(member: Block, at: Node): Fragment {
    const clause = clauseOverMap(
      member.ref(),
      this.keyed.noun,
      instanceWord(member),
      namesIn(at.closest('attribute') ?? at),
    );
    const stored = this.stored(member);
    if (stored) return comprehension({ ...clause, variables: clause.variables.slice(1), key: stored(clause.element) });
    return comprehension({ ...clause, key: this.of(clause.key, at) });
  }

  /** The same as a local value. */
  local(member: Block, at: Node): Fragment {
    return cached(this.#byId, member, () => this.#addLocal(member, 'by_id', this.instances(member, at)));
  }

  writeLocals(): void {
    for (const [block, lines] of this.#locals) {
      block.insertAfter(hcl.body`locals {
          ${lines}
        }`);
    }
  }

  #addLocal(after: Block, suffix: string, code: Fragment): Fragment {
    const name = hcl.raw(this.change.freshName('local', [after.name, suffix], after.module));
    addTo(this.#locals, after, hcl`${name} = ${code}`);
    return hcl`local.${name}`;
  }
}
