import { isConfiguration } from '../../model/file-names.js';
import { MODULE_MANIFEST, type ModuleRecord, parseManifest } from '../../model/module-manifest.js';
import { isWithin, pathIn, resolvePath } from '../../model/paths.js';
import {
  type AbsentCopy,
  type FoundCopy,
  GIVE_MODULE,
  type ModuleCopy,
  type ModuleRequest,
  unusableCopy,
} from '../../model/remote-code.js';
import type { Snapshot } from '../../model/snapshot.js';
import { Source } from '../../syntax/source.js';
import { meetsConstraint } from '../versions.js';
import { isSameSource, parseSourceAddress } from './source-address.js';

/** Where `init` is typed, and with which program. */
export interface InitPlace {
  readonly dir: string;
  readonly program: 'terraform' | 'terragrunt';
}

/** What `init` has installed for one configuration. */
export class InstalledModules {
  /** The folder that holds the copies. */
  readonly folder: string;
  readonly #path: string;
  /** Undefined if the manifest cannot be read. */
  readonly #records: ReadonlyMap<string, ModuleRecord> | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    /** Where Terraform itself runs, which for a Terragrunt unit is in its cache. */
    private readonly workingFolder: string,
    dataFolder: string,
    private readonly place: InitPlace,
  ) {
    this.folder = snapshot.resolve('modules', dataFolder);
    this.#path = pathIn(this.folder, MODULE_MANIFEST);
    const file = snapshot.source(this.#path);
    if (file === undefined) this.#records = new Map();
    else if (file instanceof Source) this.#records = parseManifest(file.text);
  }

  copyFor(key: string, request: ModuleRequest): ModuleCopy {
    const { snapshot, place } = this;
    if (!this.#records) {
      return unusableCopy(
        `is not known to be installed, since ${snapshot.display(this.#path)} cannot be read`,
        `Delete that file and run \`${place.program} init\`, or ${GIVE_MODULE}.`,
      );
    }
    const record = this.#records.get(key);
    const copy = record && this.#copyOf(record);
    if (!record || !copy || !holdsModule(snapshot, copy.dir)) return missingCopy(snapshot, place);
    const stale = (how: string): AbsentCopy => staleCopy(snapshot, place, how, [copy, ...this.copiesBelow(key)]);
    if (!isSameSource(parseSourceAddress(record.source), parseSourceAddress(request.source)))
      return stale('from another source or ref than the code asks for');
    if (request.version !== undefined && !(record.version && meetsConstraint(record.version, request.version)))
      return stale('in a version that the code does not ask for');
    return copy;
  }

  copiesBelow(key: string): FoundCopy[] {
    return [...(this.#records ?? [])].flatMap(([each, record]) =>
      key === '' || each.startsWith(`${key}.`) ? (this.#copyOf(record) ?? []) : [],
    );
  }

  /** A record that leads out of the folder is of a local module, or of a checkout that this one was copied from. */
  #copyOf({ dir: recorded, version }: ModuleRecord): FoundCopy | undefined {
    const path = resolvePath(this.workingFolder, recorded);
    const dir = this.snapshot.resolve(path);
    return isWithin(this.folder, dir) || isWithin(this.folder, path)
      ? { status: 'installed', dir, version }
      : undefined;
  }
}

export function holdsModule(snapshot: Snapshot, dir: string): boolean {
  return snapshot.list(dir).some(({ name, kind }) => kind !== 'directory' && isConfiguration(name));
}

export function missingCopy(snapshot: Snapshot, place: InitPlace): AbsentCopy {
  return { status: 'missing', why: 'is not installed', hint: runInit(snapshot, place) };
}

export function staleCopy(
  snapshot: Snapshot,
  place: InitPlace,
  how: string,
  installed: readonly { dir: string }[],
): AbsentCopy {
  const outdated = installed.map(({ dir }) => dir);
  return { status: 'stale', why: `is installed ${how}`, hint: runInit(snapshot, place), outdated };
}

function runInit(snapshot: Snapshot, { dir, program }: InitPlace): string {
  const name = snapshot.display(dir);
  return `Run \`${program} init\`${name === '.' ? '' : ` in ${name}`}, or ${GIVE_MODULE}.`;
}
