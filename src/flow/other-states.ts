// The code in other roots that reads a root's outputs out of its state.
import type { Analysis } from '../analysis/analysis.js';
import type { Root } from '../analysis/roots.js';
import { isSamePlace, placeNamedBy, placesOf, type StatePlace } from '../analysis/state-places.js';
import type { Unit } from '../analysis/terragrunt/unit.js';
import { isConfiguration } from '../model/file-names.js';
import { addTo } from '../model/groups.js';
import { parentOf, pathIn, resolvePath } from '../model/paths.js';
import type { Attribute } from '../tree/attribute.js';
import type { Block } from '../tree/block.js';
import type { Expression } from '../tree/expression.js';
import type { File } from '../tree/file.js';
import { IndirectReference } from '../tree/indirect-reference.js';
import type { Module } from '../tree/module.js';
import type { Reference } from '../tree/reference.js';
import { objectValue } from '../values/construct.js';
import { textOf } from '../values/convert.js';
import { attributeReadsAfter } from './attribute-reads.js';
import { instancesOf } from './iterations.js';

/** Code that reads, or may read, one output of some roots. */
export interface StateReader {
  /** A reference that names the output, the line of `mock_outputs` that stands in for it, or code that takes all outputs. */
  readonly node: Reference | Attribute | Expression;
  readonly takesAll: boolean;
  /** False if it may read the state of another root, in some deployment or in all. */
  readonly isCertain: boolean;
}

type Verdict = 'yes' | 'maybe' | 'no';

/** The attributes that hold the outputs, for each data source that reads a state. */
const OUTPUTS_OF: Readonly<Record<string, readonly string[]>> = {
  terraform_remote_state: ['outputs'],
  tfe_outputs: ['values', 'nonsensitive_values'],
};

/** The readers, anywhere in the work tree, of the output `name` of the roots that deploy these modules. */
export function readersInOtherStates(modules: readonly Module[], name: string): StateReader[] {
  const [first] = modules;
  const roots = modules.flatMap(({ analysis, model }) => analysis.roots.of(model));
  if (!first || roots.length === 0) return [];
  const units = roots.flatMap((root) => root.units ?? []);
  return [...throughDataSources(first, roots, name), ...readersOfUnits(first, units, name)];
}

function together(verdicts: readonly Verdict[]): Verdict {
  return verdicts.every((each) => each === 'no') ? 'no' : verdicts.every((each) => each === 'yes') ? 'yes' : 'maybe';
}

function throughDataSources({ analysis, session }: Module, roots: readonly Root[], name: string): StateReader[] {
  const ours = roots.flatMap((root) => placesOf(analysis, root));
  const rivals = [...analysis.roots.inside.values()]
    .filter((root) => root.module.block(`output.${name}`) && !roots.some(({ dir }) => dir === root.dir))
    .flatMap((root) => placesOf(analysis, root));
  const verdictOn = (place: StatePlace): Verdict => {
    const verdicts = ours.map((each) => isSamePlace(each, place));
    if (!verdicts.includes('yes')) return together(verdicts);
    return rivals.some((each) => isSamePlace(each, place) === 'yes') ? 'maybe' : 'yes';
  };
  const sources = modulesReadingStates(analysis).flatMap((module) => [
    ...session.moduleOf(module).find('data', { type: Object.keys(OUTPUTS_OF) }),
  ]);
  return sources.flatMap((source) => {
    const verdict = together(placesNamedBy(source).map(verdictOn));
    return verdict === 'no' ? [] : readersOfSource(source, name, verdict === 'yes');
  });
}

/** Outside the given folder, only the modules whose text has such a data source are parsed. */
function modulesReadingStates({ project, snapshot }: Analysis): Analysis['project']['modules'] {
  const mentionsOne = (dir: string): boolean =>
    snapshot
      .list(dir)
      .some(
        ({ name }) =>
          isConfiguration(name) && /terraform_remote_state|tfe_outputs/.test(snapshot.skim(pathIn(dir, name))),
      );
  return [
    ...project.modules,
    ...project.surroundings.modules.filter(mentionsOne).flatMap((dir) => project.moduleAt(dir) ?? []),
  ];
}

