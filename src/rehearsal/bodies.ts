import { type Bindings, loopVariables } from '../analysis/evaluator/evaluate.js';
import { identified } from '../analysis/evaluator/identities.js';
import { attributeIn, blocksIn, iteratorOf } from '../model/body.js';
import { addTo } from '../model/groups.js';
import type { Block, Item } from '../syntax/ast.js';
import { nullValue, objectValue, stringValue, tupleValue, unknownValue } from '../values/construct.js';
import { EvaluationError } from '../values/errors.js';
import { mark, sensitivityOnly, UNMARKED } from '../values/marks.js';
import type { Value } from '../values/value.js';
import type { EvaluatedModule } from './evaluation.js';
import { nameOfItem } from './parts.js';

const CONDITIONS = new Set(['precondition', 'postcondition', 'validation']);

/** The value of an argument, or the nested blocks of one type as a tuple of objects. Throws where Terraform fails. */
export function itemsValue(items: readonly Item[], module: EvaluatedModule, bindings: Bindings): Value {
  const bodies: Value[] = [];
  let isCertain = true;
  for (const item of items) {
    if (item.kind === 'attribute') return module.evaluate(item.value, bindings);
    if (item.type !== 'dynamic') {
      bodies.push(bodyValue(item, module, bindings));
      continue;
    }
    const [forEach, content] = [attributeIn(item, 'for_each'), blocksIn(item, 'content')[0]];
    if (!forEach || !content) throw new EvaluationError('a dynamic block lacks its for_each or its content');
    const collection = module.evaluate(forEach.value, bindings);
    if (collection.kind === 'unknown') bodies.push(collection);
    isCertain &&= collection.kind !== 'unknown';
    for (const { key, value } of loopVariables(collection)) {
      const iterator = objectValue([
        ['key', identified(key, 'key in', [collection])],
        ['value', identified(value, 'value in', [collection])],
      ]);
      const body = bodyValue(content, module, new Map([...bindings, [iteratorOf(item) ?? '', iterator]]));
      bodies.push(mark(body, sensitivityOnly(collection.marks)));
    }
  }
  const all = bodies.length > 0 ? tupleValue(bodies) : nullValue();
  return isCertain ? all : identified(unknownValue('plan', UNMARKED), 'blocks', [all]);
}

function bodyValue(block: Block, module: EvaluatedModule, bindings: Bindings): Value {
  const byName = new Map<string, Item[]>();
  for (const item of block.items) addTo(byName, nameOfItem(item), item);
  byName.delete('error_message');
  const entries = Array.from(byName, ([name, items]) => [name, itemsValue(items, module, bindings)] as const);
  const labels = block.labels.map(({ value }, index) => [`label ${index}`, stringValue(value)] as const);
  const body = objectValue([...entries, ...labels]);
  const condition = CONDITIONS.has(block.type) ? body.entries.get('condition') : undefined;
  if (condition?.kind === 'bool' && !condition.value) throw new EvaluationError(`its ${block.type} does not hold`);
  return body;
}
