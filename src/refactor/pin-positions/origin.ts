// Where a list enters a module, as far as that decides where its pins go.
import { isListValue, isMapValue } from '../../flow/collection-values.js';
import { dependenciesOf } from '../../flow/dependencies.js';
import { behindLocals } from '../../flow/locals.js';
import type { Attribute } from '../../tree/attribute.js';
import type { Block } from '../../tree/block.js';
import type { Expression } from '../../tree/expression.js';
import type { File } from '../../tree/file.js';
import { fileRefusal } from '../../tree/guards.js';
import type { Module } from '../../tree/module.js';
import { isOverridden, withOpenInputs } from '../../tree/modules.js';
import { typeOf } from '../../values/types.js';

export interface Origin {
  /** The variable that it comes through. */
  readonly variable: Block | undefined;
  /** The local value in which it is written, or else the first that it comes through. */
  readonly local: Attribute | undefined;
  /** Whether it reads nothing but local values and files. */
  readonly isConstant: boolean;
  readonly isWrittenOut: boolean;
  readonly readsWorkspace: boolean;
  /** Whether it reads a local value from a file that no other module shares. */
  readonly readsOwnFile: boolean;
}

export function originOf(module: Module, code: readonly Expression[]): Origin {
  const addresses = [...dependenciesOf(code, (address) => address.startsWith('local.'))];
  const declared = <Found>(prefix: string): Found[] =>
    addresses.flatMap((address) => (address.startsWith(prefix) ? ((module.declaration(address) as Found) ?? []) : []));
  const variables = declared<Block>('var.').filter(({ address }) => !isSwitch(module, address));
  const locals = declared<Attribute>('local.');
  const editable = locals.filter(({ name, file }) => !fileRefusal(file) && !isOverridden(module, `local.${name}`));
  return {
    variable: variables.find(({ address }) => holdsCollection(module, address)) ?? variables[0],
    local: editable.find(({ value }) => /^(tuple|object)$/.test(value.unwrapped.kind)) ?? editable[0],
    isConstant: addresses.every((address) => /^(local|path|each|count)\./.test(address)),
    isWrittenOut: code.every((each) => behindLocals(each).kind === 'tuple'),
    readsWorkspace: addresses.some((address) => /^(terraform|tofu)\.workspace$/.test(address)),
    readsOwnFile: locals.some(({ file }) => !isShared(file)),
  };
}

/** Whether a variable or a local value is a list, a set or a map, by its type or in some instance of its module. */
export function holdsCollection(module: Module, address: string): boolean {
  return [withOpenInputs(module), ...module.instances]
    .map((instance) => instance.valueOf(address))
    .some((value) => isListValue(value) || isMapValue(value));
}

function isSwitch(module: Module, address: string): boolean {
  return typeOf(withOpenInputs(module).valueOf(address)).kind === 'bool';
}

/** Whether other modules have the file too, through a symlink. */
export function isShared({ module, model }: File): boolean {
  return module.analysis.project.sharersOf(model.source.path).length > 1;
}
