import { posix } from 'node:path';
import { automaticVariableFiles, isConfiguration } from '../../model/file-names.js';
import { isAbsolute, isWithin, normalizePath, relativePath, resolvePath } from '../../model/paths.js';
import { ANY_TEXT, isExactOutline } from '../../values/outlines.js';
import { CopyRules } from './copy-rules.js';
import type { Disk } from './disk.js';
import { type GeneratedFile, generatedFiles } from './generated.js';
import type { Settings } from './settings.js';

/** What is at a path: the real path of the file that is copied there, a generated file, or nothing. */
export type Content = string | GeneratedFile | undefined;

/** A module in the tree, and the folder that Terragrunt copies with it. */
export interface Download {
  readonly dir: string;
  readonly top: string;
}

/** The folder that Terragrunt runs Terraform in: the module's files, the unit's over those, and the generated ones on top. */
export class WorkingFolder {
  readonly generated: readonly GeneratedFile[];
  readonly rules: CopyRules;

  constructor(
    private readonly disk: Disk,
    settings: Settings,
    private readonly unitDir: string,
    private readonly module: Download | undefined,
  ) {
    this.generated = generatedFiles(settings, (path) => disk.project.snapshot.display(path));
    this.rules = new CopyRules(disk, settings);
  }

  /** All that could be at a path, which starts from this folder unless it is absolute. */
  contentsAt(written: string): Content[] {
    const path = normalizePath(written, this.unitDir);
    let contents = isAbsolute(path, this.unitDir)
      ? [this.disk.locate(resolvePath(this.unitDir, path))]
      : this.#copiedTo(path);
    for (const file of this.generated) {
      // A file that is generated in the unit's own folder is copied only on the run after that.
      const isNamed =
        file.names(path) === false && file.names(resolvePath(this.unitDir, path)) ? undefined : file.names(path);
      if (isNamed === false) continue;
      const after = contents.flatMap((before) =>
        file.actions(before !== undefined).map((action) => ({ write: file, keep: before, remove: undefined })[action]),
      );
      contents = isNamed ? after : [...contents, ...after];
    }
    return [...new Set(contents)];
  }

  /** The names of the variable files that Terraform may load here without a flag, in its order. */
  automaticFiles(more: readonly string[]): string[] {
    return automaticVariableFiles([...this.#names(), ...more]);
  }

  /** The generated files of which we cannot tell the name, and that may be among the automatic variable files. */
  get unnamedVariableFiles(): GeneratedFile[] {
    return this.generated.filter(({ paths }) =>
      paths.some((outline) => {
        if (isExactOutline(outline) || outline.slice(0, outline.indexOf(ANY_TEXT)).includes('/')) return false;
        const end = outline.slice(outline.lastIndexOf(ANY_TEXT) + 1);
        return ['.auto.tfvars', '.auto.tfvars.json', 'terraform.tfvars', 'terraform.tfvars.json'].some(
          (name) => name.endsWith(end) || (name.startsWith('.') && end.endsWith(name)),
        );
      }),
    );
  }

  /** The names, or their outlines, of the Terraform files that may be here. */
  get codeFiles(): string[] {
    const unnamed = this.generated.flatMap(({ paths }) => paths.filter((path) => /^[^/]*\uFFFF[^/]*$/.test(path)));
    const completed = unnamed.map((outline) => (outline.endsWith(ANY_TEXT) ? `${outline}.tf` : outline));
    return [...this.#names(), ...completed].filter(isConfiguration);
  }

  /** The files below a folder that the unit may bring or generate, as paths from there. */
  filesAddedTo(folder: string): string[] {
    const prefix = folder === '' ? '' : `${folder}/`;
    const generated = this.generated.flatMap(({ paths }) => paths.filter((path) => path.startsWith(prefix)));
    const copied = this.module ? this.#unitFiles(folder) : [];
    return [...copied, ...generated].map((path) => path.slice(prefix.length));
  }

  #unitFiles(folder: string): string[] {
    if (folder.startsWith('..')) return [];
    const { snapshot } = this.disk.project;
    const real = this.disk.locate(resolvePath(this.unitDir, folder));
    return (real === undefined ? [] : snapshot.list(real)).flatMap(({ name, kind, isLink }) => {
      const path = posix.join(folder, name);
      if (this.rules.copies(this.unitDir, resolvePath(this.unitDir, path)) === false) return [];
      return kind === 'directory' ? (isLink ? [] : this.#unitFiles(path)) : path;
    });
  }

  #names(): Set<string> {
    const generated = this.generated
      .flatMap(({ paths }) => paths.filter(isExactOutline))
      .map((path) => (isWithin(this.unitDir, path) ? relativePath(this.unitDir, path) : path));
    return new Set([
      ...(this.module ? this.disk.list(this.module.dir) : []),
      ...this.disk.list(this.unitDir),
      ...generated.filter((path) => !path.includes('/')),
    ]);
  }

  #copiedTo(path: string): Content[] {
    const contents: Content[] = [];
    for (const { dir, top } of [{ dir: this.unitDir, top: this.unitDir }, ...(this.module ? [this.module] : [])]) {
      const file = resolvePath(dir, path);
      const real = this.disk.locate(file);
      const isCopied = real !== undefined && this.rules.copies(top, file);
      if (isCopied !== false) contents.push(real);
      if (isCopied) return contents;
    }
    return [...contents, undefined];
  }
}
