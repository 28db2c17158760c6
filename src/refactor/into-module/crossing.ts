// What is handed over where a reference crosses the edge of the module, and under which name.
import type { Block } from '../../tree/block.js';
import { identifierOf } from '../../tree/names.js';
import type { Reference } from '../../tree/reference.js';

export interface Crossing {
  /** The code of the value, on the side that declares it. */
  readonly value: string;
  /** What a variable or an output for it could be called: a short name, and then one that spells out its address. */
  readonly names: readonly string[];
  /** The one attribute or output that it holds, of each instance. */
  readonly attribute: string | undefined;
  readonly shape: 'single' | 'list' | 'map';
  /** Makes the reference read the variable or the output. */
  readonly redirect: (code: string) => void;
}

const PLAIN_NAMES = /^(this|main|default|current|primary|self)$/;

/** Types that say nothing of what their objects stand for. */
const PLAIN_TYPES = /^(terraform_data|null_resource|terraform_remote_state|module)$/;

/**
 * An instance's key stays with the reference: `subnet[0].id` may stand in a `try()` or in a branch that is not taken,
 * and would fail as the argument of a call. `takesWhole` hands over the object though one attribute would do.
 */
export function crossingOf(reference: Reference, takesWhole: boolean): Crossing {
  const { address, declaration, steps, attribute } = reference;
  const block = declaration?.kind === 'block' && declaration.keyword !== 'variable' ? declaration : undefined;
  const words = block ? wordsFor(block) : [address.slice(address.lastIndexOf('.') + 1)];
  const spelledOut = address.replaceAll('-', '_').split('.');
  const whole = {
    value: address,
    names: [identifierOf(words), identifierOf(spelledOut)],
    attribute: undefined,
    shape: 'single',
    redirect: (code: string) => reference.retarget(code),
  } as const;
  if (!block || attribute === undefined || takesWhole || needsWhole(reference)) return whole;

  const shape = block.has('count') ? 'list' : block.has('for_each') ? 'map' : 'single';
  const ending = shape === 'single' || attribute.endsWith('s') ? attribute : `${attribute}s`;
  const name = identifierOf(
    attribute.startsWith(`${words.join('_')}_`)
      ? ending
      : [...words.filter((word) => !attribute.startsWith(`${word}_`)), ending],
  );
  const names = [name, identifierOf([...spelledOut, ending])];
  if (shape === 'single')
    return {
      value: `${address}.${attribute}`,
      names,
      attribute,
      shape,
      redirect: (code) => reference.upTo(1).replaceWith(code),
    };

  const value =
    shape === 'list' ? `${address}[*].${attribute}` : `{ for key, item in ${address} : key => item.${attribute} }`;
  const redirect = (code: string): void => {
    if (steps[0]?.kind === 'splat') return reference.upTo(2).replaceWith(code);
    reference.retarget(code);
    steps[1]?.replaceWith('');
  };
  return { value, names, attribute, shape, redirect };
}

/** Whether only the whole object lets the reference mean what it means now. */
export function needsWhole(reference: Reference): boolean {
  const { declaration, steps, attribute, module, role } = reference;
  if (declaration?.kind !== 'block' || attribute === undefined || role !== 'value') return true;
  if (!/^[A-Za-z_][\w-]*$/.test(attribute) || module.model.enabled(declaration.address)) return true;
  const [first, , third] = steps;
  const isRepeated = declaration.has('count') || declaration.has('for_each');
  if (isRepeated && first?.kind === 'attribute') return true;
  if (first?.kind === 'splat')
    return (
      !declaration.has('count') ||
      (third !== undefined && !(first.isLegacy && third.kind === 'index' && !third.isLegacy))
    );
  // A module may lack an output that is read in `try()`.
  const isGuarded = reference.closest('call', { name: ['try', 'can'] }) !== undefined;
  return declaration.keyword === 'module' && isGuarded && !module.callee(declaration)?.block(`output.${attribute}`);
}

/** `aws_subnet.private` gives `private` and `subnet`, and `aws_vpc.main` just `vpc`. */
function wordsFor({ type, name: label }: Block): string[] {
  const name = label.replaceAll('-', '_');
  if (PLAIN_TYPES.test(type)) return [name];
  const noun = type.split('_').slice(1).slice(-2).join('_') || type;
  if (PLAIN_NAMES.test(name)) return [noun];
  return name.includes(noun) ? [name] : [name, noun];
}
