import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { boolValue, nullValue, objectValue, stringValue, tupleValue } from '../construct.js';
import { parseNumber, textOf } from '../convert.js';
import { checkDepth, checkSize } from '../limits.js';
import { UNMARKED } from '../marks.js';
import type { Value } from '../value.js';
import { fail } from './signature.js';

const require = createRequire(import.meta.url);

/** The library's tree takes some hundred times the memory of the text. */
const CHARACTERS_PER_ELEMENT = 2;

/**
 * Terraform's scalars follow neither YAML 1.1 nor 1.2, so the library gives only the structure. What it rejects is left
 * to Terraform, whose parser may accept it.
 */
export function yamldecode(source: string): Value | undefined {
  checkSize(source.length / CHARACTERS_PER_ELEMENT);
  const yaml = require('yaml') as typeof Yaml;
  const document = yaml.parseDocument(source, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  if (source === '' || document.errors.some(({ code }) => code === 'MULTIPLE_DOCS'))
    fail('exactly one document is required');
  if (document.errors.length > 0 || !document.contents || /[\u0085\u2028\u2029]/.test(source)) return undefined;
  const anchors = new Map<string, Value | undefined>();

  const read = (node: unknown, depth: number): Value | undefined => {
    checkDepth(depth);
    if (yaml.isAlias(node)) return anchors.get(node.source);
    if (!yaml.isNode(node)) return nullValue();
    const value = node.tag ? undefined : readUntagged(node, depth + 1);
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  };
  const readUntagged = (node: Yaml.Node, depth: number): Value | undefined => {
    if (yaml.isScalar<string>(node))
      return node.type === 'PLAIN' ? plainScalar(node.source ?? '') : stringValue(node.value);
    if (yaml.isMap(node)) return readMap(node, depth);
    const elements = yaml.isSeq(node) ? node.items.map((item) => read(item, depth)) : [undefined];
    return elements.every((element) => element !== undefined) ? tupleValue(elements) : undefined;
  };
  const readMap = (node: Yaml.YAMLMap, depth: number): Value | undefined => {
    const entries = new Map<string, Value>();
    for (const pair of node.items) {
      const key = read(pair.key, depth);
      const name = key && textOf(key);
      const value = read(pair.value, depth);
      if (name === undefined || !value) return undefined;
      if (name !== '<<') entries.set(name, value);
      else if (value.kind !== 'object' || !yaml.isScalar(pair.key) || pair.key.type !== 'PLAIN') return undefined;
      else for (const [merged, entry] of value.entries) entries.set(merged, entry);
    }
    return objectValue(entries);
  };
  return read(document.contents, 0);
}

function plainScalar(source: string): Value | undefined {
  if (/^(|~|null|Null|NULL)$/.test(source)) return nullValue();
  if (/^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/.test(source)) return boolValue(true);
  if (/^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/.test(source)) return boolValue(false);
  if (/^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?$/i.test(source)) return parseNumber(source, UNMARKED);
  if (/^0(o[0-7]{1,20}|x[\da-fA-F]{1,15})$/.test(source)) return parseNumber(String(BigInt(source)), UNMARKED);
  if (/^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])$/.test(source)) return stringValue(`${source}T00:00:00Z`);
  const isOddNumberOrDate = /^[-+]?(\.(inf|nan)$|0[box][\da-f_]+$|[\d_.]+e[-+]?\d+$)|^\d{4}-\d\d?-\d\d?($|[t ])/i;
  return isOddNumberOrDate.test(source) ? undefined : stringValue(source);
}
