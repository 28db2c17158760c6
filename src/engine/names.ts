import { cached } from '../model/groups.js';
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

/** The addresses that the changes of one round have given to new declarations. */
export class Names {
  readonly #reserved = new Map<Module, Set<string>>();

  /** `prefix` is what comes before the name in an address: a resource type, `data.TYPE`, `local` or `output`. */
  reserve(module: Module, prefix: string, wanted: string): string {
    const reserved = cached(this.#reserved, module, () => new Set<string>());
    // A name that is only referred to is taken too: declaring it would give those references a meaning.
    const isTaken = (address: string): boolean =>
      reserved.has(address) || module.model.declarations(address).length > 0 || module.references(address).length > 0;
    let name = wanted;
    for (let n = 2; isTaken(`${prefix}.${name}`); n++) name = `${wanted}_${n}`;
    reserved.add(`${prefix}.${name}`);
    return name;
  }

  release(module: Module, address: string): void {
    this.#reserved.get(module)?.delete(address);
  }
}
