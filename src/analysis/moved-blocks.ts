import { attributeIn } from '../model/body.js';
import { cached } from '../model/groups.js';
import { type Declaration, type Module } from '../model/module.js';
import type { Project } from '../model/project.js';
import type { Block } from '../syntax/ast.js';
import { formatAddress, type Segment, segmentsOf } from '../values/address.js';
import type { Root } from './roots.js';

export interface MovedBlock {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
  readonly declaration: Declaration<Block>;
}

export interface MovedBlocks {
  readonly byFrom: ReadonlyMap<string, MovedBlock>;
  readonly byTo: ReadonlyMap<string, MovedBlock>;
}

const indexes = new WeakMap<Module, MovedBlocks>();

export function movedBlocksOf(module: Module): MovedBlocks {
  return cached(indexes, module, () => {
    const blocks = module.blocks('moved').flatMap((declaration) => {
      const [from, to] = ['from', 'to'].map((name) => {
        const attribute = attributeIn(declaration.syntax, name);
        return attribute && segmentsOf(attribute.value);
      });
      return from && to ? [{ from, to, declaration }] : [];
    });
    return {
      byFrom: new Map(blocks.map((block) => [formatAddress(block.from), block])),
      byTo: new Map(blocks.map((block) => [formatAddress(block.to), block])),
    };
  });
}

/** The modules whose blocks are at the top of a root's configuration: its own, and the files of its Terragrunt unit. */
export function topModulesOf(project: Project, root: Root): Module[] {
  const overlay = root.dir === root.module.dir ? undefined : project.moduleAt(root.dir);
  return overlay ? [root.module, overlay] : [root.module];
}

/** Where the tree's `moved` blocks take an address that is in state. */
export function followMoves(project: Project, root: Root, address: readonly Segment[]): readonly Segment[] {
  const used = new Set<MovedBlock>();
  const step = (segments: readonly Segment[]): readonly Segment[] | undefined => {
    let modules = topModulesOf(project, root);
    for (let start = 0; start < segments.length && modules.length > 0; start++) {
      for (const { byFrom } of modules.map(movedBlocksOf).filter((blocks) => blocks.byFrom.size > 0)) {
        for (let end = segments.length; end > start; end--) {
          const last = segments[end - 1] as Segment;
          const exact = byFrom.get(formatAddress(segments.slice(start, end)));
          const block = exact ?? byFrom.get(formatAddress([...segments.slice(start, end - 1), { name: last.name }]));
          const target = block?.to.at(-1);
          // With a key on neither side, a block moves a whole resource or call, and each instance keeps its key.
          if (!block || !target || used.has(block) || (!exact && target.key !== undefined)) continue;
          used.add(block);
          const moved = exact ? block.to : block.to.with(-1, { name: target.name, key: last.key });
          return [...segments.slice(0, start), ...moved, ...segments.slice(end)];
        }
      }
      modules = modules.flatMap((module) => project.calleeOf(module, (segments[start] as Segment).name) ?? []);
    }
    return undefined;
  };
  let current = address;
  for (let next = step(current); next; next = step(current)) current = next;
  return current;
}