function placesNamedBy(source: Block): StatePlace[] {
  const deployed = instancesOf(source);
  const iterations =
    deployed.length > 0 ? deployed : instancesOf(source, [source.module.analysis.alone(source.module.model)]);
  return iterations.map((iteration) => {
    const [type, config, organization, workspace] = ['backend', 'config', 'organization', 'workspace'].map(
      (argument) => {
        const code = source.attribute(argument)?.value;
        return code && iteration.valueOf(code);
      },
    );
    if (source.type === 'terraform_remote_state')
      return placeNamedBy(type && textOf(type), config, iteration.instance.deployment?.dir);
    const workspaces = objectValue(workspace ? [['name', workspace]] : []);
    return placeNamedBy(
      'remote',
      objectValue([['workspaces', workspaces], ...(organization ? [['organization', organization] as const] : [])]),
      undefined,
    );
  });
}

function readersOfSource(source: Block, name: string, isCertain: boolean): StateReader[] {
  const references = source.references();
  const fallback = source.attribute('defaults')?.value.properties().filter({ name }) ?? [];
  return [
    ...(OUTPUTS_OF[source.type] ?? [])
      .flatMap((attribute) => [...references.to(attribute)])
      .flatMap((outputs) => readersOfOutputs(outputs, name, isCertain)),
    ...Array.from(fallback, (node) => ({ node, takesAll: false, isCertain })),
  ];
}

/** `outputs` reads the attribute that holds them all. */
function readersOfOutputs(outputs: Reference, name: string, isCertain: boolean): StateReader[] {
  const { reads, isWhole } = attributeReadsAfter(outputs);
  if (isWhole) return [{ node: outputs, takesAll: true, isCertain }];
  return reads
    .filter((read) => read.name === name)
    .map((read) => ({ node: new IndirectReference(outputs, read), takesAll: false, isCertain }));
}

/** A reader behind Terragrunt's `dependency`. */
export interface DependencyReader extends StateReader {
  /** The folders of the given units whose output it may read. */
  readonly dirs: ReadonlySet<string>;
}

/**
 * The readers of an output of some units. An included file may serve several units, whose dependencies of one name are
 * different units. `module` is any of the same run.
 */
export function readersOfUnits(module: Module, units: readonly Unit[], name: string): DependencyReader[] {
  const ours = new Set(units.map(({ dir }) => dir));
  if (ours.size === 0) return [];
  const targets = new Map<Reference | Block, (string | undefined)[]>();
  for (const unit of module.analysis.roots.terragrunt.all) {
    const files = unit.configs.map(({ source }) => module.otherFile(source, 'terragrunt'));
    for (const [label, target] of dependenciesOf(unit))
      for (const holder of files.flatMap((file) => usesOfDependency(file, label))) addTo(targets, holder, target);
  }
  return [...targets].flatMap(([holder, found]) => {
    const verdict = together(found.map((dir) => (dir === undefined ? 'maybe' : ours.has(dir) ? 'yes' : 'no')));
    if (verdict === 'no') return [];
    const dirs = found.includes(undefined) ? ours : new Set([...ours].filter((dir) => found.includes(dir)));
    return readersInUnit(holder, name).map((reader) => ({ ...reader, dirs, isCertain: verdict === 'yes' }));
  });
}

/** The folder that each `dependency` of a unit names, if that is known. A later block overrides an included one. */
function dependenciesOf(unit: Unit): Map<string, string | undefined> {
  const targets = new Map<string, string | undefined>();
  for (const config of unit.configs.toSorted(
    (a, b) => Number(a.source.path === unit.path) - Number(b.source.path === unit.path),
  )) {
    for (const block of config.blocks('dependency')) {
      const setting = config.setting('config_path', block);
      const path = setting && textOf(setting.value);
      const target = path === undefined ? undefined : resolvePath(unit.dir, path);
      const isFile = target?.endsWith('.hcl') && !unit.snapshot.has(target, 'terragrunt.hcl');
      if (setting) targets.set(block.labels[0]?.value ?? '', target && isFile ? parentOf(target) : target);
    }
  }
  return targets;
}

function usesOfDependency(file: File, label: string): (Reference | Block)[] {
  return [
    ...file.find('reference', { address: `dependency.${label}` }),
    ...file.find('block', { keyword: 'dependency', name: label }),
  ];
}

function readersInUnit(use: Reference | Block, name: string): Omit<StateReader, 'isCertain'>[] {
  if (use.kind === 'block')
    return Array.from(use.attribute('mock_outputs')?.value.properties().filter({ name }) ?? [], (node) => ({
      node,
      takesAll: false,
    }));
  if (use.attribute === undefined) return [{ node: use, takesAll: true }];
  return use.attribute === 'outputs' ? readersOfOutputs(use, name, true) : [];
}
