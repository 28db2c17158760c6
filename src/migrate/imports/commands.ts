/** An attribute that a script reads from state when it runs. */
export interface StateAttribute {
  /** The absolute address of a resource instance. */
  readonly address: string;
  readonly attribute: string;
}

/** One `terraform import`, whose id is its parts joined. */
export interface ImportCommand {
  /** The absolute address of a resource instance. */
  readonly to: string;
  readonly id: readonly (string | StateAttribute)[];
}
