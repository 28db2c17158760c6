import type { Analysis } from '../../analysis/analysis.js';
import type { Deployment } from '../../analysis/deployment.js';
import { cached } from '../../model/groups.js';
import type { Module } from '../../model/module.js';
import type { Source } from '../../syntax/source.js';
import { isRefusal, listed, PULL_STATE, type Refusal } from '../../tree/refusal.js';
import type { Segment } from '../../values/address.js';
import { moduleOfHolder, overlaidRoot, rootsOfHolder, unreadableAround, unreadUnits } from '../holders.js';
import { deploymentsNamed } from '../named-deployments.js';
import { namesInHeader } from '../one-time-files.js';
import { readScript, type StoredScript } from '../scripts/stored-script.js';
import { type Leftover, scriptsIn } from './leftovers.js';
import { Progress } from './progress.js';

const progress = new WeakMap<Deployment, Progress | undefined>();
const waitingScripts = new WeakMap<Deployment, boolean>();

/** A folder with one-time files, and what its deployments still need of them. Each answer is why something must stay. */
export class Holder {
  readonly #deployments: readonly Deployment[];

  constructor(
    private readonly analysis: Analysis,
    private readonly dir: string,
  ) {
    this.#deployments = rootsOfHolder(analysis, dir).flatMap((root) => analysis.deploymentsOf(root));
  }

  /** The blocks are of one file. Without any, it only asks whether every deployment is in sight and has state. */
  whyBlocksStay(blocks: readonly Leftover[]): Refusal | undefined {
    const names = blocks[0]?.kind === 'import' ? namesInHeader(blocks[0].declaration.file.source) : [];
    const isApplied = (state: Progress, { root }: Deployment): boolean =>
      blocks.every((block) => {
        if (block.kind === 'moved') return state.hasMoved(block.move);
        if (block.kind === 'import') return state.hasImported(block.declaration);
        return this.#callsFrom(root.module).every((calls) => state.hasForgotten([...calls, ...block.from]));
      });
    return (
      this.#unreadModule() ??
      this.#unseenCallers() ??
      this.#unknown(names) ??
      this.#waitingFor(this.#deployments, isApplied)
    );
  }

  whyScriptStays(source: Source): Refusal | undefined {
    const script = readScript(source.text);
    if (isRefusal(script)) return script;
    return (
      this.#unreadModule() ?? this.#unknown([script.name]) ?? this.#waitingFor(this.#whoMayNeed(script), () => true)
    );
  }

  /** Where no workspace tells environments apart, the state at hand may be a neighbour's, so the neighbours need theirs too. */
  #whoMayNeed({ name }: StoredScript): Deployment[] {
    const named = deploymentsNamed(name, this.dir, this.#deployments);
    const folders = new Set(named.flatMap(({ workspace, dir }) => (workspace === undefined ? dir : [])));
    return this.#deployments.filter((each) => named.includes(each) || (folders.has(each.dir) && !each.state));
  }

  #unreadModule(): Refusal | undefined {
    const copy = unreadUnits(this.analysis, this.dir)?.copy;
    if (!copy || copy.dir !== undefined) return undefined;
    return {
      code: 'no-value',
      reason: `The module of this unit ${copy.why}, so its state cannot be judged.`,
      hint: copy.hint,
    };
  }

  #unseenCallers(): Refusal | undefined {
    const { analysis, dir } = this;
    const module = moduleOfHolder(analysis, dir) as Module;
    const isRootAlone = overlaidRoot(analysis, dir) ?? analysis.roots.presumed(module);
    const library = isRootAlone ? undefined : analysis.reachOf(module).library;
    if (!library) return undefined;
    const name = analysis.snapshot.display(library.module.dir);
    const possible = analysis.roots.possibleCallerOf(library.module);
    return {
      code: 'unseen-callers',
      reason: `${name} ${library.why}, so deployments that are out of sight may still need this.`,
      hint:
        possible?.hint ??
        `If no code outside this tree calls it, pass --all-callers-here. If it is deployed as it is, pass --root ${name}.`,
      flag: possible ? undefined : { name: 'all-callers-here' },
    };
  }

  #unknown(names: readonly string[]): Refusal | undefined {
    const unknown = names.filter((name) => deploymentsNamed(name, this.dir, this.#deployments).length === 0);
    if (unknown.length === 0) return undefined;
    return {
      code: 'no-value',
      reason: `It was written for a deployment that this run does not know: ${unknown.join('; ')}.`,
      hint: 'Pass the --env, --root and --state flags that name it. If it is gone, delete its script, or its line in the header.',
    };
  }

  #waitingFor(
    deployments: readonly Deployment[],
    isApplied: (state: Progress, deployment: Deployment) => boolean,
  ): Refusal | undefined {
    const unreadable = unreadableAround(this.analysis, this.dir);
    if (unreadable) return unreadable;
    const stateless = deployments.filter((each) => !this.#progressOf(each));
    const behind = deployments.filter((each) => {
      const state = this.#progressOf(each);
      return state && (this.#waitsForScript(each, state) || !isApplied(state, each));
    });
    return behind.length + stateless.length > 0 ? waiting(behind, stateless) : undefined;
  }

  /** A plan's prior state already shows what the plan would move and import, so it is no evidence. */
  #progressOf(deployment: Deployment): Progress | undefined {
    const { state } = deployment;
    return cached(progress, deployment, () =>
      state && !state.source.plan ? new Progress(this.analysis, deployment, state) : undefined,
    );
  }

  /** Until a script has run, state lacks the addresses that later scripts and blocks start from, and they would look applied. */
  #waitsForScript(deployment: Deployment, state: Progress): boolean {
    const { root } = deployment;
    return cached(waitingScripts, deployment, () =>
      scriptsIn(this.analysis, root.dir).some(({ text }) => {
        const script = readScript(text);
        const isItsOwn = (name: string): boolean =>
          deploymentsNamed(name, root.dir, this.analysis.deploymentsOf(root)).includes(deployment);
        return !isRefusal(script) && isItsOwn(script.name) && !state.hasRun(script);
      }),
    );
  }

  /** Each chain of calls that leads from a module to this folder's. */
  #callsFrom(caller: Module, trail: readonly Module[] = []): Segment[][] {
    if (caller === moduleOfHolder(this.analysis, this.dir)) return [[]];
    if (trail.includes(caller)) return [];
    return this.analysis.project
      .callsOf(caller)
      .flatMap(({ address = '', callee }) =>
        this.#callsFrom(callee, [...trail, caller]).map((calls) => [{ name: address }, ...calls]),
      );
  }
}

function waiting(behind: readonly Deployment[], stateless: readonly Deployment[]): Refusal {
  const names = (deployments: readonly Deployment[]): string =>
    listed(
      deployments.map(({ name }) => name),
      Infinity,
    );
  const hasPlan = stateless.some(({ state }) => state?.source.plan);
  const reasons = [
    behind.length > 0 && `It waits for ${names(behind)}, where state shows that it is not applied yet.`,
    stateless.length > 0 && `It waits for ${names(stateless)}, for which no state is at hand.`,
    hasPlan && 'A plan is no evidence, since it shows state as if its moves and imports were done.',
  ];
  const hints = [
    behind.length > 0 && 'Run any script and apply there, and then run again.',
    stateless.length > 0 &&
      'Pass --pull-state or --state. If an environment is not deployed, name those that are with --env.',
  ];
  const [reason, hint] = [reasons.filter(Boolean).join(' '), hints.filter(Boolean).join(' ')];
  return behind.length > 0
    ? { code: 'not-applied', reason, hint }
    : { code: 'no-value', reason, hint, flag: PULL_STATE };
}
