// A test starts from an empty state, and still runs the `import` blocks of the module under test. They fail there, with
// a mock provider or a real one, since an id is not known yet or names nothing. OpenTofu crashes if the provider is a mock.
import type { Analysis } from '../analysis/analysis.js';
import { blocksIn, stringIn } from '../model/body.js';
import { folderOfSource } from '../model/calls.js';
import type { Module, ModuleFile } from '../model/module.js';

/** The test files with a `run` block that has the module in `dir` under test. */
export function testsRunning({ project, snapshot }: Analysis, dir: string): string[] {
  const runs = (owner: Module, { source }: ModuleFile): boolean =>
    blocksIn(source.file, 'run').some((run) => {
      const [call] = blocksIn(run, 'module');
      return (call ? folderOfSource(snapshot, owner.dir, stringIn(call, 'source') ?? '') : owner.dir) === dir;
    });
  const files = project.modules.flatMap((owner) =>
    owner.files.filter((file) => file.role === 'test' && runs(owner, file)),
  );
  return [...new Set(files.map(({ path }) => snapshot.display(path)))];
}
