// Which files the `include` blocks of a Terragrunt file name.
import type { Unreadable } from '../../model/module.js';
import { parentOf, pathIn, resolvePath } from '../../model/paths.js';
import type { Block } from '../../syntax/ast.js';
import { type Place, Source } from '../../syntax/source.js';
import { nullValue } from '../../values/construct.js';
import { textOf } from '../../values/convert.js';
import { originsOf } from '../../values/marks.js';
import { ANY_TEXT, fitsOutline, isExactOutline, outlinesOf } from '../../values/outlines.js';
import type { Value } from '../../values/value.js';
import { TerragruntConfig } from './config.js';
import type { Disk } from './disk.js';

export type MergeStrategy = 'shallow' | 'deep' | 'no_merge';

/** A part of a unit's configuration that we cannot read. */
export interface Unread {
  /** A noun phrase, such as "the unreadable file root.hcl". */
  readonly what: string;
  readonly hint: string;
  readonly place?: Place | undefined;
  /** The outlines of the sources that it may set. */
  readonly sources: readonly string[];
  /** Whether it may give a variable a value. Without this, it may give any. */
  readonly maySet?: (name: string) => boolean;
  /** Set where a file is at fault, so that Terragrunt would fail on it too. */
  readonly file?: Unreadable;
}

export interface Include {
  /** Empty for a block without a label. */
  readonly name: string;
  readonly path: Value;
  readonly place: Place;
  /** Whether the file that includes it can read it. */
  readonly mayBeExposed: boolean;
  /** It is one of these, merged in one of these ways. */
  readonly candidates: readonly (TerragruntConfig | Unread)[];
  readonly strategies: readonly MergeStrategy[];
}

const STRATEGIES: readonly MergeStrategy[] = ['shallow', 'deep', 'no_merge'];

export const WRITE_OUT_PATH = 'Write that path out, if only for this run.';

export function includesOf(config: TerragruntConfig): Include[] {
  const heading = new TerragruntConfig(config.evaluation, config.source, { ...config.position, hasIncludes: false });
  return config.blocks('include').map((block) => {
    const path = heading.setting('path', block)?.value ?? nullValue();
    const strategy = heading.setting('merge_strategy', block)?.value;
    const exposes = heading.setting('expose', block)?.value;
    const strategies = STRATEGIES.filter((each) =>
      (strategy ? outlinesOf(strategy) : ['shallow']).some((outline) => fitsOutline(each, outline)),
    );
    return {
      name: block.labels[0]?.value ?? '',
      path,
      place: config.placeOf(block),
      mayBeExposed: exposes !== undefined && textOf(exposes) !== 'false',
      candidates: candidatesOf(config, block, path),
      strategies: strategies.length > 0 ? strategies : STRATEGIES,
    };
  });
}

/** The Terragrunt file of a folder, which need not exist. Of the two forms, the one in JSON wins. */
export function configFileIn(disk: Disk, dir: string): string {
  const json = pathIn(dir, 'terragrunt.hcl.json');
  return disk.exists(json) ? json : pathIn(dir, 'terragrunt.hcl');
}

/** What stands for a file that does not parse or is not there. The text of the first kind still shows its sources. */
export function unreadFile({ project: { snapshot } }: Disk, file: Unreadable): Unread {
  const text = snapshot.skim(file.path);
  const written = Array.from(text.matchAll(/^[^#\n]*?\bsource"?\s*[=:]\s*(.*\S)/gm), ([, code = '']) =>
    (/^"((?:\$\{.*\}|[^"$])*)/.exec(code)?.[1] || ANY_TEXT).replace(/\$\{.*\}/, ANY_TEXT),
  );
  const mayHide = text === '' || (written.length === 0 && /^\W*include\b/m.test(text));
  return {
    what: `${snapshot.display(file.path)}, which cannot be read`,
    hint: 'Repair that file, and run again.',
    place: file.place,
    sources: mayHide ? [ANY_TEXT] : written,
    file,
  };
}

function candidatesOf(config: TerragruntConfig, block: Block, path: Value): (TerragruntConfig | Unread)[] {
  const { evaluation, position, source } = config;
  const { disk } = evaluation;
  const place = config.placeOf(block);
  const outlines = outlinesOf(path).map((outline) =>
    outline.startsWith(ANY_TEXT) ? outline : resolvePath(position.dir, outline),
  );
  const fitting = outlines.map((outline) => filesFitting(disk, outline));
  const paths = path.kind === 'string' ? outlines : fitting.flatMap((each) => each ?? []);
  if (paths.length === 0 || fitting.includes(undefined)) {
    const fault = originsOf([path.marks]).find(({ kind }) => kind === 'invalid');
    const message = `An include fails on ${fault?.description}.`;
    const unread = { what: `a file that ${config.name} includes, whose path is not known`, place, sources: [ANY_TEXT] };
    return [{ ...unread, hint: WRITE_OUT_PATH, ...(fault && { file: { path: source.path, message, place } }) }];
  }
  return [...new Set(paths)].map((each) => {
    const included = disk.read(each);
    return included instanceof Source
      ? new TerragruntConfig(evaluation, included, { path: each, dir: position.dir, hasIncludes: false })
      : { ...unreadFile(disk, included), place: included.place ?? place };
  });
}

/** The files that an absolute path may name, if each unknown part stays inside its folder. Undefined if it may name any. */
function filesFitting(disk: Disk, outline: string): string[] | undefined {
  if (outline.startsWith(ANY_TEXT) || outline.endsWith(ANY_TEXT)) return undefined;
  if (isExactOutline(outline)) return disk.exists(outline) ? [outline] : [];
  const { snapshot } = disk.project;
  const files: string[] = [];
  const folders = [parentOf(outline.slice(0, outline.indexOf(ANY_TEXT) + 1))];
  const [top] = folders as [string];
  snapshot.restsOnFiles(disk.locate(top) ?? top, {
    source: outline,
    test: (path) => fitsOutline(pathIn(top, path), outline),
  });
  for (const dir of folders) {
    for (const { name, kind, isLink } of snapshot.list(disk.locate(dir) ?? dir)) {
      if (kind === 'file') files.push(pathIn(dir, name));
      else if (!isLink && !name.startsWith('.')) folders.push(pathIn(dir, name));
    }
  }
  return files.filter((path) => fitsOutline(path, outline));
}
