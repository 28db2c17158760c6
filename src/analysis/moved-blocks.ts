import { CallPath } from '../model/call-path.js';
import { cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import type { Project } from '../model/project.js';
import { formatAddress, type Segment } from '../values/address.js';
import { statementsOf } from './history.js';
import { type Root, runFoldersOf } from './roots.js';

export interface MovedBlock {
  readonly from: readonly Segment[];
  readonly to: readonly Segment[];
}

const indexes = new WeakMap<Module, ReadonlyMap<string, MovedBlock>>();

/** A module's own `moved` blocks, by their `from`. */
export function movedBlocksOf(module: Module): ReadonlyMap<string, MovedBlock> {
  return cached(
    indexes,
    module,
    () => new Map(statementsOf(module).flatMap(({ from, to }) => (to ? [[formatAddress(from), { from, to }]] : []))),
  );
}

/** The modules whose blocks are at the top of a root's configuration: its own, and the files of its Terragrunt unit. */
export function topModulesOf(project: Project, root: Root): Module[] {
  const overlay = root.dir === root.module.dir ? undefined : project.moduleAt(root.dir);
  return overlay ? [root.module, overlay] : [root.module];
}

/** Where the `moved` blocks of a configuration, its remote modules included, take an address that is in state. `used` collects those that do. */
export function followMoves(
  project: Project,
  root: Root,
  address: readonly Segment[],
  used?: Set<MovedBlock>,
): readonly Segment[] {
  return follow(project, root, address, CallPath.top(project, root.module, runFoldersOf(root)), used);
}

/** The block of the root that such an address ends up in. No remote module is read for it. */
export function topBlockAfterMoves(project: Project, root: Root, address: readonly Segment[]): string {
  return follow(project, root, address, undefined)[0]?.name ?? '';
}

function follow(
  project: Project,
  root: Root,
  address: readonly Segment[],
  top: CallPath | undefined,
  used: Set<MovedBlock> = new Set(),
): readonly Segment[] {
  const step = (segments: readonly Segment[]): readonly Segment[] | undefined => {
    let modules = topModulesOf(project, root);
    let path = top;
    for (let start = 0; start < segments.length && modules.length > 0; start++) {
      for (const byFrom of modules.map(movedBlocksOf).filter((blocks) => blocks.size > 0)) {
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
      const { name } = segments[start] as Segment;
      path = start < segments.length - 1 ? path?.child(name) : undefined;
      modules = path ? [path.module] : modules.flatMap((module) => project.calleeOf(module, name) ?? []);
    }
    return undefined;
  };
  let current = address;
  for (let next = step(current); next; next = step(current)) current = next;
  return current;
}
