// One source has several spellings, and `init` records another than the code has.
import { posix } from 'node:path';
import type { ModuleRequest } from '../../model/remote-code.js';

export interface SourceAddress {
  /** The URL of the package as Terragrunt spells it, with its `git::` and without subfolder and query. */
  readonly url: string;
  /** Equal for all the spellings of one package. */
  readonly packageName: string;
  /** Empty for the top of the package. */
  readonly subfolder: string;
  /** Sorted by name. It holds the `ref` of a repository, and in Terragrunt the `version` of a registry module. */
  readonly query: URLSearchParams;
}

const SCP = /^([\w.-]+@[^:/]+):\/?(.*)$/s;
const HOSTED = /^((?:github\.com|gitlab\.com|bitbucket\.org)\/[^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/s;
const BUCKET_AS_HOST = /^([^/.]+)\.(s3[^/]*\.amazonaws\.com)\/(.*)$/s;
const DEFAULT_REGISTRY = /^(tfr:\/\/\/?)?(registry\.(terraform\.io|opentofu\.org)\/)?/i;

export function parseSourceAddress(source: string): SourceAddress {
  const [, getters = '', address = '', search] = /^((?:[A-Za-z\d]+::)*)([^?]*)(.*)$/s.exec(source) as string[];
  const [location = '', subfolder = ''] = address.split(/(?<![:/])\/\/(.*)/s);
  const { getter = '', url, within = '' } = spelledOut(location);
  const query = new URLSearchParams(search);
  query.sort();
  return {
    url: (getters || getter) + url,
    packageName: url.replace(DEFAULT_REGISTRY, '').replace(/(\.git)?\/*$/, ''),
    subfolder: posix.join('/', within, subfolder).replace(/^\/|\/$/g, ''),
    query,
  };
}

/** The URL that a shorthand stands for. `within` is a subfolder that follows the repository's name without a `//`. */
function spelledOut(location: string): { getter?: string; url: string; within?: string | undefined } {
  if (location.includes('://')) return { url: location };
  if (/^([A-Za-z]:)?\//.test(location)) return { url: `file://${location}` };
  const scp = SCP.exec(location);
  if (scp) return { getter: 'git::', url: `ssh://${scp[1]}/${scp[2]}` };
  const hosted = HOSTED.exec(location);
  if (hosted) return { getter: 'git::', url: `https://${hosted[1]}.git`, within: hosted[2] };
  if (/^[^/]+\.amazonaws\.com\//.test(location))
    return { getter: 's3::', url: `https://${location.replace(BUCKET_AS_HOST, '$2/$1/$3')}` };
  if (/^[^/]+\.googleapis\.com\//.test(location)) return { getter: 'gcs::', url: `https://${location}` };
  return { url: location.replace(/^[^/]+\.[^/]+\//, (host) => host.toLowerCase()) };
}

/** What in a query says which code is fetched, as opposed to how. */
export function revisionOf({ query }: SourceAddress): string {
  return new URLSearchParams([...query].filter(([name]) => !/^(depth|sshkey|aws_\w+)$/.test(name))).toString();
}

/** Whether every caller gets the same code, whenever it installs: the request names a release or a commit. */
export function isPinned({ source, version }: ModuleRequest): boolean {
  if (version !== undefined) return /^\s*=?\s*v?\d[^,]*$/.test(version);
  return /(^|\D)\d+\.\d+\.\d+|^[\da-f]{7,}$/.test(parseSourceAddress(source).query.get('ref') ?? '');
}

export function isSameSource(a: SourceAddress, b: SourceAddress): boolean {
  return a.packageName === b.packageName && a.subfolder === b.subfolder && revisionOf(a) === revisionOf(b);
}
