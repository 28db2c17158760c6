import type { Body, Formula } from 'tf-codemod';

/** For an argument that admits "", which the provider takes for unset. */
export function isSet(name: string): Formula {
  return `${name} != null && ${name} != ""`;
}

/** Arguments that keep their names and their values. */
export function kept(...names: readonly string[]): Body {
  return Object.fromEntries(names.map((name) => [name, name]));
}
