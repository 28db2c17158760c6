// The blocks and scripts of migrations that are still in the tree.
import type { Analysis } from '../../analysis/analysis.js';
import { statementsOf } from '../../analysis/history.js';
import { type MovedBlock, movedBlocksOf } from '../../analysis/moved-blocks.js';
import { isImportsFile, isMovesFile, isStateScript, isUndoFile } from '../../model/file-names.js';
import type { Declaration, Module } from '../../model/module.js';
import { pathIn } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { formatAddress, type Segment } from '../../values/address.js';
import { type Lookup, lookupsIn } from '../imports/lookups.js';
import { blockAddress, hasComments, importedResource } from '../one-time-files.js';
import { RECORD } from '../publishing/record.js';

export type Leftover = { readonly declaration: Declaration<Block>; readonly address: string } & (
  | { readonly kind: 'moved'; readonly move: MovedBlock }
  | { readonly kind: 'removed'; readonly from: readonly Segment[] }
  | { readonly kind: 'import' }
);

/** The `moved`, `removed` and `import` blocks that we wrote in a module's folder, and that are meant to go. */
export function leftoversIn(analysis: Analysis, module: Module): Leftover[] {
  const { project, roots } = analysis;
  const isUncalled = project.callersOf(module).length === 0 && roots.of(module).every(({ dir }) => dir === module.dir);
  const isPublished = analysis.snapshot.has(module.dir, RECORD.name);
  const isRoot =
    isUncalled && !isPublished && (roots.terragrunt.holdsUnit(module.dir) || roots.whyLibrary(module) === undefined);
  const statements = statementsOf(module).flatMap(({ from, to, declaration }): Leftover[] => {
    const { path } = declaration.file;
    const common = { declaration, address: blockAddress(to ?? from) };
    if (!to) return isUndoFile(path) ? [{ ...common, kind: 'removed', from }] : [];
    // The moves of a module that others call are part of its interface.
    if (!isUndoFile(path) && !(isMovesFile(path) && isRoot)) return [];
    return [{ ...common, kind: 'moved', move: movedBlocksOf(module).get(formatAddress(from)) as MovedBlock }];
  });
  const imports = module.blocks('import').flatMap((declaration): Leftover[] => {
    const resource = isImportsFile(declaration.file.path) ? importedResource(declaration) : undefined;
    return resource ? [{ declaration, address: blockAddress(resource), kind: 'import' }] : [];
  });
  return [...statements, ...imports].filter(({ declaration }) => isOurs(analysis, module, declaration));
}

/** The outputs that take import ids up to the roots. */
export function idOutputsIn(analysis: Analysis, module: Module): Declaration<Block>[] {
  return module
    .blocks('output')
    .filter(
      ({ address, file, syntax }) =>
        isImportsFile(file.path) && address.startsWith('output.import_') && syntax.items.length === 1,
    )
    .filter((declaration) => isOurs(analysis, module, declaration));
}

export function ourLookupsIn(analysis: Analysis, module: Module): Lookup[] {
  return lookupsIn(module).filter(({ block }) => isOurs(analysis, module, block));
}

/** We never write through a symlink, or to a file that other modules have too. */
function isOurs({ project }: Analysis, module: Module, declaration: Declaration<Block>): boolean {
  const { path, source } = declaration.file;
  const isShared = path !== source.path || project.sharersOf(path).length > 1;
  const isOffLimits = project.offLimits(module.dir, path.slice(module.dir.length + 1)) !== undefined;
  return !isShared && !isOffLimits && !source.isLossy && !hasComments(declaration);
}

export function scriptsIn({ snapshot, project }: Analysis, dir: string): Source[] {
  return snapshot.list(dir).flatMap(({ name, kind, isLink }) => {
    const isScript = kind === 'file' && !isLink && isStateScript(name) && !project.offLimits(dir, name);
    const source = isScript ? snapshot.original(pathIn(dir, name)) : undefined;
    return source instanceof Source && !source.isLossy ? source : [];
  });
}
