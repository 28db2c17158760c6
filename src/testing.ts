import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Step } from './engine/transform.js';
import { crossCheck } from './host/second-parser.js';
import { suggestion } from './model/usage-error.js';
import { type Case, readCase, reportFaults, reportOf } from './testing/case-file.js';
import { fixtureWorkspace } from './testing/fixture-workspace.js';
import { differenceBetween, readTree, recordAfter, treeOf } from './testing/trees.js';
import type { Migration } from './workspace/migration.js';
import { OPTION_NAMES } from './workspace/options.js';
import { type Runnable, stepOf } from './workspace/steps.js';

const CONFIGURATION = /\.(tf|tofu|tfvars|hcl)(\.json)?$/;

/**
 * Runs a transform in memory on the `before/` of a fixture's folder, and rejects unless:
 *
 * - the result is `after/` byte for byte, or `before/` itself where there is no `after/`;
 * - the report has the `sites` and `mentions` of `case.json`, if there is one;
 * - HashiCorp's parser reads the result as ours does;
 * - a second run changes nothing;
 * - the same files with CRLF line endings give the same result, with CRLF line endings.
 *
 * With `update`, it first writes the result to `after/`.
 */
export async function checkFixture(
  transform: Runnable,
  folder: string,
  { update = false }: { readonly update?: boolean } = {},
): Promise<void> {
  const [before, after] = [resolve(folder, 'before'), resolve(folder, 'after')];
  if (!existsSync(before)) throw new Error(`${folder} is no fixture: it has no before/ folder.`);
  const fixture = readCase(folder);
  const step = stepOf(transform, fixture.options);
  checkCaseOptions(step, fixture, folder);
  const migrate = (steps: readonly Step[], alter = (_: string, text: string): string => text): Promise<Migration> =>
    fixtureWorkspace(before, fixture.options ?? {}, alter).migrate(steps);
  const failIf = (headline: string, details: string): void => {
    if (details !== '') throw new Error(`${folder}: ${headline}\n${details}`);
  };

  const migration = await migrate([step]);
  const { files } = migration;
  if (update) recordAfter(before, after, files);
  failIf('the report is not as case.json says.', reportFaults(migration, fixture).join('\n'));

  const original = readTree(before);
  const difference = differenceBetween(existsSync(after) ? readTree(after) : original, treeOf(files, original));
  failIf('the result (+) is not as expected (-).', difference && `${difference}${reportOf(migration)}`);

  const disagreements = await crossCheck(
    files.map(({ path, text }) => ({ path, before: original.get(path)?.toString(), after: text })),
  );
  failIf('the result is not valid.', disagreements.map(({ path, message }) => `${path}: ${message}`).join('\n'));

  const twice = await migrate([step, step]);
  failIf('a second run changes the result.', differenceBetween(treeOf(files), treeOf(twice.files)));

  if ([...original].some(([path, bytes]) => CONFIGURATION.test(path) && bytes.includes('\r'))) return;
  const twin = await migrate([step], withCrlf);
  const expected = treeOf(files.map(({ path, text }) => ({ path, text: withCrlf(path, text) })));
  failIf('with CRLF line endings, the result (+) is another.', differenceBetween(expected, treeOf(twin.files)));
  failIf('with CRLF line endings, the report is another.', reportFaults(twin, fixture).join('\n'));
}

function withCrlf(path: string, text: string): string {
  return CONFIGURATION.test(path) ? text.replaceAll('\n', '\r\n') : text;
}

/** A function of one file declares no options, so it may be given any. */
function checkCaseOptions({ run }: Step, { options = {} }: Case, folder: string): void {
  if (typeof run === 'function') return;
  const known = [...OPTION_NAMES, 'only', ...Object.keys(run.options ?? {})];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new Error(`${join(folder, 'case.json')} has the unknown option "${unknown}".${suggestion(unknown, known)}`);
}
