import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { unitsReading } from '../analysis/file-readers.js';
import { addTo, cached } from '../model/groups.js';
import { type Configuration, changedFolders, configurationsWith } from '../rehearsal/configurations.js';
import { addressOf } from '../rehearsal/declarations.js';
import { Effects, keyOfSubject, type Subject } from '../rehearsal/effects.js';
import type { Commands } from '../rehearsal/deployed.js';
import { Memory } from '../rehearsal/memory.js';
import { type Result, rehearse } from '../rehearsal/rehearse.js';
import type { Node } from '../tree/node.js';
import { settingsResults } from '../rehearsal/settings.js';
import type { Change } from '../tree/change.js';
import { listed, type Refusal } from '../tree/refusal.js';
import { isStore } from './shared-files.js';

/** Changes that land together or not at all. */
export type Group = readonly Change[];

/** What the rehearsal of some groups, applied together, says of those that cannot land as they are. */
export interface Objections {
  readonly refused: ReadonlyMap<Group, Result>;
  /** One of these or of their neighbours is at fault. They are tried again without the others. */
  readonly postponed: ReadonlySet<Group>;
}

export const NO_OBJECTIONS: Objections = { refused: new Map(), postponed: new Set() };

export const PLAN_DIFFERS = 'plan-differs';

export function planDiffers(transform: string, { text, place }: Result): Refusal {
  return {
    code: PLAN_DIFFERS,
    reason: `The rewrite would not keep the plan. ${text}`,
    hint: `Rewrite this block by hand, or leave it as it is with the comment "# tf-codemod-ignore: ${transform}" above it. If no deployment could have that input, a validation that rejects it settles the matter.`,
    place,
  };
}

/** Rehearses the changes of one round, again and again until those that are left pass together. */
export class RoundRehearsal {
  /** What each configuration gave, with the number of groups that were in it then. That number only falls. */
  readonly #earlier = new Map<string, { groups: number; results: readonly Result[] }>();
  readonly #memory = new Memory();

  constructor(private readonly before: Analysis) {}

  /** `after` is the tree with these groups applied. If there is no objection, each change gets its verdict. */
  of(groups: readonly Group[], after: Analysis): Objections {
    const blamed = this.#blamedResults(groups, after);
    const faults = blamed.filter(({ result }) => result.verdict === 'differs');
    const refused = new Map<Group, Result>();
    const postponed = new Set<Group>();
    for (const { result, suspects } of faults)
      if (suspects.length === 1) cached(refused, suspects[0] as Group, () => result);
    for (const { suspects } of faults) {
      if (suspects.some((group) => refused.has(group) || postponed.has(group))) continue;
      for (const group of suspects.slice(Math.ceil(suspects.length / 2))) postponed.add(group);
    }
    if (faults.length === 0) recordVerdicts(groups, blamed);
    return { refused, postponed };
  }

  #blamedResults(groups: readonly Group[], after: Analysis): Blamed[] {
    const { before } = this;
    const changes = groups.flat();
    const memory = this.#memory;
    const rehearsal = { before, after, effects: effectsOf(changes), commandsFor: commandsOf(changes), memory };
    const owners = new Owners(groups);
    const dirs = changedFolders(before, after);
    const blamed = configurationsWith(before, dirs, (module) => !isStore(before, module)).flatMap((configuration) => {
      const present = owners.in(configuration);
      const earlier = this.#earlier.get(configuration.key);
      const results = earlier?.groups === present.length ? earlier.results : rehearse(rehearsal, configuration);
      this.#earlier.set(configuration.key, { groups: present.length, results });
      return results.map((result) => ({
        result,
        suspects: owners.of(result.causes) ?? (present.length > 0 ? present : groups),
      }));
    });
    for (const result of settingsResults(before, after, dirs))
      blamed.push({ result, suspects: owners.of(result.causes) ?? groups });
    for (const group of groups)
      for (const result of unseenUnits(before, group)) blamed.push({ result, suspects: [group] });
    return blamed.filter(
      ({ result: { withoutInstances } }) =>
        !withoutInstances || !memory.withInstances.has(keyOfSubject(withoutInstances)),
    );
  }
}

/** A result, with the groups that may be its cause. */
interface Blamed {
  readonly result: Result;
  readonly suspects: readonly Group[];
}

/** A unit whose module is not in the tree has no configuration to compare. */
function unseenUnits(before: Analysis, group: Group): Result[] {
  const files = group.flatMap((change) => [...change.files]).filter(({ model }) => model.role === 'terragrunt');
  const units = new Set(files.flatMap(({ model }) => unitsReading(before, model.source.path)));
  return [...units]
    .filter((unit) => !unit.module)
    .map((unit) => ({
      verdict: 'undecided',
      text: `the module that ${unit.name} deploys`,
      causes: [],
      place: undefined,
      withoutInstances: undefined,
    }));
}

