// Pieces of Terragrunt files, and the values that the units of a tree in memory give their module.
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { toJson } from '../../src/values/json.js';
import { timingOf } from '../../src/values/unknowns.js';

export const UNKNOWN = '(not known)';

/** A `terraform` block. `source` is code. */
export const deploying = (source = '"${get_repo_root()}/modules/m"', rest = '') =>
  `terraform {\n  source = ${source}\n${rest}}\n`;

/** `path` is code. */
export const including = (path = 'find_in_parent_folders("root.hcl")', rest = '', name = 'root') =>
  `include "${name}" {\n  path = ${path}\n${rest}\n}\n`;

/** `contents` is code. */
export const generating = (path, contents, rest = 'if_exists = "overwrite"', name = 'vars') =>
  `generate "${name}" {\n  path = "${path}"\n  contents = ${contents}\n${rest}\n}\n`;

export const extra = (body, commands = 'get_terraform_commands_that_need_vars()', name = 'vars') =>
  `extra_arguments "${name}" {\n  commands = ${commands}\n${body}\n}\n`;

export function analysed(files, options = {}) {
  const texts = Object.entries({ '.git/HEAD': '', ...files }).map(([path, text]) => [`/w/${path}`, text]);
  return new Analysis(new Snapshot(memoryReader(new Map(texts as any)), '/w', '/w'), options);
}

/** `var.x` and `var.y` of modules/m in each deployment, by its name. */
export function variablesOf(files, options = {}, type = 'any') {
  const variable = (name) => `variable "${name}" {\n${type && `type = ${type}`}\ndefault = null\n}\n`;
  const analysis = analysed({ 'modules/m/main.tf': variable('x') + variable('y'), ...files }, options);
  const instances = analysis.instancesOf(analysis.project.moduleAt('/w/modules/m')).filter((each) => each.deployment);
  const shown = (value) => (timingOf(value) ? UNKNOWN : toJson(value));
  return Object.fromEntries(
    instances.map((each) => [each.deployment.name, ['var.x', 'var.y'].map((name) => shown(each.valueOf(name)))]),
  );
}
