import type { Block, Item } from '../syntax/ast.js';
import { Source } from '../syntax/source.js';
import { isObject } from '../verify/json.js';
import { type Reading, reread } from './hcl2json.js';
import { type FileWrite, hasNewText, type NewText } from '../model/file-write.js';

export interface Disagreement {
  readonly path: string;
  readonly message: string;
}

const NATIVE_SYNTAX = /\.(tf|tofu|tfvars|hcl)$/;

/** hcl2json parsed the file, and then could not express it as JSON, as with a block type with and without labels. */
const CONVERSION_FAILURE = /^convert to HCL:/;

/** Files in one message: waking the thread costs more than reading a small file. */
const BATCH = 100;

/** In characters. On a much longer text hcl2json slows down, and it takes over 300 times a text's size in memory. */
const PIECE_LENGTH = 32_000;

/** Has HashiCorp's parser reread each changed file, and returns those that it does not read as ours does. */
export async function crossCheck(files: readonly FileWrite[]): Promise<Disagreement[]> {
  const disagreements: Disagreement[] = [];
  const whole: NewText[] = [];
  for (const file of files.filter(hasNewText))
    if (NATIVE_SYNTAX.test(file.path) && !(await agreesInPieces(file))) whole.push(file);
  for (let start = 0; start < whole.length; start += BATCH) {
    const batch = whole.slice(start, start + BATCH);
    const readings = await reread(batch.map(({ after }) => after));
    for (const [index, file] of batch.entries()) {
      const message = await disagreementOn(file, readings[index] as Reading);
      if (message) disagreements.push({ path: file.path, message });
    }
  }
  return disagreements;
}

/**
 * Texts that are each whole lines of whole blocks mean the same when joined. A cut in the wrong place leaves a piece
 * that hcl2json rejects, so this does not rest on our parser. False only means that the file must be read whole.
 */
async function agreesInPieces({ path, after }: NewText): Promise<boolean> {
  if (after.length <= PIECE_LENGTH) return false;
  const source = new Source(path, after);
  // An attribute that is set twice is an error, which no piece would show.
  if (source.error || source.file.items.some(({ kind }) => kind !== 'block')) return false;
  for (const { text, items } of piecesOf(source)) {
    const [reading] = (await reread([text])) as [Reading];
    if ('error' in reading || firstDifference(items, reading.json)) return false;
  }
  return true;
}

/** All of the text, cut where a top-level block starts a line. */
function* piecesOf({ text, file }: Source): Generator<{ text: string; items: Item[] }> {
  let start = 0;
  let items: Item[] = [];
  for (const item of file.items) {
    if (item.start - start >= PIECE_LENGTH && text[item.start - 1] === '\n') {
      yield { text: text.slice(start, item.start), items };
      [start, items] = [item.start, []];
    }
    items.push(item);
  }
  yield { text: text.slice(start), items };
}

async function disagreementOn({ path, before, after }: NewText, reading: Reading): Promise<string | undefined> {
  if ('error' in reading && !CONVERSION_FAILURE.test(reading.error)) {
    const [original] = before === undefined ? [] : await reread([before]);
    if (original && 'error' in original && !CONVERSION_FAILURE.test(original.error)) return undefined;
    // What follows the summary may quote the file, and so a secret.
    const [, line, summary] = /file:(\d+),[\d,-]+: ([^;]+);/.exec(reading.error) ?? [];
    return `HashiCorp's parser rejects the new text${line ? ` at line ${line}: ${summary}` : ''}`;
  }
  const source = new Source(path, after);
  if (source.error) return `the new text does not parse: ${source.error.message}`;
  const difference = 'json' in reading ? firstDifference(source.file.items, reading.json) : undefined;
  return difference && `HashiCorp's parser reads ${difference} differently in the new text`;
}

/** In hcl2json's output, an attribute is a key, and blocks are an array under their type and then each label. */
export function firstDifference(items: readonly Item[], json: unknown): string | undefined {
  const bodies = [{ items, json, name: 'the top level' }];
  for (const body of bodies) {
    const attributes = new Set(body.items.flatMap((item) => (item.kind === 'attribute' ? [item.name] : [])));
    // An attribute hides the blocks of the same name.
    const blocks = body.items.filter((item): item is Block => item.kind === 'block' && !attributes.has(item.type));
    const theirs = blocksIn(body.json, attributes);
    if (!theirs) return body.name;
    for (const block of blocks.toReversed()) {
      const header = [block.type, ...block.labels.map(({ value }) => value)];
      const name = header.map((word) => JSON.stringify(word)).join(' ');
      const found = theirs.get(headerKey(header))?.pop();
      if (!found) return `the block ${name}`;
      bodies.push({ items: block.items, json: found, name: `the block ${name}` });
    }
    if ([...theirs.values()].some((unmatched) => unmatched.length > 0)) return body.name;
  }
  return undefined;
}

/** The bodies under each header; undefined unless the rest of `json` is exactly the given attributes. */
function blocksIn(json: unknown, attributes: ReadonlySet<string>): Map<string, unknown[]> | undefined {
  if (!isObject(json) || [...attributes].some((name) => !Object.hasOwn(json, name))) return undefined;
  const blocks = new Map<string, unknown[]>();
  const pending = Object.entries(json)
    .filter(([name]) => !attributes.has(name))
    .map(([name, value]) => ({ header: [name], value }));
  for (const { header, value } of pending) {
    if (Array.isArray(value) && value.length > 0) blocks.set(headerKey(header), value);
    else if (!isObject(value) || Object.keys(value).length === 0) return undefined;
    else for (const [label, inner] of Object.entries(value)) pending.push({ header: [...header, label], value: inner });
  }
  return blocks;
}

function headerKey(header: readonly string[]): string {
  return JSON.stringify(header).normalize();
}
