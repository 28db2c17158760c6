// npm run bench -- [DIR] [--runs N] [--only check|since|apply|parser|start-up|scale|DIMENSION] [--against CHECKOUT].
// npm run bench -- --only DIMENSION --write FOLDER leaves that dimension's two trees there, to profile by hand.
// It measures dist/, so build first. CHECKOUT is a built clone of the last release.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type Dimension, DRY_RUN } from './dimensions/dimension.js';
import { DIMENSIONS } from './dimensions/index.js';
import { cliJob, inSmallHeap, interleaved, type Job, JobError, median, type Sample } from './processes.js';
import { SMALL_MODULE, type Tree, writeMonorepo, writeTree } from './trees.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '5' },
    only: { type: 'string', multiple: true },
    against: { type: 'string' },
    write: { type: 'string' },
  },
});
const runs = Number(values.runs);
const typedPath = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
const given = positionals[0] && typedPath(positionals[0]);

function row(measure: string, result: string, limit: string, basis: string): void {
  console.log(`| ${measure} | ${result} | ${limit} | ${basis} |`);
}

const ratio = (a: number, b: number): string => `${(a / b).toFixed(a / b < 1 ? 2 : 1)}×`;
const against = (a: number, b: number, unit: string): string =>
  `${[a, b].map((value) => value.toFixed(value < 10 ? 1 : 0)).join(' against ')} ${unit}`;

const EDITED_ROOTS = 9;

const hasTerraform = (): boolean => !spawnSync('terraform', ['fmt', '-help']).error;

/** fmt exits with 3 for a file that it would change, and with 2 for one that does not parse. */
function fmtJob(cwd: string): Job {
  return { program: 'terraform', args: ['fmt', '-check', '-recursive'], cwd, statuses: [0, 2, 3] };
}

function measureCheck(dir: string): void {
  const check = cliJob(['check'], dir, true);
  const [ours, theirs] = hasTerraform() ? interleaved([check, fmtJob(dir)], runs) : interleaved([check], runs);
  const measure = '`check` against `terraform fmt -check -recursive`';
  if (theirs) row(measure, ratio(ours.ms, theirs.ms), '0.25×', against(ours.ms, theirs.ms, 'ms'));
  else row(measure, 'not measured', '0.25×', `${ours.ms.toFixed(0)} ms; terraform is not on PATH`);
  row('Peak memory of `check`', `${ours.megabytes.toFixed(0)} MB`, '500 MB', 'resident');
}

/** A copy of the tree is committed, and then one root is edited. The row has the median of roots from all over the tree. */
function measureSince(dir: string, copy: string): void {
  cpSync(dir, copy, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== '.git' });
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'commit.gpgSign=false', 'gc.auto=0'];
  const git = (...args: string[]): string =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], { cwd: copy, encoding: 'utf8' });
  git('init', '-q');
  git('add', '-A');
  git('commit', '-q', '--no-verify', '-m', 'The tree');
  const roots = git('grep', '-lzE', '^ *(backend|provider) "', '--', '*.tf').split('\0').filter(Boolean);
  const edited = roots.filter((_, index) => index % Math.ceil(roots.length / EDITED_ROOTS) === 0);
  const times = edited.map((file) => {
    appendFileSync(join(copy, file), '\n# An edit.\n');
    const [{ ms }] = interleaved([cliJob(['check', '--since', 'HEAD'], copy, false)], runs);
    git('checkout', '-q', '--', `:(literal)${file}`);
    return ms;
  });
  const measure = '`check --since` after an edit of one root against `terraform fmt -check -recursive`';
  const slowest = `the slowest of ${times.length} roots took ${Math.max(...times).toFixed(0)} ms`;
  if (!hasTerraform())
    return row(measure, 'not measured', '0.1×', `${median(times).toFixed(0)} ms; terraform is not on PATH`);
  const [theirs] = interleaved([fmtJob(copy)], runs);
  row(measure, ratio(median(times), theirs.ms), '0.1×', `${against(median(times), theirs.ms, 'ms')}; ${slowest}`);
}

/** The folder in `dir` with the most Terraform code. */
function largestIn(dir: string): string {
  const bytesIn = (folder: string): number =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name.endsWith('.tf'))
      .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);
  const folders = readdirSync(dir, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const sized = folders.map(({ name }) => ({ path: join(dir, name), bytes: bytesIn(join(dir, name)) }));
  return sized.sort((a, b) => b.bytes - a.bytes)[0]?.path ?? dir;
}

function measureApply(dir: string): void {
  const largest = largestIn(dir);
  const measure = `\`apply --dry-run\` on ${basename(largest)} against the last release`;
  // Real code has sites that are refused.
  const jobIn = (checkout?: string): Job => ({ ...cliJob(DRY_RUN, largest, false, checkout), statuses: [0, 1] });
  const job = jobIn();
  if (values.against === undefined)
    return row(measure, 'not measured', '2×', `${interleaved([job], runs)[0].ms.toFixed(0)} ms; no --against`);
  const [ours, released] = interleaved([job, jobIn(resolve(values.against))], runs);
  row(measure, ratio(ours.ms, released.ms), '2×', against(ours.ms, released.ms, 'ms'));
}

