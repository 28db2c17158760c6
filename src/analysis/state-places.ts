// Whether some settings, such as those of a `terraform_remote_state`, name the state of a root.
import { attributeIn, blocksIn } from '../model/body.js';
import { resolvePath } from '../model/paths.js';
import type { Block } from '../syntax/ast.js';
import { ANY_TEXT, isExactOutline, mayBeSameText, outlinesOf } from '../values/outlines.js';
import type { Value } from '../values/value.js';
import type { Analysis } from './analysis.js';
import { backendBlock, backendOf, selectorsOf } from './backend.js';
import { type Root, unitByUnit } from './roots.js';
import { entryOf } from './terragrunt/inputs.js';

/** The settings that select a state. */
export interface StatePlace {
  /** The type of its backend. HCP Terraform is `remote`, and one that is not known is undefined. */
  readonly type: string | undefined;
  /** The outlines of one setting, such as `key` or `workspaces.name`. */
  readonly setting: (name: string) => readonly string[];
}

/** The place that a backend's type and settings name for Terraform in the folder `dir`. */
export function placeNamedBy(type: string | undefined, config: Value | undefined, dir: string | undefined): StatePlace {
  const setting = (name: string): readonly string[] => {
    const value = name.split('.').reduce<Value | undefined>((outer, key) => outer && entryOf(outer, key), config);
    const outlines = value ? outlinesOf(value) : [ANY_TEXT];
    if (type !== 'local') return outlines;
    return outlines.map((path) =>
      isExactOutline(path) && dir !== undefined ? resolvePath(dir, path) : path.replace(/^(\.\.?\/)+/, ANY_TEXT),
    );
  };
  return { type: type === 'cloud' ? 'remote' : type, setting };
}

/** Where a root keeps its states. */
export function placesOf(analysis: Analysis, root: Root): StatePlace[] {
  return unitByUnit(root).map((each): StatePlace => {
    const { type, local } = backendOf(analysis.project, each, analysis.options.environment ?? {});
    if (type === 'local') return { type, setting: () => [local?.path ?? ANY_TEXT] };
    const remoteState = each.unit?.variants.length === 1 ? each.unit.variants[0]?.settings.remoteState : undefined;
    if (remoteState) return placeNamedBy(type, entryOf(remoteState.value, 'config'), undefined);
    const block = each.unit?.backend === undefined ? backendBlock(root.module) : undefined;
    const setting = (name: string): readonly string[] => {
      const path = name.split('.');
      const body = path
        .slice(0, -1)
        .reduce<Block | undefined>((outer, nested) => outer && blocksIn(outer, nested)[0], block);
      const written = body && attributeIn(body, path.at(-1) as string);
      return written
        ? outlinesOf(analysis.alone(root.module).evaluate(written.value)).map((text) => text || ANY_TEXT)
        : [ANY_TEXT];
    };
    return { type: type === 'cloud' ? 'remote' : type === 'generated' ? undefined : type, setting };
  });
}

/** `yes` takes the last and most particular setting, such as the `key`, to be known and equal. The others need only fit. */
export function isSamePlace(one: StatePlace, other: StatePlace): 'yes' | 'maybe' | 'no' {
  if (one.type === undefined || other.type === undefined) return 'maybe';
  if (one.type !== other.type) return 'no';
  const pairs = selectorsOf(one.type).map((name) => [one.setting(name), other.setting(name)] as const);
  if (!pairs.every(([ours, theirs]) => ours.some((a) => theirs.some((b) => mayBeSameText(a, b))))) return 'no';
  return pairs.at(-1)?.every((outlines) => outlines.length === 1 && outlines.every(isExactOutline)) ? 'yes' : 'maybe';
}
