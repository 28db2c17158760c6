// Which program runs a deployment when --terraform does not say.
import type { Analysis } from './analysis.js';
import { backendBlock } from './backend.js';
import type { Deployment } from './deployment.js';
import { attributeIn, blocksIn } from '../model/body.js';
import { type Module, readSource } from '../model/module.js';
import { ancestorsOf, pathIn } from '../model/paths.js';
import { addressesIn } from '../model/references.js';
import type { Block } from '../syntax/ast.js';
import { Source } from '../syntax/source.js';

export const DEFAULT_PROGRAM = 'terraform';

/** A command as --terraform takes it. `typed` is that flag. For a unit, `terragrunt` leaves the choice to Terragrunt. */
export function programOf(analysis: Analysis, deployment: Deployment, typed: string | undefined): string {
  if (typed !== undefined) return typed;
  const { unit } = deployment;
  if (unit && (unit.terraformBinary !== undefined || analysis.options.environment?.TG_TF_PATH)) return 'terragrunt';
  if (needsOpenTofu(analysis, deployment.root.module)) return 'tofu';
  return programLastUsed(analysis, deployment.dir) ?? (unit ? 'terragrunt' : DEFAULT_PROGRAM);
}

function encryptionBlocks(module: Module): Block[] {
  return module.blocks('terraform').flatMap(({ syntax }) => blocksIn(syntax, 'encryption'));
}

/** Whether variables are needed before anything is planned, by `init`, `state pull` and `show` too. */
export function readsVariablesEarly({ project }: Analysis, top: Module): boolean {
  const sources = [...project.withCallees(top)].flatMap((module) =>
    module
      .blocks('module')
      .flatMap(({ syntax }) => ['source', 'version'].flatMap((name) => attributeIn(syntax, name) ?? [])),
  );
  const early = [backendBlock(top) ?? [], encryptionBlocks(top), sources].flat();
  return early.some((node) => [...addressesIn(node)].some((address) => /^(var|local)\./.test(address)));
}

function needsOpenTofu({ project, options }: Analysis, top: Module): boolean {
  if (encryptionBlocks(top).length > 0 || options.environment?.TF_ENCRYPTION) return true;
  const backend = backendBlock(top);
  if (backend && addressesIn(backend).size > 0) return true;
  return [...project.withCallees(top)].some((module) => {
    const paths = new Set(module.files.flatMap(({ path, role }) => (role === 'test' ? [] : path)));
    const lifecycles = ['resource', 'data', 'module']
      .flatMap((type) => module.blocks(type))
      .flatMap(({ syntax }) => blocksIn(syntax, 'lifecycle'));
    return (
      [...paths].some((path) => !paths.has(path.replace(/\.tofu(?=(\.json)?$)/, '.tf'))) ||
      lifecycles.some((lifecycle) => attributeIn(lifecycle, 'enabled')) ||
      module.blocks('provider').some(({ syntax }) => attributeIn(syntax, 'for_each'))
    );
  });
}

/** Each program locks providers under the name of its own registry, and has a version file of its own. */
export function programLastUsed({ snapshot }: Analysis, dir: string): string | undefined {
  const lock = readSource(snapshot, pathIn(dir, '.terraform.lock.hcl'));
  const hosts = (lock instanceof Source ? blocksIn(lock.file, 'provider') : []).map(
    ({ labels }) => labels[0]?.value.split('/')[0],
  );
  if (hosts.includes('registry.opentofu.org')) return 'tofu';
  if (hosts.includes('registry.terraform.io')) return 'terraform';
  for (const folder of ancestorsOf(dir)) {
    if (snapshot.has(folder, '.terraform-version')) return 'terraform';
    if (snapshot.has(folder, '.opentofu-version')) return 'tofu';
  }
  return undefined;
}
