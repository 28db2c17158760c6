import { Analysis, CallGraphError } from '../analysis/analysis.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { Claims } from '../edit/claims.js';
import { joinSplices } from '../edit/join.js';
import { EditConflict, render, type Resolved, resolve } from '../edit/resolve.js';
import { applySplices, type Splice } from '../edit/splice.js';
import { addTo } from '../model/groups.js';
import type { Module } from '../model/module.js';
import { UsageError } from '../model/usage-error.js';
import { Source } from '../syntax/source.js';
import { Change } from '../tree/change.js';
import { appendRefusal, callGraphRefusal, fileRefusal, siteRefusal } from '../tree/guards.js';
import { placeRequestedMoves } from '../migrate/requested-moves.js';
import { placeImports } from '../migrate/imports/place.js';
import { newEntries } from '../migrate/publishing/entries.js';
import { Names } from '../tree/names.js';
import { tooOldFor } from '../migrate/evidence.js';
import { newFeatureRefusal, twinRefusal } from './new-code.js';
import type { File } from '../tree/file.js';
import type { Node } from '../tree/node.js';
import { NO_OBJECTIONS, planDiffers, RoundRehearsal } from './rehearsing.js';
import type { Session } from '../tree/session.js';
import { type Candidate, groupBySharedFiles, mergedSplices } from './shared-files.js';
import { SideFiles } from '../migrate/side-files.js';
import { type Context, type Definition, TransformError } from './transform.js';

/** `waiting`: it meets a change that lands in this round, and is to be made again on the result. */
export type Verdict = 'lands' | 'waiting' | 'refused' | 'empty';

const UNRENDERED: Resolved = { splices: [], reads: [] };

function describeSite(site: Node): string {
  return `${site.top ? `${site.top.address} in ` : ''}${site.file.path}:${site.line}`;
}

/** One pass over some sites of one snapshot: each gets a change, and those that do not meet land together. */
export class Round {
  readonly verdicts = new Map<Change, Verdict>();
  readonly #names = new Names();
  #landing: Candidate[][] = [];

