// The declaration of a variable that hands a value in. Its type must convert the value to nothing that its readers could tell apart.
import type { Fragment } from '../../edit/fragment.js';
import { hcl } from '../../edit/hcl.js';
import { Iteration } from '../../flow/iterations.js';
import { copyOf } from '../../tree/copy.js';
import type { Reference } from '../../tree/reference.js';
import { isPrimitiveType, partsOf, sameType, typeOf } from '../../values/types.js';
import type { Type } from '../../values/value.js';
import type { Crossing } from './crossing.js';

/** For some types of block, the attributes that hold text. Elsewhere an id may be a number, as `repo_id` is for GitHub. */
const TEXT_ATTRIBUTES: readonly (readonly [type: RegExp, attribute: RegExp])[] = [
  [/./, /(^|_)(arn|url|self_link|cidr_block|email|json)$|^(name|location|region)$/],
  [/^(azuread|azurerm|google|kubernetes|local|null|random|terraform|time|tls)_/, /^id$/],
  [/^aws_/, /(^|_)(id|name|ip|region)$/],
];

/** `mayConvert` says that no reader could tell a list from a tuple, or a map from an object. */
export function declarationFor(reference: Reference, crossing: Crossing, mayConvert: boolean): Fragment[] {
  const { declaration } = reference;
  if (declaration?.kind === 'block' && declaration.keyword === 'variable' && !declaration.file.model.source.isJson) {
    const lines = ['description', 'type', 'sensitive', 'ephemeral'].map((name) => {
      const value = declaration.attribute(name)?.value;
      return value ? hcl`${hcl.raw(name)} = ${copyOf(value)}` : name === 'type' ? hcl`type = any` : undefined;
    });
    return lines.filter((line) => line !== undefined);
  }
  const type = hcl`type = ${hcl.raw(typeCodeFor(reference, crossing, mayConvert))}`;
  return reference.address.startsWith('ephemeral.') ? [type, hcl`ephemeral = true`] : [type];
}

function typeCodeFor(
  { declaration, module }: Reference,
  { value, attribute, shape }: Crossing,
  mayConvert: boolean,
): string {
  if (declaration?.kind === 'block' && /^(resource|data|ephemeral)$/.test(declaration.keyword)) {
    const isText = TEXT_ATTRIBUTES.some(
      ([types, names]) => types.test(declaration.type) && names.test(attribute ?? ''),
    );
    if (!isText) return 'any';
    return shape === 'single' ? 'string' : mayConvert ? `${shape}(string)` : 'any';
  }
  const open = new Iteration(module.analysis.alone(module.model));
  return codeOfType(typeOf(open.valueOf(value)), mayConvert) ?? 'any';
}

/** An object type would drop an attribute that is added later, so only types whose parts are all alike are written. */
function codeOfType(type: Type, mayConvert: boolean): string | undefined {
  if (isPrimitiveType(type)) return type.kind;
  const [first, ...others] = partsOf(type);
  const element = first && others.every((other) => sameType(other, first)) ? codeOfType(first, false) : undefined;
  if (element === undefined || type.kind === 'any') return undefined;
  if (type.kind !== 'tuple' && type.kind !== 'object') return `${type.kind}(${element})`;
  return mayConvert && element === 'string' ? `${type.kind === 'tuple' ? 'list' : 'map'}(string)` : undefined;
}
