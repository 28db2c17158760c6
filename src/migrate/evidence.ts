import type { Feature } from '../analysis/language-features.js';
import type { ModuleInstance } from '../analysis/module-instance.js';
import { programLastUsed } from '../analysis/programs.js';
import type { Root } from '../analysis/roots.js';
import { gateOf } from '../analysis/secrets/gate.js';
import type { UnreadableState } from '../analysis/state-sources.js';
import { supportFor } from '../analysis/versions.js';
import { cached } from '../model/groups.js';
import type { Module as ModelModule, Unreadable } from '../model/module.js';
import { originsOf } from '../values/marks.js';
import type { Marks, Origin, OriginKind, Timing } from '../values/value.js';
import type { Module } from '../tree/module.js';
import { isRefusal, listed, PULL_STATE, type Refusal, STATE_COMMANDS } from '../tree/refusal.js';

const GIVE_VALUES = 'Pass --pull-state, or give the deployed values with --state, --var-file or --env.';

/** " in prod" or " for module.vpc in prod", or nothing where there is only one of each. */
export function whereIs(instance: ModuleInstance): string {
  const name = instance.deployment?.name ?? './';
  return (instance.address ? ` for ${instance.address}` : '') + (name === './' ? '' : ` in ${name}`);
}

export function describeOrigins(marks: Marks, ...kinds: readonly OriginKind[]): string {
  return describe(originsOf([marks]), kinds);
}

/** Why a remote module that a value rests on is not read, and how it can be, as sentences. */
export function wayToRead(marks: Marks): string | undefined {
  return originsOf([marks]).find(({ kind, hint }) => kind === 'remote-module' && hint !== undefined)?.hint;
}

function describe(origins: readonly Origin[], kinds: readonly OriginKind[]): string {
  const found = origins.filter(({ kind }) => kinds.includes(kind));
  return found.length === 0 ? '' : listed(found.map(({ description }) => description));
}

/** The last sentences of a hint, and the first flag that they offer. */
export type WayForward = Pick<Refusal, 'hint' | 'flag'>;

export const IF_UNDEPLOYED: WayForward = {
  hint: 'If nothing is deployed yet, pass --undeployed.',
  flag: { name: 'undeployed' },
};

/**
 * Why callers of a module would be left without the moves or imports that they need; undefined if all are in sight.
 * `otherwise` is the way forward where no flag is true of them.
 */
export function unseenCallers(
  module: Module,
  needed: 'moves' | 'imports' | 'new arguments',
  otherwise: string | WayForward = IF_UNDEPLOYED,
  /** A sentence, if the harm is another than going without what is needed. */
  harm?: string,
): Refusal | undefined {
  const { analysis } = module;
  const { library } = analysis.reachOf(module.model);
  if (!library) return undefined;
  const name = analysis.snapshot.display(library.module.dir);
  const subject = library.module === module.model ? 'This module' : `It is called from ${name}, which`;
  const loss = analysis.roots.possibleCallerOf(library.module)
    ? `That caller would not get the ${needed} that it needs`
    : `Callers that are out of sight would not get the ${needed} that they need`;
  return libraryRefusal(module, `${subject} ${library.why}. ${harm ?? `${loss}.`}`, otherwise, library.module);
}

/**
 * The refusal of a change in a module because `library`, which is that module or one above it, has callers out of
 * sight. No flag vouches for a possible caller in the work tree, so the hint is then that caller's own.
 */
export function libraryRefusal(
  { analysis, model }: Module,
  reason: string,
  otherwise: string | WayForward,
  library: ModelModule = model,
): Refusal {
  const { project, roots, options, snapshot } = analysis;
  const possible = roots.possibleCallerOf(library);
  if (possible) return { code: 'unseen-callers', reason, hint: possible.hint, place: possible.place };
  const name = snapshot.display(library.dir);
  const canVouch =
    !options.allCallersHere && !options.publish && project.callersOf(model).length + roots.of(model).length > 0;
  const isUncalled = project.callersOf(library).length === 0;
  const last = typeof otherwise === 'string' ? { hint: otherwise } : otherwise;
  const ways = [
    ...(canVouch ? ['If no code outside this tree calls it, pass --all-callers-here.'] : []),
    ...(isUncalled ? [`If ${name === '.' ? 'this folder' : name} is deployed as it is, pass --root ${name}.`] : []),
    last.hint,
  ];
  const vouching = canVouch ? { name: 'all-callers-here' } : isUncalled ? { name: 'root', value: name } : undefined;
  // Examples are written for callers elsewhere, so it is unlikely that all the callers are here.
  const hasOnlySamples = !isUncalled && project.callersOf(library).every(({ caller }) => roots.isSample(caller));
  const flag = hasOnlySamples ? (last.flag ?? vouching) : (vouching ?? last.flag);
  return { code: 'unseen-callers', reason, hint: ways.join(' '), flag };
}

