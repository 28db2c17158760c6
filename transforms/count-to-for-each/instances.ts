import { type Block, type Fragment, hcl, type Node } from 'tf-codemod';
import { type ast, attributeIn, loopName } from '#analysis';
import type { Conversion, Writer } from './conversion.js';
import { itemFilterOf } from './item-filter.js';
import { keyOf } from './key-rules.js';
import { positionName } from './positional.js';

/** Code for what a reference to the whole block was, with the same order and type. `at` is where it is to stand. */
export function allInstances(conversion: Conversion, writer: Writer, at?: Node): Fragment {
  return conversion.site.positional ? byPosition(conversion, writer, at) : inOrder(conversion, writer, undefined, at);
}

/** The instances in the order of the list, as `count` had them, or what `steps` read of each. */
export function inOrder(conversion: Conversion, writer: Writer, steps?: Fragment, at?: Node): Fragment {
  const { list, site, pairs } = conversion;
  const { block } = site;
  const item = hcl.raw(loopName(list.itemName, block, ...(at ? [at] : [])));
  const tuple = hcl`[for ${item} in ${writer.list(conversion, at)} : ${block.ref()}[${keyOf(list.rule, item)}]${steps}]`;
  if (!hasTypedOutputs(block)) return tuple;
  // tolist() cannot tell the type of the elements that an empty tuple lacks, and values() can.
  return [...pairs.values()].some((each) => each?.length === 0)
    ? hcl`length(${block.ref()}) > 0 ? ${tuple} : values(${block.ref()})${steps && hcl`[*]${steps}`}`
    : hcl`tolist(${tuple})`;
}

/** The instances under their positions, as a `for_each` keyed by position had them. */
function byPosition(conversion: Conversion, writer: Writer, at?: Node): Fragment {
  const { list, site } = conversion;
  const { block, positional } = site;
  const items = writer.list(conversion, at);
  const around = at ? [block, at] : [block];
  const [position, item] = ['i', list.itemName].map((name) => hcl.raw(loopName(name, ...around))) as [
    Fragment,
    Fragment,
  ];
  const key = keyOf(list.rule, item);
  const filter = itemFilterOf(conversion);
  let object: Fragment;
  if (filter?.testsItem && !at) {
    const own = hcl.raw(positionName(filter.loop) as string);
    const condition = writer.carry(filter.condition);
    object = hcl`{ for ${filter.variables} in ${items} : ${own} => ${block.ref()}[${filter.key}] if ${condition} }`;
  } else {
    const mayLack = positional?.leader !== undefined || positional?.isFiltered;
    const test = mayLack ? hcl` if contains(keys(${block.ref()}), tostring(${key}))` : undefined;
    object = hcl`{ for ${position}, ${item} in ${items} : ${position} => ${block.ref()}[${key}]${test} }`;
  }
  return hasTypedOutputs(block) ? hcl`tomap(${object})` : object;
}

/** If every output declares its type, Terraform gives a call's instances as a list or a map, and not as a tuple or an object. */
function hasTypedOutputs(block: Block): boolean {
  const outputs = (block.keyword === 'module' && block.module.callee(block)?.model.blocks('output')) || [];
  return outputs.length > 0 && outputs.every(({ syntax }) => isExactType(attributeIn(syntax, 'type')?.value));
}

function isExactType(type: ast.Expression | undefined): boolean {
  if (type?.kind === 'variable') return type.name !== 'any';
  // The second argument of optional() is a default, and no type.
  if (type?.kind === 'call') return isExactType(type.args[0]);
  if (type?.kind === 'tuple') return type.elements.every(isExactType);
  return type?.kind === 'object' && type.properties.every(({ value }) => isExactType(value));
}
