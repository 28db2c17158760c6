import { Deployment, type RootSetting } from './deployment.js';

/**
 * Where `init` chooses the state, the one at hand is that of one environment. This stands for the others, which have
 * the same code and variable files, and a state that we lack. A change that needs the state is thus refused for them,
 * and any other is not.
 */
export class OtherEnvironments extends Deployment {
  constructor(setting: RootSetting, { environment, workspace }: Deployment) {
    super(setting, { ...environment, workspace });
  }

  override get name(): string {
    return `another environment of ${super.name}`;
  }
}

/** What must be served besides these deployments, unless `--env` says that there are no others. */
export function otherEnvironmentsOf(setting: RootSetting, deployments: readonly Deployment[]): Deployment[] {
  return deployments
    .filter(({ state }) => state?.source.whyOneOfSeveral !== undefined)
    .map((deployment) => new OtherEnvironments(setting, deployment));
}
