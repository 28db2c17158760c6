// A Terragrunt file as a value: what `read_terragrunt_config()` gives, and an `include` with `expose = true`.
import { posix } from 'node:path';
import { STACK_FILE, VALUES_FILE } from '../../model/file-names.js';
import { cached } from '../../model/groups.js';
import { parentOf } from '../../model/paths.js';
import { Source } from '../../syntax/source.js';
import { boolValue, nullValue, objectValue, unknownValue } from '../../values/construct.js';
import { EvaluationError } from '../../values/errors.js';
import { mark, UNMARKED } from '../../values/marks.js';
import { either } from '../../values/unknowns.js';
import type { Value } from '../../values/value.js';
import { unknownFrom } from '../lazy.js';
import { TerragruntConfig } from './config.js';
import type { Include } from './includes.js';
import { throughJson } from './inputs.js';
import { type Settings, variantsOf } from './settings.js';

/** What `read_terragrunt_config()` gives for a file that exists. That file's functions start from its own folder. */
export function readConfig(reader: TerragruntConfig, path: string): Value {
  const { evaluation } = reader;
  const dir = parentOf(path);
  const values = posix.basename(path) === VALUES_FILE ? reader.valuesIn(dir) : undefined;
  if (values) return values;
  const source = evaluation.disk.read(path);
  if (!(source instanceof Source)) {
    const name = evaluation.disk.project.snapshot.display(source.path);
    return unknownFrom('plan', 'invalid', `${name}, which cannot be read`, source.place);
  }
  const open = (): TerragruntConfig => new TerragruntConfig(evaluation, source, { path, dir, hasIncludes: true });
  const config = cached(evaluation.configs, path, open);
  if (posix.basename(path) !== STACK_FILE) return exposed(config);
  // A stack's locals are exposed as `local`.
  return lazyObject((name) => (name === 'local' ? localsOf(config) : config.outOfSight(name)));
}

/** The value of `include`. A lone block without a label stands for it directly. */
export function exposedIncludes({ includes }: TerragruntConfig): Value {
  const [first] = includes;
  if (includes.length === 1 && first?.name === '' && first.mayBeExposed) return exposedInclude(first);
  const shown = includes.filter(({ mayBeExposed }) => mayBeExposed);
  if (shown.length === 0) throw new EvaluationError('no include block has expose = true');
  return objectValue(shown.map((include) => [include.name, exposedInclude(include)]));
}

function exposedInclude({ candidates, path }: Include): Value {
  const values = candidates.map((each) =>
    'what' in each ? unknownFrom('plan', 'unset', each.what, each.place) : exposed(each),
  );
  return mark(either(values), path.marks);
}

function exposed(config: TerragruntConfig): Value {
  return lazyObject((name) => {
    if (name === 'locals') return localsOf(config);
    const [settings, ...others] = variantsOf(config);
    const isRead = settings !== undefined && others.length === 0 && settings.unread.length === 0;
    return (isRead ? mergedPart(settings, name) : undefined) ?? config.outOfSight(name);
  });
}

/** Undefined for the parts that we do not expose. */
function mergedPart(settings: Settings, name: string): Value | undefined {
  const { config } = settings.layers.at(-1) as Settings['layers'][number];
  switch (name) {
    case 'inputs':
      return throughJson(settings.inputs);
    case 'terraform': {
      const source = settings.source.setting?.value;
      return source && lazyObject((key) => (key === 'source' ? source : config.outOfSight(`terraform.${key}`)));
    }
    case 'remote_state':
      return withOptionalArguments(config, settings.remoteState?.value);
    case 'generate': {
      const blocks = [...settings.generate];
      const named = blocks.flatMap(([key, { value }]) =>
        typeof key === 'string' ? [[key, withOptionalArguments(config, value) as Value] as const] : [],
      );
      return named.length === blocks.length ? objectValue(named) : undefined;
    }
    default:
      return settings.setting(name)?.value;
  }
}

/** Terragrunt fills in the arguments that a block leaves out. Of those, only `disable` is worth knowing. */
function withOptionalArguments(config: TerragruntConfig, block: Value | undefined): Value | undefined {
  if (block?.kind !== 'object') return block;
  return lazyObject((name) => {
    const written = block.entries.get(name);
    if (written) return mark(throughJson(written), block.marks);
    return name === 'disable' ? boolValue(false) : config.outOfSight(name);
  });
}

function localsOf(config: TerragruntConfig): Value {
  const items = config.blocks('locals').flatMap((block) => block.items);
  return items.length > 0 ? throughJson(config.argumentsOf({ items })) : nullValue();
}

function lazyObject(attribute: (name: string) => Value): Value {
  return unknownValue('plan', UNMARKED, { attribute, wholeTiming: 'plan' });
}
