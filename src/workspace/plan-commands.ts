// The command that plans one deployment and checks the plan, for a POSIX shell in the working directory.
import { addedFlags, onlyForApply, unitFlags } from '../analysis/added-flags.js';
import type { Analysis } from '../analysis/analysis.js';
import { backendOf, dataFolderOf } from '../analysis/backend.js';
import type { Deployment } from '../analysis/deployment.js';
import { ModuleInstance } from '../analysis/module-instance.js';
import { gateOf } from '../analysis/secrets/gate.js';
import { launcherOf } from '../host/program.js';
import { addTo, cached } from '../model/groups.js';
import { isAbsolute, pathIn, relativePath } from '../model/paths.js';
import type { Project } from '../model/project.js';
import { originsOf } from '../values/marks.js';
import { timingOf } from '../values/unknowns.js';
import { freshLabel } from '../migrate/labels.js';
import { programOf, readsVariablesEarly } from '../analysis/programs.js';
import { listed } from '../tree/refusal.js';
import { shellWord } from '../migrate/shell-word.js';
import { ownRootOf, typedFlags, workspaceOf } from './targets.js';

export interface PlanCommand {
  readonly deployment: string;
  readonly command: string;
  /** What must be done before it is run. */
  readonly notes: readonly string[];
}

/** `rewritten` is the new code, `typed` is --terraform, and `allowances` are the words that follow `verify -`. */
export function planCommands(
  analysis: Analysis,
  rewritten: Project,
  deployments: readonly Deployment[],
  typed: string | undefined,
  allowances: readonly string[] = [],
): PlanCommand[] {
  const names = new Map<string, Set<string>>();
  const byFolder = new Map<string, Deployment[]>();
  for (const deployment of deployments) addTo(byFolder, deployment.dir, deployment);
  return deployments.map((deployment) => {
    const { dir } = deployment;
    const siblings = byFolder.get(dir) as Deployment[];
    const planFile =
      siblings.length > 1
        ? `${freshLabel(
            deployment.label,
            cached(names, dir, () => new Set()),
          )}.tfplan`
        : 'tfplan';
    return planCommand(
      analysis,
      deployment,
      programOf(analysis, deployment, typed),
      planFile,
      siblings,
      ['| tf-codemod verify -', ...allowances.map(shellWord)].join(' '),
      hasNewCall(analysis.project, rewritten, deployment),
    );
  });
}

/** The command that saves a deployment's plan as JSON, and the flag that gives the result. */
export function commandToSavePlan(
  analysis: Analysis,
  deployment: Deployment,
  typed: string | undefined,
): PlanCommand & { readonly flag: string } {
  const { dir, root } = deployment;
  const siblings = analysis.deploymentsOf(root).filter((each) => each.dir === dir);
  const planFile = siblings.length > 1 ? `${freshLabel(deployment.label, new Set())}.tfplan` : 'tfplan';
  const program = programOf(analysis, deployment, typed);
  const [folder, file] = [dir, pathIn(dir, `${planFile}.json`)].map((path) => analysis.snapshot.display(path));
  const workspace = deployment.workspace === undefined ? '' : `@${deployment.workspace}`;
  return {
    ...planCommand(analysis, deployment, program, planFile, siblings, `> ${planFile}.json`),
    flag: `--state ${shellWord(`${folder}${workspace}=${file}`)}`,
  };
}

/** `output` says where the plan's JSON goes. */
function planCommand(
  analysis: Analysis,
  deployment: Deployment,
  command: string,
  planFile: string,
  siblings: readonly Deployment[],
  output: string,
  isInitOutdated = false,
): PlanCommand {
  const { project, snapshot, options } = analysis;
  const { root, unit } = deployment;
  const environment = options.environment ?? {};
  const { words, tfPath } = launcherOf(command, unit !== undefined, environment);
  const run = (...args: readonly string[]): string => [...words.map(shellWord), ...args].join(' ');
  const { flags, secrets } = flagsOf(analysis, deployment);
  const early = readsVariablesEarly(analysis, root.module) ? flags.filter((flag) => flag.includes('-var')) : [];

  const cd = (path: string): string[] =>
    path === '.' ? [] : [`cd ${shellWord(path.startsWith('-') ? `./${path}` : path)}`];
  const stackDir = unit?.stackDir;
  const workspace = workspaceToName(analysis, deployment, siblings);
  const exported = [
    ...(workspace === undefined ? [] : [`TF_WORKSPACE=${shellWord(workspace)}`]),
    ...(tfPath === undefined ? [] : [`TG_TF_PATH=${shellWord(tfPath)}`]),
  ];
  const setUp = [
    ...cd(snapshot.display(stackDir ?? deployment.dir)),
    ...(exported.length > 0 ? [`export ${exported.join(' ')}`] : []),
    ...(stackDir === undefined ? [] : [run('stack', 'generate'), ...cd(relativePath(stackDir, deployment.dir) || '.')]),
  ];
  const { whyOneOfSeveral } = backendOf(project, ownRootOf(deployment), environment);
  const isInitDue = isInitOutdated || needsInit(analysis, deployment);
  const steps = [
    ...setUp,
    ...(!whyOneOfSeveral && isInitDue ? [run('init', ...early)] : []),
    run('plan', ...flags, `-out=${planFile}`),
    `${run('show', '-json', ...early, planFile)} ${output}`,
  ].join(' && ');
  const mayBeSetUp = siblings.length === 1 && !isInitDue && !deployment.state?.source.isNamed;
  const { setOnlyInPlan, state } = deployment;
  const notes = [
    ...(setOnlyInPlan.length > 0 ? [`Give ${listed(setOnlyInPlan)} as for ${state?.source.name}.`] : []),
    ...(whyOneOfSeveral && !unit && !mayBeSetUp
      ? [`First run init for ${deployment.name}, since ${whyOneOfSeveral}.`]
      : []),
    ...(deployment.environment.pool ? ['Run it for each variable file that is deployed, and not only this one.'] : []),
    ...(secrets.length > 0 ? [`First set ${secrets.join(' and ')}. A value that may be secret is not printed.`] : []),
  ];
  return { deployment: deployment.name, command: setUp.length > 0 ? `(${steps})` : steps, notes };
}

