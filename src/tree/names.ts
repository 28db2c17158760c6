import { isIdentifier } from '../syntax/quote.js';
import { historyOf } from '../analysis/history.js';
import { cached } from '../model/groups.js';
import type { Module } from './module.js';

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

/** The name, if Terraform takes it for that of a block, an argument or an attribute. Throws TypeError if not. */
export function checkedName(name: string): string {
  if (typeof name === 'string' && isIdentifier(name)) return name;
  throw new TypeError(
    `${JSON.stringify(name)} is no valid name. A name starts with a letter or an underscore, and holds only letters, digits, underscores and dashes.`,
  );
}

/** The addresses that the changes of one round have given to new declarations. */
export class Names {
  readonly #reserved = new Map<Module, Set<string>>();

  /**
   * A name that is only referred to is taken too: declaring it would give those references a meaning. So is one in a
   * `moved` or `removed` block of any module, since Terraform would reject the declaration or give it an old object.
   */
  isFree(module: Module, address: string): boolean {
    if (this.#reserved.get(module)?.has(address) || historyOf(module.analysis, module.model).has(address)) return false;
    return module.model.declarations(address).length === 0 && module.ownReferences(address).length === 0;
  }

  /** `prefix` is what comes before the name in an address: a resource type, `data.TYPE`, `local` or `output`. */
  reserve(module: Module, prefix: string, wanted: string): string {
    let name = wanted;
    for (let n = 2; !this.isFree(module, `${prefix}.${name}`); n++) name = `${wanted}_${n}`;
    cached(this.#reserved, module, () => new Set<string>()).add(`${prefix}.${name}`);
    return name;
  }

  /** False if it is reserved already. */
  reserveExactly(module: Module, address: string): boolean {
    const reserved = cached(this.#reserved, module, () => new Set<string>());
    if (reserved.has(address)) return false;
    reserved.add(address);
    return true;
  }

  release(module: Module, address: string): void {
    this.#reserved.get(module)?.delete(address);
  }
}
