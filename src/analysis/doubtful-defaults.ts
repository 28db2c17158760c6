// The signs that something out of sight may override the defaults of a root's variables.
import { posix } from 'node:path';
import { isSampleVariableFile, isVariableFile } from '../model/file-names.js';
import { parentOf, pathIn } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { backendOf } from './backend.js';
import type { Deployment, RootSetting } from './deployment.js';
import { isSensitive } from './variables.js';

/** Why no default of a deployment is evidence of what is deployed, as a clause. */
export function whyDefaultsAreDoubtful(
  deployment: Deployment,
  { project, options, root, unit, hasVariableFile, hasState }: RootSetting,
): string | undefined {
  const { module } = root;
  const unset = deployment.unset.find((address) => !isSensitive(module, address));
  if (unset !== undefined) return `${unset} is required and has no value here`;
  const backend = unit?.backend ?? module.backend;
  if (backend === 'cloud' || backend === 'remote') return 'a remote workspace has variables of its own';
  if (backend !== undefined && backend !== 'local' && !unit && !hasVariableFile)
    return `the root has the ${backend} backend and no variable file`;
  if (
    backend === 'local' &&
    !unit &&
    !hasVariableFile &&
    backendOf(project, root, options.environment ?? {}).whyOneOfSeveral
  )
    return 'the root has a backend that is completed at init, and no variable file';
  if (deployment.state || deployment.environment.isNamed) return undefined;
  // An ignored file may have been committed all the same. Beside a state, it shows that the root is deployed from here.
  const isDeployedFromHere = hasState && deployment.variableFiles.some((file) => project.gitIgnore.ignoresFile(file));
  if (isDeployedFromHere || !mayLackIgnoredFile(project, root.dir)) return undefined;
  return `git ignores variable files, and there is no state ${hasState ? 'of this environment ' : ''}here`;
}

/** The same for one variable. People copy a sample and fill it in, so what it sets is likely set in a file that we lack. */
export function whyDefaultIsDoubtful(
  deployment: Deployment,
  { project: { snapshot }, root }: RootSetting,
  address: string,
): string | undefined {
  if (deployment.state || deployment.environment.isNamed || deployment.variableFiles.length > 0) return undefined;
  const assignment = new RegExp(String.raw`^\W*${address.slice('var.'.length)}"?\s*[=:]`, 'm');
  const sample = snapshot
    .list(root.dir)
    .find(({ name }) => isSampleVariableFile(name) && assignment.test(snapshot.skim(pathIn(root.dir, name))));
  return sample && `${sample.name} shows that a variable file sets it`;
}

/** Terragrunt writes this file for debugging, and Terraform never reads it. */
const DEBUG_FILE = 'terragrunt-debug.tfvars.json';

export function mayLackIgnoredFile({ gitIgnore, snapshot }: Project, dir: string): boolean {
  const isMissing = (path: string): boolean => {
    const name = posix.basename(path);
    return (
      isVariableFile(name) && !isSampleVariableFile(name) && name !== DEBUG_FILE && !snapshot.has(parentOf(path), name)
    );
  };
  // A rule such as `terraform.*` ignores a variable file without naming one.
  const usual = pathIn(dir, 'terraform.tfvars');
  return gitIgnore.samplesIn(dir).some(isMissing) || (isMissing(usual) && gitIgnore.ignoresFile(usual));
}
