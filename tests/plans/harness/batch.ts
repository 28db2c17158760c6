// One root that calls many generated modules, so that a run of Terraform serves them all.
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import type { Change, ChangingSample } from '../generated/inputs.js';
import { block, type Generator } from '../generated/sample.js';
import type { StateFile } from './observation.js';
import type { Sandbox } from './sandbox.js';
import type { Binary } from './tools.js';

export interface Member extends ChangingSample {
  /** Its folder and its call, such as `m7`. */
  readonly name: string;
}

export interface Application {
  readonly state: StateFile;
  /** The first error of each module that had one. */
  readonly errors: ReadonlyMap<Member, string>;
  /** Whatever the plan held but moves. */
  readonly actions: readonly { readonly action: string; readonly address: string }[];
}

export interface Attempt {
  /** The state to start from; none for a new deployment. */
  readonly from?: string;
  /** Where to keep the result. */
  readonly to?: string;
  /** A module that fails is run again without its change. One that has none is taken out for good. */
  readonly changes?: ReadonlyMap<Member, Change>;
  /** Applies the modules' `targets` first, as the old code needs. */
  readonly inStages?: boolean;
}

export class Batch {
  readonly members: Set<Member>;

  constructor(
    private readonly sandbox: Sandbox,
    readonly dir: string,
    private readonly binary: Binary,
    { root }: Generator,
    members: Iterable<Member>,
  ) {
    this.members = new Set(members);
    sandbox.write({ [`${dir}/main.tf`]: root?.settings ?? '' });
    for (const member of this.members) {
      const files = Object.entries(filesOf(member)).map(([path, text]) => [`${dir}/${member.name}/${path}`, text]);
      sandbox.write({ ...Object.fromEntries(files), [`${dir}/${member.name}.tf`]: callOf(member, root?.arguments) });
    }
    this.#setInputs(new Map());
  }

  remove(member: Member): void {
    this.members.delete(member);
    rmSync(this.sandbox.path(`${this.dir}/${member.name}.tf`));
  }

  /** An error stops the whole plan, so the modules that it names are set aside until the others have been applied. */
  async apply({
    from,
    to = `${this.dir}.tfstate`,
    changes = new Map(),
    inStages = false,
  }: Attempt): Promise<Application> {
    if (changes.size === 0) await this.sandbox.run(this.binary, ['get'], this.dir);
    const errors = new Map<Member, string>();
    const pending = new Map(changes);
    const state = this.sandbox.path(to);
    for (;;) {
      if (from === undefined) rmSync(state, { force: true });
      else copyFileSync(this.sandbox.path(from), state);
      this.#setInputs(pending);
      const events = await this.#run(state, inStages);
      const failures = events.flatMap(({ diagnostic }) => (diagnostic?.severity === 'error' ? [diagnostic] : []));
      if (failures.length === 0) {
        const actions = events
          .filter(({ type, change }) => type === 'planned_change' && !/^(noop|move)$/.test(change.action))
          .map(({ change }) => ({ action: change.action, address: change.resource.addr }));
        return { state: JSON.parse(readFileSync(state, 'utf8')), errors, actions };
      }
      const failed = new Map(failures.toReversed().flatMap((failure) => this.#blame(failure)));
      for (const [member, message] of failed) {
        if (!errors.has(member)) errors.set(member, message);
        if (!pending.delete(member)) this.remove(member);
      }
    }
  }

  async #run(state: string, inStages: boolean) {
    const targets = [...this.members].flatMap(({ name, targets = [] }) =>
      targets.map((target) => `-target=module.${name}.${target}`),
    );
    const stages = inStages && targets.length > 0 ? [targets, []] : [[]];
    const events = [];
    for (const flags of stages) {
      const args = ['apply', '-json', '-auto-approve', '-refresh=false', '-lock=false', '-backup=-', `-state=${state}`];
      const { status, stdout, stderr } = await this.sandbox.run(this.binary, [...args, ...flags], this.dir);
      for (const line of stdout.split('\n')) if (line.startsWith('{')) events.push(JSON.parse(line));
      if (events.some(({ diagnostic }) => diagnostic?.severity === 'error')) break;
      if (status !== 0) throw new Error(`${this.binary} failed in ${this.dir}: ${stderr}`);
    }
    return events;
  }

  /** An error names its module in its file, its address or its text. */
  #blame(diagnostic): [Member, string][] {
    const names = new Set(JSON.stringify(diagnostic).match(/\bm\d+\b/g));
    const { summary, detail, snippet } = diagnostic;
    const message = `${summary}: ${detail} ${snippet?.code ?? ''}`.replace(/\s+/g, ' ');
    const named = [...this.members].filter(({ name }) => names.has(name));
    if (named.length === 0) throw new Error(`An error in ${this.dir} names no module. ${message}`);
    return named.map((member) => [member, message]);
  }

  #setInputs(changes: ReadonlyMap<Member, Change>): void {
    const values = [...this.members].flatMap((member) =>
      Object.entries({ ...deployedValues(member), ...changes.get(member) }).map(([name, value]) => [
        `${member.name}_${name}`,
        value,
      ]),
    );
    this.sandbox.write({ [`${this.dir}/terraform.tfvars.json`]: JSON.stringify(Object.fromEntries(values)) });
  }
}

export function deployedValues({ inputs }: Member): Change {
  return Object.fromEntries(Object.entries(inputs).map(([name, { value }]) => [name, value]));
}

export function filesOf({ inputs, files, outputs, reorderedOutputs = [] }: Member): Record<string, string> {
  const variables = Object.entries(inputs).map(([name, { type }]) =>
    block(`variable "${name}"`, type && `type = ${type}`),
  );
  const results = [
    block('output "exact"', `value = [${outputs.join(', ')}]`),
    block('output "reordered"', `value = [${reorderedOutputs.join(', ')}]`),
  ];
  return { ...files, 'main.tf': [...variables, files['main.tf'], ...results].join('') };
}

function callOf({ name, inputs }: Member, more: string | undefined): string {
  const names = Object.keys(inputs);
  return [
    ...names.map((input) => `variable "${name}_${input}" {}\n`),
    block(`module "${name}"`, `source = "./${name}"`, ...names.map((input) => `${input} = var.${name}_${input}`), more),
    ...['exact', 'reordered'].map((output) => block(`output "${name}_${output}"`, `value = module.${name}.${output}`)),
  ].join('');
}
