// Finds the root that a plan was made for.
import type { Analysis } from '../analysis/analysis.js';
import { topModulesOf } from '../analysis/moved-blocks.js';
import type { Root } from '../analysis/roots.js';
import { unreadableAround, unreadUnits } from '../migrate/holders.js';
import { isTofuFile } from '../model/file-names.js';
import { UsageError } from '../model/usage-error.js';
import { listed } from '../tree/refusal.js';
import type { Configuration } from './configuration.js';
import { type Objects, storedAt } from './objects.js';

/** The given folder or, if that has no code, the one root below it that fits. Throws UsageError. */
export function rootOfPlan(analysis: Analysis, configuration: Configuration): Root {
  const { snapshot, project, roots } = analysis;
  const { folder } = snapshot;
  const name = snapshot.display(folder);
  if (unreadUnits(analysis, folder))
    throw new UsageError(
      `The module of the unit ${name} is not at hand. Run \`terragrunt init\` there, or pass --module.`,
    );
  const module = project.moduleAt(folder);
  // The plan itself shows that a module is deployed.
  const own = roots.at(folder) ?? (module && { dir: folder, module });
  const unreadable = own && unreadableAround(analysis, own.dir);
  if (unreadable) throw new UsageError(`${unreadable.reason} ${unreadable.hint}`);
  const difference = own && differenceFrom(analysis, own, configuration);
  if (own && !difference) return own;

  const fitting = [...roots.inside.values()].filter((root) => !differenceFrom(analysis, root, configuration));
  if (fitting.length === 1) return fitting[0] as Root;
  if (fitting.length > 1) {
    const names = listed(fitting.map(({ dir }) => snapshot.display(dir)));
    throw new UsageError(`The plan fits several roots: ${names}. Give the folder in which it was made.`);
  }
  throw otherCode(name, difference ?? 'no root there has its resources and module calls');
}

/** Two roots may have the same code. Where every state is at hand, the ids in it tell them apart. Throws UsageError. */
export function requireOwnObjects(analysis: Analysis, root: Root, { destroyed }: Objects): void {
  if (!analysis.deploymentsOf(root).every(({ state }) => state)) return;
  const matches = destroyed.flatMap(({ address, values: { id } }) =>
    typeof id === 'string' ? storedAt(analysis, root, address).map((each) => each.attribute('id') === id) : [],
  );
  if (matches.length > 0 && !matches.includes(true))
    throw new UsageError(
      `The plan destroys other objects than the state of ${analysis.snapshot.display(root.dir)} has at those addresses. Give the folder in which it was made, or its state with --state.`,
    );
}

export function otherCode(folder: string, difference: string): UsageError {
  return new UsageError(
    `This is a plan of other code than ${folder} has: ${difference}. Give the folder in which it was made, or plan again.`,
  );
}

/** A clause on the first resource or call at the top that only one of the two has. */
function differenceFrom({ project }: Analysis, root: Root, { resources, calls }: Configuration): string | undefined {
  const planned = new Set([...resources.keys(), ...calls].filter((address) => address.split('.').length === 2));
  const blocks = topModulesOf(project, root).flatMap((each) => [...each.blocks('resource'), ...each.blocks('module')]);
  const declared = new Set(blocks.map(({ address }) => address));
  const extra = [...planned].filter((address) => !declared.has(address));
  // Terragrunt may generate blocks that no file in the tree has.
  if (root.unit ? 2 * extra.length > planned.size : extra.length > 0) return `only the plan has ${extra[0]}`;
  // Terraform does not read `.tofu` files, and OpenTofu does not read their twins.
  const lacking = blocks.find(({ address, file }) => !planned.has(address) && !file.twin && !isTofuFile(file.path));
  return lacking && `the plan lacks ${lacking.address}`;
}