/** Why `what`, such as "the list", cannot be used: we do not know it, and `marks` say what it rests on. */
export function notKnown(
  module: Module,
  instance: ModuleInstance,
  what: string,
  timing: Timing,
  marks: Marks,
): Refusal {
  const subject = `${what.charAt(0).toUpperCase()}${what.slice(1)}${whereIs(instance)}`;
  const origins = originsOf([marks]);
  const on = (...kinds: readonly OriginKind[]): string => describe(origins, kinds);
  if (on('undeclared')) {
    return {
      code: 'undeclared',
      reason: `${subject} depends on ${on('undeclared')}, which the module does not declare.`,
      hint: 'Add the missing declaration, or run on the whole module.',
    };
  }
  const unread = wayToRead(marks);
  if (timing === 'apply' || (timing === 'unsure' && on('remote-module'))) {
    // Where no resource is to blame, a module that is not read may be all that keeps the value from being known.
    const isInDoubt = timing === 'unsure' || (unread !== undefined && !on('resource'));
    const when = isInDoubt
      ? 'comes from a remote module that is not read, and may be known only after apply'
      : 'is known only after apply';
    return {
      code: 'unknown-until-apply',
      reason: `${subject} depends on ${(!isInDoubt && on('resource')) || on('remote-module') || on('data') || 'a value'}, which ${when}. A new deployment could not plan with it.`,
      hint:
        (isInDoubt && unread) ||
        'Build it from values that are written in the configuration, such as names, and run again.',
    };
  }
  if (on('caller')) {
    const reason = `${subject} depends on ${on('caller')}, which callers out of sight set.`;
    return (
      unseenCallers(module, 'moves') ?? {
        code: 'unseen-callers',
        reason,
        hint: 'Name the deployed folder with --root.',
      }
    );
  }
  const file = origins.find(({ whyUnreadable }) => whyUnreadable !== undefined);
  if (file) {
    return {
      code: 'unreadable-file',
      reason: `${subject} may depend on ${file.description}. ${file.whyUnreadable}`,
      hint: 'Repair or decrypt that file, and run again. If it is not deployed, name the files that are with --env.',
      place: file.place,
    };
  }
  if (on('workspace')) {
    return {
      code: 'no-value',
      reason: `${subject} depends on terraform.workspace, and the workspaces that are deployed are not known.`,
      hint: 'Name each workspace with --env ROOT@WORKSPACE=[FILE], and add --pull-state if values are missing; or give --state ROOT@WORKSPACE=FILE for each.',
    };
  }
  const missing = on('unset', 'data', 'remote-module', 'resource');
  if (missing) {
    const cause = origins.find(({ kind, hint }) => hint !== undefined && kind !== 'remote-module');
    return {
      code: 'no-value',
      reason: what.endsWith(missing)
        ? `${subject} has no value in reach.`
        : `${subject} depends on ${missing}, for which no value is in reach.`,
      hint: cause?.hint ?? (unread ? `${GIVE_VALUES} The code may show them too, but ${unread}` : GIVE_VALUES),
      flag: cause ? undefined : PULL_STATE,
      place: cause?.place,
      needsPlanOf: instance.deployment?.name,
    };
  }
  const invalid = origins.find(({ kind }) => kind === 'invalid');
  if (invalid) {
    const cause = on('invalid');
    const [name, predicate] = cause === invalid.description ? cause.split(/, which (.*)/s) : [];
    const reason =
      predicate && what.endsWith(` ${name}`) ? `${subject} ${predicate}.` : `${subject} depends on ${cause}.`;
    return { code: 'invalid-value', reason, hint: wayPast(invalid), place: invalid.place };
  }
  return {
    code: 'not-evaluated',
    reason: `${subject} depends on ${on('unsupported') || 'an expression'}, which tf-codemod cannot evaluate.`,
    hint: 'Pass --pull-state or --state so that the deployed values can be read, or write the value out.',
    flag: PULL_STATE,
  };
}

function wayPast({ description }: Origin): string {
  if (/\blimit of \d/.test(description)) return 'Make it smaller or simpler, or write the value out, and run again.';
  if (description.endsWith('which cannot be read')) return 'Repair that, and run again.';
  return 'Make sure that `terraform plan` works there. If it does with other values, give them with --var-file or --env.';
}

/** Why a value that we know is no evidence of what is deployed; undefined if it is. */
export function doubtful(instance: ModuleInstance, what: string, marks: Marks): Refusal | undefined {
  const defaults = describeOrigins(marks, 'doubtful-default');
  if (!defaults) return undefined;
  return {
    code: 'no-value',
    reason: `${what.charAt(0).toUpperCase()}${what.slice(1)}${whereIs(instance)} would rest on ${defaults}.`,
    hint: `${GIVE_VALUES} If nothing overrides the defaults, pass --trust-defaults.`,
    flag: { name: 'trust-defaults' },
    needsPlanOf: instance.deployment?.name,
  };
}

