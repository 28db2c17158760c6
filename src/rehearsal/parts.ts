import { forEachReference, providerKeysIn, stepsOf, targetOf } from '../model/references.js';
import type { Expression, Item, Step } from '../syntax/ast.js';
import type { Source } from '../syntax/source.js';
import { walk } from '../syntax/walk.js';
import { literalKey } from '../values/address.js';

/** What some code refers to. Of a module call it may name one output, and then it waits for that alone. */
export interface Dependency {
  readonly address: string;
  readonly output?: string | undefined;
  /** Whether a key in brackets comes first. Without one, that name is a key if the call is repeated. */
  readonly isKeyed?: boolean;
}

export const ENABLED = 'lifecycle.enabled';

/** The parts that decide which instances a block has. */
export const EXPANDING_PARTS: readonly string[] = ['count', 'for_each', ENABLED];

/** One argument of a block, or all its nested blocks of one type. It is the smallest thing that counts as edited. */
export class Part {
  #dependencies: readonly Dependency[] | undefined;

  constructor(
    /** Those in `lifecycle` are named as `lifecycle.ignore_changes`. */
    readonly name: string,
    readonly items: readonly Item[],
    private readonly source: Source,
  ) {}

  /** Undefined for nested blocks. */
  get expression(): Expression | undefined {
    const [item] = this.items;
    return item?.kind === 'attribute' ? item.value : undefined;
  }

  /** Its code as written. That of an argument leaves out the name, so that realigning it is no edit. */
  get code(): string {
    const spans = this.items.map((item) => (item.kind === 'attribute' ? item.value : item));
    return spans.map(({ start, end }) => this.source.text.slice(start, end)).join('\n');
  }

  get dependencies(): readonly Dependency[] {
    return (this.#dependencies ??= this.name === 'lifecycle.ignore_changes' ? [] : this.#findDependencies());
  }

  /** Whether it reads `count` or `each`. */
  get readsInstanceKey(): boolean {
    return this.dependencies.some(({ address }) => /^(count|each)(\.|$)/.test(address));
  }

  /** Whether its value depends on where its module is. */
  get readsFiles(): boolean {
    let found = this.dependencies.some(({ address }) => address.startsWith('path.'));
    for (const item of this.items)
      walk(item, (node) => !(found ||= node.kind === 'call' && node.name.includes('file')));
    return found;
  }

  #findDependencies(): Dependency[] {
    const found: Dependency[] = [];
    const namesProviders = this.name === 'provider' || this.name === 'providers';
    for (const item of namesProviders ? this.items.flatMap(providerKeysIn) : this.items) {
      forEachReference(item, (reference, root) => {
        const steps = stepsOf(reference);
        const { address, used } = targetOf(root, steps);
        const output = root === 'module' ? outputNamedBy(steps.slice(used)) : undefined;
        found.push({ address, output, isKeyed: steps[used]?.kind === 'index-step' });
      });
    }
    return found;
  }
}

/** The output in `module.name.output` or `module.name["key"].output`. After a computed key, the whole call is read. */
export function outputNamedBy([first, second]: readonly Step[]): string | undefined {
  const step = first?.kind === 'index-step' && literalKey(first.key) !== undefined ? second : first;
  return step?.kind === 'attribute-step' ? step.name : undefined;
}

export function isSamePart(a: Part | undefined, b: Part | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && a.code === b.code);
}

/** The name under which an item is compared: a dynamic block has that of the blocks that it makes. */
export function nameOfItem(item: Item): string {
  if (item.kind === 'attribute') return item.name;
  return item.type === 'dynamic' ? (item.labels[0]?.value ?? item.type) : item.type;
}
