import type { Analysis } from '../analysis/analysis.js';
import { topModulesOf } from '../analysis/moved-blocks.js';
import { blocksIn, stringIn } from '../model/body.js';
import { isLocalSource, localFolder } from '../model/calls.js';
import { addTo, cached } from '../model/groups.js';
import type { Module, ModuleFile } from '../model/module.js';
import type { Project } from '../model/project.js';
import { forEachReference, type ReferenceNode, rootOf, rootOfAddress, stepsOf, targetOf } from '../model/references.js';
import type { Block, Item, Node } from '../syntax/ast.js';

export interface Reader {
  readonly file: ModuleFile;
  readonly syntax: Node;
}

type Found = Reader & { readonly reference: ReferenceNode };

/** The references in some code, in source order. Most are to variables, which few ask for, so each first name is indexed apart. */
export class ReferenceIndex {
  readonly #byRoot = new Map<string, Found[]>();
  readonly #byAddress = new Map<string, Found[]>();

  constructor(readers: readonly Reader[]) {
    for (const { file, syntax: reader } of readers) {
      forEachReference(reader, (reference, root, syntax) => {
        const first = root === 'resource' ? rootOfAddress(targetOf(root, stepsOf(reference)).address) : root;
        addTo(this.#byRoot, first, { file, syntax, reference });
      });
    }
  }

  to(address: string): readonly Found[] {
    const root = rootOfAddress(address);
    for (const found of this.#byRoot.get(root) ?? [])
      addTo(this.#byAddress, targetOf(rootOf(found.reference) as string, stepsOf(found.reference)).address, found);
    this.#byRoot.delete(root);
    return this.#byAddress.get(address) ?? [];
  }
}

const testsByFolder = new WeakMap<Project, Map<string, Reader[]>>();

/** The code whose references are to a module's declarations: its files, its units' files, and the tests that run it. */
export function readersOf(analysis: Analysis, module: Module): Reader[] {
  const { project, roots } = analysis;
  const modules = new Set([module, ...roots.of(module).flatMap((root) => topModulesOf(project, root))]);
  const files = [...modules].flatMap((each) => each.files.filter(({ role }) => role !== 'test'));
  // The addresses in `moved` and `removed` blocks are history, and must not follow a rewrite.
  const isCurrent = (item: Item): boolean =>
    item.kind !== 'block' || (item.type !== 'moved' && item.type !== 'removed');
  const readers: Reader[] = [];
  for (const file of files)
    for (const syntax of file.source.file.items) if (isCurrent(syntax)) readers.push({ file, syntax });
  return readers.concat(testsOf(project, module));
}

/** The `run` blocks that test a module as their top one. */
export function testRunsOf(project: Project, module: Module): Reader[] {
  return testsOf(project, module).filter(({ syntax }) => syntax.kind === 'block' && syntax.type === 'run');
}

function testsOf(project: Project, module: Module): readonly Reader[] {
  return cached(testsByFolder, project, () => indexTests(project)).get(module.dir) ?? [];
}

/** A `run` block tests one module. An override outside any, in the file or in a mock file that it loads, holds for each run. */
function indexTests(project: Project): Map<string, Reader[]> {
  const index = new Map<string, Reader[]>();
  for (const module of project.modulesWithTests) {
    const testedBy = (runs: readonly Block[]): Set<string> =>
      new Set(runs.length === 0 ? [module.dir] : runs.flatMap((run) => folderTestedBy(project, module, run) ?? []));
    for (const file of module.files.filter(({ role }) => role === 'test')) {
      const byAllRuns = testedBy((file.loadedBy ?? [file]).flatMap(({ source }) => blocksIn(source.file, 'run')));
      for (const syntax of file.source.file.items) {
        const isRun = syntax.kind === 'block' && syntax.type === 'run';
        const overrides = syntax.kind === 'block' && /^(mock_provider$|override_)/.test(syntax.type);
        for (const dir of overrides ? byAllRuns : testedBy(isRun ? [syntax] : [])) addTo(index, dir, { file, syntax });
      }
    }
  }
  return index;
}

/** The module that a `run` block names, and otherwise the one that has the file. Undefined for a remote one. */
function folderTestedBy({ snapshot }: Project, owner: Module, run: Block): string | undefined {
  const [module] = blocksIn(run, 'module');
  const source = module && stringIn(module, 'source');
  if (source === undefined) return owner.dir;
  return isLocalSource(source) ? localFolder(snapshot, owner.dir, source) : undefined;
}
