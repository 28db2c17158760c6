import { type Expression, type Fragment, hcl } from 'tf-codemod';
import { expressionOf } from '#analysis';
import { behindLocals } from '../shared/expressions.js';
import { loopName } from '../shared/loop-names.js';
import { type KeyRule, keyOf } from './key-rules.js';
import { type List } from './lists.js';
import { listsIn, type Shape } from './shapes.js';

/**
 * What a list holds. A conditional gives both of its lists one type, which may alter or reject `items` that are objects;
 * their `keys` are always safe. `padded` keys go on with positions where the count is larger than the list.
 */
export type Form = 'items' | 'keys' | 'padded';

export interface ListStyle {
  /** For each list of the shape, by its id, the one that has its items in the order of the positions. */
  readonly ordered: ReadonlyMap<string, List>;
  readonly itemRule: KeyRule;
  readonly itemName: string;
  readonly form: Form;
}

type Choice = Extract<Shape, { kind: 'choice' }>;

const hasList = (shape: Shape): boolean => listsIn(shape).length > 0;

/** Code for a list that is as long as a count of this shape, whatever the inputs, with the existing code that it holds. */
export function listCode(
  shape: Shape,
  { ordered, itemRule, itemName, form }: ListStyle,
): { code: Fragment; carried: Expression[] } {
  const carried: Expression[] = [];
  const carry = (node: Expression): Expression => {
    carried.push(node);
    return node.unwrapped;
  };

  const items = (original: List): Fragment => {
    const { code, node } = ordered.get(original.id) as List;
    carry(node);
    if (form === 'items' || itemRule.kind === 'string') return code;
    const item = hcl.raw(loopName(itemName, node));
    return hcl`[for ${item} in ${code} : ${itemRule.kind === 'primitive' ? hcl`tostring(${item})` : keyOf(itemRule, item)}]`;
  };

  const conditional = ({ condition, parts }: Choice, branch: (part: Shape) => Fragment): Fragment => {
    const [whenTrue, whenFalse] = parts.map((part) => {
      const code = branch(part);
      return part.kind !== 'none' && expressionOf(code).kind === 'conditional' ? hcl`(${code})` : code;
    });
    return hcl`${carry(condition)} ? ${whenTrue} : ${whenFalse}`;
  };

  /** The list that names the instances, whatever their number. */
  const source = (part: Shape): Fragment => {
    if ('list' in part) return items(part.list);
    const listed = 'parts' in part ? part.parts.filter(hasList) : [];
    return part.kind === 'choice' && listed.length === 2 ? conditional(part, source) : source(listed[0] as Shape);
  };

  const padded = (part: Shape & { count: Expression }): Fragment =>
    hcl`[for i in range(${carry(part.count)}) : try(${source(part)}[i], tostring(i))]`;

  // `single ? 1 : length(list)` keeps the list's first item, so that flipping the switch keeps that instance.
  const choice = (part: Choice): Fragment => {
    const main = part.parts.find(hasList) as Shape;
    const other = part.parts.find((each) => !hasList(each) && each.kind !== 'none');
    if (other && form === 'padded') return padded(part);
    if (other && !(main.kind === 'list' && other.kind === 'number'))
      return hcl`slice(${exact(main)}, 0, ${carry(part.count)})`;
    return conditional(part, (each) =>
      each.kind === 'number' ? hcl`slice(${exact(main)}, 0, ${carry(each.count)})` : exact(each),
    );
  };

  const exact = (part: Shape): Fragment => {
    switch (part.kind) {
      case 'none':
      case 'number':
        return hcl`[]`;
      case 'list':
        return items(part.list);
      case 'assumed': {
        const list = items(part.list);
        const isFixed = behindLocals(part.count).literal !== undefined;
        return isFixed ? list : hcl`slice(${list}, 0, min(${carry(part.count)}, length(${list})))`;
      }
      case 'scaled':
        return hcl`${carry(part.count)} > 0 ? ${exact(part.parts[0] as Shape)} : []`;
      case 'computed':
      case 'max':
        return padded(part);
      case 'min':
        return hcl`slice(${exact(part.parts[0] as Shape)}, 0, ${carry(part.count)})`;
      case 'choice':
        return choice(part);
    }
  };

  return { code: exact(shape), carried };
}
