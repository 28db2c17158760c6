import type { Analysis } from '../analysis/analysis.js';
import type { Deployment } from '../analysis/deployment.js';
import { append } from '../edit/edits.js';
import { format } from '../edit/format.js';
import { resolve } from '../edit/resolve.js';
import { applySplices } from '../edit/splice.js';
import { IMPORTS_STEM } from '../model/file-names.js';
import { cached } from '../model/groups.js';
import { parentOf, pathIn } from '../model/paths.js';
import { Source } from '../syntax/source.js';
import type { Addition } from '../tree/change.js';
import { IMPORTS_HEADER } from './one-time-files.js';

const STEMS = { moves: 'moved', imports: IMPORTS_STEM };

interface Pending {
  readonly blocks: string[];
  readonly header: string | undefined;
  readonly deployments: Set<Deployment>;
  /** A file beside it, whose line endings a new file takes. */
  readonly model: Source | undefined;
}

/** The blocks that one round adds to `moved.tf` and `tf-codemod-imports.tf` files. */
export class SideFiles {
  readonly #pending = new Map<string, Pending>();
  readonly #paths = new Map<string, string>();

  constructor(private readonly analysis: Analysis) {}

  add({ file, holder, path: given, header, deployments = [] }: Omit<Addition, 'code'>, text: string): void {
    const module = 'module' in holder ? holder.module : holder;
    const path =
      file === 'code'
        ? (given as string)
        : cached(this.#paths, `${file} ${holder.dir}`, () => this.#choosePath(STEMS[file], holder));
    const pending = cached(this.#pending, path, () => ({
      blocks: [],
      header,
      deployments: new Set<Deployment>(),
      model: module.files[0]?.source,
    }));
    pending.blocks.push(text);
    for (const deployment of deployments) pending.deployments.add(deployment);
  }

  /** Appends to the files in `sources`, by real path, or else to those in the snapshot. */
  write(sources: Map<string, Source>): void {
    for (const [path, { blocks, header, deployments, model }] of this.#pending) {
      const existing = sources.get(path) ?? this.analysis.snapshot.source(path);
      const start = existing instanceof Source || header === undefined ? [] : [header];
      const code = format(`${[...start, ...new Set(blocks)].join('\n\n')}\n`);
      const eol = (existing instanceof Source ? existing : model)?.text.includes('\r\n') ? '\r\n' : '\n';
      const text =
        existing instanceof Source
          ? applySplices(existing, resolve([append(existing, [existing.file], code.trimEnd())]).splices)
          : code.replaceAll('\n', eol);
      const names = [...deployments].map((deployment) => deployment.nameFrom(parentOf(path)));
      sources.set(path, new Source(path, names.length > 0 ? withHeader(text, names, eol) : text));
    }
  }

  /** Terragrunt copies a unit's files over its module's, so the two never share a name. A symlink would be another's too. */
  #choosePath(stem: string, holder: Addition['holder']): string {
    const { snapshot, project, roots } = this.analysis;
    const module = 'module' in holder ? holder.module : holder;
    const units = roots.of(module).filter(({ dir }) => holder.dir === module.dir || dir === holder.dir);
    const peers = [module, ...units].map(({ dir }) => dir).filter((dir) => dir !== holder.dir);
    const isOwnFileOf = (dir: string, name: string): boolean =>
      snapshot.has(dir, name) && !project.remote.isAdded(pathIn(dir, name));
    // A later release of a remote module may bring a moved.tf, whose moves the unit's would hide.
    const first = stem === STEMS.moves && project.remote.holds(module.dir) ? 2 : 1;
    for (let n = first; ; n++) {
      const name = n === 1 ? `${stem}.tf` : `${stem}-${n}.tf`;
      const path = pathIn(holder.dir, name);
      const entry = snapshot.list(holder.dir).find((each) => each.name === name);
      const isShared =
        entry !== undefined && (entry.isLink || entry.kind !== 'file' || project.sharersOf(path).length > 1);
      const isReplaced =
        peers.some((dir) => isOwnFileOf(dir, name) || this.#pending.has(pathIn(dir, name))) ||
        units.some((root) => root.units?.some((unit) => unit.generates(name))) ||
        snapshot.has(holder.dir, name.replace(/\.tf$/, '.tofu'));
      const existing = entry && snapshot.source(path);
      const isLossy = existing instanceof Source && existing.isLossy;
      if (!isShared && !isReplaced && !isLossy) return path;
    }
  }
}

function withHeader(text: string, names: readonly string[], eol: string): string {
  const lines = [...new Set(names)]
    .map((name) => `#   ${name.replace(/\p{Cc}/gu, '?')}${eol}`)
    .filter((line) => !text.includes(line));
  const at = text.indexOf(IMPORTS_HEADER + eol);
  if (at < 0) return text.replace(/^\uFEFF?/, (mark) => `${mark}${IMPORTS_HEADER}${eol}${lines.join('')}${eol}`);
  const end = at + (/^.*\r?\n(?:#   .*\r?\n)*/.exec(text.slice(at)) as RegExpExecArray)[0].length;
  return text.slice(0, end) + lines.join('') + text.slice(end);
}
