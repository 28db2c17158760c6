import type { ChangedFile, NextSteps } from '../../workspace/migration.js';
import type { Verification } from '../../workspace/verification.js';
import { printableJson } from '../printable.js';
import type { Report } from './findings.js';

interface JsonReport extends Report {
  readonly files: readonly ChangedFile[];
  readonly verification?: Verification;
  readonly next?: NextSteps | undefined;
  readonly releaseNotes?: string | undefined;
}

export function jsonReport({
  sites,
  files,
  problems,
  unneeded,
  leftOut,
  baseline,
  verification,
  next,
  releaseNotes,
}: JsonReport): string {
  return printableJson({
    sites,
    files: files.map(({ path, status }) => ({ path, status })),
    problems,
    unneeded,
    leftOut,
    baseline,
    verification,
    releaseNotes,
    next: next && { plans: next.plans, stoppedTests: next.stoppedTests },
  });
}
