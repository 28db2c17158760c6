// Terragrunt fetches a unit's source into `.terragrunt-cache/UNIT/PACKAGE`, where both names are hashes, copies the
// unit's files over it and runs Terraform there.
import { createHash } from 'node:crypto';
import { isConfiguration, SOURCE_VERSION_FILE } from '../../model/file-names.js';
import { pathIn, relativePath } from '../../model/paths.js';
import type { Unit } from '../terragrunt/unit.js';
import type { Download } from '../terragrunt/working-folder.js';
import type { EnvironmentVariables } from '../value-sources.js';
import { parseSourceAddress } from './source-address.js';

/** The list of the files that Terragrunt has copied from the unit. */
const COPIED_FILES = '.terragrunt-module-manifest';

export interface CachedSource extends Download {
  /** Whether it is of the ref or version that the unit asks for. */
  readonly isCurrent: boolean;
}

/** The copy of a unit's remote source. */
export function cachedSource(unit: Unit, source: string, environment: EnvironmentVariables): CachedSource | undefined {
  const { snapshot } = unit;
  // Terragrunt drops the scheme of a host that it knows, and then takes the rest for a shorthand.
  const address = parseSourceAddress(source.replace(/^https?:\/\/(?=(github\.com|gitlab\.com|bitbucket\.org)\/)/, ''));
  const names = [address.url, encodeURI(address.url)].map(hashOf);
  const version = hashOf([...address.query].map((pair) => pair.map(escapedInQuery).join('=')).join('&'));
  const copies = packagesOf(unit, environment)
    .filter(({ name }) => names.includes(name))
    .map(({ top }) => ({
      top,
      dir: snapshot.resolve(address.subfolder, top),
      isCurrent: snapshot.skim(pathIn(top, SOURCE_VERSION_FILE)).trim() === version,
    }));
  return copies.find(({ isCurrent }) => isCurrent) ?? copies[0];
}

/** Where Terraform has run for a unit whose module is in the tree. Older releases run one without a source in place. */
export function workingFolderOf(unit: Unit, environment: EnvironmentVariables): string {
  const { snapshot, copiedFolder, module } = unit;
  const packages = packagesOf(unit, environment);
  const names = [copiedFolder, unit.dir].map((dir) => hashOf(`file://${dir}`));
  const found = packages.find(({ name }) => names.includes(name)) ?? packages[0];
  return found && module ? snapshot.resolve(relativePath(copiedFolder, module.dir), found.top) : unit.dir;
}

/** The files in a copy that are not the module's own: an earlier run has copied them from the unit, or generated them. */
export function addedFiles(unit: Unit, { dir }: Download): string[] {
  const { snapshot } = unit;
  // The list is binary. It holds each path as it is, with a zero byte after it.
  const copied = snapshot.skim(pathIn(dir, COPIED_FILES)).replaceAll('\\', '/');
  const folder = dir.slice(dir.lastIndexOf('/'));
  return snapshot
    .list(dir)
    .filter(({ name }) => isConfiguration(name) && (copied.includes(`${folder}/${name}\0`) || unit.replaces(name)))
    .map(({ name }) => pathIn(dir, name));
}

/** A unit's folder in the cache is named after its absolute path, which is another if the checkout has been moved. */
function packagesOf(unit: Unit, environment: EnvironmentVariables): { name: string; top: string }[] {
  const { snapshot } = unit;
  const chosen = environment.TG_DOWNLOAD_DIR || environment.TERRAGRUNT_DOWNLOAD || unit.downloadDir;
  const cache = snapshot.resolve(chosen ?? '.terragrunt-cache', unit.dir);
  const foldersIn = (dir: string): string[] =>
    snapshot.list(dir).flatMap(({ name, kind }) => (kind === 'directory' ? name : []));
  const own = hashOf(unit.dir);
  const units = chosen !== undefined || snapshot.has(cache, own) ? [own] : foldersIn(cache);
  return units
    .map((name) => pathIn(cache, name))
    .flatMap((dir) => foldersIn(dir).map((name) => ({ name, top: pathIn(dir, name) })));
}

function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('base64url');
}

/** As Go's `url.QueryEscape` does it. */
function escapedInQuery(text: string): string {
  return new URLSearchParams([['', text]]).toString().slice(1).replaceAll('*', '%2A').replaceAll('%7E', '~');
}
