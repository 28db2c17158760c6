import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import type { VariableFlag } from '../analysis/options.js';
import { isSensitive } from '../analysis/variables.js';
import type { Move } from '../engine/moves.js';
import type { FileWrite } from '../host/writer.js';
import { addTo } from '../model/groups.js';
import { pathIn, relativePath } from '../model/paths.js';
import { Source } from '../syntax/source.js';
import type { Effect } from './effects.js';
import { freshLabel } from './labels.js';
import { DEFAULT_PROGRAM, programOf } from './programs.js';
import { type StateScript, stateScriptText } from './state-script-text.js';
import { type Telltale, telltaleOf } from './telltales.js';

export interface StateScripts {
  readonly files: readonly FileWrite[];
  /** What whoever runs them has to know. */
  readonly cautions: readonly string[];
}

/** A script beside its root for each deployment that has moves or imports to run as commands. */
export function stateScripts(start: Analysis, effects: readonly Effect[], typed: string | undefined): StateScripts {
  const { snapshot } = start;
  const files: FileWrite[] = [];
  const cautions: string[] = [];
  const byRoot = new Map<string, Effect[]>();
  for (const effect of effects) addTo(byRoot, effect.deployment.root.dir, effect);

  for (const [dir, ofRoot] of byRoot) {
    const labels = new Set<string>();
    for (const effect of ofRoot) {
      const { deployment, commands } = effect;
      const stem = `tf-codemod-state-${freshLabel(deployment.label, labels)}`;
      if (commands.moves.length + commands.imports.length === 0) continue;

      const others =
        deployment.workspace === undefined
          ? ofRoot.filter((other) => other !== effect && other.deployment.dir === deployment.dir)
          : [];
      const { telltales, lookalikes } = distinguish(start, effect, others);
      const script: Omit<StateScript, 'earlier'> = {
        name: deployment.nameFrom(dir),
        program: scriptProgram(deployment, programOf(start, deployment, typed)),
        isUnit: deployment.root.unit !== undefined,
        stack: stackOf(deployment),
        workspace: deployment.workspace,
        otherWorkspaces: others
          .map((other) => other.deployment.label)
          .filter((label) => label !== deployment.label && label !== 'default'),
        telltales,
        ...commands,
        variableFlags: commands.imports.length > 0 ? importFlagsOf(deployment) : [],
      };

      // A script that is there may not have been run, so it stays, and the new one takes the next number.
      const earlier: string[] = [];
      const nextName = (): string => `${stem}${earlier.length > 0 ? `.${earlier.length + 1}` : ''}.sh`;
      const isWritten = (): boolean => {
        const existing = snapshot.original(pathIn(dir, nextName()));
        return existing instanceof Source && existing.text === stateScriptText({ ...script, earlier });
      };
      while (snapshot.has(dir, nextName()) && !isWritten()) earlier.push(nextName());
      if (isWritten()) continue;
      const path = pathIn(dir, nextName());
      files.push({ path, before: undefined, after: stateScriptText({ ...script, earlier }), executable: true });

      const shown = snapshot.display(path);
      if (earlier.length > 0) cautions.push(`Run ${earlier.join(', then ')} before ${shown}, unless that is done.`);
      for (const { name } of lookalikes) {
        cautions.push(`${shown} may not tell its own state from that of ${name}. Check the backend before you run it.`);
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

/** What stops a script in the other environments, and those in which nothing would. */
function distinguish(
  start: Analysis,
  own: Effect,
  others: readonly Effect[],
): { telltales: Telltale[]; lookalikes: Deployment[] } {
  // State has the addresses of the code before the first step.
  const atStart = ({ deployment }: Effect): Deployment | undefined => {
    const root = start.roots.inside.get(deployment.root.dir);
    return root && start.deploymentsOf(root).find(({ name }) => name === deployment.name);
  };
  const telltales: Telltale[] = [];
  const lookalikes: Deployment[] = [];
  for (const other of others.filter(({ commands }) => !failsOn(own.commands.moves, commands.moves))) {
    const [ours, theirs] = [atStart(own), atStart(other)];
    const telltale = ours && theirs && telltaleOf(start, theirs, ours);
    if (telltale) telltales.push(telltale);
    else if (JSON.stringify(own.commands) !== JSON.stringify(other.commands)) lookalikes.push(other.deployment);
  }
  return { telltales, lookalikes };
}

/** Whether the witnesses of our moves are enough to stop them in a state that needs theirs. */
function failsOn(ours: readonly Move[], theirs: readonly Move[]): boolean {
  const held = new Map(theirs.map(({ from, witness }) => [from, witness]));
  return ours.some(({ from, witness }) => {
    const other = held.get(from);
    return (
      witness && (!held.has(from) || (other?.path.join() === witness.path.join() && other.value !== witness.value))
    );
  });
}

/** A sensitive variable's value is never written: whoever runs the script supplies it. */
function importFlagsOf({ environment, root, dir }: Deployment): VariableFlag[] {
  return environment.flags.flatMap((flag): VariableFlag[] => {
    if ('file' in flag) return [{ file: relativePath(dir, flag.file) }];
    const address = `var.${flag.assignment.slice(0, flag.assignment.indexOf('='))}`;
    return root.module.block(address) && !isSensitive(root.module, address) ? [flag] : [];
  });
}
