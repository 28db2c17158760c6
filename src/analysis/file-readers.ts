// Who reads a variable file or a Terragrunt file. Unlike a module's own files, these may lie anywhere.
import { isVariableFile, STACK_FILE } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { parentOf, pathIn } from '../model/paths.js';
import type { Analysis } from './analysis.js';
import type { Deployment } from './deployment.js';
import { type DeploymentOptions, listOf, variableFlagsOf } from './options.js';
import type { Unit } from './terragrunt/unit.js';

const deploymentsByFile = new WeakMap<Analysis, Map<string, Deployment[]>>();
const unitsByFile = new WeakMap<Analysis, Map<string, Unit[]>>();

/** The deployments in the given folder that read the variable file at a real path. */
export function deploymentsReading(analysis: Analysis, path: string): readonly Deployment[] {
  const index = cached(deploymentsByFile, analysis, () => {
    const readers = new Map<string, Deployment[]>();
    for (const root of analysis.roots.inside.values())
      for (const each of analysis.deploymentsOf(root))
        for (const file of each.variableFiles) addTo(readers, analysis.snapshot.resolve(file), each);
    return readers;
  });
  return index.get(path) ?? [];
}

/** The flags that may give a variable file to any root, wherever the file lies. */
export function flagsNamingFiles(options: DeploymentOptions): string[] {
  const { environment = {} } = options;
  const added = Object.keys(environment).filter((name) => name.startsWith('TF_CLI_ARGS'));
  return [
    ...variableFlagsOf(options).flatMap((flag) => ('file' in flag ? flag.file : [])),
    ...listOf(options.env),
    ...added.flatMap((name) => environment[name] ?? []),
  ];
}

const linkedFiles = new WeakMap<Analysis, ReadonlySet<string>>();
const unitsPassingFiles = new WeakMap<Analysis, ReadonlySet<Unit>>();

/**
 * The only modules whose roots may read a variable file that lies in a module's folder: that one, and those that
 * Terragrunt deploys. Undefined for any other file, or if a flag or a symlink may give it to others.
 */
export function possibleReadersOf(analysis: Analysis, path: string): Module[] | undefined {
  const { project, snapshot, roots, options } = analysis;
  const dir = parentOf(path);
  const owner = isVariableFile(path) && !dir.endsWith('/tests') ? project.moduleAt(dir) : undefined;
  if (!owner || flagsNamingFiles(options).length > 0) return undefined;
  const linked = cached(linkedFiles, analysis, () => {
    const files = [...project.inside.variableFiles, ...project.surroundings.variableFiles];
    return new Set(files.flatMap((each) => (snapshot.resolve(each) === each ? [] : snapshot.resolve(each))));
  });
  if (linked.has(path)) return undefined;
  const { all } = roots.terragrunt;
  const passing = cached(unitsPassingFiles, analysis, () => new Set(all.filter((unit) => unit.passesVariableFiles)));
  const units = all.filter((unit) => unit.filesDir === dir || passing.has(unit));
  return [...new Set([owner, ...units.flatMap((unit) => unit.module ?? [])])];
}

/** The Terragrunt units that have, include or read the file at a real path, or that it generates. */
export function unitsReading(analysis: Analysis, path: string): readonly Unit[] {
  const index = cached(unitsByFile, analysis, () => {
    const readers = new Map<string, Unit[]>();
    for (const unit of analysis.roots.terragrunt.all) {
      const stack = unit.stackDir === undefined ? [] : [pathIn(unit.stackDir, STACK_FILE)];
      const files = [...unit.configs.map(({ source }) => source.path), ...unit.filesNamed, ...unit.filesRead, ...stack];
      for (const file of new Set(files.map((each) => analysis.snapshot.resolve(each)))) addTo(readers, file, unit);
    }
    return readers;
  });
  return index.get(path) ?? [];
}
