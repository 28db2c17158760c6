import { isWithin, parentOf, relativePath } from '../../model/paths.js';
import type { FoundCopy, ModuleRequest } from '../../model/remote-code.js';
import type { Snapshot } from '../../model/snapshot.js';
import { UsageError } from '../../model/usage-error.js';
import { isLocalSource } from '../../model/calls.js';
import { FlagScope } from '../flag-scope.js';
import { type DeploymentOptions, listOf } from '../options.js';
import { meetsConstraint } from '../versions.js';
import { parseSourceAddress, revisionOf, type SourceAddress } from './source-address.js';

interface Given {
  readonly address: SourceAddress;
  readonly dir: string;
}

/** The folders that `--module SOURCE=DIR` names. */
export class GivenModules {
  readonly #given: readonly Given[];

  /** Throws UsageError. */
  constructor(
    private readonly snapshot: Snapshot,
    options: DeploymentOptions,
  ) {
    const scope = new FlagScope(snapshot, options, 'module');
    // The more a flag says of a source, the sooner it is tried.
    this.#given = listOf(options.module)
      .flatMap((typed) =>
        scope.read(
          typed,
          () => [parseFlag(snapshot, typed, scope.base)],
          () => parentOf(snapshot.resolve(typed.slice(typed.lastIndexOf('=') + 1), scope.base)),
        ),
      )
      .sort(
        ({ address: a }, { address: b }) =>
          Number(revisionOf(b) !== '') - Number(revisionOf(a) !== '') || b.subfolder.length - a.subfolder.length,
      );
  }

  get folders(): string[] {
    return this.#given.map(({ dir }) => dir);
  }

  /** Its folder need not hold a module. */
  copyFor({ source, version: constraint }: ModuleRequest): FoundCopy | undefined {
    const wanted = parseSourceAddress(source);
    for (const { address, dir } of this.#given) {
      const [top, folder] = [`/${address.subfolder}`, `/${wanted.subfolder}`];
      if (address.packageName !== wanted.packageName || !isWithin(top, folder)) continue;
      const version = address.query.get('version') ?? undefined;
      const isWanted =
        version !== undefined && revisionOf(wanted) === ''
          ? meetsConstraint(version, constraint)
          : ['', revisionOf(wanted)].includes(revisionOf(address));
      if (isWanted) return { status: 'given', dir: this.snapshot.resolve(relativePath(top, folder), dir), version };
    }
    return undefined;
  }
}

/** Both a source and a path may hold an equals sign. No message repeats the source, which may hold a token. */
function parseFlag(snapshot: Snapshot, typed: string, base: string): Given {
  const splits = Array.from(typed.matchAll(/(?<=.)=(?=.)/gs), ({ index }) => ({
    source: typed.slice(0, index),
    folder: typed.slice(index + 1),
  })).filter(({ source }) => !/[?&][^?&=]*$/.test(source));
  const [first] = splits;
  if (!first)
    throw new UsageError('--module takes SOURCE=DIR: the source of a remote module, and a folder with its code.');
  const found = splits.find(({ folder }) => snapshot.list(snapshot.resolve(folder, base)).length > 0);
  if (!found) throw new UsageError(`--module: there is no folder ${first.folder}, or nothing can be read in it.`);
  if (isLocalSource(found.source))
    throw new UsageError(`--module: ${found.source} is a local source, which is read where it is.`);
  const dir = snapshot.resolve(found.folder, base);
  if (isWithin(dir, snapshot.folder)) {
    throw new UsageError(
      `--module: ${found.folder} holds the folder that is to be rewritten, and a remote module is never edited. Give a copy of it, or name a subfolder, as in SOURCE//modules/vpc=DIR.`,
    );
  }
  return { address: parseSourceAddress(found.source), dir };
}
