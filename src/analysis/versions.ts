import { stringIn } from '../model/body.js';
import type { Module } from '../model/module.js';
import { ancestorsOf, pathIn } from '../model/paths.js';
import type { Project } from '../model/project.js';
import type { Root } from './roots.js';

/** The releases from `lowest` up to, but not including, `limit`. */
interface Range {
  readonly lowest: number;
  readonly limit: number;
}

export interface Constraint extends Range {
  /** Such as `required_version = "~> 0.14" in versions.tf`. */
  readonly description: string;
}

/** Whether the releases that some constraints admit have a feature: all of them, only some, or none. */
export type Support =
  { readonly verdict: 'all' } | { readonly verdict: 'some' | 'none'; readonly constraint: Constraint };

const BASE = 10_000;

function ordinal(parts: readonly number[]): number {
  return ((parts[0] ?? 0) * BASE + (parts[1] ?? 0)) * BASE + (parts[2] ?? 0);
}

function rangeOfTerm(term: string): Range {
  const [, operator = '=', version] = /^\s*(~>|[<>]=?|!?=)?\s*v?(\d+(?:\.\d+)*)/.exec(term) ?? [];
  if (version === undefined || operator === '!=') return { lowest: 0, limit: Infinity };
  const parts = version.split('.').map(Number);
  const exact = ordinal(parts);
  if (operator === '=') return { lowest: exact, limit: exact + 1 };
  if (operator.startsWith('<')) return { lowest: 0, limit: operator === '<' ? exact : exact + 1 };
  if (operator.startsWith('>')) return { lowest: operator === '>' ? exact + 1 : exact, limit: Infinity };
  const fixed = parts.slice(0, -1);
  return {
    lowest: exact,
    limit: fixed.length === 0 ? Infinity : ordinal(fixed.with(-1, (fixed.at(-1) as number) + 1)),
  };
}

export function parseConstraint(text: string, description: string): Constraint {
  const ranges = text.split(',').map(rangeOfTerm);
  return {
    lowest: Math.max(...ranges.map(({ lowest }) => lowest)),
    limit: Math.min(...ranges.map(({ limit }) => limit)),
    description,
  };
}

export function constraintsOfModule(project: Project, module: Module): Constraint[] {
  const all = module.blocks('terraform').flatMap(({ syntax, file }) => {
    const text = stringIn(syntax, 'required_version');
    const description = `required_version = "${text}" in ${project.snapshot.display(file.path)}`;
    return text === undefined ? [] : [{ constraint: parseConstraint(text, description), file }];
  });
  const overriding = all.findLast(({ file }) => file.role === 'override');
  return (overriding ? [overriding] : all).map(({ constraint }) => constraint);
}

const PIN_FILES: readonly (readonly [name: string, version: RegExp])[] = [
  ['.terraform-version', /^\s*v?(\d+\.\d+\.\d+)/],
  ['.opentofu-version', /^\s*v?(\d+\.\d+\.\d+)/],
  ['.tool-versions', /^(?:terraform|opentofu)[ \t]+(\d+\.\d+\.\d+)/m],
];

/** Every module of a configuration must accept the release, and so must the nearest file of each version manager. */
export function constraintsOfRoot(project: Project, root: Root): Constraint[] {
  const { snapshot } = project;
  const constraints = [...project.withCallees(root.module)].flatMap((module) => constraintsOfModule(project, module));
  for (const [name, pattern] of PIN_FILES) {
    for (const dir of ancestorsOf(root.dir).filter((each) => snapshot.has(each, name))) {
      const version = pattern.exec(snapshot.skim(pathIn(dir, name)))?.[1];
      if (version !== undefined)
        constraints.push(parseConstraint(version, `${version} in ${snapshot.display(pathIn(dir, name))}`));
      if (version !== undefined || name !== '.tool-versions') break;
    }
  }
  const text = root.unit?.versionConstraint;
  if (text !== undefined)
    constraints.push(
      parseConstraint(text, `terraform_version_constraint = "${text}" for ${snapshot.display(root.dir)}`),
    );
  return constraints;
}

/** `since` is the first release with the feature, such as "1.1". Code that states no constraint is taken to be current. */
export function supportFor(since: string, constraints: readonly Constraint[]): Support {
  const first = ordinal(since.split('.').map(Number));
  const cap = constraints.find(({ limit }) => limit <= first);
  if (cap) return { verdict: 'none', constraint: cap };
  const floor = constraints.toSorted((a, b) => b.lowest - a.lowest)[0];
  return floor && floor.lowest < first ? { verdict: 'some', constraint: floor } : { verdict: 'all' };
}
