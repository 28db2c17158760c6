// Which findings a baseline holds, and which of its entries a run has shown to be gone.
import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis.js';
import { listOf } from '../../analysis/options.js';
import { extensionsOf } from '../given-files.js';
import { sessionOf } from '../runner.js';
import { AddressPattern } from '../selection.js';
import type { Step } from '../transform.js';
import { isConfiguration, isHclFile, isVariableFile } from '../../model/file-names.js';
import { addTo } from '../../model/groups.js';
import { readSource } from '../../model/module.js';
import { ancestorsOf, parentOf } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import { hashOf, type Identity, UNREADABLE_FILE } from './fingerprints.js';

/** Each entry holds at most one finding. Of several with one hash, those whose code is unchanged are held first. */
export function matchBaseline(
  entries: readonly Identity[],
  found: readonly Identity[],
): { held: Set<Identity>; unmatched: Identity[] } {
  const held = new Set<Identity>();
  let unmatched = [...entries];
  const byHash = ({ fingerprint }: Identity): string => hashOf(fingerprint);
  const byCode = (each: Identity): string => `${byHash(each)} ${each.checksum}`;
  for (const keyOf of [byCode, byHash]) {
    const open = new Map<string, Identity[]>();
    for (const entry of unmatched) addTo(open, keyOf(entry), entry);
    for (const finding of found) if (!held.has(finding) && open.get(keyOf(finding))?.shift()) held.add(finding);
    unmatched = [...open.values()].flat();
  }
  return { held, unmatched };
}

/** What a run has searched. */
export interface Search {
  readonly analysis: Analysis;
  readonly steps: readonly Step[];
  /** The folders that it kept to, if it did not search all. */
  readonly folders: ReadonlySet<string> | undefined;
}

/** Whether a run would have found an entry's finding, if the code still had it. `path` is the entry's, made absolute. */
export function wasSearched({ analysis, steps, folders }: Search, { rule, address }: Identity, path: string): boolean {
  const { project, snapshot, options } = analysis;
  const name = posix.basename(path);
  const isFile = rule === UNREADABLE_FILE || [isConfiguration, isHclFile, isVariableFile].some((is) => is(name));
  const dir = isFile ? parentOf(path) : path;
  if (project.offLimits(dir, isFile ? name : undefined) || (folders && !folders.has(dir))) return false;
  if (ancestorsOf(path).some((each) => project.inside.unlistable.includes(each))) return false;
  // Whether a file that cannot be read is a problem may depend on the transforms that run.
  const isReadable = !isFile || !snapshot.has(dir, name) || readSource(snapshot, path) instanceof Source;
  if (rule === UNREADABLE_FILE || !isReadable) return isReadable;

  const step = steps.find((each) => each.name === rule);
  const module = sessionOf(analysis).folderAt(dir);
  if (!step || module.model.unreadable.length > 0) return false;
  const kind = !isFile || isConfiguration(name) ? 'tf' : isHclFile(name) ? 'hcl' : 'tfvars';
  if (typeof step.run === 'function' && !extensionsOf(options.extensions).has(kind)) return false;
  const holders = module.model.declarations(address).map(({ file }) => posix.basename(file.path));
  if (holders.some((holder) => project.offLimits(dir, holder))) return false;
  const patterns = listOf(step.options.only).map((typed) => new AddressPattern('--only', typed));
  return patterns.length === 0 || patterns.some((pattern) => pattern.matches(module, address));
}
