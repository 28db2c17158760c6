import type { Analysis } from '../analysis/analysis.js';
import type { Resolved } from '../edit/resolve.js';
import type { Splice } from '../edit/splice.js';
import { addTo } from '../model/groups.js';
import type { Module } from '../model/module.js';
import type { Change } from '../tree/change.js';
import { listed } from '../tree/refusal.js';

/** A change that is ready to land. */
export interface Candidate {
  readonly change: Change;
  readonly resolved: Resolved;
}

/** Whether a folder only holds files for other modules to link to: nothing calls or deploys it as a module. */
export function isStore({ project, roots, options }: Analysis, module: Module): boolean {
  const isLinked = module.files.map(({ path }) => project.sharersOf(path).length > 1);
  if (!isLinked.includes(true) || (isLinked.includes(false) && !options.allCallersHere)) return false;
  return project.callersOf(module).length === 0 && roots.of(module).length === 0;
}

const signatureOf = ({ source, start, end, text }: Splice): string => `${source.path}\0${start}\0${end}\0${text}`;

/** The splices of changes that land together, without the repeats that come from a shared file. */
export function mergedSplices(group: readonly Candidate[]): readonly Splice[] {
  if (group.length === 1) return (group[0] as Candidate).resolved.splices;
  return [
    ...new Map(
      group.flatMap(({ resolved }) => resolved.splices).map((splice) => [signatureOf(splice), splice]),
    ).values(),
  ];
}

/**
 * A symlinked file is edited only if every module that has it asks for the very same edit. This refuses the changes
 * for which that fails, and groups the rest into those that must land together.
 */
export function groupBySharedFiles(analysis: Analysis, candidates: readonly Candidate[]): Candidate[][] {
  const sharersOf = ({ source }: Splice): Module[] =>
    analysis.project.sharersOf(source.path).filter((module) => !isStore(analysis, module));
  const shared = new Map(
    candidates.map((each) => [each, each.resolved.splices.filter((splice) => sharersOf(splice).length > 1)]),
  );
  const askers = new Map<string, Candidate[]>();
  for (const [candidate, splices] of shared)
    for (const splice of splices) addTo(askers, signatureOf(splice), candidate);

  const groups: Candidate[][] = [];
  const grouped = new Set<Candidate>();
  for (const first of candidates) {
    if (grouped.has(first)) continue;
    const group = new Set([first]);
    let dissent: { splice: Splice; modules: Module[] } | undefined;
    for (const member of group) {
      grouped.add(member);
      for (const splice of shared.get(member) ?? []) {
        const asking = askers.get(signatureOf(splice)) ?? [];
        for (const other of asking) group.add(other);
        const files = asking
          .flatMap(({ change }) => [...change.files])
          .filter(({ model }) => model.source === splice.source);
        const modules = sharersOf(splice).filter((module) => !files.some((file) => file.module.model === module));
        if (modules.length > 0) dissent ??= { splice, modules };
      }
    }
    if (!dissent) groups.push([...group]);
    else for (const { change } of group) refuseShared(analysis, change, dissent.splice, dissent.modules);
  }
  return groups;
}

function refuseShared({ snapshot }: Analysis, change: Change, splice: Splice, modules: readonly Module[]): void {
  change.refuse({
    code: 'shared-file',
    reason: `${snapshot.display(splice.source.path)} is shared by several modules, and the same rewrite is not right for ${listed(modules.map(({ dir }) => snapshot.display(dir)))}.`,
    hint: 'Cure what stops the rewrite there, or give each module its own copy of the file, and run again.',
    place: splice,
  });
}
