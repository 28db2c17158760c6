import { posix } from 'node:path';
import { attributeIn, blocksIn } from '../../model/body.js';
import { localFolder, sourcesInText } from '../../model/calls.js';
import { type Module, readSource, type Unreadable } from '../../model/module.js';
import type { Project } from '../../model/project.js';
import { isWithin } from '../../model/snapshot.js';
import type { Block } from '../../syntax/ast.js';
import { Source } from '../../syntax/source.js';
import { textOf } from '../../values/convert.js';
import { joinMarks, mark, marksOf } from '../../values/marks.js';
import type { Value } from '../../values/value.js';
import { unknownFrom } from '../lazy.js';
import type { PossibleCaller } from '../possible-callers.js';
import { TerragruntConfig } from './config.js';

/** A folder with a `terragrunt.hcl`, merged with the files that it includes. */
export class Unit {
  /** Where Terragrunt is run. For a unit of a stack, that folder exists only once the stack is generated. */
  readonly dir: string;
  /** For a unit of a stack: the folder in which `terragrunt stack generate` makes `dir`. */
  readonly stackDir: string | undefined;
  /** The module that it deploys, if that is in the tree. */
  readonly module: Module | undefined;
  /** A source that names no module in the tree, as far as it can be read. */
  readonly remoteSource: string | undefined;
  /** Set where the source is not known, and may name a module in the tree. */
  readonly possibleCaller: PossibleCaller | undefined;
  readonly unreadable: Unreadable[] = [];
  /** The unit's own file last, since later ones win. */
  readonly configs: TerragruntConfig[] = [];
  #mergesDeeply = false;
  #inputs: { value: Value; config: TerragruntConfig }[] | undefined;

  constructor(
    private readonly project: Project,
    readonly path: string,
  ) {
    const { snapshot } = project;
    this.dir = posix.dirname(path);
    const file = readSource(snapshot, path);
    if (file instanceof Source) this.#read(new TerragruntConfig(project, file, this.dir));
    else this.unreadable.push(file);

    const source = file instanceof Source ? this.#source() : sourcesInText(snapshot.skim(path))[0];
    const isRemote = source !== undefined && /::|:\/\/|^git@/.test(source);
    if (source === undefined) this.module = project.moduleAt(this.dir);
    else if (!isRemote) this.module = project.moduleAt(localFolder(snapshot, this.dir, source));
    if (!this.module) this.remoteSource = source;
  }

  get backend(): string | undefined {
    const [config, block] = this.#blocks('remote_state').at(-1) ?? [];
    if (config) return config.text('backend', block) ?? 'remote';
    return this.generated.some((name) => /backend/.test(name)) ? 'generated' : undefined;
  }