  constructor(
    private readonly session: Session,
    private readonly definition: Definition,
    private readonly context: Context<object>,
    sites: readonly Node[],
    /** Nothing will be applied, so edits need no text unless other modules must agree with it. */
    private readonly isTrial: boolean,
  ) {
    const candidates: Candidate[] = [];
    const covered = new Set<Node>();
    for (const site of sites) {
      if (covered.has(site)) continue;
      const change = new Change(site, this.#names);
      change.isNamed = context.isNamed;
      const candidate = this.#make(change);
      for (const each of change.sites) covered.add(each);
      if (candidate) candidates.push(candidate);
      else change.releaseNames();
      this.verdicts.set(change, 'empty');
    }
    this.#admit(groupBySharedFiles(session.analysis, candidates));
    for (const change of this.verdicts.keys()) if (change.refusal) this.verdicts.set(change, 'refused');
  }

  /** The tree with the landing changes applied, once those that fail their rehearsal are taken out. Undefined if none is left. */
  land(): Analysis | undefined {
    const before = this.session.analysis;
    const rehearsal = this.definition.keepsPlan ? new RoundRehearsal(before) : undefined;
    const changesOf = new Map(this.#landing.map((group) => [group, group.map(({ change }) => change)]));
    while (this.#landing.length > 0) {
      const after = new Analysis(before.snapshot.with(this.#apply().values()), before.options, before);
      const groups = this.#landing.map((group) => changesOf.get(group) as Change[]);
      const { refused, postponed } = rehearsal?.of(groups, after) ?? NO_OBJECTIONS;
      if (refused.size + postponed.size === 0) return this.#withRecords(groups.flat(), after);
      for (const change of [...postponed].flat()) this.verdicts.set(change, 'waiting');
      for (const [group, result] of refused) {
        for (const change of group) {
          // The path to a value that differs may hold the keys of a map.
          const text = gateOf(change.site.module).redact(result.text);
          change.refuse(planDiffers(this.definition.name, { ...result, text }));
          this.verdicts.set(change, 'refused');
        }
      }
      this.#landing = this.#landing.filter(([first]) => first && this.verdicts.get(first.change) === 'lands');
    }
    return undefined;
  }

  /** An entry is made of all the changes in its module, so it is written once those are settled. */
  #withRecords(changes: readonly Change[], after: Analysis): Analysis {
    const additions = newEntries(this.definition.name, changes, after);
    if (additions.length === 0) return after;
    const sideFiles = new SideFiles(after);
    for (const addition of additions) sideFiles.add(addition, addition.code as string);
    const sources = new Map<string, Source>();
    sideFiles.write(sources);
    return new Analysis(after.snapshot.with(sources.values()), after.options, after);
  }

  /** The files with the landing changes applied, by real path. */
  #apply(): Map<string, Source> {
    const bySource = new Map<Source, Splice[]>();
    for (const splice of joinSplices(this.#landing.flatMap(mergedSplices))) addTo(bySource, splice.source, splice);
    const sources = new Map<string, Source>();
    for (const [source, splices] of bySource) {
      const result = new Source(source.path, applySplices(source, splices));
      if (result.error) throw this.#blame(source, result);
      sources.set(source.path, result);
    }
    const sideFiles = new SideFiles(this.session.analysis);
    for (const { change } of this.#landing.flat()) {
      for (const addition of change.additions) {
        const text = typeof addition.code === 'string' ? addition.code : render(addition.code, change.edits);
        const { error } = new Source('', `${text}\n`);
        if (error)
          throw new TransformError(
            this.definition.name,
            describeSite(change.site),
            `its ${addition.file} are not valid HCL. ${error.message}`,
          );
        sideFiles.add(addition, text);
      }
    }
    sideFiles.write(sources);
    return sources;
  }

  #make(change: Change): Candidate | undefined {
    const { session, definition } = this;
    try {
      const { keepsToVersions } = definition;
      change.refusal =
        (keepsToVersions?.always && tooOldFor(change.site.module, keepsToVersions.always)) ??
        (definition.selectInTree ? undefined : siteRefusal(change.site));
      session.change = change;
      if (!change.refusal) this.#rewrite(change);
      if (!change.refusal) placeRequestedMoves(change);
      if (!change.refusal) placeImports(change);
      for (const { path } of change.additions) if (path !== undefined) change.refusal ??= appendRefusal(session, path);
      for (const file of change.files) change.refusal ??= fileRefusal(file);
      if (keepsToVersions || change.keepsToVersions)
        change.refusal ??= newFeatureRefusal(change) ?? twinRefusal(change);
      if (change.refusal) return undefined;
      if (change.edits.length + change.additions.length === 0) return undefined;
      const isShared = ({ model }: File): boolean => session.analysis.project.sharersOf(model.source.path).length > 1;
      if (this.isTrial && ![...change.files].some(isShared)) return { change, resolved: UNRENDERED };
      const { splices, reads } = resolve(
        change.edits,
        change.additions.map(({ code }) => code),
      );
      if (
        change.additions.length === 0 &&
        splices.every(({ source, start, end, text }) => source.text.slice(start, end) === text)
      )
        return undefined;
      return { change, resolved: { splices, reads: [...reads, ...change.premises.map(({ place }) => place)] } };
    } catch (error) {
      if (error instanceof UsageError) throw error;
      if (error instanceof CallGraphError) {
        change.refuse(callGraphRefusal(error));
      } else if (error instanceof EditConflict) {
        change.refuse({
          code: 'overlapping-edits',
          reason: error.message,
          hint: 'Rewrite this block by hand, or simplify the code at this place and run again.',
          place: error.place,
        });
      } else throw new TransformError(definition.name, describeSite(change.site), error);
      return undefined;
    } finally {
      session.change = undefined;
    }
  }

  #rewrite(change: Change): void {
    const result: unknown = this.definition.rewrite(change.site, change, this.context);
    if (!(result instanceof Promise)) return;
    result.catch(() => undefined);
    throw new TypeError('rewrite() cannot be async.');
  }

  /** Moves inside a module are written under its instances' new keys, so they wait for the moves of its calls. */
  #admit(groups: readonly Candidate[][]): void {
    const { project } = this.session.analysis;
    const rekeyed = new Set<Module>();
    for (const { change } of groups.flat().filter((candidate) => candidate.change.movePlans.length > 0)) {
      for (const { top, module } of change.sites) {
        const callee = top && project.calleeOf(module.model, top.address);
        if (callee && !rekeyed.has(callee)) for (const below of project.withCallees(callee)) rekeyed.add(below);
      }
    }
    const claims = new Claims();
    const isBelow = (group: readonly Candidate[]): boolean =>
      group.some(({ change }) => rekeyed.has(change.site.module.model));
    const mayWait = !groups.every(isBelow);
    // A change that relies on the code of an earlier site does not overtake that site's change.
    const waitingSites = new Set<Node | undefined>();
    for (const group of groups) {
      const reads = group.flatMap(({ resolved }) => resolved.reads);
      const overtakes = group.some(({ change }) => change.premises.some(({ top }) => waitingSites.has(top)));
      const isPutOff = mayWait && isBelow(group);
      const lands = !isPutOff && !overtakes && claims.admit({ splices: mergedSplices(group), reads });
      if (lands) this.#landing.push(group);
      else if (!isPutOff) for (const { change } of group) waitingSites.add(change.site);
      for (const { change } of group) this.verdicts.set(change, lands ? 'lands' : 'waiting');
    }
  }

  #blame(source: Source, result: Source): TransformError {
    const touching = this.#landing
      .flat()
      .filter(({ resolved }) => resolved.splices.some((splice) => splice.source === source));
    const isInvalid = ({ resolved }: Candidate): boolean =>
      new Source(source.path, applySplices(source, resolved.splices)).error !== undefined;
    const { change } = touching.find(isInvalid) ?? (touching[0] as Candidate);
    const problem = `the result is not valid HCL at line ${result.positionOf(result.error?.offset ?? 0).line}. ${result.error?.message}`;
    return new TransformError(this.definition.name, describeSite(change.site), problem);
  }
}
