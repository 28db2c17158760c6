import type { File } from './ast.js';
import { ParseError } from './diagnostics.js';

export function parseJsonFile(_text: string, _path: string): File {
  throw new ParseError('JSON syntax is not supported.', 0);
}
