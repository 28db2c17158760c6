// Small trees in memory, and what count-to-for-each makes of them.
import { countToForEach } from 'tf-codemod/transforms';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { Workspace } from '../../src/workspace/workspace.js';

export const NAMES = `variable "names" {
  type    = list(string)
  default = ["a", "b"]
}
resource "terraform_data" "item" {
  count = length(var.names)
  input = var.names[count.index]
}
`;

export const BACKEND = 'terraform {\n  backend "local" {}\n}\n';

/** A root that calls a module. `source` is code. */
export const calling = (source, names = ['p', 'q']) =>
  `${BACKEND}module "m" {\n  source = ${source}\n  names  = ${JSON.stringify(names)}\n}\n`;

export const stateOf = (names) =>
  JSON.stringify({
    version: 4,
    resources: [
      {
        mode: 'managed',
        type: 'terraform_data',
        name: 'item',
        instances: names.map((input, index) => ({ index_key: index, attributes: { input } })),
      },
    ],
  });

/** The sites, and the new keys that each folder's moves lead to. The tree is a git work tree. */
export async function converted(files, options = {}, folder = '.') {
  const texts = Object.entries({ '.git/HEAD': '', ...files }).map(([path, text]) => [`/w/${path}`, text]);
  const snapshot = new Snapshot(memoryReader(new Map(texts as any)), folder === '.' ? '/w' : `/w/${folder}`, '/w');
  const { sites, files: written } = await new Workspace(new Analysis(snapshot, options)).migrate([countToForEach]);
  const keys = written
    .filter(({ path }) => path.endsWith('moved.tf'))
    .map(({ path, text }) => [
      path.replace(/\/?moved\.tf$/, '') || '.',
      Array.from(text.matchAll(/\["(.*)"\]/g), ([, key]) => key),
    ]);
  return {
    sites: sites as any[],
    codes: sites.map((site: any) => site.code ?? site.status),
    keys: Object.fromEntries(keys),
  };
}
