import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from '@cdktf/hcl2json';
import { parseFile } from '../src/syntax/parser.js';
import { median } from './processes.js';

/** hcl2json takes seconds for this much, so a larger tree is sampled evenly. */
const SAMPLE_BYTES = 2e6;

const megabytesOf = (texts: readonly string[]): number =>
  texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;

/** The megabytes a second that each parser reads, once warm, of the `.tf` files that both accept. */
export async function parserSpeeds(dir: string, runs: number): Promise<{ ours: number; theirs: number }> {
  const all = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.tf'))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .map((path) => readFileSync(path, 'utf8'));
  const stride = Math.ceil((megabytesOf(all) * 1e6) / SAMPLE_BYTES);
  const texts: string[] = [];
  for (const text of all.filter((_, index) => index % stride === 0)) {
    if (await bothAccept(text)) texts.push(text);
  }
  if (texts.length === 0) throw new Error(`${dir} holds no .tf file that parses.`);

  const speedOf = async (read: () => unknown): Promise<number> => {
    const start = performance.now();
    await read();
    return megabytesOf(texts) / ((performance.now() - start) / 1000);
  };
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let run = 0; run < runs; run++) {
    ours.push(await speedOf(() => texts.forEach((text) => parseFile(text))));
    theirs.push(
      await speedOf(async () => {
        for (const text of texts) await parse('main.tf', text);
      }),
    );
  }
  return { ours: median(ours), theirs: median(theirs) };
}

async function bothAccept(text: string): Promise<boolean> {
  try {
    parseFile(text);
    await parse('main.tf', text);
    return true;
  } catch {
    return false;
  }
}
