import { type Attribute, type Block, type Change, type Expression, hcl } from 'tf-codemod';
import {
  carryIgnoring,
  declaredTypeAt,
  factsOf,
  FLAT,
  ignores,
  isMultiline,
  isRefusal,
  isSameCode,
  orEmpty,
  type Source,
  stopIgnoring,
} from '#analysis';
import { ID_KINDS, kindOf } from '../aws/id-kinds.js';
import { rightName } from '../aws/misfiled.js';
import { type Check, redirectReaders } from './finding.js';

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
  return unwrapped.literal === null || (unwrapped.kind === 'tuple' && unwrapped.elements().length === 0);
}

/** Whether one list is written with every group of another. */
function holdsAll({ unwrapped: list }: Expression, { unwrapped: other }: Expression): boolean {
  if (list.kind !== 'tuple' || other.kind !== 'tuple') return isSameCode(list, other);
  return missingFrom(list, other).length === 0;
}

/** The elements of `other` that a list is written without. */
function missingFrom(list: Expression, other: Expression): Expression[] {
  return [...other.elements()].filter((wanted) => !list.elements().some((each) => isSameCode(each, wanted)));
}

/** An instance is launched with the groups of both arguments. */
function merge(groups: Attribute, existing: Attribute, change: Change): void {
  const [from, into] = [groups.value.unwrapped, existing.value.unwrapped];
  const areWrittenOut = from.kind === 'tuple' && into.kind === 'tuple';
  if (isEmpty(into)) {
    existing.remove({ keepComments: true });
    groups.rename(existing.name);
    return;
  }
  // A list with a line for each group has room for the others, and keeps its comments where they are.
  if (areWrittenOut && isMultiline(from) && !isMultiline(into)) {
    groups.rename(existing.name);
    const { comments } = change.take(existing);
    [...from.elements()].at(-1)?.insertAfter(comments);
    gather(into, from, change);
    return;
  }
  if (areWrittenOut) {
    gather(from, into, change);
  } else if (!isSameCode(from, into)) {
    const join = isList(from) && isList(into) ? 'concat' : 'setunion';
    existing.value.replaceWith(hcl`${hcl.raw(join)}(${orEmpty(into)}, ${orEmpty(from)})`);
  }
  const { comments } = change.take(groups);
  existing.insertBefore(comments);
}

/** Moves the elements of one list to the end of another, but for those that it has. */
function gather(from: Expression, into: Expression, change: Change): void {
  const last = [...into.elements()].at(-1);
  for (const element of missingFrom(into, from)) last?.insertAfter(change.take(element));
}

/** `concat` reads better than `setunion`, but takes no set. */
function isList(value: Expression): boolean {
  if (value.kind !== 'reference')
    return value.kind === 'tuple' || value.kind === 'for' || factsOf(value).gives === 'list';
  if (value.steps.length > 0) return value.steps.some(({ kind }) => kind === 'splat');
  const variable = value.module.block(value.address);
  return variable !== undefined && declaredTypeAt(variable, [])?.kind === 'list';
}
