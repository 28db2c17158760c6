// A baseline is JSON with one line for each finding, sorted, so that it diffs and merges line by line.
import { UsageError } from '../../model/usage-error.js';
import type { Identity } from './fingerprints.js';

const VERSION = 1;

export function baselineText(entries: readonly Identity[]): string {
  const lines = entries.map(({ path, rule, address, fingerprint, checksum }) => {
    const fields = Object.entries({ path, rule, address, fingerprint, checksum }).filter(([, value]) => value);
    return `    { ${fields.map(([name, value]) => `"${name}": ${JSON.stringify(value)}`).join(', ')} }`;
  });
  const findings = lines.length > 0 ? `[\n${lines.sort().join(',\n')}\n  ]` : '[]';
  return `{\n  "version": ${VERSION},\n  "findings": ${findings}\n}\n`;
}

/** `name` is for messages, which quote nothing of a file that may be no baseline at all. Throws UsageError. */
export function parseBaseline(text: string, name: string): Identity[] {
  const damaged = (why: string): UsageError =>
    new UsageError(
      `The baseline ${name} cannot be read: ${why}. Repair it, or delete it and write it again with --update-baseline.`,
    );
  const json = parseJson(text);
  if (json === undefined) throw damaged(/^<{7} /m.test(text) ? 'it has a merge conflict' : 'it is not valid JSON');
  const { version, findings } = fieldsOf(json);
  if (typeof version === 'number' && version > VERSION)
    throw new UsageError(
      `The baseline ${name} has format version ${version}, and this release reads version ${VERSION}. Use a newer tf-codemod.`,
    );
  if (version !== VERSION) throw damaged(`it lacks "version": ${VERSION}`);
  if (!Array.isArray(findings)) throw damaged('it lacks the list of "findings"');
  const entries = findings.map((finding: unknown, index): Identity => {
    const { path, rule, address = '', fingerprint, checksum } = fieldsOf(finding);
    const isWhole = isText(path) && isText(rule) && isText(address) && (checksum === undefined || isText(checksum));
    if (isWhole && isText(fingerprint) && /^[\da-f]+:\d+$/.test(fingerprint))
      return { path, rule, address, fingerprint, checksum };
    throw damaged(`finding ${index + 1} lacks its "path", its "rule" or its "fingerprint"`);
  });
  // A merge may leave an entry twice, which must not hide a second finding.
  return [...new Map(entries.map((entry) => [entry.fingerprint, entry])).values()];
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function fieldsOf(json: unknown): Record<string, unknown> {
  return typeof json === 'object' && json !== null ? (json as Record<string, unknown>) : {};
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}
