import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { planInputsOf } from '../../src/workspace/plan-inputs.js';

const AROUND = {
  '.git/HEAD': '',
  '.gitignore': '.env\nbuild/\n*.zip\n',
  '.env': '',
  'build/a.bin': '',
  'texts/a.txt': '',
  'texts/b.md': '',
  'texts/c.zip': '',
  'other/main.tf': '',
  'root/.env': '',
  'root/notes/a.md': '',
  'root/backend.tf': 'terraform {\n  backend "local" {}\n}\ndata "d" "d" {}\n',
};

function inputsOf(files: object, dir = '/w/root') {
  const texts = new Map(Object.entries({ ...AROUND, ...files }).map(([path, text]) => [`/w/${path}`, text]));
  const analysis = new Analysis(new Snapshot(memoryReader(texts), '/w', '/w'), {});
  const { paths, rest } = planInputsOf(analysis, analysis.deploymentsOf(analysis.roots.inside.get(dir))[0], '/w');
  const held = (some: readonly string[]) =>
    [...texts.keys()]
      .filter((file) => some.some((path) => `${file}/`.startsWith(`${path}/`)))
      .map((file) => file.slice(3));
  return { copied: held(paths), rest: held(rest()) };
}

const ALL_TEXTS = ['texts/a.txt', 'texts/b.md', 'texts/c.zip'];
const READS = [
  ['input = "texts"', []],
  ['path = "/"', []],
  ['input = file("${path.module}/../texts/a.txt")', ['texts/a.txt']],
  ['input = filemd5(abspath("../build/a.bin"))', ['build/a.bin']],
  ['input = templatefile("${path.cwd}/../texts/b.md", {})', ['texts/b.md']],
  ['input = fileset("../texts", "*.txt")', ['texts/a.txt']],
  ['for_each = toset(["../texts/b.md"])\n input = file(each.value)', ['texts/b.md']],
  ['count = 0\n input = file("../texts/b.md")', ['texts/b.md']],
  ['input = file("../texts/${data.d.d.name}")', ['texts/a.txt', 'texts/b.md']],
  ['input = file("../texts/${data.d.d.name}.zip")', ['texts/c.zip']],
  ['input = file("../build/${data.d.d.name}")', ['build/a.bin']],
  ['input = file(data.d.d.name)', []],
  ['source_dir = "${path.root}/../texts"\n output_path = "../build/a.bin"', ALL_TEXTS],
  ['source_dir = "${abspath(path.root)}/../texts"', ALL_TEXTS],
  ['working_dir = path.module', ['root/notes/a.md']],
] as const;

for (const [code, expected] of READS) {
  test(`the files that a plan reads for ${JSON.stringify(code)}`, () => {
    const { copied } = inputsOf({ 'root/main.tf': `resource "t" "r" {\n ${code}\n}\n` });
    assert.equal(copied, [...expected, 'root/backend.tf', 'root/main.tf']);
  });
}

test('a called module, and the file that it is given the path of', () => {
  const { copied, rest } = inputsOf({
    'root/main.tf': 'module "m" {\n  source = "../m"\n  dir = "${path.module}/.."\n}\n',
    'm/main.tf': 'variable "dir" {}\nlocals {\n  text = file("${var.dir}/texts/a.txt")\n}\n',
  });
  assert.equal([copied, rest], [['texts/a.txt', 'root/backend.tf', 'root/main.tf', 'm/main.tf'], []]);
});

test('a program may read any file that git does not ignore, and so may a test for an unknown one', () => {
  const { copied, rest } = inputsOf({ 'root/main.tf': 'data "external" "e" {}\n' });
  assert.equal(copied, ['root/backend.tf', 'root/main.tf']);
  const tracked = ['.gitignore', 'texts/a.txt', 'texts/b.md', 'other/main.tf', 'root/notes/a.md', ...copied];
  assert.equal(rest, tracked);
  assert.equal(inputsOf({ 'root/main.tf': 'locals {\n  on = fileexists(data.d.d.name)\n}\n' }).copied, tracked);
});

test.run();