async function measureParser(dir: string): Promise<void> {
  const { parserSpeeds } = await import('./parsers.js');
  const { ours, theirs } = await parserSpeeds(dir, runs);
  row(
    'Parser against `@cdktf/hcl2json`, both warm',
    ratio(ours, theirs),
    'at least 15×',
    against(ours, theirs, 'MB/s'),
  );
}

function measureStartUp(scratch: string): void {
  const cwd = writeTree(join(scratch, 'small'), SMALL_MODULE);
  const bare: Job = { program: process.execPath, args: ['-e', '0'], cwd, statuses: [0] };
  // These are short, and so noisy.
  const [ours, node] = interleaved([cliJob(DRY_RUN, cwd, false), bare], runs * 5);
  row(
    '`apply --dry-run` on a small module against `node -e 0`',
    ratio(ours.ms, node.ms),
    '3×',
    against(ours.ms, node.ms, 'ms'),
  );
}

/** Start-up is what the same command costs on a module of one site. */
function measureScale({ name, size, command, treeOf, ...expected }: Dimension, scratch: string): void {
  const measure = `Ten times the ${name} (${size} to ${size * 10})`;
  const dir = join(scratch, 'scale');
  const jobOn = (args: readonly string[], folder: string, tree: Tree): Job =>
    inSmallHeap(cliJob(args, writeTree(join(dir, folder), tree), true));
  const jobAt = (each: number): Job => ({ ...jobOn(command, String(each), treeOf(each)), ...expected });
  const idle = jobOn(command[0] === 'check' ? ['check'] : DRY_RUN, 'start-up', SMALL_MODULE);
  try {
    const [large, small, startUp] = interleaved([jobAt(size * 10), jobAt(size), idle], runs);
    const costs = (kind: keyof Sample): [number, number] => [large[kind] - startUp[kind], small[kind] - startUp[kind]];
    const [time, memory] = [costs('cpuMs'), costs('megabytes')];
    const basis = `${against(...time, 'ms')}, ${against(...memory, 'MB')}`;
    row(measure, `${ratio(...time)}, ${ratio(...memory)}`, '12×', basis);
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    row(measure, 'failed', '12×', error.outcome);
    console.error(error.message);
    process.exitCode = 1;
  }
  rmSync(dir, { recursive: true });
}

function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

const PARTS = ['check', 'since', 'apply', 'parser', 'start-up', 'scale'];
const parts = values.only ?? PARTS;
const choices = [...PARTS, ...DIMENSIONS.keys()];
if (!parts.every((part) => choices.includes(part))) stop(`--only takes ${choices.join(', ')}.`);
const dimensions = [...DIMENSIONS].filter(([id]) => parts.includes('scale') || parts.includes(id));
if (values.write !== undefined) {
  for (const [id, { size, command, treeOf }] of dimensions)
    for (const each of [size, size * 10]) {
      const dir = writeTree(join(typedPath(values.write), `${id}-${each}`), treeOf(each));
      console.log(`cd ${dir} && tf-codemod ${command.join(' ')}`);
    }
  process.exit();
}
if (!Number.isInteger(runs) || runs < 1) stop('--runs takes a whole number from 1 up.');
if (given && !existsSync(given)) stop(`There is no folder ${given}.`);
if (!existsSync(join(import.meta.dirname, '../dist/bundle.cjs'))) stop('Run `npm run build` first.');

const scratch = mkdtempSync(join(tmpdir(), 'tf-codemod-bench-'));
try {
  const needsTree = ['check', 'since', 'apply', 'parser'].some((part) => parts.includes(part));
  const dir = given || (needsTree ? writeMonorepo(join(scratch, 'monorepo')) : scratch);
  const machine = `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}`;
  console.log(`${given || 'A generated monorepo'}; medians of ${runs} interleaved runs; ${machine}`);
  console.log('A row of scale has the CPU time and the peak memory, less those of start-up, in a heap of 512 MB.\n');
  row('Measure', 'Result', 'Limit', 'From');
  row('---', '---', '---', '---');
  if (parts.includes('check')) measureCheck(dir);
  if (parts.includes('since')) measureSince(dir, join(scratch, 'repository'));
  if (parts.includes('apply')) measureApply(dir);
  if (parts.includes('start-up')) measureStartUp(scratch);
  for (const [, dimension] of dimensions) measureScale(dimension, scratch);
  // Last, as hcl2json makes this process large, and so slow to start others from.
  if (parts.includes('parser')) await measureParser(dir);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
