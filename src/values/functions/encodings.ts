import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { ANY, listValue, objectValue, STRING, stringValue, tupleValue } from '../construct.js';
import { parseNumber } from '../convert.js';
import { fromJson, jsonText } from '../json.js';
import { checkDepth, checkSize } from '../limits.js';
import { UNMARKED } from '../marks.js';
import { listOf, sameType, typeOf } from '../types.js';
import type { Value } from '../value.js';
import { anyOrNull, fail, type FunctionTable, strict, type TerraformFunction, text } from './signature.js';
import { yamldecode } from './yaml.js';

const require = createRequire(import.meta.url);

/** JSON.parse checks the text, but it would round long numbers and hide repeated keys. */
function jsondecode(source: string): Value {
  const tokens: string[] = [];
  for (const [token] of source.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]|[^\s,:[\]{}"]+/g))
    checkSize(tokens.push(token) / 3);
  try {
    JSON.parse(source);
  } catch {
    fail('the text is not valid JSON');
  }
  let position = 0;
  const textOfToken = (token = '""'): string => (JSON.parse(token) as string).replace(/\p{Surrogate}/gu, '\ufffd');
  const readValue = (depth: number): Value => {
    checkDepth(depth);
    const token = tokens[position++] ?? 'null';
    if (token.startsWith('"')) return stringValue(textOfToken(token));
    if (/^[-\d]/.test(token)) return parseNumber(token, UNMARKED);
    if (token !== '[' && token !== '{') return fromJson(JSON.parse(token));
    const entries: [string, Value][] = [];
    while (tokens[position] !== ']' && tokens[position] !== '}') {
      entries.push([token === '{' ? textOfToken(tokens[position++]) : '', readValue(depth + 1)]);
    }
    position++;
    if (token === '[') return tupleValue(entries.map(([, value]) => value));
    const object = objectValue(entries);
    const keepsType = ([key, value]: [string, Value]): boolean =>
      sameType(typeOf(value), typeOf(object.entries.get(key) ?? value));
    if (object.entries.size < entries.length && !entries.every(keepsType))
      fail('a repeated key has values of two types');
    return object;
  };
  return readValue(0);
}

function csvdecode(source: string): Value {
  const { parse, CsvError } = require('csv-parse/sync') as typeof import('csv-parse/sync');
  checkSize(source.split(/[,\n]/).length);
  let records: string[][];
  try {
    records = parse(source.replaceAll('\r\n', '\n').replace(/\r$/, ''), {
      skip_empty_lines: true,
      record_delimiter: '\n',
    });
  } catch (error) {
    if (error instanceof CsvError) fail('the text is not valid CSV');
    throw error;
  }
  const [header = fail('the header line is missing'), ...rows] = records;
  if (new Set(header).size < header.length) fail('two columns have the same name');
  const rowValue = (row: string[]): Value =>
    objectValue(header.map((name, index) => [name, stringValue(row[index] ?? '')]));
  return listValue(rows.map(rowValue), typeOf(rowValue(header)));
}

function base64decode(source: string): string {
  const encoded = source.replace(/[\r\n]/g, '');
  if (encoded.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(encoded)) fail('the text is not valid Base64');
  const bytes = Buffer.from(encoded, 'base64');
  return isUtf8(bytes) ? bytes.toString() : fail('the result is not valid UTF-8');
}

function urlencode(source: string): string {
  const escape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(source)
    .replace(/[!'()*]/g, escape)
    .replaceAll('%20', '+');
}

function digest(algorithm: string, encoding: 'hex' | 'base64'): TerraformFunction {
  return strict([text], STRING, (source) =>
    (require('node:crypto') as typeof import('node:crypto')).createHash(algorithm).update(source).digest(encoding),
  );
}

export const encodingFunctions: FunctionTable = {
  base64decode: strict([text], STRING, base64decode),
  base64encode: strict([text], STRING, (source) => Buffer.from(source).toString('base64')),
  base64sha256: digest('sha256', 'base64'),
  base64sha512: digest('sha512', 'base64'),
  csvdecode: strict([text], listOf(ANY), csvdecode),
  jsondecode: strict([text], ANY, jsondecode),
  jsonencode: strict([anyOrNull], STRING, jsonText),
  md5: digest('md5', 'hex'),
  sha1: digest('sha1', 'hex'),
  sha256: digest('sha256', 'hex'),
  sha512: digest('sha512', 'hex'),
  urlencode: strict([text], STRING, urlencode),
  yamldecode: strict([text], ANY, yamldecode),
};
