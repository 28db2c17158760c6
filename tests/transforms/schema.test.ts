import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWorkspace } from 'tf-codemod';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { stableBlockOrder } from '../../transforms/stable-block-order/index.js';

const CODE = 'resource "edge_router" "this" {\n  hops = keys({ b = 1, a = 2 })\n}\n';

const schemaWith = (type: unknown) =>
  JSON.stringify({
    provider_schemas: { edge: { resource_schemas: { edge_router: { block: { attributes: { hops: { type } } } } } } },
  });

/** The status of each site, or the message of the error. */
async function outcome(schema: string | Buffer | undefined, only?: string) {
  const dir = mkdtempSync(join(tmpdir(), 'schema-'));
  try {
    writeFileSync(join(dir, 'main.tf'), CODE);
    if (schema !== undefined) writeFileSync(join(dir, 'schema.json'), schema);
    const step = stableBlockOrder({ schema: join(dir, 'schema.json'), ...(only && { only }) });
    const { sites } = await (await openWorkspace(dir)).migrate([step]);
    return sites.map(({ status }) => status).join();
  } catch (error) {
    return `${error.name}: ${error.message}`;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

test('a schema that PowerShell saved as UTF-16 is read', async () => {
  assert.is(await outcome(Buffer.from(`\ufeff${schemaWith(['list', 'string'])}`, 'utf16le')), 'rewritten');
});

test('a set is no site, even where only names its block', async () => {
  assert.is(await outcome(schemaWith(['set', 'string']), 'edge_router.this'), '');
});

test('an argument of any type is a site only where only names its block', async () => {
  assert.is(await outcome(schemaWith('dynamic')), '');
  assert.is(await outcome(schemaWith('dynamic'), 'edge_router.this'), 'rewritten');
});

test('a bad schema file is a usage error that names the cause', async () => {
  assert.match(await outcome(undefined), /^UsageError: --schema .*no such file/);
  assert.match(await outcome('Error: not initialised'), /^UsageError: --schema .*not JSON/);
  assert.match(await outcome('{"format_version":"1.0"}'), /^UsageError: --schema .*no provider_schemas/);
});

test.run();
