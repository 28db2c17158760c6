// The releases that version managers, such as tfenv, tenv, asdf and mise, choose for a folder.
import { ancestorsOf, pathIn } from '../model/paths.js';
import type { Snapshot } from '../model/snapshot.js';
import { type Constraint, parseConstraint } from './versions.js';

export type Program = 'terraform' | 'opentofu';

/** A release, or the start of one, which stands for the latest that has it. tfenv writes `latest:^0.11`, where `^1.1` also fits 1.10. */
const RELEASE = String.raw`(?:latest:\^(?!1\\?\.1\s*$)|v)?(\d+(?:\\?\.\d+){0,2})`;

interface PinFile {
  readonly name: string;
  readonly program: Program;
  readonly release: RegExp;
  /** It lists many tools, and a file further up serves those that it does not. */
  readonly isShared: boolean;
}

const PIN_FILES: readonly PinFile[] = [
  ...(
    [
      ['.terraform-version', 'terraform'],
      ['.tfswitchrc', 'terraform'],
      ['.opentofu-version', 'opentofu'],
    ] as const
  ).map(([name, program]) => ({ name, program, release: new RegExp(`^[ \t]*${RELEASE}`, 'm'), isShared: false })),
  ...(['terraform', 'opentofu'] as const).flatMap((program) =>
    ['.tool-versions', 'mise.toml', '.mise.toml'].map((name) => {
      const separator = name.endsWith('.toml') ? `[ \t]*=[ \t]*["']` : '[ \t]+';
      return { name, program, release: new RegExp(`^[ \t]*${program}${separator}${RELEASE}`, 'm'), isShared: true };
    }),
  ),
];

export function isPinFile(name: string): boolean {
  return PIN_FILES.some((file) => file.name === name);
}

/** What the nearest file of each version manager says of one program. */
export function pinsAt(snapshot: Snapshot, dir: string, program: Program): Constraint[] {
  const dirs = ancestorsOf(dir);
  return PIN_FILES.filter((file) => file.program === program).flatMap(({ name, release, isShared }) => {
    for (const path of dirs.filter((each) => snapshot.has(each, name)).map((each) => pathIn(each, name))) {
      const version = release.exec(snapshot.skim(path))?.[1]?.replaceAll('\\', '');
      if (version === undefined && isShared) continue;
      if (version === undefined) break;
      const text = version.split('.').length < 3 ? `~> ${version}.0` : version;
      return parseConstraint(text, `${version} in ${snapshot.display(path)}`);
    }
    return [];
  });
}
