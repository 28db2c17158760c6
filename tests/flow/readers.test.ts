import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Analysis } from '../../src/analysis/analysis.js';
import { ignoresOrder } from '../../src/flow/order/ignored.js';
import { readersOfPart } from '../../src/flow/part-readers.js';
import { ANY } from '../../src/flow/paths.js';
import { memoryReader } from '../../src/model/memory-reader.js';
import { Snapshot } from '../../src/model/snapshot.js';
import { Session } from '../../src/tree/session.js';

/** The references to `var.x` in a called module, where one output holds this code. */
function referencesIn(code) {
  const files = {
    '/w/main.tf': 'module "m" {\n  source = "./m"\n  x = []\n}\n',
    '/w/m/main.tf': `variable "x" {}\noutput "o" {\n  value = ${code}\n}\n`,
  };
  const analysis = new Analysis(new Snapshot(memoryReader(new Map(Object.entries(files)) as any), '/w', '/w'), {});
  return new Session(analysis, () => []).moduleOf(analysis.project.moduleAt('/w/m')).references('var.x');
}

for (const [code, isIgnored] of [
  ['toset(concat(var.x, ["a"]))', true],
  ['{ for id in var.x : id => 1 }', true],
  ['contains(flatten([var.x]), "a")', true],
  ['var.x', false],
  ['contains([["a", "b"]], var.x)', false],
  ['toset(chunklist(var.x, 2))', false],
  ['toset([var.x])', false],
  ['{ for id in var.x : "all" => id... }', false],
  ['element(var.x, 0)', false],
] as const) {
  test(`${code} ${isIgnored ? 'ignores' : 'shows'} the order`, () => {
    assert.is(ignoresOrder(referencesIn(code).first()), isIgnored);
  });
}

for (const [code, readers] of [
  ['[for vpc in var.x : toset(vpc.ids)]', ['vpc.ids']],
  ['[var.x["a"].ids, var.x.b.name, length(var.x)]', ['var.x["a"].ids']],
  ['var.x[*].name', []],
  ['var.x[*].ids', undefined],
  ['var.x.a.ids[0]', undefined],
  ['[for vpc in var.x : vpc]', undefined],
  ['jsonencode(var.x)', undefined],
] as const) {
  test(`the readers of each element's ids in ${code}`, () => {
    const found = readersOfPart(referencesIn(code), [ANY, 'ids'], () => false);
    assert.equal(
      found?.map(({ source }) => source),
      readers,
    );
  });
}

test.run();
