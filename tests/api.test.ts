import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { inFolder } from './host/folders.js';
import { PROJECT, read } from './manual.js';

// Whatever is listed here is promised for good.
const VALUES = {
  'tf-codemod': [
    'admitsProvider',
    'defineTransform',
    'extractBlocks',
    'extractSettings',
    'hasNestedBlocks',
    'hcl',
    'inlineBlocks',
    'moveBlock',
    'openWorkspace',
    'providerBlocksOf',
    'resourcesAttachedTo',
    'tf',
    'whyNoLookup',
  ],
  'tf-codemod/testing': ['checkFixture'],
  'tf-codemod/transforms': [
    'accepterDataSource',
    'allChecks',
    'bumpModule',
    'countToForEach',
    'fixPerpetualDiffs',
    'mergeProviderCopies',
    'moveToModule',
    'rename',
    'splitIamRolePolicies',
    'splitInlineRoutes',
    'splitS3Bucket',
    'splitSecurityGroupRules',
    'stableBlockOrder',
    'stableForEachKeys',
  ],
};
const TYPES = `AnyNode Attribute AttributeStep Binary Block Call Change Code Collection Conditional Context Declared
  Destination Evaluation Expression ExtractedBlock Extraction File FileTransform For Fragment IndexStep Literal Migration
  Module Name Node ObjectExpression Parentheses Part Problem Reference References Refusal Role Site SplatStep Step
  Template TemplatePart Transform Traversal TraversalStep Tuple Unary Workspace WorkspaceOptions
  BlockValues Body Exclusive Formula NewBlock NewResource Setting Words`.split(/\s+/);

const exported = [...read('src/index.ts').matchAll(/export (?:type )?\{([^}]*)\} from '\.\/(.*)\.js'/g)].flatMap(
  ([, names, file]) => names.split(',').map((name) => ({ name: name.replace('type ', '').trim(), file })),
);

for (const [entry, names] of Object.entries(VALUES)) {
  test(`the exports of ${entry}`, async () => assert.equal(Object.keys(await import(entry)).sort(), names));
}

test('the types of tf-codemod', () => {
  assert.equal(exported.map(({ name }) => name).sort(), [...TYPES, ...VALUES['tf-codemod']].sort());
});

test('every export and public member has a doc comment, and is in the reference', () =>
  inFolder({}, (folder) => {
    const tsc = join(PROJECT, 'node_modules/.bin/tsc');
    spawnSync(tsc, ['-p', PROJECT, '--declaration', '--emitDeclarationOnly', '--outDir', folder]);
    const reference = read('docs/api.md');
    const faults: string[] = [];
    for (const { name, file } of [...exported, { name: 'checkFixture', file: 'testing' }]) {
      const declarations = readFileSync(join(folder, `src/${file}.d.ts`), 'utf8');
      const pattern = String.raw`(\*/\n)?^export (?:declare )?(?:abstract )?(\w+) ${name}\b.*\n((?: .*\n)*)`;
      const [, comment, keyword, body] = new RegExp(pattern, 'm').exec(declarations);
      if (!comment) faults.push(`${name} has no doc comment`);
      if (!new RegExp(String.raw`\b${name}\b`).test(reference)) faults.push(`${name} is not in the reference`);
      const members = /class|interface/.test(keyword)
        ? body.matchAll(/(\*\/\n)?^ {4}(?:readonly |get )?(\w+)[?:(<]/gm)
        : [];
      for (const [, memberComment, member] of members) {
        if (!memberComment) faults.push(`${name}.${member} has no doc comment`);
        if (!reference.includes(`\`${member}`)) faults.push(`${name}.${member} is not in the reference`);
      }
    }
    assert.is(faults.join('\n'), '');
  }));

test.run();
