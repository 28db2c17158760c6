// What `file()` and `fileset()` in a module see, given that Terragrunt lays a unit's files over the module's.
import { posix } from 'node:path';
import { isAbsolute, parentOf, relativePath, resolvePath } from '../../model/paths.js';
import type { Project } from '../../model/project.js';
import type { Deployment } from '../deployment.js';
import { fileAccess } from '../file-access.js';
import type { Unit } from './unit.js';

type FileAccess = ReturnType<typeof fileAccess>;

/** For a configuration whose top module is in `dir`. Without a deployment, it gives what holds for all of them. */
export function moduleFiles(project: Project, dir: string, deployment: Deployment | undefined): FileAccess {
  if (!deployment) return forAnyUnit(project, dir);
  return deployment.unit ? forUnit(project, dir, deployment.unit) : fileAccess(project, dir);
}

function forUnit(project: Project, dir: string, unit: Unit): FileAccess {
  const own = fileAccess(project, dir);
  const { snapshot } = project;
  const inUnit = (path: string): string => resolvePath(unit.filesDir, path);
  const addedTo = (path: string): string[] =>
    isAbsolute(path, dir) ? [] : unit.filesAddedTo(relativePath(dir, resolvePath(dir, path)));
  return {
    readFile(path) {
      // A write stops if the unit has since gained or lost a file that takes this one's place.
      if (snapshot.watcher) snapshot.realPath(inUnit(path));
      if (!addedTo(posix.dirname(path)).includes(posix.basename(path))) return own.readFile(path);
      const [content, ...others] = new Set(unit.variants.flatMap(({ folder }) => folder.contentsAt(path)));
      // A generated file also holds Terragrunt's signature, which differs between its releases.
      return typeof content === 'string' && others.length === 0 ? own.readFile(content) : undefined;
    },
    listFiles(path, wanted) {
      if (wanted) snapshot.restsOnFiles(inUnit(path), wanted);
      const [listing, added] = [own.listFiles(path, wanted), addedTo(path)];
      if (added.length === 0) return listing;
      const isGenerated = (file: string): boolean => unit.generates(posix.join(path, file));
      return {
        files: [...new Set([...(listing?.files ?? []), ...added])],
        mayLack: (sample, matches) =>
          added.some((file) => matches(file) && isGenerated(file)) || (listing?.mayLack(sample, matches) ?? false),
      };
    },
  };
}

function forAnyUnit(project: Project, dir: string): FileAccess {
  const own = fileAccess(project, dir);
  return {
    readFile(path) {
      const file = resolvePath(dir, path);
      return project.terragrunt.filesAddedTo(parentOf(file)).includes(posix.basename(file))
        ? undefined
        : own.readFile(path);
    },
    listFiles(path, wanted) {
      const listing = own.listFiles(path, wanted);
      const added = project.terragrunt.filesAddedTo(resolvePath(dir, path));
      return (
        listing && { ...listing, mayLack: (sample, matches) => added.some(matches) || listing.mayLack(sample, matches) }
      );
    },
  };
}
