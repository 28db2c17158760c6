import { openWorkspace } from 'tf-codemod';

/** Runs a step on some texts, and gives each site's outcome and the files that it would write. */
export async function run(files, step, options = {}) {
  const migration = await (await openWorkspace(files, { allCallersHere: true, ...options })).migrate([step]);
  return {
    outcome: migration.sites.map((site) => (site.status === 'skipped' ? site.code : site.status)).join(),
    sites: migration.sites,
    files: Object.fromEntries(migration.files.map(({ path, text }) => [path, text])),
  };
}

export const data = (name, body = '') => `resource "terraform_data" "${name}" {\n${body && `  ${body}\n`}}\n`;

export const call = (name, body = '', source = './m') =>
  `module "${name}" {\n  source = "${source}"\n${body && `  ${body}\n`}}\n`;

export const output = (name, value) => `output "${name}" {\n  value = ${value}\n}\n`;

export const requires = (version) => `terraform {\n  required_version = "${version}"\n}\n`;

export const backend = (key) => `terraform {\n  backend "s3" {\n    bucket = "b"\n    key    = "${key}"\n  }\n}\n`;
