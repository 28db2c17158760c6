import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from './sandbox.js';
import { isSelected } from './selection.js';
import { PROJECT } from './tools.js';

/** New variables, and what they must cause. A step with `outputs` is applied, so later steps start from it. */
export interface NextChange {
  vars: Record<string, unknown>;
  /** An index into `environments`. */
  environment?: number;
  create?: number;
  delete?: number;
  /** At most this many. */
  update?: number;
  outputs?: Record<string, unknown>;
}

/** The `plan` field of a case.json; `true` stands for `{}`. */
export interface PlanCase {
  /** By default, the top folder with no variable file. */
  environments?: Pick<Place, 'dir' | 'varFile'>[];
  /** `false`: before/ cannot be applied at all. With `target`, it can once those are. */
  deployed?: boolean | { target: string[] };
  /** before/ never reaches an empty plan. */
  drifts?: boolean;
  then?: NextChange | NextChange[];
  /** Run with OpenTofu as well, or `only` with that. */
  tofu?: boolean | 'only';
}

export interface Fixture {
  /** `<transform>/<case>` */
  name: string;
  folder: string;
  plan: PlanCase;
}

const FIXTURES = process.env.TF_CODEMOD_FIXTURES ?? join(PROJECT, 'fixtures');

/** The fixtures that ask to be planned, and that the command line selects. */
export function selectedFixtures(): Fixture[] {
  if (!existsSync(FIXTURES)) return [];
  return readdirSync(FIXTURES, { recursive: true, encoding: 'utf8' })
    .flatMap((path) => /^([^/]+\/[^/]+)\/case\.json$/.exec(path)?.[1] ?? [])
    .filter((name) => isSelected(`fixtures/${name}`))
    .sort()
    .flatMap((name) => {
      const folder = join(FIXTURES, name);
      const { plan } = JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8'));
      return plan ? [{ name, folder, plan: plan === true ? {} : plan }] : [];
    });
}
