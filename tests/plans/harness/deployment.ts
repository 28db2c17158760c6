import * as assert from 'uvu/assert';
import type { Exit } from './tools.js';

export interface Run {
  errors: string[];
  /** Whatever is not a move, an import or a read. */
  changes: { action: string; address: string }[];
  /** From an apply, by name. */
  outputs: Record<string, unknown>;
}

const HARMLESS = ['noop', 'move', 'import', 'read'];

/** One root with one set of variables and one state. */
export class Deployment {
  constructor(
    private readonly terraform: (...args: string[]) => Promise<Exit>,
    private readonly flags: readonly string[],
    /** The absolute path of its local state. */
    readonly stateFile: string,
  ) {}

  plan(...flags: string[]): Promise<Run> {
    return this.#run('plan', flags);
  }

  apply(...flags: string[]): Promise<Run> {
    return this.#run('apply', ['-auto-approve', ...flags]);
  }

  /** Sensitive ones too, which the events of an apply leave out. */
  async outputs(): Promise<Record<string, unknown>> {
    const { stdout, stderr, status } = await this.terraform('output', '-json', `-state=${this.stateFile}`);
    assert.is(status, 0, stderr);
    return valuesOf(JSON.parse(stdout));
  }

  async #run(command: string, flags: readonly string[]): Promise<Run> {
    await this.terraform('get');
    const { stdout, stderr, status } = await this.terraform(
      command,
      '-json',
      `-state=${this.stateFile}`,
      ...this.flags,
      ...flags,
    );
    const events = stdout
      .split('\n')
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
    const errors = events
      .filter(({ diagnostic }) => diagnostic?.severity === 'error')
      .map(({ diagnostic }) => `${diagnostic.summary}: ${diagnostic.detail}`.replace(/\s+/g, ' '));
    if (status !== 0 && errors.length === 0) errors.push(stderr.trim() || `exit status ${status}`);
    const changes = events
      .filter(({ type, change }) => type === 'planned_change' && !HARMLESS.includes(change.action))
      .map(({ change }) => ({ action: change.action, address: change.resource.addr }));
    const isApplied = command === 'apply' && errors.length === 0;
    return { errors, changes, outputs: isApplied ? await this.outputs() : {} };
  }
}

export function assertSuccess(run: Run, step: string): Run {
  assert.ok(run.errors.length === 0, `${step}: ${run.errors.join('\n')}`);
  return run;
}

/** Nothing but moves and imports. */
export function assertEmptyPlan(run: Run, step: string): Run {
  const changes = assertSuccess(run, step).changes.map(({ action, address }) => `${action} ${address}`);
  assert.ok(changes.length === 0, `${step}: would ${changes.join(', ')}`);
  return run;
}

function valuesOf(outputs: Record<string, { value: unknown }>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
}
