// The release that calls are moved to, and which sources are those of its module.
import { parseSourceAddress, type SourceAddress } from '../../analysis/remote/source-address.js';
import { isLocalSource } from '../../model/calls.js';
import { isWithin } from '../../model/paths.js';
import { ANY_TEXT, fitsOutline, isExactOutline } from '../../values/outlines.js';

export interface Release {
  /** In any spelling. With a subfolder, it stands for that folder and those below it. */
  readonly source: string;
  /** A version, a constraint or a git ref. */
  readonly to: string;
  /** The new names, by the old ones. */
  readonly inputs: ReadonlyMap<string, string>;
  readonly outputs: ReadonlyMap<string, string>;
}

/** One repository has one name, whichever protocol and user fetch it. */
function repositoryOf({ packageName }: SourceAddress): string {
  if (packageName.startsWith('file://')) return packageName;
  return packageName
    .replace(/^[a-z+]+:\/\/([^/]*@)?/i, '')
    .replace(/^([^/:]+):\d+\//, '$1/')
    .toLowerCase();
}

/** Whether the outline of a source is one of the release's module. */
export function isOfRelease(outline: string, { source }: Release): 'yes' | 'maybe' | 'no' {
  const [wanted, found] = [parseSourceAddress(source), parseSourceAddress(outline)];
  const [repository, folder] = [repositoryOf(found), `/${found.subfolder}`];
  if (isLocalSource(outline)) return 'no';
  if (!isExactOutline(repository)) {
    // The part that is not known may hold the subfolder or the query too.
    const start = repository.slice(0, repository.indexOf(ANY_TEXT));
    const isOpenEnded = repository === start + ANY_TEXT && start.replace(/\.git$/, '') === repositoryOf(wanted);
    const fits = [repositoryOf(wanted), wanted.packageName].some((name) => fitsOutline(name, repository));
    return fits || isOpenEnded ? 'maybe' : 'no';
  }
  if (repository !== repositoryOf(wanted)) return 'no';
  if (isWithin(`/${wanted.subfolder}`, folder)) return 'yes';
  return fitsOutline(`/${wanted.subfolder}`, folder) ? 'maybe' : 'no';
}

/** Where a source says which release it wants: in the call's `version`, or in an argument of its own query. */
export function selectorOf(outline: string): 'argument' | 'ref' | 'version' | undefined {
  const { url, query } = parseSourceAddress(outline);
  if (url.startsWith('tfr://')) return 'version';
  if (url.startsWith('git::') || query.has('ref')) return 'ref';
  if (!/:\/\/|::/.test(url)) return 'argument';
  return query.has('version') && !/^(s3|gcs)::/.test(url) ? 'version' : undefined;
}
