import type { Analysis } from '../analysis/analysis.js';
import { parentOf } from '../model/paths.js';
import { newFaultIn } from '../model/validity.js';
import { TransformError } from './transform.js';

/** Throws TransformError if some steps have made code that parses, and that Terraform would reject. */
export function requireValidResult(before: Analysis, after: Analysis, transforms: readonly string[]): void {
  const { project, snapshot } = after;
  const changed = [...snapshot.rewritten.keys()].flatMap((path) =>
    [project.moduleAt(parentOf(path)) ?? [], project.sharersOf(path)].flat(),
  );
  const modules = new Set(
    [...new Set(changed)].flatMap((module) => [module, ...project.callersOf(module).map(({ caller }) => caller)]),
  );
  const fault = newFaultIn(project, [...modules], before.project);
  if (!fault) return;
  const where = `${snapshot.display(fault.file.path)}:${fault.file.source.positionOf(fault.at.start).line}`;
  throw new TransformError(transforms.join(' or '), where, `Terraform would reject the result: ${fault.text}.`);
}
