import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import { ModuleInstance } from '../../analysis/module-instance.js';
import type { FileWrite } from '../../model/file-write.js';
import { addTo } from '../../model/groups.js';
import { pathIn, relativePath } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import { originsOf } from '../../values/marks.js';
import type { Effect } from '../effects.js';
import { type Fingerprint, fingerprintsOf } from './environment-fingerprints.js';
import { freshLabel } from '../labels.js';
import { type PlainArgument, plainArgumentsOf } from './plain-arguments.js';
import { DEFAULT_PROGRAM, programOf } from '../../analysis/programs.js';
import { SCRIPT_PREFIX, type StateScript, stateScriptText } from './text.js';

export interface StateScripts {
  readonly files: readonly FileWrite[];
  /** What whoever runs them has to know. */
  readonly cautions: readonly string[];
}

/** What one deployment's script has to do. */
export interface ScriptRequest {
  readonly deployment: Deployment;
  readonly commands: Effect['commands'] & Pick<StateScript, 'forgets'>;
  /** Its workspace, where only an earlier script tells it. */
  readonly workspace?: string | undefined;
  /** Where state has an instance of the code at the start, if that is elsewhere. */
  readonly addressInState?: (address: string) => string;
}

function hasCommands({ commands: { moves, imports, forgets = [] } }: ScriptRequest): boolean {
  return moves.length + imports.length + forgets.length > 0;
}

function workspaceOf({ deployment, workspace }: ScriptRequest): string | undefined {
  return deployment.workspace ?? workspace;
}

/** A script beside its root for each deployment that has moves or imports to run as commands. It may take the name of one in `replaced`. */
export function stateScripts(
  start: Analysis,
  effects: readonly ScriptRequest[],
  typed: string | undefined,
  replaced: ReadonlySet<string> = new Set(),
): StateScripts {
  const { snapshot } = start;
  const files: FileWrite[] = [];
  const cautions: string[] = [];
  const byRoot = new Map<string, ScriptRequest[]>();
  for (const effect of effects) addTo(byRoot, effect.deployment.root.dir, effect);
  const fingerprints = fingerprintsByEffect(start, effects.some(hasCommands) ? effects : []);

  for (const [dir, ofRoot] of byRoot) {
    const labels = new Set<string>();
    for (const effect of ofRoot) {
      const { deployment, commands } = effect;
      const label = freshLabel(deployment.label, labels);
      const stem = `${SCRIPT_PREFIX}${label}`;
      if (!hasCommands(effect)) continue;

      const fingerprint = fingerprints.get(effect);
      const script: Omit<StateScript, 'earlier'> = {
        name: deployment.nameFrom(dir),
        label,
        program: scriptProgram(deployment, programOf(start, deployment, typed)),
        isUnit: deployment.root.unit !== undefined,
        stack: stackOf(deployment),
        workspace: workspaceOf(effect),
        fingerprint,
        likelyWorkspace: deployment.label,
        aroundLabel: aroundLabel(deployment),
        ...commands,
        ...(commands.imports.length > 0
          ? importVariablesOf(start, deployment)
          : { variableFiles: [], variablesToSupply: [] }),
      };

      // A script that is there may not have been run, so it stays, and the new one takes the next number.
      const earlier: string[] = [];
      const nextName = (): string => `${stem}${earlier.length > 0 ? `.${earlier.length + 1}` : ''}.sh`;
      const isWritten = (): boolean => {
        const existing = snapshot.original(pathIn(dir, nextName()));
        return existing instanceof Source && existing.text === stateScriptText({ ...script, earlier });
      };
      const isTaken = (): boolean => snapshot.has(dir, nextName()) && !replaced.has(pathIn(dir, nextName()));
      while (isTaken() && !isWritten()) earlier.push(nextName());
      if (isWritten()) continue;
      const path = pathIn(dir, nextName());
      const before = replaced.has(path) ? (snapshot.original(path) as Source).text : undefined;
      files.push({ path, before, after: stateScriptText({ ...script, earlier }), executable: true });

      const shown = snapshot.display(path);
      if (earlier.length > 0) cautions.push(`Run ${earlier.join(', then ')} before ${shown}, unless that is done.`);
      if (fingerprint?.isAmbiguous) {
        cautions.push(
          `${shown} cannot tell its own state from another environment's, and asks. Without a terminal, check the backend and set TF_CODEMOD_CONFIRM=${label}.`,
        );
      }
      if (script.variablesToSupply.length > 0) {
        const names = script.variablesToSupply.map((name) => `TF_VAR_${name}`);
        cautions.push(`${shown} holds no value of a --var or a plan. Set ${names.join(' and ')} before you run it.`);
      }
    }
  }
  return { files, cautions };
}

