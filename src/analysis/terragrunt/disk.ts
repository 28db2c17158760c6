import { posix } from 'node:path';
import { STACK_FOLDER, VALUES_FILE } from '../../model/file-names.js';
import { addTo } from '../../model/groups.js';
import { readSource, type Unreadable } from '../../model/module.js';
import { ancestorsOf, isWithin, parentOf, relativePath, resolvePath } from '../../model/paths.js';
import type { Project } from '../../model/project.js';
import type { Source } from '../../syntax/source.js';
import type { Value } from '../../values/value.js';
import type { DeploymentOptions } from '../options.js';

/** The way forward for a file that git ignores and this checkout lacks. */
export const PUT_IN_PLACE =
  'Put that file in place, or pass --pull-state or --state. If no deployment has such a file, pass --trust-defaults.';

/** A folder that a stack makes by copying a template. */
export interface Copy {
  readonly dir: string;
  /** A real path. */
  readonly template: string;
  /** What the stack writes to the copy's `terragrunt.values.hcl`. */
  readonly values: Value | undefined;
}

/** The files as Terragrunt finds them once the stacks are generated, whether or not they have been. */
export class Disk {
  readonly #copies = new Map<string, Copy[]>();
  /** The folders that have a copy somewhere below them. */
  readonly #aboveCopies = new Set<string>();

  constructor(
    readonly project: Project,
    readonly options: DeploymentOptions,
    private readonly copies: readonly Copy[] = [],
  ) {
    for (const copy of copies) {
      addTo(this.#copies, copy.dir, copy);
      for (const dir of ancestorsOf(copy.dir).slice(1)) this.#aboveCopies.add(dir);
    }
  }

  with(copies: readonly Copy[]): Disk {
    return new Disk(this.project, this.options, [...this.copies, ...copies]);
  }

  /** The real path of what is at a path, or of what a stack copies there. */
  locate(path: string): string | undefined {
    const { snapshot } = this.project;
    return this.#placesOf(path).flatMap((each) => snapshot.realPath(each) ?? [])[0];
  }

  /** The real path of what a stack copies to a path. */
  originalOf(path: string): string | undefined {
    const real = this.locate(path);
    return real === this.project.snapshot.realPath(path) ? undefined : real;
  }

  exists(path: string): boolean {
    if (posix.basename(path) === VALUES_FILE && this.valuesAt(parentOf(path))) return true;
    return this.#aboveCopies.has(path) || this.locate(path) !== undefined;
  }

  read(path: string): Source | Unreadable {
    return readSource(this.project.snapshot, this.locate(path) ?? path);
  }

  /** The names in a folder, without those that only lead to a copy. */
  list(dir: string): string[] {
    const { snapshot } = this.project;
    const entries = this.#placesOf(dir).flatMap((each) => snapshot.list(snapshot.resolve(each)));
    return [...new Set(entries.map(({ name }) => name))];
  }

  hasCopiesBelow(dir: string): boolean {
    return this.#aboveCopies.has(dir);
  }

  /** Whether a file that is not here may yet be there where the unit is deployed, since git keeps it out of a checkout. */
  mayBeIgnored(path: string): boolean {
    const [place] = this.#placesOf(path);
    return !this.options.trustDefaults && place !== undefined && this.project.gitIgnore.ignoresFile(place);
  }

  /** The `values` that a stack gives the folder. */
  valuesAt(dir: string): Value | undefined {
    return this.#copies.get(dir)?.findLast(({ values }) => values)?.values;
  }

  /** Where the contents of a path may come from, the winner first. What an earlier run has generated may be stale. */
  #placesOf(path: string): string[] {
    const inTemplates = (this.copies.length > 0 ? ancestorsOf(path) : []).flatMap((dir) =>
      (this.#copies.get(dir) ?? []).map(({ template }) => resolvePath(template, relativePath(dir, path))),
    );
    const isGenerated =
      path.includes(STACK_FOLDER) &&
      ancestorsOf(path).some(
        (dir) => posix.basename(dir) === STACK_FOLDER && !isWithin(dir, this.project.snapshot.folder),
      );
    return isGenerated ? inTemplates : [...inTemplates, path];
  }
}
