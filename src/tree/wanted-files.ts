/** What a step has asked for, so that a file which cannot be read fails the run only if the step needed it. */
export class WantedFiles {
  /** The files that it would have searched or edited. */
  readonly files = new Set<string>();
  /** The folders of the modules in which it lacked a value that their deployments give. */
  readonly valuesIn = new Set<string>();
}
