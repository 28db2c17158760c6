import type { Attribute, Block, Expression } from 'tf-codemod';
import {
  argumentOf,
  expressionsNaming,
  isOutput,
  isRefusal,
  isSameCode,
  otherReaders,
  type Source,
  withNameChanged,
} from '#analysis';
import { argumentFor, misfiledUnder, neighboursOf, routeTargetName } from './route-targets.js';

/**
 * A route that hands on each target from a key or variable of the same name is right as it is. The fault is where the
 * id was put under the wrong key, and is cured there if nothing else can notice. Returns the cure.
 */
export function refileAtSource(target: Attribute): (() => void) | undefined {
  const renames = new Map<Attribute, string>();
  for (const source of misfiledUnder(target.name, target.value)) {
    const name = argumentFor(source) as string;
    const key = keyToRename(target, source, name);
    if (!key) return undefined;
    renames.set(key, name);
  }
  if (renames.size === 0) return undefined;
  return () => {
    for (const [key, name] of renames) {
      key.rename(name);
      neighboursOf(key)
        .find((other) => other.name === name)
        ?.rename(key.name);
    }
  };
}

/** The property or module argument that can be renamed to `name`, so that the id arrives at the route's argument of that name. */
function keyToRename(target: Attribute, { through = [] }: Source, name: string): Attribute | undefined {
  const twin = neighboursOf(target).find((other) => other.name === name);
  if (!twin || !isSameCode(twin.value, withNameChanged(target.value, target.name, name))) return undefined;
  const key = through.findLast((holder): holder is Attribute => holder.top !== holder && holder.name === target.name);
  if (!key || (key.kind === 'attribute' && key.top?.keyword !== 'module')) return undefined;
  const wanted = routeTargetName(key);
  const displaced = neighboursOf(key).find((other) => other.name === name);
  if (isRefusal(wanted) || wanted !== name || (displaced && routeTargetName(displaced) !== name)) return undefined;

  const way = through.slice(through.indexOf(key));
  const resource = target.top as Block;
  const isOnlyReader =
    !way.some(isOutput) &&
    otherReaders(way).every(({ top }) => top === resource) &&
    [target.name, name]
      .flatMap((each) => expressionsNaming(resource, each))
      .every((use) => [target, twin].includes(use.closest('attribute') as Attribute));
  const variables = way.filter((holder): holder is Block => holder.top === holder);
  const fits =
    key.kind === 'attribute'
      ? mayPassInstead(variables, name, displaced)
      : variables.every((variable) => typeAllows(variable, target.name, name, displaced)) &&
        (displaced !== undefined || mayBeAbsent(target.value, variables));
  return isOnlyReader && fits && way.every((holder) => !rebuildsObjects(holder, key)) ? key : undefined;
}

/** Whether a call may set the variable `name` in place of the one that it sets, which is then null. */
function mayPassInstead(variables: readonly Block[], name: string, displaced: Attribute | undefined): boolean {
  const [variable] = variables;
  if (!variable || variables.length > 1) return false;
  const resources = new Set(
    [...variable.references(), ...variable.module.references(`var.${name}`)].map(({ top }) => top),
  );
  const twin = variable.module.block(`var.${name}`);
  const fallback = argumentOf(variable, 'default')?.value.literal;
  const isLeftUnset =
    displaced !== undefined ||
    (fallback !== undefined && twin !== undefined && fallback === argumentOf(twin, 'default')?.value.literal);
  return resources.size === 1 && isLeftUnset && !fallback;
}

/** An object type drops the keys that it does not name, and demands those that are not optional. */
function typeAllows(variable: Block, from: string, to: string, displaced: Attribute | undefined): boolean {
  const type = argumentOf(variable, 'type');
  const [old, wanted] = [from, to].map((name) => type?.find('property', { name }).first()?.value);
  if (!old) return true;
  return isSameCode(old, wanted) && (displaced !== undefined || old.name === 'optional');
}

/** Whether a route can read a key that an object lacks. */
function mayBeAbsent(value: Expression, variables: readonly Block[]): boolean {
  const { name } = value.unwrapped;
  const hasFallback = name === 'try' || (name === 'lookup' && value.elements().length === 3);
  return (
    hasFallback || variables.some((variable) => argumentOf(variable, 'type')?.find('call', { name: 'optional' }).length)
  );
}

/** Whether a local or argument on the way does more with the objects than hand them on. */
function rebuildsObjects(holder: Attribute | Block, key: Attribute): boolean {
  return holder.top !== holder && holder !== key && expressionsNaming(holder, key.name).length > 0;
}
