// Moves the calls of a remote module to another release. Calls that share an edit move together, or not at all.
import { parseSourceAddress } from '../../analysis/remote/source-address.js';
import { readersOfUnits } from '../../flow/other-states.js';
import { alternativesOf, isScopedExpression, type Scoped, valueOfCode } from '../../flow/written-code.js';
import { RECORD } from '../../migrate/publishing/record.js';
import { addTo } from '../../model/groups.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Change } from '../../tree/change.js';
import type { AnyNode, Node } from '../../tree/node.js';
import { fileAndLine, type Refusal } from '../../tree/refusal.js';
import type { Session } from '../../tree/session.js';
import { ANY_TEXT, outlinesOf } from '../../values/outlines.js';
import { type Call, callsIn } from './calls.js';
import { planInputs } from './inputs.js';
import { planOutput, readTogether } from './outputs.js';
import { Plan } from './plan.js';
import { isOfRelease, type Release, selectorOf } from './release.js';
import { Sharing } from './sharing.js';
import { outlineOfCode, planVersion } from './version.js';

/** Makes the edits of a call and of those that move with it, or refuses. */
export type Bump = (change: Change) => void;

/** The calls that are not yet as the release needs them, by their sites. Throws UsageError. */
export function bumpsIn(session: Session, release: Release, isAllowed: (site: Node) => boolean): Map<Node, Bump> {
  const calls = callsIn(session);
  const plans = new Map<Call, Plan>();
  for (const call of calls.filter(({ site }) => isAllowed(site))) {
    const plan = planSources(call, release);
    if (plan) plans.set(call, plan);
  }
  planRenames(plans, release);
  const sharing = new Sharing(calls);
  for (const plan of plans.values()) plan.refuse(whyShared(plan, plans, sharing));

  const bumps = new Map<Node, Bump>();
  for (const group of groupsOf([...plans].filter(([, plan]) => plan.refusal || plan.edits.size > 0)))
    for (const [{ site }] of group) bumps.set(site, (change) => makeChange(change, group));
  return bumps;
}

/** Undefined if the call is surely of another module. */
function planSources(call: Call, release: Release): Plan | undefined {
  const plan = new Plan();
  let isOurs = false;
  let other: Attribute | undefined;
  for (const { node: argument, config } of call.sources) {
    for (const source of alternativesOf({ node: argument.value, config }).filter(isScopedExpression)) {
      const outline = outlineOfCode(source);
      const verdict = isOfRelease(outline, release);
      if (verdict === 'yes') {
        planVersion(plan, call, argument, source, release.to);
        plan.afterwards.push(...nextStep(call, outline, release.to));
        isOurs = true;
      } else if (verdict === 'maybe' && mayBeOfRelease(source, release)) plan.refuse(sourceNotKnown(argument));
      else other = argument;
    }
  }
  plan.refuse(unwrittenCall(call, release));
  if (isOurs && release.inputs.size + release.outputs.size > 0) plan.refuse(whyNotRenamed(call, other));
  return isOurs || plan.refusal ? plan : undefined;
}

/** The evaluator may know which few texts a computed part can be. */
function mayBeOfRelease(source: Scoped, release: Release): boolean {
  return outlinesOf(valueOfCode(source)).some((outline) => isOfRelease(outline, release) !== 'no');
}

function sourceNotKnown(at: Node): Refusal {
  return {
    code: 'source-not-known',
    reason: `The source in ${fileAndLine(at)} is not known, and may be that of this module.`,
    hint: 'Write that source out, or leave the call out with --exclude or an ignore comment, and run again.',
    at,
  };
}

/** A unit may get a source from a file that we cannot read, or write a `module` block with `generate`. */
function unwrittenCall({ unit }: Call, release: Release): Refusal | undefined {
  const mayBeOurs = (outline: string): boolean => isOfRelease(outline, release) !== 'no';
  for (const { settings, code } of unit?.variants ?? []) {
    const { unread } = settings.source;
    if (unread?.sources.some(mayBeOurs)) {
      const reason = `Its source may be set in ${unread.what}.`;
      return { code: 'source-not-known', reason, hint: unread.hint, place: unread.place };
    }
    const generated = code.generatedCalls.find(({ outline }) => outline !== ANY_TEXT && mayBeOurs(outline));
    if (generated) {
      return {
        code: 'generated-file',
        reason: 'The unit generates a module block with this source, and the text of a generate block is not edited.',
        hint: 'Change it by hand, or move the module block to a .tf file and run again.',
        place: generated.place,
      };
    }
  }
  return undefined;
}

