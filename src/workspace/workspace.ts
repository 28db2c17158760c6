import { resolve } from 'node:path';
import { Analysis } from '../analysis/analysis.js';
import type { DeploymentOptions } from '../analysis/options.js';
import { type Outcome, runStep } from '../engine/runner.js';
import type { Step } from '../engine/transform.js';
import { diskReader } from '../host/disk.js';
import { memoryReader } from '../model/memory-reader.js';
import { Snapshot } from '../model/snapshot.js';
import { Migration } from './migration.js';

export type WorkspaceOptions = DeploymentOptions;

export class Workspace {
  readonly #analysis: Analysis;

  /** @internal */
  constructor(analysis: Analysis) {
    this.#analysis = analysis;
  }

  async migrate(steps: readonly Step[]): Promise<Migration> {
    const outcomes: Outcome[] = [];
    for (const step of steps) outcomes.push(runStep(outcomes.at(-1)?.analysis ?? this.#analysis, step));
    return new Migration(this.#analysis, outcomes);
  }
}

export async function openWorkspace(
  source: string | Readonly<Record<string, string>>,
  options: WorkspaceOptions = {},
): Promise<Workspace> {
  if (typeof source === 'string') {
    const snapshot = new Snapshot(diskReader, diskReader.realPath(resolve(source)) ?? source, process.cwd());
    return new Workspace(new Analysis(snapshot, { environment: process.env, ...options }));
  }
  const files = new Map(Object.entries(source).map(([path, text]) => [`/workspace/${path}`, text]));
  return new Workspace(new Analysis(new Snapshot(memoryReader(files), '/workspace', '/workspace'), options));
}
