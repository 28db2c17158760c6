import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { documentOf } from '../host/disk.js';
import { textOfDocument } from '../model/document.js';
import { addTo } from '../model/groups.js';
import { suggestion } from '../model/usage-error.js';
import type { Migration } from '../workspace/migration.js';

/** A fixture's `case.json`. */
export interface Case {
  readonly options?: Readonly<Record<string, unknown>>;
  readonly sites?: Readonly<Record<string, string>>;
  readonly mentions?: readonly string[];
}

const MEMBERS = ['about', 'options', 'sites', 'mentions', 'plan'];

export function readCase(folder: string): Case {
  const path = join(folder, 'case.json');
  if (!existsSync(path)) return {};
  let json: object;
  try {
    json = JSON.parse(textOfDocument(documentOf(readFileSync(path)))) as object;
  } catch (error) {
    throw new Error(`${path} cannot be read: ${(error as Error).message}`, { cause: error });
  }
  const unknown = Object.keys(json).find((name) => !MEMBERS.includes(name));
  if (unknown) throw new Error(`${path} has the unknown member "${unknown}".${suggestion(unknown, MEMBERS)}`);
  return json;
}

/** How the report differs from what the case expects. */
export function reportFaults(migration: Migration, { sites, mentions }: Case): string[] {
  const faults: string[] = [];
  const report = reportOf(migration);
  if (sites) {
    const found = new Map<string, string[]>();
    for (const site of migration.sites) {
      const qualified = `${posix.dirname(site.file)}:${site.address}`;
      addTo(
        found,
        Object.hasOwn(sites, qualified) ? qualified : site.address,
        site.status === 'skipped' ? site.code : site.status,
      );
    }
    const wanted = new Map(Object.entries(sites));
    for (const address of new Set([...wanted.keys(), ...found.keys()])) {
      const actual = [...new Set(found.get(address) ?? ['no site'])].join(', ');
      const expected = wanted.get(address) ?? 'no site';
      if (actual !== expected) faults.push(`${address}: expected ${expected}, but got ${actual}.`);
    }
  }
  for (const pattern of mentions ?? []) {
    if (!new RegExp(pattern).test(report)) faults.push(`The report does not match /${pattern}/.`);
  }
  // Otherwise a typing mistake in before/ would pass for code that needs no change.
  if (migration.problems.length > 0 && migration.sites.length === 0 && !mentions?.length) {
    faults.push('before/ has a file that cannot be read.');
  }
  return faults.length > 0 ? [...faults, `The report:\n${report || '(empty)'}`] : [];
}

/** A line for each site and problem. */
export function reportOf({ sites, problems }: Migration): string {
  const lines = sites.map((site) => {
    const details =
      site.status === 'skipped' ? [site.code, `${site.at.file}:${site.at.line}`, site.reason, site.hint] : site.notes;
    return [`${site.file}:${site.line}`, site.address, site.status, ...details, ...site.warnings].join(' ');
  });
  return [...lines, ...problems.map(({ file, line, message }) => `${file}:${line} ${message}`)].join('\n');
}
