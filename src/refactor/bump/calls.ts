// All that fetches a module by its source: `module` blocks, the runs of tests, Terragrunt units and the blocks of stacks.
import { Evaluation, TerragruntConfig } from '../../analysis/terragrunt/config.js';
import { Disk } from '../../analysis/terragrunt/disk.js';
import type { Unit } from '../../analysis/terragrunt/unit.js';
import { looseFile, type Scoped } from '../../flow/written-code.js';
import { readSource } from '../../model/module.js';
import { parentOf } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Module } from '../../tree/module.js';
import { topLevelBlocks } from '../../tree/modules.js';
import type { Node } from '../../tree/node.js';
import type { Session } from '../../tree/session.js';

export interface Call {
  readonly kind: 'module' | 'run' | 'unit' | 'stack';
  /** What the report names. */
  readonly site: Node;
  /** The blocks that hold its arguments: several with override files and `.tofu` twins, and none for a unit. */
  readonly blocks: readonly Block[];
  /** Each `source` that may count. */
  readonly sources: readonly Scoped<Attribute>[];
  readonly unit?: Unit;
}

/** Units come from the whole work tree, since one outside the given folder may share a file with one inside. */
export function callsIn(session: Session): Call[] {
  const { roots, project } = session.analysis;
  for (const { path } of roots.terragrunt.unreadableInside) session.wanted.files.add(path);
  return [
    ...session.modules.flatMap((module) => [...moduleCalls(module), ...testRuns(module)]),
    ...roots.terragrunt.all.flatMap((unit) => unitCall(session, unit) ?? []),
    ...project.inside.stackFiles.flatMap((path) => stackBlocks(session, path)),
  ];
}

function callOf(kind: Call['kind'], blocks: readonly Block[], config?: TerragruntConfig): Call {
  const sources = blocks.flatMap((block) => block.attribute('source') ?? []).map((node) => ({ node, config }));
  return { kind, site: blocks[0] as Block, blocks, sources };
}

function moduleCalls(module: Module): Call[] {
  const blocks = topLevelBlocks(module, 'module');
  return [...new Set(blocks.map(({ address }) => address))].map((address) =>
    callOf(
      'module',
      module.model.declarations(address).map((each) => module.nodeOf<Block>(each)),
    ),
  );
}

function testRuns(module: Module): Call[] {
  const runs = [...module.testFiles()].flatMap((file) => [...file.find('block', { keyword: 'run' })]);
  return runs.flatMap((run) => [...run.blocks('module')]).map((block) => callOf('run', [block]));
}

function unitCall(session: Session, unit: Unit): Call | undefined {
  const own = unit.configs.find(({ source }) => source.path === unit.path);
  if (!own) return undefined;
  const sources = unit.variants.flatMap(({ settings }) => {
    const place = settings.source.setting?.place;
    const config = settings.layers.findLast((layer) => layer.config.source === place?.source)?.config;
    const blocks = config ? [...looseFile(session, config.source).find('block', { keyword: 'terraform' })] : [];
    return blocks.flatMap((block) => block.attribute('source') ?? []).map((node) => ({ node, config }));
  });
  const file = looseFile(session, own.source);
  return {
    kind: 'unit',
    site: file.find('block', { keyword: 'terraform' }).first() ?? file,
    blocks: [],
    sources,
    unit,
  };
}

function stackBlocks(session: Session, path: string): Call[] {
  const { snapshot, project, options, roots } = session.analysis;
  const source = readSource(snapshot, path);
  if (!(source instanceof Source) || roots.terragrunt.isCopiedFile(path)) return [];
  const dir = parentOf(path);
  const evaluation = new Evaluation(new Disk(project, options), dir, true);
  const config = new TerragruntConfig(evaluation, source, { path, dir, hasIncludes: false });
  const blocks = looseFile(session, source).find('block', { keyword: ['unit', 'stack'] });
  return [...blocks].map((block) => callOf('stack', [block], config));
}