function whyNotRenamed({ kind }: Call, other: Attribute | undefined): Refusal | undefined {
  if (kind !== 'stack' && !other) return undefined;
  return {
    code: 'not-renamed',
    reason: other
      ? `${fileAndLine(other)} may give this call another source, which would get the new names too.`
      : "A stack fetches this unit's files, so its inputs and outputs are named in those.",
    hint: 'Bump it without --rename-input and --rename-output, and change the names by hand.',
    at: other,
  };
}

/** Only a copy of the new release shows whether it has a record. */
function nextStep({ site, unit }: Call, outline: string, to: string): string[] {
  const { remote, snapshot } = site.module.analysis;
  const selector = selectorOf(outline) ?? 'ref';
  const { query } = parseSourceAddress(outline);
  query.set(selector, to);
  const request =
    selector === 'argument'
      ? { source: outline, version: to }
      : { source: `${outline.replace(/\?.*/s, '')}?${query.toString()}`, version: undefined };
  const { dir } = remote.installationIn(unit?.dir ?? site.module.model.dir).copyFor(site.top?.name ?? '', request);
  if (dir === undefined)
    return [
      `Run \`init -upgrade\` before you plan. If ${to} has a published record, \`tf-codemod upgrade\` comes next.`,
    ];
  return snapshot.has(dir, RECORD.name)
    ? [`${to} has a published record. Before you plan, run \`init -upgrade\` and then \`tf-codemod upgrade\`.`]
    : ['Run `init -upgrade` before you plan.'];
}

function planRenames(plans: ReadonlyMap<Call, Plan>, { inputs, outputs }: Release): void {
  // In a call that has the release already, a name that is both an old and a new one is taken as the new one.
  const moving = new Set([...plans.values()].filter(({ edits, refusal }) => edits.size > 0 || refusal));
  const dueIn = (plan: Plan, renames: ReadonlyMap<string, string>): Map<string, string> =>
    new Map([...renames].filter(([old]) => moving.has(plan) || ![...renames.values()].includes(old)));
  for (const [call, plan] of plans) if (call.kind !== 'stack') planInputs(plan, call, dueIn(plan, inputs));
  for (const rename of outputs) {
    const due = [...plans].filter(([, plan]) => dueIn(plan, outputs).has(rename[0]));
    const units = due.flatMap(([{ unit }]) => unit ?? []);
    const near = due.find(([{ unit }]) => unit)?.[0].site.module;
    const dependents = near ? readersOfUnits(near, units, rename[0]) : [];
    const sites = new Set(due.map(([{ site }]) => site));
    for (const [call, plan] of due) {
      planOutput(plan, call, rename, dependents);
      if (call.kind === 'module') plan.refuse(readTogether(call.site as Block, rename[0], sites));
    }
  }
}

/** All that rests on an edited string or line must ask for the same edit. */
function whyShared(plan: Plan, plans: ReadonlyMap<Call, Plan>, sharing: Sharing): Refusal | undefined {
  for (const { node, text, ifShared } of plan.edits.values()) {
    const disagrees = ({ call }: { call?: Call }): boolean => (call && plans.get(call)?.edit(node)?.text) !== text;
    const reader = ifShared && sharing.readersOf(node as AnyNode).find(disagrees);
    if (reader) return ifShared(reader.node);
  }
  return undefined;
}

type Member = readonly [Call, Plan];

/** The units that a stack makes from one template have one site, which joins them too. */
function groupsOf(members: readonly Member[]): Member[][] {
  const tiesOf = ([{ site }, { edits }]: Member): (Node | string)[] => [site, ...edits.keys()];
  const tied = new Map<Node | string, Member[]>();
  for (const member of members) for (const tie of tiesOf(member)) addTo(tied, tie, member);
  const groups: Member[][] = [];
  const left = new Set(members);
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const tie of tiesOf(member)) for (const other of tied.get(tie)?.splice(0) ?? []) group.add(other);
    }
    groups.push([...group]);
  }
  return groups;
}

function makeChange(change: Change, group: readonly Member[]): void {
  const own = group.filter(([{ site }]) => site === change.site);
  const [culprit, { refusal } = new Plan()] = [...own, ...group].find(([, plan]) => plan.refusal) ?? [];
  if (culprit && refusal) {
    const isOwn = culprit.site === change.site;
    const reason = `It shares an edit with ${fileAndLine(culprit.site)}, which cannot be bumped. ${refusal.reason}`;
    return change.refuse(isOwn ? refusal : { ...refusal, reason });
  }
  for (const [{ site }, { warnings, afterwards }] of group) {
    change.cover(site);
    for (const warning of warnings) change.warn(warning, site);
    change.afterwards.push(...afterwards);
  }
  for (const edit of new Map(group.flatMap(([, { edits }]) => [...edits])).values()) edit.apply();
}
