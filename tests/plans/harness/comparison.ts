// Deploys a batch of generated modules, rewrites a copy, and compares the two under each change of their inputs.
import type { Change } from '../generated/inputs.js';
import type { Generator } from '../generated/sample.js';
import { Batch, deployedValues, filesOf, type Member } from './batch.js';
import { differenceBetween, needlessLoss, observe } from './observation.js';
import { type Sandbox, withSandbox } from './sandbox.js';
import type { Binary } from './tools.js';

export interface Tally {
  /** For each site, `rewritten` or the code of its refusal. */
  readonly outcomes: string[];
  /** The changes that the old code accepted, and those that it did not. */
  compared: number;
  invalid: number;
  /** One report for each module that differs, and for each that was refused with `plan-differs`. */
  readonly faults: string[];
  readonly stopped: string[];
}

export const emptyTally = (): Tally => ({ outcomes: [], compared: 0, invalid: 0, faults: [], stopped: [] });

const DEPLOYED = 'deployed.tfstate';
const MIGRATED = 'migrated.tfstate';

export function runBatch(
  generator: Generator,
  members: readonly Member[],
  binary: Binary,
  tally: Tally,
): Promise<void> {
  return withSandbox(async (sandbox) => {
    const old = new Batch(sandbox, 'old', binary, generator, members);
    // Some combinations that a generator makes are invalid, such as reading the first of no instances.
    const { state: deployed } = await old.apply({ to: DEPLOYED, inStages: true });
    const rewritten = new Batch(sandbox, 'new', binary, generator, old.members);
    const leaveOut = (member: Member): void => {
      for (const batch of [old, rewritten]) if (batch.members.has(member)) batch.remove(member);
    };
    const fail = (member: Member, when: string, problem: string | undefined): void => {
      if (problem === undefined) return;
      tally.faults.push(`${member.name}, with ${binary}, ${when}: ${problem}\n${listing(sandbox, member)}`);
      leaveOut(member);
    };

    const sites = await rewrite(sandbox, generator);
    for (const member of [...old.members]) {
      const own = sites.filter(({ file }) => file.startsWith(`new/${member.name}/`));
      tally.outcomes.push(...own.map(({ status, code }) => code ?? status));
      for (const { address, reason } of own.filter(({ code }) => code === 'plan-differs'))
        tally.stopped.push(
          `${member.name} ${address} was refused with plan-differs: ${reason}\n${listing(sandbox, member)}`,
        );
      // One site that stays keyed by ids keeps the whole module from planning in one go.
      const staysUnplannable = member.targets !== undefined && own.some(({ status }) => status !== 'rewritten');
      if (staysUnplannable || own.every(({ status }) => status !== 'rewritten')) leaveOut(member);
    }
    if (old.members.size === 0) return;

    const migrated = await rewritten.apply({ from: DEPLOYED, to: MIGRATED });
    for (const member of [...old.members]) {
      const action = migrated.actions.find(({ address }) => address.startsWith(`module.${member.name}.`));
      const problem =
        migrated.errors.get(member) ??
        (action && `It would ${action.action} ${action.address}.`) ??
        differenceBetween(observe(deployed, member, false), observe(migrated.state, member, false));
      fail(member, 'right after the rewrite', problem);
    }

    const fresh = await rewritten.apply({});
    for (const member of [...old.members]) {
      const problem =
        fresh.errors.get(member) ??
        differenceBetween(observe(deployed, member, true), observe(fresh.state, member, true));
      fail(member, 'in a new deployment', problem);
    }

    for (let round = 0; [...old.members].some(({ changes }) => changes[round]); round++) {
      const changes = new Map<Member, Change>();
      for (const member of old.members) if (member.changes[round]) changes.set(member, member.changes[round]);
      const expected = await old.apply({ from: DEPLOYED, changes, inStages: true });
      for (const member of expected.errors.keys()) changes.delete(member);
      tally.invalid += expected.errors.size;
      tally.compared += changes.size;
      const actual = await rewritten.apply({ from: MIGRATED, changes });
      for (const [member, change] of changes) {
        const error = actual.errors.get(member);
        const [before, wanted, found] = [deployed, expected.state, error ? deployed : actual.state].map((state) =>
          observe(state, member, true),
        );
        const isRekeyed = member.rekeyedBy?.some((name) => name in change);
        const problem =
          error ?? differenceBetween(wanted, found) ?? (isRekeyed ? undefined : needlessLoss(before, wanted, found));
        fail(member, `after the change ${JSON.stringify(change)}`, problem);
      }
    }
  });
}

/** TF_CODEMOD_CLI names another build to test in the place of this source. */
async function rewrite(sandbox: Sandbox, { transform, flags = [], needsState }: Generator) {
  const args = ['apply', transform, 'new', '--json', ...flags, ...(needsState ? ['--state', DEPLOYED] : [])];
  const other = process.env.TF_CODEMOD_CLI;
  const { status, stdout, stderr } = await (other ? sandbox.run('node', [other, ...args]) : sandbox.codemod(...args));
  if (status !== 0 && status !== 1) throw new Error(`${transform} failed with status ${status}. ${stdout}${stderr}`);
  return JSON.parse(stdout).sites;
}

/** A module's deployed inputs, its code, and the files that the rewrite changed. */
function listing(sandbox: Sandbox, member: Member): string {
  const files = Object.entries(filesOf(member)).flatMap(([path, text]) => {
    const now = sandbox.read(`new/${member.name}/${path}`);
    return [`# ${path}\n${text}`, ...(now === text ? [] : [`# ${path}, rewritten\n${now}`])];
  });
  return `# deployed with ${JSON.stringify(deployedValues(member))}\n${files.join('')}`;
}
