import type { Block, Module, Refusal } from 'tf-codemod';
import {
  addTo,
  argumentGiving,
  argumentOf,
  callOf,
  configurationIn,
  describeInput,
  doubtful,
  Iteration,
  inputBehind,
  instancesOrOpen,
  isRefusal,
  joinAddress,
  type ModuleInstance,
  notKnown,
  objectValue,
  optionsOf,
  overrideOfConfiguration,
  ownConfiguration,
  passedProviders,
  siteRefusal,
  testRunBlocks,
  unseenCallers,
  type Value,
  whereIs,
  withoutProviderKey,
} from '#analysis';
import type { Copy, Group } from './groups.js';
import { holds, inputsOf, readingOf, type TestedInput } from './input-tests.js';
import { type RootVariable, variableBehind } from './root-variables.js';

/** A module whose input chooses between the copies: the one that holds them, or one that hands the choice on to it. */
export interface Chooser {
  readonly module: Module;
  readonly input: TestedInput;
  /** For each copy in turn, the provider that it gets, under this module's name for it. */
  readonly providers: readonly string[];
  /** What each call is to pass: one of its own module's providers, or whichever that module is passed in turn. */
  readonly calls: ReadonlyMap<Block, string | Chooser>;
  /** For a call that takes the choice from a variable of its root: that variable. */
  readonly variables: ReadonlyMap<Block, RootVariable>;
}

/** The copy that each module instance has switched on. */
export type Choices = ReadonlyMap<ModuleInstance, Copy>;

const WHAT = 'the choice of provider';

function copyFor({ copies, input }: Group, value: Value, instance: ModuleInstance): Copy | Refusal {
  const { module } = copies[0].block;
  const copy = copies.find((each) => holds(each.switch, value));
  if (!copy && value.kind === 'unknown') return notKnown(module, instance, WHAT, value.timing, value.marks);
  return (
    copy ?? {
      code: 'no-copy-chosen',
      reason: `${describeInput(input)} switches on none of the copies${whereIs(instance)}, and the merged block would be created there.`,
      hint: 'If the string is mistyped, correct it and apply. If it is meant to turn them off, give that a condition of its own, and run again.',
    }
  );
}

/** The copies that have instances in state. */
function deployedCopies({ copies }: Group, { deployment, address }: ModuleInstance): Copy[] {
  const state = deployment?.state;
  if (!state || address === undefined) return [];
  return copies.filter(({ block }) => state.keys(joinAddress(address, block.address)).length > 0);
}

function choiceIn(group: Group, instance: ModuleInstance): Copy | Refusal {
  const value = new Iteration(instance).valueOf(readingOf(group.input));
  const chosen = copyFor(group, value, instance);
  const [deployed, ...more] = deployedCopies(group, instance);
  if (!deployed) return isRefusal(chosen) ? chosen : (doubtful(instance, WHAT, value.marks) ?? chosen);
  const isOpen = (value.kind === 'unknown' && value.timing === 'plan') || doubtful(instance, WHAT, value.marks);
  if (more.length === 0 && (isOpen || chosen === deployed)) return deployed;
  return {
    code: 'state-disagrees',
    reason: `State holds another copy${whereIs(instance)} than the one that ${describeInput(group.input)} switches on.`,
    hint: 'Apply the change of provider first, or give the deployed value with --var-file or --env.',
  };
}

/** Works out what every call above a group must pass, or why that cannot be told. */
export function chooserOf(group: Group): { chooser: Chooser; choices: Choices } | Refusal {
  const { module } = group.copies[0].block;
  const { undeployed } = optionsOf(module);
  const unseen = undeployed ? undefined : unseenCallers(module, 'new arguments');
  if (unseen) return unseen;
  const choices = new Map<ModuleInstance, Copy>();
  for (const instance of module.instances) {
    const choice = choiceIn(group, instance);
    if (!isRefusal(choice)) choices.set(instance, choice);
    else if (instance.deployment) return { ...choice, at: callOf(instance, module) };
  }
  const providers = group.copies.map(({ provider }) => provider);
  const chooser = chooserAt(group, { module, input: group.input, providers }, choices);
  return isRefusal(chooser) ? chooser : { chooser, choices };
}

