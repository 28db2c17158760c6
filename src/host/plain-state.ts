// Has OpenTofu read a plain state in the copy of a root that encrypts its own.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attributeIn, blocksIn } from '../model/body.js';
import { isConfiguration } from '../model/file-names.js';
import { Source } from '../syntax/source.js';

const PLAIN = 'tf_codemod_plain';

/** The `TF_ENCRYPTION` that has OpenTofu read a plain state. It wins over the code, and Terraform ignores it. */
export function withPlainState(settings: string = ''): string {
  if (settings.trimStart().startsWith('{')) {
    try {
      const json = JSON.parse(settings) as { method?: object };
      const method = [json.method ?? [], { unencrypted: { [PLAIN]: {} } }].flat();
      return JSON.stringify({ ...json, method, state: { method: `method.unencrypted.${PLAIN}` } });
    } catch {
      return settings;
    }
  }
  const source = new Source('TF_ENCRYPTION', settings);
  const [state] = source.error ? [] : blocksIn(source.file, 'state');
  const rest = state ? settings.slice(0, state.start) + settings.slice(state.end) : settings;
  return `${rest}\nmethod "unencrypted" "${PLAIN}" {}\nstate {\n  method = method.unencrypted.${PLAIN}\n}\n`;
}

/** No setting undoes `enforced = true`, so it is switched off in the files of this folder, which must be a copy. */
export function allowPlainState(dir: string): void {
  for (const entry of existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : []) {
    if (!isConfiguration(entry.name) || entry.isDirectory()) continue;
    const path = join(dir, entry.name);
    const source = new Source(path, readFileSync(path, 'utf8'));
    const [enforced] = (source.error ? [] : blocksIn(source.file, 'terraform'))
      .flatMap((settings) => blocksIn(settings, 'encryption'))
      .flatMap((encryption) => blocksIn(encryption, 'state'))
      .flatMap((state) => attributeIn(state, 'enforced')?.value ?? []);
    if (enforced) writeFileSync(path, `${source.text.slice(0, enforced.start)}false${source.text.slice(enforced.end)}`);
  }
}
