import { type Attribute, type Block, type Change, type Expression, hcl } from 'tf-codemod';
import {
  argumentOf,
  carryIgnoring,
  FLAT,
  ignores,
  isMultiline,
  isRefusal,
  orEmpty,
  type Source,
  stopIgnoring,
} from '#analysis';
import { isReference } from '../shared/expressions.js';
import { ID_KINDS, kindOf } from '../aws/id-kinds.js';
import { rightName } from '../aws/misfiled.js';
import { type Check, redirectReaders } from './finding.js';

const GIVES_LIST = /^(concat|compact|flatten|distinct|tolist|split|values|sort|list)$/;

/** For an argument that takes names: moves ids to the argument `name`. */
export function groupIdsBelongUnder(name: string): Check {
  return (groups) => {
    const filing = (source: Source): string | undefined => {
      const kind = kindOf(source);
      if (kind === ID_KINDS.securityGroup) return name;
      return kind === ID_KINDS.securityGroupName || source.kind === 'text' ? groups.name : undefined;
    };
    const right = rightName(groups, [FLAT], filing);
    if (isRefusal(right)) {
      const hint = `Refer to every group by its id, and run again; or put the ids under ${name} by hand.`;
      return right.code === 'mixed-kinds' ? { ...right, hint } : right;
    }
    if (right === groups.name) return undefined;
    const resource = groups.top as Block;
    const existing = resource.attribute(name);
    const staysManaged = existing !== undefined && !isEmpty(existing.value) && !ignores(resource, name);
    if (staysManaged && ignores(resource, groups.name) && !holdsAll(existing.value, groups.value)) {
      return {
        code: 'half-ignored',
        reason: `Changes to ${groups.name} are ignored and those to ${name} are not. One list of both would either attach groups that an apply has since removed, or stop managing the others.`,
        hint: `Put the groups that the instance should have under ${name}, and delete ${groups.name} and its entry in ignore_changes.`,
        at: groups,
      };
    }
    return (change) => {
      if (existing) merge(groups, existing, change);
      else groups.rename(name);
      if (staysManaged) stopIgnoring(resource, groups.name);
      else carryIgnoring(resource, groups.name, name, 'instead');
      const holdsOthers = existing && !isEmpty(existing.value) && !holdsAll(groups.value, existing.value);
      redirectReaders(resource, groups.name, holdsOthers ? undefined : name, change);
    };
  };
}

function isEmpty({ unwrapped }: Expression): boolean {
  return unwrapped.literal === null || (unwrapped.syntax.kind === 'tuple' && unwrapped.elements().length === 0);
}

/** Whether one list is written with every group of another. */
function holdsAll({ unwrapped: list }: Expression, { unwrapped: other }: Expression): boolean {
  if (list.syntax.kind !== 'tuple' || other.syntax.kind !== 'tuple') return list.source === other.source;
  const present = new Set(Array.from(list.elements(), ({ unwrapped }) => unwrapped.source));
  return [...other.elements()].every(({ unwrapped }) => present.has(unwrapped.source));
}

/** An instance is launched with the groups of both arguments. */
function merge(groups: Attribute, existing: Attribute, change: Change): void {
  const [from, into] = [groups.value.unwrapped, existing.value.unwrapped];
  const present = into.syntax.kind === 'tuple' ? [...into.elements()] : undefined;
  if (isEmpty(into)) {
    existing.remove({ keepComments: true });
    groups.rename(existing.name);
    return;
  }
  // A list with a line for each group has room for the others, and keeps its comments where they are.
  if (present && from.syntax.kind === 'tuple' && isMultiline(from) && !isMultiline(into)) {
    groups.rename(existing.name);
    const { comments } = change.take(existing);
    [...from.elements()].at(-1)?.insertAfter(comments);
    gather(into, from, change);
    return;
  }
  if (present && from.syntax.kind === 'tuple') {
    gather(from, into, change);
  } else if (from.source !== into.source) {
    const join = isList(from) && isList(into) ? 'concat' : 'setunion';
    existing.value.replaceWith(hcl`${hcl.raw(join)}(${orEmpty(into)}, ${orEmpty(from)})`);
  }
  const { comments } = change.take(groups);
  existing.insertBefore(comments);
}

/** Moves the elements of one list to the end of another, but for those that it has. */
function gather(from: Expression, into: Expression, change: Change): void {
  const present = [...into.elements()];
  const known = new Set(present.map(({ unwrapped }) => unwrapped.source));
  for (const element of from.elements())
    if (!known.has(element.unwrapped.source)) present.at(-1)?.insertAfter(change.take(element));
}

/** `concat` reads better than `setunion`, but takes no set. */
function isList(value: Expression): boolean {
  const { syntax } = value;
  if (syntax.kind === 'tuple' || syntax.kind === 'for' || GIVES_LIST.test(value.name ?? '')) return true;
  if (!isReference(value)) return false;
  if (value.rawSteps.length > 0) return value.rawSteps.some(({ kind }) => kind === 'splat-step');
  const variable = value.module.block(value.address);
  return variable !== undefined && argumentOf(variable, 'type')?.value.name === 'list';
}
