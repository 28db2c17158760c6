import type { Deployment } from '../../analysis/deployment.js';
import type { Link, ModuleInstance } from '../../analysis/module-instance.js';
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { cached } from '../../model/groups.js';
import { keySuffix } from '../../values/address.js';
import type { Change } from '../../tree/change.js';
import { offLimitsRefusal } from '../../tree/guards.js';
import type { ImportTarget } from './target.js';
import { guardNewOutput } from '../new-outputs.js';
import type { Module } from '../../tree/module.js';

/** An expression that gives the ids of a target in a module further down. */
export interface Ids {
  readonly code: Fragment;
  /** The id of a single target comes in a list, which is empty where its module has no such instance. */
  readonly isListed: boolean;
}

interface Output {
  readonly name: string;
  /** What its name is made of. */
  readonly words: readonly string[];
  readonly isListed: boolean;
  readonly deployments: Deployment[];
  /** The outputs that pass it on, by the calling module, and then by the call and its key. */
  readonly above: Map<Module, Map<string, Output>>;
}

/**
 * The outputs that take a target's ids up to the roots, which cannot see inside a module. Each names one instance of
 * one call: an expression that takes a repeated call whole waits for all that is in it, the target too, which is a cycle.
 */
export class IdOutputs {
  #own: Output | undefined;

  constructor(
    private readonly change: Change,
    private readonly target: ImportTarget,
    /** The output that a published module has for these ids. */
    published?: string,
  ) {
    if (published === undefined) return;
    const { words } = target;
    this.#own = { name: published, words, isListed: target.isSwitched, deployments: [], above: new Map() };
  }

  /** What the root reads for these instances, which have one address. `mayLack`: some of its deployments have none. */
  readBy(instances: readonly ModuleInstance[], mayLack: boolean): Ids {
    const { module } = this.target.block;
    const deployments = instances.flatMap(({ deployment }) => deployment ?? []);
    let output = (this.#own ??= this.#add(module, this.target.words, {
      code: this.target.allIds(),
      isListed: this.target.isSwitched,
    }));
    // A published module that is the root itself has the ids in a local value of the same name.
    if (!instances[0]?.link) return { code: hcl.raw(`local.${output.name}`), isListed: output.isListed };
    for (let link = instances[0].link as Link; ; link = link.parent.link) {
      for (const deployment of deployments) output.deployments.push(deployment);
      if (!link.parent.link) return this.#read(link, output, mayLack);
      const [below, { call, key }] = [output, link];
      const caller = module.session.moduleOf(link.parent.module);
      const words = [call.address.slice('module.'.length), ...(key === undefined ? [] : [String(key)]), ...below.words];
      // The caller's other instances, here or in other roots, may lack this key.
      const ids = this.#read(link, below, true);
      const passing = cached(below.above, caller, () => new Map<string, Output>());
      output = cached(passing, call.address + keySuffix(key), () => this.#add(caller, words, ids));
    }
  }

  #read({ parent, call, key }: Link, { name, isListed }: Output, mayLack: boolean): Ids {
    const code = hcl.raw(`${call.address}${keySuffix(key)}.${name}`);
    const isAlwaysThere = key === undefined && !parent.module.enabled(call.address);
    if (!mayLack || isAlwaysThere) return { code, isListed };
    const { kind } = this.target;
    if (kind === 'single' && !isListed) return { code: hcl`try([${code}], [])`, isListed: true };
    return { code: kind === 'for_each' ? hcl`try(${code}, {})` : hcl`try(${code}, [])`, isListed };
  }

  #add(module: Module, words: readonly string[], { code, isListed }: Ids): Output {
    const { change } = this;
    const { analysis, model } = module;
    const obstacle = offLimitsRefusal(analysis, model.dir) ?? guardNewOutput(change, module);
    if (obstacle) change.refuse(obstacle);
    const { name } = change.declare('output', ['import', ...words], module);
    const deployments: Deployment[] = [];
    const block = hcl.body`output ${name} {
        value = ${code}
      }`;
    change.additions.push({ file: 'imports', holder: model, code: block, deployments });
    for (const { dir } of analysis.roots.of(model)) {
      change.warn(
        `The plan of ${analysis.snapshot.display(dir)} also shows the output ${name}, until the imports file in ${module.path} is deleted.`,
      );
    }
    return { name, words, isListed, deployments, above: new Map() };
  }
}
