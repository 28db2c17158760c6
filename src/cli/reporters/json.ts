import type { ChangedFile, NextSteps } from '../../workspace/migration.js';
import type { Verification } from '../../workspace/verification.js';
import { printableJson } from '../printable.js';
import type { Report } from './findings.js';

interface JsonReport extends Report {
  readonly files: readonly ChangedFile[];
  readonly verification?: Verification;
  readonly next?: NextSteps | undefined;
}

export function jsonReport({ sites, files, problems, verification, next }: JsonReport): string {
  return printableJson({
    sites,
    files: files.map(({ path, status }) => ({ path, status })),
    problems,
    verification,
    next: next && { plans: next.plans, stoppedTests: next.stoppedTests },
  });
}
