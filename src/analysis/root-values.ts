import { automaticVariableFiles } from '../model/file-names.js';
import type { Snapshot } from '../model/snapshot.js';
import { cliArgumentSources, fileNamedBy, forPlanAndApply } from './command-line.js';
import type { Root } from './roots.js';
import { unitValues } from './terragrunt/values.js';
import {
  type EnvironmentVariables,
  layered,
  prefixedVariables,
  type ValueSource,
  variableFile,
} from './value-sources.js';

/** The values that a root gets when no flag is typed. */
export function valuesWithoutFlags(snapshot: Snapshot, root: Root, environment: EnvironmentVariables): ValueSource {
  if (root.unit) return unitValues(root.unit, environment);
  const automatic = automaticVariableFiles(snapshot.list(root.dir).map(({ name }) => name));
  return layered([
    prefixedVariables(environment),
    ...automatic.map((name) => variableFile(snapshot, snapshot.resolve(name, root.dir))),
    forPlanAndApply((command) =>
      cliArgumentSources(environment, command, (path, variable) => fileNamedBy(snapshot, root.dir, path, variable)),
    ),
  ]);
}
