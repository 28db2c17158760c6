import { blocksIn } from '../../model/body.js';
import { AUTO_INCLUDE_FILE } from '../../model/file-names.js';
import { parentOf, pathIn } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { type Place, Source } from '../../syntax/source.js';
import { nullValue } from '../../values/construct.js';
import { isMapping } from '../../values/contents.js';
import { mark } from '../../values/marks.js';
import { ANY_TEXT, outlinesOf } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import { type Setting, TerragruntConfig } from './config.js';
import { type Unread, unreadFile, WRITE_OUT_PATH } from './includes.js';
import { mergeMaps } from './inputs.js';

/** A file, and whether the files after it are merged into it deeply. */
interface Layer {
  readonly config: TerragruntConfig;
  readonly isDeep: boolean;
}

export interface NamedBlock {
  readonly name: string;
  readonly config: TerragruntConfig;
  readonly block: Block;
}

/** What a unit's `terraform.source` could be. */
export interface SourceSetting {
  readonly outlines: readonly string[];
  /** The argument that sets it, unless none does. */
  readonly setting: Setting | undefined;
  /** What else may set it. */
  readonly unread: Unread | undefined;
}

const MAX_VARIANTS = 16;

/** A Terragrunt file, merged with the files that it includes. */
export class Settings {
  readonly layers: readonly Layer[];
  readonly unread: readonly Unread[];
  #inputs: Value | undefined;

  /** Later parts win. */
  constructor(private readonly parts: readonly (Layer | Unread)[]) {
    this.layers = parts.filter((part) => 'config' in part);
    this.unread = parts.filter((part) => 'what' in part);
  }

  get source(): SourceSetting {
    const outlines: string[] = [];
    let unread: Unread | undefined;
    for (const part of this.parts.toReversed()) {
      if ('what' in part) {
        outlines.push(...part.sources);
        if (part.sources.length > 0) unread ??= part;
        continue;
      }
      const setting = terraformSetting(part.config, 'source');
      if (setting) return { outlines: [...outlines, ...outlinesOf(setting.value)], setting, unread };
    }
    return { outlines: outlines.length > 0 ? outlines : ['.'], setting: undefined, unread };
  }

  /** A top-level argument, such as `terraform_binary`. */
  setting(name: string): Setting | undefined {
    return this.layers.flatMap(({ config }) => config.setting(name) ?? []).at(-1);
  }

  /** A map, or null if no file has inputs. Each include is merged with the result of those after it. */
  get inputs(): Value {
    return (this.#inputs ??= this.layers.reduceRight<Value>(
      (later, { config, isDeep }) => mergeMaps(config.setting('inputs')?.value ?? nullValue(), later, isDeep),
      nullValue(),
    ));
  }

  /** A block takes the place of an included one with its name, and otherwise comes after those. */
  get extraArguments(): NamedBlock[] {
    return this.layers.reduceRight<NamedBlock[]>((later, { config }) => {
      const merged = extraArgumentsIn(config);
      for (const block of later) {
        const index = merged.findIndex(({ name }) => name === block.name);
        merged[index < 0 ? merged.length : index] = block;
      }
      return merged;
    }, []);
  }

  /** The arguments of each `generate` block, by its name. Those of a `generate` argument that is not known have no name. */
  get generate(): Map<string | symbol, Setting> {
    const blocks = new Map<string | symbol, Setting>();
    for (const { config } of this.layers) {
      for (const block of config.blocks('generate'))
        blocks.set(block.labels[0]?.value ?? '', blockSetting(config, block));
      const argument = config.setting('generate');
      if (!argument) continue;
      const { value, place } = argument;
      if (!isMapping(value)) blocks.set(Symbol(), argument);
      else for (const [name, entry] of value.entries) blocks.set(name, { value: mark(entry, value.marks), place });
    }
    return blocks;
  }

  /** The arguments of `remote_state`, which is never merged. */
  get remoteState(): Setting | undefined {
    const all = this.layers.flatMap(({ config }) => [
      ...config.blocks('remote_state').map((block) => blockSetting(config, block)),
      ...[config.setting('remote_state') ?? []].flat(),
    ]);
    return all.at(-1);
  }

  /** The lists that count for `include_in_copy` or `exclude_from_copy`. A shallow merge keeps only the first `terraform` block's. */
  copyPatterns(name: 'include_in_copy' | 'exclude_from_copy'): Setting[] {
    return this.layers.reduceRight<Setting[]>((later, { config, isDeep }) => {
      const own = terraformSetting(config, name);
      const keepsLater = isDeep || config.blocks('terraform').length === 0;
      return [...(own ? [own] : []), ...(keepsLater ? later : [])];
    }, []);
  }
}

/**
 * The ways in which a file may be merged with its includes: one, unless a path or a merge strategy is not known.
 * `above` is merged last.
 */
export function variantsOf(own: TerragruntConfig, above: readonly Unread[] = []): Settings[] {
  let variants: (Layer | Unread)[][] = [[]];
  for (const { candidates, strategies, place } of own.includes) {
    const choices = strategies.flatMap((strategy): (Layer | Unread)[][] =>
      strategy === 'no_merge'
        ? [[]]
        : candidates.map((each) => ['what' in each ? each : { config: each, isDeep: strategy === 'deep' }]),
    );
    const tried = variants.length * choices.length > MAX_VARIANTS ? [[anyOf(own, place, choices.flat())]] : choices;
    variants = variants.flatMap((parts) => tried.map((choice) => [...parts, ...choice]));
  }
  const last = [{ config: own, isDeep: false }, ...autoIncludeOf(own), ...above];
  return variants.map((parts) => new Settings([...parts, ...last]));
}

export function extraArgumentsIn(config: TerragruntConfig): NamedBlock[] {
  return config
    .blocks('terraform')
    .flatMap((terraform) => blocksIn(terraform, 'extra_arguments'))
    .map((block) => ({ name: block.labels[0]?.value ?? '', config, block }));
}

/** What stands for an include that could be too many files to try each. */
function anyOf(own: TerragruntConfig, place: Place, parts: readonly (Layer | Unread)[]): Unread {
  const setsSource = parts.some((part) =>
    'what' in part ? part.sources.length > 0 : terraformSetting(part.config, 'source'),
  );
  return {
    what: `a file that ${own.name} includes, whose path is not known`,
    hint: WRITE_OUT_PATH,
    place,
    sources: setsSource ? [ANY_TEXT] : [],
  };
}

/** Terragrunt merges a `terragrunt.autoinclude.hcl` over the file beside it. */
function autoIncludeOf({ evaluation, position }: TerragruntConfig): (Layer | Unread)[] {
  const path = pathIn(parentOf(position.path), AUTO_INCLUDE_FILE);
  if (!position.hasIncludes || path === position.path || !evaluation.disk.exists(path)) return [];
  const source = evaluation.disk.read(path);
  if (!(source instanceof Source)) return [unreadFile(evaluation.disk, source)];
  return [{ config: new TerragruntConfig(evaluation, source, { ...position, path }), isDeep: false }];
}

function terraformSetting(config: TerragruntConfig, name: string): Setting | undefined {
  return config.blocks('terraform').flatMap((block) => config.setting(name, block) ?? [])[0];
}

function blockSetting(config: TerragruntConfig, block: Block): Setting {
  return { value: config.argumentsOf(block), place: config.placeOf(block) };
}