/** Why the address of a module instance cannot be written down; undefined if it can. */
export function unaddressable(module: Module, instance: ModuleInstance): Refusal | undefined {
  for (let each: ModuleInstance = instance; each.link; each = each.link.parent) {
    const { parent, call, keyIsKnown, marks } = each.link;
    const what = `the set of instances of ${call.address}`;
    const refusal = keyIsKnown
      ? doubtful(parent, what, marks)
      : notKnown(module, parent, what, parent.expand(call.address).timing ?? 'plan', marks);
    if (refusal) return refusal;
  }
  const isSecret = gateOf(module).hasSecretKey(instance.address ?? '');
  return isSecret ? secretAddress(instance, 'the moves or imports') : undefined;
}

/** The refusal of `what`, such as "the moves", because an instance that they name has a secret as its key. */
export function secretAddress(instance: ModuleInstance, what: string): Refusal {
  return {
    code: 'sensitive-address',
    reason: `An instance${whereIs(instance)} has a secret as its key, and ${what} would write that key into a file.`,
    hint: 'Key that block by names that are no secret, and move its instances with `terraform state mv`. Then run again.',
  };
}

const unreadables = new WeakMap<Module, Unreadable | UnreadableState | undefined>();

/** Why the variable files or the state of a root that deploys the module, or of one of `roots`, cannot be trusted; undefined if they can. */
export function unreadableInputs(module: Module, roots?: readonly Root[]): Refusal | undefined {
  const { analysis } = module;
  const firstIn = (some: readonly Root[]): Unreadable | UnreadableState | undefined =>
    some.flatMap((root) => analysis.unreadableOf(root))[0];
  const file = roots
    ? firstIn(roots)
    : cached(unreadables, module, () => firstIn(analysis.reachOf(module.model).roots));
  return file && unreadableRefusal(module, file);
}

/** Why a state that lies beside a root of the module cannot show whether the keys in the code are the deployed ones. */
export function damagedState(module: Module): Refusal | undefined {
  const { analysis, model } = module;
  const states = analysis.reachOf(model).roots.flatMap((root) => analysis.unreadableStatesOf(root));
  const state = states.find(({ isEncrypted }) => !isEncrypted);
  return state && unreadableRefusal(module, state);
}

function unreadableRefusal({ analysis }: Module, file: Unreadable | UnreadableState): Refusal {
  return {
    code: 'unreadable-file',
    reason: `${analysis.snapshot.display(file.path)} says what is deployed, and cannot be read. ${file.message}`,
    hint: 'hint' in file ? file.hint : 'Repair or remove that file, and run again.',
  };
}

/** Refuses if the constraints of one of these roots, or of the module, admit no release with a feature; else warnings. */
export function checkVersions(
  module: Pick<Module, 'analysis' | 'model'>,
  roots: readonly Root[],
  feature: Feature,
): Refusal | string[] {
  const { analysis } = module;
  const { name, otherwise, sinceOpenTofu } = feature;
  const all = (roots.length > 0 ? roots : [module.model]).flatMap((subject) =>
    analysis.constraintsOf(subject).map((constraints) => ({ subject, constraints })),
  );
  const warnings = new Set<string>();
  for (const { subject, constraints } of all) {
    const isOpenTofu =
      sinceOpenTofu !== undefined &&
      (constraints.some(({ isOfOpenTofu }) => isOfOpenTofu) || programLastUsed(analysis, subject.dir) === 'tofu');
    const [program, since] = isOpenTofu ? ['OpenTofu', sinceOpenTofu] : ['Terraform', feature.since];
    const support = supportFor(since, constraints);
    if (support.verdict === 'all') continue;
    const { description, remedy = `Upgrade ${program} and raise that constraint`, place } = support.constraint;
    if (support.verdict === 'some') {
      warnings.add(`${description} still admits releases before ${since}, which lack ${name}.`);
      continue;
    }
    return {
      code: 'terraform-too-old',
      reason: `The rewrite needs ${name}, which came with ${program} ${since}, and ${description} admits no such release.`,
      hint: `${remedy}${otherwise === undefined ? '' : `, or ${otherwise}`}.`,
      flag: feature.worksAsCommands ? STATE_COMMANDS : undefined,
      place,
    };
  }
  return [...warnings];
}

/** Why some root that deploys a module cannot have a feature; undefined if all can. */
export function tooOldFor(module: Module, feature: Feature): Refusal | undefined {
  const support = checkVersions(module, module.analysis.reachOf(module.model).roots, feature);
  return isRefusal(support) ? support : undefined;
}
