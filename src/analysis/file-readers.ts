// Who reads a variable file or a Terragrunt file. Unlike a module's own files, these may lie anywhere.
import { STACK_FILE } from '../model/file-names.js';
import { addTo, cached } from '../model/groups.js';
import { pathIn } from '../model/paths.js';
import type { Analysis } from './analysis.js';
import type { Deployment } from './deployment.js';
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