/** The words for `plan`, quoted, and the shell variables that stand for the values which are not shown. */
function flagsOf(analysis: Analysis, deployment: Deployment): { flags: string[]; secrets: string[] } {
  const { dir, unit } = deployment;
  const environment = analysis.options.environment ?? {};
  const applied = onlyForApply((command) => [
    ...addedFlags(environment, command),
    ...(unit ? unitFlags(unit, command) : []),
  ]);
  const typed = typedFlags(deployment);
  const secrets: string[] = [];
  const flags = [...applied, ...typed].map((flag) => {
    const { name, value = '' } = flag;
    // Terragrunt runs Terraform in a folder of its cache, from which a relative path would lead elsewhere.
    if (name !== 'var' && isAbsolute(value, dir))
      return `-${name}=${unit ? '"$PWD"/' : ''}${shellWord(relativePath(dir, value))}`;
    const variable = value.slice(0, value.indexOf('='));
    const isShown =
      name !== 'var' || (typed.includes(flag) && !/\p{C}/u.test(value) && mayPrint(analysis, deployment, variable));
    if (isShown) return `-${name}=${shellWord(value)}`;
    const standIn = `TF_VAR_${variable.replace(/\W/g, '_')}`;
    secrets.push(standIn);
    return `-var=${shellWord(`${variable}=`)}"\${${standIn}?}"`;
  });
  return { flags, secrets: [...new Set(secrets)] };
}

/** Whether the value of a `--var` may be printed: some deployment has that variable, and none may hold it secret. */
export function mayPrintEverywhere(analysis: Analysis, variable: string): boolean {
  const roots = analysis.project.modules.flatMap((module) => analysis.reachOf(module).roots);
  const deployments = [...new Set(roots)]
    .filter(({ module }) => module.block(`var.${variable}`))
    .flatMap((root) => analysis.deploymentsOf(root));
  return deployments.length > 0 && deployments.every((deployment) => mayPrint(analysis, deployment, variable));
}

/** The gate knows nothing of a flag that a plan or a later file overrides, or that cannot be read. */
function mayPrint(analysis: Analysis, deployment: Deployment, variable: string): boolean {
  if (deployment.setOnlyInPlan.includes(`var.${variable}`)) return false;
  const { module } = deployment.root;
  const value = new ModuleInstance(analysis.project, module, deployment).valueOf(`var.${variable}`);
  const isUsed = !timingOf(value) && originsOf([value.marks]).some(({ isInNoFile }) => isInNoFile);
  return isUsed && gateOf({ analysis, model: module }).mayPrint(value);
}

/** The default workspace is named only where another may be selected. */
function workspaceToName(
  { snapshot, options }: Analysis,
  deployment: Deployment,
  siblings: readonly Deployment[],
): string | undefined {
  const workspace = workspaceOf(deployment);
  if (workspace !== 'default') return workspace;
  const environment = options.environment ?? {};
  const selected =
    environment.TF_WORKSPACE ||
    snapshot.skim(pathIn(dataFolderOf(deployment.root.dir, environment), 'environment')).trim();
  return [selected, ...siblings.map((each) => each.workspace)].some((name) => name && name !== 'default')
    ? workspace
    : undefined;
}

/** Terragrunt runs `init` by itself. */
function needsInit({ snapshot, options }: Analysis, { root: { dir, module }, unit }: Deployment): boolean {
  if (unit || snapshot.realPath(dataFolderOf(dir, options.environment ?? {})) !== undefined) return false;
  const usesProvider = [...module.blocks('resource'), ...module.blocks('data')].some(
    ({ syntax }) => !syntax.labels[0]?.value.startsWith('terraform_'),
  );
  return usesProvider || module.backend !== undefined || module.blocks('module').length > 0;
}

/** `init` installs a module under the name of its call, so a new or renamed call needs it again. */
function hasNewCall(before: Project, after: Project, { root, unit }: Deployment): boolean {
  const top = unit ? undefined : after.moduleAt(root.module.dir);
  return [...(top ? after.withCallees(top) : [])].some((module) =>
    module.blocks('module').some(({ address }) => !before.moduleAt(module.dir)?.block(address)),
  );
}
