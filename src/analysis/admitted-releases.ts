// Which releases of Terraform and OpenTofu may run a configuration, from all that the tree says of that.
import { posix } from 'node:path';
import { attributeIn, blocksIn, stringIn } from '../model/body.js';
import { isTofuFile } from '../model/file-names.js';
import { type Declaration, type Module, type ModuleFile, placeOf } from '../model/module.js';
import type { Project } from '../model/project.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Block } from '../syntax/ast.js';
import type { Place } from '../syntax/source.js';
import { retiredSyntaxIn } from './retired-syntax.js';
import { type Root, runFolderOf, unitByUnit } from './roots.js';
import { type Program, pinsAt } from './version-pins.js';
import { areCompatible, type Constraint, parseConstraint, supportFor } from './versions.js';

/** A list of constraints for each program that may run a root, or a library with its callees. A rewrite must suit them all. */
export function admittedReleases(project: Project, root: Root): Constraint[][] {
  return unitByUnit(root).flatMap((alone) => admittedFor(project, alone));
}

function admittedFor(project: Project, root: Root): Constraint[][] {
  const { snapshot } = project;
  const { module, unit } = root;
  const dir = runFolderOf(root);
  const modules = [...project.withCallees(module)];
  const text = unit?.versionConstraint;
  const ofUnit =
    text === undefined
      ? []
      : [parseConstraint(text, `terraform_version_constraint = "${text}" for ${snapshot.display(dir)}`)];
  const statedFor = (program: Program): Constraint[] => [
    ...ofUnit,
    ...modules.flatMap((each) => statedIn(snapshot, each, program)),
  ];
  const [terraformPins, tofuPins] = [pinsAt(snapshot, dir, 'terraform'), pinsAt(snapshot, dir, 'opentofu')];
  const retired = modules.flatMap((each) => retiredSyntaxCap(snapshot, each) ?? []);
  const terraform = narrowed(statedFor('terraform'), [...terraformPins, ...retired]);

  const tofuOnly = modules.flatMap((each) => tofuOnlyFloors(snapshot, each));
  const binary = unit?.terraformBinary && posix.basename(unit.terraformBinary);
  const hasTofuFile = modules.some(({ files }) => files.some(({ path }) => isTofuFile(path)));
  const mayBeTofu = tofuOnly.length > 0 || (binary ? binary.includes('tofu') : hasTofuFile || tofuPins.length > 0);
  if (!mayBeTofu) return [terraform];

  const own = narrowed([...tofuOnly, ...statedFor('opentofu')], tofuPins);
  const shared = modules.flatMap((each) => requiredVersions(snapshot, each, isSharedFile));
  // From 1.12, OpenTofu leaves the `required_version` of a `.tf` file to Terraform.
  const ignoresShared =
    (own.length > 0 && supportFor('1.12', own).verdict === 'all') ||
    (tofuPins.length === 0 && !areCompatible([...own, ...shared].map(asOpenTofu)));
  const tofu = (ignoresShared ? own : [...own, ...shared]).map(asOpenTofu);
  // A pin may be meant for other folders, and says nothing of code that is older than OpenTofu.
  const isPinnedToTofu =
    tofuPins.length > 0 && terraformPins.length === 0 && supportFor('1.0', terraform).verdict !== 'none';
  return tofuOnly.length > 0 || binary || isPinnedToTofu ? [tofu] : [terraform, tofu];
}

/** A pin or some syntax that the stated constraints rule out is not how the code is run. */
function narrowed(stated: readonly Constraint[], signs: readonly Constraint[]): Constraint[] {
  return [...stated, ...signs.filter((sign) => stated.every((each) => areCompatible([each, sign])))];
}

const FIRST_OPENTOFU = parseConstraint('>= 1.6', '').lowest;

function asOpenTofu(constraint: Constraint): Constraint {
  return { ...constraint, lowest: Math.max(constraint.lowest, FIRST_OPENTOFU), isOfOpenTofu: true };
}

function isSharedFile({ path, twin }: ModuleFile): boolean {
  return !isTofuFile(path) && twin === undefined;
}

function where(snapshot: Snapshot, { source, start }: Place): string {
  return `${snapshot.display(source.path)}:${source.positionOf(start).line}`;
}

/** The constraints in a module that bind every release of one program. */
function statedIn(snapshot: Snapshot, module: Module, program: Program): Constraint[] {
  const isTofu = program === 'opentofu';
  const compatible = (isTofu ? module.blocks('language') : []).flatMap(({ syntax, file }) =>
    blocksIn(syntax, 'compatible_with').flatMap(
      (block) => constraintIn(snapshot, { address: '', syntax: block, file }, 'opentofu') ?? [],
    ),
  );
  return [...requiredVersions(snapshot, module, ({ path }) => isTofuFile(path) === isTofu), ...compatible];
}

/** The last one in an override file replaces the others. */
function requiredVersions(snapshot: Snapshot, module: Module, counts: (file: ModuleFile) => boolean): Constraint[] {
  const blocks = module
    .blocks('terraform')
    .filter(({ syntax, file }) => counts(file) && attributeIn(syntax, 'required_version'));
  const overriding = blocks.findLast(({ file }) => file.role === 'override');
  return (overriding ? [overriding] : blocks).flatMap((each) => constraintIn(snapshot, each, 'required_version') ?? []);
}

function constraintIn(snapshot: Snapshot, block: Declaration<Block>, name: string): Constraint | undefined {
  const [syntax, text] = [attributeIn(block.syntax, name), stringIn(block.syntax, name)];
  if (!syntax || text === undefined) return undefined;
  const place = placeOf({ ...block, syntax });
  return { ...parseConstraint(text, `${name} = "${text}" in ${where(snapshot, place)}`), place };
}

function retiredSyntaxCap(snapshot: Snapshot, module: Module): Constraint | undefined {
  const retired = retiredSyntaxIn(snapshot, module);
  if (!retired) return undefined;
  const { what, rejectedSince, place } = retired;
  return {
    ...parseConstraint(
      `< ${rejectedSince}`,
      `${what} in ${where(snapshot, place)}, which ${rejectedSince} and later reject,`,
    ),
    remedy:
      rejectedSince === '0.12'
        ? 'Upgrade Terraform and the code, starting with `terraform 0.12upgrade`'
        : 'Replace that syntax and upgrade Terraform',
    place,
  };
}

/** What Terraform rejects in a file that it would read. Only OpenTofu can run such code, from the release that brought it. */
function tofuOnlyFloors(snapshot: Snapshot, module: Module): Constraint[] {
  const floor = (what: string, since: string, blocks: readonly Declaration[]): Constraint[] => {
    const block = blocks.find(({ file }) => !isTofuFile(file.path));
    return block ? [parseConstraint(`>= ${since}`, `${what} in ${where(snapshot, placeOf(block))}`)] : [];
  };
  const encrypting = module.blocks('terraform').filter(({ syntax }) => blocksIn(syntax, 'encryption').length > 0);
  const repeated = module.repeated.filter(({ syntax }) => syntax.type === 'provider');
  return [
    ...floor('the encryption block', '1.7', encrypting),
    ...floor('for_each on a provider', '1.9', repeated),
    ...floor('lifecycle.enabled', '1.11', module.switched),
    ...floor('the language block', '1.12', module.blocks('language')),
  ];
}
