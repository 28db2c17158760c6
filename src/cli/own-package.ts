import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The package finds itself by name, as this file lies at another depth once it is bundled. */
function read(path: string): string {
  const manifest = createRequire(import.meta.url).resolve('tf-codemod/package.json');
  return readFileSync(join(dirname(manifest), path), 'utf8');
}

export function ownVersion(): string {
  return (JSON.parse(read('package.json')) as { version: string }).version;
}

export function manualPage(transform: string): string {
  return read(`docs/transforms/${transform}.md`);
}
