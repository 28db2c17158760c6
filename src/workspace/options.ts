import type { DeploymentOptions } from '../analysis/options.js';

/** The command line's flags about deployments, in camelCase. */
export interface WorkspaceOptions extends DeploymentOptions {
  /** Get the state of each affected root with `state pull`, and keep it only in memory. */
  readonly pullState?: boolean;
  /** The program for `pullState` and `verify()`, with any arguments: `terraform` by default. */
  readonly terraform?: string;
  /** @internal Nothing will be written, so an interrupted write is left as it is. */
  readonly dryRun?: boolean;
}

const ACCEPTED: Record<keyof WorkspaceOptions, 'switch' | 'text' | 'texts' | 'assignments' | 'internal'> = {
  root: 'texts',
  allCallersHere: 'switch',
  trustDefaults: 'switch',
  undeployed: 'switch',
  varFile: 'texts',
  var: 'assignments',
  env: 'texts',
  state: 'texts',
  exclude: 'texts',
  stateCommands: 'switch',
  pullState: 'switch',
  terraform: 'text',
  dryRun: 'internal',
  variableFlags: 'internal',
  environment: 'internal',
  pulledStates: 'internal',
};

/** @internal */
export const OPTION_NAMES = Object.entries(ACCEPTED).flatMap(([name, kind]) => (kind === 'internal' ? [] : name));
