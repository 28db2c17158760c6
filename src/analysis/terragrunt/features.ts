import { stringValue } from '../../values/construct.js';
import { convert } from '../../values/convert.js';
import { isPrimitiveType, typeOf } from '../../values/types.js';
import type { Value } from '../../values/value.js';
import type { TerragruntConfig } from './config.js';

/** The value of a `feature` block. `--feature` overrides its default on a command line that we never see. */
export function featureValue(config: TerragruntConfig, name: string): Value {
  const { trustDefaults, environment = {} } = config.evaluation.disk.options;
  const block = config.blocks('feature').find(({ labels }) => labels[0]?.value === name);
  const fallback = block && config.setting('default', block)?.value;
  const what = `feature.${name}`;
  if (!fallback) return config.outOfSight(what);
  if (!trustDefaults)
    return config.outOfSight(what, 'If no --feature flag overrides its default, pass --trust-defaults.');
  const flags = (environment.TG_FEATURE ?? environment.TERRAGRUNT_FEATURE ?? '').split(',');
  const text = flags.findLast((flag) => flag.startsWith(`${name}=`))?.slice(name.length + 1);
  if (text === undefined) return fallback;
  return isPrimitiveType(typeOf(fallback)) ? convert(stringValue(text), typeOf(fallback)) : config.outOfSight(what);
}
