// Trees in memory in which `init` or Terragrunt has run.
import { createHash } from 'node:crypto';

export const SOURCE = 'git::https://example.com/naming.git?ref=v1';

/** A module whose output `names` is this list, with the variable `prefix` before each. */
export const naming = (...names) => `variable "prefix" {
  default = ""
}
output "names" {
  value = [for name in ${JSON.stringify(names)} : "\${var.prefix}\${name}"]
}
`;

/** A call of such a module, and a block that counts its names. */
export const counting = (source = SOURCE, more = '') => `module "naming" {
  source = "${source}"
${more}}
resource "terraform_data" "item" {
  count = length(module.naming.names)
  input = module.naming.names[count.index]
}
`;

/** The files that `init` leaves in `dir`. Each module is a source and its files, by its key. */
export function installed(dir, modules, dataFolder = '.terraform') {
  const files = {};
  const records = Object.entries<any>(modules).map(([key, { source, version, subfolder = '', code }]) => {
    const folder = `${dataFolder}/modules/${key}`;
    for (const [name, text] of Object.entries(typeof code === 'string' ? { 'main.tf': code } : code))
      files[`${dir}${folder}/${name}`] = text;
    return { Key: key, Source: source, Version: version, Dir: folder + subfolder };
  });
  const manifest = JSON.stringify({ Modules: [{ Key: '', Source: '', Dir: '.' }, ...records] });
  return { ...files, [`${dir}${dataFolder}/modules/modules.json`]: manifest };
}

const hash = (text) => createHash('sha1').update(text).digest('base64url');

/** The folder, from the top of the tree, into which Terragrunt fetches a URL for a unit. */
export const cacheOf = (unit, url) => `${unit}/.terragrunt-cache/${hash(`/w/${unit}`)}/${hash(url)}/`;

export function fetched(unit, url, query, files) {
  const all = Object.entries({ ...files, '.terragrunt-source-version': hash(query) });
  return Object.fromEntries(all.map(([name, text]) => [cacheOf(unit, url) + name, text]));
}
