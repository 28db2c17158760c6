import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { type Block, defineTransform, hcl } from '../../src/index.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { planKeyMoves } from '../../src/refactor/rekey/moves.js';
import { readerEdits } from '../../src/refactor/rekey/readers.js';
import { isRefusal } from '../../src/tree/refusal.js';
import { UNMARKED } from '../../src/values/marks.js';
import { stepOf } from '../../src/workspace/steps.js';
import { Workspace } from '../../src/workspace/workspace.js';

const upperCaseKeys = defineTransform<Block>({
  name: 'upper-case-keys',
  summary: 'Give the keys "a" and "b" in upper case',
  select: (module) => module.find('resource', (block) => block.attribute('for_each')?.value.name === 'toset'),
  rewrite(block, change) {
    const pairs = ['a', 'b'].map((from) => ({ from, to: from.toUpperCase() }));
    const edits = readerEdits({ block, pairs: new Map(block.module.instances.map((each) => [each, pairs])) });
    if (isRefusal(edits)) return change.refuse(edits);
    block.set('for_each', '{ A = "a", B = "b" }');
    change.addMoves(planKeyMoves(block, () => ({ pairs, evidence: UNMARKED })));
    for (const edit of edits) {
      edit.apply({
        isNewKey: () => false,
        keyFor: (oldKey) => hcl`upper(${oldKey})`,
        instances: () => hcl`in_place`,
        namedInstances: () => hcl`local.by_old_key`,
      });
    }
  },
});

/** The diff, or the refusal, for a block in a module with some more code in that module and in its caller. */
async function rekeyed(inModule: string, inCaller = ''): Promise<string> {
  const files = new Map([
    ['/w/main.tf', `terraform {\n  backend "local" {}\n}\nmodule "m" {\n  source = "./m"\n}\n${inCaller}\n`],
    ['/w/m/main.tf', `resource "terraform_data" "x" {\n  for_each = toset(["a", "b"])\n}\n${inModule}\n`],
  ]);
  const workspace = new Workspace(new Analysis(new Snapshot(memoryReader(files), '/w', '/w'), {}));
  const migration = await workspace.migrate([stepOf(upperCaseKeys, {})]);
  return migration.diff() || JSON.stringify(migration.sites);
}

const output = (value: string) => `output "o" {\n  value = ${value}\n}`;
const other = (body: string) => `resource "terraform_data" "y" {\n${body}\n}`;
const triggeredBy = (key: string) => other(`lifecycle {\nreplace_triggered_by = [terraform_data.x["${key}"]]\n}`);

test('each instance is moved', async () => {
  assert.match(await rekeyed(''), '+  from = terraform_data.x["b"]\n+  to   = terraform_data.x["B"]');
});

test('a reader of values looks the new key up, and a count of the instances stays', async () => {
  const diff = await rekeyed(output('[terraform_data.x["a"].id, keys(terraform_data.x), length(terraform_data.x)]'));
  assert.match(diff, '[terraform_data.x[upper("a")].id, keys(local.by_old_key), length(terraform_data.x)]');
});

test('a trigger gets the literal key, and depends_on names the whole block once', async () => {
  assert.match(await rekeyed(triggeredBy('a')), 'replace_triggered_by = [terraform_data.x["A"]]');
  const diff = await rekeyed(other('depends_on = [terraform_data.x["a"], terraform_data.x["b"]]'));
  assert.match(diff, 'depends_on = [terraform_data.x]');
});

test("a caller's import gets the literal key", async () => {
  const diff = await rekeyed('', 'import {\n  to = module.m.terraform_data.x["b"]\n  id = "1"\n}');
  assert.match(diff, 'to = module.m.terraform_data.x["B"]');
});

test('an address of an instance that no deployment has is refused', async () => {
  assert.match(await rekeyed(triggeredBy('c')), 'uneditable-reference');
});

test.run();
