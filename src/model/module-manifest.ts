// The `modules/modules.json` in which `init` records the modules that it has installed.

export const MODULE_MANIFEST = 'modules.json';

export interface ModuleRecord {
  readonly source: string;
  /** Only a registry module has one. */
  readonly version: string | undefined;
  /** Absolute, or from the folder in which Terraform is run. */
  readonly dir: string;
}

/** The records by their key, which is empty for the root. Undefined if the text is no such manifest. */
export function parseManifest(text: string): Map<string, ModuleRecord> | undefined {
  let entries: unknown;
  try {
    entries = (JSON.parse(text.replace(/^\uFEFF/, '')) as { Modules?: unknown } | null)?.Modules;
  } catch {
    return undefined;
  }
  if (!Array.isArray(entries)) return undefined;
  const records = new Map<string, ModuleRecord>();
  for (const entry of entries as (Record<string, unknown> | null)[]) {
    const { Key: key, Source: source, Version: version = '', Dir: dir } = entry ?? {};
    if (typeof key !== 'string' || typeof source !== 'string' || typeof version !== 'string' || typeof dir !== 'string')
      return undefined;
    records.set(key, { source, version: version || undefined, dir });
  }
  return records;
}
