import type { Analysis } from '../../analysis/analysis.js';
import { topModulesOf } from '../../analysis/moved-blocks.js';
import type { FileWrite } from '../../model/file-write.js';
import { addTo, cached } from '../../model/groups.js';
import type { Declaration, Module } from '../../model/module.js';
import { addressesIn } from '../../model/references.js';
import type { Block, Node } from '../../syntax/ast.js';
import { walk } from '../../syntax/walk.js';
import { literalKey } from '../../values/address.js';
import { otherFormatRefusal } from '../format-line.js';
import { lineOf, type OneTimeResult, type Verdict, withoutBlocks } from '../one-time-files.js';
import { Holder } from './holder.js';
import { idOutputsIn, type Leftover, leftoversIn, ourLookupsIn, scriptsIn } from './leftovers.js';

/** Deletes the one-time blocks and scripts that state shows every deployment has applied. */
export function cleanUp(analysis: Analysis): OneTimeResult {
  const { project, roots, remote } = analysis;
  const holders = new Map<string, Holder>();
  const holderAt = (dir: string): Holder => cached(holders, dir, () => new Holder(analysis, dir));
  const verdicts: Verdict[] = [];
  const gone: Declaration<Block>[] = [];
  const judge = (
    module: Module,
    address: string,
    blocks: readonly Declaration<Block>[],
    leftovers: readonly Leftover[],
  ): void => {
    const first = blocks[0] as Declaration<Block>;
    const refusal =
      otherFormatRefusal(analysis.snapshot, first.file.path) ?? holderAt(module.dir).whyBlocksStay(leftovers);
    verdicts.push({ address, path: first.file.path, line: lineOf(first), refusal });
    if (!refusal) for (const block of blocks) gone.push(block);
  };

  for (const module of project.modules) {
    // The blocks of one resource go together, so that a file never holds half of a change.
    const sites = new Map<string, Leftover[]>();
    for (const each of leftoversIn(analysis, module))
      addTo(sites, `${each.declaration.file.path} ${each.address}`, each);
    for (const site of sites.values())
      judge(
        module,
        (site[0] as Leftover).address,
        site.map(({ declaration }) => declaration),
        site,
      );
  }

  // An output may be read by one further up, so they go from the roots down.
  let outputs = project.modules.flatMap((module) =>
    idOutputsIn(analysis, module).map((output) => ({ module, output })),
  );
  for (let count = Infinity; outputs.length < count; ) {
    count = outputs.length;
    const skipped = new Set<Node>(gone.map(({ syntax }) => syntax));
    const read = new Map<Module, Set<string>>();
    outputs = outputs.filter(({ module, output }) => {
      const names = cached(read, module, () => namesReadAround(analysis, module, skipped));
      if (names.has(output.address.slice('output.'.length))) return true;
      judge(module, output.address, [output], []);
      return false;
    });
  }

  for (const module of project.modules) {
    // One lookup reads another, so they go in turn.
    let lookups = ourLookupsIn(analysis, module);
    for (let count = Infinity; lookups.length > 0 && lookups.length < count; ) {
      count = lookups.length;
      const read = addressesReadIn(analysis, module, new Set(gone.map(({ syntax }) => syntax)));
      const unread = lookups.filter(({ addresses }) => !addresses.some((address) => read.has(address)));
      for (const { block } of unread) gone.push(block);
      lookups = lookups.filter((each) => !unread.includes(each));
    }
  }

  const scripts: FileWrite[] = [];
  const folders = [...project.modules, ...roots.inside.values(), ...remote.units].map(({ dir }) => dir);
  for (const dir of new Set(folders)) {
    for (const source of scriptsIn(analysis, dir)) {
      const refusal = holderAt(dir).whyScriptStays(source);
      verdicts.push({ address: '', path: source.path, refusal });
      if (!refusal) scripts.push({ path: source.path, before: source.text, after: undefined, executable: true });
    }
  }

  return {
    command: 'clean',
    verdicts,
    files: [...withoutBlocks(gone), ...scripts],
    holders: [...holders.keys()],
  };
}

/** Every attribute name that a module's callers and tests read of anything, which includes the outputs that they read. */
function namesReadAround({ project, roots }: Analysis, module: Module, skipped: ReadonlySet<Node>): Set<string> {
  const callers = project.callersOf(module).map(({ caller }) => caller);
  const overlays = callers.flatMap((caller) => roots.of(caller).flatMap((root) => topModulesOf(project, root)));
  const files = [...new Set([...callers, ...overlays])].flatMap((each) => each.files);
  const names = new Set<string>();
  for (const { source } of [...files, ...module.files.filter(({ role }) => role === 'test')]) {
    walk(source.file, (node) => {
      if (node.kind === 'attribute-step') names.add(node.name);
      if (node.kind === 'index-step') names.add(String(literalKey(node.key)));
      return !skipped.has(node);
    });
  }
  return names;
}

/** What the blocks of a module read, with its tests and the files that Terragrunt units lay over it. */
function addressesReadIn({ project, roots }: Analysis, module: Module, skipped: ReadonlySet<Node>): Set<string> {
  const modules = new Set([module, ...roots.of(module).flatMap((root) => topModulesOf(project, root))]);
  const blocks = [...modules].flatMap(({ files }) => files.flatMap(({ source }) => source.file.items));
  return new Set(blocks.flatMap((block) => (skipped.has(block) ? [] : [...addressesIn(block)])));
}