function stackOf({ root, unit, dir }: Deployment): StateScript['stack'] {
  const stackDir = unit?.stackDir;
  if (stackDir === undefined) return undefined;
  return { dir: relativePath(root.dir, stackDir) || '.', unit: relativePath(stackDir, dir) || '.' };
}

/** A script is run on other machines too, so only a bare name is passed on to it. */
function scriptProgram({ root }: Deployment, program: string): string {
  if (root.unit) return 'terragrunt';
  return program !== 'terragrunt' && /^[\w-]+$/.test(program) ? program : DEFAULT_PROGRAM;
}

/** The fingerprints of the deployments that share their folder with another. */
function fingerprintsByEffect(start: Analysis, effects: readonly ScriptRequest[]): Map<ScriptRequest, Fingerprint> {
  const byFolder = new Map<string, ScriptRequest[]>();
  for (const effect of effects) addTo(byFolder, effect.deployment.dir, effect);
  // State has the addresses of the code before the first step.
  const argumentsOf = ({ deployment, addressInState = (address) => address }: ScriptRequest): PlainArgument[] => {
    const root = start.roots.inside.get(deployment.root.dir);
    const atStart = root && start.deploymentNamed(root, deployment.name);
    const found = atStart ? plainArgumentsOf(start, atStart) : [];
    return found.map((argument) => ({ ...argument, address: addressInState(argument.address) }));
  };
  const found = new Map<ScriptRequest, Fingerprint>();
  for (const sharing of byFolder.values()) {
    // A script that knows its workspace checks that instead.
    if (sharing.length < 2 || sharing.every((each) => workspaceOf(each) !== undefined)) continue;
    const all = fingerprintsOf(sharing.map((each) => ({ commands: each.commands, arguments: argumentsOf(each) })));
    for (const [i, effect] of sharing.entries())
      if (workspaceOf(effect) === undefined) found.set(effect, all[i] as Fingerprint);
  }
  return found;
}

/** The path of its variable file, in the two parts around its label. Its siblings' files have their labels there. */
function aroundLabel({ files, label, dir }: Deployment): StateScript['aroundLabel'] {
  const file = files.at(-1);
  const path = file === undefined ? '' : relativePath(dir, file);
  const start = path.lastIndexOf(label);
  return start < 0 ? undefined : [path.slice(0, start), path.slice(start + label.length)];
}

/** The value of a flag is never written: whoever runs the script supplies it. */
function importVariablesOf(
  { project }: Analysis,
  deployment: Deployment,
): Pick<StateScript, 'variableFiles' | 'variablesToSupply'> {
  const { environment, root, dir, files } = deployment;
  const typed = environment.flags.flatMap((flag) =>
    'file' in flag ? [] : flag.assignment.slice(0, flag.assignment.indexOf('=')),
  );
  const top = new ModuleInstance(project, root.module, deployment);
  // A later file may override a flag.
  const isNeeded = (name: string): boolean =>
    root.module.block(`var.${name}`) !== undefined &&
    originsOf([top.valueOf(`var.${name}`).marks]).some(({ kind, isInNoFile }) => isInNoFile || kind === 'invalid');
  return {
    variableFiles: files.map((file) => relativePath(dir, file)),
    variablesToSupply: [
      ...new Set([...typed, ...deployment.setOnlyInPlan.map((address) => address.slice('var.'.length))]),
    ].filter(isNeeded),
  };
}