/** A doubt goes to the sites among its causes, or else to all the sites of its groups. */
function recordVerdicts(groups: readonly Group[], doubts: readonly Blamed[]): void {
  const sites = new Map(groups.map((group) => [group, sitesBySubject(group)]));
  const texts = new Map<Node, string[]>();
  for (const { result, suspects } of doubts) {
    for (const bySubject of suspects.map((group) => sites.get(group) as Map<string, Node[]>)) {
      const named = result.causes.flatMap((cause) => bySubject.get(keyOfSubject(cause)) ?? []);
      for (const site of named.length > 0 ? named : [...bySubject.values()].flat()) addTo(texts, site, result.text);
    }
  }
  for (const change of groups.flat()) {
    for (const site of change.sites) {
      const unknown = texts.get(site);
      change.rehearsals.set(site, unknown ? 'undecided' : 'same');
      if (unknown) change.note(`The rehearsal could not compare everything: ${listed(unknown, 2)}.`, site);
    }
  }
}

function subjectOf({ module, top }: Node): Subject {
  return { dir: module.model.dir, address: top?.address ?? '' };
}

function sitesBySubject(group: Group): Map<string, Node[]> {
  const bySubject = new Map<string, Node[]>();
  for (const change of group) for (const site of change.sites) addTo(bySubject, keyOfSubject(subjectOf(site)), site);
  return bySubject;
}

/** Which groups edit or add each block and local value. */
class Owners {
  readonly #bySubject = new Map<string, Group[]>();
  readonly #byFolder = new Map<string, Group[]>();
  readonly #order: ReadonlyMap<Group, number>;

  constructor(groups: readonly Group[]) {
    this.#order = new Map(groups.map((group, index) => [group, index]));
    for (const group of groups) {
      const subjects = group.flatMap(subjectsOf);
      for (const key of new Set(subjects.map(keyOfSubject))) addTo(this.#bySubject, key, group);
      const holders = group.flatMap(({ additions }) => additions.map(({ holder }) => holder.dir));
      for (const dir of new Set([...subjects.map((each) => each.dir), ...holders])) addTo(this.#byFolder, dir, group);
    }
  }

  /** Undefined if none is known to have one of these. */
  of(subjects: readonly Subject[]): Group[] | undefined {
    const found = this.#inOrder(subjects.flatMap((subject) => this.#bySubject.get(keyOfSubject(subject)) ?? []));
    return found.length > 0 ? found : undefined;
  }

  in({ root, changedBelow }: Configuration): Group[] {
    return this.#inOrder([root.dir, ...changedBelow].flatMap((dir) => this.#byFolder.get(dir) ?? []));
  }

  #inOrder(groups: readonly Group[]): Group[] {
    return [...new Set(groups)].sort((a, b) => (this.#order.get(a) as number) - (this.#order.get(b) as number));
  }
}

function subjectsOf(change: Change): Subject[] {
  const { project } = change.site.module.analysis;
  const files = [...change.files];
  const edited = change.edits.flatMap(({ source, path: [, block, item] }) => {
    if (block?.kind !== 'block') return [];
    const modules = files.filter(({ model }) => model.source === source).map(({ module }) => module.model);
    const name = item?.kind === 'attribute' ? item.name : undefined;
    const address = block.type === 'locals' ? `local.${name}` : addressOf(block, source);
    return modules.flatMap((module) => {
      // An argument of a call is a variable of the module that it calls.
      const callee = name !== undefined && block.type === 'module' ? project.calleeOf(module, address) : undefined;
      return [{ dir: module.dir, address }, ...(callee ? [{ dir: callee.dir, address: `var.${name}` }] : [])];
    });
  });
  const sites = Array.from(change.sites, subjectOf);
  return [...sites, ...edited, ...change.declared.map(({ module, address }) => ({ dir: module.model.dir, address }))];
}

function effectsOf(changes: readonly Change[]): Effects {
  const expected = changes.flatMap((change) => change.expected);
  return new Effects(
    expected.map(({ target: { module, address }, effect }) => [{ dir: module.model.dir, address }, effect]),
  );
}

function commandsOf(changes: readonly Change[]): (deployment: Deployment | undefined) => Commands {
  const all = new Map<Deployment | undefined, { moves: Map<string, string>; imports: Set<string> }>();
  const of = (deployment: Deployment | undefined): { moves: Map<string, string>; imports: Set<string> } =>
    cached(all, deployment, () => ({ moves: new Map(), imports: new Set() }));
  for (const change of changes) {
    for (const { byDeployment } of change.movePlans.filter(({ asCommands }) => asCommands))
      for (const [deployment, moves] of byDeployment)
        for (const { from, to } of moves) of(deployment).moves.set(from, to);
    for (const [deployment, commands] of change.importCommands)
      for (const { to } of commands) of(deployment).imports.add(to);
  }
  return of;
}
