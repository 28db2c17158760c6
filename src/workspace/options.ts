import type { DeploymentOptions } from '../analysis/options.js';
import { extensionsOf } from '../engine/given-files.js';
import { suggestion, UsageError } from '../model/usage-error.js';

/** The command line's flags about deployments, in camelCase. */
export interface WorkspaceOptions extends DeploymentOptions {
  /** Get the state of each affected root with `state pull`, and keep it only in memory. */
  readonly pullState?: boolean;
  /** The program for `pullState` and `verify()`, with any arguments. By default it is the one that each root shows that it uses. */
  readonly terraform?: string;
  /** @internal Nothing will be written, so an interrupted write is left as it is. */
  readonly dryRun?: boolean;
  /** @internal Nothing will be planned either, so what is read need not be remembered. */
  readonly checkOnly?: boolean;
}

interface Shape {
  readonly description: string;
  readonly fits: (value: unknown) => boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string';

const SWITCH: Shape = { description: 'true or false', fits: (value) => typeof value === 'boolean' };
const TEXT: Shape = { description: 'a string', fits: isText };
const TEXTS: Shape = { description: 'a string or an array of strings', fits: (value) => [value].flat().every(isText) };
const ASSIGNMENTS: Shape = {
  description: 'NAME=VALUE, an array of those, or an object of strings',
  fits: (value) => isText(value) || (value instanceof Object && Object.values(value).every(isText)),
};

/** The internal options have no shape. */
const SHAPES: Record<keyof WorkspaceOptions, Shape | undefined> = {
  root: TEXTS,
  allCallersHere: SWITCH,
  publish: SWITCH,
  trustDefaults: SWITCH,
  undeployed: SWITCH,
  varFile: TEXTS,
  var: ASSIGNMENTS,
  env: TEXTS,
  state: TEXTS,
  module: TEXTS,
  exclude: TEXTS,
  extensions: TEXTS,
  stateCommands: SWITCH,
  pullState: SWITCH,
  terraform: TEXT,
  dryRun: undefined,
  checkOnly: undefined,
  variableFlags: undefined,
  fromFile: undefined,
  environment: undefined,
  pulledStates: undefined,
  gists: undefined,
};

/** @internal */
export const OPTION_NAMES = Object.entries(SHAPES).flatMap(([name, shape]) => (shape ? name : []));

/** @internal A mistyped `varFile` would otherwise give moves for the wrong deployment. */
export function checkOptions(options: WorkspaceOptions): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(SHAPES, name)) {
      const advice = name === 'only' ? ' Give it to the transform.' : suggestion(name, OPTION_NAMES);
      throw new UsageError(`openWorkspace() has no option "${name}".${advice}`);
    }
    const shape = SHAPES[name as keyof WorkspaceOptions];
    if (value !== undefined && shape && !shape.fits(value)) {
      throw new UsageError(`The option "${name}" takes ${shape.description}.`);
    }
  }
  extensionsOf(options.extensions);
  if (options.publish && (options.allCallersHere || options.undeployed)) {
    const other = options.undeployed ? '--undeployed' : '--all-callers-here';
    throw new UsageError(`--publish serves deployed callers elsewhere, and ${other} says that there are none.`);
  }
}
