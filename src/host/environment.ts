// The environment variables of a program that runs in a scratch copy.
import { quote } from 'shlex';
import { addedFlags, type CommandFlag, flagText } from '../analysis/added-flags.js';

/** Each would lead a program back to the user's own folders, let it create a backend, or change what a command does. */
const UNSAFE_VARIABLE =
  /^(TF_DATA_DIR|TF_CLI_ARGS(_.*)?|(TG|TERRAGRUNT)_(WORKING_DIR|DOWNLOAD(_DIR)?|CONFIG|ALL|BACKEND_BOOTSTRAP|NON_INTERACTIVE))$/;

const VALUES = ['var', 'var-file'];
const FOR_PLAN = [...VALUES, 'parallelism', 'refresh'];
const FOR_INIT = [...VALUES, 'plugin-dir', 'lockfile', 'reconfigure'];

/**
 * Of `TF_CLI_ARGS` and its forms, only the flags that give values or tune a command are kept. The rest could narrow
 * the plan, as `-target` does, or write state, as `-migrate-state` does. The values that only `apply` gets are planned
 * too, since they are the deployed ones.
 */
export function environmentForCopy(own: NodeJS.ProcessEnv, usesOwnBackend: boolean): NodeJS.ProcessEnv {
  const kept = (command: string, names: readonly string[]): CommandFlag[] =>
    addedFlags(own, command).filter(({ name }) => names.includes(name));
  const line = (flags: readonly CommandFlag[]): string => flags.map((flag) => quote(flagText(flag))).join(' ');
  return {
    ...Object.fromEntries(Object.entries(own).filter(([name]) => !UNSAFE_VARIABLE.test(name))),
    TF_CLI_ARGS_plan: line([...kept('apply', VALUES), ...kept('plan', FOR_PLAN)]),
    TF_CLI_ARGS_init: line(kept('init', usesOwnBackend ? [...FOR_INIT, 'backend-config'] : FOR_INIT)),
  };
}

/** The `-var` and `-var-file` flags that `plan` gets from the environment, for another command that needs them. */
export function valueFlags(own: NodeJS.ProcessEnv): string[] {
  return [...addedFlags(own, 'apply'), ...addedFlags(own, 'plan')]
    .filter(({ name }) => VALUES.includes(name))
    .map(flagText);
}
