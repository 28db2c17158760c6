import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, posix } from 'node:path';

const PROJECT = join(import.meta.dirname, '..');

/** Writes the declarations of these source files to dist/types. */
export function declare(entryPoints: readonly string[]): void {
  const compiler = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  const emitted = mkdtempSync(join(tmpdir(), 'tf-codemod-types-'));
  try {
    const args = [compiler, '-p', 'tsconfig.build.json', '--outDir', emitted];
    execFileSync(process.execPath, args, { cwd: PROJECT, stdio: 'inherit' });
    publishDeclarations(emitted, entryPoints);
  } finally {
    rmSync(emitted, { recursive: true, force: true });
  }
}

const CODE_LINE = /^(?! *\/?\*).*$/gm;
const SPECIFIER = /(?<=(?:from |import ?\(?)['"])[^'"\n]+(?=['"])/g;

/** Copies those that the entry points reach, with a relative path for each alias of tsconfig.json, as tsc keeps those. */
function publishDeclarations(emitted: string, entryPoints: readonly string[]): void {
  const config = JSON.parse(readFileSync(join(PROJECT, 'tsconfig.json'), 'utf8')) as {
    compilerOptions: { paths: Record<string, [string]> };
  };
  const stemOf = (path: string): string => posix.normalize(path).replace(/\.[jt]s$/, '');
  const aliases = new Map(Object.entries(config.compilerOptions.paths).map(([name, [path]]) => [name, stemOf(path)]));
  const reached = new Set(entryPoints.map(stemOf));
  for (const stem of reached) {
    const dir = posix.dirname(stem);
    const relink = (specifier: string): string => {
      const target = specifier.startsWith('.') ? stemOf(posix.join(dir, specifier)) : aliases.get(specifier);
      if (target === undefined) return specifier;
      reached.add(target);
      return `${posix.relative(dir, target).replace(/^(?!\.)/, './')}.js`;
    };
    const text = readFileSync(join(emitted, `${stem}.d.ts`), 'utf8').replace(CODE_LINE, (code) =>
      code.replace(SPECIFIER, relink),
    );
    mkdirSync(join(PROJECT, 'dist/types', dir), { recursive: true });
    writeFileSync(join(PROJECT, 'dist/types', `${stem}.d.ts`), text);
  }
}
