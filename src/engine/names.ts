import { attributeIn } from '../model/body.js';
import { cached } from '../model/groups.js';
import { segmentsOf } from '../values/address.js';
import type { Module } from './nodes/module.js';

/** Words joined into an identifier in Terraform's style. */
export function identifierOf(words: string | readonly (string | undefined)[]): string {
  const name = [words]
    .flat()
    .filter(Boolean)
    .join('_')
    .replace(/[^\p{L}\p{N}_-]+/gu, '_')
    .replace(/^[_-]+|_+$/g, '');
  return /^\p{L}/u.test(name) ? name : `_${name}`;
}

const retired = new WeakMap<Module, Set<string | undefined>>();

/** Terraform rejects a declaration at an address that a `moved` or `removed` block has left. */
function retiredIn(module: Module): Set<string | undefined> {
  return cached(retired, module, () => {
    const froms = [...module.model.blocks('moved'), ...module.model.blocks('removed')].flatMap(
      ({ syntax }) => attributeIn(syntax, 'from') ?? [],
    );
    return new Set(froms.map(({ value }) => segmentsOf(value)?.[0]?.name));
  });
}

/** The addresses that the changes of one round have given to new declarations. */
export class Names {
  readonly #reserved = new Map<Module, Set<string>>();

  /** A name that is only referred to is taken too: declaring it would give those references a meaning. */
  isFree(module: Module, address: string): boolean {
    if (this.#reserved.get(module)?.has(address) || retiredIn(module).has(address)) return false;
    return module.model.declarations(address).length === 0 && module.references(address).length === 0;
  }

  /** `prefix` is what comes before the name in an address: a resource type, `data.TYPE`, `local` or `output`. */
  reserve(module: Module, prefix: string, wanted: string): string {
    let name = wanted;
    for (let n = 2; !this.isFree(module, `${prefix}.${name}`); n++) name = `${wanted}_${n}`;
    cached(this.#reserved, module, () => new Set<string>()).add(`${prefix}.${name}`);
    return name;
  }

  release(module: Module, address: string): void {
    this.#reserved.get(module)?.delete(address);
  }
}
