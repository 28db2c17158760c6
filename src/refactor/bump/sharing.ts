// What else rests on the code that a bump edits.
import { codeBehind, looseFile, type Scoped } from '../../flow/written-code.js';
import { addTo } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Module } from '../../tree/module.js';
import type { AnyNode, Node } from '../../tree/node.js';
import type { Call } from './calls.js';
import { inputsOf } from './inputs.js';

export interface Reader {
  /** What a refusal names. */
  readonly node: Node;
  /** The call, if the code is its source, its version or one of its inputs. */
  readonly call?: Call;
}

/** Finds the readers of a string or of an input's line. A module, or all of Terragrunt, is searched when first asked about. */
export class Sharing {
  readonly #readers = new Map<Node, Reader[]>();
  readonly #searched = new Set<Module | 'terragrunt'>();

  constructor(private readonly calls: readonly Call[]) {}

  readersOf(node: AnyNode): readonly Reader[] {
    const isInModule = !['terragrunt', 'variables'].includes(node.file.model.role);
    if (isInModule && node.top?.keyword !== 'locals') return [];
    const scope = isInModule ? node.module : 'terragrunt';
    if (!this.#searched.has(scope)) {
      this.#searched.add(scope);
      if (scope === 'terragrunt') for (const call of this.calls) this.#searchTerragrunt(call);
      else this.#searchModule(scope);
    }
    if (node.kind !== 'property') return this.#readers.get(node) ?? [];
    // Code that picks a property by its name leads to its value, as the property's own line does.
    const byName = (this.#readers.get(node.value.unwrapped) ?? []).filter((reader) => reader.node !== node);
    return [...(this.#readers.get(node) ?? []), ...byName];
  }

  #add(code: Scoped, reader: Reader, whole: boolean = false): void {
    for (const node of codeBehind(code, { whole })) addTo(this.#readers, node, reader);
  }

  #searchModule(module: Module): void {
    const calls = this.calls.filter(({ kind, site }) => kind === 'module' && site.module === module);
    const files = module.model.files.filter(({ role }) => role !== 'test').map((file) => module.fileOf(file));
    for (const node of files.flatMap(argumentsIn)) {
      const isRequest = node.name === 'source' || node.name === 'version';
      const call = isRequest ? calls.find(({ blocks }) => blocks.some((block) => block === node.parent)) : undefined;
      this.#add({ node: node.value }, { node, ...(call && { call }) });
    }
  }

  #searchTerragrunt(call: Call): void {
    const { kind, site, sources, unit } = call;
    if (kind !== 'unit' && kind !== 'stack') return;
    for (const { node, config } of sources) this.#add({ node: node.value, config }, { node: site, call }, true);
    const others = unit
      ? unit.configs.flatMap((config) =>
          argumentsIn(looseFile(site.module.session, config.source)).map((node) => ({ node, config })),
        )
      : argumentsIn(site).map((node) => ({ node, config: sources[0]?.config }));
    for (const { node, config } of others) {
      const isCovered = node.name === 'source' ? node.parent === node.top : node.name === 'inputs' && !node.top;
      if (!isCovered) this.#add({ node: node.value, config }, { node });
    }
    if (!unit) return;
    const { lines, computed } = inputsOf(call);
    for (const { node, config } of lines) {
      addTo(this.#readers, node, { node: site, call });
      this.#add({ node: node.value, config }, { node });
    }
    for (const { node, config } of computed)
      if (node.kind !== 'block' && node.kind !== 'file') this.#add({ node, config }, { node });
  }
}

/** A local value counts through what reads it. */
function argumentsIn(holder: Node): Attribute[] {
  return holder.children.flatMap((child) => {
    if (child.kind === 'block') return child.keyword === 'locals' ? [] : argumentsIn(child);
    return child.kind === 'attribute' ? child : [];
  });
}
