import { type Analysis, CallGraphError } from '../analysis/analysis.js';
import { folderOfFile } from '../model/file-names.js';
import type { Unreadable } from '../model/module.js';
import { resolvePath } from '../model/paths.js';
import { UsageError } from '../model/usage-error.js';
import { findUpgrades, type Upgrades } from '../refactor/upgrade/find.js';
import type { RecordedInstance } from '../refactor/upgrade/recorded-instance.js';
import { serveEntry } from '../refactor/upgrade/serve.js';
import type { Place } from '../syntax/source.js';
import type { Change } from '../tree/change.js';
import type { Node } from '../tree/node.js';
import type { Refusal } from '../tree/refusal.js';
import { rewrittenSite, type Site, type SkippedSite, skippedSite } from './report.js';
import { Round } from './round.js';
import { type Outcome, type RunOptions, sessionOf } from './runner.js';
import type { Context, Definition, Step } from './transform.js';

export const UPGRADE_RULE = { name: 'upgrade', summary: 'A release of a called module asks for moves or imports' };

const DEFINITION: Definition = {
  ...UPGRADE_RULE,
  // Its sites come from the deployments, and not from the code of a module.
  select: () => [],
  rewrite: () => undefined,
};

/** The step that `runUpgrade` runs. */
export const UPGRADE: Step = { name: DEFINITION.name, run: DEFINITION, options: {} };

const CONTEXT: Context<object> = { options: {}, isNamed: () => false, isAllowed: () => true };

const NONE: Upgrades = { bySite: new Map(), unserved: [], unreadable: [] };

/**
 * Serves the entries of each call in order, one in each round, so that each sees state as the moves of the one before
 * leave it. Throws UsageError if a record cannot be read, unless it only checks.
 */
export function runUpgrade(start: Analysis, { checkOnly = false, folders }: RunOptions = {}): Outcome {
  const first = upgradesOf(start, checkOnly, folders);
  const [damaged] = first.unreadable;
  if (damaged && !checkOnly) throw new UsageError(`${placeName(start, damaged)} cannot be read. ${damaged.message}`);
  const sites: Site[] = [];
  const changes: Change[] = [];
  const settled = new Set<string>();
  let analysis = start;
  for (let { bySite } = first; ; ) {
    const open = nextEntries(bySite, settled);
    if (open.size === 0) break;
    const rewrite = (site: Node, change: Change): void => serveEntry(change, open.get(site) ?? []);
    const round = new Round(sessionOf(analysis), { ...DEFINITION, rewrite }, CONTEXT, [...open.keys()], checkOnly);
    const result = checkOnly ? undefined : round.land();
    for (const [change, verdict] of round.verdicts) {
      const { site, refusal } = change;
      if (verdict === 'waiting' && !checkOnly) continue;
      settled.add(keyOf(site, refusal ? undefined : open.get(site)?.[0]?.entry.id));
      if (refusal) sites.push(skippedSite(UPGRADE.name, site, withOwnHint(refusal)));
      // A change may hold nothing but commands for a script.
      else if (verdict !== 'empty' || change.movePlans.some(({ asCommands }) => asCommands)) {
        sites.push(rewrittenSite(UPGRADE.name, site, change));
        changes.push(change);
      }
    }
    if (result) [analysis, { bySite }] = [result, upgradesOf(result, checkOnly)];
  }
  const instances = [...first.bySite.values()].flatMap((byEntry) => [...byEntry.values()].flat());
  return {
    analysis,
    changes,
    sites: [...sites, ...obstaclesOf(start, first)].filter((site) => !folders || isIn(start, folders, site)),
    modules: [],
    deployments: [...new Set(instances.map(({ deployment }) => deployment))],
  };
}

/** The usual hint names --only, which `upgrade` lacks. */
function withOwnHint(refusal: Refusal): Refusal {
  if (refusal.code !== 'outside-folder') return refusal;
  return { ...refusal, hint: 'Run `tf-codemod upgrade` on a folder that holds that one too.' };
}

/** A site's file may also be the folder of a root, or lie in what a root has installed. */
function isIn({ snapshot }: Analysis, folders: ReadonlySet<string>, { file }: Site): boolean {
  const path = resolvePath(snapshot.cwd, file);
  return folders.has(path) || folders.has(folderOfFile(path));
}

function upgradesOf(analysis: Analysis, checkOnly: boolean, folders?: ReadonlySet<string>): Upgrades {
  if (checkOnly && analysis.options.undeployed) return NONE;
  try {
    return findUpgrades(sessionOf(analysis), !checkOnly, folders);
  } catch (error) {
    if (!(error instanceof CallGraphError)) throw error;
    if (checkOnly) return NONE;
    throw new UsageError(`The instances of the modules cannot be listed: ${error.message}.`);
  }
}

/** Without an id, it stands for all the entries of a site, since those after a refused one must wait for it. */
function keyOf({ file, top }: Node, id: string | undefined): string {
  return [file.model.path, top?.address, id].join('\0');
}

function nextEntries(bySite: Upgrades['bySite'], settled: ReadonlySet<string>): Map<Node, readonly RecordedInstance[]> {
  const open = new Map<Node, readonly RecordedInstance[]>();
  for (const [site, byEntry] of bySite) {
    const next = [...byEntry].find(([id]) => !settled.has(keyOf(site, id)));
    if (next && !settled.has(keyOf(site, undefined))) open.set(site, next[1]);
  }
  return open;
}

function placeName({ snapshot }: Analysis, { path, place }: Unreadable): string {
  return snapshot.display(path) + (place ? `:${place.source.positionOf(place.start).line}` : '');
}

/** No line is quoted, since a source may hold a token. */
function obstaclesOf(analysis: Analysis, { unserved, unreadable }: Upgrades): SkippedSite[] {
  const siteAt = (path: string, place: Place | undefined, address: string, refusal: Refusal): SkippedSite => {
    const file = analysis.snapshot.display(place?.source.path ?? path);
    const at = { file, ...(place?.source.positionOf(place.start) ?? { line: 1, column: 1 }) };
    return { transform: UPGRADE.name, address, file, line: at.line, status: 'skipped', ...refusal, at, warnings: [] };
  };
  const sites = [
    ...unserved.map(({ use, refusal }) => siteAt(use.dir, use.place, use.call, refusal)),
    ...unreadable.map(({ path, place, message }) =>
      siteAt(path, place, '', {
        code: 'unreadable-file',
        reason: `This file says which upgrades are due, and cannot be read. ${message}`,
        hint: 'Run again once it can be read.',
      }),
    ),
  ];
  return [...new Map(sites.map((site) => [JSON.stringify(site), site])).values()];
}