  /** The files that Terragrunt writes over the module's. */
  get generated(): string[] {
    return [
      ...this.#blocks('generate').map(([config, block]) => config.text('path', block)),
      ...this.#blocks('remote_state').map(([config, block]) => {
        const generate = config.argument('generate', block);
        const path = generate?.kind === 'object' ? generate.entries.get('path') : undefined;
        return path && textOf(path);
      }),
    ].flatMap((path) => (path === undefined ? [] : posix.normalize(path)));
  }

  get versionConstraint(): string | undefined {
    return this.configs
      .map((config) => config.text('terraform_version_constraint'))
      .findLast((text) => text !== undefined);
  }

  /** The program that `terraform_binary` names. */
  get terraformBinary(): string | undefined {
    return this.configs.map((config) => config.text('terraform_binary')).findLast((text) => text !== undefined);
  }

  /** The real paths of the files and folders outside its own folder that Terragrunt reads for it, or may read. */
  get filesRead(): readonly string[] {
    const { snapshot } = this.project;
    for (const config of this.configs) config.readAll();
    const dependencies = [
      ...this.#blocks('dependency').flatMap(([config, block]) => config.text('config_path', block) ?? []),
      ...this.#blocks('dependencies').flatMap(([config, block]) => textsOf(config.argument('paths', block)) ?? []),
    ].map((path) => snapshot.resolve(path, this.dir));
    const paths = new Set([...(this.configs.at(-1)?.paths ?? []), ...(this.variableFiles ?? []), ...dependencies]);
    return [...paths].filter((path) => !isWithin(this.dir, path) && snapshot.realPath(path) !== undefined);
  }

  /** The real path of its state file, if its backend is `local` and keeps the state at a known place. */
  get localState(): string | undefined {
    const [config, block] = this.#blocks('remote_state').at(-1) ?? [];
    const settings = this.backend === 'local' ? config?.argument('config', block) : undefined;
    const value = settings?.kind === 'object' ? settings.entries.get('path') : undefined;
    const path = value && textOf(value);
    return path !== undefined && posix.isAbsolute(path) ? this.project.snapshot.resolve(path) : undefined;
  }

  /** The variable files that `extra_arguments` adds; undefined if it may set variables in a way that we cannot read. */
  get variableFiles(): string[] | undefined {
    const { snapshot } = this.project;
    const files: string[] = [];
    for (const [config, terraform] of this.#blocks('terraform')) {
      for (const extra of blocksIn(terraform, 'extra_arguments')) {
        const text = config.source.text.slice(extra.start, extra.end);
        const [words, required, optional] = ['arguments', 'required_var_files', 'optional_var_files'].map((name) =>
          textsOf(config.argument(name, extra)),
        );
        if (!required || !optional || /TF_VAR_|"-var[="\s]/.test(text) || (!words && text.includes('-var')))
          return undefined;
        if (words?.includes('-var-file')) return undefined;
        const named = words?.flatMap((word) => /^-var-file=(.*)/.exec(word)?.[1] ?? []) ?? [];
        const present = optional.filter((path) => snapshot.source(snapshot.resolve(path, this.dir)) !== undefined);
        files.push(...[...named, ...required, ...present].map((path) => snapshot.resolve(path, this.dir)));
      }
    }
    return files;
  }

  /** What `inputs` gives a variable. What cannot be read is unknown, and never leaves the default to apply. */
  input(name: string): Value | undefined {
    this.#inputs ??= this.configs.flatMap((config) => config.inputs.map((value) => ({ value, config }))).reverse();
    const found = this.#inputs.flatMap(({ value, config }): Value[] => {
      const description = `inputs.${name} in ${this.project.snapshot.display(config.source.path)}`;
      if (value.kind === 'null') return [];
      if (value.kind !== 'object' && value.kind !== 'map')
        return [mark(unknownFrom('plan', 'unset', description), value.marks)];
      const entry = value.entries.get(name);
      return entry ? [mark(entry, joinMarks(value.marks, marksOf({ kind: 'given', description })))] : [];
    });
    const [winner] = found;
    const isCollection = winner !== undefined && ('elements' in winner || 'entries' in winner);
    if (!(this.#mergesDeeply && isCollection && found.length > 1)) return winner;
    return unknownFrom('plan', 'unsupported', `inputs.${name}, which a deep include merges`);
  }

  #read(own: TerragruntConfig): void {
    for (const { config, strategy } of own.includes) {
      if (strategy === 'no_merge') continue;
      if (config instanceof TerragruntConfig) this.configs.push(config);
      else this.unreadable.push(config);
      this.#mergesDeeply ||= strategy === 'deep';
    }
    this.configs.push(own);
  }

  #source(): string | undefined {
    const [config, block] = this.#blocks('terraform').findLast(([, each]) => attributeIn(each, 'source')) ?? [];
    if (!config || !block) return undefined;
    const { start, end } = attributeIn(block, 'source')?.value ?? block;
    // Of a source that cannot be evaluated, the path at its end still shows which module it may name.
    const tail = /([\w./-]*)(\?[^"]*)?"$/.exec(config.source.text.slice(start, end))?.[1] ?? '';
    return config.text('source', block) ?? `unknown::.//${tail.replace(/^.*\/\/|^\/+/, '')}`;
  }

  #blocks(type: string): [TerragruntConfig, Block][] {
    return this.configs.flatMap((config) =>
      config.blocks(type).map((block): [TerragruntConfig, Block] => [config, block]),
    );
  }
}

function textsOf(value: Value | undefined): string[] | undefined {
  if (!value) return [];
  const texts = 'elements' in value ? value.elements.map((element) => textOf(element)) : [undefined];
  return texts.every((text) => text !== undefined) ? texts : undefined;
}

/** A `terragrunt.hcl` that others include is their shared settings, and no unit unless it has code of its own. */
export function unitsAt(project: Project, paths: readonly string[]): Unit[] {
  const units = paths.map((path) => new Unit(project, path));
  const included = new Set(units.flatMap((unit) => unit.configs.slice(0, -1).map(({ source }) => source.path)));
  return units.filter((unit) => !included.has(unit.path) || unit.module?.dir === unit.dir);
}