function chooserAt(group: Group, own: Omit<Chooser, 'calls' | 'variables'>, choices: Choices): Chooser | Refusal {
  const { module, input, providers } = own;
  const configured = providers.map((each) => ownConfiguration(module, each)).find(Boolean);
  if (configured) {
    return {
      code: 'provider-in-module',
      reason: 'The module configures this provider itself, so its callers have none to pass.',
      hint: 'Move the provider blocks to the roots, pass them with `providers`, apply, and run again.',
      at: configured,
    };
  }
  const override = providers.map((each) => overrideOfConfiguration(module, each)).find(Boolean);
  if (override) {
    return {
      code: 'override-file',
      reason: `${override.file.path} overrides how the module declares this provider, so its aliases cannot be changed.`,
      hint: 'Merge the override into the block, or move it aside, and run again.',
      at: override,
    };
  }
  const [run] = testRunBlocks(module);
  if (run) {
    return {
      code: 'tested-directly',
      reason: `${run.file.path} runs ${module.path} itself, with its old aliases, input and addresses.`,
      hint: 'Move the test file aside and run again. Then give each of its run blocks the new alias with `providers`.',
      at: run,
    };
  }
  const byCall = new Map<Block | undefined, [ModuleInstance, Copy][]>();
  for (const instance of module.instances) {
    const copy = choices.get(instance);
    if (instance.link && copy) addTo(byCall, callOf(instance, module), [instance.link.parent, copy]);
    if (!instance.link && instance.deployment) {
      return {
        code: 'no-caller',
        reason: `${instance.deployment.name} deploys this module directly, so no call can pass it a provider.`,
        hint: 'Keep one copy, and choose between the configurations inside its provider block.',
      };
    }
  }
  const calls = new Map<Block, string | Chooser>();
  const variables = new Map<Block, RootVariable>();
  for (const call of module.callers()) {
    const passed = siteRefusal(call) ?? passedFor(group, own, call, byCall.get(call) ?? []);
    if (isRefusal(passed)) return passed.at || passed.place ? passed : { ...passed, at: call };
    calls.set(call, passed);
    if (typeof passed !== 'string') continue;
    const argument = argumentGiving(call, input);
    const isOpen = (value: Value): boolean => group.copies.some((copy) => holds(copy.switch, value) === undefined);
    const variable = variableBehind(call, input, argument?.rest.length === 0 ? argument.at : undefined, isOpen);
    if (isRefusal(variable)) return variable;
    if (variable) variables.set(call, variable);
  }
  return { module, input, providers, calls, variables };
}

function passedFor(
  group: Group,
  { module, input, providers }: Omit<Chooser, 'calls' | 'variables'>,
  call: Block,
  choices: readonly [ModuleInstance, Copy][],
): string | Chooser | Refusal {
  const entries = passedProviders(call);
  const passed = providers.map((provider) => {
    const entry = entries.get(provider);
    if (!entry) return provider.includes('.') ? undefined : provider;
    const outer = configurationIn(entry.value);
    return outer === withoutProviderKey(outer) ? outer : undefined;
  });
  const argument = argumentGiving(call, input);
  const outer = argument && !input.among ? inputBehind(argument.at.value) : undefined;
  if (argument && outer && call.module.callers().length > 0 && passed.every((each) => each !== undefined)) {
    const above = {
      module: call.module,
      input: { ...input, variable: outer.variable, path: [...outer.path, ...argument.rest] },
      providers: passed,
    };
    const lifted = chooserAt(group, above, new Map(choices));
    if (!isRefusal(lifted) || !/^(provider-in-module|no-caller)$/.test(lifted.code)) return lifted;
  }

  const copies = choices.length > 0 ? choices.map(([, copy]) => copy) : [choiceOfIdleCall(group, module, input, call)];
  const refusal = copies.find(isRefusal);
  if (refusal) return refusal;
  const [provider, other] = new Set(copies.map((copy) => passed[group.copies.indexOf(copy as Copy)] ?? null));
  if (other !== undefined) {
    return {
      code: 'choice-varies',
      reason: `${call.address} does not make the same choice in all of its environments and instances, and a call passes the same providers to all.`,
      hint: 'Split it into one call for each provider, or choose between the configurations inside one provider block, and run again.',
    };
  }
  return (
    provider ?? {
      code: 'provider-not-passed',
      reason: `${call.address} chooses a copy for which its \`providers\` names no one configuration.`,
      hint: `Pass a provider for each of ${providers.join(' and ')}, apply, and run again.`,
    }
  );
}

/** A call with no instances has nothing to move, but must still pass the provider that it would choose. */
function choiceOfIdleCall(group: Group, module: Module, input: TestedInput, call: Block): Copy | Refusal {
  const caller = new Iteration(instancesOrOpen(call.module)[0] as ModuleInstance);
  const given = inputsOf(input).flatMap(({ variable: name }) => {
    const variable = module.block(`var.${name}`);
    const argument = call.attribute(name) ?? (variable && argumentOf(variable, 'default'));
    return argument ? [[name, caller.valueOf(argument.value)] as const] : [];
  });
  const value = caller.with({ given: objectValue(given) }).valueOf(readingOf(input, 'given'));
  return copyFor(group, value, caller.instance);
}
