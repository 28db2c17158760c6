// Which releases of the AWS provider a module can meet.
import type { Attribute, Module } from 'tf-codemod';
import { attributeIn, literalKey, parseConstraint, supportFor, topLevelBlocks, withCallers } from '#analysis';

const admitsNone = (since: string, constraint: unknown): boolean =>
  typeof constraint === 'string' && supportFor(since, [parseConstraint(constraint, '')]).verdict === 'none';

/** A constraint in one of these modules that admits no release from `since` on. */
export function awsConstraintBelow(since: string, modules: readonly Module[]): Attribute | undefined {
  const constraints = modules.flatMap((module) => {
    const required = topLevelBlocks(module, 'terraform').flatMap((block) => [
      ...block.find('attribute', { name: 'aws' }),
    ]);
    return [
      ...required,
      ...required.flatMap((entry) => [...entry.find('property', { name: 'version' })]),
      ...topLevelBlocks(module, 'provider').flatMap(
        (block) => (block.name === 'aws' && block.attribute('version')) || [],
      ),
    ];
  });
  return constraints.find(({ value }) => admitsNone(since, value.literal));
}

/** How many of a module's roots a constraint or a lock file holds below a release. Any other gets the newest. */
export function rootsBelowAws(since: string, module: Module): 'all' | 'some' | 'none' {
  const { analysis, session } = module;
  const { roots } = analysis.reachOf(module.model);
  if (roots.length === 0) return awsConstraintBelow(since, withCallers(module)) ? 'all' : 'none';
  const below = roots.filter((root) => {
    const modules = Array.from(analysis.project.withCallees(root.module), (each) => session.moduleOf(each));
    return admitsNone(since, lockedRelease(module, root.dir)) || awsConstraintBelow(since, modules);
  });
  return below.length === roots.length ? 'all' : below.length > 0 ? 'some' : 'none';
}

function lockedRelease({ analysis }: Module, dir: string): unknown {
  const lock = analysis.snapshot.follow(`${dir}/.terraform.lock.hcl`);
  if (!lock || !('file' in lock) || lock.error) return undefined;
  const entry = lock.file.items.find(
    (item) => item.kind === 'block' && item.labels[0]?.value.endsWith('/hashicorp/aws'),
  );
  const version = entry?.kind === 'block' ? attributeIn(entry, 'version') : undefined;
  return version && literalKey(version.value);
}
