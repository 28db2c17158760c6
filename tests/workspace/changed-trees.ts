// A repository in which each file has a few forms, between which a change can reach other folders in every known way.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { defineTransform } from '../../src/index.js';

/** A finding wherever an `input` has the value `bad`, so that the findings follow the values. */
export const badInput = defineTransform({
  name: 'bad-input',
  summary: 'An input is bad',
  select: (module) =>
    [...module.find('attribute', { name: 'input' })].filter(({ value }) =>
      value.evaluate().some((each) => JSON.stringify(each.value)?.includes('bad')),
    ),
  rewrite: (site) => site.value.replaceWith('"good"'),
});

export const BACKEND = 'terraform {\n  backend "local" {}\n}\n';
export const reads = (code) => `resource "terraform_data" "reads" {\n  input = ${code}\n}\n`;
const NAMES = 'variable "names" {\n  type    = list(string)\n  default = ["a"]\n}\n';
const COUNTED = `${NAMES}resource "terraform_data" "each" {\n  count = length(var.names)\n  input = var.names[count.index]\n}\n`;
const call = (name, source, names = '["a"]') => `module "${name}" {\n  source = ${source}\n  names  = ${names}\n}\n`;
const output = (value) => `${NAMES}output "names" {\n  value = ${value}\n}\n`;
const unit = (source, more = '') =>
  `include {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "${source}"\n}\n${more}`;
const link = (to) => ({ to });
const VALUES = ['names = ["a"]\n', 'names = ["bad"]\n'];
const [ITEMS, LEAF] = ['"../modules/items"', '"../modules/leaf"'];

/** The first form of each file is the plain one. Undefined stands for no file. */
export const FORMS = {
  'README.md': ['a', 'b'],
  '.gitignore': [undefined, '*.log\n', '*.auto.tfvars.json\n'],
  'other/main.tf': [BACKEND + COUNTED],
  'other/terraform.tfvars': [...VALUES, undefined, '{'],
  'prod/main.tf': [
    BACKEND + call('items', ITEMS),
    BACKEND + call('items', ITEMS, '["bad"]'),
    BACKEND,
    undefined,
    call('items', ITEMS),
    `${BACKEND}variable "which" {}\n${call('items', '"../modules/${var.which}"')}`,
    `${BACKEND}locals {\n  which = "leaf"\n}\n${call('items', '"../modules/${local.which}"', '["bad"]')}`,
    BACKEND + call('items', '"git::https://example.com/x.git//modules/leaf"'),
    `${call('items', ITEMS)}{`,
  ],
  'chain/main.tf': [
    BACKEND +
      call('names', '"../modules/names"') +
      call('leaf', LEAF, 'module.names.names') +
      reads('module.names.names'),
  ],
  'modules/items/main.tf': [COUNTED, COUNTED + call('leaf', '"../leaf"', 'var.names'), undefined],
  'modules/leaf/main.tf': [COUNTED],
  'modules/names/main.tf': [
    output('["a"]'),
    output('["bad"]'),
    output('yamldecode(file("${path.module}/../../data/names.yaml"))'),
    undefined,
  ],
  'data/names.yaml': ['[a]', '[bad]', undefined],
  'data/bad.json': [undefined, '{}'],
  'files/main.tf': [
    BACKEND + reads('[for name in ["names"] : file("../data/${name}.yaml")]'),
    BACKEND + reads('fileset("${path.module}/../data", "*.json")'),
    BACKEND + reads('fileexists("../data/names.yaml") ? "a" : "bad"'),
  ],
  'envs/a/main.tf': [BACKEND + COUNTED, undefined],
  'envs/b/main.tf': [BACKEND + COUNTED],
  'envs/vars/a.tfvars': [...VALUES, undefined],
  'envs/b/env/x.tfvars': [undefined, ...VALUES],
  'envs/.terraform-version': [undefined, '0.12.31\n'],
  'common/shared.tf': [reads('"a"'), COUNTED, reads('"bad"'), undefined],
  'common/values.tfvars': VALUES,
  'left/main.tf': [BACKEND],
  'left/shared.tf': [link('../common/shared.tf'), undefined, link('../modules/leaf/main.tf')],
  'left/terraform.tfvars': [link('../common/values.tfvars'), ...VALUES],
  'right/main.tf': [BACKEND, `${BACKEND}# An edit.\n`],
  'right/shared.tf': [link('../left/shared.tf'), link('../common/shared.tf'), undefined],
  'right/terraform.tfvars': VALUES,
  'live/root.hcl': [
    'inputs = {\n  names = ["a"]\n}\n',
    'inputs = {\n  names = ["bad"]\n}\n',
    'inputs = {\n  names = yamldecode(file("../../data/names.yaml"))\n}\n',
  ],
  'live/app/terragrunt.hcl': [unit('../../modules/unit'), unit('../../modules/leaf'), undefined],
  'live/app/x.auto.tfvars': [undefined, ...VALUES],
  'live/web/terragrunt.hcl': [unit('../../modules/web', 'dependency "app" {\n  config_path = "../app"\n}\n')],
  'modules/unit/main.tf': [COUNTED],
  'modules/web/main.tf': [COUNTED],
};

/** Writes the file in one of its forms, or with a text of its own. */
export function put(path: string, form: number | string) {
  const content = typeof form === 'string' ? form : FORMS[path][form];
  rmSync(path, { force: true });
  if (content === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  if (typeof content === 'string') writeFileSync(path, content);
  else symlinkSync(content.to, path);
}
