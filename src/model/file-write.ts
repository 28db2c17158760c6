/** The new text of one file. */
export interface FileWrite {
  readonly path: string;
  /** The text that was read; undefined for a file to create. */
  readonly before: string | undefined;
  readonly after: string;
  /** For a created file. One that exists keeps its mode. */
  readonly executable?: boolean;
}
