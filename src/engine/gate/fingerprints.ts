// What tells one finding of `check` from every other, wherever its lines move and whatever its verdict is.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Analysis } from '../../analysis/analysis.js';
import type { Problem, Site } from '../report.js';
import { isConfiguration } from '../../model/file-names.js';
import { isModuleCode } from '../../model/module.js';
import { parentOf, relativePath, resolvePath } from '../../model/paths.js';
import type * as ast from '../../syntax/ast.js';
import type { Node } from '../../tree/node.js';

/** The rule of a problem that has no `kind`. */
export const UNREADABLE_FILE = 'unreadable-file';

export interface Identity {
  /** From the top of the repository: the folder of a module's code, or any other file. */
  readonly path: string;
  readonly rule: string;
  /** That of the top-level block, if there is one. */
  readonly address: string;
  /** A hash, a colon, and a number that counts the findings with that hash from 1. */
  readonly fingerprint: string;
  /**
   * For a site that names alone do not lead to, such as one of several nested blocks: a checksum of its code, which
   * shows which of them is new. It is too short to give a secret away.
   */
  readonly checksum?: string | undefined;
}

export function hashOf(fingerprint: string): string {
  return fingerprint.slice(0, fingerprint.indexOf(':'));
}

/** `top` is the folder that paths start from. */
export function identitiesOf(
  { snapshot }: Analysis,
  top: string,
  findings: readonly (Site | Problem)[],
  nodes: ReadonlyMap<Site, Node>,
): Map<Site | Problem, Identity> {
  const counts = new Map<string, number>();
  const identityOf = (finding: Site | Problem): Identity => {
    const site = 'transform' in finding ? finding : undefined;
    const node = site && nodes.get(site);
    const file = resolvePath(snapshot.cwd, finding.file);
    const isInModule = node ? isModuleCode(node.file.model) && node.kind !== 'file' : site && isModuleFile(file);
    // macOS may list a name in another Unicode form than git does.
    const path = (relativePath(top, isInModule ? parentOf(file) : file) || '.').normalize();
    const rule = 'transform' in finding ? finding.transform : (finding.kind ?? UNREADABLE_FILE);
    const address = site?.address ?? '';
    const steps = node?.syntaxPath.slice(1) ?? [];
    const hash = digest(JSON.stringify([rule, path, address, steps.flatMap(nameOf)]), 16);
    const count = (counts.get(hash) ?? 0) + 1;
    counts.set(hash, count);
    const checksum = node && !isOnlyOne(steps) ? digest(node.source.replace(/\s+/g, ''), 4) : undefined;
    return { path, rule, address, fingerprint: `${hash}:${count}`, checksum };
  };
  return new Map(findings.map((finding) => [finding, identityOf(finding)]));
}

function isModuleFile(path: string): boolean {
  return isConfiguration(posix.basename(path));
}

function nameOf(syntax: ast.Node): string[] {
  if (syntax.kind === 'block') return [syntax.type, ...syntax.labels.map(({ value }) => value)];
  if (syntax.kind === 'attribute') return [syntax.name];
  return syntax.kind === 'property' && syntax.key.kind === 'bare-key' ? [syntax.key.name] : [];
}

/** Whether the steps from a file lead to a declaration, an argument of one or its value, of which a module has one. */
function isOnlyOne([first, second, ...rest]: readonly ast.Node[]): boolean {
  if (first?.kind !== 'block') return rest.length === 0;
  const isDeclaration = first.labels.length > 0 && first.type !== 'provider';
  if (!second) return isDeclaration;
  return (isDeclaration || first.type === 'locals') && second.kind === 'attribute' && rest.length <= 1;
}

function digest(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}
